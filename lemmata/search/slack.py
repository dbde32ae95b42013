"""A short descent on an inequality's slack, with balls.

It also works on integrals and at large sizes, which `adversaries/evolution.py` cannot take.
"""

from __future__ import annotations

import math
from collections.abc import Generator, Iterator
from fractions import Fraction

from flint import acb, arb, fmpq

from ..kernel.certify import Judgement, Outcome
from ..kernel.numbers import Value, ball, rational
from ..kernel.problem import Point
from .models.values import dyadic
from .probe import Probe

_STARTS = 4


def minimise(probe: Probe, budget: int) -> Iterator[tuple[Point, Judgement]]:
    """The points visited, from a few starts. Relative and absolute slack lead different ways."""
    problem = probe.problem
    names = [v for v in problem.variables if not probe.sampler.bounds[v].choices]
    if not names or not probe.valid:
        return
    moderate = [pair for pair in probe.valid if all(map(_is_moderate, pair[0].values.values()))]
    for turn in range(_STARTS):
        relative = turn % 2 == 0
        ranked = sorted(moderate or probe.valid, key=lambda pair: _slack(pair[1], relative))
        # A point of exact equality is usually a dead end, so start from loose ones too.
        loose = [pair for pair in ranked if _slack(pair[1], True) > 1e-25] or ranked
        start = loose[0] if turn < 2 else probe.random.choice(loose)
        limit = probe.work + budget // _STARTS
        best = yield from _descend(probe, start, names, relative, limit)
        if problem.relation in ("lt", "gt", "ne"):
            yield from _snapped(probe, best)


def _is_moderate(x: Value) -> bool:
    return bool(x == 0 or fmpq(1, 1000) < abs(x) < 1000)


def _slack(judgement: Judgement, relative: bool) -> float:
    def one(a: Value, b: Value) -> float:
        gap = abs(ball(a - b)).mid()
        return float(gap / (abs(ball(a)) + abs(ball(b))).mid() if relative and gap != 0 else gap)

    slack = min(map(one, judgement.left, judgement.right))
    return math.inf if math.isnan(slack) else slack


def _descend(
    probe: Probe, start: tuple[Point, Judgement], names: list[str], relative: bool, limit: int
) -> Generator[tuple[Point, Judgement], None, Point]:
    """A random search whose step grows on success and shrinks on failure."""
    random, (best, judgement) = probe.random, start
    lowest, step, direction = _slack(judgement, relative), 0.5, None
    while probe.work < limit and step > 1e-9:
        moved = names if random.random() < 0.5 else [random.choice(names)]
        direction = direction or {name: random.gauss(0, 1) for name in moved}
        values = dict(best.values)
        for name, amount in direction.items():
            values[name] = _shifted(probe, name, values[name], step * amount)
        point = probe.sampler.complete(probe.sampler.clipped(values))
        if point is not None:
            judgement = probe.judge(point)
            yield point, judgement
            if judgement.outcome is Outcome.HOLDS and _slack(judgement, relative) < lowest:
                best, lowest, step = point, _slack(judgement, relative), min(step * 2, 4)
                continue
        step, direction = step * 0.84 ** (1 / math.sqrt(len(names))), None
    return best


def _shifted(probe: Probe, name: str, x: Value, amount: float) -> Value:
    if name in probe.problem.integers:
        return x + (round(4 * amount) or (1 if amount > 0 else -1))
    size = min(max(float(abs(x)), 0.05), 1e100)
    change = dyadic(rational(Fraction(amount * size)) or fmpq(1), 8)
    if name in probe.problem.complexes:
        return acb(x) + acb(0, 1) ** probe.random.randrange(2) * change
    return (x.mid().fmpq() if type(x) is arb else x) + change


def _snapped(probe: Probe, best: Point) -> Iterator[tuple[Point, Judgement]]:
    """A strict inequality fails only at the very minimum, which is often a short fraction."""
    for denominator in (1, 12, 1000):
        values = {
            name: rational(Fraction(int(x.p), int(x.q)).limit_denominator(denominator))
            if type(x) is fmpq
            else x
            for name, x in best.values.items()
        }
        if point := probe.sampler.complete(values):
            yield point, probe.judge(point)
