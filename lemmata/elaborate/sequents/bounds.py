"""A sum up to n/2 may assume that n is even, or stop at the last integer."""

from __future__ import annotations

from dataclasses import replace

from ...core import Claim, Term, apply, rewrite
from ...core.context import INDEXED_BINDERS
from .closing import Closing


def with_whole_bounds(claim: Claim, closing: Closing) -> Claim | None:
    """The second reading, if a bound can be a fraction. In the first, such a sum is undefined."""

    def is_whole(bound: Term) -> bool:
        return apply("in", bound, Term("integers")) in closing.conditions

    def rounded(node: Term) -> Term:
        if node.op not in INDEXED_BINDERS:
            return node
        low, high = (
            apply(op, bound) if _may_be_fraction(bound) and not is_whole(bound) else bound
            for op, bound in zip(("ceil", "floor"), node.args[2:4], strict=True)
        )
        return node.with_args((*node.args[:2], low, high, *node.args[4:]))

    if not claim.statement.has(*INDEXED_BINDERS) or claim.statement.has(
        "big_o", "little_o", "limit"
    ):
        return None
    statement = rewrite(claim.statement, rounded)
    return None if statement == claim.statement else replace(claim, statement=statement)


def _may_be_fraction(bound: Term) -> bool:
    if bound.op in ("add", "neg", "mul", "min", "max"):
        return any(map(_may_be_fraction, bound.args))
    if bound.op == "num":
        return bool(bound.value.denominator > 1)
    return bound.op in ("div", "sqrt", "log")
