"""What ends a row without being part of its formula."""

from __future__ import annotations

from ...core import RELATIONS, Term

_REMARKS = (*RELATIONS, "phrase", "relation", "in", "sim", "dots")
_ENDS_WITH_BODY = ("sum", "prod", "bigmax", "bigmin", "ranged", "neg", "log", "expect")
_MARKS = (r"\vdots", r"\checkmark", r"\square", r"\blacksquare", r"\Box")


def without_remark(tree: Term, text: str) -> Term:
    r"""A row may end in "(by symmetry)" or "(E[x] = 0)", which is no factor."""
    if tree.op == "mul":
        last = tree.args[-1]
        is_mark = last.op == "glyph" and last.value in _MARKS
        is_mark |= last.op == "words" and "(" in text[slice(*last.span or (0, 0))]
        if last.op in _REMARKS or is_mark or (last.op == "words" and " " in last.value.strip()):
            rest = tree.args[:-1]
            return tree.with_args(rest) if rest[1:] else rest[0]
    if tree.op not in ("add", "mul", *_ENDS_WITH_BODY):
        return tree
    k = len(tree.args) - 1 if tree.op in ("add", "mul") else 0
    part = without_remark(tree.args[k], text)
    return (
        tree
        if part is tree.args[k]
        else tree.with_args((*tree.args[:k], part, *tree.args[k + 1 :]))
    )
