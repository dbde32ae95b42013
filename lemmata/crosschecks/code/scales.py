"""The natural scale of a formula: the size beside which an error is large or tiny."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property

import numpy as np

from .layouts import Layout
from .screen import Screen
from .tolerance import Array, Tolerance

_MODERATE = 1e3
_MOVE, _PAIRS = 0.25, 3


def is_moderate(points: Array) -> Array:
    """For each point, whether none of its inputs is extreme."""
    sizes = np.abs(points)
    moderate: Array = ((sizes <= _MODERATE) & ((sizes >= 1 / _MODERATE) | (sizes == 0))).all(0)
    return moderate


class Scales:
    def __init__(
        self, layout: Layout, tolerance: Tolerance, screen: Screen, ordinary: Callable[[], Array]
    ) -> None:
        """`ordinary` gives the formula's values at some ordinary points, one point a column."""
        self._layout, self._floats = layout, tolerance.type
        self._screen, self._ordinary = screen, ordinary

    @cached_property
    def usual(self) -> Array:
        """The size of each entry at ordinary points.

        Above 1, it is the small values that count: beside 20!, a wrong 2! would seem tiny.
        """
        sizes = np.abs(self._ordinary())
        sizes = sizes[:, np.isfinite(sizes).all(0)]
        if not sizes.size:
            return np.zeros(len(sizes))
        low, high = np.quantile(sizes, [0.1, 0.75], axis=1)
        high = np.where(high > 0, high, sizes.mean())
        usual: Array = np.minimum(high, np.maximum(low, 1))
        return usual

    def nearby(self, points: Array) -> Array:
        """The size of each entry when the inputs move by a fraction of themselves.

        A variance of large, nearly equal numbers is tiny beside this. Of two opposite moves the
        smaller value counts, so that mere steep growth does not raise the scale.
        """
        moves = np.random.default_rng(0).uniform(-_MOVE, _MOVE, (len(points), _PAIRS, 1))
        moved = points[:, None] * (1 + np.hstack([moves, -moves]))
        moved[self._layout.integer_rows] = np.rint(moved[self._layout.integer_rows])
        sizes = np.nan_to_num(np.abs(self._screen.run(moved).value), posinf=0)
        nearby: Array = np.median(np.minimum(sizes[:, :_PAIRS], sizes[:, _PAIRS:]), axis=1)
        return nearby

    def harmless_share(self, points: Array) -> Array:
        """For each point, the share of the scale below which an error is only lost accuracy."""
        return np.where(is_moderate(points), self._floats.small, self._floats.large)
