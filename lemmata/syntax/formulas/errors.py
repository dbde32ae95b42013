"""The refusal to read something, with the place."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from ...core import Span, UsageError

_CONTEXT = 40
"""Characters shown on each side of the place."""


class Unreadable(UsageError):
    """`assume` holds the declarations, in LaTeX, that would make the text readable."""

    def __init__(
        self, message: str, text: str = "", span: Span | None = None, assume: tuple[str, ...] = ()
    ) -> None:
        super().__init__(message, text, span, assume)
        self.message = message
        self.text = text
        self.span = span
        self.assume = assume

    def __str__(self) -> str:
        advice = f": assume {', '.join(self.assume)}" if self.assume else ""
        return self.message + advice + (f"\n{_caret(self.text, self.span)}" if self.span else "")


def _caret(text: str, span: Span) -> str:
    start = span[0]
    line_start = text.rfind("\n", 0, start) + 1
    line_end = text.find("\n", start) % (len(text) + 1)
    end = min(span[1], line_end, start + _CONTEXT)
    first, last = max(line_start, start - _CONTEXT), min(line_end, end + _CONTEXT)
    before = "..." * (first > line_start) + text[first:start].lstrip()
    line = before + text[start:last].rstrip() + "..." * (last < line_end)
    return line.replace("\t", " ") + "\n" + " " * len(before) + "^" * max(end - start, 1)


@contextmanager
def guarded(text: str) -> Iterator[None]:
    """Nesting without brackets, as in `a/b/c/...`, is only found out by running into it."""
    try:
        yield
    except RecursionError:
        raise Unreadable("the formula is nested too deeply", text, (0, 1)) from None
