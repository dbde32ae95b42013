"""q-products and basic hypergeometric series. Arb has none, so their tails are bounded here."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from math import comb, prod
from typing import Any

from flint import acb, arb, ctx, fmpq

from ...core.entries import Function, Rule
from ...kernel.numbers import (
    Undefined,
    Unknown,
    Value,
    as_integer,
    integer_power,
    is_integer,
    is_nonnegative,
    is_zero,
    settle,
)
from ...kernel.operations import is_no_pole
from ._entries import (
    special,
)

_MAX_TERMS = 3000
_MAX_LENGTH = 64
_ORDERS = [
    (0, 0),
    (0, 1),
    (1, 0),
    (1, 1),
    (1, 2),
    (2, 0),
    (2, 1),
    (2, 2),
    (3, 2),
    (4, 3),
    (5, 4),
    (6, 5),
    (8, 7),
]


def _within(size: Value) -> Value:
    radius = arb(0, size.upper())
    return acb(radius, radius)


def _product(a: Value, q: Value, n: Value) -> Value:
    count = as_integer(n)
    if count < 0:
        return 1 / _product(a * integer_power(q, count), q, -n)
    return prod((1 - a * integer_power(q, k) for k in range(count)), start=acb(1))


def _mpmath_product(mp: Any, a: Any, q: Any, n: Any) -> Any:
    return mp.qp(a, q, n) if n > 0 else 1 / mp.qp(a * q**n, q, -n) if n else mp.mpf(1)


def _infinite_product(a: Value, q: Value) -> Value:
    """The factors left out differ from 1 by at most exp(|a| / (1 - |q|)) - 1 together."""
    total, small = acb(1), arb(2) ** -ctx.prec
    for k in range(_MAX_TERMS):
        # A power that is built up step by step would widen at each turn in the plane.
        step = a * integer_power(q, k)
        if abs(step) < small:
            return total * (1 + _within((abs(step) / (1 - abs(q))).expm1()))
        total *= 1 - step
    raise Unknown


def _is_in_disc(q: Value) -> bool:
    return not is_nonnegative(abs(q) - 1)


def _length(above: Sequence[Value], q: Value) -> int | None:
    """The n of an upper parameter that is exactly q^-n, at which the series ends."""
    for a in above:
        for n in range(_MAX_LENGTH):
            if settle(a * integer_power(q, n) - 1) == 0:
                return n
    return None


def _basic_series(r: int, *arguments: Value) -> Value:
    *parameters, q, z = arguments
    above, below, excess = parameters[:r], parameters[r:], 1 + len(parameters) - 2 * r
    total, term, small = acb(0), acb(1), arb(2) ** -ctx.prec
    for k in range(_MAX_TERMS):
        total += term
        power = integer_power(q, k)
        factor = prod((1 - a * power for a in above), start=acb(1))
        if factor == 0:
            return total
        if excess >= 0 and abs(q) < 1 and k % 8 == 7:
            # No later quotient of two terms exceeds this.
            size = abs(power).upper()
            floors = [1 - abs(b) * size for b in (*below, q)]
            ratio = prod(1 + abs(a) * size for a in above) * abs(z) * size**excess / prod(floors)
            is_small = abs(term) < small * (1 + abs(total)) or term.contains(0)
            if is_small and all(x > 0 for x in floors) and ratio < 1:
                return total + _within(abs(term) * ratio / (1 - ratio))
        term *= (
            factor * z * integer_power(-power, excess) / prod(1 - b * power for b in (*below, q))
        )
        if not term.is_finite():
            break
    raise Unknown


def _exact_series(r: int, rule: Rule, *arguments: Value) -> Value:
    """A series that ends is summed here: rounding to balls would hide the factor that is 0."""
    *parameters, q, z = arguments
    length = _length(parameters[:r], q)
    if length is None:
        return rule(*arguments)
    total = term = fmpq(1)
    for k in range(length):
        power = integer_power(q, k)
        bottom = prod(1 - b * power for b in (*parameters[r:], q))
        if is_zero(bottom):
            raise Undefined
        term *= prod(1 - a * power for a in parameters[:r]) * z / bottom
        term *= integer_power(-power, 1 + len(parameters) - 2 * r)
        total += term
    return total


def _basic(r: int, s: int) -> Function:
    above, below = range(1, r + 1), range(r + 1, r + s + 1)
    places = ";".join(",".join(f"#{k}" for k in part) or "-" for part in (above, below))

    def domain(*x: Value) -> bool:
        if is_zero(x[-2]):
            return False
        converges = r <= s + 1 and _is_in_disc(x[-2]) and (r <= s or _is_in_disc(x[-1]))
        return converges or _length(x[:r], x[-2]) is not None

    def mpmath(mp: Any, *x: Any) -> Any:
        *parameters, q, z = x
        lengths = (n for n in range(_MAX_LENGTH) for a in x[:r] if mp.almosteq(a * q**n, 1))
        if (length := next(lengths, None)) is None:
            return mp.qhyper(x[:r], x[r:-2], q, z, maxterms=10**5) if z else mp.mpf(1)
        return mp.fsum(
            mp.fprod(_mpmath_product(mp, a, q, k) for a in x[:r])
            / mp.fprod(_mpmath_product(mp, b, q, k) for b in (*parameters[r:], q))
            * ((-1) ** k * q ** comb(k, 2)) ** (1 + s - r)
            * z**k
            for k in range(length + 1)
        )

    entry = special(
        f"QHypergeometric{r}Phi{s}",
        " ".join([*(f"a{k}" for k in above), *(f"b{k - r}" for k in below), "q z"]),
        "the basic hypergeometric series",
        "  ".join(
            rf"{{}}_{r}{head}_{s}({places};#{r + s + 1},#{r + s + 2})"
            for head in (r"\phi", r"\varphi")
        ),
        partial(_basic_series, r),
        mpmath,
        domain=domain,
        cost=600,
    )
    assert entry.exact
    entry.exact = partial(_exact_series, r, entry.exact)
    return entry


def _gaussian_binomial(n: int, k: Value, q: Value) -> Value:
    """By Pascal's rule, which also holds where q is a root of unity."""
    row = [acb(1)]
    if not 0 <= (place := as_integer(k)) <= n:
        return acb(0)
    for _ in range(n):
        pairs = enumerate(zip([0, *row], [*row, 0], strict=True))
        row = [left + integer_power(q, j) * right for j, (left, right) in pairs][: place + 1]
    return row[place]


def _mpmath_binomial(mp: Any, n: Any, k: Any, q: Any) -> Any:
    if not 0 <= k <= n:
        return mp.mpf(0)
    with mp.extraprec(mp.mp.prec * 2):
        near = q + mp.ldexp(1, -mp.mp.prec // 2)
        return mp.fprod((1 - near ** (n - j)) / (1 - near ** (j + 1)) for j in range(int(k)))


ENTRIES = [
    special(
        "QPochhammerInfinite",
        "a q",
        "the infinite q-Pochhammer product",
        r"(#1;#2)_{\infty}",
        _infinite_product,
        lambda mp, a, q: mp.qp(a, q, maxterms=10**5),
        domain=lambda a, q: _is_in_disc(q),
        cost=200,
    ),
    special(
        "QPochhammer",
        "a q n",
        "the q-Pochhammer symbol",
        "(#1;#2)_{#3}",
        _product,
        _mpmath_product,
        domain=lambda a, q, n: is_integer(n),
        cost=10,
    ),
    special(
        "QBinomial",
        "n k q",
        "the Gaussian binomial coefficient",
        r"\genfrac{[}{]}{0pt}{}{#1}{#2}_{#3}  \binom{#1}{#2}_{#3}",
        _gaussian_binomial,
        _mpmath_binomial,
        integers="n",
        domain=lambda n, k, q: is_integer(k),
        cost=20,
    ),
    special(
        "QGamma",
        "q z",
        "the q-gamma function, for 0 < q < 1",
        r"\Gamma_{#1}(#2)",
        lambda q, z: _infinite_product(q, q) * (1 - q) ** (1 - z) / _infinite_product(q**z, q),
        lambda mp, q, z: mp.qgamma(z, q, maxterms=10**5),
        domain=lambda q, z: not is_nonnegative(-q) and _is_in_disc(q) and is_no_pole(z),
        cost=400,
    ),
    *(_basic(r, s) for r, s in _ORDERS),
]
