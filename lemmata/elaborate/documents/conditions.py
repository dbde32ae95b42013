"""What kind of thing a condition says, and of which names, read off its syntax tree."""

from __future__ import annotations

from functools import lru_cache
from typing import Literal, NamedTuple

from ...core import Term
from ...core.recall import stored
from ...syntax.formulas.trees import parse, parse_conditions
from ..inference.names import label_of

Kind = Literal["declaration", "law", "member", "bound"]
"""A shape or a signature; a law; membership of any other set; a comparison of plain things."""

_SPACES = ("reals", "complexes", "integers", "naturals")
_ORDERS = ("lt", "le", "gt", "ge", "ne", "succ", "succeq")


class Said(NamedTuple):
    kind: Kind
    names: tuple[str, ...]


def name_of(tree: Term) -> str | None:
    """One spelling for a name without its letter indices, so that `x_i` and `{x}_{j}` agree."""
    if tree.op == "sub" and tree.args[0].op == "sym" and any(k.free for k in tree.args[1:]):
        return f"{tree.args[0].value}_"
    return label_of(tree)


@lru_cache(maxsize=1024)
@stored
def operation_of(text: str) -> str:
    """The outermost one of its syntax tree."""
    return parse(text).tree.op


def head_of(tree: Term) -> str | None:
    """The name of a symbol or of an applied function."""
    return name_of(tree.args[0] if tree.op in ("apply", "application") else tree)


@stored
def named(text: str) -> str | None:
    return head_of(parse(text).tree)


@stored
def each_said(text: str) -> list[Said | None]:
    """For each condition of a list; None for one that is of no such kind."""
    return list(map(said_by, parse_conditions(text)))


@lru_cache(maxsize=4096)
@stored
def said(text: str) -> Said | None:
    r"""What `x, y \in S` or `0 < p < 1` says as a whole."""
    parts = each_said(text)
    found = [part for part in parts if part]
    if not found or len(found) < len(parts):
        return None
    names = dict.fromkeys(name for part in found for name in part.names)
    return Said(found[0].kind, tuple(sorted(names)))


def said_by(tree: Term) -> Said | None:
    if tree.op in _ORDERS and all(map(_is_plain, tree.args)):
        names = tuple(name for side in tree.args for name in _names_in(side))
        return Said("bound", names) if names else None
    if not tree.args:
        return None
    is_shape = tree.op == "in" and tree.args[1].op in _SPACES
    if is_shape or tree.op == "function" or (tree.op, tree.value) == ("relation", ":"):
        return Said("declaration", (name,)) if (name := head_of(tree.args[0])) else None
    if (
        tree.op == "sim"
        and tree.args[0].op in ("given", "matrix")
        and tree.args[1].value == "normal"
    ):
        drawn = tree.args[0].args[: 1 if tree.args[0].op == "given" else None]
        names = tuple(filter(None, map(name_of, drawn)))
        return Said("law", names) if len(names) == len(drawn) else None
    if tree.op in ("in", "sim") and (name := name_of(tree.args[0])):
        return Said("law" if tree.op == "sim" else "member", (name,))
    return None


def _is_plain(tree: Term) -> bool:
    """A name or a number, perhaps negated, shifted or between bars."""
    if tree.op in ("neg", "bars"):
        return _is_plain(tree.args[0])
    if tree.op == "add":
        return len(tree.args) == 2 and _is_plain(tree.args[0]) and not tree.args[1].free
    return name_of(tree) is not None or not (tree.free or tree.has("unread"))


def _names_in(tree: Term) -> list[str]:
    name = name_of(tree)
    return [name] if name else [found for part in tree.args for found in _names_in(part)]
