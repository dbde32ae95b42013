"""Text as lexemes: commands, runs of letters and single characters, with Unicode spelled out."""

from __future__ import annotations

import re
import unicodedata

from ..names import greek_letter
from .spellings import COMBINING, SYNONYMS

Lexeme = tuple[str, int, int]

# A percent sign after a digit is kept, to be refused: as a comment it would drop text unseen.
_LEXEME = re.compile(
    r"\\[A-Za-z]+|\\.|[A-Za-z]+|(?<!\d)%[^\n]*"
    r"|:=|=:|<=|>=|==|=>|(?<![_^])->|\.\.\.|(?<![{*])\*\*|(?<=\s)!=|\S",
    re.DOTALL,
)
_STYLES = {"DOUBLE-STRUCK": r"\mathbb", "SCRIPT": r"\mathcal", "BOLD": r"\mathbf"}
_SCRIPTS = {"<super>": "^", "<sub>": "_"}
_SPELLED = {"°": r"^\circ", "″": "''", "!=": r"\ne", "∛": r"\sqrt[3]", "ᵀ": r"^\top"}


def lexemes(text: str) -> list[Lexeme]:
    found: list[Lexeme] = []
    script = None
    for match in _LEXEME.finditer(text):
        piece, (start, end) = match[0], match.span()
        earlier, script = script, None
        if piece in SYNONYMS:
            found.append((SYNONYMS[piece], start, end))
        elif piece in _SPELLED:
            found += _spell(_SPELLED[piece], start, end)
        elif piece.isascii() or piece[0] in "%\\":
            if piece[0] != "%" or text[start - 1 : start].isdigit():
                found.append((piece, start, end))
        elif piece in COMBINING and found:
            letters, first, last = found.pop()
            if letters.isalpha() and len(letters) > 1:
                found.append((letters[:-1], first, last - 1))
                letters, first = letters[-1], last - 1
            found += [(COMBINING[piece], first, end), (letters, first, end)]
        elif script := _SCRIPTS.get(unicodedata.decomposition(piece).partition(" ")[0]):
            opening = _spell(script + "{", start, start) if earlier != script else []
            found[len(found) - (not opening) :] = opening  # a run of them is one script
            found += [*_spell(_plain(piece), start, end), ("}", end, end)]
        else:
            found += _spell(_as_latex(piece), start, end)
    return found


def _spell(latex: str, start: int, end: int) -> list[Lexeme]:
    return [(SYNONYMS.get(piece, piece), start, end) for piece in _LEXEME.findall(latex)]


def _plain(character: str) -> str:
    plain = unicodedata.normalize("NFKC", character)
    return (greek_letter(plain) if len(plain) == 1 else None) or plain


def _as_latex(character: str) -> str:
    kind = unicodedata.decomposition(character).partition(" ")[0]
    if kind == "<fraction>":
        return r"\frac{{{}}}{{{}}}".format(*_plain(character).split("⁄"))
    if kind == "<font>":
        name = unicodedata.name(character)
        font = next((font for style, font in _STYLES.items() if style in name), "")
        return f"{font} {_plain(character)}"
    parts = unicodedata.normalize("NFD", character)
    if parts[1:] in COMBINING:
        return f"{COMBINING[parts[1:]]} {_plain(parts[0])}"
    return greek_letter(character) or character
