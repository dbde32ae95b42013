"""Hypergeometric series, and the confluent, Whittaker, parabolic cylinder and Coulomb functions."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from math import prod
from typing import Any

from flint import acb, arb

from ...core import INFINITY, ONE, Term, apply
from ...core.entries import Function, always
from ...kernel.numbers import (
    Value,
    as_integer,
    is_nonnegative,
    settle,
)
from ...kernel.operations import is_no_pole, is_nonzero, off_negative_axis
from ._entries import (
    HALF,
    I,
    is_clear_of,
    is_off,
    is_off_negative_axis,
    is_pole,
    is_terminating,
    last_is_positive,
    pi,
    special,
)

_ORDERS = [(p, q) for q in range(4) for p in range(q + 2)] + [
    (2, 0),
    (3, 1),
    (5, 4),
    (6, 5),
    (7, 6),
]
_OTHER_FORMS = {(2, 1): "F(#1,#2;#3;#4)  F(#1,#2,#3,#4)", (1, 1): "M(#1,#2,#3)  M(#1;#2;#3)"}


def terminating(above: Sequence[Value], below: Sequence[Value], z: Value) -> Value:
    """The polynomial, which stops before it reaches a pole further on."""
    total = term = acb(1)
    for k in range(min(-as_integer(a) for a in map(acb, above) if is_terminating(a))):
        term *= prod(a + k for a in above) * z / (prod(b + k for b in below) * (k + 1))
        total += term
    return total


def _series(p: int, *arguments: Value) -> Value:
    above, below, z = arguments[:p], arguments[p:-1], arguments[-1]
    if any(map(is_terminating, above)):
        return terminating(above, below, z)
    if (p, len(below)) == (2, 1):
        return z.hypgeom_2f1(*above, *below)
    return z.hypgeom(list(above), list(below))


def _series_domain(p: int, *arguments: Value) -> bool:
    above, below, z = arguments[:p], arguments[p:-1], arguments[-1]
    lengths = [-as_integer(a) for a in above if is_terminating(a)]
    poles = [-as_integer(b) for b in below if is_pole(b)]
    if lengths:
        return all(min(lengths) <= pole for pole in poles)
    if poles or p > len(below) + 1:
        return False
    if p > len(below) and settle(z) == 1:
        return not is_nonnegative(acb(sum(above) - sum(below)).real)
    return p <= len(below) or is_off(z, 1, None)


def _hypergeometric(p: int, q: int) -> Function:
    above, below = range(1, p + 1), range(p + 1, p + q + 1)
    places = ";".join(",".join(f"#{k}" for k in part) or "-" for part in (above, below))
    return special(
        f"Hypergeometric{p}F{q}",
        " ".join([*(f"a{k}" for k in above), *(f"b{k - p}" for k in below), "z"]),
        "the hypergeometric function" if (p, q) == (2, 1) else "the hypergeometric series",
        f"{{}}_{p}F_{q}({places};#{p + q + 1})  {_OTHER_FORMS.get((p, q), '')}",
        partial(_series, p),
        lambda mp, *x: mp.hyper(x[:p], x[p:-1], x[-1], zeroprec=4 * mp.mp.prec),
        domain=partial(_series_domain, p),
        as_series=partial(_on_the_circle, p) if p > q > 1 else None,
        has_asymptotics=q == 1 and p <= 2,
        holomorphic=always
        if p <= q
        else lambda *x: any(map(is_terminating, x[:p])) or is_clear_of(x[-1], 1, None),
        partials=lambda *x: (*[None] * (p + q), _slope(f"Hypergeometric{p}F{q}", p, x)),
        sympy=lambda sympy, *x: sympy.hyper(x[:p], x[p:-1], x[-1]),
    )


def _on_the_circle(p: int, k: Term, *arguments: Term) -> Term | None:
    *parameters, z = arguments
    ends = any(a.op == "num" and a.value <= 0 and a.value.denominator == 1 for a in parameters[:p])
    if z.op != "num" or abs(z.value) != 1 or ends:
        return None
    above, below = (
        apply("mul", *(apply("rising", a, k) for a in part))
        for part in (parameters[:p], [*parameters[p:], ONE])
    )
    return apply("sum", above / below * z**k, k, 0, INFINITY)


def _slope(name: str, p: int, arguments: tuple[Term, ...]) -> Term:
    *parameters, z = arguments
    scale = apply("mul", 1, *parameters[:p]) / apply("mul", 1, *parameters[p:])
    return scale * apply(name, *(parameter + 1 for parameter in parameters), z)


def _regularized(mp: Any, above: list[Any], c: Any, z: Any) -> Any:
    return mp.hypercomb(lambda b: [([], [], [], [b], above, [b], z)], [c])


def _whittaker(is_m: bool, kappa: Value, mu: Value, z: Value) -> Value:
    confluent = z.hypgeom_1f1 if is_m else z.hypgeom_u
    return (-z / 2).exp() * z ** (HALF + mu) * confluent(HALF + mu - kappa, 1 + 2 * mu)


def _cylinder(a: Value, z: Value, even: Value, odd: Value) -> Value:
    """The solution of Weber's equation with this value and this slope at 0."""
    w = z * z / 2
    first, second = (w.hypgeom_1f1(a / 2 + k / 2 + 0.25, k + 0.5) for k in (0, 1))
    return (-w / 2).exp() * (even * first + odd * z * second)


def _cylinder_u(a: Value, z: Value) -> Value:
    scale = 2 ** (-a / 2 - 0.25)
    if z.real > 4:  # there the even and the odd part cancel
        return scale * (-z * z / 4).exp() * (z * z / 2).hypgeom_u(a / 2 + 0.25, HALF)
    even, odd = (a / 2 + 0.75).rgamma(), -arb(2).sqrt() * (a / 2 + 0.25).rgamma()
    return pi().sqrt() * scale * _cylinder(a, z, even, odd)


def _cylinder_v(a: Value, z: Value) -> Value:
    even, odd = (
        2 ** (a / 2 + 1 - s) * (s - a / 2).rgamma() * (s - a / 2).sin_pi() for s in (0.75, 0.25)
    )
    return _cylinder(a, z, even, odd)


def _coulomb_constant(order: Value, eta: Value) -> Value:
    moduli = sum((order + 1 + side * I * eta).lgamma() for side in (1, -1)) / 2
    return 2**order * (moduli - pi() * eta / 2).exp() * (2 * order + 2).rgamma()


_ABOVE_CUT: dict[str, Any] = {
    "has_asymptotics": True,
    "real": last_is_positive,
    "domain": is_off_negative_axis,
    "holomorphic": off_negative_axis,
}
_COULOMB: dict[str, Any] = {
    "domain": lambda order, eta, rho: is_nonnegative(order) and is_nonzero(rho),
    "real": last_is_positive,
    "holomorphic": lambda order, eta, rho: bool(abs(eta.imag) < 1) and off_negative_axis(rho),
}

ENTRIES = [
    *(_hypergeometric(p, q) for p, q in _ORDERS),
    special(
        "Hypergeometric2F1Regularized",
        "a b c z",
        "the hypergeometric function over Γ(c)",
        r"\mathbf{F}(#1,#2;#3;#4)  {}_2\mathbf{F}_1(#1,#2;#3;#4)",
        lambda a, b, c, z: z.hypgeom_2f1(a, b, c, regularized=True),
        lambda mp, a, b, c, z: _regularized(mp, [a, b], c, z),
        domain=lambda a, b, c, z: is_terminating(a) or is_terminating(b) or is_off(z, 1, None),
        holomorphic=lambda a, b, c, z: is_clear_of(z, 1, None),
    ),
    special(
        "Hypergeometric1F1Regularized",
        "a b z",
        "Kummer's function over Γ(b)",
        r"\mathbf{M}(#1,#2,#3)  {}_1\mathbf{F}_1(#1;#2;#3)",
        lambda a, b, z: z.hypgeom_1f1(a, b, regularized=True),
        lambda mp, a, b, z: _regularized(mp, [a], b, z),
    ),
    special(
        "Hypergeometric0F1Regularized",
        "b z",
        "the hypergeometric series over Γ(b)",
        r"{}_0\mathbf{F}_1(-;#1;#2)",
        lambda b, z: z.hypgeom_0f1(b, regularized=True),
        lambda mp, b, z: _regularized(mp, [], b, z),
    ),
    special(
        "HypergeometricU",
        "a b z",
        "Tricomi's confluent function",
        "U(#1,#2,#3)  U(#1;#2;#3)",
        lambda a, b, z: z.hypgeom_u(a, b),
        "hyperu",
        partials=lambda a, b, z: (None, None, -a * apply("HypergeometricU", a + 1, b + 1, z)),
        **_ABOVE_CUT,
    ),
    special(
        "WhittakerM",
        "kappa mu z",
        "Whittaker's function M",
        "M_{#1,#2}(#3)",
        partial(_whittaker, True),
        "whitm",
        has_asymptotics=True,
        real=last_is_positive,
        domain=lambda kappa, mu, z: is_nonzero(z) and is_no_pole(1 + 2 * mu),
        holomorphic=off_negative_axis,
    ),
    special(
        "WhittakerW",
        "kappa mu z",
        "Whittaker's function W",
        "W_{#1,#2}(#3)",
        partial(_whittaker, False),
        "whitw",
        **_ABOVE_CUT,
    ),
    special(
        "ParabolicCylinderU",
        "a z",
        "the parabolic cylinder function U",
        "U(#1,#2)",
        _cylinder_u,
        "pcfu",
        has_asymptotics=True,
    ),
    special(
        "ParabolicCylinderV",
        "a z",
        "the parabolic cylinder function V",
        "V(#1,#2)",
        _cylinder_v,
        "pcfv",
    ),
    special(
        "ParabolicCylinderD",
        "nu z",
        "Whittaker's parabolic cylinder function",
        "D_{#1}(#2)",
        lambda nu, z: _cylinder_u(-nu - HALF, z),
        "pcfd",
        has_asymptotics=True,
    ),
    special(
        "CoulombF",
        "l eta rho",
        "the regular Coulomb function",
        "F_{#1}(#2,#3)",
        lambda order, eta, rho: rho.coulomb_f(order, eta),
        "coulombf",
        **_COULOMB,
    ),
    special(
        "CoulombG",
        "l eta rho",
        "the irregular Coulomb function",
        "G_{#1}(#2,#3)",
        lambda order, eta, rho: rho.coulomb_g(order, eta),
        "coulombg",
        domain=lambda order, eta, rho: is_nonnegative(order) and is_off(rho, None, 0),
        holomorphic=_COULOMB["holomorphic"],
    ),
    special(
        "CoulombC",
        "l eta",
        "the normalising constant of the Coulomb functions",
        "?C_{#1}(#2)",
        _coulomb_constant,
        "coulombc",
        domain=lambda order, eta: is_nonnegative(order),
        holomorphic=lambda order, eta: bool(abs(eta.imag) < 1),
    ),
]
