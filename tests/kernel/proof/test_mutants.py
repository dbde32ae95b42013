"""Where mpmath shows that two terms differ, their equality is never proved."""

import random
from fractions import Fraction

import mpmath
import pytest

from lemmata.core import PI, Claim, Header, Term, apply, num, sym
from lemmata.elaborate.sequents import context_of
from lemmata.kernel.proof import prove

X, Y = sym("x"), sym("y")
UNARY = "exp log sqrt abs sin cos tan tanh atan asin asinh atanh sign floor".split()  # noqa: SIM905
COMPLEX_UNARY = [*UNARY[:-1], "conj", "re", "im", "arg"]
HALF = Fraction(1, 2)


def f(name, *args):
    return apply(name, *args)


# Each is true somewhere; most are false somewhere else, so the side conditions decide.
LAWS = [
    lambda a, b: (f("log", a * b), f("log", a) + f("log", b)),
    lambda a, b: (f("log", a**2), 2 * f("log", a)),
    lambda a, b: (f("log", f("exp", a)), a),
    lambda a, b: (f("exp", a + b), f("exp", a) * f("exp", b)),
    lambda a, b: (f("sqrt", a * b), f("sqrt", a) * f("sqrt", b)),
    lambda a, b: (f("sqrt", a**2), a),
    lambda a, b: (f("sqrt", 1 / a), 1 / f("sqrt", a)),
    lambda a, b: ((a**b) ** HALF, a ** (b / 2)),
    lambda a, b: (a ** (b + 1), a * a**b),
    lambda a, b: (f("abs", a * b), f("abs", a) * f("abs", b)),
    lambda a, b: (f("abs", a + b), f("abs", a) + f("abs", b)),
    lambda a, b: (f("sign", a) * a, f("abs", a)),
    lambda a, b: (f("sin", a + b), f("sin", a) * f("cos", b) + f("cos", a) * f("sin", b)),
    lambda a, b: (f("sqrt", 1 - f("sin", a) ** 2), f("cos", a)),
    lambda a, b: (f("atan", f("tan", a)), a),
    lambda a, b: (f("atan", a) + f("atan", 1 / a), PI / 2),
    lambda a, b: (f("cos", f("asin", a)), f("sqrt", 1 - a**2)),
    lambda a, b: (f("asinh", -a), -f("asinh", a)),
]


def random_term(rng, depth, names):
    if depth == 0:
        return rng.choice([X, X, Y, num(rng.choice([-2, -1, 1, 2, HALF]))])
    if rng.random() < 0.5:
        return f(rng.choice(names), random_term(rng, depth - 1, names))
    parts = (random_term(rng, rng.randrange(depth), names) for _ in range(2))
    return f(rng.choice(["add", "mul", "div"]), *parts)


def mutate(rng, term):
    if term.args and rng.random() < 0.7:
        k = rng.randrange(len(term.args))
        return term.with_args((*term.args[:k], mutate(rng, term.args[k]), *term.args[k + 1 :]))
    return rng.choice([-term, term + 1, 2 * term, f("abs", term)])


def value(term, point, is_complex):
    """Raises ArithmeticError where the term is undefined, or too close to a jump to tell."""
    if term.op in ("num", "sym"):
        return point.get(term.value) if term.op == "sym" else mpmath.mpmathify(term.value)
    if term.op == "const":
        return +mpmath.pi
    args = [value(part, point, is_complex) for part in term.args]
    edges = [part for a in args for part in (mpmath.re(a), mpmath.im(a), abs(a) - 1)]
    edges += [args[0] - mpmath.nint(args[0])] if term.op == "floor" else []
    if any(0 < abs(edge) < 1e-25 for edge in edges):
        raise ArithmeticError
    names = {"add": "fadd", "mul": "fmul", "div": "fdiv", "neg": "fneg", "pow": "power"}
    result = getattr(mpmath, (names | {"abs": "fabs"}).get(term.op, term.op))(*args)
    if not abs(result) < 1e6 or (mpmath.im(result) and not is_complex):
        raise ArithmeticError
    return result if mpmath.im(result) else mpmath.re(result)


def differ(sides, is_complex):
    numbers = [-2, -1, -0.375, 0, 0.625, 1, 3.25] + ([-1 + 0.5j, -1.5j] if is_complex else [])
    with mpmath.workdps(50):
        for x in numbers:
            for y in numbers:
                point = {"x": mpmath.mpmathify(x), "y": mpmath.mpmathify(y)}
                try:
                    left, right = (value(side, point, is_complex) for side in sides)
                except ArithmeticError:
                    continue
                if abs(left - right) > 1e-15:
                    return True
    return False


def trial(rng, is_complex):
    """Whether a random claim is proved; it must then hold at every point tried."""
    names = COMPLEX_UNARY if is_complex else UNARY
    left, right = rng.choice(LAWS)(*(random_term(rng, rng.randrange(3), names) for _ in range(2)))
    if rng.random() < 0.4:
        right = mutate(rng, right)
    statement = f("eq", left, right)
    complexes = (f("in", s, Term("complexes")) for s in (X, Y))
    claim = Claim(Header("mutant"), statement, tuple(complexes) if is_complex else ())
    is_proved = prove(claim, context_of(claim)) is not None
    assert not (is_proved and differ(statement.args, is_complex)), statement
    return is_proved


@pytest.mark.parametrize(("is_complex", "count"), [(False, 100), (True, 25)])
def test_what_is_proved_holds(is_complex, count):
    rng = random.Random(0)
    assert sum(trial(rng, is_complex) for _ in range(count)) >= count // 5


def test_the_oracle_sees_a_difference():
    assert differ((f("sqrt", X**2), X), False)
    assert not differ((f("log", X * Y), f("log", X) + f("log", Y)), False)
    assert differ((f("log", X * Y), f("log", X) + f("log", Y)), True)
