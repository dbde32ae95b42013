"""Bounds that fail only at a large size, or at arrays with a structure such as the identity.

Each pattern is tried at sizes that double. The sizes go on only while some pattern's slack is
heading below zero.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from itertools import pairwise

from flint import acb, fmpq

from ...kernel.certify import Judgement, Outcome
from ...kernel.numbers import Unsupported, Value, ball
from ...kernel.problem import Point
from ..probe import Probe
from .findings import Candidate, Doubt, Finding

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
    lambda i, j, n: fmpq(1, n),
    lambda i, j, n: 1 - fmpq(i == j, 2 * n),
    lambda i, j, n: fmpq(i <= j, 2),
    lambda i, j, n: fmpq(i + 1 == j) + fmpq(i == j, 2),
)
_MIXTURES = 4
_SIZES = tuple(2**k for k in range(1, 12))
_RUNGS = 4


def attack(probe_at: Callable[[int], Probe | None]) -> Iterator[Finding]:
    """`probe_at` poses the claim with every size as near to the given one as it may be."""
    slacks: dict[int, list[tuple[float, float]]] = {}
    recipes = list(range(len(_PATTERNS) + _MIXTURES))
    seen: list[Mapping[str, int]] = []
    for size in _SIZES:
        probe = probe_at(size)
        if probe is None or probe.problem.shape_error or probe.is_analytic:
            if seen:
                break
            continue
        if (sizes := probe.problem.instance.integers) in seen:
            continue
        seen.append(sizes)
        judged: dict[str, Judgement | None] = {}
        for recipe in recipes:
            values = _values(probe, recipe, size)
            if (key := repr(values)) not in judged:
                point, judged[key] = _judged(probe, values)
                if point and (found := judged[key]) and found.outcome is Outcome.FAILS:
                    yield Candidate(probe, point)
            if (found := judged[key]) and found.outcome is Outcome.HOLDS:
                slacks.setdefault(recipe, []).append(_slacks(found))
            else:
                slacks.pop(recipe, None)
        if len(seen) >= _RUNGS:
            recipes = [r for r, trend in slacks.items() if _any_falls(trend, is_sure=False)]
            slacks = {recipe: slacks[recipe] for recipe in recipes}
            if not recipes:
                return
    else:
        if not seen or max(seen[-1].values()) < _SIZES[-1]:
            return  # the assumptions allow no larger size
    if any(_any_falls(trend, is_sure=True) for trend in slacks.values()):
        yield Doubt("Its margin shrinks steadily with the size, and seems to run out beyond reach.")


def _values(probe: Probe, recipe: int, size: int) -> dict[str, Value]:
    problem, values = probe.problem, {}
    bases = sorted({problem.base(name) for name in problem.variables})
    mixture = max(recipe - len(_PATTERNS) + 1, 0)
    for name in problem.variables:
        base, place = problem.grounder.entries.get(name, (name, ()))
        pattern = _PATTERNS[(recipe + mixture * bases.index(base)) % len(_PATTERNS)]
        i, j = (max(k, 1) for k in (place[-2:] * 2)[:2]) if place else (1, 1)
        x = pattern(i, j, size) if place else fmpq(1)
        where = probe.sampler.bounds[name].fixed
        if x not in where:
            x = where.clip(x)
            x += 0 if x in where else _tiny(size) * (1 if x == where.low else -1)
        values[name] = fmpq(x.ceil()) if name in problem.integers else x
    return values


def _judged(probe: Probe, values: dict[str, Value]) -> tuple[Point | None, Judgement | None]:
    with suppress(Unsupported):
        if point := probe.sampler.complete(probe.sampler.clipped(values)):
            return point, probe.judge(point)
    return None, None


def _slacks(judgement: Judgement) -> tuple[float, float]:
    """The gap between the sides, and the logarithm of their ratio."""
    gaps, ratios = [], []
    for a, b in zip(judgement.left, judgement.right, strict=True):
        gaps.append(float(abs(ball(a - b))))
        is_comparable = acb not in (type(a), type(b)) and a * b > 0
        ratios.append(abs(float(ball(a / b).log())) if is_comparable else math.inf)
    return min(gaps), min(ratios)


def _any_falls(trend: list[tuple[float, float]], is_sure: bool) -> bool:
    series = zip(*trend[-_RUNGS:], strict=True)
    return len(trend) >= _RUNGS and any(_falls(slacks, is_sure) for slacks in series)


def _falls(slacks: tuple[float, ...], is_sure: bool) -> bool:
    """Whether four slacks, at sizes that double, are heading below zero."""
    drops = [a - b for a, b in pairwise(slacks)]
    if not all(1e-12 * slacks[0] < drop < math.inf for drop in drops):
        return False
    earlier, later = drops[1] / drops[0], drops[2] / drops[1]
    if later > 0.97 or (later > earlier + 1e-3 and later > (0.87 if is_sure else 0.62)):
        return True  # as fast as a logarithm, or nearly
    if earlier >= 1:
        return not is_sure
    # Where each of the last two would end, if the drops went on shrinking in the same ratio.
    before = slacks[2] - drops[1] * earlier / (1 - earlier)
    after = slacks[3] - drops[2] * later / (1 - later)
    return after < -1e-9 * slacks[3] and after < (0.9 if is_sure else 0.5) * before
