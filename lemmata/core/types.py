"""What kind of thing a symbol is, and how that came to be known."""

from __future__ import annotations

from dataclasses import field
from typing import Literal

from .records import record
from .result import Place
from .tree import ONE, Term

Field = Literal["integer", "real", "complex"]


@record
class Scalar:
    field: Field = "real"


@record
class Tensor:
    """A vector has one dimension and a matrix two. A dimension is None if its size is not known."""

    dimensions: tuple[Term | None, ...]
    field: Field = "real"


@record
class Family:
    """A sequence such as `x_t` or `a_{ij}`, with one member for each value of its indices."""

    member: Type
    indices: int = 1


@record
class Function:
    arguments: tuple[Type, ...]
    result: Type


@record
class Random:
    outcome: Type


@record
class Set:
    element: Type


@record
class Proposition:
    pass


@record
class Undetermined:
    """Nothing settles the type, so a proof must hold for every type that fits."""


Type = Scalar | Tensor | Family | Function | Random | Set | Proposition | Undetermined

Origin = Literal["stated", "prose", "use", "default"]
ORIGINS: tuple[Origin, ...] = ("stated", "prose", "use", "default")
"""Each outranks those after it."""


@record
class Declaration:
    name: str
    """In canonical LaTeX, as the value of a `sym`."""
    type: Type
    origin: Origin
    place: Place | None = field(default=None, hash=False)
    evidence: str = ""
    """The words, the formula or the convention that the type was taken from."""


@record
class Conflict:
    """Two things that are known cannot both be so. Each has its own place."""

    first: Declaration
    second: Declaration
    node: Term | None = None
    """The part of the formula at which they meet; None if two declarations disagree."""

    def __str__(self) -> str:
        return f"{_said(self.first)}, but {_said(self.second)}"


def _said(known: Declaration) -> str:
    where = ", ".join(str(part) for part in (known.evidence, known.place) if part)
    return f"{known.name or 'a term'} is {in_words(known.type)}" + f" ({where})" * bool(where)


def in_words(kind: Type) -> str:
    match kind:
        case Tensor(dimensions):
            noun = {1: "a vector", 2: "a matrix"}.get(len(dimensions), "a tensor")
            noun = "a row" if is_row(kind) else noun
            sizes = " by ".join(map(repr, dimensions))
            return noun if None in dimensions else f"{noun} of size {sizes}"
        case Random(inner) | Family(inner):
            return in_words(inner)
        case Scalar():
            return "a number"
    return "of any type" if kind == Undetermined() else f"a {type(kind).__name__.lower()}"


def is_row(kind: Type) -> bool:
    """A transposed vector is a matrix with one row."""
    return isinstance(kind, Tensor) and len(kind.dimensions) == 2 and kind.dimensions[0] == ONE


def outcome_of(kind: Type) -> Type:
    """The type of one value, whether or not it is random."""
    return kind.outcome if isinstance(kind, Random) else kind
