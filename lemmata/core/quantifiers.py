"""Bound symbols, free subscripts and quantifiers."""

from __future__ import annotations

from collections.abc import Iterator

from .tree import BINDERS, Term, apply, is_scoped, sym


def scoped_nodes(
    term: Term, binders: tuple[Term, ...] = ()
) -> Iterator[tuple[Term, tuple[Term, ...]]]:
    """Every node with the binders in whose scope it stands, outermost first."""
    seen: set[int] = set()
    stack = [term]
    while stack:
        node = stack.pop()
        if id(node) in seen:
            continue
        seen.add(id(node))
        yield node, binders
        if node.op not in BINDERS:
            stack.extend(reversed(node.args))
            continue
        for position, child in enumerate(node.args):
            if position != 1:
                yield from scoped_nodes(child, (*binders, node) if is_scoped(position) else binders)


def bound_names(binders: tuple[Term, ...]) -> set[str]:
    return {binder.args[1].value for binder in binders}


def subscript_letters(term: Term) -> set[str]:
    """The free symbols that stand in a subscript. The `y` of `p_{y_i}` is not one."""
    return {
        name
        for node, binders in scoped_nodes(term)
        if node.op == "index"
        for subscript in node.args[1:]
        for name in subscript.free - bound_names(binders) - _sequence_names(subscript)
    }


def _sequence_names(term: Term) -> set[str]:
    return {name for node in term.walk() if node.op == "index" for name in node.args[0].free}


def for_all(condition: Term, letters: list[str], guards: list[Term]) -> Term:
    if guards:
        condition = apply("implies", apply("and", *guards), condition)
    for name in reversed(letters):
        condition = apply("forall", condition, sym(name))
    return condition


def strip_for_all(condition: Term) -> tuple[list[str], Term]:
    letters = []
    while condition.op == "forall":
        letters.append(condition.args[1].value)
        condition = condition.args[0]
    return letters, condition
