"""A density's variables, before and after its bar."""

from __future__ import annotations

import re
from collections.abc import Sequence

from ...core import Term, sym
from .._wording import called, name_of, require
from .independence import Names


def groups(call: Term) -> dict[str, list[Term]]:
    """The arguments before any separator (""), after the bar and after the semicolon."""
    found: dict[str, list[Term]] = {"": [], "|": [], ";": []}
    separators = call.value if call.op == "application" else (",",) * len(call.args)
    current = ""
    for separator, argument in zip(("", *separators), call.args[1:], strict=False):
        current = current if separator == "," else separator
        require(current in found)
        found[current] += argument.args if argument.op == "tuple" else [argument]
    return found


def density(head: Term, before: Sequence[Term], after: Sequence[Term] = ()) -> Term:
    if not after:
        return called(head, *before)
    separators = (*[","] * (len(before) - 1), "|", *[","] * (len(after) - 1))
    return Term("application", (head, *before, *after), separators)


def names_of(parts: Sequence[Term]) -> Names:
    """A random variable and its value share a name, the small letter."""
    flat = [a for part in parts for a in (part.args if part.op == "tuple" else (part,))]
    require(all(map(name_of, flat)))
    return frozenset(re.sub("^[A-Z]", lambda m: m[0].lower(), name_of(a) or "") for a in flat)


def symbols(names: Names) -> list[Term]:
    return [sym(name) for name in sorted(names)]
