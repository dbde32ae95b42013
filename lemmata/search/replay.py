"""A second opinion on a counterexample, from mpmath, which shares no arithmetic with Arb."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from fractions import Fraction
from functools import partial
from typing import Any

import mpmath
from flint import arb, ctx, fmpq

from ..core import FUNCTIONS, MATRIX_OPERATIONS
from ..core.entries import in_library
from ..kernel.arithmetic import Arithmetic, Body
from ..kernel.build import COMPARE
from ..kernel.certify import Judgement
from ..kernel.evaluate import Program
from ..kernel.numbers import (
    MAX_EXACT_BITS,
    NoValue,
    Undefined,
    Unsupported,
    Value,
    ball,
    rational,
    settle,
)
from ..kernel.problem import Point, Problem
from .numerical.estimates import from_mpmath, to_mpmath

_FAILURES = (
    NoValue,
    Unsupported,
    ArithmeticError,
    ValueError,
    TypeError,
    mpmath.libmp.NoConvergence,
)


def second_opinion(problem: Problem, point: Point, judgement: Judgement) -> bool | None:
    """Whether mpmath finds the same values; None if it cannot evaluate the sides."""
    terms = (*problem.left.entries, *problem.right.entries)
    bits = 2 * judgement.precision
    with mpmath.workprec(bits), ctx.workprec(bits):
        values = {name: lift(value) for name, value in point.values.items()}
        try:
            theirs = Program(terms, problem.field, Mpmath()).run(values, bits)
        except _FAILURES:
            return None
        ours = (*judgement.left, *judgement.right)
        gaps = [abs(ball(a - b)) for a, b in zip(judgement.left, judgement.right, strict=True)] * 2
        for own, other, gap in zip(ours, map(lower, theirs), gaps, strict=True):
            if abs(ball(own - other)) > gap / 4 + (abs(ball(own)) + max(gaps)) * arb(2) ** -40:
                return False
    return True


def lift(value: Value) -> Any:
    value = settle(value)
    return Fraction(int(value.p), int(value.q)) if type(value) is fmpq else to_mpmath(mpmath, value)


def lower(value: Any) -> Value:
    return rational(value) if isinstance(value, Fraction | int) else from_mpmath(value)


def _float(x: Any) -> Any:
    return mpmath.mpf(x.numerator) / x.denominator if isinstance(x, Fraction | int) else x


def _mixed(rule: Callable[..., Any]) -> Callable[..., Any]:
    """Stay with fractions where possible, so that a tie is still a tie."""

    def apply(*arguments: Any) -> Any:
        exact = all(type(a) is Fraction for a in arguments)
        return rule(*arguments) if exact else rule(*map(_float, arguments))

    return apply


def _power(base: Any, exponent: Any) -> Any:
    if type(base) is type(exponent) is Fraction and exponent.denominator == 1:
        bits = base.numerator.bit_length() + base.denominator.bit_length()
        if bits * abs(exponent) <= MAX_EXACT_BITS:
            return base**exponent
    return mpmath.power(_float(base), _float(exponent))


def _slope(function: Callable[..., Any], position: int, order: int, *arguments: Any) -> Any:
    before, after = arguments[:position], arguments[position + 1 :]
    return mpmath.diff(lambda x: function(*before, x, *after), _float(arguments[position]), order)


def _square(size: int, entries: tuple[Any, ...]) -> Any:
    return mpmath.matrix(
        [list(map(_float, entries[k * size : (k + 1) * size])) for k in range(size)]
    )


def _guard(value: Any, *conditions: Any) -> Any:
    if any(condition is False for condition in conditions):
        raise Undefined
    return value


_EXACT: dict[str, Callable[..., Any]] = {
    **COMPARE,
    "add": operator.add,
    "mul": operator.mul,
    "neg": operator.neg,
    "div": operator.truediv,
    "abs": abs,
    "max": lambda *values: max(values),
    "min": lambda *values: min(values),
    "floor": lambda x: Fraction(math.floor(x) if type(x) is Fraction else int(mpmath.floor(x))),
    "ceil": lambda x: Fraction(math.ceil(x) if type(x) is Fraction else int(mpmath.ceil(x))),
    "mod": operator.mod,
    "gcd": lambda a, b: Fraction(math.gcd(int(a), int(b))),
    "is_integer": lambda x: x == int(x),
}
_AS_THEY_ARE: dict[str, Callable[..., Any]] = {
    "pow": _power,
    "guard": _guard,
    "holomorphic": lambda *_: True,
    "true": lambda: True,
    "false": lambda: False,
    "not": operator.not_,
    "indicator": lambda holds: Fraction(int(holds)),
}


class Mpmath(Arithmetic):
    """Floating point at mpmath's working precision. Nothing here is an enclosure."""

    def number(self, value: Fraction | int) -> Value:
        return Fraction(value)

    def integer(self, value: Value) -> int:
        return int(value)

    def compact(self, value: Value) -> Value:
        too_long = type(value) is Fraction and value.denominator.bit_length() > 2000
        return _float(value) if too_long else value

    def rule(self, op: str, value: Any, over_complexes: bool) -> Callable[..., Value]:
        if op in _EXACT:
            return _mixed(_EXACT[op])
        if op in _AS_THEY_ARE:
            return _AS_THEY_ARE[op]
        if op == "power":
            return lambda x: _power(x, Fraction(value))
        if op == "const":
            return lambda: +getattr(mpmath, "j" if value == "i" else value)
        if op == "slope_of":
            return partial(_slope, self.rule(value[0], None, over_complexes), *value[1:])
        if op == "entry":
            return lambda matrix: matrix[value]
        entry = FUNCTIONS.get(op) or MATRIX_OPERATIONS.get(op)
        if entry is None or entry.mpmath is None:
            raise Unsupported(op)
        function = in_library(mpmath, entry.mpmath)
        if op in MATRIX_OPERATIONS:
            return lambda *entries: function(_square(value, entries))
        return lambda *arguments: function(*map(_float, arguments))

    def integral(self, body: Body, low: Value, high: Value) -> Value:
        with mpmath.workprec(70):
            ends = mpmath.linspace(_float(low), _float(high), 3)
            value, error = mpmath.quad(lambda x: _float(body.at(x)), ends, error=True)
        if error > 1e-15 * abs(value):
            raise NoValue
        return value
