"""Bounds that fail only at a large size, or at arrays with a structure such as the identity.

Each pattern is tried at sizes that double. The sizes go on only while some pattern's slack is
heading below zero. A few patterns then leap to one large size, whatever their trend.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextlib import suppress

from flint import ctx, fmpq

from ...kernel.certify import Judgement, Outcome
from ...kernel.evaluate import PRECISION
from ...kernel.instance import Instance
from ...kernel.numbers import Unsupported, Value, ball
from ...kernel.problem import Point
from ..probe import Probe
from . import trends
from .findings import Candidate, Finding

Pattern = Callable[[int, int, int], Value]
"""An entry, from its row, its column and the size. A vector's entries count as diagonal ones."""


def _tiny(size: int) -> Value:
    """So small that all such entries together count for less as the size grows."""
    return fmpq(1, 10**6 * size**2)


_PATTERNS: tuple[Pattern, ...] = (
    lambda i, j, n: fmpq(1),
    lambda i, j, n: fmpq(i == j),
    lambda i, j, n: fmpq(i == j == 1),
    lambda i, j, n: fmpq(i == j == 1) + _tiny(n) * (i == j),
    lambda i, j, n: fmpq(i == j == n) + _tiny(n) * (i == j),
    lambda i, j, n: fmpq((-1) ** (i if i == j else i * j)),
    lambda i, j, n: fmpq(i * (i == j)),
    lambda i, j, n: fmpq(1, (i + j) // 2),
    lambda i, j, n: fmpq(round(4096 / math.sqrt((i + j) / 2)), 4096),
    lambda i, j, n: fmpq(-i * j, n),
    lambda i, j, n: fmpq(1, n),
    lambda i, j, n: 1 - fmpq(i == j, 2 * n),
    lambda i, j, n: fmpq(i <= j, 2),
    lambda i, j, n: fmpq(i + 1 == j) + fmpq(i == j, 2),
    lambda i, j, n: fmpq((-1) ** ((i - 1) & (j - 1)).bit_count()),  # Hadamard's matrix
    lambda i, j, n: fmpq((-1) ** ((i - 1) & (j - 1)).bit_count(), math.isqrt(n)),
    lambda i, j, n: fmpq(i + j - n - 1, n),
    lambda i, j, n: fmpq(4, n),
    lambda i, j, n: 1 - fmpq(8, n),
    lambda i, j, n: fmpq(2) ** (10 * min(i, 64)),  # each entry outweighs all before it
    lambda i, j, n: fmpq(1, 2**4000 if i == j == 1 else n),  # its logarithm outweighs the rest
)
_ABRUPT = (19, 20)
"""The last two, whose slack changes too fast to show where it is heading."""
_FOR_SERIES = (0, 7, 8)
"""Ones, 1/i and its square root."""
_FOR_LEAPS = (0, 7, 10, 16, 17, 18)
"""Ones, 1/i, a ramp through 0, and numbers that near 0 or 1 as the size grows."""
_LEAPS = (1400, 512, 64)
"""For a plain sum, a sum over entries, and nested sums."""
_MIXTURES = 4
_SIZES = tuple(2**k for k in range(12))


def attack(probe_at: Callable[[int], Probe | None]) -> Iterator[Finding]:
    """`probe_at` poses the claim with every size as near to the given one as it may be."""
    slacks: dict[int, trends.Trend] = {}
    recipes = list(range(len(_PATTERNS) + _MIXTURES))
    seen: list[Instance] = []
    is_new = False
    """False at the end if the assumptions allow no larger size."""
    for size in _SIZES:
        probe = probe_at(size)
        if probe is None or probe.problem.shape_error or "integral" in probe.ops:
            if seen:
                break
            continue
        instance = probe.problem.instance
        is_new = instance not in seen
        if not is_new:
            continue
        seen.append(instance)
        if probe.is_analytic and instance.steady_from:  # each point costs a series
            recipes = [recipe for recipe in recipes if recipe in _FOR_SERIES]
        judged: dict[str, Judgement | None] = {}
        for recipe in recipes:
            values = _values(probe, recipe, size)
            if (key := repr(values)) not in judged:
                point, judged[key] = _judged(probe, values)
                if point and (found := judged[key]) and found.outcome is Outcome.FAILS:
                    yield Candidate(probe, point)
            if (found := judged[key]) and found.outcome is Outcome.HOLDS:
                slacks.setdefault(recipe, []).append(trends.slacks(found))
            else:
                slacks.pop(recipe, None)
        if len(seen) > trends.RUNGS:
            recipes = [r for r, trend in slacks.items() if trends.falls(trend, is_sure=False)]
            slacks = {recipe: slacks[recipe] for recipe in recipes}
            if not recipes:
                return
    # A slack that is only the padding of a pattern nears 0 because the padding does.
    steady = (trend for recipe, trend in slacks.items() if recipe not in _ABRUPT)
    real = (trend for trend in steady if trend[-trends.RUNGS :][0][1] > float(_tiny(1)))
    if is_new and any(trends.falls(trend, is_sure=True) for trend in real):
        yield trends.RUNS_OUT


def leap(probe_at: Callable[[int], Probe | None], first: Probe) -> Iterator[Finding]:
    """A slack may grow or stay level for a long time before it falls."""
    context = first.problem.context
    statement = context.statement
    has_entries = bool(context.shapes) or statement.has("index")
    if any(len(shape) > 1 for shape in context.shapes.values()) or statement.has("integral"):
        return
    if (context.laws and not first.is_analytic) or len(context.shapes) > 2 or statement.has("call"):
        return
    loops = (node for node in statement.walk() if node.op in ("sum", "prod"))
    is_nested = any(loop.args[0].has("sum", "prod") for loop in loops)
    probe = probe_at(_LEAPS[2 if is_nested else has_entries])
    if probe and not probe.problem.shape_error:
        size = max(probe.problem.instance.integers.values(), default=1)
        choices = (_values(probe, recipe, max(size, 1)) for recipe in _FOR_LEAPS)
        for values in {repr(values): values for values in choices}.values():
            point = _point(probe, values)
            if point and _may_fail(probe, point, first.valid[0][1].is_exact):
                yield Candidate(probe, point)
        if not (probe.problem.variables or is_nested or has_entries) and size >= _LEAPS[0]:
            yield from _far_trend([*(probe_at(size // k) for k in (8, 4, 2)), probe])


def _may_fail(probe: Probe, point: Point, has_exact_sides: bool) -> bool:
    """Over a long sum fractions grow to thousands of digits, so balls are tried first.

    Fractions settle more only at a jump, after cancellation, or if the sides are fractions.
    """
    whole = probe.problem.integers
    with suppress(Unsupported), ctx.workprec(PRECISION):
        balls = {name: x if name in whole else ball(x) for name, x in point.values.items()}
        found = probe.judge(Point(balls))
        gaps = (ball(a - b) for a, b in zip(found.left, found.right, strict=False))
        ties = [gap for gap in gaps if gap.contains(0)]
        is_unsure = found.trouble or any(has_exact_sides or tie.rad() > 2**-60 for tie in ties)
        if is_unsure and balls.keys() - whole:
            found = probe.judge(point)
        return found.outcome is Outcome.FAILS
    return False


def _far_trend(probes: list[Probe | None]) -> Iterator[Finding]:
    """Far out a slack follows its leading term, so that even a slight deficit shows."""
    judged = [_judged(probe, {})[1] for probe in probes if probe]
    trend = [trends.slacks(found) for found in judged if found and found.outcome is Outcome.HOLDS]
    if len(trend) == trends.RUNGS and trends.falls(trend, is_sure=True):
        yield trends.RUNS_OUT


def _values(probe: Probe, recipe: int, size: int) -> dict[str, Value]:
    problem, values = probe.problem, {}
    bases = sorted({problem.base(name) for name in problem.variables})
    mixture = max(recipe - len(_PATTERNS) + 1, 0)
    for name in problem.variables:
        base, place = problem.grounder.entries.get(name, (name, ()))
        pattern = _PATTERNS[(recipe + mixture * bases.index(base)) % len(_PATTERNS)]
        i, j = (max(k, 1) for k in (place[-2:] * 2)[:2]) if place else (1, 1)
        x = pattern(i, j, size)
        if place == (problem.instance.steady_from.get(base),):
            x = fmpq(0)  # the series ends here
        where = probe.sampler.bounds[name].hull
        if x not in where:
            x = where.clip(x)
            x += 0 if x in where else _tiny(size) * (1 if x == where.low else -1)
        values[name] = fmpq(x.ceil()) if name in problem.integers else x
    return values


def _point(probe: Probe, values: dict[str, Value]) -> Point | None:
    with suppress(Unsupported):
        return probe.sampler.complete(probe.sampler.equations.scaled(probe.sampler.clipped(values)))
    return None


def _judged(probe: Probe, values: dict[str, Value]) -> tuple[Point | None, Judgement | None]:
    with suppress(Unsupported):
        if point := _point(probe, values):
            return point, probe.judge(point)
    return None, None
