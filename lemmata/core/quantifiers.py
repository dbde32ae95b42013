"""Which letters of an assumption mean "for all": `p_i > 0` speaks of every entry."""

from __future__ import annotations

from collections.abc import Iterator

from .tree import BINDERS, Term, apply, is_scoped, sym

_DUMMIES = frozenset("stuvwxyz")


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
    general = {k for k in letters if _is_general_index(k, condition, statement, sizes)}
    calls = {node for node in condition.walk() if node.op == "call"}
    arguments = {name for call in calls for name in call.free} & condition.free - letters - sizes
    general |= {x for x in arguments if _is_general_argument(x, condition, calls, statement)}
    return sorted(general)


def _is_general_index(name: str, condition: Term, statement: Term, sizes: set[str]) -> bool:
    entries = {node for node in condition.walk() if node.op == "index"}
    using = [entry for entry in entries if name in entry.free]
    is_equation = condition.op == "eq"
    if name in sizes:  # `a_n > 0`, `a_n = 2n` and `a_n = 2 a_{n-1}`, but not `a_n = 0`
        is_recurrence = len({entry.args[0] for entry in using}) < len(using)
        is_formula = (
            is_equation and len(entries) == 1 and all(name in s.free for s in condition.args)
        )
        return is_recurrence or is_formula or (not is_equation and len(entries) == 1)
    if name not in statement.free:
        return True
    # `y_c = 1`, `x_i > x_j` and `x_k = \max_i x_i` are about the entries that the claim names.
    is_one_value = is_equation and {side.op for side in condition.args} == {"index", "num"}
    rivals = {entry.args[0] for entry in entries if name not in entry.free}
    is_compared = any(entry.args[0] in rivals for entry in using)
    is_compared &= not (is_equation and condition.has("sum", "prod"))
    is_compared &= len(subscript_letters(condition)) < 3  # as in the triangle inequality
    return not is_compared and not (is_one_value and len(using[0].args) == 2)


def _is_general_argument(name: str, condition: Term, calls: set[Term], statement: Term) -> bool:
    """`f'(a) = 0` is about the point a, where `f''(x) > 0` and `f(-x) = f(x)` are about f."""
    if condition.op == "eq" and len(calls) == 1 and not all(name in s.free for s in condition.args):
        return name in _DUMMIES and name not in statement.free
    alone = {argument.value for call in calls for argument in call.args if argument.op == "sym"}
    if len(calls) == 1 and name in "abc":
        return False
    if alone.isdisjoint(statement.free) and name.isalpha():
        return name in alone or name not in statement.free  # in f(x + T) = f(x), T is fixed
    return name in _DUMMIES and (name not in statement.free or alone & statement.free == {name})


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
