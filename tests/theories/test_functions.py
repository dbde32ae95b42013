"""The common functions, more closely than `test_entries.py` looks at all of them."""

from contextlib import suppress
from itertools import product
from random import Random

import mpmath
import pytest
from flint import acb, arb, ctx, fmpq

from lemmata.core import FUNCTIONS, Term, sym
from lemmata.kernel.calculus import derivative
from lemmata.kernel.evaluate import Field, Program
from lemmata.kernel.numbers import NoValue, Undefined, Unknown, Unsupported, ball
from lemmata.kernel.operations import OPERATIONS, evaluate
from lemmata.search.numerical.estimates import from_mpmath, to_mpmath
from lemmata.search.replay import Mpmath, lift, lower

NAMES = sorted(OPERATIONS.common)
REAL_ONLY = {"floor", "ceil", "mod", "gcd", "atan2"}


def arity(name):
    return 2 if name == "pow" else FUNCTIONS[name].arity


def draw(random, is_complex):
    def part():
        kind = random.randrange(4)
        if kind == 0:
            return fmpq(random.randint(-4, 6))
        return fmpq(random.randint(-12, 12), 4 if kind == 1 else 16 if is_complex else 13)

    return acb(part(), part()) if is_complex and random.random() < 0.7 else part()


HALVES = [fmpq(k, 2) for k in range(-6, 7)]
NEAR_BRANCH_POINTS = [fmpq(k, 8) for k in (-9, -7, -3, -2, -1, 1, 7, 9)]
PLANE = [acb(a, b) for a in (-2, -1, -0.5, 0, 0.5, 1, 2) for b in (-2, -1, -0.5, 0.5, 1, 2)]


def landmarks(name, over_complexes):
    """Every pole, zero and branch point near the origin is among them, or between two."""
    last = HALVES + PLANE if over_complexes and name not in REAL_ONLY else HALVES
    first = HALVES[2:-2] if over_complexes else HALVES
    return product(*[first] * (arity(name) - 1), last[:: arity(name) if over_complexes else 1])


@pytest.mark.parametrize("over_complexes", [False, True])
@pytest.mark.parametrize("name", NAMES)
def test_a_value_at_a_landmark_is_that_of_mpmath(name, over_complexes):
    for arguments in landmarks(name, over_complexes):
        try:
            value = evaluate(name, arguments, over_complexes)
        except NoValue:
            continue
        assert over_complexes or type(value) is not acb
        if name in ("pow", "root") and arguments[0] == 0 and type(arguments[1]) is acb:
            assert value == 0 and arguments[1].real > 0  # mpmath has no value here
            continue
        if name == "besselk" and arguments[1] == -1 and abs(arguments[0]) == fmpq(3, 2):
            continue  # an exact zero, at which mpmath does not converge
        with mpmath.workprec(70):
            rule = Mpmath().rule(name, None, over_complexes)
            expected = ball(lower(rule(*map(lift, arguments))))
        assert abs(ball(value) - expected) < 1e-12 * (1 + abs(expected)), arguments


@pytest.mark.parametrize("name", [n for n in NAMES if OPERATIONS[n].has_branch_cut])
def test_no_function_is_called_holomorphic_on_its_cut(name):
    step, operation = 2.0**-30, OPERATIONS[name]
    near = product(*[HALVES[5:9]] * (arity(name) - 1), NEAR_BRANCH_POINTS)
    turned = [(acb(0, x),) for x in NEAR_BRANCH_POINTS] if arity(name) == 1 else []
    for *others, z in (*landmarks(name, True), *near, *turned):
        for point in ([*others, z], [z, *others]):
            k, boxes = point.index(z), list(map(acb, point))
            boxes[k] += acb(arb(0, step), arb(0, step))
            if not operation.holomorphic(*boxes):
                continue
            moved = (
                [*point[:k], z + h, *point[k + 1 :]] for h in (acb(step, step), -acb(step, step))
            )
            with suppress(NoValue):
                evaluate(name, point, True)
                one, other = (ball(evaluate(name, arguments, True)) for arguments in moved)
                assert not abs(one - other) > 1e-6 * (1 + abs(one)), point


@pytest.mark.parametrize("name", NAMES)
def test_a_wide_ball_encloses_the_values_inside_it(name):
    random = Random(1)
    for _ in range(40):
        centres = [draw(random, False) for _ in range(arity(name))]
        try:
            wide = evaluate(name, [*centres[:-1], arb(centres[-1], 0.125)], False)
        except NoValue:
            continue
        for offset in (-3, 0, 3):
            inside = evaluate(name, [*centres[:-1], centres[-1] + fmpq(offset, 32)], False)
            assert ball(wide).overlaps(ball(inside)), (centres, offset)


@pytest.mark.parametrize("over_complexes", [False, True])
@pytest.mark.parametrize("name", NAMES)
def test_derivative_matches_difference_quotients_from_every_side(name, over_complexes):
    random, names = Random(2), ["a", "b"][: arity(name)]
    term = Term(name, tuple(map(sym, names)))
    field = Field(over_complexes, frozenset(names if over_complexes else ()))
    step = fmpq(1, 2**60)
    steps = [step, -step, *([acb(0, step), acb(0, -step)] if over_complexes else [])]
    for variable in names:
        try:
            slope = Program([derivative(term, variable, over_complexes)], field)
        except Unsupported:
            continue
        function = Program([term], field)
        for _ in range(25):
            point = {key: draw(random, over_complexes) for key in names}
            try:
                (claimed,), (centre,) = slope.run(point, 256), function.run(point, 256)
            except NoValue:
                continue
            for h in steps:
                with ctx.workprec(256):
                    try:
                        (moved,) = function.run({**point, variable: point[variable] + h}, 256)
                    except NoValue:
                        continue  # the edge of the domain
                    error = abs(ball((moved - centre) / h - claimed))
                    assert not error > 1e-4 * (1 + abs(ball(claimed))), (variable, point, h)


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("log", [0]), ("log", [-1]), ("sqrt", [-1]), ("asin", [2]), ("acos", [-2]), ("acosh", [0]),
        ("atanh", [1]), ("atanh", [-1]), ("atanh", [2]), ("acoth", [fmpq(1, 2)]), ("acoth", [1]),
        ("pow", [0, -1]), ("pow", [0, fmpq(-1, 2)]), ("pow", [-8, fmpq(1, 3)]), ("root", [-1, 2]),
        ("root", [2, 0]), ("gamma", [0]), ("gamma", [-3]), ("factorial", [-1]), ("digamma", [0]),
        ("beta", [0, 1]), ("beta", [1, -1]), ("zeta", [1]), ("cot", [0]), ("csc", [0]),
        ("coth", [0]), ("csch", [0]), ("acot", [0]), ("arg", [0]), ("atan2", [0, 0]),
        ("mod", [1, 0]), ("gcd", [fmpq(1, 2), 1]), ("lambertw", [-1]), ("bessely", [0, 0]),
        ("besselk", [0, -1]), ("besselj", [fmpq(1, 2), -1]), ("besselj", [fmpq(-1, 2), 0]),
        ("rising", [1, -1]), ("polygamma", [1, -1]), ("gamma_upper", [0, -1]),
        ("gamma_upper", [-1, -1]), ("lambertw", [fmpq(-2, 5)]), ("root", [-1, fmpq(1, 2)]),
        ("binomial", [-1, fmpq(1, 2)]), ("polygamma", [-1, 1]), ("polygamma", [fmpq(1, 2), 1]),
    ],
)  # fmt: skip
def test_outside_the_real_domain_there_is_no_value(name, arguments):
    with pytest.raises(Undefined):
        evaluate(name, list(map(fmpq, arguments)), False)


@pytest.mark.parametrize(
    ("name", "arguments", "value"),
    [
        ("pow", [0, 0], 1), ("pow", [0, fmpq(1, 2)], 0), ("pow", [-2, 3], -8), ("sqrt", [0], 0),
        ("pow", [fmpq(4, 9), fmpq(3, 2)], fmpq(8, 27)), ("root", [-8, 3], -2), ("root", [0, 2], 0),
        ("binomial", [-1, 0], 1), ("binomial", [-2, 3], -4), ("binomial", [2, 3], 0),
        ("binomial", [2, -1], 0), ("binomial", [0, 0], 1), ("rising", [-2, 0], 1),
        ("rising", [-3, 2], 6), ("gamma", [1], 1), ("factorial", [0], 1), ("factorial", [4], 24),
        ("beta", [2, 3], fmpq(1, 12)), ("acos", [1], 0), ("acosh", [1], 0), ("besselj", [0, 0], 1),
        ("besselj", [-1, 0], 0), ("besselj", [fmpq(1, 2), 0], 0), ("mod", [-1, 3], 2),
        ("binomial", [0, 1], 0), ("binomial", [5, 2], 10), ("rising", [3, -1], fmpq(1, 2)),
    ],
)  # fmt: skip
def test_at_the_edge_of_the_domain_the_value_is_exact(name, arguments, value):
    assert evaluate(name, list(map(fmpq, arguments)), False) == value


@pytest.mark.parametrize("name", ["log", "sqrt", "sign", "floor", "ceil", "gamma", "arg", "cot"])
def test_a_ball_across_a_boundary_is_unknown(name):
    with pytest.raises(Unknown):
        evaluate(name, [arb(0, 1e-9)], False)


@pytest.mark.parametrize("name", [n for n in NAMES if OPERATIONS[n].has_branch_cut])
def test_no_box_that_touches_a_branch_point_is_called_holomorphic(name):
    point = {"asin": 1, "acos": -1, "atanh": 1, "acoth": -1, "acosh": 1}.get(name, 0)
    point = acb(0, 1) if name in ("atan", "acot", "asinh") else acb(point)
    point = acb(-arb(-1).exp()) if name == "lambertw" else point
    others = [acb(0.5)] * (arity(name) - 1)
    arguments = [point, *others] if name in ("pow", "root") else [*others, point]
    assert not OPERATIONS[name].holomorphic(*arguments)


def test_integer_power_of_a_ball_round_zero_is_finite():
    assert evaluate("pow", [arb(0, 1), fmpq(2)], False).contains(1)


def test_huge_powers_become_balls_or_unknown():
    tower = evaluate("pow", [fmpq(9), fmpq(9**9)], False)
    assert type(tower) is arb
    with pytest.raises(Unknown):
        evaluate("pow", [fmpq(9), tower], False)


def test_conversion_to_mpmath_and_back_keeps_the_value():
    assert from_mpmath(to_mpmath(mpmath, acb(0.5, -3))) == acb(0.5, -3)
