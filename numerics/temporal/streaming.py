"""Online likelihood clustering, with known (Algorithm 15) or estimated (16) parameters."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Floats, Integers, Seed, best_blocks, check_count, check_labels
from .counts import pooled_model, running_counts
from .laplacian import normalised_spectral
from .likelihood import pair_log_ratios
from .model import MarkovSBM
from .snapshots import Network, as_snapshots

SETTLED_FRACTION = 0.02
PSEUDO_COUNT = 0.5


@dataclass(frozen=True, eq=False)
class OnlineResult:
    history: Integers
    """The labels after each snapshot; the first row is the start."""
    model: MarkovSBM
    """The parameters that the last step used."""
    k: int

    @property
    def labels(self) -> Integers:
        return np.asarray(self.history[-1])

    @property
    def moved(self) -> Floats:
        """The fraction of nodes that changed block at each step."""
        return np.asarray((self.history[1:] != self.history[:-1]).mean(axis=1))

    @property
    def converged(self) -> bool:
        """Whether the last step moved at most 2% of the nodes and left no block empty."""
        return bool(self.moved[-1] <= SETTLED_FRACTION and len(np.unique(self.labels)) == self.k)


def online(
    snapshots: Network,
    k: int,
    model: MarkovSBM | None = None,
    *,
    start: ArrayLike | None = None,
    seed: Seed = 0,
) -> OnlineResult:
    """After each snapshot, move all nodes at once to their likeliest block.

    Without `model`, the parameters are estimated at each step from the labels of the step before.
    Without `start`, the first labels come from spectral clustering of the first snapshot. A poor
    start can stall at chance: look at `converged`.
    """
    network = as_snapshots(snapshots)
    check_count("k", k, 1, network.n)
    check_count("the number of snapshots", len(network), 2)
    if start is None:
        graph = network[0]
        mean_degree = graph.nnz / network.n
        start = normalised_spectral(graph, k, np.random.default_rng(seed), mean_degree or 1)
    history = [check_labels(start, network.n, k)]
    steps = running_counts(network)
    next(steps)
    for counts in steps:
        labels = history[-1]
        used = model or pooled_model(counts, labels, PSEUDO_COUNT)
        history.append(best_blocks(pair_log_ratios(counts, used).by_block(labels, k), labels))
    return OnlineResult(np.array(history), used, k)
