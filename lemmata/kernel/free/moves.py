"""The standard inequalities. Each gives differences that are not negative, whatever its terms."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Literal, NamedTuple

from ...core import Term, num, substitute
from .algebra import Algebra
from .language import ABSENT, INFINITY, OPERATOR_NORMS
from .ring import ONE, Polynomial, is_scalar, minus, scaled, total

Kind = Literal[
    "premise",  # le(small, large)
    "Cauchy-Schwarz",  # two vectors
    "Hölder",  # two vectors
    "operator norm",  # the norm of a matrix, and a vector
    "triangle",  # a norm, and the terms of a sum; or the norm of a sum over a range or an integral
    "Jensen",  # an expectation
    "tangent",  # an exponential, a logarithm or an absolute value
    "sign",  # a term that cannot be negative
]


class Move(NamedTuple):
    kind: Kind
    terms: tuple[Term, ...]
    values: tuple[tuple[str, Term], ...] = ()


def gaps(algebra: Algebra, move: Move) -> Iterator[Polynomial]:
    """A premise is taken on trust here."""
    return _RULES[move.kind](algebra, *(substitute(t, dict(move.values)) for t in move.terms))


def runs_forwards(algebra: Algebra, operator: Term) -> bool:
    """Whether a sum, an integral or an expectation keeps signs."""
    if operator.value != "int":
        return operator.value in ("sum", "expect")
    if operator.op == "linear":
        return all(len(tag.args) < 3 - (tag.op == "under") for tag in operator.args[1:])
    low, high = operator.args[2:4]
    if high == INFINITY or low.has("infinity") or high.has("infinity") or ABSENT in (low, high):
        return high == INFINITY
    return algebra.is_plainly_nonnegative(algebra.difference(high, low))


def is_nonnegative(algebra: Algebra, term: Term) -> bool:
    """By its form as written, or by its normal form."""
    if term.op in ("add", "mul") and all(is_nonnegative(algebra, part) for part in term.args):
        return True
    if term.op in ("bind", "linear") and runs_forwards(algebra, term):
        return is_nonnegative(algebra, term.args[0])
    is_even = term.op == "pow" and term.args[1].op == "num" and term.args[1].value % 2 == 0
    if is_even or term.op in ("norm", "abs") or (term.op == "inner" and len(set(term.args)) == 1):
        return is_scalar(algebra.normal(term))
    return algebra.is_plainly_nonnegative(algebra.normal(term))


def _premise(algebra: Algebra, premise: Term) -> Iterator[Polynomial]:
    small, large = map(algebra.normal, premise.args)
    yield minus(large, small)
    if is_scalar(large) and is_nonnegative(algebra, premise.args[0]):
        yield minus(algebra.times(large, large), algebra.times(small, small))


def _above(algebra: Algebra, sizes: Polynomial, inner: Polynomial) -> Iterator[Polynomial]:
    return (minus(sizes, x) for x in (inner, scaled(inner, -1), algebra.absolute(inner)))


def _cauchy_schwarz(algebra: Algebra, first: Term, second: Term) -> Iterator[Polynomial]:
    a, b = algebra.normal(first), algebra.normal(second)
    if algebra.shape_of(a) == algebra.shape_of(b) != "unknown":
        sizes, inner = (
            algebra.times(algebra.norm(a, None), algebra.norm(b, None)),
            algebra.inner(a, b),
        )
        yield from _above(algebra, sizes, inner)
        yield minus(algebra.times(sizes, sizes), algebra.times(inner, inner))


def _holder(algebra: Algebra, first: Term, second: Term) -> Iterator[Polynomial]:
    a, b = algebra.normal(first), algebra.normal(second)
    if algebra.shape_of(a) == algebra.shape_of(b) == "vector":
        sizes = algebra.times(algebra.norm(a, "1"), algebra.norm(b, "inf"))
        yield from _above(algebra, sizes, algebra.inner(a, b))


def _operator_norm(algebra: Algebra, norm: Term, vector: Term) -> Iterator[Polynomial]:
    matrix, x = algebra.normal(norm.args[0]), algebra.normal(vector)
    is_apt = norm.op == "norm" and norm.value in (None, *OPERATOR_NORMS)
    if is_apt and (algebra.shape_of(matrix), algebra.shape_of(x)) == ("matrix", "vector"):
        large = algebra.times(algebra.normal(norm), algebra.norm(x, None))
        small = algebra.norm(algebra.times(matrix, x), None)
        yield minus(large, small)
        yield minus(algebra.times(large, large), algebra.times(small, small))


def _triangle(algebra: Algebra, norm: Term, *parts: Term) -> Iterator[Polynomial]:
    if norm.op not in ("norm", "abs"):
        return
    whole = Term("add", parts) if parts else norm.args[0]
    if parts:
        lengths = Term("add", tuple([norm.with_args((part,)) for part in parts]))
    elif whole.op in ("bind", "linear") and runs_forwards(algebra, whole):
        lengths = whole.with_args((norm.with_args(whole.args[:1]), *whole.args[1:]))
    else:
        return
    yield algebra.difference(lengths, norm.with_args((whole,)))


def _jensen(algebra: Algebra, mean: Term) -> Iterator[Polynomial]:
    def averaged(function: Callable[[Term], Term]) -> Polynomial:
        inside = mean.with_args((function(mean.args[0]), *mean.args[1:]))
        return algebra.difference(inside, function(mean))

    if (mean.op, mean.value) != ("linear", "expect"):
        return
    yield averaged(lambda x: Term("inner", (x, x)))
    yield averaged(lambda x: Term("norm", (x,)))
    if is_scalar(algebra.normal(mean)):
        yield averaged(lambda x: Term("exp", (x,)))
    if is_nonnegative(algebra, mean.args[0]) or algebra.is_under_logarithm(mean.args[0]):
        yield scaled(averaged(lambda x: Term("pow", (x, num(Fraction(1, 2))))), -1)
        yield scaled(averaged(lambda x: Term("log", (x,))), -1)


def _tangent(algebra: Algebra, curve: Term) -> Iterator[Polynomial]:
    """1 + x is at most exp(x), log(x) at most x - 1, and x at most |x|."""
    if curve.op not in ("exp", "abs", "log") or not is_scalar(x := algebra.normal(curve.args[0])):
        return
    y = algebra.normal(curve)
    if curve.op == "exp":
        yield minus(y, total((ONE, x)))
    elif curve.op == "abs":
        yield from (minus(y, x), total((y, x)))
    elif curve.op == "log" and algebra.is_under_logarithm(curve.args[0]):
        yield minus(x, total((ONE, y)))


def _sign(algebra: Algebra, term: Term) -> Iterator[Polynomial]:
    if is_nonnegative(algebra, term):
        yield algebra.normal(term)


_RULES: dict[Kind, Callable[..., Iterator[Polynomial]]] = {
    "premise": _premise,
    "Cauchy-Schwarz": _cauchy_schwarz,
    "Hölder": _holder,
    "operator norm": _operator_norm,
    "triangle": _triangle,
    "Jensen": _jensen,
    "tangent": _tangent,
    "sign": _sign,
}
