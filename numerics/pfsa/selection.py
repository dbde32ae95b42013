"""Step 3 of GenESeSS, and the choice among candidate graphs by BIC."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from .derivatives import candidate_graphs
from .streams import UNDEFINED, Floats, Integers, contexts, entropy, normalised, table_of, walk

_MAX_CONTEXTS = 4096
_MAX_CELLS = 2**22
_MAX_MERGING_WORK = 2**25
_MAX_BURN_IN = 64
_START_TRIAL = 1000
_MAX_STARTS = 8


@dataclass(frozen=True)
class Fit:
    """A complete graph, and how often each state saw each symbol of the target."""

    graph: Integers
    counts: Integers
    start: int = 0

    @cached_property
    def bits(self) -> float:
        return code_length(self.counts)


def code_length(counts: Integers) -> float:
    """The Bayesian information criterion, in bits, of predicting each column from the row."""
    return float(_row_bits(counts, counts.sum()).sum())


def _surprise(counts: NDArray[np.intp]) -> Floats:
    return np.asarray(counts.sum(axis=-1) * entropy(normalised(counts)))


def _row_bits(counts: Integers, total: int) -> Floats:
    """Half of log n for each free probability, on top of the negative log-likelihood.

    With a large alphabet it can be cheaper to name the few symbols that occur, and pay for those.
    """
    price, alphabet = np.log2(total) / 2, counts.shape[-1]
    seen = np.count_nonzero(counts, axis=-1)
    dense, sparse = (alphabet - 1) * price, seen * (price + np.log2(alphabet))
    return np.asarray(_surprise(counts) + np.minimum(dense, sparse))


def best_fit(source: Integers, target: Integers, epsilon: float) -> Fit:
    """The best of the GenESeSS variants and the graphs of the last few symbols, states merged."""
    if not 0 < epsilon < 1:
        raise ValueError(f"epsilon must lie strictly between 0 and 1, not {epsilon}")
    shape = int(source.max()) + 1, int(target.max()) + 1
    # Until a graph has synchronised with the stream, its state means nothing.
    burn_in = max(1, min(_MAX_BURN_IN, len(source) // 50))
    fits = [min(_last_symbols(source, target, shape, burn_in), key=lambda fit: fit.bits)]
    graphs = {
        g.tobytes(): g for g in candidate_graphs(source, target, shape, epsilon) if len(g) > 1
    }
    fits += [_count(_completed(g), source, target, shape[1], burn_in) for g in graphs.values()]
    return min((*fits, *map(_merged, fits)), key=lambda fit: (round(fit.bits, 6), len(fit.graph)))


def _last_symbols(
    source: Integers, target: Integers, shape: tuple[int, int], burn_in: int
) -> Iterator[Fit]:
    alphabet, deepest = shape[0], 0
    most = min(_MAX_CONTEXTS, _MAX_CELLS // max(shape), len(source))
    while alphabet > 1 and alphabet ** (deepest + 1) <= most:
        deepest += 1
    states = contexts(source, alphabet, deepest)
    counts = table_of(states[burn_in:], target[burn_in:], (alphabet**deepest, shape[1]))
    for depth in range(deepest + 1):
        size = alphabet**depth
        graph = (np.arange(size)[:, None] * alphabet + np.arange(alphabet)) % size
        yield Fit(graph, counts.reshape(-1, size, shape[1]).sum(axis=0))


def _completed(graph: Integers) -> Integers:
    """On an unseen transition, restart in the state to which that symbol most often leads."""
    usual = [np.bincount(column[column != UNDEFINED], minlength=1).argmax() for column in graph.T]
    return np.where(graph == UNDEFINED, usual, graph)


def _count(graph: Integers, source: Integers, target: Integers, alphabet: int, burn_in: int) -> Fit:
    def fit(start: int, length: int) -> Fit:
        states = walk(graph, source[:length], start)
        return Fit(
            graph, table_of(states[burn_in:], target[burn_in:length], (len(graph), alphabet)), start
        )

    # A graph without a reset word never forgets where it started.
    start = min(range(min(len(graph), _MAX_STARTS)), key=lambda k: fit(k, _START_TRIAL).bits)
    return fit(start, len(source))


def _merged(fit: Fit) -> Fit:
    """Pool states that predict alike, then part again those whose successors differ."""
    seen = np.asarray(fit.counts.any(axis=1))
    if np.count_nonzero(seen) * fit.counts.size > _MAX_MERGING_WORK:
        return fit
    classes = _alike(fit.counts)
    while True:
        # A state that was never visited says nothing about those that lead to it.
        successors = np.where(seen[fit.graph], classes[fit.graph], UNDEFINED)
        signatures = np.column_stack([classes, successors * seen[:, None]])
        _, members, finer = np.unique(signatures, axis=0, return_index=True, return_inverse=True)
        if len(members) == len(np.unique(classes)):
            break
        classes = finer
    counts = np.zeros((len(members), fit.counts.shape[1]), dtype=np.intp)
    np.add.at(counts, finer, fit.counts)
    return Fit(finer[fit.graph[members]], counts, int(finer[fit.start]))


def _alike(counts: Integers) -> Integers:
    """Classes of rows, such that joining its class shortens each row's code. Empty rows get -1."""
    total, sizes = counts.sum(), counts.sum(axis=1)
    classes = np.full(len(counts), UNDEFINED)
    pools, pool_bits, used = np.zeros_like(counts), np.zeros(len(counts)), 0
    for row in np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]:
        joined = _row_bits(pools[: used + 1] + counts[row], total)
        classes[row] = best = np.argmin(joined - pool_bits[: used + 1])
        pools[best] += counts[row]
        pool_bits[best] = joined[best]
        used += int(best == used)
    return classes
