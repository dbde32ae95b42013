"""The named laws: their moments, and their weights or densities."""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction
from math import comb, factorial
from typing import TYPE_CHECKING

from ..core import INFINITY, ONE, PI, ZERO, Term, apply, num
from ..core.entries import (
    Law,
)
from ..kernel.build import add, div, mul, neg, power, sub

if TYPE_CHECKING:
    pass

Moment = Callable[..., Term]
Substituted = Callable[[Term], Term]


def _rising(x: Term, k: int) -> Term:
    return mul(add((x, num(j))) for j in range(k))


def _from_factorial_moments(falling: Moment) -> Moment:
    """E[X^k] from E[X (X-1) ... (X-j+1)], with Stirling numbers of the second kind."""

    def stirling(k: int, j: int) -> int:
        return sum((-1) ** i * comb(j, i) * (j - i) ** k for i in range(j + 1)) // factorial(j)

    return lambda k, *p: add(mul((num(stirling(k, j)), falling(j, *p))) for j in range(1, k + 1))


def _symmetric(even_moment: Callable[[int, Term], Term]) -> Moment:
    """Moments of a law that is symmetric about its first parameter."""
    return lambda k, mean, spread: add(
        mul((num(comb(k, j)), power(mean, num(k - j)), even_moment(j, spread)))
        for j in range(0, k + 1, 2)
    )


def _exp(x: Term) -> Term:
    return apply("exp", x)


def _integral(value: Term, density: Term, x: Term, low: Term, high: Term) -> Term:
    return apply("integral", mul((value, density)), x, low, high)


def _normal(f: Substituted, z: Term, mean: Term, variance: Term) -> Term:
    density = _exp(z * z * Fraction(-1, 2)) / apply("sqrt", 2 * PI)
    return _integral(f(mean + apply("sqrt", variance) * z), density, z, -INFINITY, INFINITY)


def _normal_part(k: int, t: Term, above: bool, mean: Term, variance: Term) -> Term:
    """Integration by parts gives each from the two before it."""
    z = (mean - t if above else t - mean) / apply("sqrt", variance)
    edge = apply("sqrt", variance / (2 * PI)) * _exp(z * z * Fraction(-1, 2))
    parts = [ZERO, apply("normal_cdf", z)]
    for j in range(k):
        at_end = mul((num(1 if above else -1), power(t, num(j)), edge))
        parts.append(add((mean * parts[-1], mul((num(j), variance, parts[-2])), at_end)))
    return parts[-1]


def _gamma_part(k: int, t: Term, above: bool, shape: Term, rate: Term) -> Term:
    end = rate * apply("max", t, ZERO)
    area = apply("gamma_upper" if above else "gamma_lower", add((shape, num(k))), end)
    return area / (apply("gamma", shape) * power(rate, num(k)))


def _uniform_part(k: int, t: Term, above: bool, a: Term, b: Term) -> Term:
    cut = apply("max", a, apply("min", t, b))
    low, high = (cut, b) if above else (a, cut)
    return (high ** (k + 1) - low ** (k + 1)) / ((k + 1) * (b - a))


def _gamma(f: Substituted, x: Term, shape: Term, rate: Term) -> Term:
    density = power(x, sub(shape, ONE)) * _exp(-x) / apply("gamma", shape)
    return _integral(f(div(x, rate)), density, x, ZERO, INFINITY)


def _gamma_moment(k: int, shape: Term, rate: Term) -> Term:
    return div(_rising(shape, k), power(rate, num(k)))


def _gamma_tilt(a: Term, shape: Term, rate: Term) -> tuple[Term, tuple[Term, ...]]:
    converges = apply("lt", apply("re", a), rate)
    return apply("guard", (rate / (rate - a)) ** shape, converges), (shape, rate - a)


def _beta(f: Substituted, x: Term, a: Term, b: Term) -> Term:
    return _integral(f(x), x ** (a - 1) * (1 - x) ** (b - 1) / apply("beta", a, b), x, ZERO, ONE)


def _binomial(f: Substituted, k: Term, n: Term, p: Term) -> Term:
    weight = apply("binomial", n, k) * p**k * (1 - p) ** (n - k)
    return apply("sum", f(k) * weight, k, ZERO, n)


def _poisson(f: Substituted, k: Term, rate: Term) -> Term:
    return apply("sum", f(k) * rate**k / apply("factorial", k), k, ZERO, INFINITY) * _exp(-rate)


def _coin(f: Substituted, _: Term, p: Term) -> Term:
    return add((mul((p, f(ONE))), mul((sub(ONE, p), f(ZERO)))))


def _positive(x: Term, *_: Term) -> list[Term]:
    return [apply("gt", x, ZERO)]


def _between(x: Term, low: Term, high: Term) -> list[Term]:
    return [apply("gt", x, low), apply("lt", x, high)]


def _one_of(x: Term, *values: int) -> Term:
    return apply("or", *(apply("eq", x, value) for value in values))


def _count(x: Term, least: int) -> list[Term]:
    return [apply("is_integer", x), apply("ge", x, least)]


_HALF = num(Fraction(1, 2))


def _above_zero(*parameters: Term) -> list[Term]:
    return [apply("gt", parameter, ZERO) for parameter in parameters]


def _chance(p: Term, relation: str = "ge") -> list[Term]:
    return [apply(relation, p, ZERO), apply("le", p, ONE)]


ENTRIES = [
    # It is also the law of a vector, with a mean vector and a covariance matrix.
    Law(
        "normal",
        "mean variance",
        r"\mathcal{N}",
        "n normal gaussian norm gauss",
        needs=lambda mean, variance: _above_zero(variance),
        scipy=lambda stats, mean, variance: stats.norm(mean, variance**0.5),
        example=("1/2", "9/4"),
        moment=_symmetric(
            lambda j, v: mul((num(factorial(j) // factorial(j // 2)), power(v / 2, num(j // 2))))
        ),
        average=_normal,
        tilt=lambda a, mean, v: (_exp(a * mean + a * a * v / 2), (mean + a * v, v)),
        part=_normal_part,
        place_and_scale=lambda mean, variance: (mean, apply("sqrt", variance)),
    ),
    Law(
        "uniform",
        "low high",
        r"\mathrm{Uniform}",
        "u unif uniform",
        needs=lambda a, b: [apply("gt", b, a)],
        scipy=lambda stats, a, b: stats.uniform(a, b - a),
        example=("-1", "5/2"),
        support=_between,
        moment=lambda k, a, b: (b ** (k + 1) - a ** (k + 1)) / ((k + 1) * (b - a)),
        average=lambda f, x, a, b: _integral(f(x), 1 / (b - a), x, a, b),
        part=_uniform_part,
        extent=lambda a, b: (a, b),
        place_and_scale=lambda a, b: ((a + b) / 2, b - a),
    ),
    Law(
        "exponential",
        "rate",
        r"\mathrm{Exp}",
        "exp exponential expo",
        needs=_above_zero,
        scipy=lambda stats, rate: stats.expon(scale=1 / rate),
        example=("5/2",),
        support=_positive,
        moment=lambda k, rate: _gamma_moment(k, ONE, rate),
        average=lambda f, x, rate: _gamma(f, x, ONE, rate),
        tilt=lambda a, rate: (_gamma_tilt(a, ONE, rate)[0], (rate - a,)),
        part=lambda k, t, above, rate: _gamma_part(k, t, above, ONE, rate),
        place_and_scale=lambda rate: (ZERO, 1 / rate),
        opposite=lambda x: -apply("log", 1 - _exp(-x)),
    ),
    Law(
        "gamma",
        "shape rate",
        r"\mathrm{Gamma}",
        "gamma gam ga",
        needs=_above_zero,
        scipy=lambda stats, shape, rate: stats.gamma(shape, scale=1 / rate),
        example=("7/2", "5/2"),
        support=_positive,
        moment=_gamma_moment,
        average=_gamma,
        tilt=_gamma_tilt,
        part=_gamma_part,
    ),
    Law(
        "beta",
        "a b",
        r"\mathrm{Beta}",
        "beta bet be",
        needs=_above_zero,
        scipy=lambda stats, a, b: stats.beta(a, b),
        example=("7/2", "5/2"),
        support=lambda x, a, b: _between(x, ZERO, ONE),
        moment=lambda k, a, b: div(_rising(a, k), _rising(a + b, k)),
        average=_beta,
        extent=lambda a, b: (ZERO, ONE),
    ),
    Law(
        "chi2",
        "degrees",
        r"\chi^2",
        "chi",
        needs=_above_zero,
        scipy=lambda stats, n: stats.chi2(n),
        example=("5",),
        support=_positive,
        moment=lambda k, n: _gamma_moment(k, n / 2, _HALF),
        average=lambda f, x, n: _gamma(f, x, n / 2, _HALF),
        part=lambda k, t, above, n: _gamma_part(k, t, above, n / 2, _HALF),
    ),
    Law(
        "laplace",
        "mean scale",
        r"\mathrm{Laplace}",
        "laplace lap",
        needs=lambda mean, scale: _above_zero(scale),
        scipy=lambda stats, mean, scale: stats.laplace(mean, scale),
        example=("1/2", "3/4"),
        moment=_symmetric(lambda j, scale: mul((num(factorial(j)), power(scale, num(j))))),
        average=lambda f, x, m, b: _integral(
            f(m + b * x) + f(m - b * x), _exp(-x) / 2, x, ZERO, INFINITY
        ),
        place_and_scale=lambda mean, scale: (mean, scale),
    ),
    Law(
        "lognormal",
        "mean variance",
        r"\mathrm{LogNormal}",
        "lognormal logn ln",
        needs=lambda mean, variance: _above_zero(variance),
        scipy=lambda stats, mean, variance: stats.lognorm(variance**0.5, scale=math.exp(mean)),
        example=("1/2", "1/16"),
        support=_positive,
        moment=lambda k, mean, variance: _exp(k * mean + Fraction(k * k, 2) * variance),
        average=lambda f, z, mean, variance: _normal(lambda y: f(_exp(y)), z, mean, variance),
    ),
    Law(
        "bernoulli",
        "p",
        r"\mathrm{Bernoulli}",
        "bernoulli bern ber",
        needs=_chance,
        scipy=lambda stats, p: stats.bernoulli(p),
        example=("3/10",),
        support=lambda x, p: [_one_of(x, 0, 1), *_between(p, ZERO, ONE)],
        moment=lambda k, p: p,
        average=_coin,
        extent=lambda p: (ZERO, ONE),
    ),
    Law(
        "rademacher",
        "",
        r"\mathrm{Rademacher}",
        "rademacher rad",
        needs=list,
        scipy=lambda stats: stats.rv_discrete(values=([-1, 1], [0.5, 0.5])),
        example=(),
        support=lambda x: [_one_of(x, -1, 1)],
        moment=lambda k: ZERO if k % 2 else ONE,
        average=lambda f, _: mul((_HALF, add((f(ONE), f(neg(ONE)))))),
        extent=lambda: (neg(ONE), ONE),
        place_and_scale=lambda: (ZERO, ONE),
    ),
    Law(
        "binomial",
        "n p",
        r"\mathrm{Binomial}",
        "binomial bin binom b",
        needs=lambda n, p: _chance(p),
        scipy=lambda stats, n, p: stats.binom(int(n), p),
        example=("7", "3/10"),
        support=lambda x, n, p: [*_count(x, 0), apply("le", x, n), *_between(p, ZERO, ONE)],
        moment=_from_factorial_moments(lambda j, n, p: _rising(n - (j - 1), j) * p**j),
        average=_binomial,
        extent=lambda n, p: (ZERO, n),
    ),
    Law(
        "poisson",
        "rate",
        r"\mathrm{Poisson}",
        "poisson pois poi po poiss",
        needs=_above_zero,
        scipy=lambda stats, rate: stats.poisson(rate),
        example=("5/2",),
        support=lambda x, rate: _count(x, 0),
        moment=_from_factorial_moments(lambda j, rate: rate**j),
        average=_poisson,
        tilt=lambda a, rate: (_exp(rate * (_exp(a) - 1)), (rate * _exp(a),)),
        extent=lambda rate: (ZERO, INFINITY),
    ),
    # It counts the trials up to and including the first success.
    Law(
        "geometric",
        "p",
        r"\mathrm{Geometric}",
        "geometric geom geo",
        needs=lambda p: _chance(p, "gt"),
        scipy=lambda stats, p: stats.geom(p),
        example=("3/10",),
        support=lambda x, p: [*_count(x, 1), apply("lt", p, ONE)],
        moment=_from_factorial_moments(lambda j, p: factorial(j) * (1 - p) ** (j - 1) / p**j),
        average=lambda f, k, p: apply("sum", f(k) * p * (1 - p) ** (k - 1), k, ONE, INFINITY),
    ),
]
