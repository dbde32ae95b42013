"""Operations on the values of a square matrix, which arrive listed by row after their size."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from flint import acb, acb_mat, arb, arb_mat, fmpq_mat

from .numbers import Undefined, Unknown, Unsupported, Value, is_nonnegative, settle, sign


def _matrix(size: int, entries: tuple[Value, ...]) -> Any:
    kinds = set(map(type, entries))
    kind = acb_mat if acb in kinds else arb_mat if arb in kinds else fmpq_mat
    return kind(size, size, list(entries))


def _inverse(size: int, *entries: Value) -> Any:
    matrix = _matrix(size, entries)
    try:
        return matrix.inv()
    except ZeroDivisionError:
        raise (Undefined if type(matrix) is fmpq_mat else Unknown) from None


def _exponential(size: int, *entries: Value) -> Any:
    matrix = _matrix(size, entries)
    return (arb_mat(matrix) if type(matrix) is fmpq_mat else matrix).exp()


def _square_root(size: int, *entries: Value) -> Any:
    """Of a semidefinite matrix: the polynomial in it that takes each eigenvalue to its root."""
    matrix = _matrix(size, entries)
    is_symmetric = type(matrix) is fmpq_mat and matrix == matrix.transpose()
    if not (is_symmetric and _is_definite((size, False), *entries)):
        raise Unsupported("the square root of a matrix that is not plainly semidefinite")
    eigenvalues = [root.real for root, _ in matrix.charpoly().complex_roots()]
    matrix, total = arb_mat(matrix), arb_mat(size, size)
    for k, own in enumerate(eigenvalues):
        part = arb_mat(size, size) + own.nonnegative_part().sqrt()
        for other in eigenvalues[:k] + eigenvalues[k + 1 :]:
            part = part * (matrix - other) / (own - other)
        total += part
    return total


def _is_definite(shape: tuple[int, bool], *entries: Value) -> bool:
    """For a Hermitian matrix, the signs of the characteristic polynomial's coefficients tell."""
    size, strict = shape
    coefficients = (-_matrix(size, entries)).charpoly().coeffs()
    coefficients = [c.real if type(c) is acb else c for c in coefficients]
    return all(sign(c) > 0 if strict else is_nonnegative(c) for c in coefficients)


def _spectral_norm(size: int, *gram: Value) -> Value:
    """The square root of the largest eigenvalue of a Gram matrix."""
    matrix = _matrix(size, gram)
    if type(matrix) is not fmpq_mat:
        raise Unknown
    largest = arb(0)
    for root, _ in matrix.charpoly().complex_roots():
        largest = largest.max(root.real)
    return settle(largest.nonnegative_part().sqrt())


MATRIX_RULES: dict[str, Callable[..., Value]] = {
    "det": lambda size, *entries: settle(_matrix(size, entries).det()),
    "inverse": _inverse,
    "matrix_exp": _exponential,
    "matrix_sqrt": _square_root,
    "entry": lambda where, matrix: settle(matrix[where]),
    "definite": _is_definite,
    "spectral_norm": _spectral_norm,
}
