"""One function against one formula, at every choice of sizes."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ...core import UsageError
from ...kernel.matrices import ShapeError
from ...kernel.numbers import Unsupported
from .bench import Bench, Tally, Trial
from .calling import Convention
from .formula import Formula
from .layouts import layouts_of
from .tolerance import ULPS, Tolerance

CANNOT_COMPARE = (UsageError, Unsupported, ShapeError)
_MOST_POINTS, _VECTOR_POINTS, _INTEGRAL_POINTS = 100_000, 10_000, 200
_CALLS = 10_000_000
"""The default work for a function that is called point by point."""
_PROBE_POINTS = 128
_FEW_POINTS = 500
"""With fewer, long arrays would cost more to set up than all the points together."""
_CHEAP = 40
"""A layout of up to this many operations gets a full share of the points."""


@dataclass(frozen=True, slots=True)
class Part:
    """What one share of the points showed."""

    passed: int
    exhausted: bool
    failure: tuple[int, Trial] | None
    """With the position of its layout."""
    layouts: tuple[int, ...] = ()
    """The positions of those at which a point passed."""
    gave_up: bool = False
    replayed: bool = False


class Subject:
    """Raises one of `CANNOT_COMPARE`, with the reason."""

    def __init__(
        self,
        function: Callable[..., Any],
        formula: Formula,
        tolerance: Tolerance,
        seed: int,
        points: int | None,
    ) -> None:
        self.function, self.formula, self._seed = function, formula, seed
        self._layouts = layouts_of(formula, only_short=(points or _VECTOR_POINTS) < _FEW_POINTS)
        convention = Convention(tolerance.dtype)
        self._set_up(tolerance, convention)
        self._learn_convention()
        answers = self.probe.caller.one_by_one(self._probe_points)
        types = [np.finfo(t).dtype for t in answers.dtypes if t.kind in "fc"]
        coarsest = min([tolerance.dtype, *types], key=lambda t: t.itemsize)
        if coarsest != tolerance.dtype:
            coarse = Tolerance(coarsest, tolerance.rtol, tolerance.atol)
            self._set_up(coarse, self.probe.caller.convention)
        if self.tolerance.rtol is None and ULPS * self.tolerance.epsilon > 0.01:
            raise UsageError(f"{ULPS:,} ulp of {coarsest} would pass almost anything: give rtol")

    def rng(self, *stream: int) -> np.random.Generator:
        return np.random.default_rng([self._seed, *stream])

    def _set_up(self, tolerance: Tolerance, convention: Convention) -> None:
        self.tolerance = tolerance
        self.benches = [
            Bench(self.function, self.formula, layout, tolerance, convention)
            for layout in self._layouts
        ]
        # The smallest sizes hide too much: an axis of length 1 fits every convention.
        self.probe = next(
            (b for b in self.benches if min(b.layout.sizes.values(), default=2) > 1),
            self.benches[-1],
        )
        self._probe_points = self.probe.sample(self.rng(0), _PROBE_POINTS)

    def _use(self, **changes: Any) -> None:
        for bench in self.benches:
            bench.use(**changes)

    def _learn_convention(self) -> None:
        caller, points = self.probe.caller, self._probe_points
        if not any(a.shape for a in caller.arguments) and caller.refuses_scalars(points):
            troubles = len(caller.one_by_one(points).troubles)
            self._use(wraps_scalars=True)
            self._use(wraps_scalars=not caller.one_by_one(points).troubles and troubles > 0)
        if self.formula.positions and self._fails_plainly():
            self._use(first_position=1)
            self._use(first_position=0 if self._fails_plainly() else 1)

    def _fails_plainly(self) -> bool:
        trials = self.probe.trials(self.probe.sample(self.rng(0), 8, ordinary=True))
        return any(trial and trial.symptom for trial in trials)

    @cached_property
    def takes_arrays(self) -> bool:
        return self.probe.takes_arrays(self._probe_points)

    @property
    def default_points(self) -> int:
        if all(bench.layout.has_loops for bench in self.benches):
            return _INTEGRAL_POINTS
        if self.takes_arrays:
            return _MOST_POINTS
        caller = self.probe.caller
        calls = caller.calls_made(self._probe_points[:, :32])
        # Powers of ten, so that another version of a library seldom changes the number.
        affordable = 10 ** max(int(math.log10(_CALLS / max(calls, 1))), 2)
        has_arrays = any(argument.shape for argument in caller.arguments)
        return int(min(affordable, _VECTOR_POINTS if has_arrays else _MOST_POINTS))

    def test(self, part: int, quota: int) -> Part:
        """Share the points among the layouts. One that runs out leaves its share to the rest."""
        weights = [1 / max(bench.cost, _CHEAP) for bench in self.benches]
        passed, exhausted, layouts = 0, True, []
        for position, bench in enumerate(self.benches):
            left = quota - passed
            share = min(left, max(round(left * weights[position] / sum(weights[position:])), 4))
            if bench.cost > 10 * _CHEAP:  # a dear layout takes no more than its own share
                share = min(share, max(round(2 * quota * weights[position] / sum(weights)), 4))
            tally = bench.test(self.rng(1, part, position), share) if share else Tally()
            passed += tally.passed
            exhausted &= tally.exhausted
            layouts += [position] * bool(tally.passed)
            if tally.failure:
                return Part(passed, False, (position, tally.failure))
        gave_up = any(bench.judge.gave_up for bench in self.benches)
        return Part(passed, exhausted, None, tuple(layouts), gave_up)
