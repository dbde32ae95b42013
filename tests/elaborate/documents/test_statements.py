"""The statements of a document: their roles, their references and what is in scope."""

import pytest

from lemmata.elaborate.documents.reading import read_document
from lemmata.elaborate.documents.steps import InlineStep

PAPER = r"""\title{On \emph{descent}} \newtheorem{lm}{Lemma}
\section{Method}
We iterate \begin{equation} x_{t+1} = x_t - g_t \label{gd} \end{equation} where $g_t = 2 x_t$.
\begin{assumption} \label{small} We have $|x_0| \le 1$. \end{assumption}
\begin{lm}[Decay] \label{decay} Suppose that $x_1 > 0$. Then \[ x_t^2 \le 1 \] \end{lm}
\begin{example} \[ x_t^2 = 7 y \] \end{example}
\section{Proofs}
\begin{proof}[Proof of Lemma~\ref{decay}] By Eq. \eqref{gd},
\begin{align} x_{t+1}^2 &= (x_t - g_t)^2 \label{one} \\ &= x_t^2 \tag{by \ref{small}} \end{align}
\[ \le 1 \]
\end{proof}
\[ x_t^4 \le x_t^2 \]
"""


@pytest.fixture
def read(tmp_path):
    def run(text, name="a.tex"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return read_document(tmp_path / name)

    return run


def texts(statements):
    return [statement.text for statement in statements]


def test_roles_and_blocks(read):
    outline = read(PAPER).outline
    roles = "update where assumption hypothesis conclusion step step step step step"
    assert [statement.role for statement in outline.statements] == roles.split()
    row = outline.statements[6]
    assert row.step.header.section == ("Proofs", "Proof of Lemma decay")
    assert (outline.title, row.block.proves.title) == ("On descent", "Lemma (Decay)")


def test_chains_labels_and_citations(read):
    first, second, third = read(PAPER).outline.statements[6:9]
    assert first.chain == [first, second, third] and third.left == "x_t^2"
    assert "one" in first.labels and third.previous_display() == [first, second]
    assert texts(second.cited()) == [r"|x_0| \le 1", "x_{t+1} = x_t - g_t"]


def test_scope_leaves_out_the_goal_and_other_blocks(read):
    statements = read(PAPER).outline.statements
    assert [s.position for s in statements[7].in_scope()] == [2, 0, 6, 3, 1]
    assert [s.position for s in statements[9].in_scope()] == [4, 2, 1, 0]


def test_markdown_has_blocks_and_references_too(read):
    text = "# A\n$$a = b + c$$ (first)\n\n**Theorem.** $$a > c$$\n\n"
    text += "**Proof.** By {eq}`first`, $$a - c = b$$"
    first, goal, row = read(text, "a.md").outline.statements
    assert (row.cited(), row.block.proves, goal.role) == ([first], goal.block, "conclusion")


def test_only_computations_in_a_sentence_are_steps(read):
    items = read(r"Let $n = 3$ and $x + y > 0$. So $2(x + 1) = 2x + 2$ and $y = 3 + 4 = 7$.").items
    assert [i.step.text for i in items if isinstance(i, InlineStep)] == [
        "2(x + 1) = 2x + 2",
        "3 + 4 = 7",
    ]


@pytest.mark.parametrize(
    "preamble", [r"\usepackage{commath}", r"\newcommand\abs[1]{\ifx&#1&\cdot\else|#1|\fi}"]
)
def test_an_id_does_not_depend_on_how_much_of_tex_is_understood(read, preamble):
    display = r"\def\y{x} \[ \abs{2\y} = 2\abs{\y} \]"
    (unknown,), (known,) = read(display).items, read(preamble + display).items
    assert known.header.id == unknown.header.id and "abs" not in known.text
