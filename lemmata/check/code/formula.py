"""The formula as the function sees it: parameters in, a number or an array out."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

from ...terms import Claim, Term, UsageError, apply, sym
from ...terms.context import Context, base_name
from ...terms.quantifiers import subscript_letters
from .parameters import complete, match, name_subscripted, parameters_of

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


class Formula:
    """From a claim whose statement is `name = formula`. Raises `UsageError`."""

    def __init__(self, claim: Claim, function: Callable[..., Any]) -> None:
        self.parameters = parameters_of(function)
        if claim.statement.op != "eq":
            raise UsageError("code is checked against an equation: name = formula")
        left = claim.statement.args[0]
        self.body, *assumptions = (
            name_subscripted(term, self.parameters)
            for term in (claim.statement.args[1], *claim.assumptions)
        )
        if self.body.has("call"):
            name = next(node.value[0] for node in self.body.walk() if node.op == "call")
            raise UsageError(f"the function {name} in the formula is not defined")

        self.assumptions = assumptions = connected(assumptions, self.body.free, _subjects)
        mentioned = self.body.free.union(*(term.free for term in assumptions), left.free)
        matched = match(self.parameters, mentioned - ({base_name(left)} - self.body.free))
        subscripts = left.args[1:] if left.op == "index" else ()
        self.indices: list[str] = [
            s.value
            for s in subscripts
            if s.op == "sym" and s.value in self.body.free - set(matched.values())
        ]
        """The free indices on the left, which make the answer an array."""
        context = self._context(claim, assumptions)
        dimensions = {n for shape in context.shapes.values() for size in shape for n in size.free}
        self.indices = [name for name in self.indices if name not in dimensions]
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
        self.sizes = sorted(context.sizes - set(self.indices) | self.positions)

    def _context(self, claim: Claim, assumptions: list[Term]) -> Context:
        answer = apply("index", _ANSWER, *map(sym, self.indices)) if self.indices else _ANSWER
        statement = apply("eq", answer, self.body)
        return Context(replace(claim, statement=statement, assumptions=tuple(assumptions)))

    @property
    def defaults(self) -> list[Term]:
        return [term for term in self.context.defaults if _ANSWER.value not in term.free]
