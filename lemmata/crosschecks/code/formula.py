"""The formula as the function sees it: parameters in, a number or an array out."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

from ...core import Claim, Term, UsageError, apply, sym
from ...core.context import Context, base_name
from ...core.quantifiers import subscript_letters
from ...elaborate.sequents import context_of, lengths_of
from .naming import letters, subscripts
from .parameters import complete, match, parameters_of, settle_subscripts

_ANSWER = sym("#answer")


def connected(
    terms: list[Term], names: Iterable[str], names_of: Callable[[Term], frozenset[str]]
) -> list[Term]:
    """The terms that share a name with `names`, directly or through other terms."""
    reached, count = set(names), -1
    while count != len(reached):
        count = len(reached)
        reached.update(*(names_of(t) for t in terms if not reached.isdisjoint(names_of(t))))
    return [term for term in terms if not reached.isdisjoint(names_of(term))]


def _subjects(assumption: Term) -> frozenset[str]:
    return assumption.free - subscript_letters(assumption)


def formula_of(claim: Claim, name: str, function: Callable[..., Any]) -> Formula:
    """The one reading of the claim's right side that fits the function. Raises `UsageError`."""
    fitting, misfits = [], []
    for statement in dict.fromkeys((claim.statement, *claim.readings)):
        try:
            fitting.append(Formula(replace(claim, statement=statement), name, function))
        except UsageError as error:
            misfits.append(error)
    if not fitting:
        raise misfits[0]
    if len({formula.body for formula in fitting}) > 1:
        raise UsageError(claim.ambiguity or "the formula can be read in several ways")
    return fitting[0]


class Formula:
    def __init__(self, claim: Claim, name: str, function: Callable[..., Any]) -> None:
        self.parameters = parameters_of(function)
        if claim.statement.op != "eq":
            raise UsageError("code is checked against an expression, or against name = expression")
        self.body, *assumptions = (
            settle_subscripts(term, self.parameters, subscripts(name))
            for term in (claim.statement.args[1], *claim.assumptions)
        )
        for node in self.body.walk():
            if node.op == "call":
                raise UsageError(f"the function {node.value[0]} in the formula is not defined")

        self.assumptions = assumptions = connected(assumptions, self.body.free, _subjects)
        mentioned = self.body.free.union(*(term.free for term in assumptions))
        matched = match(self.parameters, mentioned)
        # In f(x, y) = x, the y that the formula does not use is an input all the same.
        unmatched = [p for p in self.parameters if p.name not in matched and p.default is p.empty]
        matched |= match(unmatched, set(letters(name)[1:]) - mentioned)
        free = self.body.free - set(matched.values())
        self.indices = [letter for letter in subscripts(name) if letter in free]
        """The free indices on the left, which make the answer an array."""
        context = self._context(claim, assumptions)
        dimensions = {n for shape in context.shapes.values() for size in shape for n in size.free}
        lengths = lengths_of(context)
        # The optional n of np.diff(a, n=1) is not the length of a.
        for parameter in self.parameters:
            optional = parameter.default is not parameter.empty
            if optional and matched.get(parameter.name) not in self.body.free - dimensions:
                matched.pop(parameter.name, None)
        self.indices = [index for index in self.indices if index not in lengths]
        self.context = context = self._context(claim, assumptions)

        self.sequences = {base_name(n) for n in self.body.walk() if n.op == "index"}
        self.sequences |= context.shapes.keys() & self.body.free
        # A size that is no parameter has to show in the length of an array.
        implied = context.sizes if self.sequences else set()
        random = {base_name(variable) for variable in context.laws}
        needed = set(self.body.free)
        needed |= {n for variable, law in context.laws.items() for n in law.free - variable.free}
        needed -= {*implied, *random, *self.indices}
        self.symbols = complete(self.parameters, matched, needed)
        """The symbol of each parameter."""

        self.positions = context.indices & set(self.symbols.values())
        """Parameters that pick an entry, as y does in p_y."""
        ranges = [c for c in context.conditions if not c.free.isdisjoint(self.indices)]
        limits = {name for c in ranges if not c.has("index") for name in c.free}
        self.sizes = sorted((context.sizes | limits) - set(self.indices) | self.positions)

    def _context(self, claim: Claim, assumptions: list[Term]) -> Context:
        answer = apply("index", _ANSWER, *map(sym, self.indices)) if self.indices else _ANSWER
        statement = apply("eq", answer, self.body)
        return context_of(replace(claim, statement=statement, assumptions=tuple(assumptions)))

    @property
    def defaults(self) -> list[Term]:
        filled = (h.term for h in self.context.sequent.hypotheses if h.origin != "stated")
        return [term for term in filled if _ANSWER.value not in term.free]
