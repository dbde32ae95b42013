"""Reading a document's files, within limits."""

from __future__ import annotations

import os
from pathlib import Path

from ...core import Place, UsageError

MAX_BYTES = 16_000_000
MAX_NOTEBOOK_BYTES = 200_000_000  # mostly outputs, which are not read


def read_text(path: Path, limit: int = MAX_BYTES) -> str:
    try:
        if path.stat().st_size > limit:
            raise UsageError(f"{path} is larger than the limit of {limit // 1_000_000} MB")
        text = path.read_text(encoding="utf-8-sig", errors="replace")
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from error
    if "\0" in text:
        raise UsageError(f"{path}: the file is not UTF-8 text; save it as UTF-8")
    return text


def find_input(name: str, root: Path, origin: Place) -> Path | None:
    """The file that a document brings in, if it exists. It must stay near the document."""
    for folder in (root.parent, Path(origin.file).parent, Path()):
        path = Path(os.path.normpath(folder / name))
        if os.path.isfile(path):
            homes = (Path.cwd(), root.parent)
            if any(path.resolve().is_relative_to(home.resolve()) for home in homes):
                return path
            raise UsageError(
                f"{origin}: {name} is outside both the working folder and the document's; "
                "run the audit from a folder that contains it"
            )
    return None
