from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lemmata.report.mathml import typeset

PIECES = r"""\frac \sqrt \left \right \text \mathrm \mathbf \operatorname \begin{cases} \end{cases}
    \over \sum \limits \big \not \hat \overset \rm \sin \\ \ { } [ ] ( ^ _ & ' $ < > " 12 x <b>"""


@pytest.mark.parametrize(
    ("latex", "markup"),
    [
        (r"\frac12", "<mfrac><mn>1</mn><mn>2</mn></mfrac>"),
        (r"\overline{x+y}", "<mrow><mi>x</mi><mo>+</mo><mi>y</mi></mrow>"),
        (r"\operatorname*{\mathbb{E}}_x", "<munder>"),
        (r"\sum_{\substack{i \\ j}}", "<mtable"),
        (r"\text{if $x^2$ is <b>}", "<msup><mi>x</mi><mn>2</mn></msup>"),
        (r"\text{a\_b <c>}", "&lt;c&gt;</mtext>"),
        (r"\mbox{\textbf{$\Lambda$}}", "Λ"),
        (r"\Big{|} \left< x \right> \nicefrac{1}{2} \widebar{x}", "⟨"),
    ],
)
def test_notation(latex, markup):
    assert markup in typeset(latex, True)
    assert "\\" not in typeset(latex, True)


@pytest.mark.parametrize(
    ("latex", "changed", "marked"),
    [("a - b + c", (2, 5), "−b"), ("x^2", (2, 3), "2"), (r"a \le b", (2, 5), "≤")],
)
def test_the_changed_term_is_marked(latex, changed, marked):
    (found,) = ElementTree.fromstring(typeset(latex, True, changed)).iterfind(".//*[@class]")
    assert "".join(found.itertext()) == marked


def test_a_mark_that_would_break_the_formula_is_left_out():
    assert typeset(r"\frac{a}{b}", True, (5, 7)).startswith("<math")


@pytest.mark.parametrize(
    "latex", ["{" * 5000, "x" + "^{x" * 20_000 + "}" * 20_000], ids=["open", "closed"]
)
def test_deep_nesting_is_shown_as_source(latex):
    assert typeset(latex).startswith("<code")


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES.split()), max_size=14))
def test_any_text_gives_well_formed_mathml(pieces):
    markup = typeset(" ".join(pieces)).replace("<wbr>", "").replace("&ApplyFunction;", "")
    for element in list(ElementTree.fromstring(f"<p>{markup}</p>").iter())[1:]:
        assert element.tag.startswith("m") or (element.tag, len(element)) == ("code", 0)
