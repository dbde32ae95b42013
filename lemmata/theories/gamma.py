"""The gamma function and its relatives, and Riemann's zeta function."""

from __future__ import annotations

import math
from fractions import Fraction
from functools import partial
from math import factorial
from typing import TYPE_CHECKING, Any

from flint import acb, arb, fmpq, fmpz

from ..core import ONE, PI, Term, apply
from ..core.entries import (
    POSITIVE_AXIS,
    Function,
    Interval,
)
from ..kernel.expansions import bernoulli, with_remainder
from ..kernel.numbers import (
    Value,
    as_integer,
    is_exact_integer,
    is_nonnegative,
)
from ..kernel.operations import (
    MAX_EXACT_FACTORS,
    is_moderate,
    is_no_pole,
    is_nonzero,
    is_real_power,
    off_negative_axis,
)
from ..kernel.proof.algebra import Form, GiveUp
from ..kernel.proof.elementary import HALF, modulus
from ..kernel.proof.functions import divide, unknown
from ..kernel.proof.signs import NEGATIVE, NONNEGATIVE, NONPOSITIVE, NULL, POSITIVE
from .trigonometry import sin

if TYPE_CHECKING:
    from ..kernel.proof.case import Case

MAX_SHIFT = 64


MAX_FACTORIAL = 1000


_gamma, _psi = partial(apply, "gamma"), partial(apply, "digamma")


def _exact_rising(x: Value, n: Value) -> Value | None:
    if not is_exact_integer(n) or not 0 <= n <= MAX_EXACT_FACTORS:
        return None
    if type(x) is not fmpq:
        return x.rising(int(n.p))
    product = fmpq(1)
    for k in range(int(n.p)):
        product = product * (x + k)
    return product


def _exact_binomial(n: Value, k: Value) -> Value | None:
    if not is_exact_integer(k):
        return None
    if is_exact_integer(n) and n >= 0:
        k = min(k, n - k)
    if k < 0:
        return fmpq(0)
    if is_exact_integer(n) and 0 <= n < 2**32 and k <= MAX_EXACT_FACTORS:
        return fmpq(fmpz.bin_uiui(int(n.p), int(k.p)))
    falling = _exact_rising(n - k + 1, k)
    return None if falling is None else falling / fmpz.fac_ui(int(k.p))


def _exact_gamma(x: Value) -> Value | None:
    if is_exact_integer(x) and x <= MAX_EXACT_FACTORS:
        return fmpq(fmpz.fac_ui(int(x.p) - 1))
    return None


def _exact_beta(a: Value, b: Value) -> Value | None:
    if not is_exact_integer(a) or not is_exact_integer(b) or a + b > MAX_EXACT_FACTORS:
        return None
    return (a + b) / (a * b * _exact_binomial(a + b, a))


def _gamma_density(s: Term, x: Term) -> Term:
    return x ** (s - 1) * apply("exp", -x)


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


def _mpmath_binomial(mp: Any, n: Any, k: Any) -> Any:
    if mp.isint(k) and abs(k) <= MAX_EXACT_FACTORS:
        k = int(mp.re(k))
        return mp.fprod((n - j) / (j + 1) for j in range(k)) if k >= 0 else mp.mpf(0)
    return mp.binomial(n, k)


def _stirling(length: int, x: Term) -> Term:
    tail = (bernoulli(k) / (k * (k - 1)) * x ** (1 - k) for k in range(2, length + 3, 2))
    exponent = (x - HALF) * apply("log", x) - x + with_remainder(tail)
    return apply("sqrt", 2 * PI) * apply("exp", exponent)


def _digamma_at_infinity(length: int, x: Term) -> Term:
    tail = (bernoulli(k) / k * x**-k for k in range(2, length + 3, 2))
    return apply("log", x) - 1 / (2 * x) - with_remainder(tail)


def _polygamma_at_infinity(length: int, order: Term, x: Term) -> Term | None:
    if order.op != "num" or order.value.denominator != 1 or order.value < 0:
        return None
    if not (n := int(order.value)):
        return _psi(x)
    tail = (
        bernoulli(k) * Fraction(factorial(k + n - 1), factorial(k)) * x ** (-k - n)
        for k in range(2, length + 3, 2)
    )
    head = factorial(n - 1) * x**-n + Fraction(factorial(n), 2) * x ** (-n - 1)
    return (1 if n % 2 else -1) * (head + with_remainder(tail))


ENTRIES = [
    Function(
        "gamma",
        title="the gamma function",
        symbol=r"\Gamma(#1)",
        ball=lambda x: x.gamma(),
        exact=_exact_gamma,
        domain=is_no_pole,
        cost=10,
        partials=lambda x: (_gamma(x) * _psi(x),),
        regular_on=POSITIVE_AXIS,
        normal_form=gamma,
        at_infinity=_stirling,
        recurrence=lambda x: _gamma(x + 1) / x,
        sympy="gamma",
        mpmath="gamma",
        array="gamma",
    ),
    Function(
        "rgamma",
        title="the reciprocal of the gamma function, 0 at its poles",
        words="rgamma",
        ball=lambda x: x.rgamma(),
        cost=10,
        is_total=True,
        is_symmetric=True,
        normal_form=reciprocal_gamma,
        in_terms_of=lambda x: 1 / _gamma(x),
        sympy=lambda sympy, x: 1 / sympy.gamma(x),
        mpmath="rgamma",
        array="rgamma",
    ),
    Function(
        "factorial",
        signature="scalar -> scalar",
        ball=lambda x: (x + 1).gamma(),
        exact=lambda x: _exact_gamma(x + 1),
        domain=lambda x: is_no_pole(x + 1),
        cost=10,
        partials=lambda x: (apply("factorial", x) * _psi(x + 1),),
        regular_on=Interval(0, is_closed=True),
        normal_form=lambda c, x: gamma(c, x + 1),
        in_terms_of=lambda x: _gamma(x + 1),
        sympy="factorial",
        mpmath="factorial",
    ),
    Function(
        "binomial",
        "n k",
        signature="scalar -> scalar",
        ball=lambda n, k: (n + 1).gamma() * (k + 1).rgamma() * (n - k + 1).rgamma(),
        exact=_exact_binomial,
        # Books disagree where both are negative integers.
        domain=lambda n, k: (is_exact_integer(k) and k >= 0) or is_no_pole(n + 1),
        cost=10,
        partials=lambda n, k: (
            apply("binomial", n, k) * (_psi(n + 1) - _psi(n - k + 1)),
            apply("binomial", n, k) * (_psi(n - k + 1) - _psi(k + 1)),
        ),
        normal_form=_binomial,
        in_terms_of=lambda n, k: _gamma(n + 1) / (_gamma(k + 1) * _gamma(n - k + 1)),
        sympy="binomial",
        mpmath=_mpmath_binomial,
        array="binom",
    ),
    Function(
        "rising",
        "x n",
        title="the Pochhammer symbol, or rising factorial",
        words="rf poch",
        notation=("(#1)_{#2}",),
        signature="scalar -> scalar",
        ball=lambda x, n: (x + n).gamma() * x.rgamma(),
        exact=_exact_rising,
        domain=lambda x, n: (is_exact_integer(n) and n >= 0) or is_no_pole(x + n),
        partials=lambda x, n: (
            apply("rising", x, n) * (_psi(x + n) - _psi(x)),
            apply("rising", x, n) * _psi(x + n),
        ),
        normal_form=_rising,
        in_terms_of=lambda x, n: _gamma(x + n) / _gamma(x),
        sympy="RisingFactorial",
        mpmath="rf",
        array="poch",
    ),
    Function(
        "beta",
        "a b",
        title="the beta function",
        symbol=r"\mathrm{B}(#1, #2)",
        ball=lambda a, b: a.gamma() * b.gamma() * (a + b).rgamma(),
        exact=_exact_beta,
        domain=lambda a, b: is_no_pole(a) and is_no_pole(b),
        cost=10,
        partials=lambda a, b: tuple(apply("beta", a, b) * (_psi(x) - _psi(a + b)) for x in (a, b)),
        normal_form=lambda c, a, b: gamma(c, a) * gamma(c, b) * reciprocal_gamma(c, a + b),
        in_terms_of=lambda a, b: _gamma(a) * _gamma(b) / _gamma(a + b),
        sympy="beta",
        mpmath="beta",
        array="beta",
    ),
    Function(
        "digamma",
        title="the digamma function",
        symbol=r"\psi(#1)",
        ball=lambda x: x.digamma(),
        domain=is_no_pole,
        cost=10,
        partials=lambda x: (apply("polygamma", ONE, x),),
        regular_on=POSITIVE_AXIS,
        is_symmetric=True,
        normal_form=_digamma,
        at_infinity=_digamma_at_infinity,
        recurrence=lambda x: _psi(x + 1) - 1 / x,
        sympy="digamma",
        mpmath="digamma",
        array="digamma",
    ),
    Function(
        "polygamma",
        "n x",
        ball=lambda n, x: acb(x).polygamma(acb(n)).real if type(x) is arb else x.polygamma(n),
        domain=lambda n, x: is_moderate(n, x) and as_integer(n) >= 0 and is_no_pole(x),
        cost=10,
        partials=lambda n, x: (None, apply("polygamma", n + 1, x)),
        regular_on=POSITIVE_AXIS,
        at_infinity=_polygamma_at_infinity,
        sympy="polygamma",
        mpmath=lambda mp, n, x: mp.psi(int(mp.re(n)), x),
        array="polygamma",
    ),
    Function(
        "gamma_lower",
        "s x",
        title="the lower incomplete gamma function",
        symbol=r"\gamma(#1, #2)",
        ball=lambda s, x: x.gamma_lower(s),
        domain=lambda s, x: is_moderate(s, x) and is_no_pole(s),
        real_domain=is_real_power,
        holomorphic=off_negative_axis,
        cost=60,
        partials=lambda s, x: (None, _gamma_density(s, x)),
        regular_on=POSITIVE_AXIS,
        sympy="lowergamma",
        mpmath=lambda mp, s, x: x**s / s * mp.hyp1f1(s, s + 1, -x),
    ),
    Function(
        "gamma_upper",
        "s x",
        title="the upper incomplete gamma function",
        symbol=r"\Gamma(#1, #2)",
        ball=lambda s, x: x.gamma_upper(s),
        domain=is_moderate,
        real_domain=lambda s, x: is_nonnegative(x) or (is_exact_integer(s) and s > 0),
        holomorphic=off_negative_axis,
        cost=60,
        partials=lambda s, x: (None, -_gamma_density(s, x)),
        regular_on=POSITIVE_AXIS,
        sympy="uppergamma",
        mpmath="gammainc",
    ),
    Function(
        "zeta",
        "s",
        title="Riemann's zeta function",
        symbol=r"\zeta(#1)",
        ball=lambda s: s.zeta(),
        domain=lambda s: is_moderate(s) and is_nonzero(s - 1),
        cost=10,
        is_symmetric=True,
        normal_form=_zeta,
        at_infinity=lambda length, s: with_remainder(
            apply("exp", -s * apply("log", ONE * k)) for k in range(1, length + 2)
        ),
        sympy="zeta",
        mpmath="zeta",
        array="zeta",
    ),
]
