"""Estimators of x from r = x + N(0, 1/gamma), entry by entry."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Protocol, runtime_checkable

import numpy as np
from scipy.special import expit, logit

from .arrays import Array, Seed, require_positive


@runtime_checkable
class Denoiser(Protocol):
    @property
    def power(self) -> float | None:
        """E x^2 under the prior, which is centred; None if there is no prior."""

    def denoise(self, r: Array, gamma: float | Array) -> tuple[Array, Array]:
        """The estimate, and its derivative in r."""

    def breaks(self, gamma: float) -> Array:
        """Values of r between which the estimate is smooth and gentle, for quadrature."""


@dataclass(frozen=True)
class BernoulliGaussian:
    """The posterior mean when x is N(0, variance) with probability rho, and otherwise 0."""

    rho: float
    variance: float = 1.0

    def __post_init__(self) -> None:
        require_positive("rho", self.rho)
        require_positive("variance", self.variance)
        if self.rho > 1:
            raise ValueError(f"rho is the share of non-zero entries: at most 1, not {self.rho}")

    @property
    def power(self) -> float:
        return self.rho * self.variance

    def sample(self, size: int, *, seed: Seed = 0) -> Array:
        random = np.random.default_rng(seed)
        return (random.random(size) < self.rho) * random.normal(0, np.sqrt(self.variance), size)

    def denoise(self, r: Array, gamma: float | Array) -> tuple[Array, Array]:
        shrink, evidence, log_odds = self._posterior(r, gamma)
        gain = expit(log_odds) * shrink
        return gain * r, gain * (1 + expit(-log_odds) * evidence)

    def refitted(self, r: Array, gamma: float | Array) -> BernoulliGaussian:
        """One EM step: the posterior share of non-zero entries, and their mean square."""
        shrink, _, log_odds = self._posterior(r, gamma)
        active = expit(log_odds) + np.finfo(float).eps  # so that some entry has a say
        variance = np.average((shrink * r) ** 2 + shrink / gamma, weights=active)
        if not 0 < variance < np.inf:
            return self  # the run has overflowed, which `solve` reports
        return BernoulliGaussian(min(float(np.mean(active)), 1), float(variance))

    def _posterior(self, r: Array, gamma: float | Array) -> tuple[float | Array, Array, Array]:
        """A non-zero entry's shrinkage, twice the evidence for one, and its log-odds."""
        snr = gamma * self.variance
        shrink = snr / (1 + snr)
        evidence = gamma * shrink * r * r
        return shrink, evidence, logit(self.rho) + (evidence - np.log1p(snr)) / 2

    def breaks(self, gamma: float) -> Array:
        return np.asarray(np.linspace(-12, 12, 49) / np.sqrt(gamma))


@dataclass(frozen=True)
class Gaussian(BernoulliGaussian):
    """The posterior mean when x is N(0, variance). VAMP then solves ridge regression."""

    def __init__(self, variance: float = 1.0) -> None:
        super().__init__(1.0, variance)


@dataclass(frozen=True)
class SoftThreshold:
    """Shrinks towards 0 by `deviations` standard deviations of the noise. It needs no prior."""

    deviations: float = 1.5

    def __post_init__(self) -> None:
        require_positive("deviations", self.deviations)

    @property
    def power(self) -> None:
        return None

    def denoise(self, r: Array, gamma: float | Array) -> tuple[Array, Array]:
        excess = np.maximum(np.abs(r) - self.deviations / np.sqrt(gamma), 0)
        return np.sign(r) * excess, np.sign(excess)

    def breaks(self, gamma: float) -> Array:
        return np.asarray(np.array([-1, 1]) * self.deviations / np.sqrt(gamma))
