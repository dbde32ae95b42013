"""Vectors and matrices."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ...terms import Term
from .algebra import Form, GiveUp

if TYPE_CHECKING:
    from .case import Case

Equation = Term
_OPERATIONS = frozenset(
    {"transpose", "adjoint", "trace", "det", "diag", "inner", "hadamard", "kron", "norm"}
    | {"identity", "ones", "matrix"}
)


def is_plain_scalar(case: Case, term: Term) -> bool:
    """Whether a symbol, or an entry of one, is a number."""
    base = term.args[0] if term.args else term
    if base.op != "sym" or (term.args and base.value in case.context.entry_shapes):
        return False
    shape = case.context.shapes.get(base.value)
    return shape is None or len(shape) == len(term.args) - 1


def occur_in(case: Case, term: Term) -> bool:
    if not (case.context.shapes or case.context.entry_shapes):
        return term.has(*_OPERATIONS)
    case.spend(1)
    if term.op in ("sym", "index"):
        return not is_plain_scalar(case, term) or any(occur_in(case, k) for k in term.args[1:])
    return term.op in _OPERATIONS or any(occur_in(case, part) for part in term.args)


def is_matrix_operation(case: Case, term: Term) -> bool:
    return term.op in _OPERATIONS


def scalar(case: Case, term: Term) -> Form:
    raise GiveUp


def entry_conditions(case: Case) -> list[Term]:
    return []


def assume(case: Case, condition: Term) -> None:
    raise GiveUp
