"""What the text says round a step that the step was not checked with.

A counterexample counts only if there is nothing of the kind, since any word or formula that was not
understood may rule it out. Nothing here looks for dangerous wordings: all is dangerous that is not
known to be consumed or inert.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from ...core.recall import asked
from ...syntax.documents import shapes
from .conditions import said
from .facts import Fact
from .passages import Passage, text_of
from .statements import ENCLOSED, SUPPOSED, Statement
from .steps import Step
from .vocabulary import unread_words

_CONSTRAINT_REACH = 3
_PLAIN_REMARKS = frozenset({"text", "eqref", "label", "tag", "mathrm", "def"})


@asked
def unread_beside(step: Step) -> str | None:
    """The first such thing, for a message. What is nearest and names its symbols comes first."""
    statement, symbols = step.statement, symbols_of(step)
    text = text_of(statement.outline)
    own = text.of(statement.spot)
    here = own.number if own else 0
    passages = sorted(
        (p for p in text.worded if p.reaches(statement.block)),
        key=lambda p: (not p.keys & symbols, abs(p.number - here)),
    )
    unread = next((p for p in passages if not _is_accounted_for(p, step, symbols)), None)
    if unread and unread.keys & symbols:
        return unread.shown
    return next(_formulas(step, symbols), unread.shown if unread else None) or next(
        _headings(statement), None
    )


@asked
def constraint_on(step: Step) -> str | None:
    """An equation just before it, in its symbols alone, that it was not checked with."""
    statement = step.statement
    for other in statement.outline.unasserted:
        is_near = 0 < statement.position - other.position <= _CONSTRAINT_REACH
        is_own = other.sign == "=" and frozenset() < other.symbols <= statement.symbols
        is_supposed = other.is_inline or other.role in SUPPOSED
        if is_near and is_own and is_supposed and not _is_among(other, step.facts):
            return f"${other.text}$ (at {other.place})"
    return None


def remark_beside(statement: Statement) -> str | None:
    """What stands above its sign or beside its row, unless it only cites a reason."""
    remark = statement.reason or ""
    is_label = re.fullmatch(r"\W*\(\w{1,4}\)\W*|[\d.*]*", remark) or statement.cites
    unread = set(unread_words(remark.replace("$", " "))) - _PLAIN_REMARKS
    is_unread = (shapes.may_relate(remark) and not statement.cites) or (unread and not is_label)
    return f"the remark ${remark}$ (at {statement.place})" if is_unread else None


def symbols_of(step: Step) -> frozenset[str]:
    """Its own, and those that its facts tie them to."""
    texts = (step.text, *step.conditions, *step.antecedents, *(f.text for f in step.facts))
    return frozenset().union(*map(shapes.keys, texts))


def _is_accounted_for(passage: Passage, step: Step, symbols: frozenset[str]) -> bool:
    """What it describes of the step's symbols must also be among the step's facts."""
    is_own = passage.sentence in (step.statement.spot.sentence, step.statement.spot.sequel)
    if not passage.is_consumed or (is_own and passage.refers):
        return False
    for description in (each for found in passage.described.values() for each in found):
        for subject in description.subjects:
            keys = shapes.main_key(subject.text)
            facts = [fact.text for fact in step.facts if fact.is_assumed and fact.subjects & keys]
            stated = shapes.compact(" ".join(facts))
            adjectives = (a.rpartition("{")[2].strip("-}") for a in description.adjectives)
            if keys & symbols and not all(shapes.compact(a) in stated for a in adjectives):
                return False
    return True


def _formulas(step: Step, symbols: frozenset[str]) -> Iterator[str]:
    statement = step.statement
    braced = re.findall(r"\\(?:under|over)brace.*?\}[_^]\{(.*?)\}", statement.text, re.DOTALL)
    if any("\\text" in label or shapes.may_relate(label) for label in braced):
        yield f"the label of a brace (at {statement.place})"
    for place, block in statement.outline.skipped:
        if block.within(*ENCLOSED) in (None, *statement.block.lineage):
            yield f"the display at {place}"
    if statement.reason and statement.cites:
        yield f"the reason ${statement.reason}$ (at {statement.place})"
    blocks = {b for block in statement.block.lineage for b in (block, block.proves)}
    others = [
        other
        for other in statement.outline.unasserted
        if other.display is not statement.display
        and other.block.within(*ENCLOSED) in (None, *blocks)
    ]
    others.sort(key=lambda other: abs(other.position - statement.position))
    for other in others:
        if not (_is_among(other, step.facts) or _is_about_others(other, symbols)):
            yield f"${other.text}$ (at {other.place})"


def _is_among(other: Statement, facts: tuple[Fact, ...]) -> bool:
    sides = [shapes.compact(side) for side in (other.left, other.right)]
    return any(
        all(side in shapes.compact(fact.text) for side in sides)
        for fact in facts
        if fact.is_understood and not fact.fault
        if fact.place.file == other.place.file and abs(fact.place.line - other.place.line) < 2
    )


def _is_about_others(other: Statement, symbols: frozenset[str]) -> bool:
    """It bounds or declares other names, or gives a new name to something."""
    if other.is_given:
        return True  # the directive says where it holds
    if said(other.text):
        return not other.symbols & symbols
    is_new = other.tree.args[:1] and other.tree.args[0].op in ("sym", "sub", "apply")
    is_defined = other.role in ("definition", "where", "update") and other.symbols
    is_own = shapes.main_key(other.left) & symbols or r"\mathrm" in str(other.tree.args[:1])
    return bool(is_new and is_defined and shapes.head(other.left) and not is_own)


def _headings(statement: Statement) -> Iterator[str]:
    for block in statement.block.lineage:
        for own in filter(None, (block, block.proves)):
            is_file_name = not own.parent and statement.outline.is_untitled
            unread = [w for w in unread_words(own.title) if w[1:] and not w.isdigit()]
            if not is_file_name and (unread or "$" in own.title):
                yield f'the heading "{own.title}"'
