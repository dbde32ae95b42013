"""A true claim fails at no point that the kernel admits, and holds at some."""

from pathlib import Path

import pytest

from lemmata.kernel.certify import Outcome, judge
from lemmata.terms.context import Context

LINES = Path(__file__).with_name("identities.txt").read_text("utf-8").splitlines()


@pytest.mark.parametrize("row", [line for line in LINES if not line.startswith("#")])
def test_a_true_claim_has_no_counterexample(row, read, points):
    context, outcomes = Context(read(*row.split(" ; "))), set()
    most = 3 if context.statement.has("integral", "expect") or "infty" in row else 60
    for dependence in (0, 1, -1) if len(context.laws) > 1 or "X_i" in row else (0,):
        for problem, admitted in points(context, most, dependence):
            assert problem.shape_error is None
            for point in admitted:
                outcomes.add(judge(problem, point).outcome)
                assert Outcome.FAILS not in outcomes, (problem.instance, point)
    assert Outcome.HOLDS in outcomes
