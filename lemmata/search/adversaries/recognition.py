"""Guess the closed form of a number from its first digits. A proof has to confirm the guess."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from fractions import Fraction

from ...core import PI, ZERO, Term, apply, num

_TOLERANCE = 2e-6
_HEIGHT = 60
_SHAPES: tuple[tuple[Callable[[float], float], Callable[[Term], Term]], ...] = (
    (lambda x: x, lambda q: q),
    (lambda x: x * x, lambda q: apply("sqrt", q)),
    (lambda x: x / math.pi, lambda q: q * PI),
    (math.exp, lambda q: apply("log", q)),
    (math.log, lambda q: apply("exp", q)),
    (lambda x: x**3, lambda q: apply("root", q, 3)),
    (lambda x: x**4, lambda q: apply("sqrt", apply("sqrt", q))),
    (lambda x: math.tan(x) if x < math.pi / 2 else math.pi, lambda q: apply("atan", q)),
)
"""A function that may take a positive number to a fraction, and its inverse as a term."""


def closed_forms(x: float) -> Iterator[Term]:
    """For a number of moderate size, the likeliest first."""
    if abs(x) < _TOLERANCE:
        yield ZERO
        return
    for forward, inverse in _SHAPES:
        if (forward is not math.exp or abs(x) < 20) and (fraction := _short(forward(abs(x)))):
            yield inverse(num(fraction)) if x > 0 else -inverse(num(fraction))
    for twice in sorted(range(-12, 13), key=abs):  # a root of x^2 - twice x + q
        offset = x - twice / 2
        if twice and (fraction := _short(offset**2, 4)):
            root = apply("sqrt", num(fraction))
            yield num(Fraction(twice, 2)) + (root if offset > 0 else -root)


def _short(x: float, height: int = _HEIGHT) -> Fraction | None:
    fraction = Fraction(x).limit_denominator(height)
    is_close = abs(fraction - x) < _TOLERANCE * min(abs(x), 10)
    return fraction if is_close and abs(fraction.numerator) < 10_000 else None
