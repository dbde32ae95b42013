"""The sentences of a document, whose words tell a definition from a case or a hypothesis."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from ...core.records import record

INLINE, DISPLAY = "$", "§"
"""What stands for a formula in the text of a sentence."""

_ABBREVIATIONS = ("i.e", "e.g", "i.i.d", "w.r.t", "s.t", "a.s", "r.v", "cf", "eq", "eqs", "eqn")
_ABBREVIATIONS_OF_PARTS = ("resp", "thm", "lem", "prop", "sec", "fig", "def", "et al")
_SENTENCE_END = re.compile(
    r"\."
    + "".join(rf"(?<!\b{re.escape(word)}\.)" for word in _ABBREVIATIONS + _ABBREVIATIONS_OF_PARTS)
    + r"(?=\s)|[!?;](?=\s)|[。！？；]",
    re.IGNORECASE,
)
_NEW_PARAGRAPH = re.compile(r"(?:§\s*?|\s*?)\n[ \t]*\n\s*(?=[^a-z\s])")
_ITEM = re.compile(r"(?m)^[ \t]*\d+\.[ ](?=[A-Z])")
_HEADING = re.compile(r"(?m)^#{1,6} [^\n]*(?=\n)")
"""Markdown's. Its words are the title of a section, and no part of the next sentence."""
_TIE = re.compile("(?<!~)~(?!~)")
_SETTING = re.compile(  # an option, an attribute, a ruled line, or `n = 2`
    r"""[A-Za-z]{3} *=|=["']|==+"""
    r"""|(?<![\w^)\]+*/-])(?<![+*/-] )[A-Za-z]\w? *= *-?[\w.]+\b(?! *[\^(+*/-])"""
)
_LEAD_LENGTH = 160
_MAX_LENGTH = 2000


@dataclass(eq=False, slots=True)
class Sentence:
    """A display ends one, and what follows the display is another that starts with its sign."""

    text: str = ""
    paragraph: int = 0
    is_question: bool = False
    is_heading: bool = False
    formulas: dict[int, str] = field(default_factory=dict)
    """Its inline formulas, by their offset in the text."""
    cites: list[str] = field(default_factory=list)
    preceding: Sentence | None = field(default=None, repr=False)
    following: Sentence | None = field(default=None, repr=False)


@record
class Spot:
    """Where a formula stands in its sentence."""

    sentence: Sentence = field(default_factory=Sentence)
    offset: int = 0
    is_aside: bool = False
    """In a footnote, a caption, a note to oneself or struck text."""

    @property
    def before(self) -> str:
        return self.sentence.text[max(self.offset - _LEAD_LENGTH, 0) : self.offset]

    @property
    def sequel(self) -> Sentence | None:
        """For a display, the sentence that goes on from it or comes next."""
        is_display = self.sentence.text[self.offset : self.offset + 1] != INLINE
        return self.sentence.following if is_display else None

    @property
    def after(self) -> str:
        return self.sequel.text[1:] if self.sequel else self.sentence.text[self.offset + 1 :]


def _has_equation(before: str, text: str) -> bool:
    return "=" in _SETTING.sub(" ", before.replace("=", " ") + text)


class Prose:
    def __init__(self) -> None:
        self.sentence = Sentence()
        self.asides = 0
        """How many footnotes and captions are open."""

    def add(self, text: str) -> bool:
        """Returns whether the text has an equation of more than a name and a value."""
        is_loose = "=" in text and _has_equation(self.sentence.text[-20:], text)
        text = self.sentence.text + _ITEM.sub(
            "\n- ", _TIE.sub(" ", _HEADING.sub("", text))
        ).replace(DISPLAY, " ")
        start = 0
        for end in _SENTENCE_END.finditer(text, max(len(self.sentence.text) - 1, 0)):
            self.sentence.text = text[start : end.start()]
            self.sentence.is_question = end[0] in "?？"
            self.end_sentence()
            start = end.end()
        self.sentence.text = text[start:]
        if len(self.sentence.text) > _MAX_LENGTH:  # a table or a list, which has no full stops
            self.end_sentence()
        return is_loose

    def end_sentence(self, opening: str = "") -> None:
        self._count_paragraph()
        self.sentence.following = Sentence(
            opening, self.sentence.paragraph, preceding=self.sentence
        )
        self.sentence = self.sentence.following

    def heading(self, title: str) -> None:
        """One that starts no section, as that of a paragraph."""
        self.end_sentence()
        self.sentence.text, self.sentence.is_heading = title.replace(INLINE, " "), True
        self.end_sentence()

    def cite(self, labels: list[str]) -> None:
        self.sentence.cites += labels
        self.add(" (ref) ")

    def inline(self, formula: str) -> Spot:
        spot = Spot(self.sentence, len(self.sentence.text), self.asides > 0)
        self.sentence.formulas[spot.offset] = formula
        self.sentence.text += INLINE
        return spot

    def display(self) -> Spot:
        spot = Spot(self.sentence, len(self.sentence.text))
        self.end_sentence(DISPLAY)
        return spot

    def _count_paragraph(self) -> None:
        """A blank line round a display does not count, unless a new sentence follows it."""
        self.sentence.paragraph += bool(_NEW_PARAGRAPH.match(self.sentence.text))
