"""The free algebra against an evaluator of its own, which knows none of its rules.

Random terms are evaluated in random models. A term must have the value of its normal form, and
an inequality that is proved must hold.
"""

import math
import random
from contextlib import suppress
from fractions import Fraction
from itertools import permutations

import numpy as np
import pytest

from lemmata.core import Claim, Header, Term, num, sym
from lemmata.kernel import conclude
from lemmata.kernel.free.algebra import Algebra
from lemmata.kernel.free.binders import INDEX
from lemmata.kernel.free.language import ABSENT, IDENTITY, Budget, GiveUp, Name, Steady, Traits
from lemmata.kernel.free.moves import Move
from lemmata.kernel.free.order import Order
from lemmata.kernel.free.proofs import FreeProof
from lemmata.kernel.free.rewriting import Rewrite

SIZE, OUTCOMES = 2, 3
RANDOM = "Xg"
STEADY = frozenset(Steady("expect", letter) for letter in "abpnuvABfc")
SHAPES = {"scalar": (), "vector": (SIZE, 1), "matrix": (SIZE, SIZE)}


def name(base, shape="scalar", *arguments, **traits):
    return Term("name", arguments, Name(base, "_" * len(arguments), Traits(shape, **traits)))


def op(kind, *parts, value=None):
    return Term(kind, tuple(p if isinstance(p, Term) else num(p) for p in parts), value)


N, P = name("n", is_integer=True, is_positive=True), name("p", is_positive=True)
A, B = name("a"), name("b")


class Model:
    """Each name gets random values, which vary with the outcome if the name is random."""

    def __init__(self, seed):
        self.seed = seed

    def named(self, term, arguments, outcome):
        known = term.value
        if known.base == "n":
            return 3.0
        key = (
            self.seed,
            known.base,
            [round(a, 6) + 0.0 for a in arguments],
            known.base in RANDOM and outcome,
        )
        rng = random.Random(str(key))
        low = 0.3 if known.traits.is_positive else -2
        shape = SHAPES[known.traits.shape]
        values = [rng.uniform(low, 2) for _ in range(math.prod(shape))]
        return np.reshape(values, shape) if shape else values[0]

    def value(self, term, bound, outcome):
        kind = term.op
        if kind in ("num", "sym"):
            return float(term.value) if kind == "num" else bound[term.value]
        if kind == "linear":
            return sum((k + 1) * self.value(term.args[0], bound, k) for k in range(OUTCOMES)) / 6
        if kind == "bind":
            body, index, low, high, _ = term.args
            first, last = (round(self.value(end, bound, outcome)) for end in (low, high))
            values = [
                self.value(body, bound | {index.value: k}, outcome) for k in range(first, last + 1)
            ]
            return {"sum": sum, "prod": math.prod, "sup": max}[term.value](values)
        parts = [self.value(part, bound, outcome) for part in term.args]
        if kind == "name":
            return self.named(term, parts, outcome)
        if kind == "mul":
            result = 1.0
            for part in parts:
                result = result @ part if np.ndim(result) and np.ndim(part) else result * part
                result = result.item() if np.size(result) == 1 and np.ndim(result) else result
            return result
        if kind == "pow" and np.ndim(parts[0]):
            return np.linalg.matrix_power(parts[0], round(parts[1]))
        rules = {
            **{"add": lambda *x: sum(x), "variable": lambda x: x, "pow": math.pow, "max": max},
            **{"exp": math.exp, "log": lambda x: math.log(abs(x) if self.is_lenient else x)},
            **{"abs": abs, "transpose": np.transpose, "identity": lambda: np.eye(SIZE)},
            "trace": lambda x: np.trace(x) if np.ndim(x) else x,
            "inner": lambda x, y: np.sum(x * y),
            "norm": lambda x: np.sqrt(np.sum(x * x)) if term.value is None else np.sum(np.abs(x)),
            "multilinear": lambda *x: math.prod(x),
        }
        return rules[kind](*parts)

    def __call__(self, term, is_lenient=False):
        """A normal form's logarithm is that of the absolute value."""
        self.is_lenient = is_lenient
        return self.value(term, {}, 0)


def random_term(rng, shape, depth, indices=()):
    def part(kind=shape, inside=indices):
        return random_term(rng, kind, depth - 1, inside)

    def binder(kind):
        index = f"i{len(indices)}"
        low, high = num(rng.choice((0, 1, 1, 2))), N + rng.choice((-1, 0, 0, 1))
        return op("bind", part(inside=(*indices, index)), sym(index), low, high, ABSENT, value=kind)

    if depth <= 0 or rng.random() < 0.12:
        below = [op("variable", sym(i), value=INDEX) + rng.choice((0, 0, 1, -1)) for i in indices]
        below = rng.sample(below, rng.randint(0, len(below)))
        letter = rng.choice({"scalar": "abX", "vector": "uvg", "matrix": "AB"}[shape])
        others = {"scalar": [P, num(2), num(Fraction(-1, 3))], "matrix": [IDENTITY]}.get(shape, [])
        return rng.choice([name(letter, shape, *below)] * 4 + others)
    makers = [
        lambda: op("add", part(), op("mul", rng.choice((1, -1)), part())),
        lambda: op("add", part(), part()),
        lambda: op("mul", part("scalar"), part()),
        lambda: op("linear", part(), value="expect"),
        lambda: binder("sum"),
    ]
    makers += {
        "scalar": [
            lambda: op(
                "pow", part(), rng.choice((2, -1, -2, Fraction(1, 2), Fraction(3, 2), N, A))
            ),
            lambda: op("mul", part(), op("pow", part(), -1)),
            lambda: op(rng.choice(("exp", "log", "abs")), part()),
            lambda: op("max", part(), part()),
            lambda: binder(rng.choice(("prod", "sup"))),
            lambda: op("inner", part("vector"), part("vector")),
            lambda: op("norm", part("vector"), value=rng.choice((None, "1"))),
            lambda: op("trace", part("matrix")),
        ],
        "vector": [
            lambda: op("mul", part("matrix"), part()),
            lambda: op("multilinear", part(), part(), value="hadamard"),
        ],
        "matrix": [
            lambda: op("mul", part(), part()),
            lambda: op("mul", part("vector"), op("transpose", part("vector"))),
            lambda: op("transpose", part()),
            lambda: op("pow", name("A", "matrix"), rng.choice((-1, 2, N))),
        ],
    }[shape]
    return rng.choice(makers)()


def algebra(shifts=False):
    return Algebra(STEADY, shifts=shifts, budget=Budget(20_000))


def values_of(term, seeds):
    """In the models in which it is defined, and of moderate size."""
    for model in map(Model, seeds):
        try:
            with np.errstate(all="raise"):
                value = model(term)
        except (ValueError, ArithmeticError):
            continue
        if np.all(np.abs(value) < 1e5):
            yield model, value


def compare(seeds):
    compared = 0
    for seed in seeds:
        rng = random.Random(seed)
        term = random_term(rng, rng.choice(("scalar", "scalar", "vector", "matrix")), 3 + seed % 2)
        ring = algebra(shifts=seed % 3 == 0)
        try:
            ring.learn_domain(term)
            form = ring.term(ring.normal(term))
        except GiveUp:
            continue
        for model, value in values_of(term, range(2)):
            try:
                other = model(form, is_lenient=True)
            except (ValueError, ArithmeticError):
                continue  # a peeled term may lie outside the range on which the sum is defined
            assert np.allclose(value, other, rtol=1e-6, atol=1e-6), seed
            compared += 1
    return compared


def test_a_term_has_the_value_of_its_normal_form():
    assert compare(range(500)) > 600


def bounds(seeds):
    proved = 0
    for seed in seeds:
        rng = random.Random(seed)
        u, v = (random_term(rng, "vector", rng.randint(0, 1)) for _ in range(2))
        whole, mean = op("norm", op("add", u, v)), op("linear", u, value="expect")
        pieces = [op("inner", u, v), op("inner", u, u), op("inner", v, v), whole, op("norm", u)]
        pieces += [op("norm", v), op("mul", op("norm", u), op("norm", v)), op("norm", mean)]
        pieces += [op("linear", op("norm", u), value="expect"), A * A, A * B, B * B]
        weights = (-2, -1, 1, 1, 2, P, op("pow", P, -1), A)
        gap = op("add", *(op("mul", rng.choice(weights), x) for x in rng.sample(pieces, 3)))
        gap = rng.choice((gap, gap, op("linear", gap, value="expect")))
        moves = [
            Move("Cauchy-Schwarz", (u, v)),
            Move("triangle", (whole, u, v)),
            Move("Jensen", (mean,)),
        ]
        ring = algebra()
        try:
            reasons = Order(ring, (), lambda _, moves=moves: moves).reasons(ring.normal(gap))
        except GiveUp:
            continue
        if reasons is not None:
            proved += 1
            assert all(value > -1e-9 for _, value in values_of(gap, range(12))), seed
    return proved


def test_an_inequality_that_is_proved_holds():
    assert bounds(range(250)) > 15


def over(kind, body, low=1):
    return op("bind", body, sym("i"), low, N, ABSENT, value=kind)


def test_a_comparison_of_suprema_means_and_curves_holds():
    """Every pair of these is compared both ways, so most of the claims are near misses."""
    i = op("variable", sym("i"), value=INDEX)
    x, a, u = name("X", "scalar", i), name("a", "scalar", i), name("u", "vector", i)
    size, matrix, v = op("exp", x), name("A", "matrix"), name("v", "vector")

    def mean(body):
        return op("linear", body, value="expect")

    groups = [
        [over("sup", x + a), over("sup", x) + over("sup", a), over("sup", x, 2) + over("sup", a)],
        [over("sup", mean(x)), mean(over("sup", x)), over("sum", mean(x)), mean(over("sum", size))],
        [over("sup", size), over("sum", size), over("sum", size, 2), over("prod", size)],
        [
            op("log", mean(over("sup", size))),
            mean(op("log", over("sup", size))),
            over("sup", mean(x)),
        ],
        [over("prod", size), over("prod", size + P), over("prod", a), over("prod", a + P)],
        [op("norm", over("sum", u)), over("sum", op("norm", u)), over("sup", op("norm", u))],
        [op("exp", A), A + 1, A + 2, op("abs", A), A, op("log", P), P + num(-1), op("log", P + 1)],
        [
            op("norm", matrix * v),
            op("norm", matrix) * op("norm", v),
            op("norm", matrix * matrix * v),
        ],
    ]
    proved = 0
    for small, large in (pair for group in groups for pair in permutations(group, 2)):
        ring, gap = algebra(), op("add", large, op("mul", -1, small))
        ring.learn_domain(gap)
        closed = [node for node in gap.walk() if node.args and not node.free]
        moves = [Move(k, (n,)) for n in closed for k in ("tangent", "Jensen", "triangle", "sign")]
        moves.append(Move("operator norm", (op("norm", matrix), v)))
        with suppress(GiveUp):
            if Order(ring, (), lambda _, moves=moves: moves).reasons(ring.normal(gap)) is not None:
                proved += 1
                assert all(value > -1e-9 for _, value in values_of(gap, range(25))), (small, large)
    assert proved >= 15


@pytest.mark.parametrize(("assumed", "verdict"), [(True, "proved"), (False, "open")])
def test_a_proof_uses_only_the_premises_of_its_sequent(assumed, verdict):
    premise = op("eq", A, op("mul", 2, B))
    goal = op("eq", op("pow", A, 2), op("mul", 4, B, B))
    sequent = Claim(Header("step"), goal, (premise,) * assumed)
    assert conclude(sequent, FreeProof(algebra(), [Rewrite(premise, (), A)])).verdict == verdict


def test_a_factor_of_a_zero_product_need_not_be_zero():
    premise = op("eq", op("mul", A, B), 0)
    sequent = Claim(Header("step"), op("eq", A, 0), (premise,))
    assert conclude(sequent, FreeProof(algebra(), [Rewrite(premise, (), A)])).verdict == "open"
