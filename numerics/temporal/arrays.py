"""Array types, and the checks on arguments that several algorithms share."""

from __future__ import annotations

from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Seed = int | np.random.Generator | None


def check_count(name: str, value: int, low: int = 1, high: int | None = None) -> int:
    if not isinstance(value, Integral) or value < low or (high is not None and value > high):
        allowed = f"at least {low}" if high is None else f"from {low} to {high}"
        raise ValueError(f"{name} must be an integer, {allowed}; got {value!r}")
    return int(value)


def check_labels(labels: ArrayLike, n: int, k: int | None = None) -> Integers:
    """One block number for each of `n` nodes, below `k` if that is given."""
    array = np.asarray(labels)
    if array.shape != (n,):
        raise ValueError(f"expected one label for each of {n} nodes; got shape {array.shape}")
    if array.dtype.kind not in "iub":
        raise ValueError(f"labels must be integers; got {array.dtype}")
    if array.min() < 0 or (k is not None and array.max() >= k):
        allowed = "non-negative" if k is None else f"from 0 to {k - 1}"
        raise ValueError(f"labels must be {allowed}; got {array.min()} to {array.max()}")
    return array.astype(np.int64)


def check_laws(name: str, value: ArrayLike, shape: tuple[int, ...]) -> Floats:
    """An array whose last axis holds probability distributions."""
    array = np.asarray(value, dtype=float)
    if array.shape != shape:
        raise ValueError(f"{name} must have shape {shape}; got {array.shape}")
    if not ((array >= 0).all() and np.allclose(array.sum(axis=-1), 1)):
        raise ValueError(f"{name} must hold probabilities that sum to 1 along its last axis")
    return array


def check_choice(name: str, value: str, *choices: str) -> None:
    if value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}; got {value!r}")


def best_blocks(scores: Floats, labels: Integers) -> Integers:
    """Each row's best column. A node stays where it is unless another block is strictly better."""
    own = scores[np.arange(len(labels)), labels]
    return np.where(scores.max(axis=1) > own, scores.argmax(axis=1), labels)


def accuracy(truth: ArrayLike, labels: ArrayLike) -> float:
    """The fraction of nodes that are right under the best one-to-one matching of blocks."""
    from scipy.optimize import linear_sum_assignment  # slow to import, and seldom needed

    if np.shape(truth) != np.shape(labels) or not np.size(truth):
        raise ValueError(f"cannot compare labels of shapes {np.shape(truth)}, {np.shape(labels)}")
    rows, columns = (np.unique(np.ravel(z), return_inverse=True)[1] for z in (truth, labels))
    table = np.zeros((rows.max() + 1, columns.max() + 1))
    np.add.at(table, (rows, columns), 1)
    return float(table[linear_sum_assignment(table, maximize=True)].sum() / len(rows))
