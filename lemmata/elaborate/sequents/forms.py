"""Statements that are no plain relations, as the relations that they stand for."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

from ...core import FUNCTIONS, INFINITY, ONE, ZERO, Claim, Term, apply, fresh, substitute, sym
from ...kernel.numbers import Unsupported
from .closing import Closing

_MAX_SUMMANDS = 12


def plain_forms(claim: Claim, closing: Closing) -> tuple[list[Claim], str | None]:
    """The relations, and what to state if their verdicts differ. None if it is one already."""
    statement = claim.statement
    if statement.op == "in" and statement.args[1].op == "set" and not closing.written.shapes:
        # That x is one of a few numbers, as an equation: balls can agree, but never be equal.
        gaps = (statement.args[0] - element for element in statement.args[1].args)
        return [replace(claim, statement=apply("eq", apply("mul", ONE, *gaps), ZERO))], None
    if statement.op == "propto":
        doubt = "It is proportional in some of its symbols only; state the constant."
        return list(_proportional(claim, closing)), doubt
    if statement.op == "approx" and closing.written.limits:
        doubt = "The leading terms agree, but not a later one; state the remainder."
        return _asymptotically_equal(claim), doubt
    return [], None


def _proportional(claim: Claim, closing: Closing) -> Iterator[Claim]:
    """The sides are in the same ratio at two points, which differ in the symbols that vary."""
    left, right = claim.statement.args
    taken = claim.statement.free.union(*(a.free for a in claim.assumptions))
    shared = sorted((right.free or left.free) - closing.sizes) or sorted(claim.statement.free)
    stated = claim.statement.value
    choices: list[tuple[str, ...]] = [stated] if stated else [(name,) for name in shared]
    for names in choices or [()]:
        second = {name: sym(fresh(name, taken)) for name in names}
        again = [substitute(a, second) for a in claim.assumptions]
        again += [substitute(d, second) for d in closing.defaults if d.free & set(names)]
        crossed = apply("eq", left * substitute(right, second), substitute(left, second) * right)
        nonzero = (apply("premise", apply("ne", side, ZERO)) for side in (left, right))
        assumptions = tuple(dict.fromkeys((*claim.assumptions, *again, *nonzero)))
        yield replace(claim, statement=crossed, assumptions=assumptions)


def _asymptotically_equal(claim: Claim) -> list[Claim]:
    """The error is small beside the right side, and beside each term that it spells out."""
    left, right = claim.statement.args
    if claim.statement.value is not None and not left.free:
        return [claim]
    limits = [a for a in claim.assumptions if a.op == "tends"]
    scales = [right, *_summands(right)]
    if any(op in FUNCTIONS for op in right.ops) and not any(INFINITY in a.walk() for a in limits):
        scales.append(right - substitute(right, {a.args[0].value: a.args[1] for a in limits}))
    moving = {name for a in limits for name in a.args[0].free}
    kept = [s for k, s in enumerate(dict.fromkeys(scales)) if not k or s.free & moving]
    return [replace(claim, statement=apply("eq", left, right + apply("little_o", s))) for s in kept]


def _summands(term: Term) -> list[Term]:
    if term.op in ("add", "neg"):
        return [part for argument in term.args for part in _summands(argument)]
    if term.op == "div":
        return [part / term.args[1] for part in _summands(term.args[0])]
    if term.op != "mul":
        return [term]
    parts = [Term("mul", factors) for factors in product(*map(_summands, term.args[:8]))]
    if len(term.args) > 8 or len(parts) > _MAX_SUMMANDS:
        raise Unsupported("≈ before so long a product; state the remainder")
    return parts
