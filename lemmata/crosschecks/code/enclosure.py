"""Rigorous bounds on every value that a formula takes in a small box round a point.

Plain ball arithmetic would measure how unstable the expression is as written. Here each node also
carries its slopes, so that `x - x` is 0 over the whole box, and the width that remains is the
conditioning of the function. Comparisons keep the outcome that they have at the centre.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache, reduce

import numpy as np
from flint import acb, arb, ctx, fmpq

from ...core import BINDERS, FUNCTIONS, IMAGINARY, RELATIONS, Term, apply, sym
from ...core.records import record
from ...kernel.calculus import derivative
from ...kernel.evaluate import Program
from ...kernel.numbers import (
    NoValue,
    Undefined,
    Unknown,
    Unsupported,
    Value,
    ball,
    rational,
    settle,
)
from .tolerance import Tolerance

_JOINED_IN_ORDER = 8
_DECISIONS = RELATIONS | {"is_integer", "sign", "floor", "ceil"}


class TooClose(NoValue):
    """Ordinary rounding could change the outcome of a comparison here."""


@record
class Form:
    """Over the box, the value is in `range` and in centre + sum of slopes[k] * [-1, 1]."""

    centre: Value
    range: Value
    slopes: Mapping[object, Value]
    is_float: bool = True
    """Float arithmetic computes the centre without any rounding."""


def exact(value: float) -> Value:
    return fmpq(*value.as_integer_ratio())


def inputs(names: Sequence[str], point: Sequence[float]) -> dict[str, Value]:
    return {name: exact(x) for name, x in zip(names, point, strict=True)}


@lru_cache(maxsize=512)
def _program(term: Term) -> Program:
    return Program([term])


@lru_cache(maxsize=512)
def _partial(term: Term, name: str) -> Program:
    return Program([derivative(term, name)])


def _run(term: Term, values: Mapping[str, Value]) -> Value:
    return _program(term).run(values, ctx.prec)[0]


def _around(centre: Value, radius: Value) -> Value:
    return centre + arb(0, 1) * radius


class Box:
    """Use it inside `ctx.workprec`."""

    def __init__(
        self, centre: Mapping[str, Value], reach: Sequence[float], tolerance: Tolerance, ulps: float
    ) -> None:
        """A comparison is too close if `ulps` of rounding in its operands could change it."""
        self._tolerance, self._blur = tolerance, ulps * tolerance.epsilon
        self._inputs = {
            name: Form(x, _around(x, r), {name: arb(r)}) if r else Form(x, x, {})
            for (name, x), r in zip(centre.items(), reach, strict=True)
        }
        self._done: dict[Term, Form] = {}
        self.leaves_domain = False
        """Rounding alone could take some argument out of its function's domain."""

    def enclose(self, term: Term) -> Form:
        return self._whole(term) if IMAGINARY in term.walk() else self._of(term)

    def meets(self, condition: Term) -> bool:
        """Whether an assumption holds beyond doubt. Equations are left to the sampler."""
        if condition.op not in RELATIONS:
            return bool(self._of(condition).centre)
        if condition.op == "eq":
            return True
        sides = [self.enclose(side) for side in condition.args]
        # The end point of x >= 0.1 is a fair input, although 0.1 is not a float.
        rounds = any(t.free and not s.is_float for t, s in zip(condition.args, sides, strict=True))
        return bool(self._decide(condition, sides, rounds).centre)

    def _of(self, term: Term) -> Form:
        if term not in self._done:
            self._done[term] = self._form(term)
        return self._done[term]

    def _form(self, term: Term) -> Form:
        op, args = term.op, term.args
        if op == "sym":
            return self._inputs[term.value]
        if op == "num":
            value = rational(term.value)
            return Form(value, value, {}, self._is_float(value))
        if op in BINDERS:
            return self._whole(term)
        if op == "cases":
            for condition, branch in zip(args[::2], args[1::2], strict=True):
                if self._of(condition).centre:
                    return self._of(branch)
            raise Undefined
        if op in ("and", "or"):
            holds = (all if op == "and" else any)(self._of(part).centre for part in args)
            return Form(holds, holds, {})
        if op == "guard":  # the caller has found the centre to be in the domain
            return self._of(args[0])
        if op == "mod":
            return self._of(args[0] - args[1] * apply("floor", args[0] / args[1]))
        parts = [self._of(part) for part in (args[0].args if op == "entry" else args)]
        if op in _DECISIONS:
            return self._decide(term, parts, not all(part.is_float for part in parts))
        if op in ("add", "mul"):
            return _pairwise(self._add if op == "add" else self._multiply, parts)
        return self._applied(term, parts)

    def _is_float(self, value: Value) -> bool:
        if type(value) is not fmpq:
            return type(value) is bool
        if value.q & (value.q - 1) or value.height_bits() > 1000:
            return False
        nearest = self._tolerance.rounded(np.array(float(value))).item()
        return math.isfinite(nearest) and bool(exact(nearest) == value)

    def _new(
        self, centre: Value, range: Value, slopes: Mapping[object, Value], parts: Sequence[Form]
    ) -> Form:
        is_float = all(part.is_float for part in parts) and self._is_float(centre)
        if not slopes:
            return Form(centre, centre, {}, is_float)
        linear = _around(centre, sum(map(abs, slopes.values())))
        return Form(centre, linear.intersection(ball(range)), slopes, is_float)

    def _add(self, a: Form, b: Form) -> Form:
        slopes = _combined([(1, a), (1, b)])
        return self._new(a.centre + b.centre, a.range + b.range, slopes, (a, b))

    def _multiply(self, a: Form, b: Form) -> Form:
        slopes = _combined([(b.range, a), (a.centre, b)])
        return self._new(a.centre * b.centre, a.range * b.range, slopes, (a, b))

    def _decide(self, term: Term, parts: Sequence[Form], rounds: bool) -> Form:
        template, names = _template(term)
        outcome = _run(template, {n: p.centre for n, p in zip(names, parts, strict=True)})
        if rounds:
            blur = _around(1, arb(self._blur))
            try:
                _run(template, {n: p.range * blur for n, p in zip(names, parts, strict=True)})
            except Unknown:
                raise TooClose from None
        return Form(outcome, outcome, {})

    def _applied(self, term: Term, parts: Sequence[Form]) -> Form:
        template, names = _template(term)
        named = dict(zip(names, parts, strict=True))
        centre = _run(template, {name: part.centre for name, part in named.items()})
        moving = {name: part for name, part in named.items() if part.slopes}
        if not moving or term.op == "definite":
            return self._new(centre, centre, {}, parts)
        ranges = {name: part.range for name, part in named.items()}
        try:
            range = _run(template, ranges)
        except NoValue:
            range = self._up_to_edge(template, ranges, parts[0])
            return self._new(centre, range, {term: abs(range - centre)}, parts)
        slopes: Mapping[object, Value] = {term: abs(ball(range - centre))}
        if term.op not in ("entry", "det", "spectral_norm"):
            try:
                rates = [_partial(template, name).run(ranges, ctx.prec)[0] for name in moving]
                slopes = _combined(list(zip(rates, moving.values(), strict=True)))
            except (NoValue, Unsupported):
                pass  # not smooth over the box, so the node is a source of variation of its own
        return self._new(centre, range, slopes, parts)

    def _up_to_edge(self, template: Term, ranges: dict[str, Value], argument: Form) -> Value:
        """For a monotone function, if the box crosses an edge that belongs to its domain."""
        op = "sqrt" if template.op in ("pow", "root") else template.op
        domain = FUNCTIONS[op].interval if op in FUNCTIONS else None
        if not (domain and domain.is_closed and domain.low is not None):
            raise Unknown
        low, high = domain.low, domain.high
        if not argument.centre >= low:
            raise Unknown
        lowest, highest = ball(argument.range).lower(), ball(argument.range).upper()
        ends = [low if lowest < low else lowest, high if high and highest > high else highest]
        if template.op in ("pow", "root") and -lowest > highest:
            ends[1] = -lowest
        values = [ball(_run(template, ranges | {"#0": settle(arb(end))})) for end in ends]
        sure = sum(slope.abs_lower() for slope in argument.slopes.values())
        crosses = argument.centre - sure < low or bool(high and argument.centre + sure > high)
        self.leaves_domain |= crosses and not argument.is_float
        range = values[0].union(values[1])
        return range.union(-range) if template.op in ("pow", "root") else range  # odd roots

    def _whole(self, term: Term) -> Form:
        """Plain ball arithmetic, which is wider but needs no slopes."""
        centre = _run(term, {name: form.centre for name, form in self._inputs.items()})
        range = _run(term, {name: form.range for name, form in self._inputs.items()})
        if type(range) is fmpq or type(range) is acb:
            return Form(centre, range, {}, False)
        return Form(centre, range, {term: abs(range - centre)}, False)


def _pairwise(join: Callable[[Form, Form], Form], parts: Sequence[Form]) -> Form:
    """Each join copies the slopes, so from left to right a long sum would take quadratic time."""
    if len(parts) <= _JOINED_IN_ORDER:
        return reduce(join, parts)
    half = len(parts) // 2
    return join(_pairwise(join, parts[:half]), _pairwise(join, parts[half:]))


def _combined(weighted: Sequence[tuple[Value, Form]]) -> dict[object, Value]:
    slopes: dict[object, Value] = {}
    for weight, form in weighted:
        for source, slope in form.slopes.items():
            slopes[source] = slopes.get(source, 0) + weight * slope
    return slopes


def _template(term: Term) -> tuple[Term, list[str]]:
    """The node's own operation, on placeholders. A literal exponent stays: 1/3 is a real root."""
    if term.op == "entry":
        inner, names = _template(term.args[0])
        return term.with_args((inner,)), names
    names = [f"#{k}" for k in range(len(term.args))]
    args = list(map(sym, names))
    if term.op == "pow" and term.args[1].op == "num":
        args[1] = term.args[1]
    return term.with_args(tuple(args)), names
