"""Each density as a joint table of positive weights, and each integral as a sum over it."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import reduce
from operator import mul

from ...core import BINDERS, ONE, TRUE, ZERO, Term, apply, num, substitute, sym
from ...core.translation import Densities
from ...theories.information.algebra import Algebra
from ...theories.information.divergences import between
from ...theories.information.independence import Graph, graph_of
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
    elif term.op not in ("density", "lookup"):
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


def _is_one_each(own: list[Term], factors: list[tuple[set[str], set[str]]], whole: Term) -> bool:
    """Whether a table's own factors in its definition are conditionals of that product."""
    return all(_sides(factor) in factors and _sides(factor) != _sides(whole) for factor in own)


class Tables:
    def __init__(
        self, usage: list[list[Notation]], vectors: set[str], known: Densities | None = None
    ) -> None:
        self._usage, self._vectors = usage, vectors
        self.parameters = dict(known.parameters) if known else {}
        self._is_discrete = bool(known and not known.is_continuous)
        self._counted: set[str] = set()
        """The variables whose number of values is used."""
        self._defined: dict[str, tuple[Term, Term]] = {}
        """For a table that other tables define, one of its densities and the value of that."""
        self.statement = TRUE
        """With `density` nodes, once the defined ones are written out."""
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
        if term.op == "along":
            return Term("diff", (self.resolved(term.args[0], variables), term.args[1]))
        if term.op == "cardinality":
            self._counted.add(term.args[0].value)
            return _total(ONE, term.args)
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
        self._discrete.update(map(_slot, variables) if self._is_discrete else ())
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
            if variables or len(everywhere) < 2:
                return list(variables) or [sym(everywhere[0] if everywhere else "x")], []
        raise Unreadable(f"{table} alone is ambiguous here: write its variables, as in {table}(z)")

    def _drawn(self, weight: Term) -> list[Term]:
        densities = (node for node in weight.walk() if node.op == "density")
        return list(dict.fromkeys(v for node in densities for v in node.args[: node.value[1]]))

    def _comparison(self, name: str, arguments: Sequence[Term]) -> Term:
        if name not in ("entropy", "kl", "js"):
            p = _unwritten(self.resolved(arguments[0]))
            q = _unwritten(self.resolved(arguments[1], over := self._drawn(p)))
            return between(name, p, q, arguments[-1], _total(ONE, over))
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

    def define(self, assumption: Term) -> bool:
        r"""Take `m(x) = (p(x) + q(x)) / 2` as a definition, if its mass is plainly 1."""
        if assumption.op not in ("eq", "propto") or assumption.args[0].op != "density":
            return False
        whole, value = assumption.args[0], self.expanded(assumption.args[1])
        table, drawn = whole.value[0], whole.args[: whole.value[1]]
        value = value / _total(value, drawn) if assumption.op == "propto" else value
        own = [n for n in value.walk() if n.op == "density" and n.value[0] == table]
        others = (n for _, body in self._defined.values() for n in body.walk() if n.op == "density")
        if table in {*self._defined, *self._factors, *(n.value[0] for n in others)}:
            return False
        factors = [_sides(f) for f in value.args if f.op == "density"] if value.op == "mul" else []
        if own and not (len(factors) == len(value.args) and _is_one_each(own, factors, whole)):
            return False
        if not self._algebra().is_one(_total(value, drawn)):
            return False
        self._defined[table] = whole, value
        return True

    def expanded(self, term: Term) -> Term:
        """Each density of a defined table as a ratio of two marginals of its definition."""
        if term.op != "density" or term.value[0] not in self._defined:
            return term.with_args(tuple(map(self.expanded, term.args))) if self._defined else term
        whole, value = self._defined[term.value[0]]
        if _sides(term) in [_sides(n) for n in value.walk() if n.value == term.value]:
            return term
        (drawn, given), (before, after) = _sides(whole), _sides(term)
        if not (before <= drawn and given <= after <= drawn | given):
            raise Unreadable(f"the definition of {term.value[0]} does not give this density")
        top = _total(value, [sym(name) for name in sorted(drawn - before - after)])
        bottom = _total(top, [sym(name) for name in sorted(before)]) if after - given else ONE
        return substitute(top / bottom, {_slot(v): v for v in term.args}).at(term.span)

    def _algebra(self) -> Algebra:
        graphs: dict[str, Graph] = {}
        for table, (whole, factors) in self._factors.items():
            graphs[table] = graph_of(_sides(whole)[1], [_sides(factor) for factor in factors])
        return Algebra(frozenset(self._variables), self._moves, graphs)

    def proof(self) -> str | None:
        return self._algebra().proof(self.statement, frozenset(self._discrete))

    def _moves(self, table: str, direction: str) -> bool:
        """Whether the table's name has the parameter that this direction belongs to."""
        script = re.search(r"_\{(.*)\}", table)
        letters = [letter.strip() for letter in script[1].split(",")] if script else []
        return any(direction in self.parameters.get(letter, ()) for letter in letters)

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
        if term.op == "lookup":
            if not self._variables.issuperset(map(_slot, term.args)):
                raise Unreadable(f"{term.value} must be applied to the variables of a density")
            terms = self._tilt(term.value, term.args)
            value = apply(
                "index", sym(self._letter(term.value) if terms else term.value), *term.args
            )
            return apply("add", value, *terms) if terms else value
        if term.op == "index" and _slot(term.args[0]) in self._variables:
            raise Unreadable("a density's variable has no entries here")
        if term.op == "index":
            subscripts = (self._index(a) if a.op == "sym" else a for a in term.args[1:])
            return term.with_args((self.lowered(term.args[0]), *subscripts))
        return term.with_args(tuple(self.lowered(a, term.op == "call") for a in term.args))

    def _index(self, variable: Term) -> Term:
        return sym(variable.value)

    def _weight(self, table: str, indices: Sequence[Term]) -> Term:
        return apply("index", sym(rf"\tilde{{{self._letter(table)}}}"), *indices)

    def _letter(self, table: str) -> str:
        """Its name without parameters, since a weight named after one would seem to move."""
        if not self.parameters:
            return table
        letter = table.partition("_")[0]
        names = {*self.slots, *(n.value for n in self.statement.walk() if n.op == "lookup")}
        twins = sum(other.startswith(letter) for other in names if other < table)
        return f"{letter}_{{{twins}}}" if twins else letter

    def _tilted(self, table: str, indices: Sequence[Term]) -> Term:
        """A weight, times the exponential of a quadratic in the parameters of its table."""
        weight, terms = self._weight(table, indices), self._tilt(table, indices)
        return weight * apply("exp", apply("add", *terms)) if terms else weight

    def _tilt(self, table: str, indices: Sequence[Term]) -> list[Term]:
        moving = [d for found in self.parameters.values() for d in found if self._moves(table, d)]
        powers = [*map(sym, moving), *(sym(moving[0]) * sym(last) for last in moving[-1:])]
        letter = self._letter(table)
        slopes = (sym(rf"\mathrm{{slope{k}}}_{{{letter}}}") for k in range(1, len(powers) + 1))
        return [apply("index", s, *indices) * p for s, p in zip(slopes, powers, strict=True)]

    def _joint_weight(self, table: str, indices: dict[str, Term]) -> Term:
        """The factors of a factorised table take their weights from slices of the one array."""
        if table not in self._factors:
            return self._tilted(table, list(indices.values()))
        whole, factors = self._factors[table]
        drawn, given = _sides(whole)
        rest = set(indices) - drawn - given
        parts = [(given, set()), *map(_sides, factors), (rest, drawn | given)]
        conditionals = []
        for number, (before, after) in enumerate(filter(lambda part: part[0], parts), 1):
            own = {s: indices[s] if s in before | after else ONE for s in indices}
            dummies = {slot: sym(slot + "'''") for slot in sorted(before)}
            total = self._tilted(table, [num(number), *(own | dummies).values()])
            for dummy in dummies.values():
                total = apply("sum", total, dummy, ONE, self._size)
            conditionals.append(self._tilted(table, [num(number), *own.values()]) / total)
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
        return found + [apply("in", self._cell(sym(v)), apply("integers")) for v in self._counted]

    def descriptions(self) -> list[str]:
        return [
            rf"{table}({', '.join(map(str, indices))}) \propto "
            rf"\tilde{{{table}}}_{{{', '.join(map(str, indices))}}}"
            for table, slots in self.slots.items()
            if table not in self._factors
            for indices in [sorted(slots)]
        ]
