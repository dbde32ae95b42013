"""The function and the formula side by side, at one choice of sizes."""

from __future__ import annotations

import cmath
import copy
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from ...core.records import record
from .calling import Answers, Caller, Convention, Trouble
from .drawing import Sampler
from .formula import Formula
from .judge import DECLINED, Judge, Judgement
from .layouts import Layout
from .scales import is_moderate
from .tolerance import Array, Tolerance

_ARB_COST, _LOOP_COST = 10, 1000
_NUMBERS_IN_MEMORY = 2_000_000
_LARGEST_CHUNK = 32_768
_NUDGES = 3


@record
class Trial:
    """One point, judged by Arb."""

    point: Array
    judgement: Judgement
    trouble: Trouble | None
    is_loss: bool = False
    """It fails, but taken alone it shows no more than lost accuracy."""

    @property
    def symptom(self) -> str | None:
        if self.judgement.passes:
            return None
        if self.trouble:
            return self.trouble.symptom
        if cmath.isnan(self.judgement.answer):
            return "NaN"
        return "infinity" if cmath.isinf(self.judgement.answer) else "a wrong value"

    @property
    def is_fault(self) -> bool:
        return not (self.judgement.passes or self.is_loss)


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
        self._ordinary: dict[int, Array] = {}
        self.judge = Judge(layout, tolerance, self.ordinary)
        screen = self.judge.screen
        self.cost = screen.size + len(layout.variables)
        """Of one point, in operations."""
        if not screen.is_complete:
            self.cost *= _LOOP_COST if layout.has_loops else _ARB_COST
        self.chunk = int(np.clip(_NUMBERS_IN_MEMORY // self.cost, 64, _LARGEST_CHUNK))
        """The most points to hold at once."""
        domains = self.sampler.domains
        integers = set(layout.integer_rows)
        self.is_discrete = all(row in integers or d.choices for row, d in enumerate(domains))

    def using(self, **changes: Any) -> Bench:
        """The same bench with another convention."""
        other = copy.copy(self)
        other.caller = copy.copy(self.caller)
        other.caller.convention = replace(self.caller.convention, **changes)
        return other

    def sample(self, rng: np.random.Generator, count: int, **manner: Any) -> Array:
        """Up to `count` points at which the formula may have a value."""
        manner |= {"ordinary": True} if self.caller.convention.may_decline else {}
        for factor in (2, 50):
            drawn = self.sampler.draw(rng, min(factor * count, self.chunk), **manner)
            points = self.judge.in_domain(drawn)[0]
            if points.shape[1] >= count // 2 + 1:
                break
        if self.is_discrete and points.size:
            points = rng.permutation(np.unique(points, axis=1), axis=1)
        return points[:, : count if len(points) else 1]

    def ordinary(self, count: int) -> Array:
        if count not in self._ordinary:
            self._ordinary[count] = self.sample(np.random.default_rng(0), count, ordinary=True)
        return self._ordinary[count]

    def trials(
        self, points: Array, answers: Answers | None = None, lenient: bool = False
    ) -> Iterator[Trial | None]:
        """Each point on its own, judged by Arb. None for one that decides nothing."""
        answers = answers or self.caller.one_by_one(points)
        for k, point in enumerate(points.T):
            yield self.judged(point, answers.values[:, k], answers.troubles.get(k), lenient)

    def judged(
        self, point: Array, answer: Array, trouble: Trouble | None, lenient: bool
    ) -> Trial | None:
        declines = trouble.symptom == "an exception" if trouble else np.isnan(answer).all()
        if declines and self.caller.convention.may_decline:
            self.judge.left_out[DECLINED] += 1
            return None
        judgement = self.judge.rigorously(point, answer, lenient)
        if judgement is None:
            return None
        trial, floats = Trial(point.copy(), judgement, trouble), self.tolerance.type
        if judgement.passes or judgement.gap > floats.large:
            return trial
        is_wrong = (
            judgement.gap > floats.small
            and is_moderate(point)
            and self.is_beyond_rounding(trial, floats.ulps)
            and self.is_steady(trial)
        )
        return replace(trial, is_loss=not is_wrong)

    def trial(self, point: Array) -> Trial | None:
        """The trial at a point that was not drawn, and so may break the assumptions."""
        return next(self.trials(self.sampler.valid(point[:, None])), None)

    def is_beyond_rounding(self, trial: Trial, factor: float) -> bool:
        """Whether the error is this many times what a letter-by-letter copy could lose."""
        judgement = trial.judgement
        scale = max(abs(judgement.formula), self.judge.scales.usual[judgement.entry])
        bound = self.judge.rounding_bound(trial.point, judgement.entry)
        error = abs(judgement.answer - judgement.formula)
        return not error <= factor * (bound + self.tolerance.epsilon * scale)

    def is_steady(self, trial: Trial, root: float = 0.25) -> bool:
        """Whether the error stays when the inputs move a little. Rounding errors do not.

        They move by this root of the float type's precision.
        """
        rng, judgement = np.random.default_rng(0), trial.judgement
        size = min(self.tolerance.epsilon**root, 0.01)
        moves = rng.uniform(-size, size, (len(trial.point), _NUDGES))
        moves[[row for row, d in enumerate(self.sampler.domains) if d.choices]] = 0
        moves[self.layout.integer_rows] = 0
        points = self.sampler.valid(self.tolerance.rounded(trial.point[:, None] * (1 + moves)))
        error = judgement.answer - judgement.formula
        answers = self.caller.one_by_one(points).values[judgement.entry].tolist()
        return all(
            abs(answer - complex(values[judgement.entry]) - error) < abs(error) / 4
            for answer, values in zip(answers, map(self.judge.values, points.T), strict=True)
            if values
        )

    @property
    def takes_numbers(self) -> bool:
        return not any(argument.shape for argument in self.caller.arguments)

    def takes_arrays(self, points: Array) -> bool:
        """Whether one call on all the points stands for one call on each.

        A function of numbers that answers an array with an array must mean that. A function of
        vectors may take a stack of them for one matrix, so it has to show that it does not.
        """
        # An answer of the wrong kind must not fit merely because its length is that of the batch.
        lengths = {1, *(n for result in self.layout.results for n in result.shape)}
        points = points[:, : points.shape[1] - (points.shape[1] in lengths)]
        together = self.caller.all_at_once(points) if points.shape[1] > 1 else None
        if together is None or self.takes_numbers:
            return together is not None
        singly = self.caller.one_by_one(points)
        # Vector instructions round differently, which an ill-conditioned point can magnify.
        with np.errstate(all="ignore"):
            rtol = self.tolerance.epsilon**0.5
            same = np.isclose(together, singly.values, rtol, 0, equal_nan=True).all(0)
        return bool(same.mean() >= 0.97)


def _constants_of(function: Callable[..., Any], tolerance: Tolerance) -> list[float]:
    """The numbers written in the function, since it may change branch at one."""
    constants = getattr(getattr(function, "__code__", None), "co_consts", ())
    numbers = [abs(c) for c in constants if type(c) in (int, float)]
    window = tolerance.type.window
    return [float(c) for c in numbers if 1 / window <= c <= window]
