"""The formulas that a docstring prints, each with the ranges and definitions stated round it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import takewhile

from ...core import Place, UsageError
from ...syntax.documents.directives import unread_directives
from ...syntax.documents.pieces import Directive
from ...syntax.documents.rst import ADVICE, Part, directives_in, parts_of
from .plain import plain_formulas

_EXAMPLES = re.compile(r"\n(?:Examples?\n-+\n|Examples?:+\n)(?!.*audit\s*:)", re.DOTALL)
_RANGE = re.compile(r"[<>]|!=|\\(?:[lg]eq?|[lg]t|neq?|in)\b|=.*(?:\.\.\.|\\[lc]?dots)")
_PROVISO = re.compile(r"\s*(?:for|if|when)\b", re.IGNORECASE)
_SENTENCE_END = re.compile(r"\.(?:\s+|$)")
_DIRECTIVES = ("claim", "claim-all", "erratum", "assume", "skip")


@dataclass(slots=True)
class Printed:
    """One formula of a docstring."""

    text: str
    line: int
    """In the docstring, from 0."""
    is_display: bool = True
    lead: str = ""
    """The words of the sentence that leads up to it."""
    ranges: list[str] = field(default_factory=list)
    equations: list[str] = field(default_factory=list)
    """Those that follow it in its section, and then those before it. They may define its names."""
    mark: Directive | None = None
    """The comment that asserts or skips it."""
    assumed: list[str] = field(default_factory=list)
    """What comments say, which has to be read."""


def formulas_in(docstring: str, name: str, place: Place) -> list[Printed]:
    """The displays first. Raises `UsageError` for a comment that cannot be followed."""
    parts = parts_of(_EXAMPLES.split(docstring)[0])
    formulas, marks = {}, []
    for k, part in enumerate(parts):
        if part.kind == "display" or (part.kind == "inline" and _is_equation(part.text)):
            formulas[k] = _printed(parts, k)
        elif part.kind == "comment":
            marks += [(k, d) for d in directives_in(part.text, place.below(part.line))]
    read = {mark.place for _, mark in marks}
    quoted = {p.line + k for p in parts if p.kind == "code" for k in range(p.text.count("\n") + 3)}
    for unread in unread_directives(
        docstring, place, read, lambda line: line - place.line in quoted, ADVICE
    ):
        if unread.is_finding:
            raise UsageError(unread.reason)
    others = [
        Printed(plain.latex, plain.line, False, ranges=list(plain.conditions))
        for plain in plain_formulas(docstring, name)
    ]
    printed = sorted([*formulas.values(), *others], key=lambda formula: not formula.is_display)
    for position, mark in marks:
        if mark.name not in _DIRECTIVES:
            raise UsageError(
                f"a docstring has no `audit: {mark.name}`, only {', '.join(_DIRECTIVES)}"
            )
        below = [f for k, f in formulas.items() if k > position and f.is_display]
        # With no display below it, a comment is about the docstring's own formula.
        first = min((k for k, f in formulas.items() if k > position and f.is_display), default=0)
        joined = takewhile(lambda part: part.joins_previous, parts[first + 1 :])
        count = 1 + (mark.name == "claim") * len(list(joined))  # the equations of one `math`
        chosen = below[:count] or (printed if mark.name == "skip" else printed[:1])
        chosen = [f for f in printed if f.is_display] if mark.name == "claim-all" else chosen
        if not chosen:
            raise UsageError(f"this `audit: {mark.name}` has no formula to be about")
        for formula in printed if mark.name == "assume" else chosen:
            if mark.name == "assume":
                formula.assumed.append(mark.argument)
            elif mark.name != "claim-all" or not formula.mark:
                formula.mark = mark
    return printed


def _is_equation(text: str) -> bool:
    return bool(re.search(r"(?<![<>!])=", text)) and not re.search(r"\.\.\.|\\[lc]?dots", text)


def _printed(parts: Sequence[Part], position: int) -> Printed:
    part = parts[position]
    before = list(_sentence_before(parts, position))
    lead = "".join(p.text if p.kind == "words" else " " for p in before)
    provisos = [p.text for p in before if p.kind == "inline"] if _PROVISO.match(lead) else []
    ranges = [p.text for p in _goes_on(parts, position) if p.kind in ("inline", "literal")]
    end = next((k for k in range(position, len(parts)) if parts[k].kind == "title"), len(parts))
    equations = [
        other.text
        for other in (*parts[position + 1 : end], *parts[:position][::-1])
        if other.kind in ("inline", "display") and _is_equation(other.text)
    ]
    ranges = [*provisos, *filter(_RANGE.search, ranges)]
    return Printed(part.text, part.line, part.kind == "display", lead, ranges, equations)


def _sentence_before(parts: Sequence[Part], position: int) -> Iterator[Part]:
    start = position - (position > 0 and parts[position - 1].kind == "break")
    while start > 0 and parts[start - 1].kind in ("comment", "break") and start < position - 1:
        start -= 1
    found: list[Part] = []
    for part in parts[:start][::-1]:
        if part.kind not in ("words", "inline", "literal", "reference", "comment"):
            break
        sentences = _SENTENCE_END.split(part.text) if part.kind == "words" else [part.text]
        found.append(part._replace(text=sentences[-1]))
        if len(sentences) > 1:
            break
    return reversed(found)


def _goes_on(parts: Sequence[Part], position: int) -> Iterator[Part]:
    """The paragraph after a formula, and on past any display that this paragraph leads into."""
    for k in range(position + 1, len(parts)):
        part, following = parts[k], parts[k + 1 : k + 2]
        is_led_into = following and following[0].kind == "display"
        if part.kind == "title" or (part.kind == "break" and not is_led_into):
            return
        if part.kind == "words" and re.search(r"\.\s+(?:For|If|When|Note|In)\b", part.text):
            return  # another case
        if part.kind == "words" and k == position + 1 and re.match(r"(?:For|If|When)\b", part.text):
            return
        yield part
