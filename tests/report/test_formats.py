import io
import json
import os
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import jsonschema
import pytest
from markdown_it import MarkdownIt

from lemmata.core import DomainGap, Fix, Header, Result, UsageError
from lemmata.core.outcome import counts_as_checked, is_finding
from lemmata.report import github, json_format, junit, markdown, sarif, terminal
from lemmata.report.formats import FORMATS, write_reports
from lemmata.report.record import Report


@pytest.mark.parametrize(
    ("expected", "findings"),
    [
        ("holds", "refuted suspect open given error"),
        ("refuted", "proved tested suspect open given error"),
        (None, "refuted suspect error"),
    ],
)
def test_findings(expected, findings):
    verdicts = ["proved", "tested", "refuted", "suspect", "open", "given", "error"]
    header = Header("a", expected=expected)
    assert [v for v in verdicts if is_finding(Result(header, v))] == findings.split()


def test_a_domain_gap_is_a_finding_only_when_asserted():
    gap = DomainGap({"x": "-1"}, "rhs", None)
    assert is_finding(Result(Header("a"), "proved", domain_gap=gap))
    assert not is_finding(Result(Header("a", expected=None), "proved", domain_gap=gap))


def test_a_trivial_proof_checks_nothing():
    result = Result(Header("a"), "proved", trivial=True)
    assert not counts_as_checked(result)
    assert terminal.render(Report(0, [result])) == (
        "Nothing was checked: 0 of 1 checked, 1 trivial, 0 given, 0 open\n"
    )


def test_terminal_puts_findings_first_and_counts_last(report):
    lines = terminal.render(report).splitlines()
    assert lines[0] == "my paper.tex:12: suspect [variance/3]"
    assert [line.split() for line in lines[2:5]] == [
        ["at:", "p", "=", "1/2,", "q", "=", "1"],
        ["left:", "-0.405..."],
        ["right:", "-1.791..."],
    ]
    assert "my paper.tex:14: warning [variance/5]" in lines
    assert r"    my paper.tex:13: % audit: assume A \in \mathbb{R}^{n \times n}" in lines
    assert lines[-1] == (
        "2 findings: 5 of 8 checked (1 proved, 2 tested, 1 refuted as expected, 1 suspect), "
        "1 given, 2 open, 1 warning"
    )


class Screen(io.StringIO):
    def isatty(self):
        return True


def test_colour_and_progress_need_a_terminal(report, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    pipe, screen = io.StringIO(), Screen()
    for stream in (pipe, screen):
        progress = terminal.Progress(stream)
        progress.update(1, 2)
        progress.close()
    assert pipe.getvalue() == ""
    assert "] 1/2" in screen.getvalue() and screen.getvalue().endswith(" \r")
    assert terminal.wants_colour(screen) and not terminal.wants_colour(pipe)
    assert "\x1b[" in terminal.render(report, colour=True)
    monkeypatch.setenv("NO_COLOR", "1")
    assert not terminal.wants_colour(screen)


def test_json_follows_the_contract_and_loads_back(report, tmp_path):
    write_reports(report, tmp_path)
    assert sorted(p.name for p in tmp_path.iterdir()) == ["report.html", "report.json", "report.md"]
    data = json.loads((tmp_path / "report.json").read_text())
    assert (data["schema"], data["seed"], data["summary"]["open"]) == (1, 7, 2)
    assert data["results"][2]["counterexample"]["at"] == {"p": "1/2", "q": "1"}
    assert data["results"][2]["fixes"][0]["assume"] == []
    assert data["results"][5]["cell"] == 3
    last = replace(report.results[-1], figures=(), details={"effect": "inf"})
    assert json_format.load(tmp_path / "report.json").results == [*report.results[:-1], last]


@pytest.mark.parametrize("text", ["", "[]", '{"schema": 2}', '{"schema": 1, "results": [{}]}'])
def test_a_bad_baseline_is_named(text, tmp_path):
    (tmp_path / "old.json").write_text(text)
    with pytest.raises(UsageError, match=r"old\.json"):
        json_format.load(tmp_path / "old.json")


def test_a_failed_write_leaves_no_draft(report, tmp_path):
    (tmp_path / "report.json").mkdir()
    with pytest.raises(UsageError, match="cannot write"):
        write_reports(report, tmp_path)
    assert [p.name for p in tmp_path.iterdir()] == ["report.json"]


def test_junit_passes_only_what_was_checked(report):
    root = ElementTree.fromstring(junit.render(report))
    assert [root.get(n) for n in ("tests", "failures", "errors", "skipped")] == ["8", "2", "0", "3"]
    assert "p = 1/2" in root.find(".//failure").text


def test_sarif_locates_findings_and_warnings(report):
    (run,) = json.loads(sarif.render(report))["runs"]
    assert [(r["ruleId"], r["level"]) for r in run["results"]] == [
        ("suspect", "error"),
        ("domain-gap", "error"),
        ("lint", "warning"),
    ]
    place = run["results"][0]["locations"][0]["physicalLocation"]
    assert (place["artifactLocation"]["uri"], place["region"]["startLine"]) == (
        "my%20paper.tex",
        12,
    )


@pytest.mark.skipif("SARIF_SCHEMA" not in os.environ, reason="SARIF_SCHEMA names no schema file")
def test_sarif_follows_the_schema_that_oasis_publishes(report, awkward):
    schema = json.loads(Path(os.environ["SARIF_SCHEMA"]).read_bytes())
    for each in (report, awkward, Report(0, [])):
        jsonschema.validate(json.loads(sarif.render(each)), schema)


def test_annotations(report):
    first = github.annotations(report).splitlines()[0]
    assert first.startswith(
        "::error file=my paper.tex,line=12,title=lemmata%3A suspect::variance/3"
    )


def test_a_long_step_summary_keeps_the_findings(report):
    text = markdown.render_summary(Report(0, [report.results[1]] * 9000 + [report.results[2]]))
    assert len(text.encode()) < 2**20
    assert "flip a sign" in text and text.endswith("The rest is in report.md.\n")


def test_markdown_avoids_the_macro_that_github_refuses(report):
    assert r"$`\mathop{\mathrm{tr}}(AB) = \mathop{\mathrm{tr}}(BA)`$" in markdown.render(report)


def test_users_text_stays_text(awkward, tmp_path):
    assert len(write_reports(awkward, tmp_path, FORMATS)) == len(FORMATS)
    shown = terminal.render(awkward)
    assert all(
        line.isprintable() and not line.strip().startswith("::") for line in shown.split("\n")
    )
    assert len(github.annotations(awkward).splitlines()) == 1
    assert "<script>" in ElementTree.parse(tmp_path / "junit.xml").find(".//failure").text
    page = MarkdownIt("commonmark").enable("table").render(markdown.render(awkward))
    assert not any(tag in page for tag in ("<script", "<a ", "<em>", "<table"))


@pytest.mark.parametrize("name", FORMATS)
def test_an_empty_report(name):
    assert FORMATS[name].render(Report(0, [])).endswith("\n")


def test_a_caret_stays_under_its_place():
    result = Result(Header("a"), "open", reason="cannot read ?\nx + ?\n    ^")
    _, _, formula, caret = terminal.render_result(result).splitlines()
    assert formula.index("?") == caret.index("^")


def test_a_baseline_adds_and_removes_findings():
    worse = Result(Header("a"), "tested", details={"regression": "it was proved"})
    known = Result(Header("b"), "refuted", details={"known": True})
    report = Report(0, [worse, known])
    assert report.findings == [worse]
    text = terminal.render(report)
    assert "it was proved" in text and text.endswith(", 1 known finding\n")
    assert ElementTree.fromstring(junit.render(report)).get("skipped") == "1"


def test_sarif_doubles_braces_and_leaves_githubs_hash_to_the_uploader():
    report = Report(0, [Result(Header("c", "a.tex", 1), "open", statement=r"\frac{0}{1}")])
    (entry,) = json.loads(sarif.render(report))["runs"][0]["results"]
    assert r"\frac{{0}}{{1}}" in entry["message"]["text"]
    assert "primaryLocationLineHash" not in entry["partialFingerprints"]


@pytest.mark.parametrize("count", [10, 11])
def test_a_notice_says_when_github_hides_annotations(count):
    report = Report(0, [Result(Header(str(n), "a.tex", 1), "open") for n in range(count)])
    assert ("10 of the 11 findings" in github.annotations(report)) == (count == 11)
    assert github.annotations(report).count("::notice") == count - 10


def test_lost_accuracy_is_a_warning():
    details = {"fault": "lost accuracy"}
    warned = Result(Header("c", "a.py", 1), "tested", "code", reason="where x > 9", details=details)
    report = Report(0, [warned])
    assert report.warnings == [warned] and not report.findings
    for render in (terminal.render, markdown.render, sarif.render, github.annotations):
        assert "where x" in render(report)


def test_the_progress_line_names_the_file_and_the_time_left(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    screen = io.StringIO()
    screen.isatty = lambda: True
    progress = terminal.Progress(screen, clock=iter([0, 10, 10.01]).__next__)
    for done, total in ((0, 0), (25, 100), (26, 100)):
        progress.update(done, total, "a.tex")
    _, reading, running = screen.getvalue().split("\r")
    assert reading == "reading a.tex"
    assert running.endswith("] 25/100, about 30 s left  a.tex")


def test_the_terminal_marks_the_changed_term():
    fix = Fix("flip", "a - b", "proved", span=(3, 6), new_span=(2, 5), typed=r"\A - b")
    result = Result(Header("x"), "refuted", statement="a\n + b", fixes=(fix,))
    assert terminal.render_result(result).splitlines()[1:] == [
        "  | a + b",
        "      ~~~",
        "    fix:   flip: a - b (proved)",
        "                   ~~~",
        r"    LaTeX: \A - b",
    ]
    assert "a \x1b[1;4m+ b\x1b[0m" in terminal.render_result(result, colour=True)
