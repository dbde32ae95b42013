"""Clustering by each pair's empirical transition rates (Algorithm 18), for long observations."""

from __future__ import annotations

from typing import Literal

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.csgraph import connected_components

from .arrays import Floats, Integers, check_choice
from .counts import Counts, transition_counts
from .model import Chain, MarkovSBM
from .snapshots import Network, Pairs

Rule = Literal["printed", "filtered", "recurrent"]

# Rates are fractions that often fall exactly on the boundary; rounding must not decide a tie.
TIE = 1e-12


def empirical_rates(counts: Counts) -> Floats:
    """Rows for birth and persistence, with a column for each pair; NaN for a state never left."""
    with np.errstate(invalid="ignore"):
        births = counts.new / (counts.new + counts.absent)
        return np.stack([births, counts.persistent / (counts.persistent + counts.vanished)])


def rate_components(snapshots: Network, model: MarkovSBM, *, rule: Rule = "recurrent") -> Integers:
    """Link the pairs that have a rate close to the inside chain's, and label the components.

    The number of blocks is found, not given. `printed` tests the rates out of both states,
    `filtered` only those in which the chains differ, and `recurrent` only those whose state both
    chains also keep visiting. Only the last is consistent for every model that it accepts.
    """
    model.require_homogeneous("clustering by rates")
    tested = _tested_states(model, rule)
    inside, across = (chain.transitions[tested, 1:] for chain in (model.inside, model.across))

    def close(rates: Floats) -> NDArray[np.bool_]:
        near = np.abs(rates[tested] - inside) <= np.abs(inside - across) / 2 + TIE
        return np.asarray(near.any(axis=0))

    counts = transition_counts(snapshots)
    if not counts.steps:
        raise ValueError("transition rates need at least 2 snapshots")
    linked = close(empirical_rates(counts))
    if close(np.array([[0], [np.nan]]))[0]:  # the rates of a pair that never met
        return _components_without(counts.pairs, ~linked)
    graph = counts.pairs.matrix(linked)
    graph.eliminate_zeros()
    return connected_components(graph, directed=False)[1].astype(np.int64)


def _tested_states(model: MarkovSBM, rule: Rule) -> NDArray[np.bool_]:
    check_choice("rule", rule, "printed", "filtered", "recurrent")
    tested = np.ones(2, dtype=bool)
    if rule != "printed":
        tested &= np.abs(model.inside.transitions - model.across.transitions)[:, 1] > TIE
    if rule == "recurrent":
        tested &= _recurrent(model.inside) & _recurrent(model.across)
    if not tested.any():
        raise ValueError(f"under the rule {rule!r}, no transition rate tells the chains apart")
    return tested


def _recurrent(chain: Chain) -> NDArray[np.bool_]:
    """Whether each state almost surely takes a positive share of the time."""
    if chain.birth == 0 and chain.persistence == 1:
        return np.asarray(chain.initial == 1)
    return np.array([chain.persistence < 1, chain.birth > 0])


def _components_without(pairs: Pairs, missing: NDArray[np.bool_]) -> Integers:
    """The components of the complete graph less some pairs, without building that graph."""
    gaps = pairs.matrix(missing) > 0
    labels = np.empty(pairs.n, dtype=np.int64)
    unreached, block = np.arange(pairs.n), 0
    while len(unreached):
        frontier, unreached = unreached[:1], unreached[1:]
        while len(frontier):
            labels[frontier] = block
            cut_off = np.bincount(gaps[frontier].indices, minlength=pairs.n) == len(frontier)
            frontier, unreached = unreached[~cut_off[unreached]], unreached[cut_off[unreached]]
        block += 1
    return labels
