"""Which letters of an assumption mean "for all": `p_i > 0` speaks of every entry."""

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


def general_letters(condition: Term, statement: Term, sizes: set[str]) -> list[str]:
    """The letters for all of whose values the condition is meant to hold."""
    letters = subscript_letters(condition)
    entries = {node for node in condition.walk() if node.op == "index"}
    general = {k for k in letters if _is_general_index(k, condition, entries, statement, sizes)}
    calls = {node for node in condition.walk() if node.op == "call"}
    for name in {n for call in calls for n in call.free} & condition.free - letters - sizes:
        # `f'(a) = 0` is about the point a, where `f''(x) > 0` and `f(-x) = f(x)` are about f.
        about_a_point = condition.op == "eq" and len(calls) == 1 and _is_pinned(condition, name)
        if not about_a_point and _is_dummy_argument(name, calls, statement):
            general.add(name)
    return sorted(general)


def _is_general_index(
    name: str, condition: Term, entries: set[Term], statement: Term, sizes: set[str]
) -> bool:
    using = [entry for entry in entries if name in entry.free]
    if name in sizes:
        is_recurrence = len({entry.args[0] for entry in using}) < len(using)
        return is_recurrence or (condition.op != "eq" and len(entries) == 1)
    picks_one_entry = (
        condition.op == "eq"
        and name in statement.free
        and {side.op for side in condition.args} == {"index", "num"}
        and len(using[0].args) == 2
    )
    return not picks_one_entry


def _is_pinned(equation: Term, name: str) -> bool:
    return sum(name in side.free for side in equation.args) == 1


def _is_dummy_argument(name: str, calls: set[Term], statement: Term) -> bool:
    """In `f(x + T) = f(x)`, x is the dummy and T a parameter."""
    alone = any(argument == sym(name) for call in calls for argument in call.args)
    return alone or name not in statement.free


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
