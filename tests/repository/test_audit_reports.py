"""audit_reports/ shows the casebook as it is now. `make audit` brings it up to date."""

from pathlib import Path

from lemmata.report import json_format, markdown

ROOT = Path(__file__).parents[2]
SAVED = ROOT / "audit_reports"


def portable(result):
    """What is the same on every machine. Floating-point code differs in its last digits."""
    fields = [result.header, result.kind, result.verdict, result.statement, result.assumptions]
    if result.kind == "formula":
        fields += [result.method, result.trusts, result.reason, result.fixes, result.domain_gap]
        fields.append(result.counterexample and result.counterexample.at)
    return fields


def test_the_saved_report_is_current(project, monkeypatch):
    monkeypatch.chdir(ROOT)
    monkeypatch.delenv("LEMMATA_DATA", raising=False)
    assert project.lemmata("audit", "--out", str(project.folder)) == 0, project.out
    saved = json_format.load(SAVED / "report.json").results
    current = json_format.load(project.folder / "report.json").results
    assert [result.header.id for result in saved] == [result.header.id for result in current]
    for old, new in zip(saved, current, strict=True):
        assert portable(old) == portable(new)
        assert new.header.file.startswith(("derivations/", "tests/properties/"))


def test_the_saved_markdown_shows_the_saved_results():
    expected = markdown.render(json_format.load(SAVED / "report.json"))
    assert (SAVED / "report.md").read_text(encoding="utf-8") == expected
