"""Operations on the values of a square matrix, which arrive listed by row after their size."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from flint import acb, acb_mat, arb, arb_mat, fmpq_mat

from .numbers import Undefined, Unknown, Value, is_nonnegative, real, settle, sign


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


def _is_definite(shape: tuple[int, bool], *entries: Value) -> bool:
    """For a symmetric matrix, the signs of the characteristic polynomial's coefficients tell."""
    size, strict = shape
    coefficients = (-_matrix(size, tuple(map(real, entries)))).charpoly().coeffs()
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
    "entry": lambda where, matrix: settle(matrix[where]),
    "definite": _is_definite,
    "spectral_norm": _spectral_norm,
}
