"""The parameters of anything callable: a function, a ufunc, a built-in, a method or an object."""

from __future__ import annotations

import ast
import re
from collections.abc import Callable
from inspect import Parameter, isroutine, signature
from typing import Any

_VARIADIC = (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)
_PRINTED = re.compile(r"^ *[\w.]+(\(.*\))(?: *->.*)? *$", re.MULTILINE)
_OPENING_LINES = 4


def parameters_of(function: Callable[..., Any]) -> list[Parameter]:
    """Those that have a name. A parameter whose name means nothing is positional-only."""
    if isinstance(count := getattr(function, "nin", None), int):  # a ufunc
        names = [p.name for p in _printed(function)][:count]
        if len(names) < count:
            names = [f"x{k + 1}" for k in range(count)]
        return [Parameter(name, Parameter.POSITIONAL_ONLY) for name in names]
    # Calling a PyTorch module passes everything on to its `forward`.
    inner = function if isroutine(function) else getattr(function, "forward", function)
    try:
        listed = list(signature(inner).parameters.values())
    except (TypeError, ValueError):
        listed = [Parameter("args", Parameter.VAR_POSITIONAL)]
    named = [p for p in listed if p.kind not in _VARIADIC]
    if listed and not named:
        return _printed(function) or [Parameter("x", Parameter.POSITIONAL_ONLY)]
    # The methods of a SciPy distribution take its shape parameters as *args.
    shapes = getattr(getattr(function, "__self__", None), "shapes", None)
    if isinstance(shapes, str) and len(named) < len(listed):
        named += [Parameter(n, Parameter.POSITIONAL_OR_KEYWORD) for n in re.findall(r"\w+", shapes)]
    return named


def _printed(function: Callable[..., Any]) -> list[Parameter]:
    """From a signature at the top of the docstring. A ufunc has its own below the generic one."""
    opening = "\n".join((function.__doc__ or "").strip().splitlines()[:_OPENING_LINES])
    for printed in reversed(_PRINTED.findall(opening)):
        try:
            (definition,) = ast.parse(f"def f{re.sub(r'[][]', '', printed)}: ...").body
        except SyntaxError:
            continue
        assert isinstance(definition, ast.FunctionDef)
        given = definition.args
        names = [argument.arg for argument in (*given.posonlyargs, *given.args)]
        defaults = [Parameter.empty] * len(names) + list(map(_value, given.defaults))
        return [
            Parameter(name, Parameter.POSITIONAL_OR_KEYWORD, default=default)
            for name, default in zip(names, defaults[len(given.defaults) :], strict=True)
        ]
    return []


def _value(default: ast.expr) -> Any:
    try:
        return ast.literal_eval(default)
    except ValueError:
        return None
