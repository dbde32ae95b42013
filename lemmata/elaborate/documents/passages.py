"""Every sentence of a document with its place, and what of it the grammar has consumed."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

from ...core import Place
from ...syntax.documents import shapes
from ...syntax.documents.prose import DISPLAY, INLINE, Sentence, Spot
from ...syntax.formulas.trees import parse
from .descriptions import Description, descriptions, memberships
from .facts import is_understood
from .statements import ENCLOSED, Block, Outline
from .vocabulary import unread_words, words, words_of

_QUOTED_LENGTH = 80
_PLAIN_NOUNS = words(
    """matrix matrices vector vectors scalar scalars number numbers real reals constant constants
    integer integers whole natural random variable variables step size sizes stepsize learning rate
    function functions sequence sequences parameter parameters arbitrary fixed some any two three
    square dimensional strictly non identically distributed i.i.d"""
)
"""Within a description that was understood, these say no more than its type does."""
_LINKING = words("is are be for all any every each take consider choose denotes")
_UNRESTRICTED = re.compile(
    r"(?<=\$) (?:is|are|be) (?:an? |any |two )?(?:arbitrary|(?:arbitrary )?(?:function|variable"
    r"|parameter)s?)(?=\s*(?:$|,|and\b))"
)
_BEFORE_OPERAND = re.compile(
    r"(?:\b(?:respect to|by|over|for|all|any|every|each|of|\w+ing)|\$\s*(?:,|,?\s*and))\s*$"
)
_NUMBERED = re.compile(r"(?i)\b(?:by|of|from|using|in) (?:\w+\.? )?\(?[A-Z]?\.?\d")
_REPLACING = re.compile(r"\$[^$,]*\b(?:by|for)\s*\$")
_NO_EXPRESSION = (
    "unread",
    "glyph",
    "relation",
    "phrase",
    "words",
    "property",
    "in",
    "sim",
    "tends",
)


@dataclass(eq=False)
class Passage:
    """A sentence, a caption, or a heading within the text."""

    sentence: Sentence
    number: int
    block: Block
    place: Place
    """That of its first formula, or of the nearest one."""

    @cached_property
    def spots(self) -> list[tuple[str, Spot]]:
        return [(text, Spot(self.sentence, k)) for k, text in self.sentence.formulas.items()]

    @cached_property
    def keys(self) -> frozenset[str]:
        return frozenset().union(*map(shapes.keys, self.sentence.formulas.values()))

    @cached_property
    def described(self) -> dict[int, list[Description]]:
        """By the offset of the formula."""
        found = {spot.offset: list(descriptions(text, spot)) for text, spot in self.spots}
        return {offset: said for offset, said in found.items() if said}

    @cached_property
    def unread(self) -> tuple[str, ...]:
        """The words that are neither inert nor part of a description that was understood."""
        text = _UNRESTRICTED.sub("", " ".join(self.sentence.text.lower().split()))
        found = unread_words(text)
        if not found or not self.sentence.formulas:
            return found
        if self.refers:
            return found
        consumed: set[str] = set()
        for said in (said for each in self.described.values() for said in each):
            known = [a for a in said.adjectives if is_understood(stating(a))]
            if len(known) == len(said.adjectives) and not said.is_stand_in:
                consumed |= _LINKING | _PLAIN_NOUNS.intersection(words_of(said.words))
                consumed.update(words_of(" ".join(known).replace("non", "non ")))
                consumed.update(words_of(" ".join(known)))
        if any(True for text, spot in self.spots for _ in memberships(text, spot)):
            consumed |= _LINKING | words("in lies lie lives belongs maps vector matrix point")
        return tuple(word for word in found if word not in consumed)

    @property
    def refers(self) -> bool:
        """Whether it draws on an equation or a result elsewhere, which may say anything."""
        return bool(self.sentence.cites or _NUMBERED.search(self.sentence.text))

    @cached_property
    def loose_formulas(self) -> list[str]:
        """Those that are no relation, no subject of a description, and no mere operand as in
        "dividing by $n$". The sentence may say anything of them."""
        text = _UNRESTRICTED.sub(lambda match: "\0" * len(match[0]), self.sentence.text)
        is_member = any(True for formula, spot in self.spots for _ in memberships(formula, spot))
        is_replacing = _REPLACING.search(text)
        return [
            formula
            for formula, spot in self.spots
            if not (spot.offset in self.described or is_member or shapes.may_relate(formula))
            if not re.match(r"(?:[\s,]|and|\$)*\0|-|\s*matri", text[spot.offset + 1 :])
            if is_replacing
            or not _BEFORE_OPERAND.search(spot.before)
            or parse(formula).tree.has(*_NO_EXPRESSION)
        ]

    @property
    def is_consumed(self) -> bool:
        return not (self.unread or self.loose_formulas)

    @property
    def shown(self) -> str:
        """For a message: its words, and where they stand."""
        formulas = self.sentence.formulas
        parts = (
            f"${formulas[k]}$" if k in formulas else character
            for k, character in enumerate(self.sentence.text)
        )
        text = " ".join("".join(parts).split()).strip(f"{DISPLAY}-,. ")
        if len(text) > _QUOTED_LENGTH:
            text = text[:_QUOTED_LENGTH].rpartition(" ")[0] or text[:_QUOTED_LENGTH]
            text = f"{text.rpartition(INLINE)[0] if text.count(INLINE) % 2 else text} ..."
        return f'"{text}" ({"at" if formulas else "near"} {self.place})'

    def reaches(self, block: Block) -> bool:
        """What a theorem, a proof or an example says holds only there."""
        enclosure = self.block.within(*ENCLOSED)
        return not enclosure or any(enclosure in (b, b.proves) for b in block.lineage)


class Text:
    """The passages of a document, in order."""

    def __init__(self, outline: Outline) -> None:
        self.passages = [
            Passage(sentence, number, *where)
            for number, (sentence, where) in enumerate(_situated(outline))
        ]
        self._by_sentence = {passage.sentence: passage for passage in self.passages}

    def of(self, spot: Spot) -> Passage | None:
        return self._by_sentence.get(spot.sentence)

    @cached_property
    def worded(self) -> list[Passage]:
        """Without the gaps between displays."""
        return [p for p in self.passages if p.sentence.formulas or words_of(p.sentence.text)]


@lru_cache(maxsize=2)
def text_of(outline: Outline) -> Text:
    return Text(outline)


def _situated(outline: Outline) -> Iterator[tuple[Sentence, tuple[Block, Place]]]:
    """A sentence without a formula is put in the innermost block that holds both its neighbours."""
    seen: set[Sentence] = set()
    for start in outline.situated:
        if start in seen:
            continue
        sentence: Sentence | None = start
        while sentence and sentence.preceding:
            sentence = sentence.preceding
        waiting: list[Sentence] = []
        last = outline.root, outline.situated[start][1]
        while sentence:
            seen.add(sentence)
            if where := outline.situated.get(sentence):
                shared = next(b for b in where[0].lineage if b in last[0].lineage)
                yield from ((other, (shared, where[1])) for other in waiting)
                yield sentence, where
                waiting, last = [], where
            else:
                waiting.append(sentence)
            sentence = sentence.following
        yield from ((other, (outline.root, last[1])) for other in waiting)


def stating(adjective: str) -> str:
    text = rf"A, B \text{{ is }} {adjective}"
    return text.replace(r" is } \text{", " is ") if adjective.startswith(r"\text") else text
