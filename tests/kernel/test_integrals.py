"""A definite integral's ball contains its value, or there is no ball."""

from contextlib import nullcontext

import mpmath
import pytest
from flint import acb, arb, fmpq

from lemmata.core import IMAGINARY, INFINITY, apply, num, sym
from lemmata.kernel.arithmetic import Arithmetic, _continue
from lemmata.kernel.evaluate import Program
from lemmata.kernel.numbers import NoValue, Unknown, Unsupported, ball
from lemmata.search.numerical.estimates import from_mpmath

T = sym("t")
INTEGRANDS = [
    (apply("abs", T - 1), lambda t: abs(t - 1)),
    (apply("max", T * T, 2 - T), lambda t: max(t * t, 2 - t)),
    (apply("min", T * T, 2 - T), lambda t: min(t * t, 2 - t)),
    (apply("max", 0, 2 - T, T), lambda t: max(0, 2 - t, t)),
    (apply("sign", T - 1), lambda t: mpmath.sign(t - 1)),
    (apply("floor", T) + 3 * apply("ceil", T), lambda t: mpmath.floor(t) + 3 * mpmath.ceil(t)),
    (apply("indicator", apply("lt", T, 1)), lambda t: int(t < 1)),
    (apply("indicator", apply("ge", T, 1)), lambda t: int(t >= 1)),
    (apply("re", T * T) + apply("conj", T), lambda t: t * t + t),
    (apply("mod", T, 1), lambda t: t % 1),
    (apply("sqrt", (T - 1) ** 2), lambda t: abs(t - 1)),
    (apply("abs", T + IMAGINARY), lambda t: abs(t + 1j)),
    (apply("re", apply("exp", IMAGINARY * T)), mpmath.cos),
    (apply("log", IMAGINARY * (T - 1) - 1), lambda t: mpmath.log(1j * (t - 1) - 1)),
]


@pytest.mark.parametrize("ends", [(1, 3), (5, 7), (3, 5), (7, 5)])
@pytest.mark.parametrize("case", range(len(INTEGRANDS)))
def test_an_enclosure_contains_the_integral(case, ends):
    """The ends are in quarters, so only one of the ranges holds the kinks and jumps at 1."""
    term, function = INTEGRANDS[case]
    try:
        (value,) = Program([apply("integral", term, T, *(num(k) / 4 for k in ends))]).run({})
    except NoValue:
        assert ends == (3, 5) or term.has("mod") or IMAGINARY in term.walk() or len(term.args) > 2
        return
    expected = mpmath.quad(function, mpmath.linspace(ends[0] / 4, ends[1] / 4, 3))
    assert acb(ball(value) - from_mpmath(expected) + acb(*[arb(0, 1e-12)] * 2)).contains(0)


@pytest.mark.parametrize(
    "term",
    [
        apply("integral", 1 / T, T, -1, 1),
        apply("integral", 1 / T, T, 0, 1),
        apply("integral", apply("sqrt", T), T, -1, 1),
        apply("integral", apply("exp", -T), T, 0, INFINITY),
        apply("sum", 1 / T**2, T, 1, INFINITY),
        apply("bigmax", 1 / T, T, 1, INFINITY),
        apply("bigmax", T, T, 2, 1),
    ],
)
def test_what_cannot_be_enclosed_has_no_value(term):
    with pytest.raises((NoValue, Unsupported)):
        Program([term]).run({})


def test_an_extremum_over_all_the_integers_is_not_taken_for_a_series():
    class Summing(Arithmetic):
        def series(self, *_):
            return fmpq(0)

    with pytest.raises(Unsupported):
        Program([apply("bigmax", 1 / T, T, 1, INFINITY)], arithmetic=Summing()).run({})


def test_a_ball_that_may_be_zero_has_no_reciprocal():
    for term in (1 / T, T**-2):
        with pytest.raises(Unknown):
            Program([term]).run({"t": arb(0, 1e-9)})


ABOVE, BELOW = acb(2, 0.25), acb(-3, 0.25)


@pytest.mark.parametrize(
    ("op", "arguments", "value"),
    [
        ("abs", [ABOVE], ABOVE), ("abs", [BELOW], -BELOW), ("re", [ABOVE], ABOVE),
        ("conj", [ABOVE], ABOVE), ("max", [BELOW, ABOVE], ABOVE), ("max", [ABOVE, BELOW], ABOVE),
        ("min", [BELOW, ABOVE], BELOW), ("min", [ABOVE, BELOW], BELOW), ("sign", [BELOW], -1),
        ("floor", [ABOVE / 4], 0), ("ceil", [ABOVE / 4], 1), ("lt", [BELOW, ABOVE], True),
        ("abs", [acb(0, 1)], None), ("max", [ABOVE, acb(2)], None), ("sqrt", [acb(-1)], None),
        ("max", [BELOW, BELOW + 1, ABOVE], None), ("mod", [ABOVE, BELOW], None),
        ("im", [ABOVE], None),
    ],
)  # fmt: skip
def test_off_the_real_axis_a_piecewise_function_continues_its_piece(op, arguments, value):
    """Arb bounds its error by these values. None stands for no continuation."""
    with nullcontext() if value is not None else pytest.raises(Unknown):
        assert _continue(op, tuple(arguments), False) == value
