"""Student's t, F, Cauchy and Weibull, and the Dirichlet and multinomial laws of vectors."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction

from ..core import INFINITY, ONE, PI, ZERO, Term, apply, num
from ..core.entries import Law
from ..kernel.build import add, div, mul, power, sub

Substituted = Callable[[Term], Term]
Draw = Callable[..., Term]


def _above_zero(*parameters: Term) -> list[Term]:
    return [apply("gt", parameter, ZERO) for parameter in parameters]


def _only_if(value: Term, *order: Term) -> Term:
    """A moment that exists only where the first of `order` is below the second."""
    return apply("guard", value, apply("lt", *order))


def _both_ways(f: Substituted, x: Term, density: Term) -> Term:
    """The halves stay apart, so that a mean that does not exist cannot cancel to 0."""
    return add(apply("integral", f(side) * density, x, ZERO, INFINITY) for side in (x, -x))


def _student_moment(k: int, degrees: Term) -> Term:
    factors = (degrees * (2 * j - 1) / (degrees - 2 * j) for j in range(1, k // 2 + 1))
    return _only_if(ZERO if k % 2 else mul(factors), num(k), degrees)


def _student(f: Substituted, x: Term, degrees: Term) -> Term:
    scale = apply("sqrt", degrees) * apply("beta", Fraction(1, 2), degrees / 2)
    return _both_ways(f, x, (1 + x**2 / degrees) ** (-(degrees + 1) / 2) / scale)


def _ratio_moment(k: int, top: Term, bottom: Term) -> Term:
    factors = (bottom * (top + 2 * j) / (top * (bottom - 2 * j - 2)) for j in range(k))
    return _only_if(mul(factors), num(2 * k), bottom)


def _ratio(f: Substituted, x: Term, top: Term, bottom: Term) -> Term:
    weight = x ** (top / 2 - 1) * (1 + x) ** (-(top + bottom) / 2)
    density = weight / apply("beta", top / 2, bottom / 2)
    return apply("integral", f(bottom * x / top) * density, x, ZERO, INFINITY)


def _weibull(f: Substituted, x: Term, shape: Term, scale: Term) -> Term:
    return apply("integral", f(scale * x ** (1 / shape)) * apply("exp", -x), x, ZERO, INFINITY)


def _dirichlet(draw: Draw, weights: list[Term]) -> list[Term]:
    """Each entry takes a beta-distributed share of what the earlier ones leave."""
    entries: list[Term] = []
    for k, weight in enumerate(weights[:-1]):
        entries.append(mul((sub(ONE, add(entries)), draw("beta", weight, add(weights[k + 1 :])))))
    return [*entries, sub(ONE, add(entries))]


def _multinomial(draw: Draw, trials: Term, chances: list[Term]) -> list[Term]:
    """Each count is binomial among the trials that the earlier ones leave."""
    counts: list[Term] = []
    for k, chance in enumerate(chances[:-1]):
        counts.append(draw("binomial", sub(trials, add(counts)), div(chance, add(chances[k:]))))
    return [*counts, sub(trials, add(counts))]


ENTRIES = [
    Law(
        "student",
        "degrees",
        r"\mathrm{StudentT}",
        "t student studentt",
        needs=_above_zero,
        scipy=lambda stats, degrees: stats.t(degrees),
        example=("19/2",),
        moment=_student_moment,
        average=_student,
        has_all_moments=False,
    ),
    Law(
        "fisher",
        "numerator denominator",
        r"\mathrm{FisherF}",
        "f fisher fisherf",
        needs=_above_zero,
        scipy=lambda stats, top, bottom: stats.f(top, bottom),
        example=("5", "27/2"),
        support=lambda x, *_: _above_zero(x),
        moment=_ratio_moment,
        average=_ratio,
        has_all_moments=False,
    ),
    Law(
        "cauchy",
        "location scale",
        r"\mathrm{Cauchy}",
        "cauchy",
        needs=lambda location, scale: _above_zero(scale),
        scipy=lambda stats, location, scale: stats.cauchy(location, scale),
        example=("1/2", "3/4"),
        moment=lambda k, *_: ONE / ZERO,
        average=lambda f, x, location, scale: _both_ways(
            lambda y: f(location + scale * y), x, 1 / (PI * (1 + x**2))
        ),
        place_and_scale=lambda location, scale: (location, scale),
        has_all_moments=False,
    ),
    Law(
        "weibull",
        "shape scale",
        r"\mathrm{Weibull}",
        "weibull weib",
        needs=_above_zero,
        scipy=lambda stats, shape, scale: stats.weibull_min(shape, scale=scale),
        example=("5/2", "3/2"),
        support=lambda x, *_: _above_zero(x),
        moment=lambda k, shape, scale: power(scale, num(k)) * apply("gamma", 1 + k / shape),
        average=_weibull,
    ),
    Law(
        "dirichlet",
        "weights",
        r"\mathrm{Dirichlet}",
        "dirichlet dir",
        needs=_above_zero,
        scipy=lambda stats, weights: stats.dirichlet(weights),
        example=(["3/2", "2", "1/2"],),
        entries=_dirichlet,
    ),
    Law(
        "multinomial",
        "n chances",
        r"\mathrm{Multinomial}",
        "multinomial mult multi",
        needs=lambda n, p: [*_above_zero(p), apply("eq", apply("inner", p, Term("ones")), ONE)],
        scipy=lambda stats, n, p: stats.multinomial(int(n), p),
        example=("5", ["1/2", "3/10", "1/5"]),
        entries=_multinomial,
    ),
]
