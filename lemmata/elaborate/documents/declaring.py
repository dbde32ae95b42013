"""Writes a type as a condition that `assume` takes."""

from __future__ import annotations

from ...core.latex import to_latex
from ...core.types import Declaration, Family, Function, Tensor, is_row
from ...syntax.formulas.subscripts import with_label
from .usage import value_of


def shape_in_words(known: Declaration) -> str | None:
    """For a vector or a matrix: with its sizes if they are all known, and otherwise in words."""
    kind = value_of(known.type)
    if not isinstance(kind, Tensor) or is_row(kind) or len(kind.dimensions) > 2:
        return None
    sizes = [to_latex(size) for size in kind.dimensions if size]
    if len(sizes) < len(kind.dimensions):
        return rf"{_head(known)} \text{{ is a {'matrix' if kind.dimensions[1:] else 'vector'}}}"
    field, power = "C" if kind.field == "complex" else "R", r" \times ".join(sizes)
    return rf"{_head(known)} \in \mathbb{{{field}}}^{{{power}}}"


def chance_in_words(known: Declaration) -> str:
    return rf"{_head(known)} \text{{ is random}}"


def _head(known: Declaration) -> str:
    head, kind = known.name, known.type
    if isinstance(kind, Family):
        head, kind = with_label(head, ",".join("ijkl"[: kind.indices])), kind.member
    return (
        f"{head}({', '.join('tuvw'[: len(kind.arguments)])})"
        if isinstance(kind, Function)
        else head
    )
