"""Bessel's functions J and Y, and the modified ones I and K."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from ..core import ONE, PI, Term, apply
from ..core.entries import (
    POSITIVE_AXIS,
    Function,
)
from ..kernel.expansions import with_remainder
from ..kernel.numbers import (
    Value,
    ball,
    is_exact_integer,
    is_nonnegative,
    settle,
    sign,
)
from ..kernel.operations import (
    is_moderate_or_far,
    is_nonzero,
    is_real_power,
    off_negative_axis,
)
from ..kernel.proof.algebra import Form
from ..kernel.proof.elementary import HALF, exp
from ..kernel.proof.functions import sqrt, unknown
from .trigonometry import cos, cosh, sin, sinh

if TYPE_CHECKING:
    from ..kernel.proof.case import Case

MAX_BESSEL_SHIFT = 6


def _bessel_domain(order: Value, x: Value) -> bool:
    return is_moderate_or_far([order], x) and (
        is_exact_integer(order) or is_nonzero(x) or sign(ball(order).real) > 0
    )


def _bessel(op: str, case: Case, order: Form, x: Form) -> Form:
    """Orders 1/2 and -1/2 are elementary; the recurrence leads down to the two lowest orders."""
    if not case.is_nonzero(x):
        case.wish(x)
        return unknown(case, op, order, x)
    case.methods["Bessel rules"] = None
    upper, lower, up, down = _BESSEL[op]
    if order.constant in (HALF, -HALF):
        wave = (upper if order.constant == HALF else lower)(case, x)
        return wave * sqrt(case, x * 2 / case.pi) / x
    steps = math.floor(order.offset)
    lowest = -1 if (order - steps).constant == HALF else -case.greatest((op, order - steps), -steps)
    if not 2 <= steps - lowest <= MAX_BESSEL_SHIFT:
        return unknown(case, op, order, x)
    previous, before = (_bessel(op, case, order - k, x) for k in (1, 2))
    return previous * (order - 1) * (2 * up) / x + before * down


def _decay(case: Case, x: Form) -> Form:
    return exp(case, -x) * case.pi * HALF


_BESSEL: dict[str, tuple[Callable[..., Form], Callable[..., Form], int, int]] = {
    "besselj": (sin, cos, 1, -1),
    "bessely": (lambda c, x: -cos(c, x), sin, 1, -1),
    "besseli": (sinh, cosh, -1, 1),
    "besselk": (_decay, _decay, 1, 1),
}


def _at_zero(sign: int, length: int, order: Term, x: Term) -> Term:
    terms = [ONE]
    for k in range(1, length + 1):
        terms.append(terms[-1] * sign * x**2 / (4 * k * (order + k)))
    return (x / 2) ** order / apply("gamma", order + 1) * with_remainder(terms)


def _at_infinity(sign: int, length: int, order: Term, x: Term) -> Term:
    """Of K if the sign is 1, and of I if it is -1."""
    terms = [ONE]
    for k in range(1, length + 1):
        terms.append(terms[-1] * sign * (4 * order**2 - (2 * k - 1) ** 2) / (8 * k * x))
    scale = apply("sqrt", PI / (2 * x)) if sign > 0 else 1 / apply("sqrt", 2 * PI * x)
    return apply("exp", -sign * x) * scale * with_remainder(terms)


def _entry(letter: str, below: int, above: int, **rules: Any) -> Function:
    """Twice its derivative is `below` times the order before, plus `above` times the next."""
    name = f"bessel{letter.lower()}"
    return Function(
        name,
        "n x",
        title=f"the Bessel function {letter}",
        symbol=f"{letter}_{{#1}}(#2)",
        ball=lambda n, x: getattr(x, f"bessel_{letter.lower()}")(n),
        cost=60,
        oscillates=letter in "JY",
        partials=lambda n, x: (
            None,
            (below * apply(name, n - 1, x) + above * apply(name, n + 1, x)) / 2,
        ),
        regular_on=POSITIVE_AXIS,
        normal_form=partial(_bessel, name),
        sympy=name,
        mpmath=name,
        array=f"{letter.lower()}v",
        **rules,
    )


_FIRST_KIND: dict[str, Any] = {
    "domain": _bessel_domain,
    "real_domain": is_real_power,
    "holomorphic": lambda n, z: is_exact_integer(settle(n)) or off_negative_axis(z),
}
_SECOND_KIND: dict[str, Any] = {
    "domain": lambda n, x: is_moderate_or_far([n], x) and is_nonzero(x),
    "real_domain": lambda n, x: is_nonnegative(x),
    "holomorphic": off_negative_axis,
}
ENTRIES = [
    _entry("J", 1, -1, at_zero=partial(_at_zero, -1), **_FIRST_KIND),
    _entry(
        "I",
        1,
        1,
        at_zero=partial(_at_zero, 1),
        at_infinity=partial(_at_infinity, -1),
        **_FIRST_KIND,
    ),
    _entry("Y", 1, -1, **_SECOND_KIND),
    _entry("K", -1, -1, at_infinity=partial(_at_infinity, 1), **_SECOND_KIND),
]
