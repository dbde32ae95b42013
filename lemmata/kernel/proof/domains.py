"""Whether a term is certainly defined at every point of a case."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ...core import FUNCTIONS, RELATIONS, TRUE, Term, apply, substitute, sym
from ...core.entries import Function
from .algebra import GiveUp, Impossible
from .signs import ANY, NONNEGATIVE, OF_RELATION

if TYPE_CHECKING:
    from .case import Case

_EVERYWHERE = frozenset(
    {"num", "sym", "add", "mul", "neg", "call", "indicator"}
    | {"true", "false", "and", "or", "not", "implies", "eq", "ne", "in", "set"}
)
_ON_REALS = RELATIONS | {"max", "min"}


def is_total(case: Case, term: Term) -> bool:
    """Parts come first, so only what is known to be defined is ever normalised."""
    op, args = term.op, term.args
    case.spend(1)
    if op == "const":
        return bool(term.value != "inf")
    if op in ("sum", "prod"):
        return _is_total_sum(case, term)
    if op == "holomorphic":
        return not case.is_complex
    if not all(is_total(case, part) for part in args):
        return False
    if op in _EVERYWHERE:
        return True
    if op in _ON_REALS:
        return not case.is_complex or all(case.form(part).is_real for part in args)
    if op == "div":
        return case.is_nonzero(case.form(args[1]))
    if op == "cases":
        return TRUE in args[::2]
    if op == "guard":
        return all(case.truth(part) == case.one for part in args[1:] if part.op in RELATIONS)
    if op == "binomial":
        return case.form(args[1]).is_integer
    if op == "pow":
        base, exponent = map(case.form, args)
        allowed = ANY if exponent.is_integer else NONNEGATIVE
        return case.sign(base) <= (allowed if _is_natural(case, args[1]) else allowed - {0})
    if op in FUNCTIONS:
        return _is_in_domain(case, FUNCTIONS[op], args)
    return op == "index" and _is_inside(case, term)


def _is_in_domain(case: Case, function: Function, arguments: tuple[Term, ...]) -> bool:
    interval = function.interval or function.regular_on
    if function.is_total or interval is None or len(arguments) > 1:
        return function.is_total
    return (not case.is_complex or case.form(arguments[0]).is_real) and all(
        case.sign(case.form(bound.args[0] - bound.args[1])) <= OF_RELATION[bound.op]
        for bound in interval.conditions(arguments[0])
    )


def _is_natural(case: Case, term: Term) -> bool:
    return case.sign(case.form(term)) <= NONNEGATIVE


def _is_inside(case: Case, entry: Term) -> bool:
    base, *subscripts = entry.args
    limits = zip(subscripts, case.context.shapes.get(base.value, ()), strict=False)
    return all(_is_natural(case, k - 1) and _is_natural(case, size - k) for k, size in limits)


def _is_total_sum(case: Case, term: Term) -> bool:
    body, variable, low, high, *condition = term.args
    if not (is_total(case, low) and is_total(case, high)):
        return False
    with case.branch():
        try:
            index = free_index(case)
            case.assume(apply("and", apply("ge", index, low), apply("le", index, high)))
            parts = (substitute(part, {variable.value: index}) for part in (body, *condition))
            return all(is_total(case, part) for part in parts)
        except (GiveUp, Impossible):
            return False


def free_index(case: Case) -> Term:
    """An integer symbol that occurs nowhere yet."""
    name = f"@{len(case.integers)}"
    case.integers.add(name)
    return sym(name)
