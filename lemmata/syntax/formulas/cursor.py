"""Moving through tokens. The inside of each bracket gets a cursor of its own."""

from __future__ import annotations

from collections.abc import Container, Hashable, Iterable, Iterator, Sequence
from typing import Self

from ...core import Span, Term
from .errors import Unreadable
from .limits import MAX_NESTING, TOO_DEEP
from .reading import Reading
from .spellings import CLOSING
from .tokens import DIGIT, Token

_ARGUMENT_COUNTS = {r"\frac": 2, r"\binom": 2, r"\sqrt": 1}


def outermost(tokens: Iterable[Token]) -> Iterator[tuple[int, Token]]:
    """The tokens that are in no bracket and are no script, with their positions."""
    depth, scripted = 0, False
    for position, token in enumerate(tokens):
        if token.step:
            depth, scripted = depth + token.step, False
        elif not depth:
            if not scripted:
                yield position, token
            scripted = token.text in ("^", "_")


def group_end(tokens: Sequence[Token], position: int) -> int | None:
    """The position after the group, or the single token, that begins here."""
    depth = 0
    for k in range(position, len(tokens)):
        depth += tokens[k].step
        if depth <= 0:
            return k + 1
    return None


def is_enclosed(term: Term) -> bool:
    """Whether brackets or a `\\frac` hold the term: its span then begins before its parts."""
    first = term.args[0].span if term.args else None
    return bool(term.span and first and term.span[0] < first[0])


def without_spans(term: Term) -> Term:
    """For a term that is moved out of the text that its spans point into."""
    return Term(term.op, tuple(map(without_spans, term.args)), term.value)


class Cursor:
    _texts: list[str] | None = None
    _outer: list[tuple[int, Token]] | None = None

    def __init__(
        self,
        text: str,
        tokens: Sequence[Token],
        reading: Reading,
        bound: tuple[str, ...] = (),
        depth: int = 0,
        place: int | None = None,
    ) -> None:
        """`place` is where to point if there is no token at all."""
        self.text = text
        self.tokens = tokens
        self.reading = reading
        self.bound = bound
        """The variables of the enclosing sums, integrals and definitions."""
        self.depth = depth
        self.position = 0
        last = tokens[-1].end if tokens else len(text) if place is None else place
        self._last = Token("", last, last + 1)
        self.next = tokens[0] if tokens else self._last
        self.end = self.next.start
        """Where the last token taken ends."""

    def peek(self, ahead: int) -> Token:
        position = self.position + ahead
        return self.tokens[position] if position < len(self.tokens) else self._last

    def take(self) -> Token:
        token = self.next
        self.end = token.end
        self.position += 1
        self.next = self.tokens[self.position] if self.position < len(self.tokens) else self._last
        return token

    def move_to(self, position: int) -> None:
        self.position = position
        self.next = self.peek(0)
        self.end = self.tokens[position - 1].end if position else self.next.start

    def accept(self, *texts: str) -> bool:
        found = self.next.text in texts
        if found:
            self.take()
        return found

    def expect(self, *texts: str) -> None:
        if not self.accept(*texts):
            raise self.error(f"expected {texts[0]} here")

    def finish(self) -> None:
        if self.next.text:
            raise self.unexpected()

    def error(self, message: str, span: Span | None = None, *assume: str) -> Unreadable:
        return Unreadable(message, self.text, span or (self.next.start, self.next.end), assume)

    def unexpected(self) -> Unreadable:
        token = self.next
        typed = self.text[token.start : token.end][:40] or token.text
        if not token.text:
            return self.error("something is missing here")
        if token.step < 0:
            return self.error("this bracket closes nothing")
        if token.text in ("|", r"\|", r"\lvert", r"\rvert"):
            return self.error("this bar has no partner, and a condition cannot be read here")
        return self.error(f"cannot read {typed} here")

    def wants(self, kind: str) -> bool:
        """Whether the caller has a use for this kind of `nodes.GENERAL`."""
        return kind in self.reading.general

    def admit(self, kind: str, message: str, span: Span | None = None) -> None:
        """Refuse notation of a general kind, unless it is wanted."""
        if kind not in self.reading.general:
            raise self.error(message, span)

    @property
    def is_total(self) -> bool:
        """Whether the tree is to mirror the text, whatever that holds, and not to be decided."""
        return "unread" in self.reading.general

    @property
    def is_within_limits(self) -> bool:
        """Past a limit on depth or work, an error is final."""
        return self.depth <= MAX_NESTING and not self._is_overworked()

    def _is_overworked(self) -> bool:
        return self.reading.work[self.text] > 1000 + 4 * len(self.text)

    def node(self, op: str, args: Sequence[Term], start: int, value: Hashable = None) -> Term:
        return Term(op, tuple(args), value, (start, self.end))

    @property
    def span(self) -> Span:
        return (self.tokens[0] if self.tokens else self._last).start, self._last.start

    @property
    def texts(self) -> list[str]:
        if self._texts is None:
            self._texts = [token.text for token in self.tokens]
        return self._texts

    def deepen(self) -> None:
        self.depth += 1
        self.reading.work[self.text] += 1
        if self._is_overworked():
            raise self.error("the formula is nested too deeply")
        if self.depth > 2 * MAX_NESTING + 1:  # a bracket counts as a factor and for its inside
            raise self.error(TOO_DEEP)

    def over(self, tokens: Sequence[Token]) -> Self:
        return type(self)(self.text, tokens, self.reading, self.bound, self.depth + 1, self.end - 1)

    def _group_end(self) -> int:
        end = group_end(self.tokens, self.position)
        if end is None:
            raise (
                self.error("this bracket is never closed") if self.next.text else self.unexpected()
            )
        return end

    def inside(self) -> Self:
        """What the bracket that opens here holds. Nothing is taken."""
        return self.over(self.tokens[self.position + 1 : self._group_end() - 1])

    def group(self, *, any_closing: bool = False) -> Self:
        """Take the bracket that opens here."""
        first, end = self.position, self._group_end()
        opening, closing = self.next.text, self.tokens[end - 1]
        if not any_closing and closing.text != CLOSING.get(opening, r"\end" + opening[6:]):
            raise self.error(
                f"{closing.text} does not match {opening}", (closing.start, closing.end)
            )
        self.move_to(end)
        return self.over(self.tokens[first + 1 : end - 1])

    def drop_brackets(self) -> None:
        """Go on as if the bracket that opens here, and its partner, had not been typed."""
        first, end = self.position, self._group_end()
        self.tokens = [*self.tokens[:first], *self.tokens[first + 1 : end - 1], *self.tokens[end:]]
        self._texts = None
        self._outer, self.next = None, self.peek(0)

    def argument(self) -> Self:
        """Take what TeX would take as an argument: a group in braces, or one token."""
        if self.next.text in ("{", "("):
            first, inside = self.position, self.group()
            braced = self.tokens[first].text == "{"
            return inside if braced else self.over(self.tokens[first : self.position])
        if not self.next.text or self.next.step:
            raise self.unexpected()
        first = self.position
        self.deepen()
        for _ in range(_ARGUMENT_COUNTS.get(self.take().text, 0)):
            self.argument()
        self.depth -= 1
        return self.over(self.tokens[first : self.position])

    def script(self) -> Self:
        """Take `^` or `_` and its argument."""
        self.take()
        first = self.next
        inside = self.argument()
        runs_on = self.next.kind == DIGIT and self.next.start == first.end
        if runs_on and (first.kind == DIGIT or first.text == "-"):
            message = "TeX takes one character here: put the script in braces"
            raise self.error(message, (first.start, self.next.end))
        return inside

    def scripts(self) -> tuple[Self | None, Self | None]:
        """Take a subscript and a superscript, in either order, if they are there."""
        found: dict[str, Self] = {}
        while (sign := self.next.text) in ("_", "^") and sign not in found:
            found[sign] = self.script()
        return found.get("_"), found.get("^")

    @property
    def outer(self) -> list[tuple[int, Token]]:
        if self._outer is None:
            self._outer = list(outermost(self.tokens))
        return self._outer

    def holds(self, texts: Container[str]) -> bool:
        """Whether one of these stands outside all inner brackets."""
        if not any(map(texts.__contains__, self.texts)):
            return False
        return bool([token for _, token in self.outer if token.text in texts])

    def split(self, *separators: str) -> list[Self]:
        cuts = [k for k, token in self.outer if token.text in separators]
        if not cuts:
            return [self]
        ends = zip([-1, *cuts], [*cuts, len(self.tokens)], strict=True)
        return [self.part(first + 1, last) for first, last in ends]

    def part(self, first: int, last: int | None = None) -> Self:
        place = self.tokens[first - 1].end if 0 < first <= len(self.tokens) else self.span[0]
        tokens = self.tokens[first:last]
        part = type(self)(self.text, tokens, self.reading, self.bound, self.depth, place)
        part._outer = self._outer if len(tokens) == len(self.tokens) else None
        return part
