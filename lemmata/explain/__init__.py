"""Small checked repairs for refuted claims."""

from __future__ import annotations

from ..check.decide import decide
from ..terms import Claim, Result, Settings


def audit_claim(claim: Claim, settings: Settings) -> Result:
    return decide(claim, settings)
