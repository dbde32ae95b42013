"""TeX's tokens, read one at a time, each with its line."""

from __future__ import annotations

import re
from collections.abc import Iterable
from copy import copy
from functools import partial
from typing import NamedTuple

from ...core import Place

TOKEN = re.compile(r"\\[A-Za-z]+|\\.|%[^\n]*|#+\d|[A-Za-z]+|\s+|.", re.DOTALL)
_TOKEN_WITH_AT = re.compile(rf"\\[A-Za-z@]+|{TOKEN.pattern}", re.DOTALL)
_PROSE = re.compile(r"[^\\$%{}]+")


class Token(NamedTuple):
    text: str
    line: int
    depth: int = 0
    """How many macro expansions made it."""


_new_token = partial(tuple.__new__, Token)


def names(text: str) -> frozenset[str]:
    return frozenset(text.split())


def joined(tokens: Iterable[Token]) -> str:
    """The text of tokens on one line, with a space wherever a command would swallow a letter."""
    parts: list[str] = []
    for text, _, _ in tokens:
        if text[:1] == "%":
            continue
        if text.isspace():
            text = " " * (parts[-1:] != [" "])
        elif text[:1].isalpha() and parts and parts[-1][0] == "\\" and parts[-1][-1].isalpha():
            parts.append(" ")
        if text:
            parts.append("\\ " if text == "\\\n" else text)
    while parts and parts[-1] in (" ", "\\ "):
        parts.pop()
    return "".join(parts).lstrip(" ")


class Stream:
    def __init__(self, text: str, place: Place) -> None:
        self._text, self._position = text, 0
        self._start = place
        self._line = place.line
        self._pattern = TOKEN
        self._waiting: list[Token] = []
        self.set_aside: set[int] = set()
        """The lines of text that is quoted, or of comments in text that is not printed."""
        self.runs_out = False
        """Whether it ended inside a branch that was being skipped."""

    @property
    def line(self) -> int:
        return self._waiting[-1].line if self._waiting else self._line

    def copy(self) -> Stream:
        other = copy(self)
        other._waiting = list(self._waiting)
        return other

    def spawn(self, tokens: list[Token]) -> Stream:
        """A stream of these tokens alone."""
        stream = Stream("", self._start)
        stream.push(tokens)
        return stream

    def pass_over(self, token: Token) -> None:
        if token.text[0] == "%":
            self.set_aside.add(token.line)

    def place(self, token: Token) -> Place:
        return self._start.below(token.line - self._start.line)

    def at_is_letter(self, is_letter: bool) -> None:
        self._pattern = _TOKEN_WITH_AT if is_letter else TOKEN

    def next(self) -> Token | None:
        if self._waiting:
            return self._waiting.pop()
        # As `match` does, but this is called for nearly every character of a formula.
        if not (match := self._pattern.match(self._text, self._position)):
            return None
        text, line, self._position = match[0], self._line, match.end()
        if "\n" in text:
            self._line += text.count("\n")
        return _new_token((text, line, 0))

    def push(self, tokens: list[Token]) -> None:
        self._waiting += reversed(tokens)

    def match(self, pattern: re.Pattern[str]) -> str:
        """Take what the pattern matches in the source itself, where `%` may mean nothing."""
        match = None if self._waiting else pattern.match(self._text, self._position)
        if not match:
            return ""
        self._position = match.end()
        self._line += match[0].count("\n")
        return match[0]

    def prose(self) -> str:
        return self.match(_PROSE)

    def close(self, *, after_line: bool = False) -> None:
        """Stop reading. The author may not know that it stops here, so nothing is set aside."""
        end = self._text.find("\n", self._position) if after_line else self._position
        self._text = self._text if end < 0 else self._text[:end]
        del self._waiting[: 0 if after_line else None]

    def skip_environment(self, name: str, is_set_aside: bool) -> str | None:
        """The text up to its `\\end`, unread; None if there is no end."""
        first, text, is_closed = self.line, "", False
        while self._waiting and not is_closed:
            text += (token := self._waiting.pop()).text
            is_closed = token.text == "\\end" and self.word() == name
        if not is_closed:
            text += self.match(re.compile(rf"(?s).*?(?:\\end\s*\{{{re.escape(name)}\}}|\Z)"))
            is_closed = text.endswith(f"{name}}}")
        self.set_aside.update(range(first, self.line + 1) if is_set_aside and is_closed else ())
        return text if is_closed else None

    def peek(self) -> str:
        """The next token that is neither space nor comment; those stay in the stream."""
        passed = []
        while (token := self.next()) is not None:
            passed.append(token)
            if not token.text.isspace() and token.text[0] != "%":
                break
        self.push(passed)
        return token.text if token else ""

    def visible(self) -> Token | None:
        while (token := self.next()) and (token.text.isspace() or token.text[0] == "%"):
            pass
        return token

    def takes(self, text: str) -> bool:
        """Take the very next token if it is `text`."""
        token = self.next()
        if token and token.text != text:
            self.push([token])
        return token is not None and token.text == text

    def accept(self, text: str) -> bool:
        return self.peek() == text and self.visible() is not None

    def until(self, closing: str, opening: str = "{") -> list[Token]:
        """The tokens before the next `closing` outside braces, which is dropped. Of the comments,
        only those that may be directives stay."""
        tokens: list[Token] = []
        depth = 0
        while (token := self.next()) and (depth or token.text != closing):
            closes = token.text == "}" or (opening != "{" and token.text == closing)
            depth = max(depth + (token.text in ("{", opening)) - closes, 0)
            if token.text[0] != "%" or "audit" in token.text.lower():
                tokens.append(token)
        return tokens

    def argument(self) -> list[Token]:
        token = self.visible()
        if token is None:
            return []
        if token.text == "{":
            return self.until("}")
        if token.text.isalpha() and len(token.text) > 1:
            self.push([token._replace(text=token.text[1:])])
            return [token._replace(text=token.text[0])]
        return [token]

    def optional(self) -> list[Token] | None:
        return self.until("]") if self.accept("[") else None

    def word(self) -> str:
        return joined(self.argument())


def tokens_of(text: str, line: int = 0) -> list[Token]:
    tokens = []
    for piece in TOKEN.findall(text):
        if piece[0] != "%":
            tokens.append(Token(piece, line))
        line += piece.count("\n")
    return tokens
