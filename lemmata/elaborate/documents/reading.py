"""Walks through a document's pieces, keeping what is known, and turns displays into steps."""

from __future__ import annotations

import hashlib
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import accumulate
from pathlib import Path

from ...core import Expected, Header, Place, Result, UsageError
from ...core.records import record
from ...syntax.documents import shapes
from ...syntax.documents.chains import Chain, chains_of
from ...syntax.documents.directives import ASSERTING
from ...syntax.documents.folders import pieces_of
from ...syntax.documents.layout import Layout
from ...syntax.documents.pieces import (
    Closing,
    Directive,
    Display,
    Figure,
    Inline,
    Label,
    Loose,
    Opening,
    Piece,
    Section,
    Title,
    Unread,
)
from ...syntax.documents.prose import Spot
from ...syntax.signs import SIGN
from . import cues, learning
from .accounting import SideRelation, display_relations, inline_relations
from .displays import DisplayReader, skipped
from .facts import Fact, Knowledge
from .marks import Blanket, Marks, condition_of, is_local
from .roles import statements_of
from .sentences import ProseReader
from .statements import SUPPOSED, Block, Outline, Statement
from .steps import Erratum, Implementation, InlineStep, Stated, Step
from .usage import Shown

Item = SideRelation | Step | Stated | InlineStep | Erratum | Implementation | Result
_MAX_DISPLAY_LENGTH = 1_000_000
_MAX_BRACE_DEPTH = 100
_TRAILING = "this directive follows a display on its line: put it above the one that it is about"
_LOOSE = (
    "a directive asserts what stands here, but this relation is not in a formula that is read: "
    "write it as a display of amsmath, or move the directive"
)


@record
class Document:
    items: list[Item]
    """At least one for every display, in source order."""
    outline: Outline


def read_document(path: Path) -> Document:
    """Raises `UsageError`."""
    pieces, wanted = pieces_of(path)
    is_tex = path.suffix.lower() in (".tex", ".ltx")
    walk = _Walk("% audit: {}" if is_tex else "<!-- audit: {} -->")
    walk.is_gate = any(isinstance(p, Directive) and p.name in ASSERTING for p in pieces)
    title = next((p.text for p in pieces if isinstance(p, Title) and p.text), None)
    walk.outline.root.title, walk.outline.is_untitled = title or path.name, not title
    items: list[Item] = []
    for position, piece in _explanations_first(pieces, walk.is_gate):
        found = walk.take(piece)
        if position in wanted:
            items += found
    walk.marks.refuse("the end of the document")
    items += walk.end_blankets(everywhere=True)
    walk.outline.usage.is_complete = True
    return Document(items, walk.outline)


def _explanations_first(pieces: list[Piece], is_gate: bool) -> Iterator[tuple[int, Piece]]:
    """The "where ..." after a display is learnt before the display is read."""
    held: list[tuple[int, Piece]] = []
    for position, piece in enumerate(pieces):
        if isinstance(piece, Loose) and not is_gate:
            continue
        if not (isinstance(piece, Inline) and cues.explains_display(piece.spot.before)):
            yield from held
            held.clear()
        if isinstance(piece, Display):
            held.append((position, piece))
        else:
            yield position, piece
    yield from held


@dataclass
class _Walk:
    comment: str
    is_gate: bool = False
    knowledge: Knowledge = field(default_factory=Knowledge)
    marks: Marks = field(default_factory=Marks)
    """For the next display."""
    carried: Marks = field(default_factory=Marks)
    """For the next display, if it joins the last."""
    last_line: Place | None = None
    """Where the last display ends."""
    unmarked: set[Place] = field(default_factory=set)
    """The displays that no directive is about."""
    blankets: list[Blanket] = field(default_factory=list)
    last: Chain | None = None
    last_inline: str = ""
    outline: Outline = field(default_factory=Outline)
    linked: list[Statement] = field(default_factory=list)
    """The chain that `last` ends."""
    unlisted: list[Statement] = field(default_factory=list)
    """Inline statements that explain a display, and so are read before it."""
    hypotheses: dict[Block | None, list[Fact]] = field(default_factory=dict)
    """What each theorem or exercise says of its letters."""
    ids: Counter[str] = field(default_factory=Counter)

    def __post_init__(self) -> None:
        self.prose = ProseReader(self.knowledge, self.outline)

    def take(self, piece: Piece) -> list[Item]:
        if isinstance(piece, Display | Inline):
            self.outline.situated.setdefault(
                piece.spot.sentence, (self.outline.current, piece.place)
            )
            is_given = isinstance(piece, Display) and "given" in self.marks.whole
            self.knowledge.spot = None if is_given else piece.spot
            self.prose.advance(piece.spot, piece.place)
        if isinstance(piece, Display):
            if piece.place == self.last_line:
                piece = replace(piece, joins_previous=True)
            self.last_line = piece.place.below(piece.text.count("\n"))
            if not self.marks.whole and not self.blankets:
                self.unmarked.add(piece.place)
            if piece.joins_previous and not self.marks.whole:
                self.marks = Marks(self.carried.whole, self.carried.local + self.marks.local)
            if not piece.joins_previous or self.marks.expected:
                self.carried = self.marks.carried_on()
            for blanket in self.blankets:
                blanket.steps += self.marks.expected is not None
            return self._display(piece)
        if isinstance(piece, Loose) and (self.marks.expected or self.blankets):
            return [self._warning(_LOOSE, piece.place, "holds")]
        if isinstance(piece, Figure) and self.marks.asserts_at(piece.place):
            fault = "this is code or a picture, in which no formula is read; write it as a display"
            return self._display(Display("", piece.place, Spot(), fault=fault))
        if isinstance(piece, Directive):
            if piece.name in ASSERTING and piece.place == self.last_line:
                return [self._warning(_TRAILING, piece.place, "holds"), *self._directive(piece)]
            return self._directive(piece)
        if isinstance(piece, Unread):
            is_finding = self.is_gate if piece.is_finding is None else piece.is_finding
            # What is set aside must take its display with it.
            is_finding |= piece.asserts and any(
                piece.place.below(k) in self.unmarked for k in range(1, 5)
            )
            return [self._warning(piece.reason, piece.place, "holds" if is_finding else None)]
        if isinstance(piece, Inline) and self.marks.expected and _stands_alone(piece):
            return self.take(Display(piece.text, piece.place, piece.spot, piece.spellings))
        if isinstance(piece, Inline):
            return self._inline(piece)
        if isinstance(piece, Label):
            self.outline.label(piece.name)
        elif isinstance(piece, Section):
            self.marks.refuse("the next section")
            self.knowledge.enter_section(piece.level)
            self.outline.open_section(piece.level, piece.title, piece.cites)
            self._resume_theorem()
            self.last = None
        elif isinstance(piece, Opening):
            self._open(piece)
        elif isinstance(piece, Closing):
            self._close(piece)
        return self.end_blankets()

    def _open(self, opening: Opening) -> None:
        self.outline.open(opening.kind, opening.title, opening.cites)
        if opening.kind == "proof":
            self.knowledge.enter_proof()
            self._resume_theorem()
        elif opening.kind in ("theorem", "exercise", "example", "remark"):
            self.knowledge.enter_statement()

    def _close(self, closing: Closing) -> None:
        block = self.outline.current.within(closing.kind)
        self.outline.close(closing.kind)
        if closing.kind == "proof":
            self.knowledge.leave_proof()
            if block and block.proves and not self.outline.current.within("proof"):
                self.knowledge.question_statement()
        elif closing.kind in ("example", "remark"):
            self.knowledge.leave_statement()
        elif block and closing.kind in ("theorem", "exercise"):
            self.hypotheses[block] = self.knowledge.close_statement()

    def _resume_theorem(self) -> None:
        if (theorem := self.outline.current.proves) in self.hypotheses:
            self.knowledge.resume_statement(self.hypotheses[theorem])

    def _directive(self, directive: Directive) -> list[Item]:
        if directive.name == "claim-all":
            if directive.argument:
                raise UsageError(f"{directive.place}: `claim-all` takes no argument")
            self.blankets.append(Blanket(directive, self.outline.current))
        elif directive.name != "assume" or is_local(directive):
            self.marks.add(directive)
        elif fault := learning.assume(self.knowledge, condition_of(directive), directive.place):
            return [self._warning(f"cannot read this assumption: {fault}", directive.place)]
        else:
            self.outline.show(Shown(condition_of(directive), directive.place, "stated"))
        return []

    def end_blankets(self, *, everywhere: bool = False) -> list[Item]:
        """A `claim-all` that asserted nothing is a finding."""
        lineage = [] if everywhere else self.outline.current.lineage
        ended = [blanket for blanket in self.blankets if blanket.block not in lineage]
        self.blankets = [blanket for blanket in self.blankets if blanket.block in lineage]
        remark = "no displayed step follows this `claim-all` in its proof or section"
        return [self._warning(remark, b.directive.place, "holds") for b in ended if not b.steps]

    def _under_blanket(self, item: Item) -> Item:
        """Definitions stay what they are, unless it is doubtful that they are definitions."""
        if isinstance(item, Stated):
            role = item.step.statement.role
            is_fact = role == "declaration" and not shapes.is_list_of_names(item.step.left)
            item = item.step if is_fact or role in ("step", "claimed") else item
        if isinstance(item, Step) and item.statement.role != "hypothesis":
            for blanket in self.blankets:
                blanket.steps += 1
        elif not (isinstance(item, Result) and "unread" in item.details):
            return item
        return replace(item, header=replace(item.header, expected="holds"))

    def _warning(self, remark: str, place: Place, expected: Expected = None) -> Result:
        header = self._header(self._id(None, remark, place), place, expected)
        return Result(header, "open", reason=remark, details={"lint": [remark]})

    def _header(self, id: str, place: Place, expected: Expected) -> Header:
        titles = self.outline.current.titles
        header = Header(id, place.file, place.line, expected, place.cell, section=titles)
        return replace(header, document=self.outline.title)

    def _id(self, label: str | None, text: str, place: Place, prefix: str = "") -> str:
        """From the content and not the line, so that a baseline survives edits elsewhere."""
        digest = hashlib.sha256(ascii("".join(text.split())).encode()).hexdigest()[:6]
        name = label or f"{Path(place.file).stem}-{prefix}{digest}"
        self.ids[name] += 1
        return name if self.ids[name] == 1 else f"{name}~{self.ids[name]}"

    def _inline(self, inline: Inline) -> list[Item]:
        self.last_inline = inline.text
        if fault := _past_a_limit(inline.text):
            return [self._warning(fault, inline.place, "holds")] if self.marks.expected else []
        if not shapes.may_relate(inline.text) and not (
            self.marks.expected and SIGN.search(inline.text)
        ):
            self.prose.read(inline, [])
            if not shapes.is_list_of_names(inline.text) or "^" in inline.text:
                self.outline.show(Shown(inline.text, inline.place))
            return []
        chains, layout = chains_of(inline.text)
        is_claimed = self.marks.expected and not cues.explains_display(inline.spot.before)
        related = [chain for chain in chains if chain.relations or is_claimed]
        statements = self._statements(inline, related, layout, [])
        name = self._id(None, inline.text, inline.place, "inline-")
        header = self._header(name, inline.place, None)
        reader = DisplayReader(self.knowledge, inline, header, self.comment, None, statements)
        steps = list(reader.inline_steps([chain for chain in related if chain.relations]))
        sides = []
        if related and (is_claimed or self.blankets):
            sides = list(inline_relations(reader, related, bool(is_claimed)))
        self.prose.read(inline, chains)
        listed = [statement for found in statements.values() for statement in found]
        if cues.explains_display(inline.spot.before):
            self.unlisted += listed
        else:
            self._list(listed)
        asserted = {id(side.step.statement) for side in sides}
        self.outline.unasserted += listed
        return [
            InlineStep(replace(step, header=replace(step.header, id=f"{name}/{number}")))
            for number, step in enumerate(steps, 1)
            if id(step.statement) not in asserted
        ] + self._beside(name, sides)

    def _beside(self, name: str, relations: list[SideRelation]) -> list[Item]:
        """Their ids are not numbers, so that no step is renumbered."""
        items: list[Item] = []
        for relation in relations:
            id = self._id(f"{name}/side", "", relation.step.statement.place)
            header = replace(relation.step.header, id=id, expected="holds", refutes=None)
            items.append(replace(relation, step=replace(relation.step, header=header)))
        return items

    def _statements(
        self, piece: Display | Inline, chains: list[Chain], layout: Layout, linked: list[Statement]
    ) -> dict[int, list[Statement]]:
        found = statements_of(piece, chains, layout, self.outline, linked)
        return dict(zip(map(id, chains), found, strict=True))

    def _list(self, statements: list[Statement]) -> None:
        for statement in (*statements, *self.unlisted):
            self.outline.add(statement)
            for text in (statement.text, *statement.conditions):
                self.outline.show(Shown(text, statement.place))
        self.unlisted = []

    def _display(self, display: Display) -> list[Item]:
        marks, self.marks = self.marks, Marks()
        is_covered = bool(self.blankets) and not marks.whole
        bounds = self.prose.bounds_of(display)
        place = display.place
        if fault := _past_a_limit(display.text):
            display = replace(display, text="", fault=fault)
        chains, layout = chains_of(display.text, display.environment)
        expected = marks.expected
        name = self._id(
            marks.id or display.label or layout.label, display.identity or display.text, place
        )
        header = self._header(name, place, expected)
        if expected == "refuted":
            header = replace(header, refutes="erratum")
        chains = [] if display.fault else chains
        if "skip" in marks.whole or not chains:
            self._list([])
            self.outline.skipped += [] if expected else [(place, self.outline.current)]
            statement = r", \quad ".join(chain.text for chain in chains)
            result = _unchecked(header, statement, marks.whole.get("skip"), display.fault)
            if is_covered and not display.fault and SIGN.search(display.text):
                return [self._warning(_LOOSE, place, "holds")]
            return [self._under_blanket(result) if is_covered else result]
        # A display that opens with a sign goes on from the formula in its own sentence.
        goes_on = not chains[0].sides[0] or chains[0].arrow
        follows_inline = display.spot.before.rstrip(" \n,:").endswith("$")
        if goes_on and follows_inline and not _past_a_limit(self.last_inline):
            self.last = next(reversed(chains_of(self.last_inline)[0]), None)
            self.linked = []
        is_continued = not chains[0].sides[0] and self.last is not None
        if self.last and is_continued:
            chains[0].sides[0] = self.last.sides[-1]
        statements = self._statements(display, chains, layout, self.linked if is_continued else [])
        reader = DisplayReader(
            self.knowledge,
            display,
            header,
            self.comment,
            self.last,
            statements,
            bounds,
            tuple(marks.local),
            bool(self.blankets),
        )
        self.last, self.linked = chains[-1], statements[id(chains[-1])][0].chain
        items: list[Item]
        known = self.knowledge.learnt
        if "code" in marks.whole:
            items = [reader.implementation(chains, marks.whole["code"].argument)]
        else:
            entries = (
                reader.premises(chains) if "given" in marks.whole else reader.steps(chains, layout)
            )
            parts = tuple(entry.result if isinstance(entry, Stated) else entry for entry in entries)
            items = [Erratum(parts)] if expected == "refuted" and parts[1:] else list(entries)
        if "given" not in marks.whole:
            conditions = [condition.text for chain in chains for condition in chain.conditions]
            self.prose.note_definitions(display.spot, self.knowledge.since(known), conditions)
        listed = statements[id(chains[0])][0].display
        for relation in listed:
            relation.explanations, relation.is_given = self.unlisted, "given" in marks.whole
        is_checked = expected or self.blankets
        self.outline.unasserted += [s for s in listed if not is_checked or s.role in SUPPOSED]
        self._list(listed)
        items = list(map(self._under_blanket, items)) if is_covered else items
        if expected or is_covered:
            items += self._beside(name, display_relations(reader, chains, items))
        return items


def _stands_alone(inline: Inline) -> bool:
    """A relation with no words round it, as in a `center`, is a display in all but name."""
    has_words = re.search(r"[\w$]", inline.spot.before + inline.spot.after.partition("\n")[0])
    return not has_words and shapes.may_relate(inline.text)


def _past_a_limit(text: str) -> str | None:
    if len(text) > _MAX_DISPLAY_LENGTH:
        return f"this display is longer than the limit of {_MAX_DISPLAY_LENGTH:,} characters"
    depths = accumulate(1 if brace == "{" else -1 for brace in re.findall(r"(?<!\\)[{}]", text))
    if max(depths, default=0) > _MAX_BRACE_DEPTH:
        return f"this display nests braces deeper than the limit of {_MAX_BRACE_DEPTH}"
    return None


def _unchecked(header: Header, statement: str, skip: Directive | None, fault: str | None) -> Result:
    if skip:
        return skipped(header, statement, skip)
    if fault:
        return Result(header, "open", reason=fault, details={"lint": [fault], "unread": True})
    return Result(header, "open" if header.expected else "given", reason="It holds no formula.")
