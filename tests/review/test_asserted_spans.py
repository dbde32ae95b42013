"""Every relation in what a directive asserts is checked, or has a name."""

import re
from pathlib import Path

import pytest

from lemmata.core import Result, Settings
from lemmata.core.outcome import is_finding
from lemmata.review.documents import document_items

LINES = (Path(__file__).parent / "asserted_spans.txt").read_text().splitlines()
COMMENTS = {"tex": "% audit: {}\n", "md": "<!-- audit: {} -->\n", "rst": ".. audit: {}\n\n"}


@pytest.mark.parametrize("row", [line for line in LINES if line[0] != "#"])
def test_gate(row, tmp_path):
    colour, suffix, text = row.split(" ", 2)
    words = {
        "T": "(a+b)^2 = a^2+2ab+b^2",
        "F": "(a-b)^2 = a^2 - b^2",
        "CLAIM ": COMMENTS[suffix].format("claim"),
        "ALL ": COMMENTS[suffix].format("claim-all"),
    }
    file = tmp_path / f"notes.{suffix}"
    file.write_text(re.sub(r"\b[TF]\b|CLAIM |ALL ", lambda m: words[m[0]], text).replace("¶", "\n"))
    items = document_items(file)
    results = [r for i in items for r in ([i] if isinstance(i, Result) else i.run(Settings()))]
    shown = [(result.verdict, result.statement, result.reason) for result in results]
    assert any(map(is_finding, results)) == (colour == "red"), shown
