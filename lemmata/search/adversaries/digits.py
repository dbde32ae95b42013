"""An equation between two numbers, to far more digits than a search can afford at each point."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from flint import arb, ctx, fmpq

from ...kernel.arithmetic import Arithmetic, Body, NoEnclosure
from ...kernel.certify import Outcome, judge
from ...kernel.numbers import NoValue, Unsupported, Value, ball
from ...kernel.problem import Inadmissible, Point, Problem
from ..probe import Probe
from .findings import Doubt, Finding

_BITS = {"sum": 2048, "integral": 512}
_MOST_TERMS = 2400
_QUIET_TERMS = 16


class _Digits(Arithmetic):
    """It sums a series only if its terms die out quickly."""

    def series(self, op: str, body: Body, low: int) -> Value:
        total, quiet, tiny = arb(0), 0, arb(2) ** -ctx.prec
        for k in range(_MOST_TERMS if op == "sum" and not body.is_nested else 0):
            total += (term := ball(body.at(fmpq(low + k))))
            quiet = quiet + 1 if abs(term) < tiny * abs(total) else 0
            if quiet == _QUIET_TERMS:
                return total * (1 + arb(0, 2**64 * tiny))
            if k % 128 == 127 and abs(term) > abs(total) * arb(2) ** (-3 * k // 4):
                break
        raise NoEnclosure


def attack(probe: Probe) -> Iterator[Finding]:
    problem = probe.problem
    if probe.is_slow or problem.relation != "eq" or problem.instance.integers:
        return
    with suppress(NoValue, Unsupported, Inadmissible):
        closer = Problem(problem.context, problem.instance, arithmetic=_Digits())
        found = judge(closer, Point({}), _BITS["integral" if "integral" in probe.ops else "sum"])
        if found.outcome is Outcome.FAILS:
            with ctx.workprec(found.precision):
                gap = abs(ball(found.left[0] - found.right[0])).str(2, radius=False)
            yield Doubt(f"Its sides agree closely, but seem to differ by {gap}. Write ≈ for that.")
