"""Each density as a joint table of positive weights, and each integral as a sum over it."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import reduce
from operator import mul

from ...core import BINDERS, ONE, ZERO, Term, apply, num, substitute, sym
from ..formulas import Unreadable
from .density_notation import (
    DRAWN,
    EVERYTHING,
    GIVEN,
    Notation,
    Pattern,
    call_of,
    decoded,
    is_table,
)

MAX_VARIABLES = 5
_OVER_ALL = sym(EVERYTHING)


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


def _symbol(spelled: str) -> Term:
    return sym(re.sub(r"\\mathrm\{(variable\w+)\}", r"\1", spelled))


def _density(table: str, before: Sequence[Term], after: Sequence[Term] = ()) -> Term:
    return Term("density", (*before, *after), (table, len(before)))


def _total(body: Term, variables: Sequence[Term]) -> Term:
    for variable in reversed(variables):
        body = apply("sum", body, variable, ONE, _OVER_ALL)
    return body


def _split(arguments: Sequence[Term], marker: str) -> tuple[list[Term], list[Term]]:
    cut = arguments.index(sym(marker)) if sym(marker) in arguments else len(arguments)
    return list(arguments[:cut]), list(arguments[cut + 1 :])


class Tables:
    def __init__(self, usage: list[list[Notation]], own: Notation, vectors: set[str]) -> None:
        self._usage, self._own, self._vectors = usage, own, vectors
        self.slots: dict[str, set[str]] = defaultdict(set)
        """The variables of each table."""
        self._joint: set[str] = set()
        """The tables that are used with several variables at once."""
        self._discrete: set[str] = set()
        self._has_cells = False
        self._factors: dict[str, tuple[Term, list[Term]]] = {}
        """For a table, one of its densities and the conditionals whose product that is."""

    def resolved(self, term: Term, variables: Sequence[Term] = ()) -> Term:
        """With `density` nodes and sums in place of the calls, and spans in the author's text."""
        span = term.span and self._own.original(term.span)
        name, arguments = call_of(term)
        if term.op == "sym" and is_table(term.value):
            return self._used(term.value, *self._pattern(term.value, variables)).at(span)
        if name == "density":
            return self._used(arguments[0].value, *_split(arguments[1:], GIVEN)).at(span)
        if term.op == "sum" and _OVER_ALL in term.args:
            self._discrete.add(_slot(term.args[1]))
        if name == "information":
            self._discrete.update(map(_slot, arguments[1:]))
            return self._information(arguments[0].value, arguments[1:]).at(span)
        if name == "average":
            drawn, weights = _split(arguments[:-1], DRAWN)
            weight = self.resolved(apply("mul", *(weights or drawn)), drawn if weights else ())
            body = self.resolved(arguments[-1], over := self._drawn(weight))
            return _total(_unwritten(weight) * body, over).at(span)
        if name in ("divergence", "shannon", "surprise"):
            return self._comparison(name, arguments).at(span)
        return Term(
            term.op, tuple(self.resolved(a, variables) for a in term.args), term.value, span
        )

    def _used(self, table: str, before: Sequence[Term], after: Sequence[Term]) -> Term:
        variables = [*before, *after]
        if not is_table(str(table)) or any(v.op != "sym" for v in variables):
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
            patterns = [(list(map(_symbol, a)), list(map(_symbol, b))) for a, b in sorted(found)]
            fitting = [p for p in patterns if not variables or p[0] == list(variables)]
            if len(fitting) == 1:
                return fitting[0]
            if fitting:
                break
        else:
            everywhere = sorted(all_variables(self._usage[:2]))
            if variables or not everywhere:
                return list(variables) or [sym("x")], []
        name = decoded(table)
        raise Unreadable(f"{name} alone is ambiguous here: write its variables, as in {name}(z)")

    def _drawn(self, weight: Term) -> list[Term]:
        densities = (node for node in weight.walk() if node.op == "density")
        return list(dict.fromkeys(v for node in densities for v in node.args[: node.value[1]]))

    def _comparison(self, name: str, arguments: Sequence[Term]) -> Term:
        if len(arguments) > 2 or (len(arguments) == 1 and name != "surprise"):
            raise Unreadable(r"a divergence takes two densities, as in KL(q \| p)")
        p = _unwritten(self.resolved(arguments[0]))
        over = self._drawn(p)
        q = _unwritten(self.resolved(arguments[-1], over))
        if name == "surprise":
            return -_total(p * apply("log", q), over)
        if name == "divergence":
            return _total(p * apply("log", p / q), over)
        mean = (p + q) / 2
        return _total(p * apply("log", p / mean) + q * apply("log", q / mean), over) / 2

    def _information(self, table: str, arguments: Sequence[Term]) -> Term:
        before, given = _split(arguments, GIVEN)
        first, second = _split(before, DRAWN)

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
        return sym(rf"\mathrm{{cell}}_{{{decoded(_slot(variable))}}}")

    def doubt(self, statement: Term) -> str | None:
        names = {decoded(slot) for slot in self._variables}
        stems = Counter(name.partition("_")[0] for name in names)
        for name in sorted(names):
            if (
                re.search(r"[:<>]|\\(?:[lgn]e|neg|setminus)|\{-", name)
                and stems[name.partition("_")[0]] > 1
            ):
                return f"{name} may overlap another variable"
        for table, slots in self.slots.items():
            if len(slots) > 1 and table not in self._joint:
                return f"{decoded(table)} may be one function here, of differently named variables"
            if (script := re.search(r"_\{(.*)\}", decoded(table))) and script[1].strip() in names:
                return f"{decoded(table)} may mean a density given {script[1]}"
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
            values = sym(rf"\mathrm{{value}}_{{{decoded(_slot(term))}}}")
            return apply("index", values, self._index(term)).at(term.span)
        if term.op in BINDERS and _OVER_ALL in term.args:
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
        return sym(decoded(variable.value))

    def _weight(self, table: str, indices: Sequence[Term]) -> Term:
        return apply("index", sym(rf"\tilde{{{decoded(table)}}}"), *indices)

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
            dummies = {slot: sym(decoded(slot) + "'''") for slot in sorted(before)}
            total = self._weight(table, [num(number), *(own | dummies).values()])
            for dummy in dummies.values():
                total = apply("sum", total, dummy, ONE, self._size)
            conditionals.append(self._weight(table, [num(number), *own.values()]) / total)
        return reduce(mul, conditionals)

    def _marginal(self, table: str, kept: Sequence[Term]) -> Term:
        indices = {slot: sym(decoded(slot) + "''") for slot in sorted(self.slots[table])}
        fixed = {_slot(variable): self._index(variable) for variable in kept}
        total = self._joint_weight(table, indices | fixed)
        for slot, index in indices.items():
            total = total if slot in fixed else apply("sum", total, index, ONE, self._size)
        return total

    def conditions(self, statement: Term) -> list[Term]:
        ranged = {decoded(slot) for slot in self._variables}
        found = [
            apply("in", sym(name), apply("range", ONE, self._size))
            for name in sorted(statement.free)
            if name.rstrip("'") in ranged
        ]
        for table, slots in self.slots.items():
            general = [sym(decoded(slot) + "''") for slot in sorted(slots)]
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
            rf"{decoded(table)}({', '.join(map(str, indices))}) \propto "
            rf"\tilde{{{decoded(table)}}}_{{{', '.join(map(str, indices))}}}"
            for table, slots in self.slots.items()
            if table not in self._factors
            for indices in [[decoded(slot) for slot in sorted(slots)]]
        ]
