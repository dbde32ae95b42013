"""A formula on an MDP, written entry by entry as one on plain arrays and sums."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import reduce

from ...core import BINDERS, FUNCTIONS, ONE, RELATIONS, ZERO, Term, apply, fresh, sym
from ..gaussian.forms import bare
from . import averages, meanings
from .names import TRANSPOSES, call, label, stem
from .story import Story
from .tables import Linear, Operator, Refused, Table, Value, number, spread

Frame = Mapping[Term, Term | Value]
"""What each bound letter and parameter stands for: a state or an action, or a value."""
_ENTRYWISE = ("add", "neg", "div", "bars", "max", "min", "pow", "hadamard", "cases", "indicator")
_LOGIC = ("and", "or", "not", "implies", "in", "interval", "set", *RELATIONS)
_ENTROPIES = ("H", r"\mathcal{H}")
_MOST_FACTORS = 4


class Translator:
    def __init__(self, story: Story) -> None:
        self.story, self.spaces, self.process = story, story.spaces, story.process
        self._free: dict[Term, None] = {}
        """The states and actions that nothing binds."""

    def claim(self, term: Term) -> Term:
        table = self.table(term, {})
        taken = self.story.everything.free
        letters = [
            sym(fresh(sort + "'" * table.sorts[:k].count(sort), taken))
            for k, sort in enumerate(table.sorts)
        ]
        found = table.at(
            *(self._any(k, sort) for k, sort in zip(letters, table.sorts, strict=True))
        )
        return found.at(term.span)

    def _any(self, term: Term, sort: str) -> Term:
        general = (
            apply("sub", term.args[0], sym("t"), value=("t", True))
            if term.args and term.args[1].free
            else term
        )
        if general not in self._free:
            self._free[general] = None
            self.story.facts.append(
                apply("in", general, apply("range", ONE, self.spaces.sizes[sort]))
            )
        return term

    def condition(self, term: Term) -> Term:
        """An assumption is about all the states and actions that it leaves free."""
        while term.op == "forall" and self.story.sort_of(term.args[1]):
            term = term.args[0]
        if (
            term.op == "implies"
            and all(
                n.value in self.spaces.sets or self.story.sort_of(n)
                for n in map(sym, term.args[0].free)
            )
            and term.args[0].has("in")
        ):
            term = term.args[1]
        if term.op == "define":
            return term.with_args((term.args[0], self.number(term.args[1], {})))
        if term.op == "in" and term.args[0] in self.story.directions:
            return Term("true")
        if term.op in ("property", "function", "sim") or (
            term.op == "in" and term.args[1].op == "reals"
        ):
            if any(label(n) in self.story.sorts for n in term.walk()):
                raise Refused("cannot read this in an MDP")
            return term
        letters = [
            n for n in dict.fromkeys(_unbound(term)) if self.story.sort_of(n) and n.op == "sym"
        ]
        outer = "".join(self.story.sort_of(n) or "" for n in letters)

        def relation(*k: Term) -> Table:
            return self.table(term, dict(zip(letters, k[: len(letters)], strict=True)))

        sorts = outer + relation(*self.spaces.letters(outer)).sorts
        if not sorts:
            return relation().at()

        def at(*k: Term) -> Term:
            return bare(relation(*k).at(*k[len(letters) :]))

        general = self.spaces.over("forall", sorts, at)
        if not general.has("tabulated"):
            return general
        if term.op not in RELATIONS or term.op == "ne":
            raise Refused("cannot read this condition on the values of an MDP")
        gap = Table(sorts, lambda *k: at(*k).args[0] - at(*k).args[1])
        if term.op == "eq":
            return apply("eq", self.spaces.array(gap), ZERO)
        return apply(
            term.op,
            self.spaces.over("bigmax" if term.op[0] == "l" else "bigmin", sorts, gap.at),
            ZERO,
        )

    def has_operand(self, operator: Term | None) -> bool:
        """Whether this operator, or else any, stands before something."""
        for node in self.story.everything.walk():
            for head in node.args[:-1] if node.op in ("mul", "apply", "application") else ():
                name = self.story.name_of(head)
                if head == operator or (not operator and name and stem(name.letter) == "T"):
                    return True
        return False

    def guessed_sorts(self, term: Term) -> str | None:
        """Of an undeclared table that stands without arguments."""
        for head, arguments in filter(None, map(self._call, self.story.everything.walk())):
            if head == term and all(map(self.story.sort_of, arguments)):
                return "".join(self.story.sort_of(a) or "" for a in arguments)
        return (
            {"V": "s", "Q": "sa"}.get(stem(label(term) or "")) if "max" not in repr(term) else None
        )

    def member(self, term: Term, frame: Frame) -> Term:
        """A state or an action."""
        bound, sort = frame.get(term), self.story.sort_of(term)
        if isinstance(bound, Term):
            return bound.at(term.span or bound.span)
        if not sort:
            raise Refused("a state or an action must stand here")
        return self._any(term, sort)

    def table(self, term: Term, frame: Frame, sorts: str | None = None) -> Table:
        found = self.value(term, frame, sorts)
        if isinstance(found, Linear) and sorts:
            found = found.on(sorts[len(sorts) // 2 :])
        if not isinstance(found, Table) or (sorts and found.sorts != sorts):
            raise Refused("this is given other arguments than it takes")
        return found

    def number(self, term: Term, frame: Frame) -> Term:
        table = self.table(term, frame)
        if table.sorts:
            raise Refused("a function of states or actions stands without its arguments")
        return table.at()

    def value(self, term: Term, frame: Frame, sorts: str | None = None) -> Value:
        found = self._value(term, frame, sorts)
        if not (term.span and isinstance(found, Table)):
            return found
        return replace(found, at=lambda *k: found.at(*k).at(term.span))

    def _value(self, term: Term, frame: Frame, sorts: str | None) -> Value:
        op, args, story = term.op, term.args, self.story
        if term in frame and not isinstance(bound := frame[term], Term):
            return bound
        if op in ("eq", "ne") and all(map(story.sort_of, args)):
            return number(term.with_args(tuple(self.member(a, frame) for a in args)))
        if op == "bars" and args[0].op == "sym" and args[0].value in self.spaces.sets:
            return number(self.spaces.sizes[self.spaces.sets[args[0].value]])
        if story.sort_of(term) or term.value in self.spaces.sets:
            raise Refused(f"{label(term)} is a state, an action or a set of them, and no number")
        if called := self._call(term):
            return self._applied(term, *called, frame)
        if found := meanings.meaning(self, term, frame, sorts):
            return found
        if op in ("sym", "sub", "num", "const", "unknown", "unread", "ones"):
            return number(ONE if op == "ones" else term)
        if op in ("sum", "prod", "bigmax", "bigmin", "ranged") and (
            found := averages.folded(self, term, frame)
        ):
            return found
        if op == "expect":
            return averages.expected(self, term, frame)
        if op in BINDERS:
            return self._entrywise(term, {**frame, args[1]: number(args[1])})
        rule = getattr(self, "_of_" + op, None)
        return rule(term, frame) if rule else self._entrywise(term, frame)

    def _call(self, term: Term) -> tuple[Term, tuple[Term, ...]] | None:
        is_entry = term.op == "sub" and all(map(self.story.sort_of, term.args[1:]))
        return (term.args[0], term.args[1:]) if is_entry else call(term)

    def _applied(self, term: Term, head: Term, arguments: Sequence[Term], frame: Frame) -> Value:
        story, name = self.story, label(head) or ""
        marks = [story.sort_of(a) or ("." if a.op == "glyph" else None) for a in arguments]
        if not all(marks):
            return self._on_values(term, head, arguments, frame)
        if term.op == "sub" and name == story.roles["P"] and marks == ["s", "a"]:
            arguments, marks = (*arguments, Term("glyph")), [*marks, "."]
        sorts = "".join(filter(None, marks))
        options = (
            [sorts.replace(".", k) for k in ("a", "s")[sorts != "s." :]]
            if "." in sorts
            else [sorts]
        )
        known = story.sorts.get(name)
        table = self.table(head, frame, known if known in options else options[0])
        open_ = "".join(sort for sort, mark in zip(table.sorts, marks, strict=True) if mark == ".")

        def at(*k: Term) -> Term:
            rest = iter(k)
            return table.at(
                *(next(rest) if a.op == "glyph" else self.member(a, frame) for a in arguments)
            )

        return Table(open_, at)

    def _on_values(self, term: Term, head: Term, arguments: Sequence[Term], frame: Frame) -> Value:
        if found := meanings.of_others(self, head, arguments, frame):
            return found
        name = label(head) or ""
        if name in _ENTROPIES or "TV" in name:
            laws = [self.table(a, frame) for a in arguments]
            return averages.information(self, "TV" if "TV" in name else "entropy", laws)
        if stem(name) == "J" or (len(arguments) > 1 and head.op != "sym"):
            raise Refused(f"define {name or 'this function'}")
        left, right = self.value(head, frame), self.value(arguments[0], frame)
        if isinstance(left, Table) and isinstance(right, Table):
            if left.sorts and label(arguments[0]) in self.story.laws:
                return meanings.mean_of(self, right, left)
            if (
                not (left.sorts or right.sorts)
                and term.op == "apply"
                and name != self.story.roles["discount"]
            ):
                return Table(
                    "", lambda: term.with_args((head, *(self.number(a, frame) for a in arguments)))
                )
        if arguments[1:]:
            raise Refused("this is given other arguments than it takes")
        return self._times(left, right)

    def _entrywise(self, term: Term, frame: Frame) -> Value:
        values = [self.value(a, frame) for a in term.args]
        if term.op in ("add", "neg", "div", "eq") and any(isinstance(v, Linear) for v in values):
            return self._of_matrices(term, values)
        tables = [v for v in values if isinstance(v, Table)]
        sorts = max((t.sorts for t in tables), key=len, default="")
        is_known = term.op in (*_ENTRYWISE, *_LOGIC, "sum") or term.op in FUNCTIONS
        if len(tables) < len(values) or (sorts and not is_known):
            raise Refused("this cannot act on a function of states or actions")
        rules = [spread(table, sorts) for table in tables]
        is_row = any(table.is_row for table in tables)
        return Table(
            sorts, lambda *k: term.with_args(tuple(rule(*k) for rule in rules)), None, is_row
        )

    def _of_matrices(self, term: Term, values: Sequence[Value]) -> Value:
        def on(columns: str) -> Table:
            tables = [v.on(columns) if isinstance(v, Linear) else v for v in values]
            sorts = {
                t.sorts if isinstance(t, Table) else None
                for t in tables[: 1 if term.op == "div" else None]
            }
            if len(sorts) > 1:
                raise Refused("these matrices do not have the same shape")
            rules = [spread(t, min(filter(None, sorts))) for t in tables if isinstance(t, Table)]
            return Table(
                min(filter(None, sorts)), lambda *k: Term(term.op, tuple(r(*k) for r in rules))
            )

        return on("s") if term.op == "eq" else Linear(on)

    def _of_mul(self, term: Term, frame: Frame) -> Value:
        factors: list[Term] = []
        for factor in term.args:
            if self.story.sort_of(factor) and factors:  # f(s), which was read as a product
                factor = Term("apply", (factors.pop(), factor), (0,))
            elif factors and (inner := call(factor)) and all(map(self.story.sort_of, inner[1])):
                if not isinstance(self.value(factors[-1], frame), Table):  # T V(s)
                    factor = factor.with_args((factors.pop() * inner[0], *factor.args[1:]))
            elif factors and label(factors[-1]) in _ENTROPIES and "glyph" in factor.ops:
                factor = Term("apply", (factors.pop(), factor), (0,))
            factors.append(factor)
        values = [self.value(factor, frame) for factor in factors]
        tables = [v for v in values if isinstance(v, Table)]
        if len(tables) == len(values) and sum(bool(t.sorts) for t in tables) <= 1:
            sorts = max(t.sorts for t in tables)
            rules: list[Callable[..., Term]] = [spread(t, sorts) for t in tables]
            is_row = any(t.is_row for t in tables)
            return Table(
                sorts,
                lambda *k: Term("mul", tuple(r(*k) for r in rules)) if rules[1:] else rules[0](*k),
                None,
                is_row,
            )
        return reduce(lambda right, left: self._times(left, right), reversed(values))

    def _times(self, left: Value, right: Value) -> Value:
        spaces = self.spaces
        if isinstance(right, Table) and not right.sorts and not isinstance(left, Table):
            left, right = right, left
        if isinstance(left, Operator):
            if isinstance(right, Operator):
                return Operator(lambda table: left.acts(right.acts(table)))
            if isinstance(right, Table):
                return left.acts(right)
        elif isinstance(left, Linear):
            if not isinstance(right, Operator):
                return (
                    spaces.applied(left, right)
                    if isinstance(right, Table)
                    else spaces.composed(left, right)
                )
        elif not left.sorts and not isinstance(right, Operator):

            def scaled(table: Table) -> Table:
                return replace(table, at=lambda *k: left.at() * table.at(*k), name=None)

            return (
                scaled(right) if isinstance(right, Table) else Linear(lambda c: scaled(right.on(c)))
            )
        elif isinstance(right, Linear):
            return replace(spaces.applied(spaces.transposed(right), left), is_row=left.is_row)
        elif isinstance(right, Table) and not right.sorts:
            return self._times(right, left)
        elif (
            isinstance(right, Table)
            and (left.is_row or left.name in self.story.laws)
            and left.sorts == right.sorts
        ):
            return meanings.mean_of(self, left, right)
        raise Refused(r"cannot read this product: write \odot, or an inner product")

    def _of_marked(self, term: Term, frame: Frame) -> Value:
        base = self.value(term.args[0], frame)
        if isinstance(base, Table) and not base.sorts:
            return Table("", lambda: term.with_args((base.at(), *term.args[1:])))
        if term.value not in TRANSPOSES or isinstance(base, Operator):
            raise Refused("cannot read this mark on a function of states or actions")
        if isinstance(base, Linear):
            return self.spaces.transposed(base)
        return replace(base, is_row=not base.is_row)

    def _of_pow(self, term: Term, frame: Frame) -> Value:
        base, exponent = self.value(term.args[0], frame), term.args[1]
        if isinstance(base, Table):
            return self._entrywise(term, frame)
        if isinstance(base, Linear) and not exponent.free:
            return self.spaces.power(base, exponent)
        if exponent.op != "num" or exponent.value not in range(1, _MOST_FACTORS):
            raise Refused("only a fixed number of steps can be followed")
        copies: list[Value] = [base] * int(exponent.value)
        return reduce(self._times, copies)

    def _of_norm(self, term: Term, frame: Frame) -> Value:
        base = self.value(term.args[0], frame)
        kind = term.value
        if term.args[1:]:
            kind = "TV" if {"T", "V"} == term.args[1].free or "TV" in repr(term.args[1]) else None
        if isinstance(base, Linear) and kind == "inf":
            entries = base.on("s")
            rows = entries.sorts.removesuffix("s")
            size = Table(
                rows, lambda *k: self.spaces.total("s", lambda t: apply("bars", entries.at(*k, t)))
            )
            return Table("", lambda: self.spaces.over("bigmax", rows, size.at))
        if not isinstance(base, Table) or not base.sorts:
            return self._entrywise(term, frame)
        return Table("", lambda: averages.measured(self, kind, base))

    _of_named_norm = _of_norm

    def _of_inner(self, term: Term, frame: Frame) -> Value:
        left, right = (self.table(a, frame) for a in term.args)
        if left.sorts != right.sorts:
            raise Refused("these are functions of different arguments")
        return meanings.mean_of(self, left, right) if left.sorts else self._entrywise(term, frame)

    def _of_information(self, term: Term, frame: Frame) -> Value:
        return averages.information(self, term.value, [self.table(a, frame) for a in term.args])

    def _of_diff(self, term: Term, frame: Frame) -> Value:
        body, variable = self.table(term.args[0], frame), self.table(term.args[1], frame)
        if variable.sorts:
            raise Refused("differentiate in one entry of the parameter")
        return Table(body.sorts, lambda *k: term.with_args((body.at(*k), variable.at())))


def _unbound(term: Term) -> list[Term]:
    """The symbols that no sum, extreme or expectation in the term binds."""
    found = [term] if term.op == "sym" else [x for a in term.args for x in _unbound(a)]
    bound: Sequence[Term] = term.args[1:2] if term.op in BINDERS else ()
    if term.op == "ranged":
        bound = term.args[1].args
    elif term.op == "expect":
        bound = [x for b in term.args[1:] if b.op == "sim" for x in b.args[0].walk()]
    elif term.op == "sub" and term.args[0].op == "sym":
        bound = term.args[:1]
    return [x for x in found if x not in bound]
