"""From a point at which a claim seems to fail to a refutation: shrink, certify, replay."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from flint import acb, arb, fmpq

from ..core import Header, Result
from ..kernel.certify import Judgement, Outcome, judge, refute, refute_by_agreement
from ..kernel.numbers import Value, rational
from ..kernel.problem import Point, Problem
from .continuation import continues
from .models.values import SPECIAL
from .numerical.estimates import SecondEstimates
from .probe import Probe

_SHRINK_WORK = 6000
_MAX_SHRUNK = 60
"""A longer point comes from a pattern, which is easier to read as it is."""


def confirm(header: Header, probe: Probe, point: Point, judgement: Judgement) -> Result | None:
    """The refutation at the simplest point that passes every check, if any does."""
    simplest = shrink(probe, point, judgement.precision)
    for candidate in [simplest, point] if simplest is not point else [point]:
        if result := _certify(header, probe, candidate, judgement.precision):
            return result
    return None


def _certify(header: Header, probe: Probe, point: Point, precision: int) -> Result | None:
    problem = probe.problem
    if not continues(problem, point):
        return None
    first = probe.judge(point, precision)
    if problem.arithmetic.estimated:
        again = Problem(
            problem.context,
            problem.instance,
            complex_throughout=problem.field.everywhere,
            arithmetic=SecondEstimates(),
        )
        return refute_by_agreement(header, problem, point, first, judge(again, point))
    from .replay import second_opinion  # mpmath is not needed until something fails

    result = refute(header, problem, point, precision)
    agrees = result and second_opinion(problem, point, first)
    if result is None or agrees is False:
        return None
    return replace(result, details={"replayed with mpmath": bool(agrees)})


def shrink(probe: Probe, point: Point, precision: int) -> Point:
    """Simpler means 0, 1, -1, 2, ..., then short fractions, one variable at a time."""
    if len(point.values) > _MAX_SHRUNK:
        return point
    limit = probe.work + _SHRINK_WORK + 40 * len(point.values) ** 2
    for _ in range(2):
        start = point
        for name in probe.problem.variables:
            for value in _simpler(point.values[name]):
                if probe.work > limit:
                    return point
                moved = probe.sampler.complete({**point.values, name: value})
                if moved is None or _complexity(moved) >= _complexity(point):
                    continue
                if probe.judge(moved, precision).outcome is Outcome.FAILS:
                    point = moved
                    break
        if point is start:
            break
    return point


def _cost(x: Value) -> float:
    if type(x) is acb:
        return sum(_cost(part.mid().fmpq()) for part in (x.real, x.imag)) + 0.7
    if type(x) is arb:
        return 200
    return float(abs(x.p).bit_length() + 2 * (x.q.bit_length() - 1) + 0.25 * (x < 0))


_SHORTEST = [(x, _cost(x)) for x in (*SPECIAL, fmpq(3), fmpq(-3))]


def _complexity(point: Point) -> float:
    return sum(map(_cost, point.values.values()))


def _simpler(x: Value) -> Iterator[Value]:
    cost = _cost(x)
    candidates = [c for c, own in _SHORTEST if own < cost]
    if type(x) is acb:
        real, imaginary = (part.mid().fmpq() for part in (x.real, x.imag))
        candidates += [acb(0, 1), acb(0, -1), acb(1, 1), acb(-1, 1), real, acb(0, imaginary)]
        candidates.append(acb(real.round(), imaginary.round()))
    elif type(x) is fmpq and cost > 2.5:  # nothing but those is shorter than 3
        fraction = Fraction(int(x.p), int(x.q))
        candidates += [rational(fraction.limit_denominator(d)) for d in (1, 4, 10, 100, 10**4)]
        candidates += [fmpq(k) for k in (*range(4, 13), 20, 100, 1000, 10**4, 10**5) if k < x]
    yield from sorted((c for c in candidates if _cost(c) < cost), key=_cost)
