"""The exponential, sine and Fresnel integrals, and the incomplete gamma and beta ratios."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from math import factorial
from typing import Any

from flint import acb

from ...core import PI, Term, apply
from ...core.entries import REAL_LINE, Function
from ...kernel.numbers import (
    Value,
    integer_power,
    is_nonnegative,
)
from ...kernel.operations import is_no_pole, is_nonzero, off_negative_axis
from ._entries import (
    I,
    is_clear_of,
    is_off,
    is_off_negative_axis,
    last_is_nonzero,
    last_is_positive,
    never,
    pi,
    special,
)

_CUT: dict[str, Any] = {
    "real": last_is_positive,
    "domain": is_off_negative_axis,
    "holomorphic": off_negative_axis,
}


def _integral(
    name: str, title: str, word: str, integrand: Callable[[Term], Term], **rules: Any
) -> Function:
    """Arb and mpmath call it by its word in lower case."""
    method = word.lower()
    return special(
        name,
        "z",
        title,
        rf"\mathrm{{{word}}}(#1)",
        lambda z: getattr(z, method)(),
        method,
        partials=lambda z: (integrand(z),),
        sympy=word,
        has_asymptotics=True,
        **rules,
    )


def _over_z(op: str) -> Callable[[Term], Term]:
    return lambda z: apply(op, z) / z


def _sine_auxiliary(is_f: bool, z: Value) -> Value:
    first, second = ((side * I * z).exp() * (side * I * z).expint(1) for side in (-1, 1))
    if z.real > 0:
        return (first - second) / (2 * I) if is_f else (first + second) / 2
    ci, si = z.ci(), z.si() - pi() / 2
    return ci * z.sin() - si * z.cos() if is_f else -ci * z.cos() - si * z.sin()


def _fresnel_auxiliary(is_f: bool, sine: Any, cosine: Any, s: Any, c: Any) -> Any:
    """From the two Fresnel integrals, and the sine and cosine of π z² / 2."""
    return (0.5 - s) * cosine - (0.5 - c) * sine if is_f else (0.5 - c) * cosine + (0.5 - s) * sine


def _auxiliaries(letter: str) -> list[Function]:
    is_f, notation = letter == "f", rf"\mathrm{{{letter}}}(#1)"

    def mpmath(mp: Any, z: Any) -> Any:
        ci, si = mp.ci(z), mp.si(z) - mp.pi / 2
        return ci * mp.sin(z) - si * mp.cos(z) if is_f else -ci * mp.cos(z) - si * mp.sin(z)

    def of_fresnel(mp: Any, z: Any) -> Any:
        with mp.extraprec(int(10 * abs(mp.im(z * z)))):  # the two products cancel
            angle = z * z / 2
            return _fresnel_auxiliary(
                is_f, mp.sinpi(angle), mp.cospi(angle), mp.fresnels(z), mp.fresnelc(z)
            )

    return [
        special(
            f"SinIntegral{letter.upper()}",
            "z",
            f"the auxiliary function {letter} of the sine and cosine integrals",
            notation,
            partial(_sine_auxiliary, is_f),
            mpmath,
            **_CUT,
        ),
        special(
            f"Fresnel{letter.upper()}",
            "z",
            f"the auxiliary function {letter} of the Fresnel integrals",
            notation,
            lambda z: _fresnel_auxiliary(
                is_f, (z * z / 2).sin_pi(), (z * z / 2).cos_pi(), z.fresnel_s(), z.fresnel_c()
            ),
            of_fresnel,
        ),
    ]


def _voigt(letter: str, part: str) -> Function:
    def value(x: Value, t: Value) -> Value:
        z = (1 - I * x) / (2 * t.sqrt())
        return getattr((z * z).hypgeom_u(0.5, 0.5) / (2 * t.sqrt()), part)

    def mpmath(mp: Any, x: Any, t: Any) -> Any:
        z = (1 - mp.j * x) / (2 * mp.sqrt(t))
        return getattr(mp.sqrt(mp.pi / (4 * t)) * mp.exp(z * z) * mp.erfc(z), part)

    return special(
        f"Voigt{letter}",
        "x t",
        f"the Voigt function {letter}",
        rf"\mathsf{{{letter}}}(#1,#2)",
        value,
        mpmath,
        domain=lambda x, t: type(x) is not acb and not is_nonnegative(-t),
        holomorphic=None,
    )


def _incomplete_beta(regularized: int) -> dict[str, Any]:
    return {
        "value": lambda a, b, x: x.beta_lower(a, b, regularized),
        "mpmath": lambda mp, a, b, x: mp.betainc(a, b, 0, x, regularized=bool(regularized)),
        "domain": lambda a, b, x: (
            is_no_pole(a) and is_no_pole(b) and is_no_pole(a + b) and is_off(x, 1, None, but=1)
        ),
        "real": last_is_positive,
        "holomorphic": lambda a, b, x: off_negative_axis(x) and is_clear_of(x, 1, None),
    }


ENTRIES = [
    _integral(
        "ExpIntegralEi",
        "the exponential integral Ei",
        "Ei",
        _over_z("exp"),
        domain=last_is_nonzero,
        holomorphic=off_negative_axis,
    ),
    _integral(
        "LogIntegral",
        "the logarithmic integral",
        "li",
        lambda z: 1 / apply("log", z),
        real=last_is_positive,
        domain=lambda z: is_nonzero(z - 1),
        holomorphic=lambda z: is_clear_of(z, None, 1),
    ),
    _integral("SinIntegral", "the sine integral", "Si", _over_z("sin"), is_total=True),
    _integral("CosIntegral", "the cosine integral", "Ci", _over_z("cos"), **_CUT),
    _integral(
        "SinhIntegral", "the hyperbolic sine integral", "Shi", _over_z("sinh"), is_total=True
    ),
    _integral("CoshIntegral", "the hyperbolic cosine integral", "Chi", _over_z("cosh"), **_CUT),
    special(
        "ShiftedSinIntegral",
        "z",
        "the sine integral less π/2",
        r"\mathrm{si}(#1)",
        lambda z: z.si() - pi() / 2,
        lambda mp, z: mp.si(z) - mp.pi / 2,
    ),
    special(
        "ExpIntegralE",
        "p z",
        "the generalised exponential integral",
        "E_{#1}(#2)",
        lambda p, z: z.expint(p),
        "expint",
        partials=lambda p, z: (None, -apply("ExpIntegralE", p - 1, z)),
        sympy="expint",
        has_asymptotics=True,
        **_CUT,
    ),
    special(
        "ExpIntegralEin",
        "z",
        "the entire exponential integral",
        r"\mathrm{Ein}(#1)",
        lambda z: z * (-z).hypgeom([1, 1], [2, 2]),
        lambda mp, z: mp.e1(z) + mp.log(z) + mp.euler if z else z,
    ),
    special(
        "CosIntegralCin",
        "z",
        "the entire cosine integral",
        r"\mathrm{Cin}(#1)",
        lambda z: z * z / 4 * (-z * z / 4).hypgeom([1, 1], [2, 2, 1.5]),
        lambda mp, z: mp.log(z) + mp.euler - mp.ci(z) if z else z,
    ),
    special(
        "FresnelS",
        "z",
        "the Fresnel integral of sin(πt²/2)",
        "S(#1)",
        lambda z: z.fresnel_s(),
        "fresnels",
        is_total=True,
        regular_on=REAL_LINE,
        partials=lambda z: (apply("sin", PI * z**2 / 2),),
        sympy="fresnels",
        has_asymptotics=True,
    ),
    special(
        "FresnelC",
        "z",
        "the Fresnel integral of cos(πt²/2)",
        "C(#1)",
        lambda z: z.fresnel_c(),
        "fresnelc",
        is_total=True,
        regular_on=REAL_LINE,
        partials=lambda z: (apply("cos", PI * z**2 / 2),),
        sympy="fresnelc",
        has_asymptotics=True,
    ),
    *_auxiliaries("f"),
    *_auxiliaries("g"),
    special(
        "DawsonF",
        "z",
        "Dawson's integral",
        "?F(#1)",
        lambda z: z * (-z * z).hypgeom_1f1(1, 1.5),
        lambda mp, z: mp.sqrt(mp.pi) / 2 * mp.exp(-z * z) * mp.erfi(z),
        partials=lambda z: (1 - 2 * z * apply("DawsonF", z),),
    ),
    special(
        "FaddeevaW",
        "z",
        "Faddeeva's function",
        "?w(#1)",
        lambda z: (-z * z).exp() * (-I * z).erfc(),
        lambda mp, z: mp.exp(-z * z) * (1 + mp.j * mp.erfi(z)),
        real=never,
    ),
    special(
        "GammaRegularizedP",
        "a z",
        "the lower incomplete gamma function over Γ(a)",
        "?P(#1,#2)",
        lambda a, z: z.gamma_lower(a, regularized=1),
        lambda mp, a, z: z**a * mp.rgamma(a + 1) * mp.hyp1f1(a, a + 1, -z),
        real=last_is_positive,
        domain=lambda a, z: is_no_pole(a) and is_nonzero(z),
        holomorphic=off_negative_axis,
    ),
    special(
        "GammaRegularizedQ",
        "a z",
        "the upper incomplete gamma function over Γ(a)",
        "?Q(#1,#2)",
        lambda a, z: z.gamma_upper(a, regularized=1),
        lambda mp, a, z: mp.gammainc(a, z) * mp.rgamma(a),
        **_CUT,
    ),
    special(
        "GammaStar",
        "a z",
        "Tricomi's entire incomplete gamma function",
        r"\gamma^{*}(#1,#2)",
        lambda a, z: z.gamma_lower(a, regularized=2),
        lambda mp, a, z: z**-a if mp.mp.isnpint(a) else mp.rgamma(a + 1) * mp.hyp1f1(a, a + 1, -z),
    ),
    special(
        "BetaIncomplete",
        "a b x",
        "the incomplete beta function",
        r"\mathrm{B}_{#3}(#1,#2)  B_{#3}(#1,#2)  B(#3;#1,#2)",
        **_incomplete_beta(0),
    ),
    special(
        "BetaRegularized",
        "a b x",
        "the incomplete beta function over B(a, b)",
        "I_{#3}(#1,#2)",
        **_incomplete_beta(1),
    ),
    special(
        "MillsRatio",
        "x",
        "Mills's ratio of the error function",
        r"\mathsf{M}(#1)",
        lambda x: pi().sqrt() / 2 * (x * x).exp() * x.erfc(),
        lambda mp, x: (
            mp.hyperu(0.5, 0.5, x * x) / 2
            if mp.re(x) > 0
            else mp.sqrt(mp.pi) / 2 * mp.exp(x * x) * mp.erfc(x)
        ),
        has_asymptotics=True,
    ),
    _voigt("U", "real"),
    _voigt("V", "imag"),
    special(
        "TruncatedExp",
        "n z",
        "the exponential series up to the power n",
        "e_{#1}(#2)",
        lambda n, z: sum((integer_power(z, k) / factorial(k) for k in range(n + 1)), acb(0)),
        lambda mp, n, z: mp.exp(z) * mp.gammainc(n + 1, z, regularized=True),
        integers="n",
    ),
]
