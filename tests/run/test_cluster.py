import subprocess
import sys

import pytest

distributed = pytest.importorskip("distributed")


@pytest.fixture
def cluster(tmp_path):
    """A scheduler and two worker processes on loopback."""
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "protocol": "tcp://"}
    with distributed.LocalCluster(n_workers=0, scheduler_port=0, **options) as scheduler:
        address = scheduler.scheduler_address
        call = [sys.executable, "-m", "distributed.cli.dask_worker", address, "--host", "127.0.0.1"]
        call += ["--no-nanny", "--no-dashboard", "--nthreads", "1"]
        call += ["--local-directory", str(tmp_path / ".dask")]
        workers = [subprocess.Popen(call, stderr=subprocess.DEVNULL) for _ in range(2)]
        try:
            scheduler.wait_for_workers(2, timeout=120)
            yield address, {worker.pid: worker for worker in workers}
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_cluster_that_loses_a_worker_gives_the_results_of_one_process(project, cluster):
    address, workers = cluster
    project.probes(
        "a.py",
        """
        import numpy as np
        from lemmata import claim, crosscheck
        def stall_once():
            if not os.path.exists("stalled"):
                open("dask-worker", "w").write(str(os.getppid()))
                hang("stalled")
        Probe("stalls", stall_once)
        Probe("crashes", lambda: os._exit(3))
        claim("true", "(a + b)^2 = a^2 + 2 a b + b^2")
        claim("false", "(a + b)^2 = a^2 + b^2")
        crosscheck("large", "e^x", lambda x: np.exp(x), assume=["0 < x < 1"], points=2_500_000)
        """,
    )
    audit = project.start("audit", "a.py", "--scheduler", address, "--out", "dask")
    stalled = project.hanging_process("stalled")
    workers[int((project.folder / "dask-worker").read_text())].kill()
    _, errors = audit.communicate(timeout=240)
    assert (audit.returncode, errors) == (1, "")
    assert project.has_ended(stalled)
    assert project.verdicts("dask") == {
        "stalls": "tested",
        "crashes": "error",
        "true": "proved",
        "false": "refuted",
        "large": "tested",
    }
    project.lemmata("audit", "a.py", "--jobs", "1")
    assert project.results("dask") == project.results()
