"""Sentences that give a notation another meaning: "all logarithms are to base 2".

No step is checked under such a meaning, so one whose verdict may depend on it stays open.
"""

from __future__ import annotations

import re
from typing import NamedTuple

from ...core import Place
from ...core.recall import asked
from ...syntax.documents.prose import Sentence
from .statements import Block, Statement


class Custom(NamedTuple):
    """The first three are regular expressions."""

    words: str
    notation: str
    """A step without this is not affected."""
    hazard: str
    """A step without this holds in both meanings if it does in the usual one."""
    advice: str


class Announcement(NamedTuple):
    custom: Custom
    place: Place
    first: int
    """The number of the paragraph."""
    block: Block | None
    """None if it is about the whole document."""


_ANALYSIS = r"\\partial|\\nabla|\\frac\{d|\\int|\\[lg]eq?\b|[<>]"
_ALWAYS, _NEVER = "", r"(?!)"
_CUSTOMS = (
    Custom(
        r"\blog(?:arithm)?s?\b.{0,40}\bbase[\s-](?:2|two|10|ten)\b|base-(?:2|10) log|\bin bits\b",
        r"\\log(?![_a-z])",
        rf"\be\b|\\exp|\\ln|{_ANALYSIS}",
        r"write the base of the logarithm, as in \log_2",
    ),
    Custom(
        r"\bin degrees\b(?! of)",
        r"\\(?:sin|cos|tan)(?![a-z])(?!.*\\circ)",
        rf"\\pi|{_ANALYSIS}",
        r"write degrees with ^\circ",
    ),
    Custom(
        r"\b(?:(?:an?|some) (?:arbitrary|general|generic)|any(?: \w+)?|be (?:a|some)) norm\b"
        r"|\b(?:banach|normed) space",
        r"(?:\\\||\\rVert)\^\{?2",
        r"\\langle|\\top|\^\{?2\}?\s*[-+].*\^\{?2",
        r"write \|x\|_2 if the norm is Euclidean",
    ),
    Custom(
        r"complex (?:hilbert|inner.product|vector) space",
        r"\\langle",
        _ALWAYS,
        "declare the vectors",
    ),
    Custom(
        r"\b(?:cross|vector|cartesian) product|\b(?:be|are|for) (?:\w+ )?sets\b",
        r"\A(?!.*\\(?:mathbf|boldsymbol|vec|bm)\b).*[A-Za-z}]\s*\\times\s*[A-Za-z]",
        _ALWAYS,
        "declare what is multiplied",
    ),
    Custom(
        r"\bconvolution", r"(?<![\^{])(?:\*|\\ast|\\star)", _ALWAYS, "write the convolution out"
    ),
    Custom(
        r"characteristic (?:2|two|\$)|finite field|boolean algebra|tropical",
        _ALWAYS,
        _NEVER,
        r"write the arithmetic out, as with \bmod",
    ),
)
_ANY = re.compile("|".join(custom.words for custom in _CUSTOMS), re.IGNORECASE | re.DOTALL)
_EVERYWHERE = re.compile(r"(?i)\b(?:throughout|all|always|convention|paper|unless)\b")


def announced(sentence: Sentence, block: Block, place: Place) -> list[Announcement]:
    words = re.sub(r"base \$", "base " + "".join(sentence.formulas.values())[-2:], sentence.text)
    if not _ANY.search(words):
        return []
    reach = None if _EVERYWHERE.search(words) else block.proves or block
    return [
        Announcement(custom, place, sentence.paragraph, reach)
        for custom in _CUSTOMS
        if re.search(custom.words, words, re.IGNORECASE | re.DOTALL)
    ]


@asked
def doubt_of(statement: Statement, *, holds: bool) -> str | None:
    """Why it is not known that the statement holds, or that it fails."""
    blocks = {b for block in statement.block.lineage for b in (block, block.proves)}
    for custom, place, first, block in statement.outline.customs:
        applies = first <= statement.spot.sentence.paragraph and (not block or block in blocks)
        patterns = (custom.notation, custom.hazard if holds else _ALWAYS)
        if applies and all(re.search(pattern, statement.text, re.DOTALL) for pattern in patterns):
            return f"The text before {place} gives this notation another meaning; {custom.advice}."
    return None
