"""Smooth functions that take or give vectors and matrices, for any sizes."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from ...core import ONE, Term, apply, num, substitute, sym
from ...kernel.instance import COLUMN, ROW, argument

_I, _J = sym("#i"), sym("#j")


def of_arrays(scalar: Term, shapes: Sequence[tuple[Term, ...]], turn: int, which: int) -> Term:
    """`scalar`, a function of numbers, at a lopsided mean of each argument's entries.

    A quadratic part gives the Hessian full rank. Each entry of the result has its own weights.
    """
    result, *arguments = shapes
    place = (ONE, ROW, ROW + 2 * (COLUMN - 1))[min(len(result), 2)]
    means, squares = {}, []
    for position, shape in enumerate(arguments):
        x = argument(position)
        if shape:
            shift = place + (position + which) if result else num(1 + position + which)
            means[x.value] = _total(x, shape, shift, lambda entry, k: entry * (-1) ** k / k)
            squares.append(_total(x, shape, shift, lambda entry, k: entry**2 * k / (k + 1)))
        elif result:
            means[x.value] = (x + place) / (place + 1)
    body = substitute(scalar, means)
    sign = (-1, 0, 1, 1)[turn % 4]
    return body + sign * apply("add", *squares) if squares and sign else body


def _total(
    x: Term, shape: tuple[Term, ...], shift: Term, term: Callable[[Term, Term], Term]
) -> Term:
    """The sum of `term(entry, its number plus shift)` over the entries."""
    if len(shape) == 1:
        return apply("sum", term(apply("index", x, _J), _J + shift), _J, ONE, shape[0])
    body = term(apply("index", x, _I, _J), (_I - 1) * shape[1] + _J + shift)
    return apply("sum", apply("sum", body, _J, ONE, shape[1]), _I, ONE, shape[0])
