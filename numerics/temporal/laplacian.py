"""Spectral clustering of new and persistent edges (Algorithm 17), and its signed variant."""

from __future__ import annotations

import numpy as np
from scipy import sparse

from .arrays import Floats, Integers, Seed, best_blocks, check_count
from .counts import transition_counts
from .embedding import extreme_eigenvectors, kmeans, unit_rows
from .likelihood import pair_log_ratios
from .model import MarkovSBM
from .snapshots import Network
from .weights import weighted_graph

RESTARTS = 20
SIGNED_ROUNDS = 10


def spectral(
    snapshots: Network, k: int, alpha: float = 1, beta: float = 1, *, seed: Seed = 0
) -> Integers:
    """Normalised spectral clustering of `weighted_graph`. A node of degree 0 gets the label -1."""
    if alpha < 0 or beta < 0:
        raise ValueError(
            f"the normalised Laplacian needs non-negative weights; got {alpha} and {beta}. "
            "signed_spectral allows any sign"
        )
    graph = weighted_graph(snapshots, alpha, beta)
    active = np.flatnonzero(graph.sum(axis=1))
    if check_count("k", k) > len(active):
        raise ValueError(f"only {len(active)} nodes have a positive degree, fewer than k = {k}")
    labels = np.full(graph.shape[0], -1)
    labels[active] = normalised_spectral(graph[active][:, active], k, np.random.default_rng(seed))
    return labels


def normalised_spectral(
    graph: sparse.csr_array[np.float64], k: int, rng: np.random.Generator, extra_degree: float = 0
) -> Integers:
    scale = (graph.sum(axis=1) + extra_degree)[:, None] ** -0.5
    _, vectors = extreme_eigenvectors(
        lambda block: np.asarray(scale * (graph @ (scale * block))), len(scale), k, rng, RESTARTS
    )
    return kmeans(unit_rows(vectors[:, -k:]), k, rng)


def signed_spectral(snapshots: Network, k: int, model: MarkovSBM, *, seed: Seed = 0) -> Integers:
    """For known parameters: split the centred log-likelihood ratios, then relabel by likelihood."""
    rng = np.random.default_rng(seed)
    scores = pair_log_ratios(transition_counts(snapshots), model)
    n = scores.pairs.n

    def centred(block: Floats) -> Floats:
        product = scores @ (block - block.mean(axis=0))
        return np.asarray(product - product.mean(axis=0))

    count = max(check_count("k", k, 1, n) - 1, 1)
    labels = kmeans(extreme_eigenvectors(centred, n, count, rng, 1)[1][:, -count:], k, rng)
    for _ in range(SIGNED_ROUNDS):
        labels = best_blocks(scores.by_block(labels, k), labels)
    return labels
