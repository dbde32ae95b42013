"""Work that adds to a verdict already reached, and must never cost it: the search for a fix."""

from __future__ import annotations

from collections.abc import Callable
from contextvars import ContextVar

from .result import Result

Extra = Callable[[], Result]
supervisor: ContextVar[Callable[[Result, Extra], Result]] = ContextVar(
    "supervisor", default=lambda result, extra: extra()
)
"""A worker sets it, since only a process that can be killed survives a hang."""


def with_extra(result: Result, extra: Extra) -> Result:
    """What `extra` makes of the result. In an audit, the result itself if that crashes or hangs."""
    return supervisor.get()(result, extra)
