"""The shape of a product from those of its factors, and theirs from its."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from .. import conventions
from .cells import Cell, Reason, Solver, known

_PRODUCTS = {
    ("matrix", "matrix"): "matrix", ("matrix", "vector"): "vector", ("row", "matrix"): "row",
    ("vector", "row"): "matrix", ("row", "vector"): "scalar",
}  # fmt: skip


@dataclass(slots=True)
class Product:
    """A symbol is taken never to be a row unless it is transposed: vectors are columns."""

    solver: Solver
    result: Cell
    factors: Sequence[Cell]
    transposed: Sequence[bool]
    is_dotted: bool
    """It has a sign that may be an inner product."""
    reason: Reason
    is_done: bool = False

    def __call__(self) -> None:
        if self.is_done:
            return
        arrays = [cell for cell in self.factors if cell.kind != "scalar"]
        if len(arrays) < 2:
            self.is_done = True
            only = arrays[0] if arrays else known("scalar", self.reason)
            self.solver.same(self.result, only, self.reason)
        elif all(cell.kind for cell in arrays):
            self.is_done = True
            if whole := self._multiplied(arrays):
                self.solver.same(self.result, whole, self.reason)
        elif not self.is_dotted:
            self._from_some(arrays)

    def _may_have_row(self) -> bool:
        pairs = zip(self.factors, self.transposed, strict=True)
        return any(cell.kind == "row" or (turned and not cell.kind) for cell, turned in pairs)

    def _from_some(self, arrays: list[Cell]) -> None:
        kinds, result = [cell.kind for cell in arrays], self.result.kind
        if self._may_have_row():
            if (kinds[0], kinds[-1]) == ("row", "vector"):
                self._make([self.result], "scalar")
            elif result == "scalar" and kinds[0] == "row" and kinds.count(None) == 1:
                self._make(arrays[-1:], "vector")
        elif "vector" in kinds:
            later = arrays[kinds.index("vector") + 1 :]
            self._make([cell for cell in later if cell.name not in conventions.CAPITAL], "scalar")
            self._make([self.result], "vector")
        elif result == "scalar" and not any(kinds):
            self._make(arrays, "scalar")
        elif result == "vector" and kinds[-2:] == ["matrix", None]:
            self._make(arrays[-1:], "vector")
        elif kinds[-1] == "matrix":
            self._make([self.result], "matrix")

    def guess(self) -> None:
        """Coefficients are written first, so the last factor is the one that carries the shape."""
        for left, cell, right in zip(
            self.factors, self.factors[1:], self.factors[2:], strict=False
        ):
            is_between = left.kind in ("row", "matrix") and right.kind in ("vector", "matrix")
            if is_between and cell.name in conventions.CAPITAL:  # nobody writes a number there
                self._make([cell], "matrix")
        arrays = [cell for cell in self.factors if cell.kind != "scalar"]
        if self.is_done or not arrays:
            return
        if (
            arrays[-1].kind == "row"
            and len(arrays) == 2
            and arrays[0].name not in conventions.COEFFICIENT
        ):
            self._make(arrays[:1] * (self.result.kind != "row"), "vector")  # an outer product
        if arrays[-1].kind:
            return
        kinds = [cell.kind for cell in arrays]
        if "vector" not in kinds and (self.result.kind == "vector" or "row" in kinds):
            self._make(arrays[-1:], "vector")
        elif self.result.kind == "matrix" and not any(kinds):
            self._make(arrays[-1:], "matrix")

    def _make(self, cells: list[Cell], kind: str) -> None:
        for cell in cells:
            if not cell.kind:
                self.solver.make(cell, kind, self.reason)

    def _multiplied(self, arrays: list[Cell]) -> Cell | None:
        """A row, some matrices and a vector make a number wherever they stand, as in `A x^T y`."""
        stack: list[Cell] = []
        for cell in arrays:
            stack.append(cell)
            start = len(stack) - 2
            while start >= 0 and stack[start].kind == "matrix":
                start -= 1
            if cell.kind == "vector" and start >= 0 and stack[start].kind == "row":
                self._folded(stack[start:])
                del stack[start:]
        return self._folded(stack) if stack else known("scalar", self.reason)

    def _folded(self, cells: list[Cell]) -> Cell | None:
        left = cells[0]
        for right in cells[1:]:
            pair = (left.kind or "", right.kind or "")
            kind = "scalar" if self.is_dotted and set(pair) == {"vector"} else _PRODUCTS.get(pair)
            outer, inner = left.root().sizes, right.root().sizes
            if pair == ("vector", "row"):
                sizes = (*outer, *inner)
            elif kind and self.solver.same_size(outer[-1], inner[0]):
                sizes = (*outer[:-1], *inner[1:])
            else:
                self.solver.conflict(left, right, self.reason)
                return None
            left = known(kind or "", self.reason, sizes)
        return left
