"""Extremes of a quadratic form or of a length over the unit sphere, as eigenvalues."""

from __future__ import annotations

from typing import Any

from ..core import ONE, ZERO, Term, apply
from ..core.meanings import Notation

_IS_LARGEST = {
    "bigmax": True,
    "max": True,
    "sup": True,
    "bigmin": False,
    "min": False,
    "inf": False,
}


def _is_row(term: Term, x: Term) -> bool:
    return term.op == "marked" and term.value in (r"\top", "T") and term.args[0] == x


def _length(term: Term) -> tuple[Term, int] | None:
    """The vector and the power of a Euclidean length or its square."""
    power = 2 if term.op == "pow" and term.args[1].value == 2 else 1
    norm = term.args[0] if power == 2 else term
    if norm.op == "norm" and norm.value in (None, "2") and len(norm.args) == 1:
        return norm.args[0], power
    is_square = term.op == "mul" and len(term.args) == 2 and _is_row(*term.args)
    return (term.args[1], 2) if is_square else None


def _acting_on(term: Term, x: Term) -> Term | None:
    """The A of `A x`."""
    if term.op != "mul" or term.args[-1] != x or any(x.value in a.free for a in term.args[:-1]):
        return None
    return Term("mul", term.args[:-1]) if term.args[2:] else term.args[0]


def _extreme(r: Any, node: Term) -> Term | None:
    if node.op == "ranged":
        variables, conditions = node.args[1].args, node.args[2].args
    else:
        variables, conditions = node.args[1:2], node.args[4:]
    is_largest = _IS_LARGEST.get(node.value if node.op == "ranged" else node.op)
    conditions = tuple(c for c in conditions if not (c.op == "in" and c.args[1].op == "reals"))
    if is_largest is None or len(variables) != 1 or len(conditions) != 1:
        return None
    (x,), (condition,), body = variables, conditions, node.args[0]
    scale = _length(body.args[1]) if body.op == "div" else None
    is_quotient = condition == apply("ne", x, ZERO) and scale and scale[0] == x
    unit = _length(condition.args[0]) if condition.args[1:] == (ONE,) else None
    body = body.args[0] if is_quotient else body
    length = _length(body)
    is_ball = condition.op == "le" and length and is_largest
    if not (is_quotient or (unit and unit[0] == x and (condition.op == "eq" or is_ball))):
        return None
    if body.op == "inner":
        written = _acting_on(body.args[body.args[0] == x], x) if x in body.args else None
    elif body.op == "mul" and _is_row(body.args[0], x) and body.args[2:]:
        written = _acting_on(Term("mul", body.args[1:]), x)
    else:
        written = _acting_on(length[0], x) if length else None
    power = length[1] if length else 2
    if not written or (is_quotient and scale and scale[1] != power):
        return None
    a = r.value(written)
    if not (shape := r.shapes.of(a)) or ONE in shape or a.free & r.facts.complexes:
        return None
    op = "largest_eigenvalue" if is_largest else "smallest_eigenvalue"
    if not length:
        return apply(op, (a + apply("transpose", a)) / 2)
    square = apply(op, apply("transpose", a) * a)
    return square if power == 2 else apply("sqrt", square)


ENTRIES = [
    Notation(f"Rayleigh quotient in {kind}", kind, _extreme)
    for kind in ("bigmax", "bigmin", "ranged")
]
