"""The inputs of the encoder: the normalised graph and features, and their corruption."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ..networks import adjacency_of

Array = NDArray[np.floating[Any]]
Matrix = Any
"""A NumPy array or a SciPy sparse array."""
Seed = int | np.random.Generator | None

# Above this share of non-zero entries, a dense product is faster than a sparse one.
_SPARSE_SHARE = 0.1


def is_sparse(matrix: Matrix) -> bool:
    return sparse.issparse(matrix)


def real_matrix(name: str, value: Any) -> Matrix:
    """A float64 copy, sparse if the input is."""
    matrix: Matrix = value if is_sparse(value) else np.asarray(value)
    if matrix.dtype.kind not in "biuf":
        raise ValueError(f"{name} must be an array of real numbers, not of {matrix.dtype}")
    if matrix.ndim != 2 or 0 in matrix.shape:
        raise ValueError(f"{name} must be a non-empty matrix, but has the shape {matrix.shape}")
    matrix = matrix.astype(np.float64)
    if is_sparse(matrix):
        matrix = sparse.csr_array(matrix)
    if not np.isfinite(matrix.data if is_sparse(matrix) else matrix).all():
        raise ValueError(f"{name} holds NaN or infinite entries")
    return matrix


def normalize_adjacency(adjacency: Any) -> Matrix:
    """D^(-1/2) (A + I) D^(-1/2), sparse. An edge given in one direction counts in both."""
    graph: Matrix = sparse.csr_array(real_matrix("adjacency", adjacency_of(adjacency)))
    if graph.shape[0] != graph.shape[1]:
        raise ValueError(f"adjacency must be square, but has the shape {graph.shape}")
    if graph.min() < 0:
        raise ValueError("adjacency holds negative weights")
    graph = graph.maximum(graph.T) + sparse.eye_array(graph.shape[0])
    scale = sparse.diags_array(graph.sum(axis=1) ** -0.5)
    return sparse.csr_array(scale @ graph @ scale)


def normalize_features(features: Any) -> Matrix:
    """Counts get rows that sum to 1; measurements get standardised columns.

    Counts are non-negative and at least half zero, like a bag of words. Dividing measurements by
    their row sum would lose their size, and let an offset or the largest unit drown the rest.
    """
    matrix = real_matrix("features", features)
    share = (matrix != 0).sum() / (matrix.shape[0] * matrix.shape[1])
    if matrix.min() >= 0 and share <= 0.5:
        matrix = sparse.csr_array(matrix)
        if matrix.sum(axis=0).max() > matrix.sum() / 2:  # such as an income beside categories
            matrix = matrix @ _dividing_by(matrix.max(axis=0).toarray().ravel())
        matrix = _dividing_by(matrix.sum(axis=1)) @ matrix
        return matrix.sorted_indices() if share <= _SPARSE_SHARE else matrix.toarray()
    if share <= _SPARSE_SHARE:  # centring would fill the matrix in
        matrix = sparse.csr_array(matrix)
        return matrix / np.sqrt(matrix.power(2).sum() / matrix.shape[0])
    matrix = matrix.toarray() if is_sparse(matrix) else matrix
    varies = np.ptp(matrix, axis=0) > 0
    if not varies.any():  # centring would leave nothing to propagate
        return np.ones_like(matrix) / matrix.shape[1]
    spread = np.where(varies, matrix.std(axis=0), np.inf)
    return (matrix - matrix.mean(axis=0)) / (spread * np.sqrt(matrix.shape[1]))


def _dividing_by(sizes: Array) -> Matrix:
    return sparse.diags_array(1 / np.where(sizes > 0, sizes, 1))


def mask_columns(features: Matrix, share: float, *, seed: Seed = 0) -> Matrix:
    """A copy in which a random `share` of the columns, rounded down, is zero."""
    columns = features.shape[1]
    kept = np.random.default_rng(seed).permutation(columns) >= int(share * columns)
    if not is_sparse(features):
        return features * kept
    masked = features.tocsr(copy=True)
    masked.data *= kept[masked.indices]
    masked.eliminate_zeros()
    return masked


def with_corruption(graph: Matrix, order: NDArray[np.integer[Any]]) -> Matrix:
    """The 2N x N operator that maps X to `graph @ X` above `graph @ X[order]`.

    Moving the permutation into the graph lets both groups share one product X W.
    """
    corrupted = sparse.csr_array(
        (graph.data, order.astype(graph.indices.dtype)[graph.indices], graph.indptr), graph.shape
    )
    return sparse.vstack([graph, corrupted], format="csr")


def global_embedding(graph: Matrix, local: Array, hops: int = 5) -> Array:
    """GGD's output H + graph^hops H."""
    spread = local
    for _ in range(hops):
        spread = graph @ spread
    return local + spread
