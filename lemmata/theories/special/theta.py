"""Theta, Weierstrass and modular functions."""

from __future__ import annotations

from typing import Any

from flint import acb

from ...core.entries import Function, Rule, always
from ...kernel.numbers import (
    Value,
    is_nonnegative,
)
from ...kernel.operations import is_nonzero, off_negative_axis
from ._entries import (
    I,
    last_is_positive,
    never,
    pi,
    special,
)


def _is_upper(*arguments: Value) -> bool:
    return not is_nonnegative(-acb(arguments[-1]).imag)


def _is_in_disc(*arguments: Value) -> bool:
    return not is_nonnegative(abs(arguments[-1]) - 1)


def _mpmath_theta(mp: Any, j: int, z: Any, tau: Any) -> Any:
    """mpmath takes the principal fourth root of the nome, where we take exp(iπτ/4)."""
    q = mp.expjpi(tau)
    return mp.jtheta(j, z, q) * (mp.expjpi(tau / 4) / mp.nthroot(q, 4) if j < 3 else 1)


def _thetas(j: int) -> list[Function]:
    def of_tau(z: Value, tau: Value) -> Value:
        return (z / pi()).modular_theta(tau)[j - 1]

    def of_nome(z: Value, q: Value) -> Value:
        return acb(j > 2) if q == 0 else of_tau(z, q.log() / (pi() * I))

    def forms(separator: str) -> str:
        return "  ".join(rf"{head}_{j}(#1{separator}#2)" for head in (r"\theta", r"\vartheta"))

    return [
        special(
            f"EllipticTheta{j}",
            "z q",
            f"Jacobi's theta function θ{j} of the nome q, with period 2π",
            forms(","),
            of_nome,
            lambda mp, z, q: mp.jtheta(j, z, q),
            main="z",
            domain=_is_in_disc,
            real=last_is_positive if j < 3 else always,
            holomorphic=lambda z, q: bool(abs(q) < 1) and (j > 2 or off_negative_axis(q)),
        ),
        special(
            f"EllipticTheta{j}Tau",
            "z tau",
            f"Jacobi's theta function θ{j} of τ, with period 2π",
            forms("|"),
            of_tau,
            lambda mp, z, tau: _mpmath_theta(mp, j, z, tau),
            main="z",
            **_UPPER,
        ),
    ]


def _lattice(first: Value, third: Value) -> tuple[Value, Value]:
    """The first period, and τ, from two half-periods."""
    tau = third / first
    return 2 * first, tau if tau.imag > 0 else -tau


def _weierstrass(
    name: str, title: str, notation: str, method: str, weight: int, mpmath: Rule
) -> Function:
    def value(z: Value, first: Value, third: Value) -> Value:
        period, tau = _lattice(first, third)
        return getattr(z / period, method)(tau) * period**weight

    def foreign(mp: Any, z: Any, first: Any, third: Any) -> Any:
        tau, scale = third / first, mp.pi / (2 * first)
        q = mp.expjpi(tau if mp.im(tau) > 0 else -tau)
        curvature = -mp.jtheta(1, 0, q, 3) / (3 * mp.jtheta(1, 0, q, 1))
        at = [mp.jtheta(1, scale * z, q, order) / mp.jtheta(1, 0, q, 1) for order in range(3)]
        return mpmath(mp, scale * z, curvature, *at) / scale**weight

    lattice = r"with #2=\omega_1, #3=\omega_3"
    return special(
        name,
        "z omega1 omega3",
        f"{title}, with half-periods ω₁ and ω₃",
        "  ".join(f"{form} {lattice}" for form in notation.split("  ")),
        value,
        foreign,
        main="z",
        **_LATTICE,
    )


def _invariant(index: int) -> Function:
    def value(first: Value, third: Value) -> Value:
        period, tau = _lattice(first, third)
        return tau.elliptic_invariants()[index - 2] / period ** (2 * index)

    def foreign(mp: Any, first: Any, third: Any) -> Any:
        tau = third / first
        a, b = (mp.jtheta(j, 0, mp.expjpi(tau if mp.im(tau) > 0 else -tau)) ** 4 for j in (2, 4))
        roots = [(mp.pi / first) ** 2 / 12 * x for x in (a + 2 * b, a - b, -2 * a - b)]
        return 2 * mp.fsum(e * e for e in roots) if index == 2 else 4 * mp.fprod(roots)

    return special(
        f"WeierstrassG{index}",
        "omega1 omega3",
        f"the lattice invariant g{index}",
        rf"g_{index} with #1=\omega_1, #2=\omega_3",
        value,
        foreign,
        **_LATTICE,
    )


_UPPER: dict[str, Any] = {"domain": _is_upper, "real": never, "complexes": "tau"}
_LATTICE: dict[str, Any] = {
    "domain": lambda *x: is_nonzero(x[-2]) and is_nonzero(acb(x[-1] / x[-2]).imag),
    "real": never,
    "complexes": "omega1 omega3",
}

ENTRIES = [
    *(entry for j in range(1, 5) for entry in _thetas(j)),
    special(
        "Nome",
        "tau",
        "the nome exp(iπτ)",
        r"q with #1=\tau",
        acb.exp_pi_i,
        "expjpi",
        cost=0,
        **_UPPER,
    ),
    _weierstrass(
        "WeierstrassP",
        "Weierstrass's ℘",
        r"\wp(#1)  \wp(#1|\mathbb{L})",
        "elliptic_p",
        -2,
        lambda mp, u, c, t, slope, bend: (slope / t) ** 2 - bend / t - c,
    ),
    _weierstrass(
        "WeierstrassZeta",
        "Weierstrass's ζ",
        r"\zeta(#1|\mathbb{L})",
        "elliptic_zeta",
        -1,
        lambda mp, u, c, t, slope, bend: c * u + slope / t,
    ),
    _weierstrass(
        "WeierstrassSigma",
        "Weierstrass's σ",
        r"\sigma(#1|\mathbb{L})",
        "elliptic_sigma",
        1,
        lambda mp, u, c, t, slope, bend: mp.exp(c * u * u / 2) * t,
    ),
    _invariant(2),
    _invariant(3),
    special(
        "DedekindEta",
        "tau",
        "Dedekind's eta function",
        r"?\eta(#1)",
        acb.modular_eta,
        "eta",
        **_UPPER,
    ),
    special(
        "ModularLambda",
        "tau",
        "the modular lambda function",
        r"?\lambda(#1)",
        acb.modular_lambda,
        lambda mp, tau: mp.mfrom(tau=tau),
        **_UPPER,
    ),
    special(
        "KleinJ",
        "tau",
        "Klein's invariant, with J(i) = 1",
        "?J(#1)",
        lambda tau: tau.modular_j() / 1728,
        "kleinj",
        **_UPPER,
    ),
]
