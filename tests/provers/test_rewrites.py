"""Random identities are never refuted, and their mutants are never proved."""

from random import Random

import mpmath
import pytest

from lemmata.core import Claim, Header, Settings, Term, apply, num, sym
from lemmata.provers.decide import decide

X, Y = sym("x"), sym("y")
SOUND = [
    lambda u, v: (u + v) - v,
    lambda u, v: u * (v**2 + 1) / (1 + v * v),
    lambda u, v: apply("log", apply("exp", u)),
    lambda u, v: u * (apply("sin", v) ** 2 + apply("cos", v) ** 2),
    lambda u, v: apply("max", u, v) + apply("min", u, v) - v,
    lambda u, v: apply("sign", u) * apply("sqrt", u**2),
    lambda u, v: ((u + 1) ** 2 - (u - 1) ** 2) / 4,
    lambda u, v: apply("asinh", apply("sinh", u)),
    lambda u, v: apply("sum", u / 3, sym("k"), 1, 3),
]


def grow(random, depth):
    if depth == 0:
        return random.choice([X, Y, num(random.randint(1, 4))])
    op = random.choice(["add", "mul", "div", "neg", "sin", "exp", "abs", "atan", "sqrt"])
    return apply(
        op, *(grow(random, depth - 1) for _ in range(2 if op in ("add", "mul", "div") else 1))
    )


def change(random, term, rule):
    if not term.args or term.op == "sum" or random.random() < 0.3:
        return rule(term)
    k = random.randrange(len(term.args))
    args = (*term.args[:k], change(random, term.args[k], rule), *term.args[k + 1 :])
    return Term(term.op, args, term.value)


def value(term, point):
    """Independent of the engine. Outside the real domain it raises."""
    if term.op in ("num", "sym"):
        return point.get(term.value) or mpmath.mpf(term.value.numerator) / term.value.denominator
    if term.op == "sum":
        return 3 * value(term.args[0], point)
    parts = [value(a, point) for a in term.args]
    own = {"add": mpmath.fadd, "mul": mpmath.fmul, "div": mpmath.fdiv, "neg": mpmath.fneg}
    own |= {"pow": mpmath.power, "abs": abs, "max": max, "min": min}
    return +mpmath.mpf((own.get(term.op) or getattr(mpmath, term.op))(*parts))


def differ(left, right):
    for x, y in ((0.7, 1.3), (-0.6, 0.9), (1.1, -0.8)):
        point = {"x": mpmath.mpf(x), "y": mpmath.mpf(y)}
        try:
            with mpmath.workdps(60):
                a, b = value(left, point), value(right, point)
        except (TypeError, ZeroDivisionError):
            continue
        if 1e-6 < abs(a - b) < 1e6:
            return True
    return False


def verdict(left, right):
    return decide(Claim(Header("random"), apply("eq", left, right)), Settings()).verdict


@pytest.mark.parametrize("seed", range(60))
def test_rewritten_terms_and_their_mutants(seed):
    random = Random(seed)
    left = right = grow(random, 2)
    for _ in range(2):
        right = change(random, right, lambda u: random.choice(SOUND)(u, grow(random, 1)))
    assert verdict(left, right) != "refuted"
    mutant = change(random, right, random.choice([lambda u: -u, lambda u: u + 1, lambda u: 2 * u]))
    assert not differ(left, mutant) or verdict(left, mutant) == "refuted"
