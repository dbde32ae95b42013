"""The left side of `name = formula`. It is only a name, so it is never parsed."""

from __future__ import annotations

import re

PLACEHOLDER = r"\mathfrak{Z}"
"""Stands for the name while the formula is read."""

_LETTER = r"\\[A-Za-z]+|[A-Za-z]"
_WORDS = re.compile(r"\\(?:text[a-z]*|mathrm|operatorname)\s*\{[^{}]*\}")
_SUBSCRIPT = re.compile(rf"_\s*(\{{[^{{}}]*\}}|{_LETTER})")
_FONTS = re.compile(
    r"\\(?:math[a-z]+|boldsymbol|bm|vec|text[a-z]*|operatorname|var(?=[a-z]))|[\\{}_, ]"
)
_ABBREVIATIONS = {
    "eps": "epsilon",
    "lam": "lambda",
    "lmbda": "lambda",
    "lambd": "lambda",
    "dof": "df",
}


def letters(name: str) -> list[str]:
    return re.findall(_LETTER, _WORDS.sub("", name))


def subscripts(name: str) -> list[str]:
    """The letters in its subscripts, in order."""
    scripts = _SUBSCRIPT.findall(_WORDS.sub("{}", name))
    return list(dict.fromkeys(letter for script in scripts for letter in letters(script)))


def arguments(name: str) -> list[str]:
    r"""What `J_\nu(x; a)` is a function of, in LaTeX: the subscripts, then what is in brackets."""
    head, _, inside = re.sub(r"\\left|\\right", "", name).partition("(")
    listed = re.split(r"\\mid\b|(?<!\\)[,;|]", inside.rpartition(")")[0])
    return [*subscripts(head), *filter(None, (re.sub(r"\\[,; ]", "", a).strip() for a in listed))]


def bare(symbol: str) -> str:
    r"""`\mathbf{x}_0`, `x_0` and `x0` are all `x0`."""
    plain = _FONTS.sub("", symbol)
    return _ABBREVIATIONS.get(plain, plain)
