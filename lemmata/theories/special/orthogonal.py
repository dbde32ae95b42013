"""The classical orthogonal polynomials, and the Legendre and Ferrers functions."""

from __future__ import annotations

from math import comb, factorial
from typing import Any

from flint import acb, arb

from ...core.entries import Function, Rule, always
from ...kernel.numbers import (
    Value,
    as_integer,
    integer_power,
    is_exact_integer,
    is_nonnegative,
    settle,
)
from ...kernel.operations import is_no_pole
from ...kernel.proof.functions import unknown
from ._entries import (
    is_clear_of,
    is_off,
    never,
    pi,
    special,
    turn,
)
from .hypergeometric import terminating

_MAX_WRITTEN_OUT = 40


def _polynomial(
    name: str,
    parameters: str,
    title: str,
    notation: str,
    value: Rule,
    mpmath: Any,
    step: Rule | None = None,
    **rules: Any,
) -> Function:
    """`step(n, x, p, before, *parameters)` is the next polynomial after p, of degree n + 1."""

    def written_out(case: Any, degree: Any, *arguments: Any) -> Any:
        if step is None or degree.constant not in range(_MAX_WRITTEN_OUT):
            return unknown(case, name, degree, *arguments)
        before, current = case.zero, case.one
        for n in range(int(degree.constant)):
            before, current = current, step(n, arguments[-1], current, before, *arguments[:-1])
        return current

    return special(
        name,
        parameters,
        title,
        notation,
        value,
        mpmath,
        integers="n",
        cost=20,
        has_asymptotics=True,
        normal_form=written_out if step else None,
        **rules,
    )


def _jacobi(n: int, a: Value, b: Value, x: Value) -> Value:
    """Arb's formula has a false pole where a is a negative integer; the finite sum has none."""
    if (value := x.jacobi_p(n, a, b)).is_finite():
        return value
    terms = (
        comb(n, k)
        * (a + b + n + 1).rising(k)
        * (a + k + 1).rising(n - k)
        * integer_power((x - 1) / 2, k)
        for k in range(n + 1)
    )
    return sum(terms) / factorial(n)


def _mpmath_jacobi(mp: Any, n: Any, a: Any, b: Any, x: Any) -> Any:
    return mp.fsum(
        mp.ff(n + a, n - k)
        / mp.factorial(n - k)
        * mp.ff(n + b, k)
        / mp.factorial(k)
        * ((x - 1) / 2) ** k
        * ((x + 1) / 2) ** (n - k)
        for k in range(int(n) + 1)
    )


def _mpmath_gegenbauer(mp: Any, n: Any, a: Any, x: Any) -> Any:
    return mp.fsum(
        (-1) ** k
        * mp.rf(a, n - k)
        / mp.factorial(k)
        / mp.factorial(n - 2 * k)
        * (2 * x) ** (n - 2 * k)
        for k in range(int(n) // 2 + 1)
    )


def _laguerre(n: int, a: Value, x: Value) -> Value:
    return x.laguerre_l(n, a)


def _discrete(name: str, parameters: str, notation: str, series: Rule) -> Function:
    """`series(n, x, ...)` gives the upper and lower parameters and the argument of its sum."""
    return _polynomial(
        name,
        parameters,
        f"the {name[:-1]} polynomial",
        notation,
        lambda n, *x: terminating(*series(acb(n), *x)),
        lambda mp, *x: mp.hyper(*series(*x), zeroprec=4 * mp.mp.prec),
        main="x",
    )


def _legendre(name: str, title: str, notation: str, kind: str, type: int) -> Function:
    """Type 2 is Ferrers's, for -1 < x < 1. Type 3 has its cut along the real axis up to 1."""

    def is_regular(test: Rule, x: Value) -> bool:
        return bool(test(x, None, -1) and test(x, 1, None) if type == 2 else test(x, None, 1))

    return special(
        name,
        "nu mu x",
        title,
        notation,
        lambda nu, mu, x: getattr(x, f"legendre_{kind}")(nu, mu, type=type),
        lambda mp, nu, mu, x: getattr(mp, f"legen{kind}")(nu, mu, x, type=type),
        domain=lambda nu, mu, x: is_regular(is_off, x) and (kind == "p" or is_no_pole(nu + mu + 1)),
        real=(lambda nu, mu, x: is_exact_integer(mu)) if (kind, type) == ("q", 3) else always,
        has_asymptotics=True,
        holomorphic=lambda nu, mu, x: is_regular(is_clear_of, x),
    )


def _olver(nu: Value, mu: Value, x: Value) -> Value:
    return turn(-mu) * x.legendre_q(nu, mu, type=3) * (nu + mu + 1).rgamma()


ENTRIES = [
    _polynomial(
        "LegendreP",
        "n x",
        "the Legendre polynomial",
        "P_{#1}(#2)",
        lambda n, x: x.legendre_p(n),
        "legendre",
        lambda n, x, p, before: ((2 * n + 1) * x * p - n * before) / (n + 1),
        sympy="legendre",
    ),
    _polynomial(
        "ShiftedLegendreP",
        "n x",
        "the shifted Legendre polynomial",
        "P_{#1}^{*}(#2)",
        lambda n, x: (2 * x - 1).legendre_p(n),
        lambda mp, n, x: mp.legendre(n, 2 * x - 1),
    ),
    _polynomial(
        "ChebyshevT",
        "n x",
        "the Chebyshev polynomial of the first kind",
        "T_{#1}(#2)",
        lambda n, x: x.chebyshev_t(n),
        "chebyt",
        lambda n, x, p, before: (2 if n else 1) * x * p - before,
        sympy="chebyshevt",
    ),
    _polynomial(
        "ChebyshevU",
        "n x",
        "the Chebyshev polynomial of the second kind",
        "U_{#1}(#2)",
        lambda n, x: x.chebyshev_u(n),
        "chebyu",
        lambda n, x, p, before: 2 * x * p - before,
        sympy="chebyshevu",
    ),
    _polynomial(
        "ChebyshevV",
        "n x",
        "the Chebyshev polynomial of the third kind",
        "?V_{#1}(#2)  ?W_{#1}(#2)",
        lambda n, x: x.chebyshev_u(n) - x.chebyshev_u(n - 1),
        lambda mp, n, x: _mpmath_jacobi(mp, n, -0.5, 0.5, x) / mp.binomial(n - 0.5, n),
    ),
    _polynomial(
        "ChebyshevW",
        "n x",
        "the Chebyshev polynomial of the fourth kind",
        "?W_{#1}(#2)  ?V_{#1}(#2)",
        lambda n, x: x.chebyshev_u(n) + x.chebyshev_u(n - 1),
        lambda mp, n, x: _mpmath_jacobi(mp, n, 0.5, -0.5, x) / mp.binomial(n - 0.5, n),
    ),
    _polynomial(
        "ShiftedChebyshevT",
        "n x",
        "the shifted Chebyshev polynomial of the first kind",
        "T_{#1}^{*}(#2)",
        lambda n, x: (2 * x - 1).chebyshev_t(n),
        lambda mp, n, x: mp.chebyt(n, 2 * x - 1),
    ),
    _polynomial(
        "ShiftedChebyshevU",
        "n x",
        "the shifted Chebyshev polynomial of the second kind",
        "U_{#1}^{*}(#2)",
        lambda n, x: (2 * x - 1).chebyshev_u(n),
        lambda mp, n, x: mp.chebyu(n, 2 * x - 1),
    ),
    _polynomial(
        "GegenbauerC",
        "n lambda x",
        "the Gegenbauer polynomial",
        "C_{#1}^{(#2)}(#3)  C_{#1}^{#2}(#3)",
        lambda n, a, x: x.gegenbauer_c(n, a),
        _mpmath_gegenbauer,
        lambda n, x, p, before, a: (2 * (n + a) * x * p - (n + 2 * a - 1) * before) / (n + 1),
        sympy="gegenbauer",
    ),
    _polynomial(
        "JacobiP",
        "n alpha beta x",
        "the Jacobi polynomial",
        "P_{#1}^{(#2,#3)}(#4)",
        _jacobi,
        _mpmath_jacobi,
        sympy="jacobi",
    ),
    _polynomial(
        "LaguerreL",
        "n alpha x",
        "the Laguerre polynomial",
        "L_{#1}^{(#2)}(#3)  L_{#1}^{#2}(#3)  L_{#1}(#3) with #2=0",
        _laguerre,
        lambda mp, n, a, x: mp.fsum(
            mp.ff(n + a, n - k) / mp.factorial(n - k) * (-x) ** k / mp.factorial(k)
            for k in range(int(n) + 1)
        ),
        lambda n, x, p, before, a: ((2 * n + 1 + a - x) * p - (n + a) * before) / (n + 1),
        sympy="assoc_laguerre",
    ),
    _polynomial(
        "HermiteH",
        "n x",
        "the physicists' Hermite polynomial, with weight exp(-x²)",
        "H_{#1}(#2)",
        lambda n, x: x.hermite_h(n),
        "hermite",
        lambda n, x, p, before: 2 * x * p - 2 * n * before,
        sympy="hermite",
    ),
    _polynomial(
        "HermiteHe",
        "n x",
        "the probabilists' Hermite polynomial, with weight exp(-x²/2)",
        r"\mathrm{He}_{#1}(#2)  H_{#1}(#2)",
        lambda n, x: (x / arb(2).sqrt()).hermite_h(n) / arb(2).sqrt() ** n,
        lambda mp, n, x: mp.exp(x * x / 4) * mp.pcfd(n, x),
        lambda n, x, p, before: x * p - n * before,
        sympy="hermite_prob",
    ),
    _discrete("CharlierC", "n x a", "C_{#1}(#2;#3)", lambda n, x, a: ([-n, -x], [], -1 / a)),
    _discrete(
        "MeixnerM", "n x beta c", "M_{#1}(#2;#3,#4)", lambda n, x, b, c: ([-n, -x], [b], 1 - 1 / c)
    ),
    _discrete(
        "KrawtchoukK",
        "n x p N",
        "K_{#1}(#2;#3,#4)",
        lambda n, x, p, size: ([-n, -x], [-size], 1 / p),
    ),
    _discrete(
        "HahnQ",
        "n x alpha beta N",
        "Q_{#1}(#2;#3,#4,#5)",
        lambda n, x, a, b, size: ([-n, n + a + b + 1, -x], [a + 1, -size], 1),
    ),
    special(
        "LegendreFunctionP",
        "nu x",
        "Legendre's function of the first kind",
        r"P_{#1}(#2)  \mathsf{P}_{#1}(#2)",
        lambda nu, x: x.legendre_p(nu),
        lambda mp, nu, x: mp.hyp2f1(-nu, nu + 1, 1, (1 - x) / 2, zeroprec=4 * mp.mp.prec),
        domain=lambda nu, x: is_exact_integer(nu) or is_off(x, None, -1),
        has_asymptotics=True,
        holomorphic=lambda nu, x: is_exact_integer(settle(nu)) or is_clear_of(x, None, -1),
    ),
    _legendre(
        "AssociatedLegendreP",
        "the associated Legendre function P, cut along x ≤ 1",
        "P_{#1}^{#2}(#3)",
        "p",
        3,
    ),
    _legendre(
        "AssociatedLegendreQ",
        "the associated Legendre function Q, cut along x ≤ 1",
        "Q_{#1}^{#2}(#3)  Q_{#1}(#3) with #2=0",
        "q",
        3,
    ),
    _legendre(
        "FerrersP",
        "Ferrers's function P on -1 < x < 1, with the Condon-Shortley phase",
        r"\mathsf{P}_{#1}^{#2}(#3)  P_{#1}^{#2}(#3)",
        "p",
        2,
    ),
    _legendre(
        "FerrersQ",
        "Ferrers's function Q on -1 < x < 1",
        r"\mathsf{Q}_{#1}^{#2}(#3)  \mathsf{Q}_{#1}(#3) with #2=0"
        "  Q_{#1}^{#2}(#3)  Q_{#1}(#3) with #2=0",
        "q",
        2,
    ),
    special(
        "OlverQ",
        "nu mu x",
        "Olver's associated Legendre function",
        r"\boldsymbol{Q}_{#1}^{#2}(#3)  \boldsymbol{Q}_{#1}(#3) with #2=0",
        _olver,
        lambda mp, nu, mu, x: (
            mp.expjpi(-mu) * mp.legenq(nu, mu, x, type=3) * mp.rgamma(nu + mu + 1)
        ),
        domain=lambda nu, mu, x: is_off(x, None, 1),
        has_asymptotics=True,
        holomorphic=lambda nu, mu, x: is_clear_of(x, None, 1),
    ),
    special(
        "SphericalHarmonicY",
        "l m theta phi",
        "the spherical harmonic, with the Condon-Shortley phase",
        "Y_{#1,#2}(#3,#4)  Y_{#1}^{#2}(#3,#4)",
        lambda degree, m, theta, phi: acb.spherical_y(degree, as_integer(m), theta, phi),
        "spherharm",
        integers="l",
        domain=lambda degree, m, theta, phi: (
            abs(as_integer(m)) <= degree and is_nonnegative(theta) and is_nonnegative(pi() - theta)
        ),
        real=never,
    ),
]
