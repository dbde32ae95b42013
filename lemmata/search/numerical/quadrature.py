"""Double-exponential quadrature. Its error is estimated, not bounded."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from itertools import count, pairwise

from flint import acb, arb, ctx, fmpq

from ...kernel.arithmetic import Body, NoEnclosure
from ...kernel.numbers import NoValue, Undefined, Value, ball, real, sign

Function = Callable[[Value], Value]
End = Value | float

_FINEST_LEVEL = 6
_REACH = 7
"""Nodes go out to |t| = 7, about 2^-2500 from a finite end."""
_NEGLIGIBLE = arb(2) ** -60
_CONVERGED = arb(2) ** -36
_NEAR = arb(2) ** -20
_SOARING = 2**20
"""Terms that grow like this until the balls give out do not come down again."""
_SCAN = [fmpq(2) ** k for k in range(-6, 21)]


class Diverges(Undefined):
    """By the look of its tail, an integral or series has no value. This is never a proof."""


def integrate(body: Body, low: End, high: End) -> Value:
    if type(low) is type(high) is float and low == high:
        raise Undefined
    if _position(low) > _position(high):
        return -integrate(body, high, low)
    total, mass, error = arb(0), arb(0), arb(0)
    for start, stop in pairwise([low, *cuts(body, low, high), high]):
        value, size, change = _piece(body.at, start, stop)
        total, mass, error = total + value, mass + size, error + change
    # An event that no node fell in may be small, and yet not empty.
    is_unseen = mass == 0 and any(_zero_of_line(switch) is None for switch in body.switches)
    if is_unseen or not error <= _CONVERGED * mass:
        raise NoEnclosure
    return total + blur(body.is_complex, error + _NEGLIGIBLE * 1024 * mass)


def blur(is_complex: bool, error: Value) -> Value:
    """A ball round zero that stands for an estimated error."""
    radius = arb(0, error.upper())
    return acb(radius, radius) if is_complex else radius


def _position(end: End) -> float:
    return end if type(end) is float else float(real(end))


def cuts(body: Body, low: End, high: End) -> list[Value]:
    """Where to split the range: at zero, at jumps and bends, and at the peaks."""
    first, last = _position(low), _position(high)
    grid = [x for x in (*(-x for x in reversed(_SCAN)), *_SCAN) if first < float(x) < last]
    if float not in (type(low), type(high)):
        grid += [exact(low + (high - low) * fmpq(k, 32)) for k in range(1, 32)]
    else:
        for end, direction in ((low, 1), (high, -1)):
            if type(end) is not float and end != 0:
                grid += [exact(end) + direction * x for x in _SCAN[:12]]
    grid = sorted(set(grid))
    found = [fmpq(0), *_peaks(body.at, grid)]
    for switch in body.switches:
        found += _zeros(switch, grid)
    return sorted({x for x in found if first < float(x) < last})


def exact(x: Value) -> Value:
    return x if type(x) is fmpq else real(x).mid().fmpq()


def _zero_of_line(switch: Function) -> Value | None:
    with suppress(NoValue):
        start, one, far = switch(fmpq(0)), switch(fmpq(1)), switch(fmpq(-37, 7))
        if (far - start + (one - start) * fmpq(37, 7) != 0) is False and start - one != 0:
            return exact(start / (start - one))
    return None


def _zeros(switch: Function, grid: list[Value]) -> list[Value]:
    def side(x: Value) -> int | None:
        with suppress(NoValue):
            return sign(switch(x))
        return None

    if (zero := _zero_of_line(switch)) is not None:
        return [zero]
    zeros = []
    for (low, before), (high, after) in pairwise((x, side(x)) for x in grid):
        if before is not None and after is not None and before != after:
            for _ in range(70):
                middle = (low + high) / 2
                low, high = (middle, high) if side(middle) == before else (low, middle)
            zeros.append(high)
    return zeros


def _peaks(f: Function, grid: list[Value]) -> list[Value]:
    """Balls have no underflow, so even a narrow and distant peak shows as a rise towards it."""

    def height(x: Value) -> Value:
        with suppress(NoValue):
            return abs(ball(f(x))).mid()
        return arb(0)

    heights = [height(x) for x in grid]
    tops = [k for k in range(1, len(grid) - 1) if heights[k - 1] < heights[k] > heights[k + 1]]
    peaks = []
    for k in sorted(tops, key=lambda k: -heights[k])[:4]:
        low, best, high, top = *grid[k - 1 : k + 2], heights[k]
        at_low, at_high = heights[k - 1], heights[k + 1]
        for _ in range(60):
            if at_low > top / 4 and at_high > top / 4:
                break
            x = (low + best) / 2 if at_low < at_high else (best + high) / 2
            value = height(x)
            if value > top:
                if x < best:
                    high, at_high = best, top
                else:
                    low, at_low = best, top
                best, top = x, value
            elif x < best:
                low, at_low = x, value
            else:
                high, at_high = x, value
        if abs(best) > fmpq(1, 4) or high - low < abs(best) / 8:
            peaks.append(best)
    return peaks


@cache
def _node(finite: bool, step: int) -> tuple[Value, Value]:
    """The offset and weight at t = step / 2^_FINEST_LEVEL.

    On a finite range the offset is the share of it that lies between the node and the nearer end.
    Small offsets are fractions, so that 1 - x loses nothing beside a singular end, and so is that
    of the centre, which may lie on a jump. Others are balls, which are quicker.
    """
    with ctx.workprec(96):
        t = arb(step) / 2**_FINEST_LEVEL
        if finite:
            offset = 1 / (1 + (arb.pi() * abs(t).sinh()).exp())
            weight = arb.pi() * t.cosh() * offset * (1 - offset)
        else:
            offset = (arb.pi() / 2 * t.sinh()).exp()
            weight = arb.pi() / 2 * t.cosh() * offset
        return offset.mid() if step and _NEAR < offset < 1 / _NEAR else exact(offset), weight.mid()


def _piece(f: Function, low: End, high: End) -> tuple[Value, Value, Value]:
    """The integral, that of the absolute value, and the last refinement's change."""
    finite = float not in (type(low), type(high))

    width = high - low if finite else None

    def term(step: int) -> Value:
        offset, weight = _node(finite, step)
        if finite:
            return f(low + width * offset if step < 0 else high - width * offset) * weight * width
        return f(high - offset if type(low) is float else low + offset) * weight

    stride = 2 ** (_FINEST_LEVEL - 1)
    terms = [term(0)]
    (first, lost_low), (last, lost_high) = (_reach(term, s, terms) for s in (-stride, stride))
    total, mass = sum(terms, arb(0)), sum(map(abs, terms), arb(0))
    value, change = total * stride, arb("inf")
    for level in range(2, _FINEST_LEVEL + 1):
        terms = [term(k) for k in range(first + stride // 2, last, stride)]
        stride //= 2
        total, mass = sum(terms, total), sum(map(abs, terms), mass)
        value, change = total * stride, abs((total * stride - value).mid())
        if level > 2 and change <= _CONVERGED * mass * stride / 16:
            break
    unit = fmpq(1, 2**_FINEST_LEVEL)
    return value * unit, mass * stride * unit, change * unit + lost_low + lost_high


def _reach(term: Callable[[int], Value], stride: int, terms: list[Value]) -> tuple[int, Value]:
    """Walk outwards until the terms no longer matter. Gives the last step and what is left out."""
    previous = abs(terms[0]).upper()
    for step in count(stride, stride):
        try:
            value = term(step)
        except Undefined:
            raise
        except NoValue:
            value = arb("nan")
        size = abs(value).upper()
        if not value.is_finite() or (size > 2 * previous > 0 and value.contains(0)):
            if abs(terms[-1]) > _SOARING * sum(map(abs, terms[:-2]), arb(0)) > 0:
                raise Diverges
            return step - stride, previous
        terms.append(value)
        falling = abs(step) >= 2 * 2**_FINEST_LEVEL and size <= previous
        if falling and size <= _NEGLIGIBLE * sum(map(abs, terms), arb(0)):
            return step, size
        if abs(step) >= _REACH * 2**_FINEST_LEVEL or (
            abs(step) >= 5 * 2**_FINEST_LEVEL and size > previous
        ):
            if size > previous and value * terms[-2] != 0 and ball(value / terms[-2]).real > 0:
                raise Diverges
            return step, size
        previous = size
    raise AssertionError
