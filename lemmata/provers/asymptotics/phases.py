"""The values of a growing angle, modulo 2π, at which an oscillating claim is expanded."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import field
from fractions import Fraction
from itertools import pairwise

from flint import arb, fmpq

from ...core import PI, Term, num, sym
from ...core.latex import to_latex
from ...core.records import record
from ...kernel import build
from ...kernel.numbers import NoValue, Value, ball
from .coefficients import UNIT, Coefficient, Doubt, looks_zero
from .series import Scale, Series, level

_STEPS = 48
"""Twelfths of π, over two turns, since the claim may hold half the angle."""
_BISECTIONS = 240
_MAX_ZEROS = 6
_FAST = Scale(exponent=((level(0), UNIT),))
_OFFSET = Series.of(UNIT, Scale(exponent=((_FAST, -UNIT),)))
"""exp(-exp w), beside which a pole outgrows any ordinary factor."""


@record
class Phase:
    angle: Coefficient
    drift: Series = field(default_factory=Series)
    """How far the angle stays from that value. It vanishes."""

    def __str__(self) -> str:
        term = self.angle.term
        angle = f"{float(self.angle.value):.6g}..." if term.free else to_latex(term)
        side = "" if not self.drift.terms else "above " if self.drift == _OFFSET else "below "
        return f"{side and 'ever closer ' + side}{angle} modulo 2π"


def phases(
    constant: Callable[[Term], Coefficient], nonzero: Iterable[Callable[[Value], Value]]
) -> Iterator[Phase]:
    """Ordinary phases, and those beside each zero of a coefficient that the series divides by."""
    usual = (num(1), num(4), num(0), PI / 2, PI, 3 * PI / 2)
    yield from (Phase(constant(angle)) for angle in usual)
    zeros = {str(ball(z.value).mid().str(9)): z for f in nonzero for z in _zeros(f, constant)}
    for zero in list(zeros.values())[:_MAX_ZEROS]:
        yield from (Phase(zero, drift) for drift in (_OFFSET, -_OFFSET))


def _zeros(
    f: Callable[[Value], Value], constant: Callable[[Term], Coefficient]
) -> Iterator[Coefficient]:
    values = []
    for k in range(_STEPS + 1):
        angle = constant(build.mul((num(Fraction(k, 12)), PI)) if k else num(0))
        with suppress(NoValue):
            value = ball(f(angle.value))
            values.append((angle.value, value))
            if k < _STEPS and looks_zero(Coefficient(value, angle.term)):
                yield angle
    if any(type(value) is not arb for _, value in values):
        return
    for (low, before), (high, after) in pairwise(values):
        if before * after < 0:
            with suppress(NoValue):  # a pole, which is the zero of an earlier coefficient
                yield _bisected(f, low, high, bool(before > 0))
    for (_, a), (_, b), (_, c) in zip(values, values[1:], values[2:], strict=False):
        bend = a - 2 * b + c
        is_dip = a * b > 0 and b * c > 0 and abs(b) < abs(a) and abs(b) < abs(c)
        if is_dip and (b - (c - a) ** 2 / (8 * bend)) / bend < fmpq(1, 100):
            raise Doubt("it oscillates, and comes close to dividing by zero again and again")


def _bisected(f: Callable[[Value], Value], low: Value, high: Value, falls: bool) -> Coefficient:
    """It has no closed form, so a failure beside it is a doubt, and no refutation."""
    low, high = (ball(end).mid().fmpq() for end in (low, high))
    for _ in range(_BISECTIONS):
        middle = (low + high) / 2
        low, high = (middle, high) if (f(middle) > 0) == falls else (low, middle)
    return Coefficient(arb(low).union(arb(high)), sym("#zero"))
