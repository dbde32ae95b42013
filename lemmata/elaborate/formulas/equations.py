"""Equations that say something other than that two values are equal."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ...core import INFINITY, ZERO, Term, apply, substitute, sym
from ...syntax.formulas.cursor import without_spans
from ...syntax.formulas.dots import UNKNOWN
from ...syntax.formulas.relations import CONDITIONS
from ...syntax.formulas.tokens import upright
from .. import conventions
from .implied_shapes import is_shape

if TYPE_CHECKING:
    from .resolve import Resolver


def equation(r: Resolver, raw: Term) -> Term:
    return _optimum(r, raw) or _full_rank(r, raw) or _antiderivatives(r, raw) or r.plain(raw)


def _optimum(r: Resolver, raw: Term) -> Term | None:
    r"""`\arg\min_x g(x) = v` says that v is allowed, and that g(x) >= g(v) for every allowed x."""
    best, other = raw.args if raw.args[0].op == "optimum" else raw.args[::-1]
    if best.op != "optimum" or not any(raw is claim.term for claim in r.facts.claims):
        return None
    x, stated = _variable(r, best.args[0], best.args[1], other)
    objective, point = (without_spans(r.value(side)) for side in (best.args[0], other))
    if x.value in point.free or not point.free <= objective.free | r.facts.mentioned:
        raise r.error("this names the optimum; to check it, give its value", other)
    assumed = [r.elsewhere(c.term, c) for c in r.facts.conditions if x.value in c.term.free]
    limits = [c for c in (*stated, *assumed) if not is_shape(c)]
    if any(c.op == "sim" or c.has("integers", "naturals", "range", "set") for c in limits):
        raise r.error("only an optimum over real numbers is supported", best.args[1])
    if r.shapes.of(x) and any(c.has("index") and c.free - objective.free for c in limits):
        raise r.error("a constraint on each entry is not supported here", best.args[1])
    r.implied += stated
    at_point = {x.value: point}
    order = apply("ge" if best.value == "min" else "le", objective, substitute(objective, at_point))
    allowed = [substitute(bound, at_point) for c in limits for bound in _as_orders(c)]
    return r.made("and", (*allowed, order), raw) if allowed else order.at(raw.span)


def _variable(r: Resolver, objective: Term, below: Term, other: Term) -> tuple[Term, list[Term]]:
    """What is optimised over, and the conditions that stand below the sign."""
    links = below.args if below.op == "and" else (below,) if below.op in CONDITIONS else ()
    names = (below.free & objective.free or below.free) - other.free
    head = sym(min(names)) if len(names) == 1 and (links or below.op == "sym") else None
    if not head or head.value in {*r.facts.definitions, *r.facts.usage.subscripts}:
        raise r.error("only an optimum over one undefined symbol is supported", below)
    if head.value in conventions.INDEX and not any(link.has("reals", "interval") for link in links):
        raise r.error("only an optimum over real numbers is supported", below)
    stated = [without_spans(r.condition(link)) for link in links]
    for condition in stated:
        if is_shape(condition) and condition.args[1].args and condition.args[0] == head:
            r.shapes.declare(head.value, condition.args[1].args)
    return sym(head.value), stated


def _as_orders(condition: Term) -> list[Term]:
    if condition.op != "in" or condition.args[1].op != "interval":
        return [condition]
    element, interval = condition.args
    signs = ("ge" if interval.value[0] == "[" else "gt", "le" if interval.value[1] == "]" else "lt")
    ends = zip(signs, interval.args, strict=True)
    return [apply(sign, element, end) for sign, end in ends if INFINITY not in end.walk()]


def _is_indefinite(term: Term) -> bool:
    return term.op == "integral" and term.args[2] == UNKNOWN


def _may_jump(term: Term, name: str) -> bool:
    return any(
        name in node.free and node.args[0].op != "sym" if node.op == "sign" else name in node.free
        for node in term.walk()
        if node.op in ("floor", "ceil", "mod", "sign")
    )


def _antiderivatives(r: Resolver, raw: Term) -> Term | None:
    r"""`\int f \, dx = F` says that F' = f. With no x outside them, integrals may be definite."""
    if not raw.has("unknown"):
        return None
    variables = {node.args[1] for node in raw.walk() if _is_indefinite(node)}
    if len(variables) != 1 or (x := r.value(*variables)).op != "sym":
        return None
    varying: list[Term] = []

    def slope(term: Term) -> Term | None:
        if _is_indefinite(term):
            return term.args[0]
        holding = [k for k, a in enumerate(term.args) if any(map(_is_indefinite, a.walk()))]
        if not holding:
            if x.value not in r.value(term).free:
                return ZERO
            if _may_jump(r.value(term), x.value):
                raise r.error("an antiderivative that may jump is not settled by its slope", term)
            varying.append(term)
            return Term("diff", (term, *variables))
        if term.op in ("add", "neg"):
            parts = [slope(a) for a in term.args]
        elif (term.op == "mul" and len(holding) == 1) or (term.op, holding) == ("div", [0]):
            parts = [
                slope(a) if k in holding else None if x.value in r.value(a).free else a
                for k, a in enumerate(term.args)
            ]
        else:
            return None
        return term.with_args(tuple(filter(None, parts))) if all(parts) else None

    left, right = map(slope, raw.args)
    return r.plain(raw.with_args((left, right))) if left and right and varying else None


def _full_rank(r: Resolver, raw: Term) -> Term | None:
    r"""`\operatorname{rank}(X) = n` is assumed of a matrix with n columns, or n rows."""
    left = raw.args[0]
    is_rank = left.op == "apply" and left.args[0].value == upright("rank")
    if not is_rank or any(raw is claim.term for claim in r.facts.claims):
        return None
    array, rank = without_spans(r.value(left.args[1])), r.value(raw.args[1])
    shape, turned = r.shapes.of(array), apply("transpose", array)
    if not shape or rank not in shape or array.free & r.facts.complexes:
        return None
    gram = array if shape[0] == shape[1] else turned * array if rank == shape[1] else array * turned
    return apply("ne", apply("det", gram), ZERO)
