"""A report opens with the main results and the errata, and blames a text for nothing else."""

import pytest

from lemmata import UsageError, claim

CLAIMS = """
import sympy as sp
from lemmata import claim, crosscheck, derive, erratum

x, g = sp.symbols("x gamma")
root = derive("root", g, title="The <root>", corrects=["lost-two", "absent"])
root.solve(2 * g - x, g).conclude(x / 2)
code = crosscheck("root/code", root.result, lambda x: x / 2, points=1000)
slip = erratum("lost-two", x / 2, x, source="the book, (3)", note="The 2 is lost.")
ours = claim("ours", x, 2 * x, expected="control", source="the book, (3)")
sign = claim("sign", sp.Abs(x), x, expected="hypothesis", source="the book, (4)")
"""


@pytest.fixture
def opening(project):
    def audit(claims, status):
        project.write("a.py", claims)
        assert project.lemmata("audit", "a.py", "--out", "out") == status
        return (project.folder / "out/report.md").read_text().split("## `a.py`")

    return audit


def test_a_titled_derivation_opens_the_report(opening, project):
    top, rest = opening(CLAIMS, 0)
    assert r"### The \<root\>" in top
    assert r"`root`: $`\gamma = \frac{x}{2}`$" in top
    assert "verdict: 2 steps proved" in top
    assert "`root/code` (tested at 1,000 points)" in top
    assert "`lost-two` (refuted, a known erratum), `absent` (not audited)" in top
    assert r"`root/2` (line 6): $`\gamma = \frac{x}{2}`$" in rest
    page = (project.folder / "out/report.html").read_text()
    assert page.index("The &lt;root&gt;") < page.index("The 2 is lost.") < page.index("ours")


def test_only_an_erratum_is_held_against_the_text(opening):
    top, rest = opening(CLAIMS, 0)
    assert top.endswith("### the book\n- `lost-two`, (3): The 2 is lost.\n\n")
    assert "**refuted, a control that is false on purpose** `ours`" in rest
    assert "**refuted, so this hypothesis is needed** `sign`" in rest


def test_a_summary_shows_a_step_that_fails(opening):
    top, _ = opening(CLAIMS.replace("conclude(x / 2)", "conclude(x / 3)"), 1)
    assert "verdict: 1 step proved; 1 step refuted" in top


def test_corrects_needs_a_title():
    with pytest.raises(UsageError, match="give one"):
        claim("a", "x = x + 0", corrects="b")
