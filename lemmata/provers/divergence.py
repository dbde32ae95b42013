"""Equations with a side that diverges. SymPy must say so, and our own estimate must agree."""

from __future__ import annotations

from dataclasses import replace

from ..core import INFINITY, ZERO, Claim, Counterexample, Result, Term, UsageError
from ..core.context import Context
from ..kernel import conclude
from ..kernel.certify import Outcome
from ..kernel.display import show_point, show_value
from ..kernel.evidence import Oracle
from ..search.hunt import Search
from ..search.numerical.quadrature import Diverges


def decide(claim: Claim, seed: int) -> Result | None:
    """A verdict if the equation's one series or improper integral diverges at every point."""
    statement = claim.statement
    nodes = [n for n in statement.walk() if n.op in ("sum", "integral")]
    if statement.op != "eq" or len(nodes) != 1 or not nodes[0].free <= statement.free:
        return None
    (node,) = nodes
    if node.op == "sum" and INFINITY not in node.args:
        return None
    is_left = node in statement.args[0].walk()
    other = statement.args[is_left]
    is_infinite = other in (INFINITY, -INFINITY)
    finite = statement.with_args((node, ZERO)) if is_infinite else statement
    search = Search(claim.header, Context.literally(replace(claim, statement=finite)), seed)
    for probe in search.more_probes():
        for (point, _), _ in zip(probe.stream, range(8), strict=False):
            judgement = point and probe.judge(point)
            if not point or not judgement or judgement.outcome is Outcome.UNDEFINED:
                continue
            if not isinstance(judgement.trouble, Diverges) or not probe.problem.admits(point):
                return None
            value = _sympy_value(node, search.context)
            if value is None:
                return None
            if is_infinite:
                right = value == other and node in statement.args
                return conclude(claim, Oracle("sympy", "divergence")) if right else None
            texts = ["diverges", show_value((judgement.left or judgement.right)[0])]
            example = Counterexample(
                show_point(probe.problem, point), *texts[:: 1 if is_left else -1]
            )
            return conclude(claim, Oracle("sympy", "divergence", example))
    return None


def _sympy_value(node: Term, context: Context) -> Term | None:
    """Plus or minus infinity, the node itself if it diverges in another way, or else None."""
    import sympy

    from ..elaborate.python.sympy_export import to_sympy

    try:
        expression = to_sympy(node, context)
        value = expression.doit()
        if value in (sympy.oo, -sympy.oo):
            return INFINITY if value == sympy.oo else -INFINITY
        is_closed_series = node.op == "sum" and not node.free
        return node if is_closed_series and expression.is_convergent() is sympy.false else None
    except (NotImplementedError, UsageError):
        return None
