"""Exact rational matrices with a structure that sampling would never hit."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from random import Random
from typing import Any

from flint import acb, acb_mat, fmpq, fmpq_mat

from ...core import Term, apply, num
from ...kernel.matrices import Matrix
from ...kernel.numbers import Value, settle
from ...kernel.problem import Problem
from .notable import Builder, distributions, notable_matrices


def builders(problem: Problem) -> Iterator[Builder]:
    """For each structured matrix among the assumptions, a way to draw its entries."""
    yield from notable_matrices(problem)
    yield from distributions(problem)
    for condition in problem.context.conditions:
        for name in sorted(condition.free & problem.context.shapes.keys()):
            symbol = Term("sym", (), name)
            make = _recognise(condition, symbol)
            if make and isinstance(whole := problem.grounder.lower(symbol), Matrix):
                yield partial(_fill, whole.map(problem.resolve), make)
    for condition in problem.conditions:
        if condition.op == "definite":
            size, strict = condition.value
            gram = _gram if condition.free.isdisjoint(problem.complexes) else _complex_gram
            yield partial(_fill, Matrix(size, size, condition.args), partial(gram, strict))
    for condition in problem.conditions:
        if condition.op == "definite" and all(map(_is_difference, condition.args)):
            yield partial(_fill_above, condition)


def _recognise(condition: Term, a: Term) -> Callable[[Random, int, int], Any] | None:
    if condition.op != "eq":
        return None
    for left, right in (condition.args, condition.args[::-1]):
        for flipped in (apply("transpose", a), apply("adjoint", a)):
            if (left in (flipped * a, a * flipped) and right.op == "identity") or (
                left == flipped and right in (a ** num(-1), a ** -num(1))
            ):
                return _orthonormal
        if left in (a * a, a**2) and right == a:
            return _projector
        if left in (a * a, a**2) and right.op == "identity":
            return lambda random, n, _: 2 * _projector(random, n, n) - _identity(n)
    return None


def _fill(whole: Matrix, make: Callable[..., Any], random: Random, _: object) -> dict[str, Value]:
    entries = zip(whole.entries, make(random, whole.rows, whole.columns).entries(), strict=True)
    return {term.value: settle(value) for term, value in entries if term.op == "sym"}


def _is_difference(entry: Term) -> bool:
    return entry.ops == {"add", "neg", "sym"} and [a.op for a in entry.args] == ["sym", "neg"]


def _fill_above(condition: Term, random: Random, values: dict[str, Value]) -> dict[str, Value]:
    """For A - B definite: A is B plus a Gram matrix, which is often of low rank."""
    size, strict = condition.value
    entries = zip(condition.args, _gram(strict, random, size, size).entries(), strict=True)
    return {e.args[0].value: values[min(e.args[1].free)] + gap for e, gap in entries}


def _identity(size: int) -> Any:
    return fmpq_mat(size, size, [int(i == j) for i in range(size) for j in range(size)])


def _integers(random: Random, rows: int, columns: int) -> Any:
    return fmpq_mat(rows, columns, [random.randint(-3, 3) for _ in range(rows * columns)])


def _orthonormal(random: Random, rows: int, columns: int) -> Any:
    """Part of a product of reflections, so that both determinants occur.

    At times the mirrors are the axes' own, which gives half turns and -I.
    """
    size = max(rows, columns)
    if random.random() < 0.25:
        cells = ((i == j) * random.choice((1, -1)) for i in range(rows) for j in range(columns))
        return fmpq_mat(rows, columns, list(cells))
    product = _identity(size)
    for _ in range(random.randint(1, 4)):
        v = _integers(random, size, 1)
        length = (v.transpose() * v)[0, 0]
        if length:
            product -= product * v * v.transpose() * (2 / length)
    return fmpq_mat([row[:columns] for row in product.tolist()[:rows]])


def _projector(random: Random, size: int, _: int) -> Any:
    """Orthogonal half of the time, and oblique otherwise."""
    rank = random.randint(1, max(size - 1, 1))
    basis = _integers(random, size, rank)
    dual = basis.transpose() if random.random() < 0.5 else _integers(random, rank, size)
    return basis * (dual * basis).inv() * dual if (dual * basis).det() else 0 * _identity(size)


def _gram(strict: bool, random: Random, size: int, _: int) -> Any:
    factor = _integers(random, size, random.randint(1, size + 1))
    ridge = fmpq(1, random.choice((1, 1, 2, 10, 100))) if strict else 0
    scale = fmpq(random.choice((1, 1, 1, 10)), random.choice((1, 1, 4, 30)))
    return (factor * factor.transpose() + ridge * _identity(size)) * scale


def _complex_gram(strict: bool, random: Random, size: int, _: int) -> Any:
    real, imaginary = (acb_mat(_integers(random, size, size)) for _ in range(2))
    factor = real + imaginary * acb(0, 1)
    return factor * factor.transpose().conjugate() + int(strict)
