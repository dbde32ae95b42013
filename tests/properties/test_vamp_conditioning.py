"""VAMP where rounding or scale decides: kinks, tiny singular values, and uneven columns."""

import warnings
from itertools import islice

import numpy as np
from lemmata.numerics import vamp
from numpy.testing import assert_allclose
from scipy.stats import norm

from lemmata import for_each

SIGNAL = vamp.BernoulliGaussian(0.2, 2.0)


@for_each("vamp-regression/kinks", [(0.3, 2.0), (1e-3, 50.0)])
def soft_threshold_divergence(tau, gamma):
    """The soft threshold's mean derivative is the Gaussian mass beyond its kinks, to 12 digits."""
    spreads = np.sqrt([tau, tau + 2])
    mass = [0.8, 0.2] @ (2 * norm.sf(1.2 / np.sqrt(gamma) / spreads))
    _, alpha = vamp.denoising_error(vamp.SoftThreshold(1.2), SIGNAL, tau, gamma)
    assert_allclose(alpha, mass, rtol=1e-12)


@for_each("vamp-lmmse/singular-values", [(1e-2, 5), (1e-7, 5), (1e-12, 5), (1e-17, 4)])
def small_singular_values(least, rank):
    """Singular values are right to rounding, however small; those below rounding are dropped."""
    values = np.array([1, 0.5, 0.2, 0.1, least]) * 1e3
    A = vamp.haar(5) * values @ vamp.haar(8)[:5]
    for matrix in (A, A.T):
        model = vamp.LinearModel.from_matrix(matrix, np.ones(len(matrix)), 1)
        assert_allclose(np.sort(model.singular_values)[::-1], values[:rank], rtol=0, atol=1e-10)


@for_each("vamp-regression/columns", [(3.9, False), (4.1, True)])
def uneven_columns_are_rescaled(ratio, is_uneven):
    """Past a ratio of 4 between column norms, the unknowns are scaled to even them out."""
    rng = np.random.default_rng(0)
    norms = np.r_[0, np.geomspace(0.2, 0.2 * ratio, 11)]
    A, y = rng.standard_normal((8, 12)), rng.standard_normal(8)
    A *= norms / np.linalg.norm(A, axis=0)
    scales = np.r_[1, norms[1:] * np.sqrt(12) / np.linalg.norm(norms)] if is_uneven else 1.0
    model = vamp.LinearModel.from_matrix(A / scales, y, 0.1)
    run = vamp.estimates(model, SIGNAL, power=0.4, damping=None, scales=scales)
    with warnings.catch_warnings(action="ignore"):
        found = vamp.solve(A, y, prior=SIGNAL, noise_variance=0.1, max_iterations=3)
    assert_allclose(found.disagreements, [gap for _, gap in islice(run, 3)])


@for_each(
    "vamp-regression/status",
    [
        ([0.5, 0.2, 0.05], "converged", 2),
        ([0.5, 0.2, 0.4], "unsettled", 1),
        ([0.5, 0.8, 0.6], "diverged", 0),
        ([0.5, 0.6], "diverged", 0),
        ([0.5, 0.2, np.nan], "diverged", 1),
    ],
)
def status(gaps, expected, best):
    """A run has converged within the tolerance, and diverged if it ends worse than it began."""
    found = vamp.regression._settle(enumerate(gaps), 1, 0.1)
    assert (found.status, found.estimate) == (expected, best)
