"""The words round a step may change a notation, or suppose what the step was not checked with."""

from __future__ import annotations

import re
from dataclasses import replace

from ..core import Claim, Result, Settings
from ..core.outcome import HOLDS
from ..elaborate.documents import cues, customs
from ..elaborate.documents.statements import Statement
from ..elaborate.documents.steps import Step
from ..provers.decide import decide
from ..syntax.documents import shapes

_HYPOTHESES_TRIED = 4
_CONDITION = re.compile(r"[=<>]|\\(?:[lg]eq?|neq?|in|to|ll|gg)(?![a-z])")
_QUALIFICATION = re.compile(
    r"\b(?:positive|negative|even|odd|small|large|mod|case|cancels to)\b"
    r"|^(?:\\\w+)?\{?\+? ?(?:c|C|const)\.?\}?$"
)
_LEADING_WORDS = re.compile(r"\\because|\\text\{\W*(?:(?:since|because|using|as)\W*)?\}|\$")


def despite_the_prose(step: Step, result: Result, settings: Settings) -> Result:
    """The result, or `open` if those words may overturn it."""
    holds = result.verdict in HOLDS
    if not holds and result.verdict not in ("refuted", "suspect"):
        return result
    if doubt := customs.doubt_of(step.statement, holds=holds):
        return step.result("open", doubt)
    kinds = (fact for fact in step.facts if holds and fact.slot[0] == "kind" and fact.doubt)
    if other := next(
        (f for f in kinds if rf"{f.slot[1]} \in \mathbb{{R}}" in result.assumptions), None
    ):
        return step.result("open", other.doubt)
    if result.verdict != "refuted":
        return result
    if unread := step.unread_property():
        reason = f"The text at {unread.place} says that ${unread.text}$; assume that as a formula."
        return step.result("open", reason)
    if _may_be_premise(step.statement):
        return step.result("open", "It may be a premise of the arrow below; put them in one row.")
    remark = step.statement.reason or ""
    texts = [other.text for other in _supposed(step)]
    if step.antecedents:
        texts += [other.text for other in step.statement.display if _may_be_premise(other)]
    if _CONDITION.search(remark):
        texts.append(_LEADING_WORDS.sub("", remark).strip(" []"))
    claim = replace(step, conditions=(*step.conditions, *texts)).claim() if texts else None
    if isinstance(claim, Claim) and decide(claim, settings).verdict in HOLDS:
        reason = "It holds under what the text supposes beside it; assume that."
        return step.result("open", reason, assume=texts)
    is_unread = _CONDITION.search(remark) and (r"\to" in remark or not isinstance(claim, Claim))
    if is_unread or _QUALIFICATION.search(remark):
        return step.result("open", "The remark beside it may restrict it; assume what it says.")
    return result


def _may_be_premise(statement: Statement) -> bool:
    """A row of a system before an arrow: it has no look of an identity."""
    later = statement.display[statement.display.index(statement) :]
    is_lopsided = shapes.keys(statement.left) != shapes.keys(statement.right)
    is_plain = statement.role != "hypothesis" and not (statement.antecedents or statement.chain[1:])
    return is_plain and is_lopsided and any(other.antecedents for other in later)


def _supposed(step: Step) -> list[Statement]:
    """The hypotheses near it that are about its own symbols, and that no fact stands for."""
    statement, taken = step.statement, {shapes.compact(f.text) for f in step.facts if f.is_assumed}
    return [
        other
        for other in statement.in_scope()
        if other.role in ("assumption", "hypothesis", "case")
        or (other.is_inline and other.spot.sentence is statement.spot.sentence)
        if other in statement.explanations or not cues.explains_display(other.before)
        if shapes.compact(other.text) not in taken
        if other.symbols and other.symbols <= statement.symbols and not other.antecedents
        if other.display is not statement.display and other.right
        if other.block.section == statement.block.section
    ][:_HYPOTHESES_TRIED]
