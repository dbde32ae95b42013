"""Known labels and pairwise constraints, and the removal of redundant and conflicting ones."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
from scipy.sparse.csgraph import connected_components

from .graphs import UNKNOWN, Integers, as_labels, as_pairs, graph_of

Kind = Literal["label", "must-link", "cannot-link"]


class Dropped(NamedTuple):
    kind: Kind
    nodes: tuple[int, ...]
    reason: Literal["implied", "conflict"]


@dataclass(frozen=True)
class Priors:
    labels: Integers
    must_link: Integers
    cannot_link: Integers
    dropped: tuple[Dropped, ...] = ()

    def broken(self, labels: Integers) -> Integers:
        """The pairs whose constraint a partition breaks."""
        apart, together = (
            np.not_equal(*labels[self.must_link.T]),
            np.equal(*labels[self.cannot_link.T]),
        )
        return np.vstack([self.must_link[apart], self.cannot_link[together]])


def clean_priors(
    labels: Any, must_link: Any = (), cannot_link: Any = (), *, trust_labels: bool = False
) -> Priors:
    """Drop the constraints that the labels imply, and all priors that contradict each other.

    Must-links and equal labels join nodes into classes. A class that holds two labels or a
    cannot-link loses all its priors, as in the paper. With `trust_labels`, no label is dropped,
    and a wrong constraint costs only the constraints that it is chained to.
    """
    nodes = np.size(labels)
    known = as_labels(labels, nodes)
    must = np.unique(as_pairs(must_link, nodes, "must_link"), axis=0)
    cannot = np.unique(as_pairs(cannot_link, nodes, "cannot_link"), axis=0)
    labelled = np.flatnonzero(known != UNKNOWN)
    _, first, group = np.unique(known[labelled], return_index=True, return_inverse=True)
    equal_labels = np.column_stack([labelled, labelled[first[group]]])
    joins = must if trust_labels else np.vstack([must, equal_labels])
    count, classes = connected_components(graph_of(joins, nodes))

    lowest, highest = np.full(count, known.max(initial=0)), np.full(count, UNKNOWN)
    np.minimum.at(lowest, classes[labelled], known[labelled])
    np.maximum.at(highest, classes[labelled], known[labelled])
    # Classes with the same one label are one community, whether or not they were joined above.
    community = np.where(lowest == highest, highest, UNKNOWN - np.arange(count))[classes]
    broken = community[cannot[:, 0]] == community[cannot[:, 1]]
    conflicts = np.union1d(np.flatnonzero(lowest < highest), classes[cannot[broken]])
    in_conflict = np.isin(classes, conflicts)

    lost = labelled[:0] if trust_labels else labelled[in_conflict[labelled]]
    known[lost] = UNKNOWN
    dropped = [Dropped("label", (int(node),), "conflict") for node in lost]

    def keep(kind: Kind, pairs: Integers, conflicting: Any) -> Integers:
        needless = (known[pairs] != UNKNOWN).all(axis=1) | (pairs[:, 0] == pairs[:, 1])
        for at in np.flatnonzero(conflicting | needless):
            ends = tuple(pairs[at].tolist())
            dropped.append(Dropped(kind, ends, "conflict" if conflicting[at] else "implied"))
        kept: Integers = pairs[~(conflicting | needless)]
        return kept

    must = keep("must-link", must, in_conflict[must[:, 0]])
    return Priors(known, must, keep("cannot-link", cannot, broken), tuple(dropped))
