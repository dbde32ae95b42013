"""The semi-supervised spin glass that the paper compares with, by heat-bath annealing."""

from typing import Any

import numpy as np

from .graphs import (
    UNKNOWN,
    Floats,
    Integers,
    as_labels,
    as_pairs,
    as_small_graph,
    graph_of,
    numbered,
)

TEMPERATURES = 2 * 0.97 ** np.arange(174)
"""From 2 down to 0.01."""


def spin_couplings(
    adjacency: Any,
    labels: Any,
    must_link: Any = (),
    cannot_link: Any = (),
    *,
    resolution: float = 1.0,
    guidance: float = 1.0,
) -> Floats:
    """The energy is minus the sum of this dense matrix over the ordered pairs that agree."""
    graph = as_small_graph(adjacency, "spin glasses")
    nodes, degrees = graph.shape[0], graph.sum(axis=1)
    labels, must_link, cannot_link = numbered(adjacency, labels, must_link, cannot_link)
    known = as_labels(labels, nodes)
    labelled, equal = np.outer(known != UNKNOWN, known != UNKNOWN), known[:, None] == known
    must = graph_of(as_pairs(must_link, nodes, "must_link"), nodes).toarray() > 0
    cannot = graph_of(as_pairs(cannot_link, nodes, "cannot_link"), nodes).toarray() > 0
    advice = (must | labelled & equal).astype(float) - (cannot | labelled & ~equal)
    chance = np.outer(degrees, degrees) / (degrees.sum() or 1)
    couplings: Floats = graph.toarray() - resolution * chance + guidance * advice
    np.fill_diagonal(couplings, 0)
    return couplings


def anneal(couplings: Floats, communities: int, *, runs: int = 5, seed: Any = 0) -> Integers:
    """The labelling of least energy among several runs. Its labels have no names."""
    rng, nodes = np.random.default_rng(seed), len(couplings)
    unit = np.eye(communities)
    spins = unit[rng.integers(communities, size=(runs, nodes))]
    for temperature in TEMPERATURES:
        # The largest of the gains plus Gumbel noise is a draw from the heat bath. A node is in
        # two ordered pairs with each other node, which halves the temperature.
        noise = rng.gumbel(scale=temperature / 2, size=(nodes, runs, communities))
        for node in range(nodes):
            spins[:, node] = unit[(couplings[node] @ spins + noise[node]).argmax(axis=1)]
    best: Integers = spins[(spins * (couplings @ spins)).sum(axis=(1, 2)).argmax()].argmax(axis=1)
    return best


def spin_glass(
    adjacency: Any,
    labels: Any,
    must_link: Any = (),
    cannot_link: Any = (),
    *,
    communities: int | None = None,
    seed: Any = 0,
) -> Integers:
    """There are as many `communities` as different labels, and at least two."""
    couplings = spin_couplings(adjacency, labels, must_link, cannot_link)
    if communities is None:
        communities = max(2, len(np.setdiff1d(labels, UNKNOWN)))
    return anneal(couplings, communities, seed=seed)
