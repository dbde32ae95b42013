"""Asserted claims in the notation of a theory that translates them (`theories/_families.py`).

A theory is loaded only on its cue. If it has no meaning for some part, the usual reader goes on.
"""

from __future__ import annotations

import re
from collections.abc import Sequence

from ...core import Claim, Header
from ...theories._families import FAMILIES

_ABOUT_NOTATION = re.compile(r"\s*\\text\s*\{[^{}]*\}\s*")
_OF_A_FUNCTION = re.compile(r"\\(?:to|mid|\|)|\||bounded|smooth|convex|constant|decay|integrable")


def is_cue(assumption: str) -> bool:
    """Whether a theory may give it a meaning, though the usual reader has none."""
    return any(family.reads(assumption) for family in FAMILIES)


def can_assume(text: str) -> bool:
    """Whether it is well formed, and a theory may read it beside a claim."""
    if not is_cue(text) and not _OF_A_FUNCTION.search(text):
        return False
    from .reading import is_well_formed

    return is_well_formed(text)


def is_about_notation(assumption: str) -> bool:
    """As "repeated indices are summed" is: it names no symbol, and bears on every step."""
    return bool(_ABOUT_NOTATION.fullmatch(assumption)) and is_cue(assumption)


def translated(text: str, assumptions: Sequence[str], header: Header) -> Claim | None:
    cued = {
        family.path: family
        for family in FAMILIES
        if re.search(family.in_claim, text) or any(map(family.reads, assumptions))
    }
    if not cued:
        return None
    from .reading import read

    claims = (read(family, text, tuple(assumptions), header) for family in cued.values())
    return next(filter(None, claims), None)


def translated_chain(text: str, assumptions: Sequence[str], header: Header) -> list[Claim] | None:
    """One claim for each relation of a chain, if a theory translates them all."""
    if claim := translated(text, assumptions, header):
        return [claim]
    if not any(map(is_cue, assumptions)) and not any(re.search(f.in_claim, text) for f in FAMILIES):
        return None
    from .reading import links

    claims = [translated(link, assumptions, own) for link, own in links(text, header)]
    return [claim for claim in claims if claim] if claims and all(claims) else None
