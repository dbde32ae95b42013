"""Rewrite a claim as plain relations: one for each way in which it can be read."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from ..model.instances import shape_of
from ..terms import ZERO, Claim, Term, apply, fresh, rewrite, substitute, sym
from ..terms.context import Context


def plain_forms(claim: Claim) -> tuple[list[Claim], str | None]:
    """The forms, and what to declare if their verdicts differ."""
    forms: list[Claim] = []
    doubt = claim.ambiguity
    for statement in (claim.statement, *claim.readings):
        form = replace(claim, statement=statement)
        while form.statement.op == "implies":
            premise, conclusion = form.statement.args
            form = replace(form, statement=conclusion, assumptions=(*form.assumptions, premise))
        if form.statement.op == "propto":
            forms += _proportional(form)
            doubt = doubt or "It is proportional in some of its symbols only; state the constant."
        elif form.statement.op == "approx" and any(a.op == "tends" for a in form.assumptions):
            forms += _asymptotically_equal(form)
            doubt = (
                doubt or "The leading terms agree but a later one does not; state the remainder."
            )
        else:
            forms.append(form)
            if other := _other_jacobian_layout(form):
                forms.append(other)
                doubt = doubt or "A Jacobian has two layouts; write the claim for its entries."
    return forms, doubt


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
        nonzero = apply("ne", right, ZERO)
        assumptions = tuple(dict.fromkeys((*claim.assumptions, *again, nonzero)))
        yield replace(claim, statement=crossed, assumptions=assumptions)


def _asymptotically_equal(claim: Claim) -> list[Claim]:
    """The ratio tends to one; and an expansion is right as far as its last term."""
    left, right = claim.statement.args
    if claim.statement.value is not None and not left.free:
        return [claim]
    scales = [right, right.args[-1]] if right.op == "add" else [right]
    return [
        replace(claim, statement=apply("eq", left, right + apply("little_o", s))) for s in scales
    ]


def _other_jacobian_layout(claim: Claim) -> Claim | None:
    """The derivative of a vector in a vector is a matrix or its transpose, by convention."""
    if not claim.statement.has("diff"):
        return None
    context = Context(claim)
    vectors = {name for name, shape in context.shapes.items() if len(shape) == 1}

    def transposed(node: Term) -> Term:
        is_jacobian = (
            node.op == "diff"
            and node.args[1].value in vectors
            and node.args[0].op != "diff"
            and shape_of(context, node.args[0]) not in (None, (1, 1))
        )
        return apply("transpose", node) if is_jacobian else node

    other = rewrite(claim.statement, transposed) if vectors else claim.statement
    return None if other == claim.statement else replace(claim, statement=other)
