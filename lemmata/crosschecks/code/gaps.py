"""Regions of ordinary points in which the code gives numbers and the formula has no real value."""

from __future__ import annotations

import numpy as np

from ...core.records import record
from .bench import Bench
from .tolerance import Array

_SURVEYED, _CALLED = 200, 8
_LEAST_SHARE = 0.1


@record
class Gap:
    bench: Bench
    point: Array
    answer: float
    is_everywhere: bool
    """The formula has a value at no ordinary point, as the root of minus a square has not."""


def gap_of(bench: Bench) -> Gap | None:
    """A constant answer is no gap: a density is 0 outside a support that nobody states."""
    points = bench.sampler.draw(np.random.default_rng(0), _SURVEYED, ordinary=True)
    if not points.size:
        return None
    undefined = points[:, bench.judge.screen.run(points).undefined.any(0)]
    if undefined.shape[1] < _LEAST_SHARE * points.shape[1]:
        return None
    some = undefined[:, :_CALLED]
    answers = bench.caller.one_by_one(some).values
    is_everywhere = undefined.shape[1] == points.shape[1]
    are_numbers = np.isfinite(answers).all() and np.isreal(answers).all()
    if not are_numbers or not (is_everywhere or np.ptp(answers.real, axis=1).any()):
        return None
    if not all(map(bench.judge.is_undefined, some.T)):
        return None
    return Gap(bench, some[:, 0], float(answers[0, 0].real), is_everywhere)
