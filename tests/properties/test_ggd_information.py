"""The error rate by enumeration, and the loss as a lower bound on a known JS divergence."""

from functools import cache
from itertools import product

import numpy as np
import sympy as sp
from hypothesis import strategies as st
from lemmata.derivations.ggd import error_rate, optimality
from lemmata.numerics import ggd
from numpy.testing import assert_allclose
from sympy.utilities.iterables import ordered_partitions

from lemmata import for_all, for_each


@cache
def shares():
    rules = error_rate.cell_error, error_rate.cell_bound, error_rate.cell_information
    size, graphs = sp.symbols("size graphs", positive=True)
    return sp.lambdify((size, graphs), [rule(size, graphs) for rule in rules], "math")


def partitions():
    return [tuple(cells) for graphs in range(1, 12) for cells in ordered_partitions(graphs)]


@for_each("ggd-error-bound/code", partitions)
def error_and_information_by_enumeration(cells):
    """For every readout of up to 11 graphs, the joint table gives the derived error and MI."""
    summaries = np.repeat(np.arange(len(cells)), cells)
    error, bound, information = np.sum([shares()(size, sum(cells)) for size in cells], axis=0)
    assert_allclose(ggd.error_rate(summaries), error)
    assert_allclose(ggd.mutual_information(summaries), information, atol=1e-12)
    assert_allclose(bound, np.sum(np.mean(summaries[:, None] == summaries, axis=1) ** 2) / 2)


@for_each("ggd-error-bound/classifiers", [(1,), (3,), (1, 1), (1, 2), (2, 2), (1, 1, 1), (1, 3)])
def no_classifier_does_better(cells):
    """The error rate is the least over all classifiers of (graph, summary) pairs."""
    summaries = np.repeat(np.arange(len(cells)), cells)
    says_joint = np.array(list(product([0, 1], repeat=summaries.size * len(cells))))
    verdicts = says_joint.reshape(-1, summaries.size, len(cells))[:, :, summaries]
    missed = 1 - np.einsum("cgg->cg", verdicts).mean(axis=1)
    assert_allclose(ggd.error_rate(summaries), np.min(missed + verdicts.mean(axis=(1, 2))) / 2)


@cache
def gaussians():
    """Evenly spaced quantiles of two unit normals that are 2 apart, and their JS divergence."""
    from scipy.special import ndtri

    quantiles, grid = ndtri((np.arange(4000) + 0.5) / 4000), np.linspace(-12, 12, 2001)
    p, q = (np.exp(-((grid - mean) ** 2) / 2) for mean in (1.5, -0.5))
    return quantiles + 1.5, quantiles - 0.5, ggd.jensen_shannon(p / p.sum(), q / q.sum())


def lower_bound(slope, offset):
    real, corrupted, _ = gaussians()
    return np.log(2) - ggd.cross_entropy(slope * real + offset, slope * corrupted + offset)[0]


@for_all("ggd-theorem3/code", st.floats(-5, 5), st.floats(-5, 5), examples=40)
def loss_bounds_the_divergence(slope, offset):
    """For two Gaussians, log 2 less the loss of any affine logit stays under their JS."""
    assert lower_bound(slope, offset) <= gaussians()[2] + 1e-4  # the quantiles' own error


@for_each("ggd-optimal-agg/code", ["derived", "trained"])
def affine_logit_reaches_the_divergence(how):
    """The derived logit reaches the JS of two Gaussians, and so does one trained on the loss."""
    real, corrupted, divergence = gaussians()
    logit = optimality.gaussian_logit.result
    logit = logit.subs({optimality.mu: 1.5, optimality.nu: -0.5, optimality.v: 1})
    line = np.array([logit.coeff(optimality.h, power) for power in (1, 0)], dtype=float)
    if how == "trained":
        line, inputs = np.zeros(2), np.concatenate([real, corrupted])
        optimiser = ggd.Adam({"line": line}, {"line": 0.1})
        for _ in range(120):
            _, residual = ggd.cross_entropy(*np.split(line[0] * inputs + line[1], 2))
            optimiser.step({"line": np.array([residual @ inputs, residual.sum()])})
    assert_allclose(lower_bound(*line), divergence, atol=1e-4)
