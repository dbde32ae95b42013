"""A quick numerical look at an edited claim. It only suggests: every fix is decided afresh.

A sample keeps the value of every node, so an edit costs one operation for each of its ancestors.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import partial, reduce
from typing import Any
from weakref import proxy

from flint import acb, arb, fmpq

from ..core import Term
from ..kernel.build import COMPARE
from ..kernel.instance import NeedsInteger
from ..kernel.matrices import Identity, ShapeError, matrix
from ..kernel.numbers import NoValue, Unsupported, Value, ball, rational
from ..kernel.operations import OPERATIONS
from ..kernel.problem import Point
from ..search.probe import Probe
from .edits import Site, replaced

PRECISION = 96
NAN = arb("nan")
_STEP = fmpq(1, 2**30)
_TOLERANCE = arb(2) ** -32
_NEGLIGIBLE = _TOLERANCE**2
_TROUBLE = (NoValue, Unsupported, ShapeError, NeedsInteger, ZeroDivisionError, ValueError)
_SIMPLE = ("exp", "log", "sqrt", "sin", "cos", "tan", "atan", "sinh", "cosh", "tanh")
_QUICK: dict[str, Callable[..., Value]] = {
    "add": lambda *values: reduce(operator.add, values),
    "mul": lambda *values: reduce(operator.mul, values),
    "neg": operator.neg,
    "div": operator.truediv,
    **{name: rule for name in _SIMPLE if (rule := OPERATIONS[name].ball)},
}
_EAGER = ("const", "max", "min", "det", "inverse", "entry")
Climb = Callable[[Value], Value]


class Values(dict[str, Value]):
    """An edit may reach for an entry that the point does not have."""

    def __missing__(self, name: str) -> Value:
        self[name] = fmpq(3 + 7 * len(self) % 19, 23)
        return self[name]


class World:
    """The values of nodes at one point."""

    def __init__(self, sample: Sample, values: Values) -> None:
        self.sample, self.values = sample, values
        self._known: dict[int, tuple[Term, Value]] = {}
        self._ground: dict[int, tuple[Term, Value]] = {}
        self._climbs: dict[tuple[int, tuple[int, ...]], tuple[Climb, ...]] = {}
        self._shifted: dict[str, tuple[World, World]] = {}

    def value(self, term: Term) -> Value:
        known = self._known.get(id(term))
        if known is None:
            try:
                known = term, self._compute(term)
            except _TROUBLE:
                known = term, NAN
            self._known[id(term)] = known
        return known[1]

    def _compute(self, term: Term) -> Value:
        sample = self.sample
        if term.op == "num":
            return sample.lift(rational(term.value))
        if not sample.is_plain(term):
            return sample.lift(sample.by_grounding(term, self))
        if term.op == "sym":
            return sample.lift(self.values[term.value])
        if term.op == "diff":
            below, above = self.around(term.args[1].value)
            return (above.value(term.args[0]) - below.value(term.args[0])) / (2 * _STEP)
        return sample.rule(term)(*[self.value(argument) for argument in term.args])

    def ground_value(self, term: Term) -> Value:
        """An edited claim shares most of its ground terms with the original."""
        known = self._ground.get(id(term))
        if known is None:
            sample = self.sample
            sample.work += 1
            if term.op == "num":
                value = sample.lift(rational(term.value))
            elif term.op == "sym":
                solved = sample.problem.solved.get(term.value)
                value = (
                    self.ground_value(solved) if solved else sample.lift(self.values[term.value])
                )
            elif term.op == "guard":
                value = self.ground_value(term.args[0])
            elif term.op in _QUICK or term.op in OPERATIONS or term.op in _EAGER:
                value = sample.rule(term)(*map(self.ground_value, term.args))
            else:
                value = sample.by_program(term, self.values)
                if isinstance(value, fmpq | arb):  # and not a whole matrix, such as e^A
                    value = sample.lift(value)
            known = self._ground[id(term)] = term, value
        return known[1]

    def around(self, name: str) -> tuple[World, World]:
        if name not in self._shifted:
            below, above = (
                World(self.sample, Values({**self.values, name: self.values[name] + step}))
                for step in (-_STEP, _STEP)
            )
            self._shifted[name] = below, above
        return self._shifted[name]

    def climb(self, ancestors: tuple[Term, ...], path: tuple[int, ...]) -> Climb:
        """The value of the first ancestor, as a function of the value at the end of the path."""
        steps = self._steps(ancestors, path)

        def climb(value: Value) -> Value:
            for step in steps:
                value = step(value)
            return value

        return climb

    def _steps(self, ancestors: tuple[Term, ...], path: tuple[int, ...]) -> tuple[Climb, ...]:
        """Innermost first. Sites share all the steps above their common ancestor."""
        if not path:
            return ()
        key = id(ancestors[0]), path
        if key not in self._climbs:
            step = self._step(ancestors[-1], path[-1])
            self._climbs[key] = (step, *self._steps(ancestors[:-1], path[:-1]))
        return self._climbs[key]

    def _step(self, node: Term, position: int) -> Climb:
        rule = self.sample.rule(node)
        before = [self.value(a) for a in node.args[:position]]
        after = [self.value(a) for a in node.args[position + 1 :]]
        if node.op in ("add", "mul") and (before or after):
            rest = rule(*before, *after)
            return rest.__add__ if node.op == "add" else rest.__mul__  # type: ignore[no-any-return]
        return (lambda value: rule(*before, value, *after)) if after else partial(rule, *before)


class Sample:
    """One point of one instance."""

    def __init__(self, probe: Probe, point: Point) -> None:
        problem = probe.problem
        self.problem, self.statement = problem, problem.context.statement
        self.lift: Callable[[Value], Value] = acb if problem.context.is_complex else ball
        self.work = 0
        self._is_analytic = not problem.context.laws or probe.is_analytic
        self._rules: dict[Any, Callable[..., Value]] = {}
        self._probes: dict[tuple[int, ...], Callable[[Callable[[World], Value]], Value]] = {}
        context = problem.context
        self._special = {*context.shapes, *problem.solved, *problem.instance.integers}
        self._special |= {name for variable in context.laws for name in variable.free}
        self._arrays = {*context.shapes, *context.entry_shapes}
        self.world = World(proxy(self), Values(point.values))  # no cycle, so it is freed at once

    def is_plain(self, term: Term) -> bool:
        """Whether the node is a scalar operation on scalars, which needs no grounding."""
        op = term.op
        if self._arrays and not term.free.isdisjoint(self._arrays):
            return False
        if op == "sym":
            return term.value not in self._special
        if op == "diff":
            body, variable = term.args
            is_of_symbol = variable.op == "sym" and self.is_plain(variable)
            return is_of_symbol and not body.has("diff", "integral", "sum")
        return op in _QUICK or op in ("pow", "const", "max", "min") or op in OPERATIONS

    def rule(self, term: Term) -> Callable[..., Value]:
        if term.op in _QUICK:
            return _QUICK[term.op]
        key = term.op, term.value
        if key not in self._rules:
            careful, sample = (
                self.problem.arithmetic.rule(*key, self.lift is acb),
                self.world.sample,
            )

            def rule(*values: Value) -> Value:
                sample.work += 4
                try:
                    result = careful(*values)
                    return result if term.op == "inverse" else sample.lift(result)
                except _TROUBLE:
                    if term.op == "inverse":
                        raise
                    return NAN

            self._rules[key] = _power(rule) if term.op == "pow" else rule
        return self._rules[key]

    def by_grounding(self, term: Term, world: World) -> Value:
        """An array is reduced to one weighted sum of its entries; the weights tell shapes apart."""
        grounder, before = self.problem.grounder, self.problem.grounder.work
        try:
            lowered = grounder.lower(term)
        finally:
            self.work += 6 + 3 * (grounder.work - before)
            grounder.work = before  # the limit is on one claim, not on all its edits
        if isinstance(lowered, Identity):
            lowered = lowered.sized(self.problem.left.rows or 2)
        whole = matrix(lowered).map(grounder.randomness.one_outcome)
        if len(whole.entries) == 1:
            return world.ground_value(whole.entries[0])
        weights = (fmpq(7 + k * whole.rows, 7 + k * k % 5) for k in range(len(whole.entries)))
        return sum(map(operator.mul, weights, map(world.ground_value, whole.entries)), fmpq(0))

    def by_program(self, term: Term, values: Values) -> Value:
        if not self._is_analytic and term.has("integral", "sum"):
            return NAN  # an edit that turns a moment into a quadrature is neither small nor quick
        problem, calls = self.problem, self.problem.arithmetic.work
        program = problem.compile(problem.resolve(term))
        try:
            return program.run(values, PRECISION)[0]
        finally:
            self.work += (8 + problem.arithmetic.work - calls) * program.size // 2

    def is_quick(self, site: Site) -> bool:
        """Whether the site's value alone decides its side's value."""
        if site.is_repeated:
            return False
        return site.path in self._probes or all(map(self.is_plain, site.ancestors[1:]))

    def side(self, site: Site, new: Term) -> Value:
        """The value of the site's side, with `new` in its place."""
        self.work += 8 + len(site.path)
        if self.is_quick(site):
            return self.varied(site)(operator.methodcaller("value", new))
        return self.world.value(replaced(self.statement, site, new).args[site.path[0]])

    def other_side(self, site: Site, new: Term | None = None) -> Value:
        statement = self.statement
        if new is not None and site.is_repeated:
            statement = replaced(statement, site, new)
        return self.world.value(statement.args[1 - site.path[0]])

    def varied(self, site: Site) -> Callable[[Callable[[World], Value]], Value]:
        """For a quick site: its side's value, given the site's value in each world."""
        if site.path not in self._probes:
            chain, path, world = site.ancestors[1:], site.path[1:], self.world
            depth = next((k for k, node in enumerate(chain) if node.op == "diff"), None)
            outer = world.climb(chain[:depth], path[:depth])
            if depth is None:
                self._probes[site.path] = lambda at: outer(at(world))
            else:
                below, above = world.around(chain[depth].args[1].value)
                low, high = (w.climb(chain[depth + 1 :], path[depth + 1 :]) for w in (below, above))
                width = arb(2 * _STEP)
                self._probes[site.path] = lambda at: outer(
                    (high(at(above)) - low(at(below))) / width
                )
        return self._probes[site.path]

    def holds(self, relation: str, left: Value, right: Value) -> bool | None:
        """None where a side has no usable value."""
        difference = left - right
        if not difference.is_finite():
            return None
        size = abs(left) + abs(right)
        if (gap := abs(difference)) <= _TOLERANCE * size or gap < _NEGLIGIBLE:
            return relation != "ne" if relation not in ("lt", "gt") else None
        if difference.contains(0):
            return None
        if relation in ("eq", "ne"):
            return relation == "ne"
        if type(difference) is acb and difference.imag != 0:
            return None
        return bool(COMPARE[relation](difference.real, 0))


def _power(careful: Callable[..., Value]) -> Callable[..., Value]:
    def power(base: Value, exponent: Value) -> Value:
        result = base**exponent
        return result if result.is_finite() else careful(base, exponent)

    return power
