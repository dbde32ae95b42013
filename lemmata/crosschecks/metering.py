"""What an author's function costs, in a measure that is the same on every run."""

from __future__ import annotations

import sys
import tracemalloc
from collections.abc import Callable
from typing import Any

_BYTES_IN_A_STEP = 200


def steps_of(action: Callable[[], object], repeats: int = 1) -> float:
    """The lines of Python that one of `repeats` like calls runs, plus its memory, as steps.

    `action` makes all the calls. Compiled code shows only in the memory that it takes.
    """
    lines = 0

    def count(*_: object) -> Any:
        nonlocal lines
        lines += 1
        return count

    was_tracing, tracer = tracemalloc.is_tracing(), sys.gettrace()
    if not was_tracing:
        tracemalloc.start()
    tracemalloc.reset_peak()
    held = tracemalloc.get_traced_memory()[0]
    sys.settrace(count)
    try:
        action()
    finally:
        sys.settrace(tracer)
        peak = tracemalloc.get_traced_memory()[1] - held
        if not was_tracing:
            tracemalloc.stop()
    return lines / max(repeats, 1) + peak / _BYTES_IN_A_STEP
