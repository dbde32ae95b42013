"""The values of its letters that a formula is stated for."""

from __future__ import annotations

import re
from functools import lru_cache

from ...core import Term
from ...core.recall import stored
from ...syntax.documents.prose import Spot
from ...syntax.formulas.trees import parse_conditions
from .. import conventions
from .facts import Fact

_CONDITION = re.compile(
    r"\b(?:for(?: all| any| every| each)?|if|when(?:ever)?)\s*(?:\$[\s,]*(?:and\s*)?)*$", re.I
)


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
    head = fact.head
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
