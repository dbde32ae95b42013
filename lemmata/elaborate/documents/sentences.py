"""Learns from the prose: its inline formulas, its words about them, and the bounds that they
set."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field, replace
from string import ascii_uppercase

from ...core import Place
from ...core.types import Declaration, Tensor, Undetermined
from ...syntax.documents import shapes
from ...syntax.documents.chains import Chain
from ...syntax.documents.pieces import Display, Inline
from ...syntax.documents.prose import Sentence, Spot
from .. import conventions
from . import cues, learning
from .cases import restrictions
from .constructions import force_of
from .dependence import dependences
from .descriptions import (
    Description,
    capitals_are_matrices,
    descriptions,
    may_not_commute,
    memberships,
    own_functions,
    subjects_of,
)
from .facts import Fact, Knowledge
from .statements import Outline
from .usage import Shown

_MATRIX = Tensor((None, None))


@dataclass
class ProseReader:
    knowledge: Knowledge
    outline: Outline
    _bounds: list[tuple[Inline, Fact]] = field(default_factory=list)
    """Those since the last display that may be its conditions, each with its formula."""
    _sentence: Sentence | None = None

    def advance(self, spot: Spot, place: Place) -> None:
        """Heed the sentences up to that of a formula."""
        if cues.explains_display(spot.before) or spot.sentence is self._sentence:
            return  # the "where" is read before its display
        sentence = self._sentence.following if self._sentence else _first(spot.sentence)
        while sentence:
            for letter in ascii_uppercase if capitals_are_matrices(sentence.text) else ():
                if letter not in conventions.COEFFICIENT:
                    self._beware(letter, Declaration(letter, _MATRIX, "default", place))
            sentence = None if sentence is spot.sentence else sentence.following
        self._sentence = spot.sentence

    def note_definitions(self, spot: Spot, facts: list[Fact], conditions: list[str]) -> None:
        """Each gets the domain that its sentence or its conditions give it."""
        for slot in dict.fromkeys(fact.slot for fact in facts if fact.slot[0] == "definition"):
            if not (fact := self.knowledge.get(slot)):
                continue
            head = fact.head
            own = restrictions(spot, tuple(conditions)) if head.args else {}
            if domain := tuple(item for item in own.items() if item[0] in head.free):
                self.knowledge.learn(replace(fact, domain=domain))

    def _beware(self, name: str, known: Declaration) -> None:
        if not any(self.knowledge.get((kind, name)) for kind in ("kind", "declaration")):
            learning.describe(self.knowledge, name, known, is_stand_in=True)

    def _question(self, fact: Fact) -> None:
        if not fact.doubt:
            doubt = (
                f"If ${fact.text.strip()}$ ({fact.place}) holds here too, repeat it in `assume`."
            )
            self.knowledge.question(fact, doubt)

    def bounds_of(self, display: Display) -> tuple[Fact, ...]:
        """The bounds that lead up to the display or trail it, unless they are rival cases."""
        spot, (bounds, self._bounds) = display.spot, (self._bounds, [])
        found = [
            bound
            for inline, bound in bounds
            if (
                inline.spot.sentence is spot.sequel
                if cues.explains_display(inline.spot.before)
                else inline.spot.sentence is spot.sentence and not cues.contrasts(spot.before)
            )
        ]
        slots = Counter(bound.slot for bound in found)
        return tuple(bound for bound in found if slots[bound.slot] == 1)

    def read(self, inline: Inline, chains: list[Chain]) -> None:
        said = list(descriptions(inline.text, inline.spot))
        lead, known = inline.spot.before, self.knowledge.learnt
        if not (chains or _is_aside(inline.spot)) and (
            cues.quantifies(lead) or (said and cues.introduces(lead))
        ):
            self._start_afresh(inline, is_certain=bool(said))
        for chain in chains:
            self._relation(inline, chain)
        for text in () if cues.denies(lead) else memberships(inline.text, inline.spot):
            if learning.declare(self.knowledge, text, inline.place, "prose", fixed=False):
                self.outline.show(Shown(text, inline.place, "prose"))
        for description in said:
            self._description(inline, description)
        for subject in () if said else may_not_commute(inline.text, inline.spot):
            kind = subject.typed(_MATRIX)
            self._beware(subject.key, Declaration(subject.name, kind, "default", inline.place))
        for fact in dependences(inline.text, inline.spot, inline.place):
            self.knowledge.learn(fact)
        for name in own_functions(inline.text, inline.spot):
            learning.declare_function(self.knowledge, name, inline.place)
        conditions = [condition.text for chain in chains for condition in chain.conditions]
        self.note_definitions(inline.spot, self.knowledge.since(known), conditions)
        if not chains and cues.introduces(lead) and cues.renews(inline.spot.after[:40]):
            self.outline.renew(subject.name for subject in subjects_of(inline.text))

    def _start_afresh(self, inline: Inline, is_certain: bool) -> None:
        """After a bare "for all $x$", a bound on x may well be meant to stand."""
        for subject in subjects_of(inline.text):
            for fact in learning.suppositions_about(self.knowledge, subject.key):
                if is_certain or fact.slot[0] == "definition":
                    self.knowledge.forget(fact.slot)
                else:
                    self._question(fact)

    def _relation(self, inline: Inline, chain: Chain) -> None:
        knowledge, lead, place = self.knowledge, inline.spot.before, inline.place
        signs = [relation.sign for relation in chain.relations]
        if _is_aside(inline.spot):
            return
        is_fixed = cues.fixes(lead) and not (cues.claims(lead) or cues.exemplifies(lead))
        is_named = signs[:1] in (["="], ["\\equiv"]) and cues.names(lead) and not cues.claims(lead)
        if signs[:1] == [":="] or is_named:
            name, body = chain.sides[:2]
            strength: learning.Strength = "named" if is_named else "stated"
            is_one_case = shapes.is_number(body) and is_named and not is_fixed
            if not is_one_case and learning.define(knowledge, name, body, place, "prose", strength):
                return
        for text in (chain.text, *(condition.text for condition in chain.conditions)):
            if cues.quantifies(lead) or (is_fixed and "$" not in lead):
                learning.release(knowledge, text)
            if cues.restricts(lead) and (bound := learning.local_bound(text, place)):
                self._bounds.append((inline, bound))
            is_declared = learning.declare(knowledge, text, place, "prose", is_fixed)
            if is_declared:
                self.outline.show(Shown(text, place, "prose"))
            if signs and not is_declared and not shapes.is_range(text):
                is_case = shapes.head(chain.sides[0]) and shapes.is_number(chain.sides[-1])
                (knowledge.cases if is_case else knowledge.equations).append(text)

    def _description(self, inline: Inline, said: Description) -> None:
        lead, place = inline.spot.before, inline.place
        if cues.denies(lead):
            return
        is_local = cues.is_conditional(lead) or _is_aside(inline.spot)
        is_fixed = cues.fixes(lead) or not said.is_predicate
        is_fixed |= self.outline.current.kind == "assumption"
        for subject in said.subjects:
            if said.type != Undetermined():
                kind = subject.typed(said.type)
                declaration = Declaration(subject.name, kind, "prose", place, said.words)
                learning.describe(self.knowledge, subject.key, declaration, said.is_stand_in)
                self.outline.show(declaration)
        names = [subject.text for subject in said.subjects]
        is_goal = self.outline.current.kind == "theorem" and cues.concludes(lead)
        for adjective in () if is_goal or cues.claims(lead) else said.adjectives:
            for fact in learning.properties(self.knowledge, names, adjective, place):
                if adjective == r"\text{complex}":  # it assumes less, so it may always stand
                    self.knowledge.learn(fact)
                elif is_local:
                    self._bounds.append((inline, fact))
                else:
                    doubt = f"The text at {place} only says that ${fact.text}$; `assume` it."
                    self.knowledge.learn(fact if is_fixed else replace(fact, doubt=doubt))


def _first(sentence: Sentence) -> Sentence:
    while sentence.preceding:
        sentence = sentence.preceding
    return sentence


def _is_aside(spot: Spot) -> bool:
    """What is supposed there does not hold for the text round it."""
    return force_of(spot) == "withheld"
