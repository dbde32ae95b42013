"""Where the prose speaks of a bare symbol, and the noun that it calls it by."""

from __future__ import annotations

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property, lru_cache

from ...syntax.documents import shapes
from ...syntax.documents.prose import Spot
from ...syntax.formulas.trees import parse
from .descriptions import NOUNS
from .nouns import ARRAYS, COMPLEX, CONSTANTS, MODIFIERS, QUANTITIES, singular
from .passages import Passage, Text
from .vocabulary import INERT, unread_words, words, words_of

_LIST = r"(?:\s*(?:,|,?\s*and)\s*\$)*"
_FUNCTION_WORDS = words(
    """a an the any some each every all its their our this these that those two three both of in on
    at for from to by with over under between into than and or but if when where which whose while
    as is are be was were been has have had not no so then let we it given such there here since
    because take fix consider choose pick denote denotes via through per about like also only"""
)
_PREDICATE = re.compile(
    rf"{_LIST}\s*(?:to be|is|are|be|denotes?|represents?|stands? for|ranges? over|(?:for"
    r"|as)(?= the))"
    r"\s+(?P<phrase>[^,;:(]*)"
)
_ELLIPSIS = re.compile(r"\s+(?P<phrase>(?:the|an?)\s[^,;:(]*)")
_CLAUSE_START = re.compile(
    r"(?:^\W*|[,:] |\b(?:that|where|here|since|because|then|so|thus|hence|but|let|suppose|assume)"
    r" )(?:(?:each|both|all|every) )?\s*$"
)
_GLOSS = re.compile(rf"{_LIST}\s*[:&|]\s*(?P<phrase>[^,;:(\n|]*)")
_MEMBER_OF = re.compile(r"\b(?:elements?|members?) of|\b(?:lies?|lives?|values) in|belongs? to")


@dataclass(eq=False)
class Mention:
    passage: Passage
    spot: Spot
    is_bare: bool
    """It is not the left side of a relation."""
    is_in_unknown_set: bool = False
    is_in_group: bool = False
    """Of matrices, such as SO(3)."""

    @cached_property
    def _phrase(self) -> tuple[list[str], bool]:
        """The words up to its noun, and whether they name one thing, as "the mass" does."""
        before, after = self.spot.before.lower(), self.spot.after.lower()
        predicate = _PREDICATE.match(after) if self.is_bare else None
        predicate = predicate or (_GLOSS.match(after) if self.is_bare else None)
        predicate = predicate or (
            _ELLIPSIS.match(after) if re.search(r"(?:\band|,)\s*$", before) else None
        )
        if predicate and not re.search(r"\b(?:of|in|on|at|to|by|over)\s*$", before):
            found = words_of(_MEMBER_OF.split(re.sub(r"\$-?\w*", " ", predicate["phrase"]))[-1])
            start = next((k for k, word in enumerate(found) if word not in _ARTICLES), len(found))
            end = next((k for k, w in enumerate(found[start:], start) if _ends_phrase(w)), None)
            is_noun = start or (found[:end] and found[:end][-1].endswith("s"))
            if is_noun and found[start:end]:
                return found[start:end], found[0] in _DEFINITE
        before = re.sub(r"(?:\$\s*(?:,|,?\s*and)\s*)+$", "", before)
        found = words_of(re.split(r"[,:;()]|\$(?!-)", before)[-1])
        start = max((k for k, w in enumerate(found) if w in _FUNCTION_WORDS), default=-1)
        opener = found[start] if start >= 0 else ""
        phrase = found[start + 1 :]
        is_plural = bool(phrase) and phrase[-1] != singular(phrase[-1])
        if after.startswith("-"):
            return [], False
        if phrase and singular(phrase[-1]) in QUANTITIES and opener not in _ARTICLES:
            return phrase[-1:], True
        if opener in _ARTICLES or (
            opener in ("for", "given", "take", "fix", "consider") and is_plural
        ):
            return phrase, opener in _DEFINITE
        return [], False

    @cached_property
    def noun(self) -> str | None:
        word = self._phrase[0][-1] if self._phrase[0] else ""
        is_other = (word in INERT and word != "set") or word in MODIFIERS
        is_other |= word.endswith(("ed", "ly")) or not (word.isascii() and word.isalpha())
        return None if is_other else singular(word)

    @cached_property
    def is_modified(self) -> bool:
        """As in "a dual number": an unknown word before the noun makes it another thing."""
        before = self._phrase[0][:-1]
        is_unknown = any(w not in MODIFIERS and w not in QUANTITIES and w[1:] for w in before)
        return (
            self.noun in ("number", "variable", "scalar", "integer")
            and is_unknown
            and not self._phrase[1]
        )

    @cached_property
    def is_known(self) -> bool:
        """It is called a number or an array, or nothing that was not understood is said of it."""
        if not self.noun:
            return self.passage.is_consumed and not self.is_in_unknown_set
        known = NOUNS.get(self.noun)
        is_listed = self.noun in QUANTITIES or self.noun in ARRAYS
        return not self.is_modified and (is_listed or bool(known and not known.is_stand_in))

    @property
    def is_real(self) -> bool:
        is_complex = self.noun in COMPLEX or "complex" in self.passage.sentence.text
        return not is_complex and (self.is_known or not (self.noun or self._is_subject))

    @property
    def is_foreign(self) -> bool:
        """It is called something of which no law is known."""
        return not self.is_known and bool(self.noun or self.is_in_unknown_set or self._is_subject)

    @property
    def is_sort(self) -> bool:
        """As in "let $a$ be an octonion": it says which laws hold for it, and they are unknown."""
        return self.is_in_group or (bool(self.noun) and not self.is_known and not self._phrase[1])

    @cached_property
    def _is_subject(self) -> bool:
        """A verb that was not understood follows it, as in "$a$ and $b$ anticommute"."""
        following = words_of(re.sub(_LIST, "", self.spot.after, count=1)[:40].partition("$")[0])[:1]
        if re.search("[\u4e00-\u9fff]", self.spot.after[:20]):
            return bool(
                re.match(r"[\s和与、,，$]*(?:是|为|表示)(?![^，]*[数量率值点])", self.spot.after)
            )
        lead = re.sub(r"(?:\$\s*(?:,|,?\s*and)\s*)+$", "", self.spot.before.lower())
        if not (self.noun or _CLAUSE_START.search(lead)):
            return False
        is_verb = following and following[0] not in _FUNCTION_WORDS | INERT
        return self.is_bare and bool(is_verb) and bool(re.match(rf"{_LIST} *\w", self.spot.after))

    def may_move(self, variable: str | None) -> bool:
        """Whether the sentence may make it depend on the variable, or without one, be random."""
        after = self.spot.after.lower()
        if not self.is_bare or self.passage.is_consumed or after.startswith("-"):
            return False
        said = re.split(r"(?:,|\band)\s*(?:and\s*)?\$", after)[0]
        if re.match(rf"{_LIST} (?:is|are|be) (?:\w+ )?(?:constant|fixed|deterministic)", after):
            return False
        has_predicate = self._is_subject or _PREDICATE.match(after)
        if not (self.noun or has_predicate):
            return self._is_object
        if variable and shapes.main_key(variable) & self._keys_in(len(said)):
            return True
        rest = {w for w in unread_words(said) if w not in _FUNCTION_WORDS and w not in MODIFIERS}
        words_round = {
            *self._phrase[0],
            *words_of(re.split(r"[$,]|\band\b", self.spot.before)[-1])[-5:],
        }
        if (has_predicate and not rest <= {*self._phrase[0]}) or words_round & _VARYING:
            return True
        return self._is_object or bool(self.noun and self.noun not in _STEADY)

    @property
    def _is_object(self) -> bool:
        """Something that was not understood is done to it, as in "we decay $\\eta$"."""
        named = " ".join(self._phrase[0])
        lead = " ".join(words_of(self.spot.before)).removesuffix(named).strip()
        verb = re.search(r"\b(?:we|to|is|are) (?:\w+ly )?(\w+)(?: (?:the|an?|its|our))?$", lead)
        is_known = not verb or verb[1] in INERT | _FUNCTION_WORDS | _HARMLESS_VERBS
        return not is_known

    @property
    def acts(self) -> bool:
        """As in "the conductivity $k$ changes"."""
        return bool(self.noun) and self._is_subject and self._phrase[1]

    def _keys_in(self, length: int) -> frozenset[str]:
        start = self.spot.offset
        formulas = self.passage.sentence.formulas.items()
        return frozenset().union(*(shapes.keys(t) for k, t in formulas if 0 < k - start <= length))


_VARYING = words("own local random fresh current varying adaptive instantaneous")
_STEADY = CONSTANTS | words("matrix vector")
_HARMLESS_VERBS = words("bound study analyze analyse introduce call need require minimize maximize")
_KNOWN_SETS = ("reals", "complexes", "integers", "naturals", "interval", "set", "range")
_DEFINITE = words("the its their our this these that those")
_ARTICLES = _DEFINITE | words("a an any some each every all two three both")


def _ends_phrase(word: str) -> bool:
    return word in _FUNCTION_WORDS or word in (
        "satisfying",
        "denoted",
        "defined",
        "drawn",
        "acting",
        "having",
    )


@lru_cache(maxsize=2)
def mentions_of(text: Text) -> dict[str, list[Mention]]:
    """By name, in the order of the document."""
    found: dict[str, list[Mention]] = defaultdict(list)
    for passage in text.worded:
        for formula, spot in passage.spots:
            if len(formula) > 80 or not (
                shapes.is_list_of_names(formula) or shapes.declaration(formula)
            ):
                continue
            tree = parse(formula).tree
            parts = tree.args if tree.op == "tuple" else (tree,)
            is_structured = parts[-1].op == "and" and parts[-1].args[0].op == "in"
            parts = (*parts[:-1], parts[-1].args[0]) if is_structured else parts
            is_bare = parts[-1].op not in ("in", "sim", "relation", "function", "unread")
            is_foreign = parts[-1].op == "in" and parts[-1].args[1].op not in _KNOWN_SETS
            for part in parts:
                while part.op in ("sub", "pow", "marked", "in", "sim", "relation", "function"):
                    part = part.args[0]
                if part.op == "sym":
                    found[part.value].append(
                        Mention(passage, spot, is_bare, is_foreign, is_structured)
                    )
    return found
