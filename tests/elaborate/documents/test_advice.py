"""The suggested declarations can be pasted as they are."""

import pytest

from lemmata.core import Claim
from lemmata.elaborate.documents.advice import advice
from lemmata.elaborate.documents.reading import read_document

SECTION = r"""
\[ \mathbb{E}[2X] = 2 \mathbb{E}[X] \]
\[ \|\mathbf{w} - \eta \mathbf{g}\|^2 + \mathbb{E}[X] \ge \mathbb{E}[X] \]
\[ p(x | y) p(y) = p(x, y) \]
\[ \frac{dy}{dt} + \nabla h(u) = \nabla h(u) + \frac{dy}{dt} \]
"""


@pytest.fixture
def steps(tmp_path):
    def run(text):
        (tmp_path / "a.tex").write_text(text, encoding="utf-8")
        return read_document(tmp_path / "a.tex").items

    return run


def test_one_block_makes_its_section_readable(steps):
    first, second, third, _ = map(advice, steps(SECTION))
    assert first == second == third
    assert not any(word in " ".join(first) for word in (":=", r"\eta \in \mathbb{R}^"))
    pasted = "".join(f"% audit: assume {line}\n" for line in first) + SECTION
    assert all(isinstance(step.claim(), Claim) for step in steps(pasted)[:3])


@pytest.mark.parametrize(
    "display",
    [
        r"D(p \| q) = p \ln \frac{p}{q} + (1 - p) \ln \frac{1 - p}{1 - q}",
        r"\mathbb{P}(L |F - G| > \epsilon / K) \le e^{-n}",
        r"\frac{1}{m_n \delta_n} \to 0",
        r"\sum_n \gamma_n = \infty",
    ],
)
def test_no_guess_is_suggested(steps, display):
    """Numbers are no densities, constants are not random, and no limit is made up."""
    assert [line for step in steps(rf"\[ {display} \]") for line in advice(step)] == []


def test_nothing_is_suggested_that_does_not_help(steps):
    (step,) = steps(r"\[ \mathbb{E}[X] + \unknown = \unknown + \mathbb{E}[X] \]")
    assert advice(step) == []
