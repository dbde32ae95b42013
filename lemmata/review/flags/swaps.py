"""Edits that only another formula can suggest: its names, for those of this one or beside them."""

from __future__ import annotations

from collections.abc import Iterator

from ...core import Term
from ..algebra.setting import APPLIED
from ..slips.edits import Edit, Path, edits
from .uses import letter_of, letters_in


def _parts(tree: Term, path: Path = (), outer: str = "") -> Iterator[tuple[Path, Term, str]]:
    """Every part that is a value, down to whole names such as `f''(x_k)`."""
    yield path, tree, outer
    if tree.op in (
        "add",
        "neg",
        "mul",
        "div",
        "pow",
        "sqrt",
        "exp",
        "log",
        "bars",
        "norm",
        "tuple",
    ):
        for k, part in enumerate(tree.args[: 1 if tree.op in ("pow", "norm") else None]):
            yield from _parts(part, (*path, k), tree.op)
    elif tree.op in ("sum", "prod", "integral", "expect", "marked", "ranged"):
        yield from _parts(tree.args[0], (*path, 0), tree.op)


def names_in(tree: Term) -> list[Term]:
    named = (n for _, n, _ in _parts(tree) if n.op in ("sym", "sub", *APPLIED))
    return list(dict.fromkeys(named))


def edits_beside(tree: Term, other: Term) -> Iterator[Edit]:
    """The edits of `tree` that may make it agree with `other`, the likeliest first."""
    names = names_in(other)
    factors = [*names, *{n: 0 for _, n, _ in _parts(other) if n.op == "num" and n.value != 1}]
    parts = list(_parts(tree))
    for path, node, _ in parts:
        if node.op in ("sub", *APPLIED):
            alike = (name for name in names if letter_of(name) == letter_of(node) and name != node)
            yield from (Edit("symbol", path, node, name) for name in alike)
    yield from edits(tree, sorted(letters_in(other)))
    for path, node, outer in parts:
        if outer in ("", "add", "neg", "div") and node.op not in ("add", "neg"):
            own = node.args if node.op == "mul" else (node,)
            for factor in factors:
                if factor not in own and (factor.op != "num" or own[0].op != "num"):
                    whole = (factor, *own) if factor.op == "num" else (*own, factor)
                    yield Edit("factor", path, node, Term("mul", whole))
        if node.op == "mul":
            for k in (k for k, f in enumerate(node.args) if letter_of(f) or not f.free):
                rest = node.args[:k] + node.args[k + 1 :]
                yield Edit("factor", path, node, Term("mul", rest) if rest[1:] else rest[0])
