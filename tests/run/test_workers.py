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
        Probe("hang", lambda: hang("pid", spin))
        Probe("raise", lambda: 1 / 0)
        [Probe(f"after-{n}") for n in range(200)]
        """,
    )
    assert project.lemmata("audit", "a.py", "--jobs", "1", "--time-limit", "1") == 1
    verdicts = project.verdicts()
    assert len(verdicts) == 404
    failed = {id: verdict for id, verdict in verdicts.items() if verdict != "tested"}
    assert failed == {"crash": "error", "hang": "open", "raise": "error"}
    assert "time limit of 1 s" in project.results()["hang"]["reason"]
    assert project.has_ended(project.hanging_process("pid"))


def test_the_limit_counts_cpu_time_and_a_blocked_claim_is_stopped_far_later(project):
    project.probes("a.py", "Probe('waits', lambda: time.sleep(1.2))")
    project.probes("b.py", "Probe('blocked', lambda: hang('pid'))")
    assert project.lemmata("audit", "a.py", "b.py", "--jobs", "2", "--time-limit", "0.6") == 1
    assert project.verdicts() == {"waits": "tested", "blocked": "open"}
    assert "after waiting" in project.out


@pytest.mark.parametrize(
    ("trouble", "words"),
    [("1 / 0", "ZeroDivisionError"), ("os._exit(3)", "exit status 3"), ("spin()", "time limit")],
)
def test_a_refutation_survives_the_search_for_its_fix(project, trouble, words):
    project.probes(
        "a.py",
        f"""
        import lemmata.explain.fixes
        lemmata.explain.fixes.find_fixes = lambda *_: {trouble}
        class Slip(Probe):
            def run(self, settings):
                return [lemmata.explain.audit_claim(CLAIM, settings)]
        from lemmata.elaborate.formulas import Scope, read_claims
        CLAIM = read_claims("x + x = 3 x", Scope(), Header("slip"))[0]
        Slip("wrapped")
        """,
    )
    assert project.lemmata("audit", "a.py", "--only", "wrapped", "--time-limit", "1.5") == 1
    assert project.verdicts() == {"slip": "refuted"}
    assert words in project.results()["slip"]["details"]["search for a fix"]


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
