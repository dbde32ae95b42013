"""A plain count of what each file asserts, whatever its type and wherever it lies.

The count knows nothing of the readers. `sources` matches it against what is read and run.
"""

from __future__ import annotations

import io
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO, Literal, NamedTuple

from ..core import UsageError

_CHUNK = 16_000_000
_MAKERS = r"(?:claim|erratum|derive|crosscheck|for_all|for_each|statistical)\b"
_PYTHON_CLAIM = re.compile(
    rf"from lemmata import (?:\*|[\w, ]*?\b{_MAKERS}|\([^)]*?\b{_MAKERS})|\blemmata\.{_MAKERS}"
    r"|import lemmata as"
)
_RUNNABLE = re.compile(r"\.(?:py(?:\..*|[wx])?|ipy|ipynb|sage)$", re.IGNORECASE)
_RUNNABLE_CELL = re.compile(r"(?ms)^(`{3,}|:{3,})\{(?:i?python|code-cell).*?^\1")
_OWN_OUTPUT = {
    "report.md": r"# Audit report\n\n\*\*[\w ,]+\*\*: [\d,]+ (?:of [\d,]+ )?checked",
    "report.json": r'\{\s*"schema": \d+,\s*"seed"',
    "report.html": r"(?is)<!doctype html>.*?<title>[^<]* lemmata</title>",
    "report.sarif": r'(?s)\{\s*"\$schema".*?"name": "lemmata"',
    "junit.xml": r'(?s)<\?xml.*?<testsuites name="lemmata"',
}
_PACKED = (b"PK\3\4", b"\x1f\x8b", b"BZh", b"\xfd7zXZ")


class Mention(NamedTuple):
    """A directive that asserts something, or the line where code takes up the Python API."""

    kind: Literal["directive", "docstring", "python", "packed"]
    line: int
    text: str
    """Its own words, with the id."""
    sequel: str = ""
    """What follows it, without white space."""


def is_report(file: Path) -> bool:
    """Whether an audit wrote the file. Its name alone does not tell."""
    if file.name not in _OWN_OUTPUT:
        return False
    with _opened(file) as stream:
        text = _decoded(stream.read(_CHUNK))
    is_added_to = file.suffix == ".md" and any(_directives(text, file.name))
    return re.match(_OWN_OUTPUT[file.name], text) is not None and not is_added_to


def mentions(file: Path) -> list[Mention]:
    with _opened(file) as stream:
        return list(_in_stream(stream, file.name))


def _opened(file: Path) -> IO[bytes]:
    try:
        return file.open("rb")
    except OSError as error:
        raise UsageError(f"cannot read {file}: {error.strerror}") from error


def _in_stream(stream: IO[bytes], name: str, depth: int = 3) -> Iterator[Mention]:
    data = stream.read(1024)
    if data.startswith(_PACKED) or data[257:262] == b"ustar":
        from .archives import contents

        for inner, content in contents(stream, name) if depth else ():
            found = _in_stream(io.BytesIO(content), inner, depth - 1)
            yield from (m._replace(kind="packed", line=1) for m in found if m.kind != "python")
        return
    if "\ufffd" in _decoded(data)[:-2] and b"\0" in data:
        return  # it is binary
    line = 0
    while data := data + stream.read(_CHUNK) + stream.readline(_CHUNK):
        text = _decoded(data)
        yield from (m._replace(line=m.line + line) for m in _in_text(text, name))
        line, data = line + text.count("\n"), b""


def _decoded(data: bytes) -> str:
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        text = data.decode("utf-16", errors="replace")
    else:
        text = data.decode("utf-8-sig", errors="replace")
    return text.replace("\0", "").replace("\r\n", "\n").replace("\r", "\n")


def _in_text(text: str, name: str) -> Iterator[Mention]:
    is_notebook = ".ipynb" in name.lower()
    code = text if _RUNNABLE.search(name) or re.match(r"#!.*python", text) else ""
    if is_notebook and ("audit" in text or "lemmata" in text):
        with suppress(ValueError, KeyError, TypeError, RecursionError):
            cells = [(c["cell_type"], "".join(c["source"])) for c in json.loads(text)["cells"]]
            text = "\n".join(source for _, source in cells)
            code = "\n".join(source for kind, source in cells if kind != "markdown")
    yield from _directives(text, name)
    if "lemmata" in text:
        spans = [(0, len(code))] if code else [m.span() for m in _RUNNABLE_CELL.finditer(text)]
        code = code or text
        for found in filter(None, (_PYTHON_CLAIM.search(code, *span) for span in spans)):
            ids = re.findall(rf"{_MAKERS}\(\s*(f?[\"'].*?[\"'])", code)
            line = 1 if is_notebook else code.count("\n", 0, found.start()) + 1
            yield from (Mention("python", line, id, "".join(code.split())) for id in ids or [""])


def _directives(text: str, name: str) -> Iterator[Mention]:
    from ..syntax.documents.directives import ASSERTING, docstring_lines, written_directives

    is_module = name.endswith(".py")
    docstrings: list[range] | None = None
    for written in written_directives(text):
        if written.name not in ASSERTING or written.is_quoted:
            continue
        own, _, rest = text[written.start : written.start + 400].partition("\n")
        words = " ".join(re.findall(r"[\w/.:]+(?:-\w+)*", own.partition("--")[0])[:3])
        mention = Mention("directive", written.line, words, "".join(rest.split())[:60])
        if not is_module or "#" in written.before:
            yield mention
            continue
        docstrings = docstring_lines(text) if docstrings is None else docstrings
        if any(written.line in lines for lines in docstrings):  # any other string is data
            yield mention._replace(kind="docstring")
