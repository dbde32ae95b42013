"""The special functions: their recurrences, symmetries and exact values."""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction
from functools import partial
from typing import TYPE_CHECKING

from flint import fmpq

from ...core import Term
from .algebra import Form, GiveUp
from .elementary import HALF, exp, modulus
from .functions import bounded, cos, cosh, divide, sin, sinh, sqrt, unknown
from .signs import NEGATIVE, NONNEGATIVE, NONPOSITIVE, NULL, POSITIVE

if TYPE_CHECKING:
    from .case import Case

MAX_SHIFT = 64
MAX_FACTORIAL = 1000
MAX_BESSEL_SHIFT = 6


def rising(case: Case, x: Form, count: int) -> Form:
    if count > MAX_SHIFT and (x.atoms or count > MAX_FACTORIAL):
        raise GiveUp
    return math.prod((x + k for k in range(count)), start=case.one)


def _shift(case: Case, family: str, x: Form) -> int:
    """How many steps lie between x and the greatest argument that differs from it by an integer."""
    offset = math.floor(x.offset)
    return case.greatest((family, x - offset), offset) - offset


def reciprocal_gamma(case: Case, x: Form) -> Form:
    """1/Gamma is entire, so its recurrence and its reflection hold without exception."""
    if x.is_integer and case.sign(x) <= NONPOSITIVE:
        return case.zero
    if x.constant is not None and x.is_integer:
        return rising(case, case.one, int(x.constant) - 1).inverse()
    result, mirror = _shifted_reciprocal_gamma(case, x), 1 - x
    is_seen = ("gamma", mirror - math.floor(mirror.offset)) in case.extremes
    is_conjugate = not x.is_real and (x.parts()[0] * 2).is_integer
    if x.is_integer or not (is_seen or is_conjugate):
        return result
    other, product = _shifted_reciprocal_gamma(case, mirror), sin(case, case.pi * x) / case.pi
    if not is_conjugate and (x - x.offset).leading < 0 and case.is_nonzero(other):
        return product / other
    if is_conjugate or x.is_real:
        case.learn(result * other - product, NULL)
    return result


def _shifted_reciprocal_gamma(case: Case, x: Form) -> Form:
    count = _shift(case, "gamma", x)
    top = x + count
    if top.constant is not None and top.constant % 1 == HALF:
        steps = int(top.constant - HALF)
        scale = rising(case, min(top, case.lift(HALF), key=lambda f: f.leading), abs(steps))
        value = (scale.inverse() if steps > 0 else scale) * modulus(case, case.pi, -HALF)
    else:
        value = unknown(case, "rgamma", top)
        if case.sign(top) == POSITIVE:
            case.learn(value, POSITIVE)
        elif top.is_integer:
            case.learn(value, NONNEGATIVE)
    return rising(case, x, count) * value


def gamma(case: Case, x: Form) -> Form:
    if x.is_integer:
        case.learn(x, POSITIVE)
    return divide(case, case.one, reciprocal_gamma(case, x))


def _binomial(case: Case, n: Form, k: Form) -> Form:
    if k.is_integer and case.sign(k) == NEGATIVE:
        return case.zero
    if k.constant is not None and k.is_integer and k.constant <= MAX_SHIFT:
        return rising(case, n - k + 1, int(k.constant)) * reciprocal_gamma(case, k + 1)
    if case.sign(n + 1) == POSITIVE:
        below = reciprocal_gamma(case, k + 1) * reciprocal_gamma(case, n - k + 1)
        return gamma(case, n + 1) * below
    return unknown(case, "binomial", n, k)


def _rising(case: Case, x: Form, count: Form) -> Form:
    if count.constant is not None and count.is_integer and count.constant >= 0:
        return rising(case, x, int(count.constant))
    if case.sign(x + count) == POSITIVE:
        return gamma(case, x + count) * reciprocal_gamma(case, x)
    return unknown(case, "rising", x, count)


def _digamma(case: Case, x: Form) -> Form:
    if x.is_integer and x.constant is not None and 0 < x.constant <= MAX_SHIFT:
        harmonic = sum(Fraction(1, k) for k in range(1, int(x.constant)))
        return harmonic - case.leaf(Term("const", (), "euler"))
    count = _shift(case, "digamma", x)
    if count > MAX_SHIFT:
        raise GiveUp
    steps = sum(divide(case, case.one, x + k) for k in range(count))
    return unknown(case, "digamma", x + count) - steps


def _zeta(case: Case, s: Form) -> Form:
    if s.constant is not None and s.is_integer and abs(n := int(s.constant)) <= MAX_SHIFT:
        bernoulli = Fraction(str(fmpq.bernoulli(n if n >= 0 else 1 - n)))
        if n < 0:
            return case.lift(bernoulli / (n - 1))
        if n % 2 == 0:
            return (case.i * case.pi * 2) ** n * (-bernoulli / (2 * math.factorial(n)))
    return unknown(case, "zeta", s)


def _bessel(op: str, case: Case, order: Form, x: Form) -> Form:
    """Orders 1/2 and -1/2 are elementary; the recurrence leads down to the two lowest orders."""
    if not case.is_nonzero(x):
        case.wish(x)
        return unknown(case, op, order, x)
    case.methods["Bessel rules"] = None
    upper, lower, up, down = _BESSEL[op]
    if order.constant in (HALF, -HALF):
        wave = (upper if order.constant == HALF else lower)(case, x)
        return wave * sqrt(case, x * 2 / case.pi) / x
    steps = math.floor(order.offset)
    lowest = -1 if (order - steps).constant == HALF else -case.greatest((op, order - steps), -steps)
    if not 2 <= steps - lowest <= MAX_BESSEL_SHIFT:
        return unknown(case, op, order, x)
    previous, before = (_bessel(op, case, order - k, x) for k in (1, 2))
    return previous * (order - 1) * (2 * up) / x + before * down


def _decay(case: Case, x: Form) -> Form:
    return exp(case, -x) * case.pi * HALF


_BESSEL: dict[str, tuple[Callable[..., Form], Callable[..., Form], int, int]] = {
    "besselj": (sin, cos, 1, -1),
    "bessely": (lambda c, x: -cos(c, x), sin, 1, -1),
    "besseli": (sinh, cosh, -1, 1),
    "besselk": (_decay, _decay, 1, 1),
}


def _erf(case: Case, x: Form) -> Form:
    real, imaginary = x.parts()
    if (real or imaginary).leading < 0:
        return -_erf(case, -x)
    if not real:
        return case.i * unknown(case, "erfi", imaginary) if imaginary else case.zero
    result = unknown(case, "erf", x)
    return bounded(case, result, case.one, POSITIVE) if x.is_real else result


RULES: dict[str, Callable[..., Form]] = {
    "gamma": gamma,
    "rgamma": reciprocal_gamma,
    "factorial": lambda c, x: gamma(c, x + 1),
    "binomial": _binomial,
    "rising": _rising,
    "beta": lambda c, a, b: gamma(c, a) * gamma(c, b) * reciprocal_gamma(c, a + b),
    "digamma": _digamma,
    "zeta": _zeta,
    **{op: partial(_bessel, op) for op in _BESSEL},
    "erf": _erf,
    "erfc": lambda c, x: 1 - _erf(c, x),
    "erfi": lambda c, x: -c.i * _erf(c, c.i * x),
    "normal_cdf": lambda c, x: (1 + _erf(c, x * modulus(c, c.lift(HALF), HALF))) / 2,
}
