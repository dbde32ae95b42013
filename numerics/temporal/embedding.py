"""Extreme eigenvectors of a symmetric operator, and k-means on their rows."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from .arrays import Floats, Integers
from .scores import block_totals

Operator = Callable[[Floats], Floats]

KRYLOV_DEPTH = 12
SPARE_VECTORS = 2
RESIDUAL = 1e-6
# k-means finds its centres on at most this many rows, then assigns all of them.
KMEANS_ROWS = 4000
KMEANS_ROUNDS = 30


def extreme_eigenvectors(
    operator: Operator, n: int, count: int, rng: np.random.Generator, restarts: int = 0
) -> tuple[Floats, Floats]:
    """The `count` lowest and highest eigenpairs: values in rising order, vectors as columns.

    A block Krylov space gives both ends at once, for a fixed amount of work, and finds repeated
    eigenvalues, which equal blocks produce and single-vector Lanczos can miss. Each restart refines
    the highest ones, until they have converged.
    """
    width = count + SPARE_VECTORS
    ends = np.r_[:count, -count:0]
    if n <= 4 * width * KRYLOV_DEPTH:
        values, vectors = np.linalg.eigh(operator(np.eye(n)))
        return values[ends], vectors[:, ends]
    block = rng.standard_normal((n, width))
    basis = np.empty((width * KRYLOV_DEPTH, n))
    projected = np.zeros((len(basis), len(basis)))
    for remaining in range(restarts, -1, -1):
        for low in range(0, len(basis), width):
            high = low + width
            for _ in range(2):  # once leaves errors that grow with every block
                block = np.linalg.qr(block - basis[:low].T @ (basis[:low] @ block))[0]
            basis[low:high] = block.T
            block = operator(block)
            projected[:high, low:high] = basis[:high] @ block
        values, mixtures = np.linalg.eigh(projected, "U")
        block = basis.T @ mixtures[:, -width:]
        top, top_values = block[:, -count:], values[-count:]
        if not remaining or np.abs(operator(top) - top * top_values).max() < RESIDUAL / n**0.5:
            break
    return values[ends], basis.T @ mixtures[:, ends]


def unit_rows(points: Floats) -> Floats:
    lengths = np.linalg.norm(points, axis=1, keepdims=True)
    return np.asarray(points / np.where(lengths > 0, lengths, 1))


def kmeans(points: Floats, k: int, rng: np.random.Generator, tries: int = 5) -> Integers:
    some = points[rng.permutation(len(points))[:KMEANS_ROWS]]
    fits = [_lloyd(some, _spread_centres(some, k, rng)) for _ in range(tries)]
    centres = min(fits, key=lambda centres: _distances(some, centres).min(axis=1).sum())
    return np.asarray(_distances(points, centres).argmin(axis=1))


def _distances(points: Floats, centres: Floats) -> Floats:
    squares = (points**2).sum(axis=1)[:, None] + (centres**2).sum(axis=1)
    return np.asarray(np.maximum(squares - 2 * points @ centres.T, 0))


def _spread_centres(points: Floats, k: int, rng: np.random.Generator) -> Floats:
    """Greedy k-means++: of a few far-off points, take the one that covers the rest best."""
    chosen = [rng.integers(len(points))]
    nearest = _distances(points, points[chosen])[:, 0]
    for _ in range(k - 1):
        options = np.searchsorted(nearest.cumsum(), rng.random(4) * nearest.cumsum()[-1])
        covered = np.minimum(_distances(points, points[options]), nearest[:, None])
        best = covered.sum(axis=0).argmin()
        chosen.append(options[best])
        nearest = covered[:, best]
    return points[chosen]


def _lloyd(points: Floats, centres: Floats) -> Floats:
    for _ in range(KMEANS_ROUNDS):
        labels = _distances(points, centres).argmin(axis=1)
        sizes = np.bincount(labels, minlength=len(centres))[:, None]
        means = block_totals(points, labels, len(centres)) / np.maximum(sizes, 1)
        before, centres = centres, np.where(sizes > 0, means, centres)
        if np.array_equal(before, centres):
            break
    return centres
