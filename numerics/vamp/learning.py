"""Learns the prior and the noise by EM while VAMP runs, and tells when the data contradict them."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import rel_entr

from .arrays import Array
from .denoisers import BernoulliGaussian, Denoiser
from .linear_model import LinearModel

QUIETEST = 1e-20
"""The least noise variance, relative to the mean square of y."""
_EM_STEPS = 5
_FIRST_SNR = 100
# A stated value is contradicted if the data prefer another by this many nats, far more than chance
# gives, and the two differ by this factor, which is enough to spoil an estimate.
_SURPRISE, _FACTOR = 20, 2


@dataclass
class Parameters:
    """The model and the prior of a run. VAMP shows it the input of each stage."""

    model: LinearModel
    prior: Denoiser
    y: Array
    learns_prior: bool
    learns_noise: bool

    def __post_init__(self) -> None:
        self._linear_input: tuple[Array, float]
        self._denoiser_input: tuple[Array, float | Array]

    @classmethod
    def starting_from(
        cls, model: LinearModel, y: Array, prior: Denoiser | None, noise_variance: float | None
    ) -> Parameters:
        """What is None is learnt, starting from a quiet and fairly dense guess."""
        energy = float(np.mean(y**2))
        noise = energy / _FIRST_SNR if noise_variance is None else noise_variance
        model = replace(model, noise_variance=max(noise, QUIETEST * energy))
        rho = min(model.singular_values.size / model.size, 1) / 2
        guess = BernoulliGaussian(rho, signal_power(model, y) / rho)
        return cls(model, prior or guess, y, prior is None, noise_variance is None)

    def before_linear_stage(self, r: Array, gamma: float) -> None:
        self._linear_input = r, gamma
        if self.learns_noise:
            self.model = replace(self.model, noise_variance=self._fitted_noise(_EM_STEPS))

    def before_denoiser(self, r: Array, gamma: float | Array) -> None:
        self._denoiser_input = r, gamma
        for _ in range(_EM_STEPS if self.learns_prior else 0):
            self.prior = self._fitted_prior()

    def contradiction(self) -> str | None:
        """What the last iteration says against a stated value."""
        if not self.learns_noise:
            noise, stated = self._fitted_noise(10 * _EM_STEPS), self.model.noise_variance
            if _is_far(noise, stated, self._noise_evidence(noise) - self._noise_evidence(stated)):
                return f"the noise variance is nearer {noise:.2g} than {stated:.2g}"
        if self.learns_prior or not isinstance(self.prior, BernoulliGaussian):
            return None
        fitted, prior, size = self._fitted_prior(), self.prior, self.model.size
        ratio = fitted.variance / prior.variance
        nats = fitted.rho * size * (ratio - 1 - np.log(ratio)) / 2
        if _is_far(fitted.variance, prior.variance, nats):
            return f"the variance is nearer {fitted.variance:.2g} than {prior.variance:.2g}"
        nats = size * (rel_entr(fitted.rho, prior.rho) + rel_entr(1 - fitted.rho, 1 - prior.rho))
        if _is_far(fitted.rho, prior.rho, nats):
            return f"rho is nearer {fitted.rho:.2g} than {prior.rho:.2g}"
        return None

    def _residuals(self) -> tuple[Array, Array]:
        """Along each singular vector: the squared residual, and its variance without noise."""
        (r, gamma), s = self._linear_input, self.model.singular_values
        return (self.model.observed - s * (self.model.V.T @ r)) ** 2, s * s / gamma

    def _fitted_noise(self, steps: int) -> float:
        """Each step gives the posterior mean of |y - A x|^2 for one entry of y."""
        squares, signal = self._residuals()
        noise, least = self.model.noise_variance, QUIETEST * float(self.y @ self.y)
        for _ in range(steps):
            share = noise / (signal + noise)
            total = self.model.unexplained + float(np.sum(share * (share * squares + signal)))
            noise = max(total, least) / self.y.size
        return noise

    def _noise_evidence(self, noise: float) -> float:
        """The log-likelihood of the residuals, up to a constant."""
        squares, signal = self._residuals()
        inside = np.sum(np.log(signal + noise) + squares / (signal + noise))
        outside = (self.y.size - signal.size) * np.log(noise) + self.model.unexplained / noise
        return -float(inside + outside) / 2

    def _fitted_prior(self) -> BernoulliGaussian:
        assert isinstance(self.prior, BernoulliGaussian)
        return self.prior.refitted(*self._denoiser_input)


def signal_power(model: LinearModel, y: Array) -> float:
    """The mean square of x that would explain all of y."""
    return float(np.sum(y**2) / np.sum(model.singular_values**2))


def _is_far(fitted: float, stated: float, nats: float) -> bool:
    return nats > _SURPRISE and not stated / _FACTOR < fitted < stated * _FACTOR
