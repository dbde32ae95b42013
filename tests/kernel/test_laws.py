"""Each named law's moments, density and tilt, against SciPy."""

from fractions import Fraction
from math import exp

import pytest
from scipy import stats

from lemmata.check.estimates import Estimates
from lemmata.kernel.averages import average
from lemmata.kernel.evaluate import Program
from lemmata.kernel.laws import NAMED_LAWS
from lemmata.terms import LAWS, apply, num, sym

CASES = {
    "normal": (("1/2", "9/4"), stats.norm(0.5, 1.5)),
    "uniform": (("-1", "5/2"), stats.uniform(-1, 3.5)),
    "exponential": (("5/2",), stats.expon(scale=0.4)),
    "gamma": (("7/2", "5/2"), stats.gamma(3.5, scale=0.4)),
    "beta": (("7/2", "5/2"), stats.beta(3.5, 2.5)),
    "chi2": (("5",), stats.chi2(5)),
    "laplace": (("1/2", "3/4"), stats.laplace(0.5, 0.75)),
    "lognormal": (("1/2", "1/16"), stats.lognorm(0.25, scale=exp(0.5))),
    "bernoulli": (("3/10",), stats.bernoulli(0.3)),
    "rademacher": ((), stats.rv_discrete(values=([-1, 1], [0.5, 0.5]))),
    "binomial": (("7", "3/10"), stats.binom(7, 0.3)),
    "poisson": (("5/2",), stats.poisson(2.5)),
    "geometric": (("3/10",), stats.geom(0.3)),
}
X = sym("x")


def test_every_law_is_covered():
    assert set(CASES) == set(NAMED_LAWS) == set(LAWS)


@pytest.mark.parametrize(
    ("term", "function"),
    [
        (X, lambda x: x),
        ((X - 1) ** 2 / 3, lambda x: (x - 1) ** 2 / 3),
        (X**4 - X**3, lambda x: x**4 - x**3),
        (X**2 * apply("exp", 1 - X / 4), lambda x: x**2 * 2.718281828459045 ** (1 - x / 4)),
        (2 + 3 * apply("div", X, 9 + X**2), lambda x: 2 + 3 * x / (9 + x**2)),
    ],
    ids=["mean", "square", "quartic", "tilted", "rational"],
)
@pytest.mark.parametrize("name", CASES)
def test_expectation(name, term, function):
    texts, law = CASES[name]
    parameters = tuple(num(Fraction(text)) for text in texts)
    (value,) = Program(
        [average(term, "x", NAMED_LAWS[name], parameters)], arithmetic=Estimates()
    ).run({})
    limits = {"lb": -60, "ub": 60} if name in ("normal", "laplace") else {}
    assert float(value) == pytest.approx(law.expect(function, **limits), rel=1e-6, abs=1e-9)
