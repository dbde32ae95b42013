"""Small documents that invite a misreading or hide a claim. The outcomes are model-labelled."""

import json
from pathlib import Path

import pytest

from lemmata.core import Result, Settings, UsageError
from lemmata.core.outcome import HOLDS, is_finding
from lemmata.review.documents import document_items

LINES = Path(__file__).with_name("traps.jsonl").read_text(encoding="utf-8").splitlines()
ROWS = [json.loads(line) for line in LINES]


def results_of(path):
    items = document_items(path)
    return [r for i in items for r in ([i] if isinstance(i, Result) else i.run(Settings()))]


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row["id"])
def test_outcome(row, tmp_path):
    for name, text in row["files"].items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text, encoding=row.get("encoding", "utf-8"))
    try:
        results = results_of(tmp_path / row["audit"])
    except UsageError:
        assert row["expect"] == "red"
        return
    shown = [(result.verdict, result.statement, result.reason) for result in results]
    assert results
    if row["expect"] == "unproved":
        assert not any(result.verdict in HOLDS for result in results), shown
    elif row["expect"] == "unrefuted":
        assert not any(result.verdict in ("refuted", "suspect") for result in results), shown
    else:
        assert any(map(is_finding, results)) == (row["expect"] == "red"), shown
