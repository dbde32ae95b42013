"""Small networks, and brute-force versions of the factor graph to check the code by."""

from itertools import combinations, product

import numpy as np
import sympy as sp
from lemmata.derivations.factor_graph.model import Network
from numpy.testing import assert_allclose


def close(found, wanted, atol=1e-9):
    assert np.shape(found) == np.shape(wanted)
    assert_allclose(found, wanted, rtol=0, atol=atol, equal_nan=False)


def refuses(function, *arguments, **options):
    try:
        function(*arguments, **options)
    except ValueError:
        return True
    return False


def random_tree(nodes, rng):
    return np.array([(rng.integers(node), node) for node in range(1, nodes)])


def random_graph(nodes, rng, density=0.4):
    upper = np.triu(rng.integers(1, 5, (nodes, nodes)) * (rng.random((nodes, nodes)) < density), 1)
    return upper + upper.T


def planted(sizes, inside, across, rng):
    truth = np.repeat(np.arange(len(sizes)), sizes)
    chance = np.where(truth[:, None] == truth, inside, across)
    upper = np.triu(rng.random(chance.shape) < chance, 1)
    return (upper | upper.T).astype(int), truth


def first_of_each(truth, count=1):
    rank = np.array([(truth[:node] == label).sum() for node, label in enumerate(truth)])
    return np.where(rank < count, truth, -1)


def same_partition(first, second):
    return np.array_equal(first[:, None] == first, second[:, None] == second)


def labellings(nodes, labels):
    return np.array(list(product(range(labels), repeat=nodes)))


def normalised(table):
    return table / table.sum(axis=-1, keepdims=True)


def potts_law(ends, coupling, field, known):
    """Every labelling, and its probability."""
    ys = labellings(*field.shape)
    scores = field[np.arange(len(field)), ys].sum(axis=1)
    scores += (ys[:, ends[:, 0]] == ys[:, ends[:, 1]]) @ coupling
    return ys, clamped_law(ys, scores, known)


def clamped_law(ys, scores, known):
    return normalised(np.exp(scores) * ((ys == known) | (known < 0)).all(axis=1))


def marginals(ys, law, combine=np.sum):
    return normalised(combine(law[:, None, None] * np.eye(ys.max() + 1)[ys], axis=0))


def resistance(adjacency, i, j):
    """The voltage at i when a unit current flows from there to the grounded j."""
    reached = np.linalg.matrix_power(np.eye(len(adjacency)) + adjacency, len(adjacency))[j] > 0
    if i == j or not reached[i]:
        return 0.0 if i == j else np.inf
    live = [node for node in np.flatnonzero(reached) if node != j]
    laplacian = (np.diag(adjacency.sum(axis=1)) - adjacency)[np.ix_(live, live)]
    return np.linalg.inv(laplacian)[live.index(i), live.index(i)]


def network(adjacency, must_link=(), cannot_link=(), costs=(1, 1)):
    """The derivations' network, with distances from Kirchhoff's laws."""
    pairs = list(combinations(range(len(adjacency)), 2))
    ohms = {pair: resistance(adjacency, *pair) for pair in pairs}
    farthest = max(value for value in ohms.values() if np.isfinite(value))
    must, cannot = (
        {tuple(pair): (cost, min(1, ohms[tuple(pair)] / farthest)) for pair in listed}
        for listed, cost in zip((must_link, cannot_link), costs, strict=True)
    )
    edges = {pair: sp.Rational(adjacency[pair]) for pair in pairs if adjacency[pair]}
    return Network(len(adjacency), edges, must, cannot)
