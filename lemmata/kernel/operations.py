"""The value of a named function, from its entry, and the tests that entries state domains with.

The contract of `evaluate`: the result contains the function's value at every point of the
arguments, or `NoValue` is raised.
"""

from __future__ import annotations

from collections.abc import Sequence

from flint import acb, fmpq

from ..core import apply
from ..core.entries import Function, Interval, always
from ..core.vocabulary import Table
from .numbers import (
    Undefined,
    Unknown,
    Value,
    ball,
    exact_root,
    integer_power,
    is_exact_integer,
    is_integer,
    is_nonnegative,
    is_zero,
    settle,
    sign,
)

MAX_EXACT_FACTORS = 2000
MAX_SPECIAL_ARGUMENT = 10_000
"""Beyond this, one Bessel, zeta or incomplete gamma value can take minutes."""
_SMALL_PARAMETER, _FARTHEST = 30, 2**200


def evaluate(name: str, arguments: Sequence[Value], over_complexes: bool) -> Value:
    function = OPERATIONS[name]
    arguments = list(map(settle, arguments))
    interval = function.interval
    if function.domain is not always and not function.domain(*arguments):
        raise Undefined
    if interval and not interval.is_closed:
        for end in (interval.low, interval.high):
            if end is not None and is_zero(arguments[0] - end):
                raise Undefined
    is_real = acb not in map(type, arguments)
    if is_real and (interval or function.real_domain is not always):
        try:
            is_real = (
                _lies_in(interval, *arguments) if interval else function.real_domain(*arguments)
            )
        except Unknown:
            if not over_complexes:
                raise
            is_real = False
        if not is_real and not over_complexes:
            raise Undefined
    exact = function.exact(*arguments) if function.exact else None
    if exact is not None:
        return settle(exact)
    assert function.ball
    return settle(function.ball(*map(ball if is_real else acb, arguments)))


def _lies_in(interval: Interval, x: Value) -> bool:
    low, high, _ = interval
    return (low is None or is_nonnegative(x - low)) and (high is None or is_nonnegative(high - x))


def is_nonzero(x: Value) -> bool:
    return not is_zero(x)


def is_no_pole(x: Value) -> bool:
    """The gamma function has its poles at 0, -1, -2, ..."""
    return bool(ball(x).real > 0) or not is_integer(x) or sign(x) > 0


def _off_axis(z: Value) -> bool:
    return bool(z.imag != 0)


def off_negative_axis(*arguments: Value) -> bool:
    z = arguments[-1]
    return bool(z.real > 0) or _off_axis(z)


def off_outer_real_axis(z: Value) -> bool:
    return bool(abs(z.real) < 1) or _off_axis(z)


def off_outer_imaginary_axis(z: Value) -> bool:
    return bool(abs(z.imag) < 1 or z.real != 0)


def is_moderate_or_far(parameters: Sequence[Value], x: Value) -> bool:
    """With small parameters, Arb's asymptotic expansions are quick however large x is."""
    is_far = abs(x) < _FARTHEST and all(abs(a) < _SMALL_PARAMETER for a in parameters)
    return bool(is_far) or is_moderate(*parameters, x)


def is_moderate(*arguments: Value) -> bool:
    if not all(abs(a) < MAX_SPECIAL_ARGUMENT for a in arguments):
        raise Unknown
    return True


def _power_domain(base: Value, exponent: Value) -> bool:
    return (
        is_exact_integer(exponent)
        or is_nonzero(base)
        or is_zero(exponent)
        or sign(ball(exponent).real) > 0
    )


def _exact_power(base: Value, exponent: Value) -> Value | None:
    if is_exact_integer(exponent):
        return integer_power(base, int(exponent.p))
    if type(base) is not fmpq:
        return None
    if base in (0, 1):
        return base
    if base > 0 and type(exponent) is fmpq:
        root = exact_root(base, int(exponent.q))
        return None if root is None else integer_power(root, int(exponent.p))
    return None


def is_real_power(order: Value, x: Value) -> bool:
    """For a function that is x to the power of its order, times an entire one."""
    return is_exact_integer(order) or is_nonnegative(x)


_POWER = Function(
    "pow",
    "a b",
    ball=lambda a, b: a**b,
    exact=_exact_power,
    domain=_power_domain,
    real_domain=lambda a, b: is_exact_integer(b) or is_nonnegative(a) or is_integer(b),
    holomorphic=lambda a, b: is_exact_integer(settle(b)) or off_negative_axis(a),
    partials=lambda a, b: (b * a ** (b - 1), a**b * apply("log", a)),
)
OPERATIONS = Table(Function, _POWER)
"""The named functions, and the power, which has a syntax of its own."""
