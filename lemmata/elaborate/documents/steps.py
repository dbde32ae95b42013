"""One relation of a display, with all that is needed to read it. It is read only when checked."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

from ...core import Claim, Header, Result, UsageError, Verdict, apply
from ...core.claim import Guess
from ...core.latex import to_latex
from ...syntax.documents.shapes import has_only_differentials, keys, may_use, suggests_arrays
from ...syntax.documents.spelling import in_macros
from .. import conventions, translations
from ..formulas import Unreadable, read_claims, read_together
from ..inference import Environment
from . import densities
from .facts import EVERY_STEP, Fact, scope_of
from .shaping import Shaping
from .statements import Outline, Statement

_CLAIMS_KEPT = 1000
_POLYNOMIAL = frozenset({"eq", "add", "neg", "mul", "pow", "num", "sym", "index"})


@dataclass(frozen=True, slots=True)
class Step:
    header: Header
    left: str
    sign: str
    right: str
    facts: tuple[Fact, ...] = ()
    conditions: tuple[str, ...] = ()
    """Written beside it in the display."""
    antecedents: tuple[str, ...] = ()
    """What stands before its `\\implies`."""
    previous: Step | None = None
    """The equation before it in its chain."""
    premises: Sequence[str] = ()
    """Unmarked equations near it, which it may rest on."""
    nearby: Sequence[str] = ()
    """Earlier equations and its own display, which show how a density's bare name is meant."""
    excuse: str | None = None
    """Why the author may not mean it as an identity."""
    lint: tuple[str, ...] = ()
    earlier: tuple[tuple[str, ...], ...] = ()
    """The lines that led to its antecedents, in a run of arrows."""
    cases: tuple[str, ...] = ()
    """The conditions that follow "if", whose `x_i` is one entry and not all."""
    comment: str = "{}"
    """How a directive is written in its document."""
    is_closed: bool = False
    """The author assumes nothing else, so words that were not understood do not count."""
    statement: Statement = field(kw_only=True, compare=False, repr=False)
    """Its place in the document's argument, with the other statements that it may use."""

    @property
    def text(self) -> str:
        return f"{self.left} {self.sign} {self.right}".strip()

    def types(self, *texts: str) -> Environment:
        """The types of its names, and of those in other formulas: from the facts in force, from its
        own use of them, and from the rest of the document. Each call makes a new environment."""
        return self.shaping(self.facts, self.text, *texts).environment()

    @property
    def properties(self) -> list[Fact]:
        r"""What the prose says of its names in words, as in `f \text{ is } L \text{-smooth}`."""
        return [fact for fact in self.facts if fact.slot[0] == "bound" and ":" in fact.slot[1]]

    def shaping(self, facts: Sequence[Fact], *texts: str) -> Shaping:
        return _shaping(self.statement, tuple(facts), (*self.conditions, *self.antecedents, *texts))

    def doubt(self, claim: Claim) -> str | None:
        """Why a bound or a shape that the claim was read with may not be meant here."""
        doubts = (f.doubt for f in self.used(claim) if f.slot[0] != "definition")
        return next(filter(None, doubts), None) or self.shaping(self.facts, self.text).doubt

    def is_plain_algebra(self, claim: Claim) -> bool:
        """Whether it is an equation that, if it holds, does so whatever its unreadable definitions
        say: one between polynomials in small letters."""
        faulty = [fact for fact in self.used(claim) if fact.any_fault]
        names = (node.value for node in claim.statement.walk() if node.op == "sym")
        return (
            bool(faulty)
            and claim.statement.ops <= _POLYNOMIAL
            and all(f.slot[0] == "definition" and not suggests_arrays(f.text) for f in faulty)
            and all(n.args[1].op == "num" for n in claim.statement.walk() if n.op == "pow")
            and not any(name in conventions.CAPITAL or name in conventions.BOLD for name in names)
        )

    def inferred(self) -> set[str]:
        """The assumptions, as results print them, that come from words or from use."""
        properties = [fact.text for fact in self.properties if fact.is_assumed]
        attempts = self.shaping(self.facts, self.text).attempts(borrowing=True)
        try:
            lists = [texts for shapes in attempts if (texts := [*shapes, *properties])]
            return {to_latex(term) for texts in lists for term in read_together((), texts, ())[1]}
        except UsageError:
            return set()

    def as_typed(self, text: str) -> str:
        """The step, a fix or any other formula, in the macros that the author uses here."""
        return in_macros(text, self.statement.spellings)

    def stating(self, text: str) -> str:
        """The text as the end of this step's implication, if it is one."""
        given = r" \land ".join(self.antecedents)
        return rf"{given} \implies {text}" if given else text

    def result(self, verdict: Verdict, reason: str | None, **details: Any) -> Result:
        return Result(self.header, verdict, statement=self.text, reason=reason, details=details)

    def claim(self, text: str | None = None, *, trusting: bool = True) -> Claim | Result:
        """The step, or other text in its place; unless `trusting`, without doubtful facts."""
        text = text or self.text
        key = (
            text,
            trusting,
            self.text,
            self.header,
            self.facts,
            self.conditions,
            self.antecedents,
        )
        outline = self.statement.outline
        known = _recent_claims(outline, outline.usage.is_complete)
        if (self.statement, key) not in known:
            if len(known) > _CLAIMS_KEPT:
                known.clear()
            facts = [kept for fact in self.facts if (kept := _trusted(fact, trusting))]
            for shapes in self.shaping(facts, text).attempts(borrowing=trusting):
                claim = known[self.statement, key] = self._claim(text, facts, shapes)
                if isinstance(claim, Claim):
                    break
        return known[self.statement, key]

    def translated(self) -> Claim | None:
        """The step as a theory translates it, if nothing that bears on it is in doubt."""
        if self.antecedents or self.cases:
            return None
        facts = [f for f in self.facts if f.text and (f.is_understood or f.origin == "prose")]
        texts = [
            rf"{f.text} \text{{ is a density}}" if f.slot[0] == "densities" else f.text
            for f in facts
        ]
        claim = translations.translated(self.text, (*texts, *self.conditions), self.header)
        return None if any(fact.any_fault or fact.doubt for fact in facts) else claim

    def _claim(self, text: str, facts: list[Fact], shapes: Sequence[str]) -> Claim | Result:
        local = (*self.conditions, *self.antecedents)
        try:
            if any(fact.slot[0] == "densities" for fact in facts) and (
                lowered := densities.read_claim(text, facts, local, self.nearby, self.header)
            ):
                return lowered
            scope = scope_of(facts, shapes)
            for condition in self.conditions:
                scope = scope.assume(condition, premise=condition in self.cases)
            for premise in self.antecedents:
                scope = scope.assume(premise, premise=True)
        except UsageError as error:
            remedies = error.assume if isinstance(error, Unreadable) else ()
            return self.result("open", str(error), assume=list(remedies), unread=True)
        claims = []
        for item in read_claims(text, scope, self.header):
            if isinstance(item, Result):
                return replace(item, header=self.header, details=item.details | {"unread": True})
            if {"d", r"\mathrm{d}"} & item.statement.free and has_only_differentials(text):
                return self.result("open", r"Differentials are not read: write \frac{du}{dx} = ...")
            claims.append(replace(item, header=self.header))
        return claims[0] if len(claims) == 1 else _conjunction(claims)

    def with_facts_of(self, other: Step) -> tuple[Fact, ...]:
        return tuple(sorted({*self.facts, *other.facts}, key=lambda fact: fact.order))

    def used(self, claim: Claim) -> list[Fact]:
        """The facts that bear on the claim; `facts` may hold more."""
        text = " ".join((self.stating(self.text), *self.conditions, *claim.definitions))
        return [
            fact
            for fact in self.facts
            if fact.is_understood
            and fact.subjects & (keys(text) | {EVERY_STEP})
            and (fact.slot[0] != "definition" or may_use(text, fact.name))
        ]


@dataclass(frozen=True, slots=True)
class Stated:
    """An unmarked definition or declaration. It has this result, unless it cannot be right."""

    step: Step
    result: Result


@dataclass(frozen=True, slots=True)
class InlineStep:
    """A relation within a sentence. It is worth a result only if it holds or is a slip."""

    step: Step


@dataclass(frozen=True, slots=True)
class Erratum:
    """A display that is known to be false, so at least one of its steps must be refuted."""

    steps: tuple[Step | Result, ...]


@dataclass(frozen=True, slots=True)
class Implementation:
    """A display `name = formula` with a `code` directive."""

    step: Step
    target: str


def _shaping(statement: Statement, facts: tuple[Fact, ...], texts: tuple[str, ...]) -> Shaping:
    """What is asked before the whole document is read must not be kept."""
    return (_kept if statement.outline.usage.is_complete else Shaping)(statement, facts, texts)


_kept = lru_cache(maxsize=64)(Shaping)


@lru_cache(maxsize=4)
def _recent_claims(outline: Outline, is_complete: bool) -> dict[Hashable, Claim | Result]:
    """A step is read again and again, by its own check and by those of its neighbours."""
    return {}


def _conjunction(claims: list[Claim]) -> Claim:
    r"""One step may hold several relations, as it does with `\pm` on both sides."""
    count = max(len(claim.readings) for claim in claims) + 1
    ways = [[(*c.readings, *[c.statement] * count)[k] for c in claims] for k in range(count)]
    whole = replace(
        claims[0],
        statement=apply("and", *ways[-1]),
        readings=tuple(apply("and", *way) for way in ways[:-1]),
        assumptions=tuple(dict.fromkeys(a for claim in claims for a in claim.assumptions)),
        text=None,
        trivial=all(claim.trivial for claim in claims),
        guessed=tuple(dict.fromkeys(name for claim in claims for name in claim.guessed)),
    )
    stated = (whole.statement, whole.assumptions)
    guesses = (
        Guess(stated, _conjunction([guess.claim for guess in each]), each[0].is_faint)
        for each in zip(*(claim.guesses for claim in claims), strict=False)
    )
    return replace(whole, guesses=tuple(guesses))


def _trusted(fact: Fact, trusting: bool) -> Fact | None:
    return fact if trusting or not fact.doubt else fact.rival
