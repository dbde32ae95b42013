"""What matters of a reading is the verdict: a true claim is never refuted for its notation."""

from pathlib import Path

import pytest

from lemmata.core import Claim, Settings
from lemmata.provers.decide import decide

LINES = Path(__file__).with_name("verdicts.txt").read_text(encoding="utf-8").splitlines()
ROWS = [line for line in LINES if line and not line.startswith("#")]
VERDICTS = {"T": ("proved", "tested"), "F": ("refuted",), "O": ("open",)}


@pytest.mark.parametrize("row", ROWS)
def test_verdict(read, row):
    (claim,) = read(row[2:])
    result = decide(claim, Settings()) if isinstance(claim, Claim) else claim
    assert result.verdict in VERDICTS[row[0]], result
