"""A problem as a function to minimise over arrays of floating-point points."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction

import numpy as np
from flint import acb, fmpq

from ...core import Term, apply
from ...kernel import build
from ...kernel.numbers import Unsupported, Value, ball, rational
from ...kernel.problem import Point
from ..models.values import dyadic
from ..probe import Probe
from .floats import Array, Floats

_MAX_EQUATIONS = 6
_LARGEST = 1e7
_INSIDE = 1e-9
"""How far a point stays from an open end."""
_NEWTON_STEPS = 4
_ON_EQUATION = 1e-9


class Landscape:
    """A point is a column of real coordinates; a complex variable has two."""

    def __init__(self, probe: Probe) -> None:
        self.probe = probe
        problem = self.problem = probe.problem
        self.names = [*problem.variables, *sorted(problem.complexes)]
        self.is_whole = np.array([name in problem.integers for name in self.names])
        self.low, self.high = np.array([self._range(name) for name in self.names]).T[:, :, None]
        self._choices = {
            k: np.array([float(choice.value) for choice in choices])
            for k, name in enumerate(problem.variables)
            if (choices := probe.sampler.bounds[name].choices)
            and all(choice.op == "num" for choice in choices)
        }
        others = [c for c in probe.sampler.unsure if c.op != "eq" or c.free <= problem.integers]
        equations = [c for c in probe.sampler.unsure if c not in others]
        if len(equations) > _MAX_EQUATIONS or (
            equations and problem.complexes and self._skew(equations)
        ):
            raise Unsupported("too many equations to follow")
        self.equations = len(equations)
        gaps = zip(problem.left.entries, problem.right.entries, strict=True)
        is_below = problem.relation in ("le", "lt")
        measured = [_measured(*(pair[::-1] if is_below else pair)) for pair in gaps]
        self._entries = len(measured)
        measured += [_measured(*equation.args) for equation in equations]
        self._residuals = Floats([build.sub(*c.args) for c in equations], problem.variables)
        terms = [*(term for pair in measured for term in pair), *map(_margin, others)]
        self._terms = Floats(terms, problem.variables)
        self._is_strict = [c.op in ("lt", "gt") for c in others]
        self.cost = (
            self._terms.size
            + 30
            + _NEWTON_STEPS
            * bool(equations)
            * (self._residuals.size * (1 + len(self.names) // 4) + 40)
        )
        """Of one generation, in operations on arrays."""

    def _skew(self, equations: list[Term]) -> bool:
        """Whether an equation may have an imaginary part, which the projection ignores."""
        return any(c.args[0].op not in ("abs", "re", "im", "sqrt") for c in equations)

    def _range(self, name: str) -> tuple[float, float]:
        where = self.probe.sampler.bounds[name].hull
        ends = where.integers() if name in self.problem.integers else (where.low, where.high)
        low, high = (None if end is None else float(ball(fmpq(end))) for end in ends)
        if name not in self.problem.integers:
            low = low if low is None else low + where.open_low * _INSIDE * (1 + abs(low))
            high = high if high is None else high - where.open_high * _INSIDE * (1 + abs(high))
        reach = _LARGEST * max(1, abs(low or 0), abs(high or 0))
        return -reach if low is None else low, reach if high is None else high

    def coordinates(self, point: Point) -> list[float]:
        values = [complex(ball(point.values[name])) for name in self.names]
        count = len(self.problem.variables)
        return [z.real if k < count else z.imag for k, z in enumerate(values)]

    def values(self, x: Array) -> Array:
        """The rows of the variables themselves."""
        count = len(self.problem.variables)
        if not self.problem.field.everywhere:
            return x
        values = x[:count] + 0j
        for k in range(count, len(self.names)):
            values[self.names.index(self.names[k])] += 1j * x[k]
        return values

    def admitted(self, x: Array, steps: int = _NEWTON_STEPS) -> Array:
        """The points, moved within the bounds and as near to the equations as a few steps go."""
        x = np.clip(x, self.low, self.high)
        x[self.is_whole] = np.round(x[self.is_whole])
        for k, choices in self._choices.items():
            x[k] = choices[abs(x[k] - choices[:, None]).argmin(0)]
        for _ in range(steps if self.equations else 0):
            x = np.clip(x - self._newton_step(x), self.low, self.high)
        return x

    def _newton_step(self, x: Array) -> Array:
        """The least change, measured relative to each coordinate, that meets the tangent planes."""
        scale = abs(x) * ~self.is_whole[:, None]
        scale[list(self._choices)] = 0
        nudges = 1e-7 * np.eye(len(x), len(x) + 1)[:, :, None] * scale[:, None]
        found = np.real(np.array(self._residuals(self.values(x[:, None] + nudges))))
        found = np.where(np.isfinite(found), found, 0)
        residual, slopes = found[:, -1], (found[:, :-1] - found[:, -1:]) * 1e7
        if self.equations == 1:
            return scale * slopes[0] * residual / ((slopes[0] ** 2).sum(0) + 1e-300)
        # A slight ridge stands in for the pseudo-inverse, which takes many times as long.
        lengths = np.sqrt((slopes**2).sum(1)) + 1e-300
        normals = (slopes / lengths[:, None]).transpose(2, 0, 1)
        gram = np.nan_to_num(normals @ normals.transpose(0, 2, 1)) + 1e-12 * np.eye(self.equations)
        weights = np.linalg.solve(gram, (residual / lengths * (lengths > 1e-200)).T[:, :, None])
        return scale * (normals * weights).sum(1).T

    def measure(self, x: Array) -> tuple[Array, Array, Array]:
        """At each point: how far it breaks the assumptions, the slack, and the relative slack.

        The slack is negative where the claim fails.
        """
        found = np.array(np.broadcast_arrays(x[0], *self._terms(self.values(x)))[1:])
        split = 2 * (self._entries + self.equations)
        gaps, sizes, margins = found[:split:2], found[1:split:2].real + 1e-300, found[split:].real
        own, relation = gaps[: self._entries], self.problem.relation
        own = -abs(own) if relation == "eq" else abs(own) if relation == "ne" else own.real
        misses = abs(gaps[self._entries :]) / sizes[self._entries :] - _ON_EQUATION
        broken = np.maximum(misses, 0).sum(0) + np.maximum(-margins, 0).sum(0)
        broken += 1e-12 * (margins[self._is_strict] == 0).sum(0)
        relative = (own / sizes[: self._entries]).min(0)
        return np.where(np.isfinite(relative + broken), broken, np.inf), own.min(0), relative

    def exact_points(self, column: Array) -> Iterator[Point]:
        """Admissible rational points near a floating-point one, the shortest first."""
        sampler = self.probe.sampler
        for bits in (0, 12, 24, 48):
            values: dict[str, Value] = {}
            for name, x in zip(self.names, column, strict=True):
                is_short = bits == 0 or name in self.problem.integers
                part = rational(Fraction(x).limit_denominator(12) if is_short else Fraction(x))
                if name in self.problem.complexes or not is_short:
                    part = part and dyadic(part, bits or 4)
                values[name] = acb(values[name], part) if name in values else part
            if point := sampler.complete(sampler.clipped(values)):
                yield point


def _summands(term: Term) -> list[Term]:
    if term.op in ("add", "neg") and len(term.args) <= 8:
        return [part for argument in term.args for part in _summands(argument)]
    return [term]


def _measured(large: Term, small: Term) -> tuple[Term, Term]:
    """A difference, and the size of what cancels in it."""
    parts = (*_summands(large), *_summands(small))
    return build.sub(large, small), apply("add", *(apply("abs", part) for part in parts))


def _margin(condition: Term) -> Term:
    """Negative where the condition fails, and the more so the further it is from holding."""
    if condition.op == "definite":
        return Term("least_eigenvalue", condition.args)
    if condition.op in ("lt", "le", "gt", "ge"):
        return build.sub(*condition.args[:: 1 if condition.op in ("gt", "ge") else -1])
    if condition.op == "eq":
        return -apply("abs", build.sub(*condition.args))
    return apply("add", condition, -1)
