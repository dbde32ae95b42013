"""What a reader still has to believe of an open step, once all that it carries along is gone."""

from __future__ import annotations

from ..core import ONE, ZERO, Term
from ..syntax.formulas.printer import print_tree
from .algebra.premises import EQUALS
from .algebra.setting import APPLIED, Setting

_NAMES = ("sub", "index", "marked", "unread", "phrase", "elided", "big_o", "little_o")


def residue(setting: Setting) -> str:
    """An equation is followed into the one place where its sides differ."""
    sign = setting.statement.sign
    left, right = _without_shared_terms(setting.left, setting.right)
    while sign in EQUALS and (inner := _inner(left, right)):
        left, right = _without_shared_terms(*inner)
    if (left, right) == (setting.left, setting.right):
        return f"{setting.sides[0]} {sign} {setting.sides[1]}"
    return f"{print_tree(left)} {sign} {print_tree(right)}"


def _without_shared_terms(left: Term, right: Term) -> tuple[Term, Term]:
    ours, theirs = (list(side.args) if side.op == "add" else [side] for side in (left, right))
    shared = [term for term in ours if term in theirs]
    for term in shared:
        if term in theirs and not term.has("big_o", "little_o", "words"):
            ours.remove(term)
            theirs.remove(term)
    return (_joined("add", ours, ZERO), _joined("add", theirs, ZERO)) if shared else (left, right)


def _joined(op: str, parts: list[Term], neutral: Term) -> Term:
    return Term(op, tuple(parts)) if parts[1:] else parts[0] if parts else neutral


def _inner(left: Term, right: Term) -> tuple[Term, Term] | None:
    if "mul" in (left.op, right.op):
        ours, theirs = (list(side.args) if side.op == "mul" else [side] for side in (left, right))
        count = len(ours)
        for end in (0, -1):
            while ours[1:] and theirs[1:] and ours[end] == theirs[end]:
                del ours[end], theirs[end]
        return (
            (_joined("mul", ours, ONE), _joined("mul", theirs, ONE)) if len(ours) < count else None
        )
    if (left.op, left.value, len(left.args)) != (right.op, right.value, len(right.args)):
        return None
    places = [k for k, (a, b) in enumerate(zip(left.args, right.args, strict=True)) if a != b]
    is_value = left.op in ("neg", "div", "sqrt", "exp", "log") or (
        left.op == "pow" and places == [0]
    )
    is_body = (
        places == [0] and left.op in ("sum", "prod", "limit") and left.op not in (*_NAMES, *APPLIED)
    )
    if len(places) == 1 and (is_value or is_body):
        return left.args[places[0]], right.args[places[0]]
    return None
