"""Long runs of integers, and points outside the claim's range that show what balls cannot."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from flint import fmpq

from ...kernel.certify import Outcome
from ...kernel.numbers import Unsupported
from ...kernel.problem import Point
from ..probe import Probe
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
