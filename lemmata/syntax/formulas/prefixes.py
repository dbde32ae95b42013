"""Accents over whole expressions, scripts before a name, and signs that are names."""

from __future__ import annotations

from collections.abc import Callable

from ...core import Term
from .grammar import Grammar
from .spellings import ACCENTS, CONSTANT_SIGNS, PRESCRIPT
from .tokens import spelled


def _accent(p: Grammar) -> Term:
    sign, inside = p.take(), p.argument()
    if inside.texts in ([r"\nabla"], [r"\partial"]):
        below = f"_{{{spelled(p.script().tokens)}}}" if p.next.text == "_" else ""
        operator = f"{sign.text}{{{inside.next.text}}}{below}"
        return p.node("prefix", (p.factor(),), sign.start, operator)
    return p.node("accent", (inside.whole(),), sign.start, sign.text)


def _prescripted(p: Grammar) -> Term:
    start = p.take().start
    scripts = zip(("{}_", "{}^"), p.scripts(), strict=True)
    term = p.primary()
    for place, script in scripts:
        term = p.node("scripted", (term, script.whole()), start, place) if script else term
    return term


def _count(p: Grammar) -> Term:
    sign = p.take()
    return p.node("prefix", (p.factor(),), sign.start, sign.text)


def _stack(p: Grammar) -> Term:
    p.take()
    return p.argument().statement()


def _constant(p: Grammar) -> Term:
    sign = p.take()
    return p.node("glyph", (), sign.start, sign.text)


RULES: dict[str, tuple[str, Callable[[Grammar], Term]]] = {
    **{accent: ("accent", _accent) for accent in ACCENTS.values() if accent != r"\bar"},
    **dict.fromkeys(CONSTANT_SIGNS, ("glyph", _constant)),
    PRESCRIPT: ("scripted", _prescripted),
    r"\substack": ("tuple", _stack),
    r"\#": ("prefix", _count),
}
"""For each token that begins one of these, the kind of its node and the rule that reads it."""
