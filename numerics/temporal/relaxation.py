"""The continuous relaxation of the MAP step for two blocks: a quadratic on an ellipsoid."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse.linalg import LinearOperator, cg, eigsh

from .arrays import Floats, Integers, Seed, check_labels
from .oracle import match_reward
from .scores import PairScores

# Relative to the problem's scale, the closest that the multiplier comes to the lowest eigenvalue.
SMALLEST_GAP = 1e-10


@dataclass(frozen=True, eq=False)
class Relaxation:
    """`y` is a global optimum because `(lambda I - B - multiplier D) y = lambda s`,
    `y' D y = trace D` and `multiplier <= lowest_eigenvalue`."""

    y: Floats
    multiplier: float
    lowest_eigenvalue: float

    @property
    def labels(self) -> Integers:
        return (self.y > 0).astype(np.int64)


def relax(
    scores: PairScores,
    previous: ArrayLike,
    error_rate: float,
    *,
    degrees: ArrayLike | None = None,
    seed: Seed = 0,
) -> Relaxation:
    """Minimise `-y' B y + lambda |y - s|^2`, where `s` is `previous` with label 0 written -1.

    `degrees` is the positive diagonal of D, by default all ones.
    """
    from scipy.optimize import brentq  # slow to import, and seldom needed

    n = scores.pairs.n
    signs = 2.0 * check_labels(previous, n, 2) - 1
    diagonal = np.ones(n) if degrees is None else np.asarray(degrees, dtype=float)
    if diagonal.shape != (n,) or not (np.isfinite(diagonal) & (diagonal > 0)).all():
        raise ValueError(f"degrees must be {n} positive numbers; signed weights do not ensure it")
    reward, scale, radius = match_reward(2, error_rate), diagonal**-0.5, diagonal.sum() ** 0.5

    def quadratic(u: Floats) -> Floats:
        return np.asarray(scale * (reward * scale * u - scores @ (scale * u)))

    probe = np.random.default_rng(seed).standard_normal(n)
    size = float(np.linalg.norm(quadratic(probe)) / np.linalg.norm(probe)) or 1.0
    # The shift keeps ARPACK's relative stopping rule meaningful at an eigenvalue of 0.
    shifted = LinearOperator((n, n), matvec=lambda u: quadratic(u) - 2 * size * u, dtype=float)
    values, vectors = eigsh(shifted, 1, which="SA", v0=probe, tol=1e-13)
    lowest, mode = float(values[0]) + 2 * size, vectors[:, 0]
    target = reward * scale * signs
    along = float(mode @ target)

    def rest(gap: float) -> Floats:
        """The solution off the lowest mode. Lifting that mode keeps the system well conditioned."""

        def system(u: Floats) -> Floats:
            return np.asarray(quadratic(u) + (gap - lowest) * u + size * (mode @ u) * mode)

        operator = LinearOperator((n, n), matvec=system, dtype=float)
        return np.asarray(cg(operator, target - along * mode, rtol=1e-12)[0])

    def excess(gap: float) -> float:
        return float(1 - radius / np.hypot(along / gap, np.linalg.norm(rest(gap))))

    gap = max(abs(along) / radius, SMALLEST_GAP * size)
    if reward != 0 and excess(gap) > 0:
        highest = 2 * float(np.linalg.norm(target)) / radius
        gap = brentq(excess, gap, highest, xtol=1e-3 * SMALLEST_GAP * gap)
    u = rest(gap)
    if gap > SMALLEST_GAP * size:
        u = u + along / gap * mode
    else:  # the target misses the lowest mode, which is then free to fill the constraint
        u = u + np.copysign(np.sqrt(max(radius**2 - u @ u, 0)), along) * mode
    return Relaxation(scale * u, lowest - gap, lowest)
