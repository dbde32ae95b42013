"""Scalar terms, compiled once and run at many points.

Besides the scalar operations of the vocabulary, a ground term may hold `guard` and `holomorphic`
(see `calculus.py`) and operations on a matrix listed by row (see `matrices.py`).
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any

from flint import ctx

from ..core import FUNCTIONS, IMAGINARY, INFINITY, MATRIX_OPERATIONS, RELATIONS, Term, num
from ..core.quantifiers import bound_names, scoped_nodes
from ..core.records import record
from .arithmetic import Arithmetic, Body
from .numbers import NoValue, Undefined, Unknown, Unsupported, Value

Point = Mapping[str, Value]
Step = tuple[int, Callable[..., Value], Any, int | None]
"""The output, the rule, and two inputs; or one and None; or a tuple of any others and None."""

PRECISION = 128
MAX_TERMS = 200_000
"""The most terms of a finite sum or product, with those nested in it."""
_MAX_GROWTH = 256
_REAL_VALUED = frozenset({"re", "im", "abs", "arg", "indicator", "spectral_norm"})
_FOLDS = {"sum": ("add", 0), "prod": ("mul", 1), "bigmax": ("max", None), "bigmin": ("min", None)}


@record
class Field:
    """Which parts of a term are read over the complex numbers."""

    everywhere: bool = False
    """If false, only those that depend on `i` or on a complex symbol."""
    symbols: frozenset[str] = frozenset()


REALS = Field()


class Program:
    def __init__(
        self, terms: Sequence[Term], field: Field = REALS, arithmetic: Arithmetic | None = None
    ) -> None:
        self._field = field
        self._arithmetic = arithmetic or Arithmetic()
        self._registers: list[Value] = []
        self._complex: set[int] = set()
        self._growth: list[int] = []
        """For each register: how many times longer than the inputs its fraction may be."""
        self._inputs: dict[str, int] = {}
        self._numbers: dict[Term, int] = {}
        self._terms = list(terms)  # keeps alive the nodes whose ids are remembered
        self.size = 0
        """The number of steps, as a measure of one run's cost."""
        main = _Block(self, None)
        self._steps, self._outputs = main.steps, [main.compile(term) for term in terms]

    def run(self, point: Point, precision: int = PRECISION) -> list[Value]:
        """The value of each term, or `NoValue`. Conditions give a bool."""
        registers = self._registers
        for name, register in self._inputs.items():
            registers[register] = point[name]
        outer, ctx.prec = ctx.prec, precision
        try:
            _run(self._steps, registers)
        finally:
            ctx.prec = outer
        return [registers[output] for output in self._outputs]

    def _register(self, value: Value = None, is_complex: bool = False) -> int:
        self._registers.append(value)
        self._growth.append(1)
        if is_complex:
            self._complex.add(len(self._registers) - 1)
        return len(self._registers) - 1


def _run(steps: list[Step], registers: list[Value]) -> None:
    for output, rule, first, second in steps:
        if second is not None:
            registers[output] = rule(registers[first], registers[second])
        elif type(first) is int:
            registers[output] = rule(registers[first])
        else:
            registers[output] = rule(*map(registers.__getitem__, first))


class _Block:
    """Steps that run together. A branch, or the body of a binder, is a block of its own.

    A program keeps only the steps, so what was needed to compile them is freed at once.
    """

    def __init__(self, program: Program, outer: _Block | None, variable: str | None = None) -> None:
        self.program = program
        self.outer = outer
        self.variable = variable
        self.hoists = False
        self.steps: list[Step] = []
        self.by_node: dict[int, int] = {}
        self.by_content: list[dict[Any, int]] = [{}, *(outer.by_content if outer else ())]
        self.bound: dict[str, int] = dict(outer.bound) if outer else {}
        if variable:
            self.bound[variable] = program._register()

    def compile(self, term: Term) -> int:
        register = self.by_node.get(id(term))
        if register is None:
            if self.hoists and self.outer and self.variable not in term.free:
                return self.outer.compile(term)
            register = self.by_node[id(term)] = self._compile(term)
        return register

    def _compile(self, term: Term) -> int:
        op, program = term.op, self.program
        if op == "sym":
            if term.value in self.bound:
                return self.bound[term.value]
            if term.value not in program._inputs:
                is_complex = term.value in program._field.symbols
                program._inputs[term.value] = program._register(None, is_complex)
            return program._inputs[term.value]
        if op == "num":
            if term not in program._numbers:
                program._numbers[term] = program._register(program._arithmetic.number(term.value))
            return program._numbers[term]
        if op in ("cases", "and", "or"):
            return self._lazy(term)
        if op in _FOLDS or op == "integral":
            return self._binder(term)
        if op == "pow" and term.args[1].op == "num" and term.args[1].value.denominator == 1:
            return self._step("power", term.args[1].value.numerator, (self.compile(term.args[0]),))
        inputs = tuple([self.compile(argument) for argument in term.args])
        if op in ("add", "mul"):
            result = inputs[0]
            for other in inputs[1:]:
                result = self._step(op, None, (result, other))
            return result
        exponent = term.args[1].value if op == "pow" and term.args[1].op == "num" else 1
        if exponent.denominator % 2 and exponent != 1 and not self._is_complex(inputs):
            degree, times = (self._compile(num(k)) for k in exponent.as_integer_ratio()[::-1])
            return self._step("pow", None, (self._step("root", None, (inputs[0], degree)), times))
        return self._step(op, term.value, inputs)

    def _is_complex(self, inputs: Sequence[int]) -> bool:
        return self.program._field.everywhere or not self.program._complex.isdisjoint(inputs)

    def _step(self, op: str, value: Any, inputs: tuple[int, ...]) -> int:
        """Emit one operation, unless the same one has been emitted already."""
        key = (op, value, inputs)
        for scope in self.by_content:
            if key in scope:
                return scope[key]
        program, (is_complex, cost) = self.program, _traits(op)
        is_complex = is_complex or self._is_complex(inputs) or (op == "const" and value == "i")
        rule = program._arithmetic.rule(op, value, is_complex)
        output = self._emit(rule, inputs, is_complex and op not in _REAL_VALUED)
        program.size += cost * len(inputs)
        growth = sum(map(program._growth.__getitem__, inputs))
        if growth > _MAX_GROWTH:  # along a recurrence, fractions double in length each step
            output = self._emit(program._arithmetic.compact, (output,), output in program._complex)
            growth = _MAX_GROWTH // 4
        program._growth[output] = growth
        self.by_content[0][key] = output
        return output

    def _emit(self, rule: Callable[..., Value], inputs: tuple[int, ...], is_complex: bool) -> int:
        output = self.program._register(None, is_complex)
        first, second = (
            inputs if len(inputs) == 2 else (inputs[0] if len(inputs) == 1 else inputs, None)
        )
        self.steps.append((output, rule, first, second))
        self.program.size += 1
        return output

    def _thunk(self, term: Term) -> tuple[Callable[[], Value], int]:
        block, registers = _Block(self.program, self), self.program._registers
        output, steps = block.compile(term), block.steps

        def value() -> Value:
            _run(steps, registers)
            return registers[output]

        return value, output

    def _function(
        self, term: Term, variable: str, hoist: bool = False
    ) -> tuple[Callable[[Value], Value], int]:
        block, registers = _Block(self.program, self, variable), self.program._registers
        block.hoists = hoist
        output, slot, steps = block.compile(term), block.bound[variable], block.steps

        def at(x: Value) -> Value:
            registers[slot] = x
            _run(steps, registers)
            return registers[output]

        return at, output

    def _lazy(self, term: Term) -> int:
        thunks, outputs = zip(*map(self._thunk, term.args), strict=True)

        def first_case() -> Value:
            for condition, value in zip(thunks[::2], thunks[1::2], strict=True):
                if condition():
                    return value()
            raise Undefined

        def connective() -> bool:
            decisive, trouble = term.op == "or", None
            for part in thunks:
                try:
                    if part() == decisive:
                        return decisive
                except NoValue as error:
                    trouble = trouble if isinstance(trouble, Unknown) else error
            if trouble:
                raise trouble
            return not decisive

        rule = first_case if term.op == "cases" else connective
        return self._emit(rule, (), term.op == "cases" and self._is_complex(outputs[1::2]))

    def _binder(self, term: Term) -> int:
        program, (body, variable, *ends) = self.program, term.args[:4]
        arithmetic = program._arithmetic
        at, output = self._function(body, variable.value, hoist=term.op == "integral")
        is_complex = self._is_complex((output,))
        is_estimated = term.op == "integral" or INFINITY in ends
        features = (
            _features(body, variable.value, term.op != "integral") if is_estimated else ([], [])
        )
        program._terms += [*features[0], *features[1]]
        switches, phases = ([self._function(t, variable.value)[0] for t in ts] for ts in features)
        is_nested = body.has("integral") or INFINITY in body.walk()
        integrand = Body(at, is_complex, is_nested, switches, phases)
        infinite = [{INFINITY: 1, -INFINITY: -1}.get(end, 0) for end in ends]
        finite = tuple(self.compile(e) for e, i in zip(ends, infinite, strict=True) if not i)

        def rule(*values: Value) -> Value:
            given = iter(values)
            low, high = (i * float("inf") if i else next(given) for i in infinite)
            if term.op == "integral":
                return arithmetic.integral(integrand, low, high)
            if infinite == [0, 1] and term.op in ("sum", "prod"):
                return arithmetic.series(term.op, integrand, arithmetic.integer(low))
            if any(infinite):
                raise Unsupported("an extremum or product over all the integers")
            return _fold(arithmetic, term.op, at, arithmetic.integer(low), arithmetic.integer(high))

        return self._emit(rule, finite, is_complex)


@cache
def _traits(op: str) -> tuple[bool, int]:
    """Whether its value is complex at real arguments, and its cost for each argument."""
    is_complex = op in FUNCTIONS and FUNCTIONS[op].is_complex
    return is_complex, MATRIX_OPERATIONS[op].cost if op in MATRIX_OPERATIONS else 0


def _features(body: Term, variable: str, is_series: bool) -> tuple[list[Term], list[Term]]:
    """The switches and the phases of an integrand."""
    switches, phases = [], []
    for node, binders in scoped_nodes(body):
        if variable not in node.free or not node.free.isdisjoint(bound_names(binders)):
            continue
        if node.op in ("abs", "sign"):
            switches.append(node.args[0])
        elif node.op in RELATIONS or (node.op in ("max", "min") and len(node.args) == 2):
            switches.append(node.args[0] - node.args[1])
        elif is_series and node.op == "add" and node.free == {variable}:
            is_far = any(part.op == "num" and abs(part.value) > 20 for part in node.args)
            if is_far and node.ops <= {"add", "neg", "num", "sym"}:
                switches.append(node)  # a term in k - 5000 may peak there
        elif node.op in ("sin", "cos") or (node.op in FUNCTIONS and FUNCTIONS[node.op].oscillates):
            phases.append(node.args[-1])
        elif node.op == "exp" and IMAGINARY in node.walk():
            phases.append(Term("im", node.args))
    return list(dict.fromkeys(switches)), list(dict.fromkeys(phases))


def _fold(arithmetic: Arithmetic, op: str, at: Callable[..., Value], low: int, high: int) -> Value:
    count, start = max(high - low + 1, 0), arithmetic.work
    arithmetic.work += min(count, MAX_TERMS)
    name, empty = _FOLDS[op]
    combine = arithmetic.rule(name, None, False)
    total = None if empty is None else arithmetic.number(empty)
    for k in range(low, high + 1):
        if max(count, arithmetic.work - start) > MAX_TERMS:
            raise Unsupported(f"a sum or product of more than {MAX_TERMS:,} terms")
        value = at(arithmetic.number(k))
        total = value if total is None else arithmetic.compact(combine(total, value))
    if total is None:
        raise Undefined
    return total
