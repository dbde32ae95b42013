"""Unmarked chains: what is proved and from what, what is flagged and where, and what is left."""

import pytest

from lemmata.core import Result, Settings
from lemmata.review.documents import document_items

UPDATE = (
    r"Gradient descent iterates \begin{equation}\label{gd} x_{t+1} = x_t - \eta g_t. \end{equation}"
)


@pytest.fixture
def audit(tmp_path):
    def run(*lines):
        (tmp_path / "a.tex").write_text("\n".join(lines))
        items = document_items(tmp_path / "a.tex")
        return [r for i in items for r in ([i] if isinstance(i, Result) else i.run(Settings()))]

    return run


def chain(*rows):
    """The first row is on line 1, and each further row on the next line."""
    signed = (row if row.startswith((r"\le ", r"\ge ")) else f"= {row}" for row in rows)
    return "\\begin{align} S &" + " \\\\\n &".join(signed) + " \\end{align}"


# Each is right as it stands, and a slip once the first of the two texts becomes the second.
STEPS = [
    (
        r"\|x - \eta g\|^2",
        r"\|x\|^2 - 2\eta \langle g, x \rangle + \eta^2 \|g\|^2",
        r"2\eta",
        r"4\eta",
    ),
    (r"\sum_{t=1}^T (a_t - a_{t+1}) + c", r"a_1 - a_{T+1} + c", "T+1", "T"),
    (r"\sum_{i=0}^{n} x_i y_i", r"x_0 y_0 + \sum_{j=1}^{n} x_j y_j", "+", "-"),
    (
        r"\frac{1}{n} \sum_{i=1}^n \mathbb{E}[(X_i - \mu)^2]",
        r"\mathbb{E}[\frac{1}{n} \sum_{i=1}^n X_i^2] "
        r"- \frac{2\mu}{n} \sum_{i=1}^n \mathbb{E}[X_i] + \mu^2",
        r"\mu^2",
        r"\mu",
    ),
    (
        r"\mathbb{E}_{q(z)} \log \frac{p(x, z)}{q(z)}",
        r"\log p(x) - \mathrm{KL}(q(z) \| p(z | x))",
        "-",
        "+",
    ),
    (r"H(X) - H(X | Y)", r"H(X) + H(Y) - H(X, Y)", "+", "-"),
    (
        r"\frac{1}{s} \log (d \exp(\frac{\sigma^2 s^2}{2}))",
        r"\frac{\log d}{s} + \frac{\sigma^2 s}{2}",
        "{2}",
        "{4}",
    ),
    (
        r"\sup_{f \in F} \frac{1}{n} \sum_{i=1}^n \sigma_i (f(z_i) + \gamma)",
        r"\frac{\gamma}{n} \sum_{i=1}^n \sigma_i "
        r"+ \frac{1}{n} \sup_{f \in F} \sum_{i=1}^n \sigma_i f(z_i)",
        r"\gamma",
        r"\sigma",
    ),
    (
        r"\int_\Omega (u + v)^2 \, dx",
        r"\int_\Omega u^2 + v^2 \, dx + 2 \int_\Omega u v \, dx",
        "+ 2",
        "- 2",
    ),
    (r"(A^\top A + B)^\top x", r"A^\top A x + B^\top x", "+", "-"),
    (r"\Pr(X - a > n \epsilon)", r"1 - \Pr(\frac{X - a}{n} \le \epsilon)", "X - a", "X + a"),
    (
        r"\Pr(A \cup B) (1 - \alpha)^2",
        r"\Pr(A \cup B) - \Pr(A \cup B) \cdot \alpha \cdot (2 - \alpha)",
        "(2",
        "(4",
    ),
]


@pytest.mark.parametrize(("left", "right", "old", "new"), STEPS)
def test_a_step_is_proved_and_its_slip_undone(audit, left, right, old, new):
    assert audit(chain(left, right))[-1].verdict == "proved"
    slip = audit(chain(left, right.replace(old, new, 1)))[-1]
    assert (slip.verdict, slip.header.line) == ("suspect", 2)
    assert slip.reason or slip.counterexample
    assert slip.fixes[0].statement.replace(" ", "") == f"{left} = {right}".replace(" ", "")


@pytest.mark.parametrize(
    ("left", "right"),
    [
        (r"(A^\top B)^\top C", r"A^\top B C"),
        (r"\mathbb{E}[X Y] + 1", r"\mathbb{E}[X] \mathbb{E}[Y] + 1"),
        (r"\mathbb{E}[X] + 1", "X + 1"),
        (r"\sqrt{x^2} + y", "x + y"),
        (r"f(x + y) + 1", "f(x) + f(y) + 1"),
        (r"\sum_{i=1}^n a_i b_i", r"\sum_{i=1}^n a_i \sum_{j=1}^n b_j"),
        (r"\sup_x (f(x) + g(x))", r"\sup_x f(x) + \sup_x g(x)"),
        (r"O(n) - O(n) + x", "x + 0"),
        (r"p(x | y) p(x)", r"p(y | x) p(y)"),
        (r"\|x + y\|_1^2", r"\|x\|_1^2 + 2 \langle x, y \rangle + \|y\|_1^2"),
        (r"\|x + y\|^2", r"\le \|x\|^2 + \|y\|^2"),
        (r"\mathbb{E}\|g\|^2 + \|h\|", r"\le \|\mathbb{E}[g]\|^2 + \|h\|"),
    ],
)
def test_what_needs_more_than_algebra_is_not_proved(audit, left, right):
    assert audit(chain(left, right))[-1].verdict in ("open", "suspect")


@pytest.mark.parametrize(
    ("before", "left", "right"),
    [
        ("", r"\|x + y\|^2", r"\le 2 \|x\|^2 + 2 \|y\|^2"),
        ("", r"2 \langle x, y \rangle", r"\le \eta \|x\|^2 + \frac{1}{\eta} \|y\|^2"),
        ("", r"\sum_{i=1}^n \langle x_i, y \rangle", r"\le \sum_{i=1}^n \|x_i\| \|y\|"),
        ("", r"\|x - z\|", r"\le \|x - y\| + \|y - z\|"),
        ("", r"\|\mathbb{E}[g]\|^2", r"\le \mathbb{E} \|g\|^2"),
        ("", r"f(x) + \eta \|g\|^2", r"\ge f(x) + 0"),
        (r"Assume $\|g_t\| \le G$. ", r"a + \sum_{t=1}^T \mathbb{E} \|g_t\|^2", r"\le a + T G^2"),
    ],
)
def test_the_standard_moves(audit, before, left, right):
    result = audit(before + chain(left, right))[-1]
    assert (result.verdict, len(result.rests_on)) == ("proved", bool(before))


def test_a_theory_proves_an_unmarked_step_and_flags_none(audit):
    text = chain(r"I(X; Y | Z) + H(Z)", r"\le H(X) + H(Z)")
    assert audit(text)[-1].verdict == "proved"
    assert audit(text.replace("H(X) + H(Z)", "I(X; Y) + H(Z)"))[-1].verdict == "open"


def test_an_inequality_that_points_the_wrong_way(audit):
    result = audit(chain(r"f(x) + \eta \|g\|^2 + \|h\|", r"\le f(x) + \|h\|"))[-1]
    assert result.verdict == "suspect" and r"\ge" in result.fixes[0].statement


def test_an_update_rule_is_used_at_any_index(audit):
    result = audit(UPDATE, chain(r"x_{k+2} - x^*", r"x_k - x^* - \eta (g_k + g_{k+1})"))[-1]
    assert result.verdict == "proved" and [p.place.line for p in result.rests_on] == [1]


def test_a_lost_factor_is_found_through_a_cited_equation(audit):
    text = (
        r"\|x_{t+1} - y\|^2 = \|x_t - y\|^2 - \eta \langle g_t, x_t - y \rangle + \eta^2 \|g_t\|^2"
    )
    result = audit(UPDATE, rf"By \eqref{{gd}}, \[ {text} \]")[-1]
    assert result.verdict == "suspect" and result.rests_on[0].place.line == 1
    assert (result.fixes[0].statement, result.fixes[0].verdict) == (
        text.replace(r"- \eta", r"- 2 \eta"),
        "proved",
    )


def test_a_where_that_follows_is_a_premise(audit):
    display = chain(r"\|y - A x\|^2 + \lambda", r"\|r\|^2 + \lambda")
    assert audit(display, "where $r = y - A x$.")[-1].verdict == "proved"


def test_neither_a_flagged_line_nor_the_theorem_is_a_premise(audit):
    wrong = r"\|u - v\|^2 = \|u\|^2 + 2 \langle u, v \rangle + \|v\|^2"
    again = chain(r"\|u - v\|^2 + c", r"\|u\|^2 + 2 \langle u, v \rangle + \|v\|^2 + c")
    assert [r.verdict for r in audit(rf"\[ {wrong} \]", again)] == ["suspect", "given", "open"]
    theorem = r"\begin{theorem} \[ F(x) + G(x) = K(x) \] \end{theorem}"
    proof = rf"\begin{{proof}} {chain('2 F(x) + 2 G(x)', '2 K(x)')} \end{{proof}}"
    assert audit(theorem, proof)[-1].verdict == "open"


def test_the_rows_round_a_slip_say_which_is_to_blame(audit):
    rows = [
        r"F(x) \exp(-\beta \|y - z\|^2)",
        r"G(x) \exp(-\beta \|y + z\|^2)",
        r"K(x) \exp(-\beta \|y - z\|^2)",
    ]
    _, slip, after = audit(chain(*rows))
    assert (slip.verdict, slip.header.line, after.verdict) == ("suspect", 2, "open")
    assert slip.fixes[0].statement.endswith(r"\|y - z\|^2)") and "y + z" in slip.reason


def test_a_step_that_changes_only_a_sign_means_to(audit):
    rows = (rf"\mathbb{{E}} \sup_h \sum_{{i=1}}^n ({sign}\sigma_i h(x_i))" for sign in ("-", ""))
    assert audit(chain(*rows))[-1].verdict == "open"


def test_an_open_step_shows_its_residue(audit):
    rows = (
        rf"c + \sum_{{i,j=1}}^n w_i w_j {part}" for part in (r"\mathbb{E}[x_i x_j]", r"\delta_{ij}")
    )
    result = audit(chain(*rows))[-1]
    assert (result.verdict, result.residue) == ("open", r"\mathbb{E}[x_i x_j] = \delta_{ij}")


def test_inline_chains_are_reported_if_they_hold_or_slip(audit):
    results = audit(r"So $3 \cdot 4 + 2 = 12 + 2 = 15$, and $u = f(a) = g(b)$.")
    assert [r.verdict for r in results] == ["proved", "suspect"]


@pytest.mark.parametrize(
    "text",
    [
        r"A common mistake is to write \[ (a + b)^2 = a^2 - 2ab + b^2 \]",
        r"\[ \frac12 + \frac13 = \frac25 \] which is false.",
        r"For which $x$ is \[ \sin 2x = \sin x \cos x \]",
        r"Find $x$: \[ 2(x + 3) = 4x + 6 \]",
        r"Throughout we compute in $\mathbb{Z}_5$. For example \[ 3 + 4 = 2 \]",
        r"The angle in degrees is \[ \arctan(1) = 45 \] and so \[ \sin(30) = 0.5 \]",
        r"The generators anticommute: \[ \theta \eta = -\eta \theta \]",
        chain(r"\sum_x p(x, y, z)", r"\sum_x p(x, y) p(z | x)"),
        chain(r"|\frac{(-1)^m}{m}| + |\frac{(-1)^n}{n}|", r"\frac{1}{m} + \frac{1}{n}"),
        chain(r"\sum_{i=1}^{i_n} a_i", r"b_n"),
        chain(
            r"\begin{bmatrix} e^{-2 X^\top v} \\ e^{2 X^\top v} \end{bmatrix}^{\odot 2}",
            r"\begin{bmatrix} e^{-4 X^\top v} \\ e^{4 X^\top v} \end{bmatrix}",
        ),
        chain(r"\prod_{\substack{1 \le l \le k - 1 \\ k + 1 \le l \le N}} c_l", r"b_k"),
        r"A stable law has \[ \pi = \pi \cdot P. \]" + chain(r"P \cdot P_0", "P_0^2", "P_0"),
        chain(r"1 - P(\cap_i \overline{A}_i)", r"1 - \prod_i (1 - P(A_i))"),
        chain(r"|w_i - \mathbb{E}[w_i]|", r"|w_i|"),
        r"\[ (1 - \epsilon) \|Ax\|^2 \le \|Cx\|^2 \le (1 + \epsilon) \|Ax\|^2 \]",
        r"\[ \int_B \eta_i \, dm = 0 \]",
        chain(
            r"e^{\sigma^2} \int_{-\infty}^\infty \frac{1}{\sigma \sqrt{2\pi}}"
            r" e^{-\frac{x^2}{2\sigma^2}} dx",
            r"e^{\sigma^2}",
        ),
        r"Either $a_1 = a_0$ or $b_1 = b_0$. Also $|b_1 - a_1| = |b_0 - a_0|/2 = L$.",
        r"We know that \[ c\|\varphi\|_b \le \|\varphi\|_a \le C\|\varphi\|_b. \]",
    ],
)
def test_what_is_meant_otherwise_is_not_flagged(audit, text):
    assert "suspect" not in [r.verdict for r in audit(text)]


@pytest.mark.parametrize(
    "row",
    [
        r"\arg\max_\phi \mathbb{E}_Q[f_\phi(z) + g(z)]",
        r"\int (\log p(x, z) + \log q_\phi(z | x)) q_\phi(z | x) \nabla_\phi (z | x) dz",
    ],
)
def test_a_dependence_that_is_not_written_proves_nothing(audit, row):
    assert audit(chain(row, row.replace("+", "-")))[-1].verdict != "proved"


@pytest.mark.parametrize(
    ("before", "left", "right"),
    [
        ("Let $x < 0$.", r"\log(x x) + c", r"2 \log x + c"),
        ("Let $g, h$ be elements of a group $G$.", "g h g h", "g^2 h^2"),
        (r"Let $\|\cdot\|$ be any norm.", r"\|u+v\|^2 + \|u-v\|^2", r"2\|u\|^2 + 2\|v\|^2"),
        ("Let $0 < p < 1$.", r"c + \|x + y\|_p", r"\le c + \|x\|_p + \|y\|_p"),
        ("", r"c + \|x + y\|_{1/2}", r"\le c + \|x\|_{1/2} + \|y\|_{1/2}"),
        ("", r"c + \|2 x\|_0", r"c + 2 \|x\|_0"),
        ("We set $y = x^2$.", r"c + \mathbb{E}_x[x y]", r"c + y \mathbb{E}_x[x]"),
        ("", r"c + \sum_{k=1}^\infty (a_k - a_{k+1})", "c + a_1"),
        (r"Suppose first that $a = b$. Now let $a \ne b$.", "a x + c", "b x + c"),
        (r"For even $k$, \[ a_k = 0. \]", "z a_{k+1} + c", "0 + c"),
        (r"For $i \ne j$, \[ K_{ij} = 0. \]", "z K_{ii} + c", "0 + c"),
        (r"If we had \[ a = 2b, \] we would be done.", "z a + c", "2 z b + c"),
        (r"We have \[ X \overset{d}{=} Y. \]", "Z X + c", "Z Y + c"),
        (r"With probability $1/2$, $X \le b$.", r"a + \mathbb{E}[X]", r"\le a + b"),
        ("", r"\pi(x) p(x, y)", r"\pi(x) p(y, x)"),
        (
            "",
            r"c + \mathbb{E}_{x \sim p} \mathbb{E}_{y \sim q(\cdot | x)} [f(x, y)]",
            r"c + \mathbb{E}_{y \sim q(\cdot | x)} \mathbb{E}_{x \sim p} [f(x, y)]",
        ),
    ],
)
def test_a_rule_is_not_used_where_its_condition_fails(audit, before, left, right):
    assert audit(before, chain(left, right))[-1].verdict in ("open", "suspect")
