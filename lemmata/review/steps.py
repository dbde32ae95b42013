"""The verdict on one step of a document, asserted or not."""

from __future__ import annotations

from dataclasses import replace
from itertools import chain, islice
from typing import Any

from ..core import Claim, Result, Settings
from ..core.outcome import HOLDS
from ..elaborate.documents import densities
from ..elaborate.documents.advice import advice, is_readable_alone
from ..elaborate.documents.steps import Step
from ..explain import audit_claim
from ..provers.decide import decide
from ..syntax.documents import lint, shapes
from . import congruence, opaque, scalars, unknowns
from .unmarked import judge_unmarked

_CHECKED = (*HOLDS, "suspect")
_PLACES_TRIED = 3
_LINES_BACK = 4
"""How far a chain is searched for the last sound line."""


def judge(step: Step, settings: Settings) -> Result:
    result = _verdict(step, settings)
    if result.verdict in ("refuted", "suspect") or "fails at" in result.details:
        result = _past_the_slip(step, settings) or _from_earlier_lines(step, settings) or result
    return _presented(step, result)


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
    claim = reading_of(step) if step.header.expected else step.claim()
    if isinstance(claim, Result):
        result = _unread(step, claim, settings)
    elif step.header.expected:
        result = _asserted(step, claim, settings)
    else:
        result = judge_unmarked(step, claim, settings)
        if result.verdict not in _CHECKED and claim.statement.has("integral", "expect", "limit"):
            result = _at_the_change(step, settings) or result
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


def _unread(step: Step, refusal: Result, settings: Settings) -> Result:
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
    partial = _in_part(step, settings)
    if partial and partial.verdict in _CHECKED:
        return partial
    if remark := _as_scalars(step, settings):
        return replace(refusal, details=details | {"lint": [remark]})
    if partial and not comments:
        return partial
    if not comments and not step.antecedents and shapes.is_lone(step.left):
        return replace(refusal, verdict="given", reason=f"It is taken as stated: {refusal.reason}")
    return refusal


def _as_scalars(step: Step, settings: Settings) -> str | None:
    """Undeclared matrices leave a step open, but a slip in it often shows at size 1 by 1."""
    scalar = scalars.with_scalars(step) if step.sign == "=" else None
    if not scalar or shapes.is_lone(step.left) or not isinstance(claim := scalar.claim(), Claim):
        return None
    result = judge_unmarked(scalar, claim, settings)
    if result.verdict != "suspect" or not result.fixes:
        return None
    edit = result.fixes[0].edit.replace("\\mathfrak", "\\boldsymbol")
    return f"it fails for 1 by 1 matrices, and holds for them if you {edit}"


def _in_part(step: Step, settings: Settings) -> Result | None:
    """The verdict with unknown quantities for what cannot be read, or on the place that changes."""
    result = _with_unknowns(step, settings)
    if result and result.verdict in _CHECKED:
        return result
    return _at_the_change(step, settings) or result


def _with_unknowns(step: Step, settings: Settings) -> Result | None:
    for simpler in chain(
        opaque.simplified(step), filter(None, map(unknowns.with_unknowns, [step]))
    ):
        if isinstance(claim := simpler.claim(), Claim):
            result = judge_unmarked(simpler, claim, settings)
            if result.verdict == "suspect":
                premises = [*simpler.premises, *unknowns.premises_with_unknowns(step)]
                result = judge_unmarked(replace(simpler, premises=premises), claim, settings)
            if parts := opaque.parts_in(simpler.text):
                details = result.details | {"taken as unknown": [f"${part}$" for part in parts]}
                result = replace(result, details=details)
                if result.verdict == "given" and step.sign == "=" and not shapes.is_lone(step.left):
                    reason = "It does not follow from the algebra round its unknown quantities."
                    result = replace(result, verdict="open", reason=reason)
            return _revealed(replace(result, statement=step.text))
    return None


def _at_the_change(step: Step, settings: Settings) -> Result | None:
    suspicion = None
    for place in islice(congruence.changed_places(step), _PLACES_TRIED):
        claim = place.step.claim()
        if isinstance(claim, Claim):
            result: Result | None = judge_unmarked(place.step, claim, settings)
        else:
            result = _with_unknowns(place.step, settings)
        if result and result.verdict in _CHECKED:
            result = replace(
                result,
                statement=step.text,
                understood=None,
                domain_gap=None,
                fixes=tuple(
                    replace(f, statement=place.restored(f.statement)) for f in result.fixes
                ),
                details=result.details | {"checked where it changes": f"${place.step.text}$"},
            )
            if result.verdict in HOLDS:
                return result
            suspicion = result if result.fixes and not _moves_an_argument(claim) else None
        else:
            suspicion = None if result and "fails at" in result.details else suspicion
    return suspicion


def _moves_an_argument(claim: Claim | Result) -> bool:
    """An average or an integral round `f(x - a)` and `f(x + a)` may well be the same."""
    if isinstance(claim, Result):
        return False
    left, right = (
        {node for node in side.walk() if node.op == "call"} for side in claim.statement.args
    )
    return left != right


def _revealed(result: Result) -> Result:
    show, example = opaque.revealed, result.counterexample
    return replace(
        result,
        understood=None,
        domain_gap=None,
        reason=result.reason and show(result.reason),
        assumptions=tuple(map(show, result.assumptions)),
        counterexample=example
        and replace(example, at={show(k): show(v) for k, v in example.at.items()}),
        fixes=tuple(
            replace(f, edit=show(f.edit), statement=show(f.statement), span=None, new_span=None)
            for f in result.fixes
        ),
        details={
            name: [*map(show, value)]
            if name == "lint"
            else show(value)
            if isinstance(value, str)
            else value
            for name, value in result.details.items()
            if name != "paste"  # an unknown quantity cannot be declared
        },
    )


def _presented(step: Step, result: Result) -> Result:
    fixes = tuple(replace(fix, statement=step.stating(fix.statement)) for fix in result.fixes)
    return replace(result, statement=step.stating(result.statement or step.text), fixes=fixes)
