"""A temporal network, stored as the pairs that ever met and the times at which they did."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from ..networks import adjacency_of, is_networkx, node_order
from .arrays import Floats, Integers, check_count

Network = Iterable[Any]
"""`Snapshots`, or any sequence of NetworkX graphs or of adjacency matrices, sparse or dense."""
NEARLY_COMPLETE = 0.8
"""The share of joined pairs past which the structure of a weighted network lies in its weights."""


@dataclass(frozen=True, eq=False)
class Pairs:
    """Distinct pairs `i < j` of `n` nodes, in lexicographic order."""

    n: int
    i: Integers
    j: Integers

    def __len__(self) -> int:
        return len(self.i)

    def matrix(self, values: ArrayLike) -> sparse.csr_array[np.float64]:
        """The symmetric matrix that has one value for each pair."""
        upper = self.upper(values)
        return sparse.csr_array(upper + upper.T)

    def upper(self, values: ArrayLike) -> sparse.csr_array[np.float64]:
        data = np.asarray(values, dtype=np.float64)
        return sparse.csr_array((data, self.j, self._row_starts), shape=(self.n, self.n))

    def block_sums(self, layers: Sequence[Floats], labels: Integers, k: int) -> Floats:
        """For each layer, node and block: the sum over the node's pairs with the block."""
        sums = np.zeros((len(layers), self.n * k))
        for node, other in ((self.i, self.j), (self.j, self.i)):
            cells = node * k + labels[other]
            sums += [np.bincount(cells, values, self.n * k) for values in layers]
        return sums.reshape(-1, self.n, k)

    def among(self, nodes: NDArray[np.bool_]) -> tuple[Pairs, NDArray[np.bool_]]:
        """The pairs of the chosen nodes, renumbered, and which of all the pairs they are."""
        kept, number = nodes[self.i] & nodes[self.j], np.cumsum(nodes) - 1
        return Pairs(int(nodes.sum()), number[self.i[kept]], number[self.j[kept]]), kept

    def degrees(self, values: Floats) -> Floats:
        sums = np.bincount(self.i, values, self.n) + np.bincount(self.j, values, self.n)
        return sums.astype(float)

    @cached_property
    def _row_starts(self) -> Integers:
        return np.searchsorted(self.i, np.arange(self.n + 1))


class Snapshots(Sequence["sparse.csr_array[np.float64]"]):
    """A sequence of undirected simple graphs; each item is a symmetric 0/1 sparse matrix.

    Made by `from_contacts`, `as_snapshots` or a sampler. Record `r` says that the pair numbered
    `pair[r]` in `pairs` is joined in snapshot `time[r]`; records are sorted by pair, then time.
    """

    def __init__(self, n: int, length: int, time: Integers, i: Integers, j: Integers) -> None:
        if n * n * length >= 2**63:
            raise ValueError(f"{n} nodes and {length} snapshots are too many; renumber the nodes")
        self.n, self._length = n, length
        codes = np.sort(((np.minimum(i, j) * n + np.maximum(i, j)) * length + time)[i != j])
        keys, self.time = np.divmod(codes[np.diff(codes, prepend=-1) > 0], length)
        opens = np.diff(keys, prepend=-1) > 0
        self.pair = np.cumsum(opens) - 1
        self.pairs = Pairs(n, *np.divmod(keys[opens], n))

    def __len__(self) -> int:
        return self._length

    def __repr__(self) -> str:
        return f"<{len(self)} snapshots of {self.n} nodes, {len(self.time)} edge records>"

    @overload
    def __getitem__(self, index: int) -> sparse.csr_array[np.float64]: ...
    @overload
    def __getitem__(self, index: slice) -> Snapshots: ...
    def __getitem__(self, index: int | slice) -> sparse.csr_array[np.float64] | Snapshots:
        if not isinstance(index, slice):
            present = self._by_time[range(len(self))[index]]
            edges = Pairs(self.n, self.pairs.i[present], self.pairs.j[present])
            return edges.matrix(np.ones(len(present)))
        parts = self._by_time[index]
        if not parts:
            raise ValueError("the slice holds no snapshot")
        time = np.repeat(np.arange(len(parts)), [len(part) for part in parts])
        present = np.concatenate(parts)
        return Snapshots(self.n, len(parts), time, self.pairs.i[present], self.pairs.j[present])

    def present(self) -> Iterator[Integers]:
        """For each snapshot in turn, the numbers of the pairs that are joined."""
        return iter(self._by_time)

    @cached_property
    def _by_time(self) -> list[Integers]:
        ends = np.cumsum(np.bincount(self.time, minlength=len(self)))
        return np.split(self.pair[np.argsort(self.time, kind="stable")], ends[:-1])


def as_snapshots(snapshots: Network) -> Snapshots:
    """Read adjacency matrices. A positive entry, in either direction, is an edge; loops are not."""
    if isinstance(snapshots, Snapshots):
        return snapshots
    if sparse.issparse(snapshots) or is_networkx(snapshots) or not isinstance(snapshots, Iterable):
        raise ValueError("snapshots must be a sequence of matrices; for one graph, pass [graph]")
    listed = list(snapshots)
    nodes = node_order(*filter(is_networkx, listed))
    n, rows, columns, weights = 0, [], [], []
    for t, snapshot in enumerate(adjacency_of(item, nodes) for item in listed):
        matrix: Any = snapshot if sparse.issparse(snapshot) else np.asarray(snapshot)
        if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1] or not matrix.shape[0]:
            raise ValueError(
                f"snapshots must be a sequence of square matrices; item {t} has shape "
                f"{matrix.shape}"
            )
        if t and matrix.shape[0] != n:
            raise ValueError(f"snapshot {t} has {matrix.shape[0]} nodes, but snapshot 0 has {n}")
        n = matrix.shape[0]
        i, j, values = _entries(matrix)
        if values.dtype.kind not in "biuf" or not (np.isfinite(values) & (values >= 0)).all():
            raise ValueError(f"snapshot {t} has an entry that is negative or not a finite number")
        rows.append(i[values > 0])
        columns.append(j[values > 0])
        weights.append(values[values > 0])
    if not rows:
        raise ValueError("there are no snapshots")
    time = np.repeat(np.arange(len(rows)), [len(row) for row in rows])
    i, j = (np.concatenate(ends, dtype=np.int64) for ends in (rows, columns))
    network = Snapshots(n, len(rows), time, i, j)
    is_dense = len(network.time) > NEARLY_COMPLETE * len(rows) * n * (n - 1) / 2
    if is_dense and len(np.unique(np.concatenate(weights)[i != j])) > 1:
        raise ValueError(
            "nearly every pair has a positive weight, and weights are ignored, so nearly every "
            "pair would be an edge: choose a threshold, and pass `weights > threshold`"
        )
    return network


def _entries(matrix: Any) -> tuple[Any, Any, Any]:
    if isinstance(matrix, np.ndarray):
        i, j = np.nonzero(matrix)
        return i, j, matrix[i, j]
    if matrix.format in ("csr", "csc"):
        # Contact data has thousands of tiny snapshots, for which `tocoo` would take most of the
        # time. Direction is ignored, so the two formats can be read alike.
        lengths = matrix.indptr[1:] - matrix.indptr[:-1]
        return np.repeat(np.arange(len(lengths)), lengths), matrix.indices, matrix.data
    entries = matrix.tocoo()
    return entries.row, entries.col, entries.data


def from_contacts(
    contacts: ArrayLike, n: int | None = None, *, window: float | None = None
) -> Snapshots:
    """Snapshots from rows `(time, i, j)`, in any order, with nodes numbered from 0.

    Each distinct time is one snapshot, so times without a contact are skipped. With `window`,
    time is instead cut into intervals of that length, and empty ones are kept.
    """
    table = np.asarray(contacts)
    if table.ndim != 2 or table.shape[1] != 3 or not len(table):
        raise ValueError(f"contacts must be rows (time, i, j); got shape {table.shape}")
    if table.dtype.kind not in "iuf" or not np.isfinite(table).all():
        raise ValueError("contacts must hold finite numbers only")
    nodes = table[:, 1:].astype(np.int64)
    if (nodes != table[:, 1:]).any() or nodes.min() < 0:
        raise ValueError("the nodes of a contact must be non-negative integers")
    needed = int(nodes.max()) + 1
    if window is None:
        time = np.unique(table[:, 0], return_inverse=True)[1]
    elif window > 0:
        time = ((table[:, 0] - table[:, 0].min()) // window).astype(np.int64)
    else:
        raise ValueError(f"window must be positive; got {window!r}")
    n = needed if n is None else check_count("n", n, needed)
    return Snapshots(n, int(time.max()) + 1, time, nodes[:, 0], nodes[:, 1])
