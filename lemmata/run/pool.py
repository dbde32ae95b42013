"""Warm workers on this machine, and the limits on each job.

A cross-check holds the user's functions, which cannot be sent between processes, so it waits in
the queue of its source for a worker that has loaded it. Another worker loads that source too
only when this saves time.
"""

from __future__ import annotations

import math
import os
import pickle
from collections import deque
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from queue import Empty, SimpleQueue
from time import monotonic
from typing import Any

from .jobs import SEEKING_FIX, Failure, Job, Options
from .process import ENDED, Process
from .source import Source

_TICK = 0.05
_SUSPENDED_SECONDS = 1
"""A longer gap between ticks, as after Ctrl-Z, is not charged to the jobs."""
_BATCH = 32
_BATCH_SECONDS = 0.05
_LOAD_FACTOR = 3
"""Loading a source, which holds many claims, gets this many times a claim's limit."""
_WALL_FACTOR = 10
"""A job that waits uses no CPU time. It is stopped after this many times its limit by the clock."""
_UNWATCHED_SECONDS = 0.5
"""A new worker is not measured for this long, which spares a quick check an import."""


def all_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@dataclass(eq=False)
class _Queue:
    need: Hashable
    """The source that a worker must have loaded, the family that it had best know, or None."""
    waiting: deque[tuple[int, Job]] = field(default_factory=deque)
    finished: int = 0
    seconds: float = 0.0


class _Worker:
    def __init__(self, options: Options, events: SimpleQueue[tuple[_Worker, Any]]) -> None:
        self.holds: set[Hashable] = set()
        self.sent: deque[tuple[int, Job, _Queue]] = deque()
        self.born = monotonic()
        self.begin_job()
        self.process = Process(options, lambda answer: events.put((self, answer)))

    def begin_job(self) -> None:
        self.since = monotonic()
        self.cpu_before: float | None = None
        """Its CPU time when this job was first watched."""
        self.seeks_fix = False


class Pool:
    def __init__(self, options: Options, size: int) -> None:
        self._options = options
        self._size = size
        self._workers: list[_Worker] = []
        self._events: SimpleQueue[tuple[_Worker, Any]] = SimpleQueue()
        self._queues: dict[Hashable, _Queue] = {}
        self._load_seconds: dict[Hashable, float] = {}
        self._interrupted = False

    def expect_documents(self) -> None:
        """Start a worker now, so that its imports overlap with the search for the sources."""
        self._workers.append(_Worker(self._options, self._events))
        self._workers[-1].process.send("lemmata.review.documents")

    def configure(self, options: Options) -> None:
        """Before the first job."""
        self._options = options
        for worker in self._workers:
            worker.process.send(options)

    def run(self, jobs: Sequence[Job]) -> Iterator[tuple[int, Any]]:
        if any(worker.sent for worker in self._workers):
            self.close()  # they are still at jobs that nobody waits for
        self._queues = {}
        for position, job in enumerate(jobs):
            self._queue(_need(job)).waiting.append((position, job))
        remaining, next_watch = len(jobs), monotonic() + _TICK
        while remaining:
            if self._interrupted:
                raise InterruptedError
            self._dispatch()
            answers = self._receive()
            if (late := monotonic() - next_watch) >= 0:
                if late > _SUSPENDED_SECONDS:
                    for worker in self._workers:
                        worker.since = min(worker.since + late, monotonic())
                answers += self._enforce_limits()
                next_watch = monotonic() + _TICK
            remaining -= len(answers)
            yield from answers

    def interrupt(self) -> None:
        """Make `run` give up, from another thread."""
        self._interrupted = True

    def close(self) -> None:
        while self._workers:
            self._workers[-1].process.kill()
            self._workers.pop()

    def _queue(self, need: Hashable) -> _Queue:
        return self._queues.setdefault(need, _Queue(need))

    def _dispatch(self) -> None:
        idle = [worker for worker in self._workers if not worker.sent]
        for worker in idle:
            if queue := self._choose(worker.holds):
                self._give(worker, queue)
        while len(self._workers) < self._size and (queue := self._choose(set())):
            self._workers.append(_Worker(self._options, self._events))
            self._give(self._workers[-1], queue)

    def _choose(self, holds: set[Hashable]) -> _Queue | None:
        queues = [queue for queue in self._queues.values() if queue.waiting]
        for suits in (
            lambda queue: queue.need in holds,
            lambda queue: queue.need is not None and not self._holders(queue.need),
            lambda queue: queue.need is None,
        ):
            if chosen := next(filter(suits, queues), None):
                return chosen
        best = max(queues, key=self._gain, default=None)
        return best if best and self._gain(best) > 0 else None

    def _holders(self, need: Hashable) -> list[_Worker]:
        return [worker for worker in self._workers if need in worker.holds]

    def _gain(self, queue: _Queue) -> float:
        """The seconds of work that will be left when one more worker has loaded the source."""
        holders = self._holders(queue.need)
        running = [monotonic() - w.since for w in holders if w.sent and w.sent[0][2] is queue]
        each = (queue.seconds + sum(running)) / max(1, queue.finished + len(running))
        return each * len(queue.waiting) / len(holders) - self._load_seconds.get(queue.need, 0)

    def _give(self, worker: _Worker, queue: _Queue) -> None:
        if isinstance(queue.need, Source) and queue.need not in worker.holds:
            batch = [(-1, Job("reload", queue.need))]
        else:
            batch = [queue.waiting.popleft() for _ in range(self._batch_size(queue))]
        if queue.need is not None:
            worker.holds.add(queue.need)
        worker.sent.extend((position, job, queue) for position, job in batch)
        worker.begin_job()
        worker.process.send([job for _, job in batch])

    def _batch_size(self, queue: _Queue) -> int:
        """Quick jobs go several at a time, so that the worker never waits for the next."""
        quick = int(_BATCH_SECONDS * queue.finished / queue.seconds) if queue.seconds else 1
        return max(1, min(_BATCH, quick, len(queue.waiting) // (4 * self._size)))

    def _receive(self) -> list[tuple[int, Any]]:
        try:
            worker, answer = self._events.get(timeout=_TICK)
        except Empty:
            return []
        if worker not in self._workers:
            return []
        if answer is ENDED:
            reason = f"its process died ({worker.process.cause_of_death()})"
            return self._retire(worker, Failure("error", reason))
        answer = pickle.loads(answer)
        if answer == SEEKING_FIX:
            worker.seeks_fix = True
            return []
        return self._finish(worker, answer)

    def _finish(self, worker: _Worker, answer: Any) -> list[tuple[int, Any]]:
        position, job, queue = worker.sent.popleft()
        seconds = monotonic() - worker.since
        worker.begin_job()
        failed = isinstance(answer, Failure)
        if job.action == "reload":
            return self._abandon(worker, queue, answer) if failed else []
        if job.action == "load" and not failed:
            worker.holds.add(job.source)
            self._load_seconds[job.source] = seconds
        queue.finished += 1
        queue.seconds += seconds
        return [(position, answer)]

    def _abandon(self, worker: _Worker, queue: _Queue, failure: Failure) -> list[tuple[int, Any]]:
        """A source failed to load a second time. Its jobs fail unless another worker has it."""
        worker.holds.discard(queue.need)
        self._load_seconds[queue.need] = math.inf
        if self._holders(queue.need):
            return []
        lost, queue.waiting = queue.waiting, deque()
        return [(position, failure) for position, _ in lost]

    def _enforce_limits(self) -> list[tuple[int, Any]]:
        answers = []
        for worker in [worker for worker in self._workers if worker.sent]:
            if limit := self._limit_passed(worker):
                failure = Failure("open", f"stopped at the {limit} raises it")
                answers += self._retire(worker, failure)
        return answers

    def _limit_passed(self, worker: _Worker) -> str | None:
        if monotonic() - worker.born < _UNWATCHED_SECONDS:
            return None
        seconds = self._options.seconds * (1 if worker.sent[0][1].task else _LOAD_FACTOR)
        cpu, megabytes = worker.process.usage()
        if worker.cpu_before is None:
            worker.cpu_before = cpu
        if megabytes > self._options.megabytes:
            return f"memory limit of {self._options.megabytes} MB; --memory-limit"
        if cpu - worker.cpu_before > seconds:
            return f"time limit of {seconds:g} s; --time-limit"
        if monotonic() - worker.since > _WALL_FACTOR * seconds:
            return f"time limit of {seconds:g} s, after waiting far longer; --time-limit"
        return None

    def _retire(self, worker: _Worker, failure: Failure) -> list[tuple[int, Any]]:
        """The job that was running fails; those behind it go back to their queue.

        So does that job, if it had reached its verdict: it is run again without seeking a fix.
        """
        worker.process.kill()
        self._workers.remove(worker)
        if worker.seeks_fix:
            position, job, queue = worker.sent[0]
            worker.sent[0] = position, replace(job, no_fix=failure.reason), queue
        while len(worker.sent) > (0 if worker.seeks_fix else 1):
            position, job, queue = worker.sent.pop()
            queue.waiting.appendleft((position, job))
        return self._finish(worker, failure) if worker.sent else []


def _need(job: Job) -> Hashable:
    if job.task is None:
        return job.source.family or job.source.name
    return job.source if job.task.claim is None else None
