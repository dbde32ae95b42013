"""Gives densities a meaning: each is a joint table of positive weights over a few values.

What fails for such a table is false. What holds for all of them is only evidence.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from ...terms import BINDERS, ONE, ZERO, Claim, Header, Result, Term, apply, num, sym
from ..latex import Scope, Unreadable, read_claims
from . import shapes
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
from .facts import Fact

MAX_VARIABLES = 5
_DECLARATION = re.compile(
    r"(.+?)(?:\s+|\s*\\text\{\s*)(?:(?:is a|are)\s+)?(?:probability\s+)?densit(?:y|ies)\s*\}?\.?"
)
_OVER_ALL = sym(EVERYTHING)


def declared(text: str) -> list[str]:
    """The names in `p, q densities`. A name may show its variables: `q(z \\mid x)`."""
    match = _DECLARATION.fullmatch(text)
    return shapes.listed(match[1].replace("$", "").replace(" and ", ",")) if match else []


def keys(name: str) -> frozenset[str]:
    """Entropy and information do not name their density, so `H` and `I` bring it along."""
    return shapes.main_key(name) | {"H", "I"}


def spelled_out(text: str, facts: Sequence[Fact]) -> str:
    """The text as the formula reader can take it."""
    names = _names(facts)
    notation = Notation(text, names) if names else None
    return notation.respelled(notation.variables) if notation and notation.has_density else text


def _names(facts: Sequence[Fact]) -> list[str]:
    return [Notation(f.text, ()).first_name for f in facts if f.slot[0] == "densities"]


def read_claim(
    text: str, facts: Sequence[Fact], local: Sequence[str], nearby: Sequence[str], header: Header
) -> Claim | Result | None:
    """The claim over tables, or None if it has no density. `nearby` shows how each one is used."""
    names = _names(facts)
    usable = [f.text for f in facts if not f.fault and f.slot[0] != "densities"]
    own, *others = notations = [Notation(t, names) for t in (text, *usable, *local)]
    if not any(notation.has_density for notation in notations):
        return None
    variables = set().union(*(notation.variables for notation in notations))

    def spelled(notation: Notation) -> str:
        return notation.respelled(variables) if notation.has_density else notation.text

    scope = Scope()
    vectors: set[str] = set()
    for notation in others:
        declaration = shapes.declaration(notation.text)
        if declaration and "^" in declaration[2] and (own_names := notation.names & variables):
            vectors |= own_names  # a table does not care what its variables range over
        else:
            scope = scope.assume(spelled(notation))
    hints = [f.text for f in facts if f.slot[0] == "densities"]
    usage = [[own], others, *([n] for n in _readable([*hints, *reversed(nearby)], names))]
    claim, *more = read_claims(own.respelled(variables | _all_variables(usage)), scope, header)
    if isinstance(claim, Result) or more:
        reason = (isinstance(claim, Result) and claim.reason) or "it holds several relations"
        raise Unreadable(decoded(reason.partition("\n")[0]))
    tables = _Tables(usage, own, vectors)
    statements = [tables.resolved(s) for s in (claim.statement, *claim.readings)]
    assumptions = [tables.resolved(a) for a in claim.assumptions]
    if not tables.slots:
        return None
    if any(term.has("diff") for term in statements):
        raise Unreadable(
            "a table has no parameters, so derivatives beside densities are not checked"
        )
    statement, *readings = map(tables.lowered, statements)
    return replace(
        claim,
        statement=statement,
        readings=tuple(readings),
        assumptions=(*map(tables.lowered, assumptions), *tables.conditions(statement)),
        text=text,
        definitions=(*(t for t in usable if ":=" in t), *tables.descriptions()),
        scope=None,
    )


def is_lowered(claim: Claim) -> bool:
    """Its tree is no plain reading of its text, so it has no scope to read edits in."""
    return claim.scope is None


def _readable(texts: Sequence[str], names: list[str]) -> list[Notation]:
    notations = []
    for text in texts:
        try:
            notations.append(Notation(text, names))
        except Unreadable:
            continue
    return notations


def _all_variables(usage: list[list[Notation]]) -> set[str]:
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


class _Tables:
    def __init__(self, usage: list[list[Notation]], own: Notation, vectors: set[str]) -> None:
        self._usage, self._own, self._vectors = usage, own, vectors
        self.slots: dict[str, set[str]] = defaultdict(set)
        """The variables of each table."""

    def resolved(self, term: Term, variables: Sequence[Term] = ()) -> Term:
        """With `density` nodes and sums in place of the calls, and spans in the author's text."""
        span = term.span and self._own.original(term.span)
        name, arguments = call_of(term)
        if term.op == "sym" and is_table(term.value):
            return self._used(term.value, *self._pattern(term.value, variables)).at(span)
        if name == "density":
            return self._used(arguments[0].value, *_split(arguments[1:], GIVEN)).at(span)
        if name == "information":
            return self._information(arguments[0].value, arguments[1:]).at(span)
        if name == "average":
            drawn, weights = _split(arguments[:-1], DRAWN)
            weight = self.resolved(apply("mul", *(weights or drawn)), drawn if weights else ())
            body = self.resolved(arguments[-1], over := self._drawn(weight))
            return _total(self._unwritten(weight) * body, over).at(span)
        if name in ("divergence", "shannon", "surprise"):
            return self._comparison(name, arguments).at(span)
        return Term(
            term.op, tuple(self.resolved(a, variables) for a in term.args), term.value, span
        )

    def _unwritten(self, term: Term) -> Term:
        """Without spans, so that no fix is looked for inside it."""
        return Term(term.op, tuple(map(self._unwritten, term.args)), term.value)

    def _used(self, table: str, before: Sequence[Term], after: Sequence[Term]) -> Term:
        variables = [*before, *after]
        if not is_table(str(table)) or any(v.op != "sym" for v in variables):
            raise Unreadable("each argument of a density must be a single variable")
        if len(set(map(_slot, variables))) < len(variables) or not before:
            raise Unreadable("a density's variables must differ in more than a prime")
        self.slots[table].update(map(_slot, variables))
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
            everywhere = sorted(_all_variables(self._usage[:2]))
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
        p = self._unwritten(self.resolved(arguments[0]))
        over = self._drawn(p)
        q = self._unwritten(self.resolved(arguments[-1], over))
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
            return Term("sum", parts, None, term.span)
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

    def _marginal(self, table: str, kept: Sequence[Term]) -> Term:
        indices = {slot: sym(decoded(slot) + "''") for slot in sorted(self.slots[table])}
        fixed = {_slot(variable): self._index(variable) for variable in kept}
        total = self._weight(table, list((indices | fixed).values()))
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
            found.append(apply("gt", self._weight(table, general), ZERO))
        return found

    def descriptions(self) -> list[str]:
        return [
            rf"{decoded(table)}({', '.join(map(str, indices))}) \propto "
            rf"\tilde{{{decoded(table)}}}_{{{', '.join(map(str, indices))}}}"
            for table, slots in self.slots.items()
            for indices in [[decoded(slot) for slot in sorted(slots)]]
        ]
