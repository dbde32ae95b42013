"""Terms as SymPy expressions. SymPy simplifies as it builds, so domains do not survive the trip."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import sympy

from ...core import (
    FALSE,
    FUNCTIONS,
    IMAGINARY,
    INFINITY,
    MATRIX_OPERATIONS,
    PI,
    TRUE,
    E,
    Term,
    UsageError,
)
from ...core.entries import in_library

if TYPE_CHECKING:
    from ...core.context import Context


class Untranslatable(UsageError):
    """There is no faithful counterpart on the other side."""


CONSTANTS = {
    PI: sympy.pi, E: sympy.E, IMAGINARY: sympy.I, INFINITY: sympy.oo, TRUE: sympy.true,
    FALSE: sympy.false, Term("const", (), "euler"): sympy.EulerGamma,
}  # fmt: skip
_FOREIGN = {op: f.sympy for op, f in (dict(FUNCTIONS) | dict(MATRIX_OPERATIONS)).items() if f.sympy}
OPERATIONS = {op: in_library(sympy, foreign) for op, foreign in _FOREIGN.items()} | {
    "max": sympy.Max, "min": sympy.Min, "eq": sympy.Eq, "ne": sympy.Ne, "lt": sympy.Lt,
    "le": sympy.Le, "gt": sympy.Gt, "ge": sympy.Ge, "and": sympy.And, "or": sympy.Or,
    "not": sympy.Not, "implies": sympy.Implies, "transpose": sympy.Transpose,
    "adjoint": sympy.Adjoint,
}  # fmt: skip
_COMPOSED: dict[str, Callable[..., Any]] = {
    "add": lambda *terms: sum(terms[1:], terms[0]) if terms else sympy.S.Zero,
    "mul": lambda *factors: sympy.prod(factors, sympy.S.One),
    "neg": lambda a: -a,
    "div": lambda a, b: a / b,
    "pow": lambda a, b: a**b,
    "cases": lambda *parts: sympy.Piecewise(*zip(parts[1::2], parts[::2], strict=True)),
    "indicator": lambda condition: sympy.Piecewise((1, condition), (0, True)),
    "identity": sympy.Identity,
}
_SIGNS = {"gt": "positive", "ge": "nonnegative", "lt": "negative", "le": "nonpositive"}
_MIRRORED = {"gt": "lt", "ge": "le", "lt": "gt", "le": "ge"}


def to_sympy(term: Term, context: Context | None = None) -> Any:
    """Symbols keep their LaTeX names, and carry the type and sign that `context` gives them."""
    try:
        return _Writer(context, {}).write(term)
    except (TypeError, ValueError, ArithmeticError) as error:
        raise Untranslatable(f"SymPy cannot express this: {error}") from error


def _sign_of(name: str, context: Context) -> dict[str, bool]:
    """What the conditions that compare this symbol with a number say of its sign."""
    signs = {}
    for condition in context.conditions:
        if condition.op not in _SIGNS or condition.free != {name}:
            continue
        op, (symbol, bound) = condition.op, condition.args
        if bound.op == "sym":
            op, symbol, bound = _MIRRORED[op], bound, symbol
        if symbol.op != "sym" or not all(n.op in ("num", "neg", "div") for n in bound.walk()):
            continue
        side = sympy.sign(to_sympy(bound)) * (1 if op in ("gt", "ge") else -1)
        if side in (0, 1):
            signs[_SIGNS[op[0] + "t" if side else op]] = True
    upward = signs.get("positive") or signs.get("nonnegative")
    return {} if upward and (signs.get("negative") or signs.get("nonpositive")) else signs


class _Writer:
    def __init__(self, context: Context | None, bound: dict[str, Any]) -> None:
        self.context = context
        self.bound = bound
        self.done: dict[Term, Any] = {}

    def write(self, term: Term) -> Any:
        if term not in self.done:
            self.done[term] = self.convert(term)
        return self.done[term]

    def convert(self, term: Term) -> Any:
        if term in CONSTANTS:
            return CONSTANTS[term]
        if method := getattr(self, "_" + term.op, None):
            return method(term)
        if build := _COMPOSED.get(term.op) or OPERATIONS.get(term.op):
            return build(*map(self.write, term.args))
        raise Untranslatable(f"SymPy has no counterpart of {term.op}")

    def kind(self, name: str) -> dict[str, bool]:
        if self.context and name in self.context.complexes:
            return {"complex": True}
        return {"integer" if self.context and name in self.context.integers else "real": True}

    def under(self, binder: Term, **kind: bool) -> tuple[_Writer, Any]:
        name = binder.args[1].value
        variable = sympy.Dummy(name, **kind)
        return _Writer(self.context, {**self.bound, name: variable}), variable

    def _num(self, term: Term) -> Any:
        return sympy.Rational(term.value.numerator, term.value.denominator)

    def _sym(self, term: Term) -> Any:
        name, context = term.value, self.context
        if name in self.bound:
            return self.bound[name]
        if context and name in context.shapes:
            rows, columns = (*map(self.write, context.shapes[name]), 1)[:2]
            return sympy.MatrixSymbol(name, rows, columns)
        return sympy.Symbol(name, **self.kind(name), **(_sign_of(name, context) if context else {}))

    def _index(self, term: Term) -> Any:
        base, indices = term.args[0], [self.write(k) for k in term.args[1:]]
        if self.context and not base.free.isdisjoint(self.context.entry_shapes):
            raise Untranslatable("SymPy has no sequences of vectors")
        if base.op == "sym" and not (self.context and base.value in self.context.shapes):
            return sympy.IndexedBase(base.value, **self.kind(base.value))[tuple(indices)]
        row, column = (*indices, 1)[:2]
        return self.write(base)[row - 1, column - 1]

    def _call(self, term: Term) -> Any:
        name, orders = term.value
        function = sympy.Function(name, real=True)
        arguments = [self.write(a) for a in term.args]
        if not any(orders):
            return function(*arguments)
        slots = [sympy.Dummy("u", real=True) for _ in arguments]
        derivative = function(*slots).diff(*zip(slots, orders, strict=True))
        return derivative.subs(list(zip(slots, arguments, strict=True)))

    def _gcd(self, term: Term) -> Any:
        a, b = map(self.write, term.args)
        if not (a.is_Integer and b.is_Integer):
            raise Untranslatable("SymPy's gcd of symbols is that of polynomials")
        return sympy.gcd(a, b)

    def _matrix(self, term: Term) -> Any:
        return sympy.ImmutableMatrix(*term.value, [self.write(a) for a in term.args])

    def _indicator(self, term: Term) -> Any:
        condition = self.write(term.args[0])
        if isinstance(condition, sympy.Eq) and all(side.is_integer for side in condition.args):
            return sympy.KroneckerDelta(*condition.args)
        return _COMPOSED["indicator"](condition)

    def _sum(self, term: Term) -> Any:
        low, high = self.write(term.args[2]), self.write(term.args[3])
        sign = {"positive": True} if low.is_positive else {"nonnegative": True}
        inner, k = self.under(term, integer=True, **(sign if low.is_nonnegative else {}))
        body = inner.write(term.args[0])
        for condition in term.args[4:]:
            body = sympy.Piecewise((body, inner.write(condition)), (int(term.op == "prod"), True))
        if not (high.is_infinite or low.is_infinite or (high - low + 1).is_nonnegative):
            high = sympy.Max(high, low - 1)  # SymPy would negate a reversed range, not empty it
        return (sympy.Sum if term.op == "sum" else sympy.Product)(body, (k, low, high))

    _prod = _sum

    def _integral(self, term: Term) -> Any:
        inner, x = self.under(term, real=True)
        return sympy.Integral(inner.write(term.args[0]), (x, *map(self.write, term.args[2:])))

    def _limit(self, term: Term) -> Any:
        inner, x = self.under(term, **self.kind(term.args[1].value))
        point = self.write(term.args[2])
        side = term.value or ("+" if point.is_infinite else "+-")
        return sympy.Limit(inner.write(term.args[0]), x, point, side)

    def _subs(self, term: Term) -> Any:
        inner, x = self.under(term, **self.kind(term.args[1].value))
        return sympy.Subs(inner.write(term.args[0]), x, self.write(term.args[2]))

    def _diff(self, term: Term) -> Any:
        return sympy.Derivative(*map(self.write, term.args))
