"""Lays two rows over each other, and finds the one small difference in what they carry along.

A part that has no likeness in the other row is a gap: there the step does its work. A difference
counts only if no gap stands where it could make up for it.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache

from ...core import Term
from ...core.records import record
from ...elaborate import conventions
from ..algebra.setting import APPLIED, head_of
from .edits import Edit, EditKind, Path, are_confusable, occurrences, offset_of, size

_ALIKE = 0.5
_HIDES_SIGN = ("norm", "named_norm", "bars", "sqrt", "exp", "log", "sub", "indicator", *APPLIED)
_VAGUE = ("big_o", "little_o", "unread", "words", "phrase", "elided")
_OPERATORS = (
    *("sum", "prod", "integral", "ranged", "expect", "bigmax", "bigmin", "limit", "optimum"),
)
_MAX_PARTS = 14


@record
class Difference:
    edits: tuple[Edit, Edit]
    """The change of the left row that removes it, and that of the right."""
    support: int = 0
    """How many nodes round it agree."""
    is_sealed: bool = False
    """It lies in a sum or an argument that agrees otherwise, so no outer factor makes up for it."""


@dataclass(slots=True)
class Overlay:
    agreed: int = 0
    lost: int = 0
    """The nodes of the gaps."""
    has_open_gap: bool = False
    """A gap that could hide a sign or a factor of the whole."""
    differences: list[Difference] = field(default_factory=list)
    seen: Counter[object] = field(default_factory=Counter)
    """All small differences by their sort, even those that a gap may explain."""

    def absorb(self, other: Overlay) -> None:
        self.agreed += other.agreed
        self.lost += other.lost
        self.has_open_gap |= other.has_open_gap
        self.differences += other.differences
        self.seen += other.seen


@lru_cache(maxsize=4096)
def _parts(tree: Term) -> Counter[object]:
    return Counter(
        (n.op, n.value if not n.args else None) for n in occurrences(tree) if n.op != "neg"
    )


def likeness(a: Term, b: Term) -> float:
    ours, theirs = _parts(a), _parts(b)
    return 2 * (ours & theirs).total() / (ours.total() + theirs.total())


def _small(kind: EditKind, a: Term, b: Term, here: Path, there: Path, sort: object) -> Overlay:
    edits = (Edit(kind, here, a, b), Edit(kind, there, b, a))
    return Overlay(differences=[Difference(edits)], seen=Counter([sort]))


def _gap(*parts: Term) -> Overlay:
    return Overlay(lost=sum(map(size, parts)), has_open_gap=True)


def _unsigned(tree: Term, path: Path) -> tuple[Term, Path]:
    return (tree.args[0], (*path, 0)) if tree.op == "neg" else (tree, path)


def overlay(a: Term, b: Term, here: Path = (), there: Path = ()) -> Overlay:
    if a == b:
        return Overlay(agreed=size(a))
    if a.op in _VAGUE or b.op in _VAGUE or head_of(a) in conventions.ORDER:
        return _gap(a, b)
    if (offset := offset_of(a)) and (other := offset_of(b)) and offset[0] == other[0]:
        return _small("index", a, b, here, there, "index")
    if {a.op, b.op} == {"add", "mul"}:
        bracket, whole = (a, b) if a.op == "add" else (b, a)
        if any(part.op == "add" and likeness(part, bracket) > 0.7 for part in whole.args):
            return _listed("mul", a, b, here, there)
    if "add" in (a.op, b.op):
        return _listed("add", a, b, here, there)
    if "neg" in (a.op, b.op):
        (x, p), (y, q) = _unsigned(a, here), _unsigned(b, there)
        found = overlay(x, y, p, q)
        if a.op != b.op:
            edits = (
                Edit("sign", here, a, x if x is not a else -a),
                Edit("sign", there, b, y if y is not b else -b),
            )
            found.seen["sign"] += 1
            is_alike = (
                x.op == y.op and found.agreed >= max(found.lost, 4) and _signs(x) == _signs(y)
            )
            if any(not d.is_sealed for d in found.differences):
                found.differences, found.has_open_gap = [], True
            elif not found.has_open_gap or is_alike:
                found.differences.append(Difference(edits, found.agreed))
        return found
    if a.op == b.op == "num":
        return _small("number", a, b, here, there, "number") if a.value * b.value else _gap(a, b)
    if a.op == b.op == "sym" and are_confusable(a.value, b.value):
        return _small("symbol", a, b, here, there, (a.value, b.value))
    for x, y, is_left in ((a, b, True), (b, a, False)):
        if (
            x.op == "pow"
            and x.args[1].op in ("num", "neg")
            and y.op != "pow"
            and not x.args[1].free
        ):
            inner = (
                overlay(x.args[0], y, (*here, 0), there)
                if is_left
                else overlay(y, x.args[0], here, (*there, 0))
            )
            if inner.agreed >= inner.lost and (not inner.has_open_gap) and inner.agreed:
                raised = x.with_args((y, x.args[1]))
                ours, theirs = (x.args[0], raised) if is_left else (raised, x.args[0])
                edits = (Edit("power", here, a, ours), Edit("power", there, b, theirs))
                inner.differences.append(Difference(edits, inner.agreed))
                inner.seen["power"] += 1
                return inner
    if "mul" in (a.op, b.op):
        return _listed("mul", a, b, here, there)
    if a.op != b.op or not a.args or (a.value != b.value and a.op not in ("sub", "expect")):
        return _gap(a, b)
    if len(a.args) != len(b.args) and a.op not in _OPERATORS:
        return _gap(a, b)
    return _paired(a, b, here, there)


def _signs(tree: Term) -> int:
    return sum(node.op == "neg" for node in occurrences(tree))


def _paired(a: Term, b: Term, here: Path, there: Path) -> Overlay:
    found = Overlay(agreed=1)
    is_even = a.op == "pow" and a.args[1] == b.args[1] and a.args[1].value == 2
    is_name = a.op in ("sub", *APPLIED)
    if is_name and a.args[0] != b.args[0] and a.args[1:] != b.args[1:]:
        return _gap(a, b)
    is_operator = a.op in _OPERATORS
    for k, (x, y) in enumerate(zip(a.args, b.args, strict=False)):
        part = overlay(x, y, (*here, k), (*there, k))
        if is_operator and k:  # a new range may come with a change of variable
            is_moved = x != y and a.op != "expect"
            found.differences = [
                d
                for d in found.differences
                if not (is_moved and d.edits[0].kind in ("index", "symbol"))
            ]
            part = Overlay(part.agreed, part.lost // 2, seen=part.seen)
        elif a.op == "sub" and k and x != y and not x.free:
            part = Overlay(lost=2)
        elif a.op in _HIDES_SIGN or is_even or (a.op == "pow" and k):
            part.has_open_gap = is_name and k == 0 and part.has_open_gap
            is_sealing = not (is_name and k == 0)
            part.differences = [
                replace(d, is_sealed=d.is_sealed or is_sealing) for d in part.differences
            ]
            if a.op == "pow" and k and not x.free and not y.free:
                part.differences = [
                    replace(
                        d,
                        edits=(
                            replace(d.edits[0], kind="power"),
                            replace(d.edits[1], kind="power"),
                        ),
                    )
                    for d in part.differences
                ]
        found.absorb(part)
    if is_name and (found.lost or found.seen.total() > 1):
        found.differences = [
            d for d in found.differences if d.edits[0].kind not in ("index", "symbol")
        ]
    found.has_open_gap |= _unsealed(found) > 1
    if found.has_open_gap:
        found.differences = [d for d in found.differences if d.is_sealed]
    return _supported(found)


def _unsealed(found: Overlay) -> int:
    return sum(not difference.is_sealed for difference in found.differences)


def _supported(found: Overlay) -> Overlay:
    if found.agreed >= found.lost:
        found.differences = [
            replace(d, support=max(d.support, found.agreed)) for d in found.differences
        ]
    return found


def _listed(op: str, a: Term, b: Term, here: Path, there: Path) -> Overlay:
    """The terms of two sums, or the factors of two products, paired by likeness."""
    ours, theirs = (
        [(part, (*path, k)) for k, part in enumerate(tree.args)]
        if tree.op == op
        else [(tree, path)]
        for tree, path in ((a, here), (b, there))
    )
    if max(len(ours), len(theirs)) > _MAX_PARTS:
        return _gap(a, b)
    scores = sorted(
        (-(likeness(x, y) + (x == y)), abs(i - j), i, j)
        for i, (x, _) in enumerate(ours)
        for j, (y, _) in enumerate(theirs)
    )
    left, right = set(range(len(ours))), set(range(len(theirs)))
    parts = []
    for score, distance, i, j in scores:
        is_last = len(left) == len(right) == 1 and len(ours) > 1
        is_in_place = not distance and len(ours) == len(theirs) and ours[i][0].op == theirs[j][0].op
        if (
            i in left
            and j in right
            and (-score >= _ALIKE or is_last or (is_in_place and op == "mul"))
        ):
            left.remove(i)
            right.remove(j)
            parts.append(overlay(ours[i][0], theirs[j][0], ours[i][1], theirs[j][1]))
    rest = [ours[i][0] for i in sorted(left)], [theirs[j][0] for j in sorted(right)]
    found = Overlay(agreed=int(a.op == b.op))
    loose = _gap(*rest[0], *rest[1]) if left or right else Overlay()
    has_gap = loose.has_open_gap or any(part.has_open_gap for part in parts)
    has_gap |= sum(map(_unsealed, parts)) > 1
    is_turned = op == "add" and sum(map(_unsealed, parts)) > 1
    is_anchored = op == "add" and any(p.agreed and not p.lost and not p.seen for p in parts)
    is_anchored |= (
        op == "add" and len(parts) > 1 and not loose.lost and all(p.agreed >= p.lost for p in parts)
    )
    for part in parts:
        if (op == "mul" and has_gap) or is_turned:
            part.differences = [d for d in part.differences if d.is_sealed]
        elif op == "add" and loose.lost:
            is_whole = not part.lost and part.agreed >= 6 and all(rest)
            kept = (d for d in part.differences if d.is_sealed or is_whole)
            part.differences = [d for d in kept if is_whole or not _recurs(d, rest)]
        elif is_anchored:
            part.differences = [replace(d, is_sealed=True) for d in part.differences]
        found.absorb(part)
    found.absorb(loose)
    found.has_open_gap = has_gap and not (is_anchored and not loose.lost and not is_turned)
    return _supported(found)


def _recurs(difference: Difference, rest: tuple[list[Term], list[Term]]) -> bool:
    """Whether a term with no partner has what differs, so that terms were split or joined."""
    pairs = zip(difference.edits, rest[::-1], strict=True)
    return any(
        edit.old in occurrences(term) for edit, terms in pairs for term in terms if edit.old.free
    )


def differences(left: Term, right: Term) -> Iterator[Difference]:
    """A difference that comes twice is a substitution, and two signs may cancel."""
    found = overlay(left, right)
    for difference in found.differences:
        edit = difference.edits[0]
        sort = (edit.old.value, edit.new.value) if edit.kind == "symbol" else edit.kind
        is_single = edit.kind not in ("symbol", "index") or found.seen[sort] <= 1
        if is_single and len(found.differences) == 1 and found.seen.total() <= 3:
            yield difference
