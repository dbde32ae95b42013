"""A node factor from random walks: where the walks that start at each label's nodes pass."""

from typing import Any

import numpy as np
from scipy import sparse

from .graphs import UNKNOWN, Floats, Graph, Integers
from .top_k import largest

ODDS = 20.0
"""How much an average label's share of the visits outweighs no visit."""


def walk_factor(
    graph: Graph, known: Integers, communities: int, steps: int, keep: int | None = None
) -> Graph:
    """For each node and label, log(1 + ODDS * communities * the label's share of the visits).

    One walk starts at each labelled node, and ends at the next or after `steps` steps. A label's
    visits are scaled to its number of nodes, so that a label in a dense region does not flood the
    rest. With `keep`, each node remembers only that many labels after each step.
    """
    nodes, labelled = len(known), np.flatnonzero(known != UNKNOWN)
    leave, enter = _inverse(graph.sum(axis=1)), (known == UNKNOWN).astype(float)
    step = sparse.csr_array(sparse.diags_array(enter) @ graph @ sparse.diags_array(leave))
    entries = np.ones(len(labelled)), (labelled, known[labelled])
    starts = sparse.csr_array(entries, shape=(nodes, communities))
    first = visits = starts if keep else starts.toarray()
    for _ in range(steps):
        visits = first + step @ visits
        if keep:
            kept, counts = largest(visits, keep)
            rows = counts.ravel(), kept.clip(0).ravel(), keep * np.arange(nodes + 1)
            visits = sparse.csr_array(rows, shape=starts.shape)
    table = sparse.csr_array(visits)
    table.eliminate_zeros()
    table.data *= (starts.sum(axis=0) * _inverse(table.sum(axis=0)))[table.indices]
    shares = table.data / table.sum(axis=1).repeat(np.diff(table.indptr))
    table.data = np.log1p(ODDS * communities * shares)
    return table


def _inverse(totals: Any) -> Floats:
    return np.asarray(1 / np.where(totals > 0, totals, np.inf))
