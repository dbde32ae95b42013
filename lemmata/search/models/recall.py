"""Read back a counterexample that a report shows, so that it can be tried first."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import replace

from flint import acb, fmpq

from ...kernel.instance import Instance
from ...kernel.numbers import Value
from ...kernel.problem import Problem

_FRACTION = r"\d{1,2000}(/[1-9]\d{0,2000})?"
_RATIONAL = re.compile(f"-?{_FRACTION}")
_COMPLEX = re.compile(rf"((?P<real>-?{_FRACTION}) )?(?P<sign>[-+]?) ?\(?(?P<size>{_FRACTION})?\)?i")
_SIZE = re.compile(r"-?\d{1,3}")


def recalled_instance(instance: Instance, at: Mapping[str, str]) -> Instance:
    sizes = {name: int(at[name]) for name in instance.integers if _SIZE.fullmatch(at.get(name, ""))}
    return replace(instance, integers={**instance.integers, **sizes})


def recalled_values(problem: Problem, at: Mapping[str, str]) -> dict[str, Value]:
    """The coordinates with rational parts; the sampler draws the others afresh."""
    values = {}
    for name in problem.variables:
        base, place = problem.grounder.entries.get(name, (name, ()))
        text = at.get(f"{base}_{{{','.join(map(str, place))}}}" if place else base)
        if text is None and base in at:
            rows = [row.split(", ") for row in re.findall(r"\[([^\[\]]*)\]", at[base])]
            row, column = (1, *place)[-2:]
            if 0 < row <= len(rows) and 0 < column <= len(rows[row - 1]):
                text = rows[row - 1][column - 1]
        if text is not None and _RATIONAL.fullmatch(text):
            values[name] = fmpq(text)
        elif text and name in problem.complexes and (parts := _COMPLEX.fullmatch(text)):
            real, imaginary = fmpq(parts["real"] or 0), fmpq(parts["size"] or 1)
            values[name] = acb(real, -imaginary if parts["sign"] == "-" else imaginary)
    return values
