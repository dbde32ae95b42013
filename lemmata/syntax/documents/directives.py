"""The author's `audit:` comments, and an account of those that stand where none is read."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

from ...core import Place, UsageError
from .pieces import Directive, Unread

DIRECTIVES = ("assume", "claim", "claim-all", "erratum", "given", "skip", "code")
ASSERTING = ("claim", "claim-all", "erratum", "code")
_NAMES = "|".join(sorted(DIRECTIVES, key=len, reverse=True))
_DIRECTIVE = re.compile(r"\s*(audit)\s*:\s*(claim-all|[A-Za-z]*)(.*)", re.IGNORECASE | re.DOTALL)
_WRITTEN = re.compile(
    # A slip of the pen counts too: `audit - claim`, `Audit claim`, `lemmata: claim`.
    rf"(?:audit|lemmata(?=:))(?P<colon>[^\w\n]{{0,40}}[:：꞉∶])?\W{{0,40}}?"
    rf"(?P<name>{_NAMES})(?![a-z])",
    re.IGNORECASE,
)
_IN_COMMENT = re.compile(r"^\W*$|[%#]|<!|/[/*]|\{\s*$|\.\. *$")
_OPENS_COMMENT = re.compile(r"(?:%|<!-+|\.\.)\W*$")
_REST_OF_LINE = re.compile(r"[^\S\n]*(?:(?!-->)\S+)?[^\S\n]*(?:-->|$)", re.MULTILINE)


class Written(NamedTuple):
    name: str
    line: int
    """Counted from 1."""
    start: int
    before: str
    """What its line has before it."""

    @property
    def is_quoted(self) -> bool:
        return re.search(r"""(?<!["'])[`'"][\s%#<!.-]*$""", self.before) is not None


def docstring_lines(source: str) -> list[range]:
    """Those of every string that is a statement by itself, in a Python module."""
    import ast

    try:
        statements = (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Expr))
    except (SyntaxError, ValueError):
        return [range(len(source))]
    strings = (node for node in statements if isinstance(node.value, ast.Constant))
    return [range(node.lineno, (node.end_lineno or 0) + 1) for node in strings]


def written_directives(text: str) -> Iterator[Written]:
    """All that looks like a directive, whether or not a reader would take it for one."""
    line, position = 1, 0
    for match in _WRITTEN.finditer(text) if re.search("(?i:audit)|lemmata:", text) else ():
        line, position = line + text.count("\n", position, match.start()), match.start()
        before = text[max(position - 200, 0) : position].rpartition("\n")[2]
        is_alone = _REST_OF_LINE.match(text, match.end()) is not None
        if match["colon"]:
            is_meant = is_alone or _IN_COMMENT.search(before) is not None
        else:
            is_meant = is_alone and _OPENS_COMMENT.search(before) is not None
        if is_meant:
            yield Written(match["name"].lower(), line, position, before)


def directive_in(comment: str, place: Place) -> Directive | None:
    """The directive that a comment holds, given without its comment marks."""
    match = _DIRECTIVE.fullmatch(comment)
    if not match:
        if lacking := re.match(rf"\s*audit +({_NAMES})(?!\S)", comment):
            raise UsageError(f"{place}: a colon is missing: write `audit: {lacking[1]}`")
        return None
    word, name, argument = match.groups()
    if name in DIRECTIVES and not argument[:1].strip():
        return Directive(name, argument.strip(), place)
    if word != "audit" and name.lower() not in DIRECTIVES:  # a remark: "Audit: ask Ann"
        return None
    written = (f"{name}{argument}".split() or [""])[0]
    raise UsageError(
        f"{place}: unknown directive {written[:40]!r}; the directives are {', '.join(DIRECTIVES)}"
    )


def unread_directives(
    text: str, origin: Place, read: set[Place], is_set_aside: Callable[[int], bool], advice: str
) -> Iterator[Unread]:
    """One for each directive in the text that was not read. An assertion is then a finding, unless
    the author set its line aside, as text that is quoted or not printed."""
    counts: Counter[int] = Counter()
    for written in written_directives(text):
        name, place = written.name, origin.below(written.line - 1)
        counts[line := place.line] += 1
        if place in read and counts[line] == 1:
            continue
        if is_set_aside(line):
            reason = f"this `audit: {name}` is in text that is quoted or not printed"
            asserts = name in ASSERTING and not written.is_quoted
            yield Unread(f"{reason}, so it has no effect", place, False, asserts)
        else:
            reason = f"this `audit: {name}` is not read where it stands; {advice}"
            yield Unread(reason, place, is_finding=name in ASSERTING)
