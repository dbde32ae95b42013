"""Points that meet a problem's assumptions: by construction where possible, else by repair."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress
from random import Random

from flint import acb, arb, fmpq

from ...core import Term
from ...kernel.numbers import NoValue, Value, is_exact_integer
from ...kernel.problem import Point, Problem
from .bounds import Bounds
from .equations import Equations
from .structured import builders
from .values import Interval, Numbers, Style, dyadic, landmarks

_REPAIRS = 10
_LONGEST_BITS = 200


class Sampler:
    def __init__(self, problem: Problem, random: Random) -> None:
        self.problem, self.random = problem, random
        context = problem.context
        self.numbers = Numbers(random, landmarks((context.statement, *context.conditions)))
        self.equations = Equations(problem, random)
        self.bounds = {name: Bounds(name) for name in problem.variables}
        self.work = 0
        """How many points have been attempted."""
        self._share_tied = 0.75
        """Tied points take turns: all values equal, then three in four."""
        self._builders = list(builders(problem))
        self.unsure: list[Term] = []
        """The conditions that the bounds on single variables do not ensure."""
        for condition in problem.conditions:
            # Variables are drawn in sorted order, so a condition binds the last of its own.
            last = max(condition.free, default=None)
            is_real = last is not None and last not in problem.complexes
            if not (last and self.bounds[last].take(condition) and is_real):
                self.unsure.append(condition)

    def draw(
        self,
        style: Style,
        keep: Mapping[str, Value] | None = None,
        integer: Callable[[str, Interval], Value] | None = None,
    ) -> Point | None:
        """A point in the given style that starts from `keep`; None if none was found."""
        values: dict[str, Value] = {}
        tie = self.numbers.real(Style.ORDINARY, Interval()) if style is Style.TIED else None
        self._share_tied = 1.75 - self._share_tied if tie is not None else self._share_tied
        for name, bounds in self.bounds.items():
            if keep and name in keep and type(keep[name]) is not arb:
                values[name] = keep[name]
            elif integer:
                values[name] = integer(name, bounds.interval(self.problem, values))
            else:
                values[name] = self._value(bounds, style, values, tie)
        structured: set[str] = set()
        for build in self._builders if not keep else ():
            values.update(built := build(self.random, values))
            structured.update(built)
        for name, bounds in self.bounds.items() if structured and not integer else ():
            if bounds.linear and name not in structured:  # its range may have moved with them
                values[name] = self._value(bounds, style, values, tie)
        return self.complete(values, None if integer else style)

    def complete(self, values: dict[str, Value], style: Style | None = None) -> Point | None:
        """Move the values onto the equations and, if a style is given, into the inequalities."""
        if self.equations.equations:  # an earlier root is only a place to start from
            values = {name: _shortened(x) for name, x in values.items()}
        for _ in range(_REPAIRS if style else 1):
            self.work += 1
            point = Point(dict(values))
            solved = self.equations.solve(point)
            broken = self._first_broken(point)
            if solved and broken is None:
                return point if self._within_bounds(point) else None
            if style and broken is not None and broken.free:
                self._repair(values, broken, style)
        return None

    def clipped(self, values: dict[str, Value]) -> dict[str, Value]:
        """The values, drawn back to any boundary that they have crossed."""
        for name, bounds in self.bounds.items():
            if type(values[name]) is fmpq and name not in self.problem.complexes:
                values[name] = bounds.interval(self.problem, values).clip(values[name])
        return values

    def _first_broken(self, point: Point) -> Term | None:
        for condition in self.unsure:
            if not self.problem.meets(condition, point):
                return condition
        return None

    def _within_bounds(self, point: Point) -> bool:
        problem = self.problem
        for name, bounds in self.bounds.items():
            x = point.values[name]
            if name not in problem.complexes and (type(x) is acb or x not in bounds.fixed):
                return False
            if name in problem.integers and not is_exact_integer(x):
                return False
        return True

    def _value(self, bounds: Bounds, style: Style, values: dict[str, Value], tie: Value) -> Value:
        name, numbers = bounds.name, self.numbers
        if bounds.choices:
            with suppress(NoValue):
                return self.problem.value(self.random.choice(bounds.choices), values)
        if name in self.problem.complexes and tie is not None:
            # All on one axis, where the branch cuts are.
            return (acb(0, 1) if tie > 0 else 1) * dyadic(numbers.real(Style.ORDINARY, Interval()))
        if name in self.problem.complexes:
            return numbers.complex(style)
        where = bounds.interval(self.problem, values)
        if name in self.problem.integers:
            return numbers.integer(style, where)
        if tie is not None and tie in where and self.random.random() < self._share_tied:
            return tie
        if bounds.magnitude.low is not None:
            size = Interval(fmpq(0), bounds.magnitude.high, False, bounds.magnitude.open_high)
            size.narrow(bounds.magnitude.low or fmpq(0), True, bounds.magnitude.open_low)
            x = numbers.real(style, size) * self.random.choice((1, -1))
            return x if x in where else -x
        x = numbers.real(style, where)
        # Beside complex numbers a dyadic keeps sums and products exact.
        return dyadic(x) if self.problem.context.is_complex and dyadic(x) in where else x

    def _repair(self, values: dict[str, Value], broken: Term, style: Style) -> None:
        names = sorted(broken.free)
        move = self.random.random()
        if broken.op == "definite":
            diagonal = broken.args[:: broken.value[0] + 1]
            symbol = self.problem.base(self.random.choice(names))
            step = fmpq(self.random.choice((1, 1, -1)) * 2 ** self.random.randrange(7))
            for name in {
                v for entry in diagonal for v in entry.free if self.problem.base(v) == symbol
            }:
                values[name] += step
        elif move < 0.4 and broken.op != "eq":
            factor = fmpq(1, 4) if move < 0.3 else fmpq(4)
            for name in names:
                if name not in self.problem.integers and not self.bounds[name].choices:
                    scaled = values[name] * factor
                    if name in self.problem.complexes or scaled in self.bounds[name].fixed:
                        values[name] = scaled
        else:
            other = self.random.choice(list(Style)) if move > 0.8 else style
            for name in names if move < 0.7 else [self.random.choice(names)]:
                values[name] = self._value(self.bounds[name], other, values, None)


def _shortened(x: Value) -> Value:
    """Each exact solution is many times as long as the values that it started from."""
    if type(x) is arb:
        return dyadic(x.mid().fmpq(), 30)
    return dyadic(x, 30) if type(x) is fmpq and x.height_bits() > _LONGEST_BITS else x
