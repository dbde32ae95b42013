"""Parts of two rows that are written alike but for one sign or one letter."""

from __future__ import annotations

from collections.abc import Iterator

from ...core import Term
from ..algebra.setting import APPLIED
from .edits import is_count, size

Twins = set[tuple[Term, Term]]
"""A part that only the right side has, and the one like it that only the left side has."""
_LONG_TERM = 8
_WITH_SCRIPTS = ("pow", "sub", "marked", "sum", "prod", "integral", "ranged")


def names(left: Term, right: Term) -> Twins:
    """The same scripts and arguments, on another letter."""
    ours, theirs = ({n for n in side.walk() if n.op in ("sub", *APPLIED)} for side in (left, right))
    return {(new, old) for new in theirs - ours for old in ours - theirs if _is_like(new, old)}


def _is_like(a: Term, b: Term) -> bool:
    while a.args and (a.op, a.args[1:]) == (b.op, b.args[1:]):
        a, b = a.args[0], b.args[0]
    return a.op == b.op == "sym"


def brackets(left: Term, right: Term) -> Twins:
    """The same terms with another sign, on the same side of a fraction's bar.

    A conjugate changes sides, and an exponent or an index may be counted up or down.
    """
    if "tuple" in (left.op, right.op):  # a = b, c = d
        return set()
    ours, theirs = (set(_brackets(side)) for side in (left, right))
    return {
        (new, old)
        for new, level in theirs - ours
        for old, other in ours - theirs
        if level == other and len(new.args) == len(old.args)
        if [x == -y or y == -x for x, y in zip(new.args, old.args, strict=True) if x != y] == [True]
    }


def terms(left: Term, right: Term) -> Twins:
    """A long term of one sum that is a term of the other with the opposite sign."""
    ours, theirs = (set(side.args) if side.op == "add" else set() for side in (left, right))
    pairs = ((new, old) for new in theirs - ours for old in ours - theirs)
    return {(x, y) for x, y in pairs if (x == -y or y == -x) and size(x) + size(y) > 2 * _LONG_TERM}


def _brackets(tree: Term, is_below: bool = False) -> Iterator[tuple[Term, bool]]:
    for k, part in enumerate(tree.args[: 1 if tree.op in _WITH_SCRIPTS else None]):
        level = is_below != (tree.op == "div" and k == 1)
        if part.op == "add" and not (tree.op in APPLIED and is_count(part)):
            yield part, level
        yield from _brackets(part, level)
