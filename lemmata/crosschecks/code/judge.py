"""Decides with ball arithmetic whether an answer is within the tolerance."""

from __future__ import annotations

import cmath
import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
from flint import acb, arb, ctx

from ...core import RELATIONS, Term
from ...core.records import record
from ...kernel.arithmetic import NoEnclosure
from ...kernel.evaluate import Program
from ...kernel.numbers import NoValue, Undefined, Unknown, Value, ball
from ...search.numerical.estimates import Estimates
from .enclosure import Box, TooClose, inputs
from .layouts import Layout
from .scales import Scales
from .screen import Screen, Screened
from .tolerance import Array, Tolerance

UNDEFINED = "where the formula is undefined or overflows"
ON_THE_EDGE = "where rounding decides a comparison or the domain"
UNRESOLVED = "where the formula could not be evaluated"
DECLINED = "where the code gives NaN or raises, as it may outside a range that is not stated"
"""The reasons for which a point is left out."""

_PRECISIONS = (128, 512, 2560)
_CORNERS = 2
_FAILED_ESTIMATES = 8
_ESTIMATE_MARGIN = 1e-9
_ORDINARY_VALUES, _ORDINARY_VALUES_BY_ARB = 64, 8
_NEAR_ULPS = 16
"""NaN is excused only if the formula is undefined this near to the point."""


@record
class Judgement:
    """About the entry of the answer that is furthest off."""

    passes: bool
    entry: int
    formula: complex
    answer: complex
    ulps: float
    excess: float = 0.0
    """For a failure, the error as a multiple of what is allowed."""
    gap: float = 0.0
    """For a failure, the error as a share of the formula's natural scale."""
    is_estimate: bool = False
    """The formula has an improper integral or a series, and so no enclosure."""


class Judge:
    """Where a method is `lenient`, an error that could only be lost accuracy passes."""

    def __init__(
        self, layout: Layout, tolerance: Tolerance, ordinary: Callable[[int], Array]
    ) -> None:
        """`ordinary` draws that many ordinary points."""
        self.layout, self.tolerance, self._ordinary = layout, tolerance, ordinary
        self.screen = Screen(layout.outputs, layout.rows)
        self.scales = Scales(layout, tolerance, self.screen, self._ordinary_values)
        self.left_out: Counter[str] = Counter()
        self._infinities = Screen(layout.infinities, layout.rows) if layout.infinities else None
        self._arithmetic = Estimates()
        self._moves = np.ones((len(layout.variables), 1))
        self._moves[layout.integer_rows] = 0
        # Unequal steps, so that a difference of two equal inputs moves too.
        rng = np.random.default_rng(0)
        steps = rng.uniform(0.5, 0.99, (len(self._moves), _CORNERS))
        steps *= rng.choice([-1, 1], steps.shape)
        self._steps = np.hstack([0 * self._moves, steps, -steps])[..., None]
        self._patience = _FAILED_ESTIMATES

    @cached_property
    def _program(self) -> Program:
        return Program(self.layout.outputs, arithmetic=self._arithmetic)

    @cached_property
    def has_branches(self) -> bool:
        return self._jumps or Term("list", self.layout.outputs).has("max", "min", "abs")

    @cached_property
    def _jumps(self) -> bool:
        return Term("list", self.layout.outputs).has(*RELATIONS, "sign", "floor", "ceil", "mod")

    @property
    def gave_up(self) -> bool:
        """An integral or series has defeated the estimates at many more points than not."""
        return self._patience <= 0

    def in_domain(self, points: Array, most: int | None = None) -> tuple[Array, Screened, int]:
        """The first points at which the formula may have a value, its screened values there, and
        how many points before the last of them had none."""
        screened = self.screen.run(points)
        with np.errstate(invalid="ignore"):
            overflows = abs(screened.value) - screened.error > self.tolerance.largest
        kept = np.flatnonzero(~(screened.undefined | overflows).any(0))[:most]
        if len(kept) == points.shape[1]:
            return points, screened, 0
        dropped = (kept[-1] + 1 if len(kept) == most else points.shape[1]) - len(kept)
        return points[:, kept], Screened(*(part[:, kept] for part in screened)), int(dropped)

    def values(self, point: Array) -> list[Value] | None:
        """The formula at a point; None if it has no value there that the float type can hold."""
        try:
            values = self._program.run(inputs(self.layout.variables, point.tolist()))
        except NoValue:
            return None
        balls = [ball(value) for value in values]
        return balls if all(abs(value) < self.tolerance.largest for value in balls) else None

    def is_undefined(self, point: Array) -> bool:
        """Whether ball arithmetic shows that the formula has no value at the point."""
        try:
            self._program.run(inputs(self.layout.variables, point.tolist()))
        except NoValue as error:
            return isinstance(error, Undefined)
        return False

    def _ordinary_values(self) -> Array:
        if self.screen.is_complete:
            return np.asarray(self.screen.run(self._ordinary(_ORDINARY_VALUES)).value)
        found = filter(None, map(self.values, self._ordinary(_ORDINARY_VALUES_BY_ARB).T))
        sizes = [[float(abs(value)) for value in values] for values in found]
        return np.reshape(sizes, (-1, len(self.layout.outputs))).T

    def rounding_bound(self, point: Array, entry: int) -> float:
        """How much rounding could cost code that copies the formula letter by letter."""
        radii = (self.tolerance.spacing(point) * self._moves[:, 0] / 2).tolist()
        balls = map(arb, point.tolist(), radii)
        given = inputs(self.layout.variables, point.tolist())
        given |= {name: x for name, x in zip(given, balls, strict=True) if x.rad()}
        try:
            return float(ball(self._program.run(given, self.tolerance.type.bits)[entry]).rad())
        except NoValue:
            return math.inf

    def finite(self, points: Array, answers: Array) -> Array:
        """Where the formula says infinity its output is 0, and so becomes the right answer."""
        if self._infinities is None:
            return answers
        signs = self._infinities.run(points).value
        is_right = np.isinf(answers) & (np.sign(answers) == signs)
        return np.where(abs(signs) == 1, np.where(is_right, 0.0, np.nan), answers)

    def moved(self, points: Array, ulps: float | None = None) -> Array:
        """The points, and corners of the box round each, along a new middle axis."""
        moved: Array = points[:, None] + self._steps * self._reach(points, ulps)[:, None]
        return moved

    def _reach(self, points: Array, ulps: float | None = None) -> Array:
        reach: Array = self.tolerance.spacing(points) * self._moves
        return reach * (ulps or self.tolerance.input_ulps)

    def rigorously(self, point: Array, answer: Array, lenient: bool = False) -> Judgement | None:
        """None if the point decides nothing. `left_out` counts those."""
        centre = inputs(self.layout.variables, point.tolist())
        finite = self.finite(point[:, None], answer[:, None])[:, 0].tolist()
        self._arithmetic.estimated, reason = False, UNRESOLVED
        for precision in _PRECISIONS:
            try:
                with ctx.workprec(precision):
                    judgement = self._at_precision(point, centre, finite, lenient)
                return self._with_infinity(judgement, point, answer)
            except NoValue as error:
                if isinstance(error, NoEnclosure) or self._arithmetic.estimated:
                    self._patience -= 1
                    break
                if not isinstance(error, Unknown):
                    reason = ON_THE_EDGE if isinstance(error, TooClose) else UNDEFINED
                    break
        self.left_out[reason] += 1
        return None

    def _with_infinity(self, judgement: Judgement, point: Array, answer: Array) -> Judgement:
        k = judgement.entry
        if self._infinities and (sign := self._infinities.run(point[:, None]).value[k, 0]):
            return replace(judgement, formula=float(sign) * math.inf, answer=answer[k].item())
        return judgement

    def _at_precision(
        self, point: Array, centre: dict[str, Value], answers: Sequence[complex], lenient: bool
    ) -> Judgement:
        tolerance = self.tolerance
        values = [ball(value) for value in self._program.run(centre, ctx.prec)]
        if any(abs(value) > tolerance.largest * (1 - 1e-6) for value in values):
            raise Undefined
        sizes = [float(abs(value)) for value in values]
        allowed = [tolerance.allowed(size) for size in sizes]
        if lenient:
            share = float(self.scales.harmless_share(point))
            allowed = (allowed + share * np.maximum(sizes, self.scales.usual)).tolist()
        is_estimate = self._arithmetic.estimated
        sharpness = 1 if is_estimate else 1e4
        if not all(value.rad() * sharpness < a for value, a in zip(values, allowed, strict=True)):
            raise Unknown
        self._patience += is_estimate
        errors = [_distance(a, value) for a, value in zip(answers, values, strict=True)]
        ulps = [e / tolerance.ulp(size) for e, size in zip(errors, sizes, strict=True)]
        off = [k for k, error in enumerate(errors) if error > allowed[k]]
        # At an exact root no relative error can be met, even if no input can move.
        off = [
            k
            for k in off
            if values[k] != 0 or errors[k] > tolerance.rounding * self.scales.usual[k]
        ]
        gaps = self._gaps(point, off, errors, sizes)
        off = [k for k in sorted(off, key=gaps.__getitem__)[::-1] if not lenient or gaps[k] > share]
        k, excess = ulps.index(max(ulps)), 0.0
        if off and math.isinf(errors[off[0]]):
            self._require_defined_nearby(point, centre, off[0], values[off[0]])
            k, excess = off[0], math.inf
        elif off and is_estimate:
            k = off[0]
            leeway = allowed[k] + self._estimated_variation(point, k, values[k])
            if errors[k] > leeway + _ESTIMATE_MARGIN * sizes[k]:
                excess = errors[k] / leeway
            elif errors[k] > leeway:
                raise Unknown
        elif off:
            k, excess = self._beyond_the_box(point, centre, off, answers, values) or (k, 0.0)
        gap = gaps[k] if excess else 0.0
        formula = complex(values[k])
        return Judgement(not excess, k, formula, answers[k], ulps[k], excess, gap, is_estimate)

    def _gaps(
        self, point: Array, entries: list[int], errors: list[float], sizes: list[float]
    ) -> dict[int, float]:
        """The errors of these entries, as shares of the natural scale."""
        if not entries:
            return {}
        scales = np.maximum(np.maximum(sizes, self.scales.usual), self.tolerance.smallest)
        if any(self.tolerance.type.small * scales[k] < errors[k] < math.inf for k in entries):
            scales = np.maximum(scales, self.scales.nearby(point[:, None])[:, 0])
        return {k: errors[k] / float(scales[k]) for k in entries}

    def _corners(self, point: Array, ulps: float | None = None) -> Iterator[list[Value] | None]:
        """The formula's values with every input moved; None where it has none."""
        for corner in self.moved(point[:, None], ulps)[:, 1:, 0].T.tolist():
            try:
                values = self._program.run(inputs(self.layout.variables, corner), ctx.prec)
            except NoValue:
                yield None
            else:
                yield [ball(value) for value in values]

    def _box(self, point: Array, centre: dict[str, Value], ulps: float) -> Box:
        return Box(centre, self._reach(point[:, None], ulps)[:, 0].tolist(), self.tolerance, ulps)

    def _require_defined_nearby(
        self, point: Array, centre: dict[str, Value], entry: int, value: Value
    ) -> None:
        """NaN, infinity or an exception is a fault unless rounding could leave the domain."""
        ulps = min(_NEAR_ULPS, self.tolerance.type.ulps / 2)
        box = self._box(point, centre, ulps)
        if not all(map(box.meets, self.layout.conditions)):
            raise TooClose
        if self._arithmetic.estimated:
            return
        try:
            largest = abs(ball(box.enclose(self.layout.outputs[entry]).range)).upper()
        except NoValue:
            # The box may be too wide for ball arithmetic alone, so look for the trouble itself.
            scale = max(float(abs(value)), self.scales.usual[entry])
            for others in self._corners(point, ulps):
                if others is None or abs(others[entry] - value) > scale / 2:
                    raise TooClose from None
        else:
            if box.leaves_domain or largest > self.tolerance.largest:
                raise TooClose

    def _estimated_variation(self, point: Array, entry: int, value: Value) -> float:
        """Twice the sum of the changes that moving each input alone brings about."""
        total = 0.0
        for move in np.diag(self._reach(point[:, None])[:, 0]):
            if move.any():
                moved = inputs(self.layout.variables, (point + move).tolist())
                total += float(abs(ball(self._program.run(moved)[entry] - value)).upper())
        return 2 * total

    def _beyond_the_box(
        self,
        point: Array,
        centre: dict[str, Value],
        entries: list[int],
        answers: Sequence[complex],
        values: list[Value],
    ) -> tuple[int, float] | None:
        """The first of the entries that no nearby input explains, and its excess."""
        taken, is_defined = values, True
        if is_smooth := not self._jumps and acb not in map(type, values):
            for others in self._corners(point):  # a quick way to pass, before any slopes
                is_defined &= others is not None
                taken = [a.union(b) for a, b in zip(taken, others or taken, strict=True)]
                if not any(_distance(answers[k], taken[k]) for k in entries):
                    return None
        box = self._box(point, centre, self.tolerance.input_ulps)
        for k in entries:
            try:
                range = ball(box.enclose(self.layout.outputs[k]).range)
            except Unknown:
                if not (is_smooth and is_defined):
                    raise TooClose from None
                range = values[k] + arb(0, 20 * taken[k].rad())  # too wide a box for the slopes
            largest = min(float(abs(range).upper()), self.tolerance.largest)
            leeway = self.tolerance.allowed(largest)
            if _distance(answers[k], range) > leeway:
                if not all(map(box.meets, self.layout.conditions)):
                    raise TooClose
                error = _distance(answers[k], values[k])
                return k, max(error / (leeway + float(range.rad())), 1.0)
        return None


def _distance(answer: complex, enclosure: Value) -> float:
    """A lower bound of the distance from an answer to a ball; infinite for NaN."""
    if not cmath.isfinite(answer):
        return math.inf
    number = acb(answer) if isinstance(answer, complex) else arb(answer)
    return float((number - enclosure).abs_lower())
