"""What the conditions say about one variable, given the variables drawn before it."""

from __future__ import annotations

from copy import copy
from dataclasses import dataclass, field

from flint import arb, fmpq

from ...core import Term, sym
from ...kernel import build
from ...kernel.elimination import ORDERS, degree
from ...kernel.numbers import NoValue, Value, rational
from ...kernel.problem import Problem
from .values import Interval, dyadic


@dataclass(slots=True)
class Bounds:
    """The conditions that can be met by construction when this variable is drawn."""

    name: str
    fixed: Interval = field(default_factory=Interval)
    magnitude: Interval = field(default_factory=Interval)
    """On its absolute value."""
    choices: list[Term] = field(default_factory=list)
    linear: list[tuple[Term, bool]] = field(default_factory=list)
    """Terms, linear in it, that must be positive (True) or non-negative (False)."""

    def take(self, condition: Term) -> bool:
        """Adopt the condition if it has a usable form. True if nothing is left to check."""
        variable = sym(self.name)
        if condition.op == "or" and all(_pins(c, variable) for c in condition.args):
            self.choices = self.choices or [option.args[1] for option in condition.args]
        if condition.op not in ORDERS:
            return False
        strict = condition.op in ("lt", "gt")
        small, large = condition.args if condition.op in ("lt", "le") else condition.args[::-1]
        for own, other, is_low in ((large, small, True), (small, large, False)):
            if other.op == "num" and own == variable:
                self.fixed.narrow(rational(other.value), is_low, strict)
                return True
            if other.op == "num" and own.op == "abs" and own.args[0] == variable:
                self.magnitude.narrow(rational(other.value), is_low, strict)
        for part in (small.args[0], build.neg(small.args[0])) if small.op == "abs" else (small,):
            if degree(slack := build.sub(large, part), {self.name}) == 1:
                self.linear.append((slack, strict))
        return False

    @property
    def hull(self) -> Interval:
        """The range that numbers give it, with a bound on its absolute value."""
        where, size = copy(self.fixed), self.magnitude
        if size.high is not None:
            where.narrow(-size.high, True, size.open_high)
            where.narrow(size.high, False, size.open_high)
        return where

    def interval(self, problem: Problem, values: dict[str, Value]) -> Interval:
        if not self.linear:
            return self.fixed
        where = copy(self.fixed)
        for slack, strict in self.linear:
            try:
                start, end = (problem.value(slack, {**values, self.name: fmpq(x)}) for x in (0, 1))
            except NoValue:
                continue
            if end - start != 0 and {type(start), type(end)} <= {fmpq, arb}:
                bound = start / (start - end)
                if type(bound) is arb:
                    if not abs(bound) < 10**100 or abs(bound) < arb(10) ** -100:
                        continue
                    bound, strict = dyadic(bound.mid().fmpq(), 16), True
                where.narrow(bound, bool(end > start), strict)
        return where


def _pins(condition: Term, variable: Term) -> bool:
    return (
        condition.op == "eq"
        and condition.args[0] == variable
        and variable.value not in condition.args[1].free
    )
