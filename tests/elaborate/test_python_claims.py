import inspect

import pytest
import sympy as sp

from lemmata import UsageError, claim, derive, erratum, external
from lemmata.core import Claim, Group, Result, Settings
from lemmata.core.latex import to_latex
from lemmata.elaborate.python.sympy_terms import Untranslatable, from_sympy, to_sympy
from lemmata.elaborate.sequents import context_of
from lemmata.notation import big_o, distributed, expect, independent, one_of, tends
from lemmata.provers.decide import decide
from lemmata.syntax.names import symbol_name

x, y, h = sp.symbols("x y h")
n, k = sp.symbols("n k", integer=True, positive=True)
f = sp.Function("f")
A = sp.MatrixSymbol("A", n, n)
v = sp.MatrixSymbol("v", n, 1)


def assumed(made):
    return [to_latex(a) for a in made.assumptions]


@pytest.mark.parametrize(
    ("name", "latex"),
    [
        ("delta", r"\delta"), ("lambda_", r"\lambda"), ("lamda_K", r"\lambda_{K}"),
        ("α", r"\alpha"),
        ("p_in", "p_{in}"), ("P01", "P_{01}"), ("mbar", r"\bar{m}"), ("x_hat", r"\hat{x}"),
        ("rate", r"\mathrm{rate}"), ("local", r"\mathrm{local}"), (r"\bar y", r"\bar{y}"),
        (r"\tau_1", r"\tau_{1}"), ("sigma_theta", r"\sigma_{\theta}"), ("x'", "x'"),
    ],
)  # fmt: skip
def test_names(name, latex):
    assert symbol_name(name) == latex == symbol_name(latex)


@pytest.mark.parametrize(
    ("expression", "latex"),
    [
        (-2 * x / (3 * y), r"-\frac{2 x}{3 y}"),
        (1 / sp.sqrt(1 - x), r"\frac{1}{\sqrt{1 - x}}"),
        (0.1 * x, r"\frac{1}{10} x"),
        (x**0.5, "x^{1/2}"),
        (sp.Sum(sp.IndexedBase("a")[k] ** 2, (k, 1, n)), r"\sum_{k=1}^n a_k^2"),
        (f(x**2).diff(x), "2 x f'(x^2)"),
        (f(sp.Function("g")(x)).diff(x), "f'(g(x)) g'(x)"),
        (sp.Limit(1 / x, x, 0), r"\lim_{x \to 0^+} \frac{1}{x}"),
        (v.T * A.I * v, r"v^\top A^{-1} v"),
        (A[0, 1] + v[0, 0], "A_{1,2} + v_1"),
        (expect(x**2).diff(x), r"\frac{\partial}{\partial x} \mathbb{E}[x^2]"),
        (sp.Piecewise((x, x > 0), (0, True)),
         r"\begin{cases} x & \text{if } x > 0 \\ 0 & \text{otherwise} \end{cases}"),
    ],
)  # fmt: skip
def test_from_sympy(expression, latex):
    assert to_latex(from_sympy(expression)) == latex


@pytest.mark.parametrize(
    "expression",
    [
        x ** (1 / 3),
        sp.Sum(k, (k, 5, 2)),
        "x + 1",
        sp.zoo * x,
        sp.Integral(x, x),
        sp.mathieuc(1, 1, x),
        [x],
    ],
)
def test_what_has_no_faithful_term_is_refused(expression):
    with pytest.raises(Untranslatable):
        from_sympy(expression)


def test_text_is_never_run(tmp_path):
    target = tmp_path / "ran"
    with pytest.raises(Untranslatable):
        from_sympy(f"open({str(target)!r}, 'w')")
    assert not target.exists()


def test_symbol_assumptions_count_for_free_symbols_only():
    p = sp.IndexedBase("p", positive=True)
    made = claim("c", sp.Sum(p[k], (k, 1, n)) + sp.Symbol("z", complex=True), x)
    assert set(assumed(made)) == {
        r"z \in \mathbb{C}", r"p_i > 0 \quad \forall i", r"n \in \mathbb{Z}", "n > 0",
    }  # fmt: skip


def test_declarations():
    X = sp.Symbol("X")
    given = [distributed(X, "normal", 0, 1), independent(X, y), one_of(x, 0, 1), tends(h, 0, "+")]
    assert assumed(claim("c", expect(X), big_o(h), assume=given)) == [
        r"X \sim \mathcal{N}(0, 1)", r"X \perp y", r"x \in \{0, 1\}", r"h \to 0^+",
    ]  # fmt: skip
    with pytest.raises(UsageError, match="unknown law"):
        distributed(X, "Normal", 0, 1)


@pytest.mark.parametrize(
    ("made", "reason"),
    [
        (claim("c", sp.Eq(x / x, 1)), "already evaluated the relation to True"),
        (erratum("c", x == y), "already evaluated the relation to False"),
        (claim("c", x + 1), "not a relation"),
        (claim("c", x, sp.Symbol("x", positive=True)), "both called x"),
        (claim("c", x, y, assume=[x == 1]), "already False"),
        (claim("c", x, y, assume=[x]), "must be a condition"),
        (claim("c", sp.Symbol("p", prime=True), y), "prime"),
        (derive("c", x).items()[0], "no steps"),
    ],
)
def test_misuse_is_open_with_its_cause(made, reason):
    assert isinstance(made, Result)
    assert made.verdict == "open"
    assert reason in made.reason


def test_only_an_object_compared_with_itself_is_trivial():
    square = x**2
    assert claim("c", square, square).trivial
    assert claim("c", x + 1, x + 1).trivial
    assert not claim("c", sp.diff(square, x), 2 * x).trivial
    derived = derive("d", (x + 1) ** 2).step(sp.expand, "expand")
    assert not claim("c", derived.result, x**2 + 2 * x + 1).trivial
    derived.conclude(x**2 + 2 * x + 1).step(sp.expand).conclude(derived.result)
    assert [step.trivial for step in derived.items()] == [False, False, True, True]


def test_each_step_stands_at_its_own_line():
    line = inspect.currentframe().f_lineno
    derived = (
        derive("d", x * y - 2, source="the notes")
        .solve(lambda e: sp.Eq(e, 0), x, "solve for x")
        .conclude(2 / y)
    )
    assert isinstance(derived, Group)
    first, second = derived.items()
    assert (first.header.id, first.header.line, first.header.note) == (
        "d/1",
        line + 3,
        "solve for x",
    )
    assert (second.header.id, second.header.line, second.header.file) == ("d/2", line + 4, __file__)
    assert to_latex(first.statement) == r"\frac{2}{y} y - 2 = 0"


def test_solve_needs_one_solution():
    with pytest.raises(UsageError, match="narrow it down"):
        derive("d", x**2 - 4).solve(lambda e: e, x)
    assert derive("d", x**2 - 4, assume=[x > 0]).solve(lambda e: e, x).result == 2


def test_external_fails_nothing():
    made = external("e", "a cited theorem")
    assert (made.verdict, made.header.expected) == ("open", None)


def test_a_range_that_may_be_reversed_stays_empty_in_sympy():
    m = sp.Symbol("m", integer=True)
    made = claim("c", sp.Sum(k, (k, 5, m)), n)
    assert isinstance(made, Claim)
    equation = to_sympy(made.statement, context_of(made))
    assert equation.lhs.subs(m, 2).doit() == 0
    assert equation.rhs.is_positive


@pytest.mark.parametrize(
    "expression", [sp.besselj(x, y) / sp.gamma(x), sp.Max(x, y) ** 2, sp.log(abs(x)) - sp.erf(y)]
)
def test_there_and_back(expression):
    real = {s: sp.Symbol(s.name, real=True) for s in (x, y)}
    assert to_sympy(from_sympy(expression)) == expression.subs(real)


def verdicts(made):
    steps = made.items() if isinstance(made, Group) else [made]
    return [(decide(s, Settings()) if isinstance(s, Claim) else s).verdict for s in steps]


def test_an_odd_root_is_the_principal_one():
    third = sp.Rational(1, 3)
    assert verdicts(claim("a", sp.Pow(-1, third), -1)) == ["open"]
    assert decide(claim("a", sp.cbrt(x**3), x), Settings()).domain_gap
    r = sp.Symbol("r", real=True)
    assert verdicts(claim("a", sp.real_root(r**3, 3), r)) in (["proved"], ["tested"])


@pytest.mark.parametrize("name", ["x_t", "rate", "step_size", "p_in"])
def test_a_latex_assumption_reaches_the_symbol_of_that_name(name):
    symbol = sp.Symbol(name)
    text = "p_{in}" if name == "p_in" else name
    assert verdicts(claim("a", abs(symbol), symbol, assume=[f"{text} > 0"])) == ["proved"]


def test_a_solution_must_meet_the_assumptions():
    assert verdicts(derive("d", x + 1, assume=["x > 0"]).solve(lambda e: e, x)) == ["open"]
    between = sp.And(x > 0, x < 2)
    assert derive("d", x**2 - 1, assume=[between]).solve(lambda e: e, x).result == 1


def test_no_assumption_is_lost():
    assert "Ne" in claim("a", x**2 > 0, assume=[x != 0]).reason
    odd = sp.Symbol("q", integer=True, even=False)
    assert verdicts(claim("a", sp.Mod(odd**2, 4), 1)) == ["tested"]
    for facts in ({"integer": True, "prime": False}, {"complex": True, "positive": False}):
        assert claim("a", sp.Symbol("q", **facts), 2).verdict == "open"


def test_asserting_a_claim_is_refused():
    with pytest.raises(UsageError, match="checks no claim"):
        assert claim("bad", "x = 2x")


def test_a_plain_symbol_stays_real_where_sympy_writes_its_real_part():
    assert verdicts(claim("a", abs(sp.exp(sp.I * x)), 1)) == ["proved"]


def test_an_unknown_inside_a_sum_is_solved_for():
    a = sp.IndexedBase("a")
    mean = derive("m", sp.Sum((a[k] - x) ** 2, (k, 1, n))).solve(lambda loss: loss.diff(x), x)
    assert verdicts(mean.conclude(sp.Sum(a[k], (k, 1, n)) / n)) == ["proved", "proved"]
