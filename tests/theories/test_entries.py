"""Every function's entry: values and cuts against mpmath, derivatives, and notation."""

import re
from contextlib import suppress
from itertools import islice
from random import Random

import mpmath
import pytest
from flint import acb, arb, ctx, fmpq

from lemmata.core import FUNCTIONS, Term, num, sym
from lemmata.core.latex import to_latex
from lemmata.elaborate.formulas import Scope, read_term
from lemmata.kernel.calculus import derivative
from lemmata.kernel.evaluate import Field, Program
from lemmata.kernel.numbers import NoValue, Unsupported, ball, settle
from lemmata.kernel.operations import OPERATIONS, evaluate
from lemmata.search.replay import Mpmath, lift, lower

NAMES = sorted(OPERATIONS)


def draw(random, name, is_complex):
    """Real points fall on both sides of 0, 1 and -1, and so on the cuts."""
    if re.search("Pi|RJ", name) and is_complex:  # elsewhere mpmath integrates for minutes
        return acb(random.randint(1, 7), random.randint(-3, 3)) / 16

    def part():
        kind = random.randrange(4)
        return fmpq(random.randint(-3, 5)) if kind == 0 else fmpq(random.randint(-25, 25), 4**kind)

    return settle(acb(part(), part())) if is_complex and random.random() < 0.5 else part()


def values(name, over_complexes):
    random, function = Random(name), OPERATIONS[name]
    for _ in range(400):
        arguments = [
            fmpq(random.randrange(6))
            if k in function.integers
            else draw(random, name, over_complexes)
            for k in range(function.arity)
        ]
        with suppress(NoValue):
            with ctx.workprec(80):
                value = evaluate(name, arguments, over_complexes)
            yield arguments, value


@pytest.mark.parametrize("name", NAMES)
def test_the_enclosure_holds_the_value_of_mpmath(name):
    compared, count = 0, 40 if name in OPERATIONS.common else 6
    for over_complexes in (False, True):
        for arguments, value in islice(values(name, over_complexes), count):
            assert over_complexes or type(value) is not acb
            with mpmath.workprec(140), ctx.workprec(140):
                try:
                    theirs = Mpmath().rule(name, None, over_complexes)(*map(lift, arguments))
                except (ValueError, ZeroDivisionError):  # at an exact zero it does not converge
                    continue
                assert not isinstance(theirs, arb | acb | fmpq)
                expected = ball(lower(theirs))
                if expected.is_finite():
                    slack = arb(0, 1) * (abs(expected) + 1) * arb(2) ** -90
                    assert acb(value - expected + acb(slack, slack)).contains(0), arguments
                    compared += 1
    assert compared >= count - 1


@pytest.mark.parametrize("name", [n for n in OPERATIONS.special if OPERATIONS[n].holomorphic])
def test_where_it_is_called_holomorphic_it_does_not_jump(name):
    function, step = OPERATIONS[name], 2.0**-40
    for arguments, _ in islice(values(name, True), 8):
        for k in sorted(set(range(function.arity)) - set(function.integers))[-3:]:
            boxes = list(map(acb, arguments))
            boxes[k] += acb(arb(0, step), arb(0, step))
            with suppress(NoValue), ctx.workprec(128):
                if function.holomorphic(*boxes) and evaluate(name, boxes, True) is not None:
                    near, far = (change(name, arguments, k, h) for h in (step, 1000 * step))
                    assert not near > far / 100 + 1e-9, (arguments, k)


def change(name, arguments, k, step):
    sides = (arguments[k] + way * acb(step, step) for way in (-1, 1))
    one, other = (evaluate(name, [*arguments[:k], z, *arguments[k + 1 :]], True) for z in sides)
    return abs(ball(one - other))


@pytest.mark.parametrize(
    "name",
    [*(n for n, f in OPERATIONS.special.items() if f.partials), "zeta", "StruveH", "JacobiSN"],
)
def test_a_derivative_is_that_of_mpmath(name):
    function, compared = OPERATIONS[name], 0
    names = [f"x{k}" for k in range(function.arity)]
    term = Term(name, tuple(map(sym, names)))
    slope = Program([derivative(term, names[function.variable])], Field())
    theirs = Mpmath().rule("slope_of", (name, function.variable, 1), False)
    for arguments, _ in islice(values(name, False), 12):
        with suppress(NoValue, Unsupported), mpmath.workprec(70):
            if compared < 3 and arguments[function.variable] not in (0, 1):
                (ours,) = slope.run(dict(zip(names, arguments, strict=True)))
                expected = ball(lower(theirs(*map(lift, arguments))))
                assert abs(ball(ours) - expected) < 1e-12 * (1 + abs(expected)), arguments
                compared += 1
    assert compared


@pytest.mark.parametrize("name", [name for name, f in FUNCTIONS.items() if f.notation and f.arity])
def test_it_is_read_in_each_notation_and_as_it_is_printed(name):
    function = FUNCTIONS[name]
    term = Term(name, tuple(num(k + 3) for k in range(function.arity)))
    assert read_term(to_latex(term), Scope()) == term
    scope = Scope().assume(rf"\text{{standard {name}}}")
    for notation in function.notation:
        form, _, implied = notation.removeprefix("?").partition(" with ")
        read = read_term(re.sub(r"#(\d+)", lambda place: str(int(place[1]) + 2), form), scope)
        shown = [k for k in range(function.arity) if f"#{k + 1}=" not in implied]
        assert read.op == name
        assert [read.args[k] for k in shown] == [term.args[k] for k in shown]
