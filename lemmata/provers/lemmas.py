"""Proofs from a theory's standard facts: what it defines becomes a symbol that satisfies them."""

from __future__ import annotations

from functools import cache

from ..core import BINDERS, Claim, Result, Term, apply, rewrite, substitute, sym
from ..core.context import Context
from ..elaborate.sequents.matrices import shapes_in
from ..kernel import conclude
from ..kernel.evidence import Oracle
from ..kernel.proof import prove as by_rules
from ..theories._spectral_lemmas import Lemmas, Shape
from .z3_prover import with_real_arithmetic


def prove(claim: Claim, context: Context) -> Result | None:
    statement = claim.statement
    if context.laws or context.is_complex or statement.has("diff", "integral", "limit", "subs"):
        return None
    shapes = shapes_in(context)
    if statement.has("named"):
        return _from_equations(claim, shapes)
    return None if statement.has(*BINDERS) else _from_spectra(claim, context, shapes)


def _concluded(claim: Claim, plain: Claim, method: str) -> Result | None:
    context = Context.literally(plain)
    proof = by_rules(plain, context) or with_real_arithmetic(plain, context)
    return proof and conclude(claim, Oracle("standard lemmas", method, lemmas=(proof,)))


def _from_spectra(claim: Claim, context: Context, shapes: Shape) -> Result | None:
    @cache
    def holds(condition: Term) -> bool:
        part = Claim(claim.header, condition, claim.assumptions)
        return by_rules(part, Context.literally(part), 0.2) is not None

    lemmas = Lemmas(context.conditions, shapes, holds)
    goal = lemmas.goal(claim.statement)
    if goal == claim.statement:
        return None
    assumed = [a if a.has(*BINDERS) else lemmas.rewritten(a) for a in claim.assumptions]
    plain = Claim(claim.header, goal, (*assumed, *lemmas.facts(claim.statement)))
    return _concluded(claim, plain, "standard facts on spectra")


def _from_equations(claim: Claim, shapes: Shape) -> Result | None:
    """A value function or an occupancy is some vector that satisfies its Bellman equation."""
    symbols: dict[Term, Term] = {}
    facts: list[Term] = []
    bound = {node.args[1].value for node in claim.statement.walk() if node.op in BINDERS}

    def abstract(node: Term) -> Term:
        shape = shapes(node) if node.op == "named" and node.free.isdisjoint(bound) else None
        if shape and node not in symbols and not shape[0].has("unknown"):
            own = symbols[node] = sym(f"%table{len(symbols)}")
            facts.append(apply("in", own, apply("reals", shape[0])))
            facts.extend(substitute(fact, {"@": own}) for fact in node.value[1:])
        return symbols.get(node, node)

    goal = rewrite(claim.statement, abstract)
    if goal.has("named", "tabulated"):
        return None
    assumed = (a for a in (*claim.assumptions, *facts) if not a.has("tabulated"))
    return _concluded(claim, Claim(claim.header, goal, tuple(assumed)), "the Bellman equation")
