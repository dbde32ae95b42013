"""The mean squared error that state evolution predicts for VAMP in linear regression."""

from __future__ import annotations

import numpy as np

from .arrays import Array, real_array, require_count, require_positive
from .denoisers import BernoulliGaussian, Denoiser
from .evolution import gaussian_rule, variance_update
from .linear_model import pad_spectrum
from .recursion import extrinsic_precision, extrinsic_scale


def denoising_error(
    denoiser: Denoiser, signal: BernoulliGaussian, tau: float, gamma: float
) -> tuple[float, float]:
    """The mean squared error and the mean derivative, on the signal plus N(0, tau) noise."""
    error = alpha = 0.0
    for share, variance in ((1 - signal.rho, 0.0), (signal.rho, signal.variance)):
        # Within one component x is Gaussian given r, which leaves an integral over r alone.
        r, weights = gaussian_rule(variance + tau, denoiser.breaks(gamma))
        shrink = variance / (variance + tau)
        estimate, derivative = denoiser.denoise(r, gamma)
        error += share * float(weights @ (estimate - shrink * r) ** 2 + shrink * tau)
        alpha += share * float(weights @ derivative)
    return error, alpha


def predict_mse(
    singular_values: Array,
    size: int,
    *,
    signal: BernoulliGaussian,
    noise_variance: float,
    iterations: int,
    denoiser: Denoiser | None = None,
    assumed_noise_variance: float | None = None,
) -> Array:
    """The error per entry after each undamped iteration, for `size` unknowns and a Haar V.

    By default VAMP knows the signal's law and the noise level. It starts at r = 0 with the
    precision 1 / `signal.power`.
    """
    assumed = noise_variance if assumed_noise_variance is None else assumed_noise_variance
    require_positive("noise_variance", noise_variance)
    require_positive("assumed_noise_variance", assumed)
    require_count("iterations", iterations)
    squares = pad_spectrum(real_array("singular_values", singular_values, 1), size) ** 2
    tau, gamma = signal.power, 1 / signal.power
    errors = np.empty(iterations)
    for k in range(iterations):
        total = squares + gamma * assumed
        kept = gamma * assumed / total
        error = float(np.mean(squares * noise_variance / total**2 + kept**2 * tau))
        tau, gamma = _extrinsic(error, float(np.mean(kept)), tau, gamma)
        errors[k], alpha = denoising_error(denoiser or signal, signal, tau, gamma)
        tau, gamma = _extrinsic(errors[k], alpha, tau, gamma)
    return errors


def _extrinsic(error: float, alpha: float, tau: float, gamma: float) -> tuple[float, float]:
    if not 0 < alpha < 1:
        raise ValueError(f"state evolution breaks down: a divergence of {alpha} is outside (0, 1)")
    following = variance_update(extrinsic_scale(alpha), error, alpha, tau)
    return following, extrinsic_precision(gamma, alpha)
