"""The verdict on one step of a document, asserted or not."""

from __future__ import annotations

import re
from dataclasses import replace

from ..check.decide import decide
from ..read.documents import densities, lint
from ..read.documents.steps import Step
from ..terms import Claim, Result, Settings
from ..terms.outcome import HOLDS
from . import audit_claim
from .unmarked import judge_unmarked

_LINES_BACK = 4
"""How far a chain is searched for the last sound line."""
_DENSITY = re.compile(r"(?<![A-Za-z\\])([pq])(?:_\S{1,12}?)?\s*(?:\\left)?\(")


def judge(step: Step, settings: Settings) -> Result:
    result = _verdict(step, settings)
    if step.previous and (result.verdict in ("refuted", "suspect") or "fails at" in result.details):
        result = _past_the_slip(step, settings) or result
    return _presented(step, result)


def reading_of(step: Step) -> Claim | Result:
    """What an asserted step claims. It never rests on a doubtful definition alone."""
    claim = step.claim()
    if isinstance(claim, Result):
        return claim
    used = step.used(claim)
    if fault := next((fact.fault for fact in used if fact.fault), None):
        return step.result("open", f"It cannot be checked, because {fault}")
    if doubtful := next((fact for fact in used if fact.doubtful), None):
        doubt = f"If the equation at {doubtful.place} is a definition, mark it `given`."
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
    if step.header.expected:
        claim = reading_of(step)
        result = audit_claim(claim, settings) if isinstance(claim, Claim) else claim
    else:
        claim = step.claim()
        result = judge_unmarked(step, claim, settings)
    # A chain's middle sides are in two steps; each is linted with the step that it ends.
    sides = [step.right] if step.previous else [step.left, step.right]
    remarks = [*step.lint, *lint.remarks(sides, claim)]
    details = {"lint": remarks} if remarks else {}
    if isinstance(claim, Claim):
        result = _over_tables(step, result, settings) if densities.is_lowered(claim) else result
        taken = [f for f in step.used(claim) if f.origin == "prose" and not f.fault]
        if taken and result.verdict != "given":
            notes = [f"{fact.text.strip()} ({fact.place})" for fact in taken]
            details["taken from the text"] = notes
    return replace(result, details=result.details | details)


def _over_tables(step: Step, result: Result, settings: Settings) -> Result:
    """A proof for small tables is only evidence about densities."""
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
        if _holds(reading_of(direct), settings):
            if _verdict(earlier, settings).verdict not in ("refuted", "suspect"):
                return None
            note = f"Compared with the formula before the slip on line {earlier.header.line}."
            return _verdict(replace(direct, header=replace(step.header, note=note)), settings)
        earlier = earlier.previous
    return None


def _presented(step: Step, result: Result) -> Result:
    details = dict(result.details)
    conditions = details.pop("assume", None) or []
    if result.verdict == "open" or "unread" in details:
        names = sorted(set(_DENSITY.findall(step.text)))
        is_declared = any(fact.slot[0] == "densities" for fact in step.facts)
        if (
            names
            and not is_declared
            and re.search(r"\\mid|\||\\int|\\sum|\\mathbb\{E\}", step.text)
        ):
            conditions = [f"{', '.join(names)} {'densities' if names[1:] else 'density'}"]
        if conditions:
            details["paste"] = [step.comment.format(f"assume {', '.join(conditions)}")]
    fixes = tuple(replace(fix, statement=step.stating(fix.statement)) for fix in result.fixes)
    statement = step.stating(result.statement or step.text)
    return replace(result, statement=statement, fixes=fixes, details=details)
