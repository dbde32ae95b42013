"""Assumptions that make other symbols move with a variable that tends to a limit."""

from __future__ import annotations

from collections.abc import Mapping
from copy import copy

from ...core import BINDERS, ONE, ZERO, Term, rewrite, substitute, sym
from ...core.context import Context
from ...core.latex import to_latex
from ...kernel import build
from ...kernel.elimination import degree
from .coefficients import NoExpansion


def replaced(context: Context, values: Mapping[Term, Term]) -> Context:
    """A copy with these nodes replaced everywhere. A limit captures the symbols put into it."""

    def within(term: Term) -> Term:
        return rewrite(term, lambda node: values.get(node, node))

    result = copy(context)
    result.statement = within(context.statement)
    result.limits = [within(limit) for limit in context.limits]
    result.conditions = [within(condition) for condition in context.conditions]
    result.laws = {variable: within(law) for variable, law in context.laws.items()}
    return result


def with_plain_variables(context: Context) -> Context:
    """An entry that tends to a limit, such as h_1, becomes a symbol of its own."""
    entries = [t.args[0] for t in context.limits if t.args[0].op == "index"]
    if any(subscript.free for entry in entries for subscript in entry.args[1:]):
        raise NoExpansion("a whole sequence tends to a limit; name its entry as one symbol")
    return replaced(context, {entry: sym(to_latex(entry)) for entry in entries})


def untied(context: Context, moving: set[str]) -> Context:
    """A copy in which each equation that holds a moving variable has been solved and put in."""
    sizes = (size for shape in (context.shapes | context.entry_shapes).values() for size in shape)
    if any(size.free & moving for size in sizes):
        raise NoExpansion("the size of a vector or matrix tends to a limit")
    for tie in context.conditions:
        if tie.op == "eq" and tie.free & moving:
            ((name, value),) = _solved(tie, moving, context).items()
            binders = (node for node in context.statement.walk() if node.op in BINDERS)
            clashes = (
                b.args[1].value for b in binders if b.op != "limit" or b.args[1].value == name
            )
            if not tie.free.isdisjoint(clashes):
                raise NoExpansion(f"a symbol of {to_latex(tie)} also serves as a bound variable")
            rest = copy(context)
            rest.conditions = [condition for condition in context.conditions if condition != tie]
            return untied(replaced(rest, {sym(name): value}), moving - {name})
    return context


def bounded_parameters(conditions: list[Term], moving: frozenset[str]) -> frozenset[str]:
    """Such as the k of k <= n. They are held fixed, though the author may let them move too."""
    return frozenset(name for c in conditions if c.free & moving for name in c.free) - moving


def _solved(equation: Term, moving: set[str], context: Context) -> dict[str, Term]:
    """Solve for a second moving variable if there is one, else for a symbol that stands alone."""
    both = sorted(equation.free & moving)
    unknowns = set(both) if len(both) > 1 else equation.free - moving
    unknowns -= context.integers | context.shapes.keys()
    # In np = c it is not said which of p and c moves, so the symbol must stand on the left.
    for alone, other in (equation.args, equation.args[::-1])[: len(both)]:
        if alone.op == "sym" and alone.value in unknowns - other.free:
            return {alone.value: other}
    residual = build.sub(*equation.args)
    for name in sorted(unknowns) if len(both) > 1 else ():
        if degree(residual, {name}) == 1:
            start, end = (substitute(residual, {name: value}) for value in (ZERO, ONE))
            return {name: start / (start - end)}
    raise NoExpansion(f"write {to_latex(equation)} with the dependent symbol alone on one side")
