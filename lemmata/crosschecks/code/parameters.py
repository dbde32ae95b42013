"""Which parameter of the function is which symbol of the formula."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from inspect import Parameter, isroutine
from math import isfinite
from types import ModuleType
from typing import Any

from ...core import Term, UsageError, apply, num, rewrite, sym
from ...syntax.names import symbol_name
from .naming import bare, letters

_SUBSCRIPTED = re.compile(r"(.+)_\{([^{}]+)\}")
_MOMENT = re.compile(r"_(?:prev|old|t|tm1)$")
_MOST_UNORDERED = 4


def _spellings(parameter: Parameter) -> set[str]:
    return {bare(parameter.name), bare(symbol_name(parameter.name))}


def settle_subscripts(term: Term, parameters: list[Parameter], indices: list[str]) -> Term:
    r"""The parameters tell a label from an index: `\mu_q` for `mu_q`, but entry i of `x`."""
    wanted = {spelling for parameter in parameters for spelling in _spellings(parameter)}

    def rule(node: Term) -> Term:
        if node.op == "sym" and (found := _SUBSCRIPTED.fullmatch(node.value)):
            base, label = found.groups()
            picks_entry = bare(base) in wanted and bare(node.value) not in wanted
            if picks_entry and bare(label).isdigit():
                return apply("index", sym(base), *map(int, label.split(",")))
            is_lettered = letters(label) and not re.search(r"[^A-Za-z\\, ]", label)
            if picks_entry and is_lettered and set(letters(label)) <= set(indices):
                return apply("index", sym(base), *map(sym, letters(label)))
        if node.op != "index" or any(part.op not in ("sym", "num") for part in node.args):
            return node
        base, *subscripts = (str(part.value) for part in node.args)
        name = f"{base}_{{{' '.join(subscripts)}}}"
        return sym(name) if bare(name) in wanted and bare(base) not in wanted else node

    return rewrite(term, rule)


def match(parameters: list[Parameter], symbols: Iterable[str]) -> dict[str, str]:
    """The symbol of each parameter that has one."""
    symbols = sorted(symbols)
    matched = {p.name: symbol_name(p.name) for p in parameters if symbol_name(p.name) in symbols}
    for parameter in parameters:
        alike = [s for s in symbols if bare(s) in _spellings(parameter)]
        alike = [s for s in alike if s not in matched.values()]
        if parameter.name not in matched and len(alike) == 1:
            matched[parameter.name] = alike[0]
    for parameter in parameters:  # in a step, h_prev and x_t are h and x
        timeless = symbol_name(_MOMENT.sub("", parameter.name))
        if parameter.name not in matched and timeless in set(symbols) - set(matched.values()):
            matched[parameter.name] = timeless
    return matched


def attributes(function: Callable[..., Any], symbols: Iterable[str]) -> dict[str, Term]:
    """The numbers that a callable object, or the object of a method, holds for these symbols."""
    owner = getattr(function, "__self__", None) if isroutine(function) else function
    if isinstance(owner, ModuleType):  # the "self" of a built-in
        return {}
    numbers = {
        name: value
        for name, value in getattr(owner, "__dict__", {}).items()
        if isinstance(value, int | float) and not isinstance(value, bool) and isfinite(value)
    }
    names = [Parameter(name, Parameter.KEYWORD_ONLY) for name in numbers if name.isidentifier()]
    return {symbol: num(Fraction(numbers[n])) for n, symbol in match(names, symbols).items()}


def complete(
    parameters: list[Parameter],
    matched: dict[str, str],
    needed: Sequence[str],
    arguments: Sequence[str],
    is_plain_function: bool,
) -> tuple[dict[str, str], list[str]]:
    """The match in the order of the signature, and the parameters whose order is still open.

    What the names leave over is paired up if there is one of each, if the left side lists its
    `arguments`, or if the names are not the author's to choose, as with a ufunc or a method.
    """
    missing = [symbol for symbol in dict.fromkeys(needed) if symbol not in matched.values()]
    spare = [p for p in parameters if p.default is p.empty and p.name not in matched]
    names, unordered = [p.name for p in spare], []
    listed = [
        s for argument in dict.fromkeys(arguments) for s in missing if bare(s) == bare(argument)
    ]
    is_nameless = not is_plain_function or all(p.kind == p.POSITIONAL_ONLY for p in spare)
    is_nameless &= len(spare) <= _MOST_UNORDERED
    is_listed = sorted(listed) == sorted(missing)
    if len(missing) != len(spare) or not (len(spare) < 2 or is_listed or is_nameless):
        problems = [f"the function has no parameter for {', '.join(sorted(missing))}"] * bool(
            missing
        )
        problems += [f"the formula has no symbol for {', '.join(names)}"] * bool(spare)
        raise UsageError(
            f"{', and '.join(problems)}: they are matched by name, and a lambda can rename them"
        )
    if len(spare) > 1 and not is_listed:
        unordered = names
    matched = matched | dict(zip(names, listed if is_listed else missing, strict=True))
    return {p.name: matched[p.name] for p in parameters if p.name in matched}, unordered
