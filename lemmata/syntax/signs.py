"""A plain count of the relation signs in LaTeX, against which the readers are checked.

It shares no table and no rule with them, so what they drop by mistake shows up here.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from .formulas.errors import Unreadable
from .formulas.tokens import WORD, tokenize

SIGN = re.compile(
    r"(?:\\not *)?(?::=|=:|[<>!]=|[=<>≠≡≢≃-≋≔-≗≤-≩≪-≿⊂-⊋⩽⩾∈∉∝∤∼＜＝＞]"
    r"|\\(?:n?[lg]n?eq{0,2}(?:slant)?|neq?|[lg]t|nless|ngtr|ll|gg|approx|n?sim(?:eq)?|n?cong"
    r"|(?:less|gtr)(?:sim|approx)|asymp|equiv|propto|(?:not)?in|ni|nmid|n?su[bp]set(?:n?eqq?)?"
    r"|n?(?:succ|prec)(?:eq|curlyeq)?|coloneqq?|eqq?colon|triangleq|doteq|defeq|xlongequal)"
    r"(?![A-Za-z]))"
)
_PIECE = re.compile(
    rf"(?P<sign>{SIGN.pattern})|%[^\n]*|\\(?:begin|end) *\{{[^{{}}]*\}}|\\[A-Za-z]+|\\.|\S", re.S
)
_OPENS = re.compile(r"[{(\[]|\\\{|\\begin.+")
_CLOSES = re.compile(r"[})\]]|\\\}|\\end.+")
_SEPARATES = re.compile(r"[$&,;:]|\\\\|\\q?quad|\\because|\\forall|%.*")
_PHRASE = re.compile(r"\\(?:text[a-z]*|mbox) *\{(?:[^{}]* [^{}]*|\W[^{}]*|[a-z]{2,})\}(?! *[(\[_])")
_SETS_NO_TYPE = re.compile(r"\\(?:[hv]?phantom|label|(?:eq|[cC])?ref|cite\w*|index|url|href)")
_OPTIONS = re.compile(r"\[ *[a-z]{3,}[ =,]")
_BRACES = ("\\underbrace", "\\overbrace")
_MOST_TRIED = 200


class Sign(NamedTuple):
    """With what stands on each side of it, as far as the nearest separator."""

    left: str
    text: str
    right: str
    line: int
    row: int
    is_label: bool
    r"""It labels a brace, as in `\underbrace{x^2}_{\ge 0}`, whose content is then its left side."""
    is_argument: bool
    """It stands in a subscript or between a function's brackets, as in `P(X > 0)`."""

    @property
    def relation(self) -> str:
        return f"{self.left} {self.text} {self.right}".strip()


def signs_in(text: str) -> list[Sign]:
    pieces = _Pieces(text)
    return [pieces.sign(k) for k in pieces.signs()]


def kept_by_parser(text: str) -> str:
    """The mathematics that the parser of formulas is given."""
    try:
        return " ".join(token.text for token in tokenize(text) if token.kind != WORD)
    except (Unreadable, RecursionError):  # it is reported as unreadable
        return text


def unread_signs(text: str, read: Callable[[str], str] = kept_by_parser) -> list[Sign]:
    """The printed signs that make no difference to `read`: another in their place reads alike.

    One with nothing after it is left out. It only leads on to the next row.
    """
    pieces = _Pieces(text)
    signs = list(pieces.signs())
    reading = read(text) if signs else ""
    lost = len(signs) - len(SIGN.findall(reading))
    if lost <= 0 and "\\vdotswithin" not in text:
        return []

    def is_unread(k: int) -> bool:
        start, end = pieces.all[k].span()
        return read(text[:start] + ("> " if text[start] == "<" else "< ") + text[end:]) == reading

    tried = signs if len(signs) <= _MOST_TRIED else filter(pieces.is_nested, signs)
    unread = [pieces.sign(k) for k in islice(tried, _MOST_TRIED) if is_unread(k)]
    return [sign for sign in unread if re.sub(r"\\[lcv]?dots|\\label\{[^{}]*\}|\W", "", sign.right)]


class _Pieces:
    def __init__(self, text: str) -> None:
        self.text, self.all = text, list(_PIECE.finditer(text))
        self.partner: dict[int, int] = {}
        self.enclosing: list[tuple[int, ...]] = []
        opened: tuple[int, ...] = ()
        for k, piece in enumerate(self.all):
            if _CLOSES.fullmatch(piece[0]):
                # A stray bracket in words must not close the braces round it.
                while piece[0] == "}" and opened and self.at(opened[-1]) != "{":
                    opened = opened[:-1]
                if opened and (piece[0] == "}" or self.at(opened[-1]) != "{"):
                    self.partner[k], self.partner[opened[-1]], opened = opened[-1], k, opened[:-1]
            self.enclosing.append(opened)
            opened += (k,) if _OPENS.fullmatch(piece[0]) else ()

    def at(self, k: int) -> str:
        return self.all[k][0] if 0 <= k < len(self.all) else ""

    def signs(self) -> Iterator[int]:
        for k, piece in enumerate(self.all):
            if piece["sign"] and self.at(k - 1) not in ("\\left", "\\right", "^", "_"):
                yield from [] if any(map(self._sets_no_type, self.enclosing[k])) else [k]

    def _sets_no_type(self, opening: int) -> bool:
        is_option = opening == 0 or self.at(opening - 1).startswith("\\begin")
        if is_option and _OPTIONS.match(self.text, self.all[opening].start()):
            return True
        return _SETS_NO_TYPE.fullmatch(self.at(opening - 1)) is not None

    def is_nested(self, k: int) -> bool:
        return any(self.at(opening) == "{" for opening in self.enclosing[k])

    def sign(self, k: int) -> Sign:
        left, right = self._side(k, -1), self._side(k, 1)
        labelled = next(filter(None, map(self._labelled, reversed(self.enclosing[k]))), None)
        before = self.text[: self.all[k].start()]
        is_argument = not labelled and any(map(self._holds_arguments, self.enclosing[k]))
        where = before.count("\n"), before.count("\\\\")
        return Sign(left or labelled or "", self.at(k), right, *where, bool(labelled), is_argument)

    def _labelled(self, opening: int) -> str | None:
        """The content of the brace whose label opens here."""
        first = self.partner.get(opening - 2, 0)
        if self.at(opening - 1) in ("_", "^") and self.at(first - 1) in _BRACES:
            return self.text[self.all[first].end() : self.all[opening - 2].start()].strip()
        return None

    def _holds_arguments(self, opening: int) -> bool:
        before = self.at(opening - 1 - (self.at(opening - 1) == "\\left"))
        if self.at(opening) == "{":
            return before in ("_", "^")
        follows_name = bool(before) and not _SEPARATES.fullmatch(before) and before != "{"
        return follows_name and not self.at(opening).startswith("\\begin")

    def _side(self, sign: int, step: int) -> str:
        k = sign + step
        while self.at(k) == "&":
            sign, k = k, k + step
        while self.at(k) and not self.all[k]["sign"] and not _SEPARATES.fullmatch(self.at(k)):
            other = self.partner.get(k, k)
            ends = (_CLOSES if step > 0 else _OPENS).fullmatch(self.at(k))
            start = self.all[k if step > 0 else max(other - 1, 0)].start()
            if ends or ((step > 0 or other < k) and _PHRASE.match(self.text, start)):
                break
            k = other + step
        first, last = sorted((sign + step, k - step))
        if k == sign + step:
            return ""
        return self.text[self.all[first].start() : self.all[last].end()].strip(" .\n")
