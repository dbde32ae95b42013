"""The left side of `name = formula`. It is only a name, so it is never parsed."""

from __future__ import annotations

import re

PLACEHOLDER = r"\mathfrak{Z}"
"""Stands for the name while the formula is read."""

_LETTER = r"\\[A-Za-z]+|[A-Za-z]"
_WORDS = re.compile(r"\\(?:text[a-z]*|mathrm|operatorname)\s*\{[^{}]*\}")
_SUBSCRIPT = re.compile(rf"_\s*(\{{[^{{}}]*\}}|{_LETTER})")
_STRUCTURE = re.compile(
    r"(?P<opens>[{(\[]|\\begin)|(?P<closes>[})\]]|\\end)"
    r"|(?P<sign>&?\s*(?::?=|\\coloneqq|\\triangleq|\\equiv))"
)


def split_name(text: str) -> tuple[str | None, str]:
    """The name, if there is one, and the formula."""
    depth = 0
    for found in _STRUCTURE.finditer(text):
        if found["sign"] and not depth:
            return text[: found.start()].strip(), text[found.end() :].strip()
        depth += bool(found["opens"]) - bool(found["closes"])
    return None, text


def letters(name: str) -> list[str]:
    return re.findall(_LETTER, _WORDS.sub("", name))


def subscripts(name: str) -> list[str]:
    """The letters in its subscripts, in order."""
    scripts = _SUBSCRIPT.findall(_WORDS.sub("{}", name))
    return list(dict.fromkeys(letter for script in scripts for letter in letters(script)))
