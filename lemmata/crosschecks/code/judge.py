"""Decides whether an answer is within the tolerance: in bulk where floats can tell, else by Arb."""

from __future__ import annotations

import cmath
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from flint import acb, arb, ctx

from ...core import RELATIONS, Term
from ...kernel.arithmetic import NoEnclosure
from ...kernel.evaluate import Program
from ...kernel.numbers import NoValue, Undefined, Unknown, Value, ball
from ...search.numerical.estimates import Estimates
from .enclosure import Box, inputs
from .layouts import Layout
from .screen import Screen, Screened
from .tolerance import Array, Tolerance

_PRECISIONS = (128, 512, 2560)
_CORNERS = 2
_FAILED_ESTIMATES = 8
_ESTIMATE_MARGIN = 1e-9
_HAS_LONG_DOUBLES = np.finfo(np.longdouble).eps < np.finfo(float).eps


@dataclass(frozen=True, slots=True)
class Judgement:
    """About the entry of the answer that is furthest off."""

    passes: bool
    entry: int
    formula: complex
    answer: complex
    ulps: float
    excess: float = 0.0
    """For a failure, the error as a multiple of what is allowed."""
    is_estimate: bool = False
    """The formula has an improper integral or a series, and so no enclosure."""


class Judge:
    def __init__(self, layout: Layout, tolerance: Tolerance) -> None:
        self.layout, self.tolerance = layout, tolerance
        self.screen = Screen(layout.outputs, layout.variables)
        self._arithmetic = Estimates()
        self._program = Program(layout.outputs, arithmetic=self._arithmetic)
        self._jumps = Term("list", layout.outputs).has(*RELATIONS, "sign", "floor", "ceil", "mod")
        self._moves = np.ones((len(layout.variables), 1))
        self._moves[layout.integer_rows] = 0
        # Unequal steps, so that a difference of two equal inputs moves too.
        rng = np.random.default_rng(0)
        steps = rng.uniform(0.5, 0.99, (len(self._moves), _CORNERS))
        steps *= rng.choice([-1, 1], steps.shape)
        self._steps = np.hstack([0 * self._moves, steps, -steps])[..., None]
        self._patience = _FAILED_ESTIMATES

    @property
    def gave_up(self) -> bool:
        """An integral or series has defeated the estimates at many more points than not."""
        return self._patience <= 0

    def in_domain(self, points: Array, most: int | None = None) -> tuple[Array, list[Screened]]:
        """The first points at which the formula may have a value, and its screened values there."""
        screened = self.screen.run(points)
        keep = np.ones(points.shape[1], bool)
        for output in screened:
            keep &= ~np.asarray(output.undefined)
        kept = np.flatnonzero(keep)[:most]
        if len(kept) == len(keep):
            return points, screened
        return points[:, kept], [
            Screened(*(np.broadcast_to(part, keep.shape)[kept] for part in output))
            for output in screened
        ]

    def doubtful(self, points: Array, answers: Array, screened: list[Screened]) -> Array:
        """The columns that the screen cannot pass."""
        with np.errstate(all="ignore"):
            passed = self._within(answers, screened)
            left = np.flatnonzero(~passed.all(0))
            for retry in self._retries():
                hopeful = left[np.isfinite(answers[:, left]).all(0)]
                if len(hopeful):
                    again = self._rescreen(points[:, hopeful], *retry)
                    passed[:, hopeful] |= self._within(answers[:, hopeful], again)
                    left = left[~passed[:, left].all(0)]
        return left

    def _retries(self) -> Iterator[tuple[type, bool]]:
        for dtype in (float, np.longdouble)[: 1 + _HAS_LONG_DOUBLES] * self.screen.is_complete:
            if dtype is not float:
                yield dtype, False
            if self.tolerance.is_default:
                yield dtype, True

    def _rescreen(self, points: Array, dtype: type, at_corners: bool) -> list[Screened]:
        if not at_corners:
            return self.screen.run(points.astype(dtype))
        moved = points[:, None] + self._steps * self._reach(points)[:, None]
        return self.screen.run(moved.astype(dtype), hold=True)

    def _reach(self, points: Array) -> Array:
        reach: Array = self.tolerance.reach(points) * self._moves
        return reach

    def _within(self, answers: Array, screened: list[Screened]) -> Array:
        """With several corners to a point, the formula takes every value between theirs."""
        passed = np.empty(answers.shape, bool)
        for row, answer, (value, error, _) in zip(passed, answers, screened, strict=True):
            slack = self.tolerance.surely_allowed(value) - error
            difference = answer - value
            if np.iscomplexobj(difference) or difference.ndim == 1:
                row[:] = np.atleast_2d((abs(difference) <= slack) & np.isfinite(value)).any(0)
            else:
                usable = np.isfinite(slack)
                above, below = usable & (difference >= -slack), usable & (difference <= slack)
                row[:] = above.any(0) & below.any(0)
        return passed

    def rigorously(self, point: Array, answer: Array) -> Judgement | None:
        """None if the point decides nothing: the formula is undefined there, or overflows."""
        centre = inputs(self.layout.variables, point.tolist())
        self._arithmetic.estimated = False
        for precision in _PRECISIONS:
            try:
                with ctx.workprec(precision):
                    return self._at_precision(point, centre, answer.tolist())
            except NoValue as error:
                if isinstance(error, NoEnclosure) or self._arithmetic.estimated:
                    self._patience -= 1
                    return None
                if not isinstance(error, Unknown):
                    return None
        return None

    def _at_precision(
        self, point: Array, centre: dict[str, Value], answers: Sequence[complex]
    ) -> Judgement:
        values = [ball(value) for value in self._program.run(centre, ctx.prec)]
        if any(abs(value) > self.tolerance.largest * (1 - 1e-6) for value in values):
            raise Undefined
        sizes = [float(abs(value)) for value in values]
        allowed = [self.tolerance.allowed(size) for size in sizes]
        is_estimate = self._arithmetic.estimated
        sharpness = 1 if is_estimate else 1e4
        if not all(value.rad() * sharpness < a for value, a in zip(values, allowed, strict=True)):
            raise Unknown
        self._patience += is_estimate
        errors = [_distance(a, value) for a, value in zip(answers, values, strict=True)]
        ulps = [e / self.tolerance.ulp(size) for e, size in zip(errors, sizes, strict=True)]

        def judgement(k: int, excess: float = 0.0) -> Judgement:
            value = complex(values[k])
            return Judgement(not excess, k, value, answers[k], ulps[k], excess, is_estimate)

        off = sorted((k for k, e in enumerate(errors) if e > allowed[k]), key=lambda k: -ulps[k])
        if off and is_estimate:
            k = off[0]
            leeway = allowed[k] + self._estimated_variation(point, k, values[k])
            if errors[k] > leeway + _ESTIMATE_MARGIN * sizes[k]:
                return judgement(k, errors[k] / leeway)
            if errors[k] > leeway:
                raise Unknown
        elif off and not self._between_corners(point, off, answers, values):
            box = Box(centre, self._reach(point[:, None])[:, 0].tolist(), self.tolerance)
            for k in off:
                range = ball(box.enclose(self.layout.outputs[k]).range)
                largest = min(float(abs(range).upper()), self.tolerance.largest)
                leeway = self.tolerance.allowed(largest)
                if _distance(answers[k], range) > leeway:
                    rounding_explains = box.leaves_domain and math.isinf(errors[k])
                    if rounding_explains or not all(map(box.meets, self.layout.conditions)):
                        raise Undefined
                    return judgement(k, max(errors[k] / (leeway + float(range.rad())), 1.0))
        return judgement(ulps.index(max(ulps)))

    def _estimated_variation(self, point: Array, entry: int, value: Value) -> float:
        """Twice the sum of the changes that moving each input alone brings about."""
        total = 0.0
        for move in np.diag(self._reach(point[:, None])[:, 0]):
            if move.any():
                moved = inputs(self.layout.variables, (point + move).tolist())
                total += float(abs(ball(self._program.run(moved)[entry] - value)).upper())
        return 2 * total

    def _between_corners(
        self, point: Array, entries: list[int], answers: Sequence[complex], values: list[Value]
    ) -> bool:
        """A quick way to pass, before the slopes are worked out."""
        if self._jumps or not self.tolerance.is_default or acb in map(type, values):
            return False
        corners = point[:, None] + self._steps[..., 0] * self._reach(point[:, None])
        taken = values
        for corner in corners.T[1:].tolist():
            try:
                others = self._program.run(inputs(self.layout.variables, corner), ctx.prec)
            except NoValue:
                continue
            taken = [a.union(ball(b)) for a, b in zip(taken, others, strict=True)]
            if not any(_distance(answers[k], taken[k]) for k in entries):
                return True
        return False


def _distance(answer: complex, enclosure: Value) -> float:
    """A lower bound of the distance from an answer to a ball; infinite for NaN."""
    if not cmath.isfinite(answer):
        return math.inf
    number = acb(answer) if isinstance(answer, complex) else arb(answer)
    return float((number - enclosure).abs_lower())
