"""An earlier relation and a later one, in one algebra in which every letter is a number."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from itertools import islice

from ...core import ONE, Term
from ...elaborate.documents.statements import Statement
from ...kernel.free.language import Budget
from ...kernel.free.ring import Polynomial, minus
from ..algebra.lowering import Customs
from ..algebra.models import Model, is_vague
from ..algebra.setting import Setting
from ..slips.edits import Edit
from .flag import Flag
from .swaps import edits_beside
from .uses import letters_in

Run = list[Statement]
"""Links of one chain, which together relate the first left side to the last right side."""
Sides = tuple[Term, Term]

_DIRECTIONS = dict.fromkeys(("=", ":=", r"\equiv", r"\triangleq", r"\approx"), 0)
_DIRECTIONS |= dict.fromkeys(("<", r"\le", r"\leq", r"\leqslant"), 1)
_DIRECTIONS |= dict.fromkeys((">", r"\ge", r"\geq", r"\geqslant"), -1)
_MAX_EDITS, _MAX_NODES, _WORK = 150, 200, 20_000


def direction(run: Run) -> int | None:
    """0 for an equation, 1 if the right side is an upper bound, and -1 if it is a lower one."""
    found = {_DIRECTIONS.get(link.sign) for link in run}
    return found.pop() if len(found := found - {0} or found) == 1 else None


def text_of(run: Run) -> str:
    sign = next((link.sign for link in run if _DIRECTIONS.get(link.sign)), run[-1].sign)
    return " ".join(f"{run[0].left} {sign} {run[-1].right}".split())


class Pair:
    def __init__(self, earlier: Run, later: Run, expected: str | None = None) -> None:
        """`expected` is what the earlier makes of the later left side, and stands for both."""
        self.earlier, self.later = earlier, later
        self.setting = Setting(later[-1], sides=(expected or later[0].left, later[-1].right))
        left, right = (expected, expected) if expected else (earlier[0].left, earlier[-1].right)
        self.old: Sides = self.setting.tree(left), self.setting.tree(right)
        self.new: Sides = self.setting.left, self.setting.right
        self.letters = letters_in(Term("tuple", self.old))

    @property
    def is_plain(self) -> bool:
        nodes = list(Term("tuple", (*self.old, *self.new)).walk())
        is_read = not any(is_vague(node) or node.op in ("unread", "phrase") for node in nodes)
        return is_read and len(nodes) < _MAX_NODES

    @cached_property
    def model(self) -> Model:
        return Model(self.setting, Customs(is_lax=True), Budget(_WORK))

    def form(self, tree: Term) -> Polynomial:
        return self.model.algebra.normal(self.model.lowered(tree))

    def are_equal(self, first: Term, second: Term) -> bool:
        return self.model.algebra.vanishes(minus(self.form(first), self.form(second)))

    def edited(
        self, *sides: int, keeping_letters: bool = True
    ) -> Iterator[tuple[int, Edit, Sides]]:
        """The later relation after each edit that leaves it the letters of the earlier."""
        before = Term("tuple", self.old)
        tried = (
            (side, edit, (edit.applied(left), right) if side == 0 else (left, edit.applied(right)))
            for left, right in [self.new]
            for side in sides
            for edit in edits_beside(self.new[side], before)
        )
        apt = (found for found in tried if letters_in(Term("tuple", found[2])) == self.letters)
        return islice(apt if keeping_letters else tried, _MAX_EDITS)

    def flag(self, rule: str, reason: str, side: int, edit: Edit) -> Flag:
        """The edit is of the last link: of its right side, or of either if it is the only one."""
        last = self.later[-1]
        spliced = edit.splice(self.new[side], (last.left, last.right)[side])
        parent = edit.ancestors(self.new[side])[:2][-1][0]
        if spliced and edit.new == ONE and parent.op == "mul" and not parent.value:
            spliced = (spliced[0], spliced[1], "")  # nobody writes a factor 1
        shift = (len(last.text) - len(last.right.rstrip())) * side
        changes = [((a + shift, b + shift), new) for a, b, new in filter(None, [spliced])]
        other = None if self.earlier[-1] is last else self.earlier[-1]
        return Flag(last, Term("tuple"), rule, reason, tuple(changes), other=other)
