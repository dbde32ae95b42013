"""Just enough about shapes to read `^T`, `|A|` and `\\cdot`. The kernel checks that they agree."""

from __future__ import annotations

from ...core import BINDERS, MATRIX_OPERATIONS, ONE, RELATIONS, ZERO, Term, num
from ...core.context import shape_of_call
from ...syntax.formulas.dots import UNKNOWN

Shape = tuple[Term, Term] | None
"""Rows and columns; None for a scalar."""

_SCALARS = frozenset({"inner", "norm", "indicator", "num", "const"})


def as_shape(dimensions: tuple[Term, ...]) -> Shape:
    return (dimensions[0], dimensions[1] if dimensions[1:] else ONE) if dimensions else None


class Shapes:
    def __init__(self) -> None:
        self.arrays: dict[str, tuple[Term, ...]] = {}
        self.entries: dict[str, tuple[Term, ...]] = {}
        """For sequences of vectors or matrices."""
        self.functions: dict[str, tuple[tuple[Term, ...], ...]] = {}
        """The dimensions of the result and of each argument, if any of them is an array."""
        self._known: dict[Term, Shape] = {}

    def declare(
        self, name: str, dimensions: tuple[Term, ...] | None, is_sequence: bool = False
    ) -> None:
        """None takes a declaration back."""
        known = self.entries if is_sequence else self.arrays
        if dimensions is None:
            del known[name]
        else:
            known[name] = dimensions
        self._known.clear()

    def of(self, term: Term) -> Shape:
        if term.op == "sym":
            return as_shape(self.arrays.get(term.value, ()))
        if term not in self._known:
            shape = self._inferred(term)
            self._known[term] = None if shape == (ONE, ONE) else shape
        return self._known[term]

    def is_vector(self, term: Term) -> bool:
        shape = self.of(term)
        return shape is not None and shape[1] == ONE

    def fits(self, term: Term) -> bool:
        """Whether no sum or relation joins a number, a vector and a matrix."""
        for node in term.walk():
            if node.op == "add" or node.op in RELATIONS:
                shapes = [self.of(a) for a in node.args if a != ZERO]
                if len({shape and (shape[0] == ONE, shape[1] == ONE) for shape in shapes}) > 1:
                    return False
        return True

    def _inferred(self, term: Term) -> Shape:
        op, args = term.op, term.args
        if op in _SCALARS:
            return None
        if op == "call":
            return as_shape(shape_of_call(self.functions, term))
        if op == "index":
            return as_shape(self.entries.get(args[0].value, ())) if args[0].op == "sym" else None
        if op == "matrix":
            blocks = [shape for shape in map(self.of, args) if shape]
            rows, columns = (
                num(count) if all(block[k] == ONE for block in blocks) else UNKNOWN
                for k, count in enumerate(term.value)
            )
            return rows, columns
        if op in ("identity", "ones"):
            size = args[0] if args else UNKNOWN
            return size, size if op == "identity" else ONE
        if op == "diff":
            body, variable = map(self.of, args)
            return (body[0], variable[0]) if body and variable else body or variable
        relevant = args[:1] if op in BINDERS or op in ("pow", "div") else args
        shapes = [shape for shape in map(self.of, relevant) if shape]
        if not shapes:
            return None
        (rows, columns), last = shapes[0], shapes[-1]
        if op in ("transpose", "adjoint"):
            return columns, rows
        if op in MATRIX_OPERATIONS:
            rule = MATRIX_OPERATIONS[op].shape
            known = ([None if size == UNKNOWN else size for size in shape] for shape in shapes)
            height, width = rule(*known) if rule else (ONE, ONE)
            return height or UNKNOWN, width or UNKNOWN
        if op == "mul":
            return _product(shapes)
        if op in ("variance", "covariance"):
            return rows, last[0]
        return next((shape for shape in shapes if UNKNOWN not in shape), shapes[0])


def _product(shapes: list[tuple[Term, Term]]) -> Shape:
    result: Shape = None
    for shape in shapes:
        result = (result[0], shape[1]) if result else shape
        result = None if result == (ONE, ONE) else result
    return result
