"""Labels that change: one MAP step, with the previous estimate as a noisy oracle."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Floats, Integers, best_blocks, check_count, check_labels, check_laws
from .counts import transition_counts
from .likelihood import Values, pair_log_ratios
from .model import MarkovSBM
from .scores import PairScores, block_totals

# Rounding in the running sums must not count as an improvement, or the ascent could cycle.
SMALLEST_GAIN = 1e-9


def match_reward(k: Values, error_rate: Values) -> Floats:
    """The log-odds in favour of the oracle's label, if its errors spread evenly over `k` blocks."""
    if not np.all(np.asarray(k) >= 2):
        raise ValueError("an oracle can only err if there are at least 2 blocks")
    if not np.all((np.asarray(error_rate) > 0) & (np.asarray(error_rate) < 1)):
        raise ValueError("error_rate must lie strictly between 0 and 1")
    return np.asarray(np.log((k - 1) * (1 - error_rate)) - np.log(error_rate))


@dataclass(frozen=True, eq=False)
class Oracle:
    """What earlier labels say of each node: log-probabilities of the blocks, up to a constant."""

    log_weights: Floats

    @classmethod
    def uniform(cls, labels: ArrayLike, k: int, error_rate: float) -> Oracle:
        said = check_labels(labels, np.size(labels), check_count("k", k, 2))
        return cls(match_reward(k, error_rate) * np.eye(k)[said])

    @classmethod
    def confused(
        cls, labels: ArrayLike, confusion: ArrayLike, prior: ArrayLike | None = None
    ) -> Oracle:
        """`confusion[b, a]` is the chance that the oracle says `a` of a node in block `b`."""
        k = len(np.atleast_1d(confusion))
        joint = check_laws("confusion", confusion, (k, k)).T
        if prior is not None:
            joint = joint * check_laws("prior", prior, (k,))
        weights = joint[check_labels(labels, np.size(labels), k)]
        if not weights.any(axis=1).all():
            raise ValueError("the oracle gave a label that has probability 0 in every block")
        with np.errstate(divide="ignore"):
            return cls(np.log(weights))


def step_scores(before: Any, after: Any, model: MarkovSBM) -> PairScores:
    """Each pair's log-likelihood ratio for the step between two adjacency matrices."""
    return pair_log_ratios(transition_counts([before, after]), model, initial=False)


def map_objective(scores: PairScores, oracle: Oracle, labels: ArrayLike) -> float:
    """Twice the log-posterior of the labels, up to a constant."""
    blocks = check_labels(labels, *_sizes(scores, oracle))
    reward = oracle.log_weights[np.arange(len(blocks)), blocks].sum()
    return scores.within_blocks(blocks) + 2 * float(reward)


def map_labels(scores: PairScores, oracle: Oracle) -> Integers:
    """From the oracle's best guess, move one node at a time until no move raises the posterior."""
    _, k = _sizes(scores, oracle)
    labels = oracle.log_weights.argmax(axis=1)
    graph = scores.pairs.matrix(scores.values)
    moved = True
    while moved:
        moved = False
        totals = block_totals(scores.right, labels, k)
        wanted = best_blocks(scores.by_block(labels, k) + oracle.log_weights, labels)
        for node in np.flatnonzero(wanted != labels):
            row = slice(graph.indptr[node], graph.indptr[node + 1])
            own = labels[node]
            gains = np.bincount(labels[graph.indices[row]], graph.data[row], k)
            gains = gains + totals @ scores.left[node] + oracle.log_weights[node]
            gains[own] -= scores.excluded_diagonal[node]
            if gains.max() > gains[own] + SMALLEST_GAIN:
                labels[node] = gains.argmax()
                totals[own] -= scores.right[node]
                totals[labels[node]] += scores.right[node]
                moved = True
    return np.asarray(labels)


def _sizes(scores: PairScores, oracle: Oracle) -> tuple[int, int]:
    n, k = oracle.log_weights.shape
    if n != scores.pairs.n:
        raise ValueError(f"the oracle labels {n} nodes, but the graphs have {scores.pairs.n}")
    return n, k
