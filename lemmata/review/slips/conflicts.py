"""Lays the sketches of two rows over each other, and finds where they contradict each other.

Terms and factors are paired by likeness. What has no partner is a gap: there the step does its
work. A pair that differs in a sign, a number, a power, an index or a letter is a conflict, and the
conflict is *firm* if no gap stands where it could make up for the difference.
"""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Literal

from ...core.records import record
from .edits import are_confusable
from .sketches import CALCULUS, MAX_TERMS, Factor, Product, Sketch, contents, expanded, likeness

_ALIKE = 0.5
_LONG, _MOSTLY = 6, 4
"""A close pair agrees in so many names, and in so many times as many as it loses."""
_DISTINCT = 3
"""The names of a term that is unlikely to come out of another with the same letters."""
_FAR_LESS = 0.75
_ROUNDING = 0.05
_MAX_EXPONENT = 9
_Term = tuple[Product, float]


@record
class Conflict:
    kind: Literal["sign", "number", "power", "index", "symbol"]
    support: int
    """How many names agree in the pair that differs."""
    is_firm: bool = True
    is_sealed: bool = False
    """It lies in a sum that agrees otherwise, so no factor outside that sum makes up for it."""


@dataclass(slots=True)
class Match:
    ratio: float | None = 1.0
    """The later part over the earlier, if at least its sign is known."""
    is_exact: bool = True
    """The ratio's size is known too."""
    agreed: int = 0
    lost: int = 0
    conflicts: list[Conflict] = field(default_factory=list)
    is_near: bool = True
    """Every factor has a partner, and every operator its old range."""
    letters: frozenset[str] = frozenset()
    """Of two terms, all that is written in them."""

    @property
    def share_lost(self) -> float:
        return self.lost / (self.agreed + self.lost + 1)

    def weaken(self, *, sparing: tuple[str, ...] = ()) -> None:
        self.conflicts = [
            c if c.kind in sparing else replace(c, is_firm=False) for c in self.conflicts
        ]

    def absorb(self, other: Match) -> None:
        self.agreed += other.agreed
        self.lost += other.lost
        self.conflicts += other.conflicts


def compare(earlier: Sketch, later: Sketch) -> Match:
    """As they are written, or multiplied out if that leaves far less without a partner."""
    found, wide = _sums(earlier, later, 1.0), (expanded(earlier), expanded(later))
    other = _sums(*wide, 1.0) if found.lost and wide != (earlier, later) else found
    return other if other.share_lost < _FAR_LESS * found.share_lost else found


def _weight(*factors: Factor) -> int:
    return sum(contents(((factor, 1.0),)).total() for factor in factors)


def _weight_of(terms: Iterable[_Term]) -> int:
    return sum(contents(product).total() or 1 for product, _ in terms)


def _may_be_negative(factor: Factor) -> bool:
    terms = (term for part in factor.args for term in part)
    return factor.kind in ("log", "vague", "slope") or (
        factor.kind in ("bracket", "function")
        and any(c < 0 or any(_may_be_negative(f) for f, _ in product) for product, c in terms)
    )


def _factors(a: Factor, b: Factor) -> Match:
    """Two factors of one kind and name."""
    if a.kind == "vague":
        return Match(None, False, 0, _weight(a, b))
    if a.kind in ("bracket", "size", "slope", "event"):
        found = _sums(a.args[0], b.args[0], None)
        found.agreed += a.kind != "bracket"
        found.is_exact &= a.kind != "event" or found.ratio == 1
        return found
    if len(a.args) != len(b.args):
        return Match(1.0, False, 1, _weight(a, b) - 2)
    parts = [_argument(a, x, y) for x, y in zip(a.args, b.args, strict=True)]
    found = Match(agreed=1)
    for part in parts:
        found.absorb(part)
    if sum(bool(part.lost or part.conflicts) for part in parts) > 1:
        found.weaken()
    found.is_exact = not (found.lost or found.conflicts)
    return found


def _argument(holder: Factor, a: Sketch, b: Sketch) -> Match:
    """A function may have any symmetry, and f(1) and f(2) are two quantities."""
    varying = [[term for term in part if term[0]] for part in (a, b)]
    if a != b and holder.kind == "name" and varying[0] == varying[1]:
        shifted = [Conflict("index", 1, is_firm=False)] if varying[0] else []
        return Match(agreed=_weight_of(varying[0]), lost=not shifted, conflicts=shifted)
    found = compare(a, b)
    if holder.kind in ("name", "function"):
        found.weaken(sparing=("symbol",))
    return found


def _paired_factors(ours: dict[Factor, float], theirs: dict[Factor, float]) -> list[Match]:
    """Takes the factors that have a partner out of both products."""
    scores = sorted(
        (-(likeness(((f, 1.0),), ((g, 1.0),)) + (f == g) + (ours[f] == theirs[g]) / 4), f, g)
        for f in ours
        for g in theirs
        if (f.kind, f.name) == (g.kind, g.name)
    )
    parts = []
    for score, f, g in scores:
        if f in ours and g in theirs and (f.kind != "bracket" or -score >= _ALIKE):
            x, y = ours.pop(f), theirs.pop(g)
            part = Match(agreed=_weight(f)) if f == g else _factors(f, g)
            if x != y:
                is_square = f.kind == "size" and 2 in (x / y, y / x) and _is_close(part)
                is_firm = not part.conflicts and (not part.lost or is_square)
                part.conflicts.append(Conflict("power", part.agreed, is_firm))
            if f.kind in ("size", "event") or x % 2 != 1:
                part.ratio = abs(part.ratio or 1.0)
            is_real = part.ratio and abs(x) <= _MAX_EXPONENT and (part.ratio > 0 or not x % 1)
            part.ratio = part.ratio**x if part.ratio and is_real else None
            parts.append(part)
    if len(ours) == len(theirs) == 1:
        ((f, x),), ((g, y),) = ours.items(), theirs.items()
        is_name = f.kind == g.kind == "name" and (f.args, x) == (g.args, y)
        if is_name and are_confusable(f.name, g.name):
            parts.append(Match(1.0, False, _weight(f) - 1, 0, [Conflict("symbol", 0)], False))
            ours.clear()
            theirs.clear()
    return parts


def _products(a: Product, b: Product) -> Match:
    ours, theirs = ({f: e for f, e in product if f.kind != "mark"} for product in (a, b))
    parts = _paired_factors(ours, theirs)
    found, gap = Match(), [*ours, *theirs]
    for part in parts:
        if gap or any(other.lost for other in parts if other is not part):
            sealed = (c.kind for c in part.conflicts if c.is_sealed)
            part.weaken(sparing=("sign", *sealed))
        found.absorb(part)
        found.ratio = found.ratio and part.ratio and found.ratio * part.ratio
    found.is_exact = not gap and all(part.is_exact for part in parts)
    found.lost += _weight(*gap)
    found.is_near = not gap and all(part.is_near for part in parts)
    if any(map(_may_be_negative, gap)):
        found.ratio = None
    marks = [[f for f, _ in product if f.kind == "mark" and f.name != "mean"] for product in (a, b)]
    names = [[mark.name for mark in some] for some in marks]
    if any(names[0].count(name) != names[1].count(name) for name in CALCULUS):
        return Match(None, False, found.agreed, found.lost, is_near=False)
    if any(mark.name in CALCULUS for mark in set(marks[0]) ^ set(marks[1])):
        found.weaken(sparing=("sign", "symbol"))  # a change of variable
        found.is_exact = False
    found.is_exact &= set(names[0]) == set(names[1])
    # A sum over a new range may take in a term, or give one up.
    sums = [{mark for mark in some if mark.name == "sum"} for some in marks]
    found.is_near &= not (sums[0] - sums[1] and sums[1] - sums[0])
    found.conflicts = [
        c if c.kind in ("sign", "number") else replace(c, support=max(c.support, found.agreed))
        for c in found.conflicts
    ]
    return found


def _paired_terms(a: Sketch, b: Sketch) -> tuple[list[tuple[_Term, _Term]], list[_Term]]:
    """The pairs, and the terms with no partner. In doubt, terms of one sign belong together."""
    scores = sorted(
        (-(likeness(p, q) + (p == q) + (c * d > 0) / 8 + (c == d) / 32), (p, c), (q, d))
        for p, c in a
        for q, d in b
    )
    left, right, pairs = list(a), list(b), []
    for _, x, y in scores:
        least = {1: 0, 2: _ALIKE / 2}.get(len(left), _ALIKE) if len(left) == len(right) else _ALIKE
        if x in left and y in right and likeness(x[0], y[0]) >= least:
            left.remove(x)
            right.remove(y)
            pairs.append((x, y))
    return pairs, left + right


def _sums(a: Sketch, b: Sketch, ratio: float | None) -> Match:
    """All terms must have one ratio, and it is free in a bracket, whose factor may have moved."""
    if a == b:
        return Match(agreed=_weight_of(a))
    if max(len(a), len(b)) > MAX_TERMS:
        return Match(None, False, 0, _weight_of((*a, *b)))
    pairs, loose = _paired_terms(a, b)
    parts = [_terms(x, y) for x, y in pairs]
    known = [part for part in parts if part.ratio]
    anchor = Match(ratio) if ratio else min(known, key=_doubt, default=None)
    loose_sides = (len(a) > len(pairs)) + (len(b) > len(pairs))
    found = Match(None, False, 0, _weight_of(loose))
    for part in parts:
        others = [other for other in parts if other is not part]
        if anchor and part is not anchor:
            part.conflicts += _off_ratio(part, anchor, loose_sides)
        strays = [contents(product).keys() for product, _ in loose]
        if any(part.letters <= letters for letters in strays) or (loose and not ratio):
            part.weaken()  # terms were split or collected
        elif any(part.letters & letters for letters in strays) or _has_rival(part, others, anchor):
            part.weaken(sparing=("sign",) if part.agreed >= _DISTINCT else ())
        found.absorb(part)
    if parts[1:] and not found.lost:
        found.conflicts = [replace(conflict, is_sealed=True) for conflict in found.conflicts]
    if anchor and 2 * found.agreed >= found.lost:
        found.ratio = anchor.ratio
        found.is_exact = not loose and all(part.is_exact for part in parts)
    elif loose or len(parts) == 1:
        found.weaken()
    return found


def _terms(a: _Term, b: _Term) -> Match:
    (p, c), (q, d) = a, b
    found = _products(p, q)
    found.agreed += not p and not q
    found.letters = frozenset((*contents(p), *contents(q)))
    found.ratio = found.ratio * d / c if found.ratio and found.agreed else None
    return found


def _doubt(part: Match) -> tuple[bool, bool, int]:
    return not part.is_exact, part.ratio != 1, part.lost - part.agreed


def _has_rival(part: Match, others: list[Match], anchor: Match | None) -> bool:
    """Whether a pair that changes has all the letters of one that it is compared with."""
    if any(other.lost and part.letters <= other.letters for other in others):
        return True
    return any(other is anchor and part.lost and other.letters <= part.letters for other in others)


def _off_ratio(part: Match, anchor: Match, loose_sides: int) -> list[Conflict]:
    """Terms with no partner that stand on one side only must have gone into the others."""
    if not (part.ratio and anchor.ratio):
        return []
    quotient = part.ratio / anchor.ratio
    is_exact = part.is_exact and anchor.is_exact
    is_off = not math.isclose(abs(quotient), 1, rel_tol=_ROUNDING)
    if quotient < 0 and not (is_off and is_exact):
        is_close = _is_close(part) and _is_close(anchor) and not loose_sides
        return [Conflict("sign", part.agreed, (is_exact or is_close) and part.is_near)]
    is_firm = is_exact and part.is_near and loose_sides != 1
    return [Conflict("number", part.agreed, is_firm)] if is_off and _is_close(part) else []


def _is_close(part: Match) -> bool:
    """Whether two parts differ at most in a small share of their scripts and arguments."""
    is_renamed = any(conflict.kind == "symbol" for conflict in part.conflicts)
    is_long = part.agreed >= max(_LONG, _MOSTLY * part.lost)
    return part.is_exact or (part.is_near and is_long and not is_renamed)
