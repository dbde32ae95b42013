"""A claim whose constant is fitted so closely that the search cannot tell on which side it lies.

The search finds the sharp constant of a bound over sizes, laws or functions only roughly. If a
claim has a constant such as 0.999, and no longer passes when that moves a little, passing means little.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction

from ..core import Claim, Result, Term, num
from ..core.context import Context
from ..core.tree import rewrite
from ..elaborate.sequents import context_of

_ORDERS = ("lt", "le", "gt", "ge")
_ROUGHLY, _CLOSELY = Fraction(5, 100), Fraction(3, 1000)
"""How well the search places a sharp constant: in general, and for a few plain numbers."""
_MOST_CONSTANTS = 3
_FEW_VARIABLES = 3


def unless_near_the_edge(
    claim: Claim, context: Context, tested: Result, decide: Callable[[Claim, Context], Result]
) -> Result:
    is_plain = _is_plain(context)
    is_bound = claim.statement.op in _ORDERS
    terms = [a for a in claim.assumptions if is_bound or a.op in _ORDERS]
    # The search does follow the least margin of a plain bound, or of a plain sum, to many digits.
    terms += [claim.statement] if is_bound and not (is_plain or _is_one_sum(context)) else []
    constants = dict.fromkeys(x for term in terms for x in _fitted(term))
    for constant in list(constants)[:_MOST_CONSTANTS] if claim.statement.free else ():
        for way in (1, -1):
            share = _CLOSELY if is_plain else _ROUGHLY
            other = constant * (1 + way * share)
            moved = _with_constant(claim, constant, other)
            found = decide(moved, context_of(moved))
            if found.verdict == "refuted" or (found.verdict == "open" and found.points):
                reason = (
                    f"It does not pass with {float(other):.6g} in place of {float(constant):.10g}, and the "
                    "search cannot place the sharp constant between the two."
                )
                return Result(claim.header, "open", reason=reason, points=tested.points)
    return tested


def _is_plain(context: Context) -> bool:
    """Whether it is about a few numbers, with no loop, law or unknown function."""
    statement = context.statement
    is_wide = context.laws or context.shapes or context.sizes or context.limits
    has_more = statement.has("index", "call", "sum", "prod", "integral", "limit")
    return not (is_wide or has_more) and len(statement.free) <= _FEW_VARIABLES


def _is_one_sum(context: Context) -> bool:
    """Whether only its length varies, and each sum is the one before and a further term."""
    statement = context.statement
    loops = [node for node in statement.walk() if node.op in ("sum", "prod")]
    is_partial = all(loop.args[0].free.isdisjoint(context.sizes) for loop in loops)
    has_more = statement.has("index", "call", "integral", "limit") or context.laws
    return len(statement.free) == len(context.sizes) == 1 and is_partial and not has_more


def _fitted(term: Term) -> Iterator[Fraction]:
    """The decimals of two digits or more, 0.9, and the whole numbers of three or more."""
    for number in (abs(node.value) for node in term.walk() if node.op == "num"):
        digits = f"{float(number):.12e}".partition("e")[0].replace(".", "").rstrip("0")
        is_decimal = 10**12 % number.denominator == 0 and 16 % number.denominator > 0
        if (is_decimal and (len(digits) > 1 or digits == "9")) or (
            len(digits) > 2 and number > 999
        ):
            yield number


def _with_constant(claim: Claim, old: Fraction, new: Fraction) -> Claim:
    def moved(node: Term) -> Term:
        is_it = node.op == "num" and abs(node.value) == old
        return num(new if node.value > 0 else -new) if is_it else node

    assumptions = tuple(rewrite(assumption, moved) for assumption in claim.assumptions)
    return replace(claim, statement=rewrite(claim.statement, moved), assumptions=assumptions)
