"""Which parameter of the function is which symbol of the formula."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from inspect import Parameter, signature
from typing import Any

from ...core import Term, UsageError, apply, rewrite, sym
from ...syntax.names import symbol_name
from .naming import letters

_FONTS = re.compile(r"\\(?:math[a-z]+|boldsymbol|bm|vec|text|operatorname|var(?=[a-z]))|[\\{}_, ]")
_ABBREVIATIONS = {"eps": "epsilon", "lam": "lambda", "lmbda": "lambda", "lambd": "lambda"}
_SUBSCRIPTED = re.compile(r"(.+)_\{([^{}]+)\}")
_VARIADIC = (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)


def parameters_of(function: Callable[..., Any]) -> list[Parameter]:
    unnamed = [Parameter("x", Parameter.POSITIONAL_ONLY)]
    try:
        listed = list(signature(function).parameters.values())
    except (TypeError, ValueError):  # a built-in, of which only one argument can be assumed
        return unnamed
    return [p for p in listed if p.kind not in _VARIADIC] or (unnamed if listed else [])


def _bare(symbol: str) -> str:
    r"""`\mathbf{x}_0`, `x_0` and `x0` are all `x0`."""
    bare = _FONTS.sub("", symbol)
    return _ABBREVIATIONS.get(bare, bare)


def _spellings(parameter: Parameter) -> set[str]:
    return {_bare(parameter.name), _bare(symbol_name(parameter.name))}


def settle_subscripts(term: Term, parameters: list[Parameter], indices: list[str]) -> Term:
    r"""The parameters tell a label from an index: `\mu_q` for `mu_q`, but entry i of `x`."""
    wanted = {spelling for parameter in parameters for spelling in _spellings(parameter)}

    def rule(node: Term) -> Term:
        if node.op == "sym" and (found := _SUBSCRIPTED.fullmatch(node.value)):
            base, label = found.groups()
            picks_entry = _bare(base) in wanted and _bare(node.value) not in wanted
            if picks_entry and _bare(label).isdigit():
                return apply("index", sym(base), *map(int, label.split(",")))
            is_lettered = letters(label) and not re.search(r"[^A-Za-z\\, ]", label)
            if picks_entry and is_lettered and set(letters(label)) <= set(indices):
                return apply("index", sym(base), *map(sym, letters(label)))
        if node.op != "index" or any(part.op not in ("sym", "num") for part in node.args):
            return node
        base, *subscripts = (str(part.value) for part in node.args)
        name = f"{base}_{{{' '.join(subscripts)}}}"
        return sym(name) if _bare(name) in wanted and _bare(base) not in wanted else node

    return rewrite(term, rule)


def match(parameters: list[Parameter], symbols: Iterable[str]) -> dict[str, str]:
    """The symbol of each parameter that has one."""
    symbols = sorted(symbols)
    matched = {p.name: symbol_name(p.name) for p in parameters if symbol_name(p.name) in symbols}
    for parameter in parameters:
        alike = [s for s in symbols if _bare(s) in _spellings(parameter)]
        alike = [s for s in alike if s not in matched.values()]
        if parameter.name not in matched and len(alike) == 1:
            matched[parameter.name] = alike[0]
    return matched


def complete(
    parameters: list[Parameter], matched: dict[str, str], needed: set[str]
) -> dict[str, str]:
    """The match in the order of the signature, if it leaves no symbol or parameter over."""
    missing = sorted(needed - set(matched.values()))
    spare = [p.name for p in parameters if p.default is p.empty and p.name not in matched]
    if not matched and len(missing) == len(spare) == 1:
        return {spare[0]: missing[0]}
    problems = [f"the function has no parameter for {', '.join(missing)}"] if missing else []
    problems += [f"the formula has no symbol for {', '.join(spare)}"] if spare else []
    if problems:
        raise UsageError(
            f"{', and '.join(problems)}: they are matched by name, and a lambda can rename them"
        )
    return {p.name: matched[p.name] for p in parameters if p.name in matched}
