"""The function and the formula side by side, at one choice of sizes."""

from __future__ import annotations

import cmath
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .calling import Answers, Caller, Convention, Trouble
from .drawing import Sampler
from .formula import Formula
from .judge import Judge, Judgement
from .layouts import Layout
from .tolerance import Array, Tolerance

_ARB_COST, _LOOP_COST = 10, 1000
_NUMBERS_IN_MEMORY = 2_000_000
_LARGEST_CHUNK = 16_384
_POINTS_TO_COMPARE = 256
_FRUITLESS_ROUNDS = 4


@dataclass(frozen=True, slots=True)
class Trial:
    """One point, judged by Arb."""

    point: Array
    judgement: Judgement
    trouble: Trouble | None

    @property
    def symptom(self) -> str | None:
        if self.judgement.passes:
            return None
        if self.trouble:
            return self.trouble.symptom
        if cmath.isnan(self.judgement.answer):
            return "NaN"
        return "infinity" if cmath.isinf(self.judgement.answer) else "a wrong value"


@dataclass(slots=True)
class Tally:
    passed: int = 0
    failure: Trial | None = None
    exhausted: bool = False
    """No further valid point could be found."""


class Bench:
    def __init__(
        self,
        function: Callable[..., Any],
        formula: Formula,
        layout: Layout,
        tolerance: Tolerance,
        convention: Convention,
    ) -> None:
        self.layout, self.tolerance = layout, tolerance
        self.sampler = Sampler(layout, tolerance, _constants_of(function, tolerance))
        self.caller = Caller(function, formula.parameters, layout, convention)
        self.judge = Judge(layout, tolerance)
        screen = self.judge.screen
        self.cost = screen.size + len(layout.variables)
        """Of one point, in operations."""
        if not screen.is_complete:
            self.cost *= _LOOP_COST if layout.has_loops else _ARB_COST
        self._chunk = int(np.clip(_NUMBERS_IN_MEMORY // self.cost, 64, _LARGEST_CHUNK))
        domains = self.sampler.domains
        integers = set(layout.integer_rows)
        self.is_discrete = all(row in integers or d.choices for row, d in enumerate(domains))

    def use(self, **changes: Any) -> None:
        self.caller.convention = replace(self.caller.convention, **changes)

    def sample(self, rng: np.random.Generator, count: int, *, ordinary: bool = False) -> Array:
        """Up to `count` points at which the formula may have a value."""
        for factor in (2, 50):
            drawn = self.sampler.draw(rng, min(factor * count, self._chunk), ordinary=ordinary)
            points = self.judge.in_domain(drawn)[0]
            if points.shape[1] >= count // 2 + 1:
                break
        return (np.unique(points, axis=1) if self.is_discrete else points)[:, :count]

    def trials(self, points: Array, answers: Answers | None = None) -> Iterator[Trial | None]:
        """Each point on its own, judged by Arb. None for one that decides nothing."""
        answers = answers or self.caller.one_by_one(points)
        for k, point in enumerate(points.T):
            judgement = self.judge.rigorously(point, answers.values[:, k])
            yield Trial(point.copy(), judgement, answers.troubles.get(k)) if judgement else None

    def trial(self, point: Array) -> Trial | None:
        """The trial at a point that was not drawn, and so may break the assumptions."""
        return next(self.trials(self.sampler.valid(point[:, None])), None)

    def takes_arrays(self, points: Array) -> bool:
        """Whether one call on all the points gives the answers of one call on each."""
        singly = self.caller.one_by_one(points)
        together = self.caller.all_at_once(points) if points.shape[1] > 1 else None
        if together is None:
            return False
        # Vector instructions round differently, which an ill-conditioned point can magnify.
        with np.errstate(all="ignore"):
            rtol = self.tolerance.epsilon**0.5
            same = np.isclose(together, singly.values, rtol, 0, equal_nan=True).all(0)
        return bool(same.mean() >= 0.97)

    def test(self, rng: np.random.Generator, quota: int) -> Tally:
        """Judge `quota` distinct points, or stop at the first failure."""
        tally, seen = Tally(), set[bytes]()
        takes_arrays: bool | None = None
        drawn, useful, fruitless = 1, 1, 0
        while tally.passed < quota and tally.failure is None:
            missing = quota - tally.passed
            wanted = missing if takes_arrays is not None else min(missing, _POINTS_TO_COMPARE)
            count = min(int(1.05 * wanted * drawn / useful) + 16, self._chunk)
            points = self.sampler.draw(rng, count)
            if self.is_discrete:
                points = _unseen(points, seen)
            points, screened = self.judge.in_domain(points, wanted)
            before = tally.passed
            if takes_arrays is None and points.shape[1]:
                self._test_first(tally, points)
                takes_arrays = self.takes_arrays(points)
            else:
                self._test_chunk(tally, points, screened, bool(takes_arrays))
            gained = tally.passed - before
            drawn, useful = drawn + count, useful + (gained if gained < wanted else count)
            fruitless += gained <= count / 500 and gained < wanted
            if fruitless >= _FRUITLESS_ROUNDS or self.judge.gave_up:
                tally.exhausted = True
                break
        return tally

    def _test_first(self, tally: Tally, points: Array) -> None:
        """Some points bypass the screen, which may share a library's mistakes with the code."""
        screen = self.judge.screen
        bypass = max(2, (20_000 if screen.uses_scipy else 500) // self.cost)
        self._count(tally, self.trials(points[:, :bypass]))
        if tally.failure is None:
            self._test_chunk(tally, *self.judge.in_domain(points[:, bypass:]), False)

    def _test_chunk(self, tally: Tally, points: Array, screened: Any, together: bool) -> None:
        if not points.shape[1]:
            return
        values = self.caller.all_at_once(points) if together else None
        answers = self.caller.one_by_one(points) if values is None else Answers(values)
        doubtful = self.judge.doubtful(points, answers.values, screened)
        tally.passed += points.shape[1] - len(doubtful)
        for k in doubtful.tolist():
            point = points[:, k : k + 1]
            judgement = self.judge.rigorously(point[:, 0], answers.values[:, k])
            if judgement is None or judgement.passes:
                tally.passed += judgement is not None
            elif values is None:
                tally.failure = Trial(point[:, 0].copy(), judgement, answers.troubles.get(k))
            else:  # a failure must show in a call on that point alone
                self._count(tally, self.trials(point))
            if tally.failure or self.judge.gave_up:
                return

    def _count(self, tally: Tally, trials: Iterator[Trial | None]) -> None:
        for trial in trials:
            if trial and trial.symptom:
                tally.failure = trial
            else:
                tally.passed += trial is not None
            if tally.failure or self.judge.gave_up:
                return


def _unseen(points: Array, seen: set[bytes]) -> Array:
    fresh = []
    for k, point in enumerate(np.ascontiguousarray(points.T)):
        if (key := point.tobytes()) not in seen:
            seen.add(key)
            fresh.append(k)
    return points[:, fresh]


def _constants_of(function: Callable[..., Any], tolerance: Tolerance) -> list[float]:
    """The numbers written in the function, since it may change branch at one."""
    constants = getattr(getattr(function, "__code__", None), "co_consts", ())
    numbers = [abs(c) for c in constants if type(c) in (int, float)]
    return [float(c) for c in numbers if 1 / tolerance.window <= c <= tolerance.window]
