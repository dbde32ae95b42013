"""A sum of radicals is called zero only if it is smaller than any such sum can otherwise be."""

import pytest

from lemmata.elaborate.sequents import context_of
from lemmata.kernel.evaluate import Program
from lemmata.kernel.numbers import ball, rational
from lemmata.kernel.proof.case import Case
from lemmata.kernel.proof.constants import _isolation_radius


@pytest.mark.parametrize(
    "text",
    [
        r"\sqrt{101} - 10",
        r"\sqrt{2} - 1",
        r"70 \sqrt{2} - 99",
        r"\frac{\sqrt{2}}{1000}",
        r"\frac{\sqrt{3} - \sqrt{2}}{50}",
        r"\sqrt[3]{1001} - 10",
        r"\sqrt{1 + \sqrt{10001}} - \sqrt{101}",
        r"5 \sqrt{2} + 7",
    ],
)
def test_a_number_other_than_zero_exceeds_its_isolation_radius(read, text):
    claim = read(f"{text} = 0")
    term = claim.statement.args[0]
    radius = _isolation_radius(Case(context_of(claim), 10_000, 32).form(term))
    assert abs(ball(Program([term]).run({})[0])) > rational(radius) > 0


def test_a_number_that_is_not_algebraic_has_no_radius(read):
    claim = read(r"\pi - \sqrt{10} = 0")
    case = Case(context_of(claim), 10_000, 32)
    assert _isolation_radius(case.form(claim.statement.args[0])) is None
