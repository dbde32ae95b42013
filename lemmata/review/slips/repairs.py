"""The search for one small edit after which a step follows, or two of its terms cancel."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import Literal

from ...core import Term
from ...core.records import record
from ...kernel.free.language import GiveUp
from ...kernel.free.ring import Monomial, Polynomial, minus
from ..algebra.premises import Fact, letters_in
from ..algebra.search import Search, State, name_key
from ..algebra.setting import Setting
from .edits import Edit, edits, occurrences, size

_MAX_EDITS = 160
_MAX_SEARCHES = 3
_ORDER = ("sign", "number", "index", "symbol", "power", "factor")


@record
class Slip:
    side: int
    """0 for the left, 1 for the right."""
    edit: Edit
    evidence: Literal["follows", "cancels", "twins", "neighbours"]
    """After the edit the step follows, or a pair of terms cancels, or a part that the step
    carries along is the same on both sides, or as in the rows above and below."""
    twin: Term | None = None
    """The largest part round the edit that the other side then has too."""
    facts: tuple[Fact, ...] = ()


class Candidates:
    """The edits of a step, each with the twin that it makes."""

    def __init__(self, setting: Setting) -> None:
        self.sides = (setting.left, setting.right)
        self.counts = [Counter(occurrences(side)) for side in self.sides]
        both = Term("tuple", self.sides)
        self.letters = sorted({node.value for node in both.walk() if node.op == "sym"})
        self.bound = frozenset(self.letters) - letters_in(both)
        self._twins: dict[tuple[int, Edit], Term | None] = {}
        self._edits: list[tuple[int, Edit]] = []

    @property
    def edits(self) -> list[tuple[int, Edit]]:
        if not self._edits:
            found = [
                (side, edit) for side in (1, 0) for edit in edits(self.sides[side], self.letters)
            ]
            self._edits = sorted(found, key=self._rank)
        return self._edits

    def _rank(self, pair: tuple[int, Edit]) -> tuple[bool, int]:
        twin = self.twin(*pair)
        return twin is None or size(twin) < 4, _ORDER.index(pair[1].kind)

    def twin(self, side: int, edit: Edit) -> Term | None:
        if (side, edit) not in self._twins:
            self._twins[side, edit] = self._twin(side, edit)
        return self._twins[side, edit]

    def _twin(self, side: int, edit: Edit) -> Term | None:
        own, other = self.counts[side], self.counts[1 - side]
        found = None
        for old, new in edit.ancestors(self.sides[side]):
            if other[new] > own[new] and own[old] > other[old]:
                found = new
        return found


class Trial:
    """Edits tried in one reading of the step, after one series of rewrites."""

    def __init__(self, search: Search, state: State, candidates: Candidates) -> None:
        self.search, self.state, self.candidates = search, state, candidates
        self.model, self.algebra = search.model, search.algebra
        self.lowered = (self.model.left, self.model.right)
        self.sides = [self._form(term) for term in self.lowered]
        self.residue = minus(*self.sides)
        self._uncancelled: dict[tuple[int, int], bool] = {}
        names = (name for some in search.names(self.residue).values() for name in some)
        self.letters = frozenset(name.value.base for name in names) | candidates.bound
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
        try:
            return self._form(self.model.lowered(edit.applied(self.candidates.sides[side])))
        except GiveUp:
            self.algebra.spend(0)
            return None

    def after(self, side: int, new: Polynomial) -> Polynomial:
        return minus(self.sides[0], new) if side else minus(new, self.sides[1])

    def bears_on_residue(self, edit: Edit) -> bool:
        named = edit.old.free & (self._named | self.candidates.bound)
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
        apt = (pair for pair in self.candidates.edits if self._may_repair(*pair, lonely))
        searches = _MAX_SEARCHES if self.search.facts and not self.state.facts else 0
        found = None
        for _, (side, edit) in zip(range(_MAX_EDITS), apt, strict=False):
            if found and edit.kind != found and edit.kind in ("power", "factor"):
                continue
            if (new := self.edited(side, edit)) is None or self._collapses(side, edit, new):
                continue
            facts = self.state.facts if self.algebra.vanishes(self.after(side, new)) else None
            twin = self.candidates.twin(side, edit)
            if facts is None and searches and edit.kind == "index" and twin is None:
                searches -= 1
                term = self.model.lowered(edit.applied(self.candidates.sides[side]))
                pair = (self.lowered[0], term) if side else (term, self.lowered[1])
                best = self.search.states(*pair, limit=4)[0]
                facts = best.facts if best.is_closed else None
            if facts is not None:
                found = edit.kind
                yield Slip(side, edit, "follows", twin, facts)

    def _is_in_residue(self, side: int, edit: Edit) -> bool:
        """Whether the term of the row that holds the edit has not cancelled already."""
        tree = self.candidates.sides[side]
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
            return bool(lonely & edit.ancestors(self.candidates.sides[side])[:2][-1][0].free)
        return not lonely and self.bears_on_residue(edit)

    def _collapses(self, side: int, edit: Edit, new: Polynomial) -> bool:
        """An edit that makes a name cancel itself, as in x - x or x x^{-1}, undoes no slip."""
        if edit.kind in ("sign", "number", "factor"):
            return False
        before, after = (
            {n.value.base for some in self.search.names(p).values() for n in some}
            for p in (self.sides[side], new)
        )
        written = letters_in(edit.applied(self.candidates.sides[side]))
        is_gone = bool((before - after) & written)
        return is_gone and (
            edit.kind != "power" or edit.new.op == "pow" != edit.new.args[1].op == "neg" or not new
        )

    def cancellations(self) -> Iterator[Slip]:
        """The edits after which a term of one side cancels against one of the other."""
        if len(self.residue) < 2:
            return
        apt = (
            (side, edit)
            for side, edit in self.candidates.edits
            if edit.kind not in ("symbol", "index", "factor") and self.bears_on_residue(edit)
            if edit.is_plain or self.candidates.twin(side, edit)
        )
        for _, (side, edit) in zip(range(_MAX_EDITS // 2), apt, strict=False):
            if (new := self.edited(side, edit)) is None:
                continue
            after = self.after(side, new)
            if not after:
                yield Slip(
                    side, edit, "follows", self.candidates.twin(side, edit), self.state.facts
                )
            elif len(after) < len(self.residue) and after.items() <= self.residue.items():
                gone = [m for m in self.residue if m not in after]
                if self._is_pair(side, edit, new, gone, after):
                    yield Slip(
                        side, edit, "cancels", self.candidates.twin(side, edit), self.state.facts
                    )

    def _is_pair(
        self, side: int, edit: Edit, new: Polynomial, gone: list[Monomial], rest: Polynomial
    ) -> bool:
        """Whether the terms that cancel are carried along, and no other could make up for them."""
        matched = [m for m in gone if m in new and m in self.sides[1 - side]]
        if not matched or (edit.kind != "sign" and not self.candidates.twin(side, edit)):
            return False
        if len(new) < len(self.sides[side]):
            return False
        letters = [self._letters(m) for m in matched]
        if not all(letters):
            return False
        is_two_sided = all(any(m in p for m in rest) for p in self.sides)
        rivals = [m for m in rest if any(some <= self._letters(m) for some in letters)]
        twin = self.candidates.twin(side, edit)
        if rivals:
            one_sided = {m in self.sides[0] for m in rivals} != {True, False}
            return (
                is_two_sided
                and not one_sided
                and (twin is not None or edit.kind == "sign")
                and sum(map(size, (self.algebra.term({m: 1}) for m in matched))) >= 5
            )
        return is_two_sided or edit.kind == "sign"

    def _letters(self, monomial: Monomial) -> set[str]:
        return {n.value.base for some in self.search.names({monomial: 1}).values() for n in some}

    def is_no_worse(self, side: int, edit: Edit) -> bool:
        """The algebra has not explained the place already: the edit leaves no more terms."""
        new = self.edited(side, edit)
        after = self.residue if new is None else self.after(side, new)
        return after != self.residue and len(after) <= len(self.residue)
