"""The worker process: answers jobs, one at a time, until its input closes."""

from __future__ import annotations

import faulthandler
import gc
import os
import pickle
import random
import sys
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..core import Check, Claim, Result, Settings, UsageError, extras
from ..core.recall import unrepeatable
from .collect import Loaded, load, placed
from .jobs import SEEKING_FIX, Failure, Job, Options
from .source import Source, relative

if TYPE_CHECKING:
    from .cache.checks import Cache


def main() -> None:
    # Whatever the user's code reads or prints must stay out of our two pipes.
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)
    if hasattr(os, "register_at_fork"):  # a fork that kept the pipe would hide our death
        os.register_at_fork(after_in_child=lambda: os.dup2(nowhere, answers.fileno()))
    faulthandler.enable()
    options, lifeline = pickle.load(requests)
    _die_with_parent(lifeline)
    own_id = os.getpid()

    def send(message: bytes) -> None:
        if os.getpid() != own_id:  # the user's code forked, and the copy came back here
            os._exit(0)
        answers.write(len(message).to_bytes(8) + message)
        answers.flush()

    session = _Session(options, send)
    while requests.peek(1):
        match pickle.load(requests):
            case Options() as options:
                session = _Session(options, send)
            case str(module):
                import_module(module)
            case jobs:
                for job in jobs:
                    send(session.answer(job))
                    _tidy_after(job)


def _tidy_after(job: Job) -> None:
    """Between jobs little is alive, and what a job left is still in the processor's cache."""
    if job.source.kind != "formula":  # there, all is over in a moment
        # What outlives one job, such as an entry of a cache, may die in a later one.
        _, jobs, rounds = gc.get_count()
        gc.collect(0 if jobs < 200 else 1 if rounds < 10 else 2)
    if job.task is None:
        gc.freeze()  # a loaded source stays, so no later collection need look at it


def _die_with_parent(lifeline: int | None) -> None:
    """Have the kernel end this process group when the parent's end of a pipe closes.

    No thread or signal handler could do it: they wait for FLINT to return.
    """
    if sys.platform == "linux" and lifeline is not None:
        import fcntl
        import signal

        fcntl.fcntl(lifeline, fcntl.F_SETOWN, -os.getpgrp())
        fcntl.fcntl(lifeline, fcntl.F_SETSIG, signal.SIGKILL)
        fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)


class _Session:
    def __init__(self, options: Options, send: Callable[[bytes], None]) -> None:
        self.options, self._send = options, send
        self.loaded: dict[Source, Loaded] = {}

    @cached_property
    def _cache(self) -> Cache | None:
        if self.options.cache is None:
            return None
        from .cache.checks import Cache

        return Cache(self.options.cache, self.options)

    def answer(self, job: Job) -> bytes:
        extras.supervisor.set(partial(self._seek_fix, job))
        try:
            return pickle.dumps(self._perform(job))
        except BaseException as error:  # the user's code may even call sys.exit
            os.chdir(job.source.unpacked_in or self.options.folder)
            return pickle.dumps(_failure(job, error))

    def _seek_fix(self, job: Job, result: Result, extra: extras.Extra) -> Result:
        """If we are killed in here, the parent sends the job again with `no_fix`."""
        trouble = job.no_fix
        if trouble is None:
            self._send(pickle.dumps(SEEKING_FIX))
            try:
                return extra()
            except Exception as error:
                trouble = _failure(job, error).reason
        unrepeatable()
        return replace(result, details={**result.details, "search for a fix": trouble})

    def _perform(self, job: Job) -> Any:
        settings, task = self.options.settings, job.task
        self._reset(job)
        if task is None:
            cache = self._cache if job.source.kind == "document" else None
            loaded = cache.load(job.source) if cache else load(job.source, self.options)
            self.loaded[job.source] = loaded
            return loaded.tasks(settings) if job.action == "load" else None
        item: Any
        if task.claim is not None:
            item = pickle.loads(task.claim)
        else:
            loaded = self.loaded[job.source]
            found = loaded.items[task.index : task.index + 1]
            if loaded.digest != task.digest or [i.header.id for i in found] != [task.header.id]:
                return Failure("error", f"{job.source.name} was not the same when read again")
            item = found[0]
        if isinstance(item, Claim) and self._cache:
            results = [self._cache.audited(item)]
        elif isinstance(item, Claim):
            from ..explain import audit_claim

            results = [audit_claim(item, settings)]
        elif job.action == "part":
            # It stays pickled on its way to the merge: the parent imports no mathematics.
            return pickle.dumps(item.run_part(settings, job.argument))
        elif job.action == "merge":
            results = list(item.merge(settings, [pickle.loads(p) for p in job.argument]))
        elif job.source.kind == "document" and self._cache:
            results = list(self._cache.results(loaded, task.index))
        else:
            results = _run(item, settings) if job.source.kind == "python" else item.run(settings)
        os.chdir(job.source.unpacked_in or self.options.folder)
        if not results and job.source.kind == "document":  # as a condition in an asserted display
            return []
        return [placed(result) for result in results] or Failure("open", "it gave no result")

    def _reset(self, job: Job) -> None:
        """Start every job from the same state, so that no answer depends on what ran before."""
        os.chdir(job.source.unpacked_in or self.options.folder)
        if job.source.kind == "python" and (job.task is None or job.task.claim is None):
            import numpy.random  # noqa: F401  (loaded now, to be seeded below)

            from .importing import enter

            sys.argv[:] = [job.source.name]
            enter(Path(job.source.name))
        seed = self.options.settings.seed % 2**32
        random.seed(seed)
        for name in ("numpy.random", "sympy.core.random"):
            if name in sys.modules:
                sys.modules[name].seed(seed)
        if job.task is not None and "sympy.core.cache" in sys.modules:
            sys.modules["sympy.core.cache"].clear_cache()


def _run(check: Check, settings: Settings) -> list[Result]:
    """A claim that is made while a check runs would be lost."""
    from ..elaborate.python.inputs import noting_headers

    with noting_headers() as made:
        results = list(check.run(settings))
    engine = str(Path(__file__).parent.parent)
    if lost := next((header for header in made if not header.file.startswith(engine)), None):
        reason = f"it makes the claim {lost.id}, which nothing checks: move that to the top level"
        return [replace(r, verdict="error", reason=reason, counterexample=None) for r in results]
    return results


def _failure(job: Job, error: BaseException) -> Failure:
    if isinstance(error, MemoryError):
        return Failure("open", "it ran out of memory")
    if isinstance(error, UsageError) and job.source.kind != "python" and job.task is None:
        return Failure("refused", str(error))
    import traceback

    from ..crosschecks.reach import is_users

    frames = [(f.filename, f.lineno or 0) for f in traceback.extract_tb(error.__traceback__)]
    text = f"{type(error).__name__}: {error}".removeprefix("UsageError: ").removesuffix(": ")
    if isinstance(error, SyntaxError) and error.filename:
        frames.append((error.filename, error.lineno or 0))
        text = f"{type(error).__name__}: {error.msg}"
    users = [(relative(file), line) for file, line in frames if is_users(file)]
    if (job.source.kind != "python" and not users) or (job.task and job.task.claim is not None):
        file, line = frames[-1]
        return Failure("open", f"a fault in lemmata itself ({Path(file).name}:{line}): {text}")
    own = [line for file, line in users if file == job.source.name]
    if users and (job.task or users[-1][0] != job.source.name):
        text += " (at {}:{})".format(*users[-1])
    return Failure("error", text, own[-1] if own else 0)
