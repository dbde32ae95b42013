"""Notation and properties in words to which an entry in `lemmata/theories` gives a meaning."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING

from ...core import Term, apply
from ...core.meanings import Notation
from ...core.vocabulary import NOTATIONS, PROPERTIES
from ...syntax.formulas.nodes import GENERAL
from ...syntax.formulas.properties import facts_of

if TYPE_CHECKING:
    from .resolve import Resolver


@cache
def notations() -> dict[str, list[Notation]]:
    """By the kind of node."""
    found: dict[str, list[Notation]] = {}
    for entry in NOTATIONS.common.values():
        found.setdefault(entry.kind, []).append(entry)
    return found


def general_kinds() -> frozenset[str]:
    """Those that the parser may build if it cannot do without."""
    entries = NOTATIONS.common.values()
    return frozenset(k for e in entries for k in (e.kind, *e.admits.split()) if k in GENERAL)


def notation(r: Resolver, raw: Term) -> Term | None:
    meanings = (entry.meaning(r, raw) for entry in notations().get(raw.op, ()))
    found = next(filter(None, meanings), None)
    return found and found.at(r.span(raw))


def described(r: Resolver, raw: Term) -> Term:
    """One property of one subject."""
    subjects, *parameters = raw.args
    if raw.value not in PROPERTIES.common:
        raise r.error(f'cannot read "{raw.value}" here: state it as a formula', raw)
    if found := PROPERTIES[raw.value].meaning(r, *subjects.args, *parameters):
        return found
    usual = facts_of(raw)
    if usual is None:
        raise r.error(f'cannot read "{raw.value}" here: state it as a formula', raw)
    return apply("and", *map(r.term, usual))
