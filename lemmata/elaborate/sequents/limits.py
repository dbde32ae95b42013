"""Whether a limit at infinity runs along the integers. Its use decides, and never its letter."""

from __future__ import annotations

from collections.abc import Iterator
from collections.abc import Set as AbstractSet
from dataclasses import replace

from ...core import INFINITY, ONE, Claim, Term, apply
from ...core.context import INDEXED_BINDERS

_STEADY = frozenset({
    "sym", "num", "const", "add", "neg", "mul", "div", "pow", "sqrt", "root", "exp", "log", "abs",
    "atan", "sinh", "cosh", "tanh", "erf", "erfc", "max", "min",
})  # fmt: skip
"""A real function that is made of these is monotone far out, so integers give the same limit."""
_CIRCULAR = ("sin", "cos", "tan", "cot", "sec", "csc")


def _at_infinity(statement: Term) -> Iterator[Term]:
    nodes = statement.walk() if statement.has("limit") else ()
    return (n for n in nodes if n.op == "limit" and n.args[2] in (INFINITY, -INFINITY))


def counters(statement: Term, continuous: AbstractSet[str | None], is_complex: bool) -> set[str]:
    """The variables that stand where only an integer can. So may an exponent, since its base may
    be negative; in a steady function that changes nothing else."""
    return {
        limit.args[1].value
        for limit in _at_infinity(statement)
        if limit.args[1].value not in continuous
        if any(limit.args[1].value in place.free for place in _counting_places(limit.args[0]))
        or (_is_exponent(limit) and _is_steady(limit) and not is_complex)
    }


def _counting_places(body: Term) -> Iterator[Term]:
    for node in body.walk():
        if node.op in INDEXED_BINDERS:
            yield from (bound for bound in node.args[2:4] if not bound.has("floor", "ceil"))
        elif node.op == "index" or (node.op == "pow" and node.args[0] == -ONE):
            yield from node.args[1:]
        elif node.op in ("factorial", "binomial"):
            yield from node.args


def _is_exponent(limit: Term) -> bool:
    powers = (node for node in limit.args[0].walk() if node.op == "pow")
    return any(limit.args[1].value in power.args[1].free for power in powers)


def _is_steady(limit: Term) -> bool:
    return all(n.op in _STEADY for n in limit.args[0].walk() if limit.args[1].value in n.free)


def may_count(
    claim: Claim, typed: AbstractSet[str], is_complex: bool, *, holds: bool
) -> Claim | None:
    """The claim along the integers, if its verdict along the reals may not carry over."""
    statement, members = claim.statement, []
    is_finite = statement.op == "eq" and {INFINITY, -INFINITY}.isdisjoint(statement.args)
    for limit in _at_infinity(statement):
        body, variable = limit.args[:2]
        degree = _degree(body, variable) if is_finite and limit in statement.args else None
        # The integers come within c/n of every pole of tan or 1/cos, again and again.
        fails_alike = (_is_steady(limit) and not is_complex) or (
            degree is not None and degree >= -1
        )
        if variable.value not in typed and (_is_exponent(limit) if holds else not fails_alike):
            members.append(apply("in", variable, Term("integers")))
    return replace(claim, assumptions=(*claim.assumptions, *members)) if members else None


def _degree(term: Term, variable: Term) -> int | None:
    """The k of a term that is x^k times a product or quotient of circular functions of x."""
    if term.op in ("mul", "div", "neg"):
        degrees = [_degree(part, variable) for part in term.args]
        known = [degree for degree in degrees if degree is not None]
        if len(known) < len(degrees):
            return None
        return known[0] - known[1] if term.op == "div" else sum(known)
    is_circular = term.op in _CIRCULAR and term.args == (variable,)
    return 1 if term == variable else 0 if is_circular or term.op == "num" else None
