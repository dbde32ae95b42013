"""Comparisons and memberships of lowered terms, as scalar conditions."""

from __future__ import annotations

from ..core import INFINITY, TRUE, ZERO, Term, apply, num
from . import build, matrices
from .matrices import Lowered, matrix, scalar


def compare(op: str, left: Lowered, right: Lowered) -> Term:
    """A relation, entry by entry. Two arrays differ if any entry does."""
    if isinstance(left, Term) and isinstance(right, Term):
        ranks = [{INFINITY: 1, -INFINITY: -1}.get(side, 0) for side in (left, right)]
        if any(ranks) and op != "eq":
            finite = [side for side, rank in zip((left, right), ranks, strict=True) if not rank]
            holds = build.compare(op, *map(num, ranks))
            return apply("guard", holds, *finite) if any(side.args for side in finite) else holds
        return build.compare(op, left, right)
    if op != "eq" and isinstance(right, Term):
        right = matrix(left).map(lambda _: scalar(right))
    if op != "eq" and isinstance(left, Term):
        left = matrix(right).map(lambda _: scalar(left))
    a, b = matrices.aligned([left, right], "compare")
    tests = (build.compare(op, *pair) for pair in zip(a.entries, b.entries, strict=True))
    return build.some(tests) if op == "ne" else build.every(tests)


def membership(x: Term, where: Term, ends: list[Term], is_complex: bool) -> Term:
    """`ends` are the lowered elements of a finite set, or the ends of a range."""
    if where.op == "set":
        return build.some(build.compare("eq", x, element) for element in ends)
    is_real = apply("eq", apply("im", x), ZERO)
    if where.op in ("reals", "complexes"):
        return TRUE if where.op == "complexes" else is_real
    low, high = ends or (ZERO if where.op == "naturals" else -INFINITY, INFINITY)
    opening, closing = where.value or "[]"
    tests = [] if where.op == "interval" else [apply("is_integer", x)]
    if is_complex:
        tests, x = [*tests, is_real], apply("re", x)
    tests.append(compare("ge" if opening == "[" else "gt", x, low))
    return build.every([*tests, compare("le" if closing == "]" else "lt", x, high)])
