"""Finds the terms and factors of a formula by its looks alone, so that it need not be readable."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from ..elaborate.formulas import Token, Unreadable
from ..syntax.documents.stream import names
from ..syntax.formulas.cursor import group_end
from ..syntax.formulas.tokens import DIGIT, NAME, word_of

Kind = Literal["number", "name", "group", "fraction", "bars", "operator", "sign"]

INTEGRALS = names(r"\int \iint \iiint \oint")
_OPERATORS = INTEGRALS | names(r"\sum \prod \nabla \partial")
_OPERATOR_WORDS = names("lim limsup liminf max min sup inf argmax argmin")
_EXPECTATIONS = names(r"\mathbb{E} \mathrm{E} \mathbf{E}")
_OPENING_BARS = {"|": "|", r"\|": r"\|", r"\lvert": r"\rvert", r"\lVert": r"\rVert"}
_DIFFERENTIALS = names(r"d \mathrm{d}")
_BRACKETS = names(r"( [ \{")
_ARITIES = {r"\frac": 2, r"\binom": 2, r"\sqrt": 1, r"\bar": 1, r"\hat": 1, r"\tilde": 1}


class Factor(NamedTuple):
    """Positions are those of tokens."""

    kind: Kind
    start: int
    end: int
    parts: tuple[range, ...] = ()
    """What stands in its brackets, or what it operates on."""


class Factors:
    def __init__(self, tokens: Sequence[Token]) -> None:
        self.tokens = tokens

    def text_at(self, k: int) -> str:
        return self.tokens[k].text if 0 <= k < len(self.tokens) else ""

    def terms(self, span: range) -> list[list[Factor]]:
        """Raises `Unreadable` if a bracket or bar has no partner."""
        terms: list[list[Factor]] = [[]]
        for factor in self._each(span):
            if factor.kind == "sign" and self.text_at(factor.start) in ("+", "-"):
                terms.append([])
            else:
                terms[-1].append(factor)
        return [term for term in terms if term]

    def _each(self, span: range) -> Iterator[Factor]:
        k = span.start
        while k < span.stop:
            factor = self._at(k, span.stop)
            yield factor
            k = factor.end

    def _group_end(self, k: int, stop: int) -> int:
        end = group_end(self.tokens, k) if k < stop else None
        if end is None or end > stop:
            raise Unreadable("something is never closed")
        return end

    def _inside(self, k: int, stop: int) -> range:
        end = self._group_end(k, stop)
        return range(k + 1, end - 1) if end > k + 1 else range(k, end)

    def _scripts_end(self, k: int, stop: int) -> int:
        while k < stop and self.text_at(k) in ("_", "^", "'", "!"):
            k = self._group_end(k + 1, stop) if self.text_at(k) in "_^" else k + 1
        return k

    def _at(self, k: int, stop: int) -> Factor:
        token = self.tokens[k]
        head = self._scripts_end(k + 1, stop)
        has_bracket = head < stop and self.text_at(head) in _BRACKETS
        is_bound = self.text_at(k + 1) == "_" or not has_bracket
        if token.text in _OPERATORS or (is_bound and word_of(token.text) in _OPERATOR_WORDS):
            return self._operator(k, head, stop)
        if token.text in _EXPECTATIONS and not has_bracket:
            return self._operator(k, head, stop)
        if token.kind == NAME:
            end = self._group_end(head, stop) if has_bracket else head
            parts = (self._inside(head, stop),) if has_bracket else ()
            return Factor("name", k, self._scripts_end(end, stop), parts)
        if token.step > 0:
            end = self._scripts_end(self._group_end(k, stop), stop)
            return Factor("group", k, end, (self._inside(k, stop),))
        if token.text in _ARITIES:
            return self._command(k, stop)
        if token.text in _OPENING_BARS:
            return self._bars(k, stop)
        return Factor("number" if token.kind == DIGIT or token.text == "." else "sign", k, head)

    def _command(self, k: int, stop: int) -> Factor:
        end = k + 1
        if self.text_at(end) == "[":
            end = self._group_end(end, stop)
        parts = []
        for _ in range(_ARITIES[self.text_at(k)]):
            parts.append(self._inside(end, stop))
            end = self._group_end(end, stop)
        if self.text_at(k) != r"\frac":
            return Factor("group", k, self._scripts_end(end, stop), tuple(parts))
        if all(self.text_at(p.start) in (*_DIFFERENTIALS, r"\partial") for p in parts):
            if self._scripts_end(parts[0].start + 1, stop) == parts[0].stop:
                return self._operator(k, end, stop)
            end = self._group_end(end, stop) if end < stop and self.text_at(end) == "(" else end
            return Factor("name", k, end)
        return Factor("fraction", k, self._scripts_end(end, stop), tuple(parts))

    def _bars(self, k: int, stop: int) -> Factor:
        end = k + 1
        while self.text_at(end) != _OPENING_BARS[self.text_at(k)]:
            is_opening = self.text_at(end) in (r"\lvert", r"\lVert")
            end = self._bars(end, stop).end if is_opening else self._group_end(end, stop)
        return Factor("bars", k, self._scripts_end(end + 1, stop), (range(k + 1, end),))

    def _operator(self, k: int, head: int, stop: int) -> Factor:
        """It reaches to the end of its term; an integral, to its differentials."""
        is_integral = self.text_at(k) in INTEGRALS
        end = head
        while end < stop and (is_integral or end == head or self.text_at(end) not in ("+", "-")):
            if is_integral and end > head and self._is_differential(end, stop):
                last = end
                while self._is_differential(last, stop):
                    last = self._scripts_end(self._group_end(last + 1, stop), stop)
                return Factor("operator", k, last, (range(head, end),))
            end = self._at(end, stop).end
        return Factor("operator", k, end, (range(head, end),))

    def _is_differential(self, k: int, stop: int) -> bool:
        return (
            k + 1 < stop
            and self.text_at(k) in _DIFFERENTIALS
            and (self.tokens[k + 1].kind == NAME or self.text_at(k) != "d")
        )
