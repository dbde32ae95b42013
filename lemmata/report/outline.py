"""The results as their documents arrange them, and the open steps that most deserve a look."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from ..core import Result
from ..core.outcome import HOLDS, counts_as_checked, is_finding
from .record import Report

_SHORT_RESIDUE = 80


@dataclass(slots=True)
class Chain:
    """The steps of one display or derivation."""

    name: str
    start: int
    """The position of its first step among all results."""
    steps: Sequence[Result]


@dataclass(slots=True)
class Part:
    """A document, section, theorem or proof."""

    title: str
    start: int
    content: list[Part | Chain] = field(default_factory=list)
    results: list[Result] = field(default_factory=list)
    """With those of its subsections."""

    @property
    def checked(self) -> int:
        return sum(map(counts_as_checked, self.results))

    @property
    def parts(self) -> list[Part]:
        return [item for item in self.content if isinstance(item, Part)]


def chains(report: Report) -> Iterator[Chain]:
    start = 0
    for name, steps in report.chains:
        yield Chain(name, start, steps)
        start += len(steps)


def outline(report: Report) -> list[Part]:
    """One part for each document or file of claims."""
    return [part for part in _content(list(chains(report)), 0) if isinstance(part, Part)]


def _content(within: list[Chain], depth: int) -> Iterator[Part | Chain]:
    def title(chain: Chain) -> str | None:
        header = chain.steps[0].header
        titles = (header.document or header.file or "Results", *header.section)
        return titles[depth] if depth < len(titles) else None

    for name, group in groupby(within, title):
        members = list(group)
        if name is None:
            yield from members
        else:
            results = [step for chain in members for step in chain.steps]
            yield Part(name, members[0].start, list(_content(members, depth + 1)), results)


def worth_a_look(report: Report) -> list[tuple[int, list[str]]]:
    """The position of each open step that has a reason to be read, with the reasons; best first."""
    ranked = []
    for chain in chains(report):
        holding = sum(step.verdict in HOLDS for step in chain.steps) / max(len(chain.steps) - 1, 1)
        for position, step in enumerate(chain.steps, chain.start):
            if step.verdict == "open" and not is_finding(step) and "skipped" not in step.details:
                reasons = dict(_reasons(step, holding, len(chain.steps) > 1))
                ranked += [(-sum(reasons.values()), position, list(reasons))] * bool(reasons)
    return [(position, reasons) for _, position, reasons in sorted(ranked)]


def _reasons(step: Result, holding: float, is_chained: bool) -> Iterator[tuple[str, float]]:
    """`holding` is the share of the chain's other steps that hold."""
    if "fails at" in step.details:
        yield "it fails at a point, unless a fact that was not read applies", 4
    if "lint" in step.details:
        yield "it has a warning", 3
    if holding:
        yield f"{'the' if holding == 1 else 'some'} other steps of its chain hold", 3 * holding
    elif is_chained:
        yield "it is a step of a chain", 0.5
    if step.residue and len(step.residue) < min(_SHORT_RESIDUE, len(step.statement)):
        yield "one short relation would settle it", 2
    if any("proof" in title.lower() for title in step.header.section):
        yield "it is in a proof", 1
