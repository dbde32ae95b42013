"""Move a point onto the equality assumptions, exactly where that is possible."""

from __future__ import annotations

from collections.abc import Callable
from random import Random

from flint import acb, arb, ctx, fmpq, fmpq_mat

from ...core import Term, num
from ...kernel import build
from ...kernel.elimination import degree
from ...kernel.evaluate import PRECISION
from ...kernel.numbers import NoValue, Value, exact_root, sign
from ...kernel.problem import Point, Problem
from .values import dyadic

_ROOT_BITS = 100
_MAX_UNKNOWNS = 40
Path = Callable[[Value], dict[str, Value]]


class Equations:
    def __init__(self, problem: Problem, random: Random) -> None:
        self.problem, self.random = problem, random
        self.equations = [c for c in problem.conditions if c.op == "eq"]
        self._residuals = {equation: _residual(equation) for equation in self.equations}

    def solve(self, point: Point) -> bool:
        """One equation at a time, in variables that no earlier one uses; else all at once."""
        used: set[str] = set()
        for equation in self.equations:
            if not self.problem.meets(equation, point):
                free = sorted(equation.free - used)
                if not self._solve_one(equation, free, point):
                    return not point.roots and self._project(point)
            used |= equation.free
        return True

    def scaled(self, values: dict[str, Value]) -> dict[str, Value]:
        """The values, nearly on a sphere, so that the exact solution keeps their pattern."""
        for equation, residual in list(self._residuals.items())[:1]:
            is_sphere = len(equation.free) > 1 and degree(residual, equation.free) == 2
            if is_sphere and not self.problem.meets(equation, Point(values)):
                path = _scaling(values, sorted(equation.free - self.problem.integers))
                factor = self._bisect(residual, path, 20)
                values = path(factor) if factor else values
        return values

    def _by_symbol(self, names: list[str]) -> list[list[str]]:
        groups: dict[str, list[str]] = {}
        for name in names:
            groups.setdefault(self.problem.base(name), []).append(name)
        return self.random.sample(list(groups.values()), len(groups))

    def _solve_one(self, equation: Term, free: list[str], point: Point) -> bool:
        residual, values = self._residuals[equation], point.values
        singles = [[name] for name in self.random.sample(free, min(len(free), 3))]
        # Scaling keeps every sign, so a simplex stays a simplex.
        for names in [*self._by_symbol(free), free, *singles] if free else []:
            if degree(residual, set(names)) in (1, 2):
                path = _scaling(values, names) if len(names) > 1 else _setting(values, names[0])
                root = self._polynomial_root(residual, path)
                collapses = root and len(names) > 1 and all(root[name] == 0 for name in names)
                if not collapses and self._accept(equation, point, root):
                    return True
        if degree(residual, set(free)) == 2 and self._chord(equation, free, point):
            return True
        if self.problem.complexes.intersection(free):
            return self._on_unit_circle(equation, free, point)
        return any(self._bracket(equation, free, name, point) for (name,) in singles)

    def _accept(self, equation: Term, point: Point, values: dict[str, Value] | None) -> bool:
        if values is None or not self.problem.meets(equation, Point(values)):
            return False
        point.values.update(values)
        return True

    def _polynomial_root(self, residual: Term, path: Path) -> dict[str, Value] | None:
        """A non-zero rational root, if there is one, of a residual of degree 1 or 2 on a line."""
        try:
            before, c, after = (self.problem.value(residual, path(fmpq(t))) for t in (-1, 0, 1))
        except NoValue:
            return None
        if {type(before), type(c), type(after)} != {fmpq}:
            return None
        a, b = (before + after) / 2 - c, (after - before) / 2
        if a == 0:
            return path(-c / b) if b != 0 else None
        root = exact_root(b * b - 4 * a * c, 2) if b * b >= 4 * a * c else None
        if root is None:
            return None
        roots = [t for t in ((root - b) / (2 * a), (-root - b) / (2 * a)) if t != 0]
        return path(self.random.choice(roots or [fmpq(0)]))

    def _chord(self, equation: Term, free: list[str], point: Point) -> bool:
        """A line through one rational point of a quadric meets it in a second."""
        residual, aim = self._residuals[equation], point.values
        for name in self.random.sample(free, min(len(free), 3)):
            origin = {**aim, **dict.fromkeys(free, fmpq(0))}
            start = self._polynomial_root(residual, _setting(origin, name))
            second = start and self._polynomial_root(residual, _line(start, aim, free))
            if second and all(type(aim[v]) is fmpq for v in free):
                same_signs = {**second, **{v: abs(second[v]) * (sign(aim[v]) or 1) for v in free}}
                return self._accept(equation, point, same_signs) or self._accept(
                    equation, point, second
                )
        return False

    def _on_unit_circle(self, equation: Term, free: list[str], point: Point) -> bool:
        """Only axis points of a circle are exact balls."""
        for _ in range(8):
            unit = acb(0, 1) ** self.random.randrange(4) * self.random.choice((1, 1, 2))
            if self._accept(equation, point, {**point.values, self.random.choice(free): unit}):
                return True
        return False

    def _bracket(self, equation: Term, free: list[str], name: str, point: Point) -> bool:
        if name in self.problem.integers:
            steps = self.random.sample(range(-12, 13), 25)
            return any(
                self._accept(equation, point, {**point.values, name: fmpq(k)}) for k in steps
            )
        residual, values = self._residuals[equation], dict(point.values)
        movable = [v for v in free if v not in self.problem.integers]
        if len(movable) > 1 and (factor := self._bisect(residual, _scaling(values, movable), 12)):
            values = _scaling(values, movable)(dyadic(factor, 10))
        scale = values[name] or fmpq(1)
        root = self._bisect(residual, lambda t: {**values, name: t * scale}, _ROOT_BITS + 8)
        if root is None:
            return False
        if self._accept(equation, point, {**values, name: dyadic(root * scale, 20)}):
            return True
        with ctx.workprec(PRECISION):
            values[name] = arb(root * scale, abs(arb(root * scale)).upper() / 2**_ROOT_BITS)
        point.values.update(values)
        point.roots[equation] = name
        return True

    def _bisect(self, residual: Term, path: Path, bits: int) -> Value | None:
        """Where the residual changes sign along the path, looking outwards from 1."""

        if residual.has("integral", "sum"):  # an estimate could not certify the bracket
            return None

        def side(t: Value) -> int | None:
            try:
                return sign(self.problem.value(residual, path(t), 2 * PRECISION))
            except NoValue:
                return None

        powers = [fmpq(2) ** k for k in range(-8, 9)]
        grid = [*(-t for t in reversed(powers)), *powers]
        sides = [side(t) for t in grid]
        for k in sorted(range(len(grid) - 1), key=lambda k: abs(k - grid.index(1))):
            if sides[k] is not None and sides[k + 1] is not None and sides[k] != sides[k + 1]:
                low, high = grid[k : k + 2]
                for _ in range(bits):
                    middle = (low + high) / 2
                    low, high = (middle, high) if side(middle) == sides[k] else (low, middle)
                return high
        return None

    def _project(self, point: Point) -> bool:
        """The nearest solution in the entries of one symbol, in which all equations are linear."""
        names = sorted({name for equation in self.equations for name in equation.free})
        for unknowns in [*self._by_symbol(names), names]:
            rows = [r for r in self._residuals.values() if not r.free.isdisjoint(unknowns)]
            if len(unknowns) <= _MAX_UNKNOWNS and all(degree(r, set(unknowns)) == 1 for r in rows):
                values = self._least_change(rows, unknowns, point.values)
                if values and all(self.problem.meets(e, Point(values)) for e in self.equations):
                    point.values.update(values)
                    return True
        return False

    def _least_change(
        self, rows: list[Term], unknowns: list[str], values: dict[str, Value]
    ) -> dict[str, Value] | None:
        try:
            base = [self.problem.value(row, values) for row in rows]
            table = [
                [
                    self.problem.value(row, {**values, v: values[v] + 1}) - start
                    if v in row.free
                    else fmpq(0)
                    for v in unknowns
                ]
                + [-start]
                for row, start in zip(rows, base, strict=True)
            ]
        except NoValue:
            return None
        if any(type(entry) is not fmpq for row in table for entry in row):
            return None
        height = max((entry.height_bits() for row in table for entry in row), default=0)
        self.problem.work += len(rows) ** 2 * len(unknowns) * (64 + height * len(rows)) // 1024
        reduced, rank = fmpq_mat(table).rref()
        kept = reduced.tolist()[:rank]
        if not kept or not any(kept[-1][:-1]):
            return None
        slopes, target = fmpq_mat([r[:-1] for r in kept]), fmpq_mat([r[-1:] for r in kept])
        # Changes in proportion to each entry tend to keep its sign.
        weights = [abs(values[v]) + fmpq(1, 16) for v in unknowns]
        if any(type(weight) is not fmpq for weight in weights):
            return None
        spread = fmpq_mat([[w * r[k] for r in kept] for k, w in enumerate(weights)])
        change = (spread * (slopes * spread).solve(target)).entries()
        return {**values, **{v: values[v] + c for v, c in zip(unknowns, change, strict=True)}}


def _residual(equation: Term) -> Term:
    """Zero where the equation holds. A norm is squared, which makes it a polynomial."""
    left, right = equation.args
    if left.op == "sqrt":
        left, right = left.args[0], build.power(right, num(2))
    return build.sub(left, right)


def _scaling(values: dict[str, Value], names: list[str]) -> Path:
    return lambda t: {**values, **{name: values[name] * t for name in names}}


def _setting(values: dict[str, Value], name: str) -> Path:
    return lambda t: {**values, name: t}


def _line(start: dict[str, Value], aim: dict[str, Value], names: list[str]) -> Path:
    return lambda t: {**start, **{v: start[v] + t * (aim[v] - start[v]) for v in names}}
