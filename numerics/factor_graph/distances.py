"""The random-walk distance of the constraint factors, and the nearest labelled nodes."""

from typing import Any

import numpy as np
from scipy.sparse.csgraph import connected_components, dijkstra

from .graphs import UNKNOWN, Floats, Graph, Integers, as_graph, as_labels, as_small_graph, numbered


def resistances(adjacency: Any) -> Floats:
    """The effective resistance between all pairs: infinite across components."""
    graph = as_small_graph(adjacency, "resistances")
    component = connected_components(graph)[1]
    joined = component[:, None] == component
    degrees = graph.sum(axis=1)
    # A constant on each component fills the Laplacian's kernel, and cancels in the differences.
    kernel = joined * (degrees.mean() or 1) / joined.sum(axis=1)
    inverse = np.linalg.inv(np.diag(degrees) - graph.toarray() + kernel)
    own = inverse.diagonal()
    return np.where(joined, own[:, None] + own - 2 * inverse, np.inf)


def vote(distances: Floats, labels: Integers, voters: int = 1) -> Integers:
    """Give each unknown node the commonest label of its nearest labelled nodes.

    A tie goes to the nearer voter. A node that reaches no label stays unknown.
    """
    if voters < 1:
        raise ValueError(f"voters must be 1 or more, not {voters}")
    labelled = np.flatnonzero(labels != UNKNOWN)
    order = np.argsort(distances[:, labelled], axis=1, kind="stable")
    guess = labels.copy()
    for node in np.flatnonzero(labels == UNKNOWN):
        nearest = labelled[order[node, :voters]]
        ballots = labels[nearest[np.isfinite(distances[node, nearest])]].tolist()
        guess[node] = max(ballots, key=ballots.count, default=UNKNOWN)
    return guess


def spread(graph: Graph, labels: Integers) -> tuple[Integers, Floats]:
    """The label of the labelled node that is fewest edges away, and that number of edges."""
    labelled = np.flatnonzero(labels != UNKNOWN)
    if not labelled.size:
        return labels.copy(), np.full(len(labels), np.inf)
    hops, _, origin = dijkstra(
        graph, indices=labelled, unweighted=True, min_only=True, return_predecessors=True
    )
    return np.where(origin >= 0, labels[origin.clip(0)], UNKNOWN), hops


def nearest_label(adjacency: Any, labels: Any) -> Integers:
    """The baseline that copies the nearest label. A node that reaches none stays -1."""
    graph = as_graph(adjacency)
    (labels,) = numbered(adjacency, labels)
    return spread(graph, as_labels(labels, graph.shape[0]))[0]
