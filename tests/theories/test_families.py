"""Tables of claims on spectra, Gaussians and Markov chains.

A line gives a verdict, a claim and its assumptions, with `;;` between them. `holds` is proved or
tested, and `fixed` is refuted with a fix. A line that begins with `given` sets the assumptions
that the next lines share.
"""

from pathlib import Path

import pytest

from lemmata.core import Claim, Settings
from lemmata.explain.fixes import find_fixes
from lemmata.provers.decide import decide

TABLES = ("spectra.txt", "gaussians.txt", "markov.txt")
VERDICTS = {"holds": ("proved", "tested"), "fixed": ("refuted",)}


def rows(*names):
    for name in names:
        shared = []
        for number, line in enumerate(Path(__file__).with_name(name).read_text().splitlines(), 1):
            wanted, _, rest = line.partition(" ")
            parts = rest.split(" ;; ") if rest else []
            if wanted == "given":
                shared = parts
            elif line and wanted != "#":
                yield pytest.param(wanted, parts[0], shared + parts[1:], id=f"{name}:{number}")


@pytest.mark.parametrize(("wanted", "text", "assumptions"), list(rows(*TABLES)))
def test_a_claim_gets_its_verdict(read, wanted, text, assumptions):
    claim = read(text, *assumptions)
    result = decide(claim, Settings()) if isinstance(claim, Claim) else claim
    assert result.verdict in VERDICTS.get(wanted, (wanted,)), result.reason
    if wanted == "fixed":
        assert find_fixes(claim, Settings(), result.counterexample)
