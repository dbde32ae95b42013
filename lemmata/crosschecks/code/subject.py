"""One function against one formula, at every choice of sizes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np

from ...core import UsageError
from ...kernel.matrices import ShapeError
from ...kernel.numbers import Unsupported
from .bench import Bench, Trial
from .calling import Convention
from .conventions import coarsest_type, with_its_arrays, with_its_parts
from .formula import Formula
from .layouts import Layout, layouts_of, long_layout
from .options import Options
from .sweep import Failure, Sweep
from .tolerance import FLOAT_TYPES, Tolerance

CANNOT_COMPARE = (UsageError, Unsupported, ShapeError)
_MOST_POINTS, _VECTOR_POINTS, _INTEGRAL_POINTS = 100_000, 10_000, 200
_CALLS, _CALLS_FOR_FEW, _ENOUGH_POINTS = 1_500_000, 10_000_000, 1000
"""The default work for a function that is called point by point, and for its first points."""
_ROUND_NUMBERS = [digit * 10**power for power in range(2, 6) for digit in (1, 2, 5)]
_PROBE_POINTS, _PLAIN_POINTS = 128, 32
_FEW_POINTS = 500
"""With fewer, long arrays would cost more to set up than all the points together."""
_CHEAP = 40
"""A layout of up to this many operations gets a full share of the points."""
_LONG, _LONG_POINTS = 520, 48
_LONGER = {"bfloat16": 1030, "float16": 4200}
"""Well past the length at which a running sum of like terms stops growing."""
_STEPS_IN_AN_ENTRY = 100
"""A call that takes more than this for each entry of its arrays gets no long ones."""
_BIAS_POINTS, _BIAS_FACTOR, _BIAS_ULPS = 24, 4, 2


@dataclass(slots=True)
class Part:
    """What one share of the points showed. A failure or loss comes with its layout's position."""

    passed: int = 0
    exhausted: bool = True
    failure: tuple[int, Failure] | None = None
    loss: tuple[int, Trial] | None = None
    layouts: list[int] = field(default_factory=list)
    """The positions of those at which a point passed."""
    left_out: Counter[str] = field(default_factory=Counter)
    gave_up: bool = False
    replayed: bool = False


def subject_of(
    function: Callable[..., Any], formulas: Sequence[Formula], options: Options, seed: int
) -> Subject:
    """The first reading, and order of the parameters without names, that fits, if any does."""
    choices = [bound for formula in formulas for bound in formula.bindings()]
    misfits, errors = [], []
    for formula in choices:
        try:
            subject = Subject(function, formula, options, seed)
            if len(choices) == 1 or not subject.fails_plainly():
                return subject
            misfits.append(subject)
        except CANNOT_COMPARE as error:
            errors.append(error)
    if not misfits:
        raise errors[0]
    return misfits[0]


class Subject:
    """Raises one of `CANNOT_COMPARE`, with the reason."""

    def __init__(
        self, function: Callable[..., Any], formula: Formula, options: Options, seed: int
    ) -> None:
        self.function, self.formula, self.options, self._seed = function, formula, options, seed
        self._is_brief = (options.points or _VECTOR_POINTS) < _FEW_POINTS
        self._layouts = layouts_of(formula, only_short=self._is_brief)
        # The smallest sizes hide too much: an axis of length 1 fits every convention.
        self.probe_position = next(
            (k for k, a in enumerate(self._layouts) if min(a.sizes.values(), default=2) > 1),
            len(self._layouts) - 1,
        )
        floats = FLOAT_TYPES[options.dtype]
        self.tolerance = Tolerance(floats, options.rtol, options.atol)
        self._lines = sorted({output.line for output in formula.outputs})
        self.probe = self._bench(
            self._layouts[self.probe_position],
            Convention(floats, may_decline=options.only_ordinary),
        )
        self._learn_convention()

    def rng(self, *stream: int) -> np.random.Generator:
        return np.random.default_rng([self._seed, *stream])

    def _bench(self, layout: Layout, convention: Convention) -> Bench:
        layout = layout.only(self._lines) if self.formula.outputs[-1].line else layout
        return Bench(self.function, self.formula, layout, self.tolerance, convention)

    def _rebuild_probe(self) -> None:
        self.probe = self._bench(self._layouts[self.probe_position], self.probe.caller.convention)

    def _learn_convention(self) -> None:
        self.probe = with_its_arrays(self.probe, self.options.arrays)
        lines = self._lines
        self.probe, self._lines = with_its_parts(self.probe, self.formula, self.options.returns)
        floats = coarsest_type(self.probe)
        if floats != self.tolerance.type or lines != self._lines:
            self.tolerance = replace(self.tolerance, type=floats)
            self._rebuild_probe()
        if (self.formula.positions or self.formula.pickers) and self.fails_plainly():
            from_zero, self.probe = self.probe, self.probe.using(first_position=1)
            self.probe = from_zero if self.fails_plainly() else self.probe
        if self.options.rtol is None and floats.name == "float32" and self._is_biased():
            self.tolerance = replace(self.tolerance, type=replace(floats, ulps=_BIAS_ULPS))
            self._rebuild_probe()

    def fails_plainly(self) -> bool:
        """Also if none of a few ordinary points decides anything."""
        trials = filter(None, self.probe.trials(self.probe.ordinary(_PLAIN_POINTS)))
        faults = [trial.is_fault for trial in islice(trials, _PLAIN_POINTS // 4)]
        return any(faults) or not faults

    def _is_biased(self) -> bool:
        """The usual tolerance leaves float32 four digits, which would hide 3.1416 for pi."""
        probe, atol = self.probe, self.options.atol or 0.0
        trials = [trial for trial in probe.trials(probe.ordinary(_BIAS_POINTS)) if trial]
        biased = [
            trial
            for trial in trials
            if trial.judgement.passes
            and abs(trial.judgement.answer - trial.judgement.formula) > atol
            and probe.is_beyond_rounding(trial, _BIAS_FACTOR)
            and probe.is_steady(trial)
        ]
        return len(biased) > len(trials) / 2

    @cached_property
    def benches(self) -> list[Bench]:
        convention = self.probe.caller.convention
        benches = [
            self.probe if position == self.probe_position else self._bench(layout, convention)
            for position, layout in enumerate(self._layouts)
        ]
        last = max(benches, key=lambda bench: len(bench.layout.variables))
        if self._is_brief or last.takes_numbers or not (points := last.ordinary(2)).size:
            return benches
        last.caller.one_by_one(points)  # a first call may import or compile
        overhead = self.probe.caller.work(self._probe_points[:, :2])
        if last.caller.work(points) > overhead + _STEPS_IN_AN_ENTRY * len(points):
            return benches
        length = _LONGER.get(self.tolerance.type.name, _LONG)
        long = long_layout(self.formula, self._layouts, length)
        return [*benches, self._bench(long, convention)] if long else benches

    @cached_property
    def _probe_points(self) -> Any:
        return self.probe.sample(self.rng(0), _PROBE_POINTS)

    @cached_property
    def takes_arrays(self) -> bool:
        return self.options.elementwise and self.probe.takes_arrays(self._probe_points)

    @cached_property
    def wanted_points(self) -> int:
        if self.options.points:
            return self.options.points
        if all(layout.has_loops for layout in self._layouts):
            return _INTEGRAL_POINTS
        if self.takes_arrays:
            return _MOST_POINTS
        calls = self.probe.caller.calls_made(self._probe_points[:, :32])
        affordable = max(
            _CALLS / max(calls, 1), min(_CALLS_FOR_FEW / max(calls, 1), _ENOUGH_POINTS)
        )
        # Round numbers, so that another version of a library seldom changes the count.
        affordable = max(n for n in _ROUND_NUMBERS if n <= max(affordable, _ROUND_NUMBERS[0]))
        return int(min(affordable, _MOST_POINTS if self.probe.takes_numbers else _VECTOR_POINTS))

    def test(self, index: int, quota: int) -> Part:
        """Share the points among the layouts. One that runs out leaves its share to the rest."""
        weights = [1 / max(bench.cost, _CHEAP) for bench in self.benches]
        kept = _LONG_POINTS * self.benches[-1].layout.is_long
        part = Part()
        for position, bench in enumerate(self.benches):
            left = quota - part.passed - (0 if bench.layout.is_long else kept)
            share = min(left, max(round(left * weights[position] / sum(weights[position:])), 4))
            if bench.cost > 10 * _CHEAP:  # a dear layout takes no more than its own share
                own = round(2 * quota * weights[position] / sum(weights))
                share = min(share, max(own, kept if bench.layout.is_long else 4))
            if share <= 0:
                part.exhausted = False
                continue
            on_arrays = self.options.elementwise and (bench.takes_numbers or self.takes_arrays)
            sweep = Sweep(bench, self.rng(1, index, position), on_arrays)
            # What is lost at size 1 is often a fluke, so the search goes on to the next sizes.
            known = part.loss[1] if part.loss and part.loss[0] >= self.probe_position else None
            tally = sweep.run(share, self.options.only_ordinary, known)
            part.passed += tally.passed
            part.exhausted &= tally.exhausted
            part.layouts += [position] * bool(tally.passed)
            part.left_out += tally.left_out
            part.gave_up |= bench.judge.gave_up
            if tally.loss and not known:
                part.loss = position, tally.loss
            if tally.failure:
                return replace(part, exhausted=False, failure=(position, tally.failure))
        return part
