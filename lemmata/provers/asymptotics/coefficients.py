"""The coefficients of a series, and the ledger of what was assumed about them.

A coefficient is an exact term together with its value at one parameter point. The value steers
the expansion; the ledger notes each sign that was read from it, to be proved afterwards.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from fractions import Fraction

from flint import acb, arb, fmpq

from ...core import INFINITY, ZERO, Term, apply, num, sym
from ...kernel import build, numbers, operations
from ...kernel.numbers import Value

PRECISION = 320
_MAX_PRODUCTS = 20_000
_NEGLIGIBLE = arb(2) ** -160
_SIGNS = {1: "gt", 0: "eq", -1: "lt"}


class NoExpansion(Exception):
    """The series cannot be found this way. The message says why."""


class Doubt(NoExpansion):
    """Something speaks against the claim, short of a refutation."""


class OutsideDomain(Exception):
    """From some point of the path on, the term is not defined."""


class Coefficient:
    __slots__ = ("_term", "value")

    def __init__(self, value: Value, term: Term | None = None) -> None:
        self.value = value
        # An exact number needs no term, and most coefficients are exact numbers.
        self._term = None if term is None or (type(value) is fmpq and not _varies(term)) else term

    @staticmethod
    def rational(number: int | Fraction) -> Coefficient:
        return Coefficient(numbers.rational(number))

    @property
    def fraction(self) -> Fraction | None:
        """The value, if it is the same rational number at every parameter point."""
        return Fraction(int(self.value.p), int(self.value.q)) if self._term is None else None

    @property
    def term(self) -> Term:
        return self._term or num(self.fraction or 0)

    def is_exactly(self, number: int) -> bool:
        return self._term is None and bool(self.value == number)

    def nearest_integer(self) -> int:
        if not abs(self.value) < 2**64:
            raise NoExpansion("a coefficient is too large")
        return int(numbers.floor(numbers.ball(self.value).real.mid().fmpq() + fmpq(1, 2)))

    def as_symbol(self, name: str) -> Coefficient:
        return Coefficient(self.value, sym(name))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Coefficient) and self.term == other.term

    def __hash__(self) -> int:
        return hash(self.term)

    def _with(
        self, op: str, rule: Callable[[Value, Value], Value], other: Coefficient
    ) -> Coefficient:
        value = rule(self.value, other.value)
        if self._term is None and other._term is None:
            return Coefficient(value)
        return Coefficient(value, Term(op, (self.term, other.term)))

    def __add__(self, other: Coefficient | int | Fraction) -> Coefficient:
        other = _lift(other)
        if self.is_exactly(0) or other.is_exactly(0):
            return other if self.is_exactly(0) else self
        if self._term is not None and other._term == -self._term:
            return NIL
        return self._with("add", operator.add, other)

    def __neg__(self) -> Coefficient:
        return Coefficient(-self.value, self._term and -self._term)

    def __sub__(self, other: Coefficient | int | Fraction) -> Coefficient:
        return self + -_lift(other)

    def __mul__(self, other: Coefficient | int | Fraction) -> Coefficient:
        other = _lift(other)
        if self.is_exactly(0) or other.is_exactly(1):
            return self
        if other.is_exactly(0) or self.is_exactly(1):
            return other
        return self._with("mul", operator.mul, other)

    def __truediv__(self, other: Coefficient | int | Fraction) -> Coefficient:
        other = _lift(other)
        if numbers.is_zero(other.value):
            raise numbers.Undefined
        if self.is_exactly(0) or other.is_exactly(1):
            return self
        return self._with("div", operator.truediv, other)


NIL, UNIT = Coefficient(fmpq(0)), Coefficient(fmpq(1))


def _lift(number: Coefficient | int | Fraction) -> Coefficient:
    return number if isinstance(number, Coefficient) else Coefficient.rational(number)


def _varies(term: Term) -> bool:
    return bool(term.free) or term.has("call")


def function(op: str, *arguments: Coefficient) -> Coefficient:
    """A named function of coefficients, on its principal branch if one of them is not real."""
    if op == "pow" and (arguments[0].is_exactly(1) or arguments[1].is_exactly(1)):
        return arguments[0]
    values = [a.value for a in arguments]
    value = operations.evaluate(op, values, acb in map(type, values))
    return Coefficient(value, Term(op, tuple(a.term for a in arguments)))


def infinity_sign(term: Term) -> int:
    """1 for infinity, -1 for minus infinity, and 0 for any other term."""
    return -infinity_sign(term.args[0]) if term.op == "neg" else int(term == INFINITY)


def satisfies(relation: str, sign: int) -> bool:
    """Whether a relation holds between two numbers whose difference has this sign."""
    return bool(build.COMPARE[relation](sign, 0))


class Ledger:
    def __init__(self, is_complex: bool) -> None:
        self.is_complex = is_complex
        self.conditions: dict[Term, None] = {}
        """In the order met. Each is defined wherever the earlier ones hold."""
        self.work = 0

    def spend(self, products: int) -> None:
        self.work += products
        if self.work > _MAX_PRODUCTS:
            raise NoExpansion("the series takes too much work")

    def _note(self, relation: str, c: Coefficient) -> None:
        if c.fraction is None and (relation == "eq" or _varies(c.term)):
            self.conditions[apply(relation, c.term, ZERO)] = None

    def is_zero(self, c: Coefficient) -> bool:
        zero = looks_zero(c)
        self._note("eq" if zero else "ne", c)
        return zero

    def sign(self, c: Coefficient) -> int:
        self.require_real(c)
        return self.real_part_sign(c)

    def real_part_sign(self, c: Coefficient) -> int:
        if self.is_complex:
            c = function("re", c)
        sign = 0 if looks_zero(c) else numbers.sign(c.value)
        self._note(_SIGNS[sign], c)
        return sign

    def require_real(self, c: Coefficient) -> None:
        if self.is_complex and not self.is_zero(function("im", c)):
            raise NoExpansion("a complex quantity stands where a sign matters")


def looks_zero(c: Coefficient) -> bool:
    """False is certain. True is certain only for an exact value, and else has to be proved."""
    if c.value != 0:
        return False
    if abs(c.value) < _NEGLIGIBLE:
        return True
    raise numbers.Unknown
