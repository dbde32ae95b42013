"""Equations that follow from one equation alone: its derivative, and a recurrence's solution."""

from __future__ import annotations

from ...core import Term, num, substitute, sym
from .algebra import Algebra
from .binders import INDEX
from .language import ABSENT, Budget, GiveUp, Steady
from .ring import Polynomial, is_scalar, minus


def slope(formula: Term, variable: Term, budget: Budget) -> Term:
    """The derivative of a formula in which nothing but the variable moves."""
    steady = frozenset(Steady("diff", n.value.base) for n in formula.walk() if n.op == "name")
    algebra = Algebra(steady, shifts=False, budget=budget)
    derivative = Term("linear", (formula, Term("along", (variable,))), "diff")
    return algebra.term(algebra.normal(derivative))


def solution(algebra: Algebra, recurrence: Term, start: int) -> Term:
    """From x(t + 1) = a x(t) + b(t) for all t, with a number a that is the same at every t:
    x(t) = a^(t - start) x(start) + the sum of a^(t - 1 - j) b(j) over start <= j < t."""
    later, formula = recurrence.args
    if len(later.free) != 1 or later.op != "name":
        raise GiveUp
    (name,) = later.free
    t, j = (Term("variable", (sym(letter),), INDEX) for letter in (name, f"{name}~"))

    def at(term: Term, index: Term) -> Term:
        return algebra.term(algebra.normal(substitute(term, {name: index})))

    def less(a: Term, b: Term) -> Term:
        return algebra.term(algebra.difference(a, b))

    member = at(later, less(t, num(1)))
    if t not in member.args:
        raise GiveUp
    ((own, word),), right = algebra.normal(member), algebra.normal(formula)
    rate: Polynomial = {
        (tuple([item for item in powers if item not in own]), ()): c
        for (powers, letters), c in right.items()
        if letters == word and set(own) <= set(powers)
    }
    a = algebra.term(rate)
    b = algebra.term(minus(right, algebra.times(rate, algebra.normal(member))))
    if not rate or not is_scalar(rate) or name in a.free:
        raise GiveUp
    first = Term("mul", (Term("pow", (a, less(t, num(start)))), at(member, num(start))))
    body = Term("mul", (Term("pow", (a, less(less(t, num(1)), j))), at(b, j)))
    rest = Term("bind", (body, j.args[0], num(start), less(t, num(1)), ABSENT), "sum")
    return Term("eq", (member, Term("add", (first, rest))))
