"""Whether the slack of an inequality, along values that double, is heading below zero."""

from __future__ import annotations

import math
from itertools import pairwise

from flint import acb

from ...kernel.certify import Judgement
from ...kernel.numbers import ball
from .findings import Doubt

RUNGS = 4
RUNS_OUT = Doubt("Its margin shrinks steadily with the size, and seems to run out beyond reach.")
Trend = list[tuple[float, float]]


def slacks(judgement: Judgement) -> tuple[float, float]:
    """The gap between the sides, and the logarithm of their ratio."""
    gaps, ratios = [], []
    for a, b in zip(judgement.left, judgement.right, strict=True):
        gaps.append(float(abs(ball(a - b))))
        is_comparable = acb not in (type(a), type(b)) and a * b > 0
        ratios.append(abs(float(ball(a / b).log())) if is_comparable else math.inf)
    return min(gaps), min(ratios)


def falls(trend: Trend, is_sure: bool) -> bool:
    """Unless `is_sure`, a hint is enough: it only decides whether to look further."""
    if is_sure and len(trend) == RUNGS - 1:  # the next was out of reach
        (a, _), (b, _), (c, _) = trend
        return b - c > 1.9 * (a - b) > 1e-12 * a
    series = zip(*trend[-RUNGS:], strict=True)
    return len(trend) >= RUNGS and any(_falls(measure, is_sure) for measure in series)


def _falls(values: tuple[float, ...], is_sure: bool) -> bool:
    """Whether four slacks are heading below zero."""
    drops = [a - b for a, b in pairwise(values)]
    if drops[0] == 0 and 1e-12 * values[0] < drops[1] < drops[2] < math.inf:
        return True  # the smallest sizes often tie
    if not all(1e-12 * values[0] < drop < math.inf for drop in drops):
        return False
    earlier, later = drops[1] / drops[0], drops[2] / drops[1]
    if later > 0.97 or (later > earlier + 1e-3 and later > (0.87 if is_sure else 0.62)):
        return True  # as fast as a logarithm, or nearly
    if earlier >= 1:
        return not is_sure
    # Where each of the last two would end, if the drops went on shrinking in the same ratio.
    before = values[2] - drops[1] * earlier / (1 - earlier)
    after = values[3] - drops[2] * later / (1 - later)
    return after < -1e-9 * values[3] and after < (0.9 if is_sure else 0.5) * before
