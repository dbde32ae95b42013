"""From what the points showed to a result."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from textwrap import shorten
from typing import Any

import numpy as np

from ...core import Counterexample, DomainGap, Header, Plot, Result
from ...kernel import verdicts
from ...kernel.evidence import Oracle
from ...syntax.documents.shapes import is_lone
from . import spelling
from .bench import Trial
from .diagnosis import LOST_ACCURACY, WRONG_FORMULA, Diagnosis, diagnose, survey
from .gaps import Gap, gap_of
from .judge import DECLINED, UNDEFINED, UNRESOLVED
from .opinion import mpmath_disagrees
from .plots import error_plots
from .subject import Part, Subject
from .sweep import Failure

_FEWEST_POINTS = 20
_PLOTTED_POINTS = 60
_NEVER_DEFINED = (
    "the code gives numbers at ordinary points, where the formula has no real value or a "
    "subscript is out of range"
)
_PARTLY_DEFINED = (
    "the code gives numbers in a region where the formula has no real value: assume the range "
    "that is meant"
)


def replay(subject: Subject, at: Mapping[str, str], is_strict: bool) -> Part | None:
    """An earlier counterexample, if it still is one."""
    for position, bench in enumerate(subject.benches):
        point = spelling.point_from(bench, at)
        trial = None if point is None else bench.trial(point)
        if trial and (trial.is_fault or (trial.is_loss and is_strict)):
            return Part(exhausted=False, failure=(position, Failure(trial)), replayed=True)
    return None


@dataclass(slots=True)
class Conclusion:
    header: Header
    subject: Subject
    is_strict: bool
    """Whether lost accuracy fails."""
    target: tuple[str, str] | None
    """The file or module of the function and its name there, if it was loaded by name."""
    passed: int = 0
    details: dict[str, Any] = field(default_factory=dict)

    def of(self, parts: Sequence[Part], wanted: int) -> Result:
        subject, left_out = self.subject, Counter[str]()
        self._describe_binding()
        for part in parts:
            self.passed += part.passed
            left_out += part.left_out
            if left_out:
                counts = (f"{count:,} {why}" for why, count in sorted(left_out.items()))
                self.details["points left out"] = "; ".join(counts)
            if part.failure:
                return self._refutation(diagnose(subject, *part.failure, keep=part.replayed))
            if part.exhausted:  # the other parts could only repeat its points
                break
        gap = self._gap() if left_out[UNDEFINED] else None
        if gap and gap.is_everywhere:
            return self._without_a_formula(gap)
        if reason := self._why_too_little(parts, wanted, left_out):
            return Result(
                self.header, "open", reason=reason, points=self.passed, details=self.details
            )
        result = self._judged(parts, wanted)
        if gap and result.verdict == "tested":
            where = DomainGap(spelling.at(gap.bench, gap.point), "lhs", None)
            return replace(result, domain_gap=where, reason=result.reason or _PARTLY_DEFINED)
        return result

    def _gap(self) -> Gap | None:
        """A docstring's ranges are often unstated, so its formula is not held to this."""
        subject = self.subject
        benches = () if subject.options.only_ordinary else (subject.probe, subject.benches[-1])
        return next(filter(None, map(gap_of, dict.fromkeys(benches))), None)

    def _without_a_formula(self, gap: Gap) -> Result:
        at = spelling.at(gap.bench, gap.point)
        example = Counterexample(at, "no real value", spelling.number(gap.answer))
        reproduce = spelling.reproduction(gap.bench, gap.point, self.target)
        return verdicts.conclude(
            self.header,
            Oracle("python", "ball arithmetic", example),
            reason=f"{WRONG_FORMULA}: {_NEVER_DEFINED}",
            points=self.passed + 1,
            details={"fault": WRONG_FORMULA, "reproduce": reproduce} | self.details,
        )

    def _judged(self, parts: Sequence[Part], wanted: int) -> Result:
        subject = self.subject
        loss = next((part.loss for part in parts if part.loss), None)
        if not loss:
            trials = survey(
                subject.probe,
                subject.rng(2),
                min(_PLOTTED_POINTS, wanted // 2),
                subject.options.only_ordinary,
            )
            if not (misses := [trial for trial in trials if trial.symptom]):
                return self._passed(tuple(error_plots(subject.probe, trials)), trials)
            loss = subject.probe_position, max(misses, key=lambda trial: trial.is_fault)
        found = diagnose(subject, loss[0], Failure(loss[1]))
        if found.fault != LOST_ACCURACY or self.is_strict:
            return self._refutation(found)
        self._describe_fault(found)
        figures = tuple(error_plots(found.bench, found.trials))
        return self._passed(figures, found.trials, _reason(found))

    def _describe_binding(self) -> None:
        formula, convention = self.subject.formula, self.subject.probe.caller.convention
        self.details["tolerance"] = str(self.subject.tolerance)
        if formula.positions or formula.pickers:
            self.details["positions count from"] = convention.first_position
        if formula.unordered:
            self.details["called as"] = f"f({', '.join(formula.symbols.values())})"
        if formula.passed_over:
            self.details["sides not compared"] = "; ".join(formula.passed_over)
        if convention.wraps_arrays:
            self.details["called on"] = "batches of one"
        if convention.framework != "numpy":
            self.details["arrays"] = convention.framework

    def _why_too_little(
        self, parts: Sequence[Part], wanted: int, left_out: Counter[str]
    ) -> str | None:
        benches, passed = self.subject.benches, self.passed
        if passed < (1 if all(b.is_discrete for b in benches) else min(wanted, _FEWEST_POINTS)):
            if left_out[DECLINED]:
                return "the function gives NaN or raises at nearly all the points that were tried"
            if any(part.gave_up for part in parts):
                return (
                    "an integral or series in the formula could not be evaluated: bound the inputs"
                )
            return (
                f"{'too few' if passed else 'no'} points were found that meet the assumptions and "
                "at which the formula has a finite value: check the assumptions, and bound the "
                "inputs"
            )
        is_unbound = self.subject.options.only_ordinary and left_out[UNDEFINED]
        if is_unbound and (gap := gap_of(self.subject.probe)) and gap.is_everywhere:
            return _NEVER_DEFINED
        unread = [side for side in self.subject.formula.passed_over if not is_lone(side)]
        if unread and not self.subject.options.only_ordinary:
            return f"the side {unread[0]} is more than a name, but cannot be compared: remove it"
        if left_out[UNRESOLVED] > passed:
            return "the formula could not be evaluated at most points: bound the inputs"
        if names := list(benches[0].layout.sizes):
            tested = [
                benches[k].layout.sizes for k in sorted({k for p in parts for k in p.layouts})
            ]
            largest = max(size for bench in benches for size in bench.layout.sizes.values())
            if max(size for sizes in tested for size in sizes.values()) == 1 < min(largest, passed):
                return "points that meet the assumptions were found only where every size is 1"
            spans = ((n, min(s[n] for s in tested), max(s[n] for s in tested)) for n in names)
            self.details["sizes"] = ", ".join(f"{n} from {low} to {high}" for n, low, high in spans)
        return None

    def _passed(
        self, figures: tuple[Plot, ...], trials: list[Trial], warning: str | None = None
    ) -> Result:
        screen = self.subject.probe.judge.screen
        way, trusts = (
            "NumPy screen and ball arithmetic",
            ("numpy", "scipy")[: 1 + screen.uses_scipy],
        )
        if not screen.is_complete:
            is_estimate = any(trial.judgement.is_estimate for trial in trials)
            way = "numerical estimates" if is_estimate else "ball arithmetic"
            trusts = ("numerical estimates",) * is_estimate
        calls = "whole arrays" if self.subject.takes_arrays else "one point at a time"
        where = ", at ordinary points only" * self.subject.options.only_ordinary
        return Result(
            self.header,
            "tested",
            method=f"{way}, {calls}{where}",
            trusts=trusts,
            reason=warning,
            points=self.passed,
            details=self.details,
            figures=figures,
        )

    def _describe_fault(self, found: Diagnosis) -> None:
        facts: dict[str, Any] = {"fault": found.fault}
        facts |= {"region": found.region} if found.region else {}
        facts |= {"digits lost": found.digits[0]} if found.fault == LOST_ACCURACY else {}
        facts["reproduce"] = spelling.reproduction(found.bench, found.failure.point, self.target)
        self.details = facts | self.details

    def _refutation(self, found: Diagnosis) -> Result:
        header, bench, failure, points = self.header, found.bench, found.failure, self.passed + 1
        at, judgement = spelling.at(bench, failure.point), failure.judgement
        if mpmath_disagrees(bench.layout, failure.point.tolist(), judgement):
            reason = (
                f"the code seems wrong at {at}, but mpmath does not confirm the formula's value"
            )
            return Result(header, "open", reason=reason, points=points)
        if header.expected == "refuted" and failure.trouble and found.fault == WRONG_FORMULA:
            # Otherwise a typing slip would keep a negative control green for ever.
            reason = f"a negative control must give a wrong number, not {failure.trouble.text}"
            return Result(header, "open", reason=reason, points=points)
        block, entry = bench.layout.place(judgement.entry)
        if self.subject.formula.outputs[-1].line and not failure.trouble:
            at["output"] = block.name
        if block.shape and not failure.trouble:
            at["entry"] = str([int(k) for k in np.unravel_index(entry, block.shape)])
        answer = failure.trouble.text if failure.trouble else spelling.number(judgement.answer)
        self._describe_fault(found)
        example = Counterexample(at, spelling.number(judgement.formula), answer)
        method = (
            "two numerical estimates that agree" if judgement.is_estimate else "ball arithmetic"
        )
        return verdicts.conclude(
            header,
            Oracle("python", method, example, consulted=("mpmath",) * judgement.is_estimate),
            reason=_reason(found),
            points=points,
            details=self.details,
            figures=tuple(error_plots(bench, found.trials)),
        )


def _reason(found: Diagnosis) -> str:
    what, where = f"gives {found.failure.symptom}", "at ordinary points"
    if found.fault == LOST_ACCURACY:
        what = "loses up to {} of its {} digits".format(*found.digits)
    if found.fault != WRONG_FORMULA:
        point = spelling.at(found.bench, found.failure.point).items()
        near = shorten(", ".join(f"{name} = {value}" for name, value in point), 100)
        where = f"where {found.region}" if found.region else f"near {near}"
        if not found.bench.caller.convention.may_decline:  # which draws ordinary points only
            where += ", though not at ordinary points"
    if found.bench.caller.convention.company:
        where += (
            " when it is given arrays, though it is right for one point at a time "
            "(if it is meant for numbers only, pass elementwise=False)"
        )
    return f"{found.fault}: the code {what} {where}"
