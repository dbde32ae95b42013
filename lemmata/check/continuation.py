"""Whether a few entries of a sequence can go on, under a condition that ties each to the next.

`a_1 = 1` meets `a_{k+1} = 2 a_k` and `|a_k| <= 1` by itself, and yet no sequence begins so.
"""

from __future__ import annotations

from collections.abc import Callable

from flint import fmpq

from ..kernel.ground import NeedsInteger
from ..kernel.numbers import Unsupported, Value
from ..kernel.problem import Inadmissible, Point, Problem
from ..terms import ZERO, apply, sym
from ..terms.context import Context, base_name
from ..terms.quantifiers import strip_for_all

_FURTHER = 60
_WAYS: tuple[Callable[[Value, int], Value], ...] = (
    lambda last, steps: last,
    lambda last, steps: fmpq(0),
    lambda last, steps: last / 4**steps,
    lambda last, steps: last + steps,
    lambda last, steps: last - steps,
    lambda last, steps: last * 4**steps,
    lambda last, steps: last + (1 - last) * (1 - fmpq(1, 2**steps)),
)


def continues(problem: Problem, point: Point) -> bool:
    ends: dict[str, int] = {}
    for base, place in problem.grounder.entries.values():
        if len(place) == 1 and base in _chained(problem.context):
            ends[base] = max(ends.get(base, place[0]), place[0])
    if not ends:
        return True
    entries = [
        apply("index", sym(base), k) for base, end in ends.items() for k in (end, end + _FURTHER)
    ]
    try:
        longer = Problem(
            problem.context,
            problem.instance,
            statement=apply(
                "and", problem.context.statement, *(apply("eq", e, ZERO) for e in entries)
            ),
            arithmetic=problem.arithmetic,
        )
    except (Inadmissible, NeedsInteger, Unsupported):
        return False
    known = point.values | {
        name: problem.value(term, point.values) for name, term in problem.solved.items()
    }
    return any(longer.admits(_extended(longer, known, point, way)) for way in _WAYS)


def _chained(context: Context) -> set[str]:
    """The sequences of which one condition, for every index, names two entries."""
    found = set()
    for letters, body in map(strip_for_all, context.conditions):
        entries = {n for n in body.walk() if n.op == "index" and n.free.intersection(letters)}
        bases = [base_name(entry) for entry in entries] if len(letters) == 1 else []
        found |= {base for base in bases if base and bases.count(base) > 1}
    return found - context.shapes.keys() - context.entry_shapes.keys()


def _extended(
    longer: Problem, known: dict[str, Value], point: Point, way: Callable[[Value, int], Value]
) -> Point:
    places = longer.grounder.entries
    lasts = {
        places[name][0]: name
        for name in sorted(known.keys() & places.keys(), key=places.__getitem__)
    }
    values = {}
    for name in longer.variables:
        base, place = places.get(name, (name, ()))
        if name in known or base not in lasts or len(place) != 1:
            values[name] = known.get(name, fmpq(0))
        else:
            values[name] = way(known[lasts[base]], abs(place[0] - places[lasts[base]][1][0]))
    return Point(values, point.roots)
