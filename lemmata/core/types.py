"""What kind of thing a symbol is, and how that came to be known."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from .result import Place
from .tree import Term

Field = Literal["integer", "real", "complex"]


@dataclass(frozen=True, slots=True)
class Scalar:
    field: Field = "real"


@dataclass(frozen=True, slots=True)
class Tensor:
    """A vector has one dimension and a matrix two. A dimension is None if its size is not known."""

    dimensions: tuple[Term | None, ...]
    field: Field = "real"


@dataclass(frozen=True, slots=True)
class Family:
    """A sequence such as `x_t` or `a_{ij}`, with one member for each value of its indices."""

    member: Type
    indices: int = 1


@dataclass(frozen=True, slots=True)
class Function:
    arguments: tuple[Type, ...]
    result: Type


@dataclass(frozen=True, slots=True)
class Random:
    outcome: Type


@dataclass(frozen=True, slots=True)
class Set:
    element: Type


@dataclass(frozen=True, slots=True)
class Proposition:
    pass


@dataclass(frozen=True, slots=True)
class Undetermined:
    """Nothing settles the type, so a proof must hold for every type that fits."""


Type = Scalar | Tensor | Family | Function | Random | Set | Proposition | Undetermined

Origin = Literal["stated", "prose", "use", "default"]
ORIGINS: tuple[Origin, ...] = ("stated", "prose", "use", "default")
"""Each outranks those after it."""


@dataclass(frozen=True, slots=True)
class Declaration:
    name: str
    """In canonical LaTeX, as the value of a `sym`."""
    type: Type
    origin: Origin
    place: Place | None = None
    evidence: str = ""
    """The words, the formula or the convention that the type was taken from."""
