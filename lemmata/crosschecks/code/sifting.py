"""Passes answers in bulk where floats can tell. The rest go to the judge, one by one."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from .judge import Judge
from .screen import Screened
from .tolerance import Array

_HAS_LONG_DOUBLES = np.finfo(np.longdouble).eps < np.finfo(float).eps


def doubtful(
    judge: Judge, points: Array, answers: Array, screened: Screened, lenient: bool
) -> Array:
    """The columns that the screen cannot pass. If `lenient`, lost accuracy passes."""
    with np.errstate(all="ignore"):
        answers = judge.finite(points, answers)
        passed = _is_close(judge, answers, screened)
        left = np.flatnonzero(~passed.all(0))
        for retry in _retries(lenient) if judge.screen.is_complete else ():
            hopeful = left[np.isfinite(answers[:, left]).all(0)]
            if len(hopeful):
                passed[:, hopeful] |= retry(judge, points[:, hopeful], answers[:, hopeful])
                left = left[~passed[:, left].all(0)]
    return left


def _retries(lenient: bool) -> Iterator[Callable[[Judge, Array, Array], Array]]:
    for dtype in (float, np.longdouble)[: 1 + _HAS_LONG_DOUBLES]:
        if lenient or dtype is not float:
            yield partial(_at_the_point, dtype=dtype, lenient=lenient)
        yield partial(_between_corners, dtype=dtype)


def _is_close(
    judge: Judge, answers: Array, screened: Screened, leeway: Array | float = 0.0
) -> Array:
    slack = judge.tolerance.surely_allowed(screened.value) - screened.error + leeway
    close: Array = (abs(answers - screened.value) <= slack) & np.isfinite(screened.value)
    return close


def _at_the_point(judge: Judge, points: Array, answers: Array, dtype: type, lenient: bool) -> Array:
    screened, scales = judge.screen.run(points.astype(dtype)), judge.scales
    if not lenient:
        return _is_close(judge, answers, screened)
    share = scales.harmless_share(points)
    scale = np.maximum(abs(screened.value), scales.usual[:, None])
    left = ~_is_close(judge, answers, screened, share * scale).all(0)
    scale[:, left] = np.maximum(scale[:, left], scales.nearby(points[:, left]))
    return _is_close(judge, answers, screened, share * scale)


def _between_corners(judge: Judge, points: Array, answers: Array, dtype: type) -> Array:
    """The formula takes every value between those that it has at the corners of the box."""
    value, error, _ = judge.screen.run(judge.moved(points).astype(dtype), hold=True)
    slack = judge.tolerance.surely_allowed(value) - error
    difference, usable = answers[:, None] - value, np.isfinite(slack)
    if np.iscomplexobj(difference):
        return np.asarray((usable & (abs(difference) <= slack)).any(1))
    above, below = usable & (difference >= -slack), usable & (difference <= slack)
    return np.asarray(above.any(1) & below.any(1))
