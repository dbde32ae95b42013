"""The types of one step's names: from the facts in force, its own use, and the whole document."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from ...core.types import Declaration, Family, Origin, Tensor, in_words
from .. import conventions
from ..formulas import Unreadable
from ..inference import Environment
from ..inference.names import Key
from . import declaring
from .conditions import each_said
from .facts import Fact
from .statements import Statement
from .usage import Evidence, Shown, inferred, keyed, rank, without_sizes

_ORIGINS: dict[str, Origin] = {"comment": "stated", "display": "prose", "prose": "prose"}


class Shaping:
    def __init__(self, statement: Statement, facts: Sequence[Fact], texts: Sequence[str]) -> None:
        self._statement, self._facts = statement, facts
        self._own: list[Evidence] = [
            fact.declaration or Shown(fact.text, fact.place, _ORIGINS[fact.origin])
            for fact in facts
            if fact.declaration or fact.is_assumed
        ]
        self._own += [Shown(text, statement.place) for text in texts]

    def environment(self) -> Environment:
        return inferred([*self.borrowed, *self._own])

    @cached_property
    def borrowed(self) -> list[Declaration]:
        """What the rest of the document shows of the names that no fact declares. Where that cannot
        be so here, the letter is being used again for something else."""
        alone, block = inferred(self._own), self._statement.block
        wanted = [key for key, known in keyed(alone) if known.origin == "use"]
        found = self._statement.outline.usage.about(wanted, block.region, block.section)
        found = [replace(known, type=without_sizes(known.type)) for known in found]
        while found and (
            clashes := inferred([*found, *self._own]).conflicts[len(alone.conflicts) :]
        ):
            names = {known.name for clash in clashes for known in (clash.first, clash.second)}
            kept = [known for known in found if known.name not in names]
            found = kept if kept != found else []
        return found

    @cached_property
    def borrowed_arrays(self) -> list[Declaration]:
        return [known for known in self.borrowed if rank(known.type)]

    @property
    def doubt(self) -> str | None:
        for known in self.borrowed_arrays:
            where = f" at {known.place}" if known.place else ""
            return f"${known.name}$ is {in_words(known.type)}{where}; declare what it is here."
        return None

    @property
    def may_be_numbers(self) -> bool:
        """Whether to drop the borrowed shapes if the step cannot be read with them. What cannot be
        done with vectors is about numbers; with matrices it may only be hard."""
        return bool(self.borrowed_arrays) and all(
            rank(known.type) == 1 or known.origin == "default" for known in self.borrowed_arrays
        )

    def conditions(self, *, borrowing: bool) -> list[str]:
        """The shapes that no formula among the facts gives, if words or the document give any.
        Raises `Unreadable` if that leaves a name which may be a number or an array."""
        borrowed = self.borrowed_arrays if borrowing else []
        if not borrowed and not any(
            f.declaration and rank(f.declaration.type) for f in self._facts
        ):
            return []
        environment = inferred([*borrowed, *self._own])
        keys = [key for key in self.undeclared(environment) if not key[2]]
        for key in keys:
            is_usual = key[0] in conventions.COEFFICIENT or key[0] in conventions.INTEGER
            if environment.names[key].cell.kind or (is_usual and key[0] not in conventions.BOLD):
                continue
            if key[0] not in conventions.CAPITAL:
                raise Unreadable(f"{key[0]} stands beside arrays, and nothing says what it is")
            matrix = Tensor((None, None))
            environment.declare(
                Declaration(key[0], Family(matrix) if key[1] else matrix, "default")
            )
        return list(declaring.conditions(environment, keys).values())

    def undeclared(self, environment: Environment) -> list[Key]:
        """The names that no formula among the facts declares or defines."""
        stated = inferred(e for e in self._own if isinstance(e, Shown) and _declares_shape(e.text))
        declared = {key for key, name in stated.names.items() if declaring.is_array(name)}
        defined = {
            key
            for fact in self._facts
            if fact.is_assumed and fact.slot[0] == "definition"
            for key in list(inferred([Shown(fact.text.partition(":=")[0], None)]).names)[:1]
        }
        return [key for key, _ in keyed(environment) if key not in declared | defined]


def _declares_shape(text: str) -> bool:
    return any(found and found.kind == "declaration" for found in each_said(text))
