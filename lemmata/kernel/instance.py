"""The choices that make a claim concrete: sizes, arbitrary functions and a joint law."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import field

from ..core import Term, sym
from ..core.records import record
from .couplings import Coupling


class NeedsInteger(Exception):
    """A subscript or a size depends on a symbol, whose values must be fixed in the instance."""

    def __init__(self, name: str, symbol: str) -> None:
        self.name, self.symbol = name, symbol


@record
class Instance:
    integers: Mapping[str, int] = field(default_factory=dict)
    """Sizes and indices, by ground name."""
    functions: Mapping[str, Term] = field(default_factory=dict)
    """Each arbitrary function, in terms of `argument(0)`, `argument(1)`, ...

    An argument may be a vector or a matrix. A result that is one is given by its entry at `ROW`
    and `COLUMN`.
    """
    coupling: Coupling = field(default_factory=Coupling)
    subscripts: Mapping[str, Callable[[str], int]] = field(default_factory=dict)
    """For a sequence whose entries are subscripts themselves: each entry, by its ground name."""
    steady_from: Mapping[str, int] = field(default_factory=dict)
    """For a sequence in an infinite sum: the entry that all later ones equal."""
    is_tunable: bool = False
    """It is there to be tuned: a law has a rare value, or a function has parameters."""


ROW, COLUMN = sym("#row"), sym("#column")


def argument(position: int) -> Term:
    return sym(f"#{position}")
