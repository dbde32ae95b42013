"""VAMP for linear regression."""

from __future__ import annotations

import math
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Array, real_array, require_count, require_positive
from .denoisers import BernoulliGaussian, Denoiser
from .learning import Parameters, signal_power
from .linear_model import LinearModel
from .recursion import extrinsic_precision, extrinsic_scale

Status = Literal["converged", "contradicted", "unsettled", "diverged"]

_MARGIN = 1e-12  # keeps a divergence inside (0, 1), where both messages are finite
_EXPANSIVE = 0.99  # stands in for a divergence above 1, which would make a precision negative
_LEAST_STEP = 0.1
_UNEVEN = 4  # ratio of column norms past which one precision no longer suits every unknown


class ConvergenceWarning(RuntimeWarning):
    """`solve` reached no fixed point, or the data contradict what it was told."""


@dataclass(frozen=True)
class Solution:
    estimate: Array
    """That of the iteration with the least disagreement."""
    status: Status
    disagreements: tuple[float, ...]
    """For each iteration, the relative distance between the two stages' estimates."""
    prior: Denoiser | None = None
    """The one that the run ended with, stated or learnt; None if there was nothing to learn."""
    noise_variance: float | None = None

    @property
    def converged(self) -> bool:
        return self.status == "converged"

    @property
    def iterations(self) -> int:
        return len(self.disagreements)


def _message(estimate: Array, alpha: float, r: Array, gamma: float) -> tuple[Array, float]:
    """What a stage has learnt beyond its input, and the precision of that."""
    alpha = _EXPANSIVE if alpha > 1 else min(max(alpha, _MARGIN), 1 - _MARGIN)
    return extrinsic_scale(alpha) * (estimate - alpha * r), extrinsic_precision(gamma, alpha)


def estimates(
    model: LinearModel,
    denoiser: Denoiser,
    *,
    power: float,
    damping: float | None = 0.0,
    scales: Array | float = 1.0,
) -> Iterator[tuple[Array, float]]:
    """Each iteration's estimate and disagreement, from r = 0 with the precision 1 / `power`.

    `damping` is the share of the old message that is kept; None raises it while the disagreement
    grows. The model's unknowns are the denoiser's times `scales`.
    """
    fixed = Parameters(model, denoiser, model.observed, learns_prior=False, learns_noise=False)
    return _iterations(fixed, power, damping, scales)


def _iterations(
    parameters: Parameters, power: float, damping: float | None, scales: Array | float
) -> Iterator[tuple[Array, float]]:
    r2, gamma2 = np.zeros(parameters.model.size), 1 / power
    step, previous = 1 - (damping or 0), math.inf
    while True:
        parameters.before_linear_stage(r2, gamma2)
        linear, alpha2 = parameters.model.lmmse(r2, gamma2)
        r1, gamma1 = _message(linear, alpha2, r2, gamma2)
        noisy = r1 / scales, gamma1 * scales**2
        parameters.before_denoiser(*noisy)
        estimate, derivative = parameters.prior.denoise(*noisy)
        scaled = estimate * scales
        size = max(np.linalg.norm(scaled), np.linalg.norm(linear))
        disagreement = float(np.linalg.norm(scaled - linear) / size) if size != 0 else 0.0
        yield estimate, disagreement
        if damping is None:
            step = max(0.7 * step, _LEAST_STEP) if disagreement > previous else min(1.1 * step, 1)
            previous = disagreement
        r, gamma = _message(scaled, float(np.mean(derivative)), r1, gamma1)
        gamma2 = (1 - step) * gamma2 + step * gamma
        r2 = r2 + (step * gamma / gamma2) * (r - r2)


def solve(
    A: Any,
    y: ArrayLike,
    *,
    prior: Denoiser | None = None,
    noise_variance: float | None = None,
    damping: float | None = None,
    tolerance: float = 1e-6,
    max_iterations: int = 300,
) -> Solution:
    """Estimate x from y = A x + white Gaussian noise. A is dense or sparse, of any shape.

    A Bernoulli-Gaussian prior and the noise variance are learnt if they are not given, and
    also, with a warning, if the data contradict those given. It stops once the linear stage and
    the denoiser agree within `tolerance`, and warns if they never do. `damping` is the share of the
    old message that is kept; by default it adapts.
    """
    matrix = real_array("A", A.toarray() if hasattr(A, "toarray") else A, 2)
    observed = real_array("y", y, 1)
    if observed.size != len(matrix):
        raise ValueError(f"y has {observed.size} entries, but A has {len(matrix)} rows")
    _check_options(prior, noise_variance, damping, tolerance, max_iterations)
    if not (matrix.any() and observed.any()):
        return Solution(np.zeros(matrix.shape[1]), "converged", ())

    scales = _column_scales(matrix)
    model = LinearModel.from_matrix(matrix / scales, observed, noise_variance or 0)

    def attempt(prior: Denoiser | None, noise: float | None) -> tuple[Solution, str | None]:
        parameters = Parameters.starting_from(model, observed, prior, noise)
        power = parameters.prior.power or signal_power(model, observed)
        run = _iterations(parameters, power, damping, scales)
        with np.errstate(all="ignore"):  # overflow is reported as divergence
            found = _settle(islice(run, max_iterations), model.size, tolerance)
            objection = parameters.contradiction()
        noise = parameters.model.noise_variance
        return replace(found, prior=parameters.prior, noise_variance=noise), objection

    solution, objection = attempt(prior, noise_variance)
    # Any other denoiser is the caller's choice of estimator, as Gaussian is of ridge regression.
    may_learn = prior is None or type(prior) is BernoulliGaussian
    if objection and may_learn and (learnt := attempt(None, None)[0]).converged:
        solution = learnt
        _warn_of(objection, "The prior and the noise were learnt from the data instead.")
    elif objection and solution.converged:
        solution = replace(solution, status="contradicted")
        _warn_of(objection, "The estimate rests on the stated values, so do not trust it.")
    if solution.status in ("unsettled", "diverged"):
        warnings.warn(_complaint(solution), ConvergenceWarning, stacklevel=2)
    return solution


def _settle(run: Iterator[tuple[Array, float]], size: int, tolerance: float) -> Solution:
    best, least = np.zeros(size), math.inf
    history: list[float] = []
    for estimate, disagreement in run:
        if not math.isfinite(disagreement):
            return Solution(best, "diverged", tuple(history))
        history.append(disagreement)
        if disagreement < least:
            best, least = estimate, disagreement
        if disagreement <= tolerance:
            return Solution(best, "converged", tuple(history))
    # A run that has not come closer than it was at the start has gone nowhere.
    lost = len(history) > 1 and history[-1] > history[0]
    return Solution(best, "diverged" if lost else "unsettled", tuple(history))


def _warn_of(objection: str, outcome: str) -> None:
    message = f"The data contradict what was stated: {objection}. {outcome}"
    warnings.warn(message, ConvergenceWarning, stacklevel=3)


def _complaint(solution: Solution) -> str:
    what = "diverged" if solution.status == "diverged" else "did not settle"
    least = min(solution.disagreements, default=math.inf)
    return (
        f"VAMP {what} in {solution.iterations} iterations. The estimate is that of the best one, "
        f"in which the two stages differ by {least:.1e} of its norm. Leave out prior and "
        "noise_variance to have them learnt, or raise damping or max_iterations."
    )


def _column_scales(matrix: Array) -> Array | float:
    """The columns' relative norms if they are uneven, else 1."""
    norms = np.linalg.norm(matrix, axis=0)
    if norms.max() <= _UNEVEN * norms[norms > 0].min():
        return 1.0
    return np.asarray(np.where(norms > 0, norms / np.sqrt(np.mean(norms**2)), 1))


def _check_options(
    prior: Denoiser | None,
    noise_variance: float | None,
    damping: float | None,
    tolerance: float,
    limit: int,
) -> None:
    if isinstance(prior, type) or not isinstance(prior, Denoiser | None):
        raise TypeError(f"prior must be a denoiser such as BernoulliGaussian(0.1), not {prior!r}")
    if noise_variance is not None and noise_variance != 0:
        require_positive("noise_variance, unless it is 0,", noise_variance)
    if damping is not None and not 0 <= damping < 1:
        raise ValueError(f"damping must be at least 0 and below 1, not {damping!r}")
    require_positive("tolerance", tolerance)
    require_count("max_iterations", limit)
