from pathlib import Path

import pytest
import sympy

from lemmata.core import Header, Settings
from lemmata.elaborate.formulas import Scope, read_claims
from lemmata.elaborate.sequents import context_of
from lemmata.provers import asymptotics

ALLOWED = {
    "proved": {"proved"},
    "holds": {"proved", "tested"},
    "refuted": {"refuted"},
    "not refuted": {"proved", "tested", "open"},
    "not proved": {"refuted", "tested", "open"},
}
TAYLOR = r"\log\frac{1 - xQ}{1 - xP} = x(P - Q) + %s ; P \to 0 ; Q \to 0 ; P, Q > 0"


def table():
    heading = None
    for line in Path(__file__).with_name("claims.txt").read_text("utf-8").splitlines():
        if line.startswith("["):
            heading = line.strip("[]")
        elif line and heading:
            yield heading, line


def run(line, ask=asymptotics.decide):
    text, *assumptions = line.split(" ; ")
    scope = Scope()
    for assumption in assumptions:
        scope = scope.assume(assumption)
    (claim,) = read_claims(text, scope, Header("claim"))
    return ask(claim, context_of(claim), Settings())


@pytest.mark.parametrize(("heading", "line"), list(table()))
def test_verdict(heading, line):
    result = run(line)
    assert result.verdict in ALLOWED[heading], result.reason
    assert heading not in ("proved", "holds") or result.domain_gap is None


def test_several_variables_are_refuted_along_a_stated_path():
    result = run(TAYLOR % "o(P^2 + Q^2)")
    at = result.counterexample.at
    assert (at["P"], at["Q"], at["t"]) == ("2 t", "t", "→ 0+")
    assert result.counterexample.lhs == f"remainder ~ {3 * sympy.Rational(at['x']) ** 2 / 2} t^2"
    assert result.trusts == ("series",)


def test_a_remainder_that_vanishes_with_a_parameter_is_proved_by_cases():
    assert run(TAYLOR % "O(x^2 (P^2 + Q^2))").verdict == "proved"


def test_the_value_at_which_a_leading_coefficient_vanishes_is_found():
    result = run(r"\lim_{x \to 0} \frac{(11 a - 37) x + x^2}{(11 a - 37) x + 2 x^2} = 1")
    assert result.counterexample.at == {"a": "37/11"}
    assert result.counterexample.lhs == "1/2"


def test_a_limit_that_fails_to_exist_for_some_parameters_is_a_gap():
    result = run(r"\lim_{n \to \infty} r^n = 0 ; -1 \le r < 1")
    assert result.verdict == "tested"
    assert result.domain_gap.at == {"r": "-1"}


def test_a_trend_alone_refutes_nothing():
    result = run(r"\sum_{k=1}^n |\sin k| = O(1) ; n \to \infty")
    assert result.verdict == "open"
    assert "trend" in result.reason


TELESCOPE = r"\lim_{n \to \infty} \sum_{k=1}^n \frac{1}{k(k+1)} = 2"


def test_a_limit_from_sympy_is_listed_as_trusted():
    assert run(TELESCOPE).trusts == ("series", "sympy")


@pytest.mark.parametrize("wrong", [sympy.Integer(5), sympy.Integer(0), sympy.oo])
def test_a_limit_from_sympy_that_the_values_contradict_is_not_believed(monkeypatch, wrong):
    monkeypatch.setattr(sympy, "limit", lambda *_: wrong)
    assert run(TELESCOPE).verdict == "open"


def test_a_difference_below_double_precision_is_not_taken_for_zero():
    assert run(r"\lim_{x \to 0} (20 + \log(1 + 10^{-40} + x)) = 20").verdict == "refuted"


def test_a_remainder_without_a_limit_says_what_to_add():
    assert r"x \to 0" in run(r"\sin x = x + O(x^3)").reason


@pytest.mark.parametrize(("sign", "expected"), [("-", True), ("+", False)])
def test_the_screen_tells_a_right_fix_from_a_wrong_one(sign, expected):
    line = rf"\log(1 + a x) = a x {sign} \frac{{a^2 x^2}}{{2}} + O(x^3) ; x \to 0"
    assert run(line, asymptotics.plausible) is expected
