"""A claim in the notation of a theory, translated into plain claims that the engine decides."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from .records import record
from .tree import Term

if TYPE_CHECKING:
    from .claim import Claim


class Untranslatable(Exception):
    """The theory has no meaning for some part, so the usual reader gets the claim."""


@record
class Case:
    statement: Term
    """A syntax tree in plain notation."""
    assumptions: tuple[Term | str, ...] = ()
    """Syntax trees or LaTeX, besides those that the translation keeps."""
    at: tuple[tuple[str, str], ...] = ()
    """What was chosen for it, which a counterexample shows."""


@record
class Densities:
    """What a case needs to be read over finite tables."""

    names: tuple[str, ...]
    """The first is the law of the variables in an entropy."""
    declared: tuple[Term, ...] = ()
    """Densities with their variables, which show what a bare name stands for."""
    parameters: tuple[tuple[str, tuple[str, ...]], ...] = ()
    """Each letter in a density's name that is differentiated against, with its directions."""
    is_continuous: bool = False


@record
class Translation:
    method: str
    kept: tuple[Term, ...]
    """The author's assumptions that every case has."""
    general: tuple[Case, ...] = ()
    """The claim follows from these together."""
    models: tuple[Case, ...] = ()
    """Each of these follows from the claim."""
    enough: int | None = None
    """How many models must hold for the claim to count as tested; None for all of them."""
    doubt: str | None = None
    """Why a model that fails may be no counterexample to what the author means."""
    provisos: tuple[str, ...] = ()
    """What the translation takes for granted, in LaTeX."""
    densities: Densities | None = None
    reading: str | None = None
    """What to assume to choose this one among several translations."""
    is_sole: bool = False
    """The usual reader would misread it, so it gets no turn if this one leaves it open."""


@record
class Plain:
    """A case as a claim."""

    claim: Claim
    proof: str | None = None
    """The method by which its theory has proved it for all densities."""
    doubt: str | None = None


@record
class Translated:
    """One reading of a claim. Its cases are read only when they are needed."""

    translation: Translation
    read: Callable[[Case], Plain]
    """Raises `UsageError`."""
