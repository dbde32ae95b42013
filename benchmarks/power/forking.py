"""Work in a forked process, under limits, with its outcomes logged so that a run can resume."""

from __future__ import annotations

import json
import os
import pickle
import resource
import signal
import sys
from collections.abc import Callable, Container
from pathlib import Path
from typing import Any

from slips import Slip

Outcome = tuple[str, str]
"""What became of a slip, and where."""


def in_child(work: Callable[[Callable[[Any], None]], Any], seconds: int = 600) -> Any:
    """What `work` returns in a forked copy of this process, or passes to its argument to stop.

    None if the copy dies, as it does at the limit on its time. It has 4 GB of memory.
    """
    reading, writing = os.pipe()
    if not (child := os.fork()):
        resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))
        resource.setrlimit(resource.RLIMIT_AS, (4 << 30, 4 << 30))

        def finish(answer: Any) -> None:
            with os.fdopen(writing, "wb") as pipe:
                pickle.dump(answer, pipe)
            os._exit(0)

        try:
            finish(work(finish))
        except BaseException:
            sys.excepthook(*sys.exc_info())
        os._exit(1)
    os.close(writing)
    with os.fdopen(reading, "rb") as pipe:
        answer = pipe.read()
    os.waitpid(child, 0)
    return pickle.loads(answer) if answer else None


def after(seconds: float, action: Callable[[], None]) -> None:
    """Set the one alarm, in CPU time. Zero seconds cancel it."""
    signal.signal(signal.SIGPROF, lambda *_: action())
    signal.setitimer(signal.ITIMER_PROF, seconds)


class Log:
    def __init__(self, path: Path) -> None:
        path.touch()
        self.path = path
        rows = map(json.loads, path.read_text().splitlines())
        self.known: dict[str, str] = {row["key"]: row["outcome"] for row in rows}

    def outcome(self, slip: Slip, attempt: Callable[[Slip], Outcome], retry: Container[str]) -> str:
        """The slip is attempted if the log lacks it, or has it with an outcome to retry."""
        if slip.key in self.known and self.known[slip.key] not in retry:
            return self.known[slip.key]
        start = sum(os.times()[:4])
        outcome, where = attempt(slip)
        row = {"key": slip.key, "outcome": outcome, "where": where, "slip": str(slip)}
        with self.path.open("a") as lines:
            print(json.dumps(row | {"seconds": round(sum(os.times()[:4]) - start, 2)}), file=lines)
        return outcome
