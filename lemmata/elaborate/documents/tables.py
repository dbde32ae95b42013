"""Each density as a joint table of positive weights, and each integral as a sum over it."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import reduce
from operator import mul

from ...core import BINDERS, ONE, ZERO, Term, apply, num, substitute, sym
from ..formulas import Unreadable
from .density_notation import EVERYTHING, Notation, Pattern, name_of_table

MAX_VARIABLES = 5


def cross_multiplied(statement: Term) -> Term:
    r"""In `p(x \mid y) \propto ...`, the ratio of the sides is the same at any two values of x."""
    if statement.op != "propto" or statement.args[0].op != "density":
        return statement
    left, right = statement.args
    varying = left.args[: left.value[1]]
    other = {v.value: sym(_slot(v) + "'" * (v.value == _slot(v))) for v in varying}
    if not right.free.isdisjoint(v.value for v in other.values()):
        return statement
    left_there, right_there = (_unwritten(substitute(side, other)) for side in (left, right))
    return apply("eq", left / left_there, _unwritten(right) / right_there)


def _unwritten(term: Term) -> Term:
    """Without spans, so that no fix is looked for inside it."""
    return Term(term.op, tuple(map(_unwritten, term.args)), term.value)


def _sides(density: Term) -> tuple[set[str], set[str]]:
    """Its variables before the bar, and after it."""
    count = density.value[1]
    return set(map(_slot, density.args[:count])), set(map(_slot, density.args[count:]))


def _numbers(term: Term) -> Iterator[Term]:
    """The symbols that are computed with, as opposed to arguments of densities and functions."""
    if term.op == "sym":
        yield term
    elif term.op != "density":
        for part in term.args[:1] if term.op in BINDERS else term.args:
            yield from () if term.op == "call" and part.op == "sym" else _numbers(part)


def all_variables(usage: list[list[Notation]]) -> set[str]:
    return {variable for group in usage for notation in group for variable in notation.variables}


def _slot(variable: Term) -> str:
    return str(variable.value).rstrip("'")


def _density(table: str, before: Sequence[Term], after: Sequence[Term] = ()) -> Term:
    return Term("density", (*before, *after), (table, len(before)))


def _total(body: Term, variables: Sequence[Term]) -> Term:
    for variable in reversed(variables):
        body = apply("sum", body, variable, ONE, EVERYTHING)
    return body


class Tables:
    def __init__(self, usage: list[list[Notation]], vectors: set[str]) -> None:
        self._usage, self._vectors = usage, vectors
        self.slots: dict[str, set[str]] = defaultdict(set)
        """The variables of each table."""
        self._joint: set[str] = set()
        """The tables that are used with several variables at once."""
        self._discrete: set[str] = set()
        self._has_cells = False
        self._factors: dict[str, tuple[Term, list[Term]]] = {}
        """For a table, one of its densities and the conditionals whose product that is."""

    def resolved(self, term: Term, variables: Sequence[Term] = ()) -> Term:
        """With `density` nodes and sums in place of the nodes of `density_notation`."""
        if term.op == "bare":
            table = name_of_table(term)
            return self._used(table, *self._pattern(table, variables)).at(term.span)
        if term.op in ("mass", "shared"):
            if term.args[0].op != "bare":
                raise Unreadable("a density is needed here")
            table, rest = name_of_table(term.args[0]), term.args[1:]
            if term.op == "mass":
                return self._used(table, rest[: term.value], rest[term.value :]).at(term.span)
            self._discrete.update(map(_slot, rest))
            return self._information(table, list(rest), *term.value).at(term.span)
        if term.op == "sum" and EVERYTHING in term.args:
            self._discrete.add(_slot(term.args[1]))
        if term.op == "average":
            weight = self.resolved(term.args[1], term.args[2:])
            body = self.resolved(term.args[0], over := self._drawn(weight))
            return _total(_unwritten(weight) * body, over).at(term.span)
        if term.op == "comparison":
            return self._comparison(term.value, term.args).at(term.span)
        return term.with_args(tuple(self.resolved(part, variables) for part in term.args))

    def _used(self, table: str, before: Sequence[Term], after: Sequence[Term]) -> Term:
        variables = [*before, *after]
        if any(v.op != "sym" for v in variables):
            raise Unreadable("each argument of a density must be a single variable")
        if len(set(map(_slot, variables))) < len(variables) or not before:
            raise Unreadable("a density's variables must differ in more than a prime")
        self.slots[table].update(map(_slot, variables))
        self._joint.update([table] * bool(variables[1:]))
        return _density(table, [v.at(None) for v in before], [v.at(None) for v in after])

    def _pattern(self, table: str, variables: Sequence[Term]) -> tuple[list[Term], list[Term]]:
        """What a density's bare name stands for: its only use in the nearest text that has one."""
        for group in self._usage:
            found: set[Pattern] = {
                p for notation in group for p in notation.patterns.get(table, ())
            }
            patterns = [(list(before), list(after)) for before, after in found]
            fitting = [p for p in patterns if not variables or p[0] == list(variables)]
            if len(fitting) == 1:
                return fitting[0]
            if fitting:
                break
        else:
            everywhere = sorted(all_variables(self._usage[:2]))
            if variables or not everywhere:
                return list(variables) or [sym("x")], []
        raise Unreadable(f"{table} alone is ambiguous here: write its variables, as in {table}(z)")

    def _drawn(self, weight: Term) -> list[Term]:
        densities = (node for node in weight.walk() if node.op == "density")
        return list(dict.fromkeys(v for node in densities for v in node.args[: node.value[1]]))

    def _comparison(self, name: str, arguments: Sequence[Term]) -> Term:
        if len(arguments) > 2 or (len(arguments) == 1 and name != "entropy"):
            raise Unreadable(r"a divergence takes two densities, as in KL(q \| p)")
        p = _unwritten(self.resolved(arguments[0]))
        over = self._drawn(p)
        q = _unwritten(self.resolved(arguments[-1], over))
        if name == "entropy":
            return -_total(p * apply("log", q), over)
        if name == "kl":
            return _total(p * apply("log", p / q), over)
        mean = (p + q) / 2
        return _total(p * apply("log", p / mean) + q * apply("log", q / mean), over) / 2

    def _information(self, table: str, variables: list[Term], count: int, more: int) -> Term:
        first, second = variables[:count], variables[count : count + more]
        given = variables[count + more :]

        def entropy(of: list[Term], knowing: list[Term]) -> Term:
            surprise = -apply("log", self._used(table, of, knowing))
            return _total(self._used(table, of + knowing, []) * surprise, of + knowing)

        return (
            entropy(first, given) - entropy(first, second + given)
            if second
            else entropy(first, given)
        )

    def measure(self, statement: Term) -> None:
        r"""A bound such as `p(x) \le 1` may hold only because a table is small. So there each value
        stands for a cell: of any width, or of several outcomes if the variable is summed over."""
        self._has_cells = statement.op not in ("eq", "propto")

    def factorise(self, assumption: Term) -> bool:
        r"""Build `p(x, y) = p(x) p(y)` or `p(x \mid y, z) = p(x \mid z)` into the table, since no
        random one would meet it. Returns whether the assumption is of that kind."""
        if assumption.op != "eq":
            return False
        whole, product = assumption.args
        factors = list(product.args) if product.op == "mul" else [product]
        if any(d.op != "density" or d.value[0] != whole.value[0] for d in (whole, *factors)):
            return False
        (wanted, known), waiting = _sides(whole), list(factors)
        while ready := [f for f in waiting if _sides(f)[1] <= known and _sides(f)[0] <= wanted]:
            waiting.remove(ready[0])
            wanted, known = wanted - _sides(ready[0])[0], known | _sides(ready[0])[0]
        if waiting or wanted or whole.value[0] in self._factors:
            return False
        self._factors[whole.value[0]] = whole, factors
        return True

    def _cell(self, variable: Term) -> Term:
        return sym(rf"\mathrm{{cell}}_{{{_slot(variable)}}}")

    def doubt(self, statement: Term) -> str | None:
        names = self._variables
        stems = Counter(name.partition("_")[0] for name in names)
        for name in sorted(names):
            if (
                re.search(r"[:<>]|\\(?:[lgn]e|neg|setminus)|\{-", name)
                and stems[name.partition("_")[0]] > 1
            ):
                return f"{name} may overlap another variable"
        for table, slots in self.slots.items():
            if len(slots) > 1 and table not in self._joint:
                return f"{table} may be one function here, of differently named variables"
            if (script := re.search(r"_\{(.*)\}", table)) and script[1].strip() in names:
                return f"{table} may mean a density given {script[1]}"
        continuous = self._variables - self._discrete
        if not continuous.isdisjoint(map(_slot, _numbers(statement))) and any(
            (node.op == "log" and node.has("density"))
            or (node.op == "div" and node.args[1].has("density"))
            or (node.op == "integral" and not node.has("density"))
            for node in statement.walk()
        ):
            return "a table ignores the distances between a variable's values"
        return None

    @property
    def _variables(self) -> set[str]:
        return set().union(*self.slots.values())

    @property
    def _size(self) -> Term:
        if len(self._variables) > MAX_VARIABLES:
            raise Unreadable(f"densities may have at most {MAX_VARIABLES} variables in one step")
        return num(3 if len(self._variables) < 3 else 2)

    def lowered(self, term: Term, is_argument: bool = False) -> Term:
        """A variable becomes an index; where it is used as a number, that is its value there."""
        if term.op == "density":
            table, count = term.value
            ratio = self._marginal(table, term.args) / self._marginal(table, term.args[count:])
            for variable in term.args[:count] if self._has_cells else ():
                ratio /= self._cell(variable)
            return ratio.at(term.span)
        if term.op == "sym" and _slot(term) in self._variables:
            if _slot(term) in self._vectors and not is_argument:
                raise Unreadable("a density's variable that is a vector cannot be computed with")
            values = sym(rf"\mathrm{{value}}_{{{_slot(term)}}}")
            return apply("index", values, self._index(term)).at(term.span)
        if term.op in BINDERS and EVERYTHING in term.args:
            if _slot(term.args[1]) not in self._variables:
                raise Unreadable(f"give the limits for {term.args[1]}, which no density has")
            parts = (self.lowered(term.args[0]), self._index(term.args[1]), ONE, self._size)
            total = Term("sum", parts, None, term.span)
            return self._cell(term.args[1]) * total if self._has_cells else total
        if term.op in BINDERS and _slot(term.args[1]) in self._variables:
            raise Unreadable("a sum or integral over a density's variable must have no limits")
        if term.op == "index" and _slot(term.args[0]) in self._variables:
            raise Unreadable("a density's variable has no entries here")
        if term.op == "index":
            subscripts = (self._index(a) if a.op == "sym" else a for a in term.args[1:])
            return term.with_args((self.lowered(term.args[0]), *subscripts))
        return term.with_args(tuple(self.lowered(a, term.op == "call") for a in term.args))

    def _index(self, variable: Term) -> Term:
        return sym(variable.value)

    def _weight(self, table: str, indices: Sequence[Term]) -> Term:
        return apply("index", sym(rf"\tilde{{{table}}}"), *indices)

    def _joint_weight(self, table: str, indices: dict[str, Term]) -> Term:
        """The factors of a factorised table take their weights from slices of the one array."""
        if table not in self._factors:
            return self._weight(table, list(indices.values()))
        whole, factors = self._factors[table]
        drawn, given = _sides(whole)
        rest = set(indices) - drawn - given
        parts = [(given, set()), *map(_sides, factors), (rest, drawn | given)]
        conditionals = []
        for number, (before, after) in enumerate(filter(lambda part: part[0], parts), 1):
            own = {s: indices[s] if s in before | after else ONE for s in indices}
            dummies = {slot: sym(slot + "'''") for slot in sorted(before)}
            total = self._weight(table, [num(number), *(own | dummies).values()])
            for dummy in dummies.values():
                total = apply("sum", total, dummy, ONE, self._size)
            conditionals.append(self._weight(table, [num(number), *own.values()]) / total)
        return reduce(mul, conditionals)

    def _marginal(self, table: str, kept: Sequence[Term]) -> Term:
        indices = {slot: sym(slot + "''") for slot in sorted(self.slots[table])}
        fixed = {_slot(variable): self._index(variable) for variable in kept}
        total = self._joint_weight(table, indices | fixed)
        for slot, index in indices.items():
            total = total if slot in fixed else apply("sum", total, index, ONE, self._size)
        return total

    def conditions(self, statement: Term) -> list[Term]:
        ranged = self._variables
        found = [
            apply("in", sym(name), apply("range", ONE, self._size))
            for name in sorted(statement.free)
            if name.rstrip("'") in ranged
        ]
        for table, slots in self.slots.items():
            general = [sym(slot + "''") for slot in sorted(slots)]
            general[:0] = [sym("k'''")] * (table in self._factors)
            found.append(apply("gt", self._weight(table, general), ZERO))
        for slot in sorted(self._variables) if self._has_cells else ():
            cell = self._cell(sym(slot))
            found.append(
                apply("ge", cell, ONE) if slot in self._discrete else apply("gt", cell, ZERO)
            )
        return found

    def descriptions(self) -> list[str]:
        return [
            rf"{table}({', '.join(map(str, indices))}) \propto "
            rf"\tilde{{{table}}}_{{{', '.join(map(str, indices))}}}"
            for table, slots in self.slots.items()
            if table not in self._factors
            for indices in [sorted(slots)]
        ]
