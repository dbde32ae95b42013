"""Single numbers to try, in the styles that expose different slips."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum, auto
from fractions import Fraction
from random import Random

from flint import acb, arb, fmpq

from ...core import Term
from ...kernel.numbers import Value, rational

SPECIAL = tuple(map(fmpq, (0, 1, -1, 2, -2, fmpq(1, 2), fmpq(-1, 2))))
SPECIAL_COMPLEX = (
    *SPECIAL[:5],
    *(acb(a, b) for a in (0, 1, -1) for b in (1, -1)),
    acb(0, 2),
    acb(0, -2),
)
PIECEWISE = ("floor", "ceil", "sign", "mod", "gcd", "indicator", "cases", "abs", "max", "min")
"""With these, an equation can hold on a whole region and fail beyond it."""
_DENOMINATORS = (7, 11, 13, 16, 17)
_MAX_LANDMARKS = 8


class Style(Enum):
    ORDINARY = auto()
    POSITIVE = auto()
    SMALL = auto()
    WIDE = auto()
    SPECIAL = auto()
    TIED = auto()
    EXTREME = auto()
    CORNER = auto()
    """On as many boundaries of the assumptions as it can be."""


GENERIC = (Style.ORDINARY, Style.POSITIVE, Style.SMALL, Style.WIDE)
"""The styles whose points are unlikely to sit on a boundary."""


@dataclass(slots=True)
class Interval:
    low: Value | None = None
    high: Value | None = None
    open_low: bool = False
    open_high: bool = False

    def narrow(self, bound: Value, is_low: bool, strict: bool) -> None:
        if is_low and (self.low is None or bound > self.low or (bound == self.low and strict)):
            self.low, self.open_low = bound, strict
        if not is_low and (
            self.high is None or bound < self.high or (bound == self.high and strict)
        ):
            self.high, self.open_high = bound, strict

    def __contains__(self, x: Value) -> bool:
        return (self.low is None or (x > self.low if self.open_low else x >= self.low)) and (
            self.high is None or (x < self.high if self.open_high else x <= self.high)
        )

    def clip(self, x: Value) -> Value:
        """x, or the end of the interval that it has passed."""
        if self.low is not None and x < self.low:
            return self.low
        return self.high if self.high is not None and x > self.high else x

    def integers(self) -> tuple[int | None, int | None]:
        low = high = None
        if self.low is not None:
            low = int(self.low.floor()) + 1 if self.open_low else int(self.low.ceil())
        if self.high is not None:
            high = int(self.high.ceil()) - 1 if self.open_high else int(self.high.floor())
        return low, high


def landmarks(terms: Iterable[Term]) -> list[Value]:
    """The claim's own numbers: a slip often shows only at one of them, or just beyond."""
    found = dict.fromkeys(abs(n.value) for term in terms for n in term.walk() if n.op == "num")
    usable = [v for v in found if v not in (0, 1, 2) and Fraction(1, 10**30) < v < 10**30]
    return [rational(value) for value in usable[:_MAX_LANDMARKS]]


class Numbers:
    def __init__(self, random: Random, marks: list[Value]) -> None:
        self.random = random
        self.marks = marks

    def _below(self, count: int) -> int:
        return int(self.random.random() * count)

    def _free(self, style: Style) -> Value:
        below = self._below
        flip = 1 - 2 * below(2)
        if style is Style.SPECIAL:
            if self.marks and below(2):
                mark = self.marks[below(len(self.marks))]
                near = (mark, mark, 1 / mark, mark + 1, mark - 1, mark * mark, 2 * mark, mark / 2)
                return near[below(len(near))] * (flip if below(2) else 1)
            return SPECIAL[below(len(SPECIAL))] if below(3) else fmpq(below(21) - 10)
        if style is Style.EXTREME:
            power = fmpq(10) ** ((1, 2, 3, 4, 6, 9, 15, 30)[below(8)] * (1 - 2 * below(2)))
            return flip * (1 + below(9)) * power if below(4) else self._free(Style.ORDINARY)
        denominator = _DENOMINATORS[below(len(_DENOMINATORS))]
        reach = 1 if style is Style.SMALL else (8, 30)[below(2)] if style is Style.WIDE else 3
        size = fmpq(below(reach) * denominator + 1 + below(denominator - 1), denominator)
        return (
            size if style is Style.POSITIVE or (style is Style.SMALL and below(3)) else flip * size
        )

    def real(self, style: Style, where: Interval) -> Value:
        x, low, high = self._free(style), where.low, where.high
        if low is None and high is None:
            return x
        if (style is Style.SPECIAL and not self._below(3)) or (
            style is Style.CORNER and self._below(5)
        ):
            x = high if low is None or (high is not None and self._below(2)) else low
            if x not in where:  # an open end: just inside it
                reach = fmpq(1) if low is None or high is None else high - low
                x += reach * fmpq(1 if x == low else -1, 10 ** (1 + self._below(4)))
        if x in where:
            return x
        distance = abs(x) or fmpq(1)
        if low is None or high is None:
            return high - distance if low is None else low + distance
        share = distance if distance < 1 else 1 / (1 + distance)
        return low + (high - low) * share if self._below(2) else high - (high - low) * share

    def integer(self, style: Style, where: Interval) -> Value:
        low, high = where.integers()
        if style is Style.EXTREME:
            k = self._below((60, 200, 1000, 10**6)[self._below(4)]) * (1 - 2 * self._below(2))
        elif style is Style.SPECIAL:
            k = int(self._free(style).floor())
        else:
            k = self._below(41) - 20 if style is Style.WIDE else self._below(15) - 7
            k = abs(k) if style is Style.POSITIVE else k
        if low is not None and high is not None and not low <= k <= high:
            k = low + self.random.randrange(max(high - low, 0) + 1)
        elif low is not None and k < low:
            k = low + abs(k)
        elif high is not None and k > high:
            k = high - abs(k)
        return fmpq(k)

    def complex(self, style: Style) -> Value:
        """Both parts are dyadic, so that a point on an axis or a circle is exactly on it."""
        if style is Style.SPECIAL and self._below(2):
            return SPECIAL_COMPLEX[self._below(len(SPECIAL_COMPLEX))]
        real, imaginary = (arb(dyadic(self._free(style))) for _ in range(2))
        if style is Style.SPECIAL or (style not in GENERIC and not self._below(3)):
            real, imaginary = (real, 0) if self._below(2) else (0, imaginary)
        return acb(real, imaginary)


def dyadic(x: Value, bits: int = 6) -> Value:
    """A nearby number with a short binary expansion."""
    top, bottom = int(x.p), int(x.q)
    shift = bits - top.bit_length() + bottom.bit_length()
    if shift < 0:
        return fmpq((top // (bottom << -shift)) << -shift)
    return fmpq(((top << shift + 1) // bottom + 1) >> 1, 1 << shift)
