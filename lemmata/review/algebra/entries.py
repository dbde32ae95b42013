"""Products of arrays as sums over their entries, for a step that passes from one to the other."""

from __future__ import annotations

import re
from contextlib import suppress
from itertools import count

from ...core import Term, apply, sym
from ...elaborate import conventions
from .setting import APPLIED, Setting, head_of

_RANKS = {"scalar": 0, "vector": 1, "row": 1, "matrix": 2}
_ENTRYWISE = ("add", "neg", "hadamard", "group")
_OF_BODY = ("sum", "expect", "bigmax", "bigmin", "ranged", "integral")
_OF_NUMBERS = ("div", "pow", "sqrt", "log", "exp", "bars", "abs", "prod")
_BOLD = re.compile(r"\\(?:mathbf|boldsymbol)\{([^{}]*)\}")
Indices = tuple[Term, ...]


class NoEntries(Exception):
    """An array has no known rank, or no sum of the step shows the range of its entries."""


def shows_entries(setting: Setting) -> bool:
    """One side has a letter whole that the other has under a subscript."""
    sides = (setting.left, setting.right)
    if not setting.shows_arrays or not any(side.has("sub") for side in sides):
        return False
    counts = [_subscript_counts(side) for side in sides]
    has_entry = any(_is_picked(n) for side in sides for n in side.walk())
    is_summed = any(side.has("sum") for side in sides)
    return has_entry or (
        is_summed and any(counts[0][k] != counts[1][k] for k in counts[0].keys() & counts[1].keys())
    )


def _is_picked(tree: Term) -> bool:
    return tree.op == "sub" and tree.args[0].op in ("mul", "add", "hadamard", "expect")


def _plain(letter: str) -> str:
    return _BOLD.sub(r"\1", letter)


def _subscript_counts(side: Term) -> dict[str, set[int]]:
    found: dict[str, set[int]] = {}
    stack = [side]
    while stack:
        node = stack.pop()
        name = node.args[0] if node.op == "sub" else node
        if name.op == "sym":
            found.setdefault(_plain(name.value), set()).add(max(len(node.args) - 1, 0))
        else:
            stack += node.args
    return found


class Entries:
    def __init__(self, setting: Setting) -> None:
        self.setting = setting
        both = Term("tuple", (setting.left, setting.right))
        self._letters = {node.value for node in both.walk() if node.op == "sym"}
        self._names = (name for k in count() if (name := "i" + "'" * k) not in self._letters)
        self._ranges: dict[object, Term] = {}
        for node in both.walk():
            if node.op == "sum" and not node.args[4:]:
                for place in _places(node.args[0], node.args[1]):
                    self._ranges.setdefault(place, node)
        self._picks_entries = any(map(_is_picked, both.walk()))
        self.numbers: set[Term] = set()
        """The parts of what has been written out that are numbers."""

    def written_out(self, tree: Term) -> Term:
        """As far as it can be. A step that takes an entry of a product keeps its other arrays."""
        if _is_picked(tree) or not self._picks_entries:
            with suppress(NoEntries):
                return self(tree)
        is_open = tree.op in (*_ENTRYWISE, *_OF_BODY, *_OF_NUMBERS, "mul")
        return tree.with_args(tuple(map(self.written_out, tree.args))) if is_open else tree

    def __call__(self, tree: Term, at: Indices = ()) -> Term:
        self.numbers.add(number := self._number(tree, at))
        return number

    def _number(self, tree: Term, at: Indices) -> Term:
        """The entry of an array at these indices, or a number with no array left in it."""
        op, parts = tree.op, tree.args
        if op in _ENTRYWISE:
            entries = tuple([self(part, at) for part in parts])
            return Term("mul", entries) if op == "hadamard" else tree.with_args(entries)
        if op in _OF_BODY and parts[0].op != "given":
            return tree.with_args((self(parts[0], at), *parts[1:]))
        if op == "mul":
            return self._product(parts, at)
        if op == "div":
            return tree.with_args((self(parts[0], at), self(parts[1])))
        if self._is_transpose(tree):
            return self(parts[0], at[::-1])
        if _is_picked(tree):
            return self(parts[0], parts[1:] + at)
        if op in ("inner", "trace") or (op == "pow" and _is_square_of_length(tree)):
            pair = parts if op == "inner" else parts[0].args * 2 if op == "pow" else parts
            if op == "pow" and self._rank(pair[0]) == 2 and parts[0].value != "F":
                raise NoEntries
            indices = tuple([self._fresh() for _ in range(self._rank(pair[0]) - (op == "trace"))])
            both = indices * 2 if op == "trace" else indices
            return self._summed(Term("mul", tuple([self(a, both) for a in pair])), indices, at)
        if self._rank(tree) != len(at):
            raise NoEntries
        if at:
            return self._entry(tree, at)
        if op in _OF_NUMBERS and not head_of(tree):
            return tree.with_args(tuple(map(self, parts)))
        if any(self._rank(part) for node in tree.walk() if node.op == "mul" for part in node.args):
            raise NoEntries
        return tree

    def _is_transpose(self, tree: Term) -> bool:
        if tree.op != "marked" or tree.value not in ("T", r"\top"):
            return False
        return tree.value != "T" or (
            self._rank(tree.args[0]) > 0 and not self.setting.is_iterated("T")
        )

    def _rank(self, tree: Term) -> int:
        if tree.op == "sym" and self.setting.is_identity(tree):
            return 2
        if (shape := self.setting.shape(tree)) not in _RANKS:
            raise NoEntries
        return _RANKS[shape]

    def _fresh(self) -> Term:
        return sym(next(self._names))

    def _entry(self, name: Term, at: Indices) -> Term:
        """A bold letter's entries may be written in plain type."""
        if name.op == "sym":
            letter = _plain(name.value) if _plain(name.value) in self._letters else name.value
            return Term("sub", (sym(letter), *at))
        if name.op == "sub" and name.args[0].op == "sym":
            return self._entry(name.args[0], name.args[1:] + at)
        is_iterate = name.op in ("pow", "marked") and any(
            part.value in conventions.TIME for part in name.args[1:]
        )
        if head_of(name) and (name.op in APPLIED or is_iterate):
            return name.with_args((self._entry(name.args[0], at), *name.args[1:]))
        raise NoEntries

    def _product(self, factors: tuple[Term, ...], at: Indices) -> Term:
        """A row opens a contraction and a column closes one."""
        arrays = [f for f in factors if self._rank(f) and not self._is_identity(f)]
        entries = [self(factor) for factor in factors if not self._rank(factor)]
        outer, summed, current = list(at), [], None
        for k, array in enumerate(arrays):
            shape = self.setting.shape(array)
            indices = []
            if shape != "row":
                if current is None and not outer:
                    raise NoEntries
                indices.append(current or outer.pop(0))
            elif current is not None:
                raise NoEntries
            current = None
            if shape != "vector" and arrays[k + 1 :]:
                summed.append(current := self._fresh())
                indices.append(current)
            elif shape != "vector" and outer:
                indices.append(outer.pop(0))
            entries.append(self(array, tuple(indices)))
        return self._summed(Term("mul", tuple(entries)), tuple(summed), tuple(outer))

    def _is_identity(self, tree: Term) -> bool:
        return tree.op == "identity" or self.setting.is_identity(tree)

    def _summed(self, body: Term, indices: Indices, unused: Indices) -> Term:
        if unused:
            raise NoEntries
        for index in indices:
            sums = [self._ranges[p] for p in _places(body, index) if p in self._ranges]
            if len({(node.args[2:], node.value) for node in sums}) != 1:
                raise NoEntries
            body = apply("sum", body, index, *sums[0].args[2:], value=sums[0].value)
        return body


def _is_square_of_length(power: Term) -> bool:
    base, exponent = power.args
    is_length = base.op == "norm" and len(base.args) == 1 and base.value in (None, "2", "F")
    return is_length and (exponent.op, exponent.value) == ("num", 2)


def _places(body: Term, index: Term) -> list[object]:
    """The letters that have this index, each with its place among their subscripts."""
    return [
        (node.args[0], len(node.args), node.args.index(index))
        for node in body.walk()
        if node.op == "sub" and index in node.args[1:]
    ]
