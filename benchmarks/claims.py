"""Deciding claims, beside SymPy's `equals` on the same equalities.

    python benchmarks/claims.py [CORPUS.jsonl]

Without an argument it times the claims in tests/corpus, one by one. With a corpus whose rows also
hold their two sides as SymPy text (`"sympy": [lhs, "eq", rhs]`, symbols prefixed `v_`), it measures
the ratio. SymPy gets ready-made expressions in a warm process and is cut off at 3 s a row. Times
are CPU times. Ours is that of the whole command on one worker, with no cache: start-up, reading,
proofs, fixes and reports.
"""

import json
import os
import re
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import Any

CUT_OFF = 3
Row = dict[str, Any]
Timing = tuple[float, Counter[str]]


def load(path: Path) -> list[Row]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def grade(row: Row, holds: bool | None) -> str:
    return "undecided" if holds is None else "right" if holds == row["truth"] else "wrong"


def our_answer(verdict: str) -> bool | None:
    return {"proved": True, "tested": True, "refuted": False}.get(verdict)


def time_lemmata(rows: list[Row]) -> Timing:
    sections = [
        f"## {k}\n\n"
        + "".join(f"<!-- audit: assume {text} -->\n" for text in row["assume"])
        + f"<!-- audit: claim c{k} -->\n\n$$\n{row['claim']}\n$$\n"
        for k, row in enumerate(rows)
    ]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "claims.md").write_text("\n".join(sections), encoding="utf-8")
        call = [sys.executable, "-m", "lemmata", "audit", "claims.md", "-j1", "--no-cache"]
        process = subprocess.Popen(call, cwd=folder, stdout=subprocess.DEVNULL)
        _, _, usage = os.wait4(process.pid, 0)
        seconds = usage.ru_utime + usage.ru_stime
        report = json.loads(Path(folder, "audit_reports", "report.json").read_text("utf-8"))
    verdicts = {result["id"]: result["verdict"] for result in report["results"]}
    return seconds, Counter(grade(row, our_answer(verdicts[f"c{k}"])) for k, row in enumerate(rows))


class CutOff(BaseException):
    """Not an Exception, which SymPy would swallow."""


def time_sympy(rows: list[Row]) -> list[tuple[float, str]]:
    """The seconds and the grade of each row."""
    import sympy

    def cut_off(*_: object) -> None:
        raise CutOff

    signal.signal(signal.SIGPROF, cut_off)
    sympy.sympify("sin(x)**2 + cos(x)**2").equals(1)
    found = []
    for row in rows:
        left, _, right = row["sympy"]
        names = set(re.findall(r"v_\w+", f"{left} {right}"))
        symbols = {name: sympy.Symbol(name, **traits(name[2:], row["assume"])) for name in names}
        lhs, rhs = (sympy.sympify(side, locals=symbols) for side in (left, right))
        start = time.process_time()
        signal.setitimer(signal.ITIMER_PROF, CUT_OFF)
        try:
            answer = lhs.equals(rhs)
        except (CutOff, Exception):
            answer = None
        signal.setitimer(signal.ITIMER_PROF, 0)
        found.append((min(time.process_time() - start, CUT_OFF), grade(row, answer)))
    return found


def traits(name: str, assumptions: list[str]) -> dict[str, bool]:
    """What SymPy can be told of a symbol."""
    stated = {text.lstrip("\\").removeprefix(f"{name} ") for text in assumptions}
    if r"\in \mathbb{C}" in stated:
        return {"complex": True}
    found = {
        "integer": not stated.isdisjoint((r"\in \mathbb{Z}", r"\in \mathbb{N}")),
        "nonnegative": not stated.isdisjoint((r"\ge 0", r"\in \mathbb{N}")),
        "positive": not stated.isdisjoint(("> 0", r"\ge 1", r"\ge 2")),
    }
    return {"real": True} | {trait: True for trait, holds in found.items() if holds}


def ratio(path: Path) -> None:
    rows = [row for row in load(path) if row["sympy"][1] == "eq"]
    timed = time_sympy(rows)
    for step in (1, 3):  # on every third row, our start-up counts for more
        theirs = sum(t for t, _ in timed[::step]), Counter(mark for _, mark in timed[::step])
        compare(len(rows[::step]), time_lemmata(rows[::step]), theirs)


def compare(count: int, ours: Timing, theirs: Timing) -> None:
    print(f"| {count} equalities | right | wrong | undecided | CPU s |\n|---|---|---|---|---|")
    for name, (seconds, n) in (("lemmata", ours), ("SymPy `equals`", theirs)):
        print(f"| {name} | {n['right']} | {n['wrong']} | {n['undecided']} | {seconds:.1f} |")
    print(f"\nRatio: {theirs[0] / ours[0]:.1f}\n")


def each_claim() -> None:
    from lemmata.core import Claim, Header, Settings
    from lemmata.elaborate.formulas import Scope, read_claims
    from lemmata.explain import audit_claim

    print("| corpus | claims | median ms | mean ms | slowest ms |\n|---|---|---|---|---|")
    for path in sorted((Path(__file__).parents[1] / "tests" / "corpus").glob("*.jsonl")):
        times = []
        for row in load(path):
            start, scope = time.perf_counter(), Scope()
            for text in row["assume"]:
                scope = scope.assume(text)
            for claim in read_claims(row["claim"], scope, Header(row["id"])):
                if isinstance(claim, Claim):
                    audit_claim(claim, Settings())
            times.append(1000 * (time.perf_counter() - start))
        figures = (statistics.median(times), statistics.mean(times), max(times))
        print(f"| {path.stem} | {len(times)} | " + " | ".join(f"{x:.0f}" for x in figures) + " |")


if __name__ == "__main__":
    ratio(Path(sys.argv[1])) if sys.argv[1:] else each_claim()
