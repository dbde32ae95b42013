"""What claims in Python need and SymPy has no word for."""

from __future__ import annotations

from typing import Any

import sympy

from .core import LAWS, UsageError
from .elaborate.python.sympy_terms import Declaration, Marker

__all__ = [
    "big_o", "covariance", "distributed", "expect", "independent", "little_o", "one_of", "tends",
    "variance",
]  # fmt: skip


class big_o(Marker):
    """A remainder at most of this order. Unlike `sympy.O`, it swallows no other term."""

    nargs = 1


class little_o(Marker):
    """A remainder of smaller order than this."""

    nargs = 1


class expect(Marker):
    """The expectation over every random variable."""

    nargs = 1


class variance(Marker):
    """The variance over every random variable."""

    nargs = 1


class covariance(Marker):
    """The covariance of two expressions."""

    nargs = 2


def tends(variable: Any, point: Any, side: str | None = None) -> Declaration:
    """The limit that `big_o` and `little_o` refer to. `side` is "+" or "-" for one side only."""
    if not isinstance(variable, sympy.Symbol):
        raise UsageError(f"tends takes a symbol first, not {variable}")
    if side not in ("+", "-", None):
        raise UsageError(f'the side of a limit is "+", "-" or None, not {side!r}')
    return Declaration("tends", (variable, point), side)


def distributed(variable: Any, law: str, *parameters: Any) -> Declaration:
    """`variable` has a named law, or any law at all if the name is a capital such as "P"."""
    if not isinstance(variable, sympy.Symbol | sympy.Indexed | sympy.MatrixSymbol):
        raise UsageError(f"distributed takes a symbol or an indexed symbol first, not {variable}")
    if law in LAWS:
        if len(parameters) != len(LAWS[law].roles):
            needed = ", ".join(LAWS[law].roles) or "no parameter"
            raise UsageError(f"the {law} law takes: {needed}")
    elif parameters or not (isinstance(law, str) and len(law) == 1 and law.isupper()):
        raise UsageError(f'unknown law {law!r}: use {", ".join(LAWS)}, or "P" for any law')
    return Declaration("sim", (variable, Declaration("law", parameters, law)))


def independent(*variables: Any) -> Declaration:
    """The variables are mutually independent. One indexed symbol stands for all its entries."""
    if len(variables) < 2 and not (variables and isinstance(variables[0], sympy.Indexed)):
        raise UsageError("independent takes two or more variables, or one indexed symbol")
    return Declaration("independent", variables)


def one_of(expression: Any, *values: Any) -> Declaration:
    """`expression` takes one of these values."""
    if not values:
        raise UsageError("one_of takes at least one value")
    return Declaration("in", (expression, Declaration("set", values)))
