"""Symmetric matrices of pair scores that are never stored densely."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .arrays import Floats, Integers
from .snapshots import Pairs


@dataclass(frozen=True, eq=False)
class PairScores:
    """`left @ right.T` for all pairs, plus `values` on `pairs`, with a zero diagonal."""

    pairs: Pairs
    values: Floats
    left: Floats
    right: Floats

    def __matmul__(self, vectors: Floats) -> Floats:
        upper = self.pairs.upper(self.values)
        own = (self.excluded_diagonal * vectors.T).T
        product = upper @ vectors + upper.T @ vectors + self.left @ (self.right.T @ vectors) - own
        return np.asarray(product)

    @cached_property
    def excluded_diagonal(self) -> Floats:
        return np.asarray(np.einsum("ir,ir->i", self.left, self.right))

    def toarray(self) -> Floats:
        return self @ np.eye(self.pairs.n)

    def by_block(self, labels: Integers, k: int) -> Floats:
        """For each node and block, the node's total score with the other members of the block."""
        sums: Floats = self.pairs.block_sums([self.values], labels, k)[0]
        sums += self.left @ block_totals(self.right, labels, k).T
        sums[np.arange(len(labels)), labels] -= self.excluded_diagonal
        return sums

    def within_blocks(self, labels: Integers) -> float:
        """The sum over ordered pairs of distinct nodes that share a label."""
        names, labels = np.unique(labels, return_inverse=True)
        left, right = (block_totals(side, labels, len(names)) for side in (self.left, self.right))
        met = self.values[labels[self.pairs.i] == labels[self.pairs.j]].sum()
        return float(2 * met + (left * right).sum() - self.excluded_diagonal.sum())


def block_totals(rows: Floats, labels: Integers, k: int) -> Floats:
    """The sum of the rows of each block."""
    return np.stack([np.bincount(labels, column, k) for column in rows.T], axis=1).astype(float)


def factored_logs(theta: Floats, terms: list[tuple[float, float]]) -> tuple[Floats, Floats]:
    """Factors of the matrix `sum(weight * log(1 + rate * theta_i * theta_j))`, off its diagonal.

    Among nodes with `|rate| theta^2 <= 1/2` the logarithm's series separates i from j and gains a
    bit with each term. Each remaining node is a hub and gets a row and a column of its own.
    """

    def exact(product: Floats) -> Floats:
        return np.asarray(sum(weight * np.log1p(rate * product) for weight, rate in terms))

    n = len(theta)
    if np.ptp(theta) == 0:
        return np.ones((n, 1)), exact(theta**2)[:, None]
    reach = max(abs(rate) for _, rate in terms)
    light = reach * theta**2 <= 0.5
    ratio = reach * np.max(theta**2, where=light, initial=0)
    orders = np.arange(1, 2 + (math.ceil(-53 / math.log2(ratio)) if ratio else 0))
    coefficients = -sum(w * (-rate / reach) ** orders for w, rate in terms) / orders
    powers = (np.sqrt(reach) * theta * light)[:, None] ** orders
    is_hub = np.arange(n)[:, None] == np.flatnonzero(~light)
    columns = exact(np.outer(theta, theta[~light]) * ~is_hub)
    return (
        np.hstack([powers, is_hub, columns * light[:, None]]),
        np.hstack([powers * coefficients, columns, is_hub]),
    )
