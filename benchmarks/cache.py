"""The time of `lemmata audit` on a LaTeX paper: cold, and again after an edit of one line.

python benchmarks/cache.py PAPER/main.tex [--edits N] [--seed N] [--jobs N]

The edits are those of the cache's fuzzer, at random places in a copy of the paper's folder.
Each time is that of the whole command, from its start to the written reports.
"""

import argparse
import os
import runpy
import shutil
import subprocess
import sys
import time
from pathlib import Path
from random import Random
from statistics import median
from tempfile import TemporaryDirectory

FUZZER = Path(__file__).parents[1] / "tests" / "fuzz" / "fuzz_cache.py"
KINDS = {
    "formula": "a changed formula",
    "prose": "a changed word",
    "sentence": "a new sentence",
    "line": "a new line, display or heading",
}


def measure(call: list[str], folder: Path) -> tuple[float, float]:
    """Seconds by the clock, and of CPU time in all its processes."""
    start, environment = time.perf_counter(), {**os.environ, "LEMMATA_CACHE": str(folder / "cache")}
    process = subprocess.Popen(call, cwd=folder, env=environment, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime


def show(name: str, times: list[tuple[float, float]]) -> None:
    cells = (f"{median(seconds):.2f} | {max(seconds):.2f}" for seconds in zip(*times, strict=True))
    print(f"| {name} | {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("root", type=Path)
    for name, default in (("edits", 5), ("seed", 0), ("jobs", os.cpu_count())):
        parser.add_argument(f"--{name}", type=int, default=default)
    given = parser.parse_args()
    edit, random = runpy.run_path(str(FUZZER))["edit"], Random(given.seed)
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        shutil.copytree(given.root.parent, folder / "paper", copy_function=shutil.copyfile)
        files = sorted(folder.rglob("*.tex"))
        call = [sys.executable, "-m", "lemmata", "audit", f"paper/{given.root.name}"]
        call += ["--jobs", str(given.jobs)]
        print("| audit | wall s, median | worst | CPU s, median | worst |\n|---|---|---|---|---|")
        show("`--no-cache`", [measure([*call, "--no-cache"], folder)])
        report = folder / "audit_reports" / "report.json"
        uncached = report.read_bytes()
        for name, count in (("empty cache", 1), ("no edit", 2)):
            show(name, [measure(call, folder) for _ in range(count)])
            assert report.read_bytes() == uncached
        for kind, name in KINDS.items():
            times = []
            for _ in range(given.edits):
                edit(kind, files, random)
                times.append(measure(call, folder))
            show(name, times)


if __name__ == "__main__":
    main()
