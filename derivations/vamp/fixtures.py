"""Instances of recursion (91) whose limits as N grows have closed forms.

Each meets the hypotheses of Theorem 4. It starts at u_0 = 1 and gamma = 1, and both disturbances
are 0 or 1 with equal chances.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import sympy as sp

from .expectations import wave_mean
from .stein import P as x
from .stein import W as w
from .stein import alpha, c, tau

gamma = sp.Symbol("gamma", positive=True)
ITERATIONS = 3


def _over_w(expression: Any) -> Any:
    return (expression.subs(w, 0) + expression.subs(w, 1)) / 2


@dataclass(frozen=True)
class Side:
    """f(x, w, gamma), C(alpha) and Gamma(gamma, alpha) of one half of the recursion."""

    f: Any
    scale: Any
    precision: Any

    def mean(self, expression: Any) -> Any:
        """Over x ~ N(0, tau) and w."""
        return _over_w(wave_mean(expression, [x], sp.Matrix([tau])))

    @cached_property
    def moments(self) -> Any:
        """(tau, gamma) -> alpha, C, the next gamma, and the means of V and of W V."""
        slope = self.mean(self.f.diff(x))
        results = [slope, self.scale, self.precision]
        results += [self.scale * self.mean(self.f), self.scale * self.mean(w * self.f)]
        return sp.lambdify((tau, gamma), [r.subs(alpha, slope) for r in results], "math")

    @cached_property
    def product(self) -> Any:
        """(tau, gamma, tau', gamma', covariance) -> the mean of f f', for two iterations."""
        y, tau_y, gamma_y = sp.symbols("y tau_y gamma_y", real=True)
        both = self.f * self.f.subs({x: y, gamma: gamma_y})
        mean = _over_w(wave_mean(both, [x, y], sp.Matrix([[tau, c], [c, tau_y]])))
        return sp.lambdify((tau, gamma, tau_y, gamma_y, c), mean, "math")


COSINE = (Side(sp.cos(x), sp.Integer(1), gamma),) * 2
# Unlike the cosine, this has Onsager terms, and uses w, gamma, C and Gamma.
MIXED = (
    Side(sp.sin(x + w) / 2 + sp.cos(2 * x) * gamma / 2, 1 / (1 - alpha), gamma + alpha),
    Side(w * sp.sin(x) + sp.cos(2 * gamma * x) / 2, 1 + alpha, gamma / (1 + alpha)),
)


@dataclass(frozen=True)
class Limits:
    """One half of the recursion. Entry k belongs to iteration k."""

    covariance: list[list[float]]
    """Of the Gaussian inputs, P or Q."""
    gamma: list[float]
    alpha: list[float]
    mean: list[float]
    """Of the outputs, V_k or U_(k+1)."""
    mean_with_w: list[float]
    gram: list[list[float]]
    """The second moments of the outputs."""


def _through(side: Side, covariance: list[list[float]], gammas: list[float]) -> tuple[Limits, Any]:
    steps = range(len(gammas))
    states = [(covariance[k][k], gammas[k]) for k in steps]
    slopes, scales, following, means, with_w = map(
        list, zip(*(side.moments(*state) for state in states), strict=True)
    )

    def second_moment(i: int, j: int) -> float:
        product = side.product(*states[i], *states[j], covariance[i][j])
        return float(scales[i] * scales[j] * (product - slopes[i] * slopes[j] * covariance[i][j]))

    gram = [[second_moment(i, j) for j in steps] for i in steps]
    return Limits(covariance, gammas, slopes, means, with_w, gram), following


@cache
def limits(sides: tuple[Side, Side]) -> tuple[Limits, Limits]:
    """Of the p side and the q side. V is orthogonal, so a Gram matrix passes through it."""
    covariance, gammas = [[1.0]], [1.0]
    for _ in range(ITERATIONS):
        first, following = _through(sides[0], covariance, gammas)
        second, following = _through(sides[1], first.gram, following)
        later = [[mean, *row] for mean, row in zip(second.mean, second.gram, strict=True)]
        covariance, gammas = [[1.0, *second.mean], *later], [1.0, *following]
    return first, second


def regression(gram: list[list[float]], k: int) -> tuple[list[float], float]:
    """beta_k of (117) and rho_k of (120), from the second moments of the V's."""
    moments = sp.Matrix(gram)
    beta = moments[:k, :k].LUsolve(moments[:k, k])
    return [float(entry) for entry in beta], float(moments[k, k] - beta.dot(moments[:k, k]))
