"""`@record` is `@dataclass(frozen=True, slots=True)`, but quick to define and to pickle.

`dataclass` compiles six methods for every class, which took a third of a cold `lemmata check`.
Records share their methods, except `__init__`, which is compiled when it is first needed.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import MISSING, Field, FrozenInstanceError, dataclass, field, fields
from operator import attrgetter
from typing import Any, TypeVar, dataclass_transform

T = TypeVar("T")


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def record(plain: type[T]) -> type[T]:
    plain.__doc__ = plain.__doc__ or plain.__name__  # or `dataclass` would work out a signature
    cls: Any = dataclass(init=False, repr=False, eq=False, slots=True)(plain)
    own = fields(cls)
    if any(f.kw_only or not f.init for f in own):
        raise TypeError(f"every field of the record {cls.__name__} must be a plain argument")
    values = _getter(own)
    compared = _getter(f for f in own if f.compare)
    hashed = _getter(f for f in own if (f.compare if f.hash is None else f.hash))

    def equals(self: Any, other: Any) -> Any:
        return compared(self) == compared(other) if other.__class__ is cls else NotImplemented

    methods = {
        "__init__": _LateInit(),
        "__eq__": equals,
        "__hash__": lambda self: hash(hashed(self)),
        "__reduce__": lambda self: (cls, values(self)),
        "__repr__": _shown,
        "__setattr__": _refuse,
        "__delattr__": _refuse,
    }
    for name, method in methods.items():
        if vars(cls).get(name) is None:
            setattr(cls, name, method)
    return cls  # type: ignore[no-any-return]


def _getter(chosen: Iterable[Field[Any]]) -> Callable[[Any], tuple[Any, ...]]:
    names = [f.name for f in chosen]
    if len(names) > 1:
        return attrgetter(*names)
    return lambda self: tuple([getattr(self, name) for name in names])


def _shown(self: Any) -> str:
    parts = (f"{f.name}={getattr(self, f.name)!r}" for f in fields(self) if f.repr)
    return f"{type(self).__qualname__}({', '.join(parts)})"


def _refuse(self: Any, name: str, *_: Any) -> None:
    raise FrozenInstanceError(f"cannot change the field {name!r}")


class _LateInit:
    def __get__(self, instance: Any, cls: Any) -> Any:
        scope: dict[str, Any] = {"_missing": MISSING}
        parameters, lines = ["self"], []
        for f in fields(cls):
            name = value = f.name
            scope[f"_set_{name}"] = getattr(cls, name).__set__
            scope[f"_default_{name}"], scope[f"_make_{name}"] = f.default, f.default_factory
            if f.default_factory is not MISSING:
                value = f"_make_{name}() if {name} is _missing else {name}"
            is_needed = f.default is f.default_factory is MISSING
            parameters.append(name if is_needed else f"{name}=_default_{name}")
            lines.append(f"_set_{name}(self, {value})")
        lines.append("self.__post_init__()" if hasattr(cls, "__post_init__") else "pass")
        exec(f"def __init__({', '.join(parameters)}): {'; '.join(lines)}", scope)
        cls.__init__ = init = scope["__init__"]
        init.__qualname__ = f"{cls.__qualname__}.__init__"
        return init.__get__(instance, cls)
