"""Functions that are sums over the coordinates of piecewise polynomials, all with the same knots.

They are closed under sums, and their least values, proximal maps and conjugates are rational.
"""

from __future__ import annotations

from collections.abc import Hashable
from itertools import zip_longest

import numpy as np

from ...core.records import record
from ...core.scenario import OutOfScope
from .batch import POSITIVE, SHARE, SIGNED, SLACK, Array, Batch

PIECES = 6
_OUTER = np.array([True, False, False, False, False, True])
_INNER = np.array([False, False, True, True, False, False])


@record
class Curve:
    powers: tuple[Array, ...]
    """The coefficients from the constant up. Their last two axes are (coordinate, piece)."""

    def __add__(self, other: Curve) -> Curve:
        return Curve(tuple([a + b for a, b in zip_longest(self.powers, other.powers, fillvalue=0)]))

    def __mul__(self, other: Curve) -> Curve:
        """Coordinate by coordinate."""
        powers: list[Array] = [0] * (len(self.powers) + len(other.powers) - 1)
        for j, a in enumerate(self.powers):
            for k, b in enumerate(other.powers):
                powers[j + k] = powers[j + k] + a * b
        return Curve(tuple(powers))

    def times(self, factor: Array) -> Curve:
        return Curve(tuple([factor * a for a in self.powers]))

    def derivative(self, order: int = 1) -> Curve:
        powers = self.powers
        for _ in range(order):
            powers = tuple([k * a for k, a in enumerate(powers)][1:]) or (0 * powers[0],)
        return Curve(powers)

    def on_pieces(self, x: Array) -> Array:
        """Each piece's polynomial at x, whether or not x lies in that piece."""
        total = self.powers[-1] + 0 * x
        for coefficient in self.powers[-2::-1]:
            total = total * x + coefficient
        return total

    def at(self, x: Array, knots: Array, *, from_right: bool = False) -> Array:
        """For each coordinate."""
        piece = (knots <= x if from_right else knots < x).sum(axis=-1, keepdims=True)
        return _pick(self.on_pieces(x), piece)

    def jumps(self, knots: Array) -> Array:
        wide = [np.broadcast_to(a, (*a.shape[:-1], PIECES)) for a in self.powers]
        left, right = (
            Curve(tuple([a[..., part] for a in wide])) for part in (slice(-1), slice(1, None))
        )
        return right.on_pieces(knots) - left.on_pieces(knots)

    def integral(self, knots: Array, at_zero: Array, jumps: Array = 0) -> Curve:
        """The antiderivative with these jumps at the knots, and this value just left of 0."""
        rough = Curve((0 * self.powers[0], *(a / (k + 1) for k, a in enumerate(self.powers))))
        steps = np.cumsum(jumps - rough.jumps(knots), axis=-1)
        constants = np.concatenate([0 * steps[..., :1], steps], axis=-1)
        return Curve((constants - constants[..., 2:3] + at_zero, *rough.powers[1:]))


def _pick(values: Array, positions: Array) -> Array:
    shape = np.broadcast_shapes(values.shape[:-1], positions.shape[:-1])
    values = np.broadcast_to(values, (*shape, PIECES))
    return np.take_along_axis(values, np.broadcast_to(positions, (*shape, 1)), axis=-1)


def draw_knots(batch: Batch, size: int) -> Array:
    """Five for each coordinate. The middle one is 0, where norms have their kink."""
    gaps = batch.draw("knots", POSITIVE, (1, size, 4))
    even = batch.gene("even") < 0.5
    right = np.cumsum(gaps[..., :2], axis=-1)
    left = np.where(even, right, np.cumsum(gaps[..., 2:], axis=-1))
    return np.concatenate([-left[..., ::-1], 0 * left[..., :1], right], axis=-1)


@record
class Shape:
    """What a function is drawn to be."""

    low: Array | None
    high: Array | None
    third: Array | None
    """The Lipschitz constant of its Hessian."""
    hint: Array
    """A lower bound on its curvature that half of the models keep."""
    is_smooth: bool
    flatness: float
    """The share of models that are linear far out."""


def draw_curve(batch: Batch, key: Hashable, family: Hashable, knots: Array, shape: Shape) -> Curve:
    """`family` keys the curvature, which the members of a family may share."""
    size, zero = knots.shape[2], batch.number(0)
    style = batch.gene((family, "style"), (1, size, 1))
    gene = batch.gene((family, "bend"), (1, size, PIECES))
    gene = np.where(style < 0.3, gene[..., :1], gene)  # a quadratic
    gene = np.where(style > 0.85, _INNER * 1.0, gene)  # Huber's function
    low, high = shape.low, shape.high
    hinted = shape.hint if low is None else np.maximum(low, shape.hint)
    keeps_hint = batch.gene((family, "hint")) < 0.6
    if high is None:
        base = (
            hinted
            if low is not None
            else np.where(keeps_hint, hinted, -batch.draw((family, "low"), POSITIVE))
        )
        bend = base + batch.scaled(gene, SHARE) * batch.draw(
            (family, "high"), POSITIVE, (1, size, 1)
        )
    else:
        low = high - batch.draw((family, "low"), POSITIVE) if low is None else low
        low = np.where(keeps_hint & (hinted <= high), hinted, low)
        bend = low + batch.scaled(gene, SHARE) * (high - low)
    is_flat = batch.gene((family, "flat")) >= 1 - shape.flatness if shape.flatness else False
    curve = Curve((np.where(is_flat & _OUTER, zero, bend),))
    if shape.third is not None:
        third = shape.third * (2 * batch.scaled(gene, SHARE) - 1)
        third = np.where(_OUTER & (shape.low is not None or high is not None), zero, third)
        curve = Curve((third,)).integral(knots, bend[..., :1])
    jumps = 0
    if not shape.is_smooth:
        sign = 1 if shape.low is not None else -1 if high is not None else 0
        jumps = batch.draw((key, "kink"), SLACK if sign else SIGNED, (1, size, 5)) * (sign or 1)
        jumps = np.where((style < 0.15) | (shape.low is not None and high is not None), zero, jumps)
    slope = batch.draw((key, "slope"), SIGNED, (1, size, 1))
    slope = np.where(batch.gene((key, "centred")) < 0.3, zero, slope)
    level = batch.draw((key, "level"), SIGNED, (1, size, 1))
    return curve.integral(knots, slope, jumps).integral(knots, level)


def require_class(batch: Batch, curve: Curve, knots: Array, kind: str, constant: Array) -> None:
    """That the function has a trait, on all of its space."""
    kinks, zero = curve.derivative().jumps(knots), batch.number(0)
    if len(curve.powers) > 4:
        raise OutOfScope("the class of a function of so high a degree is not checked")
    batch.require_equal(curve.jumps(knots), zero)
    if kind in ("differentiable", "hessian"):
        batch.require_equal(kinks, zero)
    if kind == "strict":
        for ends in _ends(knots):
            batch.require(zero, curve.derivative(2).on_pieces(ends), is_strict=True)
    elif kind == "hessian":
        batch.require_equal(curve.derivative(2).jumps(knots), zero)
        batch.require(np.abs(curve.derivative(3).powers[0]), constant)
    elif kind in ("lower", "upper"):
        sign = 1 if kind == "lower" else -1
        bend = curve.derivative(2).times(sign)
        batch.require(zero, sign * kinks)
        for ends in _ends(knots):
            batch.require(sign * constant, bend.on_pieces(ends))
        batch.require(zero, bend.derivative().powers[0] * np.array([-1, 0, 0, 0, 0, 1]))


def _ends(knots: Array) -> tuple[Array, Array]:
    """Of each piece. The two that are infinite are given as the nearest knot."""
    return (
        np.concatenate([knots[..., :1], knots], axis=-1),
        np.concatenate([knots, knots[..., -1:]], axis=-1),
    )


def least(
    batch: Batch, curve: Curve, knots: Array, low: Array | None, high: Array | None, is_unique: bool
) -> tuple[Array, Array]:
    """A minimiser within bounds and the least value, for each coordinate. Both must exist."""
    if len(curve.powers) > 3:
        raise OutOfScope("the least value of this function is not computed")
    zero, one = batch.number(0), batch.number(1)
    _, b, a = (part + 0 * knots[..., :1] for part in (*curve.powers, zero, zero)[:3])
    starts, stops = _ends(knots)
    first, last = np.arange(PIECES) == 0, np.arange(PIECES) == PIECES - 1
    is_flat = batch.is_zero(a)
    is_bowl = (a > 0) & ~is_flat
    for end, side, sign in ((low, first, -1), (high, last, 1)):
        if end is None:
            batch.require(zero, a, where=side)
            batch.require(zero, sign * b, where=side & is_flat)
    if is_unique:
        batch.require(zero, a, is_strict=True)
    starts = starts if low is None else np.where(first, low, np.maximum(starts, low))
    stops = stops if high is None else np.where(last, high, np.minimum(stops, high))
    if low is not None:
        starts = np.where(last, np.maximum(starts, low), starts)
    is_open_left, is_open_right = first & (low is None), last & (high is None)
    vertex = -b / (2 * np.where(is_bowl, a, one))
    vertex = np.where(is_open_left, vertex, np.maximum(vertex, starts))
    vertex = np.where(is_open_right, vertex, np.minimum(vertex, stops))
    starts, stops = np.where(is_open_left, stops, starts), np.where(is_open_right, starts, stops)
    lower_end = np.where(curve.on_pieces(starts) <= curve.on_pieces(stops), starts, stops)
    points = np.where(is_bowl, vertex, lower_end)
    values = curve.on_pieces(points)
    is_empty = np.broadcast_to(starts > stops, values.shape)
    values = np.where(is_empty, values.max(axis=-1, keepdims=True) + 1, values)
    best = values.argmin(axis=-1)[..., None]
    return _pick(points, best), _pick(values, best)


def describe(curve: Curve, knots: Array) -> str:
    """One exact model's function, in plain text."""
    parts = []
    wide = [np.broadcast_to(a[0, 0], (knots.shape[2], PIECES)) for a in curve.powers]
    for row, own in enumerate(knots[0, 0]):
        u = f"u{row + 1}" if knots.shape[2] > 1 else "u"
        pieces = [_polynomial([a[row, k] for a in wide], u) for k in range(PIECES)]
        cases = [
            f"{p} up to {u} = {own[k]}" for k, p in enumerate(pieces[:-1]) if p != pieces[k + 1]
        ]
        parts.append(f"[{'; '.join([*cases, 'then ' + pieces[-1]])}]" if cases else pieces[-1])
    return " + ".join(parts).replace("+ -", "- ")


def _polynomial(coefficients: list[object], u: str) -> str:
    powers = ["", f" {u}", f" {u}^2", f" {u}^3"]
    terms = [f"{c}{power}" for c, power in zip(coefficients, powers, strict=False) if str(c) != "0"]
    return " + ".join(reversed(terms)) or "0"
