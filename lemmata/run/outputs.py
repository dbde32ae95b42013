"""Where an audit may write. It never replaces a file of the user's."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable
from pathlib import Path

from ..core import UsageError
from .source import Source
from .strays import is_report


def require_inside(path: Path, root: str, option: str) -> None:
    """For a place that the user did not name: a downloaded folder's configuration may have."""
    if not path.resolve().is_relative_to(Path(root).resolve()):
        raise UsageError(f"{path} is outside the project; to write there, name it with {option}")


def require_replaceable(out: Path, names: Collection[str], sources: Iterable[Source]) -> None:
    """In a folder that holds only reports, even a damaged one may go, unless it is an input."""
    foreign = [out / n for n in names if os.path.isfile(out / n) and not is_report(out / n)]
    if not foreign:
        return
    inputs = {Path(source.name).resolve() for source in sources}
    is_shared = out.name != "audit_reports" and any(
        name not in names and not is_report(out / name) for name in os.listdir(out)
    )
    for file in foreign:
        if is_shared or file.resolve() in inputs:
            raise UsageError(f"the report would replace your file {file}; give another --out")
