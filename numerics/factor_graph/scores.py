"""How good a partition is: against the truth, and as an account of the graph."""

from typing import Any, NamedTuple

import numpy as np
from scipy.special import entr, gammaln, rel_entr

from .graphs import Graph, Integers, as_graph


class PairScores(NamedTuple):
    precision: float
    recall: float
    f: float


def pair_scores(found: Any, truth: Any, *, self_pairs: bool = False) -> PairScores:
    """(17) to (19), on the pairs placed together. A share of no pairs is 1.

    The paper's figures need `self_pairs`, which also pairs each node with itself.
    """
    if np.ndim(found) != 1 or np.shape(found) != np.shape(truth):
        raise ValueError("both partitions must have one label for each node")

    def together(codes: Any) -> int:
        sizes = np.unique(codes, return_counts=True)[1]
        return int((sizes * (sizes + (1 if self_pairs else -1))).sum()) // 2

    rows, columns = (np.unique(labels, return_inverse=True)[1] for labels in (found, truth))
    both, predicted, same = together(rows * len(rows) + columns), together(rows), together(columns)
    shares = (both, predicted), (both, same), (2 * both, predicted + same)
    return PairScores(*(part / whole if whole else 1.0 for part, whole in shares))


def f_measure(found: Any, truth: Any, *, self_pairs: bool = False) -> float:
    return pair_scores(found, truth, self_pairs=self_pairs).f


def _inside_shares(graph: Graph, labels: Integers) -> tuple[float, float]:
    """The share of the weight inside communities, and the share that the degrees alone predict."""
    links, total = graph.tocoo(), graph.sum() or 1
    inside = links.data[labels[links.row] == labels[links.col]].sum() / total
    volumes = np.bincount(labels, graph.sum(axis=1)) / total
    return float(inside), float(volumes @ volumes)


def modularity(adjacency: Any, labels: Any) -> float:
    graph = as_graph(adjacency)
    if not graph.nnz:
        raise ValueError("a graph without edges has no modularity")
    inside, expected = _inside_shares(graph, np.unique(labels, return_inverse=True)[1])
    return inside - expected


class PlantedFit(NamedTuple):
    """A degree-corrected block model with one rate inside communities and one across."""

    resolution: float
    """The weight of the null model at which modularity is this model's log-likelihood."""
    evidence: float
    """The nats that the partition saves on the edges, less those needed to write it down."""


def planted_fit(graph: Graph, labels: Integers) -> PlantedFit:
    edges = graph.nnz / 2
    # Half an edge on either side keeps both rates positive.
    inside, expected = (np.array(_inside_shares(graph, labels)) * edges + 0.5) / (edges + 1)
    sizes = np.bincount(labels)
    # Which community has which number need not be written down.
    cost = len(labels) * entr(sizes / len(labels)).sum() - gammaln(np.count_nonzero(sizes) + 1)
    if inside <= expected or np.isclose(inside, expected):
        return PlantedFit(1.0, -cost)
    within, across = inside / expected, (1 - inside) / (1 - expected)
    saved = edges * (rel_entr(inside, expected) + rel_entr(1 - inside, 1 - expected))
    return PlantedFit(float((within - across) / np.log(within / across)), saved - cost)
