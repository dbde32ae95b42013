"""Equations that say something other than that two values are equal."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ...terms import ZERO, Term, apply
from .cursor import without_spans
from .dots import UNKNOWN
from .tokens import upright

if TYPE_CHECKING:
    from .resolve import Resolver


def equation(r: Resolver, raw: Term) -> Term:
    return _full_rank(r, raw) or _antiderivatives(r, raw) or r.plain(raw)


def _is_indefinite(term: Term) -> bool:
    return term.op == "integral" and term.args[2] == UNKNOWN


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
