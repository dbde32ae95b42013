"""Slices, lists with dots, and sums over time, written out for a short horizon."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import product as choices

from ...core import INFINITY, Term, num, sym
from ...kernel.build import COMPARE
from .._wording import (
    APPLIED,
    head_of,
    mapped,
    name_of,
    product,
    require,
    total,
    value_of,
    whole,
)

Values = Mapping[str, int]
_LONGEST = 4


class Sequences:
    def __init__(self, trees: Sequence[Term], heads: set[str]) -> None:
        """`heads` are the densities and entropies, whose arguments are variables."""
        self.stems: set[str] = set()
        for node in (node for tree in trees for node in tree.walk()):
            is_density = node.op in APPLIED and stem_of(head_of(node)) in heads
            parts = node.args[1:] if is_density else node.args[:1] if node.op == "sim" else ()
            self.stems.update(p.args[0].value for p in parts if p.op == "sub")
        members = [n for tree in trees for n in tree.walk() if self.is_member(n)]
        self.letters = set[str]().union(*(self._letters(tree) for tree in trees))
        starts = [n for member in members for n in member.args[1].walk() if n == num(0)]
        self.first = 0 if starts else 1
        slices = [m.args[1] for m in members if m.args[1].op == "slice"]
        self.ends = [piece.args[1] for piece in slices]

    def is_member(self, node: Term) -> bool:
        return node.op == "sub" and node.args[0].value in self.stems and len(node.args) == 2

    def _runs(self, node: Term) -> bool:
        """Whether it is a sum or a product over the members of a sequence."""
        members = (n for n in node.args[0].walk() if self.is_member(n)) if node.args else ()
        is_fold = node.op in ("sum", "prod") and node.args[2].op != "unknown" and not node.value
        return is_fold and any(node.args[1].free <= member.args[1].free for member in members)

    def _letters(self, node: Term) -> set[str]:
        if self.is_member(node):
            return set(node.args[1].free)
        inside = set[str]().union(*map(self._letters, node.args))
        if self._runs(node):
            return inside - node.args[1].free | node.args[2].free | node.args[3].free
        return inside

    def horizons(self, bounds: Sequence[Term]) -> Iterator[dict[str, int]]:
        """The values of the letters that meet the bounds, longest first."""
        letters = sorted(self.letters)
        require(len(letters) <= 3)
        grid = choices(range(_LONGEST, 0, -1), repeat=len(letters))
        for numbers in grid:
            values = dict(zip(letters, numbers, strict=True))
            is_trivial = set(numbers) == {1}  # nearly anything holds for a single step
            if not is_trivial and all(
                COMPARE[b.op](*(value_of(s, values) for s in b.args)) for b in bounds
            ):
                yield values

    def unrolled(self, tree: Term, values: Values) -> Term:
        def rule(node: Term) -> Term | None:
            if node.op == "sym" and node.value in values:
                return num(values[node.value])
            if self._runs(node):
                return self._folded(node, values)
            if self.is_member(node):
                members = self._members([node], values)
                return members[0] if len(members) == 1 else Term("tuple", tuple(members))
            if node.op in APPLIED and any(map(self.is_member, node.args[1:])):
                return self._call(node, values)
            if node.op == "expect" and any(part.op == "dots" for part in node.args):
                k = [part.op for part in node.args].index("dots")
                first, last = node.args[k - 1], node.args[k + 1]
                require(first.op == last.op == "sim" and first.args[1] == last.args[1])
                members = self._members([first.args[0], node.args[k], last.args[0]], values)
                law = mapped(first.args[1], rule)
                others = (mapped(p, rule) for p in (*node.args[: k - 1], *node.args[k + 2 :]))
                return node.with_args((*others, *(Term("sim", (m, law)) for m in members)))
            if node.op in ("sum", "integral") and self.is_member(node.args[1]):
                body = mapped(node.args[0], rule)
                for member in self._members(node.args[1:2], values):
                    body = node.with_args((body, member, *node.args[2:]))
                return body
            if node.op == "tuple":
                return node.with_args(tuple(self._members(node.args, values)))
            if node.op == "sub":  # another sequence must not lose its index
                require(all(part.free.isdisjoint(values) for part in node.args[1:]))
                return node
            return None

        return mapped(tree, rule)

    def _folded(self, node: Term, values: Values) -> Term:
        require(len(node.args) == 4)
        ends = self.ends if node.args[3] == INFINITY else node.args[3:4]  # a sum over t > 1
        require(ends)
        span = range(whole(node.args[2], values), max(whole(end, values) for end in ends) + 1)
        parts = (self.unrolled(node.args[0], {**values, node.args[1].value: k}) for k in span)
        return total(parts) if node.op == "sum" else product(parts)

    def _call(self, node: Term, values: Values) -> Term:
        separators = node.value if node.op == "application" else (",",) * len(node.args)
        groups: list[tuple[str, list[Term]]] = []
        for separator, argument in zip(("", *separators), node.args[1:], strict=False):
            groups += [(separator, [])] if separator != "," else []
            groups[-1][1].append(argument)
        arguments, between = [], []
        for separator, group in groups:
            members = self._members(group, values)
            require(members or separator == "|")
            arguments += members
            between += [separator, *[","] * len(members)][: len(members)]
        if set(between[1:]) <= {","}:
            return Term("apply", (node.args[0], *arguments), (0,) * len(arguments))
        return Term("application", (node.args[0], *arguments), tuple(between[1:]))

    def _members(self, listed: Sequence[Term], values: Values) -> list[Term]:
        if any(part.op == "dots" for part in listed):
            k = [part.op for part in listed].index("dots")
            run = [
                p for p in listed[:k] if self.is_member(p) and p.args[0] == listed[k - 1].args[0]
            ]
            require(run and listed[k + 1 :] and self.is_member(listed[k + 1]))
            ends = [whole(part.args[1], values) for part in (run[0], listed[k + 1])]
            is_falling = run[0].args[1].op != "num" and listed[k + 1].args[1].op == "num"
            low, high = ends[::-1] if is_falling else ends
            middle = [_member(run[0], index) for index in range(low, high + 1)]
            before = self._members([p for p in listed[:k] if p not in run], values)
            return [*before, *middle, *self._members(listed[k + 2 :], values)]
        return [member for part in listed for member in self._slice(part, values)]

    def _slice(self, part: Term, values: Values) -> list[Term]:
        if not self.is_member(part):
            return [self.unrolled(part, values)]
        index = part.args[1]
        if index.op == "slice":
            low, high = (whole(end, values) for end in index.args)
        elif index.op == "prefix":
            require(index.value in ("<", r"\le"))
            low, high = self.first, whole(index.args[0], values) - (index.value == "<")
        else:
            low = high = whole(index, values)
            require(low >= self.first)
        return [_member(part, k) for k in range(low, high + 1)]


def _member(part: Term, index: int) -> Term:
    return sym(f"{part.args[0].value}_{{{index}}}")


def stem_of(head: Term) -> str:
    """The letter of a name, without its scripts."""
    name = name_of(head.args[0] if head.op == "marked" else head) or ""
    return name.partition("_")[0].partition("^")[0].rstrip("'")
