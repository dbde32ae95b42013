"""Integrals and partial sums of an asymptotic series, up to their constant."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import reduce

from .coefficients import UNIT, Coefficient, NoExpansion
from .series import CONSTANT, Algebra, Scale, Series, level

Operator = Callable[[Algebra, Scale], Series]
_DEPTH = 3


def slope(algebra: Algebra, scale: Scale) -> Series:
    """The derivative of a scale."""
    parts = [algebra.mul(Series.of(c), slope(algebra, inner)) for inner, c in scale.exponent]
    for depth, power in enumerate(scale.powers):
        if power:
            parts.append(
                Series.of(
                    Coefficient.rational(power), algebra.raised(_chain(algebra, depth), -UNIT)
                )
            )
    return algebra.mul(Series.of(UNIT, scale), algebra.add(*parts))


def step(algebra: Algebra, scale: Scale) -> Series:
    """A scale less its value at w - 1."""
    before = Series(((level(0), UNIT), (CONSTANT, -UNIT)))
    return algebra.add(Series.of(UNIT, scale), -composed(algebra, Series.of(UNIT, scale), before))


def _chain(algebra: Algebra, depth: int) -> Scale:
    """w, times log w, and so on down to this depth."""
    return reduce(algebra.times, map(level, range(depth + 1)))


def composed(algebra: Algebra, series: Series, argument: Series) -> Series:
    """The series at an argument that tends to infinity."""
    logarithms = [argument]

    def value(scale: Scale) -> Series:
        result = algebra.exp(composed(algebra, Series(scale.exponent), argument))
        for depth, power in enumerate(scale.powers):
            while power and len(logarithms) <= depth:
                logarithms.append(algebra.log(logarithms[-1]))
            if power:
                result = algebra.mul(
                    result, algebra.power(logarithms[depth], Coefficient.rational(power))
                )
        return result

    parts = [algebra.mul(Series.of(c), value(scale)) for scale, c in series.terms]
    return algebra.add(*parts, Series((), series.error and value(series.error).size))


def primitive(algebra: Algebra, series: Series, operator: Operator) -> Series:
    """The series without a constant term that `slope` or `step` takes to the given one.

    Its leading term is found, taken off, and so on. What is left bounds the remainder.
    """
    found = []
    for _ in range(algebra.length):
        if not series.terms:
            break
        scale, c = series.terms[0]
        source, image = _preimage(algebra, scale, operator)
        factor = c / image.terms[0][1]
        found.append(Series.of(factor, source))
        rest = algebra.mul(Series.of(-factor), Series(image.terms[1:], image.error))
        series = algebra.add(Series(series.terms[1:], series.error), rest)
    size = series.size
    return algebra.add(*found, Series((), size and _preimage(algebra, size, operator)[0]))


def _preimage(algebra: Algebra, scale: Scale, operator: Operator) -> tuple[Scale, Series]:
    """A scale whose image starts with the given scale, and that image."""
    for factor in _factors(algebra, scale):
        source = algebra.times(scale, factor)
        if algebra.compare(source, CONSTANT) != 0:
            image = algebra.stripped(operator(algebra, source))
            if image.terms and algebra.compare(image.terms[0][0], scale) == 0:
                return source, image
    raise NoExpansion("a sum or integral whose terms fall or oscillate too fast for a series")


def _factors(algebra: Algebra, scale: Scale) -> Iterator[Scale]:
    """Exponentials are divided by their rate of growth; powers gain a power."""
    if scale.exponent:
        rate = algebra.stripped(slope(algebra, scale)).size
        if rate is not None:
            yield algebra.times(scale, algebra.raised(rate, -UNIT))
        yield CONSTANT
    yield from (_chain(algebra, depth) for depth in range(_DEPTH))
