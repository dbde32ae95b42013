"""A point as text: for the report, as a line of Python, and back again for a replay."""

from __future__ import annotations

import ast
import linecache
import os
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from . import frameworks
from .bench import Bench
from .tolerance import Array


def number(value: complex) -> str:
    return repr(complex(value) if value.imag else float(value.real))


def at(bench: Bench, point: Array) -> dict[str, str]:
    """Each symbol's value, in digits that read back as the same floats."""
    values = {name: str(size) for name, size in bench.layout.sizes.items()}
    for argument in bench.layout.arguments:
        if argument.fixed is None:
            from_one = bench.using(first_position=1).caller  # as the formula counts
            values[argument.symbol] = repr(from_one.column(argument, point[:, None])[0].tolist())
    return values


def point_from(bench: Bench, values: Mapping[str, str]) -> Array | None:
    """The reverse of `at`; None if the values are not of these sizes."""
    if any(values.get(name) != str(size) for name, size in bench.layout.sizes.items()):
        return None
    point = np.zeros(len(bench.layout.variables))
    try:
        for argument in bench.layout.arguments:
            if argument.rows:
                kind = complex if argument.kind is complex else float
                entries = np.array(ast.literal_eval(values[argument.symbol]), kind)
                point[list(argument.rows)] = entries.ravel().view(float)
    except (KeyError, ValueError, TypeError, SyntaxError, OverflowError):
        return None
    is_whole = (point[bench.layout.integer_rows] % 1 == 0).all()
    return bench.tolerance.rounded(point) if is_whole else None


def reproduction(bench: Bench, point: Array, target: tuple[str, str] | None) -> str:
    """One line that, run in the working folder, prints the wrong answer."""
    caller, convention = bench.caller, bench.caller.convention
    given = [caller.values(argument, point[:, None])[0] for argument in caller.arguments]
    if convention.company:
        given = caller.whole(np.column_stack([convention.company[0], point, convention.company[1]]))
    values = [
        frameworks.literal(convention.framework, value, convention.floats)
        if isinstance(value, np.ndarray | np.generic)
        else repr(value)
        for value in given
    ]
    for k, name in enumerate(caller.keywords, len(values) - len(caller.keywords)):
        values[k] = f"{name}={values[k]}"
    module, function = _reference(*(target or _home(caller.function)))
    framework = f", {convention.framework}" * (convention.framework != "numpy")
    return f"import numpy as np{framework}{module}; print({function}({', '.join(values)}))"


def _reference(home: str, name: str) -> tuple[str, str]:
    """The module to import, and the expression for the function."""
    if not home:
        return "", "the_function"
    if not home.endswith(".py"):
        if name.startswith("lambda"):
            return f", {home}", f"eval({name!r}, vars({home}))"
        return f", {home}", f"{home}.{name}"
    path = Path(os.path.relpath(home))
    names = f"runpy.run_path({path.as_posix()!r})"
    setup = ", runpy" + (
        f", sys; sys.path.insert(0, {path.parent.as_posix()!r})" * bool(path.parent.name)
    )
    return setup, f"{names}[{name!r}]" if name.isidentifier() else f"eval({name!r}, {names})"


def _home(function: Callable[..., Any]) -> tuple[str, str]:
    """The module or file of a function, and its name or source there; empty if it has none."""
    name = getattr(function, "__qualname__", None) or getattr(function, "__name__", "")
    module = getattr(function, "__module__", None)
    owner = getattr(getattr(function, "__self__", None), "name", None)
    if isinstance(owner, str) and hasattr(sys.modules.get("scipy.stats"), owner):
        return "scipy.stats", f"{owner}.{function.__name__}"
    for public in ("numpy", "scipy.special", "math"):
        if getattr(sys.modules.get(public), name, None) is function:
            return public, name
    if name == "<lambda>":
        name = _source_of_lambda(function)
    elif "<" in name or getattr(sys.modules.get(module or ""), name, None) is not function:
        name = ""
    file = getattr(sys.modules.get(module or ""), "__file__", None)
    if not (name and module and file):
        return "", ""
    return (module if "." in module or "site-packages" in file else file), name


def _source_of_lambda(function: Callable[..., Any]) -> str:
    code = function.__code__
    tree = ast.parse("".join(linecache.getlines(code.co_filename)))
    found = [
        n for n in ast.walk(tree) if isinstance(n, ast.Lambda) and n.lineno == code.co_firstlineno
    ]
    return ast.unparse(found[0]) if len(found) == 1 else ""
