"""The author's `audit:` comments, and an account of those that stand where none is read."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator

from ...core import Place, UsageError
from .pieces import Directive, Unread

DIRECTIVES = ("assume", "claim", "claim-all", "erratum", "given", "skip", "code")
ASSERTING = ("claim", "claim-all", "erratum", "code")
_NAMES = "|".join(sorted(DIRECTIVES, key=len, reverse=True))
_DIRECTIVE = re.compile(r"\s*(audit)\s*:\s*(claim-all|[A-Za-z]*)(.*)", re.IGNORECASE | re.DOTALL)
_WRITTEN = re.compile(rf"\baudit[^\S\n]*[:：]\s*({_NAMES})\b", re.IGNORECASE)
_IN_COMMENT = re.compile(r"^\W*$|[%#]|<!|/[/*]")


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
    line, position = origin.line, 0
    counts: Counter[int] = Counter()
    for match in _WRITTEN.finditer(text):
        line, position = line + text.count("\n", position, match.start()), match.start()
        before = text[max(position - 200, 0) : position].rpartition("\n")[2]
        place, name = origin.below(line - origin.line), match[1].lower()
        counts[line] += 1
        if not _IN_COMMENT.search(before) or (place in read and counts[line] == 1):
            continue
        if is_set_aside(line):
            reason = f"this `audit: {name}` is in text that is quoted or not printed"
            yield Unread(f"{reason}, so it has no effect", place, is_finding=False)
        else:
            reason = f"this `audit: {name}` is not read where it stands; {advice}"
            yield Unread(reason, place, is_finding=name in ASSERTING)
