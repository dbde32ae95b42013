"""Tests of a mean and of a limit. A true claim fails with a probability of at most `level`."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ...core import Counterexample, Plot, Series
from .intervals import Array, Interval, Tails, is_single
from .outcome import Outcome, TooFew, Undecidable
from .simulation import Simulation

_ROUNDING_ULPS = 16


def _show(interval: Interval) -> str:
    return f"{interval.centre:.6g} ± {interval.radius:.2g}"


def judge_mean(
    simulation: Simulation, level: float, value: Any, tails: Tails, tolerance: float
) -> Outcome:
    claimed = np.asarray(value, dtype=float)
    draws = simulation.draw(shape=claimed.shape)
    intervals = {
        entry: tails.interval(draws[(slice(None), *entry)], level / claimed.size)
        for entry in np.ndindex(claimed.shape)
    }
    excess = {k: abs(i.centre - claimed[k]) - i.radius - tolerance for k, i in intervals.items()}
    worst = max(excess, key=excess.__getitem__)
    at = {"samples": str(len(draws))} | ({"entry": str(list(worst))} if worst else {})
    example = Counterexample(at, _show(intervals[worst]), f"{claimed[worst]:.6g}")
    if excess[worst] > 0:
        _refuse_to_reject(draws[(slice(None), *worst)], float(claimed[worst]), tails)
    low, high = tails.bounds or (-math.inf, math.inf)
    return Outcome(
        tails.bound,
        len(draws),
        tolerance + max(i.radius + i.noise for i in intervals.values()),
        _scale(claimed, draws),
        float(np.maximum(claimed - low, high - claimed).max()),
        example if excess[worst] > 0 else None,
        details={"estimate": example.lhs, "claimed": example.rhs},
    )


def _scale(claimed: Any, draws: Array) -> float:
    """The size of the claimed value. A claim of 0 has none, so that of a draw stands in."""
    return float(np.abs(claimed).max() or np.abs(draws).mean(axis=0).max())


def _refuse_to_reject(draws: Array, claimed: float, tails: Tails) -> None:
    """Where the gap is real, and yet the mean is not what is at fault."""
    epsilon = float(np.finfo(np.float32 if is_single(draws) else float).eps)
    if abs(draws.mean() - claimed) <= _ROUNDING_ULPS * epsilon * (abs(claimed) or 1):
        raise Undecidable("the mean is off by no more than rounding: give a tolerance=")
    if tails.variance and draws.var() > 4 * tails.variance:
        raise Undecidable(f"the draws have the variance {draws.var():g}, over the one stated")


def judge_limit(
    simulation: Simulation,
    level: float,
    value: Any,
    tails: Tails,
    sizes: Sequence[int],
    rate: float,
) -> Outcome:
    """Reject only a gap that has levelled off away from 0, never one that is merely there."""
    claimed = float(value)
    # Only the last three sizes are tested; the others are drawn for the plot.
    intervals = [tails.interval(simulation.draw(size), level / 3) for size in sizes]
    first, middle, last = intervals[-3:]
    # Half the stated exponent leaves room for the terms of higher order.
    exponent = rate / 2
    since_first, since_middle = ((size / sizes[-1]) ** exponent for size in sizes[-3:-1])
    side = math.copysign(1, last.centre - claimed)

    def gap(interval: Interval) -> float:
        return side * (interval.centre - claimed)

    def closes_from(interval: Interval, shrink: float) -> bool:
        return gap(last) - last.radius <= shrink * (abs(gap(interval)) + interval.radius)

    # A gap that changes sign is small by accident at one size, and large at the size before.
    crosses = gap(first) <= first.radius and closes_from(first, since_first)
    rejected = not (closes_from(middle, since_middle) or crosses)
    means = ", ".join(f"{_show(i)} at N = {n}" for n, i in zip(sizes, intervals, strict=True))
    if rejected and since_middle * gap(last) > gap(middle):
        raise Undecidable(f"the gap is still growing ({means}): add larger sizes")

    # The conditions above, solved for the gap at the last size.
    def reach(interval: Interval) -> float:
        return abs(interval.centre - last.centre) + interval.radius + interval.noise

    offset = max(reach(first), (reach(last) + reach(middle)) / (1 - since_middle))
    stands_still = gap(last) > max(last.radius, since_first * (abs(gap(first)) + first.noise))
    if stands_still and not rejected:
        raise TooFew(f"the gap is real, and was not seen to close ({means}): add samples")
    low, high = tails.bounds or (-math.inf, math.inf)
    at = {"N": str(sizes[-1]), "samples": str(simulation.samples)}
    x = tuple(map(float, sizes))
    series = (
        Series("claimed limit", x, (claimed,) * len(x)),
        Series("simulated mean", x, tuple(i.centre for i in intervals), "points"),
    )
    return Outcome(
        tails.bound,
        simulation.samples * len(sizes),
        offset + abs(last.centre - claimed),
        # Draws that tend to 0 shrink with N, so the first size gives their scale.
        _scale(claimed, simulation.draw(sizes[0])),
        max(claimed - low, high - claimed),
        Counterexample(at, _show(last), f"{claimed:.6g}") if rejected else None,
        (f"from N = {sizes[-3]} on, the bias shrinks at least like N to the power -{exponent:g}",),
        {"means": means, "claimed": f"{claimed:.6g}"},
        (Plot("The mean as N grows", "N", "mean", series, log_x=True),),
    )
