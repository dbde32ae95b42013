"""The documented objects of a module."""

from __future__ import annotations

import inspect
import os
import pkgutil
import re
import sys
from collections import Counter
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

from ...core import Check, Header, Place, Result, UsageError
from ...crosschecks.authored import describe_error
from ...crosschecks.code.loading import module_in
from ...syntax.documents.directives import ASSERTING, docstring_lines, written_directives
from .check import DocstringCheck
from .plain import plain_formulas
from .targets import METHODS

_MARKED = re.compile(r"\.\. +math ?::|:math:`[^`]*=|audit\s*:")
_ASSERTED = re.compile(r"(?m)^\s*(?:\.\.)?\s*audit\s*:\s*(claim|erratum)")


def docstring_items(name: str) -> list[Check | Result]:
    """`name` is a module, a file, or the dotted name of one object. The module is imported."""
    root, dotted = _imported(name)
    found = _documented(root, dotted, set()) if isinstance(root, ModuleType) else [(dotted, root)]
    items: list[Check | Result] = []
    for own, value in found:
        text = _docstring(value)
        if _MARKED.search(text) or plain_formulas(text, own):
            place = _place(value, root, text)
            expected = "holds" if _ASSERTED.search(text) else None
            items.append(DocstringCheck(Header(own, place.file, place.line, expected), value, text))  # type: ignore[arg-type]
    items += _unreached(root, items) if isinstance(root, ModuleType) else ()
    if not items:
        raise UsageError(f"no docstring in {name} has a formula")
    return items


def _unreached(module: ModuleType, items: list[Check | Result]) -> Iterator[Result]:
    """Counts the assertions in each file's docstrings against those that are checked."""
    folders = map(Path, getattr(module, "__path__", ()))
    files = {module.__file__ or "", *(str(f) for folder in folders for f in folder.rglob("*.py"))}
    checked = Counter[str]()
    for item in (item for item in items if isinstance(item, DocstringCheck)):
        checked[item.header.file] += len(_assertions(item.docstring))
    for file in sorted(files):
        lines = _assertions(source := _source(file))
        docstrings = docstring_lines(source) if lines else []
        lines = [line for line in lines if any(line in own for own in docstrings)]
        if len(lines) > checked[file]:
            reason = (
                f"its docstrings assert {len(lines)} formulas, and {checked[file]} are checked: "
                "only those of public functions and classes that the module imports are"
            )
            header = Header(f"{module.__name__}.{Path(file).stem}:unread", file, lines[-1])
            yield Result(header, "open", "code", reason=reason)


def _assertions(text: str) -> list[int]:
    return [w.line for w in written_directives(text) if w.name in ASSERTING and not w.is_quoted]


def _imported(name: str) -> tuple[Any, str]:
    if os.getcwd() not in sys.path:
        sys.path.append(os.getcwd())
    try:
        if not name.endswith(".py"):
            return pkgutil.resolve_name(name), name
        module = module_in(Path(name).resolve())
    except (Exception, SystemExit) as error:
        raise UsageError(f"cannot import {name}: {describe_error(error)}") from error
    return module, Path(name).stem if module.__name__.startswith("_") else module.__name__


def _documented(module: ModuleType, name: str, seen: set[int]) -> Iterator[tuple[str, Any]]:
    """What `__all__` lists; without it, what the module and its imported submodules define."""
    listed = getattr(module, "__all__", None)
    names = listed or [own for own in vars(module) if not own.startswith("_")]
    # Submodules come last, so that an object goes by its shortest name.
    for own in sorted(names, key=lambda own: inspect.ismodule(getattr(module, own, None))):
        value = getattr(module, own, None)
        home = value.__name__ if inspect.ismodule(value) else getattr(value, "__module__", None)
        is_foreign = not f"{home or module.__name__}.".startswith(f"{module.__name__}.")
        if id(value) in seen or (is_foreign and not listed):
            continue
        seen.add(id(value))
        if not inspect.ismodule(value):
            yield f"{name}.{own}", value
            yield from _static_methods(f"{name}.{own}", value)
        elif not listed:
            yield from _documented(value, f"{name}.{own}", seen)


def _static_methods(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    for own, member in vars(value).items() if inspect.isclass(value) else ():
        if isinstance(member, staticmethod | classmethod) and not own.startswith("_"):
            yield f"{name}.{own}", getattr(value, own)


def _docstring(value: Any) -> str:
    """That of a class is followed by those of the methods that stand for it."""
    if not callable(value):
        return ""
    methods = [vars(value).get(name) for name in METHODS] if inspect.isclass(value) else []
    texts = [getattr(owner, "__doc__", None) for owner in (value, *filter(None, methods))]
    return "\n\n".join(inspect.cleandoc(text) for text in texts if isinstance(text, str))


@cache
def _source(file: str) -> str:
    return Path(file).read_text("utf-8", errors="replace") if file.endswith(".py") else ""


def _place(value: Any, root: Any, docstring: str) -> Place:
    """Where the docstring starts; for compiled code, the top of the module."""
    owner = inspect.unwrap(value) if inspect.isroutine(value) else value
    owner = owner if inspect.isroutine(owner) or inspect.isclass(owner) else type(owner)
    module = sys.modules.get(getattr(owner, "__module__", None) or "")
    file = getattr(module, "__file__", None) or ""
    definition = re.search(
        rf"(?m)^[ \t]*(?:def|class) +{re.escape(owner.__name__)}\b", _source(file)
    )
    if not definition:
        return Place(getattr(root, "__file__", None) or file, 1)
    start = _source(file).find(docstring.partition("\n")[0], definition.start())
    return Place(file, _source(file).count("\n", 0, max(start, definition.start())) + 1)
