"""Rewrite a claim as plain relations: one for each way in which it can be read."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import product

from ..core import (
    FUNCTIONS,
    INFINITY,
    ONE,
    ZERO,
    Claim,
    Term,
    apply,
    fresh,
    rewrite,
    substitute,
    sym,
)
from ..core.context import Context
from ..kernel.numbers import Unsupported
from ..search.models.instances import shape_of
from .defaults import refuse_doubtful_defaults

_MAX_SUMMANDS = 12


def plain_forms(claim: Claim) -> tuple[list[Claim], str | None]:
    """The forms, and what to declare if their verdicts differ."""
    forms: list[Claim] = []
    doubt = claim.ambiguity
    for statement in (claim.statement, *claim.readings):
        form = replace(claim, statement=statement)
        while form.statement.op == "implies":
            premise, conclusion = form.statement.args
            assumptions = (*form.assumptions, apply("premise", premise))
            form = replace(form, statement=conclusion, assumptions=assumptions)
        refuse_doubtful_defaults(form)
        form = _as_root(form)
        if form.statement.op == "propto":
            forms += _proportional(form)
            doubt = doubt or "It is proportional in some of its symbols only; state the constant."
        elif form.statement.op == "approx" and any(a.op == "tends" for a in form.assumptions):
            forms += _asymptotically_equal(form)
            doubt = doubt or "The leading terms agree, but not a later one; state the remainder."
        else:
            forms.append(form)
            for other, advice in _other_conventions(form):
                forms.append(other)
                doubt = doubt or advice
    return forms, doubt


def _as_root(claim: Claim) -> Claim:
    """That x is one of a few numbers, as an equation: balls can agree, but never be equal."""
    statement = claim.statement
    if statement.op != "in" or statement.args[1].op != "set" or Context(claim).shapes:
        return claim
    gaps = (statement.args[0] - element for element in statement.args[1].args)
    return replace(claim, statement=apply("eq", apply("mul", ONE, *gaps), ZERO))


def _proportional(claim: Claim) -> Iterator[Claim]:
    """The sides are in the same ratio at two points, which differ in the symbols that vary."""
    left, right = claim.statement.args
    context = Context(claim)
    taken = claim.statement.free.union(*(a.free for a in claim.assumptions))
    shared = sorted((right.free or left.free) - context.sizes) or sorted(claim.statement.free)
    stated = claim.statement.value
    choices: list[tuple[str, ...]] = [stated] if stated else [(name,) for name in shared]
    for names in choices or [()]:
        second = {name: sym(fresh(name, taken)) for name in names}
        again = [substitute(a, second) for a in claim.assumptions]
        again += [substitute(d, second) for d in context.defaults if d.free & set(names)]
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


def _other_conventions(claim: Claim) -> Iterator[tuple[Claim, str]]:
    """Where fields differ over what a piece of matrix notation means."""
    if not any(a.has("reals", "complexes") and a.args[-1].args for a in claim.assumptions):
        return
    context = Context(claim)
    for rule, advice in _CONVENTIONS:

        def other(term: Term, rule: Callable[[Context, Term], Term] = rule) -> Term:
            return rewrite(term, lambda node: rule(context, node))

        statement, assumptions = other(claim.statement), tuple(map(other, claim.assumptions))
        if (statement, assumptions) != (claim.statement, claim.assumptions):
            yield replace(claim, statement=statement, assumptions=assumptions), advice


def _transposed_jacobian(context: Context, node: Term) -> Term:
    is_jacobian = (
        node.op == "diff"
        and len(context.shapes.get(node.args[1].value, ())) == 1
        and node.args[0].op != "diff"
        and shape_of(context, node.args[0]) not in (None, (1, 1))
    )
    return apply("transpose", node) if is_jacobian else node


def _definite(context: Context, node: Term) -> Term:
    if node.op in ("gt", "ge") and node.args[1] == ZERO and not node.args[0].has("index"):
        shapes = [context.shapes.get(name, ()) for name in node.args[0].free]
        rows, columns = (shape_of(context, node.args[0]) if any(shapes) else None) or (1, 1)
        is_square = node.args[0].op != "sym" or len(set(shapes[0])) == 1
        if rows == columns > 1 and is_square:
            return Term("succ" if node.op == "gt" else "succeq", node.args)
    return node


def _conjugate_on_the_right(context: Context, node: Term) -> Term:
    return node.with_args(node.args[::-1]) if node.op == "inner" and context.is_complex else node


_CONVENTIONS = (
    (_transposed_jacobian, "A Jacobian has two layouts; write the claim for its entries."),
    (_definite, "For a square matrix write A \\succ 0, or A_{ij} > 0."),
    (_conjugate_on_the_right, "A complex inner product conjugates either side; write x^H y."),
)
