"""The types that a whole document shows its symbols to have, by the one inference pass.

Authors use a letter again for something else, so the nearest evidence counts: that of the theorem
with its proof, then that of the section, then that of earlier sections.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from ...core import Place
from ...core.recall import asked, kept
from ...core.types import (
    Declaration,
    Family,
    Function,
    Origin,
    Random,
    Scalar,
    Tensor,
    Type,
    Undetermined,
)
from ...syntax.formulas.trees import parse, parse_conditions
from .. import conventions
from ..inference import Environment
from ..inference.names import Key

_MAX_FORMULA_LENGTH = 5000


class Shown(NamedTuple):
    """A formula, as evidence. Unless its origin is "use", it is a list of conditions."""

    text: str
    place: Place | None
    origin: Origin = "use"


Evidence = Shown | Declaration


@dataclass(eq=False, slots=True)
class Region:
    """A section, or a theorem with its proof. Its formulas are parsed only when it is asked."""

    evidence: list[Evidence] = field(default_factory=list)

    @property
    def types(self) -> dict[Key, Declaration]:
        return _types(self)


@kept(lambda region: [e.text for e in region.evidence if isinstance(e, Shown)][:3], size=256)
def _types(region: Region) -> dict[Key, Declaration]:
    return _settled(inferred(region.evidence))


class Usage:
    def __init__(self) -> None:
        self.sections: list[Region] = []
        self.is_complete = False
        """Until the whole document is read, it has no answers."""
        self._indexed = 0
        self._earlier: dict[Key, list[tuple[int, Declaration]]] = {}

    @asked
    def about(self, keys: Iterable[Key], own: Region | None, section: int) -> list[Declaration]:
        """What the rest of the document shows of these names."""
        if not self.is_complete:
            return []
        for number in range(self._indexed, section):
            for key, declaration in self.sections[number].types.items():
                self._earlier.setdefault(key, []).append((number, declaration))
        self._indexed = max(self._indexed, section)
        found, tables = [], [region.types for region in (own, self.sections[section]) if region]
        for key in keys:
            near = [types.get(key) for types in tables]
            earlier = self._earlier.get(key, [])
            end = bisect_left(earlier, section, key=lambda entry: entry[0])
            last = earlier[end - 1][1] if end else None
            if known := _likeliest(next(filter(None, near), None), last):
                found.append(known)
        return found


def _likeliest(near: Declaration | None, earlier: Declaration | None) -> Declaration | None:
    """The nearer, unless that merely looks like a number, as the A of `A^2` does. Mere use in
    another section counts for no more than a convention."""
    if earlier and earlier.origin == "use":
        earlier = replace(earlier, origin="default")
    if near and earlier and near.origin == "use" and rank(near.type) == 0:
        is_matrix = rank(earlier.type) == 2 and earlier.name not in conventions.COEFFICIENT
        return earlier if is_matrix else near
    return near or earlier


def inferred(evidence: Iterable[Evidence]) -> Environment:
    environment = Environment()
    for entry in evidence:
        if isinstance(entry, Declaration):
            environment.declare(entry)
        elif len(entry.text) <= _MAX_FORMULA_LENGTH:
            is_used = entry.origin == "use"
            for tree in [parse(entry.text).tree] if is_used else parse_conditions(entry.text):
                environment.observe(tree, entry.place, entry.origin)
    return environment


def keyed(environment: Environment) -> Iterator[tuple[Key, Declaration]]:
    declarations = list(environment.declarations())
    return zip(environment.names, declarations, strict=True)


def _settled(environment: Environment) -> dict[Key, Declaration]:
    """Without the names that it says nothing of, or two things."""
    disputed = {known.name for c in environment.conflicts for known in (c.first, c.second)}
    return {
        key: declaration
        for key, declaration in keyed(environment)
        if (value_of(declaration.type) != Undetermined() or is_random(declaration.type))
        and (declaration.name not in disputed or declaration.origin != "use")
    }


def value_of(kind: Type) -> Type:
    """The type of one member, result or outcome."""
    match kind:
        case Family(inner) | Random(inner) | Function(_, inner):
            return value_of(inner)
    return kind


def rank(kind: Type) -> int | None:
    """0 for a number, 1 for a vector, 2 for a matrix; None for anything else."""
    value = value_of(kind)
    if isinstance(value, Tensor):
        return len(value.dimensions)
    return 0 if isinstance(value, Scalar) else None


def is_random(kind: Type) -> bool:
    match kind:
        case Family(inner) | Function(_, inner):
            return is_random(inner)
    return isinstance(kind, Random)


def without_sizes(kind: Type) -> Type:
    """A size that was named far away may be called something else here."""
    match kind:
        case Tensor(dimensions):
            return replace(
                kind, dimensions=tuple(d if d and not d.free else None for d in dimensions)
            )
        case Family(member, indices):
            return Family(without_sizes(member), indices)
        case Random(outcome):
            return Random(without_sizes(outcome))
        case Function(arguments, result):
            return Function(tuple(map(without_sizes, arguments)), without_sizes(result))
    return kind
