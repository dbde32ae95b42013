"""Ground terms on whole arrays of points, in floating point. It steers; it never decides.

A condition is 1 or 0, and NaN stands for a value that is undefined.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import Any

import numpy as np

from ...core import FUNCTIONS, Term
from ...kernel.build import COMPARE
from ...kernel.numbers import Unsupported

Array = Any
_CONSTANTS = {"pi": np.pi, "e": np.e, "euler": np.euler_gamma, "i": 1j}


def _folded(rule: Callable[[Array, Array], Array]) -> Callable[..., Array]:
    return lambda *values: reduce(rule, values)


def _compare(op: str, a: Array, b: Array) -> Array:
    gap = a - b if op in ("eq", "ne") else np.real(a - b)
    return np.where(np.isnan(gap), np.nan, COMPARE[op](gap, 0))


def _cases(*parts: Array) -> Array:
    result = np.nan
    for test, value in reversed(list(zip(parts[::2], parts[1::2], strict=True))):
        result = np.where(test == 1, value, result + 0 * test)
    return result


def _root(x: Array, n: Array) -> Array:
    return np.where(n % 2 == 1, np.sign(x) * abs(x) ** (1 / n), x ** (1 / n))


def _on_matrix(rule: Callable[[Array], Array], *entries: Array) -> Array:
    size = round(len(entries) ** 0.5)
    stacked = np.stack(np.broadcast_arrays(*entries), -1)
    matrix = stacked.reshape(*stacked.shape[:-1], size, size)
    return rule(np.where(np.isfinite(matrix), matrix, 0))


def _inverse(matrix: Array) -> Array:
    is_regular = (np.linalg.det(matrix) != 0)[..., None, None]
    inverse = np.linalg.inv(np.where(is_regular, matrix, np.eye(matrix.shape[-1])))
    return np.where(is_regular, inverse, np.nan)


def _square_root(matrix: Array) -> Array:
    values, vectors = np.linalg.eigh(matrix)
    return vectors * np.sqrt(values)[..., None, :] @ vectors.conj().swapaxes(-1, -2)


_RULES: dict[str, Callable[..., Array]] = {
    "add": _folded(operator.add),
    "mul": _folded(operator.mul),
    "neg": operator.neg,
    "div": operator.truediv,
    "pow": operator.pow,
    "root": _root,
    "max": _folded(np.maximum),
    "min": _folded(np.minimum),
    "and": _folded(np.minimum),
    "or": _folded(np.fmax),
    "not": lambda holds: 1 - holds,
    "indicator": lambda holds: holds,
    "true": lambda: np.float64(1),
    "false": lambda: np.float64(0),
    "holomorphic": lambda *_: np.float64(1),
    "is_integer": lambda x: 1.0 * (x % 1 == 0),
    "cases": _cases,
    "gcd": lambda a, b: 1.0 * np.gcd(a.astype(int), b.astype(int)),
    "det": partial(_on_matrix, np.linalg.det),
    "inverse": partial(_on_matrix, _inverse),
    "matrix_sqrt": partial(_on_matrix, _square_root),
    "spectral_norm": partial(_on_matrix, lambda gram: np.sqrt(np.linalg.eigvalsh(gram)[..., -1])),
    "least_eigenvalue": partial(_on_matrix, lambda matrix: np.linalg.eigvalsh(matrix)[..., 0]),
    **{op: partial(_compare, op) for op in COMPARE},
}
_UNBOUNDED_TIME = ("zeta", "polygamma", "besselj", "bessely", "besseli", "besselk")
"""SciPy's time for these grows with the argument."""
_RECIPROCALS = {"cot": "tan", "sec": "cos", "csc": "sin", "coth": "tanh", "sech": "cosh"}


class Floats:
    """Raises `Unsupported` for an operation that has no rule on arrays, such as an integral."""

    def __init__(self, terms: Sequence[Term], variables: Sequence[str]) -> None:
        self._steps: list[tuple[Callable[..., Array], list[int]]] = []
        self._places = {Term("sym", (), name): k for k, name in enumerate(variables)}
        self._count = len(variables)
        self._outputs = [self._compile(term) for term in terms]

    @property
    def size(self) -> int:
        return sum(max(len(inputs) - 1, 1) for _, inputs in self._steps)

    def __call__(self, points: Array) -> list[Array]:
        """`points[k]` has the values of the k-th variable."""
        values = list(points)
        try:
            for rule, inputs in self._steps:
                values.append(rule(*[values[k] for k in inputs]))
        except (TypeError, np.linalg.LinAlgError) as error:  # as for the floor of a complex number
            raise Unsupported(str(error)) from None
        return [values[k] for k in self._outputs]

    def _compile(self, term: Term) -> int:
        if term not in self._places:
            inputs = [self._compile(argument) for argument in term.args]
            self._steps.append((_rule(term), inputs))
            self._places[term] = self._count + len(self._steps) - 1
        return self._places[term]


def _rule(term: Term) -> Callable[..., Array]:
    op = term.op
    if op == "num" and abs(term.value) < 10**300:
        number = np.float64(term.value)
        return lambda: number
    if op == "const" and term.value in _CONSTANTS:
        return lambda: _CONSTANTS[term.value]
    if op == "entry":
        return lambda matrix: matrix[(..., *term.value)]
    if op == "guard":
        tests = [k for k, part in enumerate(term.args) if k and part.op in (*COMPARE, "false")]
        return lambda *parts: reduce(lambda x, k: np.where(parts[k], x, np.nan), tests, parts[0])
    if op in _RULES:
        return _RULES[op]
    if op in _RECIPROCALS:
        return lambda x: 1 / getattr(np, _RECIPROCALS[op])(x)
    name = "gamma" if op == "factorial" else FUNCTIONS[op].array if op in FUNCTIONS else None
    if name is None or op in _UNBOUNDED_TIME:
        raise Unsupported(op)
    if hasattr(np, name):
        return getattr(np, name)  # type: ignore[no-any-return]
    from scipy import special

    function: Callable[..., Array] = getattr(special, name)
    return (lambda x: function(x + 1)) if op == "factorial" else function
