"""Confidence intervals for the mean of independent draws, at levels as small as 1e-9."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri, stdtrit

from ...core.records import record
from .outcome import POWER, Bound, TooFew, Undecidable

Array = NDArray[np.floating[Any]]
_FEWEST_FOR_STUDENT = 30
_HEAVIEST = 4
_ROUNDING = 1e-12


@record
class Interval:
    centre: float
    radius: float
    noise: float
    """An error larger than the radius by this much is caught with the probability `POWER`."""


@record
class Tails:
    """What the author knows about one draw. It decides which inequality applies."""

    bounds: tuple[float, float] | None = None
    variance: float | None = None

    @property
    def bound(self) -> Bound:
        if self.bounds:
            known = "lie in [{:g}, {:g}]".format(*self.bounds)
            return Bound("Hoeffding and empirical Bernstein inequalities", True, known)
        if self.variance:
            return Bound(
                "Catoni's inequality", True, f"have a variance of at most {self.variance:g}"
            )
        seen = "have a finite variance and no rare, large values that the sample missed"
        return Bound("Student's t, widened for skew", False, seen)

    def interval(self, draws: Array, level: float) -> Interval:
        """An interval that misses the true mean with a probability of at most `level`."""
        per_spread = float(ndtri(POWER)) / math.sqrt(len(draws))
        noise = per_spread * math.sqrt(self.variance or draws.var(ddof=1))
        # A radius that is worked out from the draws varies from run to run, like their mean.
        if self.variance:
            centre, radius = _catoni(draws, self.variance, level)
        elif self.bounds:
            centre, radius = _within_bounds(draws, *self.bounds, level)
            noise += per_spread * radius * math.sqrt(_moment(draws, 4)) / 4
        else:
            centre, radius = _student(draws, level)
            noise += _skew_term(draws, level) * _heaviness(draws) ** 2
        return Interval(centre, radius + _ROUNDING * abs(centre), noise)


def is_single(draws: Array) -> bool:
    """Whether the draws may have been worked out in float32."""
    fits = (abs(draws) < np.finfo(np.float32).max).all()
    return bool(fits and (draws == draws.astype(np.float32)).all())


def _moment(draws: Array, order: int) -> float:
    """The standardised moment: skewness for 3, kurtosis for 4."""
    scores = (draws - draws.mean()) / (draws.std() or 1)
    return float(np.mean(scores**2 * scores ** (order - 2)))


def _within_bounds(draws: Array, low: float, high: float, level: float) -> tuple[float, float]:
    n, width = len(draws), high - low
    for extreme in (draws.min(), draws.max()):
        if not low - _ROUNDING * width <= extreme <= high + _ROUNDING * width:
            raise Undecidable(f"the draw {extreme:g} is outside the bounds [{low:g}, {high:g}]")
    # Each inequality gets half of the level, so the narrower may be chosen after seeing the data.
    hoeffding = width * math.sqrt(math.log(4 / level) / (2 * n))
    log = math.log(8 / level)
    bernstein = math.sqrt(2 * draws.var(ddof=1) * log / n) + 7 * width * log / (3 * (n - 1))
    return float(draws.mean()), min(hoeffding, bernstein)


def _catoni(draws: Array, variance: float, level: float) -> tuple[float, float]:
    from scipy.optimize import brentq

    n, log = len(draws), math.log(2 / level)
    if n <= 4 * log:
        raise Undecidable(f"Catoni's inequality needs at least {math.ceil(4 * log)} samples")
    radius = math.sqrt(2 * variance * log / (n - 2 * log))
    scale = math.sqrt(2 * log / (n * (variance + radius**2)))

    def influence(centre: float) -> float:
        x = scale * (draws - centre)
        return float(np.sum(np.sign(x) * np.log1p(np.abs(x) + x * x / 2)))

    return float(brentq(influence, draws.min(), draws.max(), xtol=_ROUNDING * radius)), radius


def _student(draws: Array, level: float) -> tuple[float, float]:
    n, centre = len(draws), float(draws.mean())
    if n < _FEWEST_FOR_STUDENT:
        raise Undecidable(f"give bounds=, or at least {_FEWEST_FOR_STUDENT} samples")
    if np.ptp(draws) <= _ROUNDING * abs(centre):
        raise TooFew(
            f"all {n:,} draws are {centre:g}, which says nothing about rare values: give bounds="
        )
    student = -stdtrit(n - 1, level / 2) * draws.std(ddof=1) / math.sqrt(n)
    return centre, float(student) + _skew_term(draws, level)


def _skew_term(draws: Array, level: float) -> float:
    """A term in the range, as in Bernstein's inequality.

    A skewed sample that is short of large values has both a low mean and a low variance, so
    Student's tail alone is far too thin. The more skewed, the more its range understates the law's.
    """
    reach = _heaviness(draws) * np.abs(draws - draws.mean()).max()
    return float(reach * math.log(2 / level) / len(draws))


def _heaviness(draws: Array) -> float:
    """1 for a sample that is no more skewed than the exponential law."""
    return min(max(abs(_moment(draws, 3)) / 2, 1), _HEAVIEST)
