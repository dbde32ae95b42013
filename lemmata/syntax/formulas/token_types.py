"""A token, and the one spelling of a word and of a run of tokens."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple

NAME, DIGIT, WORD, SIGN = "name", "digit", "word", "sign"
THIN, WIDE = 1, 2
TABLES = (r"\begin{array}", r"\begin{matrix}", r"\begin{cases}")
"""What may hold the cases after a lone brace."""


class Token(NamedTuple):
    text: str
    r"""Canonical: `\leq` and `≤` are `\le`; `\sin` and `\operatorname{sin}` are `\mathrm{sin}`."""
    start: int
    end: int
    kind: str = SIGN
    gap: int = 0
    """The explicit space before it: THIN, WIDE or none."""
    step: int = 0
    """1 for an opening bracket, -1 for a closing one. Bars, which look alike, do not count."""


def spelled(tokens: Iterable[Token]) -> str:
    """The tokens as LaTeX, in one spelling whatever was typed."""
    pieces = [rf"\text{{ {t.text} }}" if t.kind == WORD else t.text for t in tokens]
    ends_command = (bool(re.search(r"\\[A-Za-z]+$", piece)) for piece in pieces)
    return "".join(p + " " * space for p, space in zip(pieces, ends_command, strict=True)).strip()


def upright(word: str) -> str:
    return rf"\mathrm{{{word}}}"


def word_of(name: str) -> str:
    r"""`foo` for `\mathrm{foo}`, and nothing for any other name."""
    return name[8:-1] if name.startswith(r"\mathrm{") and name.count("{") == 1 else ""
