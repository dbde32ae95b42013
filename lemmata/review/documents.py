"""A document's steps as things to run. One slip gives one finding, at the step where it enters."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ..core import Check, Claim, Header, Kind, Result, Settings
from ..core.outcome import HOLDS, is_finding
from ..core.records import record
from ..elaborate.documents.accounting import SideRelation
from ..elaborate.documents.reading import Item, read_document
from ..elaborate.documents.steps import Erratum, InlineStep, Stated, Step
from .derivations import is_computation
from .flags import flagged
from .steps import judge, reading_of


def document_items(path: Path, *, run_code: bool = False) -> list[Check | Result]:
    """In source order. Raises `UsageError` if the document cannot be read."""
    return [_check(item, run_code) for item in read_document(path).items]


def _check(item: Item, run_code: bool) -> Check | Result:
    if isinstance(item, Result):
        return item
    if isinstance(item, InlineStep):
        return _InlineCheck(item.step)
    if isinstance(item, SideRelation):
        return _SideCheck(item)
    if isinstance(item, Stated):
        return _StepCheck(item.step, item.result)
    if isinstance(item, Step):
        return _StepCheck(item)
    if isinstance(item, Erratum):
        return _ErratumCheck(item.steps)
    if not run_code:
        reason = f"{item.target} was not run: a document's code runs only under --run-code."
        return replace(item.step.result("open", reason), kind="code")
    from ..crosschecks.code import PLACEHOLDER, directive_check

    # The left side is only a name, so it need not be readable.
    claim = reading_of(replace(item.step, left=PLACEHOLDER))
    if not isinstance(claim, Claim):
        return replace(claim, kind="code", statement=item.step.text)
    return directive_check(claim, item.target, Path(claim.header.file).parent, name=item.step.left)


@record
class _StepCheck:
    step: Step
    stated: Result | None = None
    """The result of a definition, unless it cannot be right."""
    kind: Kind = "formula"

    @property
    def header(self) -> Header:
        return (self.stated or self.step).header

    def run(self, settings: Settings) -> Sequence[Result]:
        return [flagged(self.step, self.stated or judge(self.step, settings), settings)]


@record
class _InlineCheck:
    """A relation within a sentence is reported only if it holds or is a slip."""

    step: Step
    kind: Kind = "formula"

    @property
    def header(self) -> Header:
        return self.step.header

    def run(self, settings: Settings) -> Sequence[Result]:
        step = self.step
        result = (
            judge(step, settings) if is_computation(step.statement) else step.result("open", None)
        )
        result = flagged(step, result, settings)
        return [result] if result.verdict in (*HOLDS, "suspect") else []


@record
class _SideCheck:
    """It is never `refuted`: the author may have meant it as a premise. A condition, or an
    undecided remark in a sentence, has no result."""

    relation: SideRelation
    kind: Kind = "formula"

    @property
    def header(self) -> Header:
        return self.relation.step.header

    def run(self, settings: Settings) -> Sequence[Result]:
        relation, step = self.relation, self.relation.step
        if any(is_finding(judge(other, settings)) for other in relation.needed_by):
            return []
        result = judge(step, settings)
        if result.verdict in HOLDS:
            return [result]
        if result.verdict != "refuted":
            reason = f"{relation.why} {result.reason or ''}".strip()
            return [] if relation.may_be_open else [step.result("open", reason)]
        point = result.counterexample.at if result.counterexample else {}
        where = ", ".join(f"{name} = {value}" for name, value in point.items())
        return [step.result("open", f"It fails{where and ' at '}{where}. {relation.why}")]


@record
class _ErratumCheck:
    steps: tuple[Step | Result, ...]
    kind: Kind = "formula"

    @property
    def header(self) -> Header:
        return replace(self.steps[0].header, expected="refuted")

    def run(self, settings: Settings) -> Sequence[Result]:
        """The refuted steps carry the expectation; if there is none, the last step does."""
        results = [judge(s, settings) if isinstance(s, Step) else s for s in self.steps]
        blamed = [r for r in results if r.verdict == "refuted"]
        blamed = blamed or [r for r in results if r.header.expected][-1:]
        return [
            r if r in blamed else replace(r, header=replace(r.header, expected=None))
            for r in results
        ]
