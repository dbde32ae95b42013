"""What matters of a reading is the verdict: a true claim is never refuted for its notation."""

from pathlib import Path

import pytest

from lemmata.core import Claim, Settings
from lemmata.explain import audit_claim
from lemmata.provers.decide import decide

TABLES = [Path(__file__).with_name(name) for name in ("verdicts.txt", "typed.txt")]
LINES = [line for table in TABLES for line in table.read_text(encoding="utf-8").splitlines()]
ROWS = [line for line in LINES if line and not line.startswith("#")]
VERDICTS = {"T": ("proved", "tested"), "P": ("proved",), "F": ("refuted",), "O": ("open",)}


@pytest.mark.parametrize("row", ROWS)
def test_verdict(read, row):
    (claim,) = read(row[2:])
    judge = audit_claim if row[0] == "O" else decide  # a search for a fix is slow
    result = judge(claim, Settings()) if isinstance(claim, Claim) else claim
    assert result.verdict in VERDICTS[row[0]], result
