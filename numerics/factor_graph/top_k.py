"""Sum-product for thousands of labels: each node keeps its best few, and the rest share a value.

Scores are logarithms of the ratio to that shared background, so a label that is not kept has 0.
Memory is O(arcs * keep), and a sweep takes O(arcs * keep^2).
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from .graphs import UNKNOWN, Floats, Graph, Integers
from .potts import NullModel, Pairs, arc_gains, row_sums

CERTAIN = 200.0
"""The score of a clamped label. No coupling can offset it."""
BLOCK = 1 << 14
"""Arcs handled at once, so that their tables stay in the cache."""


@dataclass(frozen=True)
class SparseBeliefs:
    kept: Integers
    """Each node's labels, padded with -1."""
    scores: Floats
    communities: int

    @property
    def labels(self) -> Integers:
        """The best label, or -1 where none stands out from the background."""
        best = np.arange(len(self.kept)), self.scores.argmax(axis=1)
        return np.where(self.scores[best] > 0, self.kept[best], UNKNOWN)

    def dense(self) -> Floats:
        excess, background = _excess(self.scores, self.communities)
        table = np.repeat(background, self.communities, axis=1)
        np.add.at(table, (np.arange(len(table))[:, None], self.kept), excess)
        return table


def _excess(scores: Floats, communities: int) -> tuple[Floats, Floats]:
    """By how much each kept label's probability exceeds the background's, and the latter."""
    ratios = np.expm1(np.minimum(scores, 2 * CERTAIN))
    background = 1 / (communities + row_sums(ratios))
    return ratios * background, background


def largest(table: Any, keep: int) -> tuple[Integers, Floats]:
    """The columns and values of the largest stored entries in each row."""
    lengths = np.diff(table.indptr)
    rows = np.flatnonzero(lengths)
    starts, values = table.indptr[rows], table.data.copy()
    kept, scores = np.full((len(lengths), keep), UNKNOWN, np.int32), np.zeros((len(lengths), keep))
    for rank in range(keep if rows.size else 0):
        tops = np.flatnonzero(values == np.maximum.reduceat(values, starts).repeat(lengths[rows]))
        left = lengths[rows] > rank
        best = tops[np.searchsorted(tops, starts[left])]
        kept[rows[left], rank], scores[rows[left], rank] = table.indices[best], values[best]
        values[best] = -np.inf
    return kept, scores


def _one_label(labels: Integers, score: float, keep: int) -> tuple[Integers, Floats]:
    kept = np.full((len(labels), keep), UNKNOWN, np.int32)
    kept[:, 0] = labels
    return kept, np.where(kept == UNKNOWN, 0.0, score)


def propagate_sparse(
    pairs: Pairs,
    coupling: Floats,
    labels: Integers,
    communities: int,
    *,
    keep: int = 4,
    field: "Graph | None" = None,
    null: NullModel | None = None,
    start: Integers | None = None,
    sweeps: int = 10,
    tolerance: float = 0.0,
) -> SparseBeliefs:
    """Marginals with the known `labels` clamped: those of `propagate` if every label is kept.

    `field` is a sparse table of nodes by labels, and `start` a first guess at all labels. The null
    model acts between all nodes, neighbours included, and takes a label that a node has not kept to
    be of average size. The sweeps end once less than the share `tolerance` of best labels change.
    """
    order = pairs.inbox.indices  # arcs by receiver
    place = np.empty_like(order)
    place[order] = np.arange(len(order))
    back = np.roll(place, len(coupling))[order]
    senders, receivers = pairs.senders[order], pairs.receivers[order]
    gains = arc_gains(coupling)[order]
    identity = sparse.eye_array(communities, format="csr")
    known = labels != UNKNOWN
    clamped = _one_label(labels[known], CERTAIN, keep)
    kept, scores = _one_label(labels if start is None else start, np.log1p(communities), keep)
    kept[known], scores[known] = clamped
    spoken, messages = kept, np.zeros((len(order), keep))
    volumes = _volumes(kept, scores, communities, null.degrees)[0] if null else np.zeros(0)

    for _ in range(sweeps):
        sent = np.empty_like(messages)
        for first in range(0, len(order), BLOCK):
            arcs = slice(first, first + BLOCK)
            mine, cavity = kept.take(senders[arcs], axis=0), scores.take(senders[arcs], axis=0)
            theirs, heard = spoken.take(receivers[arcs], axis=0), messages.take(back[arcs], axis=0)
            cavity -= np.einsum("ab,acb->ac", heard, mine[:, :, None] == theirs[:, None, :])
            excess, background = _excess(cavity, communities)
            sent[arcs] = np.log1p(gains[arcs] * excess / (1 + gains[arcs] * background))
        spoken, messages = kept, sent
        columns = spoken.clip(0).take(senders, axis=0).ravel()
        entries = messages.ravel(), columns, pairs.inbox.indptr * keep
        # The product adds up the entries of each label without sorting them.
        totals = sparse.csr_array(entries, shape=(pairs.nodes, communities)) @ identity
        if field is not None:
            totals = totals + field
        if null:
            pull = null.strength * null.degrees.repeat(np.diff(totals.indptr))
            totals.data -= pull * volumes[totals.indices]
        kept, scores = largest(totals, keep)
        kept[known], scores[known] = clamped
        if null:
            pull = np.where(kept == UNKNOWN, 0, null.strength * null.degrees[:, None])
            pull[known] = 0
            scores, volumes = _balanced(null, kept, scores, pull, volumes, communities)
        if np.mean(kept[:, 0] != spoken[:, 0]) < tolerance:
            break
    return SparseBeliefs(kept, scores, communities)


def _balanced(
    null: NullModel, kept: Integers, scores: Floats, pull: Floats, old: Floats, communities: int
) -> tuple[Floats, Floats]:
    """Replace the field of the `old` volumes, which the scores include, by a consistent one."""

    def shifted(volumes: Floats) -> Floats:
        return scores - pull * (volumes - old)[kept]

    new = null.balance(old, lambda tried: _volumes(kept, shifted(tried), communities, null.degrees))
    return shifted(new), new


def _volumes(
    kept: Integers, scores: Floats, communities: int, degrees: Floats
) -> tuple[Floats, Floats]:
    """Each label's total degree, counted from that of the average label, and its variance."""
    excess, columns = _excess(scores, communities)[0].clip(0), kept.clip(0).ravel()
    mass = degrees[:, None] * excess
    total = np.bincount(columns, mass.ravel(), communities)
    variance = np.bincount(columns, (mass * degrees[:, None] * (1 - excess)).ravel(), communities)
    return total - total.mean(), variance.astype(float)
