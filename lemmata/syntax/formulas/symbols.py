"""What a name begins: an indicator, an operator, an increment, or a symbol."""

from __future__ import annotations

import re
from functools import lru_cache

from ...core import Term
from ..names import LETTERS
from . import derivatives, operators
from .applications import ONES, Scripted, plain_name
from .grammar import Grammar
from .numerals import indicator
from .tokens import NAME, upright, word_of

_INDICATORS = (*ONES, r"\mathbb{I}", r"\mathbf{I}", "I", r"\chi", upright("I"))


def symbol(p: Grammar) -> Term:
    token = p.take()
    name, start, letters = token.text, token.start, p.reading.letters
    if name in _INDICATORS and (found := indicator(p, start)):
        return found
    if len(name) > 1 or name in "EPVDHN":
        p.reading.consulted |= name[1:] not in LETTERS
        key = name + "_" * (p.next.text == "_")
        if key == "D_" and key not in letters.assumed and derivatives.at_euler_operator(p):
            p.move_to(p.position - 1)
            return derivatives.gradient(p)
        if key not in letters.functions and (found := operators.operator(p, token)):
            return found
        if name == r"\delta" and _is_variation(p):
            name += " " + p.take().text
        if _is_prefix_operator(p, name):
            p.admit("prefix", f"{name} is an operator here, and is not supported", token[1:3])
            return p.node("prefix", (p.primary(),), start, name)
        if name == r"\Delta" and p.next.kind == NAME and not word_of(p.next.text):
            p.reading.consulted = True
            name += "" if name in letters.values else " " + p.take().text
    if name == upright("d") and p.wants("prefix") and p.starts_factor():
        return p.node("prefix", (p.factor(),), start, name)
    if p.next.text not in ("_", "^", "'", "(", "["):
        return plain_name(p, name, start)
    return Scripted(p, name, start).term()


def _is_prefix_operator(p: Grammar, name: str) -> bool:
    r"""`\Delta(x + y)` beside `\Delta x`, and the Laplacian `\Delta f(x)` of a known function."""
    letters = p.reading.letters
    if name != r"\Delta" or name in letters.values or name in letters.functions:
        return False
    p.reading.consulted = True
    if p.next.text in ("(", "["):
        return bool(re.search(r"(\\Delta|Δ)\s*(?!\\left|\\big)[A-Za-z\\]", p.text))
    key = p.next.text + "_" * (p.peek(1).text == "_")
    is_operator = key.startswith(r"\mathbb") or word_of(p.next.text) in ("Var", "Cov", "Pr")
    return is_operator or key in letters.functions or key in letters.applied - letters.values


def _is_variation(p: Grammar) -> bool:
    r"""`\delta x^2` is the square of one symbol, or a product."""
    if p.next.kind != NAME or p.next.gap or r"\delta" in p.reading.letters.assumed:
        return False
    if not _is_delta_a_prefix(p.text):
        return False
    return p.reading.other_way(r"\delta x^2 may be (\delta x)^2 or \delta (x^2): add brackets")


@lru_cache(maxsize=8)
def _is_delta_a_prefix(text: str) -> bool:
    """Whether a letter always follows it, and once with a power."""
    after = re.findall(r"\\delta(?![A-Za-z])\s*(\\?[A-Za-z]*)(\^?)", text)
    return all(letter for letter, _ in after) and any(power for _, power in after)
