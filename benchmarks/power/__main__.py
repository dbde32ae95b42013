"""Plant one slip at a time in the casebook, and count how many the audit catches.

Run as `python benchmarks/power`. It needs `fork`, and the work tree is never edited.

A slip that the audit does not catch counts as a miss unless it changes nothing:
- in a formula, every claim keeps its assumptions and the value of each side;
- in a function, on every call that the checks and the unit tests make, the result and the arguments
  afterwards agree to rounding with those of the original. A function that nothing calls is a miss.
"""

from __future__ import annotations

import os

os.environ |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "SYMPY_CACHE_SIZE": "none"}

import argparse
import gc
import json
import resource
import sys
import tempfile
import warnings
from collections import Counter
from importlib import import_module
from pathlib import Path

import casebook
import reach
from hypothesis import strategies as st
from hypothesis.internal.conjecture.engine import ConjectureRunner
from lemmata import claim, crosscheck, for_all
from lemmata.check.decide import decide
from lemmata.terms import Settings
from slips import Slip, shuffled, slips_in
from trial import Baseline, Trial

CAUGHT = ("finding", "crash", "timeout")
MISSED = ("still true", "still false", "missed")
OUTCOMES = (*CAUGHT, *MISSED, "no change")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", default=["derivations", "numerics"])
    parser.add_argument("--slips", type=int, default=200, help="how many in each folder")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--keep", type=Path, help="a folder for the outcomes, to resume from")
    parser.add_argument("--again", action="store_true", help="retry the kept misses, and no more")
    parser.add_argument("--without", help="leave out the files whose path has this in it")
    options = parser.parse_args()
    for file in [file for file in casebook.TEXTS if options.without and options.without in file]:
        casebook.leave_out(file)
    with tempfile.TemporaryDirectory() as scratch:
        keep = (options.keep or Path(scratch)).resolve()
        keep.mkdir(exist_ok=True)
        baseline = _prepare(keep)
        print("| Slips in | planted |", " | ".join(OUTCOMES), "| caught, of those that change |")
        print("|---" * (len(OUTCOMES) + 3) + "|")
        for folder in options.folders:
            log = keep / f"{folder.replace('/', '-')}-{options.seed}.jsonl"
            counts = _measure(baseline, folder, log, options)
            caught, total = sum(counts[outcome] for outcome in CAUGHT), counts.total()
            cells = [folder, total, *(counts[outcome] for outcome in OUTCOMES)]
            cells.append(f"{caught / max(total - counts['no change'], 1):.1%}")
            print("|", " | ".join(map(str, cells)), "|", flush=True)


def _prepare(keep: Path) -> Baseline:
    """Load everything once, so that each forked trial starts warm."""
    warnings.simplefilter("ignore")
    resource.setrlimit(resource.RLIMIT_AS, (4 << 30, 4 << 30))
    # Any failing example will do: shrinking it changes no verdict.
    ConjectureRunner.shrink_interesting_test_cases = lambda self: None
    casebook.install()
    for name in ("pytest", "scipy.optimize", "scipy.stats", "lemmata.check.asymptotics"):
        import_module(name)
    decide(claim("warm", r"e^x \ge 1 + x"), Settings())
    crosscheck("warm", "x^2", lambda x: x * x).run(Settings())
    for_all("warm", st.floats(), st.integers())(lambda x, n: True).run(Settings())
    items = {file: casebook.items_of(file) for file in casebook.AUDITED}
    namespaces = {file: vars(sys.modules[casebook.name_of(file)]) for file in items}
    gc.freeze()
    gc.set_threshold(50_000, 20)
    return Baseline(items, namespaces, *reach.survey(keep))


def _measure(
    baseline: Baseline, folder: str, log: Path, options: argparse.Namespace
) -> Counter[str]:
    files = [file for file in casebook.TEXTS if file.startswith(folder)]
    everything = [slip for file in files for slip in slips_in(casebook.TEXTS[file], file)]
    log.touch()
    known = {row["key"]: row["outcome"] for row in map(json.loads, log.read_text().splitlines())}
    sample = shuffled(everything, options.seed)[: options.slips]
    pending = [slip for slip in sample if slip.key not in known]
    if options.again:
        sample = [slip for slip in everything if slip.key in known]
        pending = [slip for slip in sample if known[slip.key] in MISSED]
    for slip in pending:
        start = os.times()
        known[slip.key], where = _try(baseline, slip)
        row = {"key": slip.key, "outcome": known[slip.key], "where": where, "slip": str(slip)}
        row["seconds"] = round(sum(os.times()[:4]) - sum(start[:4]), 2)
        with log.open("a") as lines:
            print(json.dumps(row), file=lines)
    return Counter(known[slip.key] for slip in sample)


def _try(baseline: Baseline, slip: Slip) -> tuple[str, str]:
    outcome = casebook.in_child(lambda finish: Trial(baseline, slip, finish).run())
    return outcome or ("missed", "the trial itself failed")


main()
