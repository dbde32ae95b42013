"""One slip, planted in a forked process, against the checks that it can reach."""

from __future__ import annotations

import ast
import os
import re
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from types import ModuleType
from typing import Any

import casebook
from behaviour import Twin, claims_differ, differ
from forking import after
from reach import Place, Reach, place_of
from slips import Slip, planted

from lemmata.core import Claim, Result, Settings
from lemmata.core.outcome import is_finding
from lemmata.provers.decide import decide

SECONDS_FOR_A_STEP, SECONDS_FOR_A_SLIP = 4, 15
_EXCEPTION = re.compile(r"\b(?!Assertion)\w+(Error|Exception): ")


@dataclass(frozen=True)
class Baseline:
    items: dict[str, dict[str, Any]]
    namespaces: dict[str, dict[str, Any]]
    checks: list[Reach]
    on_import: set[Place]


@dataclass
class Trial:
    """`finish` takes the outcome, and where it arose, and does not return."""

    baseline: Baseline
    slip: Slip
    finish: Callable[[tuple[str, str]], None]
    twin: Twin = field(default_factory=Twin)
    changed: list[tuple[Any, Claim]] = field(default_factory=list)
    changed_names: set[str] = field(default_factory=set)

    def run(self) -> tuple[str, str]:
        file, line = self.slip.file, self.slip.line
        mutant = casebook.edited[file] = planted(casebook.TEXTS[file], self.slip)
        in_function = self.twin.attach(mutant, ast.parse(casebook.TEXTS[file]), line)
        stale, place = casebook.forget(file), place_of(file, line)
        at_import = place in self.baseline.on_import
        checks = [check for check in self.baseline.checks if place in check.places]
        if at_import and file.startswith("derivations"):
            checks += self._reload(stale)
        elif at_import:
            checks = [c for c in self.baseline.checks if any(f == file for f, _ in c.places)]
        checks = sorted(set(checks), key=lambda check: check.seconds)
        if self.changed:  # a check may read the claims themselves
            readers = (c for c in self.baseline.checks if "import_module" in casebook.TEXTS[c.file])
            checks += readers
        for check in checks:
            if time.process_time() > SECONDS_FOR_A_SLIP:
                return "missed", "out of time"
            if item := self._load(check.file).get(check.id):
                run = item.run
                self._judge(check.id, self._step(check.id, check.seconds, run, Settings()))
        return self._survivor(in_function, at_import)

    def _survivor(self, in_function: bool, at_import: bool) -> tuple[str, str]:
        self._limit(SECONDS_FOR_A_SLIP, ("missed", "out of time"))
        moved = [new for old, new in self.changed if claims_differ(old, new)]
        if moved:
            are_errata = all(claim.header.expected == "refuted" for claim in moved)
            return "still false" if are_errata else "still true", moved[0].header.id
        if self.slip.file.startswith("numerics"):
            if in_function and not self.twin.disagreed:
                self.twin.on_disagreement = lambda: self.finish(("missed", "unit tests only"))
                _run_unit_tests(self.slip.file.split("/")[1])
            same = in_function and self.twin.calls and not self.twin.disagreed
        elif at_import:
            same = self.changed or not (self.changed_names or self.twin.disagreed)
        else:
            same = self.twin.calls and not self.twin.disagreed
        if same:
            return "no change", ""
        return "missed", "" if self.twin.calls or at_import else "nothing runs it"

    def _reload(self, stale: list[str]) -> Iterator[Reach]:
        """Decide the claims that have changed, and give the checks that use a changed value."""
        for file in stale:
            if file not in casebook.AUDITED:
                continue
            if not file.startswith("derivations") and not self._uses_a_change(file):
                continue
            items, before = self._load(file), self.baseline.items[file]
            names = vars(sys.modules[casebook.name_of(file)])
            self.changed_names |= _changed_names(self.baseline.namespaces[file], names)
            for id, item in items.items():
                old = before.get(id)
                if isinstance(item, Result) and item != old:
                    self._judge(id, [item])
                elif isinstance(item, Claim) and _content(item) != _content(old):
                    self._decide(old if isinstance(old, Claim) else None, item)
            for check in (check for check in self.baseline.checks if check.file == file):
                item, old = items.get(check.id), before.get(check.id)
                formulas = [_content(getattr(one, "claim", None)) for one in (old, item)]
                if formulas[0] != formulas[1] or (not formulas[0] and self._uses_a_change(file)):
                    yield check

    def _uses_a_change(self, file: str) -> bool:
        folder = os.path.dirname(file)
        texts = [casebook.TEXTS[f] for f in casebook.needs(file) if f.startswith(folder)]
        words = set(re.findall(r"\w+", " ".join(texts)))
        function = self.twin.disagreed
        return file == self.slip.file or function or not self.changed_names.isdisjoint(words)

    def _decide(self, old: Claim | None, new: Claim) -> None:
        self.changed.append((old, new))
        result = self._step(new.header.id, 1, decide, new, Settings())
        if is_finding(result) and not (old and is_finding(decide(old, Settings()))):
            self._judge(new.header.id, [result])

    def _load(self, file: str) -> dict[str, Any]:
        return self._step(file, 1, casebook.items_of, file)

    def _step(self, name: str, usual: float, function: Callable[..., Any], *args: Any) -> Any:
        self._limit(SECONDS_FOR_A_STEP + 4 * usual, ("timeout", name))
        try:
            return function(*args)
        except Exception as error:
            self.finish(("crash", f"{name}: {type(error).__name__}"))
        finally:
            after(0, lambda: None)

    def _limit(self, seconds: float, outcome: tuple[str, str]) -> None:
        after(seconds, lambda: self.finish(outcome))

    def _judge(self, id: str, results: list[Result]) -> None:
        for result in filter(is_finding, results):
            raised = _EXCEPTION.search(f"{result.reason} {result.counterexample}")
            self.finish(("crash" if raised or result.verdict == "error" else "finding", id))


def _content(claim: Any) -> Any:
    return (claim.statement, claim.assumptions) if isinstance(claim, Claim) else None


def _changed_names(old: dict[str, Any], new: dict[str, Any]) -> set[str]:
    def is_value(name: str) -> bool:
        is_code = isinstance(old[name], ModuleType | type) or hasattr(old[name], "__wrapped__")
        return not (name.startswith("__") or is_code or hasattr(old[name], "__code__"))

    return {name for name in old if is_value(name) and differ(old[name], new.get(name))}


def _run_unit_tests(system: str) -> None:
    """Only for the calls that they make. Whether they pass is no part of the audit."""
    import pytest

    files = map(str, (casebook.ROOT / "tests/numerics").glob(f"test_{system}*.py"))
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    nowhere = os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 1)
    os.dup2(nowhere, 2)
    pytest.main(["-xq", "--tb=no", "--assert=plain", "-p", "no:cacheprovider", *files])
