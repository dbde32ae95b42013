"""Faults that show in a formula without any context."""

from __future__ import annotations

import re
from collections.abc import Sequence

from ...core import RELATIONS, Claim, Result, Term
from ...core.context import INDEXED_BINDERS
from ...core.quantifiers import subscript_letters
from .shapes import compact

_OPENING = ("(", "[", "{", "\\{", "\\begin", "\\l")
_DEFINITE_INTEGRAL = re.compile(r"\\int(?:\\limits)?(?:_.{1,60}?\^|\^)")
# A `d` that is no part of a command's name, or a macro that may stand for one.
_DIFFERENTIAL = re.compile(r"\\(?:d|dd|dif+|ud|rd|md|d[a-z]|mu|nu|lambda|omega)\b|d")
_NOT_DIFFERENTIALS = re.compile(r"\\(?!(?:d|dd|dif+|ud|rd|md|d[a-z])\b)[A-Za-z]*d[A-Za-z]*")


def bracket_remark(bracket: str, line: int) -> str:
    fate = "is never closed" if bracket.startswith(_OPENING) else "closes nothing"
    return f"unbalanced brackets: the {bracket} on line {line} {fate}"


def remarks(sides: Sequence[str], claim: Claim | Result | None) -> list[str]:
    found = [remark for side in sides for remark in _integral_remarks(side)][:1]
    if isinstance(claim, Claim) and claim.statement.op in RELATIONS:
        found += _index_remarks(*claim.statement.args)
    return found


def _integral_remarks(side: str) -> list[str]:
    r"""`\int_\Omega f` is a usual shorthand, so only integrals with two limits count."""
    text = _NOT_DIFFERENTIALS.sub(" ", compact(side))
    if (match := _DEFINITE_INTEGRAL.search(text)) and not _DIFFERENTIAL.search(text, match.end()):
        return ["an integral has no differential, such as dx"]
    return []


def _index_remarks(left: Term, right: Term) -> list[str]:
    """An index that is free on both sides is an ordinary variable that a sum happens to reuse."""
    summed = {
        node.args[1].value
        for side in (left, right)
        for node in side.walk()
        if node.op in INDEXED_BINDERS and node.span
    }
    loose = (subscript_letters(left) | subscript_letters(right)) - (left.free & right.free)
    return [f"the index {name} is used outside its sum" for name in sorted(summed & loose)]
