"""Slips in the casebook, against the audit.

A slip that the audit does not catch counts as a miss unless it changes nothing:
- in a formula, every claim keeps its assumptions and the value of each side;
- in a function, on every call that the checks and the unit tests make, the result and the arguments
  afterwards agree to rounding with those of the original. A function that nothing calls is a miss.
"""

from __future__ import annotations

import gc
import re
import sys
import warnings
from argparse import Namespace
from collections import Counter
from functools import partial
from importlib import import_module
from pathlib import Path

import casebook
import reach
from forking import Log, Outcome, in_child
from hypothesis import strategies as st
from hypothesis.internal.conjecture.engine import ConjectureRunner
from slips import Slip, shuffled, slips_in
from trial import Baseline, Trial

from lemmata import claim, crosscheck, for_all
from lemmata.core import Settings
from lemmata.provers.decide import decide

CAUGHT = ("finding", "crash", "timeout")
MISSED = ("still true", "still false", "missed")
OUTCOMES = (*CAUGHT, *MISSED, "no change")
TARGETS = {"derivations": 0.95, "numerics": 0.9}


def measure(options: Namespace) -> int:
    files = [f for f in casebook.TEXTS if f.startswith(options.part) and re.search(options.only, f)]
    everything = [slip for file in files for slip in slips_in(casebook.TEXTS[file], file)]
    sample = shuffled(everything, options.seed)[: options.slips]
    attempt = partial(_attempt, _prepare(options.keep))
    log, retry = Log(options.keep / f"{options.part}.jsonl"), MISSED if options.again else ()
    found = {slip: log.outcome(slip, attempt, retry) for slip in sample}
    for slip, outcome in found.items():
        if outcome in MISSED:
            print(f"{outcome}: {slip}")
    counts = Counter(found.values())
    share = sum(counts[outcome] for outcome in CAUGHT) / max(len(found) - counts["no change"], 1)
    print(f"{len(found)} of {len(everything)} slips in {options.part}, seed {options.seed}")
    print(", ".join(f"{outcome}: {counts[outcome]}" for outcome in OUTCOMES))
    print(f"caught, of those that change behaviour: {share:.1%}")
    return int(share < TARGETS[options.part])


def _prepare(keep: Path) -> Baseline:
    """Load everything once, so that each forked trial starts warm."""
    warnings.simplefilter("ignore")
    # Any failing example will do: shrinking it changes no verdict.
    ConjectureRunner.shrink_interesting_test_cases = lambda self: None
    casebook.install()
    for name in ("pytest", "scipy.optimize", "scipy.stats", "lemmata.provers.asymptotics"):
        import_module(name)
    decide(claim("warm", r"e^x \ge 1 + x"), Settings())
    crosscheck("warm", "x^2", lambda x: x * x).run(Settings())
    for_all("warm", st.floats(), st.integers())(lambda x, n: True).run(Settings())
    items = {file: casebook.items_of(file) for file in casebook.AUDITED}
    namespaces = {file: vars(sys.modules[casebook.name_of(file)]) for file in items}
    gc.freeze()
    gc.set_threshold(50_000, 20)
    return Baseline(items, namespaces, *reach.survey(keep))


def _attempt(baseline: Baseline, slip: Slip) -> Outcome:
    outcome = in_child(lambda finish: Trial(baseline, slip, finish).run(), seconds=60)
    return outcome or ("missed", "the trial itself failed")
