"""Finds out, by trying, how the function wants to be called and how it gives its answers."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from ...core import UsageError
from . import frameworks
from .bench import Bench
from .formula import Formula
from .lines import answers_to
from .tolerance import FLOAT_TYPES, FloatType

_TRIES = 24


def with_its_arrays(bench: Bench, framework: str | None) -> Bench:
    """The first way of passing arguments under which the function raises least."""
    points, best, most = bench.ordinary(_TRIES), bench, -1
    for option in _ways(bench, framework):
        answers = option.caller.raw_answers(points)
        if not framework and any(map(frameworks.is_jax, answers)):
            return with_its_arrays(bench, "jax")
        if len(answers) == points.shape[1]:
            return option
        if most < 0 or (len(answers) > most == 0):
            best, most = option, len(answers)
    return best


def _ways(bench: Bench, framework: str | None) -> Iterator[Bench]:
    floats, names = bench.caller.convention.floats, frameworks.loaded()
    if framework and framework not in names:
        raise UsageError(f"the arrays are to be those of {framework}, which is not imported")
    names = [framework] if framework else names
    if floats.name == "bfloat16" and not (names := [n for n in names if n != "numpy"]):
        raise UsageError("NumPy has no bfloat16: it needs a function of PyTorch or JAX arrays")
    for name in names:
        yield bench.using(framework=name)
        if not all(argument.shape for argument in bench.caller.arguments):
            yield bench.using(framework=name, wraps_scalars=True)
    for name in () if bench.takes_numbers else names:
        yield bench.using(framework=name, wraps_arrays=True)
    if "torch" in names and floats.name == "float64":  # the type of a module's weights
        yield bench.using(framework="torch", floats=FLOAT_TYPES["float32"])


def with_its_parts(
    bench: Bench, formula: Formula, returns: Sequence[str]
) -> tuple[Bench, list[int]]:
    """Also the lines of the formula that the parts of the answer stand for, in order."""
    names = list({output.line: output.name for output in formula.outputs}.values())
    answers = bench.caller.raw_answers(bench.ordinary(_TRIES))
    answer: Any = answers[0] if answers else 0.0

    def line(key: str) -> int | None:
        return max((k for k, name in enumerate(names) if answers_to(name, key)), default=None)

    keys = list(answer if isinstance(answer, Mapping) else getattr(answer, "_fields", ()))
    changes = [str(a.parameter) for a in bench.caller.arguments if a.shape]
    changes = [name for name in changes if answer is None and line(name) is not None]
    wanted = list(returns) or changes or (keys if len(names) > 1 else [])
    if unknown := [key for key in wanted if line(str(key)) is None]:
        raise UsageError(f"no line of the formula is named {unknown[0]}: give returns=[...]")
    lines = [k for key in wanted if (k := line(str(key))) is not None]
    if not wanted:
        has_parts = isinstance(answer, tuple) or (
            isinstance(answer, list) and len(answer) == len(names)
        )
        if len(names) == 1 or not has_parts:
            return bench, [len(names) - 1]
        if len(answer) != len(names):
            raise UsageError(
                f"the function returns {len(answer)} values, and the formula has {len(names)} "
                "lines: name the lines that it returns, in order, with returns=[...]"
            )
        lines = list(range(len(names)))
    if len(lines) == 1 and not (changes or isinstance(answer, Mapping | tuple)):
        return bench, lines
    parts = keys if isinstance(answer, Mapping) else range(len(lines))
    return bench.using(parts=tuple(parts), changes=tuple(changes)), lines


def coarsest_type(bench: Bench) -> FloatType:
    """Among those of the inputs and the answers. By default JAX rounds its inputs to float32."""
    convention = bench.caller.convention
    arrays: list[Any] = []
    if convention.framework == "jax":
        arrays.append(frameworks.to_framework("jax", np.float64(1), convention.floats))
    for answer in bench.caller.raw_answers(bench.ordinary(_TRIES)):
        if isinstance(answer, Mapping):
            answer = tuple(answer.values())
        arrays += answer if isinstance(answer, tuple | list) else [answer]
    found = filter(None, map(frameworks.float_type, arrays))
    return min([convention.floats, *found], key=lambda floats: floats.bits)
