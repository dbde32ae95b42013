"""The value of an arbitrary function of vectors or matrices, and of its derivatives."""

from __future__ import annotations

from itertools import product
from typing import TYPE_CHECKING

from ..core import ZERO, Term, num, substitute, sym
from .calculus import derivative
from .instance import COLUMN, ROW, argument
from .matrices import Lowered, Matrix, aligned, scalar
from .numbers import Unsupported

if TYPE_CHECKING:
    from .ground import Grounder


def array_call(grounder: Grounder, call: Term, values: list[Lowered]) -> Lowered:
    """The instance's formula is lowered at symbols, differentiated, and only then evaluated."""
    (name, orders), context = call.value, grounder.context
    if len(context.shape_of_call(call)) > 2:
        raise Unsupported(f"this derivative of {name} has more than two dimensions")
    result, *shapes = ([*map(grounder.integer, shape)] for shape in context.functions[name])
    scope: dict[str, Lowered] = {}
    point: dict[str, Term] = {}
    variables: list[list[str]] = []
    for position, (shape, value) in enumerate(zip(shapes, values, strict=True)):
        rows, columns, *_ = [*shape, 1, 1]
        names = [f"#{position}.{k}" for k in range(rows * columns)]
        symbols = Matrix(rows, columns, tuple(map(sym, names)))
        if shape:
            entries = aligned([symbols, value], f"match the argument of {name}:")[1].entries
        else:
            entries = (scalar(value, f"the function {name}"),)
        scope[argument(position).value] = symbols if shape else symbols.entries[0]
        point.update(zip(names, entries, strict=True))
        variables += [names] * orders[position]
    entries = tuple(
        substitute(_differentiated(grounder, body, by), point)
        for body in _entries(grounder, name, result, scope)
        for by in product(*variables)
    )
    rows, columns, *_ = [*map(grounder.integer, context.shape_of_call(call)), 1, 1]
    return Matrix(rows, columns, entries) if context.shape_of_call(call) else entries[0]


def _entries(
    grounder: Grounder, name: str, result: list[int], scope: dict[str, Lowered]
) -> list[Term]:
    rows, columns, *_ = [*result, 1, 1]
    places = product(range(1, rows + 1), range(1, columns + 1))
    scopes = ({**scope, ROW.value: num(i), COLUMN.value: num(j)} for i, j in places)
    return [scalar(grounder.lower(grounder.instance.functions[name], own)) for own in scopes]


def _differentiated(grounder: Grounder, body: Term, variables: tuple[str, ...]) -> Term:
    for variable in variables:
        body = derivative(body, variable) if variable in body.free else ZERO
    grounder.spend(sum(1 for _ in body.walk()))
    return body
