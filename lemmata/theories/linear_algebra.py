"""Operations on whole vectors and matrices."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from flint import acb, acb_mat, arb, arb_mat, fmpq_mat

from ..core import ONE, ZERO, Term, apply
from ..core.entries import (
    MatrixOperation,
    Shape,
)
from ..kernel.build import add, mul
from ..kernel.matrices import Lowered, Matrix, combine, matrix, square
from ..kernel.numbers import (
    Undefined,
    Unknown,
    Value,
    is_nonnegative,
    settle,
    sign,
)
from ._later import later

if TYPE_CHECKING:
    from ..kernel.proof.case import Case


def _trace(value: Lowered) -> Term:
    whole = square(value, "take the trace")
    return add(whole.entries[:: whole.rows + 1])


def _determinant(value: Lowered) -> Term:
    whole = square(value, "take the determinant")
    return whole.entries[0] if whole.rows == 1 else Term("det", whole.entries, whole.rows)


def _diagonal(value: Lowered) -> Matrix:
    whole = matrix(value)
    if whole.is_vector:
        size = len(whole.entries)
        return Matrix.of(size, size, lambda i, j: whole.entries[i] if i == j else ZERO)
    return Matrix(whole.rows, 1, square(whole, "take the diagonal").entries[:: whole.rows + 1])


def _kronecker(left: Lowered, right: Lowered) -> Matrix:
    a, b = matrix(left), matrix(right)
    return Matrix.of(
        a.rows * b.rows,
        a.columns * b.columns,
        lambda i, j: mul((a.at(i // b.rows, j // b.columns), b.at(i % b.rows, j % b.columns))),
    )


def from_rows(size: int, entries: tuple[Value, ...]) -> Any:
    kinds = set(map(type, entries))
    kind = acb_mat if acb in kinds else arb_mat if arb in kinds else fmpq_mat
    return kind(size, size, list(entries))


def _inverse(size: int, *entries: Value) -> Any:
    matrix = from_rows(size, entries)
    try:
        return matrix.inv()
    except ZeroDivisionError:
        raise (Undefined if type(matrix) is fmpq_mat else Unknown) from None


def _exponential(size: int, *entries: Value) -> Any:
    matrix = from_rows(size, entries)
    return (arb_mat(matrix) if type(matrix) is fmpq_mat else matrix).exp()


def _is_definite(shape: tuple[int, bool], *entries: Value) -> bool:
    """For a Hermitian matrix, the signs of the characteristic polynomial's coefficients tell."""
    size, strict = shape
    coefficients = (-from_rows(size, entries)).charpoly().coeffs()
    coefficients = [c.real if type(c) is acb else c for c in coefficients]
    return all(sign(c) > 0 if strict else is_nonnegative(c) for c in coefficients)


def _change_of_determinant(case: Case, term: Term, change: Term) -> Term | None:
    """Jacobi's formula, which needs the inverse."""
    is_regular = case.is_nonzero(case.form(term))
    return term * apply("trace", term.args[0] ** -1 * change) if is_regular else None


def _kronecker_shape(*shapes: Shape) -> Shape:
    return None, ONE if all(columns == ONE for _, columns in shapes) else None


ENTRIES = [
    MatrixOperation(
        "trace",
        title="a trace",
        words="tr Tr trace Trace",
        signature="matrix -> scalar",
        needs_square=True,
        lower=_trace,
        normal_form=lambda a: a.trace(),
        is_multilinear=True,
        sympy="Trace",
    ),
    MatrixOperation(
        "det",
        title="a determinant",
        words="det Det",
        signature="matrix -> scalar",
        needs_square=True,
        lower=_determinant,
        ball=lambda size, *entries: settle(from_rows(size, entries).det()),
        is_holomorphic=True,
        mpmath="det",
        normal_form=lambda a: a.determinant(),
        differential=_change_of_determinant,
        sympy="Determinant",
    ),
    MatrixOperation(
        "diag",
        words="diag Diag",
        shape=lambda a: (a[0], a[0] if a[1] == ONE else ONE),
        lower=_diagonal,
    ),
    MatrixOperation(
        "hadamard",
        infix=r"\odot \circ",
        arity=2,
        signature="same -> same",
        shape=lambda *shapes: next((s for s in shapes if None not in s), shapes[0]),
        lower=lambda *values: combine(values, lambda *parts: mul(parts), "multiply"),
        sympy="HadamardProduct",
    ),
    MatrixOperation(
        "kron",
        infix=r"\otimes",
        arity=2,
        shape=_kronecker_shape,
        lower=_kronecker,
        sympy="KroneckerProduct",
    ),
    # These stand only in ground terms, for powers, exponentials, orders and norms.
    MatrixOperation("inverse", ball=_inverse, is_holomorphic=True, mpmath="inverse"),
    MatrixOperation("matrix_exp", ball=_exponential, is_holomorphic=True, mpmath="expm"),
    MatrixOperation("definite", ball=_is_definite),
    MatrixOperation(
        "spectral_norm",
        ball=lambda *gram: settle(later("_eigenvalues.singular_values")(*gram)[0]),
        cost=12,
        mpmath=lambda mp, gram: mp.sqrt(max(mp.eigh(gram, eigvals_only=True))),
    ),
]
