"""Each series is within a moderate multiple of its own remainder from mpmath's value."""

from random import Random

import mpmath
import pytest
import sympy
from flint import ctx

from lemmata.core import FUNCTIONS, INFINITY, ONE, Term, apply, num, sym
from lemmata.elaborate.python.sympy_export import to_sympy
from lemmata.kernel.evaluate import Program
from lemmata.kernel.numbers import NoValue, ball
from lemmata.provers.asymptotics.coefficients import (
    PRECISION,
    Coefficient,
    Ledger,
    NoExpansion,
    OutsideDomain,
)
from lemmata.provers.asymptotics.expand import Expander, Motion
from lemmata.provers.asymptotics.series import GROWING, Algebra

w, k = sym("w"), sym("k")
PIECEWISE = {"re", "im", "arg", "conj", "gcd", "atan2", "floor", "ceil", "mod", "root"}
NAMES = sorted(FUNCTIONS.common.keys() - PIECEWISE)


def constant(term):
    return Coefficient(Program([term]).run({}, PRECISION)[0], term)


def expanded(term):
    motion = Motion(constant, False, None)
    with ctx.workprec(PRECISION):
        series = Expander(Algebra(5, Ledger(False)), motion, {"w": GROWING})(term)
    if motion.angles:
        raise NoExpansion
    return series


def size(scale, at):
    value, logarithm = mpmath.exp(total(scale.exponent, at)), mpmath.mpf(at)
    for power in scale.powers[:3]:
        value *= logarithm ** (mpmath.mpf(power.numerator) / power.denominator)
        logarithm = mpmath.log(logarithm)
    return value


def total(terms, at):
    with ctx.workprec(PRECISION):
        numbers = [mpmath.ldexp(*map(int, ball(c.value).mid().man_exp())) for _, c in terms]
    return sum(c * size(scale, at) for c, (scale, _) in zip(numbers, terms, strict=True))


def assert_close(series, value, at, slack):
    largest = max((abs(total([term], at)) for term in series.terms), default=0)
    allowed = slack * size(series.error, at) if series.error else 0
    assert abs(value - total(series.terms, at)) <= allowed + (1 + largest) * mpmath.mpf(10) ** -80


def check(term, at, slack):
    """False if the term has no series."""
    try:
        series = expanded(term)
    except (NoExpansion, OutsideDomain, NoValue):
        return False
    function = sympy.lambdify(to_sympy(w), to_sympy(term), "mpmath")
    with mpmath.workdps(150):
        assert_close(series, function(mpmath.mpf(at)), at, slack)
    return True


@pytest.mark.parametrize("name", NAMES)
def test_every_function(name):
    first = [num(2)] if FUNCTIONS[name].arity == 2 else []
    arguments = [w, -w, 1 / w, -1 / w, ONE / 3 + 1 / w, 1 - 1 / w, 3 + 1 / w, 1 / w - 2]
    assert sum([check(apply(name, *first, x), 10**12, 10**6) for x in arguments]) > 0


def random_term(random: Random, depth: int) -> Term:
    if depth == 0:
        return random.choice([w, 1 / w, 1 + 1 / w, apply("log", w), num(2), -1 / w])
    left, right = random_term(random, depth - 1), random_term(random, random.randrange(depth))
    function = random.choice(["log", "sqrt", "atan", "abs"])
    waves = apply(random.choice(["sin", "cos", "exp"]), left / w**2)
    return random.choice(
        [left + right, left - right, left * right, left / right, apply(function, left), waves]
    )


def test_random_compositions():
    random = Random(0)
    assert sum([check(random_term(random, 3), 10**12, 10**4) for _ in range(100)]) > 60


@pytest.mark.parametrize(
    "body",
    [
        1 / k,
        apply("log", k),
        k**3,
        k**-2,
        k**-3,
        apply("sqrt", k),
        (ONE / 2) ** k,
        3**k,
        1 / (k + w),
    ],
)
def test_partial_sums(body):
    series, function = (
        expanded(apply("sum", body, k, 2, w)),
        sympy.lambdify(sympy.symbols("k w", real=True), to_sympy(body), "mpmath"),
    )
    with mpmath.workdps(150):
        assert_close(series, sum(function(mpmath.mpf(j), 200) for j in range(2, 201)), 200, 10)


@pytest.mark.parametrize(
    ("body", "tail"),
    [
        (apply("exp", -(k**2)), lambda x: mpmath.erfc(x) * mpmath.sqrt(mpmath.pi) / 2),
        (1 / (1 + k**2), mpmath.acot),
        (apply("exp", -k) / k, mpmath.e1),
        (apply("log", k) / k**2, lambda x: (1 + mpmath.log(x)) / x),
    ],
)
def test_tails_of_integrals(body, tail):
    series = expanded(apply("integral", body, k, w, INFINITY))
    with mpmath.workdps(150):
        assert len(series.terms) > 1
        assert abs(total(series.terms, 10**4) / tail(mpmath.mpf(10**4)) - 1) < 1e-14
