"""Two independent number systems for integrals and series that have no enclosure."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import Any

from flint import acb, arb, ctx, fmpq

from ...kernel.arithmetic import Arithmetic, Body, NoEnclosure
from ...kernel.numbers import NoValue, Unknown, Value, ball
from ...kernel.operations import evaluate
from . import oscillation, quadrature, summation

MAX_CALLS = 60_000
"""Evaluations of integrands and terms at one point, nested ones included."""
_CORE = 2**12
_HALF_PERIODS = 21
_MARGIN = fmpq(1, 64)
Function = Callable[[Value], Value]


class Estimates(Arithmetic):
    """Enclosures where Arb gives tight ones; else our own quadrature and summation."""

    def __init__(self) -> None:
        super().__init__()
        self._depth = 0
        self._limit = 0

    def integral(self, body: Body, low: Value, high: Value) -> Value:
        if self._continuing:
            raise NoEnclosure
        if not self._depth and not body.switches:
            with suppress(NoValue):
                return self._nested(lambda: _tight(Arithmetic.integral(self, body, low, high)))
        counted = replace(body, at=self._counted(body.at))
        return self._estimate(lambda: self._integrate(counted, low, high))

    def series(self, op: str, body: Body, low: int) -> Value:
        if self._continuing:
            raise NoEnclosure
        term, regular = self._counted(body.at), summation.regular_from(body.switches, low)

        def total(part: Function) -> Value:
            return sum((part(fmpq(k)) for k in range(low, regular)), self._sum(part, regular))

        if op == "sum":
            return self._estimate(lambda: total(term))
        product = self._estimate(lambda: total(lambda k: _log(term(k)))).exp()
        return product if type(term(fmpq(low))) is acb else product.real

    def _integrate(self, body: Body, low: Value, high: Value) -> Value:
        try:
            return quadrature.integrate(body, low, high)
        except (NoEnclosure, quadrature.Diverges):
            if not body.phases or float not in (type(low), type(high)):
                raise
        return oscillation.integrate_waves(body, low, high)

    def _sum(self, term: Function, low: int) -> Value:
        return summation.series(term, low)

    def _estimate(self, compute: Callable[[], Value]) -> Value:
        self.estimated = True
        return self._nested(compute)

    def _nested(self, compute: Callable[[], Value]) -> Value:
        if not self._depth:
            self._limit = self.work + MAX_CALLS
        self._depth += 1
        try:
            return compute()
        except _Exhausted:
            if self._depth > 1:
                raise
            raise NoEnclosure from None
        finally:
            self._depth -= 1

    def _counted(self, function: Function) -> Function:
        def counted(x: Value) -> Value:
            self.work += 1
            if self.work > self._limit:
                raise _Exhausted
            return function(x)

        return counted


class _Exhausted(Exception):
    """Not a `NoValue`, so that no inner method can take it for one bad node and go on."""


class SecondEstimates(Estimates):
    """Arb's rigorous integrator on a wide core, which no peak escapes; mpmath on the rest."""

    def _integrate(self, body: Body, low: Value, high: Value) -> Value:
        import mpmath

        ends = [end if type(end) is float else float(end) for end in (low, high)]
        if ends[0] > ends[1]:
            return -self._integrate(body, high, low)
        jumps = quadrature.cuts(body, low, high) if body.switches else [fmpq(0)]
        points = [low, *(x for x in jumps if ends[0] < float(x) < ends[1]), high]
        total = arb(0)
        with mpmath.workdps(20):
            for start, stop in pairwise(points):
                total += self._between(mpmath, body, start, stop)
        return total if body.is_complex else total.real

    def _between(self, mpmath: Any, body: Body, low: Value, high: Value) -> Value:
        finite = float not in (type(low), type(high))
        margin = _MARGIN * (high - low if finite else 1)
        first = min(quadrature.exact(high), fmpq(0)) - _CORE if type(low) is float else low + margin
        last = (
            max(quadrature.exact(first), fmpq(0)) + _CORE if type(high) is float else high - margin
        )
        if finite and (self._depth > 1 or body.is_nested):
            with suppress(NoEnclosure):  # a smooth multiple integral is cheap this way
                return _tight(self._gauss(mpmath, body, low, high, [0, 1]))
        total, waves = arb(0), oscillation.frequencies(body)
        if waves and not finite:
            reach = 16 / quadrature.exact(arb(waves[0])) + 32
            first = first + _CORE - reach if type(low) is float else first
            last = last - _CORE + reach if type(high) is float else last
        first, last = (
            anchor if self._depth == 1 and _is_regular(body, anchor, margin) else end
            for anchor, end in ((low, first), (high, last))
        )
        for anchor, end, side in ((low, first, 1), (high, last, -1)):
            if end is anchor or (type(anchor) is float and _has_vanished(body, end)):
                continue
            if waves and type(anchor) is float:
                total += self._wavy_tail(mpmath, body, end, -side, waves[0])
                continue
            # From the open end inwards, in a variable that resolves a singularity or a slow tail.
            start, way = (end, -side) if type(anchor) is float else (anchor, side)
            scale = fmpq(_CORE) if type(anchor) is float else margin

            def stretched(u: Any, start: Value = start, way: Value = way * scale) -> Any:
                offset = quadrature.exact(from_mpmath(u).exp())
                return _value_or_zero(mpmath, lambda: body.at(start + way * offset) * offset)

            limits = (
                (-60, -8, 0, 8, 60, 400) if type(anchor) is float else (-1500, -200, -30, -4, 0)
            )
            total += _with_error(*mpmath.quad(stretched, limits, error=True, maxdegree=5)) * scale
        if self._depth == 1:
            with suppress(NoValue):
                return total + _tight(Arithmetic.integral(self, body, first, last), total)
        shares = [0, 0.25, 0.5] if finite else [0, *(2.0**-k for k in range(14, 0, -2)), 0.5]
        shares += [1 - share for share in reversed(shares[:-1])]
        return total + self._gauss(mpmath, body, first, last, shares)

    def _wavy_tail(self, mpmath: Any, body: Body, start: Value, way: int, wave: float) -> Value:
        """Half periods alternate in sign, and Shanks's transform sums them."""
        ends = [start + way * k * arb.pi().mid() / wave for k in range(_HALF_PERIODS + 1)]
        parts = [way * self._gauss(mpmath, body, a, b, [0, 1]) for a, b in pairwise(ends)]
        if abs(parts[-1]) < arb(2) ** -70:
            return sum(parts)
        with mpmath.workdps(40):
            row = mpmath.shanks([to_mpmath(mpmath, total) for total in accumulate(parts)])[-1]
        return _with_error(row[-1], abs(row[-1] - row[max(-3, -len(row))]))

    def _gauss(
        self, mpmath: Any, body: Body, low: Value, high: Value, shares: list[float]
    ) -> Value:
        def at(u: Any) -> Any:
            return to_mpmath(mpmath, body.at(low + (high - low) * quadrature.exact(from_mpmath(u))))

        found = mpmath.quad(at, shares, error=True, method="gauss-legendre", maxdegree=4)
        return _with_error(*found) * (high - low)

    def _sum(self, term: Function, low: int) -> Value:
        import mpmath

        def at(k: Any) -> Any:
            with ctx.workprec(mpmath.mp.prec):
                return to_mpmath(mpmath, term(fmpq(int(k))))

        sizes = []
        with suppress(Unknown):  # a special function has no enclosure at a very high order
            for j in range(8, 18):
                sizes.append(abs(ball(term(fmpq(low + 2**j)))).mid())
        length = 400 if sizes[2:] else 240
        if any(later > 2**20 * size > 0 for size, later in pairwise(sizes)):
            raise NoEnclosure  # the terms rise again, long after they seemed to have died out
        with mpmath.workdps(25):
            try:
                head = sum((ball(term(fmpq(low + k))) for k in range(length)), arb(0))
                rest = sum(
                    (abs(ball(term(fmpq(low + k)))) for k in range(length, length + 8)), arb(0)
                )
                if rest <= abs(head) * arb(2) ** -80:
                    return head
                value = from_mpmath(mpmath.nsum(at, [low, mpmath.inf], strict=True))
            except (mpmath.libmp.NoConvergence, ZeroDivisionError):
                raise NoEnclosure from None
        return value + quadrature.blur(type(value) is acb, abs(value) * arb(2) ** -60)


def _is_regular(body: Body, end: Value, margin: Value) -> bool:
    with suppress(NoValue):
        return (
            type(end) is not float and ball(body.at(end + arb(0, arb(margin).upper()))).is_finite()
        )
    return False


def _has_vanished(body: Body, end: Value) -> bool:
    with suppress(NoValue):
        near, far, farther = (abs(ball(body.at(end * k))).upper() for k in (1, 2, 64))
        return bool(farther <= far <= near < arb(2) ** -2000)
    return False


def _log(x: Value) -> Value:
    if x == 0:
        raise NoEnclosure
    return ball(evaluate("log", [x], True))


def _tight(value: Value, beside: Value = 0) -> Value:
    if not ball(value).rad() <= arb(2) ** -40 * (abs(value) + abs(beside) + arb(2) ** -20):
        raise NoEnclosure
    return value


def _value_or_zero(mpmath: Any, compute: Callable[[], Value]) -> Any:
    """Far out, an integrand is often too small for its factors to be resolved."""
    try:
        return to_mpmath(mpmath, compute())
    except Unknown:
        return mpmath.mpf(0)


def _with_error(value: Any, error: Any) -> Value:
    result = from_mpmath(value)
    return result + quadrature.blur(type(result) is acb, from_mpmath(error) + abs(result) / 2**56)


def to_mpmath(mpmath: Any, value: Value) -> Any:
    if type(value) is acb:
        return mpmath.mpc(to_mpmath(mpmath, value.real), to_mpmath(mpmath, value.imag))
    if type(value) is fmpq:
        return mpmath.mpf(int(value.p)) / int(value.q)
    if not value.is_finite():
        raise Unknown
    return mpmath.ldexp(*map(int, value.mid().man_exp()))


def from_mpmath(value: Any) -> Value:
    return acb(arb(value.real), arb(value.imag)) if hasattr(value, "_mpc_") else arb(value)
