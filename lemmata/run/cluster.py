"""The same jobs on a Dask cluster.

Each Dask thread hands its jobs to a `Pool` of one, so a claim meets the same fresh interpreter and
the same limits as on one machine, and its crash never takes a Dask worker down.
"""

from __future__ import annotations

import logging
import os
import pickle
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from queue import Empty, SimpleQueue
from threading import Lock
from time import monotonic
from typing import Any
from uuid import uuid4

from ..core import UsageError
from .jobs import Failure, Job, Options
from .pool import Pool

_FORMULAS_IN_A_TASK = 16
_CONNECT_SECONDS = 10
_PATIENCE_SECONDS = 60
"""How long a cluster may be without workers."""


class Cluster:
    def __init__(self, options: Options, address: str) -> None:
        try:
            import distributed
        except ImportError as error:
            raise UsageError("--scheduler needs Dask: pip install distributed") from error
        for name in ("distributed", "distributed.client"):  # we report its failures ourselves
            logging.getLogger(name).setLevel(logging.CRITICAL)
        self._options, self._address, self._audit = options, address, uuid4().hex
        try:
            self._client = distributed.Client(address, timeout=_CONNECT_SECONDS)
        except (OSError, ValueError) as error:
            raise UsageError(f"cannot reach the scheduler {address}: {error}") from error

    def run(self, jobs: Sequence[Job]) -> Iterator[tuple[int, Any]]:
        batches = _batches(jobs)
        requests = [pickle.dumps((self._options, [jobs[n] for n in batch])) for batch in batches]
        futures = self._client.map(_perform, requests, audit=self._audit, pure=False)
        finished: SimpleQueue[tuple[list[int], Any]] = SimpleQueue()
        for batch, future in zip(batches, futures, strict=True):
            future.add_done_callback(lambda done, batch=batch: finished.put((batch, done)))
        for _ in batches:
            batch, future = self._next(finished)
            yield from zip(batch, self._answers(future, len(batch)), strict=True)

    def close(self) -> None:
        with suppress(Exception):  # the scheduler may be gone
            if self._client.status == "running":
                self._client.run(_finish, self._audit, on_error="ignore")
        self._client.close(timeout=_CONNECT_SECONDS)

    def _next(self, finished: SimpleQueue[tuple[list[int], Any]]) -> tuple[list[int], Any]:
        staffed = monotonic()
        while monotonic() - staffed < _PATIENCE_SECONDS:
            with suppress(Empty):
                return finished.get(timeout=1)
            if self._client.status != "running":
                raise UsageError(f"lost the scheduler {self._address}")
            with suppress(OSError):
                staffed = monotonic() if self._client.nthreads() else staffed
        raise UsageError(f"the scheduler {self._address} had no workers for {_PATIENCE_SECONDS} s")

    def _answers(self, future: Any, count: int) -> list[Any]:
        from distributed import KilledWorker

        try:
            answers: list[Any] = pickle.loads(future.result())
        except KilledWorker:
            return [Failure("error", "every Dask worker that took it died")] * count
        except Exception as error:
            raise UsageError(f"the cluster at {self._address} failed: {error}") from error
        return answers


def _batches(jobs: Sequence[Job]) -> list[list[int]]:
    """Formulas are quick, and go several to a task. So do the loads of one family."""
    groups: dict[object, list[int]] = defaultdict(list)
    for position, job in enumerate(jobs):
        if job.task is None:
            groups[job.source.family or position].append(position)
        elif job.task.kind == "formula":
            groups[job.source, position // _FORMULAS_IN_A_TASK].append(position)
        else:
            groups[position].append(position)
    return list(groups.values())


# The rest runs on the Dask workers.

_lock = Lock()
_pools: dict[Pool, str] = {}
"""The audit that each pool serves."""
_idle: list[Pool] = []
_finished: set[str] = set()


def _perform(request: bytes, audit: str) -> bytes:
    options, jobs = pickle.loads(request)
    if not os.path.isdir(options.folder):
        raise UsageError(f"a worker cannot see {options.folder}; all must share that folder")
    pool = _borrow(audit, options)
    try:
        answers = dict(pool.run(jobs))
    finally:
        with _lock:
            if audit in _finished:
                _discard(pool)
            else:
                _idle.append(pool)
    return pickle.dumps([answers[position] for position in range(len(jobs))])


def _borrow(audit: str, options: Options) -> Pool:
    with _lock:
        if audit in _finished:
            raise UsageError("the audit has ended")
        while _idle:
            pool = _idle.pop()
            if _pools[pool] == audit:
                return pool
            _discard(pool)  # it may hold an older version of the same modules
        pool = Pool(options, 1)
        _pools[pool] = audit
        return pool


def _finish(audit: str) -> None:
    with _lock:
        _finished.add(audit)
        for pool in [pool for pool, served in _pools.items() if served == audit]:
            if pool in _idle:
                _idle.remove(pool)
                _discard(pool)
            else:
                pool.interrupt()


def _discard(pool: Pool) -> None:
    pool.close()
    del _pools[pool]
