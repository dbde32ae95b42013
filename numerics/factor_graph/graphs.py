"""Graphs, labels and pairs as users give them, checked and put into one form; and noise."""

from collections.abc import Mapping
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ..networks import adjacency_of, is_networkx, node_order

Floats: TypeAlias = NDArray[np.floating[Any]]
Integers: TypeAlias = NDArray[np.integer[Any]]
Graph: TypeAlias = "sparse.csr_array[Any]"

UNKNOWN = -1
MOST_DENSE_NODES = 5_000
"""A table of all pairs takes 200 MB at this size."""
MOST_FLIPS = 20_000_000


def as_graph(adjacency: Any) -> Graph:
    """A symmetric matrix without self-loops. A link stored one way counts both ways."""
    adjacency = adjacency_of(adjacency)
    matrix: Any = adjacency if sparse.issparse(adjacency) else np.asarray(adjacency)
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1] or not matrix.shape[0]:
        raise ValueError(f"adjacency must be a square matrix with nodes, not shape {matrix.shape}")
    if matrix.dtype.kind not in "biuf":
        raise ValueError(f"adjacency must hold real numbers, not {matrix.dtype}")
    graph = sparse.csr_array(matrix.astype(float))
    if not np.isfinite(graph.data).all() or (graph.data < 0).any():
        raise ValueError("adjacency must hold finite weights that are not negative")
    upper = sparse.triu(graph.maximum(graph.T), 1)
    return sparse.csr_array(upper + upper.T)


def as_small_graph(adjacency: Any, purpose: str) -> Graph:
    """`as_graph`, for a method that needs a table of all pairs."""
    graph = as_graph(adjacency)
    if graph.shape[0] > MOST_DENSE_NODES:
        raise ValueError(f"{purpose} are limited to {MOST_DENSE_NODES:,} nodes: use detect")
    return graph


def numbered(adjacency: Any, labels: Any, *pairs: Any) -> tuple[Any, ...]:
    """The labels and the lists of pairs, with each node of a NetworkX graph as its row number.

    Labels may be a mapping from some nodes; the others are then unknown.
    """
    if not (is_networkx(adjacency) or isinstance(labels, Mapping)):
        return labels, *pairs
    nodes = node_order(adjacency) if is_networkx(adjacency) else range(np.shape(adjacency)[0])
    rows = {node: row for row, node in enumerate(nodes)}

    def row_of(node: Any) -> int:
        if node not in rows:
            raise ValueError(f"{node!r} is not a node of the graph")
        return rows[node]

    if isinstance(labels, Mapping):
        known = {row_of(node): label for node, label in labels.items()}
        labels = [known.get(row, UNKNOWN) for row in rows.values()]
    return labels, *(
        [list(map(row_of, pair)) if np.iterable(pair) else pair for pair in listed]
        for listed in pairs
    )


def _whole_numbers(values: Any, name: str) -> Integers:
    array = np.asarray(values)
    if array.dtype.kind not in "biuf" or not (np.isfinite(array) & (array == array.round())).all():
        raise ValueError(f"{name} must hold integers")
    return array.astype(np.int64)


def as_labels(labels: Any, nodes: int) -> Integers:
    array = _whole_numbers(labels, "labels")
    if array.shape != (nodes,):
        raise ValueError(f"labels must have one entry for each of {nodes} nodes, not {array.shape}")
    if (array < UNKNOWN).any():
        raise ValueError(f"a label is 0 or more, or -1 for unknown, not {array.min()}")
    return array


def as_pairs(pairs: Any, nodes: int, name: str) -> Integers:
    """Pairs of nodes, the smaller first."""
    rows = [list(pair) if np.iterable(pair) else [] for pair in pairs]
    if any(len(row) != 2 for row in rows):
        raise ValueError(f"{name} must be a list of pairs of nodes, such as [(0, 1)]")
    array = _whole_numbers(rows, name).reshape(-1, 2)
    outside = array[(array < 0) | (array >= nodes)]
    if outside.size:
        raise ValueError(f"{name} names node {outside[0]}, but the nodes are 0 to {nodes - 1}")
    return np.sort(array, axis=1)


def edges_of(graph: Graph) -> tuple[Integers, Floats]:
    """Each edge once, and its weight."""
    upper = sparse.coo_array(sparse.triu(graph, 1))
    return np.column_stack(upper.coords).astype(np.int64), upper.data


def graph_of(pairs: Integers, nodes: int) -> Graph:
    """The symmetric matrix that counts the pairs."""
    ends = (pairs.ravel(), pairs[:, ::-1].ravel())
    return sparse.csr_array((np.ones(pairs.size), ends), shape=(nodes, nodes))


def add_noise(
    adjacency: Any, share: float, *, of: Literal["pairs", "edges"] = "pairs", seed: Any = 0
) -> Graph:
    """Flip random pairs of nodes between edge and no edge. A new edge has weight 1.

    Their number is `share` times the number of pairs, or of edges.
    """
    graph = as_graph(adjacency)
    nodes = graph.shape[0]
    totals = {"pairs": nodes * (nodes - 1) // 2, "edges": graph.nnz // 2}
    if of not in totals or not 0 <= share <= 1:
        raise ValueError("noise is a share between 0 and 1, of 'pairs' or of 'edges'")
    count = round(share * totals[of])
    if count > MOST_FLIPS:
        raise ValueError(
            f"{count:,} flips exceed {MOST_FLIPS:,}: take a smaller share, or of 'edges'"
        )
    ranks = np.random.default_rng(seed).choice(totals["pairs"], count, replace=False)
    earlier_pairs = np.cumsum(np.arange(nodes))
    smaller_than = np.searchsorted(earlier_pairs, ranks, side="right")
    pairs = np.column_stack([ranks - earlier_pairs[smaller_than - 1], smaller_than])
    flips = graph_of(pairs, nodes)
    return sparse.csr_array(graph + flips - flips.multiply(graph + graph.sign()))
