from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lemmata.report.mathml import typeset

CHILDREN = dict.fromkeys(["mfrac", "msub", "msup", "mroot", "mover", "munder"], 2)
CHILDREN |= {"msubsup": 3, "munderover": 3}
PIECES = r"""\frac \sqrt \left \right \text \mathrm \mathbf \operatorname \begin{cases} \end{cases}
    \over \sum \limits \big \not \hat \overset \rm \sin \\ \ { } [ ] ( ^ _ & ' $ < > " 12 x <b>"""


@pytest.mark.parametrize(
    ("latex", "markup"),
    [
        (r"\frac12", "<mfrac><mn>1</mn><mn>2</mn></mfrac>"),
        (r"x_i^2", "<msubsup><mi>x</mi><mi>i</mi><mn>2</mn></msubsup>"),
        (r"\sum_k", "<munder><mo>∑</mo><mi>k</mi></munder>"),
        (r"\sqrt[3]{x}", "<mroot><mi>x</mi><mn>3</mn></mroot>"),
        (r"\mathbb{R}", '<mi mathvariant="normal">ℝ</mi>'),
        (r"\boldsymbol{\mu}", '<mi mathvariant="normal">𝝁</mi>'),
        (r"\text{a\_b <c>}", "<mtext>a_b &lt;c&gt;</mtext>"),
        (r"\foo", r'<mtext class="unknown">\foo</mtext>'),
    ],
)
def test_notation(latex, markup):
    assert typeset(latex) == f"<math>{markup}</math>"


def test_deep_nesting_is_shown_as_source():
    assert typeset("{" * 5000).startswith("<code>")


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES.split()), max_size=14))
def test_any_text_gives_well_formed_mathml(pieces):
    for element in ElementTree.fromstring(typeset(" ".join(pieces)).replace("&nbsp;", " ")).iter():
        assert element.tag.startswith("m")
        assert len(element) == CHILDREN.get(element.tag, len(element))
