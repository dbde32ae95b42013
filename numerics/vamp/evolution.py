"""State evolution (96): the scalar recursion that (91) follows as N grows."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from .arrays import Array, require_count, require_positive
from .recursion import Stage

Value = TypeVar("Value", float, Array)

_REACH = 10  # standard deviations; the mass beyond them is 1e-23
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(16)


def gaussian_rule(variance: float, breaks: Iterable[float] = ()) -> tuple[Array, Array]:
    """Nodes and weights for a mean over N(0, variance), on panels that also end at `breaks`."""
    require_positive("the variance", variance)
    deviation = np.sqrt(variance)
    inner = np.clip(np.fromiter(breaks, float) / deviation, -_REACH, _REACH)
    edges = np.union1d(np.linspace(-_REACH, _REACH, 4 * _REACH + 1), inner)
    half = np.diff(edges)[:, None] / 2
    z = edges[:-1, None] + half * (1 + _NODES)
    weights = half * _WEIGHTS * np.exp(-z * z / 2) / np.sqrt(2 * np.pi)
    return deviation * z.ravel(), weights.ravel()


def variance_update(scale: Value, second_moment: Value, alpha: Value, tau: Value) -> Value:
    """The variance after a stage, from C(alpha), E f^2, alpha = E f' and the variance before."""
    return scale**2 * (second_moment - alpha**2 * tau)


def evolve_stage(stage: Stage, atoms: Array, tau: float, gamma: float) -> tuple[float, ...]:
    """alpha, and the next tau and gamma. W is uniform on `atoms`, along their last axis."""
    nodes, weights = gaussian_rule(tau, stage.kinks)
    x, w = np.broadcast_arrays(nodes[:, None], np.asarray(atoms, float)[..., None, :])
    x = x.reshape(-1, *x.shape[-2:])[0]

    def mean(values: Array) -> float:
        return float(weights @ np.broadcast_to(values, x.shape).mean(axis=1))

    alpha = mean(stage.derivative(x, w, gamma))
    second_moment = mean(stage.f(x, w, gamma) ** 2)
    following = variance_update(stage.scale(alpha), second_moment, alpha, tau)
    return alpha, following, stage.precision(gamma, alpha)


@dataclass(frozen=True)
class Evolution:
    """Entry k of each array belongs to iteration k. `tau1` and `gamma1` have one more entry."""

    tau1: Array
    tau2: Array
    alpha1: Array
    alpha2: Array
    gamma1: Array
    gamma2: Array


def state_evolution(
    stages: tuple[Stage, Stage],
    atoms: tuple[Array, Array],
    *,
    tau: float,
    gamma: float,
    iterations: int,
) -> Evolution:
    """Run (96) from `tau` = E[U_0^2]. Each pair holds the p side, then the q side."""
    require_count("iterations", iterations)
    tau1, gamma1 = np.empty((2, iterations + 1))
    tau2, gamma2, alpha1, alpha2 = np.empty((4, iterations))
    tau1[0], gamma1[0] = tau, gamma
    for k in range(iterations):
        alpha1[k], tau2[k], gamma2[k] = evolve_stage(stages[0], atoms[0], tau1[k], gamma1[k])
        alpha2[k], tau1[k + 1], gamma1[k + 1] = evolve_stage(
            stages[1], atoms[1], tau2[k], gamma2[k]
        )
    return Evolution(tau1, tau2, alpha1, alpha2, gamma1, gamma2)
