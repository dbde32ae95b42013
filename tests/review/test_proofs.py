"""Steps that need more than rearranging: each is proved, and is not after one small change."""

# ruff: noqa: E501
import pytest

from lemmata.elaborate.documents.reading import read_document
from lemmata.review import findings
from lemmata.review.algebra.setting import Setting
from lemmata.review.inspection import inspect

DESIGN = r"\mathbb{E}_{p(\theta) p(y | \theta, \xi)}"
MATRIX = r"Let $A \in \mathbb{R}^{n \times n}$ and $v \in \mathbb{R}^n$."
BLOCKS = r"\begin{pmatrix} \mathbf{A} & \mathbf{B} \\ \mathbf{C} & \mathbf{D} \end{pmatrix}"
FREE = r"Let $X_1, \dots, X_n$ be independent."
NORMAL = r"\mathcal{N}"

# The text before the display, the step with its sign between two bars, and the change.
STEPS = [
    ("", r"\int_x^\infty e^{-t^2/\sigma^2} dt |=| \sigma \int_{x/\sigma}^\infty e^{-t^2} dt",
     r"\sigma \int", r"\int"),
    ("", r"1 + \int_{-\infty}^\infty e^{-(x - m)^2/2} dx |=| 1 + \sqrt{2 \pi}", r"2 \pi", r"\pi"),
    ("", r"1 + \int_0^T w'(t) dt |=| 1 + w(T) - w(0)", "- w", "+ w"),
    ("", rf"2 \int {NORMAL}(u; x, a) {NORMAL}(s; u, b) du |=| 2 {NORMAL}(s; x, a + b)",
     "a + b", "a"),
    ("", r"\sup_{\|w\|_1 \le B} \langle w, x + y \rangle |=| B \|x + y\|_\infty", r"\infty", "1"),
    ("", r"\sum_{j=1}^N p(j) \log p(j) - \sum_{j=1}^N p(j) \log q(j) |=| \mathrm{KL}(p \| q)",
     r"p \| q", r"q \| p"),
    ("", r"1 - \sum_c p(y = c | x) \log p(y = c | x) |=| 1 + H[p(y | x)]", "+ H", "- H"),
    ("", rf"{DESIGN} [\log p(y | \xi)] |=| \mathbb{{E}}_{{p(y | \xi)}} [\log p(y | \xi)]",
     r"_{p(y | \xi)}", "_{p(y)}"),
    ("", r"p(\theta | \xi) p(y | \theta, \xi) |=| p(\theta, y | \xi)", r"\theta | \xi", r"\theta"),
    (MATRIX, r"1 + v^\top A v |=| 1 + \sum_{i,j=1}^n v_i v_j A_{ij}", "v_j A", "v_i A"),
    (MATRIX, r"(A^\top A)^{-1} A^\top A v + v |=| 2 v", r"(A^\top A)", r"(A A^\top)"),
    (MATRIX, r"1 + \log \det(A^\top) |=| 1 + \log \det A", r"A^\top", "A^{-1}"),
    (r"Let $x_{t+1} = \rho x_t + u_t$.",
     r"x_T - 1 |=| \rho^T x_0 + \sum_{k=0}^{T-1} \rho^k u_{T-1-k} - 1", "T-1-k", "T-k"),
    (r"Let $y_{n+1} = y_n + h y_{n+1}$.", r"2 y_{n+1} |=| \frac{2}{1 - h} y_n", "1 - h", "1 + h"),
    (r"Define $\ell(t) = e^{-t}$. Define $L(w) = \ell(w x)$.", r"\log L(w) |=| 0 - w x",
     "0 -", "0 +"),
    (MATRIX, r"v^\top A^\top A v |=| v^\top v && \text{($A^\top A = I$)}",
     r"$A^\top A", r"$A A"),
    (r"Let $g = \nabla_\theta f(\theta^0)$, where $f(\theta^0) = 0$.",
     r"\langle g, v \rangle |=| \langle \nabla_\theta f(\theta^0), v \rangle", ", v", ", 2 v"),
    ("", r"\int_0^1 u(x) v'(x) dx |=| \left[u(x) v(x)\right]_0^1 - \int_0^1 u'(x) v(x) dx",
     r"- \int", r"+ \int"),
    ("", r"\int_\Omega v \nabla^2 u \, dx |=| \int_{\partial \Omega} v \frac{\partial u}{\partial n}"
     r" dS - \int_\Omega \nabla u \cdot \nabla v \, dx", r"{\partial \Omega}", r"{\Gamma_N}"),
    ("", r"\int_\Omega \mathbf{b} \cdot \nabla u \, dx |=| \int_\Gamma u (\mathbf{b} \cdot \mathbf{n})"
     r" dS - \int_\Omega u (\nabla \cdot \mathbf{b}) dx", r"- \int", r"+ \int"),
    ("", r"1 + \int_0^1{6 t dt} |=| 3 + 1 + 0 t", "3", "6"),
    ("", r"\int dx dz\, p(x) q(z | x) f(z) |=| \int dz\, f(z) \int dx\, p(x) q(z | x)", "f(z)", "f(x)"),
    ("", rf"{BLOCKS} \begin{{pmatrix}} \mathbf{{x}} \\ \mathbf{{y}} \end{{pmatrix}} |=| "
     r"\begin{pmatrix} \mathbf{A} \mathbf{x} + \mathbf{B} \mathbf{y} \\ \mathbf{C} \mathbf{x}"
     r" + \mathbf{D} \mathbf{y} \end{pmatrix}", r"\mathbf{C} \mathbf{x}", r"\mathbf{B} \mathbf{x}"),
    ("", r"\sup_{x \in S} (f(x) + g(x)) |\le| \sup_{x \in S} f(x) + \sup_{x \in S} g(x)",
     r"\in S} g", r"\in R} g"),
    ("", r"\sup_{a \in S} \mathbb{E}[f(a, X)] |\le| \mathbb{E}[\sup_{a \in S} f(a, X)]",
     r"[\sup", r"[\inf"),
    ("", r"\log \mathbb{E}[\max_{1 \le i \le n} e^{X_i}] |\le| \log \sum_{i=1}^n \mathbb{E}[e^{X_i}]",
     "i=1", "i=2"),
    ("", r"\mathbb{E}[\log X] |\le| \log \mathbb{E}[X]", r"\log \mathbb{E}[X]", r"\mathbb{E}[X] - 2"),
    ("", r"\eta (1 - x) |\le| \eta e^{-x}", "e^{-x}", "e^{x}"),
    ("", r"\sqrt{\sigma + \eta} |\le| \sqrt{\sigma} + \sqrt{\eta}", r"+ \sqrt", r"- \sqrt"),
    ("", r"\|\sum_{i=1}^n x_i\| |\le| \sum_{i=1}^n \|x_i\|", r"\|x_i\|", r"\|x_i\|^2"),
    ("", r"\langle x, y \rangle |\le| \|x\|_1 \|y\|_\infty", r"\|x\|_1", r"\|x\|_\infty"),
    (MATRIX, r"\|A v\|_2 |\le| \|A\|_2 \|v\|_2", r"\|A\|_2", r"\|A\|_\infty"),
    ("Assume $B > 0$.", r"B \mathbb{E} \|g\| |\le| B \sqrt{\mathbb{E} \|g\|^2}", r"B \sqrt", r"\sqrt"),
    (r"Let $x_{t+1} = x_t - \eta g_t$.", r"\|x_{t+1}\|^2 |\le| 2 \|x_t\|^2 + 2 \eta^2 \|g_t\|^2",
     r"2 \eta", r"\eta"),
    (r"Define $R_n = \frac{c}{2} + 0 n$.", r"2 R_m |=| c + 0", "R_m", "R_Q"),
    ("", r"\int_0^a \int_1^b f(x, y) dy dx |=| \int_1^b \int_0^a f(x, y) dx dy", "dx dy", "dy dx"),
    ("", r"\int_0^1 \mathrm{d}t^\prime \, 2 f(t^\prime) |=| 2 \int_0^1 f(s) ds", "f(s)", "f(t)"),
    ("", r"\sum_s \Pr[S = s, A = a] |=| 0 + \Pr[A = a] \text{(marginal)}", "0 +", "1 +"),
    ("", r"I(A, B; W | H_1, \dots, H_t) |=| I(A; W | H_1, \dots, H_t) + I(B; W | H_1, \dots, H_t, A)",
     ", H_t, A)", ", H_t)"),
    ("", r"\sum_{m=0}^n \binom{n}{m} a_m |=| a_0 + \sum_{m=1}^n \binom{n}{m} a_m", "a_0", "n a_0"),
    (FREE, r"\mathbb{E}[e^{t \sum_{i=1}^n X_i}] |=| \prod_{i=1}^n \mathbb{E}[e^{t X_i}]", "t X", "X"),
    (FREE, r"\mathrm{Var}(\frac{1}{n} \sum_{i=1}^n X_i) |=| \frac{1}{n^2} \sum_{i=1}^n \mathrm{Var}(X_i)",
     "n^2", "n"),
    (r"Define $D_{KL}(p \| q) = p \log \frac{p}{q} + (1 - p) \log \frac{1 - p}{1 - q}$.",
     r"2 D_{KL}(a \| b) |=| 2 a \log \frac{a}{b} + 2 (1 - a) \log \frac{1 - a}{1 - b}", r"a \| b", r"b \| a"),
    ("", r"\sum_{i=1}^n \mathbb{E}[\frac{X_i}{\sum_{j=1}^n X_j}] |=| 2 - 1", "j=1", "j=2"),
    ("", r"(\mathbf{s} + t \mathbf{v}) \cdot \mathbf{s} |=| \mathbf{s} \cdot \mathbf{s} + t \mathbf{s} \cdot \mathbf{v}",
     r"+ t \mathbf{s}", r"+ \mathbf{s}"),
    ("Let $x = y$.", r"\int\int (f(x) - f(y)) d\mu(x) d\mu(y) |=| \int\int -f(y) + f(x) d\mu(x) d\mu(y)",
     "-f(y) + f(x)", "f(y) - f(x)"),
]  # fmt: skip


def verdict(tmp_path, before, step):
    left, sign, right = step.partition(" |=| ")
    if not sign:
        left, sign, right = step.partition(r" |\le| ")
    text = (
        f"{before}\n\\begin{{align}} S &= {left} \\\\\n &{sign.strip(' |')} {right} \\end{{align}}"
    )
    (tmp_path / "a.tex").write_text(text)
    statements = read_document(tmp_path / "a.tex").outline.statements
    statement = next(s for s in statements if s.place.line == 3 and not s.is_inline)
    found = inspect(Setting(statement), lambda other: False)
    if found.bound and not found.bound.is_reversed:
        return findings.bounded(statement.step, found.bound).verdict
    return findings.proved(statement.step, found).verdict if found.proof else "open"


@pytest.mark.parametrize(("before", "step", "old", "new"), STEPS)
def test_a_step_is_proved_and_its_near_miss_is_not(tmp_path, before, step, old, new):
    assert verdict(tmp_path, before, step) == "proved"
    assert verdict(tmp_path, before, step.replace(old, new, 1)) != "proved"


@pytest.mark.parametrize(
    ("before", "term"),
    [
        ("", "X_i"),
        (FREE.replace("be", "be pairwise"), "X_i"),
        (FREE.replace("X", "Y"), "X_i"),
        (f"{FREE} Now let them be dependent.", "X_i"),
        (FREE, "(X_i + Z)"),
        (FREE, "X_i X_{i+1}"),
        (FREE, "X_i Y_i"),
    ],
)
def test_a_mean_is_factorised_only_over_what_is_said_to_be_independent(tmp_path, before, term):
    step = rf"\mathbb{{E}}[\prod_{{i=1}}^n {term}] |=| \prod_{{i=1}}^n \mathbb{{E}}[{term}]"
    assert verdict(tmp_path, before, step) == "open"
