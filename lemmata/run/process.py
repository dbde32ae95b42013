"""The parent's handle on one worker process."""

from __future__ import annotations

import os
import pickle
import signal
import subprocess
import sys
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from threading import Thread
from typing import IO, Any, cast

from .jobs import Options

ENDED = object()
"""Delivered in place of an answer when the process is gone."""

_START = (
    "import gc, sys; sys.path[:] = sys.argv[1:]; "
    "gc.set_threshold(200_000, 20); "  # the imports, and most jobs, end before a collection
    "from lemmata.run.worker import main; main()"
)
# One worker already fills a core, and the order of a threaded sum changes its last digits.
_THREAD_LIMITS = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "NUMEXPR_NUM_THREADS",
)
_ENVIRONMENT = {
    **dict.fromkeys(_THREAD_LIMITS, "1"),
    "PYTHONHASHSEED": "0",
    "PYTHONOPTIMIZE": "",  # it would strip the `assert` from every property
}
_LAST_WORDS = 200


class Process:
    """A fresh interpreter, not a fork: its hash seed is fixed, and it inherits no threads."""

    def __init__(self, options: Options, deliver: Callable[[Any], None]) -> None:
        lifeline, self._lifeline = os.pipe()
        inherited = [lifeline] if os.name == "posix" else []
        self._process = subprocess.Popen(
            [sys.executable, "-c", _START, *sys.path],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            cwd=options.folder,
            env={**os.environ, **_ENVIRONMENT},
            pass_fds=inherited,
            start_new_session=True,
        )
        os.close(lifeline)
        self._requests = cast(IO[bytes], self._process.stdin)
        self._errors: deque[bytes] = deque(maxlen=200)
        self._listener = Thread(target=self._read_errors, daemon=True)
        self._listener.start()
        Thread(target=self._read_answers, args=[deliver], daemon=True).start()
        self.send((options, lifeline if inherited else None))

    def send(self, message: object) -> None:
        with suppress(OSError):  # a broken pipe, which Windows calls EINVAL: `ENDED` is on its way
            self._requests.write(pickle.dumps(message))
            self._requests.flush()

    def usage(self) -> tuple[float, float]:
        """Its seconds of CPU time so far, and its megabytes of resident memory."""
        import psutil

        try:
            process = psutil.Process(self._process.pid)
            return sum(process.cpu_times()[:2]), process.memory_info().rss / 2**20
        except psutil.NoSuchProcess:  # `ENDED` is on its way
            return 0, 0

    def kill(self) -> None:
        """End it, with whatever it started."""
        if self._process.returncode is not None:
            return
        if sys.platform == "win32":
            self._process.kill()
        else:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        os.close(self._lifeline)
        with suppress(OSError):
            self._requests.close()

    def cause_of_death(self) -> str:
        self.kill()
        self._listener.join(1)
        code = self._process.returncode
        cause = f"exit status {code}" if code >= 0 else f"signal {-code}, {signal.strsignal(-code)}"
        lines = [line.decode(errors="replace").strip() for line in self._errors]
        places = [line for line in lines if line.startswith('File "')]
        if any(line.startswith("Fatal Python error") for line in lines) and places:
            return f"{cause}, in {places[0].rpartition(' in ')[2]}"
        return f"{cause}: {lines[-1][:_LAST_WORDS]}" if lines and lines[-1] else cause

    def _read_answers(self, deliver: Callable[[Any], None]) -> None:
        try:
            with cast(IO[bytes], self._process.stdout) as answers:
                while size := int.from_bytes(answers.read(8)):
                    if len(answer := answers.read(size)) < size:
                        break
                    self._errors.clear()
                    deliver(answer)
        finally:
            deliver(ENDED)

    def _read_errors(self) -> None:
        with cast(IO[bytes], self._process.stderr) as errors:
            while line := errors.readline(4096):
                self._errors.append(line)
