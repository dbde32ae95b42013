"""Claims that a module spells out, but that importing it does not make."""

from __future__ import annotations

import ast
import sys
from collections.abc import Iterator
from itertools import islice
from types import FunctionType, ModuleType
from typing import Any

from ..core import Header, Result, UsageError
from ..crosschecks.reach import reachable

_MOST_DRAINED = 100_000
_NEVER_MADE = "this call is never reached, so nothing is checked: make it at the module's top level"
_NOT_TAKEN = "this call is in a branch that was not taken, so nothing is checked"
_CUT_SHORT = (
    "an exception or an empty loop kept this call from being reached, so nothing is checked: "
    "if it is optional, put it under an `if`"
)
_BRANCHES = (ast.If, ast.IfExp, ast.BoolOp, ast.Match, ast.ExceptHandler)
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)


def is_lazy(value: object) -> bool:
    """Whether it is a generator, a `map` or the like that makes claims.

    Other iterators are left alone: they may be endless, or be what a check draws from.
    """
    if not isinstance(value, Iterator):
        return False
    apis = [sys.modules["lemmata"], sys.modules.get("lemmata.crosschecks.statistics", Header)]
    return any(
        part is Header or _is_maker(part) or any(part is api for api in apis)
        for part in reachable(value)
    )


def drained(iterator: Iterator[Any], file: str) -> list[Any]:
    """It runs in a frame of the module's, where `map(claim, ...)` finds its place."""
    items: list[Any] = eval(
        compile("[*rest]", file, "eval"), {"rest": islice(iterator, _MOST_DRAINED)}
    )
    if len(items) == _MOST_DRAINED:
        raise UsageError(f"an iterator of claims has not ended after {_MOST_DRAINED:,} items")
    return items


def _is_maker(value: object) -> bool:
    """Every function of the API that makes a check asks where its caller stands."""
    return (
        isinstance(value, FunctionType)
        and "caller_header" in value.__code__.co_names
        and "id" in value.__code__.co_varnames[:1]
    )


def dormant_calls(
    source: bytes, module: ModuleType, called: set[tuple[str, int]]
) -> Iterator[Result]:
    """An error for each that no condition holds back, and a warning for the others."""
    file, tree = module.__file__ or "", ast.parse(source)
    names = {**_imported_anywhere(tree), **vars(module)}
    for call, guard in _calls(tree, "top"):
        lines = range(call.lineno, (call.end_lineno or call.lineno) + 1)
        if not _is_maker(_value(call.func, names)) or any((file, n) in called for n in lines):
            continue
        first = next(iter(call.args or [k.value for k in call.keywords if k.arg == "id"]), None)
        id = first.value if isinstance(first, ast.Constant) else None
        if guard == "factory" and id is None:
            continue  # it makes whichever claims it is asked for
        header = Header(str(id or f"{module.__name__}:unmade"), file, call.lineno, None)
        if guard == "branch":
            yield Result(header, "open", reason=_NOT_TAKEN, details={"lint": [_NOT_TAKEN]})
        else:
            reason = _CUT_SHORT if guard == "top" else _NEVER_MADE
            yield Result(header, "error", reason=reason, details={"last line": lines[-1]})


def _calls(node: ast.AST, guard: str) -> Iterator[tuple[ast.Call, str]]:
    """Each call, with what could have held it back: a `branch`, a `factory` or a `script`.

    At the `top` only an accident could have.
    """
    if isinstance(node, _FUNCTIONS):
        guard = "factory" if ast.unparse(node.args) else "script"
    elif isinstance(node, ast.If) and "__name__" in ast.unparse(node.test):
        guard = "script"
    elif isinstance(node, _BRANCHES) and guard == "top":
        guard = "branch"
    elif isinstance(node, ast.Call):
        yield node, guard
    for child in ast.iter_child_nodes(node):
        is_else = isinstance(node, ast.Try) and child in node.orelse
        yield from _calls(child, "branch" if is_else and guard == "top" else guard)


def _imported_anywhere(tree: ast.AST) -> dict[str, object]:
    """What lemmata's names stand for, even if the `import` was not reached either."""
    api, names = sys.modules["lemmata"], dict[str, object]()
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and node.module == "lemmata":
            names |= {a.asname or a.name: getattr(api, a.name, None) for a in node.names}
        elif isinstance(node, ast.Import):
            names |= {a.asname or a.name: api for a in node.names if a.name == "lemmata"}
    return names


def _value(node: ast.expr, names: dict[str, object]) -> object:
    if isinstance(node, ast.Attribute):
        owner = _value(node.value, names)
        is_ours = isinstance(owner, ModuleType) and owner.__name__.startswith("lemmata")
        return getattr(owner, node.attr, None) if is_ours else None
    return names.get(node.id) if isinstance(node, ast.Name) else None
