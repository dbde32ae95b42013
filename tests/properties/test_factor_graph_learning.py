"""The model's factors, the gradient, Algorithm 1 and the spin glass against enumeration."""

from itertools import combinations, permutations

import numpy as np
import sympy as sp
from lemmata.derivations.factor_graph import learning as derived
from lemmata.derivations.factor_graph.model import log_likelihood, theta
from lemmata.numerics import factor_graph as fg
from lemmata.numerics.factor_graph.annealing import TEMPERATURES, anneal, spin_couplings
from lemmata.numerics.factor_graph.distances import vote

from lemmata import for_each

from . import factor_graph_reference as reference
from .factor_graph_reference import clamped_law, close, labellings, marginals

# The factor graph is a tree: constraints lie on edges, or join the last node, which has no edge.
TREE = np.zeros((5, 5))
TREE[[0, 1, 1], [1, 2, 3]] = 2, 1, 3
TREE += TREE.T
MUST, CANNOT = np.array([[1, 2]]), np.array([[0, 1], [3, 4]])
WEIGHTS = np.array([0.8, 1.7, 0.6, 1.3])


def statistics(network, ys, guess):
    return np.array([network.statistics(y, guess) for y in ys], float)


@for_each("fg-posterior/code", range(3))
def factors(seed):
    """Couplings and node factors give every labelling the score of (8) to (11), plus a constant."""
    rng = np.random.default_rng(seed)
    adjacency = np.pad(reference.random_graph(5, rng, 0.7), (0, 1))
    must, cannot = np.array([[0, 1], [2, 4], [3, 5]]), np.array([[0, 1], [1, 3], [0, 5]])
    ys, guess = rng.integers(3, size=(8, 6)), rng.integers(2 + seed % 2, size=6)
    wanted = statistics(reference.network(adjacency, must, cannot, (2, 3)), ys, guess) @ WEIGHTS
    options = {"distances": fg.resistances(adjacency), "must_costs": 2, "cannot_costs": 3}
    model = fg.build_model(fg.as_graph(adjacency), must, cannot, **options)
    found = np.equal(*ys.T[model.pairs.ends.T]).T @ model.coupling(WEIGHTS)
    found += WEIGHTS[3] * model.node_factor(guess, 3)[np.arange(6), ys].sum(axis=1)
    close(found - found[0], wanted - wanted[0])


@for_each("fg-gradient/code", [({0: 0, 2: 1}, (0, 0, 1, 1, 0))])
def gradient(known, guess):
    """The gradient by messages is the symbolic one of the enumerated likelihood."""
    network = reference.network(TREE, MUST, CANNOT)
    likelihood = log_likelihood(network.law(2, guess), known)
    at = dict(zip(theta, map(sp.Float, WEIGHTS), strict=True))
    lines = [likelihood.xreplace({s: v for s, v in at.items() if s != t}) for t in theta]
    wanted = [float(line.diff(t).xreplace(at)) for line, t in zip(lines, theta, strict=True)]
    model = fg.build_model(fg.as_graph(TREE), MUST, CANNOT, distances=fg.resistances(TREE))
    labels, factor = (
        np.array([known.get(i, -1) for i in range(5)]),
        model.node_factor(np.array(guess), 2),
    )
    slope, warm = fg.gradient(model, WEIGHTS, factor, labels, tolerance=1e-11)
    close(slope, wanted)
    close(fg.gradient(model, WEIGHTS, factor, labels, warm, sweeps=0)[0], wanted)

    ys, field = labellings(5, 2), WEIGHTS[3] * factor
    table = statistics(network, ys, guess)
    free = fg.propagate(model.pairs, model.coupling(WEIGHTS), field, tolerance=1e-11)
    close(model.statistics(free, factor), clamped_law(ys, table @ WEIGHTS, labels * 0 - 1) @ table)


@for_each("fg-converges/code", [-1.0, 2.5])
def slope_on_the_path(t):
    """On the path, the slope by messages is that of the derived likelihood."""
    path = fg.as_graph(np.eye(3, k=1))
    model, labels = fg.build_model(path, MUST[:0], MUST[:0]), np.array([0, -1, 0])
    slope = fg.gradient(model, [2 * t, 0, 0, 0], np.zeros((3, 2)), labels, tolerance=1e-11)[0]
    close(2 * slope[0], float(derived.ell.diff(derived.t).subs(derived.t, t)))


@for_each("fg-converges/algorithm-1", [(3, 0.4), (1, 70.0)])
def algorithm_1(rounds, rate):
    """On a tree, Algorithm 1 follows the same steps as with enumerated expectations."""
    known, must, cannot = np.array([0, -1, 1, -1, -1]), np.array([[1, 2]]), CANNOT
    network, ys = reference.network(TREE, must, cannot), labellings(5, 2)
    weights, table = np.ones(4), statistics(network, ys, (0, 0, 1, 0, -1))
    for _ in range(rounds):
        laws = [clamped_law(ys, table @ weights, labels) for labels in (known, known * 0 - 1)]
        weights = np.clip(weights + rate * (laws[0] - laws[1]) @ table, 0, 20)
        table = statistics(network, ys, ys[clamped_law(ys, table @ weights, known).argmax()])
    names = np.array([4, 7, -1])
    found = fg.learn(TREE, names[known], must, cannot, rounds=rounds, rate=rate)
    wanted = marginals(ys, clamped_law(ys, table @ weights, known))
    close(found.theta, weights, 1e-3 * rate)
    close(found.beliefs, wanted, 1e-3)
    # A weight clipped to 0 leaves exact ties, and then either label is right.
    chosen = found.labels[:, None] == names[:2]
    close(wanted[chosen], wanted.max(axis=1))


@for_each("fg-converges/refresh", [[0.5, 1, 1.5, 1]])
def refresh(weights):
    """The node factor is refreshed from the mode, where that differs from the largest marginals."""
    known, ys = np.array([0, -1, -1, -1, 1]), labellings(5, 2)
    path = np.diag(weights, 1) + np.diag(weights, -1)
    network = reference.network(path)
    nearest = [np.argmin([reference.resistance(path, i, j) for j in (0, 4)]) for i in range(5)]
    law = clamped_law(ys, statistics(network, ys, nearest).sum(axis=1), known)
    mode = ys[law.argmax()]
    assert (mode != marginals(ys, law).argmax(axis=1)).any()
    law = clamped_law(ys, statistics(network, ys, mode).sum(axis=1), known)
    close(fg.learn(path, known, rounds=1, rate=0).beliefs, marginals(ys, law), 1e-3)


@for_each("fg-converges/defaults", [[0, -1, 1, -1, -1]])
def defaults(labels):
    """Algorithm 1 runs 30 rounds at the rate 0.05; it needs a label, and reports what it drops."""
    found = fg.learn(TREE, labels, cannot_link=[(2, 0)])
    close(found.theta, fg.learn(TREE, labels, rounds=30, rate=0.05, voters=1).theta)
    assert found.dropped == (("cannot-link", (0, 2), "implied"),)
    assert reference.refuses(fg.learn, TREE, labels, [(0, 2)])
    assert reference.refuses(fg.learn, TREE, labels, voters=0)


@for_each("fg-modularity/variant", [(0, WEIGHTS), (1, WEIGHTS), (3, None)])
def null_model_variant(refreshes, weights):
    """On a tree, the variant's beliefs are the marginals in the field that they themselves make."""
    known, network = np.array([0, -1, 1, -1, -1]), reference.network(TREE, MUST, CANNOT)
    options = {} if weights is None else {"theta": weights, "refreshes": refreshes}
    weights, ys = np.ones(4) if weights is None else weights, labellings(5, 2)
    far = np.outer(TREE.sum(axis=1), TREE.sum(axis=1)) / TREE.sum() * (TREE + np.eye(5) == 0)
    guess, beliefs = (0, 0, 1, 0, -1), np.full((5, 2), 0.5)
    for _ in range(refreshes + 1):
        scores = statistics(network, ys, guess) @ weights
        for _ in range(40):
            field = -weights[0] * (far @ beliefs)[np.arange(5), ys].sum(axis=1)
            beliefs = marginals(ys, clamped_law(ys, scores + field, known))
        guess = beliefs.argmax(axis=1)
    close(fg.null_model_variant(TREE, known, MUST, CANNOT, **options).beliefs, beliefs, 1e-3)


@for_each("fg-distances/code", range(4))
def distances(seed):
    """Resistances obey Kirchhoff's laws, and the nearest labelled nodes vote or are copied."""
    rng = np.random.default_rng(seed)
    adjacency = np.pad(reference.random_graph(9, rng, 0.3) * rng.random((9, 9)), (0, 1))
    adjacency, labels = adjacency + adjacency.T, np.array([0, 1, 1, 2, 0, -1, -1, -1, -1, -1])
    ohms = np.array([[reference.resistance(adjacency, i, j) for j in range(10)] for i in range(10)])
    close(fg.resistances(adjacency), ohms)
    copied = fg.nearest_label(adjacency, labels)
    close(copied[:5], labels[:5])
    for node in range(5, 10):
        order = [labels[j] for j in np.argsort(ohms[node, :5]) if ohms[node, j] < np.inf] or [-1]
        assert vote(ohms, labels)[node] == order[0]
        majority = [label for label in order[:3] if order[:3].count(label) > 1] or order
        assert vote(ohms, labels, 3)[node] == majority[0]
        walks = (np.linalg.matrix_power(adjacency, steps)[node, :5] > 0 for steps in range(10))
        assert copied[node] in next((labels[:5][ends] for ends in walks if ends.any()), [-1])


@for_each("fg-spin-glass/code", range(2))
def spin_glass(seed):
    """The couplings are those of the energy, and annealing finds its least value on seven nodes."""
    adjacency = reference.random_graph(7, np.random.default_rng(seed), 0.5)
    labels, must, cannot = [0, 0, 1, -1, -1, -1, -1], [(3, 4), (0, 1)], [(2, 6)]
    degrees = adjacency.sum(axis=1)

    def couplings(resolution, guidance):
        table = np.zeros((7, 7))
        for i, j in permutations(range(7), 2):
            pair, both = (min(i, j), max(i, j)), min(labels[i], labels[j]) >= 0
            advice = int(pair in must or (both and labels[i] == labels[j]))
            advice -= pair in cannot or (both and labels[i] != labels[j])
            chance = degrees[i] * degrees[j] / degrees.sum()
            table[i, j] = adjacency[i, j] - resolution * chance + guidance * advice
        return table

    priors, table = (adjacency, labels, must, cannot), couplings(1, 1)
    close(spin_couplings(*priors, resolution=0.7, guidance=2), couplings(0.7, 2))
    close(spin_couplings(*priors), table)
    found = fg.spin_glass(*priors, **({"communities": 3} if seed else {}))
    ys = np.vstack([found, labellings(7, 2 + seed)])
    gains = sum(table[i, j] * (ys[:, i] == ys[:, j]) for i, j in combinations(range(7), 2))
    close(gains[0], gains[1:].max())


@for_each("fg-spin-glass/heat-bath", [0.005])
def heat_bath(coupling):
    """Cooling ends at 0.01, where two weakly coupled spins agree as Boltzmann's law says."""
    close(TEMPERATURES, [2 * 0.97**step for step in range(200) if 2 * 0.97**step >= 0.01])
    pairs = np.kron(np.eye(40), [[0, coupling], [coupling, 0]])
    spins = np.array([anneal(pairs, 2, runs=1, seed=seed) for seed in range(3)])
    wanted = 1 / (1 + np.exp(-2 * coupling / TEMPERATURES[-1]))
    close(
        (spins[:, ::2] == spins[:, 1::2]).mean(), wanted, 3 * np.sqrt(wanted * (1 - wanted) / 120)
    )
