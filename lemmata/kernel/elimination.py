"""Solve for variables in equations that are linear in them."""

from __future__ import annotations

from collections.abc import Iterable

from ..core import ONE, ZERO, Term, substitute, sym
from . import build

ORDERS = ("lt", "le", "gt", "ge")
_MAX_EQUATIONS = 4


def degree(term: Term, names: frozenset[str] | set[str]) -> int | None:
    """A bound on the term's degree in the given variables; None if it is not a polynomial."""
    done: dict[int, int | None] = {}

    def visit(node: Term) -> int | None:
        if node.free.isdisjoint(names):
            return 0
        if id(node) not in done:
            done[id(node)] = combine(node)
        return done[id(node)]

    def combine(node: Term) -> int | None:
        if node.op == "sym":
            return 1
        parts = [part for part in map(visit, node.args) if part is not None]
        if len(parts) < len(node.args):
            return None
        if node.op in ("add", "neg", "eq", *ORDERS) or (node.op == "div" and parts[1] == 0):
            return max(parts)
        if node.op == "pow" and node.args[1].op == "num" and node.args[1].value in range(100):
            return parts[0] * int(node.args[1].value)
        return sum(parts) if node.op == "mul" else None

    return visit(term)


def isolated(conditions: list[Term], unknowns: Iterable[str]) -> list[Term]:
    """The conditions, with one equation of a nonlinear system rewritten as `unknown = ...`.

    A point can bracket the root of one equation in its variables, but not of two that share them,
    such as a mean and a variance. The new form implies the old wherever it is defined.
    """
    equations = [c for c in conditions if c.op == "eq"]
    if not 1 < len(equations) <= _MAX_EQUATIONS:
        return conditions
    candidates = sorted(unknowns)
    if all(degree(e, set(candidates)) in (0, 1) for e in equations):
        return conditions
    for equation in sorted(equations, key=lambda e: degree(e, e.free) or 100):
        residual = build.sub(*equation.args)
        is_shared = any(e is not equation and e.free & equation.free for e in equations)
        for name in candidates if is_shared else ():
            if degree(residual, {name}) == 1:
                start, end = (substitute(residual, {name: value}) for value in (ZERO, ONE))
                solved = Term("eq", (sym(name), start / (start - end)))
                return [solved if c is equation else c for c in conditions]
    return conditions
