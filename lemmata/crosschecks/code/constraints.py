"""Conditions on scalar variables, sorted by how a draw can be made to meet them."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from ...core import ONE, RELATIONS, ZERO, Term, apply, sym
from ...core.records import record
from ...kernel import build
from ...kernel.evaluate import Program
from ...kernel.numbers import NoValue, ball, real
from .enclosure import exact
from .layouts import Layout
from .screen import Screen
from .tolerance import Tolerance

_MIRRORED = {"lt": "gt", "le": "ge", "gt": "lt", "ge": "le", "eq": "eq", "ne": "ne"}
_MOST_THRESHOLDS = 6
_LEADING = 4
"""Thresholds are sought for the first entries of an array only: the others repeat them."""


@record
class Comparison:
    """`slope * v + rest` compared with 0, where v is a variable or its size."""

    op: str
    slope: Term
    rest: Term
    on_size: bool


@dataclass(slots=True)
class Domain:
    """What is known of one variable, given the variables before it."""

    low: float = -math.inf
    high: float = math.inf
    least: float = 0.0
    """The smallest size, as in |z| >= 1."""
    excludes_zero: bool = False
    choices: list[float] = field(default_factory=list)
    bounds: list[tuple[Comparison, Screen]] = field(default_factory=list)
    thresholds: list[Screen] = field(default_factory=list)
    """The values at which the formula changes branch, where they depend on other variables."""
    marks: list[float] = field(default_factory=list)
    """Those that do not."""


class Constraints:
    def __init__(self, layout: Layout, tolerance: Tolerance) -> None:
        self._rows, self._tolerance = layout.rows, tolerance
        self._integers = set(layout.integer_rows)
        self.domains = [Domain() for _ in layout.variables]
        self.definite: list[tuple[list[int], bool]] = []
        """The rows of each positive matrix, and whether it is strictly so."""
        self.scaled: list[tuple[list[int], Term]] = []
        """Conditions such as a simplex or a ball, which a common factor meets."""
        self.equations: list[Term] = []
        """The other equations, as terms that must vanish."""
        self.checked: list[Term] = []
        """The conditions that the fixed bounds alone do not ensure."""
        for condition in layout.conditions:
            if not self._is_fixed(condition):
                self.checked.append(condition)
                self._sort(condition)
        self._chain(layout.conditions)
        leading = {layout.variables[row] for a in layout.arguments for row in a.rows[:_LEADING]}
        self._find_thresholds(Term("list", layout.outputs), leading)

    def _solved(self, op: str, left: Term, right: Term) -> tuple[int, Comparison] | None:
        """The comparison as a bound on its last variable, if it is affine in that."""
        if not (names := left.free | right.free) <= self._rows.keys() or not names:
            return None
        name = max(names, key=self._rows.__getitem__)
        for unknown in (sym(name), apply("abs", sym(name))):
            if parts := _affine(build.sub(left, right), unknown, name):
                return self._rows[name], Comparison(op, *parts, unknown.op == "abs")
        return None

    def _is_fixed(self, condition: Term) -> bool:
        """Record a condition that compares one variable with constants."""
        if len(condition.free) > 1:
            return False
        options = condition.args if condition.op == "or" else (condition,)
        if any(part.op not in RELATIONS for part in options):
            return False
        solved = [self._solved(part.op, *part.args) for part in options]
        limits = [_limit(s[1], self._tolerance, s[0] in self._integers) for s in solved if s]
        if len(limits) < len(options) or None in limits or solved[0] is None:
            return False
        (row, comparison), found = solved[0], [limit for limit in limits if limit]
        domain, (op, value) = self.domains[row], found[0]
        if all(op == "eq" for op, _ in found):
            domain.choices = [s * v for _, v in found for s in (1, -1)[: 1 + comparison.on_size]]
            return False
        if len(found) > 1 or op == "ne":
            domain.excludes_zero |= len(found) == 1 and value == 0
            return False
        if abs(value) < self._tolerance.smallest and comparison.op in ("lt", "gt"):
            domain.excludes_zero, value = True, 0.0
        if op == "le":
            domain.high = min(domain.high, value)
            domain.low = max(domain.low, -value) if comparison.on_size else domain.low
        elif comparison.on_size:
            domain.least = max(domain.least, value)
        else:
            domain.low = max(domain.low, value)
        return True

    def _sort(self, condition: Term) -> None:
        if condition.op == "definite" and all(entry.op == "sym" for entry in condition.args):
            self.definite.append(
                ([self._rows[e.value] for e in condition.args], condition.value[1])
            )
        if condition.op not in RELATIONS - {"ne"}:
            return
        left, right = condition.args
        if right.free and not left.free:
            left, right = right, left
            condition = apply(_MIRRORED[condition.op], left, right)
        rows = sorted(self._rows[name] for name in condition.free)
        scalable = len(rows) > 1 and self._integers.isdisjoint(rows) and not right.free
        if scalable and right != ZERO and condition.op in ("eq", "le", "lt") and degree(left):
            self.scaled.append((rows, condition))
            if condition.op == "eq" or len(rows) > 2:
                self.equations += [build.sub(left, right)] * (condition.op == "eq")
                return
        if solved := self._solved(condition.op, left, right):
            row, comparison = solved
            screen = Screen([comparison.slope, comparison.rest], self._rows)
            self.domains[row].bounds.append((comparison, screen))
        if condition.op == "eq" and self._integers.isdisjoint(rows):
            self.equations.append(build.sub(left, right))

    def _chain(self, conditions: tuple[Term, ...]) -> None:
        """From a < b and b <= 100, a <= 100."""
        pairs = [
            [self.domains[self._rows[s.value]] for s in c.args][:: 1 if c.op[0] == "l" else -1]
            for c in conditions
            if c.op in ("lt", "le", "gt", "ge") and all(side.op == "sym" for side in c.args)
        ]
        for _ in range(min(len(pairs), 10)):
            for smaller, larger in pairs:
                smaller.high, larger.low = (
                    min(smaller.high, larger.high),
                    max(smaller.low, larger.low),
                )

    def _find_thresholds(self, outputs: Term, names: set[str]) -> None:
        seen: set[tuple[Term, Term]] = set()
        for node in outputs.walk():
            for sides in _switches(node):
                is_new = sides not in seen and sides[0].free | sides[1].free <= names
                if is_new and (solved := self._solved("eq", *sides)):
                    seen.add(sides)
                    row, comparison = solved
                    root = build.div(build.neg(comparison.rest), comparison.slope)
                    screen, domain = Screen([root], self._rows), self.domains[row]
                    if not screen.is_complete or len(domain.thresholds) >= _MOST_THRESHOLDS:
                        continue
                    if root.free:
                        domain.thresholds.append(screen)
                    elif len(domain.marks) < _MOST_THRESHOLDS:
                        domain.marks.append(float(screen.run(np.zeros((0, 1))).value[0, 0].real))


def _switches(node: Term) -> Iterator[tuple[Term, Term]]:
    if node.op in RELATIONS or (node.op in ("max", "min") and len(node.args) == 2):
        yield node.args[0], node.args[1]
    elif node.op in ("abs", "sign", "sqrt", "log") and len(node.free) < 4:
        yield node.args[0], ZERO


def _affine(term: Term, unknown: Term, name: str) -> tuple[Term, Term] | None:
    """The slope and the rest of a term that is affine in `unknown`."""
    if name not in term.free:
        return ZERO, term
    if term == unknown:
        return ONE, ZERO
    parts = [p for a in term.args if (p := _affine(a, unknown, name))]
    moving = [k for k, a in enumerate(term.args) if name in a.free]
    if len(parts) < len(term.args):
        return None
    if term.op == "add":
        return build.add(p[0] for p in parts), build.add(p[1] for p in parts)
    if term.op == "neg":
        return build.neg(parts[0][0]), build.neg(parts[0][1])
    if term.op == "div" and moving == [0]:
        return build.div(parts[0][0], term.args[1]), build.div(parts[0][1], term.args[1])
    if term.op == "mul" and len(moving) == 1:
        others = [a for a in term.args if name not in a.free]
        slope, rest = parts[moving[0]]
        return build.mul([*others, slope]), build.mul([*others, rest])
    return None


def degree(term: Term) -> float | None:
    """The d for which scaling every variable by t > 0 scales the term by t ** d."""
    if not term.free or term.op == "sym":
        return float(bool(term.free))
    degrees = [d for d in map(degree, term.args) if d is not None]
    if len(degrees) < len(term.args):
        return None
    if term.op in ("add", "neg", "abs", "max", "min") and len(set(degrees)) == 1:
        return degrees[0]
    if term.op == "pow" and term.args[1].op == "num":
        return degrees[0] * float(term.args[1].value)
    return {"mul": sum(degrees), "sqrt": degrees[0] / 2}.get(term.op)


@lru_cache(maxsize=256)
def _limit(
    comparison: Comparison, tolerance: Tolerance, is_integer: bool
) -> tuple[str, float] | None:
    """The comparison as `v op value`. A bound moves inwards to the first value that meets it."""
    try:
        slope, rest = map(real, Program([comparison.slope, comparison.rest]).run({}))
    except NoValue:
        return None
    if not (slope > 0 or slope < 0):
        return None
    op, limit = comparison.op if slope > 0 else _MIRRORED[comparison.op], -rest / slope
    nearest = float(np.clip(float(ball(limit)), -tolerance.largest, tolerance.largest))
    value = float(round(nearest)) if is_integer else tolerance.rounded(np.array(nearest)).item()
    if op in ("eq", "ne"):
        return op, value
    inwards = 1 if op[0] == "g" else -1
    if not build.COMPARE[op](exact(value), limit):
        is_counted = is_integer and abs(value) < 2**53
        value = value + inwards if is_counted else tolerance.neighbour(value, inwards)
    return op[0] + "e", value
