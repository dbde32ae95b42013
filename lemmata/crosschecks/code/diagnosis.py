"""Tells a wrong formula from a breakdown and from lost accuracy, and names the region."""

from __future__ import annotations

import math

import numpy as np

from ...core.records import record
from .bench import Bench, Trial
from .regions import region
from .shrinking import shrink
from .subject import Subject
from .sweep import Failure, Sweep, plain_failure

WRONG_FORMULA, BREAKDOWN, LOST_ACCURACY = "wrong formula", "breakdown", "lost accuracy"
_WORK = 6000
_ORDINARY_LAYOUTS = 8
_ENOUGH_FAILURES = 20
_ATTEMPTS_FOR_A_LOSS = 40


@record
class Diagnosis:
    bench: Bench
    failure: Trial
    fault: str
    region: str | None
    trials: list[Trial]
    """A sample of passes and failures at the failure's sizes."""

    @property
    def digits(self) -> tuple[int, int]:
        """The most decimal digits that an answer was seen to lose, and how many it has."""
        held = round(self.bench.tolerance.type.bits * math.log10(2))
        worst = max(t.judgement.ulps for t in (self.failure, *self.trials) if t.symptom)
        return max(round(math.log10(min(worst, 10.0**held))), 1), held


def survey(
    bench: Bench, rng: np.random.Generator, most: int, ordinary: bool = False
) -> list[Trial]:
    count = int(np.clip(_WORK // bench.cost, 1 if bench.layout.is_long else 4, most))
    return [t for t in bench.trials(bench.sample(rng, count, ordinary=ordinary)) if t]


def diagnose(subject: Subject, position: int, found: Failure, keep: bool = False) -> Diagnosis:
    """With `keep`, the counterexample is this failure, not the clearest and simplest one."""
    bench, failure, rng = subject.benches[position], found.trial, subject.rng(2)
    only_ordinary = subject.options.only_ordinary
    if found.company:
        bench = bench.using(company=found.company)
    others = [] if found.company else [subject.probe, *subject.benches[:_ORDINARY_LAYOUTS]]
    if failure.is_loss and not found.is_plain and not keep:
        others = []  # the sweep has looked at their ordinary points
    for other in dict.fromkeys([*others, *[bench] * (not bench.layout.is_long)]):
        plain = plain_failure(other, rng)
        plain = found if other is bench and not (plain and plain.is_plain) else plain
        if plain and plain.is_plain:
            if not keep:
                bench, failure = other, shrink(other, plain.trial)
            trials = survey(bench, rng, 60, only_ordinary)
            return Diagnosis(bench, failure, WRONG_FORMULA, None, [failure, *trials])
    # What fails at size 1 is often a fluke of a fault that shows plainly at size 2.
    if position < subject.probe_position and failure.is_fault and not keep:
        plainer = Sweep(subject.probe, rng, False).run(500, only_ordinary).failure
        bench, failure = (subject.probe, plainer.trial) if plainer else (bench, failure)
    trials = survey(bench, rng, 80 if failure.is_loss else 150, only_ordinary)
    count, alike = len(trials), [failure]
    for _ in range(0 if only_ordinary or bench.layout.is_long else 3):
        trials += _neighbours(bench, rng, alike, count)
        if failure.is_loss and not keep:
            failure = next((trial for trial in trials if trial.is_fault), failure)
        kind = failure.symptom, failure.is_loss
        alike = [failure, *(t for t in trials if (t.symptom, t.is_loss) == kind)]
        if len(alike) >= _ENOUGH_FAILURES:
            break
    if not keep and not bench.layout.is_long:
        clearest = max(alike, key=lambda trial: trial.judgement.excess)
        failure = shrink(bench, clearest, *[_ATTEMPTS_FOR_A_LOSS] * clearest.is_loss)
    passes = [t for t in trials if not t.symptom or (t.is_loss and failure.is_fault)]
    where = region(bench, [failure, *alike], passes)
    if bench.layout.is_long:
        where = " and ".join(f"{name} = {size}" for name, size in bench.layout.sizes.items())
    fault = LOST_ACCURACY if failure.is_loss and not found.is_plain else BREAKDOWN
    return Diagnosis(bench, failure, fault, where, [failure, *trials])


def _neighbours(
    bench: Bench, rng: np.random.Generator, failures: list[Trial], count: int
) -> list[Trial]:
    """Failures with some inputs redrawn or moved, to find out which of them matter."""
    fresh = bench.sample(rng, max(count, 4))
    known = np.array([t.point for t in failures]).T[
        :, rng.integers(0, len(failures), fresh.shape[1])
    ]
    factors = np.exp(rng.normal(size=fresh.shape[1]) * 10 ** rng.uniform(-2, 0, fresh.shape[1]))
    for argument in bench.layout.arguments:
        rows, choice = list(argument.rows), rng.integers(0, 3, fresh.shape[1])
        moved = np.rint(known[rows] * factors) if argument.kind is int else known[rows] * factors
        known[rows] = np.choose(choice, [known[rows], moved, fresh[rows]])
    # Moved inputs stay within the range that is drawn.
    reach = np.maximum(np.abs(fresh).max(1, initial=0), np.abs(failures[0].point))
    known = known[:, (np.abs(known) <= reach[:, None]).all(0)]
    points = bench.sampler.valid(bench.tolerance.rounded(known))
    return [trial for trial in bench.trials(points) if trial]
