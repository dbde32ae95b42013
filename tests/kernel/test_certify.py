"""The kernel takes nobody's word for a point."""

from fractions import Fraction

import pytest
from flint import acb, arb, fmpq

from lemmata.core import ONE, PI, Claim, Header, apply, sym
from lemmata.elaborate.sequents import context_of
from lemmata.kernel.certify import (
    Judgement,
    Outcome,
    judge,
    refute,
    refute_by_agreement,
    refute_exactly,
)
from lemmata.kernel.instance import Instance
from lemmata.kernel.problem import Inadmissible, Point, Problem
from lemmata.search.numerical.estimates import Estimates

HEADER = Header("claim")


@pytest.fixture
def pose(read):
    def pose(*texts, arithmetic=None, **sizes):
        return Problem(context_of(read(*texts)), Instance(sizes), arithmetic=arithmetic)

    return pose


def at(**values):
    return Point({name: fmpq(v) if isinstance(v, int) else v for name, v in values.items()})


@pytest.mark.parametrize(
    ("assumption", "inside", "outside"),
    [
        ("x > 0", 1, 0),
        (r"x \ge 0", 0, -1),
        ("x < 0", -1, 0),
        (r"x \le 0", 0, 1),
        (r"x \ne 0", 1, 0),
        ("x^2 = 4", 2, 1),
        (r"x \in \mathbb{Z}", 2, fmpq(1, 2)),
        (r"2x \in \mathbb{Z}", fmpq(1, 2), fmpq(1, 3)),
        (r"x \in \{0, 1\}", 1, 2),
        (r"x \in (0, 1]", 1, 0),
        (r"x \in \mathbb{R}", 1, acb(0, 1)),
        (r"\log x > -5", 1, -1),
        ("x > 0", arb(1, 0.5), arb(0, 0.5)),
        (r"x \ge 0", arb(1, 0.5), arb(0.25, 0.5)),
        (r"x \ne 0", arb(1, 0.5), arb(0, 0.5)),
    ],
)
def test_only_a_point_that_certainly_meets_the_assumptions_refutes(
    pose, assumption, inside, outside
):
    problem = pose("x = x + 100", assumption)
    assert refute(HEADER, problem, at(x=inside), 128).verdict == "refuted"
    assert refute(HEADER, problem, at(x=outside), 128) is None


def test_a_shape_error_needs_an_admissible_point_too(pose):
    problem = pose("A = A^\\top", r"A \in \mathbb{R}^{m \times n}", "c > 0", "c < m", m=2, n=3)
    assert refute(HEADER, problem, at(c=1), 128).method == "shapes"
    assert refute(HEADER, problem, at(c=5), 128) is None


def test_sizes_that_break_an_assumption_are_refused(pose):
    with pytest.raises(Inadmissible):
        pose(r"\sum_{k=1}^n k = 0", "n > 3", n=2)


@pytest.mark.parametrize(
    ("text", "x", "outcome"),
    [
        ("x = 1", arb(1, 1e-30), Outcome.HOLDS),
        ("x = 1", arb(1, 0.1), Outcome.UNRESOLVED),
        ("x = 0", arb(0, 0.1), Outcome.UNRESOLVED),
        ("x = 1", arb(2, 0.1), Outcome.FAILS),
        (r"x \ne 1", arb(1, 1e-30), Outcome.UNRESOLVED),
        (r"x \ne 1", 1, Outcome.FAILS),
        (r"x \le 1", arb(1, 1e-30), Outcome.HOLDS),
        (r"x \le 1", arb(1, 0.1), Outcome.UNRESOLVED),
        (r"x \le 1", 1, Outcome.HOLDS),
        (r"x \ge 1", 1, Outcome.HOLDS),
        ("x < 1", arb(1, 1e-30), Outcome.UNRESOLVED),
        ("x < 1", 1, Outcome.FAILS),
        ("x > 1", 1, Outcome.FAILS),
        ("1/x = 1", 0, Outcome.LEFT_UNDEFINED),
        ("1 = 1/x", 0, Outcome.RIGHT_UNDEFINED),
        ("2/x = 1/x", 0, Outcome.UNDEFINED),
        ("1/x = 1", arb(0, 0.1), Outcome.UNRESOLVED),
        (r"\max(x, 1) = 1.05", arb(1, 0.1), Outcome.UNRESOLVED),
        (r"\mathbb{1}[x > 0] = 5", arb(0, 0.1), Outcome.UNRESOLVED),
        (r"\mathbb{1}[x > 0 \land x < 1] = 5", arb(0, 0.1), Outcome.UNRESOLVED),
        (r"\mathbb{1}[x > 0 \lor x < 1] = 1", arb(0, 0.1), Outcome.HOLDS),
    ],
)
def test_overlapping_balls_decide_nothing(pose, text, x, outcome):
    assert judge(pose(text), at(x=x)).outcome is outcome


@pytest.mark.parametrize("sign", ["", "-"])
@pytest.mark.parametrize(
    ("x", "holds"), [(1149, False), (1151, True), (1200, True), (1299, True), (1301, False)]
)
def test_a_decimal_is_right_if_rounded_or_cut_off(pose, sign, x, holds):
    outcome = judge(pose(rf"{sign}x \approx {sign}0.12"), at(x=fmpq(x, 10_000))).outcome
    assert outcome is (Outcome.HOLDS if holds else Outcome.FAILS)


def test_a_negative_literal_is_cut_off_towards_zero():
    statement = apply("approx", sym("x"), Fraction(-12, 100), value=2)
    problem = Problem(context_of(Claim(HEADER, statement)), Instance())
    assert judge(problem, at(x=fmpq(-129, 1000))).outcome is Outcome.HOLDS


def test_a_point_that_holds_is_no_counterexample(pose):
    assert refute(HEADER, pose("x = 1"), at(x=1), 128) is None


@pytest.mark.parametrize(
    ("equation", "bracket", "accepted"),
    [
        ("x^2 = 2", arb(1.4, 0.1), True),
        ("x^2 = 2", arb(1.7, 0.1), False),
        ("x^2 = 2", arb(0, 2), False),
        ("x^2 = 2", arb(1.3, 0.1), False),
        ("x^2 = 2", arb(1.5, 0.08), False),
        ("1/x = 0.001 x^2", arb(0.01, 0.1), False),
        (r"\lfloor x \rfloor = 0.5", arb(1, 0.1), False),
        (r"\operatorname{atan2}(x, -1) = 0.1", arb(0, 0.1), False),
    ],
)
def test_a_ball_must_bracket_a_root_of_a_continuous_function(pose, equation, bracket, accepted):
    problem = pose("x = x + 1", equation)
    point = Point({"x": bracket}, {problem.conditions[0]: "x"})
    assert problem.admits(point) is accepted


def test_a_root_is_bracketed_only_among_the_reals(pose):
    problem = pose("x = x + i", r"\operatorname{Im}(\log(i x - 1)) = 0.1")
    assert not problem.admits(Point({"x": arb(0, 0.1)}, {problem.conditions[0]: "x"}))


def test_one_variable_cannot_stand_for_two_roots(pose):
    problem = pose("x = x + 1", "x^2 = 2", "x^2 = 2.1")
    assert not problem.admits(Point({"x": arb(1.4, 0.1)}, dict.fromkeys(problem.conditions, "x")))


def test_an_estimate_is_not_an_enclosure(pose):
    problem = pose(r"\int_0^\infty e^{-t^2} dt = x", arithmetic=Estimates())
    assert judge(problem, at(x=5)).outcome is Outcome.FAILS
    assert refute(HEADER, problem, at(x=5), 128) is None


@pytest.mark.parametrize(
    ("first", "second", "x", "accepted"),
    [(2, 2, 1, True), (2, 3, 1, False), (2, 2, -1, False), (1 + 2e-12, 1 + 1e-12, 1, False)],
)
def test_two_estimates_must_agree_far_better_than_the_sides_do(pose, first, second, x, accepted):
    one, other = (Judgement(Outcome.FAILS, [arb(v)], [fmpq(1)], 128) for v in (first, second))
    result = refute_by_agreement(HEADER, pose("x = 1", "x > 0"), at(x=x), one, other)
    assert (result is not None) is accepted


def test_two_estimates_that_differ_refute_nothing_however_far_off_both_are(pose):
    one, other = (Judgement(Outcome.FAILS, [arb(v)], [fmpq(10**9)], 128) for v in (2, 3))
    assert refute_by_agreement(HEADER, pose("x = 1"), at(x=1), one, other) is None
    for value in (0, -2):
        other = Judgement(Outcome.FAILS, [arb(value)], [fmpq(10**9)], 128)
        assert refute_by_agreement(HEADER, pose("x = 1"), at(x=1), one, other) is None
        assert refute_by_agreement(HEADER, pose("x = 1"), at(x=1), other, one) is None


def test_both_estimates_must_fail(pose):
    passing = Judgement(Outcome.UNRESOLVED, [arb(2)], [fmpq(1)], 128)
    assert refute_by_agreement(HEADER, pose("x = 1"), at(x=1), passing, passing) is None
    fails = Judgement(Outcome.FAILS, [arb(2)], [fmpq(1)], 128)
    vague = Judgement(Outcome.UNRESOLVED, [arb(2, 5)], [fmpq(1)], 128)
    assert refute_by_agreement(HEADER, pose("x = 1"), at(x=1), fails, vague) is None


@pytest.mark.parametrize(
    ("texts", "x", "accepted"),
    [
        ((r"\sin x < 1",), PI / 2, True),
        ((r"\sin x \le 1",), PI / 2, False),
        ((r"\sin x < 1",), ONE, False),
        ((r"\sin x < 1", "x < 1"), PI / 2, False),
        ((r"\sin x \log(-x) < \log(-x)",), PI / 2, False),
    ],
)
def test_a_tie_refutes_only_a_strict_inequality_and_only_if_proved(pose, texts, x, accepted):
    assert (refute_exactly(HEADER, pose(*texts), {"x": x}) is not None) is accepted


def test_two_equal_entries_of_one_side_are_no_tie(pose):
    problem = pose(r"\begin{pmatrix} x \\ x \end{pmatrix} \ne \begin{pmatrix} 2 \\ 3 \end{pmatrix}")
    assert refute_exactly(HEADER, problem, {"x": ONE}) is None
