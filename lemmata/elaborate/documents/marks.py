"""The directives that wait for a display, and the assertion of a whole proof or section."""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace

from ...core import Expected, Place, UsageError
from ...syntax.documents.pieces import Directive
from .statements import Block

_EXPECTED: dict[str, Expected] = {"claim": "holds", "erratum": "refuted", "code": "holds"}
_HERE = re.compile(r"here\b:?\s*")


@dataclass(slots=True)
class Marks:
    """Those of one display."""

    whole: dict[str, Directive] = field(default_factory=dict)
    local: list[Directive] = field(default_factory=list)
    """`assume` for the display or a row of it, and `skip` for a row."""

    def __bool__(self) -> bool:
        return bool(self.whole or self.local)

    @property
    def expected(self) -> Expected:
        names = (name for name in ("erratum", "claim", "code") if name in self.whole)
        return next((_EXPECTED[name] for name in names), None)

    @property
    def id(self) -> str | None:
        assertion = self.whole.get("claim") or self.whole.get("erratum")
        return assertion.argument if assertion else None

    def carried_on(self) -> Marks:
        """Those for a further display of the same `subequations`, which keeps its own id."""
        claim = self.whole.get("claim")
        whole = {"claim": replace(claim, argument="")} if claim else {}
        return Marks(whole, [mark for mark in self.local if claim and mark.row is None])

    def asserts_at(self, place: Place) -> bool:
        """Whether a `claim` stands right above this place."""
        claim = self.whole.get("claim")
        return claim is not None and place in (claim.place.below(1), claim.place.below(2))

    def refuse(self, end: str) -> None:
        for directive in (*self.whole.values(), *self.local):
            raise UsageError(
                f"{directive.place}: no display follows `{directive.name}` before {end}"
            )

    def add(self, directive: Directive) -> None:
        name, argument, place = directive.name, directive.argument, directive.place
        if name == "assume" or directive.row is not None:
            self.local.append(replace(directive, argument=condition_of(directive)))
            return
        for other in self.whole.values():
            if {name, other.name} not in ({"code", "claim"}, {"code", "erratum"}):
                raise UsageError(
                    f"{place}: `{name}` follows the `{other.name}` of line {other.place.line} "
                    "with no display between them"
                )
        if name == "code" and not all(argument.rpartition(":")):
            raise UsageError(f"{place}: `code` takes FILE.py:NAME or MODULE:NAME")
        if name in ("claim", "erratum") and len(argument.split()) > 1:
            raise UsageError(
                f"{place}: `{name}` takes one id without spaces, and the display below it"
            )
        if name == "given" and argument:
            raise UsageError(
                f"{place}: `given` marks the next display; to state a premise here, use `assume`"
            )
        self.whole[name] = directive


def is_local(assumption: Directive) -> bool:
    return assumption.row is not None or _HERE.match(assumption.argument) is not None


def condition_of(directive: Directive) -> str:
    if directive.name != "assume":
        return directive.argument
    start = match.end() if (match := _HERE.match(directive.argument)) else 0
    if not (condition := directive.argument[start:].strip("$ ")):
        raise UsageError(f"{directive.place}: `assume` needs a condition, such as x > 0")
    return condition


@dataclass(slots=True)
class Blanket:
    """A `claim-all`, which asserts every step to the end of its block."""

    directive: Directive
    block: Block
    steps: int = 0
