"""Exponentials, logarithms and roots, and the functions that jump or bend."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from flint import acb, arb, fmpq, fmpz

from ..core import apply
from ..core.entries import (
    POSITIVE_AXIS,
    REAL_LINE,
    Function,
    Interval,
)
from ..kernel import numbers
from ..kernel.numbers import (
    Value,
    as_integer,
    exact_root,
    is_exact_integer,
    is_integer,
    is_nonnegative,
    real,
    sign,
)
from ..kernel.operations import (
    evaluate,
    is_nonzero,
    off_negative_axis,
)
from ..kernel.proof.algebra import Form
from ..kernel.proof.elementary import HALF, argument, exp, indicator, modulus
from ..kernel.proof.functions import bounded, divide, floor, log, power, require_real, sqrt, unknown
from ..kernel.proof.signs import NEGATIVE, NONNEGATIVE, POSITIVE

if TYPE_CHECKING:
    from ..kernel.proof.case import Case


def _odd_root(x: Value, n: Value) -> Value | None:
    if type(x) is acb or not is_exact_integer(n) or n.p % 2 == 0:
        return None
    return sign(x) * evaluate("pow", [abs(x), 1 / n], False)


def _root(x: Value, n: Value) -> Value | None:
    odd = _odd_root(x, n)
    return evaluate("pow", [x, 1 / n], True) if odd is None else odd


def _argument(z: Value) -> Value:
    return acb(z).arg()


def _sign(x: Value) -> Value:
    return x / abs(x) if type(x) is acb else fmpq(sign(x))


def _absolute(x: Value) -> Value:
    return abs(x).nonnegative_part() if type(x) is not fmpq else abs(x)


def _exp_form(case: Case, x: Form) -> Form:
    result = exp(case, x)
    if case.compares and x.is_real:
        case.learn(result - 1 - x, POSITIVE if case.is_nonzero(x) else NONNEGATIVE)
    return result


def _root_form(case: Case, x: Form, order: Form) -> Form:
    is_whole = order.constant is not None and order.is_integer
    if case.sign(x) <= NONNEGATIVE or (is_whole and not case.is_complex):
        return power(case, x, divide(case, case.one, order))
    return unknown(case, "root", x, order)


def _sign_form(case: Case, x: Form) -> Form:
    if x.is_real:
        return indicator(case, x, POSITIVE) - indicator(case, x, NEGATIVE)
    if case.is_nonzero(x):
        return x / modulus(case, x)
    case.wish(x)
    return unknown(case, "sign", x)


ENTRIES = [
    Function(
        "exp",
        words="exp",
        ball=lambda x: x.exp(),
        is_total=True,
        partials=lambda x: (apply("exp", x),),
        normal_form=_exp_form,
        sympy="exp",
        mpmath="exp",
        array="exp",
        spread=lambda np, a, e, v: abs(v) * np.expm1(e),
    ),
    # A logarithm to a base is a quotient.
    Function(
        "log",
        words="log ln Log",
        ball=lambda x: x.log(),
        interval=POSITIVE_AXIS,
        holomorphic=off_negative_axis,
        partials=lambda x: (1 / x,),
        normal_form=log,
        sympy="log",
        mpmath="log",
        array="log",
        spread=lambda np, a, e, v: e / np.maximum(abs(a) - e, 0),
    ),
    Function(
        "sqrt",
        words="sqrt",
        ball=lambda x: x.sqrt(),
        exact=lambda x: exact_root(x, 2) if type(x) is fmpq and x >= 0 else None,
        interval=Interval(0, is_closed=True),
        holomorphic=off_negative_axis,
        partials=lambda x: (1 / (2 * apply("sqrt", x)),),
        normal_form=sqrt,
        in_terms_of=lambda x: x**HALF,
        sympy="sqrt",
        mpmath="sqrt",
        array="sqrt",
        spread=lambda np, a, e, v: np.fmin(e / abs(v), np.sqrt(e)),
    ),
    Function(
        "root",
        "x n",
        exact=_root,
        domain=lambda x, n: is_nonzero(n),
        real_domain=lambda x, n: is_nonnegative(x) or (is_integer(n) and as_integer(n) % 2 == 1),
        holomorphic=lambda x, n: off_negative_axis(x),
        partials=lambda x, n: (apply("root", x, n) / (n * x), None),
        normal_form=_root_form,
        sympy="real_root",
        mpmath=lambda mp, x, n: (
            mp.sign(x) * abs(x) ** (1 / n)
            if mp.im(x) == mp.im(n) == 0 and mp.re(n) % 2 == 1
            else x ** (1 / n)
        ),
    ),
    # These are not holomorphic. `kernel/calculus.py` knows where they have a real derivative.
    Function(
        "abs",
        words="abs",
        exact=_absolute,
        holomorphic=None,
        is_total=True,
        normal_form=modulus,
        sympy="Abs",
        mpmath="fabs",
        array="abs",
    ),
    Function(
        "sign",
        words="sign sgn Sign",
        exact=_sign,
        holomorphic=None,
        is_total=True,
        normal_form=_sign_form,
        sympy="sign",
        mpmath="sign",
        array="sign",
    ),
    Function(
        "floor",
        words="floor",
        exact=numbers.floor,
        interval=REAL_LINE,
        holomorphic=None,
        normal_form=floor,
        sympy="floor",
        mpmath="floor",
        array="floor",
    ),
    Function(
        "ceil",
        words="ceil",
        exact=lambda x: -numbers.floor(-x),
        interval=REAL_LINE,
        holomorphic=None,
        normal_form=lambda c, x: -floor(c, -x),
        in_terms_of=lambda x: -apply("floor", -x),
        sympy="ceiling",
        mpmath="ceil",
        array="ceil",
    ),
    Function(
        "mod",
        "a m",
        signature="scalar -> scalar",
        exact=lambda a, m: a - m * numbers.floor(real(a) / real(m)),
        domain=lambda a, m: is_nonzero(m),
        holomorphic=None,
        normal_form=lambda c, x, m: x - m * floor(c, divide(c, x, m)),
        in_terms_of=lambda a, m: a - m * apply("floor", a / m),
        sympy="Mod",
        mpmath="fmod",
        array="mod",
    ),
    Function(
        "gcd",
        "a b",
        words="gcd",
        signature="scalar -> scalar",
        exact=lambda a, b: fmpq(fmpz(as_integer(a)).gcd(as_integer(b))),
        holomorphic=None,
        sympy="gcd",
        mpmath=lambda mp, a, b: math.gcd(int(a), int(b)),
    ),
    Function(
        "re",
        words="Re",
        exact=lambda z: z.real if type(z) is acb else z,
        holomorphic=None,
        is_total=True,
        normal_form=lambda c, x: x.parts()[0],
        sympy="re",
        mpmath="re",
        array="real",
    ),
    Function(
        "im",
        words="Im",
        exact=lambda z: z.imag if type(z) is acb else fmpq(0),
        holomorphic=None,
        is_total=True,
        normal_form=lambda c, x: x.parts()[1],
        sympy="im",
        mpmath="im",
        array="imag",
    ),
    Function(
        "conj",
        words="conj",
        exact=lambda z: z.conjugate() if type(z) is acb else z,
        holomorphic=None,
        is_total=True,
        normal_form=lambda c, x: x.conjugate(),
        sympy="conjugate",
        mpmath="conj",
        array="conj",
    ),
    Function(
        "arg",
        words="arg Arg ph",
        exact=_argument,
        domain=is_nonzero,
        holomorphic=None,
        normal_form=lambda c, x: bounded(c, argument(c, x), c.pi),
        sympy="arg",
        mpmath="arg",
        array="angle",
    ),
    Function(
        "atan2",
        "y x",
        words="atan2 arctan2",
        exact=lambda y, x: _argument(acb(x, y)),
        domain=lambda y, x: is_nonzero(acb(real(x), real(y))),
        holomorphic=None,
        partials=lambda y, x: (x / (x**2 + y**2), -y / (x**2 + y**2)),
        normal_form=lambda c, y, x: argument(c, require_real(x, y) + c.i * y),
        sympy="atan2",
        mpmath="atan2",
        array="arctan2",
    ),
    Function(
        "lambertw",
        title="Lambert's function, on its principal branch",
        words="LambertW",
        ball=lambda x: x.lambertw(),
        real_domain=lambda x: is_nonnegative(x + arb(-1).exp()),
        holomorphic=lambda z: off_negative_axis(z + arb(-1).exp()),
        partials=lambda x: (1 / (x + apply("exp", apply("lambertw", x))),),
        regular_on=Interval(0, is_closed=True),
        sympy="LambertW",
        mpmath="lambertw",
    ),
]
