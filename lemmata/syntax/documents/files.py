"""Reading a document's files, within limits."""

from __future__ import annotations

from pathlib import Path

from ...core import UsageError

MAX_BYTES = 16_000_000
MAX_NOTEBOOK_BYTES = 200_000_000  # mostly outputs, which are not read


def read_text(path: Path, limit: int = MAX_BYTES) -> str:
    try:
        if path.stat().st_size > limit:
            raise UsageError(f"{path} is larger than the limit of {limit // 1_000_000} MB")
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise UsageError(f"{path}:{line}: the file is not UTF-8; save it as UTF-8") from error
    if "\0" in text:
        raise UsageError(f"{path}: the file is not UTF-8 text; save it as UTF-8")
    return text
