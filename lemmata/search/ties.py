"""A strict inequality can fail by an exact tie, which overlapping balls never show."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from itertools import product

from flint import acb, fmpq

from ..core import IMAGINARY, ONE, PI, ZERO, E, Header, Result, Term, apply, num
from ..kernel.certify import Outcome, refute_by_tie
from ..kernel.numbers import Value
from ..kernel.problem import Point
from .probe import Probe

_LANDMARKS = (PI / 2, PI, PI / 4, -PI / 2, -PI, PI / 3, E, 1 / E, ZERO, ONE)
_MAX_PROOFS = 6


def find(header: Header, probe: Probe) -> Result | None:
    if probe.problem.relation not in ("lt", "gt", "ne"):
        return None
    for _, forms in zip(range(_MAX_PROOFS), _candidates(probe), strict=False):
        if result := refute_by_tie(header, probe.problem, forms):
            return result
    return None


def _candidates(probe: Probe) -> Iterator[dict[str, Term]]:
    problem = probe.problem
    if len(problem.variables) <= 2 and not probe.is_analytic:
        own = _constants(problem.context.statement) if len(problem.variables) == 1 else ()
        for choice in product((*_LANDMARKS, *own), repeat=len(problem.variables)):
            forms = dict(zip(problem.variables, choice, strict=True))
            point = Point({name: problem.value(form, {}) for name, form in forms.items()})
            if problem.admits(point) and probe.judge(point).outcome is Outcome.UNRESOLVED:
                yield forms
    exact = [point for point in probe.close_calls if not point.roots]
    for point in sorted(exact, key=lambda point: len(repr(point.values))):
        yield {name: _form(value) for name, value in point.values.items()}


def _constants(statement: Term) -> list[Term]:
    """Where a difference such as x - sqrt 2, x^2 - 2 or e^x - 7 vanishes."""
    numbers = [node for node in statement.walk() if node.op == "num" and node.value > 1][:3]
    roots = [apply(op, number) for number in numbers for op in ("sqrt", "log")]
    return [*roots, *(-root for root in roots)]


def _form(value: Value) -> Term:
    if type(value) is acb:
        return _form(value.real) + _form(value.imag) * IMAGINARY
    exact = value if type(value) is fmpq else value.mid().fmpq()
    return num(Fraction(int(exact.p), int(exact.q)))
