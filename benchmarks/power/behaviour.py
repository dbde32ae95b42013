"""Whether a slip changes what is computed. Nothing here looks at the audit's verdict on it."""

from __future__ import annotations

import ast
import builtins
from collections.abc import Callable
from copy import copy, deepcopy
from dataclasses import fields, is_dataclass, replace
from functools import wraps
from typing import Any

import numpy as np
import sympy
from scipy import sparse

from lemmata.core import Claim, Settings, Term, apply
from lemmata.core.outcome import HOLDS
from lemmata.provers.decide import decide

ROUNDING = 1e-9


class Twin:
    """Runs the function without the slip beside the one with it, until they first disagree."""

    def __init__(self) -> None:
        self.calls = 0
        self.disagreed = False
        self.on_disagreement: Callable[[], None] = lambda: None

    def attach(self, mutant: ast.Module, original: ast.Module, line: int) -> bool:
        """To the outermost function whose body holds the line, if there is one."""
        for mine, theirs in zip(_scopes(mutant), _scopes(original), strict=True):
            for k, (function, plain) in enumerate(zip(mine.body, theirs.body, strict=True)):
                if isinstance(plain, ast.FunctionDef) and plain.lineno <= line <= plain.end_lineno:
                    builtins._twin = self._decorator
                    call = ast.parse(f"_twin({plain.name})", mode="eval").body
                    function.decorator_list.append(call)
                    plain = copy(plain)
                    plain.decorator_list = []
                    mine.body.insert(k, plain)
                    return True
        return False

    def _decorator(self, plain: Callable[..., Any]) -> Callable[..., Any]:
        def decorate(mutant: Callable[..., Any]) -> Callable[..., Any]:
            @wraps(mutant)
            def both(*args: Any, **keywords: Any) -> Any:
                if self.disagreed:
                    return mutant(*args, **keywords)
                self.calls += 1
                try:
                    copies = deepcopy((args, keywords))
                except TypeError:  # what cannot be compared counts as different
                    self.disagreed = True
                    return mutant(*args, **keywords)
                wanted = _answer(plain, *copies)
                got = _answer(mutant, args, keywords)
                self.disagreed |= differ(wanted, got) or differ(copies, (args, keywords))
                if self.disagreed:
                    self.on_disagreement()
                if isinstance(got, Exception):
                    raise got
                return got

            return both

        return decorate


def _scopes(module: ast.Module) -> list[Any]:
    return [module, *(node for node in module.body if isinstance(node, ast.ClassDef))]


def _answer(function: Callable[..., Any], args: Any, keywords: Any) -> Any:
    try:
        return function(*args, **keywords)
    except Exception as error:
        return error


def differ(old: Any, new: Any) -> bool:
    """Beyond rounding. Two functions are taken to be the same if they have the same code."""
    try:
        return _differ(old, new)
    except (ValueError, TypeError, AttributeError):  # lest it pass for a crash of the slip's
        return True


def _differ(old: Any, new: Any) -> bool:
    if old is new or isinstance(old, np.random.Generator):
        return False
    if sparse.issparse(old) and sparse.issparse(new):
        return old.shape != new.shape or not abs(old - new).max() <= ROUNDING * abs(old).max()
    if isinstance(old, np.ndarray | float | np.floating) and np.asarray(old).dtype.kind == "f":
        if np.shape(old) != np.shape(new) or np.asarray(new).dtype.kind not in "fi":
            return True
        noise = max(ROUNDING, 10 * np.finfo(np.asarray(old).dtype).eps)
        scale = np.max(np.abs(old), initial=0, where=np.isfinite(old))
        return not np.allclose(old, new, rtol=0, atol=noise * scale, equal_nan=True)
    if isinstance(old, np.ndarray):
        return not np.array_equal(old, new)
    if isinstance(old, sympy.Basic | sympy.MatrixBase):
        return bool(old != new)
    if type(old).__name__ != type(new).__name__:
        return True
    if isinstance(old, dict):
        return differ(list(old.items()), list(new.items()))
    if isinstance(old, list | tuple):
        return len(old) != len(new) or any(map(differ, old, new))
    if is_dataclass(old) and not isinstance(old, type):
        return any(differ(*(getattr(o, f.name, None) for o in (old, new))) for f in fields(old))
    if hasattr(old, "__code__"):
        return bool(old.__code__ != new.__code__)
    if isinstance(old, Exception):
        return str(old) != str(new)
    if type(old).__module__.startswith("lemmata.") and hasattr(old, "__dict__"):
        return differ(vars(old), vars(new))
    return bool(old != new)


def claims_differ(old: Claim | None, new: Claim) -> bool:
    """Whether the assumptions differ, or a side does in value."""
    if old is None or old.assumptions != new.assumptions or old.statement.op != new.statement.op:
        return True

    def are_equal(first: Term, second: Term) -> bool:
        identity = replace(old, statement=apply("eq", first, second), text=None, readings=())
        return first == second or decide(identity, Settings()).verdict in HOLDS

    if old.statement.op not in ("eq", "ne", "lt", "le", "gt", "ge"):
        return True
    return not all(map(are_equal, old.statement.args, new.statement.args))
