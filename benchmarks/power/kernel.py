"""Slips in the kernel, against its tests.

No program can tell whether a survivor could give a wrong verdict. `harmless.txt` lists those that
cannot, each with its reason (model-labelled); any other survivor fails the benchmark.
"""

from __future__ import annotations

import gc
import os
import pickle
import pkgutil
import re
import sys
import time
from argparse import Namespace
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from hashlib import sha256
from importlib import import_module
from pathlib import Path
from typing import Any

import pytest
from forking import Log, Outcome, after, in_child
from patching import Patcher
from slips import KINDS, LOGICAL_KINDS, Slip, shuffled, slips_in

import lemmata.search

KERNEL = Path("lemmata/kernel")
TESTS = ["tests/kernel", "tests/search/test_search.py"]
CAUGHT, SURVIVED = ("failed", "timeout"), ("survived", "unreached")
SECONDS_FOR_A_SLIP = 4
"""A slip that has passed tests for this long survives, whatever the remaining tests would say."""


@dataclass(frozen=True)
class Test:
    item: pytest.Item
    seconds: float
    lines: frozenset[tuple[str, int]]


def measure(options: Namespace) -> int:
    texts = {str(path): path.read_text() for path in sorted(KERNEL.rglob("*.py"))}
    kinds = KINDS + LOGICAL_KINDS
    files = [file for file in texts if re.search(options.only, file)]
    everything = [slip for file in files for slip in slips_in(texts[file], file, kinds)]
    sample = shuffled(everything, options.seed)[: options.slips]
    rows = Path(__file__).with_name("harmless.txt").read_text().splitlines()
    harmless = {key for row in rows for key in re.findall(r"\b[0-9a-f]{12}\b", row)}
    found: dict[Slip, str] = {}
    log = Log(options.keep / "kernel.jsonl")

    class Loop:
        def pytest_runtestloop(self, session: pytest.Session) -> bool:
            _warm_up()
            suite = Suite(_survey(session.items, texts, options.keep), Patcher(texts))
            for slip in sample:
                retry = SURVIVED if options.again and slip.key not in harmless else ()
                found[slip] = log.outcome(slip, suite.attempt, retry)
            return True

    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    flags = ["-qqs", "--assert=plain", "--disable-warnings", "-p", "no:cacheprovider"]
    if status := pytest.main([*flags, *TESTS], plugins=[Loop()]):
        return status
    survivors = [slip for slip, outcome in found.items() if outcome in SURVIVED]
    unjudged = [slip for slip in survivors if slip.key not in harmless]
    for slip in unjudged:
        print(slip.key, slip)
    counts = Counter(found.values())
    print(f"{len(found)} of {len(everything)} slips in the kernel, seed {options.seed}")
    print(", ".join(f"{outcome}: {counts[outcome]}" for outcome in (*CAUGHT, *SURVIVED)))
    print(f"survivors judged harmless: {len(survivors) - len(unjudged)}, others: {len(unjudged)}")
    return int(bool(unjudged))


def _warm_up() -> None:
    """Import, but run nothing: a value cached now would be safe from every slip."""
    for module in pkgutil.walk_packages(lemmata.search.__path__, "lemmata.search."):
        import_module(module.name)


class Suite:
    def __init__(self, tests: list[Test], patcher: Patcher) -> None:
        self.tests, self.patcher = tests, patcher
        self.catches: dict[str, Counter[str]] = defaultdict(Counter)
        gc.freeze()
        gc.set_threshold(50_000, 20)

    def attempt(self, slip: Slip) -> Outcome:
        lines = self.patcher.lines_of(slip)
        tests = [test for test in self.tests if not lines.isdisjoint(test.lines)]
        if not tests:
            return "unreached", ""
        catches = self.catches[slip.file]
        tests.sort(key=lambda test: test.seconds / (1 + 10 * catches[test.item.nodeid]))
        outcome = in_child(partial(self._run, slip, tests), seconds=30) or ("timeout", "it died")
        catches[outcome[1]] += 1
        return outcome

    def _run(self, slip: Slip, tests: list[Test], finish: Callable[[Outcome], None]) -> Outcome:
        try:
            self.patcher.plant(slip)
        except Exception:
            return "failed", "on import"
        for count, test in enumerate(tests):
            if time.process_time() > SECONDS_FOR_A_SLIP:
                return "survived", f"{count} of {len(tests)} tests"
            after(2 + 10 * test.seconds, partial(finish, ("timeout", test.item.nodeid)))
            if not _passes(test.item):
                return "failed", test.item.nodeid
        return "survived", f"{len(tests)} tests"


def _passes(item: pytest.Item) -> bool:
    try:
        item.session._setupstate.setup(item)
        item.runtest()
        item.session._setupstate.teardown_exact(None)
    except (Exception, pytest.fail.Exception):
        return False
    return True


def _survey(items: list[pytest.Item], texts: dict[str, str], keep: Path) -> list[Test]:
    """The lines that each test runs. They are kept until its file or the kernel changes."""
    saved = keep / f"lines-{sha256(repr(texts).encode()).hexdigest()[:16]}"
    known = pickle.loads(saved.read_bytes()) if saved.exists() else {}
    tests = []
    for item in items:
        key = sha256(item.nodeid.encode() + item.path.read_bytes()).digest()
        known[key] = known.get(key) or in_child(partial(_trace, item))
        if known[key]:
            tests.append(Test(item, *known[key]))
        else:
            print(f"left out, since it fails with no slip: {item.nodeid}", file=sys.stderr)
    saved.write_bytes(pickle.dumps(known))
    return tests


def _trace(item: pytest.Item, _: object) -> tuple[float, frozenset[tuple[str, int]]] | None:
    lines, kernel = set(), str(KERNEL.resolve())

    def on_line(frame: Any, *_: object) -> Any:
        lines.add((frame.f_code.co_filename, frame.f_lineno))
        return on_line

    start = time.process_time()
    sys.settrace(lambda frame, *_: on_line if frame.f_code.co_filename.startswith(kernel) else None)
    has_passed = _passes(item)
    sys.settrace(None)
    return (time.process_time() - start, frozenset(lines)) if has_passed else None
