"""Under d/dx, a symbol that an equation ties to x moves with it. ∂ and ∇ hold it fixed."""

from __future__ import annotations

import re
from contextlib import suppress
from typing import TYPE_CHECKING

from ...core import Term, apply
from ...syntax.formulas.cursor import without_spans
from ...syntax.formulas.errors import Unreadable
from .. import conventions

if TYPE_CHECKING:
    from .resolve import Resolver

_SIGNS = re.compile(r"(\\nabla|∇|\\grad)|(\\partial|∂|\\pdv)|\\dv|(?<![\\a-z])d")


def sign_of(r: Resolver, raw: Term) -> str:
    r"""How a derivative is written: "d", `\partial` or `\nabla`."""
    match = _SIGNS.search(r.frame.formula.text, *(raw.span or (0,)))
    return "d" if not (match and match.lastindex) else (r"\nabla", r"\partial")[match.lastindex - 1]


def total_derivative(r: Resolver, raw: Term, body: Term, variable: Term) -> Term | None:
    """By implicit differentiation. None if nothing in the body is tied to the variable."""
    stated = [
        c for c in r.facts.conditions if c.term.op == "eq" and not c.term.has("diff", "slope")
    ]
    if not stated or variable.op != "sym" or sign_of(r, raw) != "d":
        return None
    equations = []
    for formula in stated:
        with suppress(Unreadable):
            equations.append(r.elsewhere(formula.term, formula))
    x = variable.value
    ties = _ties(r, x, equations)
    moving = set().union(*ties.values())
    if moving.isdisjoint(body.free):
        return None
    (equation, _), name = next(iter(ties.items())), min(moving & body.free)
    is_plain = not any(map(r.shapes.of, equation.walk())) and not equation.has("index")
    if len(ties) > 1 or len(moving) > 1 or not is_plain:
        message = (
            f"an equation ties {name} to {x}: say how it depends on {x}, or that it is constant"
        )
        raise r.error(message, raw, rf"{name} := \dots")
    doubt = rf"{name} may move with {x}, or be held fixed: write \partial, or define {name}"
    is_alone = raw.args[0].op == "sym"
    if not is_alone and _may_be_fixed(r, name, variable, equation) and r.reading.other_way(doubt):
        return None
    gap, y = equation.args[0] - equation.args[1], Term("sym", (), name)
    rate = -(apply("diff", gap, variable.at(None)) / apply("diff", gap, y))
    body = without_spans(body)
    parts = (apply("diff", body, variable.at(None)), apply("diff", body, y) * rate)
    return r.made("add", parts, raw)


def _ties(r: Resolver, x: str, equations: list[Term]) -> dict[Term, set[str]]:
    """Each equation that x reaches through others, with the symbols that it may move."""
    facts = r.facts
    fixed = facts.constants | facts.usage.sizes | facts.usage.subscripts
    fixed |= {name for e in equations if len(e.free) == 1 for name in e.free} - {x}
    ties: dict[Term, set[str]] = {}
    reached = {x}
    while near := [e for e in equations if e not in ties and not reached.isdisjoint(e.free)]:
        for equation in near:
            names = set(equation.free) - fixed - {x}
            if len(names) > 1 or equation.has("call"):
                # Beside others, such a letter is a parameter, and x = -b / 2a names a point.
                is_parameter = _is_parameter(r, x)
                names = {k for k in names if is_parameter or not _is_parameter(r, k)}
            ties[equation] = names
            reached |= names
    return {equation: names for equation, names in ties.items() if names}


def _is_parameter(r: Resolver, name: str) -> bool:
    return name in conventions.PARAMETER and name not in r.facts.unrestricted


def _may_be_fixed(r: Resolver, name: str, variable: Term, equation: Term) -> bool:
    """`x = 2a` may only name the point at which the derivative is taken."""
    is_parameter = _is_parameter(r, name) and not _is_parameter(r, variable.value)
    return is_parameter or variable == equation.args[0]
