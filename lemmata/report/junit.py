"""JUnit XML: a suite for each file and a case for each result. What is unchecked is skipped."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from ..core import Result
from ..core.outcome import counts_as_checked, is_finding
from . import wording
from .record import Report
from .wording import one_line


def render(report: Report) -> str:
    root = Element("testsuites", _totals("lemmata", report.results))
    for file, group in groupby(report.results, lambda result: result.header.file):
        results, name = list(group), one_line(file) or "lemmata"
        suite = SubElement(root, "testsuite", _totals(name, results))
        for result in results:
            case = SubElement(suite, "testcase", classname=name, name=one_line(result.header.id))
            if file:
                case.attrib |= {"file": name, "line": str(result.header.line)}
            status = wording.status(result)
            if (outcome := _outcome(result)) == "skipped":
                reason = one_line(f"{status}: {result.reason}") if result.reason else status
                SubElement(case, outcome, message=reason)
            elif outcome:
                element = SubElement(case, outcome, message=status, type=result.verdict)
                element.text = wording.message(result)
    indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(root, encoding="unicode")}\n'


def _outcome(result: Result) -> str | None:
    if is_finding(result):
        return "error" if result.verdict == "error" else "failure"
    return None if counts_as_checked(result) and not result.details.get("known") else "skipped"


def _totals(name: str, results: Sequence[Result]) -> dict[str, str]:
    outcomes = Counter(map(_outcome, results))
    return {
        "name": name,
        "tests": str(len(results)),
        "failures": str(outcomes["failure"]),
        "errors": str(outcomes["error"]),
        "skipped": str(outcomes["skipped"]),
    }
