"""Derivatives, by the chain rule.

A derivative can exist where the chain rule's formula does not, as that of |x|^3 at 0. A claim
that is continuous in continuous variables carries over to such points from their neighbours.
For any other claim, the formula must be shown to be defined.
"""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING

from ...core import BINDERS, RELATIONS, ZERO, Term, apply, fresh, rewrite, substitute, sym
from ..calculus import derivative
from ..numbers import Unsupported
from .algebra import Form, GiveUp
from .domains import is_total

if TYPE_CHECKING:
    from .case import Case

_JUMPS = frozenset({"indicator", "cases", "sign", "floor", "ceil", "mod", "arg", "atan2"})


def normalise(case: Case, term: Term) -> Form:
    if term.op == "guard":
        value = case.form(term.args[0])
        # The domain of what was differentiated is seldom needed, so the first pass leaves it out.
        for part in term.args[1:] if case.passes > 1 else ():
            if part.op not in (*RELATIONS, "holomorphic"):
                with suppress(GiveUp):
                    case.form(part)
        return value
    body, point = term, {}
    if term.op == "subs":
        body, point = term.args[0], {term.args[1].value: term.args[2]}
        if body.op != "diff":
            return case.form(substitute(body, point))
    case.methods["differentiation"] = None
    formula = substitute(slope(case, body), point)
    if point or not is_continuous(case, term):
        case.form(substitute(body.args[0], point) if not body.args[0].has("diff") else ZERO)
        if not is_total(case, formula):
            raise GiveUp
    return case.form(formula)


def slope(case: Case, term: Term) -> Term:
    """The chain rule's formula for `diff(body, variable)`."""
    body, variable = term.args
    if is_averaged(case, term):
        raise GiveUp
    body = rewrite(body, lambda node: slope(case, node) if node.op == "diff" else node)
    is_complex = not variable.free.isdisjoint(case.context.complexes)
    try:
        if variable.op == "sym":
            return derivative(body, variable.value, is_complex)
        step = sym(fresh("@step", term.free))
        moved = derivative(_move_entry(body, variable, step), step.value, is_complex)
        return substitute(moved, {step.value: ZERO})
    except Unsupported:
        raise GiveUp from None


def is_averaged(case: Case, term: Term) -> bool:
    """Whether a law could depend on the variable of a derivative, unseen by the chain rule."""
    parameters = {name for law in case.context.laws.values() for name in law.free}
    hidden = term.has("expect", "variance", "covariance") or parameters & term.args[1].free
    return bool(hidden and term.free & case.random)


def _move_entry(body: Term, entry: Term, step: Term) -> Term:
    """The body, with `step` added to one entry of a sequence wherever that may be meant."""
    bound = {node.args[1].value for node in body.walk() if node.op in BINDERS}
    if entry.op != "index" or entry.args[0].op != "sym" or bound & entry.free:
        raise GiveUp

    def move(node: Term) -> Term:
        if node.op != "index" or node.args[0] != entry.args[0] or len(node.args) != len(entry.args):
            return node
        pairs = zip(node.args[1:], entry.args[1:], strict=True)
        return node + apply("mul", step, *(apply("indicator", Term("eq", p)) for p in pairs))

    return rewrite(body, move)


def is_continuous(case: Case, term: Term) -> bool:
    for node in case.context.statement.walk():
        if node.op in _JUMPS and not (node.op == "indicator" and node.free <= case.integers):
            return False
        if node.op == "pow" and node.args[0] == ZERO:
            return False
    if case.context.statement.op != "eq":
        return False
    pinned = set(case.integers)
    for condition in case.context.conditions:
        if condition.has("eq", "in", "or", "not", "implies", "diff") or _may_pin(condition):
            pinned |= condition.free
    return pinned.isdisjoint(node.value for node in _operands(term))


def _may_pin(condition: Term) -> bool:
    """With x and y not negative, xy <= 0 leaves the line x = 0 without neighbours."""
    weak = (node for node in condition.walk() if node.op in ("le", "ge"))
    return any(node.ops - {node.op, "sym", "index", "num", "neg"} for node in weak)


def _operands(term: Term) -> list[Term]:
    """The symbols whose values, not just counted or used as subscripts, enter the term."""
    if term.op == "sym":
        return [term]
    parts = term.args[:1] if term.op in ("index", "sum") else term.args
    return [symbol for part in parts for symbol in _operands(part)]
