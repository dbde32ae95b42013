"""Enclosures of the derivatives of a holomorphic function for which no formula is known."""

from __future__ import annotations

from math import comb, factorial

from flint import acb, arb, ctx, fmpq

from .numbers import NoValue, Unknown, Value, ball
from .operations import OPERATIONS, evaluate

_RADIUS_BITS = 12


def slope(which: tuple[str, int, int], over_complexes: bool, *arguments: Value) -> Value:
    """`which` is the function's name, the position of the variable, and the order.

    A difference quotient is a mean of the derivative over its nodes. Cauchy's estimate bounds how
    far the derivative varies between those and any point of the arguments' balls.
    """
    name, position, order = which
    centre = evaluate(name, arguments, over_complexes)
    radius, precision = arb(2) ** -_RADIUS_BITS, ctx.prec
    moving = [k for k, x in enumerate(arguments) if k == position or not _is_exact(x)]
    middle = [x if _is_exact(x) else x.mid() for x in arguments]
    spread = sum((acb(x).rad() for x in arguments if not _is_exact(x)), arb(0))
    box = acb(arb(0, 2 * radius), arb(0, 2 * radius))
    around = [x + box if k in moving else x for k, x in enumerate(middle)]
    is_holomorphic = OPERATIONS[name].holomorphic
    if not (spread < radius / 2 and is_holomorphic and is_holomorphic(*map(acb, around))):
        raise Unknown
    try:
        size = abs(ball(evaluate(name, around, True)))
    except NoValue:
        raise Unknown from None
    bits = precision + _RADIUS_BITS * (order + 1)
    step = fmpq(1, 2**bits)
    with ctx.workprec(precision + order * bits + 32):
        total = arb(0)
        for j in range(order + 1):
            node = [x + j * step if k == position else x for k, x in enumerate(middle)]
            total += (-1) ** (order - j) * comb(order, j) * evaluate(name, node, True)
    error = (spread + order * step) * factorial(order + 1) * size / radius ** (order + 1)
    blur = arb(0, error.upper())
    value = total / step**order + acb(blur, blur)
    is_real = acb not in map(type, (centre, *arguments)) and not over_complexes
    return value.real if is_real else value


def _is_exact(x: Value) -> bool:
    return type(x) is fmpq or bool(x.is_exact())
