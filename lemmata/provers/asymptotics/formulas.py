"""Operations on a ground matrix, in the plain arithmetic that has series."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from math import factorial

from ...core import ONE, Term, apply, num
from ...kernel.matrices import dot
from .coefficients import NoExpansion

_MAX_MATRIX = 5


def by_cofactors(term: Term) -> Term:
    """A ground determinant, or an entry of a ground inverse, in plain arithmetic."""
    source = term if term.op == "det" else term.args[0]
    size = source.value
    if source.op not in ("det", "inverse") or not isinstance(size, int) or size > _MAX_MATRIX:
        raise NoExpansion("this operation on a matrix that moves")

    @cache
    def minor(rows: tuple[int, ...], columns: tuple[int, ...]) -> Term:
        parts = (
            (-1) ** k * source.args[rows[0] * size + j] * minor(rows[1:], _without(columns, j))
            for k, j in enumerate(columns)
        )
        return apply("add", *parts) if rows else ONE

    every = tuple(range(size))
    if term.op == "det":
        return minor(every, every)
    i, j = term.value
    cofactor = minor(_without(every, j), _without(every, i))
    return (-cofactor if (i + j) % 2 else cofactor) / minor(every, every)


def exponential_entry(term: Term, length: int, vanishes: Callable[[Term], bool]) -> Term:
    """An entry of the exponential of a ground matrix whose entries all vanish."""
    size, entries = term.args[0].value, term.args[0].args
    if not all(map(vanishes, entries)):
        raise NoExpansion("the exponential of a matrix that does not tend to 0")
    i, j = term.value
    row = [num(int(k == i)) for k in range(size)]
    parts = []
    for power in range(length):
        parts.append(row[j] / factorial(power))
        row = [dot(row, entries[column::size]) for column in range(size)]
    return apply("add", *parts, *(apply("big_o", entry**length) for entry in entries))


def _without(indices: tuple[int, ...], index: int) -> tuple[int, ...]:
    return tuple(k for k in indices if k != index)
