"""The types of a document's names, and of every part of its formulas."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from ...core import IMAGINARY, Place, Term, fresh, sym
from ...core.types import (
    ORIGINS,
    Conflict,
    Declaration,
    Family,
    Field,
    Function,
    Origin,
    Proposition,
    Random,
    Scalar,
    Set,
    Tensor,
    Type,
    is_row,
)
from .. import conventions
from .cells import Cell, Reason, Size, Solver, known
from .names import Key, Name
from .visit import Visit, unaveraged

_KEEPS_INTEGERS = frozenset({"sym", "sub", "index", "num", "add", "neg", "mul", "group"})
_REAL_VALUED = ("abs", "bars", "norm", "re", "im", "arg")


class Environment:
    """Give it declarations and trees in any order, and ask at any time.

    Notation that only suggests a shape is heeded at the next question, so the answers are best
    after everything has been given. The work is linear in the size of the trees.
    """

    def __init__(self, declarations: Iterable[Declaration] = ()) -> None:
        self.solver = Solver()
        self.names: dict[Key, Name] = {}
        self.seen: dict[int, tuple[Term, Cell, Name | None]] = {}
        """Each node by its identity, with its shape and the name that it stands for."""
        self.suggestions: list[list[Callable[[], None]]] = [[], [], [], []]
        self.newly_random: list[Name] = []
        for declaration in declarations:
            self.declare(declaration)

    def declare(self, declaration: Declaration) -> None:
        """It outranks use. A later declaration of the same rank holds from there on."""
        kind, indices, arguments = declaration.type, 0, None
        reason = Reason(declaration.origin, declaration.place, declaration.evidence)
        is_random = False
        while isinstance(kind, Family | Function | Random):
            if isinstance(kind, Family):
                indices, kind = kind.indices, kind.member
            elif isinstance(kind, Function):
                arguments, kind = kind.arguments, kind.result
            else:
                is_random, kind = True, kind.outcome
        key = (declaration.name, min(indices, 1), len(arguments or ()))
        name = Name(key, _cell_of(kind, reason, key[0]), indices=indices, declared=declaration)
        name.arguments = tuple(_cell_of(argument, reason, "") for argument in arguments or ())
        name.field = kind.field if isinstance(kind, Scalar | Tensor) else None
        if earlier := self.names.get(key):
            name = self._merged(earlier, name, reason)
        self.names[key] = name
        if is_random:
            self.make_random(name, reason)
        self.solver.propagate()

    def _merged(self, earlier: Name, name: Name, reason: Reason) -> Name:
        before = earlier.declared.origin if earlier.declared else "use"
        rank = ORIGINS.index(before) - ORIGINS.index(reason.origin)
        kinds = {earlier.cell.kind, name.cell.kind} - {None}
        if len(kinds) > 1 and rank and "default" not in (before, reason.origin):
            self.solver.conflicts.append(Conflict(self._declared(earlier), self._declared(name)))
        if len(kinds) > 1:
            return earlier if rank < 0 else name
        pairs = zip((earlier.cell, *earlier.arguments), (name.cell, *name.arguments), strict=True)
        for old, new in pairs:
            self.solver.same(new, old, reason, must=False)
        if rank >= 0:
            earlier.cell, earlier.declared = name.cell, name.declared
            earlier.field = name.field or earlier.field
        return earlier

    def observe(self, tree: Term, place: Place | None = None, origin: Origin = "use") -> None:
        """Learn from a formula. `origin` is "stated" or "prose" for one that declares."""
        Visit(self, Reason(origin, place, "")).cell(tree)
        self.solver.propagate()

    def forget(self, name: str) -> None:
        """From here on the name is a new thing. Trees that were observed keep their types."""
        for key in [key for key in self.names if key[0] == name]:
            del self.names[key]

    def apply_conventions(self) -> None:
        """Settle what is still open by the look of its letter. That has the origin "default"."""
        self._settle()
        self.solver.is_guessing = True
        for convention in (self._like_its_letter, self._by_font, self._by_letter):
            for name in list(self.names.values()):
                if not name.cell.kind:
                    convention(name)
                    self._settle()
        self.solver.is_guessing = False

    def _like_its_letter(self, name: Name) -> None:
        plain = conventions.undecorated(name.key[0])
        for key in ((plain, 0, name.key[2]), (plain, 1, name.key[2])):
            if (other := self.names.get(key)) and other.cell.kind and not name.cell.kind:
                reason = Reason("default", None, f"it is like {plain}")
                self.solver.same(name.cell, other.cell, reason)

    def _by_font(self, name: Name) -> None:
        letter = name.key[0]
        kind = "matrix" if letter in conventions.CAPITAL else "vector"
        for convention in (conventions.BOLD, conventions.IDENTITY):
            if letter in convention:
                self.solver.make(name.cell, kind, Reason("default", None, convention.says))

    def _by_letter(self, name: Name) -> None:
        if name.key[0] in conventions.INTEGER and not any(name.key[1:]):
            name.field = name.field or "integer"
        if name.key[0] in conventions.COEFFICIENT:
            reason = Reason("default", None, conventions.COEFFICIENT.says)
            self.solver.make(name.cell, "scalar", reason)

    def take_the_rest_for_numbers(self) -> None:
        """The last default. What a function gives stays open."""
        self.solver.is_guessing = True
        for name in self.names.values():
            self._settle()
            if not (name.cell.kind or name.arguments):
                self.solver.make(name.cell, "scalar", Reason("default", None, "it is a number"))
        self._settle()
        self.solver.is_guessing = False

    def name_sizes(self, taken: Iterable[str]) -> None:
        """Give each size that is still open a letter of its own, which is the most general case."""
        self._settle()
        used = set(taken)
        for name in self.names.values():
            for cell in (name.cell, *name.arguments):
                for size in (size.root() for size in cell.root().sizes):
                    if size.value is None:
                        letter = next((k for k in "nmdpqr" if k not in used), fresh("n", used))
                        size.value = sym(letter)
                        used.add(letter)

    def make_random(self, name: Name, reason: Reason) -> None:
        if not name.random:
            name.random = reason
            self.newly_random.append(name)

    def _settle(self) -> None:
        self.solver.propagate()
        for waiting in self.suggestions:
            for suggestion in waiting:
                suggestion()
                self.solver.propagate()
            waiting.clear()
        while self.newly_random:
            source = self.newly_random.pop()
            for name in source.tied:
                self.make_random(name, Reason("use", None, f"it is tied to {source.key[0]}"))

    @property
    def conflicts(self) -> list[Conflict]:
        self._settle()
        return self.solver.conflicts

    def declarations(self) -> Iterator[Declaration]:
        """One for each name in each of its roles: `x`, `x_t` and `x(t)` are three."""
        self._settle()
        return map(self._declared, list(self.names.values()))

    def declaration_of(self, tree: Term | str) -> Declaration | None:
        """That of the name at the head of a symbol, a member `x_t` or an application `f(x)`."""
        self._settle()
        tree = sym(tree) if isinstance(tree, str) else tree
        seen = self.seen.get(id(tree))
        name = seen[2] if seen else self.names.get(Visit(self, _NO_REASON).key_of(tree))
        return self._declared(name) if name else None

    def _declared(self, name: Name) -> Declaration:
        kind = name.cell.type(name.field or "real")
        kind = Random(kind) if name.random else kind
        kind = Function(tuple(a.type() for a in name.arguments), kind) if name.arguments else kind
        kind = Family(kind, name.indices) if name.indices else kind
        if name.declared:
            return replace(name.declared, type=kind)
        reason = name.cell.root().reason or name.random or name.first_use or _NO_REASON
        origin: Origin = "default" if reason.origin == "default" else "use"
        origin = reason.origin if reason.node and name.cell.root().name == name.key[0] else origin
        return Declaration(name.key[0], kind, origin, reason.place, reason.evidence)

    def type_of(self, tree: Term | str) -> Type:
        """That of a name or of any tree. One that was not observed teaches nothing."""
        self._settle()
        tree = sym(tree) if isinstance(tree, str) else tree
        if id(tree) not in self.seen:
            return self._aside(tree).type_of(tree)
        kind = self.seen[id(tree)][1].type(self._field(tree))
        is_random = any(name.random for name in self._names(unaveraged(tree)))
        return Random(kind) if is_random and kind != Proposition() else kind

    def is_guessed(self, tree: Term) -> bool:
        """Whether the type of an observed tree rests on a convention."""
        reason = self.seen[id(tree)][1].root().reason
        return reason is not None and reason.origin == "default"

    def _aside(self, tree: Term) -> Environment:
        visit = Visit(self, _NO_REASON)
        keys = {visit.key_of(node) for node in tree.walk()}
        aside = Environment(self._declared(self.names[key]) for key in keys if key in self.names)
        aside.observe(tree)
        return aside

    def _names(self, nodes: Iterable[Term]) -> Iterator[Name]:
        return filter(None, (self.seen[id(n)][2] for n in nodes if id(n) in self.seen))

    def _field(self, tree: Term) -> Field:
        if own := self.seen[id(tree)][2]:
            return own.field or "real"
        fields = {name.field for name in self._names(tree.walk())}
        if tree.op not in _REAL_VALUED and ("complex" in fields or IMAGINARY in tree.walk()):
            return "complex"
        is_whole = tree.ops <= _KEEPS_INTEGERS and fields <= {"integer"}
        numbers = (node.value for node in tree.walk() if node.op == "num")
        return "integer" if is_whole and all(n.denominator == 1 for n in numbers) else "real"


_NO_REASON = Reason("use", None, "")


def _cell_of(kind: Type, reason: Reason, name: str) -> Cell:
    match kind:
        case Scalar() | Proposition():
            return known(type(kind).__name__.lower(), reason, name=name)
        case Tensor(dimensions) if is_row(kind):
            return known("row", reason, [Size(dimensions[1])], name)
        case Tensor(dimensions):
            shape = ("scalar", "vector", "matrix", "tensor")[min(len(dimensions), 3)]
            return known(shape, reason, map(Size, dimensions), name)
        case Set(element):
            cell = known("set", reason, name=name)
            cell.element = _cell_of(element, reason, "")
            return cell
        case Random(outcome):
            return _cell_of(outcome, reason, name)
    return Cell(name)
