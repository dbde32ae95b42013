"""The points at which a floor, a sign or a comparison switches. Chance never lands on one."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from flint import arb

from ...core import RELATIONS, ZERO, Header, Term, num, rewrite
from ...kernel import build
from ...kernel.certify import Outcome, compare
from ...kernel.exact import form_of
from ...kernel.numbers import NoValue, Unsupported, floor, rational
from ...kernel.problem import Point
from ..probe import Probe
from . import closed_forms, recognition
from .edges import brackets, movable
from .findings import Doubt, Finding

_MAX_SWITCHES = 4
_DEPTH = 60


def attack(header: Header, probe: Probe) -> Iterator[Finding]:
    if probe.is_analytic or probe.ops.isdisjoint(closed_forms.JUMPS):
        return
    problem, (start, _) = probe.problem, probe.valid[0]
    reals = set(movable(probe, start))
    sides = Term("add", (*problem.left.entries, *problem.right.entries))
    found = (pair for node in sides.walk() if node.free & reals for pair in _ties(probe, node))
    for pair in islice(dict.fromkeys(found), _MAX_SWITCHES):
        switch = build.sub(*pair)
        with suppress(Unsupported, NoValue):
            name = min(switch.free & reals, default=None)
            for ends in brackets(probe, start, switch, name, (_DEPTH,)) if name else ():
                root = arb(ends[0]).union(arb(ends[1]))
                point = Point({**start.values, str(name): root})
                outcome = _if_equal(probe, point, *pair) if problem.admits(point) else None
                if outcome in (Outcome.FAILS, Outcome.UNRESOLVED):
                    yield from _at_root(header, probe, point, str(name), outcome)


def _ties(probe: Probe, node: Term) -> Iterator[tuple[Term, Term]]:
    """Two terms that are equal where the node jumps, near the first point."""
    values = probe.valid[0][0].values
    if not node.free <= values.keys():
        return
    if node.op in RELATIONS:
        yield node.args[0], node.args[1]
    elif node.op == "sign":
        yield node.args[0], ZERO
    elif node.op in ("floor", "ceil"):
        with suppress(NoValue, Unsupported):
            below = int(floor(probe.problem.value(node.args[0], values)).p)
            yield from ((node.args[0], num(below + k)) for k in (0, 1))


def _if_equal(probe: Probe, point: Point, one: Term, other: Term) -> Outcome:
    def tied(node: Term) -> Term:
        if node.op in RELATIONS and node.args[0] == node.args[1] == other:
            return build.compare(node.op, ZERO, ZERO)
        return other if node == one else node

    problem = probe.problem
    try:
        left, right = (
            [problem.value(rewrite(entry, tied), point.values) for entry in side.entries]
            for side in (problem.left, problem.right)
        )
    except NoValue:  # another jump falls on the same point; a closed form may settle both
        return Outcome.UNRESOLVED
    return compare(problem, left, right)


def _at_root(
    header: Header, probe: Probe, point: Point, name: str, outcome: Outcome
) -> Iterator[Finding]:
    root, forms = point.values[name], {k: form_of(x) for k, x in point.values.items()}
    fraction = forms[name].value.limit_denominator(10**6)
    is_fraction = abs(root - rational(fraction)) < 2.0 ** (10 - _DEPTH)
    guesses = [num(fraction)] if is_fraction else islice(recognition.closed_forms(float(root)), 2)
    for guess in guesses:
        yield from closed_forms.examine(header, probe, {**forms, name: guess})
    if outcome is Outcome.FAILS and not is_fraction:
        yield Doubt(f"It seems to fail at a jump, near {name} = {float(root):.6g}.")
