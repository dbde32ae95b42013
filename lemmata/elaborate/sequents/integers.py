"""What the use of an undeclared symbol shows about whether it is an integer."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ...core import INFINITY, Term
from ...core.context import Context
from .. import conventions

_POLYNOMIAL = frozenset({"sym", "num", "add", "neg", "mul", "pow", "factorial", "binomial"})
_COUNTING = {
    "factorial": "a factorial", "binomial": "a binomial coefficient", "gcd": "a gcd",
    "mod": "a congruence",
}  # fmt: skip


def counting_symbols(bound: Term) -> set[str]:
    """The symbols of a bound that must be integers. The x of `\\lfloor x \\rfloor` need not be."""
    if bound.op == "sym":
        return {bound.value}
    if bound.op == "div":
        below = {k for k in counting_symbols(bound.args[1]) if k not in conventions.STEP}
        return counting_symbols(bound.args[0]) | below
    if bound.op in ("add", "neg", "mul", "pow", "min", "max", "index"):
        return {name for part in bound.args for name in counting_symbols(part)}
    if all(part.op == "sym" for part in bound.args):
        return set()
    if all(name in conventions.COUNT for name in bound.free):
        return set(bound.free)
    # Beside a real symbol, as in L / epsilon, a capital is more likely a constant.
    return {k for k in bound.free if k in conventions.COUNT and k not in conventions.CAPITAL}


def lengths_of(context: Context) -> set[str]:
    """A sum up to n is one number, even if it is named S_n; sums up to i are running sums."""
    dimensions = {n for shape in context.shapes.values() for size in shape for n in size.free}
    return dimensions | {name for name in context.sizes if name in conventions.LENGTH}


def _is_whole(term: Term) -> bool:
    """Whether it is an integer if its symbols are."""
    numbers = (node.value for node in term.walk() if node.op == "num")
    return term.ops <= _POLYNOMIAL and all(number.denominator == 1 for number in numbers)


def counted(statement: Term) -> Iterator[tuple[str, str]]:
    """Each symbol that stands where whole numbers usually do, with the name of the place."""
    for node in statement.walk() if statement.has(*_COUNTING) else ():
        if node.op in _COUNTING and (node.op != "mod" or _is_whole(node.args[1])):
            for part in filter(_is_whole, node.args):
                yield from ((name, _COUNTING[node.op]) for name in part.free)


def totals(statement: Term) -> set[str]:
    r"""The n of `n!` and of `\binom{n}{k}`."""
    firsts = (node.args[0] for node in statement.walk() if node.op in ("factorial", "binomial"))
    return {first.value for first in firsts if first.op == "sym"}


def continuous_symbols(
    statement: Term, conditions: Sequence[Term], limits: Sequence[Term]
) -> set[str]:
    """Those that are differentiated in, have a finite limit, or are at most 1."""
    moving = [node.args[1] for node in statement.walk() if node.op == "diff"]
    moving += [limit.args[0] for limit in limits if INFINITY not in limit.args[1].walk()]
    for condition in (c for c in conditions if c.op in ("lt", "le", "gt", "ge")):
        low, high = condition.args if condition.op in ("lt", "le") else condition.args[::-1]
        moving += [low] if high.op == "num" and high.value <= 1 else []
    return {name for term in moving for name in term.free}
