"""From what the points showed to a result."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ...core import Counterexample, Header, Result
from ...kernel import verdicts
from ...kernel.evidence import Oracle
from . import spelling
from .diagnosis import Diagnosis, diagnose, survey
from .opinion import mpmath_disagrees
from .plots import error_plots
from .subject import Part, Subject

_FEWEST_POINTS = 20
_PLOTTED_POINTS = 100


def replay(subject: Subject, at: Mapping[str, str]) -> Part | None:
    """An earlier counterexample, if it still is one."""
    for position, bench in enumerate(subject.benches):
        point = spelling.point_from(bench, at)
        trial = None if point is None else bench.trial(point)
        if trial and trial.symptom:
            return Part(0, False, (position, trial), replayed=True)
    return None


def conclude(
    header: Header,
    subject: Subject,
    parts: Sequence[Part],
    wanted: int,
    target: tuple[str, str] | None,
) -> Result:
    passed = 0
    details: dict[str, Any] = {"tolerance": str(subject.tolerance)}
    if subject.formula.positions:
        details["positions count from"] = subject.benches[0].caller.convention.first_position
    for part in parts:
        passed += part.passed
        if part.failure:
            found = diagnose(subject, *part.failure, keep=part.replayed)
            return _refutation(header, found, passed + 1, details, target)
        if part.exhausted:  # the other parts could only repeat its points
            break
    benches = subject.benches
    if passed < (1 if all(b.is_discrete for b in benches) else min(wanted, _FEWEST_POINTS)):
        return Result(header, "open", reason=_why_so_few(parts, passed), points=passed)
    if names := list(benches[0].layout.sizes):
        tested = [benches[k].layout.sizes for k in sorted({k for p in parts for k in p.layouts})]
        largest = max(size for bench in benches for size in bench.layout.sizes.values())
        if max(size for sizes in tested for size in sizes.values()) == 1 < largest <= passed:
            reason = "points that meet the assumptions were found only where every size is 1"
            return Result(header, "open", reason=reason, points=passed)
        spans = ((n, min(s[n] for s in tested), max(s[n] for s in tested)) for n in names)
        details["sizes"] = ", ".join(f"{name} from {low} to {high}" for name, low, high in spans)
    calls = "whole arrays" if subject.takes_arrays else "one point at a time"
    trials = survey(subject.probe, subject.rng(2), _PLOTTED_POINTS)
    for trial in trials:
        if trial.symptom:
            found = diagnose(subject, benches.index(subject.probe), trial)
            return _refutation(header, found, passed + 1, details, target)
    screen = subject.probe.judge.screen
    way, trusts = "NumPy screen and ball arithmetic", ("numpy", "scipy")[: 1 + screen.uses_scipy]
    if not screen.is_complete:
        is_estimate = any(trial.judgement.is_estimate for trial in trials)
        way = "numerical estimates" if is_estimate else "ball arithmetic"
        trusts = ("numerical estimates",) * is_estimate
    return Result(
        header,
        "tested",
        method=f"{way}, {calls}",
        trusts=trusts,
        points=passed,
        details=details,
        figures=tuple(error_plots(subject.probe, trials)),
    )


def _why_so_few(parts: Sequence[Part], passed: int) -> str:
    if any(part.gave_up for part in parts):
        return "an integral or series in the formula could not be evaluated: bound the inputs"
    return (
        f"{'too few' if passed else 'no'} points were found that meet the assumptions and at which "
        "the formula has a finite value: check the assumptions, and bound the inputs"
    )


def _refutation(
    header: Header,
    found: Diagnosis,
    points: int,
    details: dict[str, Any],
    target: tuple[str, str] | None,
) -> Result:
    bench, failure = found.bench, found.failure
    at = spelling.at(bench, failure.point)
    if mpmath_disagrees(bench.layout, failure.point.tolist(), failure.judgement):
        reason = f"the code seems wrong at {at}, but mpmath does not confirm the formula's value"
        return Result(header, "open", reason=reason, points=points)
    if header.expected == "refuted" and failure.trouble and found.is_wrong_formula:
        # Otherwise a typing slip would keep a negative control green for ever.
        reason = f"a negative control must give a wrong number, not {failure.trouble.text}"
        return Result(header, "open", reason=reason, points=points)
    is_estimate = failure.judgement.is_estimate
    if bench.layout.shape and not failure.trouble:
        place = np.unravel_index(failure.judgement.entry, bench.layout.shape)
        at["entry"] = str([int(k) for k in place])
    answer = failure.trouble.text if failure.trouble else spelling.number(failure.judgement.answer)
    fault = "wrong formula" if found.is_wrong_formula else "lost accuracy"
    where = "at ordinary points"
    if not found.is_wrong_formula:
        where = f"where {found.region}" if found.region else "near the point shown"
        where += ", though not at ordinary points"
    details = {
        "fault": fault,
        **({"region": found.region} if found.region else {}),
        "reproduce": spelling.reproduction(bench, failure.point, target),
        **details,
    }
    example = Counterexample(at, spelling.number(failure.judgement.formula), answer)
    method = "two numerical estimates that agree" if is_estimate else "ball arithmetic"
    return verdicts.conclude(
        header,
        Oracle("python", method, example, consulted=("mpmath",) * is_estimate),
        reason=f"{fault}: the code gives {failure.symptom} {where}",
        points=points,
        details=details,
        figures=tuple(error_plots(bench, found.trials)),
    )
