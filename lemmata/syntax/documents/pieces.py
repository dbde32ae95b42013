"""What a document is made of, whatever its format. Macros are already expanded."""

from __future__ import annotations

import re
from dataclasses import dataclass

from ...core import Place, UsageError

DISPLAY_ENVIRONMENTS = frozenset(
    f"{name}{star}"
    for name in [
        "equation",
        "align",
        "alignat",
        "flalign",
        "xalignat",
        "xxalignat",
        "gather",
        "multline",
        "eqnarray",
        "displaymath",
        "dmath",
        "IEEEeqnarray",
        "empheq",
    ]
    for star in ("", "*")
)
DIRECTIVES = ("assume", "claim", "erratum", "given", "skip", "code")
_DIRECTIVE = re.compile(r"\s*(audit)\s*:\s*([A-Za-z]*)(.*)", re.IGNORECASE | re.DOTALL)
_STATEMENT = re.compile(
    r"(?:(?P<example>example|eg|remark)|theorem|thm|lemma|lem|proposition|prop|corollary|cor"
    r"|exercise|problem)\*?",
    re.IGNORECASE,
)
_SENTENCE_END = re.compile(r"[.!?;]\s|[。！？；]")
_LEAD_LENGTH = 160


@dataclass(frozen=True, slots=True)
class Display:
    text: str
    """With its line breaks where the source has them."""
    place: Place
    lead: str = ""
    """The sentence so far. In it `$` stands for inline mathematics and `§` for a display."""
    label: str | None = None
    fault: str | None = None
    """Why it cannot be read at all."""


@dataclass(frozen=True, slots=True)
class Inline:
    text: str
    place: Place
    lead: str


@dataclass(frozen=True, slots=True)
class Directive:
    name: str
    argument: str
    place: Place


@dataclass(frozen=True, slots=True)
class Section:
    level: int


@dataclass(frozen=True, slots=True)
class Proof:
    begins: bool


@dataclass(frozen=True, slots=True)
class Statement:
    """An end of a theorem, lemma or example, whose letters are its own."""

    begins: bool
    is_example: bool


def statement(environment: str, begins: bool) -> Statement | None:
    match = _STATEMENT.fullmatch(environment)
    return match and Statement(begins, bool(match["example"]))


@dataclass(frozen=True, slots=True)
class Unread:
    """A part of the document, such as a missing file, that may hold displays."""

    reason: str
    place: Place


Piece = Display | Inline | Directive | Section | Proof | Statement | Unread


def directive_in(comment: str, place: Place) -> Directive | None:
    """The directive that a comment holds, given without its comment marks."""
    match = _DIRECTIVE.fullmatch(comment)
    if not match:
        if lacking := re.match(rf"\s*audit +({'|'.join(DIRECTIVES)})(?!\S)", comment):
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


class Prose:
    """The sentence being read, whose words tell a definition from a case or a hypothesis."""

    def __init__(self) -> None:
        self.lead = ""

    def add(self, text: str) -> None:
        self.lead = _SENTENCE_END.split(self.lead + text[-4 * _LEAD_LENGTH :])[-1][-_LEAD_LENGTH:]
