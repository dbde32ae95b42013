"""Moving through lexemes: arguments, and the fonts and accents that become part of a name."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod

from . import spellings as known
from .characters import Lexeme, lexemes
from .errors import Unreadable
from .limits import MAX_NESTING, TOO_DEEP
from .token_types import NAME, SIGN, WORD, Token, upright, word_of

_WORD = re.compile(r"[A-Za-z][A-Za-z0-9]*(?:(?:-|\\_)[A-Za-z0-9]+)*")
_TEXT_PIECE = re.compile(r"\$[^$]*\$|\\\(.*?\\\)|[^\W_](?:[\w.-]*\w)?\.?|\\[,; ]|[^\s~]")
_NESTED_FONT = re.compile(
    r"\s*(?:\\(?:operatorname\*?|text(?:up|rm|normal)?|mathrm))?\{((?:\\\w+\{)*[\w\\, ]+\}*)\}\s*"
)
STEPS = dict.fromkeys([*known.CLOSING, r"\begin"], 1)
STEPS |= dict.fromkeys([*known.CLOSING.values(), known.BRA_END, r"\end"], -1)


class Scanner(ABC):
    def __init__(self, text: str, pieces: list[Lexeme], depth: int) -> None:
        self.text = text
        self.pieces = pieces
        self.depth = depth
        self.position = 0
        self.tokens: list[Token] = []
        self.gap = 0
        self.split_bracket = False
        self.in_cases = False

    @abstractmethod
    def run(self) -> list[Token]:
        """All the pieces, as tokens."""

    def emit(self, text: str, start: int, end: int, kind: str = SIGN, step: int = 0) -> None:
        self.tokens.append(Token(text, start, end, kind, self.gap, STEPS.get(text, step)))
        self.gap = 0

    def peek(self) -> str:
        return self.pieces[self.position][0] if self.position < len(self.pieces) else ""

    @property
    def end(self) -> int:
        return self.pieces[self.position - 1][2]

    def argument(self) -> list[Lexeme]:
        """The inside of the next group, or the next symbol."""
        first = self.position
        if first == len(self.pieces):
            raise Unreadable("an argument is missing", self.text, self.pieces[-1][1:])
        piece, start, end = self.pieces[first]
        if piece.isalpha() and len(piece) > 1:
            self.pieces[first : first + 1] = [
                (piece[0], start, start + 1),
                (piece[1:], start + 1, end),
            ]
        self.position += 1
        if piece in known.FONTS or piece in known.ACCENTS:
            while self.peek() in known.FONTS or self.peek() in known.ACCENTS:
                self.position += 1
            self.argument()
        if piece != "{":
            return self.pieces[first : self.position]
        depth = 1
        for k in range(self.position, len(self.pieces)):
            depth += (self.pieces[k][0] == "{") - (self.pieces[k][0] == "}")
            if not depth:
                self.position = k + 1
                return self.pieces[first + 1 : k]
        raise Unreadable("this brace is never closed", self.text, (start, end))

    def inner(self, pieces: list[Lexeme]) -> list[Token]:
        if self.depth >= MAX_NESTING:
            raise Unreadable(TOO_DEEP, self.text, self.pieces[0][1:])
        return type(self)(self.text, pieces, self.depth + 1).run()

    def wrap(self, tokens: list[Token], start: int, opening: str = "{", closing: str = "}") -> None:
        """The two brackets cover all that was typed round the tokens."""
        self.emit(opening, start, tokens[0].start if tokens else start)
        self.tokens += tokens
        self.emit(closing, tokens[-1].end if tokens else self.end, self.end)

    def styled(self, font: str, inside: list[Lexeme], start: int, first: int) -> None:
        last = self.end - (self.pieces[self.position - 1][0] == "}")
        content = self.text[first if self.end > last else self.pieces[self.position - 1][1] : last]
        while nested := _NESTED_FONT.fullmatch(content):
            content, first = nested[1], first + nested.start(1)
        word = re.sub(r"^(\s|\\[,; ])+|(\s|\\[,; ])+$", "", content)
        word = re.sub(r"^arg(?:\s|\\[,; ])+(?=m(?:in|ax)$)", "arg", word)
        is_text, is_word = font in known.TEXT_FONTS, bool(_WORD.fullmatch(word))
        plain = is_text or font in known.UPRIGHT_FONTS
        if plain and (
            word.lower().replace(".", "") in known.KEYWORDS or (is_text and word != content)
        ):
            self.prose(content, first)
        elif plain and re.fullmatch("d[a-z]", word) and not is_text and font != r"\operatorname":
            self.emit(upright("d"), start, first + 1, NAME)
            self.emit(word[1], first + 1, self.end, NAME)
        elif is_word and (
            plain or word in known.FUNCTION_WORDS or (font == r"\mathit" and word[1:])
        ):
            initial = self.tokens[-1] if self.tokens and word in ("ar", "ov", "r") else None
            if initial and initial.text in (r"\mathbb{V}", r"\mathbb{C}", r"\mathbb{P}"):
                word, start = self.tokens.pop().text[-2] + word, initial.start
            self.emit(upright(word), start, self.end, NAME)
        elif is_text and self.tokens and self.tokens[-1].text in ("^", "_"):
            self.emit("{", start, first)
            self.prose(content, first)
            self.emit("}", last, self.end)
        elif is_text:
            self.prose(content, first)
        else:
            self.in_font(known.FONTS.get(font, r"\mathit"), self.inner(inside), start)

    def prose(self, content: str, offset: int) -> None:
        for match in _TEXT_PIECE.finditer(content):
            piece, start, end = match[0], offset + match.start(), offset + match.end()
            if len(piece) > 1 and piece.startswith(("$", r"\(")):
                margin = 1 + (piece[0] != "$")
                shift = start + margin
                found = lexemes(piece[margin:-margin])
                self.tokens += self.inner([(p, a + shift, b + shift) for p, a, b in found])
            elif piece[0].isalnum():
                self.emit(re.sub(r"[.-]", "", piece.lower()), start, end, WORD)
            elif piece not in known.THIN_SPACES and piece not in "{}":
                self.emit(piece, start, end, SIGN if piece in ",.;:()" else WORD)

    def in_font(self, font: str, tokens: list[Token], start: int) -> None:
        styled, scripts = [], 0
        for k, token in enumerate(tokens):
            scripted = scripts > 0 or (k > 0 and tokens[k - 1].text in ("^", "_"))
            scripts += scripted * ((token.text == "{") - (token.text == "}"))
            symbol = token.kind == NAME or (len(tokens) == 1 and token.text in ("0", "1"))
            if font == r"\mathbf" and len(word_of(token.text)) == 1:
                token = token._replace(text=word_of(token.text))
            if symbol and not scripted and font != r"\mathit" and not word_of(token.text):
                token = token._replace(text=_in_font(font, token.text), kind=NAME)
            styled.append(token)
        if len(styled) == 1:
            self.emit(styled[0].text, start, self.end, styled[0].kind)
        else:
            self.wrap(styled, start)

    def accented(self, accent: str, start: int, end: int) -> None:
        inside = self.inner(self.argument())
        texts = [token.text for token in inside]
        one_subscript = texts[1:2] == ["_"] and (
            len(texts) == 3 or (texts[2:3] == ["{"] and texts.count("}") == 1 and texts[-1] == "}")
        )
        if inside and inside[0].kind == NAME and (len(inside) == 1 or one_subscript):
            name = f"{accent}{{{texts[0]}}}"
            if one_subscript:
                self.wrap([inside[0]._replace(text=name), *inside[1:]], start)
            else:
                self.emit(name, start, self.end, NAME)
        else:
            self.emit(accent, start, end)
            self.wrap(inside, end)


def _in_font(font: str, name: str) -> str:
    """The font goes on the letter, inside any accent: both orders look the same."""
    accent, brace, rest = name.partition("{")
    if accent in known.ACCENTS and brace:
        return f"{accent}{{{_in_font(font, rest[:-1])}}}"
    if font == r"\mathbf" and accent in (font, r"\boldsymbol"):
        return name
    return rf"\boldsymbol{{{name}}}" if font == r"\mathbf" and name[1:] else f"{font}{{{name}}}"
