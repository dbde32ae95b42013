"""Belief propagation on a Potts model, in O(K) a message.

The weight of a labelling y is exp(sum_i field[i, y_i] + sum_p coupling[p] [ends of p agree]).
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from .graphs import UNKNOWN, Floats, Graph, Integers

STRONGEST = 30.0
"""Couplings are cut off here, where 1 + (e^J - 1) q still has digits for a negative J."""
NEWTON_WORK = 400_000
"""Nodes times Newton steps in a sweep. A large graph takes its steps over several sweeps."""


@dataclass(frozen=True)
class Pairs:
    """The coupled pairs. Arc p runs along pair p, and arc p + len(ends) runs back."""

    ends: Integers
    nodes: int

    @cached_property
    def senders(self) -> Integers:
        return self.ends.T.ravel()

    @cached_property
    def receivers(self) -> Integers:
        return self.ends[:, ::-1].T.ravel()

    @cached_property
    def inbox(self) -> Graph:
        """Sums, for each node, over the arcs that reach it."""
        arcs = self.ends.size
        entries = np.ones(arcs), (self.receivers, np.arange(arcs))
        return sparse.csr_array(entries, shape=(self.nodes, arcs))


def opposite(on_arcs: Any) -> Any:
    half = len(on_arcs) // 2
    return np.concatenate([on_arcs[half:], on_arcs[:half]])


def arc_gains(coupling: Floats) -> Floats:
    """e^J - 1 for each arc, as a column."""
    return np.tile(np.expm1(np.clip(coupling, -STRONGEST, STRONGEST)), 2)[:, None]


def row_sums(table: Floats) -> Floats:
    """As a column. For short rows a product is many times faster than a reduction."""
    return (table @ np.ones(table.shape[1], table.dtype))[:, None]


def _softmax(scores: Floats) -> Floats:
    weights = np.exp(scores - scores.max(axis=1, keepdims=True))
    return np.asarray(weights / row_sums(weights))


def clamp(field: Floats, labels: Integers) -> Floats:
    """The field that forbids each labelled node every other label."""
    allowed = (labels[:, None] == np.arange(field.shape[1])) | (labels[:, None] == UNKNOWN)
    return np.where(allowed, field, -np.inf)


@dataclass(frozen=True)
class NullModel:
    """The coupling -strength k_i k_j between nodes that share no edge, as a mean field."""

    degrees: Floats
    strength: float
    near: Graph
    """Holds k_j at (i, j) if j is i or a neighbour of i."""

    def balance(
        self, volumes: Floats, respond: Callable[[Floats], tuple[Floats, Floats]]
    ) -> Floats:
        """The labels' total degrees that reproduce themselves through the field.

        `respond` gives the totals that the nodes choose in a field, and their variances. All nodes
        answer at once, so plain damping oscillates on dense graphs. These are Newton steps, cut
        off where they would move a typical node's field by one nat.
        """
        for _ in range(min(20, 1 + NEWTON_WORK // len(self.degrees))):
            target, variance = respond(volumes)
            move = (target - volumes) / (1 + 2 * self.strength * variance)
            reach = self.strength * self.degrees.mean() * np.abs(move).max()
            volumes = volumes + move / max(1, reach)
            if reach < 0.05:
                break
        return volumes

    def beliefs(self, scores: Floats, volumes: Floats, earlier: Floats) -> tuple[Floats, Floats]:
        """The beliefs under the mean field, and the labels' total degrees."""
        pull = self.strength * self.degrees[:, None]
        scores = scores + pull * (self.near @ earlier)

        def respond(totals: Floats) -> tuple[Floats, Floats]:
            trial = _softmax(scores - pull * totals)
            return self.degrees @ trial, self.degrees**2 @ (trial * (1 - trial))

        volumes = self.balance(volumes, respond)
        return _softmax(scores - pull * volumes), volumes


@dataclass(frozen=True)
class Beliefs:
    nodes: Floats
    """Each node's marginal, or its normalised max-marginal."""
    agreement: Floats
    """For each pair, the probability that its ends agree. Only sum-product gives it a meaning."""
    messages: Floats
    converged: bool

    @property
    def labels(self) -> Integers:
        best: Integers = self.nodes.argmax(axis=1)
        return best


def _best_of_others(cavity: Floats) -> Floats:
    second, first = np.hsplit(np.partition(cavity, -2, axis=1)[:, -2:], 2)
    return np.where(cavity == first, second, first)


def propagate(
    pairs: Pairs,
    coupling: Floats,
    field: Floats,
    *,
    maximise: bool = False,
    null: NullModel | None = None,
    messages: Floats | None = None,
    sweeps: int = 200,
    tolerance: float = 1e-4,
) -> Beliefs:
    """Sum-product, or max-product, from the given messages. Both are exact on a forest."""
    gains = arc_gains(coupling)
    messages = np.ones((len(gains), field.shape[1])) if messages is None else messages.copy()
    heard = pairs.inbox @ np.log(messages)
    beliefs = damped = _softmax(field + heard)
    if null:
        beliefs, volumes = null.beliefs(field + heard, null.degrees @ beliefs, damped)
    change = np.inf
    for _ in range(sweeps):
        cavity = _cavity(pairs, beliefs, messages)
        if maximise and field.shape[1] > 1:
            sent = np.maximum((1 + gains) * cavity, _best_of_others(cavity))
        else:
            sent = np.multiply(gains, cavity, out=cavity)
            sent += 1
        # Damping by one half, in the log domain. Fresh tables would cost as much as the arithmetic.
        sent *= messages
        np.sqrt(sent, out=messages)
        before, heard = heard, pairs.inbox @ np.log(messages, out=sent)
        change = np.abs(heard - before).max()
        if null:
            damped = damped + 0.3 * (beliefs - damped)
            beliefs, volumes = null.beliefs(field + heard, volumes, damped)
            change = max(change, np.abs(beliefs - damped).max())
        else:
            beliefs = _softmax(field + heard)
        if change < tolerance:
            break
    cavity = _cavity(pairs, beliefs, messages)
    overlap = row_sums(cavity * opposite(cavity))
    agreement = (1 + gains) * overlap / (1 + gains * overlap)
    return Beliefs(beliefs, agreement[: len(coupling), 0], messages, bool(change < tolerance))


def _cavity(pairs: Pairs, beliefs: Floats, messages: Floats) -> Floats:
    """What each arc's sender believes without the receiver's message."""
    cavity, half = beliefs.take(pairs.senders, axis=0), len(pairs.ends)
    cavity[:half] /= messages[half:]
    cavity[half:] /= messages[:half]
    cavity /= row_sums(cavity)
    return cavity
