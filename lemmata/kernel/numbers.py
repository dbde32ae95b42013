"""Values and what is certain about them.

A value is an exact rational (`fmpq`), or a real or complex ball (`arb`, `acb`) that contains the
exact result. No predicate here guesses: where a ball is too wide it raises `Unknown`.
"""

from __future__ import annotations

from fractions import Fraction
from typing import Any

from flint import acb, arb, fmpq, fmpz

Value = Any

MAX_EXACT_BITS = 40_000
"""Larger rationals become balls."""
_LARGEST, _SMALLEST = arb(2) ** 2000, arb(2) ** -2000


class NoValue(Exception):
    """A term has no value that can be used at this point."""


class Undefined(NoValue):
    """The point is outside the term's domain."""


class Unknown(NoValue):
    """The balls are too wide to tell; more precision may help."""


class Unsupported(Exception):
    """The claim uses something that cannot be evaluated. The message says what."""


def rational(value: Fraction | int) -> Value:
    return fmpq(value.numerator, value.denominator)


def settle(x: Value) -> Value:
    """The same number in its simplest form: real if it is real, exact if it is exact."""
    if type(x) is fmpq:
        return x
    if not x.is_finite():
        raise Unknown
    if type(x) is acb:
        if not x.imag.is_zero():
            return x
        x = x.real
    if x.is_exact() and (x.is_zero() or _SMALLEST < abs(x) < _LARGEST):
        return x.fmpq()
    return x


def real(x: Value) -> Value:
    """A value that has to be real, as in a comparison."""
    if type(x) is acb:
        if not x.imag.is_zero():
            raise Undefined if x.imag != 0 else Unknown
        return x.real
    return x


def sign(x: Value) -> int:
    x = real(x)
    if x > 0:
        return 1
    if x < 0:
        return -1
    if x == 0:
        return 0
    raise Unknown


def is_zero(x: Value) -> bool:
    if x == 0:
        return True
    if x != 0:
        return False
    raise Unknown


def is_nonnegative(x: Value) -> bool:
    x = real(x)
    if x >= 0:
        return True
    if x < 0:
        return False
    raise Unknown


def is_integer(x: Value) -> bool:
    x = settle(x)
    if type(x) is fmpq:
        return bool(x.q == 1)
    if x.contains_integer():
        raise Unknown
    return False


def as_integer(x: Value) -> int:
    if not is_integer(x):
        raise Undefined
    return int(settle(x).p)


def is_exact_integer(x: Value) -> bool:
    return type(x) is fmpq and x.q == 1


def ball(x: Value) -> Value:
    return arb(x) if type(x) is fmpq else x


def integer_power(x: Value, n: int) -> Value:
    if n < 0:
        if is_zero(x):
            raise Undefined
        return settle(1 / integer_power(x, -n))
    if n == 0:
        return fmpq(1)
    if type(x) is fmpq:
        if x.height_bits() * n <= MAX_EXACT_BITS:
            return x**n
        x = arb(x)
    if n == 2:
        return x * x
    if n.bit_length() > 256:
        raise Unknown
    if 4 < n < 2**32 and not x.contains(0) and (result := x**n).is_finite():
        return result
    # Arb's own power is nan for a ball that contains zero.
    result = x
    for bit in bin(n)[3:]:
        result = result * result * x if bit == "1" else result * result
    return result


def exact_root(x: Value, n: int) -> Value | None:
    """The n-th root of a non-negative rational, if that is rational too."""
    if type(x) is not fmpq or n > 64:
        return None
    root = fmpq(x.p.root(n), x.q.root(n))
    return root if root**n == x else None


def floor(x: Value) -> Value:
    x = real(x)
    if type(x) is fmpq:
        return fmpq(x.floor())
    whole: fmpz | None = x.floor().unique_fmpz() if abs(x) < _LARGEST else None
    if whole is None:
        raise Unknown
    return fmpq(whole)
