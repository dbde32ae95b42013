"""One problem under examination: its stream of points, and the work spent on it."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain, cycle, product
from random import Random
from weakref import proxy

from flint import fmpq

from ..core import FUNCTIONS, Term
from ..core.caching import cached_property
from ..core.entries import always
from ..kernel.certify import Judgement, Outcome, judge
from ..kernel.evaluate import PRECISION
from ..kernel.numbers import Value, ball
from ..kernel.problem import Point, Problem
from .models.points import Sampler
from .models.values import GENERIC, PIECEWISE, SPECIAL, SPECIAL_COMPLEX, Style

_STYLES = (*GENERIC, Style.SPECIAL, Style.TIED, Style.EXTREME, Style.SPECIAL, Style.CORNER)
_MAX_GRID = 400
HIGH_PRECISION = 3072
_SWEEP = 41
_RATIONAL = frozenset({"num", "sym", "const", "add", "neg", "mul", "div", "pow"})
_OPEN = ("ne", "lt", "gt", "le", "ge")


class Probe:
    def __init__(self, problem: Problem, random: Random) -> None:
        self.problem, self.random = problem, random
        self.sampler = Sampler(problem, random)
        self.valid: list[tuple[Point, Judgement]] = []
        """Where the claim was seen to hold."""
        self.undefined: list[Point] = []
        """Where only one side has a value."""
        self.unresolved: list[Point] = []
        """Where the balls were too wide to tell."""
        self.repeats = 0
        """Draws in a row that gave nothing new."""
        self._seen: set[object] = set()
        self._evaluations = 0
        self._calls = problem.arithmetic.work
        self.stream = Probe._points(proxy(self))  # with no cycle, a large problem is freed at once
        """Pairs of a point, or None where a draw failed, and whether it is a generic one."""
        entries = (*problem.left.entries, *problem.right.entries)
        self.ops = ops = frozenset().union(
            *(entry.ops for entry in entries[:: len(entries) // 2 or 1])
        )
        self.is_analytic = not ops.isdisjoint(("integral", "sum", "prod"))
        cost = sum(FUNCTIONS[op].cost for op in ops if op in FUNCTIONS)
        self.is_slow = cost > 0
        size = 0 if problem.shape_error else sum(program.size for program in problem.sides)
        self.size = size + cost
        self._spent_on_calls = 0

    @property
    def highest_precision(self) -> int:
        return 512 if self.is_slow else HIGH_PRECISION * (4 if self.size < 12 else 1)

    @cached_property
    def _sides(self) -> Term:
        return Term("add", (*self.problem.left.entries, *self.problem.right.entries))

    @cached_property
    def has_real_power(self) -> bool:
        exponents = (node.args[1] for node in self._sides.walk() if node.op == "pow")
        return any(e.op != "num" or e.value.denominator > 1 for e in exponents)

    @property
    def unbounded(self) -> list[str]:
        """The variables that no number bounds on both sides."""
        bounds = (b for b in self.sampler.bounds.values() if not b.choices)
        return [b.name for b in bounds if b.hull.low is None or b.hull.high is None]

    @property
    def question(self) -> object:
        """The same for two instances that come to the same ground claim."""
        return self.problem.left.entries, self.problem.right.entries, *self.problem.conditions

    @property
    def is_piecewise(self) -> bool:
        """Whether an equation could hold on a region, or at many points, and yet fail elsewhere."""
        if self.problem.variables and self.problem.integers.issuperset(self.problem.variables):
            return bool(self.sampler.unsure) or not self.ops.isdisjoint(PIECEWISE)
        if self.problem.complexes:  # branch cuts part the plane into regions
            cut = (op in FUNCTIONS and FUNCTIONS[op].has_branch_cut for op in self.ops)
            return any(cut) or self.has_real_power
        return self.problem.context.statement.has(*PIECEWISE)

    @property
    def is_meromorphic(self) -> bool:
        """Then an equation that holds at some generic points holds at all, and more add little."""
        problem = self.problem
        if problem.relation != "eq" or problem.integers or self.has_real_power:
            return False
        named = self._sides.ops - _RATIONAL
        is_smooth = all(op in FUNCTIONS and FUNCTIONS[op].holomorphic is always for op in named)
        return is_smooth and all(condition.op in _OPEN for condition in self.sampler.unsure)

    @property
    def work(self) -> int:
        """Roughly the number of operations on balls that the time would have bought."""
        draws = self.sampler.work * (6 + 3 * len(self.problem.variables)) + self.problem.work
        return draws + self._evaluations * (self.size + 8) + self._spent_on_calls * self.size // 2

    def judge(self, point: Point, precision: int = PRECISION) -> Judgement:
        arithmetic = self.problem.arithmetic
        arithmetic.estimated, before = False, arithmetic.work
        self._evaluations += precision // PRECISION
        judgement = judge(self.problem, point, precision)
        self._spent_on_calls += arithmetic.work - before
        return judgement

    def settle(self, point: Point, patient: bool) -> Judgement:
        """Judge, with the precision raised as needed."""
        judgement = self.judge(point)
        for precision in (512, HIGH_PRECISION) if patient and not self.is_slow else (384,):
            if judgement.outcome is not Outcome.UNRESOLVED or self.problem.arithmetic.estimated:
                break
            judgement = self.judge(point, precision)
        return judgement

    def _points(self) -> Iterator[tuple[Point | None, bool]]:
        grid: list[dict[str, Value]] = []
        # A quadrature cannot be trusted at extreme scales, and the search can afford few.
        styles = (*GENERIC[:3], Style.SPECIAL, Style.WIDE) if self.is_analytic else _STYLES
        # Few points are drawn at a large size, and bounds are sharpest where entries are equal.
        is_large = len(self.problem.variables) > 8 and self.problem.relation != "eq"
        first = (Style.ORDINARY, Style.TIED) if is_large else ()
        for turn, style in enumerate(chain(first, cycle(styles))):
            if style is Style.CORNER and not self.problem.conditions:
                continue
            keep = None
            if turn >= len(styles) and self.valid and self.random.random() < 0.3:
                # Where the sides are defined on a small region only, move within it.
                keep = dict(self.random.choice(self.valid)[0].values)
                for name in self.random.choices(self.problem.variables, k=2) if keep else ():
                    keep.pop(name, None)
            yield self._new(self.sampler.draw(style, keep)), style in GENERIC and not keep
            if turn == (0 if self.is_analytic else len(GENERIC)):
                grid = self._closed_ends() if self.is_analytic else self._grid()
            for _ in range(min(2, len(grid))):
                yield self._new(self.sampler.complete(grid.pop())), False

    def _new(self, point: Point | None) -> Point | None:
        key = point and tuple([complex(ball(x)) for x in point.values.values()])
        if point is None or key in self._seen:
            self.repeats += 1
            return None
        self._seen.add(key)
        self.repeats = 0
        return point

    def _closed_ends(self) -> list[dict[str, Value]]:
        """Where a series or an integral often stops converging to the formula."""
        points = []
        for name, bounds in self.sampler.bounds.items() if self.valid else ():
            ends = (end for end in (bounds.fixed.low, bounds.fixed.high) if end is not None)
            points += [{**self.valid[0][0].values, name: e} for e in ends if e in bounds.fixed]
            # A range with an odd end, such as 1.05, may go just past the true one.
            hull = bounds.hull
            for end, way in ((hull.low, 1), (hull.high, -1)):
                if end is not None and end.q > 2:
                    points.append({**self.valid[0][0].values, name: end + fmpq(way, 8 * end.q)})
        # Orthogonality fails at 0, and at equal or opposite frequencies.
        whole = sorted(self.problem.integers) if self.valid else []
        for values in ((0, 0), (1, 1), (1, -1)) if whole else ():
            points.append(
                self.valid[0][0].values | dict(zip(whole, map(fmpq, cycle(values)), strict=False))
            )
        return points[-6:]

    def _grid(self) -> list[dict[str, Value]]:
        """Every combination of special values, and every small integer, if there are few."""
        problem, axes = self.problem, []
        for name in problem.variables[:5]:
            if name in problem.integers:
                low, _ = self.sampler.bounds[name].fixed.integers()
                length = _SWEEP if len(problem.variables) == 1 else 8
                first = -length // 2 + 1 if low is None else low
                axes.append([fmpq(k) for k in range(first, first + length)])
            elif name in problem.complexes:
                axes.append(list(SPECIAL_COMPLEX))
            else:
                where = self.sampler.bounds[name].fixed
                ends = [end for end in (where.low, where.high) if end is not None]
                axes.append([x for x in dict.fromkeys((*SPECIAL, *ends)) if x in where])
        size = 1
        for axis in axes:
            size *= len(axis)
        if not axes or size > _MAX_GRID or len(problem.variables) > len(axes):
            return []
        grid = [dict(zip(problem.variables, values, strict=True)) for values in product(*axes)]
        self.random.shuffle(grid)
        return grid
