"""A bound with one free integer, followed through every value up to a quarter of a million.

Partial sums and recurrences cost one step for each further value. Floating point only steers: a
failure is judged again with balls where that is affordable, and is a doubt otherwise.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress

import numpy as np
from flint import arb, ctx, fmpq

from ...core import INFINITY, TRUE, Term, sym
from ...kernel.certify import Outcome
from ...kernel.instance import NeedsInteger
from ...kernel.numbers import NoValue, Unsupported, Value, ball
from ...kernel.problem import Point
from ..continuation.rules import Rule, rules_of
from ..continuation.system import TIME, System
from ..models.instances import at_size
from ..probe import Probe
from . import trends
from .findings import Candidate, Doubt, Finding
from .floats import Array, Floats

_LONGEST = 2**18
_LONGEST_WITH_BALLS = 2**15
_RECURRENCE_STEPS = 2**11
_NOISE = 1e-11
_WAVES = ("sin", "cos", "tan", "floor", "ceil")
_SIGNS = {"le": 1, "lt": 1, "ge": -1, "gt": -1}
_LOOPS: dict[str, Callable[[Array], Array]] = {"sum": np.cumsum, "prod": np.cumprod}


def attack(first: Probe, at: Callable[[int], Probe | None]) -> Iterator[Finding]:
    """`at` poses the claim at a size."""
    problem, context = first.problem, first.problem.context
    counts = sorted(context.statement.free & context.integers)
    is_plain = not (context.laws or context.shapes or context.is_complex)
    if len(counts) != 1 or context.statement.op not in _SIGNS or not is_plain:
        return
    (name,), start = counts, first.valid[0][0]
    with suppress(Unsupported, NoValue, NeedsInteger), np.errstate(all="ignore"):
        if name in problem.variables:
            low, high = first.sampler.bounds[name].hull.integers()
        else:
            ends = (at_size(context, problem.instance, k, first.random) for k in (1, _LONGEST))
            low, high = (end.integers[name] if end else 0 for end in ends)
        low, high = low or 1, _LONGEST if high is None else min(high, _LONGEST)
        if high < low + 1024 or problem.solved.keys() & context.statement.free:
            return
        if context.statement.has("index"):
            yield from _recurrence(first, name, low, high)
            return

        def judged(values: dict[str, Value], count: int) -> Candidate | None:
            probe = first if name in problem.variables else at(count)
            own = values | {name: fmpq(count)} if probe is first else values
            point = probe and probe.sampler.complete(own)
            return Candidate(probe, point) if probe and point else None

        for values in _parameters(first, start, name):
            yield from _sums(context.statement, name, np.arange(low, high + 1), values, judged)


def _parameters(probe: Probe, start: Point, count: str) -> Iterator[dict[str, Value]]:
    """An ordinary point, and then each variable near an end, where a long sum peaks late."""
    values = {name: x for name, x in start.values.items() if name != count}
    yield values
    for name in list(values)[:2]:
        hull = probe.sampler.bounds[name].hull
        for end, way in ((hull.low, 1), (hull.high, -1)):
            if end is not None and name not in probe.problem.integers:
                yield values | {name: end + fmpq(way, 2**14)}


def _sums(
    statement: Term,
    name: str,
    counts: Array,
    values: dict[str, Value],
    judged: Callable[[dict[str, Value], int], Candidate | None],
) -> Iterator[Finding]:
    def margins(kind: type) -> tuple[Array, Array]:
        given = {key: kind(float(ball(x))) for key, x in values.items()}
        given[name] = counts.astype(kind)
        left, right = (_on_arrays(side, given, kind) + 0 * counts for side in statement.args)
        return _SIGNS[statement.op] * (right - left), abs(left) + abs(right)

    margin, size = margins(np.float64)
    failing = np.flatnonzero(margin < -_NOISE * size)
    if len(failing):
        count = int(counts[failing[0]])
        is_short = count <= _LONGEST_WITH_BALLS or not statement.has(*_LOOPS)
        if found := judged(values, count if is_short else int(counts[0])):
            if is_short and found.probe.settle(found.point, False).outcome is Outcome.FAILS:
                yield found
            elif not is_short and margins(np.longdouble)[0][failing[0]] < margin[failing[0]] / 2:
                yield Doubt(f"It seems to fail at {name} = {count}.")
        return
    if statement.has(*_WAVES) and not statement.has(*_LOOPS):
        # Whole numbers come ever closer to every phase of a wave, with no trend to follow.
        late, early = np.fmin.reduce(margin[1024:]), np.fmin.reduce(margin[:1024])
        is_record = 0 < late < early and late < 1e-4 * np.nanmedian(margin)
        if is_record and _has_fitted_floor(statement) and judged(values, int(counts[0])):
            yield Doubt(f"Its margin sets new lows as {name} grows, and is nearly gone.")
        return
    least = [
        np.fmin.reduce(margin[len(margin) >> (k + 1) : len(margin) >> k]) for k in (3, 2, 1, 0)
    ]
    is_clear = all(x > 1e4 * _NOISE * size[-1] for x in least)
    if not is_clear or not judged(values, int(counts[0])):
        return
    if trends.falls([(float(x), np.inf) for x in least], is_sure=True):
        yield trends.RUNS_OUT


def _has_fitted_floor(statement: Term) -> bool:
    """Whether a tie would already be a failure, as it is not for `sin n <= 1`."""
    numbers = (node.value for node in statement.walk() if node.op == "num")
    return statement.op in ("lt", "gt") or any(abs(number) > 8 or number % 1 for number in numbers)


def _on_arrays(term: Term, given: dict[str, Array], kind: type) -> Array:
    """Each sum is read off the partial sums of its terms."""
    known = dict(given)

    def without_loops(node: Term) -> Term:
        if node.op not in _LOOPS:
            return node.with_args(tuple(map(without_loops, node.args))) if node.args else node
        body, index, *ends = node.args
        fixed = {key: x for key, x in given.items() if not np.ndim(x)}
        if len(ends) > 2 or INFINITY in ends or not body.free <= {index.value, *fixed}:
            raise Unsupported("its terms change with its length")
        low, high = (np.floor(_on_arrays(end, given, kind)) for end in ends)
        first, last = np.min(low), np.max(high)
        if not 0 <= last - first <= 2 * _LONGEST + 2 or np.any(high < low - 1):
            raise Unsupported("it is too long")
        steps = np.arange(first, last + 1, dtype=kind)
        terms = _on_arrays(body, {**fixed, index.value: steps}, kind) + 0 * steps
        totals = _LOOPS[node.op](np.concatenate([[node.op == "prod"], terms]))
        after, before = (totals[np.asarray(k - first, int)] for k in (high + 1, low))
        known[key := f"#{len(known)}"] = after - before if node.op == "sum" else after / before
        return sym(key)

    plain = without_loops(term)
    if not plain.free <= known.keys():
        raise Unsupported("a symbol has no value")
    return Floats([plain], list(known))(list(known.values()))[0]


def _recurrence(probe: Probe, name: str, low: int, high: int) -> Iterator[Finding]:
    """From a point's entries on, in 256 bits: an unstable recurrence magnifies errors."""
    problem, statement = probe.problem, probe.problem.context.statement
    system = System(problem, [*rules_of(problem.context), Rule((name,), TRUE, statement)])
    goal = system.conditions[-1].term
    if len(system.recurrences) < len(system.tracks) or goal.op not in _SIGNS:
        return
    point = probe.valid[0][0]
    values = point.values | {k: problem.value(t, point.values) for k, t in problem.solved.items()}
    now = problem.instance.integers[name] + 1
    others = [c for c in system.constraints if c.term != goal]

    def at(term: Term, time: int) -> Value:
        return problem.value(term, {key: symbol(key, time) for key in term.free}, 256)

    def symbol(key: str, time: int) -> Value:
        if key not in system.places:
            return fmpq(time) if key == TIME else values[key]
        track, steps = system.places[key]
        if (entry := track.at(time - steps)) not in values:
            if time - steps < 1:
                raise Unsupported("the sequence has no start")
            values[entry] = arb(ball(at(system.recurrences[track].term, time - steps))).mid()
        return values[entry]

    margins = []
    with suppress(KeyError), ctx.workprec(256):
        for time in range(max(now, low) + system.depth, min(high, _RECURRENCE_STEPS) + 1):
            if not all(at(c.term, time) for c in others if at(c.guard, time)):
                return
            left, right = (ball(at(side, time)) for side in goal.args)
            margin = _SIGNS[goal.op] * (right - left)
            if margin < -(abs(left) + abs(right) + 1) * _NOISE:
                yield Doubt(f"It seems to fail near {name} = {time}.")
                return
            margins.append(float(margin))
    least = [min(margins[len(margins) >> (k + 1) : len(margins) >> k] or [0]) for k in (3, 2, 1, 0)]
    if min(least) > 1e-30 and trends.falls([(x, np.inf) for x in least], is_sure=True):
        yield trends.RUNS_OUT
