"""Derivatives of scalar terms.

The result is defined only where the function is differentiable and the formula is right there.
`guard(value, ...)` equals `value` where its other arguments are defined and not false.
`slope_of(...)` is a derivative that has no formula, and is enclosed by `slopes.py`.
"""

from __future__ import annotations

from ..core import ONE, RELATIONS, TRUE, ZERO, Term, apply, num, substitute
from .build import add, div, mul, neg, power, sub
from .numbers import Unsupported
from .operations import OPERATIONS

_JUMPS = ("indicator", "cases", "sign", "floor", "ceil", "mod", "arg", "atan2")


def derivative(term: Term, name: str, over_complexes: bool = False) -> Term:
    """The derivative of `term` in the symbol `name`.

    With `over_complexes` the symbol is complex, so only holomorphic operations may depend on it.
    """
    slope = _Differentiator(name, over_complexes).of(term)
    return slope if term.op in ("sym", "num") else apply("guard", slope, term)


def _times(*factors: Term) -> Term:
    # The guard round the whole derivative keeps the domain, so a zero may drop its cofactors.
    return ZERO if ZERO in factors else mul(factors)


class _Differentiator:
    def __init__(self, name: str, over_complexes: bool) -> None:
        self.name = name
        self.over_complexes = over_complexes
        self.done: dict[int, tuple[Term, Term]] = {}

    def of(self, term: Term) -> Term:
        if self.name not in term.free:
            return ZERO
        if id(term) not in self.done:
            self.done[id(term)] = term, self._rule(term)
        return self.done[id(term)][1]

    def _rule(self, term: Term) -> Term:
        op, args = term.op, term.args
        if op == "sym":
            return ONE
        if op == "add":
            return add(map(self.of, args))
        if op == "neg":
            return neg(self.of(args[0]))
        if op == "mul":
            slopes = enumerate(map(self.of, args))
            return add(_times(*args[:k], s, *args[k + 1 :]) for k, s in slopes if s != ZERO)
        if op == "div":
            top, bottom = args
            return div(sub(self.of(top), _times(term, self.of(bottom))), bottom)
        if op == "pow" and args[1].op == "num" and args[1].value.denominator == 1:
            return _times(args[1], power(args[0], num(args[1].value - 1)), self.of(args[0]))
        if op == "guard":
            return term.with_args((self.of(args[0]), *args[1:], args[0]))
        if op == "call":
            return add(_times(_raise_order(term, k), self.of(a)) for k, a in enumerate(args))
        if op == "diff" and args[1].op == "sym":
            return self.of(derivative(args[0], args[1].value, self.over_complexes))
        if op in ("sum", "integral"):
            return self._under_binder(term)
        if op in ("det", "entry") and (op == "det" or args[0].op == "inverse"):
            return self._of_matrix(term)
        if op == "entry":
            return self._of_exponential(term)
        if op == "slope_of":
            name, position, order = term.value
            if any(self.name in a.free for k, a in enumerate(args) if k != position):
                raise Unsupported(f"a mixed derivative of {name} is not known")
            return _times(Term(op, args, (name, position, order + 1)), self.of(args[position]))
        if op in OPERATIONS and OPERATIONS[op].holomorphic:
            return self._chain(term)
        if self.over_complexes:
            raise Unsupported(f"{op} has no complex derivative")
        return self._piecewise(term)

    def _chain(self, term: Term) -> Term:
        rule = OPERATIONS[term.op].partials
        partials = rule(*term.args) if rule else (None,) * len(term.args)
        parts = []
        for k, (argument, partial) in enumerate(zip(term.args, partials, strict=True)):
            if self.name in argument.free:
                partial = partial or Term("slope_of", term.args, (term.op, k, 1))
                parts.append(_times(partial, self.of(argument)))
        if not OPERATIONS[term.op].has_branch_cut:
            return add(parts)
        return apply("guard", add(parts), Term("holomorphic", term.args, term.op))

    def _piecewise(self, term: Term) -> Term:
        op, args = term.op, term.args
        if op in ("re", "im", "conj"):
            return apply(op, self.of(args[0]))
        if op == "abs":
            slope = div(apply("re", mul((apply("conj", args[0]), self.of(args[0])))), term)
            # The condition marks a jump, which a further derivative must not pass an integral by.
            return apply("guard", slope, apply("indicator", apply("ne", term, ZERO)))
        if op == "arg":
            turning = apply("im", div(self.of(args[0]), args[0]))
            return apply("guard", turning, Term("holomorphic", args, "log"))
        if op == "atan2":
            off_cut = apply("gt", apply("abs", args[0]) + apply("abs", args[1]) + args[1], ZERO)
            return apply("guard", self._chain(term), off_cut)
        if op in ("max", "min") and len(args) == 1:
            return self.of(args[0])
        if op in ("max", "min"):
            first, rest = args[0], args[1] if len(args) == 2 else Term(op, args[1:])
            wins = apply("gt" if op == "max" else "lt", first, rest)
            return self.of(apply("cases", wins, first, TRUE, rest))
        if op == "cases":
            branches = tuple(self.of(a) if k % 2 else a for k, a in enumerate(args))
            return apply("guard", Term(op, branches), *self._away_from_ties(args[::2]))
        if op == "indicator":
            return apply("guard", ZERO, *self._away_from_ties(args))
        if op == "sign":
            return apply("guard", ZERO, apply("gt", args[0] * args[0], ZERO))
        if op in ("floor", "ceil"):
            return apply("guard", ZERO, apply("ne", term, args[0]))
        if op in OPERATIONS and OPERATIONS[op].partials:  # it is smooth, but for reals only
            return self._chain(term)
        raise Unsupported(f"the derivative of {op} is not known")

    def _away_from_ties(self, conditions: tuple[Term, ...]) -> list[Term]:
        """Where no comparison is about to flip, the same branch holds all round the point."""
        ties = []
        for node in (n for c in conditions for n in c.walk() if self.name in n.free):
            if node.op in RELATIONS:
                ties.append(apply("ne", *node.args))
            elif node.op == "in" or node.op in _JUMPS:
                raise Unsupported("the derivative of nested cases is not known")
        return ties

    def _under_binder(self, term: Term) -> Term:
        body, variable, low, high = term.args[:4]
        if variable.value == self.name:
            inside = ZERO
        elif any(n.op in _JUMPS and {self.name, variable.value} <= n.free for n in body.walk()):
            raise Unsupported("the derivative of an integral or series whose jump moves")
        else:
            inside = term.with_args((self.of(body), *term.args[1:]))
        if term.op == "sum":
            if any(self.name in part.free for part in term.args[2:]):
                raise Unsupported("the derivative of a sum in its own bound")
            return inside
        ends = [_times(substitute(body, {variable.value: e}), self.of(e)) for e in (high, low)]
        return add((inside, sub(*ends)))

    def _of_exponential(self, term: Term) -> Term:
        """The derivative of exp(A) is the upper right block of exp([[A, dA], [0, A]])."""
        source = term.args[0]
        if source.op != "matrix_exp":
            raise Unsupported("the derivative of this function of a matrix is not known")
        size, (row, column) = source.value, term.value
        rows = [source.args[k : k + size] for k in range(0, size * size, size)]
        upper = [entry for own in rows for entry in (*own, *map(self.of, own))]
        lower = [entry for own in rows for entry in (*(ZERO,) * size, *own)]
        return Term("entry", (Term(source.op, (*upper, *lower), 2 * size),), (row, size + column))

    def _of_matrix(self, term: Term) -> Term:
        """Jacobi's formula, and d(A^-1) = -A^-1 dA A^-1, on entries listed by row."""
        source = term if term.op == "det" else term.args[0]
        if not isinstance(source.value, int):
            raise Unsupported("the derivative of a determinant of symbolic size")
        size = source.value
        inverse = Term("inverse", source.args, size) if term.op == "det" else source
        changes = [(divmod(k, size), self.of(a)) for k, a in enumerate(source.args)]
        changes = [(where, slope) for where, slope in changes if slope != ZERO]

        def entry(row: int, column: int) -> Term:
            return Term("entry", (inverse,), (row, column))

        if term.op == "det":
            return mul((term, add(mul((entry(j, i), slope)) for (i, j), slope in changes)))
        row, column = term.value
        return neg(add(mul((entry(row, i), s, entry(j, column))) for (i, j), s in changes))


def _raise_order(call: Term, position: int) -> Term:
    name, orders = call.value
    raised = tuple(order + (k == position) for k, order in enumerate(orders))
    return Term("call", call.args, (name, raised))
