"""Rational functions of a claim's parameters, and what the assumptions say of their signs."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from fractions import Fraction
from math import prod
from typing import Any

from flint import fmpq, fmpq_mpoly_ctx

from ...core.scenario import OutOfScope

Polynomial = Any
Signs = frozenset[int]
POSITIVE, NONNEGATIVE, NULL = frozenset({1}), frozenset({0, 1}), frozenset({0})
NONZERO, ANY = frozenset({-1, 1}), frozenset({-1, 0, 1})
MAX_PARAMETERS = 24
_RING = fmpq_mpoly_ctx.get(("p", MAX_PARAMETERS), "lex")
_UNIT = _RING.constant(1)
SignOracle = Callable[[list[tuple["Ratio", Signs]], "Ratio", Signs], bool]
"""Whether, given those signs, a ratio is defined and has one of these."""


class Ratio:
    __slots__ = ("bottom", "top")

    def __init__(self, top: Polynomial, bottom: Polynomial = _UNIT) -> None:
        if not bottom.is_one():
            if bottom.is_zero():
                raise OutOfScope("it divides by zero")
            common = top.gcd(bottom)
            top, bottom = top / common, bottom / common
            lead = bottom.leading_coefficient()
            top, bottom = top / lead, bottom / lead
        self.top, self.bottom = top, bottom

    @classmethod
    def of(cls, number: Fraction | int) -> Ratio:
        return cls(_RING.constant(fmpq(number.numerator, number.denominator)))

    def __add__(self, other: Ratio) -> Ratio:
        if self.bottom == other.bottom:
            return Ratio(self.top + other.top, self.bottom)
        return Ratio(self.top * other.bottom + other.top * self.bottom, self.bottom * other.bottom)

    def __neg__(self) -> Ratio:
        return Ratio(-self.top, self.bottom)

    def __sub__(self, other: Ratio) -> Ratio:
        return self + -other

    def __mul__(self, other: Ratio) -> Ratio:
        return Ratio(self.top * other.top, self.bottom * other.bottom)

    def __truediv__(self, other: Ratio) -> Ratio:
        return Ratio(self.top * other.bottom, self.bottom * other.top)

    def __bool__(self) -> bool:
        return not self.top.is_zero()

    def __str__(self) -> str:
        return f"{self.top}|{self.bottom}"

    @property
    def number(self) -> Fraction | None:
        if not (self.top.is_constant() and self.bottom.is_one()):
            return None
        value = self.top.leading_coefficient() if self else fmpq(0)
        return Fraction(int(value.p), int(value.q))

    def at(self, point: list[fmpq]) -> float:
        return float(self.top(*point) / self.bottom(*point))


ZERO, ONE = Ratio.of(0), Ratio.of(1)


class Parameters:
    def __init__(self, oracle: SignOracle | None) -> None:
        self.oracle = oracle
        self.has_consulted = False
        self.positions: dict[Hashable, int] = {}
        self.formulas: dict[int, tuple[str, tuple[Ratio, ...]]] = {}
        """The operation and the arguments of each parameter that is a function of the others."""
        self.facts: list[tuple[Ratio, Signs]] = []
        self._signs: dict[str, Signs] = {}

    def named(self, key: Hashable) -> Ratio:
        if self.positions.setdefault(key, len(self.positions)) >= MAX_PARAMETERS:
            raise OutOfScope("it has too many parameters")
        return Ratio(_RING.gen(self.positions[key]))

    def assume(self, ratio: Ratio, signs: Signs) -> None:
        if ratio.number is not None and self._plain(ratio.top) <= signs:
            return
        self.facts.append((ratio, signs))
        for fact, own in self.facts[-8:] + self.facts:  # a new sign may unlock an earlier fact
            self._learn(fact, own)

    def _learn(self, ratio: Ratio, signs: Signs) -> None:
        content, factors = (ratio.top * ratio.bottom).factor()
        known = [(factor, self._plain(factor), power) for factor, power in factors]
        open_ = [
            (f, power) for f, own, power in known if own not in (POSITIVE, _times(POSITIVE, -1))
        ]
        if len(open_) == 1 and open_[0][1] % 2:
            sign = prod(min(own) ** power for f, own, power in known if f is not open_[0][0])
            key = str(open_[0][0])
            self._signs[key] = self._signs.get(key, ANY) & _times(
                signs, sign if content > 0 else -sign
            )
        for factor, _ in open_ if 0 not in signs else ():
            self._signs[str(factor)] = self._signs.get(str(factor), ANY) & NONZERO

    def _plain(self, polynomial: Polynomial) -> Signs:
        """From the signs of its terms, and from what is assumed of just this polynomial."""
        total = NULL
        for powers, coefficient in polynomial.terms():
            own = frozenset({1 if coefficient > 0 else -1})
            for k, power in enumerate(powers):
                if power:
                    base = self._signs.get(f"p{k}", ANY)
                    own = frozenset(a * b ** int(power) for a in own for b in base)
            total = frozenset(
                s for a in total for b in own for s in (ANY if a * b < 0 else {a or b})
            )
        return total & self._signs.get(str(polynomial), ANY)

    def _factored(self, polynomial: Polynomial) -> Signs:
        if polynomial.is_constant():
            return self._plain(polynomial)
        content, factors = polynomial.factor()
        signs = frozenset({1 if content > 0 else -1})
        for factor, power in factors:
            signs = frozenset(a * b**power for a in signs for b in self._plain(factor))
        return signs

    def plainly_has(self, ratio: Ratio, signs: Signs) -> bool:
        top, bottom = self._factored(ratio.top), self._factored(ratio.bottom)
        return 0 not in bottom and {a * b for a in top for b in bottom} <= signs

    def has(self, ratio: Ratio, signs: Signs) -> bool:
        """Whether it is defined, with one of these signs, wherever the assumptions hold."""
        if self.plainly_has(ratio, signs):
            return True
        if ratio.number is not None or not (self.oracle and self.oracle(self.facts, ratio, signs)):
            return False
        self.has_consulted = True
        return True


def _times(signs: Signs, sign: int) -> Signs:
    return frozenset(sign * s for s in signs)
