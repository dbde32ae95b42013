"""An audit runs no code that was not asked for, and destroys nothing."""

import errno
import gzip
import io
import os
import sys
import tarfile
import zipfile

import pytest

from lemmata.cli import output
from lemmata.run import archives
from lemmata.run.source import relative

TRUE = "<!-- audit: claim -->\n$$ x + x = 2 x $$\n"
MARKS = "open('ran', 'w')\n"
CLAIMS = MARKS + "from lemmata import claim\nclaim('python', 'x + x = 2 x')"
PAPER = r"\documentclass{article}\newcommand{\two}{2}\begin{document}\input{parts/a}\end{document}"


@pytest.fixture
def download(project):
    project.write("pyproject.toml", "[tool.lemmata]\nrun-code = true\npaths = ['.']")
    project.write("paper.md", TRUE + "\n<!-- audit: code f.py:double -->\n$$ y = 2 x $$")
    project.write("f.py", MARKS + "def double(x):\n    return x + x")
    project.write("claims.py", CLAIMS)
    return project


@pytest.mark.parametrize("path", ["paper.md", "."])
def test_a_download_runs_nothing_and_is_not_green(download, path):
    assert download.lemmata("audit", path) == 1
    assert "--run-code" in download.out
    assert ("claims.py" in download.results()) == (path == ".")
    assert not (download.folder / "ran").exists()


@pytest.mark.parametrize("words", [[], [".", "--run-code"], [".", "claims.py"]])
def test_python_runs_when_it_is_asked_for(download, words):
    assert download.lemmata("audit", *words, "--points", "100", "--jobs", "1") == 0
    assert sorted(download.verdicts().values()) == ["proved", "proved", "tested"]


def test_a_download_cannot_stand_in_for_a_library_or_a_missing_document(project):
    project.write("paper.md", TRUE)
    for name in ("flint.py", "argparse.py", "paper/tex.py"):
        project.write(name, MARKS)
    audit = project.start("audit", "paper.md")
    audit.communicate()
    assert audit.returncode == 0
    assert project.lemmata("audit", "paper.tex") == 2
    assert not (project.folder / "ran").exists()


@pytest.mark.parametrize(
    ("table", "words"),
    [("out = '../away'", []), ("baseline = '../away/b.json'", ["--update-baseline"]), ("", [])],
)
def test_nothing_is_written_outside_the_project_unasked(project, monkeypatch, table, words):
    project.write("own/pyproject.toml", f"[tool.lemmata]\n{table}")
    project.write("own/a.md", TRUE)
    (project.folder / "away").mkdir()
    monkeypatch.chdir("own")
    if not table:
        os.symlink("../away", "audit_reports")
    assert project.lemmata("audit", "a.md", *words) == 2
    assert "outside the project" in project.err
    assert not os.listdir("../away")
    assert project.lemmata("audit", "a.md", "--out", "../away") == (2 if words else 0)


@pytest.mark.parametrize("name", ["report.md", "report.json", "report.html"])
def test_a_report_never_replaces_a_file_of_the_users(project, name):
    project.write("a.md", TRUE)
    project.write(name, TRUE)
    assert project.lemmata("audit", "report.md" if name == "report.md" else ".", "--out", ".") == 2
    assert (project.folder / name).read_text() == TRUE


def test_a_report_replaces_an_earlier_one_anywhere(project):
    project.write("a.md", TRUE)
    for _ in range(2):
        assert project.lemmata("audit", ".", "--out", ".", "--junit", "--sarif") == 0
        assert len(project.results(".")) == 1


def test_a_link_out_of_the_folder_is_reported_and_not_followed(project):
    project.write("paper/a.md", TRUE)
    project.write("private/README.md", "$$ 12345 = 12345 + 0 $$")
    os.symlink("../private", "paper/data")
    assert project.lemmata("audit", "paper") == 0
    assert "paper/data:1: warning" in project.out
    project.write("private/b.md", "$$ 12345 = 12345 + 0 $$")
    assert project.lemmata("audit", "paper") == 1
    os.remove("paper/data")
    os.symlink("../private/b.md", "paper/b.md")
    assert project.lemmata("audit", "paper") == 1
    assert "12345" not in str(project.results())
    assert project.lemmata("audit", "paper", "paper/b.md") == 0


def pack(name, files, links=()):
    if name.endswith(".zip"):
        with zipfile.ZipFile(name, "w", zipfile.ZIP_DEFLATED) as archive:
            for member, text in files.items():
                archive.writestr(member, text)
            for member, target in links:
                entry = zipfile.ZipInfo(member)
                entry.external_attr = 0o120777 << 16
                archive.writestr(entry, target)
        return
    with tarfile.open(name, "w:gz") as archive:
        for member, text in files.items():
            entry = tarfile.TarInfo(member)
            entry.size = len(text)
            archive.addfile(entry, io.BytesIO(text.encode()))
        for member, target in links:
            entry = tarfile.TarInfo(member)
            entry.type, entry.linkname = tarfile.SYMTYPE, target
            archive.addfile(entry)


both_kinds = pytest.mark.parametrize("name", ["paper.tar.gz", "paper.zip"])


@both_kinds
def test_an_archive_is_audited_from_its_root(project, name):
    part = "% audit: claim slip\n\\[ x + x = \\two x + 1 \\]"
    files = {"ms.tex": PAPER, "parts/real.txt": part, "draft.tex": r"\[ 1 = 2 \]", "f.png": "\0"}
    pack(name, files, [("parts/a.tex", "real.txt")])
    assert project.lemmata("audit", name) == 1
    assert f"{name}/parts/a.tex:2: refuted [slip]" in project.out
    assert not any("draft" in result["file"] for result in project.results().values())
    assert sorted(os.listdir()) == ["audit_reports", name]


def test_arxivs_single_file_is_audited(project):
    (project.folder / "2401.1.gz").write_bytes(gzip.compress(b"% audit: claim\n\\[ x + x = 2x \\]"))
    assert project.lemmata("audit", "2401.1.gz") == 0


def test_nothing_in_an_archive_is_run(project):
    marks = f"open({str(project.folder / 'ran')!r}, 'w')\n"
    code = "% audit: code f.py:f\n\\[ y = x \\]"
    pack("a.zip", {"ms.tex": PAPER, "parts/a.tex": code, "f.py": marks + CLAIMS})
    assert project.lemmata("audit", "a.zip", "--run-code") == 1
    assert list(project.verdicts().values()) == ["open", "open"]
    assert not (project.folder / "ran").exists()


@both_kinds
@pytest.mark.parametrize(
    ("files", "links", "cause"),
    [
        ({"../../a.tex": ""}, [], "leads out"),
        ({"sub\\..\\..\\a.tex": ""}, [], "leads out"),
        ({"{folder}/a.tex": ""}, [], "leads out"),
        ({}, [("a.tex", "../b.tex")], "leads out"),
        ({}, [("a.tex", "gone.tex")], "cannot unpack"),
        ({"a.tex": " " * 600_000, "b.pdf": " " * 600_000}, [], "over 1 MB"),
        ({f"{n}.tex": "" for n in range(6)}, [], "more than 5 files"),
        ({"a.pdf": ""}, [], "holds no document"),
    ],
)
def test_a_bad_archive_is_refused(project, monkeypatch, name, files, links, cause):
    monkeypatch.setattr(archives, "MAX_MEGABYTES", 1)
    monkeypatch.setattr(archives, "MAX_FILES", 5)
    pack(name, {k.format(folder=project.folder): text for k, text in files.items()}, links)
    assert project.lemmata("audit", name) == 2
    assert cause in project.err
    assert os.listdir() == [name]


@both_kinds
def test_a_damaged_archive_is_a_clear_error(project, name):
    pack(name, {"a.tex": str(list(range(9000)))})
    os.truncate(name, os.path.getsize(name) // 2)
    assert project.lemmata("audit", name) == 2
    assert "cannot unpack" in project.err


@pytest.mark.parametrize("method", [zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
def test_damage_is_a_clear_error_under_every_compression(project, method):
    with zipfile.ZipFile("a.zip", "w", method) as archive:
        archive.writestr("a.tex", str(list(range(9000))))
    with open("a.zip", "r+b") as file:
        file.seek(50)
        file.write(b"\xff" * 100)
    assert project.lemmata("audit", "a.zip") == 2
    assert "cannot unpack" in project.err


def test_a_path_on_another_drive_stays_absolute(monkeypatch, tmp_path):
    def across_drives(path, start):
        raise ValueError("path is on mount 'D:', start on mount 'C:'")

    with monkeypatch.context() as patch:
        patch.setattr(os.path, "relpath", across_drives)
        assert relative(tmp_path) == tmp_path.as_posix()


@pytest.mark.parametrize("code", [errno.EPIPE, errno.EINVAL])
def test_a_closed_pipe_is_no_error(monkeypatch, tmp_path, code):
    def closed(text):
        raise OSError(code, os.strerror(code))

    with open(tmp_path / "out", "w") as stream:
        monkeypatch.setattr(stream, "write", closed)
        monkeypatch.setattr(sys, "stdout", stream)
        output.show("text")
        assert os.path.samestat(os.fstat(stream.fileno()), os.stat(os.devnull))
