"""How a theory gives a meaning to notation and to properties in words, in one entry each.

A meaning takes the reader first (`elaborate/formulas/resolve.py`). Its useful parts are
`value(tree)` and `condition(tree)`, which give terms; `shapes.of(term)`; `implied`, a list of
assumptions that the notation itself makes; and `error(message, tree, *assume)`, to raise.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from .tree import Term

Texts = list[tuple[Term, str]]
"""Syntax trees, each with the text that its spans point into."""
Subject = Literal["any", "function", "random", "vector", "matrix"]


@dataclass(slots=True, eq=False)
class Notation:
    name: str
    kind: str
    """The kind of syntax node that it looks at (`syntax/formulas/nodes.py`), general or not."""
    meaning: Callable[..., Term | None]
    """(reader, node) to a term. None leaves the node to the next entry, then to the usual rule."""
    admits: str = ""
    """Further general kinds that may stand inside it, such as "given" in an expectation."""
    signature: str = ""
    """For `signatures.signature`, if `name` is the operation of the terms that it makes."""


@dataclass(slots=True, eq=False)
class Dialect:
    """Notation whose meaning comes from the assumptions as a whole, such as that of an MDP.

    It is tried beside an assumption that it takes, and where the usual reading fails: see
    `elaborate/formulas/dialects.py`.
    """

    name: str
    cue: str
    """A regular expression. Only a text that matches makes the rules below worth loading."""
    takes: Callable[[Term], bool]
    """Whether it has a use for this assumption, as the total parser reads it."""
    translate: Callable[[Texts, Texts], tuple[Texts, Texts] | None]
    """(formulas, assumptions) to the same in plain notation; None if they are not in it."""
    overrides: str = ""
    """Matches an assumption that `takes` is asked about before the usual reading, not after."""
    declared: str = ""
    """Matches the words of an assumption that bears on every formula."""
    improves: Callable[[Term], bool] = lambda _: False
    """Whether it does better than the usual reading, which is given with its assumptions."""
    signature: str = ""


@dataclass(slots=True, eq=False)
class Property:
    name: str
    """Its words, with # for each parameter: "# strongly convex". The longest phrase wins."""
    meaning: Callable[..., Term | None]
    """(reader, subject, *parameters), all syntax trees, to a condition. None leaves it to the
    usual meaning of the words."""
    subject: Subject = "any"
    """What it shows its subject to be."""
    is_sized_by_parameter: bool = False
    """Its subject is a vector with as many entries as its parameter has rows."""
    signature: str = ""
