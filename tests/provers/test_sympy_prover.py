import pytest
import sympy

from lemmata.core import Header, Settings
from lemmata.elaborate.formulas import Scope, read_claims
from lemmata.elaborate.sequents import context_of
from lemmata.provers import sympy_prover


def prove(text, *assumptions):
    scope = Scope()
    for assumption in assumptions:
        scope = scope.assume(assumption)
    (claim,) = read_claims(text, scope, Header("claim"))
    return sympy_prover.prove(claim, context_of(claim), Settings(effort=2))


@pytest.mark.parametrize(
    "claim",
    [
        (r"\int_0^\infty x e^{-a x}\,dx = \frac{1}{a^2}", "a > 0"),
        (r"\int_0^1 \frac{dx}{1 + x^2} = \frac{\pi}{4}",),
        (r"\sum_{k=0}^\infty r^k = \frac{1}{1-r}", "|r| < 1"),
        (r"\sum_{k=1}^\infty \frac{1}{k^2} < 2",),
    ],
)
def test_a_closed_form_gives_a_proof_that_trusts_sympy(claim):
    result = prove(*claim)
    assert (result.verdict, result.trusts) == ("proved", ("sympy",))


@pytest.mark.parametrize(
    "claim",
    [
        (r"\sum_{k=0}^\infty r^k = \frac{1}{1-r}",),
        (r"\int_0^1 \frac{dx}{1 + x^2} = \frac{\pi}{2}",),
        # SymPy integrates this to 1; it is 2.
        (r"\int_0^{2\pi} |\sin x \cos x|\,dx = 1",),
        # SymPy negates a reversed sum; it is empty.
        (r"\sum_{k=5}^{2} k = -7",),
    ],
)
def test_no_proof_without_the_conditions_or_of_a_false_claim(claim):
    assert prove(*claim) is None


def test_a_wrong_closed_form_is_not_believed(monkeypatch):
    monkeypatch.setattr(sympy.Integral, "doit", lambda *_: sympy.Integer(1))
    assert prove(r"\int_0^1 x\,dx = 1") is None


def test_a_closed_form_must_be_defined_wherever_the_claim_is(monkeypatch):
    a = sympy.Symbol("a", real=True)
    monkeypatch.setattr(sympy.Integral, "doit", lambda *_: (a**2 - 49) / (a - 7))
    assert prove(r"\int_0^1 (a + 7)\,dx = a + 7") is None
