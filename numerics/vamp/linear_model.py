"""The model y = A x + noise, in the coordinates of A's singular vectors."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from .arrays import Array, Seed, require_count, require_positive
from .haar import LazyHaar, Operator

# The Gram matrix squares the condition number. Above this ratio of its extreme eigenvalues, its
# eigenvectors give the SVD to seven digits or more in a fraction of the time.
_GRAM_RATIO = 1e-9


@dataclass(frozen=True)
class LinearModel:
    """`observed` = `singular_values` * (V^T x) + white noise. V has orthonormal columns."""

    V: Operator
    singular_values: Array
    observed: Array
    noise_variance: float
    size: int
    unexplained: float = 0.0
    """The squared norm of the part of y that no x can produce."""

    @classmethod
    def from_matrix(cls, A: Array, y: Array, noise_variance: float) -> LinearModel:
        U, singular_values, V = _thin_svd(A)
        observed = U.T @ y
        unexplained = float(np.sum((y - U @ observed) ** 2))
        return cls(V, singular_values, observed, noise_variance, A.shape[1], unexplained)

    @classmethod
    def sample(
        cls, x: Array, singular_values: Array, noise_variance: float, *, seed: Seed = 0
    ) -> LinearModel:
        """Measure x through an exactly Haar V that is never formed."""
        require_positive("noise_variance", noise_variance)
        random = np.random.default_rng(seed)
        V = LazyHaar(x.size, seed=random)
        padded = pad_spectrum(singular_values, x.size)
        noise = random.normal(0, np.sqrt(noise_variance), x.size)
        return cls(V, padded, padded * (V.T @ x) + noise, noise_variance, x.size)

    def lmmse(self, r: Array, gamma: float) -> tuple[Array, float]:
        """The posterior mean under the prior N(r, I / gamma), and its divergence alpha."""
        s, ridge = self.singular_values, gamma * self.noise_variance
        total = s * s + ridge
        estimate = r + self.V @ (s * (self.observed - s * (self.V.T @ r)) / total)
        return estimate, float(self.size - s.size + np.sum(ridge / total)) / self.size


def pad_spectrum(singular_values: Array, size: int) -> Array:
    if len(singular_values) > size:
        raise ValueError(f"{size} unknowns cannot have {len(singular_values)} singular values")
    return np.pad(singular_values, (0, size - len(singular_values)))


def geometric_spectrum(rank: int, size: int, condition: float) -> Array:
    """`rank` singular values, falling geometrically by `condition`; the squares sum to `size`."""
    require_count("rank", rank)
    require_positive("condition", condition)
    values = np.geomspace(1, 1 / condition, rank)
    return np.asarray(values * np.sqrt(size / np.sum(values**2)))


def _thin_svd(A: Array) -> tuple[Array, Array, Array]:
    """U, s and V with A = U diag(s) V^T, without the directions that are zero up to rounding."""
    if A.shape[0] > A.shape[1]:
        V, s, U = _thin_svd(A.T)
        return U, s, V
    squares, U = np.linalg.eigh(A @ A.T)
    if squares[0] > _GRAM_RATIO * squares[-1]:
        s = np.sqrt(squares)
        return U, s, A.T @ (U / s)
    U, s, rows = np.linalg.svd(A, full_matrices=False)
    kept = s > s[0] * max(A.shape) * np.finfo(float).eps
    return U[:, kept], s[kept], rows[kept].T
