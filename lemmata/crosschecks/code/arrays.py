"""Lowers a formula as array code reads it: quotients and powers of vectors go entry by entry."""

from __future__ import annotations

from ...core import INFINITY, ONE, TRUE, ZERO, Term, apply, num
from ...kernel import build
from ...kernel.ground import Grounder, Scope
from ...kernel.instance import NeedsInteger
from ...kernel.matrices import Lowered, Matrix, combine, matrix, scalar
from .reading import reduction


class ArrayGrounder(Grounder):
    def _lower(self, term: Term, scope: Scope) -> Lowered:
        if term.op in ("div", "pow"):
            first, second = (self.lower(part, scope) for part in term.args)
            decisive = second if term.op == "div" else first
            if isinstance(decisive, Matrix) and decisive.columns == 1:
                rule = build.div if term.op == "div" else build.power
                return combine([first, second], rule, "combine")
        if term.op == "call" and (name := reduction(term)):
            return _reduced(name, matrix(self.lower(term.args[0], scope)).entries)
        if term.op == "index":
            try:
                return super()._lower(term, scope)
            except NeedsInteger:
                return self._looked_up(term, scope)
        return super()._lower(term, scope)

    def _looked_up(self, term: Term, scope: Scope) -> Lowered:
        """In x_{n, y_n} the subscript is an input, so there is one case for each of its values."""
        base, *subscripts = term.args
        shape = self.context.shapes.get(base.value, ())
        for axis, subscript in enumerate(subscripts[: len(shape)]):
            if (value := scalar(self.lower(subscript, scope))).free:
                cases: list[Term] = []
                for k in map(num, range(1, self.integer(shape[axis]) + 1)):
                    entry = apply("index", base, *subscripts[:axis], k, *subscripts[axis + 1 :])
                    cases += [apply("eq", value, k), scalar(self.lower(entry, scope))]
                return Term("cases", tuple(cases))
        return super()._lower(term, scope)


def _reduced(name: str, entries: tuple[Term, ...]) -> Term:
    total = build.add(entries)
    mean = build.div(total, num(len(entries)))
    if name in ("sum", "mean"):
        return total if name == "sum" else mean
    variance = _reduced("mean", tuple(build.power(build.sub(x, mean), num(2)) for x in entries))
    return variance if name == "var" else apply("sqrt", variance)


def split_infinity(term: Term) -> tuple[Term, Term]:
    """The term with 0 where a branch makes it infinite, and the sign of that infinity, or 0."""
    if term == INFINITY:
        return ZERO, ONE
    if term.op not in ("cases", "neg", "add") or INFINITY not in term.walk():
        return term, ZERO
    finite, signs = list(term.args), list(term.args)
    for k in range(term.op == "cases", len(finite), 1 + (term.op == "cases")):
        finite[k], signs[k] = split_infinity(term.args[k])
    rest, sign = term.with_args(tuple(finite)), term.with_args(tuple(signs))
    if term.op != "add":
        return rest, sign
    return apply("cases", apply("eq", sign, ZERO), rest, TRUE, ZERO), apply("sign", sign)
