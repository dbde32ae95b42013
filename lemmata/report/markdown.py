"""report.md, in the dialect that GitHub renders."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from ..core import Result
from ..core.outcome import is_finding
from . import highlights, wording
from .record import Report
from .wording import Fact, Literal, Math, one_line

# GitHub drops a step summary of more than 1 MiB.
SUMMARY_BYTES = 1_000_000
# `:`, `.` and `@` are escaped only where they would make a link, an emoji or a mention.
_MARKUP = re.compile(r"[\\`*_\[\]<>&|$~#!@]|:(?=//|\w+:)|(?<=www)\.")
_FIXED_SPACE = "\u00a0"
_OPERATOR_NAME = re.compile(r"\\operatorname\*?\s*\{([^{}]*)\}")


def render(report: Report) -> str:
    return "".join(_blocks(report))


def render_summary(report: Report) -> str:
    """As much of the report as fits in a GitHub step summary; the findings come first."""
    kept, size = [], 0
    for block in _blocks(report):
        size += len(block.encode())
        if size > SUMMARY_BYTES:
            kept.append("The rest is in report.md.\n")
            break
        kept.append(block)
    return "".join(kept)


def _blocks(report: Report) -> Iterator[str]:
    yield "# Audit report\n\n"
    yield f"**{wording.conclusion(report)}**: {wording.counts(report)}. Seed {report.seed}.\n\n"
    for title, results in (("Findings", report.findings), ("Warnings", report.warnings)):
        if results:
            yield f"## {title}\n\n"
            yield from map(_in_full, results)
    for title, summaries in highlights.sections(report):
        yield f"## {title}\n\n"
        yield from map(_summary, summaries)
    for file, results_of_file in groupby(report.results, lambda result: result.header.file):
        yield f"## {_code(file) if file else 'Results'}\n\n"
        yield from map(_in_brief, results_of_file)
        yield "\n"


def _summary(summary: highlights.Summary) -> str:
    lines = (
        f"- {f'{fact.label}: ' if fact.label else ''}{''.join(map(_piece, fact.pieces))}\n"
        for fact in summary.facts
    )
    return f"### {_text(summary.title)}\n{''.join(lines)}\n"


def _in_full(result: Result) -> str:
    parts = [f"### {_code(result.header.id)}: {wording.status(result)}"]
    if place := wording.location(result):
        parts.append(_code(place))
    if result.statement:
        parts.append(f"```math\n{_latex(wording.statement(result))}\n```")
    parts.append("\n".join(_items(wording.facts(result))))
    return "\n\n".join(filter(None, parts)) + "\n\n"


def _in_brief(result: Result) -> str:
    header = result.header
    cell = "" if header.cell is None else f"cell {header.cell}, "
    line = f"- **{wording.status(result)}** {_code(header.id)}"
    line += f" ({cell}line {header.line})" if header.line else ""
    line += f": {_math(wording.statement(result))}" if result.statement else ""
    facts = [] if is_finding(result) else wording.facts(result)
    return "\n".join([line, *(f"  {item}" for item in _items(facts))]) + "\n"


def _items(facts: Iterable[Fact]) -> list[str]:
    return [
        f"- {_text(fact.label)}: {''.join(map(_piece, fact.pieces))}"
        if fact.label
        else f"  <br>{_code(fact.text.replace(' ', _FIXED_SPACE))}"
        for fact in facts
    ]


def _piece(piece: str) -> str:
    if isinstance(piece, Math):
        return _math(piece)
    return _code(piece) if isinstance(piece, Literal) else _text(piece)


def _text(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", one_line(text))


def _code(text: str) -> str:
    text = one_line(text) or " "
    if "`" not in text:
        return f"`{text}`"
    fence = "`" * (max(map(len, re.findall("`+", text))) + 1)
    return f"{fence} {text} {fence}"


def _math(latex: str) -> str:
    return f"$`{_latex(latex)}`$" if latex.strip() else ""


def _latex(latex: str) -> str:
    # GitHub refuses \operatorname, and a backtick would end the formula.
    return _OPERATOR_NAME.sub(r"\\mathop{\\mathrm{\1}}", one_line(latex)).replace("`", "'").strip()
