"""The free choices of a batch of models, and whether each model meets what is required of it.

Every value is an array with the axes (model, outcome, row, column), any of which may have length 1.
"""

from __future__ import annotations

from collections.abc import Hashable
from fractions import Fraction
from typing import Any

import numpy as np

from .reals import Real, Undecided

Array = Any
Genes = dict[Hashable, Array]
"""Each gene is a multiple of 1 / GRID from 0 to 1. A scale turns it into a number."""
GRID = 1024
TOLERANCE = 1e-10

# Scales are linear between 17 marks. They dwell on the values at which claims tend to be tight.
SIGNED = (-32, -8, -4, -3, -2, -1, -0.5, 0, 0, 0, 0.5, 1, 2, 3, 4, 8, 32)
POSITIVE = (1 / 256, 1 / 64, 1 / 16, 1 / 8, 1 / 4, 0.5, 0.5, 1, 1, 1, 2, 2, 3, 4, 8, 16, 64)
SLACK = (0, 0, 0, 0, 0, 0, 0, 0, 0, 1 / 16, 1 / 4, 0.5, 1, 2, 4, 8, 32)
SHARE = (0, 0, 0, 0, 1 / 16, 1 / 8, 1 / 4, 3 / 8, 0.5, 5 / 8, 3 / 4, 7 / 8, 1, 1, 1, 1, 1)
_MARKS = np.linspace(0, 1, 17)


class Unmet(Undecided):
    """An exact model misses an assumption."""


class Batch:
    def __init__(
        self, genes: Genes, size: int, rng: np.random.Generator | None, is_exact: bool = False
    ) -> None:
        """Without `rng`, a gene that is missing takes the middle of its scale."""
        self.genes, self.size, self.rng, self.is_exact = genes, size, rng, is_exact
        self.shortfall = np.zeros(size)
        """By how much each model misses its assumptions."""

    def gene(self, key: Hashable, shape: tuple[int, ...] = (1, 1, 1)) -> Array:
        if (key, shape) not in self.genes:
            if self.rng is None:
                return np.full((self.size, *shape), 0.5)
            fine = self.rng.integers(0, GRID + 1, (self.size, *shape)) / GRID
            fine[::2] = np.round(fine[::2] * 16) / 16
            self.genes[key, shape] = fine
        return self.genes[key, shape]

    def draw(
        self, key: Hashable, scale: tuple[float, ...], shape: tuple[int, ...] = (1, 1, 1)
    ) -> Array:
        return self.scaled(self.gene(key, shape), scale)

    def scaled(self, gene: Array, scale: tuple[float, ...]) -> Array:
        return self.lifted(np.interp(gene, _MARKS, scale))

    def lifted(self, values: Array) -> Array:
        """Floats, which are exact fractions, or truth values, as this batch's numbers."""
        values = np.asarray(values, dtype=float)
        return _AS_REALS(values) if self.is_exact else values

    def number(self, value: Fraction | int) -> Array:
        return np.full((1, 1, 1, 1), Real.of(value) if self.is_exact else float(value))

    def is_zero(self, values: Array) -> Array:
        return np.abs(values) <= (0 if self.is_exact else TOLERANCE)

    def require(
        self, small: Array, large: Array, *, is_strict: bool = False, where: Array = True
    ) -> None:
        """That `small <= large` at every outcome and entry."""
        if self.is_exact:
            if np.any(~(small < large if is_strict else small <= large) & where):
                raise Unmet
            return
        excess = (small - large) / (np.abs(small) + np.abs(large) + 1e-2)
        excess = np.where(where, excess + (1e-9 if is_strict else -1e-9), 0)
        worst = excess.reshape(len(excess), -1).max(axis=1)
        self.shortfall += np.where(np.isnan(worst), 2, np.maximum(worst, 0))

    def require_equal(self, one: Array, other: Array, where: Array = True) -> None:
        self.require(one, other, where=where)
        self.require(other, one, where=where)

    def rounded(self, values: Array, direction: int) -> Array:
        if not (self.is_exact and direction):
            return values
        return np.frompyfunc(lambda x: x.rounded(direction), 1, 1)(values)


_AS_REALS = np.frompyfunc(Real.of, 1, 1)
