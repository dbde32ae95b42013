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
        is_exponential = tree.op == "pow" and tree.args[0].value == "e"
        for k, part in enumerate(tree.args):
            if not k or tree.op not in ("pow", "norm") or is_exponential:
                yield from _parts(part, (*path, k), "exp" if is_exponential and k else tree.op)
    elif tree.op in ("sum", "prod", "integral", "expect", "marked", "ranged", "diff"):
        yield from _parts(tree.args[0], (*path, 0), tree.op)


def names_in(tree: Term) -> list[Term]:
    named = (n for _, n, _ in _parts(tree) if n.op in ("sym", "sub", *APPLIED))
    return list(dict.fromkeys(named))


def factor_edits(tree: Term, other: Term) -> Iterator[Edit]:
    """A name or a number of `other` as one more factor, or one factor less."""
    numbers = {node: None for _, node, _ in _parts(other) if node.op == "num" and node.value != 1}
    factors = [*names_in(other), *numbers]
    for path, node, outer in sorted(_parts(tree), key=lambda part: part[1].op == "div"):
        own = node.args if node.op == "mul" else (node,)
        if outer in ("", "add", "neg", "div", "exp") and node.op not in ("add", "neg"):
            for factor in (factor for factor in factors if factor not in own):
                places = (
                    range(len(own), -1, -1) if factor.op != "num" else [0] * (own[0].op != "num")
                )
                wholes = (Term("mul", (*own[:k], factor, *own[k:])) for k in places)
                yield from (Edit("factor", path, node, whole) for whole in wholes)
        for k in (k for k, factor in enumerate(own) if letter_of(factor) or not factor.free):
            if rest := own[:k] + own[k + 1 :]:
                yield Edit("factor", path, node, Term("mul", rest) if rest[1:] else rest[0])


def edits_beside(tree: Term, other: Term) -> Iterator[Edit]:
    """The edits of `tree` that may make it agree with `other`, the likeliest first."""
    names = names_in(other)
    for path, node, _ in _parts(tree):
        if node.op in ("sub", *APPLIED):
            alike = (name for name in names if letter_of(name) == letter_of(node) and name != node)
            yield from (Edit("symbol", path, node, name) for name in alike)
    yield from edits(tree, sorted(letters_in(other)))
    yield from factor_edits(tree, other)
