"""Claims in a folder's files that no audit reads or runs. They must not pass in silence."""

from __future__ import annotations

import ast
import re
from pathlib import Path

from ..core import Place, UsageError

_SCANNED_BYTES = 16_000_000
_QUOTED = re.compile(r"""[`'"][\s%#<!-]*audit""", re.IGNORECASE)
_MAKERS = r"(?:claim|erratum|derive|crosscheck|for_all|for_each|statistical)\b"
_PYTHON_CLAIM = re.compile(
    rf"from lemmata import (?:\*|[\w, ]*?\b{_MAKERS}|\([^)]*?\b{_MAKERS})|\blemmata\.{_MAKERS}"
)
_ASSERTING_COMMENT = re.compile(r"(?m)^\s*\.\. audit: *(?:claim|erratum)\b")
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
    is_excused = file.name.endswith(_BY_PRODUCTS) or is_report(file)
    return None if is_excused else first_assertion(_text(file), file)


def first_assertion(text: str, file: Path) -> int | None:
    from ..syntax.documents.directives import unread_directives

    def is_quoted(number: int) -> bool:
        line = lines[number - 1]
        return bool(_QUOTED.search(line)) or (file.suffix == ".py" and line.lstrip()[:1] != "#")

    if "audit" not in text.lower():
        return None
    lines = text.split("\n")
    found = unread_directives(text, Place(str(file), 1), set(), is_quoted, "")
    return next((unread.place.line for unread in found if unread.is_finding), None)


def unrun_claim(file: Path) -> int | None:
    """The line where a script or notebook, which is never run, takes up the Python API."""
    text = _text(file)
    found = _PYTHON_CLAIM.search(text) if "lemmata" in text else None
    return text.count("\n", 0, found.start()) + 1 if found else None


def asserting_docstring(file: Path) -> int | None:
    """The line of the first docstring that asserts a formula."""
    if not _ASSERTING_COMMENT.search(text := _text(file)):
        return None
    try:
        tree = ast.parse(text)
    except SyntaxError:
        return 1
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and _ASSERTING_COMMENT.search(
            ast.get_docstring(node) or ""
        ):
            return node.lineno
    return None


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
