"""Small checked repairs for refuted claims."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from ..core import Claim, Result, Settings
from ..core.extras import with_extra
from ..core.outcome import HOLDS, MODELS
from ..provers.decide import decide
from .caution import if_it_holds_warily, if_it_is_a_slip


def audit_claim(claim: Claim, settings: Settings) -> Result:
    """The verdict, with the likeliest repair if it is `refuted`."""
    result = decide(claim, settings)
    if result.verdict != "refuted":
        return if_it_holds_warily(claim, result, settings) if result.verdict in HOLDS else result
    if result.method == MODELS:
        from . import scenario_fixes

        fixed = partial(scenario_fixes.find_fixes, claim, settings)
        return with_extra(result, lambda: replace(result, fixes=fixed()))
    if claim.translations:
        from .translated import repairs

        return with_extra(result, lambda: replace(result, fixes=repairs(claim, settings)))
    from .fixes import find_fixes

    fixes = partial(find_fixes, claim, settings, result.counterexample)
    return if_it_is_a_slip(claim, result, settings, fixes)
