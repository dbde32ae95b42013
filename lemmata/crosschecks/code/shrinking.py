"""Makes a failing point short to write, while it keeps failing in the same way."""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np

from .bench import Bench, Trial
from .tolerance import Array

_WORK = 30_000
_GLARING = 1000.0
"""A failure stays this many times over the tolerance, if it was: a marginal one convinces less."""
_PLAIN_GAP = 0.02
"""Likewise for the error as a share of the natural scale."""
_CLOSE = 1e-2
_MOST_VALUES = 40


def shrink(bench: Bench, failure: Trial, most: int = 400) -> Trial:
    needed = min(failure.judgement.excess / 2, _GLARING)
    visible = min(failure.judgement.gap / 2, _PLAIN_GAP)
    attempts = int(np.clip(_WORK // bench.cost, 6, most))

    def fails_alike(trial: Trial) -> bool:
        is_plain = trial.judgement.excess >= needed and trial.judgement.gap >= visible
        return is_plain and (trial.symptom, trial.is_loss) == (failure.symptom, failure.is_loss)

    tried: set[bytes] = set()
    while True:
        length = _length(failure.point, bench)
        for candidate in _simpler(failure.point):
            point = bench.tolerance.rounded(candidate) + 0.0
            if point.tobytes() in tried or _length(point, bench) >= length:
                continue
            tried.add(point.tobytes())
            if len(tried) > attempts:
                return failure
            trial = bench.trial(point)
            if trial and fails_alike(trial):
                failure = trial
                break
        else:
            return failure


def _length(point: Array, bench: Bench) -> tuple[int, float]:
    """Simpler means fewer significant digits, and then sizes nearer to 1."""
    typed: Array = point.astype(bench.tolerance.type.storage)
    digits = sum(np.format_float_scientific(abs(x), trim="-").index("e") for x in typed)
    return digits, sum(1 + abs(math.log10(abs(x))) + (x < 0) for x in point.tolist() if x)


def _to_digits(value: float, digits: int) -> float:
    return float(f"{value:.{digits - 1}e}")


def _simpler(point: Array) -> Iterator[Array]:
    values = point.tolist()
    for digits in (1, 2, 3, 5, 8, 11, 14):
        yield np.array([_to_digits(x, digits) for x in values])
    for value in list(dict.fromkeys(values))[:_MOST_VALUES]:
        shorter = [_to_digits(value, digits) for digits in (1, 2, 3, 4, 6, 8, 10, 12, 14)]
        power = math.copysign(10.0 ** round(math.log10(abs(value))), value) if value else 0.0
        close = np.abs(point - value) <= _CLOSE * abs(value)
        # Close values move together and ties stay ties, since the fault may lie just there.
        if value and (point[close] != value).any():
            for target in (1.0, power, shorter[0]):
                yield np.where(point == value, target, point * np.where(close, target / value, 1))
        for target in (0.0, 1.0, 2.0, power, *shorter):
            yield np.where(point == value, target, point)
