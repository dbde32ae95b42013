"""Why an unmarked step that fails may be no slip: rounding, or a meaning left to the prose."""

from __future__ import annotations

import re
from dataclasses import replace
from fractions import Fraction

from ..core import INFINITY, ZERO, Claim, Result, Settings, Term, apply, num, sym
from ..core.outcome import HOLDS
from ..elaborate import conventions
from ..elaborate.documents.facts import Fact
from ..elaborate.documents.steps import Step
from ..elaborate.sequents import context_of
from ..explain import edits
from ..explain.edits import Edit
from ..provers.decide import decide
from ..syntax.documents import shapes

_PLAIN_LOG = r"\\log(?![_A-Za-z])"
_COEFFICIENT = re.compile(r"(?:\[|\\lbrack) *[a-z]\^(?:\{[^{}]*\}|\w) *(?:\]|\\rbrack) *[^ _^=+-]")
_NEAR_LINES = 40
_DECIMAL = re.compile(r"\d*\.(\d+)")


def functions_in(term: Term) -> frozenset[str]:
    return frozenset(node.value[0] for node in term.walk() if node.op == "call")


def symbols_in(term: Term) -> frozenset[str]:
    return term.free | functions_in(term)


def within_rounding(
    step: Step, claim: Claim, settings: Settings, is_premise: bool
) -> Result | None:
    """Each decimal that is printed may be off by one in its last digit."""
    places = [len(digits) for digits in _DECIMAL.findall(step.text)]
    if not places or claim.statement.op not in ("eq", "approx"):
        return None
    if symbols_in(claim.statement):
        reason = "It is no identity, but its decimals may be rounded."
        return None if is_premise else step.result("open", reason)
    left, right = claim.statement.args
    slack = num(0)
    for site in edits.sites(claim.statement, written=True):
        printed = site.node.span and _DECIMAL.fullmatch((claim.text or "")[slice(*site.node.span)])
        # The 0.9 of a product is exact; a result of 0.9, or a factor of 0.33, may be rounded.
        is_rough = printed and (printed[0].replace(".", "").lstrip("0")[1:] or not site.path[1:])
        if site.node.op == "num" and printed and is_rough:
            moved = Edit(site, num(site.node.value + _last_digit(printed[0])))
            a, b = moved.applied(claim.statement).args
            slack += apply("abs", (a - b) - (left - right))
    close = replace(claim, statement=apply("lt", apply("abs", left - right), slack), readings=())
    result = decide(close, settings)
    if result.verdict == "refuted":
        return None
    if result.verdict not in HOLDS:
        return step.result("open", "It is not exact, but its decimals may be rounded.")
    return replace(result, verdict="tested", method="right to the digits printed", understood=None)


def _last_digit(printed: str) -> Fraction:
    """Digits past the fourteenth come from a floating-point computation, and may be its error."""
    unit = Fraction(1, 10 ** len(printed.partition(".")[2]))
    return max(unit, Fraction(printed) / 10**14)


def other_reading(step: Step, claim: Claim, settings: Settings) -> str | None:
    """Why the failure may be ours: a meaning or a condition that the step has only in the prose."""
    if step.excuse:
        return f"It is no identity. {step.excuse}"
    used = step.used(claim)
    if fault := next((fact.any_fault for fact in used if fact.any_fault), None):
        return f"It cannot be checked, because {fault}"
    if any(fact.doubt for fact in used):
        other = step.claim(trusting=False)
        if isinstance(other, Result) or decide(other, settings).verdict != "refuted":
            return "It depends on whether an earlier equation is a definition."
    if claim.statement.has("limit") and INFINITY in claim.statement.args:
        return "It may mean only that the size grows without bound."
    if claim.statement.has("diff") and any(_may_be_solved_for(step, fact) for fact in used):
        return "It may be a differential equation, for a new function of an old name."
    if re.search(r"\^\{?[-+]\}?\}", step.text) and claim.statement.has("subs"):
        return "It may state a jump at a point."
    if (
        "\\times" in step.text
        and shapes.suggests_arrays(step.text)
        and not context_of(claim).shapes
    ):
        return "It fails for numbers; if it has a cross product, declare the vectors."
    if re.search(r"\\sum(?:\\limits)?_\{ *[a-z] *[+-] *\w+ *=", step.text):
        return "Its sum may have a shifted index."
    if _only_reverses_a_product(claim.statement):
        return "It may say that the factors anticommute."
    if _COEFFICIENT.search(step.text):
        return "Its square brackets may take a coefficient."
    if _is_rounded_to_whole(claim, settings):
        return "It is not exact, but the whole number may be rounded."
    if re.search(_PLAIN_LOG, step.text):
        for base in (2, 10):
            other = step.claim(re.sub(_PLAIN_LOG, rf"\\log_{{{base}}} ", step.text))
            if isinstance(other, Claim) and decide(other, settings).verdict in HOLDS:
                return rf"It holds if \log has the base {base}."
    context = context_of(claim)
    if shapes.suggests_arrays(step.text):
        for name in sorted(claim.statement.free - {*context.shapes, *context.entry_shapes}):
            if re.fullmatch(r"(\\\w+\{)?[A-Z]\}?(_.*)?", name) and name not in context.sizes:
                return f"It fails for numbers; if {name} is a matrix, declare its shape."
    for name in sorted(claim.statement.free):
        if re.fullmatch(r"(\\math\w+\{)?I\}?", name) and name not in context.shapes:
            return f"It fails for numbers; if {name} is the identity matrix, declare shapes."
        if (bar := re.match(r"\\bar\{(.*)\}", name)) and bar[1] in claim.statement.free:
            return f"It is no identity unless {name} is a mean; if it is, define it."
    if names := _usually_positive(claim, settings):
        return f"It fails only if {' or '.join(names)} is negative."
    if any(node.op in ("sum", "prod") for node in claim.statement.walk()):
        filled = tuple(
            apply("le", node.args[2], node.args[3])
            for node in claim.statement.walk()
            if node.op in ("sum", "prod")
            and (node.args[2].free | node.args[3].free) <= claim.statement.free
            and not node.args[3].has("const")
        )
        if (
            filled
            and decide(replace(claim, assumptions=claim.assumptions + filled), settings).verdict
            != "refuted"
        ):
            return "It fails only where a sum is empty."
    return None


def _only_reverses_a_product(statement: Term) -> bool:
    """`i j = -j i`."""
    left, right = statement.args[:2]
    return left.op == "mul" and right == -left.with_args(left.args[::-1])


def _usually_positive(claim: Claim, settings: Settings) -> list[str]:
    """Widths, rates and tolerances, if the step fails only where one of them is negative."""
    arrays = context_of(claim).shapes
    names = [
        name
        for name in sorted(claim.statement.free)
        if name in conventions.POSITIVE and name in conventions.GREEK and name not in arrays
    ]
    if not names or not claim.statement.has("integral", "sqrt", "abs", "log", "limit"):
        return []
    signs = tuple(apply("gt", sym(name), ZERO) for name in names)
    verdict = decide(replace(claim, assumptions=claim.assumptions + signs), settings).verdict
    return names if verdict in HOLDS else []


def _is_rounded_to_whole(claim: Claim, settings: Settings) -> bool:
    """`1000 / 7 = 143`. Two whole numbers that differ are never that close."""
    sides = claim.statement.args
    if symbols_in(claim.statement) or not any(s.op == "num" and s.value >= 10 for s in sides):
        return False
    if "." in (claim.text or ""):
        return False  # its decimals have had their due
    close = apply("lt", apply("abs", sides[0] - sides[1]), num(1))
    return decide(replace(claim, statement=close, readings=()), settings).verdict in HOLDS


def _may_be_solved_for(step: Step, fact: Fact) -> bool:
    """A function that stands on both sides, and whose definition is far above."""
    header, place = step.header, fact.place
    cells = abs((header.cell or 0) - (place.cell or 0))
    is_near = header.file == place.file and cells <= 1 and header.line - place.line < _NEAR_LINES
    is_on_both = fact.subjects <= shapes.keys(step.left) & shapes.keys(step.right)
    return fact.slot[0] == "definition" and fact.origin != "comment" and is_on_both and not is_near
