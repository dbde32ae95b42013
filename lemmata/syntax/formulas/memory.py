"""Parse once what is read many times, as a formula is under each choice of its shapes."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from copy import copy
from functools import lru_cache
from typing import Any, TypeVar, cast

from .errors import Unreadable
from .parser import Parser
from .reading import Letters, Reading
from .tokens import Token

T = TypeVar("T")


def parsed(rule: Callable[[Parser], T], text: str, tokens: Sequence[Token], reading: Reading) -> T:
    """What the rule makes of the tokens, which the caller must not change. Raises `Unreadable`."""
    choices = reading.letters, reading.flipped, reading.in_assumption, reading.general
    outcome, own = _parsed(rule, text, tuple(tokens), frozenset(reading.doubts), *choices)
    for doubt, assume in own.doubts.items():
        reading.doubts.setdefault(doubt, assume)
    reading.fallbacks |= own.fallbacks
    reading.consulted |= own.consulted
    if isinstance(outcome, Unreadable):
        raise copy(outcome)
    return cast(T, outcome)


@lru_cache(maxsize=256)
def _parsed(
    rule: Callable[[Parser], Any],
    text: str,
    tokens: tuple[Token, ...],
    doubts: frozenset[str],
    letters: Letters,
    flipped: frozenset[str],
    in_assumption: bool,
    general: frozenset[str],
) -> tuple[Any, Reading]:
    met: dict[str, tuple[str, ...]] = dict.fromkeys(doubts, ())
    reading = Reading(letters, flipped, met, in_assumption=in_assumption, general=general)
    try:
        return rule(Parser(text, tokens, reading)), reading
    except Unreadable as error:
        return copy(error), reading  # a copy does not keep the parser's frames alive
