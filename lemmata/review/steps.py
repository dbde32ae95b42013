"""The verdict on one step of a document, asserted or not."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from ..core import Claim, Result, Settings
from ..core.outcome import HOLDS
from ..elaborate.documents import densities, dependence
from ..elaborate.documents.advice import advice, is_readable_alone
from ..elaborate.documents.steps import Step
from ..explain import audit_claim
from ..provers.decide import decide
from ..syntax.documents import lint, shapes
from . import derivations, findings
from .algebra.setting import Setting
from .classes import under_classes
from .context import despite_the_prose
from .inspection import inspect
from .unmarked import judge_unmarked

_MEANINGLESS = ("unread", "words", "glyph", "infix", "accent", "scripted", "space", "table")
_LINES_BACK = 4
"""How far a chain is searched for the last sound line."""


def judge(step: Step, settings: Settings) -> Result:
    if step.header.expected:
        result = _numerically(step, settings)
        if (result.verdict == "open" and "unread" in result.details) or "paste" in result.details:
            result = _by_algebra_alone(step) or result
    else:
        brief = replace(settings, effort=settings.effort if settings.effort > 1 else 0)
        result = derivations.review(step, lambda step: _numerically(step, brief))
        result = under_classes(step, result, brief)
    return _presented(step, _linted(step, despite_the_prose(step, result, settings)))


def _by_algebra_alone(step: Step) -> Result | None:
    """An asserted step that cannot be evaluated may still be an identity of the free algebra."""
    statement = step.statement
    if step.sign != "=" or step.antecedents or not (statement.left and statement.right):
        return None
    setting = Setting(statement)
    # What can be read has its verdict, and signs with no meaning are no commuting numbers.
    if isinstance(step.claim(), Claim) or any(node.op in _MEANINGLESS for node in setting.nodes):
        return None
    found = inspect(setting, None)
    result = findings.proved(step, found) if found.proof and not found.setting.flipped else None
    return result if result and not result.inferred else None


def _linted(step: Step, result: Result) -> Result:
    if "lint" in result.details or not step.lint:
        return result
    return replace(result, details=result.details | {"lint": list(step.lint)})


def _numerically(step: Step, settings: Settings) -> Result:
    result = _verdict(step, settings)
    if result.verdict in ("refuted", "suspect") or "fails at" in result.details:
        result = _past_the_slip(step, settings) or _from_earlier_lines(step, settings) or result
    return result


def reading_of(step: Step) -> Claim | Result:
    """What an asserted step claims. It never rests on a doubtful definition alone."""
    claim = step.claim()
    if isinstance(claim, Result):
        return claim
    used = step.used(claim)
    if fault := next((fact.any_fault for fact in used if fact.any_fault), None):
        return step.result("open", f"It cannot be checked, because {fault}")
    if doubt := next((f.doubt for f in used if f.doubt and f.slot[0] == "definition"), None):
        other = step.claim(trusting=False)
        if isinstance(other, Result):
            return step.result("open", doubt)
        if other.statement != claim.statement:
            return replace(
                claim,
                readings=(*claim.readings, other.statement, *other.readings),
                assumptions=tuple(dict.fromkeys((*claim.assumptions, *other.assumptions))),
                ambiguity=" ".join(filter(None, (doubt, claim.ambiguity))),
            )
    return claim


def _verdict(step: Step, settings: Settings) -> Result:
    translated = step.translated() if step.header.expected else None
    found = audit_claim(translated, settings) if translated else None
    is_sole = translated and translated.translations[0].translation.is_sole
    if found and (is_sole or found.verdict != "open"):
        return found
    result = _as_written(step, settings)
    return found if found and result.verdict == "open" else result


def _as_written(step: Step, settings: Settings) -> Result:
    claim = reading_of(step) if step.header.expected else step.claim()
    if isinstance(claim, Result):
        result = _whatever_is_defined(step, settings) or _unread(step, claim)
    elif doubt := dependence.doubt_of(claim, step.facts):
        result = step.result("open", doubt)
    elif step.header.expected:
        result = _asserted(step, claim, settings)
    else:
        result = judge_unmarked(step, claim, settings)
    # A chain's middle sides are in two steps; each is linted with the step that it ends.
    sides = [step.right] if step.previous else [step.left, step.right]
    remarks = [*step.lint, *lint.remarks(sides, claim)]
    remarks += result.details.get("lint", ())
    details = {"lint": remarks} if remarks else {}
    if isinstance(claim, Claim):
        if densities.is_lowered(claim):
            result = _over_tables(step, result, densities.doubt_of(claim), settings)
        taken = [f for f in step.used(claim) if f.origin == "prose" and f.is_assumed]
        inferred = step.inferred().intersection(result.assumptions).difference(result.inferred)
        result = replace(result, inferred=(*result.inferred, *sorted(inferred)))
        if taken and result.verdict != "given":
            notes = [f"{fact.text.strip()} ({fact.place})" for fact in taken]
            details["taken from the text"] = notes
    return replace(result, details=result.details | details)


def _whatever_is_defined(step: Step, settings: Settings) -> Result | None:
    """A definition that cannot be read does not block an identity that holds for any value."""
    claim = step.claim(trusting=False) if step.header.expected else None
    if not isinstance(claim, Claim) or not step.is_plain_algebra(claim):
        return None
    return result if (result := decide(claim, settings)).verdict == "proved" else None


def _asserted(step: Step, claim: Claim, settings: Settings) -> Result:
    """Its verdict must be the same with and without a bound or a shape that may not be meant."""
    result, doubt = audit_claim(claim, settings), step.doubt(claim)
    other = step.claim(trusting=False) if doubt and result.verdict != "open" else None
    if isinstance(other, Claim) and other != claim:
        verdicts = {result.verdict, decide(other, settings).verdict}
        if verdicts & set(HOLDS) and verdicts - set(HOLDS):
            return step.result("open", doubt)
    return result


def _over_tables(step: Step, result: Result, doubt: str | None, settings: Settings) -> Result:
    """A proof for small tables is only evidence about densities."""
    if result.verdict in ("refuted", "suspect") and doubt:
        return step.result("open", doubt)
    fixes = tuple(
        replace(fix, verdict="tested")
        for fix in result.fixes
        if not fix.assume and _holds(step.claim(fix.statement), settings)
    )
    if result.verdict in HOLDS:
        result = replace(result, verdict="tested", method="finite joint tables")
    return replace(result, understood=None, fixes=fixes)


def _holds(claim: Claim | Result, settings: Settings) -> bool:
    return isinstance(claim, Claim) and decide(claim, settings).verdict in HOLDS


def _past_the_slip(step: Step, settings: Settings) -> Result | None:
    """If this line agrees with an earlier one, the fault is in between, and was reported there."""
    earlier = step.previous
    for _ in range(_LINES_BACK if step.sign == "=" else 0):
        if earlier is None:
            break
        direct = replace(step, left=earlier.left, facts=step.with_facts_of(earlier), previous=None)
        if _verdict(earlier, settings).verdict in ("refuted", "suspect"):
            note = f"Compared with the formula before the slip on line {earlier.header.line}."
            result = _verdict(replace(direct, header=replace(step.header, note=note)), settings)
            if result.verdict in HOLDS:
                return result
        earlier = earlier.previous
    return None


def _from_earlier_lines(step: Step, settings: Settings) -> Result | None:
    """In a run of arrows, a line may lean on all before it, or go back behind a slip."""
    lines = step.earlier[-_LINES_BACK:]
    everything = (*(text for line in lines for text in line), *step.antecedents)
    for antecedents in (everything, *reversed(lines)) if lines else ():
        header = replace(step.header, note="It follows from the lines before the last arrow.")
        result = _verdict(replace(step, header=header, antecedents=antecedents), settings)
        if result.verdict in HOLDS:
            return result
    return None


def _unread(step: Step, refusal: Result) -> Result:
    """What can be said of a step that cannot be read as it stands."""
    if "unread" not in refusal.details:
        return refusal
    comments = advice(step)
    details: dict[str, Any] = {} if comments or is_readable_alone(step) else {"unread": True}
    if comments:
        details["paste"] = [step.comment.format(f"assume {text}") for text in comments]
    refusal = replace(refusal, statement=step.text, details=details)
    if step.header.expected:
        return refusal
    if not comments and not step.antecedents and shapes.is_lone(step.left):
        return replace(refusal, verdict="given", reason=f"It is taken as stated: {refusal.reason}")
    return refusal


def _presented(step: Step, result: Result) -> Result:
    stated = (replace(fix, statement=step.stating(fix.statement)) for fix in result.fixes)
    fixes = tuple(replace(fix, typed=step.as_typed(fix.statement)) for fix in stated)
    return replace(result, statement=step.stating(result.statement or step.text), fixes=fixes)
