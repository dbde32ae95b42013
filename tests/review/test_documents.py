"""Whole documents, from their text to their verdicts."""

from pathlib import Path

import pytest

from lemmata.core import Result, Settings, UsageError
from lemmata.core.outcome import is_finding
from lemmata.review.documents import document_items

EXAMPLE = Path(__file__).parents[2] / "examples" / "paper" / "paper.tex"


def results_of(path, run_code=False):
    items = document_items(path, run_code=run_code)
    settings = Settings(points=200)
    return [r for i in items for r in ([i] if isinstance(i, Result) else i.run(settings))]


@pytest.fixture
def audit(tmp_path):
    """Audits lines of LaTeX, in which `@` starts a directive."""

    def run(*lines, name="a.tex"):
        (tmp_path / name).write_bytes("\n".join(lines).replace("@", "% audit: ").encode())
        return results_of(tmp_path / name)

    return run


def verdicts(results):
    return " ".join("holds" if r.verdict in ("proved", "tested") else r.verdict for r in results)


def test_the_example_paper():
    results = results_of(EXAMPLE, run_code=True)
    assert not any(map(is_finding, results))
    by_id = {result.header.id: result for result in results}
    assert by_id["logistic-gradient/2"].verdict == by_id["ridge-solution"].verdict == "proved"
    assert (by_id["softplus"].kind, by_id["softplus"].verdict) == ("code", "tested")
    assert by_id["softplus-symmetry"].fixes[0].statement.endswith("+ t")
    assert [by_id[f"elbo/{k}"].verdict for k in (1, 2, 3)] == ["proved"] * 3


def test_code_runs_only_when_allowed():
    (result,) = (r for r in results_of(EXAMPLE) if r.kind == "code")
    assert is_finding(result) and "--run-code" in result.reason


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"\[ (a+b)^2 = a^2 + 2ab + b^2 \]", "holds"),
        (r"\[ (a-b)^2 = a^2 + 2ab + b^2 \]", "suspect"),
        (r"\[ 7 \cdot 8 = 54 \]", "suspect"),
        (r"\[ \frac12 \log \frac98 = 0.0589 \]", "holds"),
        (r"\[ \frac12 \log \frac98 = 0.0598 \]", "suspect"),
        (r"\[ 0.33 + 0.33 + 0.33 = 1 \]", "holds"),
        (r"\[ \frac{x}{3} = 0.33 x \]", "open"),
        (r"\[ a^2 + b^2 = c^2 \] \[ \sum_{i=1}^n w_i = 1 \] \[ x \le y \]", "given given given"),
        (r"\[ x_{t+1} + b = 2 x_t + b \] \[ x_{t+1} - b = x_t - b \]", "open open"),
        (r"\[ (a-b)^2 \overset{(3)}{=} a^2 + 2ab + b^2 \]", "open"),
        (r"Solve \[ 2x + 3 = 3x + 3 \]", "open"),
        (r"\[ ab = 0 \] \[ (a-b)^2 = a^2 + 2ab + b^2 \]", "given open"),
        (r"\[ (a-b)^2 = a^2 + 2ab + b^2 \] since $ab = 0$.", "open"),
        (
            r"\begin{proof} \[ ab = 0 \] \end{proof} \[ (a-b)^2 = a^2 + 2ab + b^2 \]",
            "given suspect",
        ),
        (r"\[ (a+b)^2 = a^2 + ab + b^2 \] \[ (a-b)^2 = a^2 + 2ab + b^2 \]", "suspect suspect"),
        (r"\[ f(x) = x^2 e^x \] \[ f'(x) = 2x e^x - x^2 e^x \]", "given suspect"),
        (r"Let $g(t) = t^3$. \[ g(2x) - x = 8x^3 - x \]", "holds"),
        (r"\[ u^2 = x^2 + 2x + 1 \] where $u = x + 1$.", "holds"),
        (r"\[ y = (a+1)^2 = a^2 + a + 1 \] \[ 2y = 2a^2 + 2a + 2 \]", "given suspect open"),
        (r"\[ \frac{dy}{dx} = \frac{dy}{du} \frac{du}{dx} \]", "open"),
        (r"\[ 2x + 1 = y \implies x = \frac{y - 1}{2} \]", "holds"),
        (r"\[ 2x + 1 = y \] \[ \implies x = \frac{y + 1}{2} \]", "given suspect"),
        (r"\[ x^2 = 4 \implies x = 2 \]", "open"),
        (r"\[ (x+1)^2 \] \[ = x^2 + 2x + 1 \]", "given holds"),
        (r"\[ \mathbf{a}\mathbf{b} = c \] \[ \mathbf{a} + 1 = 1 + \mathbf{a} \]", "open holds"),
        (r"\[ \int_0^1 \int_0^1 x y \, dx \, dy = \frac14 \]", "open"),
        (r"At $b = 0$, \[ (a-b)^2 = a^2 + 2ab + b^2 \]", "open"),
        (r"At $b = 0$, \[ u + v = 1 \] \[ (a-b)^2 = a^2 + 2ab + b^2 \]", "given suspect"),
        (r"\[ H_0: \; 2 \mu = 3 \mu \] \[ X \sim P \implies -X \sim P \]", "given given"),
        (r"For $x \in \mathbb{R}^n$, \[ 1_n^\top x = \sum_{i=1}^n x_i \]", "holds"),
        (r"\[ n^2 + 2n = n(n + 1) \] \[ e^{a} e^{b} = e^{a - b} \]", "suspect suspect"),
        (r"\[ f(x) = x y \] \[ f(y) = -y^2 \]", "given given"),
        (r"\[ \int 2x \, dx = 2x^2 + C \]", "suspect"),
        (r"Let $u = x^2$. \[ du = 2x \, dx \]", "open"),
        (r"\[ \sqrt{2} \approx 1.41421356237309515 \]", "holds"),
        (r"\[ i = 0 \] \[ 1 + 1 = 3 \]", "given suspect"),
        (r"\[ F = x y \] \[ dF = 2 y \, dx + x \, dy - x \, dy \]", "given open"),
        (r"\[ Y(x) = e^{s x} \]" + "\n" * 50 + r"\[ s Y(x) = Y''(x) \]", "given open"),
        (r"\[ Y(x) = e^{s x} \] \[ s Y(x) = Y''(x) \]", "given suspect"),
        (r"\[ x + x \mathop{=}\limits_{(1)} 2x \postdisplaypenalty=100 \]", "holds"),
        (r"\[ x + 1 = y + x \\ \vdotswithin{=} \\ = x + y \]", "open holds"),
        (r"\[ 0.9 \times 0.5 = \frac{9}{21} \] \[ \frac13 = 0.3 \]", "suspect holds"),
        (r"\[ E\{x y\} = E\{x\} \cdot E\{y\} \]", "open"),
        (r"\[ 2 (E\{x\} + 1) = 2 E\{x\} + 2 \]", "holds"),
        (r"\[ y = x + 1 \] So $2 x + 2$ \[ = 2 (1 + x) \]", "given holds"),
        (r"\[ \lim_{x \to 1} \frac{1}{x - 1} = \infty \]", "open"),
        (r"\[ 1 + \frac{2t \operatorname{d\!} t}{\operatorname{d\!} t} = 1 - 2t \]", "open"),
        (r"\[ 2x = x + x ~~~~ \text{(the law of } X \text{)} \]", "holds"),
        (r"\[ \frac{1000}{7} = 143 \] \[ 153 = 12.4^2 \]", "open holds"),
        (r"\[ \frac{1000}{8} = 126 \]", "suspect"),
        (r"\[ 2 \cdot \frac12 \log 2 = 1 \]", "open"),
        (r"For $z \in \mathbb{R}^n$, \[ z^T A A z = z^T A z \]", "open"),
        (r"\[ 0_{pp} + a^T b = 0_{pp} \]", "open"),
        (
            r"\[ m = \mathbb{E}[X] \] Let $X \sim N(m, 1)$. \[ \mathrm{Var}(2X) = 4 \]",
            "given holds",
        ),
        (
            r"\[ \begin{bmatrix} 1 & 0 \end{bmatrix} = \pi \] \[ \pi \approx 3.17 \]",
            "given suspect",
        ),
        (r"\[ \mathbf{1}_0 = \begin{bmatrix} 1 \\ 0 \end{bmatrix} \]", "given"),
        (r"\[ [x^{n}] x g(x) = [x^{n-1}] g(x) \cdot x \]", "open"),
        (r"\[ \sum_{k=1}^n x^{k-1} = \sum_{k+1=1}^{n-1} x^{k} \]", "open"),
        (r"\[ \unknown{x} + 1 = 2 \] \[ 1 + 1 = 2 \]", "open holds"),
    ],
)
def test_unmarked_steps(audit, text, expected):
    assert verdicts(audit(text)) == expected


@pytest.mark.parametrize(
    ("before", "expected"),
    [
        ("", "refuted"),
        ("@assume x > 0", "holds"),
        ("\\section{a}\n@assume x > 0\n\\subsection{b}", "holds"),
        ("\\section{a}\n@assume x > 0\n\\section{b}", "refuted"),
        ("\\begin{proof}\n@assume x > 0\n\\end{proof}", "refuted"),
        ("\\def\\v{x}\n@assume \\v > 0", "holds"),
        ("@given\n\\[ x \\ge 0 \\]", "holds"),
        (r"\[ x \ge 0 \]", "open"),
        (r"\[ |x| + 1 = x + 1 \]", "open"),
        (r"\[ x^2 = 4 \] \[ x = 2 \]", "open"),
        (r"\[ x + y = 4 \] \[ x = t^2 \]", "open"),
        (r"\[ x = 1 \] \[ x = -1 \]", "open"),
        ("Let $x > 0$.", "holds"),
        ("Let $x > 0$. Now let $x < 0$.", "refuted"),
        ("Consider the case $x = 1$.", "open"),
        (r"Let $x = \infty$.", "open"),
        ("If $x > 0$ we are done.", "open"),
        ("We do not assume $x > 0$.", "open"),
        ("We do not assume $x > 0$.\n@assume nothing else", "refuted"),
        ("Blah.\n@assume here nothing else", "refuted"),
        ("Blah.\n@assume here nothing else\n\\[ 1 + 1 = 2 \\]", "open"),
        ("@assume x \\text{ is nice}", "open"),
        (r"\[ x := \arg\min_t h(t) \]", "refuted"),
        (r"\[ x := \operatorname{girth}(G) \]", "open"),
    ],
)
def test_what_a_claim_rests_on(audit, before, expected):
    assert verdicts(audit(before, "@claim", r"\[ \sqrt{x^2} = x \]")[-1:]) == expected


def test_a_second_definition_needs_a_word(audit):
    first, claim = r"\[ f(x) = x^2 \]", "@claim\n\\[ f(2) = 8 \\]"
    assert audit(first, r"Now let \[ f(x) = x^3 \]", claim)[-1].verdict == "proved"
    assert "mark it `given`" in audit(first, r"Hence \[ f(x) = x^3 \]", claim)[-1].reason


@pytest.mark.parametrize(("mark", "verdict"), [("@claim c", "refuted"), ("", "suspect")])
@pytest.mark.parametrize("last", ["x^2 + 2x + 1", "1 + x^2 - 2x"])
def test_one_slip_gives_one_finding(audit, mark, verdict, last):
    rows = [r"(x+1)^2 &= (x+1)(x+1) \\", r"&= x^2 - 2x + 1 \\", f"&= {last}"]
    results = audit(mark, r"\begin{align}", *rows, r"\end{align}")
    assert verdicts(results) == f"holds {verdict} holds"
    assert [result.header.line for result in results] == [3, 4, 5]
    assert results[1].fixes[0].verdict == "proved"


def test_an_erratum_needs_one_refuted_step(audit):
    assert not any(map(is_finding, audit("@erratum", r"\[ 2x = x + x = 3x \]")))
    assert sum(map(is_finding, audit("@erratum", r"\[ 2x = x + x = 3x - x \]"))) == 1


@pytest.mark.parametrize(
    ("display", "expected"),
    [
        (r"\sqrt{x^2} = x, \quad x > 0", "holds"),
        (r"\sqrt{x^2} = x \quad \text{for nice } x", "open"),
        (r"y^2 = x^4 \quad \text{where } y = x^2", "holds"),
        (r"S = 2(x + 1) = 2x + 2", "given holds"),
        (r"y = x^2", "refuted"),
        (r"y := x^2", "open"),
        (r"(a \pm b)^2 = a^2 \pm 2ab + b^2", "holds"),
        (r"(a \pm b)^2 = a^2 \mp 2ab + b^2", "refuted"),
        (r"x = 2 \iff x^2 = 4", "holds refuted"),
        (r"x \overset{d}{=} -x", "open"),
        ("", "open"),
    ],
)
def test_asserted_displays(audit, display, expected):
    assert verdicts(audit("@claim", rf"\[ {display} \]")) == expected


@pytest.mark.parametrize(
    ("display", "expected"),
    [
        (r"p(z \mid x) = \frac{p(x \mid z) p(z)}{\sum_{z'} p(x \mid z') p(z')}", "proved"),
        (r"p(x) = \int p(x | z) p(z) \, dz", "proved"),
        (r"p(x) = \int p(x | z) q(z) \, dz", "refuted"),
        (r"p(x, y) = p(x) p(y)", "refuted"),
        (r"p_\theta(x_t | x_{t-1}) p_\theta(x_{t-1}) = p_\theta(x_{t-1}, x_t)", "tested"),
        (r"D_{KL}(q \| p) = H(q, p) - H(q)", "proved"),
        (r"\mathrm{KL}(q \| p) = \mathrm{KL}(p \| q)", "refuted"),
        (r"\mathbb{E}_q[\log q(z)] = -H(q)", "proved"),
        (r"\mathbb{E}_{z \sim q} f(z) + 1 = \sum_z q(z) (f(z) + 1)", "proved"),
        (r"\mathbb{E}_{q(z)}[z^2] \ge \mathbb{E}_{q(z)}[z]", "refuted"),
        (r"I(X; Y) = H(X) + H(Y) - H(X, Y)", "tested"),
        (r"\nabla_\theta \log p_\theta(x) = 0", "refuted"),
        (r"\sum_{i=1}^n p(x_i) = n p(x_i)", "open"),
        (r"p(2x) = p(x)", "open"),
    ],
)
def test_densities(audit, display, expected):
    (result,) = audit("@assume p, q densities", "@claim", rf"\[ {display} \]")
    assert result.verdict == expected


def test_a_fix_over_densities_is_in_the_authors_notation(audit):
    text = r"\log p(x) = \log p(x, z) + \log p(z \mid x)"
    (result,) = audit("@assume p density", r"Let $z \in \mathbb{R}^d$.", "@claim", rf"\[ {text} \]")
    assert [(f.statement, f.verdict) for f in result.fixes] == [(text.replace("+", "-"), "proved")]


@pytest.mark.parametrize(
    "declaration", [r"i \in \{1, \dots, n\}", r"i = 1, \dots, n", r"x \in \mathbb{R}^n"]
)
def test_a_sum_runs_over_the_declared_range(audit, declaration):
    results = audit(f"@assume {declaration}", "@claim", r"\[ \sum_i (x_i + 1) = n + \sum_i x_i \]")
    assert verdicts(results) == "holds"


def test_declarations_are_picked_up_or_asked_for(audit):
    display = r"\[ \det(A^2) = \det(A)^2 \]"
    assert verdicts(audit(display)) == "holds"
    (found,) = audit(r"Take $A \in \mathbb{R}^{n \times n}$.", display)
    assert found.verdict == "proved" and "a.tex:1" in found.details["taken from the text"][0]
    (asked,) = audit(r"$$ \mathrm{KL}(p(x | y) \| p(x)) \ge 0 $$", name="a.md")
    assert asked.details["paste"] == ["<!-- audit: assume p density -->"]


@pytest.mark.parametrize(
    ("display", "remark"),
    [
        (r"y = (a + (b)", "the ( on line 1 is never closed"),
        (r"\Big(\sum_{i=1}^n x_i\Big) y_i = 1", "the index i is used outside its sum"),
        (r"m = \Big(\sum_{i=1}^n x_i\Big) y_i", "the index i is used outside its sum"),
        (r"\int_0^1 x^2 = \frac13", "no differential"),
        (r"m = \int_0^1 x^2", "no differential"),
        (r"p_i = \frac{x_i}{\sum_{i=1}^n x_i}", None),
        (r"\int_0^1 \frac{dx}{1 + x} = \log 2", None),
    ],
)
def test_lint(audit, display, remark):
    (result,) = audit(rf"\[ {display} \]")
    assert remark in result.details["lint"][0] if remark else "lint" not in result.details


@pytest.mark.parametrize(
    "lines",
    [
        ["@claim"],
        ["% audit claim a", r"\[ a \]"],
        ["@claim", r"\section{b} \[ a \]"],
        ["@claim", "@skip", r"\[ a \]"],
        ["@claim x = y", r"\[ a \]"],
        ["@code f", r"\[ a \]"],
        ["@assume"],
    ],
)
def test_a_misplaced_directive_is_an_error(audit, lines):
    with pytest.raises(UsageError, match=r"a\.tex:\d"):
        audit(*lines)


def test_a_display_past_a_limit_costs_only_itself(audit):
    deep, plain = audit(r"\[" + "{" * 200 + "x = 1" + "}" * 200 + r"\]", r"\[ 1 + 1 = 2 \]")
    assert "limit of 100" in deep.reason and plain.verdict == "proved"


def test_a_definition_turned_round_is_checked_not_recorded(audit):
    assert verdicts(audit(r"\[ a = e^{b} + 1 \] \[ b = \log(a - 1) \]")) == "given holds"


def test_a_missing_sign_is_asked_for(audit):
    (result,) = audit(r"\[ y + \sqrt{2 s^2} = y + \sqrt{2} s \]")
    assert (result.verdict, result.details["paste"]) == ("open", [r"% audit: assume s > 0"])


def test_a_missing_file_fails_a_gate_only(audit):
    assert not is_finding(audit(r"\input{gone}")[0])
    assert is_finding(audit(r"\input{gone}", "@claim", r"\[ 1 + 1 = 2 \]")[0])


def test_a_file_as_people_save_it(audit):
    lines = [
        "<!-- audit: assume x > 0 -->",
        "所以",
        "$$",
        r"\log x^2 = -2 \log x。",
        "$$",
        "成立。",
    ]
    clean = audit(*lines, name="my notes.md")
    assert verdicts(clean) == "suspect"
    assert audit("\ufeff" + "\r\n".join(lines), name="my notes.md") == clean


def test_ids_do_not_depend_on_lines(audit):
    assert audit(r"\[ a = b \]")[0].header.id == audit("", "", r"\[a=b\]")[0].header.id
    assert audit(r"\[ a = b \label{eq:one} \]")[0].header.id == "eq:one"


def test_the_algebra_round_unknown_quantities_is_checked(audit):
    right, wrong = audit(
        r"\[ \log \frac{p(y|a)}{p(y|b)} + \log p(y|b) = \log p(y|a) \]",
        r"\[ (\mathrm{E}[X] - 1)^2 = \mathrm{E}[X]^2 + 2 \mathrm{E}[X] + 1 \]",
    )
    assert verdicts([right, wrong]) == "holds suspect"
    assert wrong.fixes[0].statement.endswith(r"- 2 \mathrm{E}[X] + 1")


@pytest.mark.parametrize(
    "text",
    [
        r"\[ \mathrm{E}[XY] + 1 = \mathrm{E}[X] \mathrm{E}[Y] + 1 \]",
        r"\[ \sum_{i=1}^n \mathrm{E}[X_i] = n \mathrm{E}[X_i] \]",
        r"\[ \frac{d}{dt} \mathrm{E}[X] + 1 = 2 - 1 \]",
        r"\[ C := X^\top X \] \[ C D + 1 = D C + 1 \]",
    ],
)
def test_unknown_quantities_prove_nothing_false(audit, text):
    assert audit(text)[-1].verdict in ("open", "given")


@pytest.mark.parametrize(
    ("display", "remark"),
    [
        (r"\sin^2 x + \cos^2 x = 2", "an identity if you write $1$ for $2$"),
        (r"(a - b)^\top (a - b) = a^\top a - 2 a^\top b + b^\top b", None),
        (r"\det(2 A^\top) = 4 \det(A^\top)", None),
        (r"x^2 + y^2 = 2", None),
    ],
)
def test_a_near_miss_is_a_warning_and_no_finding(audit, display, remark):
    (result,) = audit(rf"\[ {display} \]")
    assert not is_finding(result)
    assert remark in result.details["lint"][0] if remark else "lint" not in result.details


def test_a_fix_at_the_changed_place_shows_the_whole_step(audit):
    text = r"\int_\Omega (x + 1)^2 \, dx = \int_\Omega (x^2 - 2x + 1) \, dx"
    (result,) = audit(rf"\[ {text} \]")
    assert result.fixes[0].statement.replace(" ", "") == text.replace("-", "+").replace(" ", "")


def test_a_fragment_says_when_its_root_cannot_be_read(audit, tmp_path):
    (tmp_path / "old.tex").write_bytes("café".encode("utf-16"))
    (tmp_path / "main.tex").write_text(r"\documentclass{article} \input{old} \input{part}")
    step, warning = audit(r"\[ 1 + 1 = 2 \]", name="part.tex")
    assert step.verdict == "proved" and "not UTF-8" in warning.details["lint"][0]


def test_an_exercise_starts_afresh(audit):
    lines = ["**Exercise 1.** Let $x > 0$.", "", "**Exercise 2.**", "<!-- audit: claim -->"]
    assert verdicts(audit(*lines, "$$ |x| = x $$", name="a.md")) == "refuted"


def test_typesetting_changes_nothing(audit):
    bold = r"\mathchoice{\mbox{\boldmath$x$}}{a}{b}{c}"
    display = rf"\[ {bold} + \hskip.5pt {bold} = 2 \boldsymbol{{x}} \rule[-1pt]{{0pt}}{{5pt}} \]"
    assert verdicts(audit(display)) == "holds"
    assert verdicts(audit(r"$$ \max\\{x\_{1}, x\_{1}\\} = x_1 $$", name="a.md")) == "holds"
