"""What a proof may not take for granted of a symbol that the text speaks of in words that were not
understood: that it is a real number, that it commutes, that it is constant, that it is positive.

Only what is known lifts such a doubt: a declaration, a noun for numbers, a verb that only gives the
symbol's role, or a use that only a number has.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import combinations_with_replacement
from typing import NamedTuple

from ...core import Term
from ...core.recall import asked, stored
from ...syntax.documents import shapes
from ...syntax.formulas.trees import parse
from .. import conventions
from . import reliance
from .facts import NOTHING_ELSE
from .mentions import Mention, mentions_of
from .notation import hint_of_algebra, hint_of_arithmetic, hint_of_dependence
from .passages import text_of
from .standing import sets_up
from .statements import Outline, Statement
from .steps import Step
from .usage import rank

_FIRST_OF_A_LIST = re.compile(r"(\\?[A-Za-z]+)\^(?:1|\{1\})\s*,")
_REACH = 6
"""How many sentences back a passing remark may make a symbol vary."""


class Doubt(NamedTuple):
    reason: str
    assume: str
    """What settles it, if the symbol is as plain as it was taken to be."""
    about: tuple[tuple[str, str], ...] = ()
    """Each name with "constant", "positive" or "commuting". Empty if it is about more."""


@asked
def doubt_of(step: Step, assumptions: tuple[str, ...], *, is_unaided: bool) -> Doubt | None:
    """Why a proof that takes the step's symbols for plain, fixed numbers may not apply."""
    is_unaided &= not any(":=" in text for text in assumptions)
    found = list(_doubts(step, assumptions, is_unaided))
    lines = dict.fromkeys(doubt.assume for doubt in found)
    assume = NOTHING_ELSE if NOTHING_ELSE in lines else ", ".join(lines)
    about = [pair for doubt in found for pair in doubt.about if all(d.about for d in found)]
    return Doubt(found[0].reason, assume, tuple(dict.fromkeys(about))) if found else None


@asked
def is_about_numbers(step: Step, *, strictly: bool) -> bool:
    """Whether nothing suggests that its symbols obey other laws than numbers do. If `strictly`, the
    text near it may do no more than to name them."""
    spoken = _spoken_of(step, typed=True)
    is_foreign = any(
        found[0].is_sort or found[0].form == "member" or found[0].has_other_meaning(name)
        for name, found in spoken.items()
    )
    is_foreign |= any(found[0].is_said_to_be_other for found in spoken.values())
    if is_foreign or hint_of_algebra(step.statement) or hint_of_arithmetic(step.statement):
        return False
    own = text_of(step.statement.outline).of(step.statement.spot)
    near = (m for found in spoken.values() for m in found if own and _is_near(m, own.number))
    return not (strictly and any(m.says_more or m.is_foreign for m in near))


def _doubts(step: Step, assumptions: tuple[str, ...], is_unaided: bool) -> Iterator[Doubt]:
    tree = parse(step.text).tree
    untyped = _spoken_of(step, typed=False)
    unknown = set()
    for name, (mention, *_) in untyped.items():
        is_foreign = mention.is_sort and reliance.computes_with(tree, name)
        is_foreign &= name not in reliance.divisors(tree)
        if is_foreign or (not mention.is_real and reliance.needs_real(tree, name)):
            unknown.add(name)
            yield _after(mention.passage.shown, f"what ${name}$ is", rf"{name} \in \mathbb{{R}}")
    for name in sorted(reliance.raised(tree) & _upper_indexed(step.statement.outline)):
        yield Doubt(
            f"The text numbers ${name}$ by superscripts, so they may be no powers.", NOTHING_ELSE
        )
    yield from () if unknown else _of_order(step, tree, untyped)
    own = text_of(step.statement.outline).of(step.statement.spot)
    defined = {fact.slot[1] for fact in step.facts if fact.slot[0] == "definition"}
    bounded = {key for fact in step.facts if fact.slot[0] == "bound" for key in fact.subjects}
    spoken = _spoken_of(step, typed=True)
    for name in sorted(reliance.values(tree) - _settled(step, typed=True)):
        near = [
            m
            for m in spoken.get(name, ())
            if (m.acts and name not in conventions.INTEGER) or (own and _is_near(m, own.number))
        ]
        if name in conventions.LENGTH and name in reliance.limits_in(tree):
            near = [m for m in near if own and _is_near(m, own.number) and m.says_more]
        for variable in (
            () if name in defined else reliance.taken_as_constant(tree, name, is_unaided=is_unaided)
        ):
            moving = [m.passage.shown for m in near if m.may_move(variable)]
            moving += _ties(step.statement, name, variable)
            for words in moving or filter(None, [hint_of_dependence(step.statement)]):
                assume = rf"{name} \text{{ is constant}}"
                yield _after(words, f"that ${name}$ is constant", assume, (name, "constant"))
        named = [m for m in spoken.get(name, ())[:1] if m.has_other_meaning(name)]
        is_constant = name in conventions.CONSTANT and not reliance.is_applied(tree, name)
        is_constant &= not any(text.startswith(f"{name} ") for text in assumptions)
        for mention in (
            named if is_constant or (is_unaided and reliance.has_own_rule(tree, name)) else ()
        ):
            line = rf"{name} \in \mathbb{{R}}" if is_constant else NOTHING_ELSE
            yield _after(mention.passage.shown, f"that ${name}$ has its usual meaning", line)
        if f"{name} > 0" in assumptions and name not in bounded and name not in conventions.WHOLE:
            for mention in (m for m in near if m.may_move(None)):
                yield _after(
                    mention.passage.shown,
                    f"that ${name}$ is positive",
                    f"{name} > 0",
                    (name, "positive"),
                )


def _of_order(step: Step, tree: Term, untyped: dict[str, list[Mention]]) -> Iterator[Doubt]:
    """Two symbols commute if either is a number. One that the text leaves alone is taken for one,
    unless a sentence near it speaks of things that may not commute."""
    statement = step.statement
    hint = hint_of_algebra(statement)
    doubted = {}
    own = text_of(statement.outline).of(statement.spot)
    for name in sorted(reliance.values(tree) - _settled(step, typed=False)):
        mention = untyped[name][0] if name in untyped else None
        is_shown = name in _numbers(statement.outline, statement.block.section)
        if (
            mention
            and mention.is_sort
            and name not in (*conventions.BOLD.among([name]), *reliance.divisors(tree))
        ) or (mention and mention.is_quantum and not is_shown):
            doubted[name] = mention.passage.shown
        elif (
            is_shown
            or name in conventions.CONSTANT
            or name in conventions.BOLD
            or (mention and mention.is_known)
        ):
            continue
        elif mention and _may_not_commute(name, mention, own and _is_near(mention, own.number)):
            doubted[name] = mention.passage.shown
        elif hint and name not in conventions.COEFFICIENT:
            doubted[name] = hint
    for first, second in combinations_with_replacement(doubted, 2):
        is_said = first != second or (first in untyped and untyped[first][0].noun)
        if (
            is_said
            and reliance.is_reordered(tree, first, second)
            and not _has_shape(step, first, second)
        ):
            names = f"{first}_i" if first == second else f"{first}, {second}"
            yield _after(
                doubted[first],
                f"that ${names}$ commute",
                rf"{names} \in \mathbb{{R}}",
                (first, "commuting"),
                (second, "commuting"),
            )


def _may_not_commute(name: str, mention: Mention, is_near: object) -> bool:
    """A small Latin letter is a number unless the text says something unknown of it."""
    if len(name) == 1 and name.islower():
        return mention.is_foreign and not mention.is_a_name
    return bool(mention.is_foreign or is_near)


def _ties(statement: Statement, name: str, variable: str | None) -> list[str]:
    """Under d/dx, a symbol that an equation before it ties to x moves with it."""
    if not variable or not re.search(r"\\frac\{(?:d|\\mathrm\{d\})", statement.text):
        return []
    before = statement.outline.statements[max(statement.position - _REACH, 0) : statement.position]
    return [
        f"${other.text}$ (at {other.place})"
        for other in before
        if other.sign == "=" and other.block is statement.block and other.role != "step"
        if not shapes.is_lone(other.left) and other.tree.free == {name, variable}
    ]


def _has_shape(step: Step, *names: str) -> bool:
    """Whether use shows one to be an array, whose order the provers keep anyway."""
    types = step.types().declarations()
    return any(known.name in names and rank(known.type) for known in types)


def _after(words: str, what: str, assume: str, *about: tuple[str, str]) -> Doubt:
    return Doubt(f"After {words}, it is not known {what}.", assume, about)


def _is_near(mention: Mention, here: int) -> bool:
    back, ahead = (2, 1) if mention.is_in_passing else (_REACH, _REACH // 2)
    return -back <= mention.passage.number - here <= ahead


def _settled(step: Step, *, typed: bool) -> set[str]:
    """The names that a comment or a condition is about; unless `typed`, also those with a type."""
    stated = frozenset().union(*(f.subjects for f in step.facts if f.origin == "comment"))
    stated = stated.union(*map(shapes.keys, step.conditions))
    tree = parse(step.text).tree
    names = {name for name in reliance.values(tree) if shapes.main_key(name) <= stated}
    for fact in () if typed else step.facts:
        is_described = fact.declaration is not None and fact.declaration.origin == "prose"
        if not fact.doubt and (fact.slot[0] in ("declaration", "law") or is_described):
            names.update(name.removesuffix("_") for name in fact.slot[1].split(","))
    return names | reliance.bound_in(tree)


def _spoken_of(step: Step, *, typed: bool) -> dict[str, list[Mention]]:
    """With `typed`, also the names that have a type. An adjective such as "dual" or "fuzzy" undoes
    the type that its noun gives."""
    names = reliance.values(parse(step.text).tree) - _settled(step, typed=True)
    found = {name: _mentions(step.statement, name) for name in sorted(names)}
    settled = _settled(step, typed=typed)
    return {n: m for n, m in found.items() if m and (n not in settled or m[0].is_modified)}


@lru_cache(maxsize=64)
def _mentions(statement: Statement, name: str) -> list[Mention]:
    """Those in its section, and the last before that gives it a noun. The nearest with a noun comes
    first."""
    text = text_of(statement.outline)
    here = own.number + 1 if (own := text.of(statement.spot)) else 0
    found = [m for m in mentions_of(text).get(name, ()) if m.passage.reaches(statement.block)]
    near = [m for m in found if m.passage.block.section == statement.block.section]
    later = [m for m in near if m.passage.number > here]
    near = [m for m in reversed(near) if m.passage.number <= here] + later
    last = next((m for m in reversed(found) if m.passage.number <= here and m.noun), None)
    is_kept = last and (
        last.passage.block in statement.block.lineage or last.is_sort or sets_up(last.passage.block)
    )
    far = [last] if last and is_kept and last not in near else []
    return sorted([*near, *far], key=lambda m: not m.noun)


@lru_cache(maxsize=2)
def _upper_indexed(outline: Outline) -> frozenset[str]:
    """The letters that the text lists from a superscript 1 on, as in `(x^1, x^2, x^3)`."""
    inline = (f for p in text_of(outline).worded for f in p.sentence.formulas.values())
    texts = (*inline, *(statement.text for statement in outline.statements))
    return frozenset(name for text in texts for name in _FIRST_OF_A_LIST.findall(text))


@lru_cache(maxsize=8)
def _numbers(outline: Outline, section: int) -> frozenset[str]:
    """The names that a formula of the section uses as only a number is used."""
    texts = (s.text for s in outline.statements if s.block.section == section)
    return frozenset().union(*map(_used_as_numbers, texts))


@stored
def _used_as_numbers(text: str) -> frozenset[str]:
    return frozenset(reliance.used_as_numbers(parse(text).tree))
