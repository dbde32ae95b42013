"""The named laws: their moments, and their weights or densities."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from math import comb, factorial

from ..core import INFINITY, ONE, PI, ZERO, Term, apply, num
from .build import add, div, mul, neg, power, sub

Moment = Callable[..., Term]
Substituted = Callable[[Term], Term]


@dataclass(frozen=True, slots=True)
class Law:
    support: Callable[..., list[Term]]
    """(x, *parameters) to conditions under which X can take the value x."""
    moment: Moment
    """(k, *parameters) to E[X^k]."""
    average: Callable[..., Term]
    """(f, dummy symbol, *parameters) to E[f(X)], as a sum or an integral."""
    tilt: Callable[..., tuple[Term, tuple[Term, ...]]] | None = None
    """(a, *parameters) to E[e^{aX}], and the parameters of the law reweighted by e^{aX}."""
    part: Callable[..., Term] | None = None
    """(k, t, above, *parameters) to the part of E[X^k] from X > t, or else from X < t."""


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


def _anywhere(*_: Term) -> list[Term]:
    return []


def _positive(x: Term, *_: Term) -> list[Term]:
    return [apply("gt", x, ZERO)]


def _between(x: Term, low: Term, high: Term) -> list[Term]:
    return [apply("gt", x, low), apply("lt", x, high)]


def _one_of(x: Term, *values: int) -> Term:
    return apply("or", *(apply("eq", x, value) for value in values))


def _count(x: Term, least: int) -> list[Term]:
    return [apply("is_integer", x), apply("ge", x, least)]


_HALF = num(Fraction(1, 2))
NAMED_LAWS: dict[str, Law] = {
    "normal": Law(
        _anywhere,
        _symmetric(
            lambda j, v: mul((num(factorial(j) // factorial(j // 2)), power(v / 2, num(j // 2))))
        ),
        _normal,
        lambda a, mean, v: (_exp(a * mean + a * a * v / 2), (mean + a * v, v)),
        _normal_part,
    ),
    "laplace": Law(
        _anywhere,
        _symmetric(lambda j, scale: mul((num(factorial(j)), power(scale, num(j))))),
        lambda f, x, m, b: _integral(f(m + b * x) + f(m - b * x), _exp(-x) / 2, x, ZERO, INFINITY),
    ),
    "lognormal": Law(
        _positive,
        lambda k, mean, variance: _exp(k * mean + Fraction(k * k, 2) * variance),
        lambda f, z, mean, variance: _normal(lambda y: f(_exp(y)), z, mean, variance),
    ),
    "uniform": Law(
        _between,
        lambda k, a, b: (b ** (k + 1) - a ** (k + 1)) / ((k + 1) * (b - a)),
        lambda f, x, a, b: _integral(f(x), 1 / (b - a), x, a, b),
        part=_uniform_part,
    ),
    "gamma": Law(_positive, _gamma_moment, _gamma, _gamma_tilt, _gamma_part),
    "exponential": Law(
        _positive,
        lambda k, rate: _gamma_moment(k, ONE, rate),
        lambda f, x, rate: _gamma(f, x, ONE, rate),
        lambda a, rate: (_gamma_tilt(a, ONE, rate)[0], (rate - a,)),
        lambda k, t, above, rate: _gamma_part(k, t, above, ONE, rate),
    ),
    "chi2": Law(
        _positive,
        lambda k, n: _gamma_moment(k, n / 2, _HALF),
        lambda f, x, n: _gamma(f, x, n / 2, _HALF),
        part=lambda k, t, above, n: _gamma_part(k, t, above, n / 2, _HALF),
    ),
    "beta": Law(
        lambda x, a, b: _between(x, ZERO, ONE),
        lambda k, a, b: div(_rising(a, k), _rising(a + b, k)),
        _beta,
    ),
    "bernoulli": Law(
        lambda x, p: [_one_of(x, 0, 1), *_between(p, ZERO, ONE)], lambda k, p: p, _coin
    ),
    "rademacher": Law(
        lambda x: [_one_of(x, -1, 1)],
        lambda k: ZERO if k % 2 else ONE,
        lambda f, _: mul((_HALF, add((f(ONE), f(neg(ONE)))))),
    ),
    "binomial": Law(
        lambda x, n, p: [*_count(x, 0), apply("le", x, n), *_between(p, ZERO, ONE)],
        _from_factorial_moments(lambda j, n, p: _rising(n - (j - 1), j) * p**j),
        _binomial,
    ),
    "poisson": Law(
        lambda x, rate: _count(x, 0),
        _from_factorial_moments(lambda j, rate: rate**j),
        _poisson,
        lambda a, rate: (_exp(rate * (_exp(a) - 1)), (rate * _exp(a),)),
    ),
    "geometric": Law(
        lambda x, p: [*_count(x, 1), apply("lt", p, ONE)],
        _from_factorial_moments(lambda j, p: factorial(j) * (1 - p) ** (j - 1) / p**j),
        lambda f, k, p: apply("sum", f(k) * p * (1 - p) ** (k - 1), k, ONE, INFINITY),
    ),
}
