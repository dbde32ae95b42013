"""Start-up, the cost of the pytest plugin, and how an audit grows with its claims."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

LEMMATA = [sys.executable, "-m", "lemmata"]
PYTEST = [sys.executable, "-m", "pytest", "-q", "--collect-only"]
FORMULAS = [
    "(x + {k})^2 = x^2 + 2 \\cdot {k} x + {k}^2",
    "\\frac{{1}}{{x}} - \\frac{{1}}{{x + {k}}} = \\frac{{{k}}}{{x (x + {k})}}",
    "e^{{x + {k} y}} = e^x e^{{{k} y}}",
    "\\sum_{{i=1}}^n ({k} a_i + b_i) = {k} \\sum_{{i=1}}^n a_i + \\sum_{{i=1}}^n b_i",
]


def measure(call: list[str], folder: Path) -> tuple[float, float]:
    """Wall seconds, and the peak megabytes of the largest process."""
    start = time.perf_counter()
    process = subprocess.Popen(call, cwd=folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"{' '.join(call)} exited with {process.returncode}")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def best(calls: list[list[str]], folder: Path, repeats: int) -> list[float]:
    """The least time of each call. They take turns, so that drift hits them alike."""
    rounds = [[measure(call, folder)[0] for call in calls] for _ in range(repeats)]
    return [min(times) for times in zip(*rounds, strict=True)]


def document(claims: int) -> str:
    formulas = (FORMULAS[k % len(FORMULAS)].format(k=k + 2) for k in range(claims))
    return "".join(f"<!-- audit: claim c{k} -->\n\n$$ {f} $$\n\n" for k, f in enumerate(formulas))


def start_up(folder: Path) -> None:
    for number in range(100):
        (folder / f"test_{number}.py").write_text("def test_sum():\n    assert 1 + 1 == 2\n")
    calls = [[*LEMMATA, "--help"], [*LEMMATA, "check", "(a + b)^2 = a^2 + 2 a b + b^2"]]
    helping, checking = best(calls, folder, 10)
    plugged, unplugged = best([PYTEST, [*PYTEST, "-p", "no:lemmata"]], folder, 15)
    print("| call | ms |\n|---|---|")
    print(f"| `lemmata --help` | {1000 * helping:.0f} |")
    print(f"| `lemmata check` | {1000 * checking:.0f} |")
    print(f"| pytest plugin, 100 test files without claims | {1000 * (plugged - unplugged):.0f} |")


def growth(folder: Path) -> None:
    print("\n| claims | jobs | seconds | ms a claim | peak MB |\n|---|---|---|---|---|")
    for claims, jobs in ((1000, 1), (1000, 2), (10_000, 2)):
        (folder / "claims.md").write_text(document(claims))
        call = [*LEMMATA, "audit", "claims.md", "--no-cache", "--jobs", str(jobs)]
        seconds, peak = measure(call, folder)
        assert json.loads((folder / "audit_reports/report.json").read_text())["checked"] == claims
        print(f"| {claims} | {jobs} | {seconds:.1f} | {1000 * seconds / claims:.2f} | {peak:.0f} |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        start_up(Path(scratch))
        growth(Path(scratch))
