"""A counterexample is shown as the point and the values that were checked."""

import re
from fractions import Fraction

import pytest
from flint import acb, arb, fmpq

from lemmata.core import Header, Settings
from lemmata.elaborate.asserted import asserted_claims
from lemmata.elaborate.sequents import context_of
from lemmata.kernel.certify import refute
from lemmata.kernel.couplings import Coupling
from lemmata.kernel.display import show_value
from lemmata.kernel.instance import Instance, argument
from lemmata.kernel.problem import Point, Problem
from lemmata.provers.decide import decide


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (fmpq(-3, 7), "-3/7"),
        (acb(2, 3), "2 + 3i"),
        (acb(2, -1), "2 - i"),
        (acb(0, -0.5), "-(1/2)i"),
        (acb(0, 1), "i"),
        (-arb.pi(), "-3.14159265359..."),
        (arb.pi() / 10**20, "3.14159265359...e-20"),
        (arb(0, 0.5), "0 ± 0.50"),
    ],
)
def test_value(value, text):
    assert show_value(value) == text


@pytest.fixture
def example(read):
    def example(*texts, **instance):
        """At the point whose variables, in order, are 1, 2, 3, ..."""
        problem = Problem(context_of(read(*texts)), Instance(**instance))
        point = Point({name: fmpq(k) for k, name in enumerate(problem.variables, 1)})
        return refute(Header("claim"), problem, point, 256).counterexample

    return example


@pytest.mark.parametrize(
    ("texts", "at", "left", "right"),
    [
        (("x = y + t", "t = 2 y"), {"x": "1", "y": "2", "t": "4"}, "1", "6"),
        ((r"\sum_{k=1}^3 a_k = 4",), {"a": "[1, 2, 3]"}, "6", "4"),
        (("a_2 = a_3", "a_k > 0"), {"a_{2}": "1", "a_{3}": "2"}, "1", "2"),
        (("a_1 = a_3", r"a \in \mathbb{R}^3"), {"a_{1}": "1", "a_{3}": "2"}, "1", "2"),
        (("a_1 = 0", "a_k > 0"), {"a_{1}": "1"}, "1", "0"),
        (
            ("c_{11} = c_{22}", r"c \in \mathbb{R}^{2 \times 2}"),
            {"c_{1,1}": "1", "c_{2,2}": "2"},
            "1",
            "2",
        ),
        (("c_{11} = c_{21}", r"c \in \mathbb{R}^{2 \times 1}"), {"c": "[[1], [2]]"}, "1", "2"),
        (("x = -x", r"x \in \mathbb{R}^2"), {"x": "[1, 2]"}, "[1, 2]", "[-1, -2]"),
        (
            ("A = 2 A", r"A \in \mathbb{R}^{2 \times 3}"),
            {"A": "[[1, 2, 3], [4, 5, 6]]"},
            "[[1, 2, 3], [4, 5, 6]]",
            "[[2, 4, 6], [8, 10, 12]]",
        ),
        (
            (r"\mathbb{E}[X] = 0", r"X \sim P"),
            {"P": "1 with chance 1/3, 2 with chance 2/3"},
            "5/3",
            "0",
        ),
        (("X = 0", r"X \sim \mathrm{Exp}(1)"), {"X": "1"}, "1", "0"),
    ],
)
def test_counterexample(example, texts, at, left, right):
    shown = example(*texts)
    assert (shown.at, shown.lhs, shown.rhs) == (at, left, right)


def test_sizes_and_functions_are_part_of_the_point(example):
    texts = r"\sum_{k=1}^n f(k) = 0", r"f : \mathbb{R} \to \mathbb{R}"
    shown = example(*texts, integers={"n": 2}, functions={"f": argument(0) ** 2})
    assert (shown.at, shown.lhs) == ({"n": "2", "f(t)": "t^2"}, "5")


def test_close_sides_get_the_digits_that_tell_them_apart(example):
    assert example(r"\pi = \pi + 10^{-15}").rhs.startswith("3.141592653589794238")
    assert example(r"\pi = \pi + 10^{-70}").lhs.endswith("(the other side + -1.000...e-70)")


def test_a_function_is_shown_in_the_arguments_that_it_uses(example):
    body = argument(0) + argument(1)
    shown = example("f(1, 2) = 0", r"f : \mathbb{R}^2 \to \mathbb{R}", functions={"f": body})
    assert shown.at == {"f(t, u)": "t + u"}


@pytest.mark.parametrize(
    ("dependence", "text"), [(0, "none"), (1, "X, Y share one source of randomness")]
)
def test_the_dependence_of_two_variables_is_part_of_the_point(example, dependence, text):
    laws = r"X \sim \mathrm{Exp}(1)", r"Y \sim \mathrm{Exp}(1)"
    shown = example(r"\mathbb{E}[X Y] = 0", *laws, coupling=Coupling(dependence=dependence))
    assert shown.at == {"dependence": text}


@pytest.mark.parametrize(
    ("claim", "assumptions", "shown"),
    [
        ("(x + 1)^2 = x^2 + 1", ["k > x", "m > k"], {"x"}),
        ("(x + 1)^2 = x^2 + 1", ["0 < k", "k < x"], {"x", "k"}),  # k shows that x is allowed
        ("(x + 1)^2 = x^2 + 1", ["u = x + 1"], {"x"}),
        ("a_5 + a_2 = 2 a_5", [r"a_i > 0 \text{ for all } i"], {"a_{2}", "a_{5}"}),
        ("v_1 = 2 v_1", [r"v \in \mathbb{R}^3", r"\|v\| \le 1"], {"v"}),
        (r"\lim_{n \to \infty} \frac{c n}{n + 1} = 0", ["n > c"], {"c"}),
        (
            r"\mathbb{E}[X Y] = 2",
            [r"X \sim \mathrm{Exp}(1)", r"Y \sim \mathrm{Exp}(1)", r"X, Y \text{ independent}"],
            set(),
        ),
    ],
)
def test_what_is_irrelevant_is_left_out(read, claim, assumptions, shown):
    assert set(decide(read(claim, *assumptions), Settings()).counterexample.at) == shown


def test_outcomes_that_nothing_tells_apart_are_one():
    claim = r"\mathbb{E}[X \mid \mathcal{G}] = \mathbb{E}[X]"
    assumed = (r"X \text{ is random}", r"\mathcal{G} \text{ is a sigma-algebra}")
    for seed in range(6):
        (read,) = asserted_claims(claim, assumed, Header("claim"))
        at = decide(read, Settings(seed)).counterexample.at
        chances, cells, values = (
            re.findall(r"[-\d/.]+", at[name]) for name in ("probabilities", r"\mathcal{G}", "X")
        )
        assert len(set(zip(cells, values, strict=True))) == len(chances)
        assert sum(map(Fraction, chances)) == 1
        own = cells[int(at["at outcome"]) - 1]
        rows = [
            (Fraction(p), Fraction(x), c) for p, x, c in zip(chances, values, cells, strict=True)
        ]
        mean = sum(p * x for p, x, c in rows if c == own) / sum(p for p, _, c in rows if c == own)
        assert mean != sum(p * x for p, x, _ in rows)
