"""The named functions, in terms of exponentials, logarithms, steps and a few atoms."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable
from fractions import Fraction
from typing import TYPE_CHECKING

from flint import fmpq

from ...terms import Term, apply
from . import elementary
from .algebra import Form, GiveUp, summands
from .elementary import HALF, arctan, argument, exp, indicator, modulus, parity
from .signs import ANY, NEGATIVE, NONNEGATIVE, NONPOSITIVE, NONZERO, NULL, POSITIVE, Signs

if TYPE_CHECKING:
    from .case import Case

MAX_SHIFT = 64
MAX_FACTORIAL = 1000
_REAL_ON_REALS = frozenset({"rgamma", "digamma", "zeta", "erf", "erfi"})
"""These are meromorphic too, so they commute with conjugation."""


def unknown(case: Case, op: str, *args: Form, value: Hashable = None) -> Form:
    """A function of which nothing more is used than that it is one."""
    if all(a.is_real for a in args) and (op in _REAL_ON_REALS or not case.is_complex):
        return case.atom(op, *args, value=value)
    if op in _REAL_ON_REALS and args[0].parts()[1].leading < 0:
        return unknown(case, op, args[0].conjugate()).conjugate()

    def part(name: str) -> Form:
        return case.atom(name, *args, value=(op, value), build=lambda *t: _part(name, op, t, value))

    return part("re") + case.i * part("im")


def _part(name: str, op: str, args: tuple[Term, ...], value: Hashable) -> Term:
    return apply(name, Term(op, args, value))


def divide(case: Case, top: Form, bottom: Form) -> Form:
    case.learn(bottom, NONZERO)
    return top / bottom


def log(case: Case, x: Form) -> Form:
    if not case.is_complex and x.is_real:
        case.learn(x, POSITIVE)
    result = elementary.log(case, x)
    for atom in result.atoms:
        product = atom.args[0].atom if atom.op == "log" else None
        if product and product.op == "prod":
            body, *scope = product.term.args
            weight, rest = result.split(atom)
            result = rest + weight * case.form(
                apply("sum", apply("log", apply("abs", body)), *scope)
            )
    if case.compares and case.sign(x) == POSITIVE:
        case.learn(x - 1 - result, NONNEGATIVE)
        case.learn(result - 1 + x.inverse(), NONNEGATIVE)
    return result


def _exp(case: Case, x: Form) -> Form:
    result = exp(case, x)
    if case.compares and x.is_real:
        case.learn(result - 1 - x, POSITIVE if case.is_nonzero(x) else NONNEGATIVE)
    return result


def _bounded(case: Case, value: Form, bound: Form, signs: Signs = NONNEGATIVE) -> Form:
    """Note that |value| is below the bound, if the claim is an inequality."""
    if case.compares and value.is_real:
        case.learn(bound - value, signs)
        case.learn(bound + value, signs)
    return value


def power(case: Case, base: Form, exponent: Form) -> Form:
    ratio = exponent.constant
    if not case.is_complex and ratio is not None and ratio.denominator > 1:
        if ratio.denominator % 2:
            return _real_root(case, base, ratio)
        case.learn(base, NONNEGATIVE)
    if not case.is_complex and ratio is None and base.is_real and base:
        if case.sign(base) == NEGATIVE:
            return _alternation(case, exponent) * power(case, -base, exponent)
        if case.sign(base) != POSITIVE and not exponent.is_integer:
            case.wish(base)
            return unknown(case, "pow", base, exponent)
    result = elementary.power(case, base, exponent)
    return unknown(case, "pow", base, exponent) if result is None else result


def _alternation(case: Case, exponent: Form) -> Form:
    """(-1) ** exponent over the reals, where it is defined only for integers."""
    whole = _integer_part(case, _real(exponent))
    rest = exponent - whole
    rest = -rest if rest.leading < 0 else rest
    if rest.atom:
        case.whole.add(rest.atom)
        case.progress += 1
    return exp(case, case.i * case.pi * whole) * (parity(case, rest) if rest else 1)


def _integer_part(case: Case, x: Form) -> Form:
    """Those summands that are known to be integers."""
    terms = (unit * c for c, unit in summands(x) if unit.atoms)
    return sum((term for term in terms if term.is_integer), case.lift(math.floor(x.offset)))


def _real_root(case: Case, base: Form, ratio: Fraction) -> Form:
    if not base.is_real:
        raise GiveUp
    case.learn(base, NONZERO if ratio < 0 else ANY)
    side = 1 - 2 * indicator(case, base, NEGATIVE) if ratio.numerator % 2 else case.one
    return side * modulus(case, base, ratio)


def sqrt(case: Case, x: Form) -> Form:
    return power(case, x, case.lift(HALF))


def _root(case: Case, x: Form, order: Form) -> Form:
    is_whole = order.constant is not None and order.is_integer
    if case.sign(x) <= NONNEGATIVE or (is_whole and not case.is_complex):
        return power(case, x, divide(case, case.one, order))
    return unknown(case, "root", x, order)


def _sign(case: Case, x: Form) -> Form:
    if x.is_real:
        return indicator(case, x, POSITIVE) - indicator(case, x, NEGATIVE)
    if case.is_nonzero(x):
        return x / modulus(case, x)
    case.wish(x)
    return unknown(case, "sign", x)


def _real(*forms: Form) -> Form:
    if not all(form.is_real for form in forms):
        raise GiveUp
    return forms[0]


def _extreme(case: Case, side: int, best: Form, *others: Form) -> Form:
    for other in others:
        best = (best + other + modulus(case, _real(best - other)) * side) / 2
    return best


def floor(case: Case, x: Form) -> Form:
    whole = _integer_part(case, _real(x))
    x -= whole
    if x.constant is not None:
        return whole + math.floor(x.constant)
    for guess in (0, -1, 1):
        if case.sign(x - guess) <= NONNEGATIVE and case.sign(x - guess - 1) == NEGATIVE:
            return whole + guess
    result = case.atom("floor", x, integer=True)
    case.learn(x - result, NONNEGATIVE)
    case.learn(x - result - 1, NEGATIVE)
    return whole + result


def _cosh(case: Case, x: Form) -> Form:
    return (exp(case, x) + exp(case, -x)) * HALF


def _sinh(case: Case, x: Form) -> Form:
    return (exp(case, x) - exp(case, -x)) * HALF


def _cos(case: Case, x: Form) -> Form:
    if not x.is_real:
        return _cosh(case, case.i * x)
    return _bounded(case, exp(case, case.i * x).parts()[0], case.one)


def _sin(case: Case, x: Form) -> Form:
    if not x.is_real:
        return -case.i * _sinh(case, case.i * x)
    return _below_identity(case, x, _bounded(case, exp(case, case.i * x).parts()[1], case.one))


def _below_identity(case: Case, x: Form, value: Form) -> Form:
    return _bounded(case, value, modulus(case, x)) if case.compares else value


def _asin(case: Case, x: Form) -> Form:
    return -case.i * elementary.log(case, case.i * x + sqrt(case, 1 - x * x))


def _atanh(case: Case, x: Form) -> Form:
    return (log(case, 1 + x) - log(case, 1 - x)) / 2


def _atan(case: Case, x: Form) -> Form:
    if not x.is_real:
        return -case.i * _atanh(case, case.i * x)
    result = _bounded(case, arctan(case, x), case.pi / 2, POSITIVE)
    case.learn(result, case.sign(x, 0))
    return _below_identity(case, x, result)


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
    result = _shifted_reciprocal_gamma(case, x)
    mirror = 1 - x
    seen = ("gamma", mirror - math.floor(mirror.offset)) in case.extremes
    if not x.is_integer and (seen or (not x.is_real and (x + x.conjugate()).is_integer)):
        product = result * _shifted_reciprocal_gamma(case, mirror)
        case.learn(product * case.pi - _sin(case, case.pi * x), NULL)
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


def _erf(case: Case, x: Form) -> Form:
    real, imaginary = x.parts()
    if (real or imaginary).leading < 0:
        return -_erf(case, -x)
    if not real:
        return case.i * unknown(case, "erfi", imaginary) if imaginary else case.zero
    result = unknown(case, "erf", x)
    return _bounded(case, result, case.one, POSITIVE) if x.is_real else result


RULES: dict[str, Callable[..., Form]] = {
    "add": lambda c, *parts: sum(parts, c.zero),
    "mul": lambda c, *parts: math.prod(parts, start=c.one),
    "neg": lambda c, x: -x,
    "div": divide,
    "pow": power,
    "sqrt": sqrt,
    "root": _root,
    "exp": _exp,
    "log": log,
    "abs": modulus,
    "sign": _sign,
    "max": lambda c, *parts: _extreme(c, 1, *parts),
    "min": lambda c, *parts: _extreme(c, -1, *parts),
    "floor": floor,
    "ceil": lambda c, x: -floor(c, -x),
    "mod": lambda c, x, m: x - m * floor(c, divide(c, x, m)),
    "re": lambda c, x: x.parts()[0],
    "im": lambda c, x: x.parts()[1],
    "conj": lambda c, x: x.conjugate(),
    "arg": lambda c, x: _bounded(c, argument(c, x), c.pi),
    "atan2": lambda c, y, x: argument(c, _real(x, y) + c.i * y),
    "sin": _sin,
    "cos": _cos,
    "tan": lambda c, x: divide(c, _sin(c, x), _cos(c, x)),
    "cot": lambda c, x: divide(c, _cos(c, x), _sin(c, x)),
    "sec": lambda c, x: divide(c, c.one, _cos(c, x)),
    "csc": lambda c, x: divide(c, c.one, _sin(c, x)),
    "sinh": _sinh,
    "cosh": _cosh,
    "tanh": lambda c, x: divide(c, _sinh(c, x), _cosh(c, x)),
    "coth": lambda c, x: divide(c, _cosh(c, x), _sinh(c, x)),
    "sech": lambda c, x: divide(c, c.one, _cosh(c, x)),
    "csch": lambda c, x: divide(c, c.one, _sinh(c, x)),
    "asin": _asin,
    "acos": lambda c, x: c.pi / 2 - _asin(c, x),
    "atan": _atan,
    "acot": lambda c, x: _atan(c, divide(c, c.one, x)),
    "asinh": lambda c, x: log(c, x + sqrt(c, x * x + 1)),
    "acosh": lambda c, x: log(c, x + sqrt(c, x + 1) * sqrt(c, x - 1)),
    "atanh": _atanh,
    "acoth": lambda c, x: _atanh(c, divide(c, c.one, x)),
    "gamma": gamma,
    "rgamma": reciprocal_gamma,
    "factorial": lambda c, x: gamma(c, x + 1),
    "binomial": _binomial,
    "rising": _rising,
    "beta": lambda c, a, b: gamma(c, a) * gamma(c, b) * reciprocal_gamma(c, a + b),
    "digamma": _digamma,
    "zeta": _zeta,
    "erf": _erf,
    "erfc": lambda c, x: 1 - _erf(c, x),
    "erfi": lambda c, x: -c.i * _erf(c, c.i * x),
    "normal_cdf": lambda c, x: (1 + _erf(c, x * modulus(c, c.lift(HALF), HALF))) / 2,
}
