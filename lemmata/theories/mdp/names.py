"""What a decorated letter in an MDP is made of."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NamedTuple

from ...core import Term

_STARRED = re.compile(r"(.*?)[\^_]\{\*\}")
_STEM = re.compile(r"(?:\\[A-Za-z]+\{)*(\\?[A-Za-z]+)")
_CHANCES = (r"\mathbb{P}", r"\mathrm{Pr}", "P")
TRANSPOSES = (r"\top", "T")


def stem(name: str) -> str:
    """The letter under its font, accent and scripts."""
    found = _STEM.match(name)
    return found[1] if found else name


def label(term: Term) -> str | None:
    """Of a symbol, with its subscript."""
    if term.op == "sub" and (base := label(term.args[0])):
        return f"{base}_{{{term.value[0]}}}"
    return term.value if term.op == "sym" else None


class Name(NamedTuple):
    letter: str
    """With every script but those below."""
    scripts: tuple[Term, ...] = ()
    """The policy and the first distribution in it."""
    is_optimal: bool = False

    @property
    def key(self) -> tuple[str, int, bool]:
        return self.letter, len(self.scripts), self.is_optimal


def name_of(term: Term, is_script: Callable[[Term], bool]) -> Name | None:
    if term.op == "sym":
        starred = _STARRED.fullmatch(term.value)
        return Name(starred[1], (), True) if starred else Name(term.value)
    if term.op not in ("sub", "pow") or not (inner := name_of(term.args[0], is_script)):
        return None
    if all(map(is_script, term.args[1:])):
        scripts = (*inner.scripts, *term.args[1:])
        return inner._replace(scripts=tuple(sorted(scripts, key=lambda s: not is_policy(s))))
    return (
        inner._replace(letter=f"{inner.letter}_{{{term.value[0]}}}") if term.op == "sub" else None
    )


def is_policy(term: Term) -> bool:
    return stem(label(term) or "") == r"\pi"


def as_call(node: Term) -> Term:
    r"""`r(s, a)`, where the parser took r for a factor, and the reach of `\nabla \log \pi Q`."""
    if (
        node.op in ("log", "diff")
        and node.args[0].op == "mul"
        and (first := node.args[0].args[0]).span
    ):
        product = node.args[0]
        is_open = product.span and product.span[0] == first.span[0]
        if is_open and (first.op == "log" or is_policy((call(first) or (first,))[0])):
            span = node.span and (node.span[0], first.span[1])
            own = Term(node.op, (first, *node.args[1:]), node.value, span)
            return Term("mul", (own, *product.args[1:]), None, node.span)
    head = node.args[0] if node.op == "application" else node
    if (
        head.op == "pow"
        and head.args[0].value in _CHANCES
        and node.args[1:]
        and node.args[1].op == "eq"
    ):
        cut = node.value.index("|") + 2 if "|" in node.value else len(node.args)
        event = Term("indicator", (Term("and", node.args[1:cut]),))
        return Term(
            "expect", (Term("given", (event, *node.args[cut:])), head.args[1]), 1, node.span
        )
    factors: list[Term] = []
    for factor in node.args if node.op == "mul" else ():
        if factor.op == "tuple" and factors:
            head = factors.pop()
            span = head.span and factor.span and (head.span[0], factor.span[1])
            factor = Term("application", (head, *factor.args), (",",) * len(factor.args[1:]), span)
        factors.append(factor)
    if len(factors) in (0, len(node.args)):
        return node
    return Term("mul", tuple(factors), None, node.span) if factors[1:] else factors[0]


def call(term: Term) -> tuple[Term, tuple[Term, ...]] | None:
    """The head and the arguments. What stands after a bar comes first, as it does in time."""
    if term.op not in ("apply", "application") and not (term.op == "index" and term.value):
        return None
    head, *arguments = term.args
    marks = term.value.split()[1::2] if term.op == "index" else term.value
    cut = marks.index("|") + 1 if "|" in marks else 0
    letters = [stem(label(a) or "") for a in arguments]
    cut = cut or letters in (["a", "s"], ["s", "s", "a"])  # the parser may have dropped the bar
    return head, (*arguments[cut:], *arguments[:cut])
