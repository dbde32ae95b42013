"""The sentences that all formats share, so that they say the same thing."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

from ..core import Premise, Result, Span
from ..core.outcome import HOLDS, loses_accuracy
from ..core.records import record
from .record import Report

# Control characters, lone surrogates, non-characters, and the marks that reorder a line.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_LINE_BREAK = re.compile(r"[ \t]*[\r\n\t][ \t\r\n]*")
_SIDES = {"code": ("formula", "code"), "formula": ("left", "right")}
_EXPECTED_REFUTATIONS = {
    "erratum": ("a known erratum", "marked as an erratum"),
    "control": ("a control that is false on purpose", "marked as a control that must fail"),
    "hypothesis": ("so this hypothesis is needed", "marked as lacking a hypothesis"),
    None: ("as expected", "expected to be refuted"),
}
_REPLAYED = "replayed with mpmath"
_PRESENTED_ELSEWHERE = frozenset(
    {
        "lint",
        "paste",
        "skipped",
        "known",
        "regression",
        "assume",
        "unread",
        "fingerprint",
        "property",
        "listed",
        "settings",
        _REPLAYED,
    }
)


class Math(str):
    """A piece of a sentence that is LaTeX."""

    changed: Span | None
    """The characters that a fix changes, or puts in."""

    def __new__(cls, latex: str, changed: Span | None = None) -> Math:
        made = super().__new__(cls, latex)
        is_inside = changed and 0 <= changed[0] < changed[1] <= len(latex)
        made.changed = changed if is_inside else None
        return made

    def shifted(self, latex: str, offset: int) -> Math:
        """Other text, in which the changed characters have moved by this much."""
        return Math(latex, self.changed and (self.changed[0] + offset, self.changed[1] + offset))

    def on_one_line(self) -> Math:
        start, end = (len(one_line(self[:k])) for k in self.changed or (0, 0))
        return Math(one_line(self), (start, end))


class Literal(str):
    """A piece of a sentence that is to be copied as it stands."""


@record
class Fact:
    """One labelled line about a result. Each format typesets the pieces in its own way."""

    label: str
    pieces: tuple[str, ...]
    premise: Premise | None = None

    @property
    def lead(self) -> str:
        """A line without a label continues the one before."""
        return one_line(f"{self.label}:") if self.label else "|"

    @property
    def text(self) -> str:
        return one_line("".join(self.pieces))


def one_line(text: str) -> str:
    """Users' text on one line, with whatever a terminal or a parser would act on spelled out."""
    if text.isprintable():
        return text
    return _UNPRINTABLE.sub(lambda m: ascii(m[0])[1:-1], _LINE_BREAK.sub(" ", text))


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def location(result: Result) -> str:
    header = result.header
    cell = "" if header.cell is None else f":cell {header.cell}"
    line = f":{header.line}" if header.line else ""
    return f"{header.file}{cell}{line}" if header.file else ""


def line_in_file(result: Result) -> int:
    """A notebook's lines count within a cell, so a tool that sees its JSON gets the first line."""
    return max(result.header.line, 1) if result.header.cell is None else 1


def status(result: Result) -> str:
    """The verdict, with whatever makes it a finding or keeps it from being one."""
    expected, verdict = result.header.expected, result.verdict
    if result.details.get("known"):
        return f"{verdict}, as in the baseline"
    if "regression" in result.details:
        return f"{verdict}, worse than the baseline"
    if expected == "refuted":
        refuted, unrefuted = _EXPECTED_REFUTATIONS[result.header.refutes]
        return f"refuted, {refuted}" if verdict == "refuted" else f"{verdict}, but {unrefuted}"
    if verdict in HOLDS and result.domain_gap:
        return f"{verdict}, but only where both sides are defined"
    if loses_accuracy(result):
        return f"{verdict}, but it loses accuracy"
    if verdict in ("open", "given") and expected == "holds":
        return f"{verdict}, but asserted"
    return f"{verdict}, trivially" if result.trivial else verdict


def statement(result: Result) -> Math:
    """A derived value stands under its name, and once if it is just what the source prints."""
    name = result.header.name
    text = Math(result.statement, result.fixes[0].span if result.fixes else None)
    if not (name and text) or text.startswith(f"{name} = "):
        return text
    half = text[: (len(text) - len(" = ")) // 2]
    return text.shifted(f"{name} = {half if text == f'{half} = {half}' else text}", len(name) + 3)


def conclusion(report: Report) -> str:
    if report.findings:
        return plural(len(report.findings), "finding")
    return "No findings" if report.checked else "Nothing was checked"


def headline(report: Report) -> str:
    """The conclusion with the coverage, since "No findings" alone says little."""
    steps = plural(len(report.results), "step")
    if not report.checked:
        return conclusion(report)
    covered = f"{report.checked:,} of {steps}" if report.checked < len(report.results) else steps
    return f"{conclusion(report)} in the {covered} checked"


def mood(report: Report) -> str:
    """Good only if nothing fails, and more was checked than was not."""
    if report.findings:
        return "bad"
    return "good" if 2 * report.checked > len(report.results) else "idle"


def counts(report: Report) -> str:
    """What was checked and what was not, even when that is none: silence is not a pass."""
    summary = report.summary
    trivial = sum(r.trivial and r.verdict in HOLDS for r in report.results)
    skipped = sum("skipped" in r.details and r.verdict == "open" for r in report.results)
    known = sum(r.verdict == r.header.expected == "refuted" for r in report.results)
    decided = {
        "proved": summary["proved"]
        - sum(r.trivial and r.verdict == "proved" for r in report.results),
        "tested": summary["tested"]
        - sum(r.trivial and r.verdict == "tested" for r in report.results),
        "refuted": summary["refuted"] - known,
        "refuted as expected": known,
        "suspect": summary["suspect"],
    }
    verdicts = ", ".join(f"{count:,} {name}" for name, count in decided.items() if count)
    total = f" of {len(report.results):,}" if report.checked < len(report.results) else ""
    parts = [f"{report.checked:,}{total} checked" + (f" ({verdicts})" if verdicts else "")]
    if trivial:
        parts.append(f"{trivial:,} trivial")
    parts.append(f"{summary['given']:,} given")
    parts.append(f"{summary['open']:,} open" + (f" ({skipped:,} skipped)" if skipped else ""))
    if summary["error"]:
        parts.append(plural(summary["error"], "error"))
    if tolerated := sum(bool(r.details.get("known")) for r in report.results):
        parts.append(plural(tolerated, "known finding"))
    if report.warnings:
        parts.append(plural(len(report.warnings), "warning"))
    return ", ".join(parts)


def evidence(result: Result, offers_source: bool = False) -> Iterator[Fact]:
    """What a reader needs first: why it fails or is undecided, and what to do about it.

    A format that typesets a fix `offers_source` to copy as well.
    """
    if "regression" in result.details:
        yield Fact("baseline", (result.details["regression"],))
    for remark in result.details.get("lint", ()):
        if remark != result.reason:
            yield Fact("lint", (remark,))
    if result.reason:
        first, *rest = result.reason.split("\n")
        yield Fact("reason", (first,))
        yield from (Fact("", (Literal(line),)) for line in rest)  # a caret keeps its column
    if example := result.counterexample:
        if example.at:
            yield Fact("at", _point(example.at))
        left, right = _SIDES.get(result.kind, _SIDES["formula"])
        yield Fact(left, (Literal(example.lhs),))
        yield Fact(right, (Literal(example.rhs),))
    if gap := result.domain_gap:
        side = "left" if gap.undefined == "lhs" else "right"
        remedy = ("; assume ", Math(gap.assume)) if gap.assume else ()
        yield Fact("gap", (f"the {side} side is undefined at ", *_point(gap.at), *remedy))
    for fix in result.fixes:
        repaired = _listed([Math(a) for a in fix.assume]) or (Math(fix.statement, fix.new_span),)
        edit = "assume " if fix.kind == "assumption" else f"{fix.edit}: "
        pieces = enumerate(re.split(r"(?<!\\)\$", edit))
        words = (Math(piece) if k % 2 else piece for k, piece in pieces)
        yield Fact("fix", (*words, *repaired, f" ({fix.verdict})"))
        if not fix.assume and (offers_source or fix.typed not in (None, fix.statement)):
            yield Fact("LaTeX", (Literal(fix.typed or fix.statement),))
    if result.residue:
        yield Fact("holds if", (Math(result.residue),))
    for premise in result.rests_on:
        yield Fact("rests on", (Math(premise.statement), f" ({premise.place})"), premise)
    for comment in result.details.get("paste", ()):
        yield Fact("add", (Literal(comment),))
    for condition in () if "paste" in result.details else result.details.get("assume", ()):
        yield Fact("assume", (Literal(condition),))


def context(result: Result) -> Iterator[Fact]:
    """The claim as it was understood, and where it comes from."""
    if result.understood and _bare(result.understood) != _bare(result.statement):
        yield Fact("read as", (Math(result.understood),))
    if result.assumptions:
        yield Fact("assuming", _listed([Math(a) for a in result.assumptions]))
    if result.header.source:
        yield Fact("source", (result.header.source,))
    if result.header.note:
        yield Fact("note", (result.header.note,))


def extent(result: Result) -> Iterator[Fact]:
    """How the verdict was reached, and what it leans on."""
    if result.method or result.points:
        points = plural(result.points, "point") if result.points else None
        replay = _REPLAYED if result.details.get(_REPLAYED) else None
        yield Fact("method", (", ".join(filter(None, (result.method, points, replay))),))
    if result.trusts:
        yield Fact("trusts", (", ".join(result.trusts),))
    for name, value in result.details.items():
        if name not in _PRESENTED_ELSEWHERE:
            yield Fact(name.replace("_", " "), (Literal(_in_words(value)),))


def facts(result: Result) -> list[Fact]:
    return [*evidence(result), *context(result), *extent(result)]


def message(result: Result) -> str:
    """A result in plain lines, for the formats that have one field for it."""
    lines = [f"{one_line(result.header.id)}: {status(result)}", one_line(statement(result))]
    lines += [f"{fact.lead} {fact.text}" for fact in (*evidence(result), *context(result))]
    return "\n".join(filter(None, lines))


def _bare(latex: str) -> str:
    """Without what only sets the type."""
    return re.sub(r"\\left|\\right| ", "", re.sub(r"(?<=[_^])\{(\w)\}", r"\1", latex))


def _in_words(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, Mapping):
        return "; ".join(f"{name} = {_in_words(part)}" for name, part in value.items())
    if isinstance(value, list | tuple):
        return ", ".join(map(_in_words, value))
    return str(value)


def _point(at: Mapping[str, str]) -> tuple[str, ...]:
    pieces: list[str] = []
    for name, value in at.items():
        # A parameter of a Python function is a word; anything else is a symbol in LaTeX.
        symbol = Literal(name) if re.fullmatch(r"[A-Za-z ]{2}[\w ]*", name) else Math(name)
        pieces += (", ", symbol, " = ", Literal(value))
    return tuple(pieces[1:])


def _listed(items: list[Math]) -> tuple[str, ...]:
    return tuple(piece for item in items for piece in (", ", item))[1:]
