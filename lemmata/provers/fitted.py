"""A claim whose constant is fitted so closely that the search cannot tell on which side it lies.

The search finds the sharp constant of a bound over sizes, laws or functions only roughly. If a
claim has a constant such as 0.999, and does not pass once that moves, passing means little.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import chain, islice

from ..core import LAWS, Claim, Result, Term, num
from ..core.context import Context
from ..core.outcome import HOLDS
from ..core.tree import rewrite
from ..elaborate.sequents import context_of

_ORDERS = ("lt", "le", "gt", "ge")
_ROUGHLY, _CLOSELY = Fraction(5, 100), Fraction(3, 1000)
"""How well the search places a sharp constant: in general, and for a few plain numbers."""
_NEARLY_ROUND, _FAR = Fraction(2, 100), Fraction(1, 4)
_EXTREME, _FAR_OUT = Fraction(1000), 20
_MOST_MOVES = 7
_FEW_VARIABLES = 6


def unless_near_the_edge(
    claim: Claim, context: Context, tested: Result, decide: Callable[[Claim, Context], Result]
) -> Result:
    assumptions = tuple(rewrite(assumption, _folded) for assumption in claim.assumptions)
    claim = replace(claim, statement=rewrite(claim.statement, _folded), assumptions=assumptions)

    def with_(constant: Fraction, other: Fraction) -> Result:
        moved = _with_constant(claim, constant, other)
        return decide(moved, context_of(moved))

    moves = chain(_moves(claim, context), _unseen(claim, with_))
    for constant, other in islice(moves, _MOST_MOVES):
        found = with_(constant, other)
        if found.verdict == "refuted" or (found.verdict == "open" and found.points):
            reason = (
                f"It does not pass with {float(other):.6g} in place of {float(constant):.10g}, "
                "and the search cannot place the sharp constant between the two."
            )
            return Result(claim.header, "open", reason=reason, points=tested.points)
    return tested


def _moves(claim: Claim, context: Context) -> Iterator[tuple[Fraction, Fraction]]:
    is_plain, is_bound = _is_plain(context), claim.statement.op in _ORDERS
    varies = (claim.statement.free and not _is_one_law(context)) or claim.statement.has("call")
    assumed = [a for a in claim.assumptions if is_bound or a.op in _ORDERS]
    constants = dict.fromkeys(x for term in assumed for x in _fitted(term))
    stated = dict.fromkeys(_fitted(claim.statement) if is_bound else ())
    for constant in stated | constants if varies else ():
        # A constant just short of a round one suggests that the round one is sharp.
        near = Fraction(round(2 * constant), 2)
        is_followed = is_plain and not claim.statement.has("sin", "cos") and not context.integers
        if not is_followed and 0 < abs(constant - near) <= _NEARLY_ROUND * min(near, Fraction(2)):
            yield constant, near + min(near, Fraction(4)) * (_FAR if constant > near else -_FAR)
        # The least margin of a plain bound, or of a plain sum, is followed to many digits.
        if constant in constants or not (is_plain or _is_one_sum(context)):
            share = _CLOSELY if is_plain else _ROUGHLY
            yield from ((constant, constant * (1 + way * share)) for way in (1, -1))
    # A huge or a tiny constant puts the failure, if there is one, at scales that are not drawn.
    for constant in (
        _numbers(claim.statement, *assumed) if is_bound and not is_plain and varies else ()
    ):
        if not 1 / _EXTREME < constant < _EXTREME and constant and not _is_one_sum(context):
            yield constant, Fraction(3) if constant > 1 else Fraction(1, 3)
    if claim.statement.has("limit"):
        tiny = (x for x in _numbers(*assumed) if 0 < x <= 1 / _EXTREME)
        yield from ((constant, Fraction(1, 3)) for constant in tiny)


def _unseen(
    claim: Claim, with_: Callable[[Fraction, Fraction], Result]
) -> Iterator[tuple[Fraction, Fraction]]:
    """A constant in an integral that seems to make no difference may act below the digits known."""
    statement = claim.statement
    if statement.op == "eq" and not statement.free and not statement.has("call"):
        for side, other in (statement.args, statement.args[::-1]):
            for constant in _numbers(side) if side.has("integral", "sum") else ():
                is_own = constant >= _FAR_OUT and constant not in _numbers(other)
                if is_own and with_(constant, constant + 1).verdict in HOLDS:
                    yield constant, Fraction(2)


def _numbers(*terms: Term) -> list[Fraction]:
    return list(dict.fromkeys(abs(n.value) for term in terms for n in term.walk() if n.op == "num"))


def _folded(node: Term) -> Term:
    """`399/100` and `10^{-9}` as single numbers."""
    parts = [
        -a.args[0].value if a.op == "neg" and a.args[0].op == "num" else a.value for a in node.args
    ]
    if node.op not in ("div", "pow") or not all(isinstance(x, Fraction | int) for x in parts):
        return node
    if node.op == "div":
        return num(Fraction(parts[0], parts[1])) if parts[1] in (100, 1000, 10_000) else node
    is_small_power = parts[0] == 10 and parts[1] in range(-99, 99)
    return num(Fraction(10) ** int(parts[1])) if is_small_power else node


def _is_plain(context: Context) -> bool:
    """Whether it is about a few numbers, with no loop, law or unknown function."""
    statement = context.statement
    is_wide = context.laws or context.shapes or context.sizes or context.limits
    has_more = statement.has("index", "call", "sum", "prod", "integral", "limit")
    return not (is_wide or has_more) and len(statement.free) <= _FEW_VARIABLES


def _is_one_law(context: Context) -> bool:
    """Whether it is about one variable whose law is given in numbers, so nothing is searched."""
    known = (x for x, law in context.laws.items() if law.value in LAWS and not law.free)
    return any(x.op == "sym" and x.free == context.statement.free for x in known)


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
