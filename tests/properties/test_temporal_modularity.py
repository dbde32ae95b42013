"""The weights, the resolution and the expected degrees against Lemma 6.1 and simulation."""

import numpy as np
import sympy as sp
from hypothesis import assume
from hypothesis import strategies as st
from lemmata.derivations.temporal import model as symbols
from lemmata.derivations.temporal import modularity as derived
from lemmata.derivations.temporal import sparse_limit
from lemmata.numerics import temporal
from lemmata.numerics.temporal import Chain, MarkovSBM
from lemmata.numerics.temporal.weights import resolution_from_rates

from lemmata import crosscheck, for_all, for_each, statistical

from . import temporal_reference as reference
from .temporal_reference import close, seeds

gamma = crosscheck(
    "temporal-gamma-corrected/code",
    derived.resolution.result,
    lambda K, P01, Q01, S: resolution_from_rates(K, P01, Q01, S),
    assume=[symbols.K >= 2, sp.Ne(derived.S, 0), symbols.P01 < 1, symbols.Q01 < 1],
    strict=True,
)


def derived_value(formula, model, values=()):
    values = dict(values)
    function = reference.as_function(derived.in_model(formula), *reference.CHAIN_SYMBOLS, *values)
    return function(*reference.parameters(model), *values.values())


@for_all("temporal-gamma-corrected/model", reference.models(2), st.integers(2, 9), examples=30)
def resolution_of_a_model(model, k):
    """The weights and the resolution of a model are the derived ones."""
    weights = [derived_value(w, model) for w in (sparse_limit.alpha, sparse_limit.beta)]
    close(temporal.edge_weights(model), weights)
    assume(abs(derived_value(derived.S, model, {symbols.K: k})) > 1e-4)
    wanted = derived_value(derived.resolution.result, model, {symbols.K: k})
    close(temporal.resolution(model, k), wanted)


SPARSE = MarkovSBM(Chain.stationary(0.02, 0.6), Chain.stationary(0.005, 0.3))
THIRDS, SNAPSHOTS = np.arange(900) // 300, 30


def gain_of_the_true_split(gamma, seed):
    """In modularity, over one community, on a sampled network."""
    network = temporal.sample(SPARSE, THIRDS, SNAPSHOTS, seed=seed)
    weights = temporal.weighted_graph(network, *temporal.edge_weights(SPARSE))
    value = derived_value(gamma, SPARSE, {symbols.K: 3, symbols.T: SNAPSHOTS})
    split, whole = (temporal.modularity(weights, z, value) for z in (THIRDS, 0 * THIRDS))
    return split - whole


@for_each("temporal-gamma-corrected/sampled", range(3))
def corrected_gamma_finds_the_blocks(seed):
    """With the corrected resolution, 3 true blocks of 300 nodes beat one, in 30 snapshots."""
    assert (gain := gain_of_the_true_split(derived.resolution.result, seed)) > 0, f"{gain:.0f}"


@for_each("temporal-earlier-gamma/sampled", range(3), expected="control")
def earlier_gamma_finds_the_blocks(seed):
    """With the earlier resolution, 3 true blocks of 300 nodes beat one, in 30 snapshots."""
    gain = gain_of_the_true_split(derived.earlier_gamma, seed)
    assert gain > 0, f"the true blocks lose {-gain:.0f} in modularity"


@for_all("temporal-expected-degree/code", reference.models(2), st.integers(2, 4), examples=15)
def degrees_of_equal_blocks(model, k):
    """With equal blocks and normalised weights, expected degrees follow the corrected formula."""
    theta = np.tile([0.98, 1.0, 1.02], k)
    model = MarkovSBM(model.inside, model.across, theta)
    formula = derived.degree.result - derived.leading_weight(derived.s_in, derived.theta_i**2)
    values = {symbols.K: k, symbols.T: 6, symbols.n: 3 * k, derived.theta_i: theta}
    found = temporal.expected_degrees(model, np.arange(3 * k) // 3, 6)
    close(found, derived_value(formula, model, values))


@for_all("temporal-null-term/code", st.integers(-3, 3), st.integers(-3, 3), seeds, examples=15)
def modularity_by_definition(alpha, beta, seed):
    """The weighted graph and its modularity are those of the definitions, for any signs."""
    graphs = reference.random_graphs(6, 4, seed)
    wanted = (graphs[1:] * np.where(graphs[:-1], beta, alpha)).sum(axis=0)
    weights = temporal.weighted_graph(graphs, alpha, beta)
    close(weights.toarray(), wanted)
    assume(wanted.sum())
    labels, degrees = np.random.default_rng(seed).integers(3, size=6), wanted.sum(axis=1)
    for gamma, options in ((1, ()), (0.7, (0.7,))):
        terms = wanted - gamma * np.outer(degrees, degrees) / degrees.sum()
        close(
            temporal.modularity(weights, labels, *options), terms[labels[:, None] == labels].sum()
        )


MODEL = MarkovSBM(Chain.stationary(0.3, 0.6), Chain.stationary(0.1, 0.3))
LENGTH = 6


def sampled_weights(labels, rng):
    network = temporal.sample(MODEL, labels, LENGTH, seed=rng)
    return temporal.weighted_graph(network, *temporal.edge_weights(MODEL)).toarray()


def pair_weights(rng, size):
    weights = sampled_weights(np.arange(400) // 300, rng)
    return np.stack([weights[:100, 100:300].ravel(), weights[:200, 300:].ravel()], axis=1)[:size]


weights_against_simulation = statistical.mean(
    "temporal-expected-weight/simulation",
    pair_weights,
    [
        derived_value(derived.expected_weight(chain), MODEL, {symbols.T: LENGTH})
        for chain in (symbols.INSIDE, symbols.ACROSS)
    ],
    samples=20_000,
    effect=0.08,
    statement=r"\mathbb{E} W_{ij} \text{ inside and across blocks is the derived value}",
)

UNEQUAL = np.repeat([0, 1], [24, 8])


def relative_degrees(rng):
    ratio = sampled_weights(UNEQUAL, rng).sum(axis=1)
    ratio /= temporal.expected_degrees(MODEL, UNEQUAL, LENGTH)
    return [ratio[block == UNEQUAL].mean() for block in (0, 1)]


degrees_against_simulation = statistical.mean(
    "temporal-expected-degree/simulation",
    relative_degrees,
    [1, 1],
    samples=150,
    effect=0.3,
    statement=r"\mathbb{E} d_i = \bar d_i \text{ in both of two unequal blocks}",
)


@for_each(
    "temporal-empirical-degrees/code",
    [(Chain.stationary(1 / 26, 0.5), Chain.stationary(1 / 51, 0.5))],
)
def path_of_four(inside, across):
    """On the path of four nodes, what the likelihood and modularity gain by merging the halves."""
    model, graphs = MarkovSBM(inside, across), np.zeros((3, 4, 4))
    graphs[1] = np.eye(4, k=1)
    weights = temporal.weighted_graph(graphs, *temporal.edge_weights(model))
    gamma = temporal.resolution(model, 2)
    merged, split = (
        np.array([temporal.objective(graphs, z, model), temporal.modularity(weights, z, gamma)])
        for z in ([0, 0, 0, 0], [0, 0, 1, 1])
    )
    gains = (derived.likelihood_of_merging, derived.modularity_of_merging)
    close(merged - split, [2 * derived_value(gain, model) for gain in gains])
