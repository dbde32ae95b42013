import json
import subprocess
import sys
from itertools import takewhile

import pytest

TRUE, FALSE = "(a + b)^2 = a^2 + 2 a b + b^2", "(a + b)^2 = a^2 + b^2"


def asserted(formula, id="c"):
    return f"<!-- audit: claim {id} -->\n\n$$\n{formula}\n$$\n"


@pytest.mark.parametrize(
    ("words", "status", "verdict"),
    [
        ([TRUE], 0, "proved"),
        ([FALSE], 1, "refuted"),
        (["-(-x)=x"], 0, "proved"),
        (["|x| = -x", "--assume", "-x>0"], 0, "proved"),
        (["x + x = 2 x = 3 x"], 1, "refuted"),
        ([r"\unheardof{x} = 1"], 1, "open"),
    ],
)
def test_check_prints_one_result(project, words, status, verdict):
    assert project.lemmata("check", *words, "--json") == status
    assert json.loads(project.out)["verdict"] == verdict


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["audit"], "nothing to audit"),
        (["audit", "missing.tex"], "missing.tex"),
        (["audit", ".", "--jobs", "0"], "--jobs must be positive"),
        (["audit", ".", "--time-limit", "nan"], "--time-limit must be positive"),
        (["audit", ".", "--update-baseline"], "--baseline FILE"),
        (["check", " "], "empty"),
    ],
)
def test_a_wrong_call_names_its_cause(project, words, cause):
    assert project.lemmata(*words) == 2
    assert cause in project.err
    assert not (project.folder / "audit_reports").exists()


def test_a_gate_that_checked_nothing_is_not_green(project):
    project.write("notes.md", "No mathematics here.")
    assert project.lemmata("audit", "notes.md") == 2
    assert project.results() == {}


def test_a_second_audit_of_a_folder_does_not_read_the_first_report(project):
    project.write("notes.md", asserted(TRUE))
    for _ in range(2):
        assert project.lemmata("audit", ".") == 0
        assert project.verdicts() == {"c": "proved"}


def test_an_unwritable_folder_is_a_clear_error(project):
    project.probes("a.py", "Probe('a')")
    project.write("taken", "a file")
    assert project.lemmata("audit", "a.py", "--out", "taken") == 2
    assert "cannot write" in project.err


@pytest.mark.parametrize(
    ("table", "cause"),
    [("path = []", "no key 'path'"), ("paths = 'a'", "a list"), ("seed = ", "pyproject.toml")],
)
def test_a_wrong_configuration_names_its_cause(project, table, cause):
    project.write("pyproject.toml", f"[tool.lemmata]\n{table}")
    assert project.lemmata("audit") == 2
    assert cause in project.err


def test_the_configuration_serves_in_every_folder_of_the_project(project, monkeypatch):
    table = "[tool.lemmata]\r\npaths = ['sub']\r\nseed = 3\r\nbaseline = 'known.json'\r\n"
    (project.folder / "pyproject.toml").write_bytes(table.encode("utf-8-sig"))
    project.probes("sub/a.py", "Probe('a')\nProbe('b')")
    assert project.lemmata("audit", "--update-baseline", "--junit") == 0
    assert (project.folder / "audit_reports/junit.xml").exists()
    project.edit("sub/a.py", "Probe('b')", "")
    project.probes("sub/probes.py", (project.folder / "probes.py").read_text())
    monkeypatch.chdir("sub")
    assert project.lemmata("audit", "a.py") == 1
    assert project.verdicts() == {"a": "tested", "b": "open"}
    assert project.results()["a"]["file"] == "a.py"


def test_a_project_lets_only_its_own_documents_run_code(project, monkeypatch):
    for folder in ("own", "foreign"):
        project.write(f"{folder}/f.py", "def double(x):\n    return x + x")
        project.write(f"{folder}/a.md", "<!-- audit: code f.py:double -->\n" + asserted("y = 2 x"))
    table = "[tool.lemmata]\nrun-code = true\npaths = ['a.md', '../foreign/a.md']"
    project.write("own/pyproject.toml", table)
    monkeypatch.chdir("own")
    assert project.lemmata("audit", "--points", "100") == 1
    assert project.verdicts("own/audit_reports") == {"c": "tested", "c#2": "open"}


def test_help_imports_no_mathematics():
    call = [sys.executable, "-X", "importtime", "-m", "lemmata", "--help"]
    run = subprocess.run(call, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    assert "lemmata.cli" in imported
    assert not imported & {"sympy", "numpy", "flint", "mpmath", "hypothesis", "lemmata.run"}


def test_init_never_overwrites(project):
    project.write("pyproject.toml", "# mine")
    project.write("claims/ridge_code.py", "# mine")
    assert project.lemmata("init") == 0
    assert "[tool.lemmata]" in project.out
    for name in ("pyproject.toml", "claims/ridge_code.py"):
        assert (project.folder / name).read_text() == "# mine"


def test_a_new_user_goes_from_init_to_a_baseline(project, monkeypatch):
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", "summary.md")
    assert project.lemmata("init") == 0
    assert project.pytest() == 0
    assert "4 passed" in project.out

    project.edit("claims/ridge_claims.py", "y / (1 + penalty)", "y / (2 + penalty)")
    assert project.lemmata("audit", "--github") == 1
    (annotation,) = [line for line in project.out.splitlines() if line.startswith("::")]
    assert annotation.startswith("::error file=claims/ridge_claims.py,line=15,")
    assert "refuted" in (project.folder / "summary.md").read_text()

    assert project.lemmata("audit", "--baseline", "known.json", "--update-baseline") == 0
    project.edit("claims/ridge_code.py", "y / (1 + penalty)", "y / (1 - penalty)")
    assert project.pytest("--lemmata-baseline", "known.json") == 1
    assert "1 failed, 2 passed, 1 xfailed" in project.out


def test_watch_audits_again_after_each_edit_and_outlives_a_bad_one(project):
    def next_audit():
        return "".join(takewhile(lambda line: "Watching" not in line, watcher.stdout))

    project.write("main.tex", r"\documentclass{article}\input{parts/a}")
    project.write("parts/a.tex", f"% audit: claim\n\\[ {TRUE} \\]")
    watcher = project.start("audit", "main.tex", "--watch", "--jobs", "1")
    try:
        assert "No findings" in next_audit()
        project.edit("parts/a.tex", "claim", "clam")
        assert "checked" not in next_audit()
        project.write("parts/a.tex", f"% audit: claim\n\\[ {FALSE} \\]")
        assert "1 finding" in next_audit()
    finally:
        watcher.terminate()
        _, errors = watcher.communicate()
    assert watcher.returncode == 130 and "unknown directive" in errors
