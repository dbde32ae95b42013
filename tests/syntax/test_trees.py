"""Each row of trees.txt is a formula, its tree, and the LaTeX that is printed for the tree."""

import random
from pathlib import Path

import pytest

from lemmata.core.vocabulary import FUNCTIONS
from lemmata.syntax.formulas.errors import Unreadable
from lemmata.syntax.formulas.nodes import GENERAL, free_symbols, unread_parts
from lemmata.syntax.formulas.parser import Parser
from lemmata.syntax.formulas.printer import print_tree
from lemmata.syntax.formulas.properties import facts_of
from lemmata.syntax.formulas.reading import Letters, Reading
from lemmata.syntax.formulas.tokens import tokenize
from lemmata.syntax.formulas.trees import parse, parse_conditions, survey

TEXT = Path(__file__).with_name("trees.txt").read_text(encoding="utf-8")
ROWS = [[line.strip() for line in block.splitlines()] for block in TEXT.strip().split("\n\n")]


def shown(node):
    """The tree, without the values that only repeat the text."""
    if node.op == "unread":
        return f"unread<{node.value.text}>"
    if not node.args:
        return node.op if node.value is None else str(node.value)
    value = node.value if isinstance(node.value, str) or node.op == "application" else ""
    label = f"[{''.join(value)}]" if value else ""
    return f"{node.op}{label}({', '.join(map(shown, node.args))})"


def read(text):
    return parse_conditions(text)[-1] if r"\text{ is" in text else parse(text).tree


@pytest.mark.parametrize(("text", "tree", "printed"), ROWS, ids=[row[0] for row in ROWS])
def test_a_formula_is_read_and_printed(text, tree, printed):
    assert shown(read(text)) == tree
    assert print_tree(read(text)) == printed
    assert shown(read(printed)) == tree


def test_every_general_kind_has_a_row_and_a_name_of_its_own():
    assert set(GENERAL) <= {op for text, *_ in ROWS for op in read(text).ops}
    assert set(GENERAL).isdisjoint(FUNCTIONS)


@pytest.mark.parametrize("text", [row[0] for row in ROWS])
def test_a_general_kind_is_refused_unless_it_is_wanted(text):
    try:
        tree = Parser(text, tokenize(text), Reading(survey(text))).statement()
    except Unreadable:
        return
    assert tree.ops.isdisjoint(GENERAL)


def test_an_unread_part_keeps_its_error_and_equals_the_same_text_elsewhere():
    first, second = (unread_parts(parse(t).tree)[0] for t in (r"\foo{x} + 1", r"y -  \foo { x }"))
    assert first == second
    assert first.free == {"x"}
    assert first.value.error.message == r"cannot read \foo here"
    assert (first.span, second.span) == ((0, 7), (5, 15))


@pytest.mark.parametrize(
    ("text", "names"),
    [
        (r"\sup_{\theta \in \Theta} f(\theta, x)", {r"\Theta", "f", "x"}),
        (r"\mathbb{E}_{x \sim p}[x y]", {"p", "y"}),
        (r"\int_A f(x) \, d\mu(x) + x", {"A", "f", r"\mu", "x"}),
        (r"\{x \in S : x < c\}", {"S", "c"}),
    ],
)
def test_free_symbols(text, names):
    assert free_symbols(parse(text).tree) == names


def test_formulas_that_share_their_letters_are_read_alike():
    letters = survey(r"V^\pi(s)", r"\sigma(z)", r"\eta > 0")
    assert parse(r"V^\pi(s + 1)", letters).tree.op == "application"
    assert parse(r"\sigma(Wx + b)", letters).tree.op == "apply"
    assert parse(r"\eta(Wx + b)", letters).tree.op == "mul"
    assert parse("a(b + c)", Letters(functions=frozenset("a"))).tree.op == "apply"


def test_a_doubt_is_named_and_can_be_settled_the_other_way():
    likely = parse("a(b + c)")
    assert likely.tree.op == "mul"
    assert parse("a(b + c)", None, frozenset(likely.doubts)).tree.op == "apply"


def test_known_words_have_a_meaning_and_others_have_none():
    known, unknown = parse_conditions(r"A \text{ is invertible}, P \text{ is row-stochastic}")
    assert [fact.op for fact in facts_of(known)] == ["ne"]
    assert facts_of(unknown) is None


def test_no_text_raises():
    rng = random.Random(0)
    pieces = [
        text[token.start : token.end] for text, *_ in ROWS[::2] for token in tokenize(text)
    ] + [r"\left", r"\right.", r"\begin{cases}", r"\end{cases}", "&", "\\\\", "$", r"\text{"]
    texts = [" ".join(rng.choices(pieces, k=rng.randrange(9))) for _ in range(1500)]
    for text, *_ in ROWS * 8:
        cut = rng.randrange(len(text))
        texts.append(text[:cut] + rng.choice([*pieces, ""]) + text[cut + rng.randrange(4) :])
    for text in [*texts, "(" * 500, "{" * 55 + r"\foo" + "}" * 55, "a/" * 3000, r"\int" * 50]:
        for tree in (parse(text).tree, *parse_conditions(text)):
            assert isinstance(print_tree(tree), str)
