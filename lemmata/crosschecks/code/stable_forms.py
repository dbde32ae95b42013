"""Rewrites a real formula into one that NumPy can evaluate with a smaller error."""

from __future__ import annotations

from collections.abc import Callable

from ...core import ONE, Term, apply
from ...kernel import build

_COMPOSED: dict[str, Callable[..., Term]] = {
    "cot": lambda x: 1 / apply("tan", x),
    "sec": lambda x: 1 / apply("cos", x),
    "csc": lambda x: 1 / apply("sin", x),
    "coth": lambda x: 1 / apply("tanh", x),
    "sech": lambda x: 1 / apply("cosh", x),
    "csch": lambda x: 1 / apply("sinh", x),
    "acot": lambda x: apply("atan", 1 / x),
    "acoth": lambda x: apply("atanh", 1 / x),
    "gamma_lower": lambda s, x: apply("gammainc", s, x) * apply("gamma", s),
    "gamma_upper": lambda s, x: apply("gammaincc", s, x) * apply("gamma", s),
    "factorial": lambda x: apply("gamma", x + 1),
}


def stabler(term: Term) -> Term:
    """The same function, in a form whose error bound sends fewer points to Arb."""
    op, args = term.op, term.args
    if op in _COMPOSED:
        return _COMPOSED[op](*args)
    if op == "root" and args[1].value == 3:
        return apply("cbrt", args[0])
    if op == "pow" and args[1].op == "num" and args[1].value.denominator == 3:
        return apply("cbrt", args[0]) ** int(args[1].value.numerator)
    if op == "root":
        return args[0] ** (1 / args[1])
    if op == "log":
        return _stabler_logarithm(args[0])
    if op == "div" and (small := _beside_one(args[1])) and small.op == "exp" and not args[0].free:
        return build.mul([args[0], apply("exp", -_stabler_logarithm(args[1]))])
    if op == "add" and len(args) == 2 and args[1].op == "num":
        if args[0].op == "exp" and args[1].value == -1:
            return apply("expm1", *args[0].args)
        if args[0].op == "neg" and args[0].args[0].op == "exp" and args[1] == ONE:
            return -apply("expm1", *args[0].args[0].args)
    return term


def _stabler_logarithm(term: Term) -> Term:
    if term.op == "gamma":
        return apply("guard", apply("gammaln", *term.args), apply("ge", term, 0))
    if term.op == "div" and term.args[0] == ONE:
        return -_stabler_logarithm(term.args[1])
    if (small := _beside_one(term)) and small.op == "exp":
        (x,) = small.args
        return apply("max", x, 0) + apply("log1p", apply("exp", -apply("abs", x)))
    if small:
        return apply("log1p", small)
    if split := _exponent_and_factor(term):
        return split[0] if split[1] == ONE else split[0] + apply("log", split[1])
    return apply("log", term)


def _beside_one(term: Term) -> Term | None:
    """The a of a term that is a + 1."""
    return term.args[0] if term.op == "add" and term.args[1:] == (ONE,) else None


def _exponent_and_factor(term: Term) -> tuple[Term, Term] | None:
    """The a and b of a term that is exp(a) * b."""
    if term.op == "exp":
        return term.args[0], ONE
    for k, part in enumerate({"mul": term.args, "div": term.args[:1]}.get(term.op, ())):
        if split := _exponent_and_factor(part):
            return split[0], term.with_args((*term.args[:k], split[1], *term.args[k + 1 :]))
    return None
