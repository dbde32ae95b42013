"""Sums, products and extrema of lowered terms: written out, or kept as a loop."""

from __future__ import annotations

from collections.abc import Mapping

from ..core import FALSE, INFINITY, ONE, TRUE, ZERO, Term, apply, num, substitute
from . import matrices
from .matrices import Lowered, entrywise, scalar
from .numbers import Unsupported

UNDEFINED = apply("guard", ZERO, FALSE)


def only_if(op: str, condition: Term, value: Lowered) -> Lowered:
    if condition == TRUE:
        return value
    if op not in ("sum", "prod"):
        raise Unsupported("an extremum under a condition on the values")
    neutral = ZERO if op == "sum" else ONE
    return entrywise(value, lambda entry: apply("cases", condition, entry, TRUE, neutral))


def written_out(op: str, parts: list[tuple[Term, Lowered]]) -> Lowered:
    values = [only_if(op, condition, value) for condition, value in parts]
    if op in ("sum", "prod"):
        return matrices.add(values) if op == "sum" else matrices.multiply(values)
    return apply(op.removeprefix("big"), *map(scalar, values)) if values else UNDEFINED


def loop(op: str, body: Term, dummy: Term, low: Term, high: Term) -> Term:
    if low != -INFINITY or op != "sum":
        return Term(op, (body, dummy, low, high))
    mirrored = substitute(body, {dummy.value: -dummy})
    if high != INFINITY:
        return Term(op, (mirrored, dummy, -high, INFINITY))
    return Term(op, (body, dummy, ZERO, high)) + Term(op, (mirrored, dummy, ONE, high))


def least(term: Term, starts: Mapping[str, int]) -> int | None:
    """The least value of an integer sum of loop indices that count up from `starts`."""
    if term.op == "sym":
        return starts.get(term.value)
    if term.op == "num":
        return int(term.value) if term == num(int(term.value)) else None
    parts = [value for part in term.args if (value := least(part, starts)) is not None]
    if len(parts) < len(term.args):
        return None
    if term.op == "mul" and len(parts) == 2 and min(parts) >= 0:
        return parts[0] * parts[1]
    return sum(parts) if term.op == "add" else None
