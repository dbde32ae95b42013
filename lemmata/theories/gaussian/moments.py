"""Expectations under a normal law, and integrals of the exponential of a quadratic."""

from __future__ import annotations

from typing import Any

from ...core import ONE, PI, ZERO, Term, apply, num
from .forms import Affine, Forms, NoClosedForm
from .model import Law, Source


def expectation(f: Forms, law: Law, term: Term) -> Term:
    """Of a polynomial of degree two, the exponential of an affine form, or a log-density."""
    op, args = term.op, term.args
    random = [a for a in args if f.is_random(a)]
    if not f.is_random(term):
        return term
    if op == "log" and (parts := _logarithm(f, args[0])):
        return expectation(f, law, parts)
    if op == "exp" and not f.shape(term):
        form = f.affine(args[0])
        return apply("exp", f.plus(law.mean(form), law.covariance(form, form) / 2))
    is_linear = op in ("add", "neg", "trace", "transpose") or (op == "div" and random == [args[0]])
    if is_linear or (op in ("mul", "inner") and len(random) == 1):
        parts_ = tuple(expectation(f, law, a) for a in args)
        if ZERO in parts_ and op != "add":
            return ZERO
        return f.plus(*parts_) if op == "add" else Term(op, parts_)
    if not (found := f.pair(term)):
        return law.mean(f.affine(term))
    number, before, (a, *between, b), after = found
    shape, other = f.shape(a), f.shape(b)
    if shape and shape[0] == ONE:  # a^T M b
        left, right, middle = f.affine(f.column(a)), f.affine(b), f.times(*between)
        spread = f.of_matrix("trace", f.times(middle, law.covariance(right, left)))
        core = f.plus(f.times(f.flipped(law.mean(left)), middle, law.mean(right)), spread)
    elif between or (shape and other and other[0] != ONE):
        raise NoClosedForm("write this product as a^T M b or as a b^T")
    else:  # a b^T, where either may be a number
        a, b = (b, a) if other and other[1] == ONE else (a, b)
        left, right = f.affine(a), f.affine(f.column(b))
        outer = f.times(law.mean(left), f.flipped(law.mean(right)))
        core = f.plus(outer, law.covariance(left, right))
    return f.times(number, *before, core, *after)


def _exponent(f: Forms, term: Term) -> tuple[Term, Term]:
    """The a and b of a product b e^a."""
    op, args = term.op, term.args
    if op == "exp" and not f.shape(term):
        return args[0], ONE
    if op == "mul" and term.has("exp"):
        exponents, rests = zip(*(_exponent(f, a) for a in args), strict=True)
        return f.plus(*exponents), f.times(*rests)
    if op == "div" and term.has("exp"):
        (a, b), (c, d) = (_exponent(f, part) for part in args)
        return f.minus(a, c), b / d
    if op in ("pow", "sqrt") and args[0].has("exp") and not any(map(f.is_random, args[1:])):
        a, b = _exponent(f, args[0])
        return f.times(args[1] if args[1:] else num(1) / 2, a), Term(op, (b, *args[1:]))
    return ZERO, term


def _logarithm(f: Forms, term: Term) -> Term | None:
    exponent, rest = _exponent(f, term)
    return None if f.is_random(rest) else exponent + apply("log", rest)


def integral(shapes: Any, body: Term, x: Term) -> Term:
    """Over the whole space, by completing the square. Undefined where it diverges."""
    leaf: dict[Term, Affine] = {}
    f = Forms(shapes, leaf.get)
    size = f.size(x)
    leaf[x] = Affine(ZERO, {x: f.unit(size)})
    exponent, rest = _exponent(f, body)
    squares, slopes, constants = [], [], []
    for weight, a, middle, b in f.expanded(exponent):
        left, right = a.parts.get(x, ZERO), b.parts.get(x, ZERO)
        square = f.times(weight, f.flipped(left), middle, right)
        squares += [square, f.flipped(square)]
        slopes.append(f.times(weight, f.flipped(left), middle, b.constant))
        slopes.append(f.times(weight, f.flipped(right), f.flipped(middle), a.constant))
        constants.append(f.times(weight, f.flipped(a.constant), middle, b.constant))
    if f.plus(*squares) == ZERO:
        raise NoClosedForm("this is no Gaussian integral")
    precision, slope = -f.plus(*squares), f.plus(*slopes)
    covariance = f.inverse(precision)
    mean = f.times(covariance, slope)
    peak = f.plus(*constants, f.times(num(1) / 2, f.flipped(slope), mean))
    volume = apply("sqrt", (2 * PI) ** (size or ONE) / f.of_matrix("det", precision))
    leaf[x] = Affine(mean, {(Source((x,), (), (mean,), (covariance,)), 0): f.unit(size)})
    converges = apply("cases", apply("succ" if size else "gt", precision, ZERO), ONE)
    return f.times(converges, apply("exp", peak), volume, expectation(f, Law(f), rest))
