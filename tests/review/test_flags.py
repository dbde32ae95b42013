"""Each block of flags.txt is a document, then after `==>` what must be flagged in it.

A line there is the name of a rule and the fixed statement, if there is one. A document whose fixes
are applied must have no flag left.
"""

from pathlib import Path

import pytest

from lemmata.core import Result, Settings
from lemmata.review.documents import document_items

TEXT = Path(__file__).with_name("flags.txt").read_text(encoding="utf-8")
BLOCKS = [block.split("==>") for block in TEXT.strip().split("\n\n")]


def suspects(folder, text):
    path = folder / "paper.tex"
    path.write_text(text, encoding="utf-8")
    items = document_items(path)
    results = (r for i in items for r in ([i] if isinstance(i, Result) else i.run(Settings())))
    return [result for result in results if result.verdict == "suspect" or "slip" in result.details]


def described(result):
    fixes = [" ".join(fix.statement.split()) for fix in result.fixes]
    return ": ".join([result.details.get("slip", "step"), *fixes[:1]])


@pytest.mark.parametrize(("text", "expected"), BLOCKS, ids=[text[:60] for text, _ in BLOCKS])
def test_flags(tmp_path, text, expected):
    found = suspects(tmp_path, text)
    assert list(map(described, found)) == [line.strip() for line in expected.strip().splitlines()]
    for result in found:
        is_warning = result.details.get("slip") == "rearrangement" or any(
            words in text for words in ("In general", r"\int g(x)")
        )
        assert result.verdict == ("open" if is_warning else "suspect")
        assert result.details["lint"] if is_warning else result.reason or result.counterexample
        for fix in result.fixes:
            start, end = fix.span
            assert (
                result.statement[:start] + fix.replacement + result.statement[end:] == fix.statement
            )
            if result.statement in text:
                assert suspects(tmp_path, text.replace(result.statement, fix.statement)) == []


@pytest.mark.parametrize("directive", ["skip", "given"])
def test_a_directive_spares_a_display(tmp_path, directive):
    display = r"\[ S = \sum_{i=1}^n x_j \]"
    assert len(suspects(tmp_path, display)) == 1
    assert suspects(tmp_path, f"% audit: {directive}\n{display}") == []
