"""Each rule proves what it should, and nothing once a side condition is broken."""

from pathlib import Path

import pytest

from lemmata.core import Claim, Header, Settings, apply, num, sym
from lemmata.elaborate.formulas import Scope, read_claims
from lemmata.elaborate.sequents import context_of
from lemmata.kernel.proof import prove
from lemmata.provers import z3_prover


def rows(name):
    lines = Path(__file__).with_name(name).read_text("utf-8").splitlines()
    return [line for line in lines if not line.startswith("#")]


def read(row):
    text, *assumptions = row.split(" ; ")
    scope = Scope()
    for assumption in assumptions:
        scope = scope.assume(assumption)
    (claim,) = read_claims(text, scope, Header("claim"))
    assert isinstance(claim, Claim), claim.reason
    return claim, context_of(claim)


@pytest.mark.parametrize("row", rows("true_claims.txt") + rows("rules.txt"))
def test_true_claim_is_proved(row):
    result = prove(*read(row))
    assert result is not None
    assert (result.verdict, result.trusts) == ("proved", ())


@pytest.mark.parametrize("row", rows("near_misses.txt"))
def test_near_miss_is_not_proved(row):
    assert prove(*read(row)) is None
    assert z3_prover.prove(*read(row), Settings()) is None


@pytest.mark.parametrize(
    "row",
    [
        r"9^{9^{9^9}} = 1",
        r"(a - x)^{6000} = (a + x)^{6000}",
        r"((((a + b + c)^{60})^{60})^{60})^{60} = 1",
        r"((((3^{900})^{900})^{900})^{900})^{900} = 1",
        r"\sum_{k=1}^{10^{15}} \sin(k^2) = 0",
        r"(10^{9})! = 1",
        r"\sin(10^{9} x) = \sin x",
        r"x^{1/1000000} = x",
        r"\Gamma(x + 10^{9}) = \Gamma(x)",
    ],
)
def test_huge_terms_are_given_up(row):
    assert prove(*read(row)) is None


def test_steins_lemma_is_named_with_its_condition():
    row = r"\mathbb{E}[X f(X)] = \mathbb{E}[f'(X)] ; X \sim \mathcal{N}(0, 1)"
    result = prove(*read(row + r" ; f : \mathbb{R} \to \mathbb{R}"))
    assert "Stein's lemma" in result.method
    assert any(r"\mathbb{E}|g'| < \infty" in condition for condition in result.assumptions)


def test_induction_names_its_variable():
    result = prove(*read(r"\sum_{k=1}^m (a_{k+1} - a_k) = a_{m+1} - a_1"))
    assert "induction on m" in result.method


@pytest.mark.parametrize(
    "row",
    [
        r"x^4 y^2 + x^2 y^4 + 1 \ge 3 x^2 y^2",
        r"\frac{a}{b + c} + \frac{b}{a + c} + \frac{c}{a + b} \ge \frac{3}{2} ; a, b, c > 0",
        r"|\max(a, 0) - \max(b, 0)| \le |a - b|",
        r"x^4 - x + 1 > 0",
    ],
)
def test_z3_proves_polynomial_inequalities_and_is_named(row):
    result = z3_prover.prove(*read(row), Settings())
    assert (result.verdict, result.trusts) == ("proved", ("z3",))


def test_z3_gets_exact_rationals():
    assert (
        z3_prover.prove(*read(r"x^4 + 0.3333333333333333333 \ge \frac{1}{3}"), Settings()) is None
    )


X = sym("x")


@pytest.mark.parametrize(
    ("count", "value", "holds"),
    [
        (num(2), X * (X + 1), True),
        (num(-1), num(1), False),
        (num(5) / 2, X * (X + 1), False),
    ],
)
def test_rising_factorial_is_a_product_only_for_natural_counts(count, value, holds):
    claim = Claim(Header("rising"), apply("eq", apply("rising", X, count), value))
    assert (prove(claim, context_of(claim)) is not None) == holds


def test_a_premise_that_may_be_undefined_says_nothing_of_the_domain():
    x, y = sym("x"), sym("y")
    hypothesis = apply("implies", apply("gt", 1 / x, 0), apply("gt", y, 0))
    claim = Claim(Header("claim"), apply("ne", x, 0), (hypothesis,))
    assert prove(claim, context_of(claim)) is None
