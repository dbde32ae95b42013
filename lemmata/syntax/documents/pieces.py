"""What a document is made of, whatever its format. Macros are already expanded."""

from __future__ import annotations

import re
from typing import Literal

from ...core import Place
from ...core.records import record
from .prose import Spot
from .spelling import Spelling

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

BlockKind = Literal[
    "section", "theorem", "assumption", "definition", "example", "exercise", "remark", "algorithm",
    "proof",
]  # fmt: skip
_BLOCK_NAMES: dict[BlockKind, str] = {
    "proof": r".*proof.*|pf|solution|证明",
    "theorem": r".*(?:theorem|thm|lemma|proposition|corollary)|lem|prop|coro?|claim|fact|conjecture"
    r"|observation|restatable|定理|引理|命题|推论",
    "assumption": r".*assumptions?|assum|assump|ass|asm|hypothesis|hyp|condition|假设",
    "definition": r".*definition|defn?|dfn|notation|定义",
    "example": r".*example|eg|exmp|例",
    "exercise": r"exercise|problem|question|exer|homework|习题",
    "remark": r"remark|rem|rmk",
    "algorithm": r"algorithm",
}
_REFERENCE = re.compile(
    r"\\(?:eq|auto|[cC]|v|name)?ref\*?\s*\{([^{}]*)\}|\\hyperref\[([^\]]*)\]"
    r"|(?:\{[a-z:]*(?:eq|ref)\}|:(?:eq|num)?ref:|:eq:)`(?:[^`<]*<)?([^`>]+)>?`"
    r"|\\@ref\(([^()]+)\)|(?<!\w)@((?:eq|thm|lem|cor|prp|def)[-:][\w:-]*\w)|\]\(#([\w:.-]+)\)"
)


@record
class Display:
    text: str
    """With its line breaks where the source has them."""
    place: Place
    spot: Spot
    spellings: tuple[Spelling, ...] = ()
    """The macros that the author typed in it."""
    environment: str = ""
    label: str | None = None
    fault: str | None = None
    """Why it cannot be read at all."""
    identity: str | None = None
    """The text that its id is made from, if that is not `text`."""
    joins_previous: bool = False
    """It shares a `subequations` or a `math` directive with the display before it."""


@record
class Inline:
    text: str
    place: Place
    spot: Spot
    spellings: tuple[Spelling, ...] = ()


@record
class Directive:
    name: str
    argument: str
    place: Place
    row: int | None = None
    """The row of the next display that it stands beside, if it is about that alone."""


@record
class Title:
    text: str


@record
class Section:
    level: int
    title: str
    cites: tuple[str, ...] = ()
    """The labels that its title refers to, as in "Proof of Theorem 2"."""


@record
class Opening:
    """The start of a theorem, a proof, an example or the like."""

    kind: BlockKind
    title: str
    cites: tuple[str, ...] = ()


@record
class Closing:
    kind: BlockKind


@record
class Label:
    """It names the section or the theorem that it stands in."""

    name: str


def block_kind(name: str) -> BlockKind | None:
    """What an environment or a heading of this name holds."""
    plain = name.lower().strip("* ")
    return next((k for k, names in _BLOCK_NAMES.items() if re.fullmatch(names, plain)), None)


class HeadedBlocks:
    """A heading within the text, such as **Proof**, opens a block that the next heading ends."""

    def __init__(self) -> None:
        self._open: BlockKind | None = None

    def next(self, heading: str) -> list[Opening | Closing]:
        closing = [Closing(self._open)] if self._open else []
        self._open = block_kind(re.split(r"\W", heading, maxsplit=1)[0])
        return [*closing, Opening(self._open, heading.strip(".: "))] if self._open else [*closing]


def references_in(text: str) -> list[str]:
    """The labels that a text cites, in the syntax of LaTeX or of any dialect of Markdown."""
    groups = ("".join(found) for found in _REFERENCE.findall(text))
    return [label.strip() for group in groups for label in group.split(",")]


def plain_title(title: str) -> str:
    """Without labels and the commands that style it. Mathematics stays as it is typed."""
    title = _REFERENCE.sub(lambda match: ", ".join(references_in(match[0])), title)
    title = re.sub(r"\\(?:label|thanks|footnote|cite[a-z]*)\{[^{}]*\}|\{#[^{}]*\}", "", title)
    words = re.sub(r"(\$[^$]*\$)|\\\\|~", lambda match: match[1] or " ", title)
    return " ".join(re.sub(r"(\$[^$]*\$)|\\[A-Za-z]+|[{}*\\]", r"\1", words).split())[:200]


@record
class Unread:
    """A part of the document, such as a missing file, that may hold displays."""

    reason: str
    place: Place
    is_finding: bool | None = None
    """If None, it is a finding in a document that asserts anything."""
    asserts: bool = False
    """It is an assertion that was set aside, with no quotation mark right before it."""


@record
class Figure:
    """Code or a picture, in which no formula is read."""

    place: Place


@record
class Loose:
    """A relation in text that is printed, but is not read as mathematics."""

    place: Place


Piece = (
    Figure | Loose | Display | Inline | Directive | Title | Section | Opening | Closing | Label
    | Unread
)  # fmt: skip
