"""Sums and integrals whose bounds move."""

from __future__ import annotations

from math import factorial
from typing import TYPE_CHECKING

from ...core import INFINITY, ONE, PI, Term, apply, num, rewrite, substitute, sym
from ...kernel.expansions import bernoulli
from .coefficients import NIL, UNIT, Coefficient, NoExpansion, function, infinity_sign
from .primitives import composed, primitive, slope, step
from .series import CONSTANT, GROWING, Algebra, Series

if TYPE_CHECKING:
    from .expand import Expander

_MAX_PIECES = 64
_FIRST_TERMS = 12


def expand_sum(expand: Expander, body: Term, index: Term, low: Term, high: Term) -> Series:
    if index.value in expand.moving:
        raise NoExpansion("a sum whose index is also the moving variable")
    algebra = expand.algebra
    if high != INFINITY and not (
        algebra.grows(expand(high - low)) and expand.holds(apply("gt", high, low))
    ):
        raise NoExpansion("a sum whose number of terms does not grow")
    parts = []
    for factor, kernel in _pieces(body, index.value):
        shifted = _without_shift(kernel, index, low, high, frozenset(expand.moving))
        parts.append(algebra.mul(expand(factor), _sum(expand, *shifted, index.value)))
    return algebra.add(*parts)


def _pieces(body: Term, k: str) -> list[tuple[Term, Term]]:
    """The body as a sum of products, each of a factor without k and a kernel."""
    op, args = body.op, body.args
    if k not in body.free:
        return [(body, ONE)]
    if op == "add":
        return [piece for part in args for piece in _pieces(part, k)]
    if op == "neg":
        return [(-factor, kernel) for factor, kernel in _pieces(args[0], k)]
    if op == "pow" and args[1].op == "num" and args[1].value in (2, 3, 4):
        return _pieces(apply("mul", *[args[0]] * int(args[1].value)), k)
    if op == "div":
        below = _pieces(args[1], k)
        scale, rest = below[0] if len(below) == 1 else (ONE, args[1])
        return [(f / scale, g if rest == ONE else g / rest) for f, g in _pieces(args[0], k)]
    if op == "mul":
        pieces = [(ONE, ONE)]
        for part in args:
            pieces = [
                (f * p, q if g == ONE else g * q) for f, g in pieces for p, q in _pieces(part, k)
            ]
            if len(pieces) > _MAX_PIECES:
                raise NoExpansion("a sum with too many kinds of terms")
        return pieces
    return [(ONE, body)]


def _without_shift(
    kernel: Term, index: Term, low: Term, high: Term, moving: frozenset[str]
) -> tuple[Term, Term, Term]:
    """Move the c of f(c + k) or f(c - k) into the bounds. It must be an integer."""
    for node in kernel.walk():
        mine = [a for a in node.args if index.value in a.free]
        if (
            node.op == "add"
            and mine in ([index], [-index])
            and _is_integer_shift(node, index, low, high)
        ):
            shifted = _replaced(kernel, node, index)
            if shifted is not None and shifted.free.isdisjoint(moving):
                ends = [substitute(node, {index.value: end}) for end in (low, high)]
                return (shifted, *ends) if mine == [index] else (shifted, *reversed(ends))  # type: ignore[return-value]
    if not kernel.free.isdisjoint(moving):
        raise NoExpansion("a sum whose terms depend on the moving variable")
    return kernel, low, high


def _is_integer_shift(node: Term, index: Term, low: Term, high: Term) -> bool:
    integers = {t for t in (index, low, high) if t.op == "sym"}
    return high != INFINITY and all(
        part.op in ("add", "neg", "mul")
        or part in integers
        or (part.op == "num" and part.value.denominator == 1)
        for part in node.walk()
    )


def _replaced(kernel: Term, node: Term, index: Term) -> Term | None:
    """The kernel with `index` for `node`, if the index stands nowhere else."""
    if index.value in rewrite(kernel, lambda part: ONE if part == node else part).free:
        return None
    return rewrite(kernel, lambda part: index if part == node else part)


def _sum(expand: Expander, kernel: Term, low: Term, high: Term, k: str) -> Series:
    algebra = expand.algebra
    partial = primitive(algebra, expand.on_its_own(algebra, kernel, k, GROWING), step)
    start = expand(low - 1)
    if algebra.grows(start):
        lower = -_at_infinite_end(expand, partial, low - 1)
    else:
        lower = _constant(expand, kernel, k, start)
    return algebra.add(lower, _at_infinite_end(expand, partial, high))


def _at_infinite_end(expand: Expander, partial: Series, end: Term) -> Series:
    algebra = expand.algebra
    if end == INFINITY:
        if not _vanishes(algebra, partial):
            raise NoExpansion("a series or integral that may diverge")
        return Series()
    if not algebra.grows(expand(end)) or algebra.sign(expand(end)) < 0:
        raise NoExpansion("a bound that does not tend to plus infinity")
    return composed(algebra, partial, expand(end))


def _vanishes(algebra: Algebra, series: Series) -> bool:
    return series.size is None or algebra.compare(series.size, CONSTANT) < 0


def _constant(expand: Expander, kernel: Term, k: str, before: Series) -> Series:
    """What the sum of the terms after `before` adds to the series of its partial sums."""
    algebra, evaluate = expand.algebra, expand.motion.constant
    large, last, small = algebra.split(before)
    if large.terms or small.size is not None or last.fraction is None:
        raise NoExpansion("a sum whose lower bound is not a number")
    start = int(last.fraction) + 1

    def term(at: int) -> Coefficient:
        return evaluate(substitute(kernel, {k: num(at)}))

    # If one of the first terms is undefined, so is the sum, and the evaluation says so.
    for at in range(start, start + _FIRST_TERMS):
        term(at)
    known = _known_constant(expand, kernel, k)
    if known is None or abs(start) > _FIRST_TERMS:
        return Series((), CONSTANT)
    extra = sum((term(at) for at in range(start, 1)), NIL)
    return Series.of(known + extra - sum((term(at) for at in range(1, start)), NIL))


def _known_constant(expand: Expander, kernel: Term, k: str) -> Coefficient | None:
    """The constant for a sum from 1 of log k, of r^k, or of a power of k."""
    evaluate = expand.motion.constant
    if kernel == apply("log", sym(k)):
        return evaluate(apply("log", 2 * PI) / 2)
    if kernel.op == "pow" and kernel.args[1] == sym(k) and k not in kernel.args[0].free:
        ratio = evaluate(kernel.args[0])
        return NIL if expand.ledger.is_zero(ratio - 1) else ratio / (UNIT - ratio)
    exponent = _exponent(kernel, k)
    if exponent is None:
        return None
    a = evaluate(exponent)
    if expand.ledger.is_zero(a + 1):
        return evaluate(Term("const", (), "euler"))
    if a.fraction is None or a.fraction.denominator > 1:
        # For a whole power the value of zeta is cancelled by a constant in the series.
        if expand.ledger.sign(a) >= 0 and expand.ledger.is_zero(function("floor", a) - a):
            return NIL
    elif (n := int(a.fraction)) >= 0:
        return NIL
    elif n % 2 == 0:
        return evaluate(abs(bernoulli(-n)) / (2 * factorial(-n)) * (2 * PI) ** -n)
    return function("zeta", -a)


def _exponent(kernel: Term, k: str) -> Term | None:
    """The a for which the kernel is k^a, for every positive k."""
    if kernel.op == "sym" and kernel.value == k:
        return ONE
    if kernel == ONE:
        return num(0)
    if kernel.op == "pow":
        inner = _exponent(kernel.args[0], k)
        return None if inner is None or k in kernel.args[1].free else inner * kernel.args[1]
    inner_all = [_exponent(part, k) for part in kernel.args]
    parts = [part for part in inner_all if part is not None]
    if len(parts) < len(inner_all):
        return None
    if kernel.op == "mul":
        return apply("add", *parts)
    if kernel.op == "div":
        return parts[0] - parts[1]
    return parts[0] / 2 if kernel.op == "sqrt" else None


def expand_integral(expand: Expander, body: Term, variable: Term, low: Term, high: Term) -> Series:
    """By the fundamental theorem of calculus, with the factors that move taken out."""
    algebra, name = expand.algebra, variable.value
    if (body.free - {name}).isdisjoint(expand.moving):
        return _integral(expand, body, name, low, high)
    parts = []
    for factor, kernel in _pieces(body, name):
        if not (kernel.free - {name}).isdisjoint(expand.moving):
            raise NoExpansion("an integrand that depends on the moving variable")
        parts.append(algebra.mul(expand(factor), _integral(expand, kernel, name, low, high)))
    return algebra.add(*parts)


def _integral(expand: Expander, body: Term, name: str, low: Term, high: Term) -> Series:
    algebra, centres, parts = expand.algebra, [], []
    for orientation, end in ((-1, low), (1, high)):
        way = infinity_sign(end) or (algebra.grows(expand(end)) and algebra.sign(expand(end)))
        if way:
            outwards = body if way > 0 else substitute(body, {name: -sym(name)})
            partial = primitive(algebra, expand.on_its_own(algebra, outwards, name, GROWING), slope)
            part = _at_infinite_end(expand, partial, INFINITY if infinity_sign(end) else way * end)
            centre = INFINITY if way > 0 else -INFINITY
        else:
            _, value, small = algebra.split(expand(end))
            way, centre, part = algebra.sign(small), value.term, Series()
            if way:
                slopes = expand.taylor(body, name, value, way)
                if not slopes:
                    raise NoExpansion("an integrand that is not smooth at an end")
                taylor = [NIL, *(c / (k + 1) for k, c in enumerate(slopes))]
                part = algebra.compose(taylor, small if way > 0 else -small)
        parts.append(part if orientation * way > 0 else -part)
        centres.append(centre)
    if centres[0] != centres[1]:
        parts.append(_between(expand, apply("integral", body, sym(name), *centres)))
    return algebra.add(*parts)


def _between(expand: Expander, integral: Term) -> Series:
    """The constant of an integral: known for finite ends, and else only bounded."""
    body, variable, *ends = integral.args
    if not any(map(infinity_sign, ends)):
        return Series.of(expand.motion.constant(integral))
    # Unless the integrand is seen to be regular on the way out, the integral may not exist at all.
    for way, end in ((infinity_sign(b), a) for a, b in (ends, ends[::-1]) if infinity_sign(b)):
        start = num(0) if infinity_sign(end) else end
        expand.motion.constant(apply("integral", body, variable, start, start + way * _FIRST_TERMS))
    return Series((), CONSTANT)
