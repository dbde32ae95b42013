"""The types of one step's names: from the facts in force, its own use, and the whole document."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from ...core.types import Declaration, Origin, in_words
from ...syntax.formulas.trees import parse
from .. import conventions
from ..inference import Environment
from . import declaring
from .conditions import head_of, said_by
from .facts import Fact, is_understood
from .statements import Statement
from .usage import Evidence, Shown, inferred, is_random, keyed, rank, without_sizes

_STANDARD = ("e", r"\mathbf{e}")
_ORIGINS: dict[str, Origin] = {"comment": "stated", "display": "prose", "prose": "prose"}


class Shaping:
    def __init__(self, statement: Statement, facts: Sequence[Fact], texts: Sequence[str]) -> None:
        self._statement, self._facts, self._texts = statement, facts, texts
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
        own = {known.name: known.type for _, known in keyed(alone)}
        while any(known.type != own.get(known.name) for known in found) and (
            clashes := inferred([*found, *self._own]).conflicts[len(alone.conflicts) :]
        ):
            names = {known.name for clash in clashes for known in (clash.first, clash.second)}
            kept = [known for known in found if known.name not in names]
            found = kept if kept != found else []
        return found

    @cached_property
    def _described(self) -> list[Declaration]:
        return [fact.declaration for fact in self._facts if fact.declaration]

    @cached_property
    def _news(self) -> list[Declaration]:
        """The borrowed types that bear on the verdict, and that the step does not show itself."""
        own = {(d.name, rank(d.type), is_random(d.type)) for d in self._alone.declarations()}
        return [
            known
            for known in self.borrowed
            if (known.name, rank(known.type), is_random(known.type)) not in own
            and known.name not in self._defined
            and self._words(known, is_firm=known.origin in ("stated", "prose"))
        ]

    @cached_property
    def _defined(self) -> set[str]:
        """The names that a formula among the facts gives a value or a law."""
        heads = (f.head for f in self._facts if f.name)
        laws = (said_by(tree) for f in self._facts if f.is_assumed for tree in f.conditions)
        drawn = (name for said in laws if said and said.kind == "law" for name in said.names)
        return {name.removesuffix("_") for name in (*filter(None, map(head_of, heads)), *drawn)}

    @cached_property
    def _has_chance(self) -> bool:
        """Whether it takes moments, and a fact calls something random. One random name makes the
        others constants, so then every name that may be random must be said to be."""
        names = self._alone.declarations()
        return any(known.origin != "use" and is_random(known.type) for known in names) and any(
            parse(text).tree.has("expect", "variance", "covariance") for text in self._texts
        )

    @property
    def doubt(self) -> str | None:
        for known in self._news:
            where = f" at {known.place}" if known.place else ""
            what = in_words(known.type) if rank(known.type) else "random"
            return f"${known.name}$ is {what}{where}; declare what it is here."
        return None

    def attempts(self, *, borrowing: bool) -> Iterator[tuple[str, ...]]:
        """The conditions to read the step with. Each is tried if those before do not fit it.

        What cannot be done with vectors is about numbers, so borrowed vectors may be dropped again.
        With matrices it may only be hard.
        """
        described = (d for d in self._described if d.name not in self._defined or rank(d.type))
        own = tuple(text for known in described for text in self._words(known, is_firm=True))
        if borrowing and self._news:
            yield (*own, *(t for known in self._news for t in self._words(known, is_firm=True)))
            if any(rank(known.type) != 1 and known.origin != "default" for known in self._news):
                return
        yield own
        firm = tuple(
            t for d in self._described if d.origin != "default" for t in self._words(d, True)
        )
        if len(firm) == len(own) - 1:  # two doubtful matrices may not commute
            yield firm

    def _words(self, known: Declaration, is_firm: bool) -> list[str]:
        if known.name in _STANDARD or known.name in conventions.IDENTITY:
            return []  # these have their meaning only while nothing declares them
        texts = list(filter(None, [declaring.shape_in_words(known)]))
        may_vary = is_firm or known.name in conventions.CAPITAL
        if is_random(known.type) and may_vary and self._has_chance:
            texts.append(declaring.chance_in_words(known))
        return list(filter(is_understood, texts))
