"""Tells a wrong formula from lost accuracy, and names the region in which the code fails."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from .bench import Bench, Trial
from .regions import region
from .shrinking import shrink
from .subject import Subject

_WORK = 6000
_ORDINARY_LAYOUTS = 8
_ENOUGH_FAILURES = 30


@dataclass(frozen=True, slots=True)
class Diagnosis:
    bench: Bench
    failure: Trial
    is_wrong_formula: bool
    region: str | None
    trials: list[Trial]
    """A sample of passes and failures at the failure's sizes."""


def survey(
    bench: Bench, rng: np.random.Generator, most: int, ordinary: bool = False
) -> list[Trial]:
    count = int(np.clip(_WORK // bench.cost, 8, most))
    return [t for t in bench.trials(bench.sample(rng, count, ordinary=ordinary)) if t]


def diagnose(subject: Subject, position: int, failure: Trial, keep: bool = False) -> Diagnosis:
    """With `keep`, the counterexample is this failure, not the clearest and simplest one."""
    bench = subject.benches[position]
    rng = subject.rng(2)
    for other in dict.fromkeys([subject.probe, *subject.benches[:_ORDINARY_LAYOUTS], bench]):
        ordinary = survey(other, rng, 24, ordinary=True)
        failures = [trial for trial in ordinary if trial.symptom]
        gross = [trial for trial in failures if _is_gross(trial, other)]
        if gross or len(failures) > len(ordinary) / 2:
            if not keep:
                bench, failure = other, shrink(other, (gross or failures)[0])
            return Diagnosis(bench, failure, True, None, [failure, *survey(bench, rng, 60)])
    # What fails at size 1 is often a fluke of a fault that shows plainly at size 2.
    is_smaller = position < subject.benches.index(subject.probe)
    if is_smaller and not keep and (plainer := subject.probe.test(rng, 500).failure):
        bench, failure = subject.probe, plainer
    trials = survey(bench, rng, 150)
    count, alike = len(trials), [failure]
    for _ in range(3):
        trials += _neighbours(bench, rng, alike, count)
        alike = [failure, *(t for t in trials if t.symptom == failure.symptom)]
        if len(alike) >= _ENOUGH_FAILURES:
            break
    if not keep:
        failure = shrink(bench, max(alike, key=lambda t: t.judgement.excess))
    where = region(bench, [failure, *alike], [t for t in trials if not t.symptom])
    return Diagnosis(bench, failure, False, where, [failure, *trials])


def _is_gross(trial: Trial, bench: Bench) -> bool:
    """Too large an error for rounding to explain at a point of moderate size."""
    return bool(trial.judgement.excess > bench.tolerance.epsilon**-0.25)


def _neighbours(
    bench: Bench, rng: np.random.Generator, failures: list[Trial], count: int
) -> list[Trial]:
    """Failures with some inputs redrawn or moved, to find out which of them matter."""
    fresh = bench.sample(rng, max(count, 8))
    known = np.array([t.point for t in failures]).T[
        :, rng.integers(0, len(failures), fresh.shape[1])
    ]
    factors = np.exp(rng.normal(size=fresh.shape[1]) * 10 ** rng.uniform(-2, 0, fresh.shape[1]))
    for argument in bench.layout.arguments:
        rows, choice = list(argument.rows), rng.integers(0, 3, fresh.shape[1])
        moved = np.rint(known[rows] * factors) if argument.kind is int else known[rows] * factors
        known[rows] = np.choose(choice, [known[rows], moved, fresh[rows]])
    points = bench.sampler.valid(bench.tolerance.rounded(known))
    return [trial for trial in bench.trials(points) if trial]
