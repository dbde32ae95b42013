"""A letter may hold as a standard function, and says so; only a declared one is refuted."""

from dataclasses import replace
from pathlib import Path

import pytest

from lemmata.core import Result, Settings, UsageError, apply
from lemmata.core.outcome import HOLDS
from lemmata.elaborate.formulas import Scope
from lemmata.explain import audit_claim
from lemmata.provers.decide import decide

LINES = Path(__file__).with_name("claims.txt").read_text("utf-8").splitlines()


@pytest.mark.parametrize("line", [line for line in LINES if not line.startswith("#")])
def test_verdict(read, line):
    verdict, name, row = (part.strip() for part in line.split("|", 2))
    claim = read(*row.split(" ; "))
    judge = audit_claim if verdict == "open" else decide  # a search for a fix is slow
    result = claim if isinstance(claim, Result) else judge(claim, Settings())
    assert result.verdict == verdict, result.reason
    said = [text for text in result.assumptions if "standard" in text]
    assert any(f"standard {name}:" in text for text in said) if name else not said


def test_the_line_to_paste_makes_a_slip_a_refutation_with_its_fix(read):
    slip = r"P_2(x) = \frac{3x^2 + 1}{2}"
    advice = decide(read(slip), Settings()).details["assume"]
    result = audit_claim(read(slip, *advice), Settings())
    assert result.verdict == "refuted" and result.details["replayed with mpmath"]
    assert result.fixes[0].statement == r"P_2(x) = \frac{3x^2 - 1}{2}"


def test_an_edited_claim_does_not_pass_on_the_guess_of_the_original(read):
    claim = read("T_2(x) = 2x^2 - 1")
    edited = replace(claim, statement=apply("eq", claim.statement.args[0], 7))
    assert decide(edited, Settings()).verdict not in HOLDS


def test_a_misspelt_name_is_an_error():
    with pytest.raises(UsageError, match="is it LegendreP"):
        Scope().assume(r"\text{standard LegendrP}")


def test_a_declaration_holds_in_a_document(project):
    project.write(
        "notes.md",
        """
        <!-- audit: assume standard LegendreP -->
        <!-- audit: erratum wrong -->
        $$ P_2(x) = 3x^2 $$
        """,
    )
    assert project.lemmata("audit", "notes.md", "--jobs", "1") == 0
    assert project.verdicts() == {"wrong": "refuted"}


def test_both_signs_of_a_formula_keep_its_guess(project):
    formula = r"H^{(1)}_0(x) \pm H^{(2)}_0(x) = J_0(x) + i Y_0(x) \pm (J_0(x) %s i Y_0(x))"
    claims = (f"<!-- audit: claim {id} -->\n$$ {formula % sign} $$" for id, sign in ("a-", "b+"))
    project.write("notes.md", "\n\n".join(["<!-- audit: assume x > 0 -->", *claims]))
    project.lemmata("audit", "notes.md", "--jobs", "1")
    assert project.verdicts() == {"a": "tested", "b": "open"}


def test_code_is_checked_against_a_special_function():
    from scipy import special

    import lemmata

    def verdict(function):
        assume = ["standard EllipticK", "0 < k < 0.9"]
        (result,) = lemmata.crosscheck("c", "K(k)", function, assume=assume).run(
            Settings(points=30)
        )
        return result.verdict

    assert verdict(lambda k: special.ellipk(k * k)) == "tested"
    assert verdict(lambda k: special.ellipk(k)) == "refuted"
