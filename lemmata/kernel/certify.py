"""Whether a claim holds at a point, and the refutation if it certainly does not."""

from __future__ import annotations

from dataclasses import dataclass, replace
from enum import Enum, auto

from flint import arb, ctx, fmpq

from ..core import Counterexample, Header, Result, Term, apply, substitute
from ..core.latex import to_latex
from .display import show_point, show_side
from .evaluate import PRECISION
from .evidence import Witness
from .numbers import NoValue, Undefined, Value, ball, is_nonnegative, rational, real
from .problem import Point, Problem, is_provable
from .verdicts import conclude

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


@dataclass(frozen=True, slots=True)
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
            troubles.append(trouble)
    left, right = sides
    undefined = [isinstance(trouble, Undefined) for trouble in troubles]
    if not any(troubles):
        outer, ctx.prec = ctx.prec, precision
        try:
            outcome = compare(problem, left, right)
        finally:
            ctx.prec = outer
    elif not any(undefined):
        outcome = Outcome.UNRESOLVED
    elif all(troubles):
        outcome = Outcome.UNDEFINED
    else:
        outcome = Outcome.LEFT_UNDEFINED if undefined[0] else Outcome.RIGHT_UNDEFINED
    return Judgement(outcome, left, right, precision, troubles[0] or troubles[1])


def compare(problem: Problem, left: list[Value], right: list[Value]) -> Outcome:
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


def refute_by_tie(header: Header, problem: Problem, forms: dict[str, Term]) -> Result | None:
    """A strict inequality fails where, at a point given in closed form, its sides are equal."""
    point = Point({name: problem.value(form, {}) for name, form in forms.items()})
    judgement = judge(problem, point)
    is_strict = problem.relation in ("lt", "gt", "ne")
    if not (
        is_strict and len(judgement.left) == len(judgement.right) == 1 and problem.admits(point)
    ):
        return None
    tie = substitute(apply("eq", *problem.left.entries, *problem.right.entries), forms)
    if not is_provable(tie, over_complexes=problem.field.everywhere):
        return None
    example = _example(problem, point, judgement)
    closed = {
        name: to_latex(form) for name, form in forms.items() if type(point.values[name]) is arb
    }
    return conclude(header, Witness(replace(example, at=example.at | closed), "an exact tie"))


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
        show_point(problem, point),
        show_side(left, right, problem.left, judgement.precision),
        show_side(right, left, problem.left, judgement.precision),
    )
