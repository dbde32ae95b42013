"""What is called for a documented object: itself, or the method that stands for it."""

from __future__ import annotations

import inspect
import math
import re
from collections.abc import Callable
from dataclasses import replace
from inspect import Parameter, Signature
from typing import Any

from ...core.records import record
from ...crosschecks.code.signatures import parameters_of

METHODS = ("forward", "pdf", "pmf", "__call__")
_NAMED_METHODS = (
    ("sf", r"survival function"),
    ("cdf", r"cumulative distribution|\bcdf\b"),
    ("ppf", r"percent point function|quantile function"),
)


@record
class Target:
    call: Callable[..., Any]
    """It takes the arguments by name, in a dictionary."""
    parameters: tuple[Parameter, ...]
    method: str = ""

    def function(self) -> Callable[..., Any]:
        """A formula seldom uses the code's names, so no required parameter insists on its own."""
        required = [p.name for p in self.parameters if p.default is p.empty]
        optional = [p for p in self.parameters if p.default is not p.empty]

        def documented(*values: Any, **named: Any) -> Any:
            return self.call(dict(zip(required, values, strict=True)) | named)

        documented.__signature__ = Signature(  # type: ignore[attr-defined]
            [Parameter(name, Parameter.POSITIONAL_ONLY) for name in required]
            + [p.replace(kind=p.KEYWORD_ONLY) for p in optional]
        )
        return documented

    def within_its_support(self) -> Target:
        """A density of 0 then declines the point, as NaN does."""
        return replace(self, call=lambda given: self.call(given) or math.nan)

    def entry(self, index: str, length: str, is_centred: bool) -> Target:
        """For a function that returns all values of w(n): the one at `index`."""

        def call(given: dict[str, Any]) -> Any:
            rest = {name: value for name, value in given.items() if name != index}
            return self.call(rest)[given[index] + is_centred * (given[length] - 1) // 2]

        parameters = (Parameter(index, Parameter.POSITIONAL_ONLY), *self.parameters)
        return replace(self, call=call, parameters=parameters)


def target_of(value: Any, lead: str) -> Target | None:
    """`lead` is the sentence before the formula, which may say what it is the formula of."""
    names = [name for name, words in _NAMED_METHODS if re.search(words, lead, re.IGNORECASE)]
    is_density = re.search(r"density|mass|\bp[dm]f\b", lead, re.IGNORECASE)
    is_mass = re.search(r"\bmass\b|\bpmf\b", lead, re.IGNORECASE)
    names = [*names * (not is_density), *["pmf"] * bool(is_mass), *METHODS]
    if not inspect.isclass(value):
        name = next((n for n in names[:-1] if callable(getattr(value, n, None))), "")
        return _of_callable(getattr(value, name) if name else value, name)
    owned = (n for n in names if inspect.isfunction(inspect.getattr_static(value, n, None)))
    return _of_class(value, name) if (name := next(owned, "")) else None


def _caller(parameters: list[Parameter]) -> Callable[..., Any]:
    leading = [p.name for p in parameters if p.default is p.empty and p.kind != p.KEYWORD_ONLY]
    names = {p.name for p in parameters} - set(leading)

    def call(function: Callable[..., Any], given: dict[str, Any]) -> Any:
        named = {name: value for name, value in given.items() if name in names}
        return function(*(given[name] for name in leading), **named)

    return call


def _of_callable(function: Callable[..., Any], method: str) -> Target:
    parameters = parameters_of(function)
    call = _caller(parameters)
    return Target(lambda given: call(function, given), tuple(parameters), method)


def _of_class(cls: type, method: str) -> Target:
    """An instance is made for each point, from the symbols that its constructor takes."""
    own = parameters_of(getattr(cls, method))[1:]
    initial = parameters_of(cls.__init__)[1:] if inspect.isfunction(cls.__init__) else []  # type: ignore[misc]
    initial = [p for p in initial if p.name not in {other.name for other in own}]
    make, use = _caller(initial), _caller(own)

    def call(given: dict[str, Any]) -> Any:
        numbers = {n: x.item() for n, x in given.items() if getattr(x, "shape", None) == ()}
        return use(getattr(make(cls, given | numbers), method), given)

    return Target(call, (*own, *initial), method)
