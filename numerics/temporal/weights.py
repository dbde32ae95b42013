"""The regularised modularity that approximates the likelihood of a sparse, stationary model."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from .arrays import Floats, check_count, check_labels
from .counts import transition_counts
from .likelihood import Values, transition_log_ratio
from .model import Chain, MarkovSBM, stationary_density
from .snapshots import Network


def edge_weights(model: MarkovSBM) -> tuple[float, float]:
    """What a new and a persistent edge weigh in the likelihood. Either may be negative."""
    model.require_interior()
    inside, across = model.inside, model.across
    chains = (inside.birth, inside.persistence, across.birth, across.persistence)
    new = transition_log_ratio(0, 1, *chains) + transition_log_ratio(1, 0, *chains)
    return float(new), float(transition_log_ratio(1, 1, *chains))


def weighted_graph(snapshots: Network, alpha: float, beta: float) -> sparse.csr_array[np.float64]:
    """`alpha` for each new edge and `beta` for each persistent one."""
    if not (math.isfinite(alpha) and math.isfinite(beta)):
        raise ValueError(f"the weights must be finite; got {alpha!r} and {beta!r}")
    counts = transition_counts(snapshots)
    return counts.pairs.matrix(alpha * counts.new + beta * counts.persistent)


def weight_rate(density: Values, persistence: Values, alpha: Values, beta: Values) -> Values:
    """The weight that a stationary pair gains in one step, on average."""
    return density * (alpha * (1 - persistence) + beta * persistence)


def resolution_from_rates(k: Values, p01: Values, q01: Values, total_rate: Values) -> Values:
    """The resolution, given the weight rates of one inside and `k - 1` across pairs together."""
    return k * ((p01 - q01) / total_rate)


def resolution(model: MarkovSBM, k: int) -> float:
    """The resolution at which modularity matches the likelihood, for `k` equal blocks."""
    check_count("k", k)
    alpha, beta = edge_weights(model)
    inside, across = (_rate(chain, alpha, beta) for chain in (model.inside, model.across))
    total = inside + (k - 1) * across
    if abs(total) <= 1e-12 * abs(inside):
        raise ValueError("the expected degrees vanish, so no resolution matches the likelihood")
    return float(resolution_from_rates(k, model.inside.birth, model.across.birth, total))


def expected_degrees(model: MarkovSBM, labels: ArrayLike, length: int) -> Floats:
    """Mean degrees under `edge_weights`: exact for stationary chains without node weights, and to
    leading order in the birth rates with them."""
    blocks = check_labels(labels, np.size(labels))
    theta = model.weights(len(blocks))
    own = np.bincount(blocks, theta)[blocks]
    alpha, beta = edge_weights(model)
    inside = (own - theta) * _rate(model.inside, alpha, beta)
    across = (theta.sum() - own) * _rate(model.across, alpha, beta)
    return np.asarray((check_count("length", length) - 1) * theta * (inside + across))


def modularity(weights: Any, labels: ArrayLike, gamma: float = 1) -> float:
    """The sum of `W_ij - gamma d_i d_j / 2m` over all `i, j` in one block, `i = j` included."""
    graph = sparse.coo_array(weights, dtype=np.float64)
    if graph.ndim != 2 or graph.shape[0] != graph.shape[1]:
        raise ValueError(f"weights must be a square matrix; got shape {graph.shape}")
    blocks = check_labels(labels, graph.shape[0])
    volumes = np.bincount(blocks[graph.row], graph.data)
    if volumes.sum() == 0:
        raise ValueError("modularity is undefined when the weights sum to 0")
    inside = graph.data[blocks[graph.row] == blocks[graph.col]].sum()
    return float(inside - gamma * (volumes @ volumes) / volumes.sum())


def _rate(chain: Chain, alpha: float, beta: float) -> float:
    density = stationary_density(np.array(chain.birth), chain.persistence)
    return float(weight_rate(density, chain.persistence, alpha, beta))
