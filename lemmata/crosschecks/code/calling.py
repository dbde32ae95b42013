"""Calls the function, point by point or on whole arrays, and turns its answers into numbers."""

from __future__ import annotations

import math
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from inspect import Parameter
from typing import Any

import numpy as np

from ...kernel.numbers import Unsupported
from ..authored import describe_error, show
from .layouts import Argument, Layout
from .tolerance import Array

_SCALAR_REFUSALS = (TypeError, IndexError, AttributeError, ValueError)


@dataclass(frozen=True, slots=True)
class Trouble:
    """What happened in place of an answer."""

    symptom: str
    text: str


@dataclass(slots=True)
class Answers:
    values: Array
    """One row for each entry of the result, one column for each point; NaN with a trouble."""
    troubles: dict[int, Trouble] = field(default_factory=dict)
    dtypes: set[np.dtype[Any]] = field(default_factory=set)


@dataclass(frozen=True, slots=True)
class Convention:
    """How the function wants its arguments."""

    dtype: np.dtype[Any]
    wraps_scalars: bool = False
    """It takes only arrays, so one point is an array of length 1."""
    first_position: int = 0
    """What it calls the first entry, in a parameter that picks one."""


@contextmanager
def _quietly() -> Iterator[None]:
    with np.errstate(all="ignore"), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        yield


def _as_array(answer: Any) -> Array:
    if hasattr(answer, "detach"):  # a PyTorch tensor converts only without its gradient
        answer = answer.detach()
        answer = answer.cpu() if hasattr(answer, "cpu") else answer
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


def _in_doubles(array: Array) -> Array:
    return array.astype(complex if array.dtype.kind == "c" else float)


class Caller:
    def __init__(
        self,
        function: Callable[..., Any],
        parameters: Sequence[Parameter],
        layout: Layout,
        convention: Convention,
    ) -> None:
        self.function, self.layout, self.convention = function, layout, convention
        self.arguments = [a for a in layout.arguments if a.parameter]
        names = [str(a.parameter) for a in self.arguments]
        leading = [p.name for p in parameters if p.kind != p.KEYWORD_ONLY][: len(names)]
        self.keywords = None if leading == names else names
        """The names to call with, unless the arguments are simply the first ones, in order."""
        self._has_unit_axis = 1 in layout.shape or any(1 in a.shape for a in layout.arguments)

    def column(self, argument: Argument, points: Array) -> Array:
        """A fresh array with the argument's value at each point along the first axis."""
        count, dtype = points.shape[1], self.convention.dtype
        if argument.fixed is not None:
            shift = argument.is_position * (self.convention.first_position - 1)
            return np.full(count, argument.fixed + shift)
        rows = points[argument.rows.start : argument.rows.stop].T
        values = np.array(rows, np.int64 if argument.kind is int else dtype, order="C")
        if argument.kind is complex:
            values = values.view(np.result_type(dtype, np.complex64))
        return values.reshape(count, *argument.shape)

    def values(self, argument: Argument, points: Array) -> Sequence[Any]:
        """What the function gets at each point. A lone integer is Python's, which cannot wrap."""
        column = self.column(argument, points)
        if self.convention.wraps_scalars and argument.fixed is None and not argument.shape:
            return list(column[:, None])
        return column.tolist() if argument.kind is int and not argument.shape else list(column)

    def _call(self, *values: Any) -> Any:
        if self.keywords is None:
            return self.function(*values)
        return self.function(**dict(zip(self.keywords, values, strict=True)))

    def one_by_one(self, points: Array) -> Answers:
        count = points.shape[1]
        call = self.function if self.keywords is None else self._call
        columns = [self.values(argument, points) for argument in self.arguments]
        answers = Answers(np.full((len(self.layout.outputs), count), np.nan))
        floats = () if self.layout.shape else (float, np.float64)
        places, plain = [], []
        with _quietly():
            for k, values in enumerate(zip(*columns, strict=True) if columns else [()] * count):
                try:
                    answer = call(*values)
                except MemoryError:
                    raise
                except Exception as error:
                    answers.troubles[k] = Trouble("an exception", describe_error(error))
                    continue
                if type(answer) in floats:
                    places.append(k)
                    plain.append(answer)
                else:
                    self._store(answers, k, answer)
        answers.values[0, places] = plain
        return answers

    def _store(self, answers: Answers, k: int, answer: Any) -> None:
        try:
            array = _as_array(answer)
        except (TypeError, ValueError):
            if "float" in str(getattr(answer, "dtype", "")):
                raise Unsupported(f"NumPy has no type for the answer's {answer.dtype}") from None
            answers.troubles[k] = Trouble("no number", show(answer))
            return
        if not self._fits(array.shape):
            shapes = f"the shape {array.shape}, not {self.layout.shape}"
            answers.troubles[k] = Trouble("a wrong shape", shapes)
            return
        answers.dtypes.add(array.dtype)
        if array.dtype.kind == "c" and answers.values.dtype.kind != "c":
            answers.values = answers.values.astype(complex)
        answers.values[:, k] = array.ravel()

    def _fits(self, shape: tuple[int, ...]) -> bool:
        if self._has_unit_axis or self.convention.wraps_scalars:
            # Mathematics does not tell a 1 x 1 matrix from a number, or a row from a vector.
            return [n for n in shape if n != 1] == [n for n in self.layout.shape if n != 1]
        return shape == self.layout.shape

    def all_at_once(self, points: Array) -> Array | None:
        """The answers from one call with the points along the first axis, if it gives any."""
        count = points.shape[1]
        values = [
            self.column(a, points) if a.fixed is None else self.column(a, points)[0].item()
            for a in self.arguments
        ]
        with _quietly():
            try:
                array = _as_array(self._call(*values))
            except Exception:
                return None
            if array.shape[:1] != (count,) or not self._fits(array.shape[1:]):
                return None
            return _in_doubles(array).reshape(count, -1).T

    def calls_made(self, points: Array) -> float:
        """Function calls for each point: a measure of its cost that is the same on every run."""
        events = 0

        def count(*_: object) -> None:
            nonlocal events
            events += 1

        if sys.getprofile() is None:
            sys.setprofile(count)
            try:
                self.one_by_one(points)
            finally:
                sys.setprofile(None)
        return float(events / 2 / max(points.shape[1], 1))

    def refuses_scalars(self, points: Array) -> bool:
        """Whether it fails on numbers in the way of code that indexes its arguments."""
        columns = [self.values(argument, points) for argument in self.arguments]
        with _quietly():
            for values in zip(*columns, strict=True):
                try:
                    self._call(*values)
                except _SCALAR_REFUSALS:
                    return True
                except Exception:
                    continue
        return False
