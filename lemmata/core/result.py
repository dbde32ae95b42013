"""What a check found. Plain data: every report format is a function of these records."""

from __future__ import annotations

from dataclasses import field
from typing import Any, Literal

from .claim import Header
from .records import record

Verdict = Literal["proved", "tested", "refuted", "suspect", "open", "given", "error"]
Kind = Literal["formula", "code", "statistical"]


@record
class Place:
    file: str
    line: int
    cell: int | None = None

    def __str__(self) -> str:
        cell = "" if self.cell is None else f":cell {self.cell}"
        return f"{self.file}{cell}:{self.line}"

    def below(self, lines: int) -> Place:
        return Place(self.file, self.line + lines, self.cell)


@record
class Premise:
    """A display or an inline fact of the document that a verdict rests on."""

    place: Place
    statement: str


@record
class Counterexample:
    at: dict[str, str]
    lhs: str
    rhs: str


@record
class Fix:
    edit: str
    """What to change, in words. It is for people; programs read the fields below."""
    statement: str
    verdict: Verdict
    assume: tuple[str, ...] = ()
    kind: Literal["term", "relation", "assumption"] = "term"
    span: tuple[int, int] | None = None
    """The characters of the result's `statement` that change."""
    new_span: tuple[int, int] | None = None
    """The characters of this `statement` that replace them."""
    typed: str | None = None
    """The statement in the macros of its document."""

    @property
    def replacement(self) -> str | None:
        return self.statement[slice(*self.new_span)] if self.new_span else None


@record
class DomainGap:
    """A point in a whole region where only one side is defined."""

    at: dict[str, str]
    undefined: Literal["lhs", "rhs"]
    assume: str | None
    """The assumption that closes the gap, in LaTeX, if one was found."""


@record
class Series:
    label: str
    x: tuple[float, ...]
    y: tuple[float, ...]
    style: Literal["line", "points"] = "line"


@record
class Plot:
    title: str
    x_label: str
    y_label: str
    series: tuple[Series, ...]
    log_x: bool = False
    log_y: bool = False
    marks: tuple[tuple[str, float], ...] = ()
    """Labelled vertical lines."""


@record
class Diagram:
    """A small directed graph, such as an automaton. An edge is (from, to, label)."""

    title: str
    nodes: tuple[str, ...]
    edges: tuple[tuple[str, str, str], ...]


@record
class Result:
    header: Header
    verdict: Verdict
    kind: Kind = "formula"
    statement: str = ""
    """LaTeX; words go inside \\text."""
    assumptions: tuple[str, ...] = ()
    """LaTeX, with the definitions used and every default that was filled in."""
    understood: str | None = None
    """The statement printed back from its tree, when it was read from text."""
    method: str | None = None
    trusts: tuple[str, ...] = ()
    reason: str | None = None
    points: int = 0
    counterexample: Counterexample | None = None
    fixes: tuple[Fix, ...] = ()
    domain_gap: DomainGap | None = None
    trivial: bool = False
    rests_on: tuple[Premise, ...] = ()
    inferred: tuple[str, ...] = ()
    """Those of the `assumptions` that no author spelt out: defaults, and what prose or use says."""
    residue: str | None = None
    """For an open step: the LaTeX of the smallest relation that would make it hold."""
    details: dict[str, Any] = field(default_factory=dict)
    """Further JSON-ready facts, shown as they are: sizes searched, a line that reproduces it."""
    figures: tuple[Plot | Diagram, ...] = ()
    """Drawn in the HTML report only."""
