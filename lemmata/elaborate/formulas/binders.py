"""Bound variables among definitions, and the ranges that sums leave out."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING

from ...core import INFINITY, MATRIX_OPERATIONS, ONE, RELATIONS, Term, fresh, sym
from ...core.context import INDEXED_BINDERS
from ...core.quantifiers import scoped_nodes, strip_for_all
from ...syntax.formulas.dots import UNKNOWN
from ...syntax.formulas.errors import Unreadable
from ...syntax.formulas.nodes import MAYBE, MEMBER
from .. import conventions
from .facts import Formula, base_of, labelled

if TYPE_CHECKING:
    from .resolve import Resolver


def binder(r: Resolver, raw: Term) -> Term:
    raw = _without_fixed_index(r, raw)
    variable, frame = raw.args[1], r.frame
    if variable.op not in ("sym", "sub"):
        raise r.error("this must be a symbol", variable if variable.span else raw)
    name = labelled(variable)
    if variable.op == "sub" and r.facts.naming.indices(
        base_of(variable) or "", variable, frame.indices
    ):
        raise r.error("an entry of a sequence cannot be a bound variable", variable)
    # What the parameters stand for must not be captured.
    incoming = {k for other, value in frame.values.items() if other != name for k in value.free}
    taken = incoming | raw.free | r.facts.usage.variables | r.facts.usage.counters
    own = fresh(name, taken) if name in incoming else name
    mark, densities = len(r.leaked), len(r.densities)
    scoped = _scoped(r, raw, name, own)
    if own in r.leaked[mark:] and not _captures(r, raw, own):
        own = fresh(name, taken | set(r.leaked[mark:]))
        scoped = _scoped(r, raw, name, own)
    r.leaked[mark:] = [k for k in r.leaked[mark:] if k != own]
    bounds = [UNKNOWN if a == UNKNOWN else r.value(a) for a in raw.args[2:4]]
    if raw.value == MEMBER and (stands_alone(scoped[0], own) or bounds[1].free & r.facts.declared):
        advice = rf"{name} \in \{{1, \dots, n\}}"
        raise r.error(f"the members of this set are not known: write {advice} below the sum", raw)
    if UNKNOWN in bounds and raw.op == "integral":
        # Only a normal density shows that the whole line is meant.
        if sym(own) not in r.densities[densities:] or own in r.frame.formula.usage.variables:
            raise r.error("this integral needs its bounds", raw)
        bounds = [-INFINITY, INFINITY]
    if UNKNOWN in bounds:
        found = _range(r, raw, own, scoped[0], open_above=bounds[1] == UNKNOWN)
        bounds = [default if b is UNKNOWN else b for b, default in zip(bounds, found, strict=True)]
    parts = (scoped[0], r.made("sym", (), variable, own), *bounds, *scoped[1:])
    return r.made(raw.op, parts, raw, None if raw.op in INDEXED_BINDERS else raw.value)


def _scoped(r: Resolver, raw: Term, name: str, own: str) -> list[Term]:
    frame = r.frame
    counts = raw.op in (*INDEXED_BINDERS, "forall") or name in conventions.INDEX
    indices = frame.indices | {name} if counts else frame.indices - {name}
    held = frame.held | {name} if raw.op == "subs" else frame.held
    inner = replace(frame, values={**frame.values, name: sym(own)}, indices=indices, held=held)
    with r.within(inner), _shaped(r, raw, own):
        body = r.condition(raw.args[0]) if raw.op == "forall" else r.value(raw.args[0])
        return [body, *map(r.condition, raw.args[4:])]


@contextmanager
def _shaped(r: Resolver, raw: Term, name: str) -> Iterator[None]:
    r"""Under `\forall x \in \mathbb{R}^d`, x is a vector."""
    body = strip_for_all(raw)[1]
    guards = body.args[0].walk() if raw.op == "forall" and body.op == "implies" else ()
    members = (g.args[1] for g in guards if g.op == "in" and g.args[0] == raw.args[1])
    sizes = next((space.args for space in members if space.op == "reals" and space.args), None)
    outer = r.shapes.arrays.get(name)
    if sizes:
        r.shapes.declare(name, tuple(map(r.elsewhere, sizes)))
    try:
        yield
    finally:
        if sizes:
            r.shapes.declare(name, outer)


def _captures(r: Resolver, raw: Term, name: str) -> bool:
    r"""With `y := x^2`, `\int y dx` means the x inside y. Under a sum that is less sure."""
    if raw.op in ("limit", "subs"):
        return True
    if r.frame.expanding or name in r.facts.stated:
        return False
    doubt = (
        f"a definition uses {name}, which is also bound where it is used: make {name} its argument"
    )
    return (raw.op == "integral" and not raw.args[0].has("apply")) or r.reading.other_way(doubt)


def _without_fixed_index(r: Resolver, raw: Term) -> Term:
    r"""`\sum_{j \ne i}` sums over i too, unless i stands elsewhere in the formula."""
    inner = raw.args[0]
    if inner.op != raw.op or inner.value != MAYBE:
        return raw
    name, usage = inner.args[1].value, r.frame.formula.usage
    fixed = name in r.frame.values or name in usage.variables | usage.subscripts | usage.sizes
    if fixed or not (name in inner.args[0].free or name in conventions.DUMMY_INDEX):
        return raw.with_args((inner.args[0], *raw.args[1:4], *inner.args[4:]))
    return raw


def _range(r: Resolver, raw: Term, name: str, body: Term, *, open_above: bool) -> tuple[Term, Term]:
    """The bounds of a sum that names none: declared, or those that its sequences have elsewhere."""
    facts, letter = r.facts, raw.args[1].value
    if not isinstance(letter, str):
        raise r.error("name the index and its range below the sign", raw)
    if letter in facts.ranges:
        low, high = r.elsewhere(facts.ranges[letter].term, facts.ranges[letter]).args
        return low, high
    slots = [
        (node.args[0], position)
        for node in body.walk()
        if node.op == "index"
        for position, index in enumerate(node.args[1:])
        if index == sym(name)
    ]
    for array, position in slots:
        if (shape := r.shapes.of(array)) and shape[position % 2] != UNKNOWN:
            return ONE, shape[position % 2]
    for node in body.walk():
        if node.op in MATRIX_OPERATIONS and node.args[1:] == (sym(name),):
            extent, shape = MATRIX_OPERATIONS[node.op].extent, r.shapes.of(node.args[0])
            if extent and shape and UNKNOWN not in shape and (last := extent(shape)):
                return ONE, last
    keys = [
        *((array.value, position) for array, position in slots),
        *[letter] * (not stands_alone(body, name)),
    ]
    for key in keys:
        if key in facts.usage.extents:
            low, high = facts.usage.extents[key]
            return r.elsewhere(low), r.elsewhere(high)
    # Any range will do, unless the formula may be speaking of its length or its ends.
    counted = conventions.LENGTH.among(
        facts.usage.variables | facts.usage.sizes | facts.usage.subscripts
    )
    if open_above and (counted or not slots or stands_alone(body, name) or letter == "n"):
        advice = rf"{letter} \in \{{1, \dots, {min(counted & set('nN') or counted or 'n')}\}}"
        raise r.error(f"the range of {letter} is not given", raw, advice)
    return ONE, sym("n")


def stands_alone(term: Term, name: str) -> bool:
    if term.op in ("index", "indicator") or name not in term.free:
        return False
    parts = list(term.args) if term.op != "call" else [a for a in term.args if a.op != "sym"]
    if term.op in INDEXED_BINDERS:
        parts = [term.args[0], *term.args[2:4]]
    return term.op == "sym" or any(stands_alone(a, name) for a in parts)


def require_one_set(r: Resolver, formulas: Sequence[Formula]) -> None:
    """The members of a set are read as 1, 2, ..., which is only right if no others are named."""
    sources: dict[tuple[object, int], set[Term | None]] = {}
    summed = [f for f in formulas if f.text and any(n.value == MEMBER for n in f.term.walk())]
    for formula in (*summed, *r.facts.claims) if summed else ():
        for node, binders in scoped_nodes(formula.term):
            sets = {b.args[1].value: b.args[3] if b.value == MEMBER else None for b in binders}
            if node.op == "sub":
                for position, part in enumerate(node.args[1:]):
                    is_free = part.op == "sym" and part.value not in sets
                    if not is_free or formula in r.facts.claims:
                        own = sources.setdefault((base_of(node), position), set())
                        own.add(sets.get(part.value) if part.op == "sym" else None)
            elif node.op in RELATIONS and node.ops <= {node.op, "sym"}:
                sources[node, 0] = {sets.get(name) for name in node.free}
    if any(len(found) > 1 for found in sources.values()):
        message = "it is not known which entries belong to this set: give the range of each sum"
        raise Unreadable(message, summed[0].text, summed[0].term.span)
