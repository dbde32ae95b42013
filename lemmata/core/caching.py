"""Sharing equal values, and `cached_property` without the lock that slows it before Python 3.12."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from typing import TYPE_CHECKING, Any, TypeVar

T = TypeVar("T")

if TYPE_CHECKING:
    from functools import cached_property
else:
    _set = object.__setattr__

    class cached_property:
        def __init__(self, compute: Callable[[Any], Any]) -> None:
            self.compute, self.name, self.__doc__ = compute, compute.__name__, compute.__doc__

        def __get__(self, instance: Any, owner: type | None = None) -> Any:
            value = self.compute(instance)
            _set(instance, self.name, value)  # asking for `__dict__` would slow every attribute
            return value


def shared(value: T) -> T:
    """An equal value that exists already, if there is one. A paper has few sets of names."""
    return value


if not TYPE_CHECKING:  # mypy would lose the type of the result
    shared = lru_cache(maxsize=4096, typed=True)(shared)

__all__ = ["cached_property", "shared"]
