"""The search and the evaluation under it, with the provers switched off."""

from pathlib import Path

import pytest

from lemmata.core import Settings
from lemmata.provers import decide as deciding

TABLES = [Path(__file__).with_name(f"{name}_claims.txt") for name in ("search", "adversary")]
LINES = [line for table in TABLES for line in table.read_text(encoding="utf-8").splitlines()]
ROWS = [line for line in LINES if line and not line.startswith("#")]
VERDICTS = {"T": "tested", "F": "refuted", "O": "open"}


@pytest.fixture
def search(read, monkeypatch):
    monkeypatch.setattr(deciding, "_prove", lambda *_: None)
    monkeypatch.setattr(deciding, "_prove_with_tools", lambda *_: None)
    monkeypatch.setattr(
        "lemmata.provers.scenarios.with_scenario", lambda claim, settings, usual, _: usual()
    )
    return lambda *texts, **settings: deciding.decide(read(*texts), Settings(**settings))


@pytest.mark.parametrize("row", ROWS)
def test_verdict(row, search):
    result = search(*row[2:].split(" ;; "))
    assert result.verdict == VERDICTS[row[0]], result


def test_a_counterexample_is_the_simplest(search):
    example = search("(x + y)^2 = x^2 + y^2").counterexample
    assert (example.at, example.lhs, example.rhs) == ({"x": "1", "y": "1"}, "4", "2")


def test_a_counterexample_is_replayed_with_mpmath(search):
    assert search(r"\Gamma(x + 1) = \Gamma(x) + \pi").details["replayed with mpmath"] is True


def test_a_counterexample_that_mpmath_contradicts_is_not_a_refutation(search, monkeypatch):
    monkeypatch.setattr("lemmata.search.replay.second_opinion", lambda *_: False)
    assert search("x = x + 1").verdict == "open"


def test_sides_that_differ_far_out_are_shown_to_differ(search):
    example = search(r"\tanh x = 1", r"x \ge 800").counterexample
    assert "the other side" in example.lhs


def test_an_estimate_says_what_it_trusts(search):
    assert search(r"\int_0^\infty e^{-x^2} dx = 1").trusts == ("mpmath",)
    assert search(r"\int_0^1 e^{-x^2} dx = 1").trusts == ()


def test_tested_reports_its_extent(search):
    result = search(r"\sum_{i=1}^n (x_i + 1) = n + \sum_{i=1}^n x_i")
    assert result.points > 50
    assert set(range(1, 9)) <= set(result.details["sizes"]["n"])


@pytest.mark.parametrize(
    ("text", "side", "assumption"),
    [
        (r"\log x^2 = 2 \log x", "rhs", "x > 0"),
        (r"\sum_{k=0}^\infty x^k = \frac{1}{1 - x}", "lhs", "|x| < 1"),
        (r"\sum_{k=1}^\infty k^{-s} = \zeta(s)", "lhs", "s > 1"),
        (r"\int_0^\infty e^{-ax} \, dx = \frac1a", "lhs", "a > 0"),
        (r"\int_0^\infty e^{-st} e^{at} \, dt = \frac{1}{s-a}", "lhs", "s > a"),
    ],
)
def test_a_domain_gap_names_the_assumption_that_closes_it(search, text, side, assumption):
    gap = search(text).domain_gap
    assert (gap.undefined, gap.assume) == (side, assumption)
    assert search(text, assumption).domain_gap is None


def test_a_removable_singularity_is_listed_and_is_no_gap(search):
    result = search(r"\frac{x^2 - 1}{x - 1} = x + 1")
    assert result.domain_gap is None
    assert result.details["only one side is defined at"] == [{"x": "1"}]


def test_an_earlier_counterexample_is_tried_first(search):
    texts = r"|((n^3 + n) \bmod 1000003) - 488143| \ge 1", r"n \in \mathbb{N}"
    assert search(*texts).verdict == "tested"
    assert search(*texts, replay={"claim": {"n": "765431"}}).verdict == "tested"
    assert search(*texts, replay={"claim": {"n": "765432"}}).verdict == "refuted"


@pytest.mark.parametrize("shown", ["i", "-(3/8)i", "-5/4 + 7i", "2 - i"])
def test_a_complex_counterexample_is_tried_first(search, shown, monkeypatch):
    monkeypatch.setattr("lemmata.search.refutation.shrink", lambda _, point, __: point)
    result = search("z = 0", r"z \in \mathbb{C}", replay={"claim": {"z": shown}})
    assert result.counterexample.at == {"z": shown}


def test_the_same_seed_gives_the_same_result(search):
    texts = r"\sum_{i=1}^n p_i^2 \le \frac12", "p_i > 0", r"\sum_{i=1}^n p_i = 1", "n > 2"
    assert search(*texts, seed=5) == search(*texts, seed=5)
