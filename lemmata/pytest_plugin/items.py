"""Claims as test items. They run in the same worker as under `lemmata audit`."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pytest

from ..cli.output import describe
from ..core import Result, UsageError
from ..core.outcome import counts_as_checked, is_finding
from ..report.terminal import render_result
from ..report.wording import one_line
from ..run import baseline
from ..run.audit import Roll, load_tasks, run_tasks
from ..run.config import options_from, read_config, with_arguments
from ..run.jobs import Task
from ..run.pool import Pool
from ..run.sources import NOT_MODULES, docstring_sources, find_sources, source_of
from ..run.strays import is_report


@contextmanager
def usage_errors_as(kind: type[Exception]) -> Iterator[None]:
    try:
        yield
    except UsageError as error:
        raise kind(describe(error)) from None


class Collection:
    """What one pytest session knows of the project's claims."""

    def __init__(self, config: pytest.Config) -> None:
        from ..report.json_format import load

        keys = ("seed", "points", "baseline", "strict")
        given = {key: config.getoption(f"lemmata_{key}") for key in keys}
        with usage_errors_as(pytest.UsageError):
            self.project = with_arguments(read_config(config.rootpath), given)
            sources = find_sources(
                self.project.get("paths", []), self.project.get("casebook", False), run_code=True
            )
            earlier = []
            if "baseline" in self.project:
                saved = load(Path(self.project["baseline"]))
                root = self.project.get("root", ".")
                earlier = baseline.from_folder(saved.results, root, saved.is_first_release)
        self.options = options_from(self.project, config.getoption("lemmata_run_code"), earlier)
        self._root = config.rootpath
        self._configured = {Path(source.name).resolve() for source in sources if not source.result}
        self._unread = {
            Path(os.path.abspath(source.name)): source for source in sources if source.result
        }
        self._pool = Pool(self.options, 1)
        self.judge = baseline.judge_singly(earlier, baseline.decided_by(self._pool))
        self._roll = Roll()
        self._tasks: dict[Path, list[Task]] = {}
        config.add_cleanup(self._pool.close)

    def collector(self, path: Path, parent: pytest.Collector, marked: bool) -> ClaimFile | None:
        discovered = marked and not is_report(path) and path.name not in NOT_MODULES
        if not (discovered or path.resolve() in self._configured or path in self._unread):
            return None
        return ClaimFile.from_parent(parent, path=path, collection=self)

    def tasks(self, path: Path) -> list[Task]:
        if path not in self._tasks:
            sources = [self._unread[path]] if path in self._unread else []
            if not sources or path.resolve() in self._configured:
                sources.insert(0, source_of(path))
            # A module that this run leaves out may be the one that makes a dormant call.
            tasks = [task for task in load_tasks(sources, self._pool) if not task.dormant_until]
            self._tasks[path] = self._roll.admit(tasks)
        return self._tasks[path]

    def docstrings(self, module: str, parent: pytest.Collector) -> Docstrings:
        return Docstrings.from_parent(parent, name=module, nodeid=module, collection=self)

    def docstring_tasks(self, module: str) -> list[Task]:
        return self._roll.admit(load_tasks(docstring_sources([module]), self._pool))

    def run(self, task: Task) -> list[Result]:
        return [self.judge(result) for result in run_tasks([task], self._pool)[0]]


class ClaimFile(pytest.File):
    def __init__(self, *, collection: Collection, **keywords: Any) -> None:
        super().__init__(**keywords)
        self.collection = collection

    def collect(self) -> Iterator[ClaimItem]:
        with usage_errors_as(self.CollectError):
            tasks = self.collection.tasks(self.path)
        for task in tasks:
            if task.index < 0 and task.ready and ": Skipped: " in (task.ready.reason or ""):
                pytest.skip(str(task.ready.reason), allow_module_level=True)  # importorskip
            name = one_line(task.alias or task.header.id)
            yield ClaimItem.from_parent(self, name=name, task=task, collection=self.collection)


class Docstrings(pytest.Collector):
    def __init__(self, *, collection: Collection, **keywords: Any) -> None:
        super().__init__(**keywords)
        self.collection = collection

    def collect(self) -> Iterator[ClaimItem]:
        with usage_errors_as(self.CollectError):
            tasks = self.collection.docstring_tasks(self.name)
        for task in tasks:
            name = task.alias or task.header.id
            yield ClaimItem.from_parent(self, name=name, task=task, collection=self.collection)


class ClaimItem(pytest.Item):
    def __init__(self, *, task: Task, collection: Collection, **keywords: Any) -> None:
        super().__init__(**keywords)
        self.task, self.collection = task, collection
        self.results: list[Result] = []
        self.add_marker("lemmata")

    def runtest(self) -> None:
        self.results = results = self.collection.run(self.task)
        if findings := [result for result in results if is_finding(result)]:
            pytest.fail("\n".join(map(render_result, findings)), pytrace=False)
        if any(result.details.get("known") for result in results):
            pytest.xfail("a finding that the baseline has")
        if not any(map(counts_as_checked, results)):
            first = results[0]
            why: str = "trivial" if first.trivial else first.verdict
            why += f": {one_line(first.reason)}" if first.reason else ""
            raise pytest.skip.Exception(why, _use_item_location=True)

    def reportinfo(self) -> tuple[Path, int, str]:
        header = self.task.header
        file = Path(self.collection.options.folder, header.file) if header.file else self.path
        return file, max(0, header.line - 1), self.name
