"""Calls the function, point by point or on whole arrays, and turns its answers into numbers."""

from __future__ import annotations

import sys
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from inspect import Parameter
from typing import Any

import numpy as np

from ...core.records import record
from ...kernel.numbers import Unsupported
from ..authored import describe_error, show
from ..metering import steps_of
from . import frameworks
from .layouts import Argument, Layout
from .tolerance import Array, FloatType


@record
class Trouble:
    """What happened in place of an answer."""

    symptom: str
    text: str


class _Misfit(Exception):
    """The answer is not what the formula describes. The arguments are those of a `Trouble`."""


@dataclass(slots=True)
class Answers:
    values: Array
    """One row for each entry of the result, one column for each point; NaN with a trouble."""
    troubles: dict[int, Trouble] = field(default_factory=dict)


@dataclass(frozen=True, slots=True, eq=False)
class Convention:
    """How the function wants its arguments, and how it gives its answers."""

    floats: FloatType
    framework: str = "numpy"
    wraps_scalars: bool = False
    """It takes only arrays, so one point is an array of length 1."""
    wraps_arrays: bool = False
    """It takes only batches, so each array gets a first axis of length 1."""
    first_position: int = 0
    """What it calls the first entry, in a parameter that picks one."""
    parts: tuple[int | str, ...] = ()
    """Where an answer of several parts has each: a position or a key."""
    changes: tuple[str, ...] = ()
    """For a function that returns nothing, the parameters that it overwrites with its answers."""
    may_decline: bool = False
    """NaN or an exception only says that the point is outside its range."""
    company: tuple[Array, Array] | None = None
    """Other points that stand before and after each one, in a call on whole arrays."""


@contextmanager
def _quietly() -> Iterator[None]:
    with np.errstate(all="ignore"), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        yield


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
        self._names = names = [str(a.parameter) for a in self.arguments]
        leading = [p.name for p in parameters if p.kind != p.KEYWORD_ONLY]
        in_order = sum(names[: k + 1] == leading[: k + 1] for k in range(len(names)))
        self.keywords = names[in_order:]
        """The last arguments, which are passed by name."""
        self._options = {p.name for p in parameters if isinstance(p.default, int | float)}
        shapes = [r.shape for r in layout.results] + [a.shape for a in layout.arguments]
        self._has_unit_axis = any(1 in shape for shape in shapes)

    def column(self, argument: Argument, points: Array) -> Array:
        """A fresh array with the argument's value at each point along the first axis."""
        count, dtype = points.shape[1], self.convention.floats.storage
        shift = argument.is_position * (self.convention.first_position - 1)
        if argument.fixed is not None:
            return np.full(count, argument.fixed + shift)
        rows = points[argument.rows.start : argument.rows.stop].T
        values: Array = np.array(
            rows + shift, np.int64 if argument.kind is int else dtype, order="C"
        )
        if argument.kind is complex:
            values = values.view(np.result_type(dtype, np.complex64))
        return values.reshape(count, *argument.shape)

    def values(self, argument: Argument, points: Array) -> Sequence[Any]:
        """What the function gets at each point. A lone integer is Python's, which cannot wrap."""
        column = self.column(argument, points)
        if argument.shape:
            return list(column[:, None] if self.convention.wraps_arrays else column)
        # PyTorch wants an option such as a slope as a Python number, too.
        is_option = self.convention.framework == "torch" and argument.parameter in self._options
        if is_option or argument.fixed is not None:
            return list(column.tolist())
        if self.convention.wraps_scalars:
            return list(column[:, None])
        return list(column.tolist() if argument.kind is int else column)

    def whole(self, points: Array) -> list[Any]:
        """The arguments of one call with the points along the first axis."""
        return [
            self.column(a, points) if a.fixed is None else self.column(a, points)[0].item()
            for a in self.arguments
        ]

    def _call(self, *values: Any) -> Any:
        convention = self.convention
        if convention.framework != "numpy":
            values = tuple(
                frameworks.to_framework(convention.framework, value, convention.floats)
                if isinstance(value, np.ndarray | np.generic)
                else value
                for value in values
            )
        count = len(values) - len(self.keywords)
        named = dict(zip(self.keywords, values[count:], strict=True))
        answer = self.function(*values[:count], **named)
        return [values[self._names.index(name)] for name in convention.changes] or answer

    def _calls(self, points: Array) -> Iterator[Sequence[Any]]:
        columns = [self.values(argument, points) for argument in self.arguments]
        return zip(*columns, strict=True) if columns else iter([()] * points.shape[1])

    def raw_answers(self, points: Array) -> list[Any]:
        """As they come, without those of the calls that raise."""
        answers = []
        with _quietly():
            for values in self._calls(points):
                try:
                    answers.append(self._call(*values))
                except MemoryError:
                    raise
                except Exception:
                    continue
        return answers

    def one_by_one(self, points: Array) -> Answers:
        convention = self.convention
        answers = Answers(np.full((len(self.layout.outputs), points.shape[1]), np.nan))
        if convention.company:
            return self._in_company(points, *convention.company)
        is_direct = convention.framework == "numpy" and not (self.keywords or convention.changes)
        call = self.function if is_direct else self._call
        is_number = not convention.parts and not any(r.shape for r in self.layout.results)
        floats = (float, np.float64) if is_number else ()
        places, plain = [], []
        with _quietly():
            for k, values in enumerate(self._calls(points)):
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
                    continue
                try:
                    entries = self._entries(answer, ())
                except _Misfit as misfit:
                    answers.troubles[k] = Trouble(*misfit.args)
                    continue
                if entries.dtype.kind == "c":
                    answers.values = answers.values.astype(complex, copy=False)
                answers.values[:, k] = entries
        answers.values[:, places] = plain
        return answers

    def _in_company(self, points: Array, before: Array, after: Array) -> Answers:
        """Where the call on arrays gives nothing, the point's own answer stands in."""
        convention = self.convention
        self.convention = replace(convention, company=None)
        answers = self.one_by_one(points)
        self.convention = convention
        for k in range(points.shape[1]):
            values = self.all_at_once(np.hstack([before, points[:, k : k + 1], after]))
            if values is not None:
                answers.values[:, k] = values[:, before.shape[1]]
        return answers

    def all_at_once(self, points: Array) -> Array | None:
        """The answers from one call with the points along the first axis, if it gives any."""
        with _quietly():
            try:
                entries = self._entries(self._call(*self.whole(points)), points.shape[1:])
            except Exception:
                return None
            return entries.astype(complex if entries.dtype.kind == "c" else float).T

    def _entries(self, answer: Any, batch: tuple[int, ...]) -> Array:
        """The answer's numbers in the order of the layout's outputs, along the last axis."""
        flat = []
        for result in self.layout.results:
            part = self._part(answer, result.slot)
            try:
                array = frameworks.to_numpy(part)
            except (TypeError, ValueError):
                if "float" in str(getattr(part, "dtype", "")):
                    raise Unsupported(f"NumPy has no type for the answer's {part.dtype}") from None
                raise _Misfit("no number", show(part)) from None
            shape = array.shape[len(batch) :]
            if array.shape[: len(batch)] != batch or not self._fits(shape, result.shape):
                raise _Misfit("a wrong shape", f"the shape {shape}, not {result.shape}")
            flat.append(array.reshape(*batch, -1))
        return flat[0] if len(flat) == 1 else np.concatenate(flat, -1)

    def _part(self, answer: Any, slot: int) -> Any:
        if not (parts := self.convention.parts):
            return answer
        if not isinstance(answer, tuple | list | Mapping) or len(answer) != len(parts):
            raise _Misfit("a wrong shape", f"{show(answer)}, not {len(parts)} parts")
        try:
            return answer[parts[slot]]  # type: ignore[index]
        except (KeyError, TypeError):
            raise _Misfit("a wrong shape", f"{show(answer)}, without {parts[slot]!r}") from None

    def _fits(self, shape: tuple[int, ...], wanted: tuple[int, ...]) -> bool:
        wraps = self.convention.wraps_scalars or self.convention.wraps_arrays
        if shape != wanted and (self._has_unit_axis or wraps):
            # Mathematics does not tell a 1 x 1 matrix from a number, or a row from a vector.
            return [n for n in shape if n != 1] == [n for n in wanted if n != 1]
        return shape == wanted

    def work(self, points: Array) -> float:
        """The steps of one call."""
        return steps_of(lambda: self.one_by_one(points), points.shape[1])

    def calls_made(self, points: Array) -> float:
        """Function calls for each point."""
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
