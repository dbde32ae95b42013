"""An audit: load every source, settle who is who, run every task, put the results in order."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

from ..core import Header, Result, UsageError
from ..core.outcome import counts_as_checked, is_finding
from .jobs import Executor, Failure, Job, Site, Task
from .source import Source

Progress = Callable[[int, int, str], None]
"""Is told the jobs done, their total, and the file that was last worked on."""


def audit(
    sources: Sequence[Source],
    executor: Executor,
    only: Sequence[str] = (),
    progress: Progress = lambda *_: None,
) -> list[Result]:
    tasks = Roll().admit(without_woken(load_tasks(sources, executor, progress)))
    if only:
        tasks = _selected(tasks, only)
    return [result for results in run_tasks(tasks, executor, progress) for result in results]


def exit_code(results: Sequence[Result]) -> int:
    if any(map(is_finding, results)):
        return 1
    return 0 if any(map(counts_as_checked, results)) else 2


def load_tasks(
    sources: Sequence[Source], executor: Executor, progress: Progress = lambda *_: None
) -> list[Task]:
    """In source order. A claim that several modules hold stands where it was made."""
    answers: dict[Source, Any] = {
        source: [Task(source, -1, source.result.header, ready=source.result)]
        for source in sources
        if source.result
    }
    jobs = [Job("load", source) for source in sources if not source.result]
    progress(0, 0, jobs[0].source.name if jobs else "")
    for position, answer in executor.run(jobs):
        answers[jobs[position].source] = answer
        progress(0, 0, jobs[position].source.name)
    loaded = [(source, answers[source]) for source in sources]
    refusals = [a.reason for _, a in loaded if isinstance(a, Failure) and a.verdict == "refused"]
    if refusals:
        raise UsageError(*refusals)
    at_home = {_identity(t) for _, a in loaded if isinstance(a, list) for t in a if _is_own(t)}
    tasks: list[Task] = []
    for source, answer in loaded:
        if isinstance(answer, Failure):
            tasks.append(_unloaded(source, answer))
        elif source.kind == "python":
            tasks += _by_line([t for t in answer if _is_own(t) or _identity(t) not in at_home])
        else:
            tasks += answer
    return tasks


def without_woken(tasks: list[Task]) -> list[Task]:
    """A call that its own module never made may have been made by one that imports it."""
    reached = frozenset[Site]().union(*(task.reached for task in tasks))
    return [
        replace(task, reached=frozenset()) if task.reached else task
        for task in tasks
        if task.awaits not in reached
    ]


def _is_own(task: Task) -> bool:
    return task.maker == task.source.name


def _identity(task: Task) -> tuple[Header, str]:
    return task.header, task.maker


def _by_line(tasks: list[Task]) -> list[Task]:
    """One that a helper in another file made stays behind the task before it."""
    line, lines = 0, {}
    for task in tasks:
        line = task.header.line if task.header.file == task.source.name else line
        lines[task.index] = line
    return sorted(tasks, key=lambda task: lines[task.index])


def _unloaded(source: Source, failure: Failure) -> Task:
    file = "" if source.kind == "formula" else source.name
    header = Header(file or "claim", file, failure.line or (1 if file else 0))
    failure = replace(failure, reason=f"could not be loaded: {failure.reason}")
    task = Task(source, -1, header, maker=source.name)
    return replace(task, ready=_failed(task, failure))


def _failed(task: Task, failure: Failure) -> Result:
    verdict = "error" if failure.verdict == "refused" else failure.verdict
    return Result(task.header, verdict, task.kind, reason=failure.reason)


class Roll:
    """The tasks met so far. It drops one that was met through another source, and keeps ids
    distinct, since baselines and `--only` go by them."""

    def __init__(self) -> None:
        self._met: dict[Header, list[Task]] = defaultdict(list)
        self._first: dict[str, Task] = {}
        self._uses: Counter[str] = Counter()

    def admit(self, tasks: Iterable[Task]) -> list[Task]:
        return [self._named(task) for task in tasks if self._is_new(task)]

    def _is_new(self, task: Task) -> bool:
        """A fragment that two papers input is checked in both, under the macros of each."""
        met = self._met[task.header]
        for other in met:
            is_same = other.maker == task.maker or not (other.maker and task.maker)
            if is_same and other.source != task.source:
                return False
        met.append(task)
        return True

    def _named(self, task: Task) -> Task:
        name = task.header.id
        first = self._first.setdefault(name, task)
        self._uses[name] += 1
        if first is task:
            return task
        alias = f"{name}#{self._uses[name]}"
        is_asserted = None not in (first.header.expected, task.header.expected)
        if task.source.kind != "python" and not (is_asserted and first.source.kind == "python"):
            return replace(task, alias=alias)  # two documents may well share a name or a label
        reason = f"the id {name} is already used at {first.header.file}:{first.header.line}"
        return replace(task, alias=alias, ready=_failed(task, Failure("error", reason)))


def _selected(tasks: list[Task], only: Sequence[str]) -> list[Task]:
    """An id selects its steps and variants too. What could not be loaded might have held it."""

    def matches(task: Task, name: str) -> bool:
        own = f"{task.alias or task.header.id}/"
        return own.startswith(f"{name}/") or (
            name.startswith(own) and name[len(own) :].isdigit() and task.ready is None
        )

    unknown = [name for name in only if not any(matches(task, name) for task in tasks)]
    if unknown and all(task.index >= 0 for task in tasks):
        from difflib import get_close_matches

        near = get_close_matches(unknown[0], [task.header.id for task in tasks], 1)
        hint = f"; did you mean {near[0]}?" if near else ""
        raise UsageError(f"no claim has the id {unknown[0]}{hint}")
    return [t for t in tasks if any(matches(t, name) for name in only) or (unknown and t.index < 0)]


def run_tasks(
    tasks: Sequence[Task], executor: Executor, progress: Progress = lambda *_: None
) -> list[list[Result]]:
    """The results of each task."""
    answers: dict[int, Any] = {n: [task.ready] for n, task in enumerate(tasks) if task.ready}
    owners, jobs = [], []
    for number, task in enumerate(tasks):
        if task.ready is None:
            split = [Job("part", task.source, task, part) for part in range(task.parts)]
            jobs += split if task.parts > 1 else [Job("run", task.source, task)]
            owners += [number] * max(1, task.parts)
    parts: dict[int, dict[int, Any]] = {}
    for done, (position, answer) in enumerate(executor.run(jobs), 1):
        if jobs[position].action == "part":
            parts.setdefault(owners[position], {})[jobs[position].argument] = answer
        else:
            answers[owners[position]] = answer
        progress(done, len(jobs), jobs[position].source.name)
    merges = {}
    for number, answered in sorted(parts.items()):
        ordered = [answered[part] for part in sorted(answered)]
        if failures := [part for part in ordered if isinstance(part, Failure)]:
            answers[number] = failures[0]
        else:
            merges[number] = Job("merge", tasks[number].source, tasks[number], ordered)
    numbers = list(merges)
    for position, answer in executor.run(list(merges.values())):
        answers[numbers[position]] = answer
    return [_results(task, answers[number]) for number, task in enumerate(tasks)]


def _results(task: Task, answer: list[Result] | Failure) -> list[Result]:
    results = [_failed(task, answer)] if isinstance(answer, Failure) else answer
    if task.alias is None:
        return results
    names = (result.header.id.replace(task.header.id, task.alias, 1) for result in results)
    return [
        replace(result, header=replace(result.header, id=name))
        for result, name in zip(results, names, strict=True)
    ]
