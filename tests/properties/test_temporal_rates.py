"""Algorithm 18 against its definition in exact fractions, and its claims against simulation."""

from fractions import Fraction
from itertools import combinations, product

import numpy as np
from hypothesis import assume
from hypothesis import strategies as st
from lemmata.derivations.temporal import model as symbols
from lemmata.derivations.temporal import rates as derived
from lemmata.numerics import temporal
from lemmata.numerics.temporal import Chain, MarkovSBM
from scipy.sparse.csgraph import connected_components

from lemmata import for_all, for_each, statistical

from . import temporal_reference as reference
from .temporal_reference import close, seeds

quarters = st.integers(0, 4).map(lambda q: Fraction(q, 4))
rows = st.tuples(quarters, quarters)
TRUTH = np.array([0, 0, 0, 1, 1, 1, 2, 2])


def visited(chain, state):
    """For a chain that starts with an edge."""
    birth, persistence = chain
    return (birth > 0 or persistence == 1) if state else persistence < 1


@for_all("temporal-half-gap/code", rows, rows, st.integers(2, 7), seeds, examples=60)
def rule_by_definition(p, q, length, seed):
    """Under each rule the blocks are the components of the links, with ties decided exactly."""
    assume(p != q)
    model = MarkovSBM(Chain(1, *map(float, p)), Chain(1, *map(float, q)))
    graphs = reference.random_graphs(5, length, seed, (0.1, 0.5, 0.9)[seed % 3])
    counts = reference.count_matrices(graphs).tolist()
    filtered = [a for a in (0, 1) if p[a] != q[a]]
    recurrent = [a for a in filtered if visited(p, a) and visited(q, a)]
    for rule, states in (("printed", (0, 1)), ("filtered", filtered), ("recurrent", recurrent)):
        links = np.zeros((5, 5), dtype=bool)
        for (i, j), a in product(combinations(range(5), 2), states):
            if visits := counts[a][0][i][j] + counts[a][1][i][j]:
                rate = Fraction(counts[a][1][i][j], visits)
                links[i, j] |= abs(rate - p[a]) <= abs(p[a] - q[a]) / 2
        if states:
            wanted = connected_components(links, directed=False)[1]
            close(temporal.rate_components(graphs, model, rule=rule), wanted)


def recovers(inside, across, rule, seed, length=1500):
    model = MarkovSBM(Chain(1, *inside), Chain(1, *across))
    network = temporal.sample(model, TRUTH, length, seed=seed)
    return np.array_equal(temporal.rate_components(network, model, rule=rule), TRUTH)


@for_each(
    "temporal-ergodic-suffices",
    [((0.2, 0.7), (0.6, 0.3)), ((0.7, 0.5), (0.3, 0.5)), ((1, 0), (0.5, 0.5))],
    source=derived.CONDITIONS,
    note="Three examples, the last of them periodic. The steps of the argument are listed apart.",
)
def ergodic_chains(inside, across):
    """With irreducible chains and 1,500 snapshots, the filtered rule recovers the blocks."""
    return recovers(inside, across, "filtered", 0)


@for_each("temporal-printed-rule-fails", [0, 1], source=derived.CONDITIONS)
def shared_row(seed):
    """If edges never persist in either chain, only the filtered rule recovers the blocks."""
    assert not recovers((0.2, 0), (0.6, 0), "printed", seed, 500)
    assert recovers((0.2, 0), (0.6, 0), "filtered", seed, 500)


@for_each("temporal-one-coordinate-repair/corrected", [0, 1])
def well_visited_states(seed):
    """Where filtering fails, testing only well-visited states recovers the blocks."""
    assert not recovers((0.5, 0), (0, 0.5), "filtered", seed, 500)
    assert recovers((0.5, 0), (0, 0.5), "recurrent", seed, 500)


def components_with_correct_links(labels):
    graphs = [labels[:, None] == labels] * 2
    return temporal.rate_components(
        graphs, MarkovSBM(Chain(1, 1, 1), Chain(0, 0, 0)), rule="filtered"
    )


@for_each(
    "temporal-cliques",
    lambda: [z for z in reference.labellings(4, 3) if len(set(z)) == 3],
    source=symbols.notes("Algorithm 18, step 4"),
)
def cliques(labels):
    """If all links are right and no block is empty, the components are the blocks."""
    found = components_with_correct_links(labels)
    assert found.max() + 1 == 3
    assert temporal.accuracy(labels, found) == 1


@for_each(
    "temporal-cliques/unconditional", lambda: reference.labellings(2, 2), expected="hypothesis"
)
def cliques_with_an_empty_block(labels):
    """If all links are right, there are K = 2 components."""
    assert components_with_correct_links(labels).max() + 1 == 2


BIRTH, PERSISTENCE = 0.3, 0.6
NODES = 150


def scaled_errors(rng, size):
    """The products of the scaled errors of the two rates; all pairs are independent draws."""
    chain = Chain(0.4, BIRTH, PERSISTENCE)
    network = temporal.sample(MarkovSBM(chain, chain), np.arange(NODES) % 2, 100, seed=rng)
    counts = temporal.transition_counts(network)
    visits = [counts.new + counts.absent, counts.vanished + counts.persistent]
    u, v = np.sqrt(visits) * (temporal.empirical_rates(counts) - [[BIRTH], [PERSISTENCE]])
    return np.stack([u * u, u * v, v * v], axis=1)[:size]


def derived_covariance(a, c):
    values = {derived.a: a, derived.c: c, derived.b: 1, derived.d: 1}
    return float(
        derived.covariance.result.subs(values | {symbols.P01: BIRTH, symbols.P11: PERSISTENCE})
    )


clt = statistical.mean(
    "temporal-transition-clt/simulation",
    scaled_errors,
    [derived_covariance(*states) for states in ((0, 0), (0, 1), (1, 1))],
    samples=NODES * (NODES - 1) // 2,
    tolerance=0.01,
    effect=0.15,
    statement=r"\mathbb{E}[\xi_{a1} \xi_{c1}] = \lambda_{(a1),(c1)} \text{ at } T = 100",
    note="The tolerance allows for the bias of order 1/T.",
)
