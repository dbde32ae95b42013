import signal
import sys

import pytest

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


def test_a_hang_or_a_crash_costs_one_claim(project):
    project.probes(
        "a.py",
        """
        [Probe(f"before-{n}") for n in range(200)]
        Probe("crash", os.abort)
        Probe("noisy", lambda: os.write(1, b"noise") and sys.stdin.read())
        Probe("hang", lambda: hang("pid"))
        Probe("raise", lambda: 1 / 0)
        [Probe(f"after-{n}") for n in range(200)]
        """,
    )
    assert project.lemmata("audit", "a.py", "--jobs", "1", "--time-limit", "2") == 1
    verdicts = project.verdicts()
    assert len(verdicts) == 404
    failed = {id: verdict for id, verdict in verdicts.items() if verdict != "tested"}
    assert failed == {"crash": "error", "hang": "open", "raise": "error"}
    assert "time limit of 2 s" in project.results()["hang"]["reason"]
    assert project.has_ended(project.hanging_process("pid"))


@on_linux
def test_the_memory_limit_leaves_a_claim_open(project):
    project.probes("a.py", "Probe('big', lambda: [b'x' * 2**28, hang('pid')]), Probe('small')")
    assert project.lemmata("audit", "a.py", "--memory-limit", "200") == 1
    assert project.verdicts() == {"big": "open", "small": "tested"}
    assert "memory limit of 200 MB" in project.out


def test_results_do_not_depend_on_the_number_of_workers(project):
    project.probes(
        "a.py",
        """
        import random, numpy as np
        AT_IMPORT = np.random.rand()
        def draw():
            time.sleep(0.1)
            return [AT_IMPORT, np.random.rand(), random.random(), hash("text")]
        [Probe(str(n), draw) for n in range(12)]
        """,
    )
    for jobs in "13":
        assert project.lemmata("audit", "a.py", "--jobs", jobs, "--out", jobs) == 0
    assert list(project.results("1").items()) == list(project.results("3").items())


def test_assertions_survive_an_optimised_python(project, monkeypatch):
    monkeypatch.setenv("PYTHONOPTIMIZE", "1")
    project.probes("a.py", "def fails():\n    assert False\nProbe('a', fails)")
    assert project.lemmata("audit", "a.py") == 1


def test_a_large_check_is_split_and_merged_in_order(project):
    project.probes(
        "a.py",
        """
        class Large(Probe):
            def parts(self, settings):
                return settings.points
            def run_part(self, settings, index):
                return index**2
            def merge(self, settings, parts):
                return [Result(self.header, "tested", details={"parts": parts})]
        Large("large")
        """,
    )
    assert project.lemmata("audit", "a.py", "--points", "5") == 0
    assert project.results()["large"]["details"] == {"parts": [0, 1, 4, 9, 16]}


@on_linux
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_stopping_leaves_no_process_and_the_earlier_report(project, stop):
    project.write("audit_reports/report.json", "earlier")
    project.probes(
        "a.py",
        """
        import subprocess
        child = [sys.executable, "-c", "import probes; probes.hang('child')"]
        Probe("hang", lambda: [subprocess.Popen(child), hang("worker")])
        """,
    )
    # A job that a shell starts in the background would inherit SIGINT as ignored.
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    audit = project.start("audit", "a.py")
    signal.signal(signal.SIGINT, earlier)
    started = [project.hanging_process(mark) for mark in ("worker", "child")]
    audit.send_signal(stop)
    _, errors = audit.communicate(timeout=60)
    assert audit.returncode in (130, -signal.SIGKILL) and "Traceback" not in errors
    project.wait_for(lambda: all(map(project.has_ended, started)))
    files = list((project.folder / "audit_reports").iterdir())
    assert [file.read_text() for file in files] == ["earlier"]
