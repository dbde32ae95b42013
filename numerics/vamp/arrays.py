"""The array type of this package, and the checks that its entry points share."""

from __future__ import annotations

import math
import numbers

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]
Seed = int | np.random.Generator | None


def real_array(name: str, value: ArrayLike, dimensions: int) -> Array:
    array = np.asarray(value)
    if array.dtype.kind not in "biuf":
        raise ValueError(f"{name} must hold real numbers, not {array.dtype}")
    if array.ndim != dimensions or array.size == 0:
        kind = "vector" if dimensions == 1 else "matrix"
        raise ValueError(f"{name} must be a non-empty {kind}, but has the shape {array.shape}")
    if not np.isfinite(array).all():
        raise ValueError(f"{name} holds NaN or infinite entries")
    return array.astype(np.float64, copy=False)


def require_positive(name: str, value: float) -> None:
    if not (isinstance(value, numbers.Real) and 0 < float(value) < math.inf):
        raise ValueError(f"{name} must be a positive, finite number, not {value!r}")


def require_count(name: str, value: int) -> None:
    if not isinstance(value, numbers.Integral) or value < 1:
        raise ValueError(f"{name} must be a positive integer, not {value!r}")
