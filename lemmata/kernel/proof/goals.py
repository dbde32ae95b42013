"""From a claim to its cases: normalise, and split or induct where that is not enough."""

from __future__ import annotations

import math
from contextlib import suppress
from typing import Protocol

from ...core import RELATIONS, ZERO, Claim, Result, Term, apply, num, substitute, sym
from ...core.context import Context
from ..evidence import NormalForm
from ..verdicts import conclude
from . import matrices, sums
from .algebra import Crowded, Form, GiveUp, Impossible, Singular
from .case import Case
from .domains import is_total
from .elementary import exp
from .signs import NONNEGATIVE, NULL, OF_RELATION, POSITIVE, QUICK_DEPTH, Signs

WORK = 9_000
WORK_ON_INEQUALITY = 4_500
"""Signs are searched for, so a failure tends to spend all that it is given."""
ROOMS = (32, 96)
MAX_PASSES = 4
MAX_SPLITS = 8
"""Along one path."""
FINAL_DEPTH = 3
MAX_BASE = 8


class Solver(Protocol):
    name: str
    """As it appears in `trusts`."""
    method: str

    def has_sign(self, case: Case, gap: Form, wanted: Signs) -> bool:
        """Whether the facts of a case give a form one of these signs."""


_AVERAGES = ("expect", "variance", "covariance")
_METHODS = {
    "exp": "log and exp rules",
    "log": "log and exp rules",
    "cos": "trigonometric rules",
    "radical": "rules for radicals",
    "rgamma": "gamma shifts",
}


def prove(claim: Claim, context: Context, effort: float = 1) -> Result | None:
    """A `proved` result, or None if no argument was found. `effort` scales the work allowed."""
    found = argue(claim, context, effort=effort)
    return conclude(claim, found) if found else None


def argue(
    claim: Claim, context: Context, solver: Solver | None = None, effort: float = 1
) -> NormalForm | None:
    """The argument, if one is found. A solver is asked for the signs that the rules leave open."""
    work = int(effort * (WORK if claim.statement.op == "eq" else WORK_ON_INEQUALITY))
    for strategy in (_directly, _by_induction):
        for room in ROOMS:
            prover = _Prover(Case(context, work, room), solver)
            try:
                if strategy(prover, claim.statement):
                    names = ["rational normal form", *prover.case.methods]
                    consulted = (solver.name,) if solver else ()
                    names += [solver.method] if solver else []
                    return NormalForm(", ".join(names), tuple(prover.case.provisos), consulted)
            except Crowded:
                continue
            except (GiveUp, Impossible, RecursionError):
                pass
            finally:
                vars(prover.case).clear()  # its forms point back to it; now they are freed at once
            break
    return None


class _Prover:
    def __init__(self, case: Case, solver: Solver | None) -> None:
        self.case = case
        self.solver = solver
        self.differentiates = case.context.statement.has("diff", "guard")
        self.met = False
        """Whether some case had points: a claim that is defined nowhere is not proved."""

    def holds(self, goal: Term, splits: int = 0, on_boundary: bool = False) -> bool:
        case = self.case
        if goal.op == "and":
            return all(self.under([], part, splits, on_boundary) for part in goal.args)
        if goal.op == "implies":
            if goal.args[0].free & case.random and goal.args[1].has(*_AVERAGES):
                return False  # the premise is about one outcome, and a mean about all
            return self.under([goal.args[0]], goal.args[1], splits, on_boundary)
        if goal.op not in RELATIONS:
            goal = apply("eq", apply("indicator", goal), 1)
        gap = self._settle(goal)
        if gap is None:
            self.met = True
            case.methods |= {_METHODS[a.op]: None for a in case.atoms if a.op in _METHODS}
            return True
        if splits == MAX_SPLITS:
            return False
        if (wish := _best_wish(case, gap)) is not None:
            case.methods["case analysis"] = None
            return all(
                self.under(
                    [apply(op, wish.term, ZERO)], goal, splits + 1, on_boundary or op == "eq"
                )
                for op in ("gt", "lt", "eq")
            )
        if goal.op != "ne" and (merged := sums.merge(case, gap)):
            return self.under(merged[1], apply(goal.op, merged[0], ZERO), splits + 1, on_boundary)
        return False

    def under(self, hypotheses: list[Term], goal: Term, splits: int, on_boundary: bool) -> bool:
        with self.case.supposing(*hypotheses):
            try:
                return self.holds(goal, splits, on_boundary)
            except Singular:
                # Where the chain rule fails on a whole region, the derivative may still exist.
                return on_boundary or not self.differentiates
            except Impossible:
                return True

    def _settle(self, goal: Term) -> Form | None:
        """None if the relation holds, and else the difference of its sides."""
        case, wanted = self.case, OF_RELATION[goal.op]
        for _ in range(MAX_PASSES):
            before = case.progress
            case.restart()
            gap = matrices.gap(case, goal)
            if not gap or (
                case.progress == before and (case.passes > 1 or not self.differentiates)
            ):
                break
        if not gap:
            return None if 0 in wanted else gap
        if (self.solver and self.solver.has_sign(case, gap, wanted)) or _has_sign(
            case, gap, wanted
        ):
            return None
        with suppress(GiveUp):
            if (image := _exponentiated(case, gap)) is not None and _has_sign(case, image, wanted):
                return None
        return gap


def _has_sign(case: Case, gap: Form, wanted: Signs) -> bool:
    if wanted == NULL and not any(atom.op in ("radical", "abs") for atom in gap.atoms):
        return not gap
    parts, depth = (gap.parts(), QUICK_DEPTH) if wanted == NULL else ((gap,), FINAL_DEPTH)
    if all(case.sign(part, depth) <= wanted for part in parts):
        case.methods["sign inference" if gap.free else "ball arithmetic"] = None
        return True
    return False


def _exponentiated(case: Case, gap: Form) -> Form | None:
    """A form with the sign of `gap`, and without its logarithms or its angles."""
    kinds = {powers[0][0].op for _, powers in gap.monomials if len(powers) == 1}
    if not (gap.is_real and gap.bottom.is_one() and kinds & {"log", "atan"}):
        return None
    whole = gap * math.lcm(*(c.denominator for c, _ in gap.monomials))
    if "log" in kinds:
        return exp(case, whole) - 1
    is_small = not gap.free and case.sign(1 - whole * whole) == POSITIVE
    return exp(case, case.i * whole).parts()[1] if is_small else None


def _best_wish(case: Case, gap: Form) -> Form | None:
    """What varies within a sum or an expectation has no one sign to split on."""
    wishes = [
        wish
        for wish in case.wishes
        if wish.free & gap.free
        and not wish.free & (case.random | case.ranges.keys())
        and len(case.sign(wish)) > 1
    ]
    inside = {a.args[0] for a in gap.reachable() if a.op in ("abs", "gt", "eq")}
    return min(wishes, key=lambda wish: wish not in inside, default=None)


def _directly(prover: _Prover, statement: Term) -> bool:
    prover.case.hypotheses += prover.case.context.conditions
    return prover.holds(statement) and prover.met


def _by_induction(prover: _Prover, statement: Term) -> bool:
    """Induction on a size or an exponent, of which only a lower bound is kept."""
    case, context = prover.case, prover.case.context
    fixed = {n for part in context.laws.values() for n in part.free}
    for shape in (*context.shapes.values(), *context.entry_shapes.values()):
        fixed |= {name for size in shape for name in size.free}
    counters = {
        name
        for node in statement.walk()
        if node.op in ("sum", "prod", "pow", "factorial")
        for name in node.args[3 if node.op in ("sum", "prod") else -1].free
    }
    if statement.op not in RELATIONS or statement.op == "ne" or prover.differentiates:
        return False
    for name in sorted(counters & statement.free & context.integers - fixed):
        n = sym(name)
        with case.supposing(*context.conditions):
            case.restart()
            starts = [k for k in range(MAX_BASE) if case.sign(case.form(n - k)) <= NONNEGATIVE]
        if not starts:
            continue
        start = num(starts[-1])
        kept = [c for c in context.conditions if name not in c.free]
        with case.supposing(*kept, apply("ge", n, start)):
            case.restart()
            if not all(_is_defined_below(case, side, name) for side in statement.args):
                continue
        prover.met = False
        if not prover.under(kept, substitute(statement, {name: start}), 0, False) or not prover.met:
            continue
        step = substitute(statement, {name: n + 1})
        if prover.under([*kept, apply("ge", n, start), statement], step, 0, False):
            case.methods[f"induction on {name}"] = None
            return True
    return False


def _is_defined_below(case: Case, term: Term, name: str) -> bool:
    """Whether a term that is defined for one value of `name` is for the smaller ones too."""
    if name not in term.free:
        return True
    if term.op in ("add", "mul", "neg"):
        return all(_is_defined_below(case, part, name) for part in term.args)
    if term.op == "div" and name not in term.args[1].free:
        return _is_defined_below(case, term.args[0], name)
    if term.op in ("sum", "prod") and is_total(case, term.args[3]):
        others = (*term.args[:3], *term.args[4:])
        grows = (case.form(term.args[3]) - case.form(sym(name))).constant is not None
        return grows and all(name not in part.free for part in others)
    return is_total(case, term)
