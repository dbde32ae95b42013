"""Unification: a cell holds the shape of one or more things, once that is known."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable
from typing import NamedTuple

from ...core import ONE, Place, Term
from ...core.types import (
    Conflict,
    Declaration,
    Field,
    Origin,
    Proposition,
    Scalar,
    Set,
    Tensor,
    Type,
    Undetermined,
)

_SIZES = {"vector": 1, "row": 1, "matrix": 2}


class Reason(NamedTuple):
    origin: Origin
    place: Place | None
    evidence: str
    node: Term | None = None

    def because(self, evidence: str) -> Reason:
        return Reason(self.origin, self.place, evidence, self.node)


class Size:
    __slots__ = ("parent", "value")

    def __init__(self, value: Term | None = None) -> None:
        self.parent: Size | None = None
        self.value = value

    def root(self) -> Size:
        size = self
        while size.parent:
            size.parent = size.parent.parent or size.parent
            size = size.parent
        return size


class Cell:
    """`kind` is None, "scalar", "vector", "row", "matrix", "tensor", "set" or "proposition"."""

    __slots__ = ("element", "known", "name", "parent", "reason", "sizes", "waiting")

    def __init__(self, name: str = "") -> None:
        self.name = name
        self.parent: Cell | None = None
        self.known: str | None = None
        self.sizes: tuple[Size, ...] = ()
        self.element: Cell | None = None
        self.reason: Reason | None = None
        self.waiting: list[Callable[[], None]] = []

    def root(self) -> Cell:
        cell = self
        while cell.parent:
            cell.parent = cell.parent.parent or cell.parent
            cell = cell.parent
        return cell

    @property
    def kind(self) -> str | None:
        return self.root().known

    def type(self, field: Field = "real") -> Type:
        cell = self.root()
        if cell.known == "scalar":
            return Scalar(field)
        if cell.known == "set":
            is_nested = cell.element is None or cell.element.kind == "set"
            return Set(Undetermined() if is_nested or not cell.element else cell.element.type())
        if cell.known in (None, "proposition"):
            return Proposition() if cell.known else Undetermined()
        sizes = tuple(size.root().value for size in cell.sizes)
        return Tensor((ONE, *sizes) if cell.known == "row" else sizes, field)

    def declaration(self) -> Declaration:
        origin, place, evidence, _ = self.root().reason or Reason("use", None, "")
        return Declaration(self.name, self.type(), origin, place, evidence)


def known(kind: str, reason: Reason, sizes: Iterable[Size] = (), name: str = "") -> Cell:
    cell = Cell(name)
    cell.known, cell.reason = kind, reason
    cell.sizes = tuple(sizes) or tuple(Size() for _ in range(_SIZES.get(kind, 0)))
    return cell


class Solver:
    def __init__(self) -> None:
        self.conflicts: list[Conflict] = []
        self.is_guessing = False
        """Whatever becomes known from now on rests on a convention."""
        self._ready: deque[Callable[[], None]] = deque()

    def same(self, first: Cell, second: Cell, reason: Reason, *, must: bool = True) -> None:
        """Make two cells one. Two that disagree stay apart, so that an error does not spread."""
        a, b = first.root(), second.root()
        if a is b:
            return
        if a.known and b.known:
            is_alike = a.known == b.known and len(a.sizes) == len(b.sizes)
            if not (is_alike and all(map(self.same_size, a.sizes, b.sizes))):
                if must:
                    self.conflict(first, second, reason)
            elif a.element and b.element and a.element.kind != "set":
                self.same(a.element, b.element, reason, must=must)
            return
        if b.known or (not a.known and len(b.waiting) > len(a.waiting)):
            a, b = b, a
        if a.reason and self.is_guessing and a.reason.origin != "default":
            b.known, b.sizes, b.element = a.known, a.sizes, a.element
            b.reason = reason._replace(origin="default")
        else:
            b.parent = a
        (self._ready if a.known else a.waiting).extend(b.waiting)
        b.waiting = []

    def same_size(self, first: Size, second: Size) -> bool:
        a, b = first.root(), second.root()
        if a.value and b.value:
            return a.value == b.value
        if a is not b:
            a, b = (b, a) if b.value else (a, b)
            b.parent = a
        return True

    def make(self, cell: Cell, kind: str, reason: Reason, *, must: bool = True) -> None:
        if cell.kind != kind:
            self.same(cell, known(kind, reason, name=cell.name), reason, must=must)

    def conflict(self, first: Cell, second: Cell, reason: Reason) -> None:
        if self.is_guessing:
            return
        later = second.declaration()
        later = Declaration(later.name, later.type, "use", reason.place, reason.evidence)
        found = Conflict(first.declaration(), later, reason.node)
        if not self.conflicts or self.conflicts[-1].node is not found.node:
            self.conflicts.append(found)

    def watch(self, cells: Iterable[Cell], rule: Callable[[], None]) -> None:
        """Apply a rule now, and again whenever one of the cells becomes known."""
        for cell in cells:
            if not cell.kind:
                cell.root().waiting.append(rule)
        rule()

    def propagate(self) -> None:
        while self._ready:
            self._ready.popleft()()
