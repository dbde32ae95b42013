"""The search for one small edit after which a step follows."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import Literal

from ...core import Term
from ...core.records import record
from ...kernel.free.language import GiveUp
from ...kernel.free.ring import Polynomial, minus
from ...syntax.formulas.printer import joined, print_tree
from ..algebra.premises import Fact, letters_in
from ..algebra.search import Search, State, name_key
from ..algebra.setting import APPLIED, Setting
from .edits import Edit, occurrences, size
from .rows import Rows

_MAX_EDITS = 160
_MAX_SEARCHES = 3
_NODES_A_UNIT = 12
"""Reading an edited row again is work too."""
_HOLDERS = (*APPLIED, "indicator", "probability", "density", "information", "optimum")
Evidence = Literal["follows", "carried"]


@record
class Slip:
    side: int
    """0 for the left, 1 for the right."""
    edit: Edit
    evidence: Evidence
    """After the edit the step follows, or a part that it carries along is restored."""
    twin: Term | None
    """The largest part round the edit that the other side then has too."""
    is_confirmed: bool
    """The row beyond this side agrees with it only as edited."""
    facts: tuple[Fact, ...] = ()

    def corrected(self, setting: Setting) -> tuple[str, tuple[int, int], str]:
        """The text of the side after the edit, the characters that go, and those that come."""
        text, tree = setting.sides[self.side], (setting.left, setting.right)[self.side]
        spliced = self.edit.splice(tree, text)
        start, end, new = spliced or (0, len(text), print_tree(self.edit.applied(tree)))
        return joined((text[:start], new, text[end:])), (start, end), new


class Trial:
    """Edits tried in one reading of the step, after one series of rewrites."""

    def __init__(self, search: Search, state: State, rows: Rows) -> None:
        self.search, self.state, self.rows = search, state, rows
        self.model, self.algebra = search.model, search.algebra
        self.lowered = (self.model.left, self.model.right)
        self.sides = [self._form(term) for term in self.lowered]
        self.residue = minus(*self.sides)
        self._to_lower = sum(map(size, rows.sides)) // _NODES_A_UNIT
        self._uncancelled: dict[tuple[int, int], bool] = {}
        names = (name for some in search.names(self.residue).values() for name in some)
        self.letters = frozenset(name.value.base for name in names) | rows.bound
        every = (name for side in self.lowered for name in occurrences(side) if name.op == "name")
        written = Counter(map(name_key, every))
        self._named = {
            name.value.base
            for side in self.lowered
            for name in self.algebra.leaves(side)
            if name.op == "name"
        }
        self.blocking = {name_key(n): n for n in state.lonely if written[name_key(n)] < 2}
        """The names that only an edit of a symbol or an index could cancel."""

    def _form(self, term: Term) -> Polynomial:
        return self.search.rewritten(self.algebra.normal(term), self.state.rewrites)

    def edited(self, side: int, edit: Edit) -> Polynomial | None:
        """The side after the edit."""
        self.algebra.spend(self._to_lower)
        try:
            return self._form(self.model.lowered(edit.applied(self.rows.sides[side])))
        except GiveUp:
            self.algebra.spend(0)
            return None

    def after(self, side: int, new: Polynomial) -> Polynomial:
        return minus(self.sides[0], new) if side else minus(new, self.sides[1])

    def bears_on_residue(self, edit: Edit) -> bool:
        named = edit.old.free & (self._named | self.rows.bound)
        return not named or not named.isdisjoint(self.letters)

    def repairs(self) -> Iterator[Slip]:
        """The edits after which the step follows."""
        if len(self.blocking) > 3:
            return
        lonely = {
            leaf.value.base
            for name in self.blocking.values()
            for leaf in self.algebra.leaves(name)
            if leaf.op == "name"
        }
        apt = (pair for pair in self.rows.edits if self._may_repair(*pair, lonely))
        searches = _MAX_SEARCHES if self.search.facts and not self.state.facts else 0
        found = None
        for _, (side, edit) in zip(range(_MAX_EDITS), apt, strict=False):
            if found and edit.kind != found and edit.kind in ("power", "factor"):
                continue
            if (new := self.edited(side, edit)) is None or self._collapses(side, edit, new):
                continue
            facts = self.state.facts if self.algebra.vanishes(self.after(side, new)) else None
            twin = self.rows.twin(side, edit)
            if facts is None and searches and edit.kind == "index" and twin is None:
                searches -= 1
                term = self.model.lowered(edit.applied(self.rows.sides[side]))
                pair = (self.lowered[0], term) if side else (term, self.lowered[1])
                best = self.search.states(*pair, limit=4)[0]
                facts = best.facts if best.is_closed else None
            if facts is not None:
                found = edit.kind
                yield self._slip(side, edit, "follows", facts)

    def _is_in_residue(self, side: int, edit: Edit) -> bool:
        """Whether the term of the row that holds the edit has not cancelled already."""
        tree = self.rows.sides[side]
        if tree.op != "add" or not edit.path:
            return True
        key = (side, edit.path[0])
        if key not in self._uncancelled:
            form = self._form(self.model.lowered(tree.args[edit.path[0]]))
            self._uncancelled[key] = not form or not form.keys().isdisjoint(self.residue)
        return self._uncancelled[key]

    def _may_repair(self, side: int, edit: Edit, lonely: set[str]) -> bool:
        if not self._is_in_residue(side, edit):
            return False
        if edit.kind == "symbol":
            pair = {edit.old.value, edit.new.value}
            is_new_known = edit.new.value in self.letters or not lonely
            return (
                edit.old.value in self.letters
                and is_new_known
                and (not lonely or bool(pair & lonely))
            )
        if edit.kind == "index" and lonely:
            return bool(lonely & edit.ancestors(self.rows.sides[side])[:2][-1][0].free)
        if not lonely:
            return self.bears_on_residue(edit)
        # Only an edit inside a name, as of its argument, can make it one that the other side has.
        around = (old for old, _ in edit.ancestors(self.rows.sides[side])[1:])
        return edit.old.op == "gradient" or (
            edit.kind in ("sign", "number") and any(node.op in _HOLDERS for node in around)
        )

    def _collapses(self, side: int, edit: Edit, new: Polynomial) -> bool:
        """An edit that makes a name cancel itself, as in x - x or x x^{-1}, undoes no slip."""
        if edit.kind in ("sign", "number", "factor"):
            return False
        before, after = (
            {n.value.base for some in self.search.names(p).values() for n in some}
            for p in (self.sides[side], new)
        )
        written = letters_in(edit.applied(self.rows.sides[side]))
        is_gone = bool((before - after) & written)
        return is_gone and (
            edit.kind != "power" or edit.new.op == "pow" != edit.new.args[1].op == "neg" or not new
        )

    def restorations(self, restoring: list[tuple[int, Edit]]) -> Iterator[Slip]:
        """Those of the edits that leave the algebra no more terms to explain than it has now."""
        for side, edit in restoring:
            new = self.edited(side, edit)
            after = self.residue if new is None else self.after(side, new)
            # A square has more terms than its root, even where it is right.
            if after != self.residue and (len(after) <= len(self.residue) or edit.kind == "power"):
                yield self._slip(side, edit, "carried", ())

    def _slip(self, side: int, edit: Edit, evidence: Evidence, facts: tuple[Fact, ...]) -> Slip:
        twin, is_confirmed = self.rows.twin(side, edit), self.rows.is_confirmed(side, edit)
        return Slip(side, edit, evidence, twin, is_confirmed, facts)
