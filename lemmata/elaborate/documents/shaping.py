"""The types of one step's names: from the facts in force, its own use, and the whole document."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from ...core import Term
from ...core.types import Declaration, Family, Origin, Tensor, in_words
from .. import conventions
from ..inference import Environment
from ..inference.names import Key
from . import declaring
from .conditions import each_said
from .facts import Fact
from .statements import Statement
from .usage import Evidence, Shown, inferred, keyed, rank, without_sizes

_ORIGINS: dict[str, Origin] = {"comment": "stated", "display": "prose", "prose": "prose"}


class Shapes(NamedTuple):
    conditions: tuple[str, ...]
    """For the arrays that no formula among the facts declares."""
    unsettled: str | None
    """A factor that may be a number or an array."""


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
    def _alone(self) -> Environment:
        return inferred(self._own)

    @cached_property
    def borrowed(self) -> list[Declaration]:
        """What the rest of the document shows of the names that no fact declares. Where that cannot
        be so here, the letter is being used again for something else."""
        alone, block = self._alone, self._statement.block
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
    def _borrowed_arrays(self) -> list[Declaration]:
        """Those that the step does not show itself."""
        own = {(known.name, rank(known.type)) for known in self._alone.declarations()}
        return [
            known
            for known in self.borrowed
            if rank(known.type) and (known.name, rank(known.type)) not in own
            if not _is_standard(known.name)
        ]

    @property
    def doubt(self) -> str | None:
        for known in self._borrowed_arrays:
            where = f" at {known.place}" if known.place else ""
            return f"${known.name}$ is {in_words(known.type)}{where}; declare what it is here."
        return None

    def attempts(self, *, borrowing: bool) -> Iterator[Shapes]:
        """The shapes to read the step with, each to be tried if the one before it cannot be read.

        What cannot be done with vectors is about numbers, so borrowed vectors may be dropped again.
        With matrices it may only be hard.
        """
        if borrowed := self._borrowed_arrays if borrowing else []:
            yield self._shapes(inferred([*self.borrowed, *self._own]))
            if any(rank(known.type) != 1 and known.origin != "default" for known in borrowed):
                return
        is_described = any(f.declaration and rank(f.declaration.type) for f in self._facts)
        if not is_described:
            yield Shapes((), None)
        if (shapes := self._shapes(inferred(self._own))).conditions or is_described:
            yield shapes

    def _shapes(self, environment: Environment) -> Shapes:
        """A factor of unknown shape may not commute, so it is never taken for a number."""
        keys = [key for key in self.undeclared(environment) if not key[2]]
        factors = {
            name.key
            for node, _, _ in list(environment.seen.values())
            if node.op == "mul"
            for part in node.args
            if (name := environment.seen.get(id(_base(part)), (None, None, None))[2])
        }
        unsettled = None
        for key in (key for key in keys if key in factors):
            letter, name = key[0], environment.names[key]
            is_number = letter in conventions.COEFFICIENT or letter in conventions.INTEGER
            if name.cell.kind or (is_number and letter not in conventions.BOLD):
                continue
            if letter in conventions.CAPITAL:
                kind = Tensor((None, None))
                environment.declare(
                    Declaration(letter, Family(kind) if key[1] else kind, "default")
                )
            else:
                unsettled = unsettled or letter
        return Shapes(tuple(declaring.conditions(environment, keys).values()), unsettled)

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
        return [
            key
            for key, _ in keyed(environment)
            if key not in declared | defined and not _is_standard(key[0])
        ]


def _is_standard(name: str) -> bool:
    """The identity and the basis vectors have their meaning only while nothing declares them."""
    return name in conventions.IDENTITY or name in ("e", r"\mathbf{e}")


def _base(factor: Term) -> Term:
    return _base(factor.args[0]) if factor.op in ("pow", "neg", "group", "marked") else factor


def _declares_shape(text: str) -> bool:
    return any(found and found.kind == "declaration" for found in each_said(text))
