"""The free algebra's closed forms against quadrature and plain loops, which know none of them."""

import math
from fractions import Fraction

import numpy as np
import pytest
from scipy import integrate, stats

from lemmata.core import Term, num, sym
from lemmata.kernel.free.algebra import Algebra
from lemmata.kernel.free.binders import INDEX
from lemmata.kernel.free.consequences import solution
from lemmata.kernel.free.language import ABSENT, INFINITY, Budget, GiveUp, Name, Steady, Traits

VALUES = {
    **{"a": 0.7, "b": -1.3, "c": 2.1, "n": 5, r"\pi": math.pi},
    **{
        "u": np.array([[0.3], [-1.1]]),
        "v": np.array([[1.4], [0.2]]),
        "w": np.array([[0.5], [0.9]]),
    },
    **{"A": np.array([[2.0, 0.4], [0.4, 1.0]]), "B": np.array([[1.0, -0.3], [-0.3, 1.5]])},
    "M": np.array([[1.0, 2.0], [-0.5, 0.3]]),
}


def name(base, shape="scalar", *arguments, **traits):
    return Term("name", arguments, Name(base, "_" * len(arguments), Traits(shape, **traits)))


def op(kind, *parts, value=None):
    return Term(kind, tuple(p if isinstance(p, Term) else num(p) for p in parts), value)


def mul(*parts):
    return op("mul", *parts)


def less(p, q):
    return op("add", p, mul(-1, q))


def bind(kind, body, low, high=ABSENT):
    return op("bind", body, sym("k"), low, high, ABSENT, value=kind)


def whole(body, variable):
    return op("linear", body, op("along", variable), value="int")


a, c, n = (name(k, is_positive=True, is_integer=k == "n") for k in "acn")
b, y, k = name("b"), name("y"), op("variable", sym("k"), value=INDEX)
u, v, w, z = (name(letter, "vector") for letter in "uvwz")
A, B, M = (name(letter, "matrix") for letter in "ABM")


def value(term, at):
    kind = term.op
    if kind in ("num", "sym", "infinity"):
        return {"num": float, "sym": at.get}.get(kind, lambda _: math.inf)(term.value)
    if kind == "bind":
        low, letter = value(term.args[2], at), term.args[1].value

        def body(x):
            return value(term.args[0], at | {letter: x})

        if term.value == "lim":
            return body(1e9 if low == math.inf else low + 1e-9)
        high = value(term.args[3], at)
        if term.value == "int":
            return integrate.quad(body, low, high)[0]
        values = map(body, range(round(low), round(high) + 1))
        return sum(values) if term.value == "sum" else math.prod(values)
    if kind == "linear":
        tag = term.args[1]
        weighted = mul(term.args[0], *tag.args[1:])
        letter, grid = tag.args[0].value.base, np.linspace(-11, 11, 45)
        if letter == "y":
            return integrate.quad(lambda x: value(weighted, at | {"y": x}), -30, 30)[0]
        points = (np.array([[p], [q]]) for p in grid[4:-4] for q in grid[4:-4])
        return sum(value(weighted, at | {letter: x}) for x in points) / 4
    parts = [value(part, at) for part in term.args]
    if kind == "name":
        return (
            math.sin(3 * parts[0]) if parts else (VALUES | at)[term.value.base or term.value.form]
        )
    if kind == "mul":
        result = 1.0
        for part in parts:
            result = result @ part if np.ndim(result) and np.ndim(part) else result * part
            result = result.item() if np.size(result) == 1 and np.ndim(result) else result
        return result
    if kind == "pow" and np.ndim(parts[0]):
        return np.linalg.matrix_power(parts[0], round(parts[1]))
    if kind == "normal" and np.ndim(parts[0]):
        square = (parts[0].T @ np.linalg.solve(parts[1], parts[0])).item()
        return math.exp(-square / 2) / (2 * math.pi * math.sqrt(np.linalg.det(parts[1])))
    return {
        **{"add": lambda *x: sum(x), "variable": lambda x: x, "pow": math.pow, "exp": math.exp},
        **{"log": math.log, "transpose": np.transpose, "identity": lambda: np.eye(2)},
        "trace": lambda x: np.trace(x) if np.ndim(x) else x,
        "normal": lambda x, s: stats.norm.pdf(x, scale=math.sqrt(s)),
    }[kind](*parts)


def algebra():
    steady = {Steady(kind, letter) for kind in ("int", "lim", "expect") for letter in VALUES}
    return Algebra(frozenset(steady), shifts=True, budget=Budget(50_000))


def normal(point, mean, variance):
    return op("normal", less(point, mean), variance)


def mean_of(body):
    return op("linear", body, op("along", z, normal(z, u, A), value="law"), value="expect")


def decay(power):
    return op("exp", mul(-1, a, op("pow", k, power)))


def dot(p, *rest):
    return mul(op("transpose", p), *rest)


BELL = op("exp", less(mul(b, y), mul(a, y, y)))
CLOSED = [
    bind("int", op("pow", k, -2), c, INFINITY),
    bind("int", op("add", op("pow", k, -1), op("pow", k, Fraction(1, 2)), 3), a, c),
    *(bind("int", mul(op("pow", k, d), decay(1)), b, c) for d in range(3)),
    *(bind("int", mul(op("pow", k, d), decay(2)), c, INFINITY) for d in (1, 3)),
    bind("lim", op("add", mul(k, k), op("exp", mul(b, k))), c),
    bind("lim", op("add", 1, op("pow", k, -1), mul(k, decay(1))), INFINITY),
    *(whole(mul(op("pow", y, d), BELL), y) for d in range(3)),
    *(whole(mul(op("pow", y, d), normal(b, y, c)), y) for d in range(3)),
    whole(mul(normal(y, b, a), normal(c, y, c)), y),
    whole(mul(normal(z, u, A), normal(v, z, B)), z),
    whole(mul(normal(z, u, A), z, op("transpose", z)), z),
    mean_of(mul(dot(v, z), dot(z, M, w))),
    mean_of(op("add", dot(z, M, z), dot(v, M, z))),
]
LEFT_ALONE = [
    bind("int", decay(2), 0, c),
    bind("int", mul(k, k, decay(2)), 0, c),
    bind("int", op("exp", less(k, mul(k, k))), 0, c),
    bind("lim", op("exp", mul(b, k)), INFINITY),
    bind("lim", op("pow", k, -1), 0),
    whole(mul(normal(mul(2, y), b, a), y), y),
    whole(mul(normal(y, b, op("add", 1, mul(y, y)))), y),
    mean_of(mul(dot(v, z), dot(v, z), dot(v, z))),
]
J = op("variable", sym("j"), value=INDEX)
WAVE = name("x", "scalar", mul(k, J, J))
REARRANGED = [
    *(
        bind("int", mul(k, op("bind", WAVE, sym("j"), low, high, ABSENT, value="int")), *ends)
        for low, high, ends in [(0, a, (1, c)), (1, c, (0, a)), (0, k, (1, c))]
    ),
    bind("sum", mul(op("pow", a, k), name("x", "scalar", less(n, k))), 0, less(n, 1)),
    bind("prod", op("pow", a, name("x", "scalar", k)), 1, n),
    mul(op("pow", dot(M, M), -1), op("transpose", M), M, u),
    dot(u, op("pow", op("add", A, M), -1), M, v),
]


@pytest.mark.parametrize("term", [*CLOSED, *REARRANGED])
def test_a_closed_form_has_the_value_of_its_term(term):
    ring = algebra()
    form = ring.term(ring.reduced(ring.normal(term)))
    assert form != term and form.has("bind", "linear") == (term in REARRANGED[:5])
    assert np.allclose(value(form, {}), value(term, {}), rtol=1e-5, atol=1e-7)


@pytest.mark.parametrize("term", LEFT_ALONE)
def test_a_near_miss_has_no_closed_form(term):
    ring = algebra()
    assert ring.term(ring.normal(term)).has("bind", "linear")


@pytest.mark.parametrize("first", [A, B])
@pytest.mark.parametrize("second", [A, B])
def test_a_product_of_normal_densities_is_accepted_only_if_it_is_right(first, second):
    inverse = op("pow", op("add", A, B), -1)
    mean = op("add", mul(first, inverse, u), mul(A, inverse, v))
    left = mul(normal(w, u, A), normal(w, v, B))
    right = mul(normal(u, v, op("add", A, B)), normal(w, mean, mul(A, inverse, second)))
    ring = algebra()
    is_right = math.isclose(value(left, {}), value(right, {}))
    assert ring.vanishes(ring.difference(left, right)) == is_right == (first == second == B)


@pytest.mark.parametrize("start", [0, 1])
def test_a_recurrence_is_solved(start):
    def member(index):
        return name("x", "scalar", index)

    formula = op("add", mul(less(1, a), member(k)), mul(b, k))
    solved = solution(algebra(), op("eq", member(op("add", k, 1)), formula), start)
    x = math.sin(3 * start)
    for index in range(start, 6):
        x = 0.3 * x - 1.3 * index
    assert math.isclose(value(solved.args[1], {"k": 6}), x)
    with pytest.raises(GiveUp):
        solution(algebra(), op("eq", member(op("add", k, 1)), mul(k, member(k))), start)
