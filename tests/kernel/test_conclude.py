from functools import reduce

import pytest

from lemmata.core import Counterexample, Header, Result, Settings
from lemmata.elaborate.formulas import Scope, read_claims
from lemmata.elaborate.sequents import context_of
from lemmata.kernel import conclude
from lemmata.kernel.congruence import Congruence
from lemmata.kernel.evidence import Oracle
from lemmata.kernel.proof import prove
from lemmata.provers.decide import decide

HEADER = Header("claim")


def read(row):
    statement, *assumptions = row.split(" ; ")
    scope = reduce(Scope.assume, assumptions, Scope())
    return read_claims(statement, scope, HEADER)[0]


@pytest.mark.parametrize(
    ("row", "verdict", "trusts"),
    [
        ("x + x = 2x", "proved", ()),
        ("x + x = x", "refuted", ()),
        (r"\lim_{x \to 0} \frac{\sin x}{x} = 1", "proved", ("series",)),
        (r"\lim_{x \to 0} \frac{\sin x}{x} = 2", "refuted", ("series",)),
        (r"\sum_{k=1}^\infty \frac{1}{k^2} = 2", "refuted", ("mpmath",)),
    ],
)
def test_a_verdict_names_what_it_trusts(row, verdict, trusts):
    result = decide(read(row), Settings())
    assert (result.verdict, result.trusts) == (verdict, trusts)


def test_an_oracle_inherits_from_its_lemmas():
    lemma = conclude(HEADER, Oracle("z3", "arithmetic"), assumptions=("x > 0",))
    result = conclude(HEADER, Oracle("sympy", "closed form", lemmas=(lemma,)))
    assert (result.verdict, result.trusts) == ("proved", ("sympy", "z3"))
    assert result.assumptions == ("x > 0",)
    assert conclude(HEADER, Oracle("a", "b", lemmas=(Result(HEADER, "tested"),))).verdict == "open"
    assert conclude(HEADER, Oracle("a", "b", Counterexample({}, "1", "2"))).verdict == "refuted"


@pytest.mark.parametrize(
    ("whole", "part", "verdict"),
    [
        (r"\int_0^1 (x + x)\,dx = \int_0^1 2x\,dx", "x + x = 2x", "proved"),
        (r"\int_0^1 (x + x)\,dx = \int_0^2 2x\,dx", "x + x = 2x", "open"),
        (r"\sin |x| = \sin x ; x > 0", "|x| = x ; x > 0", "proved"),
        (r"\sin |x| = \sin x", "|x| = x ; x > 0", "open"),
        (r"\int_{-1}^1 |x|\,dx = \int_{-1}^1 x\,dx ; x > 0", "|x| = x ; x > 0", "open"),
        (r"\frac{d}{dx} |x| = \frac{d}{dx} x ; x \ge 0", r"|x| = x ; x \ge 0", "open"),
        (r"\det(AB) = \det(BA) ; A, B \in \mathbb{R}^{2 \times 2}", "AB = BA", "open"),
    ],
)
def test_the_kernel_checks_a_congruence(whole, part, verdict):
    part = read(part)
    evidence = Congruence((part, prove(part, context_of(part))))
    assert conclude(read(whole), evidence).verdict == verdict
