"""Vectors and matrices of concrete size, whose entries are scalar terms."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from ..core import ONE, ZERO, Term, apply, num
from ..core.records import record
from . import build
from .numbers import Unsupported

MAX_POWER = 64


class ShapeError(Exception):
    """Two shapes that have to agree do not."""

    def __init__(self, action: str, left: str, right: str) -> None:
        super().__init__(f"cannot {action} {left} and {right}")
        self.left, self.right = left, right


@record
class Matrix:
    rows: int
    columns: int
    entries: tuple[Term, ...]
    """By row."""

    def __hash__(self) -> int:
        """Of two entries only: a bound matrix is part of the key of every term lowered under it."""
        return hash((self.rows, self.columns, self.entries[:1], self.entries[-1:]))

    @classmethod
    def of(cls, rows: int, columns: int, entry: Callable[[int, int], Term]) -> Matrix:
        return cls(rows, columns, tuple([entry(i, j) for i in range(rows) for j in range(columns)]))

    @property
    def shape(self) -> tuple[int, int]:
        return self.rows, self.columns

    @property
    def is_vector(self) -> bool:
        return 1 in self.shape

    def at(self, row: int, column: int) -> Term:
        return self.entries[row * self.columns + column]

    def map(self, rule: Callable[[Term], Term]) -> Matrix:
        return Matrix(self.rows, self.columns, tuple(map(rule, self.entries)))

    def transposed(self) -> Matrix:
        return Matrix.of(self.columns, self.rows, lambda i, j: self.at(j, i))


@record
class Identity:
    """A multiple of an identity matrix whose size is still to be settled by a neighbour."""

    scale: Term = ONE

    def map(self, rule: Callable[[Term], Term]) -> Identity:
        return Identity(rule(self.scale))

    def sized(self, size: int) -> Matrix:
        return Matrix.of(size, size, lambda i, j: self.scale if i == j else ZERO)


Lowered = Term | Matrix | Identity


def describe(value: Lowered) -> str:
    if isinstance(value, Matrix):
        return f"{value.rows} × {value.columns}"
    return "a scalar" if isinstance(value, Term) else "a square matrix"


def entrywise(value: Lowered, rule: Callable[[Term], Term]) -> Lowered:
    return rule(value) if isinstance(value, Term) else value.map(rule)


def is_scalar(value: Lowered) -> bool:
    return isinstance(value, Term) or (isinstance(value, Matrix) and value.shape == (1, 1))


def scalar(value: Lowered, role: str = "this") -> Term:
    if isinstance(value, Term):
        return value
    if isinstance(value, Matrix) and value.shape == (1, 1):
        return value.entries[0]
    raise Unsupported(f"{role} needs a scalar, and is given a vector or matrix")


def matrix(value: Lowered) -> Matrix:
    if isinstance(value, Identity):
        raise Unsupported("the size of the identity is not known; write it as I_n")
    return value if isinstance(value, Matrix) else Matrix(1, 1, (value,))


def square(value: Lowered, action: str) -> Matrix:
    result = matrix(value)
    if result.rows != result.columns:
        raise ShapeError(f"{action}: that needs equal", f"rows ({result.rows})", "columns")
    return result


def aligned(values: Sequence[Lowered], action: str) -> list[Matrix]:
    """The operands of an entrywise operation, all in one shape."""
    first = next((v for v in values if isinstance(v, Matrix)), None)
    if first is None:
        return [matrix(value) for value in values]
    result = []
    for value in values:
        if isinstance(value, Identity) and first.rows == first.columns:
            value = value.sized(first.rows)
        elif isinstance(value, Term):
            if not first.is_vector and value != ZERO:
                raise Unsupported(f"cannot {action} a scalar and a matrix; declare its shape")
            value = Matrix(first.rows, first.columns, (value,) * len(first.entries))
        if not isinstance(value, Matrix) or value.shape != first.shape:
            raise ShapeError(action, describe(first), describe(value))
        result.append(value)
    return result


def combine(values: Sequence[Lowered], rule: Callable[..., Term], action: str) -> Lowered:
    """Apply a rule of several scalars entry by entry."""
    if all(isinstance(value, Term) for value in values):
        return rule(*values)
    parts = aligned(values, action)
    entries = tuple(map(rule, *(part.entries for part in parts)))
    return Matrix(parts[0].rows, parts[0].columns, entries)


def add(values: Sequence[Lowered]) -> Lowered:
    identities = [value.scale for value in values if isinstance(value, Identity)]
    if values and len(identities) == len(values):
        return Identity(build.add(identities))
    return combine(values, lambda *terms: build.add(terms), "add")


def dot(left: Iterable[Term], right: Iterable[Term]) -> Term:
    return build.add([build.mul(pair) for pair in zip(left, right, strict=True)])


def _product(left: Matrix, right: Matrix) -> Matrix:
    width = left.columns
    rows = [left.entries[k : k + width] for k in range(0, len(left.entries), width)]
    columns = [right.entries[k :: right.columns] for k in range(right.columns)]
    return Matrix.of(left.rows, right.columns, lambda i, j: dot(rows[i], columns[j]))


def multiply(values: Sequence[Lowered]) -> Lowered:
    scalars = [v.scale if isinstance(v, Identity) else v for v in values if type(v) is not Matrix]
    pending = [value for value in reversed(values) if isinstance(value, Matrix)]
    scale = build.mul(term for term in scalars if isinstance(term, Term))
    if not pending:
        return Identity(scale) if Identity in map(type, values) else scale
    total = pending.pop()
    while pending:
        factor = pending.pop()
        if total.columns == factor.rows:
            total = _product(total, factor)
            continue
        # In `B x^T y` the last two factors make a scalar first, and so do the first in `x^T y B`.
        inner = factor
        while inner.rows == 1 < inner.columns and pending and pending[-1].rows == inner.columns:
            inner = _product(inner, pending.pop())
        if inner.shape == (1, 1):
            scale = build.mul((scale, inner.entries[0]))
        elif total.shape == (1, 1):
            scale, total = build.mul((scale, total.entries[0])), inner
        else:
            raise ShapeError("multiply", describe(total), describe(factor))
    return total if scale == ONE else total.map(lambda entry: build.mul((scale, entry)))


def whole(op: str, value: Matrix, *parameters: Term) -> Matrix:
    """The entries of a function of a square matrix."""
    result = Term(op, (*value.entries, *parameters), value.rows)
    return Matrix.of(value.rows, value.rows, lambda i, j: Term("entry", (result,), (i, j)))


def power(base: Matrix | Identity, exponent: Term) -> Lowered:
    if isinstance(base, Identity) or base.shape == (1, 1):
        return base.map(lambda entry: build.power(entry, exponent))
    if base.is_vector:
        raise Unsupported("a power of a vector; write a norm or the entries")
    base = square(base, "take a power")
    if exponent.op != "num" or exponent.value.denominator > 2:
        return whole("matrix_power", base, exponent)
    if abs(exponent.value) > MAX_POWER:
        raise Unsupported(f"a power of a matrix must be at most {MAX_POWER}")
    if exponent.value < 0:
        base = whole("inverse", base)
    if exponent.value.denominator == 2:
        base = whole("matrix_sqrt", base)
    return multiply([base] * abs(exponent.value.numerator) or [Identity().sized(base.rows)])


def exponential(value: Matrix) -> Matrix:
    return whole("matrix_exp", square(value, "take the exponential"))


def norm(
    value: Matrix, kind: str | Term, is_vector: bool, conjugate: Callable[[Term], Term]
) -> Term:
    sizes = value.map(lambda entry: apply("abs", entry))
    if isinstance(kind, Term):
        if not is_vector:
            raise Unsupported("the p-norm of a matrix")
        total = build.add(build.power(size, kind) for size in sizes.entries)
        return build.power(total, build.div(ONE, kind))
    if kind == "F" or (kind == "2" and value.is_vector):
        if all(conjugate(entry) is entry for entry in value.entries):
            sizes = value
        return apply("sqrt", build.add(build.power(size, num(2)) for size in sizes.entries))
    if kind == "2":
        gram = _product(value.transposed().map(conjugate), value)
        return Term("spectral_norm", gram.entries, gram.rows)
    lines = Matrix(len(sizes.entries), 1, sizes.entries) if is_vector else sizes
    lines = lines.transposed() if kind == "1" else lines
    sums = [build.add(lines.at(i, j) for j in range(lines.columns)) for i in range(lines.rows)]
    return apply("max", *sums)


def is_definite(value: Lowered, strict: bool, conjugate: Callable[[Term], Term]) -> Term:
    a = square(value, "compare definiteness")
    mirror = zip(a.entries, a.transposed().map(conjugate).entries, strict=True)
    symmetric = [build.compare("eq", x, y) for x, y in mirror if x is not y]
    return build.every([*symmetric, Term("definite", a.entries, (a.rows, strict))])


def blocks(values: Sequence[Lowered], columns: int) -> Matrix:
    """A matrix written out, whose entries may be blocks themselves."""
    grid = [values[k : k + columns] for k in range(0, len(values), columns)]

    def extent(line: Iterable[Lowered], axis: int) -> int | None:
        return next((v.shape[axis] for v in line if isinstance(v, Matrix)), None)

    heights = [extent(row, 0) for row in grid]
    widths = [extent(column, 1) for column in zip(*grid, strict=True)]
    for i, row in enumerate(grid):
        for j, value in enumerate(row):
            if isinstance(value, Identity):
                heights[i], widths[j] = heights[i] or widths[j], widths[j] or heights[i]
    entries: list[Term] = []
    for row, height in zip(grid, heights, strict=True):
        frames = [Matrix.of(height or 1, width or 1, lambda i, j: ZERO) for width in widths]
        parts = [aligned(pair, "stack")[1] for pair in zip(frames, row, strict=True)]
        for i in range(height or 1):
            entries += [part.at(i, j) for part in parts for j in range(part.columns)]
    return Matrix(sum(h or 1 for h in heights), sum(w or 1 for w in widths), tuple(entries))
