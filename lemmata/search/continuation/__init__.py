"""Whether a point's few entries go on for ever, under the conditions that hold at every index.

`a_1 = 1` meets `a_{k+1} = 2 a_k` and `|a_k| <= 1` by itself, and yet no sequence begins so. Such a
point is no counterexample. `rules` finds the conditions that could run out, `system` writes them
for one step in time, `runs` tries ways to go on, and `invariants` proves that one never fails.
"""

from __future__ import annotations

from ...kernel.problem import Point, Problem


def continues(problem: Problem, point: Point) -> bool:
    """True only if it is shown."""
    if all(condition.op != "forall" for condition in problem.context.conditions):
        return True
    from .rules import groups_at_risk

    groups = groups_at_risk(problem)
    if not groups:
        return True
    from .runs import goes_on

    return all(goes_on(problem, point, group) for group in groups)
