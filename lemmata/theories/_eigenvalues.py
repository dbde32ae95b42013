"""Enclosures of the eigenvalues of a matrix of numbers, and of what is made from them."""

from __future__ import annotations

from collections.abc import Callable
from itertools import combinations
from typing import Any

from flint import acb, acb_mat, arb, arb_mat, fmpq, fmpq_mat, fmpq_poly

from ..kernel.numbers import Undefined, Unknown, Unsupported, Value, ball, exact_root, settle
from ..kernel.operations import evaluate
from .linear_algebra import from_rows

_LONGEST_EXACT = 300
"""In bits. Beyond it, roots that nearly coincide take long to tell apart."""


def _rows(matrix: Any) -> list[list[Value]]:
    rows: list[list[Value]] = matrix.tolist()
    return rows


def _is_hermitian(matrix: Any) -> bool:
    """For balls: whether it is so as far as they can tell."""
    if type(matrix) is fmpq_mat:
        return bool(matrix == matrix.transpose())
    return bool(acb_mat(matrix).overlaps(acb_mat(matrix).transpose().conjugate()))


def _roots(polynomial: Any) -> list[Value]:
    """With their multiplicities. The rational ones are exact, so that a tie is seen as one."""
    found = []
    for factor, times in polynomial.factor()[1]:
        if factor.degree() == 1:
            found += [fmpq(-factor[0]) / factor[1]] * times
        else:
            found += [settle(root) for root, _ in factor.complex_roots()] * times
    return found


def _eigenvalues(matrix: Any) -> list[Value]:
    """An eigenvalue is given as a real ball only if it is real."""
    rows = _rows(matrix)
    if all(rows[i][j] == 0 for i in range(len(rows)) for j in range(i)):
        return [settle(row[i]) for i, row in enumerate(rows)]
    is_hermitian = _is_hermitian(matrix)
    if type(matrix) is fmpq_mat:
        is_short = max(x.height_bits() for x in matrix.entries()) < _LONGEST_EXACT
        if is_short or not is_hermitian:
            return _roots(matrix.charpoly())
    try:
        found = acb_mat(matrix).eig(multiple=True)
    except ValueError:
        raise Unknown from None
    if is_hermitian:
        return [z.real for z in found]

    def is_real(k: int) -> bool:
        """A real matrix has the conjugate too, and there is no other ball for it to lie in."""
        mirror = found[k].conjugate()
        return [j for j, z in enumerate(found) if z.overlaps(mirror)] == [k]

    is_of_reals = type(matrix) is not acb_mat
    return [z.real if is_of_reals and is_real(k) else z for k, z in enumerate(found)]


def _descending(values: list[Value]) -> list[Value]:
    """Sorted by exchanges, which enclose the k-th largest also where balls overlap."""
    values = list(values)
    for i, j in combinations(range(len(values)), 2):
        a, b = values[i], values[j]
        if b >= a:
            values[i], values[j] = b, a
        elif not a >= b:
            values[i], values[j] = ball(a).max(ball(b)), ball(a).min(ball(b))
    return values


def spectrum(size: int, *entries: Value) -> list[Value]:
    """The eigenvalues, largest first. They have no order unless all are real."""
    found = _eigenvalues(from_rows(size, entries))
    if unreal := [z for z in found if type(z) is acb]:
        raise Undefined if any(z.imag != 0 for z in unreal) else Unknown
    return _descending(found)


def singular_values(size: int, *gram: Value) -> list[Value]:
    roots = ((x, exact_root(x, 2)) for x in spectrum(size, *gram))
    return [ball(x).nonnegative_part().sqrt() if root is None else root for x, root in roots]


def radius(size: int, *entries: Value) -> Value:
    return settle(_descending([abs(z) for z in _eigenvalues(from_rows(size, entries))])[0])


def _exact(size: int, entries: tuple[Value, ...]) -> Any:
    matrix = from_rows(size, entries)
    if type(matrix) is not fmpq_mat:
        raise Unknown
    return matrix


def rank(size: int, *gram: Value) -> Value:
    if from_rows(size, gram).det() != 0:
        return fmpq(size)
    return fmpq(_exact(size, gram).rank())


def pseudo_inverse(size: int, *gram: Value) -> Any:
    """Of a Hermitian matrix G, whose range the columns of C span: C (C^T G C)^-1 C^T."""
    if (matrix := from_rows(size, gram)).det() != 0:
        try:
            return matrix.inv()
        except ZeroDivisionError:
            raise Unknown from None
    reduced, count = _exact(size, gram).rref()
    if not count:
        return matrix
    basis = fmpq_mat(_rows(reduced)[:count])
    return basis.transpose() * (basis * matrix * basis.transpose()).inv() * basis


def _distinct(matrix: Any) -> list[Value]:
    """The eigenvalues of a diagonalisable matrix, each once."""
    if type(matrix) is fmpq_mat:
        minimal = fmpq_poly(matrix.minpoly())
        if minimal.gcd(minimal.derivative()).degree() > 0:
            raise Unsupported("a function of a matrix that cannot be diagonalised")
        if max(x.height_bits() for x in matrix.entries()) < _LONGEST_EXACT:
            return _roots(minimal)
    found = _eigenvalues(matrix)
    if not all(a != b for a, b in combinations(found, 2)):
        raise Unknown
    return found


def _function(matrix: Any, rule: Callable[[Value], Value], what: str) -> Any:
    """The polynomial in the matrix that takes each eigenvalue to its image."""
    rows, size = _rows(matrix), matrix.nrows()
    is_diagonal = all(rows[i][j] == 0 for i in range(size) for j in range(size) if i != j)
    points = [settle(rows[k][k]) for k in range(size)] if is_diagonal else _distinct(matrix)
    if any(type(x) is acb or x < 0 for x in points):
        if size > 1:
            raise Unsupported(f"{what} of a matrix that is not plainly semidefinite")
        raise Undefined
    images = list(map(rule, points))
    if is_diagonal:
        cells = (images[i] if i == j else fmpq(0) for i in range(size) for j in range(size))
        return from_rows(size, tuple(cells))
    if type(matrix) is fmpq_mat and arb in map(type, (*points, *images)):
        matrix = arb_mat(matrix)
    unit = type(matrix)(size, size, [int(i == j) for i in range(size) for j in range(size)])
    total = unit * 0
    for k, own in enumerate(points):
        part = unit * images[k]
        for other in points[:k] + points[k + 1 :]:
            part = part * (matrix - unit * other) * (1 / (own - other))
        total += part
    return total


def _hermitian(size: int, entries: tuple[Value, ...], what: str) -> Any:
    matrix = from_rows(size, entries)
    if not _is_hermitian(matrix):
        raise Unsupported(f"{what} of a matrix could be meant entry by entry, or not")
    return matrix


def square_root(size: int, *entries: Value) -> Any:
    matrix = from_rows(size, entries)
    return _function(matrix, lambda x: evaluate("sqrt", [x], False), "the square root")


def radical(size: int, *entries: Value) -> Any:
    _hermitian(size, entries, "sqrt")
    return square_root(size, *entries)


def logarithm(size: int, *entries: Value) -> Any:
    matrix = _hermitian(size, entries, "log")
    return _function(matrix, lambda x: evaluate("log", [x], False), "the logarithm")


def power(size: int, *entries: Value) -> Any:
    *cells, exponent = entries
    matrix = from_rows(size, tuple(cells))
    return _function(matrix, lambda x: evaluate("pow", [x, exponent], False), "a real power")
