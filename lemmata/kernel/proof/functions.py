"""Arithmetic and the elementary functions, in terms of exponentials, logarithms and steps."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable
from fractions import Fraction
from typing import TYPE_CHECKING

from ...core import Term, apply
from . import elementary
from .algebra import Form, GiveUp, summands
from .elementary import HALF, arctan, argument, exp, indicator, modulus, parity
from .signs import ANY, NEGATIVE, NONNEGATIVE, NONZERO, POSITIVE, Signs

if TYPE_CHECKING:
    from .case import Case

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


def bounded(case: Case, value: Form, bound: Form, signs: Signs = NONNEGATIVE) -> Form:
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


def cosh(case: Case, x: Form) -> Form:
    return (exp(case, x) + exp(case, -x)) * HALF


def sinh(case: Case, x: Form) -> Form:
    return (exp(case, x) - exp(case, -x)) * HALF


def cos(case: Case, x: Form) -> Form:
    if not x.is_real:
        return cosh(case, case.i * x)
    return bounded(case, exp(case, case.i * x).parts()[0], case.one)


def sin(case: Case, x: Form) -> Form:
    if not x.is_real:
        return -case.i * sinh(case, case.i * x)
    return _below_identity(case, x, bounded(case, exp(case, case.i * x).parts()[1], case.one))


def _below_identity(case: Case, x: Form, value: Form) -> Form:
    return bounded(case, value, modulus(case, x)) if case.compares else value


def _asin(case: Case, x: Form) -> Form:
    return -case.i * elementary.log(case, case.i * x + sqrt(case, 1 - x * x))


def _atanh(case: Case, x: Form) -> Form:
    return (log(case, 1 + x) - log(case, 1 - x)) / 2


def _atan(case: Case, x: Form) -> Form:
    if not x.is_real:
        return -case.i * _atanh(case, case.i * x)
    result = bounded(case, arctan(case, x), case.pi / 2, POSITIVE)
    case.learn(result, case.sign(x, 0))
    return _below_identity(case, x, result)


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
    "arg": lambda c, x: bounded(c, argument(c, x), c.pi),
    "atan2": lambda c, y, x: argument(c, _real(x, y) + c.i * y),
    "sin": sin,
    "cos": cos,
    "tan": lambda c, x: divide(c, sin(c, x), cos(c, x)),
    "cot": lambda c, x: divide(c, cos(c, x), sin(c, x)),
    "sec": lambda c, x: divide(c, c.one, cos(c, x)),
    "csc": lambda c, x: divide(c, c.one, sin(c, x)),
    "sinh": sinh,
    "cosh": cosh,
    "tanh": lambda c, x: divide(c, sinh(c, x), cosh(c, x)),
    "coth": lambda c, x: divide(c, cosh(c, x), sinh(c, x)),
    "sech": lambda c, x: divide(c, c.one, cosh(c, x)),
    "csch": lambda c, x: divide(c, c.one, sinh(c, x)),
    "asin": _asin,
    "acos": lambda c, x: c.pi / 2 - _asin(c, x),
    "atan": _atan,
    "acot": lambda c, x: _atan(c, divide(c, c.one, x)),
    "asinh": lambda c, x: log(c, x + sqrt(c, x * x + 1)),
    "acosh": lambda c, x: log(c, x + sqrt(c, x + 1) * sqrt(c, x - 1)),
    "atanh": _atanh,
    "acoth": lambda c, x: _atanh(c, divide(c, c.one, x)),
}
