"""What a flag needs: each kind of evidence beside a true step that only looks like it."""

import pytest

from lemmata.core import Settings
from lemmata.review.documents import document_items


@pytest.fixture
def flags(tmp_path):
    def run(rows, before=""):
        display = "\\begin{align} S &= " + " \\\\\n &= ".join(rows) + " \\end{align}"
        (tmp_path / "a.tex").write_text(f"{before} {display}")
        results = (r for item in document_items(tmp_path / "a.tex") for r in item.run(Settings()))
        return [result for result in results if result.verdict == "suspect"]

    return run


# No step here follows from algebra. The slip is planted in the second row.
CARRIED = [
    ([r"F(x) - \lambda \|w\|^2", r"G(y) - \lambda \|w\|^2"], "- \\l", "+ \\l"),
    ([r"F(x) + \lambda \sigma \|w\|^2", r"G(y) + \lambda \sigma \|w\|^2"], "^2", ""),
    ([r"F(x) + 2 \lambda \sigma \|w\|", r"G(y) + 2 \lambda \sigma \|w\|"], "2", "4"),
    ([r"\sum_j \|g^{(i,j)}(x_t) - f(x_t)\|^2", r"\|g^{(i)}(x_t) - f(x_t)\|^2"], "^2", ""),
    ([r"(1 - \eta \lambda) w_t", r"(1 - \eta \lambda)^t w_1"], "-", "+"),
    ([r"\|y - X b\|^2 + R", r"y^\top y - 2 y^\top X b + \sum_j Q_j"], "-", "+"),
    (
        [r"\frac{1}{\gamma} A(\sigma)", r"\frac{1}{\gamma} B(\sigma)", r"\frac{1}{\gamma} C"],
        "gamma",
        "sigma",
    ),
    ([r"\int \gamma_t(s) Q(s, \delta) ds", r"\delta \int \gamma_t(s) R(s) ds"], "gamma", "delta"),
]


@pytest.mark.parametrize(("rows", "old", "new"), CARRIED)
def test_a_part_that_is_carried_along_must_not_change(flags, rows, old, new):
    before = r"The weights have $\gamma_t(s) \ge 0$."
    assert flags(rows, before) == []
    (flag,) = flags([rows[0], rows[1].replace(old, new, 1), *rows[2:]], before)
    assert flag.header.line == 2
    assert flag.fixes[0].statement.replace(" ", "") == " = ".join(rows[:2]).replace(" ", "")


@pytest.mark.parametrize(
    "rows",
    [
        [r"\mathbb{E}[X^2] - 2 \mu \mathbb{E}[X] + \mu^2", r"\mathbb{E}[X^2] - \mu^2"],
        [r"(\frac{\delta e}{\delta m}, v) - (a, m)", r"-(h, v) - (a, m)"],
        [r"v_i F_{ji} + v_j F_{ij}", r"-v_i F_{ij} + v_j F_{ij}"],
        [r"t + \sqrt{m} \|x\| L", r"2 \sqrt{m} \|x\| L"],
        [r"c + \int f' g \, dx", r"c - \int f g' \, dx"],
        [r"\int_0^h (s - a)^{H - 1/2} ds", r"C (h - a)^{H + 1/2}"],
        [r"\frac{K}{\sqrt{a} + \sqrt{b}}", r"L (\sqrt{a} - \sqrt{b})"],
        [r"\sum_i \nabla (C A^i B - w_i)", r"\sum_i \nabla (C A^i B)"],
        [r"|y_{n+1}|^2", r"\frac{(1 + a)(1 - a)}{(1 - a)(1 + a)} |y_n|^2"],
        [r"g(x) - (g(x) + u + o(\|u\|))", r"-u + o(\|u\|)"],
        [r"|C_1| - |C_1 \cap C_2|", r"|C_1 \cup C_2| - |C_2|"],
        [r"\frac{\sum_a Z_a}{Z_0 + 2 \sum_a Z_a}", r"\frac{Z - Z_0}{2 Z - Z_0}"],
        [
            r"\mathbb{E}[W^2 (\sum_{i=2}^n B_i + 1)]",
            r"\mathbb{E}[W^2] (1 + (n - 1) \mathbb{E}[B_n])",
        ],
        [r"|\det \frac{dz}{dx}| p(z) q(z)", r"|\det \frac{dx}{dz}|^{-1} p(z) q(z)"],
        [r"\sum_{h \ge 1} (a(n) b(n) + c(n - h))", r"\sum_{h \ge 0} (c(n - h) - a(n) b(n))"],
        [r"\binom{B}{D - d} \binom{B}{D + d}", r"\binom{B}{D - d} \binom{B}{U - d}"],
        [r"-\frac{-1 \pm \|q\|}{\pm \|q\|} q", r"\frac{1 \mp \|q\|}{\pm \|q\|} q"],
        [r"s \|V S^4 V^\top M^\top m\|", r"s \|S^4 V^\top M^\top m\|"],
        [r"\mathsf{i} \mathsf{j}", r"-\mathsf{j} \mathsf{i}"],
    ],
)
def test_a_true_step_that_is_one_edit_from_an_identity(flags, rows):
    assert flags(rows) == []


def test_the_row_below_may_show_a_name_that_is_written_only_once(flags):
    rows = [r"F(x)", r"K \, G(s; \alpha_{a,t}, R)", r"K \, H(x; \mu_{a,t}, Q) \, L(s)"]
    (flag,) = flags(rows, r"The means have $\mu_{a,t} \ge 0$. So do others.")
    assert flag.header.line == 2 and r"\alpha" not in flag.fixes[0].statement


@pytest.mark.parametrize(
    ("left", "right"),
    [
        (r"\langle v, \nabla^2 L(w) v \rangle + c", r"\|\nabla L(w)^{1/2} v\|^2 + c"),
        (r"\mathbb{E}_{q(z)} \log \frac{p(z)}{q(z)} + c", r"\mathrm{KL}(q(z) \| p(z)) + c"),
    ],
)
def test_a_repair_may_change_a_name_or_need_another_reading(flags, left, right):
    assert len(flags([left, right])) == 1


def test_a_transpose_may_turn_a_sign_only_where_matrices_may_be_skew(flags):
    rows = [r"A B + C (W R)^\top", r"A B - C R^\top W"]
    assert flags(rows, r"Here $W = \hat{w}$ is skew-symmetric.") == []
    assert len(flags(rows, r"Here $W = \hat{w}$ is symmetric.")) == 1


def test_a_value_that_was_mentioned_long_before_is_no_evidence(flags):
    rows = [r"p(a) + \frac{1}{2} q(a) + r", r"u + \frac{1}{4} v + r"]
    values = "We see that $p(a) = u$ and $q(a) = v$."
    between = " ".join(f"Next, $z_{k} = {k}$." for k in range(8))
    assert len(flags(rows, values)) == 1
    assert flags(rows, f"{values} {between}") == []
