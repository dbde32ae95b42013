"""Whether a few entries of a sequence can go on, under a condition that ties each to the next.

`a_1 = 1` meets `a_{k+1} = 2 a_k` and `|a_k| <= 1` by itself, and yet no sequence begins so.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping

from flint import fmpq

from ..core import Term, apply, sym
from ..core.context import Context, base_name
from ..core.quantifiers import strip_for_all
from ..kernel.assumptions import ground_conditions
from ..kernel.ground import Grounder
from ..kernel.instance import NeedsInteger
from ..kernel.numbers import NoValue, Undefined, Unsupported, Value, ball
from ..kernel.problem import Point, Problem

_FURTHER = 60
_ORDERS = {"le": 1, "lt": 1, "ge": -1, "gt": -1}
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
    chained, entries = _chained(problem.context), problem.grounder.entries.values()
    arrays = problem.context.entry_shapes
    ends = dict(
        sorted(
            (base, place[0])
            for base, place in entries
            if base in chained and len(place) == 1 + len(arrays.get(base, ()))
        )
    )
    if not ends:
        return True
    longer = Grounder(problem.context, problem.instance)
    try:
        for base, place in (*entries, *((base, (end + _FURTHER,)) for base, end in ends.items())):
            if not base.startswith("~"):
                longer.lower(apply("index", sym(base), *place) if place else sym(base))
        conditions, _ = ground_conditions(longer)
        solved = {name: problem.value(term, point.values) for name, term in problem.solved.items()}
    except (NeedsInteger, NoValue, Unsupported):
        return False
    known = point.values | solved
    further = [condition for condition in conditions if not condition.free <= known.keys()]
    return any(_goes_on(problem, longer.entries, further, dict(known), way) for way in _WAYS)


def _chained(context: Context) -> set[str]:
    """The sequences of which one condition, for every index, names two entries. Arrays are dear to
    follow, and can always go on unless something bounds them."""
    found, bounded = set(), set()
    for letters, body in map(strip_for_all, context.conditions):
        entries = {n for n in body.walk() if n.op == "index" and n.free.intersection(letters)}
        bases = [base_name(entry) for entry in entries] if len(letters) == 1 else []
        found |= {base for base in bases if base and bases.count(base) > 1}
        bounded |= set(bases) if body.op != "eq" else set()
    return found - context.shapes.keys() - (context.entry_shapes.keys() - bounded)


def _goes_on(
    problem: Problem,
    places: Mapping[str, tuple[str, tuple[int, ...]]],
    conditions: list[Term],
    values: dict[str, Value],
    way: Callable[[Value, int], Value],
) -> bool:
    """Entries come from their recurrence, or else in the given way from the last known one."""
    lasts = {
        places[name][0]: name
        for name in sorted(values.keys() & places.keys(), key=places.__getitem__)
    }
    rules = {
        lone.value: other
        for equation in conditions
        if equation.op == "eq"
        for lone, other in (equation.args[::-1], equation.args)
        if lone.op == "sym" and lone.value not in other.free
    }
    # The entries of an implicit recurrence cannot be had here, so they are taken on trust.
    implicit = {
        name
        for c in conditions
        if c.op == "eq"
        for name in c.free
        if rules.keys().isdisjoint(c.free)
    }

    def value(name: str) -> Value:
        if name not in values:
            base, place = places.get(name, (name, ()))
            steps = abs(place[0] - places[lasts[base]][1][0]) if place and base in lasts else 0
            values[name] = way(values[lasts[base]], steps) if steps else fmpq(0)
            if name in rules:
                values[name] = ball(at(rules[name]))
        return values[name]

    def at(term: Term) -> Value:
        return problem.value(term, {name: value(name) for name in term.free})

    slacks: dict[object, list[Value]] = {}
    for condition in sorted(
        conditions, key=lambda c: max(places[n][1] for n in c.free if n in places)
    ):
        try:
            if not implicit.isdisjoint(condition.free):
                continue
            if not at(condition):
                return False
            if condition.op in _ORDERS:
                small, large = map(at, condition.args[:: _ORDERS[condition.op]])
                form = tuple(
                    places[n.value][0] if n.value in places else n.op for n in condition.walk()
                )
                slacks.setdefault(form, []).append(ball(large) - ball(small))
        except Undefined:
            return False
        except NoValue:  # balls cannot confirm an equation, but they would show a clear failure
            continue
    return not any(_runs_out(*trend[-3:]) for trend in slacks.values() if trend[2:])


def _runs_out(first: Value, second: Value, third: Value) -> bool:
    """A slack that falls, and no more slowly than before, will be spent."""
    return bool(third < second < first and not second - third < first - second)
