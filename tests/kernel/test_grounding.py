"""A true claim fails at no point that the kernel admits, and holds at some."""

from contextlib import suppress
from fractions import Fraction
from pathlib import Path

import pytest
from flint import fmpq

from lemmata.core import Claim, Header, apply, num, sym
from lemmata.elaborate.sequents import context_of
from lemmata.kernel.certify import Outcome, judge
from lemmata.kernel.couplings import Coupling
from lemmata.kernel.instance import Instance
from lemmata.kernel.loops import least
from lemmata.kernel.numbers import Unsupported, sign
from lemmata.kernel.problem import Point, Problem
from lemmata.search.numerical.estimates import Estimates

LINES = Path(__file__).with_name("identities.txt").read_text("utf-8").splitlines()


@pytest.mark.parametrize("row", [line for line in LINES if not line.startswith("#")])
def test_a_true_claim_has_no_counterexample(row, read, points):
    context = context_of(read(*row.split(" ; ")))
    most = 3 if context.statement.has("integral", "expect") or "infty" in row else 170
    for dependence in (0, 1, -1) if len(context.laws) > 1 or "X_i" in row else (0,):
        outcomes = set()
        for problem, admitted in points(context, most, dependence):
            assert problem.shape_error is None
            for point in admitted:
                outcomes.add(judge(problem, point).outcome)
                assert Outcome.FAILS not in outcomes, (problem.instance, point)
        assert Outcome.HOLDS in outcomes


@pytest.mark.parametrize("dependence", [0, 1, -1])
@pytest.mark.parametrize("others", [(), (r"X \perp Z",), (r"Z \perp Y",)])
def test_variables_are_independent_only_where_that_is_declared(read, others, dependence):
    laws = [rf"{name} \sim \mathcal{{N}}(0, 1)" for name in "XYZ"]
    context = context_of(read(r"\mathbb{E}[X Y] = 0", *laws, *others))
    problem = Problem(context, Instance(coupling=Coupling(dependence=dependence)))
    assert sign(judge(problem, Point({})).left[0]) == dependence


@pytest.mark.parametrize(
    "row",
    [
        r"a_2 + a_3 = 0 ; \sum_{j=1}^2 a_{k + j} = 0",
        r"\frac{d}{dx} \sum_{k=1}^\infty \mathbb{1}[k < x] = 0",
        r"\frac{d}{dz} |z| = 0 ; z \in \mathbb{C}",
        r"\frac{d}{dx} \mathbb{1}[\lfloor x \rfloor > 1/2] = 0",
        r"\sin A = A ; A \in \mathbb{R}^{2 \times 2}",
        r"A + 1 = A ; A \in \mathbb{R}^{2 \times 2}",
        r"\|A\|_3 = 1 ; A \in \mathbb{R}^{2 \times 2}",
        r"\mathbb{E}[X] = 0 ; X \sim \mathcal{N}(0, 1) ; X > 0",
    ],
)
def test_what_has_no_agreed_meaning_or_no_rule_is_refused(row, read):
    with pytest.raises(Unsupported):
        Problem(context_of(read(*row.split(" ; "))), Instance())


def test_what_is_independent_of_a_sequence_is_so_of_each_entry():
    X, Y, law = sym("X"), sym("Y"), apply("law", 0, 1, value="normal")
    facts = apply("sim", apply("index", X, K), law), apply("sim", Y, law)
    statement = apply("eq", apply("expect", apply("index", X, 1) * Y), 0)
    claim = Claim(Header("claim"), statement, (*facts, apply("independent", X, Y)))
    problem = Problem(context_of(claim), Instance(coupling=Coupling(dependence=1)))
    assert judge(problem, Point({})).outcome is Outcome.HOLDS


def test_an_array_of_three_dimensions_is_not_taken_for_a_matrix():
    shape = apply("in", sym("A"), apply("reals", 2, 2, 2))
    claim = Claim(Header("claim"), apply("eq", sym("A"), 2 * sym("A")), (shape,))
    with pytest.raises(Unsupported):
        Problem(context_of(claim), Instance())


def test_a_jacobian_is_taken_of_vectors_only():
    def jacobian(*shape):
        A = sym("A")
        statement = apply("eq", apply("diff", 2 * A, A), 2 * apply("identity"))
        claim = Claim(Header("claim"), statement, (apply("in", A, apply("reals", *shape)),))
        return Problem(context_of(claim), Instance())

    assert jacobian(3).left.shape == (3, 3)
    with pytest.raises(Unsupported):
        jacobian(2, 2)


K = sym("k")


@pytest.mark.parametrize(
    ("subscript", "first"),
    [(K, 5), (K + 2, 7), (2 * K + 1, 11), (K * K, 25), (9 - K, None), (num(-2) * K, None),
     (K + Fraction(1, 2), None), (K + sym("j"), None), (K / 2, None)],
)  # fmt: skip
def test_the_least_subscript_of_a_tail_is_known_only_if_it_grows(subscript, first):
    assert least(subscript, {"k": 5}) == first


@pytest.mark.parametrize(
    ("term", "total"), [("a_k", 2), ("a_{k+1}", 3), ("a_{2k}", 3), ("a_k a_1", 2), ("k a_k", 5)]
)
def test_a_steady_sequence_keeps_its_first_entries(read, term, total):
    """The sequence is 1, 3, 3, 3, ..."""
    context = context_of(read(rf"\sum_{{k=1}}^\infty 2^{{-k}} {term} = {total}", "a_k > 0"))
    problem = Problem(context, Instance(steady_from={"a": 2}), arithmetic=Estimates())
    assert judge(problem, Point({"a[1]": fmpq(1), "a[2]": fmpq(3)})).outcome is Outcome.HOLDS


def test_a_finite_sum_over_a_steady_sequence_stays_finite(read):
    context = context_of(read(r"\sum_{k=1}^\infty 2^{-k} \sum_{j=1}^k 2^{-j} a_j = 2/3", "a_k > 0"))
    with suppress(Unsupported):
        problem = Problem(context, Instance(steady_from={"a": 1}), arithmetic=Estimates())
        assert judge(problem, Point({"a[1]": fmpq(1)})).outcome is not Outcome.FAILS


def test_only_a_sequence_with_one_subscript_is_steady(read):
    context = context_of(read(r"\sum_{j=1}^2 c_{1j} = 0"))
    assert len(Problem(context, Instance(steady_from={"c": 1})).variables) == 2


def test_a_product_of_three_is_not_bounded_by_two_of_its_factors():
    assert least(apply("mul", K, K, 0), {"k": 5}) in (None, 0)


@pytest.mark.parametrize("condition", ["a_k > k", "a_{k+1} > a_k"])
def test_a_sequence_whose_condition_varies_is_never_steady(read, condition):
    context = context_of(read(r"\sum_{k=1}^\infty 2^{-k} a_k = 0", condition))
    with pytest.raises(Unsupported):
        Problem(context, Instance(steady_from={"a": 2}))


def test_solving_a_recurrence_of_matrices_copies_no_product(read):
    shapes = r"A_t \in \mathbb{R}^{n \times n}", r"x_t \in \mathbb{R}^n"
    context = context_of(read("x_1 = x_4", *shapes, r"x_t = A_t^{-1} x_{t+1} \quad \forall t"))
    problem = Problem(context, Instance({"n": 3}))
    solved = apply("add", *problem.solved.values())
    products = [node for node in solved.walk() if node.op == "mul"]
    assert len(products) == len(set(products)) == 3 * 9
