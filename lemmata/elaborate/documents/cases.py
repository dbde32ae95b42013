"""How far a formula reaches: to the end of its case, and over some values of its letters."""

from __future__ import annotations

import re
from functools import lru_cache

from ...core import Term
from ...core.recall import stored
from ...syntax.documents.prose import Sentence, Spot
from ...syntax.formulas.trees import parse, parse_conditions
from .. import conventions
from . import cues
from .facts import Fact

_SENTENCES_BACK = 60
_CONDITION = re.compile(
    r"\b(?:for(?: all| any| every| each)?|if|when(?:ever)?)\s*(?:\$[\s,]*(?:and\s*)?)*$", re.I
)


@lru_cache(maxsize=32)
def closed_before(sentence: Sentence) -> dict[Sentence, bool]:
    """A case runs from its "if" or "Case 1" to the "otherwise", or the next case, that ends it.

    Each sentence comes with whether the end is explicit. Two sentences with an "if" may also be
    two remarks. An "if" never reaches beyond its paragraph.
    """
    closed: dict[Sentence, bool] = {}
    waiting: list[Sentence] = []
    is_explicit = cues.turns_to_other_case(sentence.text)
    has_end = is_explicit or cues.branches(sentence.text)
    earlier = sentence.preceding
    for _ in range(_SENTENCES_BACK):
        if earlier is None:
            break
        is_numbered, turns, opens = _as_a_case(earlier.text)
        waiting += [earlier] * has_end
        if has_end and (is_numbered or (opens and not turns)):
            own = (s for s in waiting if is_numbered or s.paragraph == earlier.paragraph)
            closed |= dict.fromkeys(own, is_explicit)
            waiting = [] if is_numbered or not is_explicit else waiting
            is_explicit &= not is_numbered and cues.numbers_case(sentence.text)
        if opens:
            has_end, is_explicit = True, is_explicit or turns
        earlier = earlier.preceding
    return closed


@lru_cache(maxsize=4096)
def _as_a_case(sentence: str) -> tuple[bool, bool, bool]:
    """Whether it numbers a case, turns to another, and opens one in any way."""
    is_numbered, turns = cues.numbers_case(sentence), cues.turns_to_other_case(sentence)
    return is_numbered, turns, is_numbered or turns or cues.branches(sentence)


def _said_beside(spot: Spot) -> list[tuple[str, str, str]]:
    """The inline formulas of its sentence and the one before, with the words round each."""
    own = spot.sentence
    return [
        (formula, sentence.text[:offset], sentence.text[offset + 1 :])
        for sentence in filter(None, (own.preceding, own))
        for offset, formula in sentence.formulas.items()
    ]


def singled_out(spot: Spot) -> set[str]:
    """The letters that are one value in it, as after "let $j$ be the largest index"."""
    found = set()
    for formula, lead, after in _said_beside(spot):
        tree = parse(formula).tree
        is_optimum = tree.op in ("eq", "define", "in") and "arg" in formula
        subject = tree.args[0] if is_optimum or tree.op == "in" else tree
        if subject.op == "sym" and (is_optimum or cues.singles_out(lead, after)):
            found.add(subject.value)
    return found


@lru_cache(maxsize=1024)
def restrictions(spot: Spot, conditions: tuple[str, ...]) -> dict[str, frozenset[Term]]:
    r"""The conditions beside it that leave out some values of a letter: `i \in S`, `x < 0`."""
    is_trailed = spot.sequel and re.match(r"§[\s,]*(?:for|if|when)", spot.sequel.text)
    texts = [*conditions]
    texts += [
        formula
        for own in filter(None, (spot.sentence, is_trailed and spot.sequel))
        for offset, formula in own.formulas.items()
        if (own, offset) != (spot.sentence, spot.offset) and _CONDITION.search(own.text[:offset])
    ]
    return _restricted_by(tuple(texts)) if texts else {}


@stored
def _restricted_by(texts: tuple[str, ...]) -> dict[str, frozenset[Term]]:
    found: dict[str, frozenset[Term]] = {}
    for condition in (c for text in texts for c in parse_conditions(text)):
        core = condition.args[0] if condition.op == "not" else condition
        if core.op in ("in", "lt", "le", "gt", "ge", "ne", "eq") and not _is_whole_range(condition):
            names = [part.value for part in core.args if part.op == "sym"]
            for name in names if core.op in ("ne", "lt", "gt") else names[:1]:
                found[name] = found.get(name, frozenset()) | {condition}
    return found


def clash(ours: dict[str, frozenset[Term]], theirs: dict[str, frozenset[Term]]) -> bool:
    """Whether we restrict a letter in another way than they do."""
    return any(not theirs[name] <= ours[name] for name in ours.keys() & theirs.keys())


def leaves_domain(fact: Fact, tree: Term, ours: dict[str, frozenset[Term]]) -> bool:
    """Whether a formula may use a name where its definition does not reach."""
    head = parse(fact.text.partition(":=")[0]).tree
    uses = (node for node in tree.walk() if node.op == head.op and node.args[:1] == head.args[:1])
    return clash(ours, dict(fact.domain)) or any(use.args != head.args for use in uses)


def _is_whole_range(condition: Term) -> bool:
    r"""As `x \in \mathbb{R}^d`, `i = 1, \dots, n` and `t \ge 0` are."""
    if condition.op == "in":
        where = condition.args[1]
        is_space = where.op == "sym" and where.value in conventions.SPACE
        return is_space or where.op in ("reals", "complexes", "integers", "naturals", "range")
    if condition.op not in ("le", "ge"):
        return False
    small, large = condition.args[:: -1 if condition.op == "ge" else 1]
    is_counted = large.op == "sym" and large.value in conventions.POSITION
    return is_counted and small.op == "num" and small.value <= 1
