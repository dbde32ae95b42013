"""Each named law's moments, density and tilt, against SciPy."""

from fractions import Fraction

import pytest
from flint import fmpq
from scipy import stats
from scipy.integrate import fixed_quad

from lemmata.core import LAWS, Settings, apply, num, sym
from lemmata.kernel.averages import average
from lemmata.kernel.evaluate import Program
from lemmata.kernel.numbers import Undefined
from lemmata.provers.decide import decide
from lemmata.search.numerical.estimates import Estimates

CASES = {
    name: (law.example, law.scipy(stats, *(float(Fraction(p)) for p in law.example)))
    for name, law in LAWS.items()
    if not law.entries
}
X = sym("x")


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
    is_bounded = term.has("div") and not term.has("exp", "neg")
    if (name == "cauchy" and not is_bounded) or (name == "student" and term.has("exp")):
        mean = average(term, "x", LAWS[name], tuple(num(Fraction(text)) for text in texts))
        with pytest.raises(Undefined):
            Program([mean], arithmetic=Estimates()).run({})
        return
    parameters = tuple(num(Fraction(text)) for text in texts)
    (value,) = Program([average(term, "x", LAWS[name], parameters)], arithmetic=Estimates()).run({})
    limits = {"lb": -60, "ub": 60} if name in ("normal", "laplace") else {}
    assert float(value) == pytest.approx(law.expect(function, **limits), rel=1e-6, abs=1e-9)


@pytest.mark.parametrize("name", CASES)
def test_a_variable_takes_the_values_of_its_law_and_no_others(name):
    texts, law = CASES[name]
    conditions = LAWS[name].support(X, *(num(Fraction(text)) for text in texts))
    low, high = law.support()
    for k in range(-6, 18):
        is_possible = law.pmf(k / 2) > 0 if hasattr(law, "pmf") else low < k / 2 < high
        assert all(Program(conditions).run({"x": fmpq(k, 2)})) == is_possible, k / 2


@pytest.mark.parametrize(
    ("name", "parameters", "x"),
    [
        ("bernoulli", [0], 1),
        ("bernoulli", [1], 0),
        ("binomial", [2, 0], 1),
        ("binomial", [2, 1], 1),
        ("geometric", [1], 2),
    ],
)
def test_a_certain_outcome_rules_out_the_others(name, parameters, x):
    assert not all(Program(LAWS[name].support(num(x), *map(num, parameters))).run({}))


@pytest.mark.parametrize("threshold", [-2, Fraction(3, 4), 3])
@pytest.mark.parametrize("name", [name for name, law in LAWS.items() if law.part])
def test_the_part_of_a_moment_on_one_side_of_a_threshold(name, threshold):
    texts, law = CASES[name]
    parameters = tuple(num(Fraction(text)) for text in texts)
    low, high = max(law.support()[0], -40), min(law.support()[1], 90)
    cut = min(max(float(threshold), low), high)
    for relation, ends in (("lt", (low, cut)), ("ge", (cut, high))):
        term = (X**3 + 2 * X**2 + 1) * apply("indicator", apply(relation, X, threshold))
        (value,) = Program([average(term, "x", LAWS[name], parameters)]).run({})
        expected = fixed_quad(lambda x: (x**3 + 2 * x**2 + 1) * law.pdf(x), *ends, n=200)[0]
        assert float(value) == pytest.approx(expected, rel=1e-6, abs=1e-9)


@pytest.mark.parametrize("name", [name for name, law in LAWS.items() if law.entries])
def test_the_mean_and_the_spread_of_a_vector(read, name):
    law = LAWS[name]
    *scalars, vector = law.example
    theirs = law.scipy(stats, *map(float, scalars), [float(Fraction(p)) for p in vector])
    drawn = rf"X \sim {law.symbol}({', '.join([*scalars, *vector])})"
    for term, value in [
        (r"\mathbb{E}[X_2]", theirs.mean()[1]),
        (r"\operatorname{Cov}(X_2, X_3)", theirs.cov()[1, 2]),
    ]:
        claim = read(rf"|{term} - ({value:.9f})| < 10^{{-8}}", drawn)
        assert decide(claim, Settings()).verdict in ("proved", "tested")
