import pytest

from lemmata.core import Place, Term, sym
from lemmata.core.signatures import SIGNATURES, signature
from lemmata.core.types import (
    Declaration,
    Family,
    Function,
    Random,
    Scalar,
    Tensor,
    Undetermined,
    in_words,
)
from lemmata.elaborate.inference import Environment
from lemmata.syntax.formulas.parser import Parser
from lemmata.syntax.formulas.reading import Letters, Reading
from lemmata.syntax.formulas.tokens import tokenize

VECTOR, MATRIX = Tensor((None,)), Tensor((None, None))


def tree(text):
    letters = Letters(functions=frozenset({"f", "w", "f_"}))
    return Parser(text, tokenize(text), Reading(letters)).statement()


def seen(*formulas, declared=()):
    environment = Environment(declared)
    for line, formula in enumerate(formulas, 1):
        environment.observe(tree(formula), Place("paper.tex", line))
    return environment


@pytest.mark.parametrize(
    ("formulas", "part", "expected"),
    [
        ([r"\langle g, x \rangle \le 1"], "g", "a vector"),
        ([r"x_{t+1} = x_t - \eta \nabla f(x_t)"], "x_0", "a vector"),
        ([r"x_{t+1} = x_t - \eta \nabla f(x_t)"], r"\eta", "of any type"),
        ([r"\|x - \eta g\|^2 \le (1 - \eta \mu) \|x\|^2"], r"\eta", "a number"),
        ([r"\|x - \eta g\|^2 \le (1 - \eta \mu) \|x\|^2"], "g", "a vector"),
        ([r"x^\top A y = 1"], "y", "a vector"),
        ([r"x^\top A y = 1"], "A", "a matrix"),
        ([r"\|M x\| = 1"], "M", "of any type"),
        ([r"A^\top b = c"], "A", "a matrix"),
        ([r"\operatorname{tr}(S) = 1", "S = T + U"], "U", "a matrix"),
        ([r"\nabla^2 f(x) = H"], "H", "a matrix"),
        ([r"\frac{d}{dt} w(t) = -\nabla f(w(t))"], "w(s)", "a vector"),
        ([r"x \in \mathbb{R}^d", r"u = x x^\top"], "u", "a matrix of size d by d"),
        ([r"A \in \mathbb{R}^{m \times n}", "y = A x", r"\|x\| = 1"], "y", "a vector of size m"),
        ([r"\sum_{t=1}^T \gamma^t = \gamma^T"], r"\gamma^T", "of any type"),
        ([r"x \in \mathbb{R}^d", "x_i = c"], "c", "a number"),
        (["ab = ba"], "a", "of any type"),
    ],
)
def test_use_shows_a_type(formulas, part, expected):
    for order in (formulas, formulas[::-1]):
        assert in_words(seen(*order).type_of(tree(part))) == expected


def test_functions_families_and_chance():
    environment = seen(r"x_{t+1} = x_t - \eta g_t", r"\mathbb{E}[g_t] = \nabla f(x_t)")
    types = {d.name: d.type for d in environment.declarations()}
    assert types["f"] == Function((VECTOR,), Scalar())
    assert types["x"] == Family(Random(VECTOR))
    assert environment.type_of(tree(r"\mathbb{E}[x_t]")) == VECTOR


def test_a_conflict_has_both_places_and_the_declaration_wins():
    stated = Declaration("x", Scalar(), "stated", Place("paper.tex", 9))
    environment = seen(r"y \in \mathbb{R}^n", "x + y = z", declared=[stated])
    (conflict,) = environment.conflicts
    assert (conflict.first.place.line, conflict.second.place.line) == (9, 2)
    assert environment.type_of("x") == Scalar()


def test_a_convention_is_the_last_resort_and_is_marked():
    environment = seen(r"\|x - \eta g\| = \|\mu\|", r"\mathbf{M} = B")
    assert environment.type_of(r"\eta") == Undetermined()
    environment.apply_conventions()
    found = {d.name: (d.type, d.origin) for d in environment.declarations()}
    assert found[r"\eta"] == (Scalar(), "default")
    assert found[r"\mu"] == (VECTOR, "use")
    assert found["B"] == (MATRIX, "default")


def test_an_unknown_node_is_tolerated_and_a_signature_gives_it_a_type():
    node = Term("spectrum", (sym("A"),))
    assert Environment().type_of(node) == Undetermined()
    signature("spectrum", "matrix -> vector")
    try:
        assert Environment().type_of(node) == VECTOR
    finally:
        del SIGNATURES["spectrum"]
