"""Proofs about all densities: a normal form for sums of products, and Gibbs' inequality.

A density is a ratio of marginals, and summing a marginal over a variable drops that variable. An
inequality is proved by writing the difference of its sides as a nonnegative combination of
divergences, which include Shannon's inequalities (Yeung's linear program, solved exactly).
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import combinations, product
from typing import Any, NamedTuple

from ...core import Term
from ...core.translation import Untranslatable
from .._wording import require
from . import independence
from .independence import Graph, Names

_MAX_TERMS = 400
_MAX_COLUMNS = 260


class Atom(NamedTuple):
    kind: str
    """marginal; slope, of a marginal; log; sum; group, a bracket that stays shut; or opaque."""
    variables: Names
    """The variables of densities that are free in it."""
    content: Any
    """A table; (table, directions); an atom; (bound variables, monomial); terms; a term."""


Monomial = frozenset[tuple[Atom, int]]
Polynomial = dict[Monomial, Fraction]
_UNIT: Monomial = frozenset()


def _sum(parts: Iterable[Polynomial]) -> Polynomial:
    found: Polynomial = {}
    for part in parts:
        for monomial, weight in part.items():
            found[monomial] = found.get(monomial, 0) + weight
    require(len(found) <= _MAX_TERMS)
    return {monomial: weight for monomial, weight in found.items() if weight}


def _joined(*factors: Iterable[tuple[Atom, int]]) -> Monomial:
    powers: Counter[Atom] = Counter()
    for atom, power in (pair for factor in factors for pair in factor):
        powers[atom] += power
    return frozenset(pair for pair in powers.items() if pair[1])


def _times(first: Polynomial, second: Polynomial) -> Polynomial:
    return _sum({_joined(a, b): u * v} for a, u in first.items() for b, v in second.items())


def _scaled(polynomial: Polynomial, factor: Fraction | int) -> Polynomial:
    return {monomial: weight * factor for monomial, weight in polynomial.items() if factor}


def _of(atom: Atom, power: int = 1) -> Polynomial:
    is_one = atom.kind == "marginal" and not atom.variables
    return {_UNIT if is_one else frozenset({(atom, power)}): Fraction(1)}


def _free(monomials: Iterable[Monomial]) -> Names:
    return frozenset().union(*(atom.variables for m in monomials for atom, _ in m))


def _marginal(table: str, variables: Iterable[str], power: int = 1) -> Polynomial:
    return _of(Atom("marginal", frozenset(variables), table), power)


def _conditional(table: str, drawn: Names, given: Names) -> Polynomial:
    return _times(_marginal(table, drawn | given), _marginal(table, given, -1))


def _power(base: Polynomial, exponent: int) -> Polynomial:
    if len(base) == 1:
        ((monomial, weight),) = base.items()
        return {_joined((atom, power * exponent) for atom, power in monomial): weight**exponent}
    require(base and exponent <= 4)
    if exponent < 0:
        return _of(Atom("group", _free(base), frozenset(base.items())), exponent)
    return _times(base, _power(base, exponent - 1)) if exponent else {_UNIT: Fraction(1)}


def _log(argument: Polynomial) -> Polynomial:
    """Only marginals and exponentials are known to be positive, so only they are split off."""
    if len(argument) != 1:
        return _of(Atom("log", _free(argument), frozenset(argument.items())))
    ((monomial, weight),) = argument.items()
    parts, rest = [], []
    for atom, power in monomial:
        if atom.kind == "marginal":
            parts.append(_scaled(_of(Atom("log", atom.variables, atom)), power))
        else:
            rest.append((atom, power))
    if rest or weight != 1:
        parts.append(_of(Atom("log", _free([frozenset(rest)]), (frozenset(rest), weight))))
    return _sum(parts)


def _summed(bound: Names, body: Polynomial) -> Polynomial:
    return _sum(_scaled(_summed_monomial(bound, m), weight) for m, weight in body.items())


def _summed_monomial(bound: Names, monomial: Monomial) -> Polynomial:
    for atom, power in monomial:
        if atom.kind == "sum" and power == 1 and atom.variables & bound:
            inner, body = atom.content
            rest = monomial - {(atom, 1)}
            if inner.isdisjoint(bound | _free([rest])):
                return _summed_monomial(bound | inner, _joined(rest, body))
    for variable in sorted(bound):
        holders = [(atom, power) for atom, power in monomial if variable in atom.variables]
        if len(holders) == 1 and holders[0][1] == 1 and holders[0][0].kind in ("marginal", "slope"):
            atom = holders[0][0]
            less = atom._replace(variables=atom.variables - {variable})
            if less.kind == "slope" and not less.variables:
                return {}  # the total mass does not move
            return _summed(
                bound - {variable}, _times(_of(less), {monomial - {*holders}: Fraction(1)})
            )
    if not bound:
        return {monomial: Fraction(1)}
    inside = frozenset(pair for pair in monomial if pair[0].variables & bound)
    atom = Atom("sum", _free([inside]) - bound, (bound, inside))
    return {_joined(monomial - inside, [(atom, 1)]): Fraction(1)}


class Algebra:
    def __init__(
        self, variables: Names, moves: Callable[[str, str], bool], graphs: Mapping[str, Graph]
    ) -> None:
        """`moves` says whether a table depends on a parameter; `graphs` are factorisations."""
        self._variables, self._moves, self._graphs = variables, moves, graphs

    def normal(self, term: Term) -> Polynomial:
        op, args = term.op, term.args
        if op == "num":
            return _scaled({_UNIT: Fraction(1)}, term.value)
        if op in ("add", "neg"):
            return _scaled(_sum(map(self.normal, args)), 1 if op == "add" else -1)
        if op == "mul":
            first = self.normal(args[0])
            return _times(first, self.normal(term.with_args(args[1:]))) if args[1:] else first
        if op == "div":
            return _times(self.normal(args[0]), _power(self.normal(args[1]), -1))
        if op == "pow" and args[1].op == "num" and args[1].value.denominator == 1:
            return _power(self.normal(args[0]), int(args[1].value))
        if op == "log":
            return _log(self.normal(args[0]))
        if op == "density":
            names = [variable.value for variable in args]
            count = term.value[1]
            return _conditional(term.value[0], frozenset(names[:count]), frozenset(names[count:]))
        if op in ("sum", "integral") and args[3].op == "everything":
            return _summed(args[1].free, self.normal(args[0]))
        if op == "diff":
            return self._slope(self.normal(args[0]), args[1].value)
        free = frozenset(name for name in term.free if name.rstrip("'") in self._variables)
        return _of(Atom("opaque", free, term))

    def _slope(self, polynomial: Polynomial, direction: str) -> Polynomial:
        return _sum(
            _times(
                {_joined(monomial, [(atom, -1)]): weight * power}, self._of_atom(atom, direction)
            )
            for monomial, weight in polynomial.items()
            for atom, power in monomial
        )

    def _of_atom(self, atom: Atom, direction: str) -> Polynomial:
        content = atom.content
        if atom.kind in ("marginal", "slope"):
            table, taken = (content, ()) if isinstance(content, str) else content
            moved = Atom("slope", atom.variables, (table, tuple(sorted((*taken, direction)))))
            return _of(moved) if self._moves(table, direction) else {}
        if isinstance(content, Atom):
            return _times(self._of_atom(content, direction), _of(content, -1))
        if atom.kind == "sum":
            bound, body = content
            return _summed(bound, self._slope({body: Fraction(1)}, direction))
        require(isinstance(content, Term) and not content.has("density"))
        if content.op == "lookup" and self._moves(content.value, direction):
            return _of(atom._replace(content=Term("moved", (content,), direction)))
        tables = (node.value for node in content.walk() if node.op == "lookup")
        require(
            direction not in content.free and not any(self._moves(t, direction) for t in tables)
        )
        return {}

    def _split(self, polynomial: Polynomial) -> Polynomial:
        """Outside sums, each marginal and its logarithm by the independences of its table."""

        def pieces(atom: Atom) -> Polynomial:
            if isinstance(atom.content, Atom):
                return _log(pieces(atom.content))
            graph = self._graphs.get(str(atom.content)) if atom.kind == "marginal" else None
            for first, second in combinations(sorted(atom.variables), 2):
                rest = atom.variables - {first, second}
                pair = frozenset({first}), frozenset({second})
                if (
                    graph
                    and atom.variables <= set(graph)
                    and independence.separates(graph, (*pair, rest))
                ):
                    halves = [pieces(atom._replace(variables=rest | one)) for one in pair]
                    return _times(
                        _times(*halves), _power(pieces(atom._replace(variables=rest)), -1)
                    )
            return _of(atom)

        def whole(monomial: Monomial, weight: Fraction) -> Polynomial:
            found = {_UNIT: weight}
            for atom, power in monomial:
                found = _times(found, _power(pieces(atom), power))
            return found

        return _sum(whole(*item) for item in polynomial.items())

    def is_one(self, term: Term) -> bool:
        try:
            return self.normal(term) == {_UNIT: 1}
        except Untranslatable:
            return False

    def proof(self, statement: Term, discrete: Names) -> str | None:
        """The method by which the statement holds for all positive densities, if one does."""
        if statement.op not in ("eq", "le", "ge"):
            return None
        try:
            gap = self.normal(statement.args[0] - statement.args[1])
            if not gap or not self._split(gap):
                return "the rules of probability"
            goals = {"ge": [gap], "le": [_scaled(gap, -1)], "eq": [gap, _scaled(gap, -1)]}
            if statement.op == "eq" and not self._graphs:
                return None
            columns = list(self._nonnegative(gap, discrete))
        except Untranslatable:
            return None
        is_shown = len(columns) <= _MAX_COLUMNS and all(
            _is_in_cone(goal, columns) for goal in goals[statement.op]
        )
        return "Gibbs' inequality" if is_shown else None

    def _nonnegative(self, gap: Polynomial, discrete: Names) -> Iterator[Polynomial]:
        """Divergences, informations and entropies made of the marginals that the gap has."""
        free = _free(gap)
        atoms = list(_atoms(gap))
        logs = {a.content for a in atoms if isinstance(a.content, Atom)}
        sums = [_atoms({a.content[1]: Fraction(1)}) for a in atoms if a.kind == "sum"]
        weights: dict[str, Names] = {}
        for atom in (atom for inner in sums for atom in inner if atom.kind == "marginal"):
            table = str(atom.content)
            weights[table] = weights.get(table, frozenset()) | atom.variables
        for table, own in sorted(weights.items()):
            graph = self._graphs.get(table, {})
            fixed, bound = own & free, (own | set(graph)) - free
            require(len({name.rstrip("'") for name in own}) == len(own))
            weight = _conditional(table, bound, fixed)

            def mean(
                ratio: Polynomial, bound: Names = bound, weight: Polynomial = weight
            ) -> Polynomial:
                return _summed(bound, _times(weight, _log(ratio)))

            for first, second in combinations(sorted(bound), 2):
                pair = frozenset({first}), frozenset({second})
                for given in _subsets(bound - {first, second}):
                    given |= fixed
                    more, less = (
                        _conditional(table, pair[0], given | k) for k in (pair[1], frozenset())
                    )
                    yield (information := mean(_times(more, _power(less, -1))))
                    is_known = {first, second} | given <= set(graph)
                    if is_known and independence.separates(graph, (*pair, given)):
                        yield _scaled(information, -1)
            for name in sorted(bound & discrete):
                yield _scaled(
                    mean(_conditional(table, frozenset({name}), (bound | fixed) - {name})), -1
                )
            for log in sorted(logs, key=repr):
                if log.content == table or not log.variables <= bound | free:
                    continue
                for drawn in filter(None, _subsets(log.variables & bound)):
                    other = _conditional(str(log.content), drawn, log.variables - drawn)
                    own_law = _conditional(table, drawn, (log.variables & bound | fixed) - drawn)
                    yield mean(_times(own_law, _power(other, -1)))


def _atoms(polynomial: Polynomial) -> Iterator[Atom]:
    for atom, _ in (pair for monomial in polynomial for pair in monomial):
        yield atom
        if atom.kind == "sum":
            yield from _atoms({atom.content[1]: Fraction(1)})


def _subsets(names: Names) -> Iterator[Names]:
    for chosen in product((False, True), repeat=len(names)):
        yield frozenset(name for name, is_in in zip(sorted(names), chosen, strict=True) if is_in)


def _is_in_cone(goal: Polynomial, columns: Sequence[Polynomial]) -> bool:
    """The first phase of the simplex method, with Bland's rule. Its answer is added up again."""
    monomials = list({m: None for polynomial in (goal, *columns) for m in polynomial})
    rows = []
    for monomial in monomials:
        row = [column.get(monomial, Fraction()) for column in (*columns, goal)]
        rows.append([-entry for entry in row] if row[-1] < 0 else row)
    basis = [len(columns) + k for k in range(len(rows))]
    costs = [sum(column, Fraction()) for column in zip(*rows, strict=True)]
    while (entering := next((k for k, c in enumerate(costs[:-1]) if c > 0), None)) is not None:
        ratios = ((r[-1] / r[entering], basis[k], k) for k, r in enumerate(rows) if r[entering] > 0)
        leaving = min(ratios)[2]
        pivot = rows[leaving] = [entry / rows[leaving][entering] for entry in rows[leaving]]
        filled = [k for k, entry in enumerate(pivot) if entry]
        for row in (*rows, costs):
            if row is not pivot and (factor := row[entering]):
                for k in filled:
                    row[k] -= factor * pivot[k]
        basis[leaving] = entering
    used = [(columns[k], row[-1]) for k, row in zip(basis, rows, strict=True) if k < len(columns)]
    return all(w >= 0 for _, w in used) and _sum(_scaled(*pair) for pair in used) == goal
