"""Printing a term and reading it back gives the term, and every span holds its node's text."""

import random

import pytest

from lemmata.core import FUNCTIONS, IMAGINARY, INFINITY, PI, TRUE, E, Header, Term, apply, num, sym
from lemmata.core.latex import to_latex
from lemmata.elaborate.formulas import Scope, read_claims, read_term

DECLARED = (
    r"A, B \in \mathbb{R}^{n \times n}, u, v \in \mathbb{R}^n, z \in \mathbb{C}, X \sim P, "
    r"f : \mathbb{R} \to \mathbb{R}, g : \mathbb{R}^2 \to \mathbb{R}, a_j \in \mathbb{R}"
)
SCOPE = Scope().assume(DECLARED)
NAMES = ["x", "y", r"\alpha", r"\hat{q}", "s_{in}", r"\mathrm{rate}", "w^{*}", "c'", r"\sigma_{x}"]
X, n = sym("X"), sym("n")


class Terms:
    def __init__(self, seed):
        self.random = random.Random(seed)

    def pick(self, *makers):
        return self.random.choice(makers)()

    def several(self, op, first, *rest):
        # Brackets round a leading sum or product are printed only if an author typed them.
        return apply(op, first.at((0, 0)) if first.op == op else first, *rest)

    def scalar(self, depth):
        if depth == 0:
            return self.pick(
                lambda: sym(self.random.choice(NAMES)),
                lambda: sym(self.random.choice(NAMES[:3])),
                lambda: num(self.random.choice([0, 1, 2, 3, 12])),
                lambda: self.random.choice([PI, E, IMAGINARY, Term("const", (), "euler")]),
                lambda: apply("index", sym("a"), self.random.choice([num(1), n, n + 1])),
                lambda: apply("index", sym("A"), num(1), n),
            )

        def s():
            return self.scalar(self.random.randrange(depth))

        def function():
            op = self.random.choice(sorted(set(FUNCTIONS.common) - {"conj"}))
            if op.startswith("bessel"):
                return apply(op, self.random.choice([num(0), sym("x"), n + 1]), s())
            return apply(op, *(s() for _ in range(FUNCTIONS[op].arity)))

        def power():
            base = s()
            is_entry = base.op == "index" and "A" in base.free  # A_{ij}^p has two readings
            return apply("exp", s()) if base == E or is_entry else base ** s()

        def counted():
            op, k = self.random.choice(["sum", "prod", "bigmax", "bigmin"]), sym("k")
            body = self.several("mul", s(), apply("index", sym("a"), k))
            return apply(op, body, k, 1, n, *[apply("ne", k, 2)] * self.random.randrange(2))

        t = sym("t")
        return self.pick(
            *[lambda: self.several("add", s(), s(), -s())] * 4,
            *[lambda: self.several("mul", s(), s())] * 4,
            lambda: -s(), lambda: s() / s(), power, power, function, function, function, counted,
            lambda: apply("conj", sym("z") + s()),
            lambda: apply("max", s(), s(), s()),
            lambda: apply("cases", self.condition(s), s(), TRUE, s()),
            lambda: apply("indicator", self.condition(s)),
            lambda: apply("call", s(), value=("f", (self.random.randrange(5),))),
            lambda: apply("call", s(), s(), value=("g", (self.random.randrange(2), 0))),
            lambda: apply("integral", s(), t, s(), self.random.choice([INFINITY, s()])),
            lambda: apply("limit", s(), t, 0, value=self.random.choice(["+", "-", None])),
            lambda: apply("subs", s(), t, s()),
            lambda: apply("diff", self.several("add", sym("x"), s()), sym("x")),
            lambda: apply(self.random.choice(["expect", "variance"]), self.several("mul", s(), X)),
            lambda: apply("expect", apply("indicator", apply("gt", X, s()))),
            lambda: apply(self.random.choice(["trace", "det"]), self.matrix(depth - 1)),
            lambda: apply("norm", self.matrix(depth - 1), value=self.random.choice("2F1")),
            lambda: apply("inner", sym("u"), self.several("mul", self.matrix(depth - 1), sym("v"))),
        )  # fmt: skip

    def condition(self, s):
        def relation():
            return apply(self.random.choice(["eq", "ne", "lt", "ge"]), s(), s())

        return self.pick(
            relation,
            lambda: apply(self.random.choice(["and", "or"]), relation(), relation()),
            lambda: apply("not", relation()),
        )

    def matrix(self, depth):
        if depth == 0:
            return self.random.choice([sym("A"), sym("B"), apply("identity", n)])

        def m():
            return self.matrix(self.random.randrange(depth))

        return self.pick(
            lambda: self.several(self.random.choice(["add", "mul"]), m(), m()),
            lambda: apply(self.random.choice(["transpose", "adjoint"]), m()),
            lambda: apply("hadamard", m(), m()),
            lambda: m() ** -num(1),
            lambda: apply("diag", sym("u")),
            lambda: sym("u") * apply("transpose", apply("ones", n)),
        )


def statements(seed, count):
    terms = Terms(seed)
    return [apply("le", terms.scalar(4), terms.scalar(2)) for _ in range(count)]


@pytest.mark.parametrize("seed", range(4))
def test_printing_then_reading_gives_the_term(seed):
    for term in statements(seed, 100):
        text = to_latex(term)
        (claim,) = read_claims(text, SCOPE, Header("c"))
        assert getattr(claim, "reason", None) is None
        assert (claim.statement, claim.readings) == (term, ()), text


@pytest.mark.parametrize("seed", range(2))
def test_a_span_can_be_replaced_by_its_node(seed):
    for term in statements(seed, 12):
        text = to_latex(term)
        statement = read_term(text, SCOPE)
        for node in statement.walk():
            for child in node.args if node.op in ("add", "mul", "div", "neg", "le") else ():
                if child.span and not (child.op == "neg" and node.op == "add"):
                    start, end = child.span
                    edited = rf"{text[:start]}\underbrace{{{to_latex(child)}}}{text[end:]}"
                    assert read_term(edited, SCOPE) == statement, (text, text[start:end])


@pytest.mark.parametrize(
    "text",
    [
        r"x \in [0, 1)", r"k \in \{1, \dots, n\}", r"A \in \{0, 1\}", r"h \to 0^+", r"X \perp Y",
        r"A \in \mathbb{C}^{m \times n}", r"g : \mathbb{R}^2 \to \mathbb{R}", r"Z \sim \chi^2(k)",
        r"Z \sim \mathrm{Gamma}(a, b)", r"Z \sim \mathrm{Rademacher}", r"a x^2 > 0 \quad \forall x",
    ],
)  # fmt: skip
def test_declarations_print_as_they_are_read(text):
    from lemmata.elaborate.formulas import read_together

    _, assumptions, _ = read_together([], [r"X, Y \sim P", text], [])
    assert to_latex(assumptions[-1]) == text
