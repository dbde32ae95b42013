"""A claim and its assumptions as syntax trees, and the tools that translations share."""

from __future__ import annotations

import re
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import prod

from ..core import Term, apply, num, sym
from ..core.translation import Untranslatable

APPLIED = ("apply", "application")
UNKNOWN = Term("unknown")
ORDERED = ("eq", "le", "lt", "ge", "gt")
_FILLERS = "a an the any is are be and with of on in some arbitrary given two all each # both"


@dataclass(slots=True)
class Wording:
    goal: Term
    conditions: list[Term]
    """Those that the theory has not yet given a meaning."""
    show: Callable[[Term], str]
    """Prints a syntax tree."""
    counts: Container[str] = ()
    """The letters that by custom are whole numbers."""

    def take(self, is_wanted: Callable[[Term], object]) -> list[Term]:
        taken = [c for c in self.conditions if is_wanted(c)]
        self.conditions = [c for c in self.conditions if c not in taken]
        return taken

    def said(self, cue: str, words: str = "") -> list[Term]:
        """Takes the properties that match the cue and have no further word outside `words`."""
        known = {*words.split(), *_FILLERS.split()}

        def is_known(condition: Term) -> bool:
            if condition.op != "property" or not re.search(cue, condition.value):
                return False
            rest = re.findall(r"[\w#]+", re.sub(rf"\w*(?:{cue})\w*", " ", condition.value))
            return all(word in known or word.removesuffix("s") in known for word in rest)

        return self.take(is_known)

    def subjects(self, cue: str, words: str = "") -> list[Term]:
        return [subject for found in self.said(cue, words) for subject in found.args[0].args]

    def expand_definitions(self, is_wanted: Callable[[Term], object] = bool) -> None:
        """Writes out, in the goal and in the other assumptions, those that are wanted."""
        while found := [c for c in self.conditions if c.op == "define" and is_wanted(c)]:
            head, body = found[0].args
            if mentions(body, {name_of(head_of(head))}):
                raise Untranslatable
            self.conditions = [expanded(c, head, body) for c in self.conditions if c != found[0]]
            self.goal = expanded(self.goal, head, body)

    def without(self, names: Iterable[str | None]) -> tuple[Term, ...]:
        """The remaining assumptions. None may be about a name that the translation replaces."""
        gone = set(names)
        require(not any(mentions(condition, gone) for condition in self.conditions))
        return tuple(self.conditions)


def require(condition: object) -> None:
    if not condition:
        raise Untranslatable


def has_loose_product(operator: Term) -> bool:
    """Whether a derivative stands before a bare product, so that its reach is unsure."""
    body = operator.args[0]
    first = body.args[0].span if body.op == "mul" else None
    return bool(first and body.span and body.span[0] == first[0])


def name_of(tree: Term) -> str | None:
    """A symbol's name, with its subscript as part of it."""
    if tree.op == "sub" and tree.value and tree.value[0] and (base := name_of(tree.args[0])):
        return f"{base}_{{{tree.value[0]}}}"
    return tree.value if tree.op == "sym" else None


def head_of(tree: Term) -> Term:
    return tree.args[0] if tree.op in APPLIED else tree


def mentions(tree: Term, names: set[str | None]) -> bool:
    found = (name_of(node) for node in tree.walk())
    return any(name and (name in names or name.rstrip("'") in names) for name in found)


def mapped(tree: Term, rule: Callable[[Term], Term | None]) -> Term:
    """From the root down. What the rule gives is final; on None the parts are visited."""
    return rule(tree) or tree.with_args(tuple([mapped(part, rule) for part in tree.args]))


def swapped(tree: Term, values: Mapping[Term, Term]) -> Term:
    """Whole subtrees replaced at once. A subscript that changes becomes an index."""

    def rule(node: Term) -> Term | None:
        if node in values:
            return values[node]
        if node.op in ("sum", "prod", "integral") and node.args[1] in values:
            inner = {old: new for old, new in values.items() if old != node.args[1]}
            ends = (swapped(end, values) for end in node.args[2:4])
            rest = (swapped(part, inner) for part in node.args[4:])
            return node.with_args((swapped(node.args[0], inner), node.args[1], *ends, *rest))
        if node.op in ("sum", "prod", "integral") and any(
            node.args[1].free & new.free and old in node.args[0].walk()
            for old, new in values.items()
            if node.args[1].free.isdisjoint(old.free)
        ):
            raise Untranslatable  # the bound letter would capture one that comes in
        if node.op == "sub":
            parts = tuple(swapped(part, values) for part in node.args)
            is_same = parts[1:] == node.args[1:]
            return node.with_args(parts) if is_same else Term("index", parts)
        return None

    return mapped(tree, rule)


def expanded(tree: Term, head: Term, body: Term) -> Term:
    def rule(node: Term) -> Term | None:
        if head.op not in APPLIED:
            return body if node == head else None
        if node.op in APPLIED and node.args[0] == head.args[0]:
            require(len(node.args) == len(head.args))
            require(node.op == "application" or not any(node.value))
            values = (mapped(part, rule) for part in node.args[1:])
            pairs = zip(head.args[1:], values, strict=True)
            return swapped(body, {old: new for old, new in pairs if old != new})
        return body if node == head.args[0] else None

    return mapped(tree, rule)


def called(name: str | Term, *arguments: Term, order: int = 0) -> Term:
    head = sym(name) if isinstance(name, str) else name
    return Term("apply", (head, *arguments), (order,) * len(arguments))


def total(parts: Iterable[Term]) -> Term:
    kept = [part for part in parts if part != num(0)]
    return apply("add", *kept) if kept[1:] else kept[0] if kept else num(0)


def product(parts: Iterable[Term]) -> Term:
    kept = [part for part in parts if part != num(1)]
    if num(0) in kept:
        return num(0)
    return apply("mul", *kept) if kept[1:] else kept[0] if kept else num(1)


def factors_of(tree: Term) -> Iterator[Term]:
    """A sign is the factor -1, and a divisor d the factor 1 / d."""
    if tree.op in ("mul", "neg"):
        yield from [num(-1)] * (tree.op == "neg")
        yield from (factor for part in tree.args for factor in factors_of(part))
    elif tree.op == "div":
        yield from factors_of(tree.args[0])
        yield from (1 / factor for factor in factors_of(tree.args[1]))
    else:
        yield tree


def terms_of(tree: Term) -> list[Term]:
    return [t for part in tree.args for t in terms_of(part)] if tree.op == "add" else [tree]


def value_of(tree: Term, values: Mapping[str, int] = {}) -> Fraction | None:
    """Of rational arithmetic."""
    if tree.op in ("num", "sym"):
        known = tree.value if tree.op == "num" else values.get(tree.value)
        return None if known is None else Fraction(known)
    parts = [part for a in tree.args if (part := value_of(a, values)) is not None]
    if len(parts) < len(tree.args):
        return None
    if tree.op in ("add", "neg"):
        return sum(parts, Fraction()) * (1 if tree.op == "add" else -1)
    if tree.op == "div" and parts[1]:
        return parts[0] / parts[1]
    return Fraction(prod(parts)) if tree.op == "mul" else None


def whole(tree: Term, values: Mapping[str, int] = {}) -> int:
    value = value_of(tree, values)
    if value is None or value.denominator != 1:
        raise Untranslatable
    return int(value)


def affine(tree: Term, variable: Term) -> tuple[Term, Term]:
    """The a and b of a x + b."""
    if variable not in tree.walk():
        return num(0), tree
    if tree == variable:
        return num(1), num(0)
    if tree.op == "add":
        slopes, constants = zip(*(affine(part, variable) for part in tree.args), strict=True)
        return total(slopes), total(constants)
    require(tree.op in ("mul", "neg", "div"))
    moving, fixed = split(list(factors_of(tree)), lambda factor: variable in factor.walk())
    require(len(moving) == 1 and moving[0].op != "div")
    slope, constant = affine(moving[0], variable)
    return product([*fixed, slope]), product([*fixed, constant])


def split(parts: Sequence[Term], test: Callable[[Term], object]) -> tuple[list[Term], list[Term]]:
    return [p for p in parts if test(p)], [p for p in parts if not test(p)]


def exponent_of(tree: Term) -> Term | None:
    is_power = tree.op == "pow" and tree.args[0].value == "e" and not tree.args[0].args
    return tree.args[-1] if is_power or tree.op == "exp" else None


def signature_of(condition: Term) -> tuple[Term, Term, Term] | None:
    r"""The name, domain and range in `f : A \to B`."""
    if condition.op == "relation" and condition.value == ":" and condition.args[1].op == "tends":
        return condition.args[0], condition.args[1].args[0], condition.args[1].args[1]
    return None
