"""Infinite series, by direct summation or Levin's transform. The error is estimated."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import accumulate
from math import comb

from flint import acb, arb, ctx, fmpq

from ...kernel.arithmetic import NoEnclosure
from ...kernel.numbers import Unknown, Value, ball
from .quadrature import Diverges, blur

_BATCH = 24
_MAX_DIRECT = 1500
_NEGLIGIBLE = arb(2) ** -70
_CONVERGED = arb(2) ** -36
_LEVIN_BITS = 320
_FAR = (10**3, 10**4, 10**5)
_NEAR = (80, 256)
"""A power law falls about as much between these, twice over, as between two of `_FAR`."""


def regular_from(switches: Sequence[Callable[[Value], Value]], low: int) -> int:
    """An index past which the terms follow one formula, as all methods of summation assume."""

    def pattern(start: int) -> list[bool]:
        # Twelve indices in a row, from a multiple of twelve: a rule by parity is regular too.
        ks = range(start - start % 12 + 12, start - start % 12 + 24)
        return [bool(ball(switch(fmpq(k))).real > 0) for switch in switches for k in ks]

    if not switches:
        return low
    last = pattern(10**9)
    for start in (low + _BATCH, low + _MAX_DIRECT):
        if all(pattern(k) == last for k in (start - 12, 2 * abs(start), *_FAR[1:])):
            return start + 12
    raise NoEnclosure


def series(term: Callable[[Value], Value], low: int) -> Value:
    def at(k: int) -> Value:
        return ball(term(fmpq(low + k)))

    def size(k: int) -> Value:
        return sum((abs(at(j)).mid() for j in range(k, k + 4)), arb(0))

    try:
        tail = [size(k) for k in _FAR]
    except Unknown:  # a special function of so high an order has no enclosure
        near, far = size(_NEAR[0]), size(_NEAR[1])
        if far <= _NEGLIGIBLE * max(size(0), size(_BATCH)) and far <= near:
            return _direct(at, far)
        tail = [size(_NEAR[0] // 10), near, far * (far / near) if near > 0 else far]
    if tail[2] > 0 and tail[2] >= tail[1] * fmpq(999, 1000):
        raise Diverges
    if tail[0] <= _NEGLIGIBLE * size(0) or tail[1] <= tail[0] * _NEGLIGIBLE**2:
        return _direct(at, tail[0])
    with ctx.workprec(_LEVIN_BITS):
        terms = [at(k) for k in range(3 * _BATCH)]
        one_sign = all(type(t) is arb and t * terms[-1] > 0 for t in terms[-6:])
        if one_sign and tail[2] >= tail[1] * fmpq(999, 10_000):
            raise Diverges
        return _accelerated(terms)


def _direct(at: Callable[[int], Value], far: Value) -> Value:
    total, mass = arb(0), arb(0)
    for start in range(0, _MAX_DIRECT, _BATCH):
        terms = [at(k) for k in range(start, start + _BATCH)]
        batch = sum(map(abs, terms), arb(0)).upper()
        total, mass = sum(terms, total), mass + batch
        if start and batch <= _NEGLIGIBLE * mass and far <= _NEGLIGIBLE * mass:
            return total + blur(type(total) is acb, 1024 * batch)
    raise NoEnclosure


def _accelerated(terms: list[Value]) -> Value:
    terms = [term for term in terms if not term.contains(0)]
    if len(terms) < _BATCH + 8:
        raise NoEnclosure
    sums = list(accumulate(terms))
    coarse, fine = (_levin(terms[:order], sums) for order in (len(terms) * 2 // 3, len(terms)))
    change = abs((fine - coarse).mid())
    if not fine.is_finite() or not change <= _CONVERGED * (abs(fine) + abs(terms[0])):
        raise NoEnclosure
    return fine + blur(type(fine) is acb, 4 * change + _NEGLIGIBLE * abs(fine))


def _levin(terms: list[Value], sums: list[Value], skip: int = 4) -> Value:
    """The u-transform. It leaves out the first terms, which are often irregular."""
    order = len(terms) - skip - 1
    top, bottom = arb(0), arb(0)
    for j in range(order + 1):
        k = skip + j
        weight = (-1) ** j * comb(order, j) * (k + 1) ** (order - 2) / terms[k]
        top, bottom = top + weight * sums[k], bottom + weight
    return top / bottom
