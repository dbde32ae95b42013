"""The variables that a counterexample need not show. It was checked with all of them."""

from __future__ import annotations

from collections import defaultdict

from ..core import Term
from .problem import Problem

_DIRECTIONS = {"lt": 1, "le": 1, "gt": -1, "ge": -1}


def irrelevant(problem: Problem) -> set[str]:
    """Those that the sides do not depend on, and whose conditions can be met whatever the rest."""
    context, stated = problem.context, problem.context.statement.free
    shown_anyway = Term("tuple", (*context.laws.values(), *problem.instance.functions.values()))
    whole = {*context.shapes, *context.entry_shapes, *shown_anyway.free}

    def is_named(name: str) -> bool:
        """An entry of a sequence counts only if it is used; a vector is shown whole."""
        base = problem.base(name)
        is_stated = base in stated and (base == name or name in problem.solved)
        return is_stated or base in whole or base.startswith("~")

    variables = {*problem.variables, *problem.solved}
    needed = set(filter(is_named, variables))
    solutions = (term for name, term in problem.solved.items() if name in needed)
    needed |= Term("tuple", (*problem.left.entries, *problem.right.entries, *solutions)).free
    conditions = _without_slack(problem.conditions, needed)
    while tied := {n for c in conditions if not needed.isdisjoint(c.free) for n in c.free} - needed:
        needed |= tied
    return variables - needed


def _without_slack(conditions: list[Term], needed: set[str]) -> list[Term]:
    """Without those that are met by taking some other variable large enough, or small enough."""
    ways: dict[str, set[int]] = defaultdict(set)
    for condition in conditions:
        for name in condition.free - needed:
            ways[name].add(_way(condition, name))
    slack = {name for name, found in ways.items() if found in ({1}, {-1})}
    rest = [condition for condition in conditions if slack.isdisjoint(condition.free)]
    return _without_slack(rest, needed) if slack else rest


def _way(condition: Term, name: str) -> int:
    """1 if it only bounds the variable from below, -1 if from above, and else 0."""
    if condition.op in _DIRECTIONS:
        left, right = condition.args
        for own, other, way in ((right, left, 1), (left, right, -1)):
            if own.op == "sym" and own.value == name and name not in other.free:
                return way * _DIRECTIONS[condition.op]
    return 0
