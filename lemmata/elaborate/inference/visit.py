"""One walk over a formula, which gives each node a cell and each name its record."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from ...core import BINDERS, FUNCTIONS, Term
from ...core.signatures import SIGNATURES
from ...core.types import Field
from .. import conventions
from .cells import Cell, Reason, known
from .names import Key, Name, label_of
from .rules import APPLIED, FACTORS, NUMBERS, RULES, by_signature, entrywise, slope, square

if TYPE_CHECKING:
    from .environment import Environment

_COUNTING = ("sum", "prod", "bigmax", "bigmin")
_MOMENTS = ("expect", "variance", "covariance", "deviation", "correlation")
_NO_KEY: Key = ("", 0, 0)


def unaveraged(tree: Term) -> Iterator[Term]:
    """The nodes outside every full expectation. One with a subscript may leave chance in."""
    stack = [tree]
    while stack:
        node = stack.pop()
        yield node
        is_full = node.op in _MOMENTS and len(node.args) == (node.value or len(node.args))
        stack += () if is_full and not node.has("given") else node.args


class Visit:
    def __init__(self, environment: Environment, reason: Reason) -> None:
        self.environment, self.solver, self.reason = environment, environment.solver, reason
        self.bound: dict[Key, Name] = {}
        self.done: set[int] = set()

    def cell(self, node: Term) -> Cell:
        seen = self.environment.seen
        if id(node) in self.done:
            return seen[id(node)][1]
        self.done.add(id(node))
        why, name = Reason(self.reason.origin, self.reason.place, "", node), None
        if (key := self.key_of(node)) is not _NO_KEY:
            name = self._name(key, why)
            cell = self._named(node, name, why)
        elif node.op in ("sub", "index"):
            self.parts(node)
            cell = Cell()
            self.suggest(FACTORS, cell, "scalar", why.because("it is an entry"))
        elif node.op in BINDERS and len(node.args) > 1:
            cell = self._binder(node, why)
        elif node.op in FUNCTIONS and node.op not in SIGNATURES:
            cell = entrywise(self, node, why)
        else:
            cell = RULES.get(node.op, by_signature)(self, node, why)
        seen[id(node)] = (node, cell, name)
        return cell

    def parts(self, node: Term) -> list[Cell]:
        return [self.cell(part) for part in node.args]

    def key_of(self, node: Term) -> Key:
        if node.op == "sym":
            return (node.value, 0, 0)
        if node.op == "call":
            return (node.value[0], 0, len(node.args))
        count = len(node.args) - 1 if node.op in APPLIED else 0
        head = node.args[0] if count else node
        if head.op == "sym":
            return (head.value, 0, count)
        if head.op not in ("sub", "index") or head.args[0].op != "sym":
            return _NO_KEY
        own = (label_of(head) or "", 0, count)
        is_own = own in self.environment.names or own in self.bound
        return own if is_own else (head.args[0].value, 1, count)

    def _name(self, key: Key, why: Reason) -> Name:
        name = self.bound.get(key) or self.environment.names.get(key)
        if name is None:
            name = Name(key, Cell(key[0]), tuple(Cell() for _ in range(key[2])), first_use=why)
            self.environment.names[key] = name
        return name

    def _named(self, node: Term, name: Name, why: Reason) -> Cell:
        head = node.args[0] if node.op in APPLIED else node
        if name.key[1]:
            name.indices = name.indices or len(head.args) - 1
            self._subscripts(head, name, why)
        if name.key[0] in conventions.IDENTITY and not (name.declared or name.arguments):
            return self._identity(name, why)
        if not name.arguments:
            return name.cell
        cell, arguments = name.cell, node.args[node.op in APPLIED :]
        orders = node.value[1] if node.op == "call" else node.value if node.op == "apply" else ()
        for k, (slot, argument) in enumerate(zip(name.arguments, arguments, strict=True)):
            given = self.cell(argument)
            if argument.op != "num":
                reason = why.because(f"it is an argument of {name.key[0]}")
                self.solver.same(slot, given, reason, must=name.declared is not None)
            for _ in range(orders[k] if orders and orders[k:] else 0):
                cell = slope(self, cell, slot, why.because("it is a derivative"))
        return cell

    def _identity(self, name: Name, why: Reason) -> Cell:
        """Each I has a size of its own."""
        own = Cell(name.key[0])

        def share_kind() -> None:
            for source, target in ((own, name.cell), (name.cell, own)):
                if source.kind:
                    self.solver.make(target, source.kind, source.root().reason or why, must=False)

        self.solver.watch((own, name.cell), share_kind)
        square(self, own, why)
        return own

    def _subscripts(self, head: Term, name: Name, why: Reason) -> None:
        for part in head.args[1:]:
            if part.op != "sym" or part.value in conventions.INTEGER:
                self.suggest(NUMBERS, self.cell(part), "scalar", why.because("it is an index"))
                self.set_field(part, "integer")
        label = head.value[0] if head.op == "sub" and head.value else "i"
        if name.arguments or name.cell.kind or not (name.indices > 1 or label != "0"):
            return

        def as_entry() -> None:
            whole = self.environment.names.get((name.key[0], 0, 0))
            rank = len(whole.cell.root().sizes) if whole else 0
            if rank == len(head.args) - 1 and (rank > 1 or label in conventions.COORDINATE):
                reason = Reason("default", why.place, conventions.COORDINATE.says)
                self.solver.make(name.cell, "scalar", reason, must=False)

        self.later(len(self.environment.suggestions) - 1, as_entry)

    def _binder(self, node: Term, why: Reason) -> Cell:
        body, variable, *rest = node.args
        key, outer = (label_of(variable) or "", 0, 0), self.bound
        bounds = [self.cell(bound) for bound in rest[:2]]
        # The x of an integral, a limit or a quantifier is of the kind that x is elsewhere.
        if node.op in _COUNTING and rest and rest[0].op != "unknown":
            counter = known("scalar", why.because("it is an index"), name=key[0])
            self.bound = {**outer, key: Name(key, counter, field="integer")}
            for bound, cell in zip(rest, bounds, strict=False):
                self.suggest(NUMBERS, cell, "scalar", why.because("it bounds a sum"))
                self.set_field(bound, "integer")
        own, result = self.cell(variable), self.cell(body)
        for condition in rest[2:]:
            self.cell(condition)
        self.bound = outer
        for cell in bounds if node.op not in _COUNTING else ():
            self.solver.same(own, cell, why, must=False)
        return result

    def later(self, turn: int, suggestion: Callable[[], None]) -> None:
        self.environment.suggestions[turn].append(suggestion)

    def suggest(self, turn: int, cell: Cell, kind: str, why: Reason) -> None:
        """The cell is of this kind, unless something says otherwise."""
        if not cell.kind:
            reason = why._replace(origin="use")
            self.later(turn, lambda: self.solver.make(cell, kind, reason, must=False))

    def leading_name(self, term: Term) -> str:
        return self.key_of(term)[0]

    def has_value(self, name: str) -> bool:
        return (name, 0, 0) in self.environment.names

    def _record(self, term: Term) -> Name | None:
        seen = self.environment.seen.get(id(term))
        return seen[2] if seen else None

    def is_random(self, term: Term) -> bool:
        name = self._record(term)
        return bool(name and name.random)

    def set_field(self, term: Term, field: Field) -> None:
        if name := self._record(term):
            name.field = name.field or field

    def mark_random(self, term: Term, why: Reason) -> None:
        """Of a product or a sum it is not known which part is the random one."""
        while term.op in ("pow", "norm", "bars", "neg", "group", "given"):
            term = term.args[0]
        if (name := self._record(term)) and not name.arguments:
            self.environment.make_random(name, why)

    def tie(self, left: Term, right: Term) -> None:
        """What an equation computes from something random is random."""
        target = self._record(left)
        if target is None or target.arguments:
            return
        for source in filter(None, map(self._record, unaveraged(right))):
            source.tied.append(target)
            if source.random:
                self.environment.make_random(target, source.random.because("it is tied to chance"))
