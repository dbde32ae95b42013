"""One thing to audit. `sources.py` finds them."""

from __future__ import annotations

import os
from dataclasses import field
from pathlib import Path
from typing import Literal

from ..core import Result
from ..core.records import record


@record
class Source:
    kind: Literal["python", "document", "formula", "docstrings", "unread"]
    name: str
    """A path relative to the working folder, a formula's LaTeX, or a module's name."""
    family: str = ""
    """Sources that import each other share a family, and one worker loads them if it can."""
    assume: tuple[str, ...] = ()
    """A formula's assumptions."""
    unpacked_in: str | None = None
    """For a file of an archive: the folder that stands in for the working folder."""
    result: Result | None = field(default=None, hash=False)
    """Why it is unread."""


def relative(path: str | Path, start: str = ".") -> str:
    try:
        path = os.path.relpath(path, start)
    except ValueError:  # on Windows, no path leads to another drive
        path = os.path.abspath(path)
    return path.replace(os.sep, "/")
