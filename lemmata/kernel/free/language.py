"""The terms of the free algebra, in which a symbol means nothing beyond its `Traits`.

    num, add, mul, pow, exp, log, abs, max    as usual; `mul` keeps the order of arrays
    name(argument, ...)        value: a `Name`. An arbitrary function of its arguments.
    variable(sym)              value: `Traits`. What a binder binds, or a premise holds for.
    identity(), transpose(a), trace(a), inner(a, b)
    norm(a)                    value: None for the root of inner(a, a), or the name of another norm:
                               "1", "inf", one of `OPERATOR_NORMS`, or any other
    multilinear(a, ...)        value: "hadamard", "kron", or the name of any bilinear product
    positive(a)                the event a > 0; value: True if a = 0 belongs to it
    equal(a)                   the event a = 0
    indicator(event)
    bind(body, sym, low, high, condition)
                               value: "sum", "prod", "sup", "argmax", "int" or "lim".
                               What is not written is `ABSENT`; except(a) leaves out one index.
    linear(body, tag, ...)     value: "expect", "int", "sum" or "diff". It binds by name, or by
                               custom. A tag is along(variable, detail, ...) or under(detail, ...).
    joint(family, a, ...)      the joint density of its arguments, in any order
    normal(a, variance)        the normal density at a distance a from its mean
    slot()                     value: (i, n). It makes block i of n out of what it multiplies, so
                               that the transpose of one times another is 1 or 0.
    divide(a, b)               a / b if b is a number; otherwise only linear in a

Two terms with one normal form are equal wherever both are defined, provided that no sum runs
backwards and that sums, integrals, expectations and derivatives may be exchanged.
"""

from __future__ import annotations

from typing import Literal, NamedTuple

from ...core import Term

Shape = Literal["scalar", "vector", "row", "matrix", "unknown"]
OPERATOR_NORMS = ("spectral", "of a matrix")
"""The kinds of norm for which |A x| is at most |A| |x|. The second is written with no subscript."""
ABSENT = Term("absent")
IDENTITY = Term("identity")
INFINITY = Term("infinity")


class Traits(NamedTuple):
    shape: Shape = "scalar"
    is_positive: bool = False
    is_integer: bool = False
    is_symmetric: bool = False


class Name(NamedTuple):
    base: str
    """The letter: `x` for x, x_t and x(t) alike. It is empty for notation that hides nothing."""
    form: str = ""
    """Where the arguments stand. Names of different forms are unrelated."""
    traits: Traits = Traits()
    order: int | None = None
    """For a function of its last argument, how often it is differentiated."""


GAMMA = Name("", "gamma")
PI = Term("name", (), Name("", r"\pi", Traits(is_positive=True)))
NABLA = Term("along", (Term("name", (), Name(r"\nabla")),))
"""The tag of a gradient where every array is a number."""


class Steady(NamedTuple):
    """A letter, or one term, that an operator of this kind leaves alone."""

    operator: str
    what: str | Term


class Budget:
    """Work that several algebras share. A unit is a few microseconds."""

    __slots__ = ("left",)

    def __init__(self, left: int) -> None:
        self.left = left


class GiveUp(Exception):
    """The work is spent, or a term is undefined."""


class Undefined(GiveUp):
    """A division by zero, or the root of a negative number."""
