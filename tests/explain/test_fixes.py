import pytest
import sympy

from lemmata import claim
from lemmata.core import Settings
from lemmata.explain import audit_claim

SQUARE = r"A, B \in \mathbb{R}^{n \times n}"


@pytest.mark.parametrize(
    ("text", "assumptions", "fixed"),
    [
        (r"\cos 2x = \cos^2 x + \sin^2 x", (), r"\cos 2x = \cos^2 x - \sin^2 x"),
        (r"\sum_{k=1}^n k = \tfrac{n(n+1)}{4}", (), r"\sum_{k=1}^n k = \tfrac{n(n+1)}{2}"),
        (r"\frac{d}{dx} x^5 = 7x^4", (), r"\frac{d}{dx} x^5 = 5x^4"),
        (r"\frac{d}{dx} x^5 = 5x^5", (), r"\frac{d}{dx} x^5 = 5x^4"),
        (r"(a+b)^2 = a^2 + b^2", (), r"(a+b)^2 = a^2 + b^2 + 2 a b"),
        (r"e^{a+b} e^{c} = e^{a+c} + b", (), r"e^{a+b} e^{c} = e^{a+c + b}"),
        (r"\sum_{k=1}^n q^k = \frac{1-q^{n+1}}{1-q}", (),
         r"\sum_{k=0}^n q^k = \frac{1-q^{n+1}}{1-q}"),
        (r"(AB)^\top = A^\top B^\top", (SQUARE,), r"(AB)^\top = B^\top A^\top"),
        (r"e^x \le 1 + x", (), r"e^x \ge 1 + x"),
        (r"x^2 > 0", (), r"x^2 \ge 0"),
    ],
)  # fmt: skip
def test_the_fix_is_an_edit_of_the_authors_text(read, text, assumptions, fixed):
    (fix,) = audit_claim(read(text, *assumptions), Settings()).fixes
    assert fix.statement.replace(" ", "") == fixed.replace(" ", "")
    assert fix.verdict in ("proved", "tested")


@pytest.mark.parametrize(
    ("text", "assumptions", "missing"),
    [
        (r"\sqrt{x^2} = x", (), r"x \ge 0"),
        (r"\sin(a \pi) + \cos(a \pi) = \cos^3(a \pi)", (), r"a \in \mathbb{Z}"),
        (r"\mathbb{E}[XY] = \mathbb{E}[X] \mathbb{E}[Y]", (r"X \sim P", r"Y \sim Q"), r"X \perp Y"),
    ],
)
def test_a_missing_assumption(read, text, assumptions, missing):
    (fix,) = audit_claim(read(text, *assumptions), Settings()).fixes
    assert (fix.statement, fix.assume) == (text, (missing,))


@pytest.mark.parametrize("text", [r"\tan(x^2 + y) = 1", r"\arctan(x + y^3) = \Gamma(x y)", "1 = 0"])
def test_copying_the_other_side_is_no_fix(read, text):
    result = audit_claim(read(text), Settings())
    assert (result.verdict, result.fixes) == ("refuted", ())


def test_a_lost_term_is_named_without_repeating_the_side(read):
    (fix,) = audit_claim(read("(a+b)^2 = a^2 + b^2"), Settings()).fixes
    assert fix.edit == "add $2 a b$ to the right side"


def test_a_printed_form_is_repaired_to_the_derived_one():
    a, b, n = sympy.symbols("a b n", positive=True)
    (fix,) = audit_claim(claim("printed", a / b, a / (b * (n + 1))), Settings()).fixes
    assert fix.statement == r"\frac{a}{b} = \frac{a}{b}"
    (fix,) = audit_claim(claim("printed", a * (n + 1) / b, a / b), Settings()).fixes
    assert fix.statement.count("n + 1") == 2


@pytest.mark.parametrize(
    ("text", "kind", "old", "new"),
    [
        (r"\frac{d}{dx} x^5 = 7x^4", "term", "7", "5"),
        (r"\sum_{k=1}^n k = \frac{n(n+1)}{4}", "term", "4", "2"),
        (r"\cos 2x = \cos^2 x + \sin^2 x", "term", r"+ \sin^2 x", r"- \sin^2 x"),
        (r"e^x \le 1 + x", "relation", r"\le", r"\ge"),
    ],
)
def test_a_fix_marks_what_it_changes(read, text, kind, old, new):
    result = audit_claim(read(text), Settings())
    (fix,) = result.fixes
    assert (fix.kind, result.statement[slice(*fix.span)], fix.replacement) == (kind, old, new)


def test_a_fix_of_a_python_claim_marks_the_printed_statement():
    x = sympy.Symbol("x", real=True)
    result = audit_claim(claim("slope", sympy.Derivative(x**5, x), 7 * x**4), Settings())
    (fix,) = result.fixes
    assert (result.statement[slice(*fix.span)], fix.replacement) == ("7", "5")


@pytest.mark.parametrize("text", ["AB = BA", "A^H = A"])
def test_complex_matrices_keep_their_refutation(read, text):
    result = audit_claim(read(text, r"A, B \in \mathbb{C}^{n \times n}"), Settings())
    assert result.verdict == "refuted"


def test_a_fix_does_not_hold_by_being_undefined(read):
    result = audit_claim(read(r"\mathbb{1}[x > 0] + y = y"), Settings())
    assert result.verdict == "refuted"
    assert not any(r"\log" in fix.statement for fix in result.fixes)
