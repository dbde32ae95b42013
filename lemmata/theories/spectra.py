"""Eigenvalues, singular values, ranks, pseudo-inverses, rows and columns."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ..core import ONE, TRUE, Term, apply, num
from ..core.entries import MatrixOperation, Rule, Shape
from ..kernel import build
from ..kernel.ground import TooLarge
from ..kernel.loops import UNDEFINED
from ..kernel.matrices import Identity, Lowered, Matrix, matrix, multiply, scalar, square, whole
from ._later import later

_LARGEST = 10
"""The largest matrix whose eigenvalues are computed."""


def _ground(op: str, value: Matrix) -> Term:
    if value.rows > _LARGEST:
        raise TooLarge(f"eigenvalues are computed for at most {_LARGEST} rows")
    return Term(op, value.entries, value.rows)


def _listed(op: str, value: Matrix) -> list[Term]:
    node = _ground(op, value)
    return [Term("entry", (node,), k) for k in range(value.rows)]


def _eigenvalues(value: Lowered) -> list[Term]:
    if isinstance(value, Identity):
        value = value.sized(1)
    return _listed("spectrum", square(value, "take eigenvalues"))


def _adjoint(value: Matrix) -> Matrix:
    return value.transposed().map(lambda x: x if x.op == "num" else apply("conj", x))


def _gram(value: Lowered) -> Matrix:
    """The smaller of the two."""
    a = matrix(value)
    return matrix(multiply([_adjoint(a), a] if a.columns <= a.rows else [a, _adjoint(a)]))


def _singular_values(value: Lowered) -> list[Term]:
    return _listed("singular_values", _gram(value))


def _pick(options: Sequence[Term], position: Lowered) -> Term:
    """The option at a position that counts from 1, and that may still be a variable."""
    k = scalar(position, "a position")
    tests = [build.compare("eq", k, num(n)) for n in range(1, len(options) + 1)]
    if k.op == "num":
        return options[tests.index(TRUE)] if TRUE in tests else UNDEFINED
    return Term("cases", sum(zip(tests, options, strict=True), ()))


def _column(value: Lowered, position: Lowered) -> Matrix:
    a = matrix(value)
    rows = (a.entries[i * a.columns : (i + 1) * a.columns] for i in range(a.rows))
    return Matrix(a.rows, 1, tuple(_pick(row, position) for row in rows))


def _stacked(value: Lowered) -> Matrix:
    entries = matrix(value).transposed().entries
    return Matrix(len(entries), 1, entries)


def _pseudo_inverse(value: Lowered) -> Lowered:
    a = matrix(value)
    factors = [whole("gram_inverse", _gram(a)), _adjoint(a)]
    return multiply(factors if a.columns <= a.rows else factors[::-1])


def _condition_number(value: Lowered) -> Term:
    values = _singular_values(value)
    return build.div(values[0], values[-1])


def _shorter(shape: Shape) -> Term | None:
    rows, columns = shape
    return rows if rows == columns else rows and columns and apply("min", rows, columns)


def _number(name: str, title: str, lower: Rule, **fields: Any) -> MatrixOperation:
    signature = "matrix scalar -> scalar" if "extent" in fields else "matrix -> scalar"
    return MatrixOperation(name, title=title, signature=signature, lower=lower, **fields)


def _mp_spectrum(mp: Any, a: Any) -> list[Any]:
    return sorted((mp.re(z) for z in mp.eig(a)[0]), reverse=True)


def _mp_function(mp: Any, a: Any, function: Rule) -> Any:
    values, vectors = mp.eigh(a)
    return vectors * mp.diag([function(x) for x in values]) * vectors.H


def _mp_inverse(mp: Any, gram: Any) -> Any:
    floor = mp.mnorm(gram) * mp.sqrt(mp.eps)
    return _mp_function(mp, gram, lambda x: 1 / x if x > floor else 0)


def _on_numbers(name: str, rule: str, mpmath: Rule | None, cost: int = 12) -> MatrixOperation:
    return MatrixOperation(name, ball=later(f"_eigenvalues.{rule}"), mpmath=mpmath, cost=cost)


ENTRIES = [
    _number(
        "largest_eigenvalue",
        "an eigenvalue",
        lambda a: _eigenvalues(a)[0],
        symbol=r"\lambda_{\max}(#1)",
    ),
    _number(
        "smallest_eigenvalue",
        "an eigenvalue",
        lambda a: _eigenvalues(a)[-1],
        symbol=r"\lambda_{\min}(#1)",
    ),
    _number(
        "eigenvalue",
        "an eigenvalue, counted from the largest",
        lambda a, k: _pick(_eigenvalues(matrix(a)), k),
        symbol=r"\lambda_{#2}(#1)",
        extent=lambda shape: shape[0],
    ),
    _number(
        "rising_eigenvalue",
        "an eigenvalue, counted from the smallest",
        lambda a, k: _pick(_eigenvalues(matrix(a))[::-1], k),
        symbol=r"\lambda_{#2}(#1)",
        extent=lambda shape: shape[0],
    ),
    _number(
        "largest_singular_value",
        "a singular value",
        lambda a: _singular_values(a)[0],
        symbol=r"\sigma_{\max}(#1)",
    ),
    _number(
        "smallest_singular_value",
        "a singular value",
        lambda a: _singular_values(a)[-1],
        symbol=r"\sigma_{\min}(#1)",
    ),
    _number(
        "singular_value",
        "a singular value",
        lambda a, k: _pick(_singular_values(a), k),
        symbol=r"\sigma_{#2}(#1)",
        extent=_shorter,
    ),
    _number(
        "nuclear_norm", "a norm", lambda a: build.add(_singular_values(a)), symbol=r"\|#1\|_{*}"
    ),
    _number(
        "spectral_radius",
        "a spectral radius",
        lambda a: _ground("radius", square(a, "take eigenvalues")),
        symbol=r"\rho(#1)",
    ),
    _number("condition_number", "a condition number", _condition_number, symbol=r"\kappa(#1)"),
    _number(
        "rank",
        "a rank",
        lambda a: _ground("gram_rank", _gram(a)),
        symbol=r"\operatorname{rank}(#1)",
    ),
    MatrixOperation(
        "vec",
        symbol=r"\operatorname{vec}(#1)",
        signature="matrix -> vector",
        shape=lambda a: (a[0] and a[1] and a[0] * a[1], ONE),
        lower=_stacked,
    ),
    MatrixOperation(
        "pseudo_inverse",
        symbol=r"#1^\dagger",
        signature="matrix -> matrix",
        shape=lambda a: (a[1], a[0]),
        lower=_pseudo_inverse,
    ),
    MatrixOperation(
        "column",
        symbol="#1_{:,#2}",
        signature="matrix scalar -> vector",
        shape=lambda a: (a[0], ONE),
        lower=_column,
        extent=lambda shape: shape[1],
    ),
    MatrixOperation(
        "row",
        symbol="#1_{#2,:}",
        signature="matrix scalar -> any",
        shape=lambda a: (ONE, a[1]),
        lower=lambda a, k: _column(matrix(a).transposed(), k).transposed(),
        extent=lambda shape: shape[0],
    ),
    # These stand only in ground terms.
    _on_numbers("spectrum", "spectrum", _mp_spectrum),
    _on_numbers(
        "singular_values",
        "singular_values",
        lambda mp, gram: [mp.sqrt(abs(x)) for x in _mp_spectrum(mp, gram)],
    ),
    _on_numbers("radius", "radius", lambda mp, a: max(map(abs, mp.eig(a)[0]))),
    _on_numbers("gram_rank", "rank", None, cost=1),
    _on_numbers("gram_inverse", "pseudo_inverse", _mp_inverse, cost=2),
    _on_numbers("matrix_sqrt", "square_root", lambda mp, a: mp.sqrtm(a), cost=20),
    _on_numbers("matrix_radical", "radical", lambda mp, a: _mp_function(mp, a, mp.sqrt), cost=20),
    _on_numbers("matrix_log", "logarithm", lambda mp, a: _mp_function(mp, a, mp.log), cost=20),
    _on_numbers("matrix_power", "power", None, cost=20),
]
