"""Identities and classical expansions that reduce a function to simpler ones.

Each is a term in the placeholders X and Y, for the function's first and second argument. An
expansion keeps about `length` terms and ends in its remainder.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import cache
from math import factorial, prod

from flint import fmpq

from ...core import ONE, PI, Term, apply, num, sym
from ...kernel.matrices import dot
from .coefficients import NoExpansion

X, Y = sym("#x"), sym("#y")
HALF = Fraction(1, 2)
_MAX_MATRIX = 5


def _exp(x: Term) -> Term:
    return apply("exp", x)


def _log(x: Term) -> Term:
    return apply("log", x)


def _sqrt(x: Term) -> Term:
    return apply("sqrt", x)


def _gamma(x: Term) -> Term:
    return apply("gamma", x)


IDENTITIES: dict[str, Term] = {
    "sqrt": X**HALF,
    "tan": apply("sin", X) / apply("cos", X),
    "cot": apply("cos", X) / apply("sin", X),
    "sec": 1 / apply("cos", X),
    "csc": 1 / apply("sin", X),
    "asin": apply("atan", X / _sqrt(1 - X**2)),
    "acos": PI / 2 - apply("asin", X),
    "acot": apply("atan", 1 / X),
    "sinh": (_exp(X) - _exp(-X)) / 2,
    "cosh": (_exp(X) + _exp(-X)) / 2,
    "tanh": 1 - 2 / (_exp(2 * X) + 1),
    "coth": 1 + 2 / (_exp(2 * X) - 1),
    "sech": 1 / apply("cosh", X),
    "csch": 1 / apply("sinh", X),
    "asinh": _log(X + _sqrt(X**2 + 1)),
    "acosh": _log(X + _sqrt(X**2 - 1)),
    "atanh": _log((1 + X) / (1 - X)) / 2,
    "acoth": _log((X + 1) / (X - 1)) / 2,
    "normal_cdf": apply("erfc", -X / _sqrt(ONE + 1)) / 2,
    "factorial": _gamma(X + 1),
    "binomial": _gamma(X + 1) / (_gamma(Y + 1) * _gamma(X - Y + 1)),
    "rising": _gamma(X + Y) / _gamma(X),
    "beta": _gamma(X) * _gamma(Y) / _gamma(X + Y),
    "ceil": -apply("floor", -X),
    "mod": X - Y * apply("floor", X / Y),
}

# One step to the right, for an argument at or beyond the poles.
RECURRENCES: dict[str, Term] = {
    "gamma": _gamma(X + 1) / X,
    "digamma": apply("digamma", X + 1) - 1 / X,
}


def bernoulli(n: int) -> Fraction:
    number = fmpq.bernoulli(n)
    return Fraction(int(number.p), int(number.q))


def _with_remainder(terms: Iterable[Term]) -> Term:
    *kept, last = terms
    return apply("add", *kept, apply("big_o", last))


def at_plus_infinity(op: str, length: int) -> Term | None:
    evens = range(2, length + 3, 2)
    if op == "gamma":
        stirling = _with_remainder(bernoulli(k) / (k * (k - 1)) * X ** (1 - k) for k in evens)
        return _sqrt(2 * PI) * _exp((X - HALF) * _log(X) - X + stirling)
    if op == "digamma":
        return _log(X) - 1 / (2 * X) - _with_remainder(bernoulli(k) / k * X**-k for k in evens)
    if op == "erfc":
        tail = (prod(range(1, 2 * k, 2)) * (-2 * X**2) ** -k for k in range(length + 1))
        return _exp(-(X**2)) / (X * _sqrt(PI)) * _with_remainder(tail)
    if op == "zeta":
        return _with_remainder(_exp(-X * _log(ONE * k)) for k in range(1, length + 2))
    return {"erf": 1 - apply("erfc", X), "atan": PI / 2 - apply("atan", 1 / X)}.get(op)


def at_minus_infinity(op: str) -> Term | None:
    if op == "erfc":
        return 2 - apply(op, -X)
    return -apply(op, -X) if op in ("erf", "atan") else None


def polygamma_at_infinity(order: int, length: int) -> Term:
    """For an order of at least 1."""
    tail = (
        bernoulli(k) * Fraction(factorial(k + order - 1), factorial(k)) * Y ** (-k - order)
        for k in range(2, length + 3, 2)
    )
    head = factorial(order - 1) * Y**-order + Fraction(factorial(order), 2) * Y ** (-order - 1)
    return (1 if order % 2 else -1) * (head + _with_remainder(tail))


def bessel_at_zero(op: str, length: int) -> Term:
    """J and I, of order X > -1."""
    sign = -1 if op == "besselj" else 1
    terms = [ONE]
    for k in range(1, length + 1):
        terms.append(terms[-1] * sign * Y**2 / (4 * k * (X + k)))
    return (Y / 2) ** X / _gamma(X + 1) * _with_remainder(terms)


def bessel_at_infinity(op: str, length: int) -> Term:
    """I and K, of order X."""
    sign = -1 if op == "besseli" else 1
    terms = [ONE]
    for k in range(1, length + 1):
        terms.append(terms[-1] * sign * (4 * X**2 - (2 * k - 1) ** 2) / (8 * k * Y))
    front = _exp(Y) / _sqrt(2 * PI * Y) if op == "besseli" else _exp(-Y) * _sqrt(PI / (2 * Y))
    return front * _with_remainder(terms)


def by_cofactors(term: Term) -> Term:
    """A ground determinant, or an entry of a ground inverse, in plain arithmetic."""
    source = term if term.op == "det" else term.args[0]
    size = source.value
    if source.op not in ("det", "inverse") or not isinstance(size, int) or size > _MAX_MATRIX:
        raise NoExpansion("this operation on a matrix that moves")

    @cache
    def minor(rows: tuple[int, ...], columns: tuple[int, ...]) -> Term:
        parts = (
            (-1) ** k * source.args[rows[0] * size + j] * minor(rows[1:], _without(columns, j))
            for k, j in enumerate(columns)
        )
        return apply("add", *parts) if rows else ONE

    every = tuple(range(size))
    if term.op == "det":
        return minor(every, every)
    i, j = term.value
    cofactor = minor(_without(every, j), _without(every, i))
    return (-cofactor if (i + j) % 2 else cofactor) / minor(every, every)


def exponential_entry(term: Term, length: int, vanishes: Callable[[Term], bool]) -> Term:
    """An entry of the exponential of a ground matrix whose entries all vanish."""
    size, entries = term.args[0].value, term.args[0].args
    if not all(map(vanishes, entries)):
        raise NoExpansion("the exponential of a matrix that does not tend to 0")
    i, j = term.value
    row = [num(int(k == i)) for k in range(size)]
    parts = []
    for power in range(length):
        parts.append(row[j] / factorial(power))
        row = [dot(row, entries[column::size]) for column in range(size)]
    return apply("add", *parts, *(apply("big_o", entry**length) for entry in entries))


def _without(indices: tuple[int, ...], index: int) -> tuple[int, ...]:
    return tuple(k for k in indices if k != index)
