"""`--watch`: an audit after every change to what it may read."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from ..core import UsageError
from ..run.sources import ARCHIVES
from ..run.strays import is_report
from ..syntax.documents.folders import SUFFIXES, files_under
from .output import describe, show

_WATCHED = (*SUFFIXES, *ARCHIVES, ".py", ".toml", ".sty", ".cls", ".def", ".tikz", ".inc")
_PAUSE_SECONDS = 0.2
_PAUSES_TO_A_SCAN = 10
"""A large folder is scanned less often, so that waiting takes a tenth of a core at most."""


def watch(audit: Callable[[], object], paths: Callable[[], Sequence[str]]) -> NoReturn:
    """`paths` is asked each time, since the configuration may be what changed."""
    while True:
        before = _state(paths)  # taken first, so that an edit during the audit counts
        try:
            audit()
        except UsageError as error:  # a half-written file is soon mended
            print(describe(error), file=sys.stderr)
        show("Watching for changes; Ctrl-C stops.\n")
        _wait_for_change(paths, before)
        show(f"\n{time.strftime('%H:%M:%S')} auditing again\n")


def _wait_for_change(paths: Callable[[], Sequence[str]], before: object) -> None:
    """And until the files are still again, since saving may take several writes."""
    last = None
    while True:
        start = time.monotonic()
        if before != (state := _state(paths)) == last:
            return
        last = state
        time.sleep(max(_PAUSE_SECONDS, _PAUSES_TO_A_SCAN * (time.monotonic() - start)))


def _state(paths: Callable[[], Sequence[str]]) -> dict[Path, tuple[int, int]]:
    """Of the working folder and those of the paths, which hold what a file inputs or imports."""
    named: list[Path] = []
    with suppress(UsageError):
        named = [Path(path).resolve() for path in paths()]
    folders = {Path.cwd(), *(path if path.is_dir() else path.parent for path in named)}
    state = {}
    for folder in folders:
        if folders.isdisjoint(folder.parents):
            named += (f for f in files_under(folder, strict=False) if f.suffix.lower() in _WATCHED)
    for file in named:
        with suppress(OSError, UsageError):  # an editor has removed it for a moment
            if file.is_file() and not is_report(file):
                status = file.stat()
                state[file] = status.st_mtime_ns, status.st_size
    return state
