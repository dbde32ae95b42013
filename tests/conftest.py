import json
import os
import subprocess
import sys
import textwrap
import time
from hashlib import sha256
from pathlib import Path

import pytest

from lemmata.cli import main

PROPERTIES = Path(__file__).parent / "properties"

# Checks that need no mathematics, so that the tests of the runner are quick.
PROBES = """
import os, sys, time
from lemmata.core import Header, Result

class Probe:
    def __init__(self, id, action=lambda: None):
        caller = sys._getframe(1)
        self.header = Header(id, caller.f_code.co_filename, caller.f_lineno)
        self.action = action

    def run(self, settings):
        return [Result(self.header, "tested", "code", details={"answer": self.action()})]

def spin():
    while True:
        pass

def hang(mark, wait=lambda: time.sleep(600)):
    with open(mark + ".draft", "w") as file:
        file.write(str(os.getpid()))
    os.rename(mark + ".draft", mark)
    wait()
"""


@pytest.hookimpl(hookwrapper=True)
def pytest_collect_file(file_path):
    """The plugin loads the casebook's cross-checks; pytest need not derive them all again."""
    outcome = yield
    if file_path.is_relative_to(PROPERTIES) and file_path.suffix == ".py":
        has_tests = b"def test_" in file_path.read_bytes()
        collectors = outcome.get_result()
        kept = [c for c in collectors if has_tests or not isinstance(c, pytest.Module)]
        outcome.force_result(kept)


@pytest.fixture(autouse=True)
def own_cache(request, tmp_path_factory):
    """No test reads the user's cache, or that of another test."""
    name = sha256(request.node.nodeid.encode()).hexdigest()[:16]
    folder = tmp_path_factory.getbasetemp() / "caches" / name
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LEMMATA_CACHE", str(folder))
        yield folder


@pytest.fixture(autouse=True, scope="session")
def _cache_of_wider_fixtures(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LEMMATA_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


class Project:
    """An empty folder, and the command line as a user would run it there."""

    def __init__(self, folder, capsys):
        self.folder, self._capsys = folder, capsys
        self.out = self.err = ""

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")

    def probes(self, name, text):
        """A module whose first line imports `Probe` and `hang`."""
        self.write("probes.py", PROBES)
        self.write(name, "from probes import *\n" + textwrap.dedent(text).lstrip("\n"))

    def edit(self, name, old, new):
        text = (self.folder / name).read_text()
        assert old in text
        self.write(name, text.replace(old, new))

    def lemmata(self, *words):
        status = main(words)
        self.out, self.err = self._capsys.readouterr()
        return status

    def start(self, *words):
        call = [sys.executable, "-m", "lemmata", *words]
        return subprocess.Popen(call, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)

    def pytest(self, *words):
        env = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}
        call = [sys.executable, "-m", "pytest", "-q", *words]
        run = subprocess.run(call, capture_output=True, text=True, env=env, timeout=300)
        self.out, self.err = run.stdout, run.stderr
        return run.returncode

    def results(self, out="audit_reports"):
        report = json.loads((self.folder / out / "report.json").read_text())
        return {result["id"]: result for result in report["results"]}

    def verdicts(self, out="audit_reports"):
        return {id: result["verdict"] for id, result in self.results(out).items()}

    def wait_for(self, condition):
        deadline = time.monotonic() + 120
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.02)

    def hanging_process(self, mark):
        """The id of the process that called `hang(mark)`, once there is one."""
        self.wait_for((self.folder / mark).exists)
        return int((self.folder / mark).read_text())

    def has_ended(self, pid):
        try:
            return ") Z " in Path(f"/proc/{pid}/stat").read_text()
        except OSError:
            return True


@pytest.fixture
def project(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    return Project(tmp_path, capsys)


@pytest.fixture
def read():
    """One LaTeX claim under LaTeX assumptions."""
    from lemmata.core import Header
    from lemmata.elaborate.formulas import Scope, read_claims

    def read(text, *assumptions):
        scope = Scope()
        for assumption in assumptions:
            scope = scope.assume(assumption)
        (claim,) = read_claims(text, scope, Header("claim"))
        return claim

    return read
