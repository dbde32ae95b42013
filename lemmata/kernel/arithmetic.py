"""The rigorous number system that a `Program` runs on: every value encloses the exact one."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial, reduce
from typing import Any

from flint import acb, arb, ctx, fmpq

from ..core import MATRIX_OPERATIONS, RELATIONS
from ..core.records import record
from . import numbers
from .numbers import NoValue, Undefined, Unknown, Unsupported, Value, ball, real, sign
from .operations import OPERATIONS, evaluate
from .slopes import slope

MAX_INTEGRAND_CALLS = 4000
_INTEGRAL_BITS = 64


class NoEnclosure(Unknown):
    """An improper integral or a series: no precision gives a rigorous value."""


@record
class Body:
    """An integrand, or the term of a series."""

    at: Callable[[Value], Value]
    is_complex: bool
    is_nested: bool
    """It holds a further integral or series."""
    switches: Sequence[Callable[[Value], Value]]
    """Functions at whose zeros it may jump or bend."""
    phases: Sequence[Callable[[Value], Value]]
    """The arguments of its sines and cosines, and the imaginary parts of its exponents."""


def _divide(top: Value, bottom: Value) -> Value:
    if bottom == 0:
        raise Undefined
    quotient = top / bottom
    if type(quotient) is not fmpq and not quotient.is_finite():
        raise Unknown
    return quotient


def _guard(value: Value, *conditions: Value) -> Value:
    for condition in conditions:
        if condition is False:
            raise Undefined
    return value


def _larger(a: Value, b: Value) -> Value:
    a, b = real(a), real(b)
    if a >= b:
        return a
    return b if b >= a else ball(a).max(ball(b))


_CONSTANTS: dict[str, Callable[[], Value]] = {
    "pi": arb.pi,
    "e": arb.const_e,
    "euler": arb.const_euler,
    "i": lambda: acb(0, 1),
}
_NAN_OUTSIDE_DOMAIN = frozenset({"exp", "log", "sqrt", "sin", "cos", "atan", "tanh", "erf"})
"""For these, a finite result from Arb shows that the real ball was inside the domain."""
_PLAIN: dict[str, Callable[..., Value]] = {
    "add": operator.add,
    "mul": operator.mul,
    "neg": operator.neg,
    "div": _divide,
    "guard": _guard,
    "true": lambda: True,
    "false": lambda: False,
    "not": operator.not_,
    "indicator": lambda holds: fmpq(int(holds)),
}
_ORDERED: dict[str, Callable[..., Value]] = {
    "eq": lambda a, b: numbers.is_zero(a - b),
    "ne": lambda a, b: not numbers.is_zero(a - b),
    "le": lambda a, b: numbers.is_nonnegative(real(b) - real(a)),
    "ge": lambda a, b: numbers.is_nonnegative(real(a) - real(b)),
    "lt": lambda a, b: not numbers.is_nonnegative(real(a) - real(b)),
    "gt": lambda a, b: not numbers.is_nonnegative(real(b) - real(a)),
    "is_integer": numbers.is_integer,
    "max": lambda *values: reduce(_larger, values),
    "min": lambda *values: -reduce(_larger, map(operator.neg, values)),
}


class Arithmetic:
    def __init__(self) -> None:
        self.work = 0
        """How many times an integrand or a term of a series has been evaluated."""
        self.estimated = False
        """Set by a subclass whenever it returns a value that is not a true enclosure."""
        self._continuing = False
        """Arb's integrator is asking for the analytic continuation on a complex box."""
        self._rules: dict[tuple[str, Any, bool], Callable[..., Value]] = {}

    def number(self, value: Fraction | int) -> Value:
        return numbers.rational(value)

    def integer(self, value: Value) -> int:
        return numbers.as_integer(value)

    def compact(self, value: Value) -> Value:
        too_long = type(value) is fmpq and value.height_bits() > numbers.MAX_EXACT_BITS
        return arb(value) if too_long else value

    def rule(self, op: str, value: Any, over_complexes: bool) -> Callable[..., Value]:
        if op in _PLAIN:
            return _PLAIN[op]
        key = op, value, over_complexes
        if key not in self._rules:
            self._rules[key] = self._new_rule(*key)
        return self._rules[key]

    def _new_rule(self, op: str, value: Any, over_complexes: bool) -> Callable[..., Value]:
        if op == "power":
            return lambda x: numbers.integer_power(x, value)
        if op == "const" and value in _CONSTANTS:
            return _CONSTANTS[value]
        if op == "holomorphic":
            return partial(_is_holomorphic, value) if over_complexes else lambda *_: True
        if op == "slope_of":
            return partial(slope, value, over_complexes)
        if op == "entry":
            return lambda matrix: numbers.settle(matrix[value])
        if op in MATRIX_OPERATIONS and (on_entries := MATRIX_OPERATIONS[op].ball):
            plain: Callable[..., Value] | None = partial(on_entries, value)
            if plain and MATRIX_OPERATIONS[op].is_holomorphic:
                return plain
        elif op in _ORDERED:
            plain = _ORDERED[op]
        elif op in OPERATIONS:
            plain = None
        else:
            raise Unsupported(f"{'infinity' if op == 'const' else op} cannot be evaluated here")

        def rule(*arguments: Value) -> Value:
            if self._continuing and acb in map(type, arguments):
                return _continue(op, arguments, over_complexes)
            return plain(*arguments) if plain else evaluate(op, arguments, over_complexes)

        def direct(x: Value) -> Value:
            # Of these, only a root is ever exact at a fraction other than 0 and 1.
            is_inexact = type(x) is arb or (
                type(x) is fmpq and op != "sqrt" and x.height_bits() > 1
            )
            if is_inexact and (result := on_ball(ball(x))).is_finite():
                return result
            return rule(x)

        on_ball: Any = op in _NAN_OUTSIDE_DOMAIN and OPERATIONS[op].ball
        return direct if on_ball else rule

    def integral(self, body: Body, low: Value, high: Value) -> Value:
        if body.is_nested or self._continuing or float in (type(low), type(high)):
            raise NoEnclosure

        def integrand(z: Value, analytic: bool) -> Value:
            self.work += 1
            self._continuing = analytic
            try:
                return acb(body.at(z if analytic else z.real))
            except (NoValue, Unsupported):  # no exception may pass through Arb
                return acb("nan")
            finally:
                self._continuing = False

        low, high = acb(real(low)), acb(real(high))
        # At a singular end the integrator would spend its whole budget in vain.
        if not all(integrand(end + arb(0, 1e-30), False).is_finite() for end in (low, high)):
            raise NoEnclosure
        with ctx.workprec(max(_INTEGRAL_BITS, ctx.prec // 2)):
            value = acb.integral(integrand, low, high, eval_limit=MAX_INTEGRAND_CALLS)
        if not value.is_finite():
            raise NoEnclosure
        return value if body.is_complex else value.real

    def series(self, op: str, body: Body, low: int) -> Value:
        raise NoEnclosure


def _is_holomorphic(op: str, *arguments: Value) -> bool:
    test = OPERATIONS[op].holomorphic
    if test is None or not test(*map(acb, arguments)):
        raise Unknown
    return True


def _continue(op: str, arguments: tuple[Value, ...], over_complexes: bool) -> Value:
    """The continuation of a real operation to a box round the real axis, if it is holomorphic."""
    if op in OPERATIONS and OPERATIONS[op].holomorphic:
        _is_holomorphic(op, *arguments)
        return evaluate(op, list(arguments), True)
    if over_complexes:
        raise Unknown
    parts = [ball(a).real for a in arguments]
    if op in ("re", "conj"):
        return arguments[0]
    if op == "abs":
        return _strict_sign(parts[0]) * arguments[0]
    if op in ("max", "min") and len(parts) == 2:
        return arguments[(_strict_sign(parts[0] - parts[1]) > 0) != (op == "max")]
    if op in ("sign", "floor", "ceil"):
        return evaluate(op, parts, False)
    if op in RELATIONS:
        return _ORDERED[op](*parts)
    raise Unknown


def _strict_sign(x: Value) -> int:
    if sign(x) == 0:
        raise Unknown
    return sign(x)
