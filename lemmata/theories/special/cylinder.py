"""The relatives of Bessel's functions: Hankel, spherical, Airy, Kelvin, Struve and Lommel."""

from __future__ import annotations

from functools import partial
from typing import Any

from flint import acb, fmpq

from ...core import Term, apply
from ...core.entries import REAL_LINE, Function, Rule, always
from ...kernel.numbers import (
    Value,
    integer_power,
    is_exact_integer,
    is_nonnegative,
    real,
    settle,
)
from ...kernel.operations import is_no_pole, is_nonzero, is_real_power, off_negative_axis
from ._entries import (
    HALF,
    I,
    is_off,
    is_off_negative_axis,
    last_is_nonzero,
    last_is_positive,
    never,
    pi,
    special,
    turn,
)

_CUT: dict[str, Any] = {"domain": is_off_negative_axis, "holomorphic": off_negative_axis}
_KINDS: dict[str, tuple[Rule, str]] = {
    "J": (lambda nu, z: z.bessel_j(nu), "besselj"),
    "Y": (lambda nu, z: z.bessel_y(nu), "bessely"),
    "I": (lambda nu, z: z.bessel_i(nu), "besseli"),
    "K": (lambda nu, z: z.bessel_k(nu), "besselk"),
    "H1": (lambda nu, z: _hankel(1, nu, z), "hankel1"),
    "H2": (lambda nu, z: _hankel(-1, nu, z), "hankel2"),
}


def _hankel(side: int, nu: Value, z: Value) -> Value:
    if side * z.imag > 1:  # there J and Y cancel
        return 2 / (side * I * pi()) * turn(-side * nu / 2) * (-side * I * z).bessel_k(nu)
    return z.bessel_j(nu) + side * I * z.bessel_y(nu)


def _spherical(name: str, title: str, notation: str, kind: str, side: int = 1) -> Function:
    """A cylinder function of order `side` times n + 1/2, times the root of π / 2z."""
    cylinder, foreign = _KINDS[kind]

    def value(n: int, z: Value) -> Value:
        if kind in "JI" and side > 0:
            series = (z * z / (4 if kind == "I" else -4)).hypgeom_0f1(n + 1.5, regularized=True)
            return pi().sqrt() / 2 * integer_power(z / 2, n) * series
        return (pi() / 2).sqrt() / z.sqrt() * cylinder(side * (n + HALF), z)

    def mpmath(mp: Any, n: Any, z: Any) -> Any:
        order = side * (n + 0.5)
        return (
            mp.sqrt(mp.pi / 2) / mp.sqrt(z) * getattr(mp, foreign)(order, z)
            if z
            else mp.mpf(n == 0)
        )

    is_entire = kind in "JI" and side > 0
    return special(
        name,
        "n z",
        title,
        notation,
        value,
        mpmath,
        integers="n",
        domain=always if is_entire else last_is_nonzero,
        real=never if "H" in kind else always,
        has_asymptotics=True,
        oscillates=kind not in "IK",
    )


def _airy(letter: str) -> list[Function]:
    name, method = f"Airy{letter}i", f"airy_{letter.lower()}i"
    foreign = method.replace("_", "")
    return [
        special(
            name,
            "z",
            f"the Airy function {letter}i",
            rf"\mathrm{{{letter}i}}(#1)",
            lambda z: getattr(z, method)(),
            foreign,
            is_total=True,
            has_asymptotics=True,
            regular_on=REAL_LINE,
            partials=lambda z: (apply(f"{name}Prime", z),),
            sympy=foreign,
        ),
        special(
            f"{name}Prime",
            "z",
            f"the derivative of {letter}i",
            "",
            lambda z: getattr(z, method)(1),
            lambda mp, z: getattr(mp, foreign)(z, 1),
            is_total=True,
            has_asymptotics=True,
            regular_on=REAL_LINE,
            partials=lambda z: (z * apply(name, z),),
            sympy=f"{foreign}prime",
        ),
    ]


def _scorer(share: int, side: int, z: Value) -> Value:
    series = (z * z * z / 9).hypgeom([1], [fmpq(4, 3), fmpq(5, 3)])
    return share * z.airy_bi() / 3 + side * z * z * series / (2 * pi())


def _kelvin(word: str) -> Function:
    """The real or imaginary part of J, or of K, on a diagonal. Its arguments are real."""

    def value(nu: Value, x: Value) -> Value:
        if word[0] == "b":
            whole = (x * turn(0.75)).bessel_j(nu)
        else:
            whole = turn(-nu / 2) * (x * turn(0.25)).bessel_k(nu)
        return whole.real if word[2] == "r" else whole.imag

    def domain(nu: Value, x: Value) -> bool:
        is_entire = is_exact_integer(real(nu)) and word[0] == "b" and type(x) is not acb
        return is_entire or not is_nonnegative(-x)

    notation = rf"\mathrm{{{word}}}_{{#1}}(#2)  \mathrm{{{word}}}(#2) with #1=0"
    return special(
        f"Kelvin{word.title()}",
        "nu x",
        f"the Kelvin function {word}",
        notation,
        value,
        lambda mp, nu, x: mp.re(getattr(mp, word)(nu, x)),
        domain=domain,
        holomorphic=None,
        has_asymptotics=True,
        partials=partial(_kelvin_slope, word),
    )


def _kelvin_slope(word: str, nu: Term, x: Term) -> tuple[None, Term]:
    first, second = (f"Kelvin{word[:2].title()}{part}" for part in "ri")
    side = 1 if word[2] == "r" else -1
    turned = apply(second, nu + 1, x) + side * apply(first, nu + 1, x)
    return None, turned / apply("sqrt", 2) + nu * apply(f"Kelvin{word.title()}", nu, x) / x


def _struve(sign: int, nu: Value, z: Value) -> Value:
    series = (sign * z * z / 4).hypgeom([1], [1.5, nu + 1.5], regularized=True)
    return (z / 2) ** (nu + 1) * series


def _anger_parts(nu: Value, z: Value) -> tuple[Value, Value]:
    """The even and the odd series of which Anger's and Weber's functions are made."""
    even, odd = (
        (-z * z / 4).hypgeom([1], [s + nu / 2, s - nu / 2], regularized=True) for s in (1, 1.5)
    )
    return even, z / 2 * odd


def _anger(nu: Value, z: Value) -> Value:
    even, odd = _anger_parts(nu, z)
    return (nu / 2).cos_pi() * even + (nu / 2).sin_pi() * odd


def _weber(nu: Value, z: Value) -> Value:
    even, odd = _anger_parts(nu, z)
    return (nu / 2).sin_pi() * even - (nu / 2).cos_pi() * odd


def _lommel(mu: Value, nu: Value, z: Value) -> Value:
    series = (-z * z / 4).hypgeom([1], [(mu - nu + 3) / 2, (mu + nu + 3) / 2])
    return z ** (mu + 1) / ((mu + 1 - nu) * (mu + 1 + nu)) * series


def _second_lommel(mu: Value, nu: Value, z: Value) -> Value:
    scale = 2 ** (mu - 1) * ((mu + nu + 1) / 2).gamma() * ((mu - nu + 1) / 2).gamma()
    angle = (mu - nu) / 2
    waves = angle.sin_pi() * z.bessel_j(nu) - angle.cos_pi() * z.bessel_y(nu)
    return _lommel(mu, nu, z) + scale * waves


def _lommel_domain(mu: Value, nu: Value, z: Value) -> bool:
    return is_off(z, None, 0) and is_no_pole((mu + nu + 1) / 2) and is_no_pole((mu - nu + 1) / 2)


def _struve_domain(nu: Value, z: Value) -> bool:
    if is_nonzero(z):
        return is_exact_integer(nu) or is_off(z, None, 0)
    return not is_nonnegative(-acb(nu + 1).real)


def _modulus(
    name: str, parameters: str, title: str, notation: str, pair: Rule, theirs: Rule, **rules: Any
) -> Function:
    """The root of the sum of the squares of two solutions, on the real line."""

    def value(*arguments: Value) -> Value:
        return sum((part * part for part in pair(*arguments)), acb(0)).sqrt()

    def is_near_real_line(*arguments: Value) -> bool:
        return bool(sum(part * part for part in pair(*arguments)).real > 0)

    rules.setdefault("domain", lambda x: type(x) is not acb or is_near_real_line(x))
    return special(
        name,
        parameters,
        title,
        notation,
        value,
        lambda mp, *x: mp.sqrt(mp.fsum(part**2 for part in theirs(mp, *x))),
        holomorphic=is_near_real_line,
        **rules,
    )


_STRUVE: dict[str, Any] = {
    "real": is_real_power,
    "domain": _struve_domain,
    "holomorphic": lambda nu, z: is_exact_integer(settle(nu)) or off_negative_axis(z),
}

ENTRIES = [
    special(
        "HankelH1",
        "nu z",
        "the Hankel function of the first kind",
        "H_{#1}^{(1)}(#2)",
        *_KINDS["H1"],
        real=never,
        sympy="hankel1",
        has_asymptotics=True,
        oscillates=True,
        **_CUT,
    ),
    special(
        "HankelH2",
        "nu z",
        "the Hankel function of the second kind",
        "H_{#1}^{(2)}(#2)",
        *_KINDS["H2"],
        real=never,
        sympy="hankel2",
        has_asymptotics=True,
        oscillates=True,
        **_CUT,
    ),
    _spherical(
        "SphericalBesselJ",
        "the spherical Bessel function j",
        r"\mathsf{j}_{#1}(#2)  j_{#1}(#2)",
        "J",
    ),
    _spherical(
        "SphericalBesselY",
        "the spherical Bessel function y",
        r"\mathsf{y}_{#1}(#2)  ?y_{#1}(#2)",
        "Y",
    ),
    _spherical(
        "SphericalHankelH1",
        "the first spherical Hankel function",
        r"\mathsf{h}_{#1}^{(1)}(#2)  h_{#1}^{(1)}(#2)",
        "H1",
    ),
    _spherical(
        "SphericalHankelH2",
        "the second spherical Hankel function",
        r"\mathsf{h}_{#1}^{(2)}(#2)  h_{#1}^{(2)}(#2)",
        "H2",
    ),
    _spherical(
        "SphericalBesselI1",
        "the first modified spherical Bessel function",
        r"\mathsf{i}_{#1}^{(1)}(#2)",
        "I",
    ),
    _spherical(
        "SphericalBesselI2",
        "the second modified spherical Bessel function",
        r"\mathsf{i}_{#1}^{(2)}(#2)",
        "I",
        -1,
    ),
    _spherical(
        "SphericalBesselK",
        "the modified spherical Bessel function k, with the factor π/2",
        r"\mathsf{k}_{#1}(#2)",
        "K",
    ),
    *_airy("A"),
    *_airy("B"),
    special(
        "ScorerGi",
        "z",
        "Scorer's function Gi",
        r"\mathrm{Gi}(#1)",
        partial(_scorer, 1, -1),
        "scorergi",
    ),
    special(
        "ScorerHi",
        "z",
        "Scorer's function Hi",
        r"\mathrm{Hi}(#1)",
        partial(_scorer, 2, 1),
        "scorerhi",
    ),
    *map(_kelvin, ("ber", "bei", "ker", "kei")),
    special(
        "StruveH",
        "nu z",
        "the Struve function H",
        r"\mathbf{H}_{#1}(#2)",
        partial(_struve, -1),
        "struveh",
        **_STRUVE,
    ),
    special(
        "StruveL",
        "nu z",
        "the modified Struve function L",
        r"\mathbf{L}_{#1}(#2)",
        partial(_struve, 1),
        "struvel",
        **_STRUVE,
    ),
    special(
        "StruveK",
        "nu z",
        "the Struve function K = H - Y",
        r"\mathbf{K}_{#1}(#2)",
        lambda nu, z: _struve(-1, nu, z) - z.bessel_y(nu),
        lambda mp, nu, z: mp.struveh(nu, z) - mp.bessely(nu, z),
        real=last_is_positive,
        **_CUT,
    ),
    special(
        "StruveM",
        "nu z",
        "the modified Struve function M = L - I",
        r"\mathbf{M}_{#1}(#2)",
        lambda nu, z: _struve(1, nu, z) - z.bessel_i(nu),
        lambda mp, nu, z: mp.struvel(nu, z) - mp.besseli(nu, z),
        real=is_real_power,
        **_CUT,
    ),
    special("AngerJ", "nu z", "Anger's function", r"\mathbf{J}_{#1}(#2)", _anger, "angerj"),
    special("WeberE", "nu z", "Weber's function", r"\mathbf{E}_{#1}(#2)", _weber, "webere"),
    special(
        "AngerWeberA",
        "nu z",
        "the Anger-Weber function",
        r"\mathbf{A}_{#1}(#2)",
        lambda nu, z: (_anger(nu, z) - z.bessel_j(nu)) / nu.sin_pi(),
        lambda mp, nu, z: (mp.angerj(nu, z) - mp.besselj(nu, z)) / mp.sinpi(nu),
        real=last_is_positive,
        **_CUT,
    ),
    special(
        "LommelS1",
        "mu nu z",
        "Lommel's function s",
        "s_{#1,#2}(#3)",
        _lommel,
        "lommels1",
        real=last_is_positive,
        domain=_lommel_domain,
        holomorphic=off_negative_axis,
    ),
    special(
        "LommelS2",
        "mu nu z",
        "Lommel's function S",
        "S_{#1,#2}(#3)",
        _second_lommel,
        "lommels2",
        real=last_is_positive,
        domain=_lommel_domain,
        holomorphic=off_negative_axis,
    ),
    _modulus(
        "AiryModulusM",
        "x",
        "the modulus of Ai and Bi",
        "?M(#1)",
        lambda x: x.airy()[::2],
        lambda mp, x: (mp.airyai(x), mp.airybi(x)),
    ),
    _modulus(
        "AiryModulusN",
        "x",
        "the modulus of Ai' and Bi'",
        "?N(#1)",
        lambda x: x.airy()[1::2],
        lambda mp, x: (mp.airyai(x, 1), mp.airybi(x, 1)),
    ),
]
