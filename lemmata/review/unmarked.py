"""Unmarked steps. Most equations in a paper are no identities, so one that fails is flagged only
if it passes every gate below and one small edit repairs it."""

from __future__ import annotations

import re
from dataclasses import replace

from ..core import (
    INFINITY,
    RELATIONS,
    ZERO,
    Claim,
    Fix,
    Result,
    Settings,
    Term,
    Verdict,
    apply,
    rewrite,
    sym,
)
from ..core.context import INDEXED_BINDERS, base_name
from ..core.outcome import HOLDS
from ..core.quantifiers import scoped_nodes
from ..elaborate.documents.steps import Step
from ..elaborate.sequents import context_of
from ..explain.fixes import find_fixes, find_slips
from ..provers.decide import decide
from ..syntax.documents import shapes
from .excuses import functions_in, other_reading, symbols_in, within_rounding

_MAX_SIGNS = 6
_MAX_PREMISE_NODES = 100
"""A larger equation is slow to solve, and spares only a step that repeats one of its sides."""


def judge_unmarked(step: Step, claim: Claim, settings: Settings) -> Result:
    reason: str | None
    if name := _hidden_dependence(claim):
        reason = f"It is differentiated in {name}, but nothing says how it depends on {name}."
        return step.result("given" if _has_lone_side(step) else "open", reason)
    if unread := next(
        (f for f in step.used(claim) if f.fault and shapes.suggests_arrays(f.text)), None
    ):
        reason = f"It cannot be checked, because {unread.fault}"
        return step.result("given" if _has_lone_side(step) else "open", reason)
    is_slow = _is_about_one_function(claim) or _is_ragged(claim.statement, depth=3)
    is_slow |= _is_deep_bound(claim)
    if (is_slow or _has_unrelated_sides(claim)) and (reason := _is_premise(step, claim)):
        return step.result("given", reason)
    if _is_costly(step, claim):
        reason = "It is slow to check, so it is checked only if it is asserted."
        return step.result("open", reason, paste=[step.comment.format("claim")])
    if (plain := _without_definitions(step, claim)) and (
        result := decide(plain, settings)
    ).verdict in HOLDS:
        return result
    result = decide(claim, settings)
    if result.verdict == "open" and _is_premise(step, claim):
        return _as("given", result, "It is taken as a definition or premise.")
    if result.verdict != "refuted":
        return result
    if rounded := within_rounding(step, claim, settings, bool(_is_premise(step, claim))):
        return rounded
    if reason := _is_premise(step, claim):
        return _warned(_as("given", result, reason), _near_miss(step, claim, settings))
    if reason := other_reading(step, claim, settings):
        return _as("open", result, reason)
    if not result.counterexample and "\\begin" in step.text:
        return _as("open", result, "Its shapes do not agree, but a row may stand for a column.")
    is_closed = not (symbols_in(claim.statement) or claim.definitions or step.antecedents)
    fix = _small_fix(step, claim, settings)
    if not (fix or is_closed):
        return _unrepaired(step, claim, result, settings)
    if premise := _spared_by(step, claim, settings):
        return _as("open", result, f"It is no identity, but may follow from {premise}.")
    if is_closed and not fix:
        fixes = find_fixes(claim, settings) or _value_fix(step, result)
        return replace(result, verdict="suspect", fixes=fixes)
    return replace(result, verdict="suspect", fixes=(fix,) if fix else ())


def _value_fix(step: Step, result: Result) -> tuple[Fix, ...]:
    """The left side's value, to as many decimals as the number on the right has."""
    printed = re.fullmatch(r"-?\d+(?:\.(\d+))?", step.right.strip())
    example = result.counterexample
    value = example and re.fullmatch(r"(-?\d+(?:\.\d+)?)(?:\.\.\.)?", example.lhs)
    if not (printed and value):
        return ()
    new = f"{float(value[1]):.{len(printed[1] or '')}f}"
    start = len(step.text) - len(printed[0])
    statement = step.text[:start] + new
    spans = (start, len(step.text)), (start, len(statement))
    return (
        Fix(f"write {new} for {printed[0]}", statement, "open", span=spans[0], new_span=spans[1]),
    )


def _near_miss(step: Step, claim: Claim, settings: Settings) -> str | None:
    r"""A warning for `\sin^2 x + \cos^2 x = 2`: it has the looks of a constraint, so it is no
    `suspect`, but it passes every other gate."""
    if claim.statement.op != "eq" or step.antecedents or shapes.head(step.left):
        return None
    left, right = claim.statement.args
    if left.op in ("mul", "pow") and left.args[0] == right:  # idempotence
        return None
    if left.op == "num" or (right == ZERO and left.has("expect", "variance", "covariance")):
        return None
    if not symbols_in(right) <= symbols_in(left) or _is_ragged(left, depth=2):
        return None
    fix = None if step.excuse else _small_fix(step, claim, settings)
    if not fix or other_reading(step, claim, settings) or _spared_by(step, claim, settings):
        return None
    is_emptied = right == ZERO and fix.replacement == "0"
    is_solved_for = shapes.head(step.right) and claim.definitions
    return (
        None if is_emptied or is_solved_for else f"it fails, but is an identity if you {fix.edit}"
    )


def _warned(result: Result, remark: str | None) -> Result:
    return replace(result, details=result.details | {"lint": [remark]}) if remark else result


def _is_ragged(term: Term, depth: int) -> bool:
    """Nested sums whose lengths are a sequence, which take seconds to fill in."""
    return any(
        node.op in INDEXED_BINDERS and node.args[3].has("index") and len(binders) + 1 >= depth
        for node, binders in scoped_nodes(term)
    )


def _unrepaired(step: Step, claim: Claim, result: Result, settings: Settings) -> Result:
    """Most such steps lean on signs that only the prose states."""
    context = context_of(claim)
    numbers = claim.statement.free - context.integers - context.complexes - set(context.shapes)
    scalars = sorted(
        numbers - {base_name(node) for node in claim.statement.walk() if node.op == "index"}
    )

    def holds_if_positive(names: list[str]) -> bool:
        signs = tuple(apply("gt", sym(name), ZERO) for name in names)
        return (
            decide(replace(claim, assumptions=claim.assumptions + signs), settings).verdict in HOLDS
        )

    if not (0 < len(scalars) <= _MAX_SIGNS and holds_if_positive(scalars)):
        return _as("open", result, "It is no identity, and no small edit makes it one.")
    for name in list(scalars):
        if scalars[1:] and holds_if_positive([other for other in scalars if other != name]):
            scalars.remove(name)
    result = _as("open", result, "It holds for positive values, but not for all.")
    comment = step.comment.format(f"assume {', '.join(scalars)} > 0")
    return replace(result, details=result.details | {"paste": [comment]})


def _has_unrelated_sides(claim: Claim) -> bool:
    """Each side has a symbol that neither the other side nor a relation that is assumed has."""
    if claim.statement.op not in RELATIONS or claim.statement.has("expect", "limit", "big_o"):
        return False
    left, right = map(symbols_in, claim.statement.args)
    tied = frozenset().union(*(symbols_in(a) for a in claim.assumptions if a.op != "in"))
    return bool(left - right - tied) and (
        bool(right - left - tied) or claim.statement.has("transpose")
    )


def _is_about_one_function(claim: Claim) -> bool:
    """An arbitrary function on one side only makes no identity, and is slow to show so."""
    if claim.statement.op not in RELATIONS:
        return False
    left, right = map(functions_in, claim.statement.args)
    constrained = frozenset().union(*map(functions_in, claim.assumptions))
    is_slow = claim.statement.op != "eq" or claim.statement.has("integral", "sum", "expect")
    return is_slow and bool((left ^ right) - constrained)


def _is_deep_bound(claim: Claim) -> bool:
    """A tail bound, or a bound on a function of vectors, takes seconds and is never flagged."""
    statement = claim.statement
    if statement.op not in ("le", "lt", "ge", "gt"):
        return False
    is_tail = statement.has("expect") and statement.has("sum") and statement.has("indicator")
    return is_tail or bool(functions_in(statement) and context_of(claim).shapes)


def _is_costly(step: Step, claim: Claim) -> bool:
    """Multiple integrals, improper ones of arbitrary functions, and equations in them to solve."""
    is_averaged = claim.statement.has("expect") and "\\int" in step.text
    if is_averaged and (functions_in(claim.statement) or claim.statement.has("diff")):
        return True
    if step.antecedents and any(
        a.has("integral", "expect", "limit") or functions_in(a) for a in claim.assumptions
    ):
        return True
    return any(
        node.args[0].has("integral")
        or (functions_in(node) and any(INFINITY in bound.walk() for bound in node.args[2:]))
        for node in claim.statement.walk()
        if node.op == "integral"
    )


def _without_definitions(step: Step, claim: Claim) -> Claim | None:
    """Plain algebra holds whatever its letters stand for, and is then quicker to prove."""
    if not claim.definitions or claim.statement.has(
        "diff", "expect", "variance", "integral", "limit"
    ):
        return None
    if (
        context_of(claim).shapes
        or any(map(shapes.suggests_arrays, claim.definitions))
        or claim.scope is None
    ):
        return None
    stated = tuple(fact for fact in step.facts if fact.slot[0] != "definition")
    plain = replace(step, facts=stated).claim()
    return plain if isinstance(plain, Claim) and not _is_premise(step, plain) else None


def _as(verdict: Verdict, result: Result, reason: str) -> Result:
    """A failure that is not held against the author keeps its point, but as no counterexample."""
    details = {}
    if (example := result.counterexample) and verdict == "open":
        point = ", ".join(f"{name} = {value}" for name, value in example.at.items())
        details["fails at"] = f"{point}: {example.lhs} against {example.rhs}"
    return Result(
        result.header,
        verdict,
        statement=result.statement,
        assumptions=result.assumptions if verdict == "open" else (),
        understood=result.understood,
        reason=reason,
        details=details,
    )


def _is_lone(side: str) -> bool:
    return shapes.is_lone(side) or shapes.is_number(side)


def _has_lone_side(step: Step) -> bool:
    return _is_lone(step.left) or _is_lone(step.right)


def _is_premise(step: Step, claim: Claim) -> str | None:
    """Why the step reads as a definition, constraint or bound, and not as an identity."""
    # A whole number may be a rough guess, unless it shows three digits that count.
    is_exacting = claim.statement.value or re.fullmatch(r"-?\d{2,}[1-9]", step.right.strip())
    is_rounded = claim.statement.op == "approx" and is_exacting
    if claim.statement.op != "eq" and (symbols_in(claim.statement) or not is_rounded):
        return "It is taken as a premise, since only equations are held to be identities."
    left, right = claim.statement.args
    if left.op == right.op == "num":
        return "It is taken as a deliberate contradiction."
    for text, term, other in ((step.left, left, step.right), (step.right, right, step.left)):
        is_named = term.op in ("const", "ones", "identity") and shapes.is_lone(text)
        is_named |= bool(re.match(r"\\\w+\{[01]\}_", text)) and "+" not in text
        is_value = shapes.is_number(other) and not is_rounded
        if is_named and (is_value or "\\begin" in other):
            return f"It is taken to give {text} a meaning of its own."
    known = frozenset().union(*map(symbols_in, claim.assumptions)) if step.antecedents else None
    if known is not None:
        is_new = not symbols_in(claim.statement) <= known
        return "It has symbols that the line before it lacks." if is_new else None
    for text, term in ((step.left, left), (step.right, right)):
        is_product = term.op == "mul" and not claim.readings and _starts_with_factor(text, term)
        if (
            not is_product
            and _is_bare(text, term, step)
            and (symbols_in(claim.statement) or claim.definitions)
        ):
            return "It is taken as a definition or constraint."
    # An indefinite integral is read as a derivative, of a side with a constant of integration.
    constants = {"C", "c"} if "\\int" in step.text and claim.statement.has("diff") else set()
    if symbols_in(left) - constants != symbols_in(right) - constants:
        return "Its sides have different symbols, so it is taken as a premise."
    return None


def _starts_with_factor(text: str, term: Term) -> bool:
    """`n(n + 1)` only looks like an application."""
    first = term.args[0]
    is_first = bool(first.span and term.span and first.span[0] == term.span[0])
    return "(" in text and first.op in ("sym", "index") and is_first


def _is_bare(text: str, term: Term, step: Step) -> bool:
    """A lone symbol, number or application; the derivative of a defined function is not bare."""
    if not _is_lone(text):
        return False
    return not (term.has("diff") and any(fact.slot[0] == "definition" for fact in step.facts))


def _hidden_dependence(claim: Claim) -> str | None:
    """`dy/dx` is 0 for a plain symbol y, which is never what a paper means."""
    for node in claim.statement.walk():
        if node.op == "diff" and node.span and node.args[0].free:
            variable = node.args[1].args[0] if node.args[1].op == "index" else node.args[1]
            if variable.free.isdisjoint(node.args[0].free) and not claim.definitions:
                return str(variable.value)
    return None


def _small_fix(step: Step, claim: Claim, settings: Settings) -> Fix | None:
    """A sign, a factor of 2, a constant off by 1 or a power. No term may come or go, and no index
    move: such edits "repair" constraints and recurrences."""
    for fix in find_slips(claim, settings):
        repaired = step.claim(fix.statement)
        if isinstance(repaired, Claim) and _outline(repaired.statement) == _outline(
            claim.statement
        ):
            return fix
    return None


def _outline(statement: Term) -> tuple[set[Term], int]:
    """The entries that it uses, and how many terms its sums have beyond their first."""
    entries = {node for node in statement.walk() if node.op == "index"}

    def addends(term: Term) -> int:
        if term.op in INDEXED_BINDERS:
            return addends(term.args[0])
        parts = [part for part in term.args if part not in (ZERO, -ZERO)]
        own = len(parts) - 1 if term.op == "add" else 0
        return own + sum(map(addends, parts[:1] if term.op == "pow" else parts))

    return entries, addends(statement)


def _spared_by(step: Step, claim: Claim, settings: Settings) -> str | None:
    """An earlier equation under which the step may hold. One that is a slip itself spares only the
    steps that carry it on, since nearly anything follows from it."""
    symbols = symbols_in(claim.statement).union(*map(symbols_in, claim.assumptions))
    own = {shapes.compact(text) for text in (step.text, *step.antecedents)}
    together: list[Term] = []
    for text in dict.fromkeys(reversed(step.premises)):
        premise = replace(step, conditions=(), antecedents=()).claim(text)
        if shapes.compact(text) in own or isinstance(premise, Result):
            continue
        if not symbols_in(premise.statement) & symbols and (
            symbols or symbols_in(premise.statement)
        ):
            continue
        if _carries_on(claim, premise, settings):
            return f"${text}$"
        is_large = sum(1 for _ in premise.statement.walk()) > _MAX_PREMISE_NODES
        is_large |= premise.statement.has("expect", "variance", "integral", "limit")
        if (
            is_large
            or _is_ragged(premise.statement, depth=2)
            or not functions_in(premise.statement) <= symbols
        ):
            continue
        if (alone := decide(premise, settings).verdict) in HOLDS:
            continue
        if premise.statement.op == "eq" and _is_slip(step, premise, settings):
            continue
        together += [premise.statement, *premise.assumptions]
        assumed = replace(
            claim, assumptions=(*claim.assumptions, *premise.assumptions, premise.statement)
        )
        # A constraint on these very symbols gets the benefit of the doubt if it cannot be solved.
        constrains = alone == "refuted" and premise.statement.op == "eq"
        constrains &= frozenset() < symbols_in(premise.statement) <= symbols
        constrains &= {side.op for side in premise.statement.args} != {"sym", "num"}
        verdict = decide(assumed, settings).verdict
        if verdict in HOLDS or (verdict == "open" and constrains):
            return f"${text}$"
    assumed = replace(claim, assumptions=tuple(dict.fromkeys((*claim.assumptions, *together))))
    return (
        "the equations before it"
        if together and decide(assumed, settings).verdict in HOLDS
        else None
    )


def _is_slip(step: Step, premise: Claim, settings: Settings) -> bool:
    left, right = premise.statement.args
    lone = any(side.op in ("sym", "index", "call", "num") for side in (left, right))
    return (
        not lone
        and symbols_in(left) == symbols_in(right)
        and _small_fix(step, premise, settings) is not None
    )


def _carries_on(claim: Claim, premise: Claim, settings: Settings) -> bool:
    """Whether the step holds once one side of the premise is written for the other."""
    if premise.statement.op != "eq":
        return False
    for old, new in (premise.statement.args, premise.statement.args[::-1]):
        statement = _written(new, old, claim.statement)
        edited = replace(claim, statement=statement, readings=())
        if statement != claim.statement and decide(edited, settings).verdict in HOLDS:
            return True
    return False


def _written(new: Term, old: Term, term: Term) -> Term:
    return rewrite(term, lambda node: new if node == old and old.op != "num" else node)
