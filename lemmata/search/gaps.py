"""Regions where only one side is defined, and the assumption that closes them."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import permutations

from flint import fmpq

from ..core import ONE, ZERO, DomainGap, Term, apply, sym
from ..core.latex import to_latex
from ..core.quantifiers import bound_names, scoped_nodes
from ..kernel.certify import Outcome
from ..kernel.display import show_point
from ..kernel.instance import NeedsInteger
from ..kernel.matrices import ShapeError, scalar
from ..kernel.numbers import NoValue, Unsupported
from ..kernel.problem import Point
from .probe import Probe


def is_region(probe: Probe, point: Point, outcome: Outcome) -> bool:
    """Whether the same side is undefined all round the point, and not only at it."""
    problem = probe.problem
    fixed = list(problem.instance.integers.values())
    if len(set(fixed)) < len(fixed) or min(fixed, default=2) < 2:
        return False  # equal or smallest sizes are exceptional values
    for turn in (1, 2):
        values = {}
        for k, (name, x) in enumerate(point.values.items()):
            whole = name in problem.integers
            step = fmpq(turn + k) * (-1 if x < 0 else 1) if whole else x * fmpq(turn + k, 4099)
            values[name] = x if probe.sampler.bounds[name].choices else x + step
        nearby = probe.sampler.complete(values)
        if nearby is None or probe.judge(nearby).outcome is not outcome:
            return False
    return True


def gap_at(probe: Probe, point: Point, outcome: Outcome) -> DomainGap:
    """Call it last: the points at which the claim held tell which assumption is missing."""
    problem = probe.problem
    is_left = outcome is Outcome.LEFT_UNDEFINED
    side = problem.context.statement.args[0 if is_left else -1]
    closing = _closing_assumption(probe, point, side)
    return DomainGap(show_point(problem, point), "lhs" if is_left else "rhs", closing)


def _closing_assumption(probe: Probe, point: Point, side: Term) -> str | None:
    def holds(condition: Term, where: Point) -> bool | None:
        problem = probe.problem
        with suppress(NoValue, Unsupported, ShapeError, NeedsInteger, KeyError):
            lowered = problem.resolve(scalar(problem.grounder.lower(condition)))
            return bool(problem.value(lowered, where.values))
        return None

    needs = dict(_domain_conditions(side, probe.problem.context.integers))
    free = [c for c, is_free in needs.items() if is_free]
    chosen = [c for c in free if holds(c, point) is False]
    if chosen:
        chosen += [c for c in free if c not in chosen and c.args[0].op == "sym"]
    else:
        chosen = [c for c, is_free in needs.items() if not is_free and c.has("index")]
    if not chosen and side.has("sum", "prod", "integral", "expect"):
        # The range in which a series or an integral converges is usually one of these.
        letters = list(
            map(
                sym,
                sorted(
                    name for name in probe.problem.variables if probe.problem.base(name) == name
                ),
            )
        )[:4]
        guesses = [apply("lt", apply("abs", x), ONE) for x in letters]
        guesses += [apply("gt", x, k) for k in (1, 0, -1) for x in letters]
        guesses += [apply("gt", x, y) for x, y in permutations(letters, 2)]
        for guess in guesses if len(probe.valid) > 1 else ():
            excluded = (holds(guess, p) is False for p in (point, *probe.undefined))
            if all(excluded) and all(holds(guess, p) for p, _ in probe.valid):
                return to_latex(guess)
    return ", ".join(map(to_latex, chosen)) or None


def _domain_conditions(side: Term, integers: set[str]) -> Iterator[tuple[Term, bool]]:
    """What each operation needs over the reals, and whether that is free of bound symbols."""
    for node, binders in scoped_nodes(side):
        u = node.args[0] if node.args else ZERO
        whole = integers | bound_names(tuple(b for b in binders if b.op != "integral"))
        is_fractional = node.op == "pow" and (node.args[1].free - whole or node.args[1].has("div"))
        if node.op == "log" or is_fractional:
            need = apply("gt", u, ZERO)
        elif node.op in ("sqrt", "root", "factorial"):
            need = apply("ge", u, ZERO)
        elif node.op in ("asin", "acos", "atanh"):
            need = apply("lt" if node.op == "atanh" else "le", apply("abs", u), ONE)
        elif node.op in ("acosh", "acoth"):
            need = apply("gt", u if node.op == "acosh" else apply("abs", u), ONE)
        else:
            continue
        if need.free:
            yield need, need.free.isdisjoint(bound_names(binders))
