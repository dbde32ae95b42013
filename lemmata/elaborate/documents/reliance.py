"""Which laws a step may rely on for one of its symbols, read off its syntax tree."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import combinations

from ...core import Term, sym
from ...syntax.formulas.nodes import MOMENTS
from .. import conventions

_ORDERS = ("le", "lt", "ge", "gt")
_BINDERS = ("sum", "prod", "integral", "limit", "diff", "bigmax", "bigmin")
_INDEXED = ("sub", "index", "apply", "application")
_ALGEBRA = {"eq", *_ORDERS, "add", "neg", "mul", "div", "pow", "num", "sym", "sub", "bars"}


def names_in(tree: Term) -> set[str]:
    """Its symbols, bound or free, with the names of functions."""
    return {node.value for node in tree.walk() if node.op == "sym"}


def values(tree: Term) -> set[str]:
    """The names that it is computed from, without indices and the arguments of functions."""
    if tree.op == "sym":
        return {tree.value}
    return set().union(*map(values, tree.args[:1] if tree.op in _INDEXED else tree.args))


def bound_in(tree: Term) -> set[str]:
    binders = (node for node in tree.walk() if node.op in (*_BINDERS, "ranged"))
    return {name for node in binders if node.op != "diff" for name in names_in(node.args[1])}


def computes_with(tree: Term, name: str) -> bool:
    """Whether it adds or multiplies the name, in algebra that makes sense for other things too."""
    operands = (
        part for node in tree.walk() if node.op not in ("bars", "sub") for part in node.args
    )
    return tree.ops <= _ALGEBRA and any(values(p) == {name} and p.op != "bars" for p in operands)


def raised(tree: Term) -> set[str]:
    """The letters that have a number as a superscript."""
    powers = (node for node in tree.walk() if node.op == "pow" and node.args[1].op == "num")
    return {node.args[0].value for node in powers if node.args[0].op == "sym"}


def is_applied(tree: Term, name: str) -> bool:
    return any(node.op in _INDEXED and node.args[0].value == name for node in tree.walk())


def has_own_rule(tree: Term, name: str) -> bool:
    """Whether a function or an indexed letter is on one side only, as the H of an entropy is."""
    return is_applied(tree, name) and sum(name in names_in(side) for side in tree.args) == 1


def used_as_numbers(tree: Term) -> set[str]:
    """Those in a denominator, a bound, an index or a limit, or under a root or a logarithm."""
    parts: list[Term] = []
    for node in tree.walk():
        if node.op in ("div", "sub", *_BINDERS):
            parts += node.args[1:]
        elif node.op in (*_ORDERS, "sqrt", "log", "max", "min"):
            parts += node.args
    return set().union(*map(_factors, parts))


def divisors(tree: Term) -> set[str]:
    return set().union(*(_factors(n.args[1]) for n in tree.walk() if n.op == "div"))


def _factors(tree: Term) -> set[str]:
    if tree.op in ("add", "neg", "mul", "div", "tuple", "sum"):
        return set().union(*map(_factors, tree.args))
    if tree.op in ("pow", *_INDEXED):
        return _factors(tree.args[0])
    return {tree.value} if tree.op == "sym" else set()


def is_reordered(tree: Term, first: str, second: str) -> bool:
    """Whether the two are multiplied in both orders, or meet in a function that may do so. For one
    name twice, that is asked of its members."""
    members = [n for n in tree.walk() if n.op == "sub" and n.args[0].value == first]
    pairs = combinations(members, 2) if first == second else [(sym(first), sym(second))]
    return any(_is_reordered(tree, set(pair)) for pair in pairs)


def _is_reordered(tree: Term, pair: set[Term]) -> bool:
    orders = set()
    for node in tree.walk():
        parts = [_among(part, pair) for part in node.args]
        if node.op == "mul":
            orders |= {(a, b) for x, y in combinations(parts, 2) for a in x for b in y if a != b}
        elif node.op == "pow" and node.args[0].op == "sym" and node.args[0].value != "e":
            continue  # it may be an iterate
        elif node.op in ("pow", "div", "sqrt", "exp", "log") and set().union(*parts) == pair:
            return True
    return len(orders) == 2


def _among(tree: Term, wanted: set[Term]) -> set[Term]:
    parts = tree.args[:1] if tree.op in _INDEXED else tree.args
    return {tree} if tree in wanted else set().union(*(_among(part, wanted) for part in parts))


def needs_real(tree: Term, name: str) -> bool:
    """|z|^2 is z^2 only for a real number."""
    inside = [node for node in tree.walk() if node.op in ("bars", "conj", "re", "im")]
    is_inside = any(name in values(node) for node in inside)
    return tree.op == "eq" and is_inside and _count(tree, name, inside) > 0


def taken_as_constant(tree: Term, name: str, *, is_unaided: bool) -> Iterator[str | None]:
    """The variable of each operator that the bare name leaves; None for an expectation. Unless the
    step `is_unaided` by premises, a name may also just be substituted away."""
    limits = limits_in(tree)
    for node in tree.walk() if len(tree.args) == 2 else ():
        if node.op not in (*_BINDERS, "ranged", *MOMENTS):
            continue
        alike = [other for other in tree.walk() if other.op == node.op]
        is_mean = node.op == "expect" and not node.args[1:] and not node.has("given")
        count = partial(_count, name=name, with_members=is_mean)
        left, right = (count(side, nodes=alike) for side in tree.args)
        is_gone = is_unaided and 0 in (count(side, nodes=[]) for side in tree.args)
        if not (left != right or is_gone) or not count(node.args[0], nodes=[]):
            continue
        if node.op in MOMENTS:
            is_averaged = name in conventions.OUTCOME or values(node.args[0]) == {name}
            yield from () if is_averaged else (None,)
        elif name not in limits and name not in names_in(node.args[1]):
            yield from sorted(names_in(node.args[1])) or (None,)


def limits_in(tree: Term) -> set[str]:
    binders = (node for node in tree.walk() if node.op in _BINDERS)
    return {name for node in binders for limit in node.args[2:] for name in names_in(limit)}


def _count(tree: Term, name: str, nodes: list[Term], with_members: bool = False) -> int:
    """How often the bare name is in the tree, other than within these nodes."""
    if tree in nodes or tree.op in _INDEXED:
        return int(with_members and tree.op == "sub" and tree.args[0].value == name)
    parts = (tree.args[0], *tree.args[2:]) if tree.op in _BINDERS else tree.args
    return int(tree.value == name) + sum(_count(part, name, nodes, with_members) for part in parts)
