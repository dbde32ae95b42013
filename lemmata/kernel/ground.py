"""Lower a claim to scalar terms, for one choice of sizes, arbitrary functions and laws.

Sums are written out, matrices become their entries, derivatives are taken, and expectations
become moments, sums or integrals. What remains free are scalar variables such as `x[2]`.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from ..core import (
    FALSE,
    IMAGINARY,
    INFINITY,
    LAWS,
    MATRIX_OPERATIONS,
    ONE,
    RELATIONS,
    TRUE,
    ZERO,
    Term,
    apply,
    num,
    sym,
)
from ..core import substitute as replace
from ..core.context import INDEXED_BINDERS, Context
from . import build, matrices
from .averages import polynomial_integral
from .calculus import derivative
from .calls import array_call
from .evaluate import Program
from .instance import Instance, NeedsInteger, argument
from .loops import UNDEFINED, least, loop, only_if, written_out
from .matrices import Identity, Lowered, Matrix, combine, entrywise, matrix, scalar
from .numbers import NoValue, Unsupported, as_integer
from .operations import OPERATIONS
from .probability import Randomness
from .relations import compare, membership

MAX_NODES = 150_000
_HIGHEST_ORDER = 5
_OF_MATRICES = {"log": "matrix_log", "sqrt": "matrix_radical"}
_LARGEST_TABLE = 4
_LONGEST_CHAIN = 48
_LONGEST_WRITTEN_OUT = 64
"""A longer sum stays a loop, unless its index is a subscript."""

Scope = Mapping[str, Lowered]


class TooLarge(Unsupported):
    """These sizes need more than `MAX_NODES` terms."""


class Grounder:
    def __init__(self, context: Context, instance: Instance, budget: int = MAX_NODES) -> None:
        self.context = context
        self.instance = instance
        self.randomness = Randomness(context, instance.coupling)
        self.entries: dict[str, tuple[str, tuple[int, ...]]] = {}
        """The symbol and the subscripts behind each ground name."""
        self.fixed = dict(instance.integers)
        self.work = 0
        self._budget = budget
        self._done: dict[object, Lowered] = {}
        self._random: dict[Term, Lowered] = {}
        self._dummies = self._drawing = 0
        self._starts: dict[str, int] = {}
        """The first value of each index that runs over the steady part of a sequence."""

    def lower(self, term: Term, scope: Scope | None = None) -> Lowered:
        """A scalar term, or a matrix of them. `scope` gives the values of bound symbols."""
        if term.op in ("num", "const", "true", "false"):
            return term
        scope = scope or {}
        free = term.free
        key = (term, *[item for item in scope.items() if item[0] in free])
        result = self._done.get(key)
        if result is None:
            result = self._done[key] = self._lower(term, scope)
            self.spend(len(result.entries) * result.columns if type(result) is Matrix else 1)
        return result

    def integer(self, term: Term, scope: Scope | None = None) -> int:
        value = scalar(self.lower(term, scope), "a subscript or size")
        if value.op == "num" and value.value.denominator == 1:
            return int(value.value)
        for name in sorted(value.free):
            if name not in self.entries:
                raise Unsupported("a subscript or size runs over infinitely many values")
            raise NeedsInteger(name, self.entries[name][0])
        return as_integer(Program([value]).run({})[0])

    def spend(self, work: int) -> None:
        self.work += work
        if self.work > self._budget:
            raise TooLarge(f"written out, it has more than {self._budget:,} terms")

    def _lower(self, term: Term, scope: Scope) -> Lowered:
        op = term.op
        if op == "sym":
            return scope[term.value] if term.value in scope else self._named(term.value, ())
        if op in INDEXED_BINDERS:
            return self._indexed_binder(term, scope)
        if op in _SCOPED_RULES:
            return _SCOPED_RULES[op](self, term, scope)
        values = [self.lower(argument, scope) for argument in term.args]
        if op in _VARIADIC:
            return _VARIADIC[op](values)
        if op in _RULES:
            return _RULES[op](*values)
        if op in MATRIX_OPERATIONS and (lower := MATRIX_OPERATIONS[op].lower):
            lowered: Lowered = lower(*values)
            return lowered
        if op in RELATIONS:
            return compare(op, *values)
        return self._applied(term, values)

    def _applied(self, term: Term, values: list[Lowered]) -> Lowered:
        op, first = term.op, values[0] if values else ZERO
        if op == "pow":
            exponent = scalar(values[1], "an exponent")
            if term.args[1].free and exponent.op == "num" and exponent.value.denominator > 1:
                exponent = apply("guard", exponent)  # only a literal 1/3 is a real cube root
            if isinstance(first, Term):
                return build.power(first, exponent)
            return matrices.power(first, exponent)
        if op == "call":
            return self._call(term, values)
        if op == "matrix":
            return matrices.blocks(values, term.value[1])
        if op == "norm":
            kind = scalar(values[1]) if len(values) > 1 else term.value or "2"
            ranks = {len(self.context.shapes.get(name, ())) for name in term.args[0].free}
            # A matrix that happens to have one row is not a vector.
            sizes = (self.fixed.get(name) for name in self.context.dimensions)
            if (
                kind not in ("2", "F")
                and matrix(first).rows == 1 < matrix(first).columns
                and 1 in sizes
            ):
                raise NoValue
            is_vector = matrix(first).is_vector and (
                matrix(first).columns == 1 or ranks - {0} != {2}
            )
            return matrices.norm(matrix(first), kind, is_vector, self._conjugate)
        if op in ("succ", "succeq"):
            is_real = term.free.isdisjoint(self.context.complexes) and IMAGINARY not in term.walk()
            conjugate = (lambda entry: entry) if is_real else self._conjugate
            return matrices.is_definite(_subtract(*values), op == "succ", conjugate)
        if op == "adjoint":
            return entrywise(_RULES["transpose"](first), self._conjugate)
        if op == "inner":
            left, right = matrices.aligned(values, "take the inner product of")
            return matrices.dot(map(self._conjugate, left.entries), right.entries)
        if op in ("expect", "variance", "covariance"):
            return self._moment(op, values)
        if op in ("max", "min") and len(values) == 1:
            return apply(op, *matrix(first).entries)
        if op not in OPERATIONS and op not in ("max", "min", "big_o", "little_o"):
            raise Unsupported(f"{op.replace('_', ' ')} cannot stand here")
        if any(not isinstance(v, Term) and not matrix(v).is_vector for v in values):
            if op == "exp":
                return matrices.exponential(matrix(first))
            if op in _OF_MATRICES and matrix(first).rows == matrix(first).columns:
                return matrices.whole(_OF_MATRICES[op], matrix(first))
            if op not in ("conj", "re", "im"):
                raise Unsupported(f"{op} of a matrix could be meant entry by entry, or not")
        as_series = OPERATIONS[op].as_series if op in OPERATIONS else None
        if as_series and term.free.isdisjoint(self.context.integers):  # else the series may end
            scalars = [scalar(value, op) for value in values]
            if series := as_series(self._dummy(sym("k")), *scalars):
                return series
        return combine(values, lambda *parts: Term(op, parts), f"apply {op} to")

    def _conjugate(self, term: Term) -> Term:
        return apply("conj", term) if self.context.is_complex else term

    def _variable(self, base: str, subscripts: tuple[int, ...]) -> Term:
        if len(subscripts) == 1 and base in self.instance.steady_from:
            subscripts = (min(subscripts[0], self.instance.steady_from[base]),)
        name = f"{base}{list(subscripts)}" if subscripts else base
        self.entries[name] = base, subscripts
        if base in self.instance.subscripts and name not in self.fixed:
            self.fixed[name] = self.instance.subscripts[base](name)
        value = self.fixed.get(name)
        return sym(name) if value is None else num(value)

    def _array(self, base: str, subscripts: tuple[int, ...], shape: tuple[Term, ...]) -> Lowered:
        if not shape:
            return self._variable(base, subscripts)
        if len(shape) > 2:
            raise Unsupported(f"{base} has more than two dimensions, so it needs its subscripts")
        rows, columns, *_ = [*map(self.integer, shape), 1]
        if min(rows, columns) < 1:
            raise NoValue
        self.spend(rows * columns)
        return Matrix.of(
            rows,
            columns,
            lambda i, j: self._variable(base, subscripts + (i + 1, j + 1)[: len(shape)]),
        )

    def _named(self, base: str, subscripts: tuple[int, ...]) -> Lowered:
        shape = (self.context.entry_shapes if subscripts else self.context.shapes).get(base, ())
        variable = apply("index", sym(base), *subscripts) if subscripts else sym(base)
        declared = self.context.law_of(variable) if self.context.laws else None
        if declared is None:
            return self._array(base, subscripts, shape)
        if variable not in self._random:
            self._variable(base, subscripts)
            self._drawing += 1
            if self._drawing > _LONGEST_CHAIN:
                raise Unsupported(f"the law of {base} depends on itself, with no first entry")
            self._random[variable] = self._draw(variable, *declared, shape)
            self._drawing -= 1
        return self._random[variable]

    def _draw(self, variable: Term, pattern: Term, law: Term, shape: tuple[Term, ...]) -> Lowered:
        name, pairs = f"~{variable!r}", zip(pattern.args[1:], variable.args[1:], strict=True)
        scope = {letter.value: value for letter, value in pairs if letter.op == "sym"}
        parameters = [self.lower(parameter, scope) for parameter in law.args]
        if law.value not in LAWS:
            if parameters:
                raise Unsupported(f"the law {law.value} is not known")
            outcomes = range(1, len(self.instance.coupling.weights) + 1)
            is_own = pattern in self.context.unalike
            title = f"~{law.value}{list(variable.args[1:]) if is_own else ''}"
            values = [self._array(title, (k,), shape) for k in outcomes]
            return self.randomness.arbitrary(variable, name, values)
        if shape and not LAWS[law.value].entries:
            frame = Matrix.of(self.integer(shape[0]), 1, lambda i, j: ZERO)
            parameters[:1] = matrices.aligned([frame, *parameters[:1]], "use as a mean")[1:]
        return self.randomness.named(variable, name, law.value, parameters)

    def _moment(self, op: str, values: list[Lowered]) -> Lowered:
        def mean(value: Lowered) -> Lowered:
            return entrywise(value, lambda entry: self.randomness.expectation(entry, self.spend))

        if op == "expect":
            return mean(values[0])
        left, right = (_subtract(value, mean(value)) for value in (values[0], values[-1]))
        right = entrywise(_RULES["transpose"](right), self._conjugate)
        return mean(matrices.multiply([left, right]))

    def _call(self, term: Term, values: list[Lowered]) -> Lowered:
        name, orders = term.value
        if name in self.context.functions:
            return array_call(self, term, values)
        body = self.instance.functions[name]
        for position, order in enumerate(orders):
            for _ in range(order):
                body = derivative(body, argument(position).value)
        role = f"the function {name}"
        return replace(body, {argument(k).value: scalar(v, role) for k, v in enumerate(values)})

    def _index(self, term: Term, scope: Scope) -> Lowered:
        base = term.args[0]
        if (steady := self.instance.steady_from.get(base.value)) and len(term.args) == 2:
            first = least(scalar(self.lower(term.args[1], scope)), self._starts)
            if first is not None and first >= steady:
                return self._variable(base.value, (steady,))
        subscripts = tuple([self.integer(subscript, scope) for subscript in term.args[1:]])
        if base.op == "sym" and base.value not in scope:
            shape = self.context.shapes.get(base.value)
            if shape is None and not self.context.law_of(base):
                return self._named(base.value, subscripts)
            if shape and len(shape) == len(subscripts) and not self.context.law_of(base):
                inside = all(
                    0 < k <= self.integer(n) for k, n in zip(subscripts, shape, strict=True)
                )
                return self._variable(base.value, subscripts) if inside else UNDEFINED
        whole = self.lower(base, scope)
        if isinstance(whole, Identity) and len(subscripts) == 2:
            return whole.scale if subscripts[0] == subscripts[1] else ZERO
        whole = matrix(whole)
        if len(subscripts) == 1 and whole.is_vector:
            subscripts = (*subscripts, 1) if whole.columns == 1 else (1, *subscripts)
        if len(subscripts) != 2:
            raise Unsupported("a matrix takes two subscripts; one could mean a row or a column")
        inside = all(0 < k <= size for k, size in zip(subscripts, whole.shape, strict=True))
        return whole.at(subscripts[0] - 1, subscripts[1] - 1) if inside else UNDEFINED

    def _dummy(self, variable: Term) -> Term:
        self._dummies += 1
        return sym(f"{variable.value}#{self._dummies}")

    def _indexed_binder(self, term: Term, scope: Scope) -> Lowered:
        body, variable, *ends = term.args[:4]
        condition = term.args[4] if len(term.args) > 4 else TRUE
        bounds = [scalar(self.lower(end, scope), "a bound") for end in ends]
        names = {name for bound in bounds for name in bound.free}
        if any(self.entries.get(k) == (k, ()) and k not in self.context.integers for k in names):
            if term.has("index", "matrix"):
                raise Unsupported("a sum over a sequence whose bound depends on a real symbol")
        elif names <= self.entries.keys() and all(INFINITY not in b.walk() for b in bounds):
            low, high = (self.integer(end, scope) for end in ends)
            if (
                high - low < _LONGEST_WRITTEN_OUT
                or term.has("index", "matrix")
                or len(term.args) > 4
            ):
                self.spend(max(high - low, 0))
                scopes = [{**scope, variable.value: num(k)} for k in range(low, high + 1)]
                kept = [(c, s) for s in scopes if (c := self.lower(condition, s)) != FALSE]
                return written_out(term.op, [(scalar(c), self.lower(body, s)) for c, s in kept])
        dummy = self._dummy(variable)
        if bounds[1] == INFINITY and not body.free.isdisjoint(self.instance.steady_from):
            low = self.integer(ends[0], scope)
            start = self._starts[dummy.value] = max(
                low, 2 + max(self.instance.steady_from.values())
            )
            head = term.with_args((body, variable, num(low), num(start - 1), *term.args[4:]))
            tail = self._loop(term, scope, dummy, [num(start), INFINITY])
            return written_out(term.op, [(TRUE, self.lower(head, scope)), (TRUE, tail)])
        return self._loop(term, scope, dummy, bounds)

    def _loop(self, term: Term, scope: Scope, dummy: Term, bounds: list[Term]) -> Lowered:
        body, variable = term.args[:2]
        condition = term.args[4] if len(term.args) > 4 else TRUE
        inner = {**scope, variable.value: dummy}
        value = only_if(term.op, scalar(self.lower(condition, inner)), self.lower(body, inner))
        if term.op != "sum":
            value = scalar(value, "a long product or extremum")
        return entrywise(value, lambda entry: loop(term.op, entry, dummy, *bounds))

    def _integral(self, term: Term, scope: Scope) -> Lowered:
        dummy = self._dummy(term.args[1])
        rest = [scalar(self.lower(end, scope), "a bound") for end in term.args[2:]]
        body = self.lower(term.args[0], {**scope, term.args[1].value: dummy})

        def bound(entry: Term) -> Term:
            exact = (
                polynomial_integral(entry, dummy.value, *rest) if term.op == "integral" else None
            )
            return exact or Term(term.op, (entry, dummy, *rest), term.value)

        return entrywise(body, bound)

    def _subs(self, term: Term, scope: Scope) -> Lowered:
        point = self.lower(term.args[2], scope)
        dummies = entrywise(point, lambda _: self._dummy(term.args[1]))
        pairs = zip(matrix(dummies).entries, matrix(point).entries, strict=True)
        values = {dummy.value: value for dummy, value in pairs}
        body = self.lower(term.args[0], {**scope, term.args[1].value: dummies})
        return entrywise(body, lambda entry: replace(entry, values))

    def _diff(self, term: Term, scope: Scope) -> Lowered:
        body, variable = (self.lower(part, scope) for part in term.args)
        over_complexes = not term.args[1].free.isdisjoint(self.context.complexes)

        def slope(value: Term, by: Term) -> Term:
            if by == UNDEFINED:
                return by
            if by.op != "sym":
                raise Unsupported("a derivative must be taken in a real or complex variable")
            if not matrices.is_scalar(variable):
                self.spend(sum(by.value in node.free for node in value.walk()))
            return derivative(value, by.value, over_complexes)

        if isinstance(variable, Term):
            return entrywise(body, lambda entry: slope(entry, variable))
        values, variables = matrix(body), matrix(variable)
        if values.shape == (1, 1):
            return variables.map(lambda by: slope(values.entries[0], by))
        if not (values.is_vector and variables.is_vector):
            raise Unsupported("the derivative of a matrix in a matrix has no agreed layout")
        rows, columns = values.entries, variables.entries
        return Matrix.of(len(rows), len(columns), lambda i, j: slope(rows[i], columns[j]))

    def _repeated(self, term: Term, scope: Scope) -> Lowered:
        once, order = term.args[0], self.integer(term.args[1], scope)
        if once.op != "diff":
            raise Unsupported("a derivative of any order must be taken in a plain variable")
        if order > _HIGHEST_ORDER:
            raise NoValue
        body, variable = once.args
        outer, inner = term.args[2:] or (ONE, ONE)
        for _ in range(order):
            body = build.mul((outer, once.with_args((build.mul((inner, body)), variable))))
        return self.lower(body, scope) if order >= 0 else UNDEFINED

    def _membership(self, term: Term, scope: Scope) -> Term:
        value, where = matrix(self.lower(term.args[0], scope)), term.args[1]
        ends = [scalar(self.lower(end, scope)) for end in where.args]
        is_complex = not term.args[0].free.isdisjoint(self.context.complexes)
        return build.every(membership(x, where, ends, is_complex) for x in value.entries)

    def _cases(self, term: Term, scope: Scope) -> Lowered:
        conditions: list[Term] = []
        values = []
        for test, value in zip(term.args[::2], term.args[1::2], strict=True):
            condition = scalar(self.lower(test, scope))
            if condition != FALSE and TRUE not in conditions:
                conditions.append(condition)
                values.append(self.lower(value, scope))
        if conditions[:1] in ([], [TRUE]):
            return values[0] if values else UNDEFINED

        def branches(*entries: Term) -> Term:
            return Term("cases", sum(zip(conditions, entries, strict=True), ()))

        return combine(values, branches, "choose between")

    def _tabulated(self, term: Term, scope: Scope) -> Lowered:
        rows, columns = (self.integer(frame.args[0], scope) for frame in term.args[:2])
        body, scopes = term.args[2], [scope]
        for _ in range(term.value):
            body, letter, _, last = body.args
            if (count := self.integer(last, scope)) > _LARGEST_TABLE:
                raise NoValue
            scopes = [{**s, letter.value: num(k + 1)} for s in scopes for k in range(count)]
        return Matrix(rows, columns, tuple(scalar(self.lower(body, s)) for s in scopes))

    def _sized(self, term: Term, scope: Scope) -> Lowered:
        sizes = [self.integer(size, scope) for size in term.args]
        shapes = {shape[0] for shape in self.context.shapes.values()}
        shapes = shapes or set(map(sym, self.context.dimensions))
        if term.op == "identity":
            return Identity().sized(sizes[0]) if sizes else Identity()
        if not sizes and len(shapes) != 1:
            raise Unsupported("the size of the vector of ones is not known; write it as 1_n")
        rows, columns, *_ = [*(sizes or [self.integer(shapes.pop())]), 1]
        return Matrix.of(rows, columns, lambda i, j: ONE)


def _subtract(left: Lowered, right: Lowered) -> Lowered:
    return matrices.add([left, entrywise(right, build.neg)])


def _indicator(condition: Lowered) -> Term:
    known = {TRUE: ONE, FALSE: ZERO}
    return known.get(scalar(condition)) or apply("indicator", scalar(condition))


_VARIADIC: dict[str, Callable[[Any], Lowered]] = {
    "add": matrices.add,
    "mul": matrices.multiply,
    "and": build.every,
    "or": build.some,
}
_RULES: dict[str, Callable[..., Lowered]] = {
    "neg": lambda value: entrywise(value, build.neg),
    "div": lambda top, by: entrywise(top, lambda entry: build.div(entry, scalar(by, "a divisor"))),
    "not": build.negate,
    "implies": lambda premise, conclusion: build.some((build.negate(premise), conclusion)),
    "indicator": _indicator,
    "transpose": lambda value: value.transposed() if isinstance(value, Matrix) else value,
}
_SCOPED_RULES: dict[str, Callable[[Grounder, Term, Scope], Lowered]] = {
    "index": Grounder._index,
    "integral": Grounder._integral,
    "limit": Grounder._integral,
    "subs": Grounder._subs,
    "diff": Grounder._diff,
    "repeated": Grounder._repeated,
    "in": Grounder._membership,
    "cases": Grounder._cases,
    "tabulated": Grounder._tabulated,
    "identity": Grounder._sized,
    "ones": Grounder._sized,
}
