"""How far an answer may be from the formula, and what the float type can hold."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
ULPS = 1000


@dataclass(frozen=True)
class Tolerance:
    dtype: np.dtype[Any]
    rtol: float | None = None
    atol: float | None = None

    @property
    def is_default(self) -> bool:
        return self.rtol is None and self.atol is None

    @cached_property
    def epsilon(self) -> float:
        return float(np.finfo(self.dtype).eps)

    @cached_property
    def largest(self) -> float:
        return float(np.finfo(self.dtype).max)

    @cached_property
    def smallest(self) -> float:
        return float(np.finfo(self.dtype).smallest_normal)

    @cached_property
    def _absolute(self) -> float:
        """The floor is the size below which an underflow on the way can cost digits."""
        return max(
            self.atol or 0.0, self.smallest / self.epsilon if self.epsilon < 1e-4 else self.smallest
        )

    @property
    def window(self) -> float:
        """An input with no stated bound gets magnitudes from 1 / window to window."""
        return {8: 1e10, 4: 1e5}.get(self.dtype.itemsize, 1e2)

    def ulp(self, value: float) -> float:
        exponent = math.frexp(max(abs(value), self.smallest))[1]
        return math.ldexp(self.epsilon, exponent - 1)

    def allowed(self, value: float) -> float:
        """The distance that an answer may have from one value of the formula."""
        if self.rtol is None:
            return ULPS * self.ulp(value) + self._absolute
        return self.rtol * abs(value) + self._absolute

    def surely_allowed(self, values: Array) -> Array:
        """A lower bound of `allowed`, for many values at once."""
        share = ULPS * self.epsilon / 2 if self.rtol is None else self.rtol
        allowed: Array = share * np.abs(values) + self._absolute
        return allowed

    def reach(self, inputs: Array) -> Array:
        """How far each float input may move. Zero stays, as its last place is past underflow."""
        if not self.is_default:
            return np.zeros_like(inputs)
        spacing = np.spacing(np.abs(inputs).astype(self.dtype)).astype(float)
        return np.where((inputs == 0) | ~np.isfinite(spacing), 0.0, ULPS * spacing)

    def rounded(self, values: Array) -> Array:
        return values if self.dtype.itemsize == 8 else values.astype(self.dtype).astype(float)

    def __str__(self) -> str:
        relative = f"{ULPS:,} ulp of {self.dtype}" if self.rtol is None else f"rtol {self.rtol:g}"
        if self.is_default:
            return f"{relative}, on the answer and on each input"
        return relative if self.atol is None else f"{relative} plus atol {self.atol:g}"
