"""A verdict in a document stands only as far as the text round the step was understood."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace

from ..core import Claim, Result, Settings
from ..core.outcome import HOLDS
from ..core.types import Scalar
from ..elaborate import conventions
from ..elaborate.documents import generality, standing
from ..elaborate.documents.constructions import force_of
from ..elaborate.documents.facts import NOTHING_ELSE, Fact
from ..elaborate.documents.notation import stipulation_for
from ..elaborate.documents.statements import Statement
from ..elaborate.documents.steps import Step
from ..elaborate.documents.unread import constraint_on, remark_beside, unread_beside
from ..provers.decide import decide
from ..syntax.documents import shapes
from . import derivations
from .robustness import is_plain_slip

_ELEMENTARY = {"eq", "add", "neg", "mul", "div", "pow", "num", "sym", "log", "exp", "sqrt"}


def despite_the_prose(step: Step, result: Result, settings: Settings) -> Result:
    """The result, or `open` if words that were not understood may overturn it."""
    holds = result.verdict in HOLDS
    if not holds and result.verdict not in ("refuted", "suspect"):
        return result
    is_known_to_fail = step.header.expected == "refuted" and not holds
    if is_known_to_fail:
        return result
    is_broken_link = result.verdict == "suspect" and len(step.statement.chain) > 1
    if not (step.is_closed or is_broken_link) and (
        passage := stipulation_for(step.statement, holds=holds)
    ):
        return _open(step, result, f"{passage} may give its notation another meaning.")
    if holds:
        checked = _as_proof(step, result, settings)
        is_retried = checked.verdict == "open" and (result.method or "").startswith("free algebra")
        return (_more_warily(step, result, settings) if is_retried else None) or checked
    if (doubted := _doubted_facts(step, result)) and not result.rests_on:
        fact, why = next(iter(doubted.items()))
        reason = f"It fails under ${fact.text.strip()}$ ({fact.place}), but {why}."
        return _without(step, doubted, settings) or _open(step, result, reason, None)
    for source in _sources(step, result):
        # A lone equation near one of another section may just be about something else.
        is_far = not is_broken_link and source.block.section != step.statement.block.section
        is_loose = is_far or force_of(source.spot) == "qualified"
        if is_loose and (doubt := standing.doubt_of_statement(source, step.statement)):
            return _open(step, result, f"It disagrees with {source.place}, but {doubt}.", None)
    return _as_refutation(step, result) if result.verdict == "refuted" else result


def _as_proof(step: Step, result: Result, settings: Settings) -> Result:
    kinds = (fact for fact in step.facts if fact.slot[0] == "kind" and fact.doubt)
    if other := next(
        (f for f in kinds if rf"{f.slot[1]} \in \mathbb{{R}}" in result.assumptions), None
    ):
        return step.result("open", other.doubt)
    if not step.is_closed and (
        doubt := generality.doubt_of(step, result.assumptions, is_unaided=not result.rests_on)
    ):
        return _open(step, result, doubt.reason, doubt.assume)
    for source in _sources(step, result):
        why = standing.doubt_of_statement(source, step.statement)
        if why or _is_false(source, settings):
            premise = f"${source.text}$ ({source.place})"
            return _resting(step, result, premise, why or "that fails as an identity")
    doubted = _doubted_facts(step, result)
    if not doubted:
        return result
    if not result.rests_on and (alone := _without(step, doubted, settings)):
        return alone
    fact, why = next(iter(doubted.items()))
    return _resting(step, result, f"${fact.text.strip()}$ ({fact.place})", why, fact.text.strip())


def _more_warily(step: Step, result: Result, settings: Settings) -> Result | None:
    """The free algebra can tell whether a proof needs what is in doubt: it tries without."""

    def doubted_in(proof: Result) -> set[tuple[str, str]] | None:
        doubt = generality.doubt_of(step, proof.assumptions, is_unaided=not proof.rests_on)
        subjects = {key for fact in _doubted_facts(step, proof) for key in fact.subjects}
        signed = (text[:-4] for text in proof.assumptions if text.endswith(" > 0"))
        unsure = [n for n in signed if shapes.keys(n) & subjects and n not in conventions.WHOLE]
        found = {*(doubt.about if doubt else ()), *((name, "positive") for name in unsure)}
        return None if doubt and not doubt.about else found

    def is_barred(other: Statement) -> bool:
        return bool(standing.doubt_of_statement(other, step.statement))

    doubted = doubted_in(result)
    if doubted is None or step.header.expected or result.header.note != step.header.note:
        return None
    proof = derivations.proved_warily(step, frozenset(doubted), is_barred)
    if not proof or any(_is_false(source, settings) for source in _sources(step, proof)):
        return None
    left = doubted_in(proof)
    return proof if left is not None and left <= doubted else None


def _sources(step: Step, result: Result) -> list[Statement]:
    found = (standing.source_of(premise, step.statement) for premise in result.rests_on)
    return list(filter(None, found))


def _without(step: Step, doubted: Collection[Fact], settings: Settings) -> Result | None:
    """Its result if it holds without these facts."""
    claim = replace(step, facts=tuple(f for f in step.facts if f not in doubted)).claim()
    brief = settings if step.header.expected else replace(settings, effort=0)
    alone = decide(claim, brief) if isinstance(claim, Claim) else None
    return alone if alone and alone.verdict in HOLDS else None


def _is_false(premise: Statement, settings: Settings) -> bool:
    """Whether it is put forward as an identity of plain algebra, and is none."""
    is_identity = premise.role == "step" and premise.step and not _is_lopsided(premise)
    if not is_identity or premise.is_given or not premise.tree.ops <= _ELEMENTARY:
        return False
    claim = premise.step.claim() if len(premise.chain) == 1 else None
    return (
        isinstance(claim, Claim) and decide(claim, replace(settings, effort=0)).verdict == "refuted"
    )


def _as_refutation(step: Step, result: Result) -> Result:
    if _may_be_premise(step.statement):
        return step.result("open", "It may be a premise of the arrow below; put them in one row.")
    if step.antecedents and any(map(_may_be_premise, step.statement.display)):
        return step.result("open", "A row above may be a premise of it; put them in one row.")
    if _lists_solutions(step.statement):
        return step.result("open", r"The commas may list solutions; write \text{ or } for them.")
    if step.is_closed:
        return result
    unread = remark_beside(step.statement) or _sibling(step)
    unread = unread or (constraint_on if _is_robust(step, result) else unread_beside)(step)
    if not unread:
        return result
    return _open(step, result, f"It fails as read, but {unread} was not used and may restrict it.")


def _is_robust(step: Step, result: Result) -> bool:
    return any(
        is_plain_slip(step, result, in_any_place=way)
        and generality.is_about_numbers(step, strictly=way)
        for way in (False, True)
    )


def _doubted_facts(step: Step, result: Result) -> dict[Fact, str]:
    """Those of the text that the verdict may rest on, and that may not hold here."""
    listed = frozenset().union(*map(shapes.keys, result.assumptions))
    return {
        fact: why
        for fact in step.facts
        if fact.spot and fact.is_assumed and fact.subjects & listed
        if fact.slot[0] in ("definition", "bound", "law") and not _is_of_a_count(fact, step)
        if (why := standing.doubt_of_fact(fact, step.statement))
    }


def _is_of_a_count(fact: Fact, step: Step) -> bool:
    """What "the number of samples $n$" says of n is its type, and no supposition."""
    kinds = (other.declaration for other in step.facts if other.subjects == fact.subjects)
    is_count = any(kind and kind.type == Scalar("integer") for kind in kinds)
    return is_count and fact.slot[1].endswith(("{integer}", "{nonnegative}"))


def _resting(step: Step, result: Result, premise: str, why: str, assume: str = "") -> Result:
    reason = f"It follows from {premise}, but {why}; if that holds here, mark it `given`."
    return _open(step, result, reason, assume or None)


def _open(step: Step, result: Result, reason: str, assume: str | None = NOTHING_ELSE) -> Result:
    """It keeps the point at which it fails, and the edit that would mend it."""
    details = {key: value for key, value in result.details.items() if key == "lint"}
    if example := result.counterexample:
        point = ", ".join(f"{name} = {value}" for name, value in example.at.items())
        details["fails at"] = f"{point}: {example.lhs} against {example.rhs}".lstrip(": ")
    if assume:
        details["paste"] = [step.comment.format(f"assume here {assume}")]
    kept = step.result("open", reason[0].upper() + reason[1:], **details)
    return replace(
        kept, counterexample=result.counterexample, fixes=result.fixes, understood=result.understood
    )


def _sibling(step: Step) -> str | None:
    """A relation of the same display that has the looks of a condition, as in `..., a = 0`."""
    statement = step.statement
    known = {shapes.compact(text) for text in (*step.conditions, *step.antecedents)}
    for other in () if step.antecedents else statement.display:
        is_other = other.chain is not statement.chain and shapes.compact(other.text) not in known
        is_condition = other.role != "definition" and not other.antecedents and _is_lopsided(other)
        if is_other and is_condition and other.symbols & statement.symbols:
            return f"${other.text}$ (at {other.place})"
    return None


def _lists_solutions(statement: Statement) -> bool:
    r"""As in `x^2 = 1 \implies x = 1, x = -1`: one name is the left side of several conclusions."""
    alike = [other for other in statement.display if other.left == statement.left]
    is_concluded = any(other.antecedents for other in alike)
    are_apart = len({id(other.chain) for other in alike}) > 1
    is_one_row = len({other.rows for other in alike}) == 1
    return shapes.is_lone(statement.left) and is_concluded and are_apart and is_one_row


def _may_be_premise(statement: Statement) -> bool:
    """A row of a system before an arrow: it has no look of an identity."""
    later = statement.display[statement.display.index(statement) :]
    is_plain = statement.role != "hypothesis" and not (statement.antecedents or statement.chain[1:])
    return is_plain and _is_lopsided(statement) and any(other.antecedents for other in later)


def _is_lopsided(statement: Statement) -> bool:
    return shapes.keys(statement.left) != shapes.keys(statement.right)
