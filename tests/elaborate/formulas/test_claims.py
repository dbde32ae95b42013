import pickle

import pytest
import sympy as sp

from lemmata import claim
from lemmata.core import Header
from lemmata.core.latex import to_latex
from lemmata.elaborate.formulas import Scope, Unreadable, read_claims, read_term


def texts(made):
    return [made.text[slice(*node.span)] for node in made.statement.walk() if node.span]


def test_spans_are_exact_and_take_in_brackets(read):
    (made,) = read(r"2\left( a_i - \hat{b} \right)^2 \le \|v\|_2^{3} ;; v \in \mathbb{R}^n")
    assert texts(made)[1:] == [
        r"2\left( a_i - \hat{b} \right)^2", "2", r"\left( a_i - \hat{b} \right)^2",
        r"\left( a_i - \hat{b} \right)", "a_i", "a", "i", r"- \hat{b}", r"\hat{b}", "2",
        r"\|v\|_2^{3}", r"\|v\|_2", "v", "3",
    ]  # fmt: skip


def test_an_expansion_has_spans_only_at_its_root_and_arguments(read):
    (made,) = read(r"g(a + 1) = b ;; g(t) := 3 t^2")
    assert texts(made)[1:] == ["g(a + 1)", "a + 1", "a", "1", "b"]
    assert made.definitions == ("g(t) := 3 t^2",)


def test_each_step_has_its_id_its_line_and_its_own_text(read):
    steps = read("n(n-1)\n  &= n^2 - n \\\\\n  &\\le n^2 \\\\\n &\\quad + \\foo \\\\\n &= 3")
    assert [(s.header.id, s.header.line) for s in steps] == [("c/1", 11), ("c/2", 12), ("c/3", 14)]
    assert " ".join(steps[0].text.split()) == "n(n-1) = n^2 - n"
    assert steps[1].verdict == "open"


def test_an_edited_step_is_read_in_the_context_of_its_chain(read):
    first, _ = read(r"a(b + c) = x_1 = a \sum_{i=1}^n x_i")
    (edited,) = read_claims("a(b - c) = x_1", pickle.loads(pickle.dumps(first.scope)), Header("e"))
    assert edited.readings == ()
    assert edited.statement.args[1].op == "index"


def test_what_cannot_be_read_has_a_caret_under_it(read):
    (result,) = read(r"x + \foo{y} = 1")
    assert result.reason == "cannot read \\foo here\nx + \\foo{y} = 1\n    ^^^^"


def test_a_missing_declaration_is_offered_and_suffices(read):
    (result,) = read(r"\det(1 + A) = 1 + A")
    (made,) = read(r"\det(1 + A) = 1 + A ;; " + ", ".join(result.details["assume"]))
    assert made.statement.op == "eq"


def test_an_ambiguity_says_what_to_declare(read):
    (made,) = read("f(x+y) = f(x) + f(y)")
    assert made.ambiguity.endswith(r"assume f : \mathbb{R} \to \mathbb{R}")


@pytest.mark.parametrize(
    ("written", "trivial"),
    [("x+1 = x + 1", True), ("x + 1 = 1 + x", False), ("y = x^2 ;; y := x^2", False)],
)
def test_only_the_same_text_twice_is_trivial(read, written, trivial):
    assert read(written)[0].trivial == trivial


def test_only_connected_assumptions_are_kept(read):
    (made,) = read(r"x^2 > 0 ;; x > y, y > 1, z > 2, X \sim P, \operatorname{tr}(Z) = 0")
    assert [to_latex(a) for a in made.assumptions] == ["x > y", "y > 1"]


def test_a_name_can_be_forgotten():
    scope = Scope().assume(r"\alpha := 2, b := 3").without(r"\alpha")
    assert to_latex(read_term(r"\alpha b", scope)) == r"\alpha \cdot 3"


@pytest.mark.parametrize("text", ["x", "x >", r"x \in \mathbb{Q}", r"f \text{ is Lipschitz}", ""])
def test_an_unreadable_assumption_is_an_error(text):
    with pytest.raises(Unreadable):
        Scope().assume(text)


def test_sympy_and_latex_share_their_names():
    delta, rate, e, i, n = sp.symbols("delta p_in e i n")
    x, g = sp.IndexedBase("x"), sp.Function("g")
    made = claim(
        "c",
        g(delta).diff(delta) * rate + e,
        sp.Sum(x[i], (i, 1, n)),
        assume=[r"0 < \delta < p_{\text{in}}", "x_1 > e", "g(t) := t^2"],
    )
    assert made.statement.free == {r"\delta", "p_{in}", "e", "x", "n"}
    assert made.statement.has("diff")
    assert not made.statement.has("call")
    assert [a.free for a in made.assumptions] == [{r"\delta"}, {r"\delta", "p_{in}"}, {"x", "e"}]


def test_a_latex_claim_takes_sympy_assumptions():
    x = sp.Symbol("x", positive=True)
    chain = claim("c", r"\sqrt{x^2} = |x| = x", assume=[x < 3])
    assert [[to_latex(a) for a in step.assumptions] for step in chain.items()] == [
        ["x < 3", "x > 0"]
    ] * 2
