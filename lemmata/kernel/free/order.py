"""Inequalities: what is left between two sides is a sum of terms that cannot be negative."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from fractions import Fraction

from ...core import Term, num, substitute, sym
from .algebra import Algebra
from .binders import Range, opened
from .language import Undefined
from .moves import Move, gaps, runs_forwards
from .ring import ONE, Monomial, Polynomial, constant, is_scalar, minus, scaled, total

_MAX_MOVES = 3
_MAX_SQUARES = 8
_MAX_COMPARED = 5
Points = tuple[Range, ...]


Moves = Callable[[Polynomial], Iterable[Move]]


def said_nonnegative(premise: Term) -> Term | None:
    """The name that this premise bounds below by a number that is not negative."""
    if premise.op != "le" or premise.free:
        return None
    small, large = premise.args
    return large if small.op == "num" and small.value >= 0 and large.op == "name" else None


class Order:
    """`moves` may suggest anything: each suggestion is checked, and is true of any terms."""

    def __init__(self, algebra: Algebra, premises: Iterable[Term], moves: Moves) -> None:
        self.algebra, self._premises, self._moves = algebra, set(premises), moves
        for name in filter(None, map(said_nonnegative, self._premises)):
            for powers, word in algebra.normal(name):
                if not word:
                    algebra.atoms[powers[0][0]].is_nonnegative = True
        self._known: dict[Move, list[Polynomial]] = {}

    def reasons(
        self, p: Polynomial, depth: int = _MAX_MOVES, points: Points = ()
    ) -> list[Move] | None:
        """The moves by which `p` is not negative, or None if none were found. Each of the points
        is a variable of `p` that is known to lie in its range."""
        algebra = self.algebra
        algebra.spend(20 + 5 * len(p))
        if not is_scalar(p):
            return None
        top, removed = algebra.cleared(p)
        is_kept = all(algebra.atoms[atom].is_positive for atom, _ in removed)
        if self._is_sum_of_squares(top if is_kept else p):
            return []
        for inside, outside, more in self._parts(p, points):
            first = self.reasons(outside, min(depth, 1), points) if outside else []
            if first is None:
                continue
            if (second := self.reasons(inside, depth, points + more)) is not None:
                return first + second
        losses = self._losses(p)
        for move in self._moves(p) if depth else ():
            for gap in self._gaps(move):
                for rest in self._less(p, gap, losses):
                    if (found := self.reasons(rest, depth - 1, points)) is not None:
                        return [move, *found]
        return None

    def _parts(
        self, p: Polynomial, points: Points
    ) -> Iterator[tuple[Polynomial, Polynomial, Points]]:
        """Pairs of polynomials such that `p` is not negative if neither is."""
        taken = self.algebra.term(p).free | {point.name for point in points}
        yield from self._at_a_point(p, points, taken)
        yield from self._under_operators(p, taken)
        yield from ((inside, {}, ()) for inside in self._monotone(p))

    def _at_a_point(
        self, p: Polynomial, points: Points, taken: frozenset[str]
    ) -> Iterator[tuple[Polynomial, Polynomial, Points]]:
        """A supremum that is subtracted is bounded at an arbitrary point. One that is added is at
        least its value at any point of its range, and so is a sum with no negative term."""
        algebra = self.algebra
        for monomial, c in sorted(p.items(), key=lambda item: item[1] > 0):
            for atom, exponent in monomial[0]:
                term = algebra.atoms[atom].term
                factor: Polynomial = {
                    (tuple([x for x in monomial[0] if x[0] != atom]), ()): max(c, -c)
                }
                if term.op != "bind" or exponent != 1 or not algebra.is_plainly_nonnegative(factor):
                    continue
                over, body = opened(term, taken)
                is_largest = term.value == "sum" and algebra.atoms[atom].is_nonnegative
                if c < 0 and term.value == "sup":
                    rest = minus(p, {monomial: c})
                    yield minus(rest, algebra.times(factor, algebra.normal(body))), {}, (over,)
                    return
                for point in points if c > 0 and (term.value == "sup" or is_largest) else ():
                    values = {over.name: sym(point.name)}
                    if point == Range(point.name, *(substitute(part, values) for part in over[1:])):
                        value = algebra.times(factor, algebra.normal(substitute(body, values)))
                        yield total((minus(p, {monomial: c}), value)), {}, ()

    def _under_operators(
        self, p: Polynomial, taken: frozenset[str]
    ) -> Iterator[tuple[Polynomial, Polynomial, Points]]:
        """Sums and expectations keep signs. A constant beside one may be moved under it."""
        algebra = self.algebra
        ways = [*algebra.gathered(p, taken)]
        if {"bind", "linear"} <= algebra.term(p).ops:
            ways += [w for w in algebra.gathered(p, taken, means_first=True) if w not in ways]
        for inside, outside, operator in ways:
            if not runs_forwards(algebra, operator):
                continue
            point = (opened(operator, taken)[0],) if operator.op == "bind" else ()
            yield inside, outside, point
            unit = algebra.normal(operator.with_args((num(1), *operator.args[1:])))
            is_steady = algebra.is_fixed(outside, operator)
            is_positive = len(unit) == 1 and algebra.is_plainly_nonnegative(unit)
            if outside and is_steady and is_positive and (point or operator.value != "int"):
                yield total((inside, algebra.times(outside, algebra.raised(unit, -1)))), {}, point

    def _losses(self, p: Polynomial) -> list[Monomial]:
        return [m for m, c in p.items() if not self.algebra.is_plainly_nonnegative({m: c})]

    def _less(self, p: Polynomial, gap: Polynomial, losses: list[Monomial]) -> Iterator[Polynomial]:
        """`p` less a positive multiple of the gap, where that leaves fewer doubtful terms."""
        algebra, seen = self.algebra, []
        for loss in losses[:4] if is_scalar(gap) else ():
            for (powers, _), c in gap.items():
                algebra.spend(3)
                inverse = tuple([(atom, -exponent) for atom, exponent in powers])
                factor = scaled(algebra.monomial(loss[0], inverse), p[loss] / Fraction(c))
                is_apt = all(e > 0 or algebra.atoms[a].is_positive for m in factor for a, e in m[0])
                if is_apt and factor not in seen and algebra.is_plainly_nonnegative(factor):
                    seen.append(factor)
                    rest = minus(p, algebra.times(factor, gap))
                    if len(self._losses(rest)) < len(losses) or len(rest) < len(p):
                        yield rest

    def _gaps(self, move: Move) -> list[Polynomial]:
        if move not in self._known:
            first = move.terms[0]
            is_allowed = move.kind != "premise" or (first in self._premises and first.op == "le")
            self._known[move] = []
            with suppress(Undefined):
                self._known[move] += gaps(self.algebra, move) if is_allowed else ()
        return self._known[move]

    def _monotone(self, p: Polynomial) -> Iterator[Polynomial]:
        """For p = c (f(b) - f(a)) with a rising f and a c that is not negative: b - a."""
        algebra = self.algebra
        common = algebra.common(p) if len(p) > 1 else ()
        common = tuple([(a, e) for a, e in common if algebra.atoms[a].is_positive or e > 0])
        common = tuple([x for x in common if algebra.is_plainly_nonnegative({((x,), ()): 1})])
        rest = algebra.times(algebra.monomial(tuple([(a, -e) for a, e in common])), p)
        sides = [{m: max(c, -c) for m, c in rest.items() if (c > 0) == k} for k in (True, False)]
        if not all(sides) or len(rest) > _MAX_COMPARED:
            return
        factors = [(algebra.atoms[a].term, e) for m in rest for a, e in m[0]]
        is_pair = len(rest) == 2
        if all(map(algebra.is_plainly_nonnegative, sides)):
            if is_pair and all(term.op == "exp" for term, _ in factors):
                yield minus(*map(algebra.log, sides))
            elif any(e.denominator == 2 for _, e in factors):
                yield minus(*(algebra.times(side, side) for side in sides))
        for (powers, _), c in rest.items():
            logs = [x for x in powers if x[1] == 1 and algebra.atoms[x[0]].term.op == "log"]
            others = tuple([x for x in powers if x not in logs])
            if c < 0 and len(logs) == 1 and all(algebra.atoms[a].is_positive for a, _ in others):
                small = algebra.of(logs[0][0])
                large = algebra.times(algebra.raised({(others, ()): -c}, -1), rest)
                yield minus(algebra.exp(total((large, small))), algebra.exp(small))
                break
        if is_pair and [(t.op, t.value, e) for t, e in factors] == [("bind", "prod", 1)] * 2:
            upper, lower = (algebra.term(side) for side in sides)
            taken = upper.free | lower.free
            if upper.op == lower.op == "bind":
                (over, b), (other, a) = opened(upper, taken), opened(lower, taken)
                if over == other and algebra.is_plainly_nonnegative(algebra.normal(a)):
                    yield algebra.difference(b, a)

    def _is_sum_of_squares(self, p: Polynomial) -> bool:
        """Squares are completed one by one, which gives Young's inequality and its kin."""
        algebra = self.algebra
        for _ in range(_MAX_SQUARES):
            losses = self._losses(p)
            if not losses:
                return True
            square = next(
                filter(None, (self._square(p, m, losses) for m in p if m not in losses)), None
            )
            if not square:
                return False
            p = minus(p, square)
        return not self._losses(p) or algebra.vanishes(p)

    def _square(self, p: Polynomial, pivot: Monomial, losses: list[Monomial]) -> Polynomial | None:
        """c |u + v / 2c|^2, where the pivot is c |u|^2 and the other terms in u are <u, v>."""
        algebra = self.algebra
        for atom, exponent in pivot[0]:
            rest = tuple([item for item in pivot[0] if item[0] != atom])
            halves = self._halves(atom, exponent)
            if (
                not halves
                or halves[0] != halves[1]
                or not all(algebra.atoms[a].is_positive for a, _ in rest)
            ):
                continue
            u, partners = halves[0], []
            for monomial in losses:
                for other, e in monomial[0]:
                    cofactor: Polynomial = {
                        (tuple([x for x in monomial[0] if x[0] != other]), ()): p[monomial]
                    }
                    pair = (
                        self._halves(other, e)
                        if exponent == 1
                        else [algebra.of(other), ONE] * (e == 1)
                    )
                    if pair and u in pair and pair[0] != pair[1]:
                        partners.append(algebra.times(cofactor, pair[pair[0] == u]))
            if partners:
                weight: Polynomial = {(rest, ()): p[pivot]}
                half = algebra.times(algebra.raised(weight, -1), constant(Fraction(1, 2)))
                root = total((u, algebra.times(half, total(partners))))
                if len({not word for _, word in root}) == 1:
                    return algebra.times(weight, algebra.inner(root, root))
        return None

    def _halves(self, atom: int, exponent: int | Fraction) -> list[Polynomial]:
        """The u and v of an inner product <u, v> of two letters, or the x and x of x^2."""
        algebra, term = self.algebra, self.algebra.atoms[atom].term
        if exponent == 2:
            return [algebra.of(atom)] * 2
        if (
            exponent != 1
            or term.op != "trace"
            or len(term.args[0].args) != 2
            or term.args[0].op != "mul"
        ):
            return []
        row, column = map(algebra.normal, term.args[0].args)
        return [algebra.transpose(row), column]
