"""Slowly decaying oscillatory tails, such as that of sin(x)/x, by a smooth cut-off."""

from __future__ import annotations

import math
from contextlib import suppress
from functools import cache

from flint import arb, ctx, fmpq

from ...kernel.arithmetic import Body, NoEnclosure
from ...kernel.numbers import NoValue, Value, ball
from .quadrature import Diverges, Function, blur, exact, integrate

_NODES = 20
_FIRST_CUT = 16
"""The first cut-off is centred this many of the longest periods out; each next is twice as far."""
_CUTS = 4
_MAX_FREQUENCY_RATIO = 8
_CONVERGED = arb(2) ** -34


def frequencies(body: Body) -> list[float]:
    found = set()
    for phase in body.phases:
        with suppress(NoValue):
            start, one, two = (ball(phase(fmpq(k))) for k in (1, 2, 3))
            if (two - 2 * one + start).contains(0) and one - start != 0:
                found.add(float(abs(one - start)))
    return sorted(found)


def integrate_waves(body: Body, low: Value | float, high: Value | float) -> Value:
    waves = frequencies(body)
    if not waves or waves[-1] > _MAX_FREQUENCY_RATIO * waves[0]:
        raise NoEnclosure
    period = exact(arb(6.25 / waves[0]))
    ends = [abs(exact(end)) for end in (low, high) if type(end) is not float]
    start = max(ends, default=fmpq(0)) + 4 * period + 8
    total = integrate(
        body, -start if type(low) is float else low, start if type(high) is float else high
    )
    for end, way in ((low, -1), (high, 1)):
        if type(end) is float:
            if end * way < 0:
                raise NoEnclosure
            panels = 1 + int(sum(waves) / waves[0] / 2)
            tail, error = _tail(lambda x, way=way: body.at(way * x), start, period, panels)  # type: ignore[misc]
            total += tail + blur(body.is_complex, error)
    return total


@cache
def _rule() -> list[tuple[Value, Value]]:
    with ctx.workprec(96):
        roots = (arb.legendre_p_root(_NODES, k, weight=True) for k in range(_NODES))
        return [(((x + 1) / 2).mid(), w.mid() / 2) for x, w in roots]


def _tail(f: Function, start: Value, period: Value, panels: int) -> tuple[Value, Value]:
    """A smooth cut-off removes the oscillation; extrapolation removes what decays like a power."""
    near, far = (
        sum(abs(ball(f(start * scale + period * fmpq(k, 7)))) for k in range(7))
        for scale in (10**3, 10**9)
    )
    if not far < near / 2:
        raise Diverges
    width = period / panels
    first = max(_FIRST_CUT * period, 3 * start)
    samples: list[tuple[float, Value]] = []
    estimates: list[Value] = []
    for level in range(_CUTS):
        cut = first * 2**level
        while (left := start + width * len(samples) / _NODES) < cut * fmpq(5, 3):
            nodes = ((left + width * x, w * width) for x, w in _rule())
            samples += [(float(x), f(x) * weight) for x, weight in nodes]
        # Floats are ample for the cut-off, since the result is wanted to 34 bits.
        centre = float(cut)
        row = [sum(y * (math.erfc(9 * (x / centre - 1)) / 2) for x, y in samples)]
        for k, earlier in enumerate(estimates, 1):
            row.append((row[-1] * 2**k - earlier) / (2**k - 1))
        mass = sum(abs(y) for _, y in samples)
        for new, old in zip(row, estimates, strict=False):
            if abs(new - old) < _CONVERGED * mass:
                return new, abs(new - old) + _CONVERGED * mass / 64
        estimates = row
    raise NoEnclosure
