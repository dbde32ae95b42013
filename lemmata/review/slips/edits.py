"""The small changes that undo the slips which authors make, both in a tree and in its text."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal

from ...core import Term, num, sym
from ...core.records import record
from ...elaborate import conventions
from ...syntax.formulas.cursor import is_enclosed
from ...syntax.formulas.printer import print_tree
from ..algebra.models import is_vague
from ..algebra.setting import APPLIED, head_of

EditKind = Literal["sign", "number", "power", "index", "symbol", "factor", "transpose"]
Path = tuple[int, ...]
_SCRIPTED = ("sub", "index", "scripted")
_BINDERS = ("sum", "prod", "bigmax", "bigmin", "integral", "limit", "ranged", "optimum", "diff")
_MOMENTS = ("expect", "variance", "covariance")
_TAKES_A_SIGN = ("exp", "div", "inner", "sum", "integral", "ranged", "expect", "pow", "bigmax")
_FINAL = ("unread", "words", "phrase", "big_o", "little_o", "elided")


@record
class Edit:
    kind: EditKind
    path: Path
    old: Term
    new: Term

    @property
    def is_plain(self) -> bool:
        """Whether it changes what is typed, and adds nothing: a sign between terms, or a number."""
        is_between = self.kind == "sign" and (self.old.op == "neg" or self.path[-1:] > (0,))
        return is_between or (self.old.op == "num" and self.kind != "sign")

    def applied(self, tree: Term) -> Term:
        return self.ancestors(tree)[-1][1]

    def ancestors(self, tree: Term) -> list[tuple[Term, Term]]:
        """The parts round the change, from the inside out, each before and after it."""
        nodes = [tree]
        for k in self.path:
            nodes.append(nodes[-1].args[k])
        found = [(self.old, self.new)]
        for node, k in zip(nodes[-2::-1], self.path[::-1], strict=True):
            found.append(
                (node, node.with_args((*node.args[:k], found[-1][1], *node.args[k + 1 :])))
            )
        return found

    def splice(self, tree: Term, text: str) -> tuple[int, int, str] | None:
        """The characters of the text that change, and what replaces them."""
        around = self.ancestors(tree)
        parent = around[1][0] if around[1:] else None
        if self.kind == "sign" and self.old.span:
            start = self.old.span[0]
            is_later = parent is not None and parent.op == "add" and self.path[-1] > 0
            if self.old.op == "neg" and (minus := text.find("-", *self.old.span)) >= 0:
                return minus, minus + 1, "+" if is_later and minus == start else ""
            if is_later and (
                plus := re.search(r"\+(?:\s|\\[,;!: ]|\\q?quad|[{&])*$", text[:start])
            ):
                return plus.start(), plus.start() + 1, "-"
        if self.old.span and (new_text := self._retyped(text[slice(*self.old.span)], parent)):
            is_script = text[: self.old.span[0]].rstrip().endswith(("^", "_")) and len(new_text) > 1
            is_braced = new_text[0] == "{" and new_text[-1] == "}"
            return *self.old.span, f"{{{new_text}}}" if is_script and not is_braced else new_text
        for k, (old, new) in enumerate(around):
            is_whole = old.op not in ("sub", "pow", "marked") or k or self.kind != "index"
            if old.span and is_whole and not (self.kind == "index" and not k):
                written = print_tree(new, (old, text))
                outer = around[k + 1][0].op if around[k + 1 :] else ""
                if (
                    _is_bracketed(old)
                    and text[old.span[0]] != "{"
                    and new.op in ("add", "neg", "mul")
                ):
                    written = rf"\left({written}\right)" if "\\left" in text else f"({written})"
                elif new.op in ("add", "neg") and outer in ("mul", "neg") and self.kind != "index":
                    written = f"({written})"
                if text[old.span[0]] == "{" or text[: old.span[0]].endswith(("^", "_", "\\frac")):
                    written = f"{{{written}}}"
                gap = " " * bool(
                    re.search(r"\\[A-Za-z]+$", written) and text[old.span[1] :][:1].isalpha()
                )
                return *old.span, written + gap
        return None

    def _retyped(self, typed: str, parent: Term | None) -> str | None:
        """The part as its author would have typed it, if only a few characters change."""
        old, new = self.old, self.new
        is_term = parent is None or parent.op == "add" or (parent.op == "neg" and old.op != "add")
        is_prefixed = new.op == "mul" and new.args[1:] == (old.args if old.op == "mul" else (old,))
        if self.kind == "factor" and is_term and is_prefixed:
            return f"{print_tree(new.args[0])} {typed}"
        if self.kind == "sign" and parent is None and old.op == "add":
            return _with_signs_turned(old, typed)
        if self.kind == "sign" and is_term and old.op != "add":
            return f"-{typed}"
        if self.kind == "power" and old.op == "pow" and new == old.args[0]:
            powers = list(re.finditer(r"\^\s*(?:\d|\{\s*-?\s*\d\s*\})", typed))
            return typed[: powers[-1].start()] + typed[powers[-1].end() :] if powers else None
        if self.kind == "power" and new.op == "pow" and new.args[0] == old:
            is_whole = old.op in ("sym", "sub", "norm", "bars", "inner", *APPLIED) or _is_bracketed(
                old
            )
            is_free = old.op not in ("sym", "sub") or "^" not in typed
            power = "^2" if new.args[1].op == "num" else "^{-1}"
            return typed + power if is_whole and is_free else None
        is_alone = parent is not None and not (
            parent.op == "sub" and parent.value[1] and parent.args[2:]
        )
        return (
            print_tree(new).replace(" ", "")
            if self.kind == "index" and is_alone and new.op != "pow" and "\\" not in typed
            else None
        )


def _with_signs_turned(total: Term, typed: str) -> str | None:
    """A sum as it is typed, with the other sign before each term."""
    bodies = [term.args[0] if term.op == "neg" else term for term in total.args]
    if not total.span or not all(body.span for body in bodies):
        return None
    spans = [[end - total.span[0] for end in body.span or ()] for body in bodies]
    signs = ["+" if term.op == "neg" else "-" for term in total.args]
    terms = [f"{sign} {typed[a:b]}" for sign, (a, b) in zip(signs, spans, strict=True)]
    return " ".join(terms).removeprefix("+ ")


def _is_bracketed(node: Term) -> bool:
    return node.op in ("add", "mul") and is_enclosed(node)


def size(tree: Term) -> int:
    return 1 + sum(map(size, tree.args))


def occurrences(tree: Term) -> Iterator[Term]:
    """Every node, as often as it is written."""
    yield tree
    for part in tree.args:
        yield from occurrences(part)


def are_confusable(letter: str, other: str) -> bool:
    """Two Greek letters, or two Latin ones of the same case and font."""
    return letter != other and _family(letter) == _family(other)


@lru_cache(maxsize=4096)
def _family(letter: str) -> str:
    plain = conventions.undecorated(letter.removesuffix("^{()}"))
    if letter in conventions.GREEK or letter.removesuffix("^{()}") in conventions.GREEK:
        return "Greek"
    return re.sub("[A-Z](?=}|$)", "A", re.sub("(?<![a-z])[a-z](?=}|$)", "a", plain))


def _sites(
    tree: Term, path: Path = (), parent: Term | None = None, is_index: bool = False
) -> Iterator[tuple[Path, Term, Term | None, bool]]:
    """Each part that holds a value, with its parent and whether it is an index."""
    yield path, tree, parent, is_index
    if tree.op in _FINAL or (tree.op in APPLIED and head_of(tree) in conventions.ORDER):
        return
    for k, part in enumerate(tree.args):
        if (tree.op in _BINDERS and k == 1) or (tree.op == "ranged" and k):
            continue
        if (tree.op in _MOMENTS and k >= (tree.value or 1) and part.op == "sym") or (
            tree.op == "marked" and k
        ):
            continue
        is_below = is_index or (tree.op in _SCRIPTED and k > 0)
        yield from _sites(part, (*path, k), tree, is_below)


def edits(tree: Term, letters: list[str]) -> Iterator[Edit]:
    """`letters` are those that may be meant where another stands."""
    for path, node, parent, is_index in _sites(tree):
        outer, place = (parent.op, path[-1]) if parent else ("", 0)
        is_head = place == 0 and outer in (*_SCRIPTED, *APPLIED)
        is_above = outer == "pow" and place == 1
        found: list[tuple[EditKind, Term]] = []
        if node.op == "sym":
            is_counter = node.value in conventions.ITERATION
            found += [
                ("symbol", sym(letter))
                for letter in letters
                if are_confusable(letter, node.value)
                and (not is_index or is_counter == (letter in conventions.ITERATION))
            ]
        is_argument = place > 0 and outer in (*_SCRIPTED, *APPLIED, "pow", "sum", "prod")
        if is_argument and is_count(node):
            found += [("index", new) for new in _shifted(node)]
        if not is_index and not is_head:
            found += _of_value(node, outer, is_above)
        if node.op == "marked" and node.value == "t" and head_of(node):
            found += [("index", Term("pow", (node.args[0], new))) for new in _shifted(node.args[1])]
        yield from (Edit(kind, path, node, new) for kind, new in found)


def is_count(node: Term) -> bool:
    parts = node.args if node.op == "add" else (node,)
    return any(part.op == "sym" and part.value in conventions.ITERATION for part in parts)


def _shifted(node: Term) -> list[Term]:
    parts = node.args if node.op == "add" else (node,)
    last = parts[-1].args[0] if parts[-1].op == "neg" else parts[-1]
    offset = last.value * (-1 if parts[-1].op == "neg" else 1) if last.op == "num" else 0
    rest = parts[:-1] if last.op == "num" else parts
    found = []
    for new in dict.fromkeys((offset + 1, offset - 1, -offset)):
        whole = (*rest, *([num(new) if new > 0 else -num(-new)] if new else []))
        found += [Term("add", whole) if whole[1:] else whole[0]] if new != offset else []
    return found


def _of_value(node: Term, outer: str, is_above: bool) -> Iterator[tuple[EditKind, Term]]:
    is_term = outer in ("", "add", "neg") and node.op != "neg"
    if is_vague(node.args[0] if node.op == "neg" else node):
        return
    if node.op == "neg":
        yield "sign", node.args[0]
    elif outer in ("", "add", *_TAKES_A_SIGN) and (outer != "pow" or is_above) and outer != "div":
        yield "sign", -node
    if node.op == "num" and node.value:
        values = (node.value * 2, node.value / 2, node.value + 1, node.value - 1)
        for value in dict.fromkeys(values if node.value % 1 == 0 else values[:2]):
            if value > 0 and (value % 1 == 0 or node.value % 1) and not (is_above and value == 1):
                yield "power" if is_above else "number", num(value)
    elif (is_term or outer == "exp") and node.op != "add":
        factors = node.args if node.op == "mul" else (node,)
        if factors[0].op != "num":
            yield "factor", Term("mul", (num(2), *factors))
            yield "factor", Term("mul", (Term("div", (num(1), num(2))), *factors))
    if node.op == "gradient":
        yield "power", Term("gradient", node.args, 3 - node.value if node.value in (1, 2) else 1)
    if (node.op == "pow" and node.args[1].op in ("num", "neg")) or node.op == "sqrt":
        yield "power", node.args[0]
    elif not is_above and _takes_a_power(node, outer):
        yield "power", Term("pow", (node, num(2)))
        if outer in ("mul", "add", "neg", "") or node.op != "sym":
            yield "power", Term("pow", (node, -num(1)))


def _takes_a_power(node: Term, outer: str) -> bool:
    is_whole = node.op not in ("add", "mul") or outer == "mul" or _is_bracketed(node)
    return is_whole and node.op not in ("num", "neg", "given", "tuple")
