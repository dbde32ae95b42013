"""Arrays of PyTorch and JAX, to and from NumPy. Only a library that is loaded already is used."""

from __future__ import annotations

import math
import sys
from typing import Any

import numpy as np

from .tolerance import FLOAT_TYPES, Array, FloatType

_MAKERS = {"numpy": "np.array", "torch": "torch.tensor", "jax": "jax.numpy.array"}


def loaded() -> list[str]:
    return [name for name in _MAKERS if name in sys.modules]


def to_framework(framework: str, values: Any, floats: FloatType) -> Any:
    """A NumPy array or scalar as an array of the framework."""
    array = np.asarray(values)
    if framework == "torch":
        torch = sys.modules["torch"]
        tensor = torch.from_numpy(array)
        return tensor.to(torch.bfloat16) if _is_bfloat16(array, floats) else tensor
    return sys.modules["jax"].numpy.asarray(
        array, "bfloat16" if _is_bfloat16(array, floats) else None
    )


def _is_bfloat16(array: Array, floats: FloatType) -> bool:
    return floats.name == "bfloat16" and array.dtype.kind == "f"


def literal(framework: str, values: Any, floats: FloatType) -> str:
    """Python that makes the array which `to_framework` makes."""
    array = np.asarray(values)
    name = "bfloat16" if _is_bfloat16(array, floats) else array.dtype.name
    if framework == "numpy" and not isinstance(values, np.ndarray):
        return f"np.{name}({array.item()!r})"
    maker = _MAKERS[framework]
    is_implied = framework == "numpy" and name in ("float64", "int64", "complex128")
    dtype = "" if is_implied else f", dtype={maker.rpartition('.')[0]}.{name}"
    return f"{maker}({array.tolist()!r}{dtype})"


def is_jax(answer: Any) -> bool:
    return "jax" in sys.modules and isinstance(answer, sys.modules["jax"].Array)


def float_type(answer: Any) -> FloatType | None:
    """Of an array of any framework; for a complex one, that of its parts."""
    name = str(getattr(answer, "dtype", "")).removeprefix("torch.")
    return FLOAT_TYPES.get({"complex64": "float32"}.get(name, name))


def to_numpy(answer: Any) -> Array:
    """Raises TypeError or ValueError if the answer is not made of numbers."""
    if hasattr(answer, "detach"):  # a PyTorch tensor converts only without its gradient
        answer = answer.detach()
        answer = answer.cpu() if hasattr(answer, "cpu") else answer
    if not isinstance(answer, np.generic) and float_type(answer) is FLOAT_TYPES["bfloat16"]:
        answer = answer.float() if hasattr(answer, "float") else np.asarray(answer, np.float32)
    if isinstance(answer, np.ma.MaskedArray):  # what is masked is no answer
        answer = np.where(np.ma.getmaskarray(answer), np.nan, answer.data)
    array = np.asarray(answer)
    if array.dtype == object:
        return np.array([_as_number(entry) for entry in array.flat]).reshape(array.shape)
    if array.dtype.kind not in "biufc":
        raise TypeError
    return array


def _as_number(entry: Any) -> complex | float:
    try:
        number = complex(entry)
    except OverflowError:
        return math.inf if entry > 0 else -math.inf
    return number if number.imag else number.real
