"""Small temporal networks, and dense brute-force versions of the model to check the code by."""

from functools import cache
from itertools import combinations, pairwise, product

import numpy as np
import sympy as sp
from hypothesis import strategies as st
from lemmata.derivations.temporal import model as symbols
from lemmata.numerics.temporal import Chain, MarkovSBM, sample
from numpy.testing import assert_allclose

seeds = st.integers(0, 2**32 - 1)
probabilities = st.integers(1, 19).map(lambda twentieths: twentieths / 20)
chains = st.builds(Chain, probabilities, probabilities, probabilities)
CHAIN_SYMBOLS = (symbols.mu1, symbols.P01, symbols.P11, symbols.nu1, symbols.Q01, symbols.Q11)


@st.composite
def models(draw, n, weighted=True):
    inside, across = draw(chains), draw(chains)
    theta = None
    if weighted and draw(st.integers(0, 3)):
        theta = np.array(draw(st.lists(probabilities, min_size=n, max_size=n)))
        # Up to the limit, where a hub's weight times itself would pass it.
        largest = max(inside.density, inside.birth, across.density, across.birth)
        theta *= np.sqrt(draw(probabilities) / largest / np.sort(theta)[-2:].prod())
    return MarkovSBM(inside, across, theta, start=draw(st.sampled_from(["scaled", "stationary"])))


def random_graphs(n, length, seed, density=0.4):
    upper = np.triu(np.random.default_rng(seed).random((length, n, n)) < density, 1)
    return (upper | upper.transpose(0, 2, 1)).astype(int)


def dense(snapshots):
    return np.array([graph.toarray() for graph in snapshots]).astype(int)


def labellings(n, k):
    return [np.array(labels) for labels in product(range(k), repeat=n)]


def planted(sizes, length, inside, across, seed=0, spread=0):
    """Stationary chains, each given as (density, persistence), and log-uniform node weights."""
    rng = np.random.default_rng(seed)
    truth = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    theta = np.exp(rng.uniform(-spread, spread, len(truth))) if spread else None
    model = MarkovSBM(Chain.stationary(*inside), Chain.stationary(*across), theta)
    return sample(model, truth, length, seed=rng), truth, model


def path_probability(path, chain, weight=1, start="scaled"):
    birth = weight * chain.birth
    first = weight * chain.density if start == "scaled" else birth / (birth + 1 - chain.persistence)
    chances = [first] + [chain.persistence if old else birth for old, _ in pairwise(path)]
    return np.prod([p if state else 1 - p for state, p in zip(path, chances, strict=True)])


def pair_log_probabilities(graphs, model, chain):
    n = graphs.shape[1]
    theta = np.ones(n) if model.theta is None else model.theta
    logs = np.zeros((n, n))
    for i, j in combinations(range(n), 2):
        chance = path_probability(graphs[:, i, j], chain, theta[i] * theta[j], model.start)
        logs[i, j] = logs[j, i] = np.log(chance)
    return logs


def pair_log_ratios(graphs, model):
    inside, across = (
        pair_log_probabilities(graphs, model, c) for c in (model.inside, model.across)
    )
    return inside - across


def count_matrices(graphs):
    """Indexed by the old state, the new state and the two nodes."""
    old, new = graphs[:-1], graphs[1:]
    return np.array([[((old == a) & (new == b)).sum(axis=0) for b in (0, 1)] for a in (0, 1)])


def pooled_chains(graphs, labels, smoothing):
    same, upper = labels[:, None] == labels, np.triu(np.ones(graphs.shape[1:], dtype=bool), 1)
    for chosen in (same & upper, ~same & upper):
        first = np.bincount(graphs[0][chosen], minlength=2)
        table = np.vstack([first, count_matrices(graphs)[:, :, chosen].sum(axis=2)]) + smoothing
        yield Chain(*(table[:, 1] / table.sum(axis=1)))


def parameters(model):
    return [value for chain in (model.inside, model.across) for value in vars(chain).values()]


@cache
def as_function(formula, *arguments):
    return sp.lambdify(arguments, formula, "math")


def close(actual, expected, tolerance=1e-9):
    assert np.shape(actual) == np.shape(expected), (np.shape(actual), np.shape(expected))
    assert_allclose(actual, expected, rtol=tolerance, atol=tolerance)
