"""The ground conditions that a point must meet: every instance of every assumption."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import product
from math import prod

from ..core import Term, apply, num, sym
from ..core.context import base_name
from ..core.quantifiers import bound_names, scoped_nodes, strip_for_all, subscript_letters
from . import build
from .ground import Grounder, TooLarge
from .matrices import Lowered, Matrix, scalar
from .numbers import Unsupported

_MAX_ROUNDS = 6
_MAX_INSTANCES = 50_000
Slot = tuple[str, int]
Ranges = dict[Slot, tuple[int, int]]


class Endless(Unsupported):
    """A recurrence has no first entry, which no other sizes or functions would change."""


def ground_conditions(grounder: Grounder) -> tuple[list[Term], list[Term]]:
    """The conditions on a point, and those that must hold for all values of their `all#` symbols.

    Call it after lowering the statement: a condition on a sequence is needed only at the entries
    in use and at those between them.
    """
    if grounder.instance.steady_from and grounder.context.limits:
        raise Unsupported("an infinite sum over a sequence that tends to a limit")
    pointwise, everywhere, indexed = [], [], []
    for condition in grounder.context.conditions:
        letters, body = strip_for_all(condition)
        subscripts = subscript_letters(body)
        if not letters:
            pointwise.append(scalar(grounder.lower(body)))
        elif subscripts.issuperset(letters):
            if grounder.instance.steady_from and not _is_alike_at_every_index(body, letters):
                raise Unsupported("an infinite sum over a sequence whose condition varies along it")
            indexed.append((letters, body))
        elif subscripts.isdisjoint(letters):
            everywhere.append(_for_all_values(grounder, letters, body))
        else:
            raise Unsupported("an assumption for all indices and all real arguments at once")
    instances: dict[tuple[int, tuple[int, ...]], Term] = {}
    for _ in range(_MAX_ROUNDS):
        known, ranges = len(grounder.entries), _ranges_in_use(grounder)
        for position, (letters, body) in enumerate(indexed):
            for values in _needed_values(grounder, letters, body, ranges):
                if (position, values) not in instances:
                    scope = dict(zip(letters, map(num, values), strict=True))
                    instances[position, values] = scalar(grounder.lower(body, scope))
        if len(grounder.entries) == known:
            surely = map(grounder.randomness.surely, [*pointwise, *instances.values()])
            return list(dict.fromkeys(build.conjuncts(build.every(surely)))), everywhere
    raise Endless("the assumptions tie each entry of a sequence to ever further ones")


def _for_all_values(grounder: Grounder, letters: list[str], body: Term) -> Term:
    """A quantified symbol has the shape that its range gives, or else that of its namesake."""
    guards = list(build.conjuncts(body.args[0])) if body.op == "implies" else []
    spaces = [g for g in guards if g.op == "in" and g.args[1].op == "reals" and g.args[1].args]
    shapes = grounder.context.shapes | {g.args[0].value: g.args[1].args for g in spaces}
    if spaces:
        body = apply("implies", apply("and", *(g for g in guards if g not in spaces)), body.args[1])
    scope: dict[str, Lowered] = {}
    for name in letters:
        rows, columns, *_ = [*map(grounder.integer, shapes.get(name, ())), 1, 1]
        entries = tuple(sym(f"all#{name}.{k}") for k in range(rows * columns))
        scope[name] = Matrix(rows, columns, entries) if name in shapes else sym(f"all#{name}")
    return scalar(grounder.lower(body, scope))


def _is_alike_at_every_index(condition: Term, letters: list[str]) -> bool:
    """Then it holds for ever, if it does at the entry from which the sequences are steady."""
    if condition.op == "index":
        return condition.args[1:] == tuple(map(sym, letters)) or condition.free.isdisjoint(letters)
    if condition.op == "sym":
        return condition.value not in letters
    return all(_is_alike_at_every_index(part, letters) for part in condition.args)


def _ranges_in_use(grounder: Grounder) -> Ranges:
    ranges: Ranges = {}
    for base, subscripts in grounder.entries.values():
        for position, k in enumerate(subscripts):
            low, high = ranges.get((base, position), (k, k))
            ranges[base, position] = min(low, k), max(high, k)
    for base, shape in grounder.context.shapes.items():
        for position, size in enumerate(shape):
            if (base, position) in ranges:
                ranges[base, position] = 1, grounder.integer(size)
    return ranges


def _needed_values(
    grounder: Grounder, letters: list[str], body: Term, in_use: Ranges
) -> Iterator[tuple[int, ...]]:
    places: dict[Slot, set[Term]] = {}
    for node, binders in scoped_nodes(body):
        for position, subscript in enumerate(node.args[1:] if node.op == "index" else ()):
            direct = not subscript.has("index") and subscript.free.isdisjoint(bound_names(binders))
            is_window = not subscript.has("index") and not subscript.free.isdisjoint(letters)
            if is_window and not direct and (base_name(node), position) in in_use:
                raise Unsupported("an assumption on a moving window of a sequence")
            if direct and not subscript.free.isdisjoint(letters):
                for base in [base_name(node)] if base_name(node) else sorted(node.args[0].free):
                    places.setdefault((str(base), position), set()).add(subscript)
    ranges = {slot: in_use[slot] for slot in places if slot in in_use}
    if not ranges:
        return
    # A recurrence binds an entry to all those before it, so it runs from the start.
    chained = {slot for slot in ranges if len(places[slot]) > 1}
    declared = {slot for slot in ranges if slot[0] in grounder.context.shapes}
    for slot in chained - declared:
        ranges[slot] = min(ranges[slot][0], 0 if body.op == "implies" else 1), ranges[slot][1]
    is_plain = all(subscript.op == "sym" for slot in places for subscript in places[slot])
    low, high = min(r[0] for r in ranges.values()), max(r[1] for r in ranges.values())
    if not is_plain:
        origin = dict.fromkeys(letters, num(0))
        offset = max(abs(grounder.integer(k, origin)) for slot in places for k in places[slot])
        high = 2 * (2 + offset + max(abs(low), abs(high)))
        low = -high

    def is_inside(slot: Slot, values: Iterable[tuple[str, int]]) -> bool:
        scope, (first, last) = {name: num(value) for name, value in values}, ranges[slot]
        return all(first <= grounder.integer(k, scope) <= last for k in places[slot])

    # Each letter must be at an entry in use, or the others would range over all its values.
    of_letters = [[s for s in ranges if any(k in p.free for p in places[s])] for k in letters]
    candidates = []
    for letter, slots in zip(letters, of_letters, strict=True):
        others = set(letters) - {letter}
        is_alone = slots and all(k.free.isdisjoint(others) for s in slots for k in places[s])
        values = range(low, high + 1)
        candidates.append(
            [v for v in values if not is_alone or any(is_inside(s, [(letter, v)]) for s in slots)]
        )
    if prod(map(len, candidates)) > _MAX_INSTANCES:
        raise TooLarge("an assumption has too many instances")
    for chosen in product(*candidates):
        inside = {slot for slot in ranges if is_inside(slot, zip(letters, chosen, strict=True))}
        if declared <= inside and all(inside.intersection(slots) for slots in of_letters if slots):
            yield chosen
