"""Workflow commands that put each finding on its line in a pull request."""

from ..core import Result
from . import wording
from .record import Report

_SHOWN = 10
_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def annotations(report: Report) -> str:
    """GitHub shows ten of a kind for each step, so a notice says when there are more."""
    kinds = ("error", "finding", report.findings), ("warning", "warning", report.warnings)
    lines = [_command(level, result) for level, _, results in kinds for result in results]
    for _, noun, results in kinds:
        if len(results) > _SHOWN:
            counted = f"GitHub shows only {_SHOWN} of the {wording.plural(len(results), noun)}"
            lines.append(f"::notice title=lemmata::{counted}; the step summary has more.\n")
    return "".join(lines)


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
