"""Asymptotic series in a variable w that grows without bound, each with a rigorous remainder.

A scale is a product of powers of w, log w, log log w, ... and of the exponential of larger scales.
Every choice that depends on a coefficient's sign goes through the ledger, so a series computed at
one parameter point is valid wherever the ledger's conditions hold.
"""

from __future__ import annotations

import operator
from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import cmp_to_key

from ...core.records import record
from .coefficients import NIL, UNIT, Coefficient, Ledger, NoExpansion, OutsideDomain, function

# The powers of w and of its first three iterated logarithms. Then come one for an unknown function
# that grows more slowly than all of these, which stands for 1/o(1), and one for its logarithm.
_NAMED_LEVELS = 4
_LEVELS = _NAMED_LEVELS + 2


class TooFewTerms(NoExpansion):
    """Everything that was computed cancelled; a longer series may do."""


@record
class Scale:
    powers: tuple[int | Fraction, ...] = (0,) * _LEVELS
    exponent: tuple[Monomial, ...] = ()


Monomial = tuple[Scale, Coefficient]


def level(depth: int, power: int | Fraction = 1) -> Scale:
    """A power of w at depth 0, of log w at depth 1, and so on."""
    return Scale(tuple(power if k == depth else 0 for k in range(_LEVELS)))


CONSTANT = Scale()
VANISHING = level(_NAMED_LEVELS, -1)
LOGARITHMS = tuple(level(depth) for depth in range(1, _LEVELS))


@record
class Series:
    """The terms, largest first, plus O(error). Without an error the terms are all there is."""

    terms: tuple[Monomial, ...] = ()
    error: Scale | None = None

    @staticmethod
    def of(coefficient: Coefficient, scale: Scale = CONSTANT) -> Series:
        return Series(() if coefficient.is_exactly(0) else ((scale, coefficient),))

    @property
    def size(self) -> Scale | None:
        """A scale that bounds the series; None if it is zero."""
        return self.terms[0][0] if self.terms else self.error

    def __neg__(self) -> Series:
        return Series(tuple((scale, -c) for scale, c in self.terms), self.error)


GROWING = Series.of(UNIT, level(0))
"""w itself."""


class Algebra:
    """Arithmetic on series that keeps `length` terms of each."""

    def __init__(self, length: int, ledger: Ledger) -> None:
        self.length = length
        self.ledger = ledger

    def shortened(self) -> Algebra:
        return Algebra(self.length - 1, self.ledger)

    def compare(self, a: Scale, b: Scale) -> int:
        """1 if a/b grows without bound, -1 if it vanishes, and 0 if it is 1."""
        if a.exponent == b.exponent:
            return (a.powers > b.powers) - (a.powers < b.powers)
        gap = self._collect([*_logarithm(a), *((s, -c) for s, c in _logarithm(b))])
        return next((sign for _, c in gap if (sign := self.ledger.sign(c))), 0)

    def _collect(self, monomials: list[Monomial]) -> list[Monomial]:
        if any(scale.exponent for scale, _ in monomials):
            order = cmp_to_key(self.compare)
            monomials.sort(key=lambda monomial: order(monomial[0]), reverse=True)
        else:
            monomials.sort(key=lambda monomial: monomial[0].powers, reverse=True)
        merged: list[Monomial] = []
        for scale, c in monomials:
            if merged and self.compare(merged[-1][0], scale) == 0:
                merged[-1] = (scale, merged[-1][1] + c)
            else:
                merged.append((scale, c))
        return [(scale, c) for scale, c in merged if not c.is_exactly(0)]

    def largest(self, scales: Iterable[Scale | None]) -> Scale | None:
        present = [scale for scale in scales if scale is not None]
        return max(present, key=cmp_to_key(self.compare), default=None)

    def _truncate(self, monomials: list[Monomial], error: Scale | None) -> Series:
        if error is not None:
            monomials = [m for m in monomials if self.compare(m[0], error) > 0]
        terms = self._collect(monomials)
        if len(terms) > self.length:
            return Series(tuple(terms[: self.length]), terms[self.length][0])
        return Series(tuple(terms), error)

    def times(self, a: Scale, b: Scale) -> Scale:
        powers = tuple(map(operator.add, a.powers, b.powers))
        if a.exponent and b.exponent:
            return Scale(powers, tuple(self._collect([*a.exponent, *b.exponent])))
        return Scale(powers, a.exponent or b.exponent)

    def raised(self, scale: Scale, power: Coefficient) -> Scale:
        rational = power.fraction
        if rational is None:
            self.ledger.require_real(power)
            return Scale(
                exponent=tuple(self._collect([(s, c * power) for s, c in _logarithm(scale)]))
            )
        factor = rational.numerator if rational.denominator == 1 else rational
        exponent = tuple((s, c * power) for s, c in scale.exponent) if factor else ()
        return Scale(tuple(p * factor for p in scale.powers), exponent)

    def add(self, *parts: Series) -> Series:
        error = self.largest(part.error for part in parts)
        return self._truncate([m for part in parts for m in part.terms], error)

    def mul(self, a: Series, b: Series) -> Series:
        self.ledger.spend(1 + len(a.terms) * len(b.terms))
        pairs = ((a.error, b.size), (b.error, a.size))
        error = self.largest(self.times(x, y) for x, y in pairs if x and y)
        monomials = []
        for s, c in a.terms:
            for t, d in b.terms:
                scale = self.times(s, t)
                if error is not None and self.compare(scale, error) <= 0:
                    break
                monomials.append((scale, c * d))
        return self._truncate(monomials, error)

    def stripped(self, series: Series) -> Series:
        """The series from its first nonzero term on. It has no terms only if it is zero."""
        for k, (_, c) in enumerate(series.terms):
            if not self.ledger.is_zero(c):
                return Series(series.terms[k:], series.error)
        if series.error is not None:
            raise TooFewTerms("all computed terms cancel")
        return Series()

    def sign(self, series: Series) -> int:
        """The sign that the series has from some point on."""
        terms = self.stripped(series).terms
        return self.ledger.sign(terms[0][1]) if terms else 0

    def split(self, series: Series) -> tuple[Series, Coefficient, Series]:
        """The part that grows, the constant, and the part that vanishes."""
        if series.error is not None and self.compare(series.error, CONSTANT) >= 0:
            raise TooFewTerms("the series does not reach its constant term")
        large: list[Monomial] = []
        constant, small = NIL, []
        for scale, c in series.terms:
            order = self.compare(scale, CONSTANT)
            if order < 0:
                small.append((scale, c))
            elif order == 0:
                constant = c
            elif large or not self.ledger.is_zero(c):
                large.append((scale, c))
        return Series(tuple(large)), constant, Series(tuple(small), series.error)

    def grows(self, series: Series) -> bool:
        for scale, c in series.terms:
            if self.compare(scale, CONSTANT) <= 0:
                break
            if not self.ledger.is_zero(c):
                return True
        return False

    def compose(self, taylor: Sequence[Coefficient], small: Series) -> Series:
        """A smooth function of a vanishing series, from its first Taylor coefficients."""
        size = small.size
        error = size and self.raised(size, Coefficient.rational(len(taylor)))
        power = Series.of(UNIT)
        parts = [Series((), error), Series.of(taylor[0])]
        for c in taylor[1:]:
            power = self.mul(power, small)
            power = self._truncate(list(power.terms), self.largest([power.error, error]))
            parts.append(self.mul(power, Series.of(c)))
        return self.add(*parts)

    def _factor(self, series: Series) -> tuple[Scale, Coefficient, Series]:
        """Write a stripped, nonzero series as scale * coefficient * (1 + small)."""
        scale, c = series.terms[0]
        inverse = Series.of(UNIT / c, self.raised(scale, -UNIT))
        return scale, c, self.mul(Series(series.terms[1:], series.error), inverse)

    def power(self, base: Series, exponent: Coefficient) -> Series:
        rational = exponent.fraction
        whole = rational is not None and rational.denominator == 1
        if rational is not None and whole and 0 <= rational <= self.length:
            result = Series.of(UNIT)
            for _ in range(int(rational)):
                result = self.mul(result, base)
            return result
        base = self.stripped(base)
        if not base.terms:
            sign = self.ledger.sign(exponent)
            if sign < 0:
                raise OutsideDomain
            return Series.of(NIL if sign else UNIT)
        scale, c, small = self._factor(base)
        if not whole:
            self._require_positive_base(c, exponent)
        binomials = [UNIT]
        for k in range(1, self.length):
            binomials.append(binomials[-1] * (exponent - (k - 1)) / k)
        leading = Series.of(function("pow", c, exponent), self.raised(scale, exponent))
        return self.mul(leading, self.compose(binomials, small))

    def _require_positive_base(self, c: Coefficient, exponent: Coefficient) -> None:
        if self.ledger.real_part_sign(c) > 0:
            return
        if self.ledger.is_complex:
            raise NoExpansion("a power near its branch cut")
        if exponent.fraction is not None:
            raise OutsideDomain

    def exp(self, series: Series) -> Series:
        large, constant, small = self.split(series)
        powers: list[int | Fraction] = [0] * _LEVELS
        exponent = []
        for scale, c in large.terms:
            if scale in LOGARITHMS and c.fraction is not None:
                powers[LOGARITHMS.index(scale)] = c.fraction
            else:
                self.ledger.require_real(c)
                exponent.append((scale, c))
        leading = Series.of(function("exp", constant), Scale(tuple(powers), tuple(exponent)))
        return self.mul(leading, self.compose(self.taylor([UNIT]), small))

    def taylor(self, cycle: Sequence[Coefficient]) -> list[Coefficient]:
        """The Taylor coefficients of a function whose derivatives repeat."""
        coefficients, factorial = [], 1
        for k in range(self.length):
            factorial *= max(k, 1)
            coefficients.append(cycle[k % len(cycle)] / factorial)
        return coefficients

    def log(self, series: Series) -> Series:
        series = self.stripped(series)
        if not series.terms:
            raise OutsideDomain
        scale, c, small = self._factor(series)
        if self.ledger.real_part_sign(c) <= 0:
            if self.ledger.is_complex:
                raise NoExpansion("a logarithm near its branch cut")
            raise OutsideDomain
        if any(scale.powers[_NAMED_LEVELS - 1 :]):
            raise NoExpansion("logarithms are nested too deeply")
        tail = [Coefficient.rational(Fraction(-((-1) ** k), k)) for k in range(1, self.length + 1)]
        large = self._truncate(_logarithm(scale), None)
        return self.add(large, self.compose([function("log", c), *tail], small))


def _logarithm(scale: Scale) -> list[Monomial]:
    pairs = zip(LOGARITHMS, scale.powers, strict=False)
    return [*scale.exponent, *((log, Coefficient.rational(p)) for log, p in pairs if p)]
