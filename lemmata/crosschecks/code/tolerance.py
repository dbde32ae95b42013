"""How far an answer may be from the formula, and what each float type can hold."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
_FEWEST_ULPS = 4


@dataclass(frozen=True)
class FloatType:
    name: str
    bits: int
    """Of the significand."""
    storage: type
    """The NumPy type that holds its values."""
    ulps: int
    """The error that counts as rounding, in units in the last place."""
    window: float
    """An input with no stated bound gets magnitudes from 1 / window to window."""
    small: float
    """An error below this share of the function's natural scale is no breakdown."""
    large: float
    """An error above this share of it is one."""


FLOAT_TYPES = {
    kind.name: kind
    for kind in (
        FloatType("float64", 53, np.float64, 1000, 1e10, 1e-6, 1e-3),
        FloatType("float32", 24, np.float32, 1000, 1e5, 2e-4, 2e-2),
        FloatType("float16", 11, np.float16, 8, 1e2, 2e-2, 0.1),
        FloatType("bfloat16", 8, np.float32, 4, 1e2, 0.05, 0.2),
    )
}


@dataclass(frozen=True)
class Tolerance:
    type: FloatType
    rtol: float | None = None
    atol: float | None = None

    @cached_property
    def epsilon(self) -> float:
        return math.ldexp(1, 1 - self.type.bits)

    @cached_property
    def largest(self) -> float:
        return math.ldexp(2 - self.epsilon, np.finfo(self.type.storage).maxexp - 1)

    @cached_property
    def smallest(self) -> float:
        return float(np.finfo(self.type.storage).smallest_normal)

    @cached_property
    def rounding(self) -> float:
        """The relative error that counts as rounding."""
        return self.type.ulps * self.epsilon

    @cached_property
    def input_ulps(self) -> float:
        """Inputs move under any `rtol`, since no relative error can be met at a root."""
        if self.rtol is None:
            return self.type.ulps
        return min(max(self.rtol / self.epsilon, _FEWEST_ULPS), self.type.ulps)

    @cached_property
    def _absolute(self) -> float:
        """The floor is the size below which an underflow on the way can cost digits."""
        has_room = self.type.storage is not np.float16
        return max(self.atol or 0.0, self.smallest / self.epsilon if has_room else self.smallest)

    def ulp(self, value: float) -> float:
        exponent = math.frexp(max(abs(value), self.smallest))[1]
        return math.ldexp(self.epsilon, exponent - 1)

    def allowed(self, value: float) -> float:
        """The distance that an answer may have from one value of the formula."""
        if self.rtol is None:
            return self.type.ulps * self.ulp(value) + self._absolute
        return self.rtol * abs(value) + self._absolute

    def surely_allowed(self, values: Array) -> Array:
        """A lower bound of `allowed`, for many values at once."""
        share = self.rounding / 2 if self.rtol is None else self.rtol
        allowed: Array = share * np.abs(values) + self._absolute
        return allowed

    def spacing(self, inputs: Array) -> Array:
        """The ulp of each input. Zero has none, as its last place is past underflow."""
        exponent = np.frexp(np.maximum(np.abs(inputs), self.smallest))[1]
        return np.where(inputs == 0, 0.0, np.ldexp(self.epsilon, exponent - 1))

    def rounded(self, values: Array) -> Array:
        if self.type.storage is np.float64:
            return values
        significand, exponent = np.frexp(values)
        bits = self.type.bits
        with np.errstate(over="ignore"):
            short = np.ldexp(np.rint(np.ldexp(significand, bits)), exponent - bits)
            return np.asarray(short).astype(self.type.storage).astype(float)

    def neighbour(self, value: float, direction: int) -> float:
        """The next float above (1) or below (-1)."""
        return float(self.rounded(np.array(value + 0.51 * direction * self.ulp(value))))

    def __str__(self) -> str:
        relative = f"{self.type.ulps:,} ulp of {self.type.name}"
        text = f"{relative}, on the answer and on each input"
        if self.rtol is not None:
            text = f"rtol {self.rtol:g}, with {self.input_ulps:,.0f} ulp on each input"
        return text if self.atol is None else f"{text}, plus atol {self.atol:g}"
