"""A claim at one instance: scalar sides, scalar conditions, and the variables of both."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property

from flint import acb, arb

from ..core import (
    FALSE,
    INFINITY,
    ONE,
    RELATIONS,
    TRUE,
    ZERO,
    Claim,
    Header,
    Term,
    apply,
    substitute,
    sym,
)
from ..core.context import Context
from . import build
from .arithmetic import Arithmetic
from .assumptions import ground_conditions
from .elimination import isolated
from .evaluate import PRECISION, Field, Program
from .ground import MAX_NODES, Grounder
from .instance import Instance
from .matrices import Lowered, Matrix, ShapeError, aligned, describe, matrix
from .numbers import NoValue, Unsupported, Value, is_exact_integer, sign
from .proof import prove


class Inadmissible(Exception):
    """No point can be shown to meet the assumptions at this instance."""


@dataclass(slots=True)
class Point:
    values: dict[str, Value]
    roots: dict[Term, str] = field(default_factory=dict)
    """Equations with no rational solution, each with the variable whose ball brackets one."""


class Problem:
    """Raises `Inadmissible`, `NeedsInteger` or `Unsupported` if the instance will not do."""

    def __init__(
        self,
        context: Context,
        instance: Instance,
        *,
        statement: Term | None = None,
        complex_throughout: bool = False,
        arithmetic: Arithmetic | None = None,
        budget: int = MAX_NODES,
    ) -> None:
        self.context, self.instance = context, instance
        self.arithmetic = arithmetic or Arithmetic()
        self.grounder = Grounder(context, instance, budget)
        self.shape_error: ShapeError | None = None
        self.relation = "eq"
        self.tolerance: tuple[Fraction, Fraction] | None = None
        """For `approx`: how far the left side may lie below and above the right."""
        sides = [Matrix(0, 0, ())] * 2
        try:
            sides = self._lower_sides(statement or context.statement)
        except ShapeError as error:
            # At size one a vector passes for a scalar, so a shape error there may be our own.
            dimensions = (n for shape in context.shapes.values() for n in shape if n.free)
            if any(self.grounder.lower(size) == ONE for size in dimensions):
                raise Inadmissible from None
            self.shape_error = error
        except NoValue:
            raise Inadmissible from None
        try:
            conditions, everywhere = ground_conditions(self.grounder)
            conditions += self.grounder.randomness.support(*(e for s in sides for e in s.entries))
        except (ShapeError, NoValue):
            raise Inadmissible from None
        if FALSE in conditions or not all(map(is_provable, everywhere)):
            raise Inadmissible
        self.solved: dict[str, Term] = {}
        """Variables that an equation gives in terms of the others."""
        self.solving = 0
        """A measure of the work that they took, which is large along a recurrence of matrices."""
        self.conditions = self._eliminate(conditions)
        while (simpler := isolated(self.conditions, self._plain_reals())) is not self.conditions:
            self.conditions = self._eliminate(simpler)
        self.left, self.right = (side.map(self.resolve) for side in sides)
        terms = (*self.left.entries, *self.right.entries, *self.conditions, *self.solved.values())
        self.variables = sorted(Term("add", terms).free)
        self.integers = {v for v in self.variables if self.base(v) in context.integers}
        tested = (c.args[0] for c in self.conditions if c.op == "is_integer")
        self.integers |= {term.value for term in tested if term.op == "sym"}
        outcomes = {
            f"~{law.value}" for x, law in context.laws.items() if x.free & context.complexes
        }
        names = context.complexes | outcomes
        self.complexes = frozenset(v for v in self.variables if self.base(v) in names)
        self.field = Field(complex_throughout or context.has_complex_symbol, self.complexes)
        self.work = 0
        """The operations that `value` has spent."""
        self._programs: dict[Term, Program] = {}

    def base(self, variable: str) -> str:
        """The claim's own symbol behind a ground variable."""
        return self.grounder.entries.get(variable, (variable,))[0]

    def resolve(self, term: Term) -> Term:
        """A lowered term in the problem's variables."""
        term = self.grounder.randomness.one_outcome(term)
        return substitute(term, self.solved) if self.solved else term

    def _lower_sides(self, statement: Term) -> list[Matrix]:
        if statement.op == "approx":
            if statement.value is None:
                raise Unsupported("≈ needs a decimal on its right, or a limit such as x \\to 0")
            # Both a rounded and a truncated decimal are right to the digits printed.
            unit = Fraction(10) ** -statement.value
            is_negative = statement.args[1].op == "neg" or (statement.args[1].value or 0) < 0
            self.tolerance = (unit, unit / 2) if is_negative else (unit / 2, unit)
        elif statement.op in ("succ", "succeq") and _is_inexact(statement):
            statement = _by_margins(statement)
        elif statement.op not in RELATIONS or (statement.op != "eq" and INFINITY in statement.args):
            statement = apply("eq", apply("indicator", statement), ONE)
        self.relation = statement.op
        left, right = map(self.grounder.lower, statement.args)
        self._refuse_lone_scalar(statement.args[0], left, right)
        self._refuse_lone_scalar(statement.args[1], right, left)
        return aligned([left, right], "compare")

    def _refuse_lone_scalar(self, written: Term, value: Lowered, other: Lowered) -> None:
        """An equation between a scalar and an array is a slip, or lacks a declaration."""
        if self.relation != "eq" or not isinstance(value, Term) or value == ZERO:
            return
        if len(matrix(other).entries) > 1 and written.free:
            declared = self.context.shapes.keys() | self.context.sizes | self.context.indices
            if written.free <= declared:
                raise ShapeError("compare", describe(value), describe(other))
            names = ", ".join(sorted(written.free - declared))
            raise Unsupported(f"a scalar is compared with an array; declare the shape of {names}")

    def _plain_reals(self) -> Iterator[str]:
        """The variables of the equations, but for integers and the entries of matrices."""
        equations = (c for c in self.conditions if c.op == "eq" and not self.context.is_complex)
        for name in frozenset().union(*(equation.free for equation in equations)):
            base, place = self.grounder.entries.get(name, (name, ()))
            if len(place) < 2 and base not in self.context.integers:
                yield name

    def _eliminate(self, conditions: list[Term]) -> list[Term]:
        kept = []
        for condition in conditions:
            sides = _together(condition.args, self.solved) if condition.op == "eq" else ()
            for unknown, value in (sides, sides[::-1]) if sides else ():
                if unknown.op == "sym" and unknown.value not in value.free:
                    kept += self._type_conditions(unknown.value, value)
                    self._solve(unknown.value, value)
                    break
            else:
                kept.append(condition)
        resolved = _together(kept, self.solved)
        folded = (build.compare(c.op, *c.args) if c.op in RELATIONS else c for c in resolved)
        return list(dict.fromkeys(c for c in folded if c != TRUE))

    def _solve(self, unknown: str, value: Term) -> None:
        stale = {name: earlier for name, earlier in self.solved.items() if unknown in earlier.free}
        self.solving += sum(len(earlier.free) for earlier in stale.values())
        self.solved.update(zip(stale, _together(stale.values(), {unknown: value}), strict=True))
        self.solved[unknown] = value

    def _type_conditions(self, name: str, value: Term) -> list[Term]:
        if self.base(name) in self.context.integers:
            return [apply("is_integer", value)]
        if self.context.is_complex and self.base(name) not in self.context.complexes:
            return [apply("eq", apply("im", value), ZERO)]
        return [] if value.op in ("sym", "num") else [apply("guard", TRUE, value)]

    def compile(self, *terms: Term) -> Program:
        return Program(terms, self.field, self.arithmetic)

    @cached_property
    def sides(self) -> tuple[Program, Program]:
        return self.compile(*self.left.entries), self.compile(*self.right.entries)

    def value(self, term: Term, values: Mapping[str, Value], precision: int = PRECISION) -> Value:
        """One term at a point, compiled on first use."""
        program = self._programs.get(term)
        if program is None:
            program = self._programs[term] = self.compile(term)
        calls = self.arithmetic.work
        try:
            return program.run(values, precision)[0]
        finally:
            self.work += 3 + program.size * (1 + self.arithmetic.work - calls)

    def meets(self, condition: Term, point: Point) -> bool:
        """Whether the condition certainly holds at the point."""
        try:
            if condition in point.roots:
                return self._brackets_root(condition, point)
            self.arithmetic.estimated = False
            return bool(self.value(condition, point.values)) and not self.arithmetic.estimated
        except NoValue:
            return False

    def admits(self, point: Point) -> bool:
        """Whether the point certainly meets every assumption."""
        values = point.values
        return (
            all(is_exact_integer(values[name]) for name in self.integers)
            and all(type(values[v]) is not acb or v in self.complexes for v in self.variables)
            and len(set(point.roots.values())) == len(point.roots)
            and all(self.meets(condition, point) for condition in self.conditions)
        )

    def _brackets_root(self, equation: Term, point: Point) -> bool:
        """Each equation changes sign across its own variable's ball (Poincaré-Miranda).

        It is continuous there because it has a value on the whole ball: a jump raises `Unknown`.
        """
        name, residual = point.roots[equation], build.sub(*equation.args)
        bracket = point.values[name]
        if (
            self.context.is_complex
            or equation.op != "eq"
            or equation.has("arg", "atan2", "integral", "sum")
        ):
            return False
        self.value(residual, point.values)
        middle, radius = bracket.mid().fmpq(), arb(bracket.rad()).fmpq()
        ends = ({**point.values, name: middle + side * radius} for side in (-1, 1))
        return {sign(self.value(residual, end, 2 * PRECISION)) for end in ends} == {-1, 1}


def _together(terms: Iterable[Term], values: Mapping[str, Term]) -> tuple[Term, ...]:
    """Substitute in all at once, so that a part that they share stays shared."""
    return substitute(Term("add", tuple(terms)), values).args if values else tuple(terms)


def _is_inexact(term: Term) -> bool:
    exponents = (node.args[1] for node in term.walk() if node.op == "pow")
    return term.has("exp", "log", "sqrt") or any(not e.ops <= {"num", "neg"} for e in exponents)


def _by_margins(order: Term) -> Term:
    """Balls never show that a matrix is symmetric, but they can show that it nearly is."""
    gap = order.args[0] - order.args[1]
    least = apply("smallest_eigenvalue", (gap + apply("adjoint", gap)) / 2)
    margin = least if order.op == "succeq" else apply("indicator", apply("gt", least, 0)) - 1
    skew = apply("norm", gap - apply("adjoint", gap), value="1")
    return apply("ge", apply("matrix", margin, -skew, value=(2, 1)), ZERO)


def is_provable(condition: Term, over_complexes: bool = False) -> bool:
    """Whether a ground condition is proved for all real values of its symbols."""
    setting = (apply("in", sym("z#"), Term("complexes")),) if over_complexes else ()
    claims = (Claim(Header("condition"), part, setting) for part in build.conjuncts(condition))
    return all(prove(claim, Context.literally(claim)) for claim in claims)
