"""The operations a `Term` can have. Readers produce these, and nothing else.

Leaves
    num       value: a Fraction. A negative literal may also be written neg(num).
    sym       value: the symbol in canonical LaTeX: `x`, `\\alpha`, `\\bar{y}`, `s_{in}`.
    const     value: "pi", "e", "i", "inf" or "euler" (the Euler-Mascheroni constant).
    true, false

Arithmetic, on scalars and, where it makes sense, matrices
    add(a, b, ...)   neg(a)   mul(a, b, ...) in the order written   div(a, b)
    pow(a, b)        `A^{-1}` is pow(A, -1), and `e^x` is exp(x)
    FUNCTIONS, by name. On a vector they act entry by entry.
    max(a, b, ...)   min(a, b, ...)
    cases(condition, value, condition, value, ...)   the first that holds; "otherwise" is true
    indicator(condition)                             Kronecker's delta is indicator(eq(i, j))

Names with arguments
    index(base, i, ...)   an entry of a sequence (base is a sym), or of any vector or matrix
                          expression. Vectors and matrices count from 1.
    call(a, ...)          value: (name, orders). An arbitrary smooth function, differentiated
                          orders[k] times in argument k: `f''(x)` has the value ("f", (2,)).
                          In a vector, that is a gradient, a Hessian or a Jacobian.

Binders: (body, symbol, ...)
    sum, prod, bigmax, bigmin (body, k, low, high[, condition])   over integers; high may be inf
    integral(body, x, low, high)
    limit(body, x, point)     value: "+", "-" or None for both sides
    subs(body, x, point)      body evaluated at x = point, after its derivatives are taken
    forall(condition, k)      in assumptions only; `Context` adds it if the author left it out
    diff(body, variable)      not a binder. The variable is a sym or an index; for a vector or
                              matrix it is the gradient. A second derivative is nested.
    repeated(diff, n[, a, b])   that derivative taken n times; with a and b, each turn is a (b f)'

Vectors and matrices. A vector is a column, and a 1 x 1 result counts as a scalar.
    MATRIX_OPERATIONS, by name   transpose(A)   adjoint(A)   inner(a, b)
    abs(A) of a square matrix is not its determinant: readers decide
    norm(A)          value: "2" (the default), "1", "inf" or "F"; norm(v, p) for any other p
    identity([n])   ones([n])   without n, the size follows from the neighbours
    matrix(entries by row)   value: (rows, columns)
    tabulated(identity(rows), identity(columns), sum)   the terms of nested sums as the entries,
                             by row; value: how many sums
    named(A)   the same as A; value: its name, then facts about it, in which it is the symbol `@`

Probability
    expect(a)   variance(a)   covariance(a, b)   P(condition) is expect(indicator(condition))

Statements and conditions
    RELATIONS below (left, right)   and(...)   or(...)   not(a)   implies(a, b)
    approx(left, right)   value: the number of decimals printed on the right, or None
    propto(left, right)   value: the names of the symbols that vary, or None for the default
    succ(A, B), succeq(A, B)   A - B is symmetric and positive (semi)definite; B may be num 0
    big_o(a), little_o(a)      a remainder inside an equation

Declarations, among the assumptions
    in(a, set)   a is any expression. The sets are
        reals(dimensions...)   complexes(dimensions...)   integers()   naturals(), with 0
        set(elements...)   range(low, high) of integers   interval(low, high) value: "[]", "(]", ...
        `x_i \\in \\mathbb{R}^d`, a sequence of vectors, is in(index(x, i), reals(d)).
    premise(condition) the left of an implication: about the very symbols that the right names
    function([result, argument...])   value: (name, number of arguments). The sets are there if
                       any of them is one of vectors or matrices.
    tends(x, point)    value: "+", "-" or None; the limit that big_o and little_o refer to
    sim(X, law(parameters...))   X is a sym or an index. The law's value is a key of LAWS;
                                 any other name, without parameters, is an arbitrary law.
                                 value: OWN_LAW if each entry has its own.
    independent(X, Y, ...)       mutually; independent(X_i) means the entries of the sequence are

Definitions (`:=`) are expanded by the readers. The nodes of an expansion have no span, except
its root, which has the span of the use, and the arguments of the use.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import cache, cached_property
from importlib import import_module
from pathlib import Path
from typing import Generic, TypeVar

from .entries import Entry, Function, Law, MatrixOperation
from .meanings import Dialect, Notation, Property
from .signatures import signature
from .tree import IMAGINARY, Term

RELATIONS = frozenset({"eq", "ne", "lt", "le", "gt", "ge"})

T = TypeVar("T", Function, Law, MatrixOperation, Notation, Property, Dialect)


@cache
def _entries_of(package: str) -> dict[tuple[type, str], Entry | Notation | Property | Dialect]:
    """The theories build on the kernel, so they are loaded at the first look into a table."""
    found: dict[tuple[type, str], Entry | Notation | Property | Dialect] = {}
    folders = import_module(package).__path__
    for name in sorted(file.stem for folder in folders for file in Path(folder).glob("[!_]*.py")):
        for entry in import_module(f"{package}.{name}").ENTRIES:
            if found.setdefault((type(entry), entry.name), entry) is not entry:
                raise ValueError(f"{package}.{name} has a second entry called {entry.name}")
            if not isinstance(entry, Law) and entry.signature:
                signature(entry.name, entry.signature)
    return found


class Table(Mapping[str, T], Generic[T]):
    """The entries of one kind, by name. Nothing in `core` or `kernel` may look while imported."""

    def __init__(self, kind: type[T], *own: T) -> None:
        self._kind: type[T] = kind
        self._own: tuple[T, ...] = own

    def _named(self, package: str) -> dict[str, T]:
        return {e.name: e for e in _entries_of(package).values() if isinstance(e, self._kind)}

    @cached_property
    def common(self) -> dict[str, T]:
        """Those that are always loaded. Running over the whole table loads the others too."""
        return {entry.name: entry for entry in self._own} | self._named("lemmata.theories")

    @cached_property
    def special(self) -> dict[str, T]:
        return self._named("lemmata.theories.special")

    def __contains__(self, name: object) -> bool:
        return name in self.common or (_is_special(name) and name in self.special)

    def __getitem__(self, name: str) -> T:
        return self.common.get(name) or (self.special if _is_special(name) else {})[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.common | self.special)

    def __len__(self) -> int:
        return len(self.common) + len(self.special)


def _is_special(name: object) -> bool:
    return isinstance(name, str) and "A" <= name < "[" and name[1:].isalnum()


FUNCTIONS = Table(Function)
LAWS = Table(Law)
MATRIX_OPERATIONS = Table(MatrixOperation)


def leaves_the_reals(term: Term) -> bool:
    """Whether it holds i, or a function that is complex at real arguments."""
    if any(op in FUNCTIONS and FUNCTIONS[op].is_complex for op in term.ops):
        return True
    return term.has("const") and IMAGINARY in term.walk()


NOTATIONS = Table(Notation)
DIALECTS = Table(Dialect)
PROPERTIES = Table(Property)


def standard_declaration(name: str) -> str:
    """How a result says, in LaTeX, that a letter was read as this function."""
    return rf"\text{{standard {name}: {FUNCTIONS[name].title}}}"
