"""The table of report files, and their writing. A new format is one module and one row."""

from __future__ import annotations

import os
from collections.abc import Collection
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from ..core import UsageError
from ..core.records import record

if TYPE_CHECKING:
    from .record import Report


@record
class Format:
    file_name: str
    module: str
    """Where its `render(report) -> str` is. It is imported only when the format is written."""
    description: str
    always: bool = False

    def render(self, report: Report) -> str:
        text: str = import_module(f".{self.module}", __package__).render(report)
        return text


FORMATS = {
    "json": Format("report.json", "json_format", "JSON", always=True),
    "markdown": Format("report.md", "markdown", "Markdown", always=True),
    "html": Format("report.html", "html_page", "HTML", always=True),
    "junit": Format("junit.xml", "junit", "JUnit XML"),
    "sarif": Format("report.sarif", "sarif", "SARIF 2.1.0"),
}


def file_names(extra: Collection[str]) -> list[str]:
    """Those of the standard files and of the formats that `extra` names."""
    if unknown := [name for name in extra if name not in FORMATS]:
        raise UsageError(f"there is no format {unknown[0]!r}; there are {', '.join(FORMATS)}")
    return [entry.file_name for name, entry in FORMATS.items() if entry.always or name in extra]


def write_reports(report: Report, folder: Path, extra: Collection[str] = ()) -> list[Path]:
    """Write the standard files and those that `extra` names, each whole or not at all."""
    wanted = file_names(extra)
    texts = {
        folder / entry.file_name: entry.render(report)
        for entry in FORMATS.values()
        if entry.file_name in wanted
    }
    _replace_all(texts)
    return list(texts)


def write_atomically(path: Path, text: str) -> None:
    _replace_all({path: text})


def _replace_all(texts: dict[Path, str]) -> None:
    """Every draft is written before any is renamed, so a full disk leaves the old reports."""
    drafts: dict[Path, Path] = {}
    try:
        for path, text in texts.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            drafts[path] = path.with_name(f".{path.name}.{os.getpid()}")
            drafts[path].unlink(missing_ok=True)  # a link of that name must not be written through
            drafts[path].write_text(text, encoding="utf-8", newline="\n")
        for path, draft in drafts.items():
            draft.replace(path)
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from error
    finally:
        for draft in drafts.values():
            with suppress(OSError):
                draft.unlink()
