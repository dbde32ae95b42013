"""Functions of states and actions, and linear maps between them, as rules for one entry."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from ...core import ONE, Term, apply, sym
from ...core.records import record
from ..gaussian.forms import bare

Sorts = str
"""One letter an argument: "s" for a state and "a" for an action."""
_CLOSED = 100
"""The bound letters inside a named table count from here, so it is the same term wherever used."""


class Refused(Exception):
    """The message says what has no meaning here."""


@record
class Table:
    sorts: Sorts
    at: Callable[..., Term]
    name: str | None = None
    is_row: bool = False


@record
class Linear:
    """A matrix. `P^\\pi` acts on functions of states, and also on those of states and actions."""

    on: Callable[[Sorts], Table]
    """From the arguments of what it acts on, to the table of its rows and then its columns."""


@record
class Operator:
    acts: Callable[[Table], Table]


Value = Table | Linear | Operator


def number(term: Term) -> Table:
    return Table("", lambda: term)


class Spaces:
    """The sets of states and of actions, which are 1, 2, ..., and what runs over them."""

    def __init__(self, states: str, actions: str) -> None:
        self.sets = {states: "s", actions: "a"}
        self.sizes = {sort: sym(f"|{name}|") for name, sort in self.sets.items()}
        self._depth = 0

    def letters(self, sorts: Sorts) -> list[Term]:
        """Named by their depth, so that they capture none of the letters outside them."""
        return [sym(f"{sort}_{{({self._depth + k + 1})}}") for k, sort in enumerate(sorts)]

    def inside(self, sorts: Sorts, body: Callable[..., Term]) -> tuple[Term, list[Term]]:
        letters = self.letters(sorts)
        self._depth += len(sorts)
        try:
            return body(*letters), letters
        finally:
            self._depth -= len(sorts)

    def over(self, op: str, sorts: Sorts, body: Callable[..., Term]) -> Term:
        term, letters = self.inside(sorts, body)
        for sort, letter in reversed(list(zip(sorts, letters, strict=True))):
            term = apply(op, term, letter, *(() if op == "forall" else (ONE, self.sizes[sort])))
        return term

    def total(self, sorts: Sorts, body: Callable[..., Term]) -> Term:
        return self.over("sum", sorts, body)

    def count(self, sorts: Sorts) -> Term:
        sizes = [self.sizes[sort] for sort in sorts] or [ONE]
        return apply("mul", *sizes) if sizes[1:] else sizes[0]

    def array(self, table: Table, columns: Sorts = "") -> Term:
        """As one matrix, whose columns are the last arguments."""
        rows = table.sorts.removesuffix(columns)
        frames = (apply("identity", self.count(sorts)) for sorts in (rows, columns))
        return apply(
            "tabulated", *frames, self.total(table.sorts, table.at), value=len(table.sorts)
        )

    def place(self, sorts: Sorts, at: Sequence[Term]) -> Term:
        position = at[0]
        for sort, letter in zip(sorts[1:], at[1:], strict=True):
            position = (position - 1) * self.sizes[sort] + letter
        return position

    def named(
        self, name: str, sorts: Sorts, whole: Callable[[], Term], *lemmas: Callable[[Table], Term]
    ) -> Table:
        """A table that one array holds. Each lemma states a fact of the table that it is given."""

        def at(*where: Term) -> Term:
            outer, self._depth = self._depth, max(self._depth, _CLOSED)
            itself = Table(sorts, lambda *k: apply("index", sym("@"), self.place(sorts, k)))
            node = bare(apply("named", whole(), *(fact(itself) for fact in lemmas), value=(name,)))
            self._depth = outer
            return apply("index", node, self.place(sorts, where))

        return Table(sorts, at, name)

    def applied(self, matrix: Linear, table: Table) -> Table:
        entries, columns = matrix.on(table.sorts), table.sorts

        def at(*row: Term) -> Term:
            return self.total(columns, lambda *k: entries.at(*row, *k) * table.at(*k))

        return Table(entries.sorts.removesuffix(columns), at)

    def composed(self, left: Linear, right: Linear) -> Linear:
        def on(columns: Sorts) -> Table:
            inner = right.on(columns)
            middle = inner.sorts.removesuffix(columns)
            outer = left.on(middle)
            rows = outer.sorts.removesuffix(middle)

            def at(*k: Term) -> Term:
                row, column = k[: len(rows)], k[len(rows) :]
                return self.total(middle, lambda *j: outer.at(*row, *j) * inner.at(*j, *column))

            return Table(rows + columns, at)

        return Linear(on)

    def transposed(self, matrix: Linear) -> Linear:
        def on(rows: Sorts) -> Table:
            for columns in (rows, "s", "sa"):
                try:
                    entries = matrix.on(columns)
                except Refused:
                    continue
                if entries.sorts == rows + columns:
                    cut = len(columns)
                    return Table(columns + rows, lambda *k, e=entries, n=cut: e.at(*k[n:], *k[:n]))
            raise Refused("this matrix cannot act on that")

        return Linear(on)

    def power(self, matrix: Linear, exponent: Term) -> Linear:
        def on(sorts: Sorts) -> Table:
            entries, cut = matrix.on(sorts), len(sorts)
            if entries.sorts != 2 * sorts:
                raise Refused("only a square matrix has powers")

            def at(*k: Term) -> Term:
                outer, self._depth = self._depth, max(self._depth, _CLOSED)
                whole = self.array(entries, sorts) ** exponent
                self._depth = outer
                return apply("index", whole, self.place(sorts, k[:cut]), self.place(sorts, k[cut:]))

            return Table(2 * sorts, at)

        return Linear(on)


def identity(sorts: Sorts) -> Table:
    def at(*k: Term) -> Term:
        pairs = zip(k[: len(sorts)], k[len(sorts) :], strict=True)
        return apply("mul", ONE, *(apply("indicator", apply("eq", *pair)) for pair in pairs))

    return Table(2 * sorts, at)


def spread(table: Table, sorts: Sorts) -> Callable[..., Term]:
    """A number, or a function of the state, as a function of further arguments too."""
    if not sorts.startswith(table.sorts):
        raise Refused("these are functions of different arguments")
    return lambda *k: table.at(*k[: len(table.sorts)])
