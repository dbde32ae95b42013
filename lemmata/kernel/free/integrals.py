"""Integrals and limits that have a closed form. An integral that is written is taken to exist."""

from __future__ import annotations

from contextlib import suppress
from fractions import Fraction

from ...core import Term, substitute, sym
from .binders import Range, opened
from .language import ABSENT, INFINITY, PI, Undefined
from .operators import Operators, Tags
from .ring import ONE, UNIT, Monomial, Polynomial, as_number, constant, minus, scaled, total

_MAX_BY_PARTS = 5
Series = dict[int | Fraction, Polynomial]
"""The factor of each power of a variable."""


class Integrals(Operators):
    def evaluated(self, kind: str, over: Range, monomial: Monomial) -> Polynomial | None:
        if over.condition != ABSENT or over.low == ABSENT:
            return None
        with suppress(Undefined):
            if kind == "lim":
                return self._limit(over, monomial)
            if over.high != ABSENT and (primitive := self._primitive(over, monomial)) is not None:
                high, low = (self._at(primitive, over, end) for end in (over.high, over.low))
                return minus(high, low)
        return self._exchanged(over, monomial) if kind == "int" else None

    def _exchanged(self, over: Range, monomial: Monomial) -> Polynomial | None:
        """Integrals over a rectangle are taken in one order, whichever is written."""
        powers, word = monomial
        inner = [x for x in powers if self.atoms[x[0]].term.value == "int" and x[1] == 1]
        if word or len(inner) != 1 or self.atoms[inner[0][0]].term.op != "bind":
            return None
        taken = self.free_in(monomial) | over.free | {over.name}
        other, body = opened(self.atoms[inner[0][0]].term, taken)
        ends = Term("tuple", other[1:3])
        if other.condition != ABSENT or over.name in ends.free or repr(other[1:]) >= repr(over[1:]):
            return None
        if not all(
            self.is_steady(a, "int") for end in ends.args for m in self.normal(end) for a, _ in m[0]
        ):
            return None
        rest = self.term({(tuple([x for x in powers if x not in inner]), ()): 1})
        whole = Term("bind", (Term("mul", (rest, body)), sym(over.name), *over[1:]), "int")
        return self.normal(Term("bind", (whole, sym(other.name), *other[1:]), "int"))

    def _at(self, p: Polynomial, over: Range, end: Term) -> Polynomial:
        """A primitive that is a power or has an exponential either vanishes at infinity, or the
        integral does not exist."""
        if not end.has("infinity"):
            return self.normal(substitute(self.term(p), {over.name: end}))
        for powers, word in p:
            moving = [(self.atoms[a].term.op, e) for a, e in powers if self._has(a, over.name)]
            decays = any(op == "exp" for op, _ in moving) or all(e < 0 for _, e in moving)
            if word or not decays or any(op not in ("exp", "variable") for op, _ in moving):
                raise Undefined
        return {}

    def _has(self, atom: int, name: str) -> bool:
        return name in self.atoms[atom].term.free

    def _variable(self, over: Range, monomial: Monomial) -> Term | None:
        leaves = self.leaves(self.term({monomial: 1}))
        return next((x for x in leaves if x.op == "variable" and x.free == {over.name}), None)

    def _limit(self, over: Range, monomial: Monomial) -> Polynomial | None:
        variable = self._variable(over, monomial)
        parts = variable and self._power_and_exponent(variable, monomial, "lim")
        if not parts:
            return None
        degree, exponent = parts
        if not over.low.has("infinity"):
            is_continuous = degree >= 0 and degree % 1 == 0
            return self._at({monomial: 1}, over, over.low) if is_continuous else None
        rate = scaled(exponent[max(exponent)], -1) if exponent else {}
        is_falling = (len(rate) == 1 and self._is_positive(rate)) if exponent else degree < 0
        return {} if is_falling and over.low == INFINITY else None

    def _power_and_exponent(
        self, variable: Term, monomial: Monomial, kind: str = "int"
    ) -> tuple[int | Fraction, Series] | None:
        """The k and the polynomial g of x^k exp(g(x))."""
        degree: int | Fraction = 0
        exponent: Series = {}
        for atom, e in monomial[0]:
            term = self.atoms[atom].term
            if term == variable:
                degree = e
                continue
            if term.op != "exp":
                return None
            for (powers, _), c in self.normal(term.args[0]).items():
                k = sum(d for a, d in powers if self.atoms[a].term == variable)
                rest = tuple([x for x in powers if self.atoms[x[0]].term != variable])
                is_fixed = all(
                    self.is_steady(a, kind) and not self.mentions(self.atoms[a].term, variable)
                    for a, _ in rest
                )
                if k < 1 or k % 1 or not is_fixed:
                    return None
                exponent[k] = total((exponent.get(k, {}), {(rest, ()): c * e}))
        return None if monomial[1] else (degree, exponent)

    def _primitive(self, over: Range, monomial: Monomial) -> Polynomial | None:
        if monomial == UNIT:
            return self.normal(over.variable)
        variable, term = self._variable(over, monomial), self.term({monomial: 1})
        if variable is None:
            return None
        if term.op == "name" and term.value.order and term.args[-1] == variable:
            is_alone = over.name not in Term("tuple", term.args[:-1]).free
            function = Term("name", term.args, term.value._replace(order=term.value.order - 1))
            return self.normal(function) if is_alone else None
        if not (parts := self._power_and_exponent(variable, monomial)):
            return None
        degree, exponent = parts
        x = self.normal(variable)
        if not exponent:
            if degree == -1:
                return self.log(x)
            return scaled(self.times({monomial: 1}, x), 1 / Fraction(degree + 1))
        if len(exponent) > 1 or degree % 1:
            return None
        # By parts, x^k exp(a x^n) leaves a multiple of x^(k - n) exp(a x^n).
        ((n, a),) = exponent.items()
        step = self.raised(scaled(self.times(a, self.raised(x, int(n))), n), -1)
        found, rest = [], self.times({monomial: 1}, x)
        for _ in range(_MAX_BY_PARTS):
            degree -= n
            found.append(rest := self.times(rest, step))
            if degree <= -1:
                return total(found) if degree == -1 else None
            rest = scaled(rest, -(degree + 1))
        return None

    def over_everything(self, tags: Tags, monomial: Monomial) -> Polynomial | None:
        """Gauss's integral of exp(b x - a x^2), which exists only if a is positive."""
        if len(tags) != 1 or tags[0].op != "along" or tags[0].args[1:]:
            return None
        parts = self._power_and_exponent(tags[0].args[0], monomial)
        if not parts or parts[0] not in (0, 1, 2) or max(parts[1], default=0) != 2:
            return None
        a, b = scaled(parts[1][2], -1), parts[1].get(1, {})
        if (as_number(a) or 0) < 0:
            return None
        variance = self.raised(scaled(a, 2), -1)
        mean = self.times(b, variance)
        size = self.power(
            scaled(self.times(self.normal(PI), variance), 2), constant(Fraction(1, 2))
        )
        moments = (ONE, mean, total((variance, self.times(mean, mean))))
        peak = self.exp(scaled(self.times(b, mean), Fraction(1, 2)))
        return self.product((size, peak, moments[int(parts[0])]))
