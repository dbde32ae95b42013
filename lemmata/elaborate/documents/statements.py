"""Every relation of a document, with its part in the argument and the others that it may use."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from operator import attrgetter
from typing import Any, Literal

from ...core import Place, Term
from ...core.recall import asked
from ...syntax.documents.pieces import BlockKind
from ...syntax.documents.prose import Sentence, Spot
from ...syntax.documents.shapes import keys
from ...syntax.documents.spelling import Spelling
from ...syntax.formulas.trees import parse
from .usage import Evidence, Region, Usage

Role = Literal[
    "step",  # the author derives it, or recalls it
    "definition",
    "update",  # a recurrence, such as x_{t+1} = x_t - g_t
    "where",  # it explains a symbol of the display before it
    "declaration",  # a membership, a law or a signature
    "assumption",  # in an assumption environment, or after "suppose"
    "hypothesis",  # of a theorem, or before an arrow
    "conclusion",  # of a theorem
    "claimed",  # after "we claim that", and so not yet established
    "case",  # after "if" or "for", and so true in its own sentence only
    "value",  # such as n = 1
    "example",  # in a sentence that gives an example
    "mention",  # inline, with no word that tells
]
_LASTING: tuple[Role, ...] = ("definition", "update", "where", "declaration", "assumption")
_PASSING: tuple[Role, ...] = ("claimed", "case", "value", "example")
SUPPOSED: tuple[Role, ...] = ("assumption", "case")
ENCLOSED: tuple[BlockKind, ...] = ("theorem", "proof", "example", "exercise")
"""What is said in these blocks holds only there."""
_POSITION = attrgetter("position")


class _Index:
    """Statements by symbol, each list in the order of the document."""

    def __init__(self) -> None:
        self._lists: dict[str, list[Statement]] = defaultdict(list)

    def add(self, statement: Statement) -> None:
        for key in statement.symbols:
            self._lists[key].append(statement)

    def before(self, position: int, symbols: Iterable[str], count: int) -> Iterator[Statement]:
        for key in symbols:
            found = self._lists.get(key, [])
            end = bisect_left(found, position, key=_POSITION)
            yield from found[max(end - count, 0) : end]


@dataclass(eq=False, slots=True)
class Block:
    """A section, theorem, proof or the like. The document itself is a section with no parent."""

    kind: BlockKind
    title: str = ""
    parent: Block | None = field(default=None, repr=False)
    level: int = -1
    """Of a section."""
    labels: list[str] = field(default_factory=list)
    cites: tuple[str, ...] = ()
    statements: list[Statement] = field(default_factory=list, repr=False)
    """Those that stand directly in it."""
    proves: Block | None = field(default=None, repr=False)
    """The theorem of a proof, or of a section such as "Proof of Theorem 2"."""
    proofs: list[Block] = field(default_factory=list, repr=False)
    index: _Index = field(default_factory=_Index, repr=False)
    region: Region | None = field(default=None, repr=False)
    """The evidence of types that it shares with its theorem or proof, if it is in one."""
    section: int = 0
    """The number of the innermost section, in the order of the document."""

    @property
    def lineage(self) -> list[Block]:
        """It and the blocks round it, innermost first."""
        blocks = [self]
        while parent := blocks[-1].parent:
            blocks.append(parent)
        return blocks

    @property
    def titles(self) -> tuple[str, ...]:
        return tuple(block.title for block in reversed(self.lineage[:-1]) if block.title)

    @property
    def hint(self) -> tuple[str, ...]:
        """Tells it from most other blocks, and outlasts most edits."""
        return (*self.titles, *(statement.left for statement in self.statements[:1]))

    def within(self, *kinds: BlockKind) -> Block | None:
        return next((block for block in self.lineage if block.kind in kinds), None)


@dataclass(eq=False, slots=True)
class Statement:
    """One relation, displayed or inline, with its macros expanded.

    A displayed formula that could not be split has only a left side.
    """

    left: str
    sign: str
    right: str
    place: Place
    role: Role
    block: Block = field(repr=False)
    outline: Outline = field(repr=False)
    spot: Spot = field(repr=False)
    is_inline: bool = False
    position: int = 0
    """Among all the statements of the document."""
    rows: range = range(0)
    """Those of its display that it covers."""
    labels: tuple[str, ...] = ()
    """The labels and tags of its row, or the one label of its display."""
    cites: tuple[str, ...] = ()
    """The labels that its row, its sentence or the "where" after it refer to."""
    reason: str | None = None
    """What is written above its sign, beside its row or in its tag."""
    conditions: tuple[str, ...] = ()
    antecedents: tuple[str, ...] = ()
    spellings: tuple[Spelling, ...] = field(default=(), repr=False)
    """The macros that the author typed in its formula."""
    chain: list[Statement] = field(default_factory=list, repr=False)
    """The relations that it is linked with, itself included, over any number of displays."""
    display: list[Statement] = field(default_factory=list, repr=False)
    """All those of its display or inline formula."""
    explanations: list[Statement] = field(default_factory=list, repr=False)
    """The inline relations of the "where ..." that follows its display."""
    is_given: bool = False
    """A directive makes it a premise."""
    step: Any = field(default=None, repr=False)
    """Its `Step`, with the facts in force. An inline relation not worth checking has none."""

    @property
    def text(self) -> str:
        return f"{self.left} {self.sign} {self.right}".strip()

    @property
    def tree(self) -> Term:
        """Its syntax tree, whose spans point into `text`."""
        return parse(self.text).tree

    @property
    def symbols(self) -> frozenset[str]:
        """Coarse names, the same in every font and with any letter as a subscript."""
        return keys(self.left) | keys(self.right)

    @property
    def before(self) -> str:
        """Its sentence so far, in which `$` stands for an inline formula and `§` for a display."""
        return self.spot.before

    @property
    def after(self) -> str:
        return self.spot.after

    @asked
    def cited(self) -> list[Statement]:
        """What it refers to: equations, and the statements of theorems and assumptions."""
        found = (other for label in self.cites for other in self.outline.labelled(label))
        proved = [block.proves or block for block in self.block.lineage]
        usable = (other for other in found if other.role != "hypothesis" or other.block in proved)
        return list(dict.fromkeys(other for other in usable if not self._would_beg(other)))

    @asked
    def in_scope(self, symbols: Iterable[str] | None = None, limit: int = 40) -> list[Statement]:
        """What it may rest on: the cited statements, the "where" that follows, and then those
        before it that share a symbol, nearest first. Half the places are kept for definitions and
        assumptions, however far back. A conclusion holds only under its theorem's hypotheses."""
        wanted = self.symbols if symbols is None else frozenset().union(*map(keys, symbols))
        lineage = self.block.lineage
        theorems = [block.proves for block in lineage if block.proves]
        own = [block.index for block in (*lineage, *theorems) if block.kind in ENCLOSED]

        def nearest(indexes: list[_Index]) -> Iterator[Statement]:
            found = {s for index in indexes for s in index.before(self.position, wanted, limit)}
            return filter(self._may_use, sorted(found, key=_POSITION, reverse=True))

        far = nearest([*own[len(own) - len(theorems) :], self.outline.lasting])
        lasting = set(islice(far, limit // 2))
        near = (s for s in nearest([*own, self.outline.general]) if s not in lasting)
        kept = {*lasting, *islice(near, limit - len(lasting))}
        rest = sorted(kept, key=_POSITION, reverse=True)
        return list(dict.fromkeys((*self.cited(), *self.explanations, *rest)))

    @asked
    def previous_display(self) -> list[Statement]:
        """The statements of the display before its own, in the same block."""
        statements = self.block.statements
        end = bisect_left(statements, self.display[0].position, key=_POSITION)
        earlier = (s for s in reversed(statements[max(end - 50, 0) : end]) if not s.is_inline)
        return next((s.display for s in earlier), [])

    def _may_use(self, other: Statement) -> bool:
        is_over = other.role in _PASSING and other.spot.sentence is not self.spot.sentence
        if is_over or other.role == "claimed" or self._would_beg(other):
            return False
        return other.role != "conclusion" or other.block is self.block or self._stands(other)

    def _stands(self, conclusion: Statement) -> bool:
        """Unless it is cited, a conclusion counts once it is proved, and if it has no "if"."""
        steps = (s for proof in conclusion.block.proofs for s in proof.statements[-1:])
        is_proved = conclusion.block.proofs and all(s.position < self.position for s in steps)
        return bool(is_proved) and not re.search(r"(?i)\bif\b", conclusion.before)

    @asked
    def _would_beg(self, other: Statement) -> bool:
        """Whether the other is itself, or the conclusion that it stands in the proof of."""
        is_goal = other.role == "conclusion" and any(
            block.proves is other.block for block in self.block.lineage
        )
        return other is self or is_goal


class Outline:
    """The blocks and statements of one document, filled in as it is read."""

    def __init__(self) -> None:
        self.root = self.current = Block("section")
        self.statements: list[Statement] = []
        self.general, self.lasting = _Index(), _Index()
        """What may hold throughout; and of that, what is worth looking far back for."""
        self._labelled: dict[str, list[Statement]] = defaultdict(list)
        self._blocks: dict[str, Block] = {}
        self._last_theorem: Block | None = None
        self.renewals: dict[str, list[int]] = defaultdict(list)
        """For each name, the positions from which it stands for something new."""
        self.situated: dict[Sentence, tuple[Block, Place]] = {}
        """The sentences that have a formula or lead to one."""
        self.unasserted: list[Statement] = []
        """Those that no directive checks, so that they may be constraints."""
        self.skipped: list[tuple[Place, Block]] = []
        """The displays that were not read, and so may say anything."""
        self.is_untitled = False
        self.usage = Usage()
        self.usage.sections.append(Region())

    @property
    def title(self) -> str:
        return self.root.title

    def labelled(self, label: str) -> list[Statement]:
        block = self._blocks.get(label)
        is_short = block is not None and block.kind not in ("section", "proof")
        return block.statements if block and is_short else self._labelled.get(label, [])

    def open_section(self, level: int, title: str, cites: tuple[str, ...]) -> None:
        while self.current.parent and (
            self.current.kind != "section" or self.current.level >= level
        ):
            self.current = self.current.parent
        self.current = Block("section", title, self.current, level, cites=cites)
        self.current.section = len(self.usage.sections)
        self.usage.sections.append(Region())
        self._last_theorem = None
        if "proof" in title.lower():
            self._link(self._cited_theorem(cites))

    def open(self, kind: BlockKind, title: str, cites: tuple[str, ...]) -> None:
        outer, last = self.current, self._last_theorem
        self.current = Block(kind, title, outer, cites=cites, section=outer.section)
        self.current.region = outer.region or (Region() if kind in ENCLOSED else None)
        if kind == "proof":
            follows = last if last and last.parent is outer and not last.proofs else None
            encloses = outer if outer.kind in ("theorem", "exercise") else None
            self._link(self._cited_theorem(cites) or encloses or follows or outer.proves)

    def close(self, kind: BlockKind) -> None:
        if (block := self.current.within(kind)) and block.parent:
            self.current = block.parent
            self._last_theorem = block if kind in ("theorem", "exercise") else self._last_theorem

    def show(self, evidence: Evidence) -> None:
        for region in (self.current.region, self.usage.sections[self.current.section]):
            if region:
                region.evidence.append(evidence)

    def renew(self, names: Iterable[str]) -> None:
        for name in names:
            self.renewals[name].append(len(self.statements))

    def label(self, name: str) -> None:
        self.current.labels.append(name)
        self._blocks.setdefault(name, self.current)

    def add(self, statement: Statement) -> None:
        """Its role must be settled, since that decides how far it reaches."""
        statement.position = len(self.statements)
        self.statements.append(statement)
        statement.block.statements.append(statement)
        for label in statement.labels:
            self._labelled[label].append(statement)
        enclosure = statement.block.within(*ENCLOSED)
        if enclosure:
            enclosure.index.add(statement)
        if not enclosure or statement.role == "conclusion":
            self.general.add(statement)
            if statement.role in _LASTING:
                self.lasting.add(statement)

    def _cited_theorem(self, cites: tuple[str, ...]) -> Block | None:
        blocks = (self._blocks.get(label) for label in cites)
        return next((block for block in blocks if block and block.kind == "theorem"), None)

    def _link(self, theorem: Block | None) -> None:
        if theorem:
            self.current.proves, self.current.region = theorem, theorem.region
            theorem.proofs.append(self.current)
