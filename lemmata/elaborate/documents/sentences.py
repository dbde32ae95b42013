"""Learns from the prose: its inline formulas, its words about them, and where a case ends."""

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
from ...syntax.formulas.trees import parse
from .. import conventions
from . import cues, learning
from .cases import closed_before, restrictions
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
    _supposed: list[Fact] = field(default_factory=list)
    """The bounds, properties and values that the prose has fixed and may give up again."""
    _cases: dict[int, int] = field(default_factory=dict)
    """For those that belong to a case or an example, by their order, its paragraph."""
    _sentence: Sentence | None = None
    _definitions: list[tuple[Spot, Fact]] = field(default_factory=list)
    """The latest, each with its place."""

    def advance(self, spot: Spot, place: Place) -> None:
        """Heed the sentences up to that of a formula."""
        if cues.explains_display(spot.before) or spot.sentence is self._sentence:
            return  # the "where" is read before its display
        sentence = self._sentence.following if self._sentence else _first(spot.sentence)
        while sentence:
            if self._supposed:
                self._heed(sentence)
            for letter in ascii_uppercase if capitals_are_matrices(sentence.text) else ():
                if letter not in conventions.COEFFICIENT:
                    self._beware(letter, Declaration(letter, _MATRIX, "default", place))
            sentence = None if sentence is spot.sentence else sentence.following
        self._sentence = spot.sentence
        self._end_definitions_of_cases(spot.sentence)

    def note_definitions(self, spot: Spot, facts: list[Fact], conditions: list[str]) -> None:
        """Each gets the domain that its sentence or its conditions give it."""
        for slot in dict.fromkeys(fact.slot for fact in facts if fact.slot[0] == "definition"):
            if not (fact := self.knowledge.get(slot)):
                continue
            head = parse(fact.text.partition(":=")[0]).tree
            own = restrictions(spot, tuple(conditions)) if head.args else {}
            if domain := tuple(item for item in own.items() if item[0] in head.free):
                self.knowledge.learn(replace(fact, domain=domain))
            self._definitions = [*self._definitions[-30:], (spot, self.knowledge.get(slot) or fact)]

    def _end_definitions_of_cases(self, sentence: Sentence) -> None:
        """The name may have another value in this case, so nothing may be refuted either."""
        for own, fact in self._definitions:
            is_current = self.knowledge.get(fact.slot) is fact and fact.origin != "comment"
            is_explicit = closed_before(sentence).get(own.sentence) if is_current else None
            is_conditional = cues.branches(own.sentence.text) and not cues.names(own.before)
            if is_explicit or (is_explicit is not None and is_conditional):
                if learning.is_supposition(fact):
                    self.knowledge.forget(fact.slot)
                else:
                    fault = f"the definition at {fact.place} belongs to another case"
                    self.knowledge.learn(replace(fact, fault=fault))

    def _beware(self, name: str, known: Declaration) -> None:
        if not any(self.knowledge.get((kind, name)) for kind in ("kind", "declaration")):
            learning.describe(self.knowledge, name, known, is_stand_in=True)

    def _heed(self, sentence: Sentence) -> None:
        words = sentence.text
        is_over, is_general = cues.ends_case(words), cues.generalises(words)
        is_next = cues.moves_on(words)
        if not (is_over or is_general or self._cases):
            return
        current = (self.knowledge.get(fact.slot) for fact in self._supposed)
        orders = {fact.order for fact in self._supposed}
        self._supposed = [fact for fact in current if fact and fact.order in orders]
        self._cases = {
            f.order: self._cases[f.order] for f in self._supposed if f.order in self._cases
        }
        for fact in self._supposed:
            paragraph = self._cases.get(fact.order)
            is_value = fact.slot[0] == "definition"
            if (
                (paragraph is not None and (is_over or is_general))
                or (is_value and is_general)
                or (is_value and paragraph not in (None, sentence.paragraph))
            ):
                self.knowledge.forget(fact.slot)
            elif (
                (paragraph is not None and (is_next or paragraph != sentence.paragraph))
                or is_general
                or (is_over and not self._cases)
            ):
                self._question(fact)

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
        self._note_suppositions(inline, self.knowledge.since(known))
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

    def _note_suppositions(self, inline: Inline, facts: list[Fact]) -> None:
        sentence = inline.spot.sentence
        is_case = cues.opens_case(inline.spot.before) or cues.exemplifies(sentence.text)
        is_case |= bool(self._cases) and cues.moves_on(sentence.text)
        is_lasting = self.outline.current.kind in ("theorem", "assumption", "definition")
        if (is_lasting or cues.is_throughout(sentence.text)) and not is_case:
            return
        for fact in filter(learning.is_supposition, facts):
            self._supposed = [*self._supposed[-30:], fact]
            if is_case:
                self._cases[fact.order] = sentence.paragraph
            if cues.exemplifies(sentence.text):
                self._question(fact)

    def _relation(self, inline: Inline, chain: Chain) -> None:
        knowledge, lead, place = self.knowledge, inline.spot.before, inline.place
        signs = [relation.sign for relation in chain.relations]
        if cues.rejects(lead, inline.spot.after):
            return
        is_own = not (
            _is_aside(inline.spot) or cues.claims(lead) or cues.disowns(inline.spot.after)
        )
        is_fixed = cues.fixes(lead) and is_own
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
    return spot.is_aside or spot.sentence.is_question or cues.quotes(spot.before)
