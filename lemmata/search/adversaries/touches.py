"""A minimum at which the slack of a strict inequality all but vanishes."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import islice, product

from ...core import ZERO, Header, Term, num
from ...kernel import build
from ...kernel.numbers import NoValue, ball
from ...kernel.problem import Point
from ..probe import Probe
from . import closed_forms, recognition
from .findings import Candidate, Doubt, Finding
from .floats import Array
from .landscape import Landscape


def examine(header: Header, land: Landscape, column: Array) -> Iterator[Finding]:
    """The sides of a strict inequality come together here. Do they meet?"""
    probe, names = land.probe, land.problem.variables
    points = list(land.exact_points(column))
    yield from (Candidate(probe, point) for point in points[:1])
    if len(names) == len(column):
        guesses = product(*(list(recognition.closed_forms(x))[:2] for x in column))
        for forms in islice(guesses, 4):
            yield from closed_forms.examine(header, probe, dict(zip(names, forms, strict=True)))
    if len(column) > 2 and any(map(_parts_variables, land.problem.conditions)):
        yield Doubt("Its sides meet at points that are excluded, and may meet at others.")
    # Far out, a valley of several variables may only be getting shallower.
    is_moderate = len(column) == 1 or abs(column).max() < 200
    if points and is_moderate and _is_valley(probe, points[-1]) and _is_inside(probe, points[-1]):
        where = ", ".join(
            f"{name} = {x:.6g}" for name, x in zip(names, land.values(column), strict=True)
        )
        yield Doubt(f"Its sides seem to touch near {where}, but the exact point was not found.")


def _parts_variables(condition: Term) -> bool:
    return condition.op in ("ne", "lt", "gt") and all(side.op == "sym" for side in condition.args)


def _is_valley(probe: Probe, point: Point) -> bool:
    """Whether the slack is far larger on both sides, and not merely fading in one direction."""

    def slack(moved: Point | None) -> float:
        found = moved and probe.judge(moved, 256)
        if not found or not (found.left and found.right):
            return 0
        return min(float(abs(ball(a - b))) for a, b in zip(found.left, found.right, strict=True))

    floor = 1000 * slack(point)
    for name, x in point.values.items():
        steps = (x + (abs(x) + 1) * way / 256 for way in (1, -1))
        sides = (probe.sampler.complete({**point.values, name: step}) for step in steps)
        if all(slack(side) > floor for side in sides):
            return True
    return False


def _is_inside(probe: Probe, point: Point) -> bool:
    """Whether it is clear of what is excluded: open ends, singular matrices, zero divisors."""
    problem = probe.problem
    everything = Term("add", (*problem.conditions, *problem.left.entries, *problem.right.entries))
    for node in everything.walk():
        if node.op == "definite" and node.value[1] and not problem.meets(_lowered(node), point):
            return False
        is_excluded = node.op in ("lt", "gt", "ne", "div", "log", "not")
        gap = _excluded_zero(node) if is_excluded else ZERO
        with suppress(NoValue):
            if gap.free and float(abs(ball(problem.value(gap, point.values)))) < 1e-3:
                return False
    return True


def _excluded_zero(node: Term) -> Term:
    if node.op in ("div", "log"):
        return node.args[-1]
    relation = node.args[0] if node.op == "not" else node
    return build.sub(*relation.args) if relation.op in build.COMPARE else ZERO


def _lowered(definite: Term) -> Term:
    """That the matrix stays definite if a little is taken off its diagonal."""
    step, little = definite.value[0] + 1, num(Fraction(1, 1000))
    entries = (entry if k % step else entry - little for k, entry in enumerate(definite.args))
    return definite.with_args(tuple(entries))
