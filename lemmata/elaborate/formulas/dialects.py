"""Notation that makes sense only beside its assumptions, which a theory translates as a whole."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from ...core import Term
from ...core.meanings import Dialect, Texts
from ...core.vocabulary import DIALECTS
from ...syntax.formulas.errors import Unreadable
from ...syntax.formulas.nodes import GENERAL, unread_parts
from ...syntax.formulas.reading import Reading

EVERYTHING = frozenset(GENERAL)


class NoDialect(Unreadable):
    """No theory has a translation."""


class Undeclared(Unreadable):
    """Only a declaration can help, and no theory may try."""


def cued_by(texts: Iterable[str]) -> list[Dialect]:
    said = " ".join(texts)
    return [dialect for dialect in DIALECTS.common.values() if re.search(dialect.cue, said)]


def declared_by(term: Term) -> Dialect | None:
    """The dialect in which this assumption says that everything is written."""
    dialects = DIALECTS.common.values() if term.op == "property" else ()
    return next((d for d in dialects if d.declared and re.search(d.declared, term.value)), None)


def is_called_for(assumed: Iterable[tuple[Term, str]]) -> bool:
    """Whether an assumption has no usual reading, so that one would pass it over."""
    return any(
        declared_by(term)
        or any(
            d.overrides and re.search(d.overrides, text) and d.takes(term) for d in cued_by([text])
        )
        for term, text in assumed
    )


def improve(terms: Sequence[Term]) -> bool:
    return any(d.improves(Term("and", tuple(terms))) for d in DIALECTS.common.values())


def translated(
    parse: Callable[[Reading], Sequence[tuple[Term, str]]], assumed: Texts, reading: Reading
) -> tuple[Texts, Texts]:
    """The formulas and the assumptions in plain notation."""
    declared = next(filter(None, (declared_by(term) for term, _ in assumed)), None)
    own = replace(reading, doubts={}, work=Counter())
    try:
        formulas = list(parse(own))
    except (Unreadable, RecursionError):
        if declared:
            raise
        raise NoDialect("this cannot be read") from None
    for dialect in [declared] if declared else cued_by(text for _, text in (*formulas, *assumed)):
        if found := dialect.translate(formulas, assumed):
            for part in (part for term, _ in found[0] for part in unread_parts(term)):
                raise part.value.error
            letters = {n.value for term, _ in found[0] for n in term.walk() if n.op == "sym"}
            for doubt, assume in own.doubts.items():
                name, is_of_bracket, _ = doubt.partition(" before a bracket")
                # A dialect knows which of its own letters are functions.
                if not is_of_bracket or (not declared and name.removesuffix("_{...}") in letters):
                    reading.other_way(doubt, *assume)
            return found
    raise NoDialect("this cannot be read")
