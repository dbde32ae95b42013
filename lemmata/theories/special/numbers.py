"""Bernoulli, Euler and Stirling numbers and their kin, and the relatives of the zeta function."""

from __future__ import annotations

from fractions import Fraction
from math import comb, gcd
from typing import Any

from flint import acb, arb, fmpq, fmpz

from ...core import apply
from ...core.entries import Function, Rule
from ...kernel.numbers import (
    Value,
    as_integer,
    floor,
    is_nonnegative,
    settle,
)
from ...kernel.operations import is_nonzero, off_negative_axis
from ...kernel.proof.functions import unknown
from ._entries import (
    MAX_PARAMETER,
    is_clear_of,
    is_off,
    special,
)


def _counting(
    name: str, parameters: str, title: str, notation: str, value: Rule, mpmath: Any, **rules: Any
) -> Function:
    """Its arguments are all natural numbers, and its value is rational."""

    def constant(case: Any, *forms: Any) -> Any:
        if all(form.constant in range(MAX_PARAMETER) for form in forms):
            return case.lift(Fraction(str(value(*(int(form.constant) for form in forms)))))
        return unknown(case, name, *forms)

    return special(
        name,
        parameters,
        title,
        notation,
        lambda *n: fmpq(value(*n)),
        mpmath,
        integers=parameters,
        holomorphic=None,
        cost=10,
        normal_form=constant,
        **rules,
    )


def _arithmetic(name: str, title: str, notation: str, value: Rule, by_counting: Rule) -> Function:
    """mpmath has none of these, so the second opinion counts."""
    return special(
        name,
        "n",
        title,
        notation,
        lambda n: fmpq(value(fmpz(n))),
        lambda mp, n: mp.mpf(by_counting(int(n))),
        integers="n",
        domain=is_nonzero,
        holomorphic=None,
        cost=10,
    )


def _divisors(n: int) -> list[int]:
    return [d for d in range(1, n + 1) if n % d == 0]


def _by_inversion(n: int) -> int:
    return 1 if n == 1 else -sum(map(_by_inversion, _divisors(n)[:-1]))


def _euler_polynomial(n: int, x: Value) -> Value:
    return 2 * (x.bernoulli_poly(n + 1) - 2 ** (n + 1) * (x / 2).bernoulli_poly(n + 1)) / (n + 1)


def _periodic(name: str, letter: str, polynomial: Rule, foreign: str, sign: int) -> Function:
    """The polynomial on [0, 1), continued with period 1 or, if the sign is -1, antiperiod 1."""

    def value(n: int, x: Value) -> Value:
        whole = as_integer(floor(settle(x)))
        return sign ** (whole % 2) * polynomial(n, x - whole)

    return special(
        f"Periodic{name}{letter}",
        "n x",
        f"the periodic {name} function",
        rf"\tilde{{{letter}}}_{{#1}}(#2)",
        value,
        lambda mp, n, x: sign ** (mp.floor(x) % 2) * getattr(mp, foreign)(int(n), mp.frac(x)),
        integers="n",
        holomorphic=None,
        cost=10,
    )


ENTRIES = [
    Function(
        "EulerGamma",
        "",
        "Euler's constant",
        notation=(r"?\gamma",),
        ball=arb.const_euler,
        mpmath=lambda mp: +mp.euler,
    ),
    _counting(
        "BernoulliNumber",
        "n",
        "the Bernoulli number, with B₁ = -1/2",
        "?B_{#1}",
        fmpq.bernoulli,
        "bernoulli",
    ),
    _counting(
        "EulerNumber",
        "n",
        "the Euler number",
        "?E_{#1}",
        fmpz.euler_number,
        lambda mp, n: mp.eulernum(int(n)),
    ),
    _counting(
        "StirlingS1",
        "n k",
        "the signed Stirling number of the first kind",
        "?s(#1,#2)",
        fmpz.stirling_s1,
        "stirling1",
    ),
    _counting(
        "StirlingCycle",
        "n k",
        "the unsigned Stirling number of the first kind",
        r"\genfrac{[}{]}{0pt}{}{#1}{#2}  ?c(#1,#2)",
        lambda n, k: abs(fmpz.stirling_s1(n, k)),
        lambda mp, n, k: abs(mp.stirling1(n, k)),
    ),
    _counting(
        "StirlingS2",
        "n k",
        "the Stirling number of the second kind",
        r"S(#1,#2)  \genfrac{\{}{\}}{0pt}{}{#1}{#2}",
        fmpz.stirling_s2,
        "stirling2",
    ),
    _counting(
        "CatalanNumber",
        "n",
        "the Catalan number",
        "?C(#1)  ?C_{#1}",
        lambda n: comb(2 * n, n) // (n + 1),
        lambda mp, n: mp.binomial(2 * n, n) / (n + 1),
        sympy="catalan",
    ),
    _counting("BellNumber", "n", "the Bell number", "?B(#1)  ?B_{#1}", fmpz.bell_number, "bell"),
    _counting("HarmonicNumber", "n", "the harmonic number", "?H_{#1}", fmpq.harmonic, "harmonic"),
    special(
        "BernoulliB",
        "n x",
        "the Bernoulli polynomial",
        "B_{#1}(#2)",
        lambda n, x: x.bernoulli_poly(n),
        lambda mp, n, x: mp.bernpoly(int(n), x),
        integers="n",
        cost=10,
    ),
    special(
        "EulerE",
        "n x",
        "the Euler polynomial",
        "E_{#1}(#2)",
        _euler_polynomial,
        lambda mp, n, x: mp.eulerpoly(int(n), x),
        integers="n",
        cost=10,
    ),
    _periodic("Bernoulli", "B", lambda n, x: x.bernoulli_poly(n), "bernpoly", 1),
    _periodic("Euler", "E", _euler_polynomial, "eulerpoly", -1),
    special(
        "HurwitzZeta",
        "s a",
        "Hurwitz's zeta function",
        r"\zeta(#1,#2)",
        lambda s, a: s.zeta(a),
        lambda mp, s, a: mp.zeta(s, a),
        domain=lambda s, a: is_nonzero(s - 1) and is_off(a, None, 0),
        main="s",
        holomorphic=lambda s, a: off_negative_axis(a),
    ),
    special(
        "PolyLog",
        "s z",
        "the polylogarithm",
        r"\mathrm{Li}_{#1}(#2)",
        lambda s, z: z.polylog(s),
        "polylog",
        domain=lambda s, z: is_off(z, 1, None, but=1),
        holomorphic=lambda s, z: is_clear_of(z, 1, None),
        partials=lambda s, z: (None, apply("PolyLog", s - 1, z) / z),
        sympy="polylog",
    ),
    special(
        "LerchPhi",
        "z s a",
        "Lerch's transcendent",
        r"\Phi(#1,#2,#3)",
        lambda z, s, a: z.lerch_phi(s, a),
        "lerchphi",
        domain=lambda z, s, a: is_off(z, 1, None, but=1) and not is_nonnegative(-acb(a).real),
        holomorphic=lambda z, s, a: is_clear_of(z, 1, None) and bool(a.real > 0),
        cost=600,
        sympy="lerchphi",
        main="z",
    ),
    special("BarnesG", "z", "Barnes's G-function", "?G(#1)", lambda z: z.barnes_g(), "barnesg"),
    _arithmetic(
        "EulerPhi",
        "Euler's totient",
        r"?\phi(#1)  ?\varphi(#1)",
        fmpz.euler_phi,
        lambda n: sum(gcd(k, n) == 1 for k in range(n)),
    ),
    _arithmetic("MoebiusMu", "the Möbius function", r"?\mu(#1)", fmpz.moebius_mu, _by_inversion),
    _arithmetic(
        "DivisorCount",
        "the number of divisors",
        r"?d(#1)  ?\tau(#1)",
        lambda n: n.divisor_sigma(0),
        lambda n: len(_divisors(n)),
    ),
    _arithmetic(
        "DivisorSum",
        "the sum of the divisors",
        r"?\sigma(#1)",
        lambda n: n.divisor_sigma(1),
        lambda n: sum(_divisors(n)),
    ),
]
