"""Scalar terms on whole arrays of points, each value with a running bound on its error.

The screen can pass an answer or send it on to Arb. It never refutes.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from ...core import FUNCTIONS, IMAGINARY, Term, rewrite
from ...kernel.build import COMPARE
from .groups import FOLDED, Group, Groups, is_binary, selector
from .stable_forms import stabler
from .tolerance import Array

_DOUBLE = float(np.finfo(float).eps)
_NUMPY_ULPS, _SCIPY_ULPS, _LAPACK_ULPS = 2, 50, 20
_CONSTANTS = {
    "pi": "3.14159265358979323846264338327950288",
    "e": "2.71828182845904523536028747135266250",
    "euler": "0.57721566490153286060651209008240243",
}
_EXTRA_NAMES = frozenset({"log1p", "expm1", "cbrt", "gammaln", "gammainc", "gammaincc"})
# The error of f(a), from a, its error e and the value v. A function with no such rule in its
# entry or here is tried at a +- e.
_SPREADS: dict[str, Callable[[Any, Any, Any, Any], Any]] = {
    "expm1": lambda np, a, e, v: (abs(v + 1) + _DOUBLE) * np.expm1(e),
    "log1p": lambda np, a, e, v: e / np.maximum(abs(1 + a) - e, 0),
}
_EXACT = frozenset({"abs", "re", "im", "conj"})
_HELD = frozenset({"sign", "floor", "ceil"})
_STRUCTURAL = frozenset(
    {"num", "sym", "const", "true", "false", "add", "neg", "mul", "div", "pow", "max", "min"}
    | {"cases", "indicator", "and", "or", "not", "guard", "holomorphic", "is_integer"}
    | {"det", "inverse", "entry", "definite", "nearly", *COMPARE}
)


class Screened(NamedTuple):
    value: Any
    error: Any = 0.0
    undefined: Any = False
    """Where the point is certainly outside the domain. Any other NaN means "not known"."""


def _array_name(op: str) -> str | None:
    return FUNCTIONS[op].array if op in FUNCTIONS else op if op in _EXTRA_NAMES else None


def _is_known(op: str) -> bool:
    return op in _STRUCTURAL or _array_name(op) is not None


class Screen:
    def __init__(self, terms: Sequence[Term], rows: Mapping[str, int]) -> None:
        """`rows` gives the row of each variable in an array of points."""
        listed = Term("list", tuple(terms))
        if "const" not in listed.ops or IMAGINARY not in listed.walk():
            listed = rewrite(listed, stabler)  # the stabler forms hold for reals only
        groups = Groups(listed.args, rows, _is_known)
        self._groups, self._count = groups.all, len(terms)
        by_group: dict[int, list[tuple[int, int]]] = {}
        for place, (number, position) in enumerate(groups.seats):
            by_group.setdefault(number, []).append((place, position))
        self._outputs = [
            (number, [place for place, _ in pairs], selector([position for _, position in pairs]))
            for number, pairs in by_group.items()
        ]
        ops = {group.terms[0].op for group in groups.all[1:]} - _STRUCTURAL
        names = [_array_name(op) for op in ops]
        self.is_complete = None not in names
        """Whether it knows every operation. Integrals, for one, are left to Arb."""
        self.uses_scipy = any(name and not hasattr(np, name) for name in names)
        self.size = groups.size + len(listed.free)

    def run(self, points: Array, *, hold: bool = False) -> Screened:
        """One row for each term. `points[row]` has one variable, in the float type to work in.

        With `hold`, every comparison keeps the outcome that it has at `points[row][0]`.
        """
        with np.errstate(all="ignore"):
            done = _Run(points, hold).of(self._groups)
        found = [_picked(done[number], chosen) for number, _, chosen in self._outputs]
        shape = (self._count, *points.shape[1:])
        if len(found) == 1:
            return Screened(*(np.broadcast_to(part, shape) for part in found[0]))
        stacked = [np.empty(shape, np.result_type(*(f[k] for f in found), bool)) for k in range(3)]
        for (_, places, _), screened in zip(self._outputs, found, strict=True):
            for whole, part in zip(stacked, screened, strict=True):
                whole[places] = part
        return Screened(*stacked)


def _picked(group: Screened, chosen: Any) -> Screened:
    """Some members of a group. A part that is the same for all members is stored once."""
    is_matrix = np.ndim(chosen) == 2

    def pick(part: Any) -> Any:
        if not isinstance(part, np.ndarray) or not part.ndim:
            return part
        if len(part) == 1:
            return np.broadcast_to(part, (len(chosen), *part.shape)) if is_matrix else part
        return part[chosen]

    return Screened(*map(pick, group))


def _number(value: Fraction, kind: type) -> Any:
    top, bottom = value.as_integer_ratio()
    if max(abs(top), bottom).bit_length() > 1020:
        return kind("nan")
    if max(abs(top), bottom) < 2**53:
        return kind(top) / kind(bottom)
    return kind(str(top)) / kind(str(bottom))


def _is_exact(error: Any) -> bool:
    return isinstance(error, float) and error == 0


def _either(masks: Sequence[Any]) -> Any:
    return reduce(operator.or_, [mask for mask in masks if mask is not False], False)


class _Run:
    """Every array has one row for each member of a group, and then the axes of the points."""

    def __init__(self, points: Array, hold: bool) -> None:
        self.points, self.hold = points, hold
        self.type = points.dtype.type
        self.unit = np.finfo(points.dtype).eps / 2
        self.tiny = np.finfo(points.dtype).smallest_normal

    def of(self, groups: Sequence[Group]) -> list[Screened]:
        done = [Screened(self.points)]
        for group in groups[1:]:
            op, args = group.terms[0].op, []
            for number, chosen in group.operands:
                operand = _picked(done[number], chosen)
                args.append(
                    self._fold(op, operand, len(chosen)) if np.ndim(chosen) == 2 else operand
                )
            if not _is_known(op):
                done.append(Screened(self.type("nan"), np.inf))
            elif op in ("cases", "and", "or"):
                done.append(self._lazy(op, args))
            else:
                try:
                    result = self._strict(group, args)
                except TypeError:  # no NumPy loop for these types, as for a complex floor
                    result = Screened(self.type("nan"), np.inf)
                undefined = _either([result.undefined, *(a.undefined for a in args)])
                done.append(Screened(result.value, result.error, undefined))
        return done

    def _fold(self, op: str, operands: Screened, count: int) -> Screened:
        """Pairwise, so that the bound grows like the logarithm of the count."""

        def rows(of: Screened, chosen: Any) -> Screened:
            return Screened(*(part[chosen] if np.ndim(part) else part for part in of))

        def joined(a: Screened, b: Screened) -> Screened:
            return self._join(op, a, b)._replace(undefined=_either([a.undefined, b.undefined]))

        left_over = []
        while count:
            if count % 2:
                left_over.append(rows(operands, count - 1))
            if count := count // 2:
                halves = (rows(operands, slice(k * count, (k + 1) * count)) for k in (0, 1))
                operands = joined(*halves)
        return reduce(joined, left_over)

    def _join(self, op: str, a: Screened, b: Screened) -> Screened:
        if op in ("add", "mul"):
            return self._add(a, b) if op == "add" else self._multiply(a, b)
        value = (np.maximum if op == "max" else np.minimum)(a.value, b.value)
        # An operand that loses by more than its error has no say in the result.
        return Screened(value, np.maximum(*(x.error - abs(x.value - value) for x in (a, b))))

    def _held(self, outcome: Any) -> Any:
        return outcome[:, :1] if self.hold and np.ndim(outcome) else outcome

    def _lazy(self, op: str, args: list[Screened]) -> Screened:
        if op != "cases":
            connect = np.logical_and if op == "and" else np.logical_or
            return Screened(reduce(connect, [a.value for a in args]), sum(a.error for a in args))
        result = Screened(self.type("nan"), 0.0, True)
        for test, branch in reversed(list(zip(args[::2], args[1::2], strict=True))):
            value, error, undefined = (
                np.where(test.value, *pair) for pair in zip(branch, result, strict=True)
            )
            result = Screened(value, error + test.error, _either([undefined, test.undefined]))
        return result

    def _strict(self, group: Group, args: list[Screened]) -> Screened:
        term = group.terms[0]
        op = term.op
        if op == "num":
            numbers = [_number(t.value, self.type) for t in group.terms]
            value = np.reshape(numbers, (-1, *[1] * (self.points.ndim - 1)))
            return Screened(value, 0.0 if is_binary(term) else 3 * self.unit * abs(value))
        if op in ("const", "true", "false"):
            return self._constant(term)
        if op in FOLDED:
            return reduce(lambda a, b: self._join(op, a, b), args)
        if op in COMPARE or op in ("not", "indicator", "guard", "holomorphic", "is_integer"):
            return self._logic(op, args)
        if op in ("det", "inverse", "entry", "definite"):
            return self._matrix(term, args)
        first, *rest = args
        if op == "nearly":  # an equation, to within the rounding of the float type in its value
            error = first.error + rest[0].error
            return Screened(abs(first.value - rest[0].value) <= 8 * term.value / _DOUBLE * error)
        if op == "neg":
            return Screened(-first.value, first.error)
        if op == "div":
            return self._divide(first, *rest)
        if op == "pow":
            return self._power(term, first, *rest)
        return self._named(op, args)

    def _constant(self, term: Term) -> Screened:
        if term.op in ("true", "false"):
            return Screened(np.bool_(term.op == "true"))
        if term.value == "i":
            return Screened(self.type(1) * 1j)
        value = self.type(_CONSTANTS.get(term.value, "nan"))
        return Screened(value, self.unit * value)

    def _add(self, a: Screened, b: Screened) -> Screened:
        value = a.value + b.value
        return Screened(value, a.error + b.error + self.unit * abs(value))

    def _multiply(self, a: Screened, b: Screened) -> Screened:
        value = a.value * b.value
        error = self.unit * abs(value) + self.tiny
        if not _is_exact(a.error):
            error = error + a.error * (abs(b.value) + b.error)
        if not _is_exact(b.error):
            error = error + b.error * abs(a.value)
        return Screened(value, error)

    def _divide(self, a: Screened, b: Screened) -> Screened:
        value = a.value / b.value
        size = abs(value)
        error = (a.error + size * b.error) / np.maximum(abs(b.value) - b.error, 0)
        undefined = (b.value == 0) & (b.error == 0)
        return Screened(value, error + self.unit * size + self.tiny, undefined)

    def _power(self, term: Term, a: Screened, b: Screened) -> Screened:
        literal = term.args[1].value if term.args[1].op == "num" else None
        if literal == 2:
            return self._multiply(a, a)
        value = a.value**b.value
        size = abs(a.value)
        drift = abs(b.value) * a.error / np.maximum(size - a.error, 0)
        if not _is_exact(b.error):
            drift = drift + b.error * (abs(np.log(size)) + 4 * np.iscomplexobj(value))
        error = abs(value) * (np.expm1(drift) + 2 * _NUMPY_ULPS * self.unit) + self.tiny
        if literal is not None and literal.denominator % 2:  # a real root, whatever the sign
            return Screened(value, error)
        fraction = abs(b.value - np.round(b.value)) > b.error
        return Screened(value, error, np.isnan(value) & (a.value.real < -a.error) & fraction)

    def _logic(self, op: str, args: list[Screened]) -> Screened:
        """The error of a condition is 0, or NaN where its operands are not known."""
        first = args[0]
        if op == "holomorphic":
            return Screened(np.True_)
        if op == "not":
            return Screened(~first.value, first.error)
        if op == "indicator":
            return Screened(self.type(1) * first.value, first.error)
        if op == "guard":
            tests = [a for a in args[1:] if a.value.dtype == bool]
            broken = [~a.value & (a.error == 0) for a in tests]
            return Screened(first.value, first.error + sum(a.error for a in tests), _either(broken))
        if op == "is_integer":
            return Screened(self._held(first.value % 1 == 0), 0 * first.error)
        unknown = np.isnan(first.value) | np.isnan(args[1].value)
        outcome = COMPARE[op](first.value, args[1].value)
        return Screened(self._held(outcome), np.where(unknown, np.nan, 0.0))

    def _named(self, op: str, args: list[Screened]) -> Screened:
        name = str(_array_name(op))
        values, first = [a.value for a in args], args[0]
        if hasattr(np, name):
            function, relative = getattr(np, name), 2 * _NUMPY_ULPS * self.unit
        else:
            from scipy import special

            function, relative = getattr(special, name), _SCIPY_ULPS * _DOUBLE
            # SciPy has no long doubles, and in a tail it errs as if its argument were rounded.
            *args, last = map(_as_double, args)
            args.append(Screened(last.value, last.error + _DOUBLE * abs(last.value)))
            values, first = [a.value for a in args], args[0]
        value = function(*values)
        if op in _EXACT:
            return Screened(value, first.error + self.unit * abs(value))
        if op in _HELD and not np.iscomplexobj(value):
            return Screened(self._held(value), np.where(first.error < 0.5, 0.0, np.inf))
        error = relative * abs(value) + np.finfo(value.dtype).smallest_normal
        undefined = np.isnan(value) & np.isfinite(first.value) & (len(args) == 1)
        spread = FUNCTIONS[op].spread if op in FUNCTIONS else _SPREADS.get(op)
        spread = None if np.iscomplexobj(value) else spread
        for k, argument in enumerate(args):
            if _is_exact(argument.error):
                continue
            if spread:
                error = error + spread(np, first.value, first.error, value)
                if not undefined.any():
                    continue
            ends = [
                function(*values[:k], values[k] + side * argument.error, *values[k + 1 :])
                for side in (-2, 2)
            ]
            undefined &= np.isnan(ends[0]) & np.isnan(ends[1]) & (argument.error < 1)
            if not spread:
                error = error + np.maximum(abs(ends[0] - value), abs(ends[1] - value))
        return Screened(value, error, undefined if undefined.any() else False)

    def _matrix(self, term: Term, args: list[Screened]) -> Screened:
        if term.op == "entry":
            if np.ndim(args[0].value) == 0:  # of a matrix that only Arb can compute
                return args[0]
            return Screened(args[0].value[(..., *term.value)], args[0].error[(..., *term.value)])
        size = round(len(args) ** 0.5)
        shape = np.broadcast_shapes((1, *self.points.shape[1:]), *(np.shape(a.value) for a in args))
        matrix, error = (
            np.stack([np.broadcast_to(a[k], shape) for a in map(_as_double, args)], -1).reshape(
                *shape, size, size
            )
            for k in (0, 1)
        )
        finite = np.isfinite(matrix).all((-2, -1), keepdims=True)
        matrix = np.where(finite, matrix, 0)
        if term.op == "definite":
            spectrum = np.linalg.eigvalsh(matrix)
            floor = 0 if term.value[1] else -_LAPACK_ULPS * _DOUBLE * spectrum[..., -1]
            return Screened(finite[..., 0, 0] & (spectrum[..., 0] >= floor))
        error = error + _LAPACK_ULPS * _DOUBLE * abs(matrix).max((-2, -1), keepdims=True)
        determinant = np.linalg.det(matrix)
        regular = (determinant != 0)[..., None, None]
        inverse = np.where(regular, np.linalg.inv(np.where(regular, matrix, np.eye(size))), np.nan)
        if term.op == "inverse":
            return Screened(inverse, abs(inverse) @ error @ abs(inverse))
        growth = np.einsum("...ij,...ji", abs(inverse), error)
        return Screened(determinant, abs(determinant) * np.expm1(growth))


def _as_double(x: Screened) -> Screened:
    value = np.asarray(x.value)
    if value.dtype in (np.float64, np.complex128):
        return x
    rounded = value.astype(complex if np.iscomplexobj(value) else float)
    return Screened(rounded, (x.error + abs(rounded - value)).astype(float))
