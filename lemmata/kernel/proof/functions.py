"""The rules of arithmetic, and the pieces from which the theories make those of functions."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable
from fractions import Fraction
from typing import TYPE_CHECKING

from ...core import FUNCTIONS, Term, apply
from . import elementary
from .algebra import Form, GiveUp, summands
from .elementary import HALF, exp, indicator, modulus, parity
from .signs import ANY, NEGATIVE, NONNEGATIVE, NONZERO, POSITIVE, Signs

if TYPE_CHECKING:
    from .case import Case


def unknown(case: Case, op: str, *args: Form, value: Hashable = None) -> Form:
    """A function of which nothing more is used than that it is one."""
    is_symmetric = op in FUNCTIONS and FUNCTIONS[op].is_symmetric
    if all(a.is_real for a in args) and (is_symmetric or not case.is_complex):
        return case.atom(op, *args, value=value)
    if is_symmetric and args[0].parts()[1].leading < 0:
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
    whole = _integer_part(case, require_real(exponent))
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


def require_real(*forms: Form) -> Form:
    if not all(form.is_real for form in forms):
        raise GiveUp
    return forms[0]


def _extreme(case: Case, side: int, best: Form, *others: Form) -> Form:
    for other in others:
        best = (best + other + modulus(case, require_real(best - other)) * side) / 2
    return best


def floor(case: Case, x: Form) -> Form:
    whole = _integer_part(case, require_real(x))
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


RULES: dict[str, Callable[..., Form]] = {
    "add": lambda c, *parts: sum(parts, c.zero),
    "mul": lambda c, *parts: math.prod(parts, start=c.one),
    "neg": lambda c, x: -x,
    "div": divide,
    "pow": power,
    "max": lambda c, *parts: _extreme(c, 1, *parts),
    "min": lambda c, *parts: _extreme(c, -1, *parts),
}
"""For arithmetic. A named function has its rule in its entry."""
