"""Whether a claim holds at a point, and the refutation if it certainly does not."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from enum import Enum, auto

from flint import arb, ctx, fmpq

from ..core import Counterexample, Header, Result, Term
from ..core.latex import to_latex
from ..core.records import record
from .display import show_point, show_side
from .evaluate import PRECISION
from .evidence import Witness
from .exact import ExactPoint
from .numbers import NoValue, Undefined, Value, ball, is_nonnegative, rational, real
from .problem import Point, Problem
from .relevance import irrelevant
from .verdicts import conclude

_RATIONAL_OPS = frozenset({"num", "neg"})
_AGREEMENT = arb(2) ** -30
"""Two balls count as agreeing if they overlap and are this tight, relative to their size."""


class Outcome(Enum):
    HOLDS = auto()
    """Certainly, or to within tight balls. Evidence for `tested`, never for `proved`."""
    FAILS = auto()
    UNRESOLVED = auto()
    LEFT_UNDEFINED = auto()
    RIGHT_UNDEFINED = auto()
    UNDEFINED = auto()

    __hash__ = object.__hash__  # an enum's own is written in Python, and every point is counted


@record
class Judgement:
    outcome: Outcome
    left: list[Value]
    right: list[Value]
    precision: int
    trouble: NoValue | None = None

    @property
    def is_exact(self) -> bool:
        return all(type(value) is fmpq for value in (*self.left, *self.right))


def judge(problem: Problem, point: Point, precision: int = PRECISION) -> Judgement:
    """Compare the two sides. That the point meets the assumptions is `Problem.admits`'s job."""
    sides: list[list[Value]] = []
    troubles: list[NoValue | None] = []
    for program in problem.sides:
        try:
            sides.append(program.run(point.values, precision))
            troubles.append(None)
        except NoValue as trouble:
            sides.append([])
            troubles.append(trouble.with_traceback(None))  # which would keep every frame alive
    left, right = sides
    if not any(troubles):
        outer, ctx.prec = ctx.prec, precision
        try:
            return Judgement(compare(problem, left, right), left, right, precision)
        finally:
            ctx.prec = outer
    undefined = [isinstance(trouble, Undefined) for trouble in troubles]
    if not any(undefined):
        outcome = Outcome.UNRESOLVED
    elif all(troubles):
        outcome = Outcome.UNDEFINED
    else:
        outcome = Outcome.LEFT_UNDEFINED if undefined[0] else Outcome.RIGHT_UNDEFINED
    return Judgement(outcome, left, right, precision, troubles[0] or troubles[1])


def compare(problem: Problem, left: list[Value], right: list[Value]) -> Outcome:
    if len(left) == 1 == len(right):
        return _compare_entry(problem, left[0], right[0])
    outcomes = {_compare_entry(problem, a, b) for a, b in zip(left, right, strict=True)}
    order = [Outcome.UNDEFINED, Outcome.FAILS, Outcome.UNRESOLVED, Outcome.HOLDS]
    if problem.relation == "ne":  # two arrays differ if any entry does
        order.reverse()
    return next(outcome for outcome in order if outcome in outcomes)


def _compare_entry(problem: Problem, a: Value, b: Value) -> Outcome:
    relation, difference = problem.relation, b - a
    if relation in ("eq", "ne"):
        if difference != 0 or difference == 0:
            return Outcome.HOLDS if (difference == 0) == (relation == "eq") else Outcome.FAILS
        return Outcome.HOLDS if relation == "eq" and _tight(a, b) else Outcome.UNRESOLVED
    try:
        excess = real(a) - real(b)
        if problem.tolerance:
            below, above = map(rational, problem.tolerance)
            outwards = excess if below < above else -excess  # truncation is towards zero
            holds = is_nonnegative(outwards + min(below, above))
            holds = holds and not is_nonnegative(outwards - max(below, above))
        elif relation in ("ge", "lt"):
            holds = is_nonnegative(excess) == (relation == "ge")
        else:
            holds = is_nonnegative(-excess) == (relation == "le")
    except Undefined:
        return Outcome.UNDEFINED
    except NoValue:
        touching = relation in ("le", "ge") and not difference != 0 and _tight(a, b)  # noqa: SIM202
        return Outcome.HOLDS if touching else Outcome.UNRESOLVED
    return Outcome.HOLDS if holds else Outcome.FAILS


def _tight(a: Value, b: Value) -> bool:
    width = abs(ball(a - b)).upper()
    if a != 0 or b != 0:
        return bool(width <= _AGREEMENT * (abs(ball(a)) + abs(ball(b))))
    return bool(width <= _AGREEMENT * fmpq(1, 1000))


def refute(header: Header, problem: Problem, point: Point, precision: int) -> Result | None:
    """The refutation, if the point meets the assumptions and the claim certainly fails there."""
    if not problem.admits(point):
        return None
    if problem.shape_error:
        error = problem.shape_error
        sizes = {name: str(value) for name, value in problem.instance.integers.items()}
        example = Counterexample(sizes, error.left, error.right)
        return conclude(
            header, Witness(example, "shapes"), reason=f"The shapes do not agree: {error}."
        )
    problem.arithmetic.estimated = False
    judgement = judge(problem, point, precision)
    if judgement.outcome is not Outcome.FAILS or problem.arithmetic.estimated:
        return None
    method = "exact arithmetic" if judgement.is_exact else "ball arithmetic"
    return conclude(header, Witness(_example(problem, point, judgement), method))


def refute_exactly(header: Header, problem: Problem, forms: Mapping[str, Term]) -> Result | None:
    """The refutation at a point given in closed form, where ties are settled by proofs."""
    exact = ExactPoint(problem, forms)
    if not exact.fails():
        return None
    try:
        sides = (problem.left, problem.right)
        left, right = ([exact.value(entry) for entry in side.entries] for side in sides)
        point = Point({name: problem.value(form, {}) for name, form in forms.items()})
    except NoValue:
        return None
    closed = {name: to_latex(f) for name, f in forms.items() if not f.ops <= _RATIONAL_OPS}
    shown = Point({name: fmpq(0) if name in closed else x for name, x in point.values.items()})
    is_plain = not problem.solved and all(problem.base(name) == name for name in closed)
    judgement = Judgement(Outcome.FAILS, left, right, PRECISION)
    example = _example(problem, shown if is_plain else point, judgement)
    is_tie = problem.relation != "eq" and not any(a != b for a, b in zip(left, right, strict=True))
    method = "an exact tie" if is_tie else "exact values"
    return conclude(header, Witness(replace(example, at=example.at | closed), method))


def refute_by_agreement(
    header: Header, problem: Problem, point: Point, first: Judgement, second: Judgement
) -> Result | None:
    """Where nothing encloses a side: two independent estimates must agree, and both must fail."""
    if not problem.admits(point) or {first.outcome, second.outcome} != {Outcome.FAILS}:
        return None
    merged = []
    for one, other in zip((*first.left, *first.right), (*second.left, *second.right), strict=True):
        if (one - other) != 0 and not _tight(one, other):
            return None
        merged.append(one + ball(one - other) * arb(0, 1000))
    half = len(first.left)
    if compare(problem, merged[:half], merged[half:]) is not Outcome.FAILS:
        return None
    example = _example(problem, point, first)
    return conclude(
        header, Witness(example, "two independent numerical methods", is_enclosed=False)
    )


def _example(problem: Problem, point: Point, judgement: Judgement) -> Counterexample:
    left, right = judgement.left, judgement.right
    return Counterexample(
        show_point(problem, point, irrelevant(problem)),
        show_side(left, right, problem.left, judgement.precision),
        show_side(right, left, problem.left, judgement.precision),
    )
