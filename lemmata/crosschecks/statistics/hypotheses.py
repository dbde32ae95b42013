"""The three tests. Each rejects a true claim with a probability of at most `level`."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ...core import Counterexample, Plot, Series
from .intervals import Array, Interval, Tails
from .outcome import POWER, Bound, Outcome, Undecidable
from .simulation import Simulation

_DKW = Bound("Dvoretzky-Kiefer-Wolfowitz inequality", True, "have one law")
_PLOTTED_QUANTILES = 60
_ATOM_WIDTH = 1e-9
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
        float(np.maximum(claimed - low, high - claimed).max()),
        example if excess[worst] > 0 else None,
        details={"estimate": example.lhs, "claimed": example.rhs},
    )


def _refuse_to_reject(draws: Array, claimed: float, tails: Tails) -> None:
    """Where the gap is real, and yet the mean is not what is at fault."""
    single = np.finfo(np.float32)
    is_single = (abs(draws) < single.max).all() and (draws == draws.astype(np.float32)).all()
    epsilon = float(single.eps if is_single else np.finfo(float).eps)
    if abs(draws.mean() - claimed) <= _ROUNDING_ULPS * epsilon * (abs(claimed) or 1):
        raise Undecidable("the mean is off by no more than rounding: give a tolerance=")
    if tails.variance and draws.var() > 4 * tails.variance:
        raise Undecidable(f"the draws have the variance {draws.var():g}, over the one stated")


def judge_distribution(simulation: Simulation, level: float, law: Any, tolerance: float) -> Outcome:
    draws = simulation.draw()
    n = len(draws)
    values, counts = np.unique(draws, return_counts=True)
    up_to = np.cumsum(counts) / n
    # Each value is widened a little, so that an atom is met even where rounding has moved it.
    width = _ATOM_WIDTH * np.maximum(np.abs(values), np.diff(np.quantile(draws, [0.25, 0.75])))
    width = np.maximum(width, _ATOM_WIDTH * np.diff(values).min(initial=1.0))
    above, below = _cdf(law, values + width), _cdf(law, values - width)
    observed, claimed = np.concatenate([up_to, up_to - counts / n]), np.concatenate([above, below])
    gaps = (observed - claimed) * np.repeat([1, -1], len(values))
    worst = int(gaps.argmax())
    radius = math.sqrt(math.log(2 / level) / (2 * n))
    event = f"X {'<=' if worst < len(values) else '<'} {values[worst % len(values)]:.6g}"
    example = Counterexample(
        {"samples": str(n), "event": event},
        f"frequency {observed[worst]:.4g} ± {radius:.2g}",
        f"probability {claimed[worst]:.4g}",
    )
    shown = np.unique(np.linspace(0, len(values) - 1, _PLOTTED_QUANTILES).astype(int))
    x = tuple(values[shown].tolist())
    series = (
        Series("claimed", x, tuple(above[shown].tolist())),
        Series("simulated", x, tuple(up_to[shown].tolist()), "points"),
    )
    return Outcome(
        _DKW,
        n,
        tolerance + radius + math.sqrt(-math.log(1 - POWER) / (2 * n)),
        1.0,
        example if gaps[worst] > radius + tolerance else None,
        details={"largest gap between distribution functions": float(f"{max(gaps[worst], 0):.3g}")},
        figures=(Plot("Distribution functions", "x", "P(X ≤ x)", series),),
    )


def _cdf(law: Any, x: Array) -> Array:
    cdf = getattr(law, "cdf", law)
    try:
        values = np.asarray(cdf(x), dtype=float).reshape(x.shape)
    except (TypeError, ValueError):  # a function of one number
        values = np.array([cdf(one) for one in x.tolist()], dtype=float)
    if not np.isfinite(values).all():
        raise Undecidable("the claimed distribution function returned NaN: check its parameters")
    return values.clip(0, 1)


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
        raise Undecidable(f"the gap is real, and was not seen to close ({means}): add samples")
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
        max(claimed - low, high - claimed),
        Counterexample(at, _show(last), f"{claimed:.6g}") if rejected else None,
        (f"from N = {sizes[-3]} on, the bias shrinks at least like N to the power -{exponent:g}",),
        {"means": means, "claimed": f"{claimed:.6g}"},
        (Plot("The mean as N grows", "N", "mean", series, log_x=True),),
    )
