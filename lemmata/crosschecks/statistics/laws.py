"""Tests of a whole law. Each rejects a true claim with a probability of at most `level`.

They compare frequencies at many thresholds, with Chernoff's bound for each. That bound narrows
with the probability, so a fault in a tail shows long before it moves the distribution function.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import combinations, islice
from typing import Any

import numpy as np
from scipy.special import rel_entr

from ...core import Counterexample, Plot, Series
from .intervals import Array, is_single
from .outcome import POWER, Bound, Outcome, Undecidable
from .simulation import Simulation

_ONE_SAMPLE = Bound("Dvoretzky-Kiefer-Wolfowitz and Chernoff inequalities", True, "have one law")
_TWO_SAMPLES = Bound("Hoeffding's inequality, against the law's own sampler", True, "have one law")
_EVEN_RANKS, _TAIL_RANKS = 1000, 150
_PLOTTED_QUANTILES = 60
_ATOM_WIDTH = 1e-9
_CDF_ERROR = 1e-6
"""A distribution function is taken to be right to within this, even far out in a tail."""
_PILOT = 2000
_MOST_ENTRIES, _MOST_PAIRS, _DIRECTIONS = 16, 6, 6
_GRID = 1e-7
"""Views are rounded to this share of their spread, so that rounding errors are not compared."""


def _ranks(count: int) -> Any:
    """Positions in a sorted sample: evenly spread, and dense at both ends."""
    tail = np.geomspace(1, count, _TAIL_RANKS).astype(int) - 1
    even = np.linspace(0, count - 1, _EVEN_RANKS).astype(int)
    return np.unique(np.concatenate([tail, even, count - 1 - tail]))


def _divergence(frequency: Any, probability: Any) -> Any:
    return rel_entr(frequency, probability) + rel_entr(1 - frequency, 1 - probability)


def judge_distribution(simulation: Simulation, level: float, law: Any, tolerance: float) -> Outcome:
    draws = np.sort(simulation.draw())
    n = len(draws)
    values = np.unique(draws[_ranks(n)])
    up_to, under = (np.searchsorted(draws, values, side) / n for side in ("right", "left"))
    # Each value is widened a little, so that an atom is met even where rounding has moved it.
    share = np.finfo(np.float32).eps if is_single(draws) and (values % 1).any() else _ATOM_WIDTH
    width = share * np.maximum(np.abs(values), draws[3 * n // 4] - draws[n // 4])
    width = np.maximum(width, _ATOM_WIDTH * np.diff(values).min(initial=1.0))
    above, below = _cdf(law, values + width), _cdf(law, values - width)
    observed, claimed = np.concatenate([up_to, under]), np.concatenate([above, below])
    sides = np.repeat([1, -1], len(values))
    gaps = (observed - claimed) * sides
    # Half of the level goes to the largest gap, and half to the 2n bounds on single ranks.
    radius = math.sqrt(math.log(4 / level) / (2 * n))
    allowed = np.clip(claimed + sides * (tolerance + _CDF_ERROR), _CDF_ERROR, 1 - _CDF_ERROR)
    surprise = np.where((observed - allowed) * sides > 0, n * _divergence(observed, allowed), 0)
    is_wide = gaps.max() > radius + tolerance
    worst = int((gaps if is_wide else surprise).argmax())
    event = f"X {'<=' if worst < len(values) else '<'} {values[worst % len(values)]:.6g}"
    frequency, probability = observed[worst], claimed[worst]
    if probability > 0.9:
        event = event.replace("<=", ">").replace("<", ">=")
        frequency, probability = 1 - frequency, 1 - probability
    example = Counterexample(
        {"samples": str(n), "event": event},
        f"frequency {frequency:.4g}",
        f"probability {probability:.4g}",
    )
    shown = np.unique(np.linspace(0, len(values) - 1, _PLOTTED_QUANTILES).astype(int))
    x = tuple(values[shown].tolist())
    series = (
        Series("claimed", x, tuple(above[shown].tolist())),
        Series("simulated", x, tuple(up_to[shown].tolist()), "points"),
    )
    return Outcome(
        _ONE_SAMPLE,
        n,
        tolerance + radius + _noise(n) + _skipped(n),
        1.0,
        1.0,
        example if is_wide or surprise[worst] > math.log(4 * n / level) else None,
        details={"largest gap between distribution functions": float(f"{max(gaps.max(), 0):.3g}")},
        figures=(Plot("Distribution functions", "x", "P(X ≤ x)", series),),
    )


def _noise(count: int) -> float:
    return math.sqrt(-math.log(1 - POWER) / (2 * count))


def _skipped(count: int) -> float:
    """The most probability between two ranks that are tested."""
    return 0.0 if count <= _EVEN_RANKS else 1 / (_EVEN_RANKS - 1)


def _cdf(law: Any, x: Array) -> Array:
    cdf = getattr(law, "cdf", law)
    try:
        values = np.asarray(cdf(x), dtype=float).reshape(x.shape)
    except (TypeError, ValueError):  # a function of one number
        values = np.array([cdf(one) for one in x.tolist()], dtype=float)
    if not np.isfinite(values).all():
        raise Undecidable("the claimed distribution function returned NaN: check its parameters")
    return values.clip(0, 1)


def judge_joint_law(
    simulation: Simulation, level: float, law: Any, shape: tuple[int, ...], tolerance: float
) -> Outcome:
    """Against as many draws of the law itself, in several views of one number each.

    If both samples have one law, then those below any threshold are a random subset of the two.
    """
    own, rng = simulation.draw(shape=shape), simulation.rng
    n = len(own)
    size = (n + _PILOT, *shape) if hasattr(law, "dist") else n + _PILOT
    theirs = np.asarray(law.rvs(size=size, random_state=rng), float).reshape(n + _PILOT, -1)
    both = np.concatenate([own.reshape(n, -1), theirs[_PILOT:]])
    found = []
    for name, view in _views(both, theirs[:_PILOT], rng):
        ours, pooled = np.sort(view[:n]), np.sort(view)
        thresholds = np.unique(pooled[_ranks(2 * n)])
        below, mine = (np.searchsorted(x, thresholds, "right") for x in (pooled, ours))
        count = np.maximum(np.minimum(below, 2 * n - below), 1)
        lead = np.maximum(abs(2 * mine - below) - tolerance * n, 0)
        surprise = count * _divergence((1 + lead / count) / 2, 0.5)
        k = int(surprise.argmax())
        event = f"{name} <= {thresholds[k]:.6g}"
        found.append((surprise[k], event, mine[k] / n, (below[k] - mine[k]) / n))
    limit = math.log(2 * len(found) * len(_ranks(2 * n)) / level)
    surprise, event, frequency, expected = max(found)
    example = Counterexample(
        {"samples": str(n), "event": event},
        f"frequency {frequency:.4g}",
        f"frequency {expected:.4g} under the law",
    )
    return Outcome(
        _TWO_SAMPLES,
        n,
        tolerance + math.sqrt(2 * limit / n) + math.sqrt(2) * _noise(n) + 2 * _skipped(2 * n),
        1.0,
        1.0,
        example if surprise > limit else None,
        details={"views": f"{len(found)}: entries, directions, products and the distance"},
    )


def _views(draws: Array, pilot: Array, rng: np.random.Generator) -> Iterator[tuple[str, Array]]:
    """Numbers that describe a draw. They are chosen from other draws than those compared."""

    def coarse(values: Array, spread: float = 1.0) -> Array:
        rounded: Array = np.rint(values / (spread * _GRID)) * (spread * _GRID)
        return rounded

    count, centre = pilot.shape[1], np.median(pilot, axis=0)
    spreads = np.mean(abs(pilot - centre), axis=0)
    spreads = np.where(spreads > 0, spreads, np.maximum(abs(centre), 1))
    for k in sorted(rng.permutation(count)[:_MOST_ENTRIES].tolist()):
        yield f"entry {k}", coarse(draws[:, k], float(spreads[k]))
    # A direction in which the law does not vary is stretched, but not so far that rounding shows.
    variances, axes = np.linalg.eigh(np.atleast_2d(np.cov(((pilot - centre) / spreads).T)))
    white = (draws - centre) / spreads @ (axes / np.sqrt(np.maximum(variances, 1e-4))) @ axes.T
    yield "the distance from the centre, after whitening,", coarse(np.linalg.norm(white, axis=1))
    for i, j in islice(combinations(rng.permutation(count).tolist(), 2), _MOST_PAIRS):
        yield f"the product of the whitened entries {i} and {j}", coarse(white[:, i] * white[:, j])
    for direction in rng.standard_normal((_DIRECTIONS, count)):
        shown = np.array2string(direction, precision=2, threshold=6)
        yield f"the whitened draw along {shown}", coarse(white @ direction)
