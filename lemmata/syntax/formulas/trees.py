"""A formula's text as a syntax tree. Nothing here raises; `nodes.py` lists the kinds of node."""

from __future__ import annotations

from dataclasses import replace
from functools import lru_cache, reduce
from operator import or_

from ...core import Term
from ...core.records import record
from .conditions import read_conditions
from .errors import Unreadable, guarded
from .nodes import GENERAL, Unread
from .parser import Parser
from .reading import Letters, Reading
from .steps import without_layout
from .survey import letters_of
from .tokens import Token, tokenize

_EVERYTHING = frozenset(GENERAL)


@record
class Parsed:
    tree: Term
    """Its spans point into the text."""
    doubts: tuple[str, ...] = ()
    """Where the text has two readings. The tree takes the likelier, unless `flipped` names it."""


@lru_cache(maxsize=2048)  # a tree takes some 5 kB, and is mostly wanted again within its section
def parse(
    text: str, letters: Letters | None = None, flipped: frozenset[str] = frozenset()
) -> Parsed:
    """An expression, a relation or a list of them.

    Without `letters`, the text is surveyed for them. Formulas that are to be compared should share
    one `Letters`, so that `a(b + c)` is a product in all of them or an application in all.
    """
    reading = Reading(letters or survey(text), flipped, general=_EVERYTHING)
    try:
        with guarded(text):
            tree = Parser(text, _tokens(text), reading).statement()
    except Unreadable as error:
        tree = Term("unread", (), Unread(" ".join(text.split()), error), (0, len(text)))
    return Parsed(tree, tuple(reading.doubts))


@lru_cache(maxsize=4096)
def parse_conditions(text: str, letters: Letters | None = None) -> tuple[Term, ...]:
    r"""The single assumptions of a list such as `x, y > 0, f \text{ is convex}`."""
    letters = letters or survey(text)
    reading = Reading(letters, in_assumption=True, general=_EVERYTHING)
    try:
        with guarded(text):
            return tuple(read_conditions(Parser(text, _tokens(text), reading)))
    except Unreadable:
        return (parse(text, letters).tree,)


def survey(*texts: str) -> Letters:
    """What the way in which these formulas use their letters shows of them."""
    return reduce(or_, map(_letters, texts)) if texts else Letters()


@lru_cache(maxsize=8192)
def _letters(text: str) -> Letters:
    try:
        # With `outcomes`, p(x) would be one kind of node beside a sum and another elsewhere.
        letters = letters_of(_tokens(text))
        return replace(letters, outcomes=frozenset()) if letters.outcomes else letters
    except Unreadable:
        return Letters()


@lru_cache(maxsize=1024)
def _tokens(text: str) -> list[Token]:
    tokens = without_layout(tokenize(text))
    while tokens and tokens[-1].text in (",", ".", ";", "\\\\"):
        tokens.pop()
    return tokens
