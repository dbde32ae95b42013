"""Terms at a point given in closed form, where balls alone cannot settle a jump or a tie.

A ball round log 8 / log 2 has no floor. Once that number is proved to be 3, it has.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from fractions import Fraction

from flint import acb, arb, fmpq

from ..core import IMAGINARY, RELATIONS, ZERO, Term, apply, num, rewrite, substitute
from . import build
from .numbers import NoValue, Value, rational
from .problem import Problem, is_provable

PRECISION = 512
_TIGHT = arb(2) ** -(PRECISION // 2)
_LARGEST_DENOMINATOR = 10_000


class ExactPoint:
    """With `guess`, numbers that agree to many digits count as equal, which certifies nothing."""

    def __init__(self, problem: Problem, forms: Mapping[str, Term], *, guess: bool = False) -> None:
        self.problem, self.forms = problem, forms
        self._are_equal: Callable[[Term, Term], bool] = (
            (lambda *_: True) if guess else self._are_provably_equal
        )
        self._is_estimated = False
        self._settled: dict[Term, Term] = {}

    def is_admitted(self) -> bool:
        """Whether the point meets every assumption."""
        problem = self.problem
        typed = [apply("is_integer", self.forms[name]) for name in problem.integers]
        typed += [
            apply("eq", apply("im", form), ZERO)
            for name, form in self.forms.items()
            if name not in problem.complexes and IMAGINARY in form.walk()
        ]
        return all(self._truth(condition) for condition in (*typed, *problem.conditions))

    def fails(self) -> bool:
        """Whether the point is admitted, and the claim is false there."""
        problem = self.problem
        pairs = zip(problem.left.entries, problem.right.entries, strict=True)
        tests = [Term(problem.relation, pair) for pair in pairs]
        claim = build.some(tests) if problem.relation == "ne" else build.every(tests)
        return problem.relation in RELATIONS and self.is_admitted() and self._truth(claim) is False

    def _truth(self, condition: Term) -> bool | None:
        """None unless it is certain."""
        try:
            holds = bool(self.value(condition))
        except NoValue:
            return None
        return None if self._is_estimated else holds

    def value(self, term: Term) -> Value:
        closed = substitute(rewrite(term, _guard_exponent), self.forms)
        return self._ball(rewrite(closed, self._settle))

    def _ball(self, term: Term) -> Value:
        self.problem.arithmetic.estimated = False
        value = self.problem.value(term, {}, PRECISION)
        self._is_estimated |= self.problem.arithmetic.estimated
        return value

    def _settle(self, node: Term) -> Term:
        if node.free or not node.args or _is_guarded_fraction(node):
            return node
        if node not in self._settled:
            try:
                self._settled[node] = self._simplest(node)
            except NoValue:
                self._settled[node] = node
        return self._settled[node]

    def _simplest(self, node: Term) -> Term:
        if node.op in RELATIONS:
            is_tie = _fraction_in(self._ball(build.sub(*node.args))) == ZERO
            if is_tie and self._are_equal(*node.args):
                return build.compare(node.op, ZERO, ZERO)
            return node
        if node.op == "pow" and _is_guarded_fraction(node.args[1]):
            base = self._ball(node.args[0])
            if type(base) is not acb and base > 0:
                node = node.args[0] ** node.args[1].args[0]
        value = self._ball(node)
        fraction = _fraction_in(value)
        if fraction is not None and (type(value) is fmpq or self._are_equal(node, fraction)):
            # A logarithm of -1 is defined only as long as that is known to be a complex number.
            is_lost = node.op == "exp" and fraction.op == "num" and IMAGINARY in node.walk()
            return fraction + ZERO * IMAGINARY if is_lost else fraction
        return node

    def _are_provably_equal(self, one: Term, other: Term) -> bool:
        return one == other or is_provable(apply("eq", one, other), self.problem.field.everywhere)


def _guard_exponent(node: Term) -> Term:
    """Only a literal 1/3 is a real cube root, so a computed exponent must not pass for one."""
    if node.op != "pow" or node.args[1].op in ("num", "guard"):
        return node
    return node.args[0] ** apply("guard", node.args[1])


def _is_guarded_fraction(node: Term) -> bool:
    is_guarded = node.op == "guard" and node.args[0].op == "num"
    return is_guarded and len(node.args) == 1 and node.args[0].value.denominator > 1


def _fraction_in(value: Value) -> Term | None:
    """The short real or complex fraction that a tight ball holds, if there is one."""
    if type(value) is fmpq:
        return form_of(value)
    if type(value) is acb:
        real, imaginary = map(_fraction_in, (value.real, value.imag))
        if real is None or imaginary is None:
            return None
        return real if imaginary == ZERO else real + imaginary * IMAGINARY
    if type(value) is not arb or not (value.rad() < _TIGHT and abs(value) < 1 / _TIGHT):
        return None
    if abs(value) < _TIGHT:
        return ZERO if value.contains(0) else None
    nearest = form_of(value).value.limit_denominator(_LARGEST_DENOMINATOR)
    return num(nearest) if abs(value.mid().fmpq() - rational(nearest)) <= value.rad() else None


def form_of(value: Value) -> Term:
    """An exact number as a term. A ball gives its midpoint."""
    if type(value) is acb:
        return form_of(value.real) + form_of(value.imag) * IMAGINARY
    exact = value if type(value) is fmpq else value.mid().fmpq()
    return num(Fraction(int(exact.p), int(exact.q)))
