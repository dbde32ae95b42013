"""Vector approximate message passing (VAMP) and its state evolution."""

from .denoisers import BernoulliGaussian, Denoiser, Gaussian, SoftThreshold
from .evolution import Evolution, evolve_stage, gaussian_rule, state_evolution, variance_update
from .haar import LazyHaar, complement, conditioned_haar, haar, split
from .linear_model import LinearModel, geometric_spectrum
from .prediction import denoising_error, predict_mse
from .recursion import Stage, Trajectory, iterate
from .regression import ConvergenceWarning, Solution, estimates, solve

__all__ = [
    "BernoulliGaussian", "ConvergenceWarning", "Denoiser", "Evolution", "Gaussian", "LazyHaar",
    "LinearModel", "SoftThreshold", "Solution", "Stage", "Trajectory", "complement",
    "conditioned_haar", "denoising_error", "estimates", "evolve_stage", "gaussian_rule",
    "geometric_spectrum", "haar", "iterate", "predict_mse", "solve", "split", "state_evolution",
    "variance_update",
]  # fmt: skip
