"""What is known of each name: as a value, as a family such as `x_t`, and as a function."""

from __future__ import annotations

import dataclasses
from dataclasses import dataclass

from ...core import Term
from ...core.types import Declaration, Field
from ...syntax.formulas.subscripts import with_label
from .cells import Cell, Reason

Key = tuple[str, int, int]
"""A name, the number of its subscripts (0 or 1, for any), and the number of its arguments."""


@dataclass(slots=True, eq=False)
class Name:
    key: Key
    cell: Cell
    """Of its value, of each member of a family, or of a function's result."""
    arguments: tuple[Cell, ...] = ()
    indices: int = 0
    field: Field | None = None
    declared: Declaration | None = None
    random: Reason | None = None
    first_use: Reason | None = None
    tied: list[Name] = dataclasses.field(default_factory=list)
    """The names that an equation computes from this one."""


def label_of(term: Term) -> str | None:
    """The name that a symbol has if its subscript is taken as part of it."""
    if term.op == "sym":
        return str(term.value)
    base = label_of(term.args[0]) if term.op == "sub" and term.value else None
    return base and with_label(base, term.value[0])
