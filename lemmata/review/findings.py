"""The results that an inspection gives: a proof, a flag with its fix, or a residue."""

from __future__ import annotations

from dataclasses import replace

from ..core import Claim, Fix, Premise, Result, Term
from ..elaborate.documents.statements import Statement
from ..elaborate.documents.steps import Step
from ..kernel import conclude
from ..kernel.free.proofs import FreeBound, FreeProof
from ..syntax.formulas.printer import print_tree
from .algebra.models import Model, assumed_by
from .algebra.setting import Setting
from .bounds import AT_MOST, Bound
from .inspection import Inspection
from .slips.edits import size
from .slips.repairs import Slip

_TO_CHECK = 20_000
_QUOTED = 6
"""The nodes round a slip that are enough to find it by."""
_OPERATORS = {
    "expect": "is not random",
    "diff": "is constant under the derivative",
    "int": "is constant under the integral",
    "sum": "is constant under the sum",
}


def rests_on(statements: list[Statement]) -> tuple[Premise, ...]:
    return tuple(Premise(statement.place, statement.text) for statement in statements)


def proved(step: Step, inspection: Inspection) -> Result:
    assert inspection.proof
    model, state = inspection.proof
    premises = tuple(rewrite.premise for rewrite in state.rewrites)
    sequent = Claim(step.header, Term("eq", (model.left, model.right)), premises)
    assumed = _assumed(model)
    model.algebra.budget.left = _TO_CHECK
    return conclude(
        sequent,
        FreeProof(model.algebra, state.rewrites),
        statement=step.text,
        assumptions=assumed,
        inferred=assumed,
        rests_on=rests_on(inspection.premises),
    )


def bounded(step: Step, bound: Bound) -> Result:
    assumed = _assumed(bound.model, has_signs=True)
    if bound.is_reversed:
        sign = r"\ge" if step.sign in AT_MOST else r"\le"
        turned = Fix(
            f"write ${sign}$ for ${step.sign}$",
            f"{step.left} {sign} {step.right}",
            "open",
            kind="relation",
        )
        gap = "larger" if step.sign in AT_MOST else "smaller"
        reason = f"Its left side is the {gap} one: they differ by terms that cannot be negative."
        return replace(
            step.result("suspect", reason, slip="direction"),
            fixes=(turned,),
            assumptions=assumed,
            inferred=assumed,
        )
    premises = tuple(move.terms[0] for move in bound.moves if move.kind == "premise")
    premises += tuple(rewrite.premise for rewrite in bound.rewrites)
    bound.model.algebra.budget.left = _TO_CHECK
    return conclude(
        Claim(step.header, bound.goal, premises),
        FreeBound(bound.model.algebra, bound.moves, bound.rewrites),
        statement=step.text,
        assumptions=assumed,
        inferred=assumed,
        rests_on=rests_on([link for fact in dict.fromkeys(bound.facts) for link in fact.links]),
    )


def _assumed(model: Model, *, has_signs: bool = False) -> tuple[str, ...]:
    """What the reading took for granted, so that a reader can object to it."""
    sides = Term("tuple", (model.left, model.right))
    found = list(assumed_by(model))
    needs_signs = (
        has_signs
        or sides.has("abs", "norm", "positive", "max")
        or any(
            (node.op == "pow" and not _is_whole(node.args[1])) or node.value in ("sup", "argmax")
            for node in sides.walk()
        )
    )
    for node in sides.walk():
        if needs_signs and node.op == "name" and node.value.base and node.value.traits.is_positive:
            found.append(f"{node.value.base} > 0")
    for node in sides.walk():
        if node.op == "linear" and node.value in _OPERATORS:
            found += [
                rf"{leaf.value.base} \text{{ {_OPERATORS[node.value]}}}"
                for leaf in node.args[0].walk()
                if leaf.op == "name" and not leaf.value.traits.is_integer
                if (node.value, leaf.value.base) in model.steady
            ]
    return tuple(dict.fromkeys(found))


def _is_whole(exponent: Term) -> bool:
    return exponent.op == "num" and exponent.value.denominator == 1


def fix(step: Step, setting: Setting, slip: Slip, side: int) -> Fix:
    """`side` is the side of the step that the edited row stands on."""
    text, (start, end), new = slip.corrected(setting)
    sides = [step.left, step.right]
    old, offset = sides[side][start:end].strip(), side * (len(step.text) - len(step.right))
    grown = len(text) - len(sides[side])
    sides[side] = text
    statement = f"{sides[0]} {step.sign} {sides[1]}"
    if slip.edit.kind == "sign":
        term = slip.edit.old.args[0] if slip.edit.old.op == "neg" else slip.edit.old
        words = f"change the sign of ${print_tree(term)}$"
    else:
        words = f"write ${new.strip()}$ for ${old}$"
    return Fix(
        words,
        statement,
        "open",
        span=(offset + start, offset + end),
        new_span=(offset + start, offset + end + grown),
    )


def suspect(step: Step, setting: Setting, slip: Slip, fixes: tuple[Fix, ...]) -> Result:
    """Its reason names the two places that disagree."""
    links = list(dict.fromkeys(link for fact in slip.facts for link in fact.links))
    result = Result(
        step.header, "suspect", statement=step.text, fixes=fixes, rests_on=rests_on(links)
    )
    here, there = ("left", "right") if slip.side == 0 else ("right", "left")
    if setting.statement is not step.statement:
        here, there = "right", f"next row, on line {setting.statement.place.line},"
    else:
        there += " side"
    around = slip.edit.ancestors((setting.left, setting.right)[slip.side])
    least = min(size(slip.twin), _QUOTED) if slip.twin else None
    parts = next((pair for pair in around if least and size(pair[1]) >= least), None)
    places = parts and (
        f"The {here} side has ${print_tree(parts[0])}$ "
        f"where the {there} has ${print_tree(parts[1])}$"
    )
    if slip.evidence == "follows":
        given = f", given {' and '.join(str(link.place) for link in links)}" if links else ""
        reason = f"It does not follow as written, but does after one small edit{given}."
        reason = f"{places}. {reason}" if places else reason
    elif slip.is_confirmed and places and setting.statement is step.statement:
        reason = f"{places}, and so has the row on its other side."
    else:
        places = (
            places or f"A term that the step carries along changes at ${print_tree(slip.edit.old)}$"
        )
        reason = f"{places}, and nothing else that the step changes makes up for it."
    return replace(result, reason=reason, details={"slip": slip.edit.kind})
