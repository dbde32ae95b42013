"""The sufficient statistics of the model: how often each pair made each transition."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from .arrays import Floats, Integers
from .model import Chain, MarkovSBM
from .snapshots import Network, Pairs, Snapshots, as_snapshots


@dataclass(frozen=True, eq=False)
class Counts:
    """One entry for each of `pairs`; every other pair was absent throughout.

    `counts.pairs.matrix(counts.new)` is the sparse matrix of new edges, and likewise the rest.
    """

    pairs: Pairs
    steps: int
    """The number of snapshots, less one."""
    first: Floats
    new: Floats
    vanished: Floats
    persistent: Floats

    @property
    def absent(self) -> Floats:
        return self.steps - self.new - self.vanished - self.persistent


def transition_counts(snapshots: Network) -> Counts:
    network = as_snapshots(snapshots)
    pair, time, steps = network.pair, network.time, len(network) - 1
    continues = np.zeros(len(time), dtype=bool)
    continues[1:] = (np.diff(pair) == 0) & (np.diff(time) == 1)
    first, last, persistent, spells = (
        np.bincount(pair[chosen], minlength=len(network.pairs)).astype(float)
        for chosen in (time == 0, time == steps, continues, ~continues)
    )
    return Counts(network.pairs, steps, first, spells - first, spells - last, persistent)


def running_counts(network: Snapshots) -> Iterator[Counts]:
    """The counts after each snapshot. Each item is overwritten by the next."""
    first, new, vanished, persistent = np.zeros((4, len(network.pairs)))
    joined = np.zeros(len(network.pairs), dtype=bool)
    before = np.zeros(0, dtype=np.int64)
    for t, now in enumerate(network.present()):
        stayed = now[joined[now]]
        (new if t else first)[now[~joined[now]]] += 1
        persistent[stayed] += 1
        vanished[before] += 1
        vanished[stayed] -= 1
        joined[before] = False
        joined[now] = True
        before = now
        yield Counts(network.pairs, t, first, new, vanished, persistent)


def pooled_model(counts: Counts, labels: Integers, smoothing: float) -> MarkovSBM:
    """Rates pooled over the pairs inside blocks and over the rest, with pseudo-counts."""
    same = labels[counts.pairs.i] == labels[counts.pairs.j]
    sizes = np.bincount(labels)
    inside = float(sizes @ (sizes - 1)) / 2

    def rate(hits: float, trials: float) -> float:
        if trials + smoothing == 0:
            raise ValueError("a rate has no observations; pass a positive smoothing")
        return float((hits + smoothing) / (trials + 2 * smoothing))

    def chain(chosen: Floats, pairs: float) -> Chain:
        stayed = chosen @ counts.persistent
        from_edge = float(stayed + chosen @ counts.vanished)
        return Chain(
            rate(float(chosen @ counts.first), pairs),
            rate(float(chosen @ counts.new), pairs * counts.steps - from_edge),
            rate(float(stayed), from_edge),
        )

    across = len(labels) * (len(labels) - 1) / 2 - inside
    return MarkovSBM(chain(same.astype(float), inside), chain(1.0 - same, across))
