"""Sums whose upper bound grows, by the Euler-Maclaurin formula."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from math import factorial
from typing import TYPE_CHECKING, NamedTuple

from ...terms import INFINITY, ONE, PI, Term, apply, num, rewrite, substitute
from .coefficients import NIL, UNIT, Coefficient, NoExpansion, function
from .formulas import bernoulli
from .series import CONSTANT, LOGARITHMS, Algebra, Scale, Series, level

if TYPE_CHECKING:
    from .expand import Expander

_MAX_PIECES = 64
_FIRST_TERMS = 12


class _Power(NamedTuple):
    """c * k^a * (log k)^b."""

    c: Coefficient
    a: Coefficient
    b: int | Fraction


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
    terms = expand.with_moving({k: Series.of(UNIT, level(0))})(kernel)
    start = expand(low - 1)
    if algebra.grows(start):
        lower = -_growing_part(algebra, terms, start)
    else:
        lower = _constant(expand, kernel, k, expand(low), terms)
    if high != INFINITY:
        return algebra.add(lower, _growing_part(algebra, terms, expand(high)))
    if not _converges(algebra, terms):
        raise NoExpansion("a series that may diverge")
    return lower


def _converges(algebra: Algebra, terms: Series) -> bool:
    return terms.size is None or algebra.compare(terms.size, level(0, Fraction(-101, 100))) < 0


def _constant(expand: Expander, kernel: Term, k: str, low: Series, terms: Series) -> Series:
    """What the sum from `low` adds to its growing part."""
    algebra, evaluate = expand.algebra, expand.motion.constant
    large, first, small = algebra.split(low)
    if large.terms or small.size is not None or first.fraction is None:
        raise NoExpansion("a sum whose lower bound is not a number")
    start = int(first.fraction)

    def term(at: int) -> Coefficient:
        return evaluate(substitute(kernel, {k: num(at)}))

    # If one of the first terms is undefined, so is the sum, and the evaluation says so.
    for at in range(start, start + _FIRST_TERMS):
        term(at)
    known = _known_constant(expand, kernel, k)
    if known is not None and abs(start) <= _FIRST_TERMS:
        extra = sum((term(at) for at in range(start, 1)), NIL)
        return Series.of(known + extra - sum((term(at) for at in range(1, start)), NIL))
    if _converges(algebra, terms):
        try:
            return Series.of(evaluate(apply("sum", kernel, Term("sym", (), k), start, INFINITY)))
        except NoExpansion:
            pass
    return Series((), CONSTANT)


def _known_constant(expand: Expander, kernel: Term, k: str) -> Coefficient | None:
    """The constant for a sum from 1 of log k, or of a power of k."""
    evaluate = expand.motion.constant
    if kernel.op == "log" and _exponent(kernel.args[0], k) == ONE:
        return evaluate(apply("log", 2 * PI) / 2)
    exponent = _exponent(kernel, k)
    if exponent is None:
        return None
    a = evaluate(exponent)
    if expand.ledger.is_zero(a + 1):
        return evaluate(Term("const", (), "euler"))
    if a.fraction is not None and a.fraction.denominator == 1:
        n = int(a.fraction)
        if n >= 0:
            return Coefficient.rational((-1) ** n * bernoulli(n + 1) / (n + 1))
        if n % 2 == 0:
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


def _growing_part(algebra: Algebra, terms: Series, end: Series) -> Series:
    """The sum of `terms` up to `end`, less its constant."""
    if not algebra.grows(end) or algebra.sign(end) < 0:
        raise NoExpansion("a sum whose bound does not tend to infinity")

    def value(power: _Power) -> Series:
        result = algebra.mul(Series.of(power.c), algebra.power(end, power.a))
        logarithms = (
            algebra.power(algebra.log(end), Coefficient.rational(power.b)) if power.b else None
        )
        return algebra.mul(result, logarithms) if logarithms else result

    def bound(powers: list[_Power]) -> Series:
        return Series((), algebra.largest(value(p._replace(c=UNIT)).size for p in powers))

    def integral(power: _Power) -> Iterator[Series]:
        c, a, b = power
        if algebra.ledger.is_zero(a + 1):
            yield (
                value(_Power(c / (b + 1), NIL, b + 1))
                if b != -1
                else algebra.mul(Series.of(c), algebra.log(algebra.log(end)))
            )
            return
        for _ in range(algebra.length):
            yield value(_Power(c / (a + 1), a + 1, b))
            if b == 0:
                return
            c, b = -c * b / (a + 1), b - 1
        yield bound([_Power(c, a + 1, b)])

    parts: list[Series] = []
    for scale, c in terms.terms:
        power = _as_power(scale, c)
        parts += [*integral(power), value(power._replace(c=c / 2))]
        slopes = _derivative([power])
        for order in range(2, algebra.length + 1, 2):
            weight = bernoulli(order) / factorial(order)
            parts += [value(p._replace(c=p.c * weight)) for p in slopes]
            slopes = _derivative(_derivative(slopes))
        parts.append(bound(slopes))
    if terms.error is not None:
        parts.append(Series((), next(integral(_as_power(terms.error, UNIT))).size))
    return algebra.add(*parts)


def _as_power(scale: Scale, c: Coefficient) -> _Power:
    if any(scale.powers[2:]) or any(s != LOGARITHMS[0] for s, _ in scale.exponent):
        raise NoExpansion("a sum whose terms are not powers and logarithms")
    a = sum((d for _, d in scale.exponent), Coefficient.rational(scale.powers[0]))
    return _Power(c, a, scale.powers[1])


def _derivative(powers: list[_Power]) -> list[_Power]:
    """The powers share their a, so that those with the same b can be merged."""
    merged: dict[int | Fraction, _Power] = {}
    for c, a, b in powers:
        for factor, logarithms in ((a, b), (Coefficient.rational(b), b - 1)):
            earlier = merged[logarithms].c if logarithms in merged else NIL
            merged[logarithms] = _Power(earlier + c * factor, a - 1, logarithms)
    return [power for power in merged.values() if not power.c.is_exactly(0)]
