"""The general recursion (91), of which VAMP is one instance."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from .arrays import Array, real_array, require_count
from .haar import Operator

Separable = Callable[[Array, Array, float], Array]


def extrinsic_scale(alpha: float) -> float:
    """VAMP's C(alpha)."""
    return 1 / (1 - alpha)


def extrinsic_precision(gamma: float, alpha: float) -> float:
    """VAMP's Gamma(gamma, alpha)."""
    return gamma * (1 - alpha) / alpha


@dataclass(frozen=True)
class Stage:
    """Half an iteration. `f` and its `derivative` in x take (x, w, gamma), entry by entry.

    The last axis of w runs over the coordinates, so a disturbance may have several components.
    """

    f: Separable
    derivative: Separable
    scale: Callable[[float], float] = extrinsic_scale
    precision: Callable[[float, float], float] = extrinsic_precision
    kinks: tuple[float, ...] = ()
    """Values of x at which f is not smooth, for the quadrature of state evolution."""

    def apply(self, x: Array, w: Array, gamma: float) -> tuple[Array, float, float]:
        """The output with its Onsager term, the divergence alpha, and the next gamma."""
        alpha = float(np.mean(self.derivative(x, w, gamma)))
        output = self.scale(alpha) * (self.f(x, w, gamma) - alpha * x)
        return output, alpha, self.precision(gamma, alpha)


@dataclass(frozen=True)
class Trajectory:
    """Row k of each array belongs to iteration k. `u` and `gamma1` have one more row."""

    u: Array
    p: Array
    v: Array
    q: Array
    alpha1: Array
    alpha2: Array
    gamma1: Array
    gamma2: Array

    def constraint(self, k: int) -> tuple[Array, Array]:
        """A_k and B_k of (106): all that is known of V before q_k, as A_k = V B_k."""
        if not 0 <= k < len(self.p):
            raise ValueError(f"k must be from 0 to {len(self.p) - 1}, not {k}")
        A = np.vstack([self.p[: k + 1], self.v[:k]]).T
        B = np.vstack([self.u[: k + 1], self.q[:k]]).T
        return A, B


def iterate(
    V: Operator,
    stages: tuple[Stage, Stage],
    disturbances: tuple[Array, Array],
    *,
    start: Array,
    gamma: float,
    iterations: int,
) -> Trajectory:
    """Run (91) from u_0 = `start`. Each pair holds the p side, then the q side."""
    start = real_array("start", start, 1)
    require_count("iterations", iterations)
    if any(np.shape(w)[-1:] != start.shape for w in disturbances):
        raise ValueError(f"the last axis of each disturbance must have {start.size} entries")
    u, gamma1 = np.empty((iterations + 1, start.size)), np.empty(iterations + 1)
    p, v, q = np.empty((3, iterations, start.size))
    alpha1, alpha2, gamma2 = np.empty((3, iterations))
    u[0], gamma1[0] = start, gamma
    for k in range(iterations):
        p[k] = V @ u[k]
        v[k], alpha1[k], gamma2[k] = stages[0].apply(p[k], disturbances[0], gamma1[k])
        q[k] = V.T @ v[k]
        u[k + 1], alpha2[k], gamma1[k + 1] = stages[1].apply(q[k], disturbances[1], gamma2[k])
    return Trajectory(u, p, v, q, alpha1, alpha2, gamma1, gamma2)
