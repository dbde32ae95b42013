"""Solve for the value that a node should have, and recognise it.

What is missing is usually a constant, or a constant times something that the claim already holds.
"""

from __future__ import annotations

import cmath
import math
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import islice

from flint import arb

from ..core import IMAGINARY, ONE, PI, Term, apply, num
from ..kernel.numbers import Value
from .edits import Edit, Site
from .evidence import Evidence
from .screen import Sample, World
from .writing import literal, negated, over, plus, scaled, shifted, times

_MAX_PIECES = 60
_LONGEST_PIECE = 16
_UNITS = (
    (ONE, 1),
    (PI, math.pi),
    (IMAGINARY, 1j),
    (PI * IMAGINARY, math.pi * 1j),
    (apply("sqrt", 2), math.sqrt(2)),
    (apply("sqrt", PI), math.sqrt(math.pi)),
    (apply("sqrt", 2 * PI), math.sqrt(2 * math.pi)),
    (apply("log", 2), math.log(2)),
    (apply("sqrt", 3), math.sqrt(3)),
)


def _fraction(x: complex) -> Fraction | None:
    """The short fraction that x is, if it is one."""
    if not cmath.isfinite(x) or abs(x.imag) > 1e-10 * abs(x) or not 1e-5 < abs(x) < 1e7:
        return None
    top, bottom, last_top, last_bottom, rest = 1, 0, 0, 1, x.real
    while bottom <= 1000:
        whole = round(rest)
        top, bottom, last_top, last_bottom = (
            whole * top + last_top,
            whole * bottom + last_bottom,
            top,
            bottom,
        )
        if abs(top - x.real * bottom) < 1e-11 * abs(top):
            return Fraction(top, bottom)
        rest, bottom_size = 1 / (rest - whole or 1e-30), abs(bottom)
        if bottom_size > 1000:
            break
    return None


def _solve(residual: Callable[[Value], Value], start: Value, step: Value) -> complex | None:
    """A zero near `start`, by the secant method."""
    x0, x1 = start, start + step
    f0, f1 = residual(x0), residual(x1)
    for _ in range(12):
        if not f1.is_finite() or not f1 - f0 != 0:  # noqa: SIM202
            return None
        x0, x1, f0 = x1, (x1 - f1 * (x1 - x0) / (f1 - f0)).mid(), f1
        if not abs(x1) < 1e30:
            return None
        f1 = residual(x1)
        if abs(x1 - x0) <= 1e-9 * abs(x1) or f1.contains(0) or abs(f1) < 1e-15 * abs(f0):
            return complex(x1)
    return None


class Residuals:
    def __init__(self, evidence: Evidence, sites: Sequence[Site]) -> None:
        self.evidence, self.samples = evidence, evidence.failing[:2]
        self.sites = [s for s in sites if all(sample.is_quick(s) for sample in self.samples)]
        self._pointwise = {site.path for site in self.sites if not site.is_in_derivative}

    def is_pointwise(self, site: Site) -> bool:
        """Whether the site has one wanted value at each point."""
        return site.path in self._pointwise

    def constants(self) -> Iterator[Edit]:
        """A wrong number, then a lost constant factor or term."""
        for site in sorted(self.sites, key=lambda site: literal(site.node) is None):
            is_literal = literal(site.node) is not None
            if site.node.op == "neg" or site.parent.op == "div" and literal(site.parent):  # noqa: RUF021
                continue
            if is_literal or site.parent.op not in ("mul", "div", "neg"):
                for unit, size in self._constant(site, lambda own, t: own * t):
                    if size != 1 or unit != ONE:
                        new = scaled(site.node, size)
                        yield Edit(site, new if unit == ONE else times(unit, new))
            if not is_literal and site.parent.op not in ("add", "neg"):
                for unit, size in self._constant(site, lambda own, t: own + t - 1, origin=1):
                    extra = scaled(unit, size)
                    yield Edit(
                        site, shifted(site.node, size) if unit == ONE else plus(site.node, extra)
                    )

    def _constant(
        self, site: Site, vary: Callable[[Value, Value], Value], origin: int = 0
    ) -> Iterator[tuple[Term, Fraction]]:
        found = self._parameter(self.samples[0], site, lambda w, t: vary(w.value(site.node), t))
        for unit, value in _UNITS if found is not None else ():
            if size := _fraction(((found or 0) - origin) / value):
                yield unit, size
                return

    def _parameter(
        self, sample: Sample, site: Site, vary: Callable[[World, Value], Value]
    ) -> complex | None:
        side, target = sample.varied(site), sample.other_side(site)
        sample.work += 30 + 8 * len(site.path)
        return _solve(
            lambda t: side(lambda w: vary(w, t)) - target, sample.lift(arb(1)), arb(0.125)
        )

    def pieces(self) -> Iterator[Edit]:
        """A lost factor or term, or a wrong one, that is built from the claim's own pieces."""
        for site in self.sites:
            if self.evidence.is_spent:
                return
            if site.node.op == "neg":
                continue
            if site.is_in_derivative:
                yield from self._under_derivative(site)
                continue
            own = [complex(sample.world.value(site.node)) for sample in self.samples]
            wanted = [self._wanted_value(sample, site) for sample in self.samples]
            if None in wanted or not all(map(cmath.isfinite, own)):
                continue
            pairs = [(w or 0j, o) for w, o in zip(wanted, own, strict=True)]
            if site.parent.op not in ("add", "neg"):
                for piece, size in self._recognise([w - o for w, o in pairs]):
                    yield Edit(site, plus(site.node, scaled(piece, size)))
            if all(own) and (site.parent.op not in ("mul", "div", "neg") or site.node.op == "num"):
                for piece, size in self._recognise([w / o for w, o in pairs]):
                    whole = times(piece.args[0], site.node) if piece.op == "div" else None
                    if whole is None:
                        yield Edit(site, scaled(times(piece, site.node), size))
                    elif piece.args[1] == site.node:
                        yield Edit(site, scaled(piece.args[0], size))
                    else:
                        whole = site.node if piece.args[0] == ONE else whole
                        yield Edit(site, scaled(over(whole, piece.args[1]), size))
            if len(site.path) > 1 and _length(site.node) <= _LONGEST_PIECE:
                for piece, size in self._recognise([w for w, _ in pairs]):
                    yield Edit(site, scaled(piece, size))

    def _wanted_value(self, sample: Sample, site: Site) -> complex | None:
        own = sample.world.value(site.node)
        found = self._parameter(sample, site, lambda _, t: own + (abs(own).mid() + 1e-3) * (t - 1))
        return None if found is None else complex(own) + (abs(complex(own)) + 1e-3) * (found - 1)

    def _under_derivative(self, site: Site) -> Iterator[Edit]:
        """No single value is wanted here, so try each likely term with an unknown coefficient."""
        if site.parent.op in ("add", "neg") or (site.parent.op == "mul" and site.node.op != "add"):
            return
        for piece in self._small_pieces if len(site.path) > 2 else self._small_pieces[:2]:

            def vary(world: World, t: Value, piece: Term = piece) -> Value:
                return world.value(site.node) + (t - 1) * world.value(piece)

            found = self._parameter(self.samples[0], site, vary)
            if found is not None and (size := _fraction(found - 1)):
                yield Edit(site, plus(site.node, scaled(piece, size)))

    @cached_property
    def _small_pieces(self) -> list[Term]:
        statement = self.samples[0].statement
        terms = (t for node in statement.walk() if node.op == "add" for t in node.args)
        bare = (_without_coefficient(term) for term in terms if term.free)
        by = [node.args[1] for node in statement.walk() if node.op == "diff"]
        pieces = dict.fromkeys((*by, *(x**2 for x in by), *sorted(bare, key=_length)))
        return [piece for piece in pieces if _length(piece) < 8][:8]

    def _recognise(self, values: list[complex]) -> Iterator[tuple[Term, Fraction]]:
        if not all(values) or not all(map(cmath.isfinite, values)):
            return
        for make, first in islice(self._bank.like(values), 400):
            for unit, value in _UNITS[: 4 if len(values) > 1 else 1]:
                size = _fraction(values[0] / first / value)
                if size and abs(size.numerator * size.denominator) < (
                    1000 if len(values) > 1 else 50
                ):
                    yield (make() if unit == ONE else times(unit, make())), size
                    return

    @cached_property
    def _bank(self) -> _Bank:
        statement = self.samples[0].statement
        inner = [n for n in statement.walk() if n.op not in ("neg", "num") and n is not statement]
        usable = [n for n in inner if n.free <= statement.free and not n.has("diff", "integral")]
        small = (node for node in dict.fromkeys(usable) if _length(node) <= _LONGEST_PIECE)
        pieces = sorted(small, key=_length)[:_MAX_PIECES]
        letters = [piece for piece in pieces if piece.op == "sym"][:6]
        pieces += [
            new for piece in pieces[: _MAX_PIECES // 2] for new in _relatives(piece, letters)
        ]

        def valued(terms: list[Term]) -> list[tuple[Term, list[complex]]]:
            rows = ((t, [complex(s.world.value(t)) for s in self.samples]) for t in terms)
            return [(t, v) for t, v in rows if all(1e-100 < abs(x) < 1e100 for x in v)]

        return _Bank(valued(pieces))


class _Bank:
    """Small expressions, their reciprocals, and products and quotients of two of them.

    Each is filed under the logarithm of the ratio of its values at the two samples. That of a
    product is a sum, so nothing else is worked out until an expression is asked for.
    """

    def __init__(self, rows: list[tuple[Term, list[complex]]]) -> None:
        self._rows = rows
        own = [_signature(values) for _, values in rows]
        self._keys = [round(key) for a in own for key in (a, -a)]
        others = own[: 14 if len(rows) < 80 else 6]
        self._keys += [round(key) for b in others for a in own for key in (a + b, a - b, b - a)]
        self._filed = set(self._keys)

    def like(self, values: list[complex]) -> Iterator[tuple[Callable[[], Term], complex]]:
        """Those that may be proportional to these values, each with its own first value."""
        signature = _signature(values)
        if math.isfinite(signature) and (key := round(signature)) in self._filed:
            yield from (self._entry(k) for k, own in enumerate(self._keys) if own == key)

    def _entry(self, position: int) -> tuple[Callable[[], Term], complex]:
        count = len(self._rows)
        if position < 2 * count:
            term, (v, *_) = self._rows[position // 2]
            return (lambda: 1 / term, 1 / v) if position % 2 else (lambda: term, v)
        pair, way = divmod(position - 2 * count, 3)
        (other, (f, *_)), (term, (v, *_)) = (self._rows[k] for k in divmod(pair, count))
        return (
            (lambda: times(other, term), v * f),
            (lambda: term / other, v / f),
            (lambda: other / term, f / v),
        )[way]


def _relatives(piece: Term, letters: list[Term]) -> Iterator[Term]:
    """What tends to stand beside a piece: the other sign, letter or function."""
    if piece.op == "sym":
        yield from (piece**2, piece**3, piece + 1, piece - 1)
        yield from (apply(op, piece) for op in ("sqrt", "log", "exp", "sin", "cos"))
    elif len(piece.args) == 1:
        (inside,) = piece.args
        yield piece.with_args((negated(inside),))
        yield from (piece.with_args((letter,)) for letter in letters[:3] if letter != inside)
        partner = {
            "sin": "cos",
            "cos": "sin",
            "sinh": "cosh",
            "cosh": "sinh",
            "re": "im",
            "im": "re",
        }
        yield apply(partner[piece.op], inside) if piece.op in partner else piece ** num(2)
    elif piece.op == "add":
        yield Term("add", (*piece.args[:-1], negated(piece.args[-1])))
    elif piece.op == "pow":
        yield piece.with_args((piece.args[0], shifted(piece.args[1], 1)))


def _signature(values: list[complex]) -> float:
    """In units of the accuracy to which two must agree."""
    size = abs(values[0] / values[-1])
    return 1e7 * math.log(size) if size > 0 else math.inf


def _without_coefficient(term: Term) -> Term:
    if term.op == "neg":
        return _without_coefficient(term.args[0])
    rest = [a for a in term.args if a.free] if term.op == "mul" else [term]
    return rest[0] if len(rest) == 1 else Term("mul", tuple(rest))


def _length(term: Term) -> int:
    return 1 + sum(map(_length, term.args))
