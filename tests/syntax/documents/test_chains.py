import pytest

from lemmata.syntax.documents.chains import split
from lemmata.syntax.documents.layout import lay_out


def outline(text):
    parts = []
    for chain in split(lay_out(text)):
        arrow = "=> " if chain.arrow else ""
        conditions = "".join(f" [{condition.text}]" for condition in chain.conditions)
        parts.append(arrow + " ".join(chain.text.split()) + conditions)
    return " ; ".join(parts)


@pytest.mark.parametrize(
    ("display", "expected"),
    [
        (r"a &= b, \nonumber \\[2pt] &\le c \label{x} \tag{1}.", r"a = b \le c"),
        (r"a &=& b \\ & & + c \\ &=& d", "a = b + c = d"),
        (r"a + \\ + b = c = \\ = d", "a + b = c = d"),
        (r"a &= b \\ -c &= d", "a = b ; -c = d"),
        (r"a &= b & c &= d", "a = b ; c = d"),
        (r"\begin{aligned} a &= \begin{split} b \end{split} \end{aligned}", "a = b"),
        (r"a = \left( b \right. \\ \left. + c \right)", r"a = \left( b + c \right)"),
        (r"a = 1, \quad b = 2; c = 3 \text{ and } d = 4", "a = 1 ; b = 2 ; c = 3 ; d = 4"),
        (r"p_i = 1/n, \quad i = 1, \ldots, n", r"p_i = 1/n [i = 1, \ldots, n]"),
        (r"a &= b, \quad x > 0 \\ &= c", "a = b = c [x > 0]"),
        (r"a = b \quad (x > 0)", "a = b [x > 0]"),
        (r"a = b \text{ where } b = c", "a = b [b = c]"),
        (r"a = b \quad \text{for all $x > 0$}", "a = b [x > 0]"),
        (r"a = b \quad \text{for even } n", r"a = b [\text{ even } n]"),
        (r"\forall x > 0, \; a = b", "a = b [x > 0]"),
        (r"a = b, \quad \sin x \le 0", r"a = b ; \sin x \le 0"),
        (r"a &= b && \text{(by Lemma 2)} \\ &= c \qquad (3)", "a = b = c"),
        (r"\text{Var}(X) = \text{const}", r"\text{Var}(X) = \text{const}"),
        (r"P(X = 1, Y < 2) = \sum_{i=1}^n \underbrace{a}_{=0}", None),
        (r"f = \begin{cases} 1 & x = 0 \\ 2 & x > 0 \end{cases}", None),
        (r"\left\{\begin{array}{l} a = 1 \\ b = 2 \end{array}\right.", "a = 1 ; b = 2"),
        (r"\text{(E1)} \quad a = b \text{ (by parts) } = c", "a = b = c"),
        (r"\text{Using this, } a = b \text{ by } x = 1 \\ = c", "a = b = c"),
        (r"a = b \quad \text{as } x \to 0", r"a = b [x \to 0]"),
        (r"a = b + \quad (2)", "a = b + (2)"),
        (
            r"a = \left\{ \begin{array}{l} 1 \\ 2 \end{array} \right. \; .",
            r"a = \left\{ \begin{array}{l} 1 \\ 2 \end{array} \right.",
        ),
        (r"a = b = \cdots = c =", "a = b = c"),
        (r"\mathbb{E}&_{}[x] = 1", r"\mathbb{E} [x] = 1"),
        (r"2x = 4 \Rightarrow x = 2", "2x = 4 ; => x = 2"),
        (r"\boxed{a \overset{\text{def}}{=} \textcolor{red}{b}}", "a := b"),
    ],
)
def test_splitting(display, expected):
    assert outline(display) == (expected or display)


def test_each_relation_has_its_line_and_reason():
    (chain,) = split(lay_out("a\n&\\overset{(a)}{=} b \\\\\n\n&= c \\\\\n&= d && \\text{by parts}"))
    assert [(r.line, bool(r.note)) for r in chain.relations] == [(1, True), (3, False), (4, True)]


@pytest.mark.parametrize(
    ("display", "strays"),
    [
        (r"x \in [0, 1) \text{ a) } \left\{ y \right.", ""),
        (r"\underbrace{a}_{ii)}", ""),
        (r"P(Y &= 1) = 2", ""),
        (r"a &= (b \\ &= c)", ""),
        (r"a &= ((b) \\ &= c", "("),
        (r"E[(a))] = b", ")"),
    ],
)
def test_brackets(display, strays):
    assert "".join(token.text for token in lay_out(display).unbalanced) == strays
