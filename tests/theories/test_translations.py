"""Claims of information theory and analysis: each row is a verdict, a claim and its assumptions."""

from pathlib import Path

import pytest

import lemmata
from lemmata.core import Result, Settings
from lemmata.explain import audit_claim
from lemmata.provers.decide import decide
from lemmata.review.documents import document_items

LINES = Path(__file__).with_name("translated.txt").read_text().splitlines()
ROWS = [line.split(" ;; ") for line in LINES]
HOLDS = ("proved", "tested")


@pytest.mark.parametrize("row", ROWS, ids=[str(k) for k in range(1, len(ROWS) + 1)])
def test_verdict(row):
    expected, text, *assume = row
    claim = lemmata.claim("row", text, assume=assume)
    verdict = claim.verdict if isinstance(claim, Result) else decide(claim, Settings()).verdict
    assert verdict == expected or (expected, verdict) == ("tested", "proved")


@pytest.mark.parametrize(
    ("text", "assume", "fixed"),
    [
        (r"I(X; Z) \ge I(X; Y)", [r"X \to Y \to Z"], r"I(X; Z) \le I(X; Y)"),
        (r"[a^\dagger a, a] = a", [r"[a, a^\dagger] = 1"], r"[a^\dagger a, a] = -a"),
        (r"T(n) = \Theta(n)", [r"T(n) = 2 T(n / 2) + n"], r"T(n) = \Theta(n \log(n))"),
    ],
)
def test_fix(text, assume, fixed):
    result = audit_claim(lemmata.claim("row", text, assume=assume), Settings())
    assert [fix.statement for fix in result.fixes] == [fixed]


def test_a_document_reads_an_assumption_that_names_no_symbol(tmp_path):
    path = tmp_path / "notes.md"
    path.write_text(
        "<!-- audit: assume \\epsilon \\text{ is the Levi-Civita symbol} -->\n"
        "<!-- audit: assume \\text{repeated indices are summed} -->\n"
        "<!-- audit: claim contraction -->\n\n$$\\epsilon_{ijk} \\epsilon_{ijk} = 6$$\n"
    )
    (check,) = document_items(path)
    assert [result.verdict for result in check.run(Settings())] == ["proved"]
