"""Runs of related points: of integers, of scales, beside a jump, and outside the claim's range."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import reduce
from itertools import product, takewhile
from operator import or_

from flint import fmpq

from ...kernel.certify import Outcome
from ...kernel.numbers import Unsupported, Value, ball
from ...kernel.problem import Point
from ..probe import Probe
from .closed_forms import JUMPS
from .edges import movable
from .findings import Candidate, Doubt, Finding

_SWEEP_WORK = 30_000
_SATURATING = frozenset({"exp", "tanh", "coth", "erf", "erfc", "normal_cdf"})
_WITHOUT_BRANCHES = _SATURATING | {"num", "sym", "const", "add", "neg", "mul", "div"}
_WITHOUT_BRANCHES |= {"sin", "cos", "tan", "sinh", "cosh", "pow"}


def integers(probe: Probe) -> Iterator[Finding]:
    """Remainders of large powers need exact arithmetic, so floating point cannot sweep them."""
    problem = probe.problem
    if len(problem.variables) != 1 or not problem.integers or probe.ops.isdisjoint(("mod", "gcd")):
        return
    (name,) = problem.variables
    low, high = probe.sampler.bounds[name].fixed.integers()
    k, limit = low or 0, probe.work + _SWEEP_WORK
    with suppress(Unsupported):
        while probe.work < limit and (high is None or k <= high):
            point = probe.sampler.complete({name: fmpq(k)})
            if point and probe.judge(point).outcome is Outcome.FAILS:
                yield Candidate(probe, point)
            k += 1


def _failing(probe: Probe, changes: Iterable[dict[str, Value]]) -> Iterator[Finding]:
    """Those changes to the first point at which the claim fails."""
    with suppress(Unsupported):
        for change in changes:
            point = probe.sampler.complete(probe.valid[0][0].values | change)
            if point and probe.judge(point).outcome is Outcome.FAILS:
                yield Candidate(probe, point)


def corners(probe: Probe) -> Iterator[Finding]:
    """Just inside the corners of a box, where a formula is first to leave its branch."""
    problem, axes = probe.problem, []
    if len(problem.variables) > 3 or problem.complexes:
        return iter(())
    for name in problem.variables:
        hull = probe.sampler.bounds[name].hull
        low, high = hull.integers() if name in problem.integers else (hull.low, hull.high)
        ends = [(fmpq(end), way) for end, way in ((low, 1), (high, -1)) if end is not None]
        inset = 0 if name in problem.integers else fmpq(1, 2**24)
        axes.append([{name: end + way * inset} for end, way in ends] or [{}])
    is_whole = problem.integers.issuperset(problem.variables)
    if not axes or (probe.is_analytic and not is_whole):
        return iter(())
    return _failing(probe, (reduce(or_, corner) for corner in product(*axes)))


def ties(probe: Probe) -> Iterator[Finding]:
    """A strict bound on an integral or a series, at the round values where sharp ones are met."""
    problem, start = probe.problem, probe.valid[0][0]
    if not probe.is_analytic or problem.relation not in ("lt", "gt", "ne"):
        return
    names = problem.variables if len(problem.variables) <= 2 else []
    with suppress(Unsupported):
        for x in (fmpq(1, 2), fmpq(1), fmpq(0), fmpq(2)) if names else ():
            point = probe.sampler.complete(start.values | dict.fromkeys(names, x))
            found = point and probe.judge(point)
            if found and found.outcome is Outcome.UNRESOLVED and found.left and found.right:
                gap, size = abs(ball(found.left[0] - found.right[0])), abs(ball(found.left[0]))
                if gap < size * 1e-9:
                    yield Doubt(f"Its sides seem to be equal at {' = '.join(names)} = {x}.")


def at_the_sizes(probe: Probe) -> Iterator[Finding]:
    """A frequency or a count often behaves differently where it meets a sum's length."""
    sizes = sorted(set(probe.problem.instance.integers.values()))[-2:]
    names = sorted(probe.problem.integers.intersection(probe.problem.variables))[:2]
    return _failing(probe, ({x: fmpq(k)} for x in names for n in sizes for k in (n, n + 1, 2 * n)))


def rescaled(probe: Probe) -> Iterator[Finding]:
    """Structured arrays are drawn at moderate scales, and a bound may fail only at others."""
    start = probe.valid[0][0]
    names = movable(probe, start) if probe.problem.context.shapes and not probe.is_analytic else []
    factors = (fmpq(2) ** k for k in (-20, 20, -60, 60) if names)
    return _failing(probe, ({x: start.values[x] * factor for x in names} for factor in factors))


def magnitudes(probe: Probe) -> Iterator[Finding]:
    """Where floating point cannot follow: special functions, and logarithms of huge numbers."""
    problem = probe.problem
    if probe.is_analytic or len(problem.variables) > 2 or problem.complexes:
        return
    exponents = [round(16 * 1.1**k) for k in range(45)] if "log" in probe.ops else []
    values = [fmpq(2) ** (way * k) for k in exponents for way in (1, -1)]
    values += [fmpq(round(256 * 1.13**k), 256) for k in range(110)] if probe.is_slow else []
    limit = probe.work + _SWEEP_WORK
    changes = ({name: x} for x in values for name in probe.unbounded)
    yield from _failing(probe, takewhile(lambda _: probe.work < limit, changes))


def beside_integers(probe: Probe) -> Iterator[Finding]:
    """A series with a floor or an indicator, such as a count's distribution, mostly jumps there."""
    has_jumps = probe.is_analytic and "integral" not in probe.ops and probe.ops.intersection(JUMPS)
    names = movable(probe, probe.valid[0][0])[:2] if has_jumps else []
    near = [k + fmpq(way, 4096) for k in (1, 2) for way in (-1, 0, 1)]
    return _failing(probe, ({name: x} for name in names for x in near))


def beyond_the_range(probe: Probe) -> Iterator[Finding]:
    """erf x = 1 holds to every digit for x > 100. But an equation between functions without
    branches that holds on an interval holds everywhere, so it is enough to look nearer 0."""
    problem = probe.problem
    if problem.relation != "eq" or probe.sampler.unsure or problem.integers or probe.has_real_power:
        return
    if probe.ops.isdisjoint(_SATURATING) or not probe.ops <= _WITHOUT_BRANCHES:
        return
    ranges = [bounds.fixed for bounds in probe.sampler.bounds.values()]
    if all(r.low is None or r.low != r.high for r in ranges):
        point = Point({name: fmpq(k + 3, 7) for k, name in enumerate(problem.variables)})
        if not problem.admits(point) and probe.judge(point).outcome is Outcome.FAILS:
            yield Doubt(
                "Its sides agree to many digits in this range, but differ outside it, which for "
                "these functions means that they differ inside too. Write ≈, or bound the error."
            )
