"""Claims as test items. They run in the same worker as under `lemmata audit`."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Callable, Iterator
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
from ..run.audit import Roll, load_tasks, run_tasks, without_woken
from ..run.config import options_from, read_config, with_arguments
from ..run.jobs import Task
from ..run.pool import Pool
from ..run.source import Source
from ..run.sources import NOT_MODULES, docstring_sources, find_sources, source_of
from ..run.strays import is_report, mentions
from ..syntax.documents.folders import is_aside
from .tally import CLAIM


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
            paths, casebook = self.project.get("paths", []), self.project.get("casebook", False)
            modules = self.project.get("docstrings", [])
            modules = [*modules, *(config.getoption("lemmata_docstrings") or ())]
            sources = find_sources(paths, casebook, run_code=True, docstrings=modules)
            earlier = []
            if "baseline" in self.project:
                saved = load(Path(self.project["baseline"]))
                root = self.project.get("root", ".")
                earlier = baseline.from_folder(saved.results, root, saved.is_first_release)
        self.options = options_from(self.project, config.getoption("lemmata_run_code"), earlier)
        self._root = config.rootpath
        self._configured = {Path(source.name).resolve() for source in sources if not source.result}
        self._unread: dict[Path, list[Source]] = defaultdict(list)
        for source in (source for source in sources if source.result):
            self._unread[Path(os.path.abspath(source.name))].append(source)
        self._modules = modules
        self._pool = Pool(self.options, 1)
        self._earlier, self._follows = earlier, baseline.decided_by(self._pool)
        self._judge = baseline.judge_singly(earlier, self._follows)
        self._admitted: list[Task] = []
        self._loaded: list[Task] = []
        self._dormant: list[Task] = []
        self._results: dict[int, list[Result]] = {}
        self._roll = Roll()
        self._tasks: dict[Path, list[Task]] = {}
        config.add_cleanup(self._pool.close)

    def collector(self, path: Path, parent: pytest.Collector, marked: bool) -> ClaimFile | None:
        discovered = marked and not is_report(path) and path.name not in NOT_MODULES
        if not (discovered or path.resolve() in self._configured or path in self._unread):
            return None
        return ClaimFile.from_parent(parent, path=path, collection=self)

    def has_loaded(self, path: Path) -> bool:
        return path in self._tasks

    def tasks(self, path: Path) -> list[Task]:
        if path not in self._tasks:
            sources = list(self._unread.get(path, ()))
            if path.resolve() in self._configured:
                sources.insert(0, source_of(path))
            elif not sources:
                with usage_errors_as(pytest.UsageError):
                    sources = find_sources([str(path)], docstrings=self._modules)
            tasks = load_tasks(sources, self._pool)
            self._loaded += tasks
            self._dormant += (task for task in tasks if task.awaits)
            self._tasks[path] = self._admit([task for task in tasks if not task.awaits])
        return self._tasks[path]

    def docstrings(self, module: str, parent: pytest.Collector) -> Docstrings:
        return Docstrings.from_parent(parent, name=module, nodeid=module, collection=self)

    def docstring_tasks(self, module: str) -> list[Task]:
        return self._admit(load_tasks(docstring_sources([module]), self._pool))

    def _admit(self, tasks: list[Task]) -> list[Task]:
        self._admitted += (admitted := self._roll.admit(tasks))
        return admitted

    def run(self, task: Task) -> list[Result]:
        return [self._judge(result, self._steps) for result in self._checked(task)]

    def _checked(self, task: Task) -> list[Result]:
        if id(task) not in self._results:
            self._results[id(task)] = run_tasks([task], self._pool)[0]
        return self._results[id(task)]

    def _steps(self, chain: str) -> list[Result]:
        tasks = (t for t in self._admitted if f"{_name(t)}/".startswith(f"{chain}/"))
        return [result for task in tasks for result in self._checked(task)]

    def uncollected(
        self, folders: list[Path], visited: set[Path], is_whole: bool, parent: pytest.Collector
    ) -> Iterator[ClaimFile]:
        """What `lemmata audit` would answer for, and pytest has not collected.

        That is the rest of the configured paths, and whatever else in the folders asserts
        something. Of the latter, what pytest was told to ignore is not `visited`, and stays out.
        """
        known = {*self._configured, *self._unread}
        listed = [Path(name).resolve() for name in self.project.get("paths", [])]
        paths = {path for path in known if any(map(path.is_relative_to, listed))}
        if parent.config.getini("lemmata_discover"):
            with usage_errors_as(pytest.UsageError):
                sources = find_sources(map(str, folders), run_code=True, docstrings=self._modules)
            for source in sources:
                path = Path(os.path.abspath(source.name))
                if path not in known and source.result:
                    self._unread[path].append(source)
                    paths.add(path)
                elif path in visited and path not in self._tasks and mentions(path):
                    paths.add(path)
        ignored = [Path(name).resolve() for name in parent.config.getoption("ignore") or ()]
        for path in sorted(paths - self._tasks.keys()):
            homes = [folder for folder in folders if path.is_relative_to(folder)]
            if path in known:
                is_wanted = (is_whole or homes) and not any(map(path.is_relative_to, ignored))
            else:
                is_wanted = homes and (path in visited or is_aside(path.relative_to(homes[0])))
            if is_wanted:
                yield ClaimFile.from_parent(parent, path=path, collection=self)

    def missing(self, parent: pytest.Collector, is_whole: bool) -> Iterator[Missing]:
        """A test, if a claim may be missing. Only a run of everything shows that one vanished."""
        if not self._dormant and not (is_whole and self._earlier):
            return
        collected = {task.awaits for task in self._dormant}
        for path in sorted({*self._configured, *self._unread}):  # they may lie outside `testpaths`
            self.tasks(path)
        ids = set(map(_name, self._admitted))
        is_short = is_whole and baseline.lacks_an_id(self._earlier, ids)
        unmade = [task for task in without_woken(self._loaded) if task.awaits in collected]
        if unmade or is_short:

            def find() -> list[Result]:
                never = [task.ready for task in unmade if task.ready]
                return never + (self._vanished() if is_short else [])

            name = "no claim is missing"
            yield Missing.from_parent(parent, name=name, nodeid=f"lemmata::{name}", find=find)

    def _vanished(self) -> list[Result]:
        results = [result for task in self._admitted for result in self._checked(task)]
        judged = baseline.compare(results, self._earlier, baseline.Scope(), self._follows)
        return list(filter(baseline.has_vanished, judged))


def _name(task: Task) -> str:
    return task.alias or task.header.id


class Missing(pytest.Item):
    def __init__(self, *, find: Callable[[], list[Result]], **keywords: Any) -> None:
        super().__init__(**keywords)
        self.find = find
        self.add_marker("lemmata")

    def runtest(self) -> None:
        if findings := self.find():
            pytest.fail("\n".join(map(render_result, findings)), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name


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
            name = one_line(_name(task))
            yield ClaimItem.from_parent(self, name=name, task=task, collection=self.collection)


class Docstrings(pytest.Collector):
    def __init__(self, *, collection: Collection, **keywords: Any) -> None:
        super().__init__(**keywords)
        self.collection = collection

    def collect(self) -> Iterator[ClaimItem]:
        with usage_errors_as(self.CollectError):
            tasks = self.collection.docstring_tasks(self.name)
        for task in tasks:
            name = _name(task)
            yield ClaimItem.from_parent(self, name=name, task=task, collection=self.collection)


class ClaimItem(pytest.Item):
    def __init__(self, *, task: Task, collection: Collection, **keywords: Any) -> None:
        super().__init__(**keywords)
        self.task, self.collection = task, collection
        self.results: list[Result] = []
        self.keywords[CLAIM] = True
        self.add_marker("lemmata")

    def runtest(self) -> None:
        self.results = results = self.collection.run(self.task)
        if findings := [result for result in results if is_finding(result)]:
            pytest.fail("\n".join(map(render_result, findings)), pytrace=False)
        if any(result.details.get("known") for result in results):
            pytest.xfail("a finding that the baseline has")
        if not results:
            raise pytest.skip.Exception("a condition or a remark", _use_item_location=True)
        if not any(map(counts_as_checked, results)):
            first = results[0]
            why: str = "trivial" if first.trivial else first.verdict
            why += f": {one_line(first.reason)}" if first.reason else ""
            raise pytest.skip.Exception(why, _use_item_location=True)

    def reportinfo(self) -> tuple[Path, int, str]:
        header = self.task.header
        file = Path(self.collection.options.folder, header.file) if header.file else self.path
        return file, max(0, header.line - 1), self.name
