"""`functools.cached_property` without the lock that makes it slow before Python 3.12."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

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


__all__ = ["cached_property"]
