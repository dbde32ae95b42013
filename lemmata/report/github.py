"""Workflow commands that put each finding on its line in a pull request."""

from ..core import Result
from . import wording
from .record import Report

_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def annotations(report: Report) -> str:
    lines = [_command("error", result) for result in report.findings]
    return "".join(lines + [_command("warning", result) for result in report.warnings])


def _command(level: str, result: Result) -> str:
    header = result.header
    cell = "" if header.cell is None else f" (cell {header.cell}, line {header.line})"
    place = {"file": header.file, "line": str(wording.line_in_file(result))} if header.file else {}
    properties = place | {"title": f"lemmata: {wording.status(result)}{cell}"}
    listed = ",".join(
        f"{name}={wording.one_line(value).translate(_IN_PROPERTY)}"
        for name, value in properties.items()
    )
    return f"::{level} {listed}::{wording.message(result).translate(_IN_MESSAGE)}\n"
