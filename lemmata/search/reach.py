"""Claims whose truth turns on something that no instance of the search has."""

from __future__ import annotations

from ..core import INFINITY, LAWS, Term
from ..core.context import Context
from .hunt import Search

_MIN_FUNCTIONS = 3


def out_of_reach(search: Search) -> str | None:
    """Why it means too little that the search found no counterexample."""
    context = search.context
    working = [probe.problem for probe in search.probes if probe.valid]
    is_equation = context.statement.op == "eq"
    # Weak dependence breaks an equation, but a bound may need the strongest there is.
    if search.lacks_coupling and not (
        is_equation and any(problem.grounder.randomness.is_tilted for problem in working)
    ):
        return "Not every kind of dependence of these variables can be built. Are they independent?"
    functions = {tuple(problem.instance.functions.values()) for problem in working}
    if any(functions) and len(functions) < _MIN_FUNCTIONS:
        return "Too few of the functions tried could be shown to meet the assumptions."
    if _is_about_a_tail(context):
        return "Whether it is finite turns on a tail, and the search has only short tails."
    has_any_law = any(law.value not in LAWS for law in context.laws.values())
    tunable = [p for p in search.probes if p.problem.instance.coupling.free_weights]
    if has_any_law and not is_equation and tunable and not any(p.valid for p in tunable):
        return "No law with a rare large value could be found that meets the assumptions."
    return None


def _is_about_a_tail(context: Context) -> bool:
    """Whether it says that a mean, series or integral of something arbitrary is finite."""
    statement = context.statement
    if statement.op not in ("lt", "gt", "ne") or INFINITY not in statement.args:
        return False
    arbitrary = {
        name for x, law in context.laws.items() if law.value not in LAWS for name in x.free
    }

    def has_tail(node: Term) -> bool:
        if node.op in ("expect", "variance", "covariance"):
            return node.has("call") or not node.free.isdisjoint(arbitrary)
        is_endless = node.op in ("sum", "integral") and INFINITY in node.args
        return is_endless and node.has("call", "index")

    return any(map(has_tail, statement.walk()))
