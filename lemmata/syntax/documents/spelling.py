"""Writes a formula in its author's macros again, so that a fix can be pasted into the source."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ...core.records import record
from .stream import Token, joined, tokens_of

_NESTING = {"{": 1, "(": 1, "[": 1, "\\left": 1, "\\langle": 1}
_NESTING |= dict.fromkeys(("}", ")", "]", "\\right", "\\rangle"), -1)
_MAX_TOKENS = 2000


@record
class Spelling:
    """A macro with what it expands to. `#1` and the like stand for its arguments."""

    name: str
    count: int
    expansion: tuple[str, ...]

    @property
    def is_telling(self) -> bool:
        """Whether a text that matches its expansion is likely to come from it."""
        holes = [text for text in self.expansion if text[0] == "#"]
        is_bounded = bool(self.expansion) and "#" not in self.expansion[0] + self.expansion[-1]
        is_letter = len(self.expansion) == 1 and self.expansion[0][0] != "\\"
        return is_bounded and not is_letter and len(set(holes)) == len(holes) == self.count


def in_macros(text: str, spellings: Sequence[Spelling]) -> str:
    """A text that TeX expands to the given one, with these macros wherever they fit."""
    tokens = [token.text for token in tokens_of(text)]
    usable = sorted((s for s in spellings if s.is_telling), key=lambda s: -len(s.expansion))
    if not usable or len(tokens) > _MAX_TOKENS:
        return text
    return joined(Token(piece, 0) for piece in _folded(tokens, usable))


def _folded(tokens: list[str], spellings: list[Spelling]) -> Iterator[str]:
    position, previous = 0, " "
    while position < len(tokens):
        # Braces that may be those of an argument, as in \frac{a}{b}, must stay as they are typed.
        is_awaited = tokens[position] == "{" and previous[0] in "\\}]"
        for spelling in () if is_awaited else spellings:
            if found := _match(tokens, position, spelling.expansion):
                position, arguments = found
                yield spelling.name
                for hole in sorted(arguments):
                    yield from ("{", *_folded(arguments[hole], spellings), "}")
                break
        else:
            yield tokens[position]
            position += 1
        previous = tokens[position - 1].strip() or previous


def _match(
    tokens: list[str], position: int, expansion: tuple[str, ...]
) -> tuple[int, dict[str, list[str]]] | None:
    """Where the expansion ends if it starts at the position, and the arguments."""
    arguments: dict[str, list[str]] = {}
    for k, wanted in enumerate(expansion):
        while k and position < len(tokens) and tokens[position].isspace():
            position += 1
        if wanted[0] != "#":
            if tokens[position : position + 1] != [wanted]:
                return None
            position += 1
            continue
        start, depth = position, 0
        while position < len(tokens) and (depth or tokens[position] != expansion[k + 1]):
            depth += _NESTING.get(tokens[position], 0)
            if depth < 0:
                return None
            position += 1
        arguments[wanted] = [t.text for t in tokens_of("".join(tokens[start:position]).strip())]
    return position, arguments
