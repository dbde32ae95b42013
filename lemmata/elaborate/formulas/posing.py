"""Hands an asserted claim's text to the theories that read it as a scenario."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ...core import Claim, Result, Term, sym
from ...core.claim import Posed
from ...core.latex import to_latex
from ...syntax.formulas.errors import Unreadable
from ...syntax.formulas.tokens import NAME, Token, tokenize
from ..scenarios import may_concern, scenario_of
from .scope import Entry, Scope


def posing(
    read: Claim | Result,
    scope: Scope,
    text: str,
    tokens: Sequence[Token],
    local: Sequence[str],
    premises: Sequence[str],
) -> Claim | Result:
    """`read` is what the usual reader made of the relation with these tokens in `text`."""
    if not read.header.expected:
        return read
    whole = " ".join((text, *local, *premises))
    if not (scope.asides or may_concern(whole, *(entry.text for entry in scope.entries))):
        return read
    try:
        entries = _bearing_on(whole, scope)
    except Unreadable:
        return read
    texts = [entry.text or to_latex(entry.term) for entry in entries]
    start, end = (tokens[0].start, tokens[-1].end) if local or premises else (0, len(text))
    posed = Posed(
        text[start:end], tuple(dict.fromkeys((*texts, *local, *premises))),
        (*premises, *(entry.text for entry in entries if entry.is_premise)),
        text[:start], text[end:], tuple([entry.text for entry in entries if entry in scope.asides]),
    )  # fmt: skip
    if isinstance(read, Claim):
        return replace(read, posed=replace(posed, read_as=(read.statement, read.assumptions)))
    if not may_concern(whole, *texts):
        return read
    from ...core.scenario import OutOfScope

    if isinstance(scenario := scenario_of(posed), OutOfScope):
        return (
            replace(read, reason=f"It cannot be read: {scenario}.", details={})
            if posed.unread
            else read
        )
    if not (scenario.is_particular or posed.unread):
        return read
    statement = Term("le", (sym(posed.text), sym("")))  # opaque to all else
    return Claim(
        read.header,
        statement,
        text=text,
        scope=scope,
        posed=replace(posed, is_sole=True, read_as=(statement, ())),
    )


def _bearing_on(text: str, scope: Scope) -> tuple[Entry, ...]:
    """By the names as they are written: the usual reader takes the C of `x \\in C` for no name."""
    everything = replace(scope, entries=(*scope.entries, *scope.asides))
    entries: tuple[Entry, ...] = ()
    while True:
        texts = (text, *(entry.text for entry in entries if scope.asides))
        names = [token.text for own in texts for token in tokenize(own) if token.kind == NAME]
        found = everything.about(names).entries
        if len(found) == len(entries) or not scope.asides:
            return found
        entries = found
