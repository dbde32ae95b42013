"""What is to be checked, and with how much work."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import field
from typing import TYPE_CHECKING, Any, Literal, Protocol, runtime_checkable

from .records import record
from .tree import Term

if TYPE_CHECKING:
    from .result import Result
    from .translation import Translated
    from .types import Declaration

Expected = Literal["holds", "refuted"] | None
Refutes = Literal["erratum", "control", "hypothesis"]
"""What an expected refutation shows: that a text is wrong, that the check can fail, or that a
hypothesis is needed."""
Expectation = Expected | Refutes
"""What a user may pass as `expected`."""


class UsageError(Exception):
    """The input or the call is wrong. The message names the cause and is shown as it is."""


@record
class Highlight:
    """Marks a claim, or the steps of a derivation, as a main result: reports open with it."""

    id: str
    title: str
    form: str | None = None
    """What a derivation arrived at, in LaTeX."""
    corrects: tuple[str, ...] = ()
    """The ids of the errata that it puts right."""


@record
class Header:
    """Who a check is and where it stands; its result repeats this."""

    id: str
    file: str = ""
    line: int = field(default=0, hash=False)
    expected: Expected = "holds"
    cell: int | None = None
    source: str | None = None
    """Where the audited text says it, such as "the notes, Lemma 6.1"."""
    note: str | None = None
    """The author's reason for a step, or a remark on the claim."""
    document: str | None = field(default=None, compare=False)
    """The title of its document, or else the name of the root file."""
    section: tuple[str, ...] = ()
    """The titles of the sections, theorem or proof round it in a document, outermost first."""
    refutes: Refutes | None = None
    name: str | None = None
    """The LaTeX name of the derived value that both sides are equal to."""
    highlight: Highlight | None = None


@record
class Settings:
    seed: int = 0
    points: int | None = None
    """Points for each cross-check of code; None leaves the choice to the check."""
    effort: int = 1
    """1 by default; 2 adds the slow provers, and 0 is for the unmarked steps of a document."""
    replay: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """Earlier counterexamples (`Counterexample.at`) by id, to be tried first."""
    strict: bool = False
    """Whether a cross-check fails on lost accuracy, which is otherwise a warning."""


@record
class Claim:
    """One relation under assumptions."""

    header: Header
    statement: Term
    assumptions: tuple[Term, ...] = ()
    text: str | None = None
    """The LaTeX that the statement's spans point into; None if it was not read from text."""
    definitions: tuple[str, ...] = ()
    """The definitions that were expanded, in LaTeX, for display."""
    readings: tuple[Term, ...] = ()
    """Other ways to read the statement. A verdict stands only if they all get it."""
    ambiguity: str | None = None
    """What to declare so that only one reading remains."""
    trivial: bool = False
    """The author compared an object with itself."""
    scope: Any = field(default=None, compare=False)
    """What the LaTeX reader needs to read an edited `text` in the same context."""
    declarations: tuple[Declaration, ...] = field(default=(), compare=False)
    """Where each type among the assumptions that the author did not state was taken from."""
    quantified: tuple[Term, ...] = ()
    """The assumptions that the author said hold for all their subscripts, under their ranges."""
    among_matrices: bool = False
    """Matrices are declared round it, although it may name none of them."""
    guessed: tuple[str, ...] = ()
    """The standard functions that undefined letters were taken for. It cannot then be refuted."""
    guesses: tuple[Guess, ...] = field(default=(), compare=False)
    translations: tuple[Translated, ...] = field(default=(), compare=False)
    """If a theory translates it: each reading as plain cases. The statement is then a stand-in."""
    posed: Posed | None = None
    remark: str | None = field(default=None, compare=False)
    """Text beside it that was not read, and that may restrict it."""


@record
class Posed:
    """A claim and its assumptions as the author wrote them, to be read as a `Scenario`."""

    text: str
    assumptions: tuple[str, ...]
    premises: tuple[str, ...] = ()
    """Those of them that are about the very entries that the claim names."""
    before: str = ""
    after: str = ""
    """The rest of its display."""
    unread: tuple[str, ...] = field(default=(), compare=False)
    """The assumptions that the claim's own terms leave out."""
    is_sole: bool = field(default=False, compare=False)
    """The claim's own terms say nothing."""
    read_as: tuple[Term, tuple[Term, ...]] | None = field(default=None, compare=False)
    """Its statement and assumptions when it was read. An edited claim is no longer this text."""

    @property
    def shown(self) -> str:
        return self.before + self.text + self.after


@record
class Guess:
    """A further reading of a claim, with undefined letters taken for standard functions."""

    stated: tuple[Term, tuple[Term, ...]]
    """The statement and the assumptions that it is a reading of."""
    claim: Claim
    is_faint: bool
    """Those letters far more often mean something else."""


@runtime_checkable
class Check(Protocol):
    """Anything else that gives results: a cross-check, a property, a statistical test."""

    @property
    def header(self) -> Header: ...

    def run(self, settings: Settings) -> Sequence[Result]: ...


@runtime_checkable
class Group(Protocol):
    """Several checks under one name, such as the steps of a derivation."""

    def items(self) -> Sequence[Claim | Check | Result]: ...
