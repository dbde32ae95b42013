"""Tells a wrong formula from lost accuracy, and names the region in which the code fails."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_FLOOR, Context
from itertools import combinations

import numpy as np

from .bench import Bench, Trial
from .shrinking import shrink
from .subject import Subject
from .tolerance import Array

_WORK = 12_000
_ORDINARY_LAYOUTS = 8
_MOST_CONDITIONS = 3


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
    for other in dict.fromkeys([*subject.benches[:_ORDINARY_LAYOUTS], bench]):
        ordinary = survey(other, rng, 24, ordinary=True)
        failures = [trial for trial in ordinary if trial.symptom]
        gross = [trial for trial in failures if _is_gross(trial, other)]
        if gross or len(failures) > len(ordinary) / 2:
            if not keep:
                bench, failure = other, shrink(other, (gross or failures)[0])
            return Diagnosis(bench, failure, True, None, [failure, *survey(bench, rng, 150)])
    # What fails at size 1 is often a fluke of a fault that shows plainly at size 2.
    is_smaller = position < subject.benches.index(subject.probe)
    if is_smaller and not keep and (plainer := subject.probe.test(rng, 500).failure):
        bench, failure = subject.probe, plainer
    trials = survey(bench, rng, 300)
    trials += _neighbours(bench, rng, [failure, *(t for t in trials if t.symptom)], len(trials))
    alike = [failure, *(t for t in trials if t.symptom == failure.symptom)]
    if not keep:
        failure = shrink(bench, max(alike, key=lambda t: t.judgement.excess))
    passes = [t for t in trials if not t.symptom]
    return Diagnosis(
        bench, failure, False, _region(bench, [failure, *alike], passes), [failure, *trials]
    )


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


def features(bench: Bench, points: Array) -> dict[str, Array]:
    """One number for each argument: itself, or its largest entry."""
    named = {}
    for argument in bench.caller.arguments:
        values = points[list(argument.rows)]
        if len(values) == 1:
            named[str(argument.parameter)] = values[0]
        elif len(values):
            named[f"max |{argument.parameter}|"] = np.abs(values).max(0)
    return named


def _all_features(bench: Bench, points: Array) -> Iterator[tuple[str, Array]]:
    yield from features(bench, points).items()
    blocks = {a.parameter: points[list(a.rows)] for a in bench.caller.arguments if a.rows}
    for name, values in blocks.items():
        size = np.abs(values)
        if len(values) == 1:
            yield f"|{name}|", size[0]
            yield f"|{name} - 1|", np.abs(values[0] - 1)
        else:
            yield f"max {name}", values.max(0)
            yield f"min {name}", values.min(0)
            yield f"min |{name}|", size.min(0)
            yield f"(max {name} - min {name}) / max |{name}|", np.ptp(values, axis=0) / size.max(0)
    for (one, a), (other, b) in combinations(blocks.items(), 2):
        if a.shape == b.shape:
            size = np.abs(a).max(0)
            yield f"|{one} - {other}| / |{one}|", np.abs(a - b).max(0) / size
            yield f"|{other}| / |{one}|", np.abs(b).max(0) / size


def _region(bench: Bench, failures: list[Trial], passes: list[Trial]) -> str | None:
    """A few bounds that every failure meets, and that rule out as many passes as they can."""
    points = np.array([trial.point for trial in (*failures, *passes)]).T
    options: list[tuple[str, Array]] = []
    with np.errstate(all="ignore"):
        for name, values in _all_features(bench, points):
            failing, passing = values[: len(failures)], values[len(failures) :]
            if not np.isfinite(failing).all():
                continue
            low, high = (
                _outwards(failing.min(), ROUND_FLOOR),
                _outwards(failing.max(), ROUND_CEILING),
            )
            if low == high:
                options.append((f"{name} = {low:g}", passing != low))
            options.append((f"{name} <= {high:g}", passing > high))
            options.append((f"{name} >= {low:g}", passing < low))
    chosen, left = [], np.ones(len(passes), bool)
    for _ in range(_MOST_CONDITIONS * bool(options)):
        text, excluded = max(options, key=lambda option: (option[1] & left).sum())
        if (excluded & left).sum() <= max(left.sum() / 3, len(passes) / 20):
            break
        chosen.append(text)
        left &= ~excluded
    return " and ".join(chosen) or None


def _outwards(value: float, rounding: str) -> float:
    """To two significant digits."""
    number = Context(prec=2, rounding=rounding).create_decimal(repr(float(value)))
    return float(number) if math.isfinite(value) else value
