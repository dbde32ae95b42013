"""The value of a term in each model of a batch."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from functools import reduce
from itertools import product
from operator import add
from typing import TypeVar

import numpy as np

from ...core import INFINITY, Term, num
from ...core.scenario import POINT, STATIONARY, UNIQUE, OutOfScope, Rule, offset, subscripted
from .batch import SHARE, Array
from .curves import Curve, least, require_class
from .unknowns import Unknowns, Values

_ELEMENTWISE = {"abs": np.abs, "sqrt": np.sqrt, "exp": np.exp, "log": np.log, "neg": np.negative}
_FOLDED = {
    "add": np.add, "mul": np.multiply, "max": np.maximum, "min": np.minimum, "sum": np.add,
    "prod": np.multiply, "bigmax": np.maximum, "bigmin": np.minimum, "and": np.minimum,
    "or": np.maximum,
}  # fmt: skip
_MAX_TERMS = 400
T = TypeVar("T")


class World(Unknowns):
    def value(self, term: Term, values: Values) -> Array:
        key = term, tuple([(k, v) for k, v in values.items() if k in term.free])
        if any(not isinstance(v, int) for _, v in key[1]):
            return self._value(term, values)
        if key not in self.memo:
            self.memo[key] = self._value(term, values)
        return self.memo[key]

    def _value(self, term: Term, values: Values) -> Array:
        op, args, batch = term.op, term.args, self.batch
        if op == "num":
            return batch.number(term.value)
        if op == "sym" and term.value in values:
            own = values[term.value]
            return batch.number(own) if isinstance(own, int) else own
        if op in ("sym", "index", "call", "subgradient"):
            cases = ((w, self._named(term, at, values)) for w, at in self.choices(args[1:], values))
            return sum_of(found if event is None else event * found for event, found in cases)
        if op in ("sum", "prod", "bigmax", "bigmin"):
            parts = [self.value(args[0], own) for own in self.steps(term, values)]
            if not parts and op.startswith("big"):
                raise OutOfScope("a maximum is empty")
            return reduce(_FOLDED[op], parts) if parts else batch.number(op == "prod")
        if op == "expect":
            return self.space.mean(self.value(args[0], values), self.partition(args[1:], values))
        if op in ("inf", "argmin"):
            return self._optimum(term, values)[op == "inf"]
        if op == "pow":
            return self._power(term, values)
        if op == "diameter":
            low, high = self.box(args[0], values)
            return _length(high - low)
        return self._operation(term, [self.value(part, values) for part in args])

    def _operation(self, term: Term, parts: list[Array]) -> Array:
        op, batch = term.op, self.batch
        if op in _ELEMENTWISE:
            return _ELEMENTWISE[op](parts[0])
        if op in _FOLDED:
            return reduce(_FOLDED[op], parts)
        if op in ("le", "lt", "eq", "ne"):
            equal = batch.is_zero(parts[0] - parts[1])
            below = (parts[0] < parts[1]) & ~equal
            truth = batch.lifted({"le": below | equal, "lt": below, "eq": equal, "ne": ~equal}[op])
            return truth if batch.is_exact else truth + 0 * (parts[0] + parts[1])
        size = self.setting.dimension
        match op:
            case "div":
                return (
                    parts[0] / parts[1]
                    if batch.is_exact
                    else parts[0] / np.where(batch.is_zero(parts[1]), np.nan, parts[1])
                )
            case "indicator":
                return parts[0]
            case "not":
                return 1 - parts[0]
            case "inner":
                return (parts[0] * parts[1]).sum(axis=2, keepdims=True)
            case "norm" if term.value == "2":
                return _length(parts[0])
            case "norm":
                return (np.sum if term.value == "1" else np.max)(
                    np.abs(parts[0]), axis=2, keepdims=True
                )
            case "matmul":
                return parts[0] @ parts[1]
            case "transpose":
                return parts[0].swapaxes(2, 3)
            case "trace":
                return np.trace(parts[0], axis1=2, axis2=3)[..., None, None]
            case "identity":
                return batch.lifted(np.eye(size)[None, None])
            case "null":
                return batch.lifted(np.zeros((1, 1, size, 1)))
            case "sign":
                return batch.lifted(parts[0] > 0) - batch.lifted(parts[0] < 0)
            case "cosh":
                return (np.exp(parts[0]) + np.exp(-parts[0])) / 2
            case "const" if term.value == "e":
                return np.exp(batch.number(1))
            case "proxy":  # an upper bound, by Hoeffding's lemma; it only ever has to be small
                return (
                    (parts[0].max(axis=1, keepdims=True) - parts[0].min(axis=1, keepdims=True)) / 2
                ) ** 2
        raise OutOfScope(f"{term.value or op} is not evaluated in its models")

    def _power(self, term: Term, values: Values) -> Array:
        base = self.value(term.args[0], values)
        power = self.whole(term.args[1], values)
        if power is not None:
            return base**power if power >= 0 else 1 / base**-power
        exponent = self.value(term.args[1], values)
        is_zero = self.batch.is_zero(base) & (exponent > 0)
        logarithm = np.log(np.where(is_zero, self.batch.number(1), base))
        return np.where(is_zero, self.batch.number(0), np.exp(exponent * logarithm))

    def _named(self, term: Term, at: tuple[int, ...], values: Values) -> Array:
        if term.op in ("sym", "index"):
            return self.entry(term.args[0].value if term.args else term.value, at)
        (name, order), x = term.value, self.value(term.args[0], values)
        curve, knots = self.function(name, at), self.knots(self.width(name))
        if term.op == "subgradient":
            left, right = (
                curve.derivative().at(x, knots, from_right=side) for side in (False, True)
            )
            choice = order, tuple(sorted((k, v) for k, v in values.items() if isinstance(v, int)))
            return left + self.batch.draw(choice, SHARE, (1, knots.shape[2], 1)) * (right - left)
        found = curve.derivative(order).at(x, knots)
        if order == 2:
            if len(curve.powers) < 4:  # the second derivative jumps
                self.batch.require_equal(curve.derivative(2).jumps(knots), self.batch.number(0))
            return found * self.batch.lifted(np.eye(knots.shape[2]))
        return found if order else found.sum(axis=2, keepdims=True)

    def choices(
        self, indices: tuple[Term, ...], values: Values
    ) -> Iterator[tuple[Array | None, tuple[int, ...]]]:
        """The values of subscripts. A random one takes each of its own, on an event."""
        options: list[list[tuple[Array | None, int]]] = []
        for index in indices:
            fixed = self.whole(index, values)
            if fixed is not None:
                options.append([(None, fixed)])
                continue
            drawn = self.value(index, values)
            numbers = sorted({float(k) for k in np.ravel(drawn)})
            if len(drawn) > 1 or not all(k.is_integer() for k in numbers):
                raise OutOfScope("a subscript is not an integer")
            options.append(
                [(self.batch.lifted(self.batch.is_zero(drawn - int(k))), int(k)) for k in numbers]
            )
        for chosen in product(*options):
            events = [event for event, _ in chosen if event is not None]
            yield reduce(np.multiply, events) if events else None, tuple([k for _, k in chosen])

    def steps(self, term: Term, values: Values) -> list[Values]:
        low, high = (self.whole(end, values) for end in term.args[2:4])
        if low is None or high is None or not -1 <= high - low < _MAX_TERMS:
            raise OutOfScope("the bounds of a sum are not small integers in order")
        return [{**values, term.args[1].value: k} for k in range(low, high + 1)]

    # Functions of one point

    def curve(
        self, term: Term, y: str, width: int, values: Values, is_vector: bool = False
    ) -> Curve:
        """A number as a function of y; or a vector, each entry as a function of that entry of y."""
        op, args, batch = term.op, term.args, self.batch

        def of(part: Term, is_vector: bool = is_vector, values: Values = values) -> Curve:
            return self.curve(part, y, width, values, is_vector)

        moving = [k for k, part in enumerate(args) if y in part.free]
        if op == "sym" and term.value == y:
            return Curve((batch.number(0), batch.number(1)))
        if not moving:
            found = self.value(term, values)
            return Curve((found if is_vector else found * batch.lifted(np.eye(width, 1)),))
        if op in ("add", "neg"):
            return sum_of(map(of, args)).times(1 if op == "add" else -1)
        if op == "mul" and (len(moving) == 1 or width == 1):
            factors = (
                of(a) if k in moving else Curve((self.value(a, values),))
                for k, a in enumerate(args)
            )
            if not is_vector or width == 1 or moving == [len(args) - 1]:
                return reduce(Curve.__mul__, factors)
        if op == "div" and moving == [0]:
            return of(args[0]).times(self.value(num(1) / args[1], values))
        if op == "sum" and moving == [0]:
            return sum_of(
                [
                    Curve((batch.number(0),)),
                    *(of(args[0], values=v) for v in self.steps(term, values)),
                ]
            )
        if op == "expect" and moving == [0]:
            cells = self.partition(args[1:], values)
            return Curve(tuple([self.space.mean(a, cells) for a in of(args[0]).powers]))
        if op == "inner":
            return of(args[0], True) * of(args[1], True)
        if op == "pow" and args[1] == num(2):
            is_length = args[0].op == "abs" or (args[0].op == "norm" and args[0].value == "2")
            if width == 1 or (is_length and args[0].op == "norm"):
                inside = of(args[0].args[0] if is_length else args[0], True)
                return inside * inside
        if op in ("abs", "norm") and args[0].value == y and (width == 1 or term.value == "1"):
            return Curve((batch.number(0), batch.lifted(np.array([[[[-1, -1, -1, 1, 1, 1]]]]))))
        if op == "call" and args[0].value == y and term.value[1] < 2:
            parts = (
                (w, self.function(term.value[0], at)) for w, at in self.choices(args[1:], values)
            )
            return sum_of(c if w is None else c.times(w) for w, c in parts).derivative(
                term.value[1]
            )
        raise OutOfScope("its models have no optimum of such a function")

    def width_of(self, term: Term, y: str) -> int:
        called = (n.value[0] for n in term.walk() if n.op == "call" and y in n.args[0].free)
        return max(map(self.width, (y, *called)))

    def _optimum(self, term: Term, values: Values) -> tuple[Array, Array]:
        (body, y, where), batch = term.args, self.batch
        width = self.width_of(body, y.value)
        curve, knots = self.curve(body, y.value, width, values), self.knots(width)
        if where.op == "ball" and width > 1 and where.value != "inf":
            if (
                where.value != "2"
                or body.has("call", "abs")
                or any(n.value == "1" for n in body.walk())
            ):
                raise OutOfScope("its models have no optimum of such a function on a ball")
            radius, (_, b, a) = (
                self.value(where.args[0], values),
                (*curve.powers, batch.number(0))[:3],
            )
            a, b = a[:, :, :1], b + batch.lifted(np.zeros((width, 1)))
            batch.require(batch.number(0), np.minimum(a, radius))
            point = -b * radius / np.maximum(2 * a * radius, _length(b))
            return point, curve.on_pieces(point).sum(axis=2, keepdims=True)
        point, value = least(batch, curve, knots, *self.box(where, values), term.value == UNIQUE)
        if term.value == STATIONARY:
            point = np.where(batch.gene(term) < 0.75, point, batch.number(0))
            batch.require_equal(curve.derivative().at(point, knots), batch.number(0))
        return point, value.sum(axis=2, keepdims=True)

    def box(self, where: Term, values: Values) -> tuple[Array, Array]:
        """Its lower and upper corners, or None where it has no end."""
        if where.op == "region":
            return self.region(where.value)
        ends = (
            (-where.args[0], where.args[0]) if where.op == "ball" else where.args or (INFINITY,) * 2
        )
        low, high = (None if end.has("const") else self.value(end, values) for end in ends)
        if low is not None and high is not None:
            self.batch.require(low, high)
        return low, high

    # Assumptions

    def check(self) -> None:
        """Requires every assumption, at all the indices within reach."""
        batch = self.batch
        for rule in self.plan.checks:
            for values in self.instances(rule, {}):
                self._require(rule.term, values)
        self.require_rest(self.setting.resting)
        for trait in self.scenario.traits:
            if trait.kind != "lipschitz":
                for values in self.instances(Rule(trait.body, trait.letters), {}):
                    width = self.width_of(trait.body, POINT.value)
                    curve = self.curve(trait.body, POINT.value, width, values)
                    require_class(
                        batch,
                        curve,
                        self.knots(width),
                        trait.kind,
                        self.value(trait.constant, values),
                    )
        for rule in self.scenario.definitions:
            head = rule.term.args[0]
            if not rule.letters and head.args and (offset(head.args[1]) or ("",))[0] != "":
                batch.require_equal(*(self.value(side, {}) for side in rule.term.args))

    def _require(self, term: Term, values: Values) -> None:
        batch = self.batch
        if term.op == "independent":
            if self.space.size > 32:
                raise OutOfScope("it needs too many outcomes")
            parts = (term.args[:1], term.args[1:2], term.args[2:])
            cells = (
                self.partition(part, values) if part else self.space.same_on(()) for part in parts
            )
            return self.space.require_independent(*cells)
        if term.op == "member":
            x, (low, high) = self.value(term.args[0], values), self.box(term.args[1], values)
            batch.require(low, x)
            return batch.require(x, high)
        left, right = (self.value(side, values) for side in term.args)
        if term.op == "ne":
            return batch.require(batch.number(0), np.abs(left - right), is_strict=True)
        if term.op == "eq":
            return batch.require_equal(left, right)
        return batch.require(left, right, is_strict=term.op == "lt")

    def instances(self, rule: Rule, given: Values) -> Iterator[Values]:
        letters = [k for k in rule.letters if k not in given]
        for numbers in product(*(self._range(rule.term, k) for k in letters)):
            values = {**given, **dict(zip(letters, numbers, strict=True))}
            if self.allows(rule, values):
                yield values

    def _range(self, term: Term, letter: str) -> range:
        """From the first index, to the last at which the claim uses all that the rule names."""
        reach: Mapping[tuple[str, int], tuple[int, int]] = self.setting.reach
        places = [(reach.get((name, k)), place[1]) for name, k, index in subscripted(term)
                  if (place := offset(index)) and place[0] == letter]  # fmt: skip
        seen = [(own[0] - shift, own[1] - shift) for own, shift in places if own]
        start, shifts = self.scenario.start, [shift for _, shift in places] or [0]
        is_family = not any(n.op == "index" and letter in n.free for n in term.walk())
        first = start - min(shifts)
        if is_family or not self.plan.is_recursive:
            first = min((low for low, _ in seen), default=max(first, 1))
        last = min(
            (high for _, high in seen), default=max((h for _, h in reach.values()), default=1)
        )
        return range(first, last + 1 + self.setting.further * (not is_family))


def sum_of(parts: Iterable[T]) -> T:
    return reduce(add, parts)


def _length(vector: Array) -> Array:
    return np.sqrt((vector**2).sum(axis=2, keepdims=True))
