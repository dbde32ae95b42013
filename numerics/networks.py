"""NetworkX graphs as adjacency matrices. NetworkX is needed only by whoever passes one."""

from __future__ import annotations

import sys
from collections.abc import Hashable, Sequence
from typing import Any


def is_networkx(value: Any) -> bool:
    return "networkx" in sys.modules and isinstance(value, sys.modules["networkx"].Graph)


def node_order(*graphs: Any) -> list[Hashable]:
    """The nodes 0 to n - 1 keep their numbers; any others stand in the order they were added."""
    nodes = dict.fromkeys(node for graph in graphs for node in graph)
    numbers = range(len(nodes))
    return list(numbers if nodes.keys() == set(numbers) else nodes)


def adjacency_of(value: Any, nodes: Sequence[Hashable] | None = None) -> Any:
    """The sparse matrix of a graph, with a row for each of `nodes`. A matrix stays as it is."""
    if not is_networkx(value):
        return value
    nodes = node_order(value) if nodes is None else nodes
    if not nodes:
        raise ValueError("the graph has no nodes")
    if len(value) < len(nodes):
        value = value.copy()
        value.add_nodes_from(nodes)
    return sys.modules["networkx"].to_scipy_sparse_array(value, nodes)
