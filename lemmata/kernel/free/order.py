"""Inequalities: what is left between two sides is a sum of terms that cannot be negative."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from typing import Literal, NamedTuple

from ...core import Term, num, substitute
from .algebra import Algebra
from .binders import opened
from .ring import ONE, Monomial, Polynomial, constant, is_scalar, minus, scaled, total

_MAX_MOVES = 3
_MAX_SQUARES = 8


class Move(NamedTuple):
    kind: Literal["premise", "Cauchy-Schwarz", "triangle", "Jensen"]
    terms: tuple[Term, ...]
    """le(small, large); the two vectors; the norm of a sum; an expectation."""
    values: tuple[tuple[str, Term], ...] = ()


Moves = Callable[[Polynomial], Iterable[Move]]


class Order:
    """`moves` may suggest anything: each suggestion is checked, and is true of any terms."""

    def __init__(self, algebra: Algebra, premises: Iterable[Term], moves: Moves) -> None:
        self.algebra, self._premises, self._moves = algebra, set(premises), moves

    def reasons(self, p: Polynomial, depth: int = _MAX_MOVES) -> list[Move] | None:
        """The moves by which `p` is not negative, or None if none were found."""
        algebra = self.algebra
        algebra.spend(20 + 5 * len(p))
        if not is_scalar(p):
            return None
        top, removed = algebra.cleared(p)
        is_kept = all(algebra.atoms[atom].is_positive for atom, _ in removed)
        if self._is_sum_of_squares(top if is_kept else p):
            return []
        for inside, outside in (*self._under_operators(p), *self._monotone(p)):
            first = self.reasons(outside, min(depth, 1))
            if first is not None and (second := self.reasons(inside, depth)) is not None:
                return first + second
        losses = self._losses(p)
        for move in self._moves(p) if depth else ():
            for gap in self._gaps(move):
                for rest in self._less(p, gap, losses):
                    if (found := self.reasons(rest, depth - 1)) is not None:
                        return [move, *found]
        return None

    def _under_operators(self, p: Polynomial) -> Iterator[tuple[Polynomial, Polynomial]]:
        """Sums and expectations keep signs. A constant beside one may be moved under it."""
        algebra = self.algebra
        for inside, outside, operator in algebra.gathered(p):
            if operator.value == "int" and operator.op == "bind":
                continue  # its limits may be the other way round
            yield inside, outside
            unit = algebra.normal(operator.with_args((num(1), *operator.args[1:])))
            is_steady = operator.op == "bind" or all(
                algebra.is_steady(atom, operator.value) for m in outside for atom, _ in m[0]
            )
            is_positive = len(unit) == 1 and algebra.is_plainly_nonnegative(unit)
            if outside and is_steady and is_positive and operator.value in ("sum", "expect"):
                yield total((inside, algebra.times(outside, algebra.raised(unit, -1)))), {}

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

    def _gaps(self, move: Move) -> Iterator[Polynomial]:
        algebra = self.algebra
        terms = [substitute(term, dict(move.values)) for term in move.terms]
        first = terms[0]
        if move.kind == "premise" and move.terms[0] in self._premises and first.op == "le":
            gap = algebra.difference(first.args[1], first.args[0])
            yield gap
            small, large = map(algebra.normal, first.args)
            if is_scalar(gap) and algebra.is_plainly_nonnegative(small):
                yield minus(algebra.times(large, large), algebra.times(small, small))
        elif move.kind == "Cauchy-Schwarz":
            a, b = map(algebra.normal, terms)
            if algebra.shape_of(a) == algebra.shape_of(b) != "unknown":
                sizes = algebra.times(algebra.norm(a, None), algebra.norm(b, None))
                inner = algebra.inner(a, b)
                yield from (
                    minus(sizes, x) for x in (inner, scaled(inner, -1), algebra.absolute(inner))
                )
        elif move.kind == "triangle" and first.op in ("norm", "abs"):
            lengths = [algebra.normal(first.with_args((part,))) for part in terms[1:]]
            whole = first.with_args((Term("add", tuple(terms[1:])),))
            yield minus(total(lengths), algebra.normal(whole))
        elif move.kind == "Jensen" and (first.op, first.value) == ("linear", "expect"):
            yield from self._jensen(first)

    def _jensen(self, mean: Term) -> Iterator[Polynomial]:
        def averaged(function: Callable[[Term], Term]) -> Polynomial:
            inside = mean.with_args((function(mean.args[0]), *mean.args[1:]))
            return self.algebra.difference(inside, function(mean))

        yield averaged(lambda x: Term("inner", (x, x)))
        yield averaged(lambda x: Term("norm", (x,)))
        if is_scalar(self.algebra.normal(mean)):
            yield averaged(lambda x: Term("exp", (x,)))
        if self.algebra.is_plainly_nonnegative(self.algebra.normal(mean.args[0])):
            yield scaled(averaged(lambda x: Term("pow", (x, num(Fraction(1, 2))))), -1)

    def _monotone(self, p: Polynomial) -> Iterator[tuple[Polynomial, Polynomial]]:
        """For p = c (f(b) - f(a)) with a rising f: b - a, and c."""
        algebra = self.algebra
        if len(p) != 2 or sum(c > 0 for c in p.values()) != 1:
            return
        common = algebra.common(p)
        if not algebra.is_plainly_nonnegative({(common, ()): 1}):
            return
        rest = algebra.times(algebra.monomial(tuple([(a, -e) for a, e in common])), p)
        if len(rest) != 2 or not all(algebra.atoms[a].is_positive or e > 0 for a, e in common):
            return
        small, large = sorted(rest.items(), key=lambda item: item[1])
        sides = [{large[0]: large[1]}, {small[0]: -small[1]}]
        exponents = [e for m in rest for _, e in m[0]]
        if all(map(algebra.is_plainly_nonnegative, sides)):
            if all(algebra.atoms[a].term.op == "exp" for m in rest for a, _ in m[0]):
                yield minus(*map(algebra.log, sides)), {}
            elif any(e.denominator == 2 for e in exponents):
                yield minus(*(algebra.times(side, side) for side in sides)), {}
        if exponents == [1, 1] and large[1] == -small[1] and large[0][0] and small[0][0]:
            b, a = (algebra.atoms[m[0][0][0]].term for m, _ in (large, small))
            if a.op == b.op == "bind" and a.value == b.value == "sup":
                (over, inner), (other, lower) = (opened(t, a.free | b.free) for t in (b, a))
                if over == other:
                    yield algebra.difference(inner, lower), {}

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
