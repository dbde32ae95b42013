"""Claims in a folder's files that no audit reads or runs. They must not pass in silence."""

from __future__ import annotations

import re
from pathlib import Path

from ..core import UsageError

_SCANNED_BYTES = 16_000_000
_ASSERTS = r"[ \t]*audit[ \t]*:[ \t]*(?:claim|erratum|code)\b"
_DIRECTIVE = re.compile(rf"(?im)(?:^[^\w\n`'\"]*|<!--|(?<![\w`'\"])%){_ASSERTS}")
_PYTHON_COMMENT = re.compile(rf"(?im)^[ \t]*#[ \t%#]*(?:<!--)?{_ASSERTS}")
_MAKERS = r"(?:claim|erratum|derive|crosscheck|for_all|for_each|statistical)\b"
_PYTHON_CLAIM = re.compile(
    rf"from lemmata import (?:\*|[\w, ]*?\b{_MAKERS}|\([^)]*?\b{_MAKERS})|\blemmata\.{_MAKERS}"
)
_BY_PRODUCTS = ("~", ".bak", ".orig", ".rej", ".diff", ".patch", ".log", ".pyc")
_OWN_OUTPUT = {
    "report.md": r"# Audit report\n\n\*\*[\w ,]+\*\*: [\d,]+ checked",
    "report.json": r'\{\s*"schema": \d+,\s*"seed"',
    "report.html": r"(?is)<!doctype html>.*?<title>[^<]* lemmata</title>",
    "report.sarif": r'(?s)\{\s*"\$schema".*?"name": "lemmata"',
    "junit.xml": r'(?s)<\?xml.*?<testsuites name="lemmata"',
}


def is_report(file: Path) -> bool:
    """Whether an audit wrote the file. Its name alone does not tell."""
    if file.name not in _OWN_OUTPUT:
        return False
    text = _text(file)
    is_added_to = file.suffix == ".md" and re.search(r"(?im)^[ \t]*(<!--|%)\s*audit", text)
    return re.match(_OWN_OUTPUT[file.name], text) is not None and not is_added_to


def unread_directive(file: Path) -> int | None:
    """The line of the first directive that asserts something, in a file that is no document."""
    if file.name.endswith(_BY_PRODUCTS) or is_report(file):
        return None
    return _line_of(_PYTHON_COMMENT if file.suffix == ".py" else _DIRECTIVE, file, "audit")


def unrun_claim(file: Path) -> int | None:
    """The line where a script or notebook, which is never run, takes up the Python API."""
    return _line_of(_PYTHON_CLAIM, file, "lemmata")


def _line_of(pattern: re.Pattern[str], file: Path, word: str) -> int | None:
    text = _text(file)
    found = pattern.search(text) if word in text.lower() else None
    return text.count("\n", 0, found.start()) + 1 if found else None


def _text(file: Path) -> str:
    """Nothing, if it is binary."""
    try:
        with file.open("rb") as stream:
            if b"\0" in (start := stream.read(1024)):
                return ""
            data = start + stream.read(_SCANNED_BYTES)
    except OSError as error:
        raise UsageError(f"cannot read {file}: {error.strerror}") from error
    return data.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")
