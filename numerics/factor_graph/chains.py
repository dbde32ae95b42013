"""Moves of a whole chain of must-links. Messages move one node at a time, so they freeze on it."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from .graphs import UNKNOWN, Floats, Graph, Integers, graph_of
from .potts import NullModel, Pairs
from .priors import Priors

PASSES = 3


def mend(
    labels: Integers,
    priors: Priors,
    pairs: Pairs,
    coupling: Floats,
    field: Graph,
    null: NullModel | None,
) -> Integers:
    """Give each chain with a broken constraint its best single label, if the score rises.

    The score is that of the Potts model, with the null model between all nodes.
    """
    labels, (nodes, communities) = labels.copy(), field.shape
    if not priors.broken(labels).size:
        return labels
    chain = connected_components(graph_of(priors.must_link, nodes))[1]
    chains = sparse.csr_array((np.ones(nodes), (chain, np.arange(nodes))))
    ties = sparse.csr_array((np.tile(coupling, 2), (pairs.senders, pairs.receivers)), (nodes,) * 2)
    degrees, strength = (null.degrees, null.strength) if null else (np.zeros(nodes), 0.0)
    volumes = np.bincount(labels, degrees, communities)
    for _ in range(PASSES):
        for at in np.unique(chain[priors.broken(labels)]):
            members = chains.indices[chains.indptr[at] : chains.indptr[at + 1]]
            links, now, own = ties[members].tocoo(), labels[members], field[members].tocoo()
            inside, agree = chain[links.col] == at, labels[links.col] == now[links.row]
            held = np.bincount(now, degrees[members], communities)
            others, size = volumes - held, held.sum()
            present = links.data @ (agree * np.where(inside, 0.5, 1))
            present += own.data @ (own.col == now[own.row]) - strength * held @ (others + held / 2)
            scores = np.bincount(labels[links.col], links.data * ~inside, communities)
            scores = scores + links.data @ inside / 2 + own.sum(axis=0)
            scores -= strength * size * (others + size / 2)
            clamped = priors.labels[members].max()
            best = scores.argmax() if clamped == UNKNOWN else clamped
            if scores[best] > present + 1e-9:
                labels[members], volumes = best, others
                volumes[best] += size
    return labels
