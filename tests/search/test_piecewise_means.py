"""Means of piecewise polynomials come from closed forms; SciPy's quadrature must agree."""

from fractions import Fraction

import pytest
from scipy import stats

from lemmata.core import LAWS as NAMED_LAWS
from lemmata.core import apply, num, sym
from lemmata.kernel.averages import average
from lemmata.kernel.evaluate import Program

X = sym("x")
LAWS = {
    "normal": (("1/2", "9/4"), stats.norm(0.5, 1.5)),
    "uniform": (("-1", "5/2"), stats.uniform(-1, 3.5)),
    "exponential": (("5/2",), stats.expon(scale=0.4)),
    "gamma": (("7/2", "5/2"), stats.gamma(3.5, scale=0.4)),
    "chi2": (("5",), stats.chi2(5)),
}


def test_every_law_with_a_closed_form_is_covered():
    assert set(LAWS) == {name for name, law in NAMED_LAWS.items() if law.part}


@pytest.mark.parametrize(
    ("term", "function", "bend"),
    [
        (apply("max", X, 1) ** 3 - X, lambda x: max(x, 1) ** 3 - x, 1),
        (X * apply("min", 2, 3 - 4 * X), lambda x: x * min(2, 3 - 4 * x), 0.25),
        (apply("indicator", apply("lt", 2 * X, 1)) * X**2, lambda x: (x < 0.5) * x**2, 0.5),
        (apply("indicator", apply("le", 3, X)) * X + 1, lambda x: (x >= 3) * x + 1, 3),
        (apply("indicator", apply("ge", X, -2)) * X, lambda x: (x >= -2) * x, -2),
        (apply("indicator", apply("gt", -X, -1)), lambda x: float(x < 1), 1),
    ],
)
@pytest.mark.parametrize("name", LAWS)
def test_mean(name, term, function, bend):
    texts, law = LAWS[name]
    mean = average(term, "x", NAMED_LAWS[name], tuple(num(Fraction(text)) for text in texts))
    assert not mean.has("integral")
    low, high = law.ppf(1e-18), law.isf(1e-18)
    cut = min(max(bend, low), high)
    wanted = law.expect(function, lb=low, ub=cut) + law.expect(function, lb=cut, ub=high)
    assert float(Program([mean]).run({})[0]) == pytest.approx(wanted, rel=1e-7)
