"""The error functions, and the normal distribution function."""

from __future__ import annotations

from fractions import Fraction
from math import prod
from operator import methodcaller
from typing import TYPE_CHECKING, Any

from flint import arb

from ..core import ONE, PI, Term, apply
from ..core.entries import (
    REAL_LINE,
    Function,
)
from ..kernel.expansions import with_remainder
from ..kernel.proof.algebra import Form
from ..kernel.proof.elementary import HALF, modulus
from ..kernel.proof.functions import bounded, unknown
from ..kernel.proof.signs import POSITIVE

if TYPE_CHECKING:
    from ..kernel.proof.case import Case


def _erf(case: Case, x: Form) -> Form:
    real, imaginary = x.parts()
    if (real or imaginary).leading < 0:
        return -_erf(case, -x)
    if not real:
        return case.i * unknown(case, "erfi", imaginary) if imaginary else case.zero
    result = unknown(case, "erf", x)
    return bounded(case, result, case.one, POSITIVE) if x.is_real else result


def _bell(exponent: Term) -> Term:
    return 2 * apply("exp", exponent) / apply("sqrt", PI)


def _erfc_at_infinity(length: int, x: Term) -> Term:
    tail = (prod(range(1, 2 * k, 2)) * (-2 * x**2) ** -k for k in range(length + 1))
    return apply("exp", -(x**2)) / (x * apply("sqrt", PI)) * with_remainder(tail)


def _entire(name: str, **rules: Any) -> Function:
    """Every library knows it by our name."""
    return Function(
        name,
        words=name,
        ball=methodcaller(name),
        cost=10,
        is_total=True,
        regular_on=REAL_LINE,
        sympy=name,
        mpmath=name,
        array=name,
        **rules,
    )


ENTRIES = [
    _entire(
        "erf",
        partials=lambda x: (_bell(-(x**2)),),
        is_symmetric=True,
        normal_form=_erf,
        at_infinity=lambda length, x: 1 - apply("erfc", x),
        reflection=lambda x: -apply("erf", -x),
        spread=lambda np, a, e, v: 1.13 * e,
    ),
    _entire(
        "erfc",
        partials=lambda x: (-_bell(-(x**2)),),
        normal_form=lambda c, x: 1 - _erf(c, x),
        at_infinity=_erfc_at_infinity,
        reflection=lambda x: 2 - apply("erfc", -x),
    ),
    _entire(
        "erfi",
        partials=lambda x: (_bell(x**2),),
        is_symmetric=True,
        normal_form=lambda c, x: -c.i * _erf(c, c.i * x),
    ),
    Function(
        "normal_cdf",
        title="the standard normal distribution function",
        symbol=r"\Phi(#1)",
        ball=lambda x: (-x / arb(2).sqrt()).erfc() / 2,
        is_total=True,
        partials=lambda x: (apply("exp", x**2 * Fraction(-1, 2)) / apply("sqrt", 2 * PI),),
        normal_form=lambda c, x: (1 + _erf(c, x * modulus(c, c.lift(HALF), HALF))) / 2,
        in_terms_of=lambda x: apply("erfc", -x / apply("sqrt", ONE + 1)) / 2,
        sympy=lambda sympy, x: (1 + sympy.erf(x / sympy.sqrt(2))) / 2,
        mpmath=lambda mp, x: mp.erfc(-x / mp.sqrt(2)) / 2,
        array="ndtr",
    ),
]
