"""Names the region in which a function fails, from a sample of failures and passes."""

from __future__ import annotations

from collections.abc import Iterator
from decimal import ROUND_CEILING, ROUND_FLOOR, Context
from itertools import combinations, product

import numpy as np

from ...core.records import record
from .bench import Bench, Trial
from .tolerance import Array

_MOST_BOUNDS = 3
_FEWEST_FAILURES = 4
_MOST_IN_A_PRODUCT = 4
_PLAIN, _DERIVED, _PRODUCT = 1.0, 0.9, 0.75
"""A bound on a derived quantity has to explain more than one on an input to be chosen."""


@record
class _Bound:
    quantity: str
    relation: str
    value: float
    excluded: Array
    plainness: float


def summaries(bench: Bench, points: Array) -> dict[str, Array]:
    """One number for each argument: itself, or its largest entry."""
    return {
        name if len(values) == 1 else f"max |{name}|": (
            values[0] if len(values) == 1 else np.abs(values).max(0)
        )
        for name, values in _blocks(bench, points).items()
    }


def _blocks(bench: Bench, points: Array) -> dict[str, Array]:
    return {str(a.parameter): points[list(a.rows)] for a in bench.caller.arguments if a.rows}


def _quantities(bench: Bench, trials: list[Trial]) -> Iterator[tuple[str, Array, float]]:
    points = np.array([trial.point for trial in trials]).T
    blocks = _blocks(bench, points)
    yield from ((name, values, _PLAIN) for name, values in summaries(bench, points).items())
    for name, values in blocks.items():
        size = np.abs(values)
        if len(values) == 1:
            yield f"|{name}|", size[0], _PLAIN
            yield f"|{name} - 1|", np.abs(values[0] - 1), _DERIVED
        else:
            yield f"max {name}", values.max(0), _PLAIN
            yield f"min {name}", values.min(0), _PLAIN
            yield f"min |{name}|", size.min(0), _PLAIN
            spread = np.nan_to_num(np.ptp(values, axis=0) / size.max(0))
            yield f"(max {name} - min {name}) / max |{name}|", spread, _DERIVED
    for (one, a), (other, b) in combinations(blocks.items(), 2):
        sizes = np.abs(a).max(0), np.abs(b).max(0)
        yield f"max(|{one}|, |{other}|)", np.maximum(*sizes), _DERIVED
        if a.shape == b.shape:
            distance = np.abs(a - b).max(0)
            yield f"|{one} - {other}|", distance, _DERIVED
            yield f"|{one} - {other}| / |{one}|", np.nan_to_num(distance / sizes[0]), _DERIVED
    if len(bench.layout.outputs) == 1:
        yield "|formula|", np.abs([trial.judgement.formula for trial in trials]), _PRODUCT
    scalars = {name: np.abs(values[0]) for name, values in blocks.items() if len(values) == 1}
    if 1 < len(scalars) <= _MOST_IN_A_PRODUCT:
        yield from _products(scalars)


def _products(sizes: dict[str, Array]) -> Iterator[tuple[str, Array, float]]:
    for powers in product((0, 1, -1, 2, -2), repeat=len(sizes)):
        used = {name: power for name, power in zip(sizes, powers, strict=True) if power}
        if len(used) > 1 and next(iter(used.values())) > 0 and np.gcd.reduce(powers) == 1:
            top, bottom = (
                " ".join(n + "^2" * (abs(p) == 2) for n, p in used.items() if p * side > 0)
                for side in (1, -1)
            )
            values = np.prod([sizes[name] ** power for name, power in used.items()], axis=0)
            yield f"|{top}|" + f" / |{bottom}|" * bool(bottom), values, _PRODUCT


def _bounds(bench: Bench, failures: list[Trial], passes: list[Trial]) -> Iterator[_Bound]:
    for name, values, plainness in _quantities(bench, [*failures, *passes]):
        failing, passing = values[: len(failures)], values[len(failures) :]
        if np.isnan(failing).any():
            continue
        low, high = _outwards(failing.min(), ROUND_FLOOR), _outwards(failing.max(), ROUND_CEILING)
        if low == high:
            yield _Bound(name, "=", low, passing != low, plainness)
        elif len(failures) >= _FEWEST_FAILURES:
            yield _Bound(name, "<=", high, passing > high, plainness)
            yield _Bound(name, ">=", low, passing < low, plainness)


def region(bench: Bench, failures: list[Trial], passes: list[Trial]) -> str | None:
    """A few bounds that every failure meets, and that rule out as many passes as they can."""
    with np.errstate(all="ignore"):
        options = list(_bounds(bench, failures, passes))
    chosen, left = [], np.ones(len(passes), bool)
    for _ in range(_MOST_BOUNDS * bool(options)):
        best = max(options, key=lambda bound: bound.plainness * (bound.excluded & left).sum())
        if (best.excluded & left).sum() <= max(left.sum() / 3, len(passes) / 10):
            break
        chosen.append(f"{best.quantity} {best.relation} {best.value:g}")
        left &= ~best.excluded
    return " and ".join(chosen) or None


def _outwards(value: float, rounding: str) -> float:
    """To two significant digits."""
    return float(Context(prec=2, rounding=rounding).create_decimal(repr(float(value))))
