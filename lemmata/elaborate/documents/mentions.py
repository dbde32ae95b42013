"""Where the prose speaks of a bare symbol, the noun that it calls it by, and what else it says."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Literal, NamedTuple

from ...core.recall import stored
from ...syntax.documents import shapes
from ...syntax.documents.prose import Spot
from ...syntax.formulas.trees import parse
from .. import conventions
from . import nouns
from .constructions import runs_on
from .descriptions import NOUNS
from .facts import is_understood
from .passages import Passage, Text, stating
from .vocabulary import INERT, unread_words, words, words_of

Form = Literal["bare", "declared", "member", "foreign"]
"""It stands alone; it has a known set or a law; it is in an unknown set; or in one such as
SO(3)."""

_MAX_LENGTH = 80
_KNOWN_SETS = ("reals", "complexes", "integers", "naturals", "interval", "set", "range")
_DEFINITE = words("the its their our this these that those")
_ARTICLES = _DEFINITE | words("a an any some each every all two three both")
_FUNCTION_WORDS = _ARTICLES | words(
    """of in on at for from to by with over under between into than and or but if when where which
    whose while as is are be was were been has have had not no so then let we it given such there
    here since because take fix consider choose pick denote denotes via through per about like also
    only"""
)
_PARTICIPLES = words("satisfying denoted defined drawn acting having")
_VARYING = words("own different separate local random fresh current varying adaptive instantaneous")
_HARMLESS_VERBS = words("bound study analyze analyse introduce call need require minimize maximize")

_LIST = r"(?:\s*(?:,|,?\s*and)\s*\$)*"
_LISTED_BEFORE = re.compile(r"(?:\$\s*(?:,|,?\s*and)\s*)+$")
_PREDICATE = re.compile(
    rf"{_LIST}\s*(?:(?:(?:to|may|can) be|is|are|be|denotes?|represents?|stands? for|ranges? over"
    r"|(?:for|as)(?= the))\s|[:&|])\s*(?P<phrase>[^,;:(|]*)"
)
_ELLIPSIS = re.compile(r"\s+(?P<phrase>(?:the|an?)\s[^,;:(]*)")
_OPERATOR = re.compile(
    r"(\\?[A-Za-z]+):?=(?:\\frac\{(?:d|\\partial|\\mathrm\{d\})\}\{.{,16}\}|\\partial_\S{,4}|d/d\w)"
)
_EACH_TIME = re.compile(r"\b(?:occurrence|appearance)s?\b|\bline to line|\bplace to place")
_EXCHANGING = re.compile(
    r"\b(?:swap|replac|exchang|interchang|flip|negat(?:e|ing)|rescal)\w*\b[^,]*$"
)
_ROLE = re.compile(
    rf"{_LIST},? (?:(?:which|that|also|then|here) )*(?:(?:control|determine|govern|measure|set"
    r"|scale"
    r"|quantif(?:y|ie)|describe|balance|trade|weigh|play|appear|enter|account|capture|affect|tell"
    r"|come|encode|specif(?:y|ie)|characteri[sz]e|regulate|limit|ensure|make|act as)s?\b"
    r"|(?:must|should|can|may|has to|needs to) be (?:\w+ly )?(?:chosen|tuned|set|picked|small"
    r"|large)"
    r"|(?:is|are) (?:\w+ly |often )?(?:chosen|tuned|given|known|observed|called|specified|important"
    r"|small|large|close|connected)\b|do(?:es)? not (?:depend|change|vary)|(?:is"
    r"|are) independent of"
    r"|an? \w*parameter|(?!is|has|was)\w+s (?:the|how|an?|its|our)\b)"
)
"""It says what part a symbol plays, and nothing about its value or its laws."""
_MEMBER_OF = re.compile(r"\b(?:elements?|members?) of")
_CLAUSE_START = re.compile(
    r"(?:^\W*|[,:] |\b(?:that|where|here|since|because|then|so|thus|hence|but|let|suppose|assume) )"
    r"(?:(?:each|both|all|every) )?\s*$"
)
_CHINESE_PREDICATE = re.compile(r"[\s和与、,，$]*(?:是|为|表示)(?![^，]*[数量率值点])")


class Phrase(NamedTuple):
    words: list[str]
    """Up to its noun."""
    is_definite: bool = False
    """It names one thing, as "the mass" does, and no kind of thing."""


@dataclass(eq=False)
class Mention:
    passage: Passage
    spot: Spot
    formula: str
    form: Form

    @cached_property
    def _before(self) -> str:
        return _LISTED_BEFORE.sub("", " ".join(self.spot.before.lower().split()) + " ")

    @cached_property
    def _after(self) -> str:
        return self.spot.after.lower()

    @cached_property
    def _predicate(self) -> str | None:
        if self.form != "bare" or re.search(r"\b(?:of|in|on|at|to|by|over) $", self._before):
            return None
        is_listed = re.search(r"(?:\band|,)\s*$", self.spot.before)
        match = _PREDICATE.match(self._after) or (
            _ELLIPSIS.match(self._after) if is_listed else None
        )
        return match["phrase"] if match else None

    @cached_property
    def _phrase(self) -> Phrase:
        if self._after.startswith("-") or self.spot.before.endswith("-"):
            return Phrase([])  # it is part of an adjective
        denoted = re.search(r"\bdenote ((?:the|an?) .*) by $", self._before)
        return _predicated(denoted[1] if denoted else self._predicate or "") or _apposed(
            self._before
        )

    @cached_property
    def noun(self) -> str | None:
        word = self._phrase.words[-1] if self._phrase.words else ""
        if word == "set" or nouns.singular(word) in nouns.QUANTITIES - nouns.MODIFIERS:
            return nouns.singular(word)
        is_other = word in INERT or word in nouns.MODIFIERS or word.endswith(("ed", "ly"))
        is_other |= not (word.isascii() and word.isalpha())
        return None if is_other else nouns.singular(word)

    @property
    def is_modified(self) -> bool:
        """As in "a dual number": an unknown word before the noun makes it another thing."""
        known = nouns.MODIFIERS | nouns.QUANTITIES
        is_unknown = any(word[1:] and word not in known for word in self._phrase.words[:-1])
        is_general = self.noun in ("number", "variable", "scalar", "integer")
        is_general &= "random" not in self._phrase.words
        return is_general and is_unknown and not self._phrase.is_definite

    @cached_property
    def is_known(self) -> bool:
        """It is called a number or an array, or nothing that was not understood is said of it."""
        if not self.noun:
            is_idle = self.passage.is_consumed or self._is_operand
            return is_idle and self.form in ("bare", "declared")
        known = NOUNS.get(self.noun)
        is_listed = self.noun in nouns.QUANTITIES or self.noun in nouns.ARRAYS
        return not self.is_modified and (is_listed or bool(known and not known.is_stand_in))

    @property
    def is_real(self) -> bool:
        is_complex = self.noun in nouns.COMPLEX or "complex" in self.passage.sentence.text
        return not is_complex and (self.is_known or not (self.noun or self._is_subject))

    @property
    def is_foreign(self) -> bool:
        """It is called something of which no law is known."""
        return not self.is_known and bool(
            self.noun or self.form in ("member", "foreign") or self._is_subject
        )

    @property
    def is_said_to_be_other(self) -> bool:
        """As in "let $u$ be the dual unit" and "orthogonal vectors": what it is said to be was not
        all understood."""
        has_property = any(
            not is_understood(stating(adjective))
            for said in self.passage.described.get(self.spot.offset, ())
            for adjective in said.adjectives
            if not adjective.startswith(r"\text{a ")  # "a probability" only gives a range
        )
        return has_property or (self._predicate is not None and bool(self.noun) and self.is_foreign)

    @property
    def is_quantum(self) -> bool:
        """Even a position and a momentum may then fail to commute."""
        return bool(self.noun) and "quantum" in self.passage.sentence.text.lower()

    @property
    def is_in_passing(self) -> bool:
        """It is neither the subject of its clause nor the object of a verb."""
        return not (self._is_subject or self._predicate or self.is_changed)

    @property
    def is_a_name(self) -> bool:
        """As in "the payments $a$ and $b$": it is called one thing, and no more is said."""
        return bool(self.noun) and self._phrase.is_definite and not self.says_more

    @property
    def is_sort(self) -> bool:
        """As in "let $a$ be an octonion": it says which laws hold for it, and they are unknown."""
        is_extended = re.search(r"\\infty\s*(?:\]|\\\})", self.formula) or (
            re.search(r"\b(?:infinite|infinity|nan|undefined)\b", self._predicate or "")
        )
        is_unknown = self.noun and not self.is_known and not self._phrase.is_definite
        is_generic = _EACH_TIME.search(self.passage.sentence.text)
        return bool(is_unknown or is_extended or is_generic) or self.form == "foreign"

    def has_other_meaning(self, name: str) -> bool:
        """As in "the Hamiltonian $H$": a letter with rules of its own is called something else."""
        usual = next((said for kind, said in nouns.USUAL if name in kind), None)
        said = {*map(nouns.singular, self._phrase.words)}
        is_improper = any(word.startswith(("unnormal", "improper", "signed")) for word in said)
        if name in conventions.CONSTANT and not self.noun:
            return self.says_more and not self._is_operand
        return bool(usual and self.noun and (is_improper or not usual & said))

    @property
    def acts(self) -> bool:
        """As in "the conductivity $k$ changes"."""
        return bool(self.noun) and self._is_subject and self._phrase.is_definite

    @cached_property
    def says_more(self) -> bool:
        """Whether the sentence says more of it than what it is called."""
        if self.form != "bare" or self.passage.is_consumed or self._after.startswith("-"):
            return False
        if self._predicate is not None and self.noun and _predicated(self._predicate):
            return False
        if _ROLE.match(self._after):
            return False
        if self._is_subject or self._predicate is not None:
            return bool(self._unread_after)
        return self.is_changed or not (self.noun or self._is_operand)

    @property
    def is_changed(self) -> bool:
        """Something that was not understood is done to it, as in "we double $s$"."""
        lead = " ".join(words_of(self._before)).removesuffix(" ".join(self._phrase.words)).strip()
        verb = re.search(r"\b(?:we|to) (?:\w+ly |then |now )?(\w+)(?: (?:the|an?|its|our))?$", lead)
        if _EXCHANGING.search(self.spot.before.lower()):
            return True
        return bool(verb and verb[1] not in INERT | _FUNCTION_WORDS | _HARMLESS_VERBS)

    def may_move(self, variable: str | None) -> bool:
        """Whether the sentence may make it depend on the variable, or without one, be random."""
        is_fixed = re.match(r"(?:\w+ ){0,2}(?:constant|fixed|deterministic)", self._predicate or "")
        is_fixed = is_fixed or re.match(r" (?:do(?:es)? not|is independent)", self._after)
        if is_fixed or self.form != "bare" or self.passage.is_consumed:
            return False
        if self.says_more or not self.noun:
            return self.says_more
        near = {*self._phrase.words, *words_of(re.split(r"[$,]|\band\b", self._before)[-1])[-5:]}
        is_tied = variable and shapes.main_key(variable) & self._keys_after
        near -= {"random"} if variable else set()
        return bool(is_tied or near & _VARYING) or not (variable or self.noun in nouns.STEADY)

    @property
    def _own_clause(self) -> str:
        return re.split(r"(?:,|\band)\s*(?:and\s*)?\$ (?:is|be|the|an?)\b", self._after)[0]

    @property
    def _unread_after(self) -> set[str]:
        return {*unread_words(self._own_clause)} - _FUNCTION_WORDS - nouns.MODIFIERS

    @property
    def _keys_after(self) -> frozenset[str]:
        own = range(self.spot.offset + 1, self.spot.offset + 1 + len(self._own_clause))
        formulas = self.passage.sentence.formulas.items()
        return frozenset().union(*(shapes.keys(text) for k, text in formulas if k in own))

    @cached_property
    def _is_subject(self) -> bool:
        """A verb that was not understood follows it, as in "$a$ and $b$ anticommute"."""
        if not self._after[:20].isascii():
            return _CHINESE_PREDICATE.match(self._after) is not None
        verb = re.match(rf"{_LIST} *(\w+)", self._after)
        is_placed = self.form == "bare" and (self.noun or _CLAUSE_START.search(self._before))
        return bool(is_placed and verb and verb[1] not in _FUNCTION_WORDS | INERT)

    @cached_property
    def _is_operand(self) -> bool:
        """It is only named on the way, as in "expanding in $x$ once more, we get"."""
        if self._is_subject or self._predicate is not None or self.is_changed:
            return False
        text = self.passage.sentence.text
        is_on_the_way = runs_on(text) and not re.search(r"(?i)\bwrite\b|\bshorthand", text)
        return is_on_the_way or not text.isascii()


def _predicated(phrase: str) -> Phrase | None:
    found = words_of(_MEMBER_OF.split(re.sub(r"\$-?\w*", " ", phrase))[-1])
    start = next((k for k, word in enumerate(found) if word not in _ARTICLES), len(found))
    ends = (k for k, w in enumerate(found[start:], start) if w in _FUNCTION_WORDS | _PARTICIPLES)
    own = found[start : next(ends, None)]
    is_noun = own and (start or own[-1].endswith("s"))
    return Phrase(own, found[0] in _DEFINITE) if is_noun else None


def _apposed(before: str) -> Phrase:
    found = words_of(re.split(r"[,:;()]|\$(?!-)", before)[-1])
    start = max((k for k, word in enumerate(found) if word in _FUNCTION_WORDS), default=-1)
    opener, own = found[start] if start >= 0 else "", found[start + 1 :]
    if opener in ("we", "to", "it"):
        return Phrase([])  # a verb follows
    if not own or opener in _ARTICLES:
        return Phrase(own, opener in _DEFINITE)
    if nouns.singular(own[-1]) in nouns.QUANTITIES:
        return Phrase(own[-1:], True)
    is_plural = own[-1] != nouns.singular(own[-1])
    return Phrase(
        own if is_plural and opener in ("for", "given", "take", "fix", "consider") else []
    )


@lru_cache(maxsize=2)
def mentions_of(text: Text) -> dict[str, list[Mention]]:
    """By name, in the order of the document."""
    found: dict[str, list[Mention]] = defaultdict(list)
    for passage in text.worded:
        for formula, spot in passage.spots:
            for name, form in _names_in(formula):
                found[name].append(Mention(passage, spot, formula, form))
    return found


@lru_cache(maxsize=1024)
@stored
def _names_in(formula: str) -> tuple[tuple[str, Form], ...]:
    return tuple(_names(formula))


def _names(formula: str) -> Iterator[tuple[str, Form]]:
    if operator := _OPERATOR.fullmatch(shapes.compact(formula)):
        yield operator[1], "foreign"
    if formula[_MAX_LENGTH:] or not (
        shapes.is_list_of_names(formula) or shapes.declaration(formula)
    ):
        return
    tree = parse(formula).tree
    *parts, last = tree.args if tree.op == "tuple" and tree.args else (tree,)
    form: Form = "declared" if last.op in ("in", "sim", "relation", "function") else "bare"
    if last.op == "and":
        last, form = last.args[0], "foreign"
    elif last.op == "in" and last.args[1].op not in _KNOWN_SETS:
        form = "member"
    for part in (*parts, last):
        while part.op in ("sub", "pow", "marked", "in", "sim", "relation", "function"):
            part = part.args[0]
        if part.op == "sym":
            yield part.value, form
