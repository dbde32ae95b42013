"""The edges of a domain, where a side can run away: open ends, infinity, and poles."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice, pairwise

from flint import fmpq

from ...core import Term
from ...kernel.certify import Outcome
from ...kernel.numbers import NoValue, Undefined, Unsupported, Value, sign
from ...kernel.problem import Point
from ..probe import Probe
from . import trends
from .findings import Candidate, Doubt, Finding

_MAX_VARIABLES = 3
_MAX_DIVISORS = 4
_DEPTHS = (8, 40, 100, 340)
"""How many binary digits of a pole are found before each look at the claim."""
_LATE = 48
_MAX_RUNGS = 24


def attack(probe: Probe) -> Iterator[Finding]:
    problem, (start, _) = probe.problem, probe.valid[0]
    reals = movable(probe, start)
    with suppress(Unsupported):
        if probe.is_analytic:
            counts = [name for name in probe.unbounded if name in problem.integers]
            for name in reals + counts if len(problem.variables) <= _MAX_VARIABLES else ():
                for path in _towards_ends(probe, name):
                    yield from _follow(probe, start, name, path)
            # A factorial overtakes a power only after a while. Fast waves make an integral dear.
            for name in (counts if "integral" in probe.ops else probe.unbounded)[:2]:
                yield from _late(probe, start, name, _LATE)
            # A heavy tail overtakes a light one later still.
            for name in probe.unbounded[:1] if problem.context.laws else ():
                yield from _late(probe, start, name, 8 * _LATE)
            return
        sides = Term("add", (*problem.left.entries[:1], *problem.right.entries[:1]))
        divisors = dict.fromkeys(filter(None, map(divisor_of, sides.walk())))
        moving = (d for d in map(_with_sign, divisors) if d.op != "sym" and d.free & set(reals))
        for divisor in islice(moving, _MAX_DIVISORS):
            yield from _near_pole(probe, start, divisor, min(divisor.free & set(reals)))


def _late(probe: Probe, start: Point, name: str, value: int) -> Iterator[Finding]:
    point = _moved(probe, start, name, fmpq(value))
    if point and probe.judge(point).outcome is Outcome.FAILS:
        yield Candidate(probe, point)


def divisor_of(node: Term) -> Term | None:
    """The term at whose zeros the node may be unbounded."""
    if node.op in ("tan", "sec", "cot", "csc"):
        return Term("cos" if node.op in ("tan", "sec") else "sin", node.args)
    if node.op == "pow" and not (node.args[1].op == "num" and node.args[1].value >= 0):
        return node.args[0]
    return node.args[-1] if node.op in ("div", "log") else None


def _with_sign(term: Term) -> Term:
    """A term with the same zeros, which is more likely to change its sign at them."""
    return _with_sign(term.args[0]) if term.op in ("abs", "pow", "sqrt") else term


def _near_pole(probe: Probe, start: Point, divisor: Term, name: str) -> Iterator[Finding]:
    for ends in brackets(probe, start, divisor, name, _DEPTHS):
        yield from (Candidate(probe, p) for x in ends if (p := _moved(probe, start, name, x)))


def brackets(
    probe: Probe, start: Point, term: Term, name: str, depths: tuple[int, ...]
) -> Iterator[tuple[Value, Value]]:
    """The nearest change of sign on each side of the point, to each depth while it is admitted."""

    def side(x: Value, precision: int = 128) -> int | None:
        try:
            return sign(probe.problem.value(term, {**start.values, name: x}, precision))
        except Undefined:
            return 0
        except NoValue:  # as far out, where tanh x - 1 is too small for its sign to show
            return None

    origin = start.values[name]
    for way in (1, -1):
        ray = [origin, *(origin + way * fmpq(2) ** k for k in range(-3, 7))]
        known = ((x, found) for x in ray if (found := side(x)) is not None)
        crossings = ((x, y) for (x, before), (y, after) in pairwise(known) if before != after)
        near, far = next(crossings, (origin, origin))
        own = side(near)
        for done, depth in pairwise((0, *depths)) if near != far else ():
            for _ in range(depth - done):
                middle = (near + far) / 2
                near, far = (middle, far) if side(middle, 64 + depth) == own else (near, middle)
            if not any(_moved(probe, start, name, x) for x in (near, far)):
                break
            yield near, far


def movable(probe: Probe, point: Point) -> list[str]:
    """The real variables whose values are exact."""
    fixed = probe.problem.integers | probe.problem.complexes
    return [name for name, x in point.values.items() if type(x) is fmpq and name not in fixed]


def _moved(probe: Probe, start: Point, name: str, x: Value) -> Point | None:
    return probe.sampler.complete({**start.values, name: x})


def _towards_ends(probe: Probe, name: str) -> Iterator[Callable[[int], Value]]:
    def inside(end: Value, reach: Value, k: int) -> Value:
        return end + reach / 2**k

    where = probe.sampler.bounds[name].hull
    width = fmpq(1) if where.low is None or where.high is None else where.high - where.low
    for end, way in ((where.low, 1), (where.high, -1)):
        if end is None:
            yield partial(lambda way, k: -way * fmpq(2) ** (k - 1), way)
        else:
            yield partial(inside, end, way * width)


def _follow(
    probe: Probe, start: Point, name: str, path: Callable[[int], Value]
) -> Iterator[Finding]:
    """An integral cannot be computed far out, so what counts there is where it was heading."""
    trend: trends.Trend = []
    for k in range(1, _MAX_RUNGS):
        point = _moved(probe, start, name, path(k))
        if point is None and not trend:
            continue
        found = point and probe.judge(point)
        if point and found and found.outcome is Outcome.FAILS:
            yield Candidate(probe, point)
        if not found or found.outcome is not Outcome.HOLDS:
            if found and trends.falls(trend, is_sure=True):
                break
            return
        trend.append(trends.slacks(found))
        if len(trend) >= trends.RUNGS and not trends.falls(trend, is_sure=False):
            return
    if trends.falls(trend, is_sure=True):
        yield Doubt(f"Its margin shrinks steadily as {name} nears the end of its range.")
