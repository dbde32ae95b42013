"""No verdict on an asserted claim rests on a guess about what its author did not declare."""

from dataclasses import replace
from pathlib import Path

import pytest

from lemmata.core import Claim, Settings
from lemmata.explain import audit_claim

LINES = Path(__file__).with_name("caution.txt").read_text(encoding="utf-8").splitlines()
ROWS = [line for line in LINES if line and not line.startswith("#")]
VERDICTS = {"T": ("proved", "tested"), "F": ("refuted",), "O": ("open",)}


def audited(read, *written):
    claim = read(*written)
    return audit_claim(claim, Settings()) if isinstance(claim, Claim) else claim


@pytest.mark.parametrize("row", ROWS)
def test_verdict(read, row):
    result = audited(read, *row[2:].split(" ;; "))
    assert result.verdict in VERDICTS[row[0]], result


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("E = mc^2", "refuted"),
        ("F_{n+1} = F_n + F_{n-1}", "refuted"),
        ("p(x, y) = p(y, x)", "refuted"),
        (r"A^\top A = I", "refuted"),
        (r"\frac{MS_B}{MS_W} = \frac{S_B}{S_W}", "proved"),
        (r"\hat{x}\hat{p} = \hat{p}\hat{x}", "proved"),
        ("|S - T| = |T - S|", "proved"),
        ("A + A = 2A", "proved"),
        ("T^{ab} = T^{ba}", "proved"),
    ],
)
def test_the_declarations_that_it_offers_settle_the_claim(read, text, verdict):
    withheld = audited(read, text)
    assert withheld.verdict == "open"
    assert (withheld.counterexample is not None) == (verdict == "refuted")
    assert audited(read, text, *withheld.details["assume"]).verdict == verdict


def test_a_claim_that_is_expected_to_fail_needs_no_evidence(read):
    claim = read("E = mc^2")
    erratum = replace(claim, header=replace(claim.header, expected="refuted"))
    assert audit_claim(erratum, Settings()).verdict == "refuted"
