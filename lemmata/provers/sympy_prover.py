"""Proofs that take the closed form of an integral, a sum or a product from SymPy.

SymPy only suggests the form. Its conditions must follow from the assumptions, it must be defined
wherever the claim is, the search must find it equal to the original, and the kernel does the rest.
"""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from ..core import BINDERS, Claim, Result, Settings, Term, UsageError, apply
from ..core.context import Context
from ..kernel import conclude, proof
from ..kernel.evidence import Oracle
from ..kernel.proof.algebra import Crowded, GiveUp, Impossible
from ..kernel.proof.case import Case
from ..kernel.proof.domains import is_total
from ..kernel.proof.goals import ROOMS, WORK
from ..search.hunt import Search
from .asymptotics.proofs import domain_conditions

_CLOSABLE = ("integral", "sum", "prod")
# SymPy misses some of the points at which these change their formula.
_PIECEWISE = ("abs", "sign", "floor", "ceil", "mod", "max", "min", "cases", "indicator", "arg")
_BEYOND_SYMPY = ("index", "call", "expect", "variance", "covariance")


class _NoClosedForm(Exception):
    pass


def prove(claim: Claim, context: Context, settings: Settings) -> Result | None:
    """A `proved` result that trusts SymPy, or None."""
    statement = claim.statement
    if not statement.has(*_CLOSABLE) or statement.has(*_BEYOND_SYMPY) or context.shapes:
        return None
    # The defaults are spelled out, since they are lost with the sums that imply them.
    needed = domain_conditions(statement, frozenset(context.complexes))
    known = (*context.sequent.assumptions, *needed)
    closer = _Closer(replace(claim, assumptions=known), context, settings)
    try:
        closed = closer.restated(closer.close(statement))
    except _NoClosedForm:
        return None
    result = proof.prove(closed, Context.literally(closed))
    if result is None:
        return None
    method = f"closed form by SymPy, {result.method}"
    return conclude(claim, Oracle("sympy", method, lemmas=(result,)))


class _Closer:
    def __init__(self, claim: Claim, context: Context, settings: Settings) -> None:
        self.claim, self.context, self.settings = claim, context, settings

    def restated(self, statement: Term) -> Claim:
        return replace(self.claim, statement=statement)

    def close(self, term: Term) -> Term:
        if term.op in _CLOSABLE:
            form = self._suggestion(term)
            if not (form.free <= term.free and self._is_total(form) and self._agrees(term, form)):
                raise _NoClosedForm
            return form
        return term if term.op in BINDERS else term.with_args(tuple(map(self.close, term.args)))

    def _suggestion(self, term: Term) -> Term:
        import sympy

        from ..elaborate.python.sympy_export import to_sympy
        from ..elaborate.python.sympy_terms import from_sympy

        if term.args[0].has(*_PIECEWISE):
            raise _NoClosedForm
        try:
            value = self._chosen(to_sympy(term, self.context).doit())
            unfinished = (sympy.Integral, sympy.Sum, sympy.Product, sympy.AccumBounds)
            if value.has(*unfinished, sympy.nan, sympy.zoo, sympy.oo, -sympy.oo):
                raise _NoClosedForm
            return from_sympy(value)
        except (UsageError, NotImplementedError, ValueError, TypeError, RecursionError):
            raise _NoClosedForm from None

    def _chosen(self, value: Any) -> Any:
        """The branch of SymPy's answer whose condition the assumptions imply."""
        import sympy

        from ..elaborate.python.sympy_terms import from_sympy

        value = sympy.piecewise_fold(value)
        if not isinstance(value, sympy.Piecewise):
            return value
        for branch, test in value.args:
            if test == sympy.true or self._follows(from_sympy(test)):
                return branch
            if not self._follows(from_sympy(~test)):
                break
        raise _NoClosedForm

    def _follows(self, condition: Term) -> bool:
        claim = self.restated(condition)
        return (
            self._is_total(condition) and proof.prove(claim, Context.literally(claim)) is not None
        )

    def _is_total(self, term: Term) -> bool:
        context = Context.literally(self.claim)
        case = Case(context, WORK, ROOMS[-1])
        # The prover may split into cases to show that a denominator is not zero; is_total may not.
        needs = (self.restated(c) for c in domain_conditions(term, frozenset()))
        shown = [need.statement for need in needs if proof.prove(need, Context.literally(need))]
        try:
            with case.supposing(*context.conditions, *shown):
                case.restart()
                return is_total(case, term)
        except (Crowded, GiveUp, Impossible):
            return False

    def _agrees(self, term: Term, form: Term) -> bool:
        claim = self.restated(apply("eq", term, form))
        search = Search(claim.header, Context.literally(claim), self.settings.seed)
        differs = search.glance() or search.finish() or search.unconfirmed
        return search.points > 0 and not differs
