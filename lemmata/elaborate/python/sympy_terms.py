"""SymPy expressions as terms. `to_sympy` goes the other way."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from typing import Any

import sympy

from ...core import (
    FUNCTIONS,
    INFINITY,
    MATRIX_OPERATIONS,
    ONE,
    ZERO,
    Term,
    UsageError,
    apply,
    fresh,
    num,
    sym,
)
from ...syntax.names import symbol_name
from .sympy_export import CONSTANTS, OPERATIONS, Untranslatable, to_sympy

__all__ = ["Declaration", "Marker", "SympyReader", "Untranslatable", "from_sympy", "to_sympy"]

_TRUSTED_DIGITS = 12
"""A float with more significant digits than this is probably a rounded one, such as 1/3."""

_OPERATION_OF = {kind: op for op, kind in OPERATIONS.items()}
_CONSTANT_OF = {value: term for term, value in CONSTANTS.items()}
_SIGNS = {"positive": "gt", "negative": "lt", "nonnegative": "ge", "nonpositive": "le"}
_SETS = {
    "Reals": "reals",
    "Complexes": "complexes",
    "Integers": "integers",
    "Naturals0": "naturals",
}
_UNSUPPORTED_FACTS = ("prime", "composite", "irrational", "transcendental", "infinite")


class Marker(sympy.Function):  # type: ignore[misc]
    """An operation of ours, named by its subclass, that SymPy carries along untouched."""

    def _eval_derivative(self, variable: Any) -> Any:
        # The chain rule, which SymPy would apply, is false for an expectation or a remainder.
        return sympy.Derivative(self, variable, evaluate=False)


@dataclass(frozen=True)
class Declaration:
    """A term whose arguments are still SymPy's."""

    op: str
    args: tuple[Any, ...]
    value: str | None = None


def from_sympy(expression: Any) -> Term:
    """The term alone. `SympyReader.facts` has what its symbols' assumptions add."""
    return SympyReader().read(expression)


class SympyReader:
    """Reads the expressions of one claim, so that each name means one thing in all of them."""

    def __init__(self) -> None:
        self._names: dict[Any, str] = {}
        self._owners: dict[str, Any] = {}
        self._arities: dict[str, int] = {}
        self._limits: list[Term] = []
        self._ranges: list[Term] = []
        self._done: dict[Any, Term] = {}

    def read(self, value: Any) -> Term:
        if isinstance(value, Declaration):
            return Term(value.op, tuple(map(self.read, value.args)), value.value)
        if isinstance(value, str):
            raise Untranslatable(f"{value!r} is text where a SymPy expression is needed")
        try:
            value = sympy.sympify(value, strict=True)
        except sympy.SympifyError:
            raise Untranslatable(f"{value!r} is not a SymPy expression") from None
        if isinstance(value, sympy.MatrixBase):
            return Term("matrix", tuple(map(self.read, value)), tuple(value.shape))
        if not isinstance(value, sympy.Basic):
            raise Untranslatable(f"{value!r} is not a SymPy expression")
        if value not in self._done:
            self._done[value] = self._convert(value)
        return self._done[value]

    def facts(self, terms: list[Term]) -> list[Term]:
        """What SymPy knows of the symbols that are free in these terms, and of the functions."""
        free = {name for term in terms for name in term.free}
        # The limit of a sequence needs to know that its variable is an integer.
        free |= {n.args[1].value for term in terms for n in term.walk() if n.op == "limit"}
        facts = self._limits + [fact for fact in self._ranges if fact.args[0].free <= free]
        free |= {name for fact in facts for name in fact.free}
        stated: set[str] = set()
        while pending := [name for name in self._owners if name in free - stated]:
            stated.update(pending)
            for name in pending:
                facts += self._symbol_facts(name)
            free |= {name for fact in facts for name in fact.free}
        # SymPy writes |exp(x)| as exp(re(x)) by itself, so here `re` is no sign of a complex x.
        parts = [node for term in terms for node in term.walk() if node.op in ("re", "im")]
        typed = {name for fact in facts if fact.op == "in" for name in fact.args[0].free}
        for name in sorted({name for part in parts for name in part.free} & free - typed):
            facts.append(apply("in", sym(name), Term("reals")))
        for name, owner in self._owners.items():
            if isinstance(owner, sympy.FunctionClass):
                facts += self._function_facts(name, owner)
        return list(dict.fromkeys(facts))

    def _convert(self, value: Any) -> Term:
        if value in _CONSTANT_OF:
            return _CONSTANT_OF[value]
        if isinstance(value, Marker):
            return self._applied(type(value).__name__, value)
        for kind in type(value).__mro__:
            method: Callable[[Any], Term] | None = getattr(self, "_" + kind.__name__, None)
            if method:
                return method(value)
            if kind in _OPERATION_OF:
                return self._applied(_OPERATION_OF[kind], value)
            if kind.__name__ in _SETS:
                return Term(_SETS[kind.__name__])
        if value in (sympy.nan, sympy.zoo):
            raise Untranslatable(f"SymPy has evaluated part of the formula to {value}")
        raise Untranslatable(f"SymPy's {type(value).__name__} is not supported, in {value}")

    def _applied(self, op: str, value: Any) -> Term:
        args = tuple(map(self.read, value.args))
        if op in MATRIX_OPERATIONS and MATRIX_OPERATIONS[op].infix:
            return reduce(lambda a, b: apply(op, a, b), args)
        if op == "log" and len(args) == 2:
            return apply("log", args[0]) / apply("log", args[1])
        if op == "polygamma" and args[0] == ZERO:
            return apply("digamma", args[1])
        if op in FUNCTIONS and len(args) != (arity := FUNCTIONS[op].arity):
            counted = "one argument" if arity == 1 else f"{arity} arguments"
            raise Untranslatable(f"{value} is supported with {counted} only")
        return Term(op, args)

    def _name(self, owner: Any) -> str:
        if owner not in self._names:
            name = symbol_name(owner.name)
            if isinstance(owner, sympy.Dummy):
                name = fresh(name + "'", set(self._owners))
            elif name in self._owners:
                raise UsageError(
                    f"two different SymPy objects are both called {name}: {sympy.srepr(owner)} and "
                    f"{sympy.srepr(self._owners[name])}. Use one of them, or rename one"
                )
            self._names[owner], self._owners[name] = name, owner
        return self._names[owner]

    def _symbol_facts(self, name: str) -> Iterator[Term]:
        owner = self._owners[name]
        if isinstance(owner, sympy.MatrixSymbol):
            sizes = owner.shape[:1] if owner.cols == 1 else owner.shape
            yield apply("in", sym(name), apply("reals", *map(self.read, sizes)))
        elif isinstance(owner, sympy.IndexedBase):
            letters = [fresh(k, {name}) for k in "ijklmn"[: self._arities.get(name, 1)]]
            entry = apply("index", sym(name), *map(sym, letters))
            for fact in _stated(entry, owner.assumptions0):
                yield fact if fact.op == "in" else _for_all(fact, letters)
        else:
            yield from _stated(sym(name), owner.assumptions0)

    def _function_facts(self, name: str, function: Any) -> Iterator[Term]:
        arity = self._arities[name]
        yield Term("function", (), (name, arity))
        letters = [f"u_{{{k + 1}}}" for k in range(arity)]
        value = apply("call", *map(sym, letters), value=(name, (0,) * arity))
        for fact in _stated(value, function.default_assumptions):
            if fact.op == "in":
                raise Untranslatable(f"{function} must be a real function")
            yield _for_all(fact, letters)

    def _Symbol(self, value: Any) -> Term:
        return sym(self._name(value))

    _MatrixSymbol = _Symbol

    def _Idx(self, value: Any) -> Term:
        index = self.read(value.label)
        if value.lower is not None:
            self._ranges.append(apply("in", index, apply("range", *map(self.read, value.args[1]))))
        return index

    def _Indexed(self, value: Any) -> Term:
        name = self._name(value.base)
        self._arities[name] = len(value.indices)
        return apply("index", sym(name), *map(self.read, value.indices))

    def _MatrixElement(self, value: Any) -> Term:
        # SymPy counts from 0, and a column has one index here.
        indices = [value.i] if value.parent.cols == 1 else [value.i, value.j]
        for k, size in zip(indices, value.parent.shape, strict=False):
            if k.is_Symbol:
                self._ranges.append(
                    apply("in", self.read(k), apply("range", 0, self.read(size - 1)))
                )
        return apply("index", self.read(value.parent), *(self.read(k + 1) for k in indices))

    def _Rational(self, value: Any) -> Term:
        size = num(Fraction(abs(int(value.p)), int(value.q)))
        return -size if value.p < 0 else size

    def _Float(self, value: Any) -> Term:
        text = repr(float(value))
        digits = text.partition("e")[0].replace(".", "").strip("-0")
        if len(digits) > _TRUSTED_DIGITS or abs(value - float(value)) > abs(value) * 1e-25:
            raise Untranslatable(
                f"the float {value} may be a rounded number: write it exactly, "
                f'as Rational(1, 3) or Rational("{value}")'
            )
        return self._Rational(sympy.Rational(text))

    def _NegativeInfinity(self, value: Any) -> Term:
        return -INFINITY

    def _Add(self, value: Any) -> Term:
        terms = [self.read(term) for term in value.args]
        terms.sort(key=lambda t: (t.has("big_o", "little_o"), t.op == "neg", not t.free))
        return apply("add", *terms)

    def _Mul(self, value: Any) -> Term:
        above: list[Term] = []
        below: list[Term] = []
        negative = False
        for factor in value.args:
            if factor.is_Rational:
                negative ^= factor.p < 0
                above += [num(abs(int(factor.p)))] * (abs(factor.p) != 1)
                below += [num(int(factor.q))] * (factor.q != 1)
            elif (term := self.read(factor)).op == "div" and term.args[0] == ONE:
                below.append(term.args[1])
            else:
                above.append(term)
        term = _product(above) / _product(below) if below else _product(above)
        return -term if negative else term

    def _Pow(self, value: Any) -> Term:
        base, power = self.read(value.base), value.exp
        if not (power.is_Rational and value.is_commutative):
            return base ** self.read(power)
        size = abs(power)
        if size.q % 2 and size.q > 1 and not value.base.is_nonnegative:
            # Our odd roots are real, and SymPy's are principal. So is a square root's power.
            base, size = apply("sqrt", base), 2 * size
        term = apply("sqrt", base) if size == sympy.S.Half else base ** self.read(size)
        term = base if size == 1 else term
        return ONE / term if power < 0 else term

    def _MatPow(self, value: Any) -> Term:
        return self.read(value.base) ** self.read(value.exp)

    def _Identity(self, value: Any) -> Term:
        return apply("identity", self.read(value.rows))

    def _OneMatrix(self, value: Any) -> Term:
        rows, columns = (apply("ones", self.read(size)) for size in value.shape)
        return rows if value.cols == 1 else rows * apply("transpose", columns)

    def _ZeroMatrix(self, value: Any) -> Term:
        return ZERO * self._OneMatrix(value)

    def _UnevaluatedExpr(self, value: Any) -> Term:
        return self.read(value.args[0])

    def _Piecewise(self, value: Any) -> Term:
        return apply("cases", *(self.read(part) for row in value.args for part in row[::-1]))

    def _KroneckerDelta(self, value: Any) -> Term:
        return apply("indicator", apply("eq", *map(self.read, value.args[:2])))

    def _Heaviside(self, value: Any) -> Term:
        return self.read(value.rewrite(sympy.Piecewise))

    def _loggamma(self, value: Any) -> Term:
        if value.args[0].is_real is False or any(
            s.is_complex and not s.is_real for s in value.free_symbols
        ):
            raise Untranslatable("loggamma is supported for real arguments only")
        x = self.read(value.args[0])
        real = apply("log", apply("gamma", x))  # to the left of 0, SymPy's is complex
        return real if value.args[0].is_positive else apply("cases", apply("gt", x, ZERO), real)

    def _harmonic(self, value: Any) -> Term:
        if value.args[0].is_integer:
            return self.read(value.rewrite(sympy.Sum))
        return self.read(value.rewrite(sympy.polygamma))

    def _FallingFactorial(self, value: Any) -> Term:
        x, k = value.args
        return apply("rising", self.read(x - k + 1), self.read(k))

    def _AppliedUndef(self, value: Any) -> Term:
        name = self._name(value.func)
        if self._arities.setdefault(name, len(value.args)) != len(value.args):
            raise UsageError(f"{value.func} is called with different numbers of arguments")
        return apply("call", *map(self.read, value.args), value=(name, (0,) * len(value.args)))

    def _Derivative(self, value: Any) -> Term:
        term = self.read(value.expr)
        for variable, count in value.variable_count:
            if not count.is_Integer:
                raise Untranslatable(f"the order of a derivative must be a number, in {value}")
            for _ in range(int(count)):
                term = _differentiated(term, self.read(variable))
        return term

    def _Subs(self, value: Any) -> Term:
        term = self.read(value.expr)
        points = {self.read(x): self.read(p) for x, p in zip(*value.args[1:], strict=True)}
        names = {name for variable in points for name in variable.free}
        if term.op == "call" and all(a in points or a.free.isdisjoint(names) for a in term.args):
            return term.with_args(tuple(points.get(a, a) for a in term.args))
        if len(points) > 1 and any(point.free & names for point in points.values()):
            raise Untranslatable(f"substitute one symbol at a time, in {value}")
        for variable, point in points.items():
            term = apply("subs", term, variable, point)
        return term

    def _bound(self, op: str, value: Any) -> Term:
        term = self.read(value.function)
        for limits in value.limits:
            if len(limits) != 3:
                raise Untranslatable(f"both bounds are needed, in {value}")
            variable, low, high = limits
            if op != "integral" and (high - low + 1).is_negative:
                raise Untranslatable(
                    f"the bounds of {value} are reversed: SymPy gives that a value of its own, "
                    "where here the range would be empty"
                )
            term = apply(op, term, self.read(variable), self.read(low), self.read(high))
        return term

    def _Sum(self, value: Any) -> Term:
        return self._bound("sum", value)

    def _Product(self, value: Any) -> Term:
        return self._bound("prod", value)

    def _Integral(self, value: Any) -> Term:
        return self._bound("integral", value)

    def _Limit(self, value: Any) -> Term:
        body, variable, point, side = value.args
        one_sided = str(side) in ("+", "-") and not point.is_infinite
        parts = map(self.read, (body, variable, point))
        return apply("limit", *parts, value=str(side) if one_sided else None)

    def _Order(self, value: Any) -> Term:
        for variable, point in zip(value.variables, value.point, strict=True):
            self._limits.append(apply("tends", self.read(variable), self.read(point)))
        return apply("big_o", self.read(value.expr))

    def _Contains(self, value: Any) -> Term:
        return self._applied("in", value)

    def _FiniteSet(self, value: Any) -> Term:
        return self._applied("set", value)

    def _Naturals(self, value: Any) -> Term:
        return apply("range", ONE, INFINITY)

    def _Interval(self, value: Any) -> Term:
        ends = "[("[bool(value.left_open)] + "])"[bool(value.right_open)]
        return apply("interval", self.read(value.start), self.read(value.end), value=ends)


def _product(factors: list[Term]) -> Term:
    return apply("mul", *factors) if len(factors) > 1 else factors[0] if factors else ONE


def _for_all(condition: Term, letters: list[str]) -> Term:
    for letter in reversed(letters):
        condition = apply("forall", condition, sym(letter))
    return condition


def _differentiated(term: Term, variable: Term) -> Term:
    if term.op == "call":
        plain = variable.op == "sym"
        using = [a == variable or (plain and variable.value in a.free) for a in term.args]
        if sum(using) == 1 and variable in term.args:
            name, orders = term.value
            return Term("call", term.args, (name, tuple(map(sum, zip(orders, using, strict=True)))))
    if variable.op not in ("sym", "index"):
        raise Untranslatable("a derivative must be taken with respect to a symbol")
    return apply("diff", term, variable)


def _stated(term: Term, known: dict[str, bool]) -> Iterator[Term]:
    """SymPy's assumptions as conditions. One that we dropped could turn truth into a refutation."""
    unsupported = [fact for fact in _UNSUPPORTED_FACTS if known.get(fact)]
    unsupported += ["rational"] * bool(known.get("rational") and not known.get("integer"))
    unsupported += ["commutative=False"] * (known.get("commutative") is False)
    if known.get("integer") and not known.get("nonpositive") and known.get("prime") is False:
        unsupported.append("prime=False")
    if unsupported:
        raise Untranslatable(f"the assumption {unsupported[0]} on {term} is not supported")
    if known.get("integer"):
        yield apply("in", term, Term("integers"))
    elif (known.get("complex") and not known.get("real")) or known.get("real") is False:
        yield apply("in", term, Term("complexes"))
    if known.get("imaginary"):
        yield apply("eq", apply("re", term), ZERO)
    if known.get("real") is False:
        yield apply("ne", apply("im", term), ZERO)
    elif known.get("integer") is False:
        yield apply("ne", term, apply("floor", term))
    for parity, remainder in (("even", ZERO), ("odd", ONE)):
        if known.get(parity):
            yield apply("eq", apply("mod", term, 2), remainder)
        elif (
            known.get(parity) is False
            and known.get("integer")
            and True not in (known.get("even"), known.get("odd"))
        ):
            yield apply("ne", apply("mod", term, 2), remainder)
    sign = next((op for fact, op in _SIGNS.items() if known.get(fact)), None)
    if known.get("zero"):
        yield apply("eq", term, ZERO)
    elif sign:
        yield apply(sign, term, ZERO)
    else:
        opposites = {"positive": "le", "negative": "ge", "zero": "ne"}
        for fact, op in opposites.items():
            if known.get(fact) is False and known.get("real") is not False:
                if op != "ne" and known.get("complex") and not known.get("real"):
                    raise Untranslatable(f"{fact}=False on the complex {term} is not supported")
                yield apply(op, term, ZERO)
