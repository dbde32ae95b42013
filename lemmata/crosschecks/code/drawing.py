"""Points that meet the assumptions, drawn where floating-point code goes wrong.

Uniform draws miss most real faults, so they are mixed with log-uniform magnitudes, end points,
the thresholds of the formula and of the code, ties, and nearly equal numbers and vectors.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby
from typing import Any

import numpy as np

from ...core import Term
from ...kernel.evaluate import Program
from ...kernel.numbers import NoValue
from .constraints import Constraints, Domain, degree
from .enclosure import inputs
from .layouts import Argument, Layout
from .screen import Screen
from .tolerance import Array, Tolerance

_ORDINARY, _WHOLE_RANGE, _MODERATE, _EXTREME, _NEAR_LANDMARK, _LANDMARK, _ROUND = range(7)
_STYLES = np.repeat(np.arange(7, dtype=np.uint8), [4, 2, 4, 4, 2, 2, 2])
_FREE, _SHARED_SCALE, _NEAR_FIRST_ENTRY, _NEAR_OTHER_ARGUMENT, _SOME_TIES, _ONE_SIGN = range(6)
_KINSHIPS = np.repeat(np.arange(6, dtype=np.uint8), [4, 2, 1, 2, 1, 1])
_ORDINARY_SHARE = 0.3
_ORDINARY_REACH = 5.0
INTEGER_WINDOW = 1000.0
_LARGE_SPAN = 20
"""Large integers are drawn between their window and this fraction of it."""
_NEWTON_STEPS = 40


class Sampler:
    def __init__(self, layout: Layout, tolerance: Tolerance, landmarks: Sequence[float]) -> None:
        self._layout, self._tolerance = layout, tolerance
        self._constraints = constraints = Constraints(layout, tolerance)
        self._landmarks = np.array([0.0, 1.0, -1.0, 0.5, *landmarks])
        # Elimination is accurate for a matrix as a whole, not for entries of very different sizes.
        self._is_gentle = layout.solves
        variables = layout.rows
        self._scaled = [Screen(c.args, variables) for _, c in constraints.scaled]
        self._equations = Screen(constraints.equations, variables)
        nearly = [
            Term("nearly", c.args, tolerance.epsilon) if c.op == "eq" else c
            for c in constraints.checked
        ]
        self._checked = Screen(nearly, variables)
        self._exactly = None if self._checked.is_complete else Program(constraints.checked)
        self._integer_window = INTEGER_WINDOW
        self.domains = domains = constraints.domains
        self._low, self._high, self._least, self._nonzero = (
            np.array([getattr(d, field) for d in domains], float).reshape(-1, 1)
            for field in ("low", "high", "least", "excludes_zero")
        )

    def draw(
        self,
        rng: np.random.Generator,
        count: int,
        *,
        ordinary: bool = False,
        integers: float = INTEGER_WINDOW,
    ) -> Array:
        """At most `count` points, one a column. Ordinary ones are moderate and have no ties.

        `integers` is the size up to which an integer with no stated bound is drawn.
        """
        self._integer_window = integers
        points = np.zeros((len(self._layout.variables), count))
        plain = rng.random(count) < (1 if ordinary else _ORDINARY_SHARE)
        with np.errstate(all="ignore"):
            for position, argument in enumerate(self._layout.arguments):
                self._draw_argument(rng, points, plain, position, argument)
            for rows, strict in self._constraints.definite:
                points[rows] = _positive_matrices(rng, round(len(rows) ** 0.5), plain, strict)
            self._rescale(rng, points)
            self._project(points)
            return self.valid(self._tolerance.rounded(points) + 0.0)

    def valid(self, points: Array) -> Array:
        """The points that meet the assumptions, as far as floats can tell."""
        size = np.abs(points)
        inside = (points >= self._low) & (points <= self._high) & (size < np.inf)
        keep = (inside & (size >= self._least) & ((size > 0) | (self._nonzero == 0))).all(0)
        if self._exactly:
            keep[keep] = [self._holds_exactly(self._exactly, p) for p in points.T[keep].tolist()]
        else:
            holds = self._checked.run(points)
            keep &= (holds.value & (holds.error == 0) & ~holds.undefined).all(0)
        return points if keep.all() else points[:, keep]

    def _holds_exactly(self, conditions: Program, point: list[float]) -> bool:
        try:
            return all(conditions.run(inputs(self._layout.variables, point)))
        except NoValue:
            return False

    def _draw_argument(
        self, rng: np.random.Generator, points: Array, plain: Array, position: int, own: Argument
    ) -> None:
        if not own.rows:
            return
        count = len(plain)
        alike = [
            other.rows[0]
            for other in self._layout.arguments[:position]
            if other.rows and len(other.rows) == len(own.rows)
        ]
        kinship = _one_of(rng, _KINSHIPS, (count,), plain)
        is_array = bool(own.shape)
        if is_array and self._is_gentle:
            kinship[~plain & ~((kinship == _NEAR_OTHER_ARGUMENT) & bool(alike))] = _SHARED_SCALE
        shares_scale, one_sign = (
            np.flatnonzero(kinship == kind if is_array else [])
            for kind in (_SHARED_SCALE, _ONE_SIGN)
        )
        scale = _log_uniform(rng, 1e-3, 1e3, len(shares_scale)) ** (1 if self._is_gentle else 2)
        copies = np.flatnonzero(kinship == _NEAR_OTHER_ARGUMENT if alike else [])
        origins = rng.choice(alike or [0], len(copies))
        clustered, tied = (np.flatnonzero(kinship == k) for k in (_NEAR_FIRST_ENTRY, _SOME_TIES))
        apart, spread = (self._nearness(rng, len(some)) for some in (copies, clustered))

        for rows in self._blocks(own):
            domain, shape = self.domains[rows[0]], (len(rows), count)
            styles = _one_of(rng, _STYLES, shape, plain)
            if is_array:
                styles[:, np.concatenate([shares_scale, copies, one_sign])] = _ORDINARY
            low, high = _bounds(domain, points)
            drawn = self._scalars(rng, points, domain, own.kind is int, styles.ravel(), low, high)
            values, fallback = (part.reshape(shape) for part in drawn)
            values[:, shares_scale] *= scale
            values[:, one_sign] = np.abs(values[:, one_sign])
            offsets = np.array(rows)[:, None] - own.rows[0]
            noise = rng.uniform(-1, 1, (len(rows), len(copies)))
            values[:, copies] = points[origins + offsets, copies] * (1 + apart * noise)
            if rows[0] > own.rows[0] and is_array:
                noise = rng.uniform(-1, 1, (len(rows), len(clustered)))
                values[:, clustered] = points[own.rows[0], clustered] * (1 + spread * noise)
                points[rows] = values
                earlier = own.rows[0] + rng.integers(0, offsets, (len(rows), len(tied)))
                is_tie = rng.random(earlier.shape) < 0.5
                values[:, tied] = np.where(is_tie, points[earlier, tied], values[:, tied])
            if own.kind is int:
                values, fallback = np.rint(values), np.rint(fallback)
            fits = (values >= low) & (values <= high) & (np.abs(values) >= domain.least)
            if domain.excludes_zero:
                fits &= values != 0
            np.copyto(values, fallback, where=~fits)
            points[rows[0] : rows[-1] + 1] = self._tolerance.rounded(values)
            if domain.choices:
                points[rows] = rng.choice(domain.choices, shape)

    def _blocks(self, argument: Argument) -> list[list[int]]:
        """Runs of rows that can be drawn together: alike, and depending on no other row."""

        def kind(row: int) -> object:
            domain = self.domains[row]
            return row if row == argument.rows[0] or domain.bounds or domain.thresholds else domain

        return [list(rows) for _, rows in groupby(argument.rows, kind)]

    def _nearness(self, rng: np.random.Generator, count: int) -> Array:
        """Relative distances, from a tenth down to one ulp and to none."""
        distances = _log_uniform(rng, self._tolerance.epsilon, 0.1, count)
        return distances * (rng.random(count) >= 0.2)

    def _scalars(
        self,
        rng: np.random.Generator,
        points: Array,
        domain: Domain,
        is_integer: bool,
        styles: Array,
        low: Array,
        high: Array,
    ) -> tuple[Array, Array]:
        """Values in the given styles, and ordinary ones to replace those that do not fit."""
        window = self._integer_window if is_integer else self._tolerance.type.window
        largest = 2.0**53 if is_integer else self._tolerance.largest
        count = len(styles)
        # Work with sizes, on the side of zero that the bounds leave open.
        negative = np.logical_and(low < -domain.least, high <= domain.least) | (high < 0)
        if np.any(is_either := np.logical_and(low < -domain.least, high > domain.least)):
            negative = negative | (is_either & (rng.random(count) < 0.5))
        sign = 1.0 - 2.0 * negative
        is_symmetric = np.ndim(low) == 0 and low == -high
        near = np.maximum(low if is_symmetric else np.where(negative, -high, low), domain.least)
        far = high if is_symmetric else np.where(negative, -low, high)
        is_open = far == np.inf
        beyond = np.maximum(window, near * (2 if is_integer else 1000))
        far = np.minimum(np.where(far == np.inf, beyond, far), largest)
        reach = _ORDINARY_REACH * np.maximum(near, 4 if is_integer else 1)
        uniform = rng.random(count)
        ordinary = sign * (near + np.minimum(far - near, reach) * uniform)
        values = ordinary.copy()
        for style in range(_WHOLE_RANGE, _ROUND + 1):
            at = np.flatnonzero(styles == style)
            if not len(at):
                continue
            side, start, end, has_no_end = (
                part[at] if np.ndim(part) else part for part in (sign, near, far, is_open)
            )
            floor = 1.0 if is_integer else np.minimum(end, 1) / window
            if style == _WHOLE_RANGE:
                sizes = start + np.where(has_no_end, 1000, end - start) * uniform[at]
            elif style == _MODERATE:
                sizes = start + _log_uniform(rng, 0.5 if is_integer else 1e-3, 1e3, len(at))
            elif style == _EXTREME:
                sizes = _log_uniform(rng, np.where(start > 0, start, floor), end, len(at))
            elif style == _ROUND:
                sizes = np.ceil(start) + rng.integers(0, 9, len(at)) / rng.integers(1, 3, len(at))
            else:
                sizes = self._landmarks_for(rng, points, at, domain, start, end)
                if style == _NEAR_LANDMARK:
                    shift = rng.uniform(-1, 1, len(at)) * self._nearness(rng, len(at))
                    sizes = (
                        sizes + rng.integers(-1, 2, len(at)) if is_integer else sizes * (1 + shift)
                    )
                sizes[(sizes > end) | ((sizes > 0) & (sizes < floor) & (start == 0))] = np.nan
            values[at] = side * sizes
        if is_integer and window > INTEGER_WINDOW:
            large = sign * _log_uniform(rng, np.maximum(near, far / _LARGE_SPAN), far, count)
            values = np.where(rng.random(count) < 0.75, large, values)
        return values, ordinary

    def _landmarks_for(
        self,
        rng: np.random.Generator,
        points: Array,
        at: Array,
        domain: Domain,
        start: Array,
        end: Array,
    ) -> Array:
        count = len(at)
        marks = np.array([0.0] * 4 + domain.marks + [0.0] * len(domain.thresholds))
        choice = rng.integers(0, len(marks), count, np.uint8)
        sizes: Array = marks.take(choice)
        known = self._landmarks.take(rng.integers(0, len(self._landmarks), count))
        for k, option in enumerate([start, end, known, rng.random(count) < 0.5]):
            sizes += (choice == k) * option
        for k, screen in enumerate(domain.thresholds, 4 + len(domain.marks)):
            sizes[choice == k] = screen.run(points[:, at[choice == k]]).value[0].real
        return np.abs(sizes)

    def _rescale(self, rng: np.random.Generator, points: Array) -> None:
        for (rows, condition), screen in zip(self._constraints.scaled, self._scaled, strict=True):
            left, right = screen.run(points).value
            # Dividing, unlike multiplying by an inverse, never leaves a probability above 1.
            size = (left / right) ** (1 / (degree(condition.args[0]) or 1))
            if condition.op != "eq":
                gap = np.maximum(self._nearness(rng, len(left)), 1e-9)
                inside = np.where(rng.random(len(left)) < 0.5, rng.random(len(left)), 1 - gap)
                size = np.where(left < right, 1.0, size / inside)
            points[rows] /= size

    def _project(self, points: Array) -> None:
        """Gauss-Newton steps onto the equations that the draw has not met already."""
        equations = self._constraints.equations
        names = Term("list", tuple(equations)).free
        rows = np.flatnonzero([name in names for name in self._layout.variables])
        active = np.arange(points.shape[1] if equations else 0)
        for _ in range(_NEWTON_STEPS):
            if not len(active):
                return
            residual, error = (part.real for part in self._equations.run(points[:, active])[:2])
            unmet = (np.abs(residual) > 2 * error).any(0) & np.isfinite(residual).all(0)
            active, residual = active[unmet], residual[:, unmet]
            steps = 1e-7 * np.maximum(np.abs(points[np.ix_(rows, active)]), 1e-3)
            moved = np.repeat(points[:, None, active], len(rows), 1)
            moved[rows, range(len(rows))] += steps
            changed = self._equations.run(moved).value.real
            jacobian = np.nan_to_num((changed - residual[:, None]) / steps).clip(-1e100, 1e100)
            points[np.ix_(rows, active)] -= _shortest_step(
                jacobian.transpose(2, 0, 1), residual.T
            ).T


def _shortest_step(jacobian: Array, residual: Array) -> Array:
    """Damped a little, since equations repeat: Q^T Q = I states most of them twice."""
    gram = jacobian @ jacobian.mT
    damping = 1e-9 * np.trace(gram, axis1=1, axis2=2) + 1e-200
    gram += damping[:, None, None] * np.eye(gram.shape[-1])
    step: Array = jacobian.mT @ np.linalg.solve(gram, residual[..., None])
    return step[..., 0]


def _one_of(rng: np.random.Generator, kinds: Array, shape: tuple[int, ...], plain: Array) -> Array:
    """At plain points it is the first kind, which is 0."""
    chosen: Array = kinds.take(rng.integers(0, len(kinds), shape, np.uint8)) * ~plain
    return chosen


def _log_uniform(rng: np.random.Generator, low: Any, high: Any, count: int) -> Array:
    start = np.log(low)
    values: Array = np.exp(start + (np.log(high) - start) * rng.random(count))
    return values


def _bounds(domain: Domain, points: Array) -> tuple[Array, Array]:
    """One pair for each point, or a single one if no other variable has a say."""
    low, high = np.array(domain.low), np.array(domain.high)
    for comparison, screen in domain.bounds:
        slope, rest = screen.run(points).value.real
        limit = -rest / slope
        caps = (slope > 0) == (comparison.op[0] == "l")
        if comparison.op == "eq":
            low = high = limit
            continue
        high = np.where(caps, np.fmin(high, limit), high)
        if comparison.on_size:
            low = np.where(caps, np.fmax(low, -limit), low)
        else:
            low = np.where(caps, low, np.fmax(low, limit))
    return low, high


def _positive_matrices(rng: np.random.Generator, size: int, plain: Array, strict: bool) -> Array:
    count = len(plain)
    factor = rng.standard_normal((count, size, size))
    factor[~plain & (rng.random(count) < 0.3), :, 1:] = 0  # nearly or wholly singular
    ridge = np.where(plain, 0.5, _log_uniform(rng, 1e-3, 10, count))
    scale = np.where(plain, 1, 4.0 ** rng.integers(-8, 9, count))
    if not strict:
        singular = ~plain & (rng.random(count) < 0.3)
        factor[singular], ridge[singular] = np.rint(2 * factor[singular]), 0
    gram = factor @ factor.transpose(0, 2, 1)
    matrices = (gram + gram.transpose(0, 2, 1)) / 2 + ridge[:, None, None] * np.eye(size)
    flat: Array = matrices.reshape(count, -1).T * scale
    return flat
