"""Values as JSON, and back. Only data is ever built, so an entry of the cache cannot run code."""

from __future__ import annotations

import json
import re
from collections import Counter, UserList, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import fields, is_dataclass
from fractions import Fraction
from functools import cache
from importlib import import_module
from itertools import chain
from types import ModuleType
from typing import Any

from ...core import Term

Code = Any
"""An atom, or a list of a tag and further codes."""
ATOMS = frozenset({type(None), bool, int, float})
_ENGINE = re.compile(
    r"lemmata\.(?:core|kernel|theories|syntax|elaborate|search|provers|explain|review)(?:\.\w+)*"
)
to_json = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


class Unrecordable(BaseException):
    """The work cannot be logged, so it is done without the cache. No `except Exception` of the
    engine may swallow that."""


def _members(values: Iterable[Any]) -> list[Any]:
    found = list(values)
    return sorted(found) if all(type(member) is str for member in found) else found


def _entries(table: dict[Any, Any]) -> list[Any]:
    return list(chain.from_iterable(table.items()))


def _table(entries: Sequence[Any]) -> dict[Any, Any]:
    return dict(zip(entries[::2], entries[1::2], strict=True))


_FACTORIES: dict[str, Any] = {"list": list, "set": set, "dict": dict}


def _with_default(table: defaultdict[Any, Any]) -> list[Any]:
    if table.default_factory not in _FACTORIES.values():
        raise Unrecordable("a table with a default of its own")
    return [getattr(table.default_factory, "__name__", ""), *_entries(table)]


_FORMS: dict[type, tuple[Callable[[Any], Sequence[Any]], Callable[[Sequence[Any]], Any]]] = {
    tuple: (tuple, tuple),
    list: (list, list),
    set: (_members, set),
    frozenset: (_members, frozenset),
    dict: (_entries, _table),
    Counter: (_entries, lambda parts: Counter(_table(parts))),
    defaultdict: (_with_default, lambda p: defaultdict(_FACTORIES[p[0]], _table(p[1:]))),
    range: (lambda r: (r.start, r.stop, r.step), lambda parts: range(*parts)),
    Fraction: (Fraction.as_integer_ratio, lambda parts: Fraction(*map(int, parts))),
    Term: (lambda t: (t.op, t.args, t.value, t.span), lambda parts: Term(*parts)),
}
"""For each type: how to take a value apart, and how to put it together."""
_BY_TAG = {kind.__name__: kind for kind in _FORMS}
CHANGEABLE = frozenset({list, set, dict, Counter, defaultdict})


@cache
def fields_of(kind: Any) -> tuple[str, ...] | None:
    """Of one of the engine's dataclasses or named tuples."""
    if not _ENGINE.fullmatch(kind.__module__):
        return None
    if issubclass(kind, tuple):
        return getattr(kind, "_fields", None)
    return tuple(field.name for field in fields(kind)) if is_dataclass(kind) else None


@cache
def is_part(kind: Any) -> bool:
    """Whether its instances are parts of a document: objects with an identity, which may change."""
    is_own = all(_ENGINE.fullmatch(base.__module__) for base in kind.__mro__[:-1])
    is_frozen = kind.__setattr__ is not object.__setattr__
    return kind is UserList or (is_own and not (is_frozen or kind in _FORMS or kind is object))


@cache
def tag_of(kind: type) -> str:
    return kind.__name__ if kind in _FORMS else f"{kind.__module__}:{kind.__qualname__}"


def taken_apart(value: Any) -> Sequence[Any]:
    kind: Any = type(value)
    if kind in _FORMS:
        return _FORMS[kind][0](value)
    if (names := fields_of(kind)) is None:
        raise Unrecordable(f"a value of type {kind.__qualname__}")
    return [getattr(value, name) for name in names]


def class_of(tag: str) -> Any:
    """Raises `ValueError` if the tag names no data."""
    if tag in _BY_TAG:
        return _BY_TAG[tag]
    module, _, name = tag.partition(":")
    kind: Any = vars(engine_module(module)).get(name)
    if not isinstance(kind, type) or fields_of(kind) is None:
        raise ValueError(f"{tag} is no record")
    return kind


@cache
def builder(tag: str) -> Callable[[Sequence[Any]], Any]:
    """It calls no constructor of a record."""
    kind = class_of(tag)
    if kind in _FORMS:
        return _FORMS[kind][1]
    if issubclass(kind, tuple):
        return lambda parts: tuple.__new__(kind, parts)
    return lambda parts: fill(object.__new__(kind), parts)


def fill(record: Any, parts: Sequence[Any]) -> Any:
    for name, part in zip(fields_of(record.__class__) or (), parts, strict=True):
        object.__setattr__(record, name, part)
    return record


def encoded(value: Any, seen: dict[int, int]) -> Code:
    """Of plain data, which is copied whole. What occurs twice is one object in the copy too."""
    kind: Any = type(value)
    if kind is str or kind in ATOMS:
        return value
    if id(value) in seen:
        return ["#", seen[id(value)]]
    code = [tag_of(kind), *(encoded(part, seen) for part in taken_apart(value))]
    seen[id(value)] = len(seen)
    return code


def decoded(code: list[Code], seen: list[Any]) -> Any:
    if code[0] == "#":
        return seen[code[1]]
    parts = [decoded(part, seen) if type(part) is list else part for part in code[1:]]
    seen.append(value := builder(code[0])(parts))
    return value


def engine_module(name: str) -> ModuleType:
    if not _ENGINE.fullmatch(name):
        raise ValueError(f"{name} is no part of the engine")
    return import_module(name)
