"""What the rows of a chain say of an edit, by their writing alone."""

from __future__ import annotations

from collections import Counter
from functools import cached_property

from ...core import Term
from ...elaborate import conventions
from ..algebra.premises import letters_in
from ..algebra.setting import Setting
from . import twins
from .conflicts import Conflict, Match, compare
from .edits import Edit, edits, occurrences, size
from .sketches import sketch_of

_ORDER = ("sign", "number", "index", "symbol", "power", "factor")
_UNDONE_BY = {
    "sign": ("sign",),
    "number": ("number", "factor"),
    "power": ("power", "sign"),
    "index": ("index",),
    "symbol": ("symbol",),
}
_SMALLEST_TWIN, _SMALLEST_PART = 3, 5
_MAX_EDITS = 120


def rows_beside(setting: Setting) -> tuple[Term | None, Term | None]:
    """The row above the left side, and the row below the right."""
    chain = setting.statement.chain
    position = chain.index(setting.statement)
    above = chain[position - 1].left if position else ""
    below = chain[position + 1].right if chain[position + 1 :] else ""
    return setting.tree(above) if above else None, setting.tree(below) if below else None


class Rows:
    """The two sides of a step, numbered 0 and 1, and the row beyond each."""

    def __init__(self, setting: Setting) -> None:
        self.setting, self.sides = setting, (setting.left, setting.right)
        both = Term("tuple", self.sides)
        self.letters = sorted({node.value for node in both.walk() if node.op == "sym"})
        self.bound = frozenset(self.letters) - letters_in(both)
        self._counts: dict[Term, Counter[Term]] = {}
        self._twins: dict[tuple[int, Edit], Term | None] = {}

    @cached_property
    def beyond(self) -> tuple[Term | None, Term | None]:
        return rows_beside(self.setting)

    @cached_property
    def match(self) -> Match:
        return compare(*map(sketch_of, self.sides))

    @cached_property
    def edits(self) -> list[tuple[int, Edit]]:
        """Each with its side. Those that make a twin come first."""

        def rank(pair: tuple[int, Edit]) -> tuple[bool, int]:
            twin = self.twin(*pair)
            return twin is None or size(twin) <= _SMALLEST_TWIN, _ORDER.index(pair[1].kind)

        found = ((side, edit) for side in (1, 0) for edit in edits(self.sides[side], self.letters))
        return sorted(found, key=rank)

    def edited(self, side: int, edit: Edit) -> tuple[Term, Term]:
        new = edit.applied(self.sides[side])
        return (self.sides[0], new) if side else (new, self.sides[1])

    def twin(self, side: int, edit: Edit) -> Term | None:
        """The largest part round the edit that the other side has only as edited."""
        if (side, edit) not in self._twins:
            self._twins[side, edit] = self._twin(self.sides[side], edit, self.sides[1 - side])
        return self._twins[side, edit]

    def _twin(self, row: Term, edit: Edit, other: Term) -> Term | None:
        own, theirs = self._parts(row), self._parts(other)
        around = reversed(edit.ancestors(row))
        return next((n for o, n in around if theirs[n] > own[n] and own[o] > theirs[o]), None)

    def _parts(self, tree: Term) -> Counter[Term]:
        if tree not in self._counts:
            self._counts[tree] = Counter(occurrences(tree))
        return self._counts[tree]

    def is_flanked(self, side: int, edit: Edit) -> bool:
        """Whether the rows above and below this side both have a part as the edit restores it."""
        row, beyond = self.sides[side], self.beyond[side]
        near = self.twin(side, edit) if beyond and edit.kind != "factor" else None
        far = self._twin(row, edit, beyond) if near and beyond else None
        least = _SMALLEST_TWIN if edit.old.value in conventions.GREEK else _SMALLEST_PART
        if not (near and far) or min(size(near), size(far)) < max(least, size(edit.new) + 1):
            return False
        after = compare(*map(sketch_of, self.edited(side, edit)))
        return after.lost <= self.match.lost and len(after.conflicts) <= len(self.match.conflicts)

    def _lacks_what_flanks_it(self, side: int) -> bool:
        beyond = self.beyond[side]
        shared = self._parts(self.sides[1 - side]) & self._parts(beyond) if beyond else Counter()
        return any(part.args for part in shared - self._parts(self.sides[side]))

    def is_confirmed(self, side: int, edit: Edit) -> bool:
        """Whether the row beyond agrees with this side only as edited."""
        row, beyond = self.sides[side], self.beyond[side]
        if beyond is None:
            return False
        if (twin := self._twin(row, edit, beyond)) and size(twin) >= _SMALLEST_TWIN:
            return True
        before, after = (compare(sketch_of(r), sketch_of(beyond)) for r in (row, edit.applied(row)))
        return edit.kind in ("sign", "number") and bool(_resolved(before, after))

    def resolved(self, side: int, edit: Edit) -> list[Conflict]:
        """The conflicts between the two sides that the edit removes, if it leaves none."""
        if not self.match.conflicts:
            return []
        return _resolved(self.match, compare(*map(sketch_of, self.edited(side, edit))))

    def restoring(self) -> list[tuple[int, Edit]]:
        """The edits that remove a conflict, or that restore a part which another row has."""
        kinds = {
            (side, kind)
            for conflict in self.match.conflicts
            for side in (0, 1)
            for kind in _UNDONE_BY[conflict.kind]
            if conflict.is_firm or self._is_at_odds(side, conflict)
        }
        odd = [side for side in (0, 1) if self._lacks_what_flanks_it(side)]
        every = self.edits if kinds or odd or any(self._twins_by_kind.values()) else []
        apt = [(side, edit) for side, edit in every if (side, edit.kind) in kinds][:_MAX_EDITS]
        flanked = (pair for pair in every if pair[0] in odd and self.is_flanked(*pair))
        resolving = (pair for pair in apt if self.resolved(*pair))
        copying = (pair for pair in every if self.miscopied(*pair))
        return list(dict.fromkeys((*flanked, *resolving, *copying)))

    @cached_property
    def _twins_by_kind(self) -> dict[str, twins.Twins]:
        signed = twins.brackets(*self.sides) | twins.terms(*self.sides)
        return {"symbol": twins.names(*self.sides), "sign": signed}

    def miscopied(self, side: int, edit: Edit) -> tuple[Term, Term] | None:
        """A name, a bracket or a term, and its twin on the other side that the edit makes of it."""
        known = self._twins_by_kind.get(edit.kind)
        pairs = reversed(edit.ancestors(self.sides[side])) if known else iter(())
        return next((p for p in pairs if known and (p if side else p[::-1]) in known), None)

    def _is_at_odds(self, side: int, conflict: Conflict) -> bool:
        beyond = self.beyond[side]
        others = compare(sketch_of(self.sides[side]), sketch_of(beyond)).conflicts if beyond else []
        return any(other.kind == conflict.kind for other in others)


def _resolved(before: Match, after: Match) -> list[Conflict]:
    """A step may rename its variables or shift its indices as well, so those conflicts may stay."""
    if after.share_lost > before.share_lost:
        return []
    left = {conflict.kind for conflict in after.conflicts}
    is_clear = not any(c.is_firm and c.kind != "symbol" for c in after.conflicts)
    is_new = not left <= {conflict.kind for conflict in before.conflicts}
    return [c for c in before.conflicts if c.kind not in left] if is_clear and not is_new else []
