"""What the parent asks of a worker, and what comes back."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from dataclasses import field
from typing import Any, Literal, Protocol

from ..core import Header, Kind, Result, Settings
from ..core.records import record
from .source import Source

DEFAULT_SECONDS = 60.0
DEFAULT_MEGABYTES = 4096
AWAITS = "awaits"
Site = tuple[str, int, int]
"""A call: its file, and the line and column at which it ends."""


@record
class Options:
    """Everything that a worker needs to know about the audit."""

    settings: Settings = field(default_factory=Settings)
    trusted: str | None = None
    """The folder whose documents may run their `code` directives; "" for every folder."""
    seconds: float = DEFAULT_SECONDS
    """Of CPU time, so that a busy machine changes no verdict."""
    megabytes: int = DEFAULT_MEGABYTES
    folder: str = field(default_factory=os.getcwd)
    cache: str | None = None
    """The cache's folder, if it is used."""


@record
class Task:
    """One claim or check that a source holds."""

    source: Source
    index: int
    header: Header
    kind: Kind = "formula"
    maker: str = ""
    """The module that made it, which others may import; or the TeX root that it was read in."""
    ready: Result | None = None
    """The result, if there is nothing to run."""
    claim: bytes | None = None
    """The pickled claim, which any worker can run without loading the source."""
    parts: int = 1
    """Into how many jobs a large cross-check splits."""
    digest: str = ""
    """Of the source's file, which every worker must see alike."""
    alias: str | None = None
    """The id to report, if an earlier task has the header's."""
    awaits: Site | None = None
    """A call that this source never made. It is no fault if another source did."""
    reached: frozenset[Site] = frozenset()
    """On a module's first task: the calls during which a claim has been made."""


@record
class Job:
    action: Literal["load", "reload", "run", "part", "merge"]
    source: Source
    task: Task | None = None
    argument: Any = None
    """A part's number, or the parts to merge."""
    no_fix: str | None = None
    """On a second attempt: what ended the search for a fix, which is now left out."""


SEEKING_FIX = "seeking a fix"
"""A worker sends it ahead of its answer, once the verdict is reached."""


@record
class Failure:
    """A job that gave no answer. It is `refused` if the input is wrong and the audit must stop."""

    verdict: Literal["open", "error", "refused"]
    reason: str
    line: int = 0


class Executor(Protocol):
    def run(self, jobs: Sequence[Job]) -> Iterator[tuple[int, Any]]:
        """Each job's position with its answer or `Failure`, in any order."""
        ...

    def close(self) -> None: ...
