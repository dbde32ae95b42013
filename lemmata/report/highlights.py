"""What a report opens with: the results that have a title, and the errata of each text."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from ..core import Highlight, Result
from ..core.records import record
from . import wording
from .record import Report
from .wording import Fact, Literal, Math


@record
class Summary:
    title: str
    facts: tuple[Fact, ...]


def sections(report: Report) -> list[tuple[str, list[Summary]]]:
    """The headings that have something under them."""
    both = ("Main results", _main_results(report)), ("Errata", _errata(report))
    return [(heading, summaries) for heading, summaries in both if summaries]


def _main_results(report: Report) -> list[Summary]:
    """One summary for each title. Claims that share a title are parts of one result."""
    titled: dict[str, dict[Highlight, list[Result]]] = defaultdict(lambda: defaultdict(list))
    for result in report.results:
        if highlight := result.header.highlight:
            titled[highlight.title][highlight].append(result)
    return [Summary(title, tuple(_facts(parts, report))) for title, parts in titled.items()]


def _errata(report: Report) -> list[Summary]:
    """One summary for each text, which is a `source` up to its first comma, or else the file."""
    by_text: dict[str, list[Fact]] = defaultdict(list)
    for result in report.results:
        header = result.header
        if header.refutes == "erratum" and result.verdict == "refuted":
            text, _, place = (header.source or "").partition(", ")
            where = f", {place}" if place else ""
            what = header.note or Math(result.statement)
            by_text[text or header.file].append(Fact("", (Literal(header.id), f"{where}: ", what)))
    return [Summary(text, tuple(facts)) for text, facts in by_text.items()]


def _facts(parts: dict[Highlight, list[Result]], report: Report) -> Iterator[Fact]:
    for highlight, steps in parts.items():
        yield Fact("", (Literal(highlight.id), ": ", Math(highlight.form or steps[-1].statement)))
    yield Fact("verdict", (_proof([step for steps in parts.values() for step in steps]),))
    prefixes = tuple(f"{highlight.id}/" for highlight in parts)
    checks = [r for r in report.results if r.kind == "code" and r.header.id.startswith(prefixes)]
    if checks:
        yield Fact("code", _listed([(r.header.id, _extent(r)) for r in checks]))
    corrected = [name for highlight in parts for name in highlight.corrects]
    statuses = {r.header.id: wording.status(r) for r in report.results if r.header.id in corrected}
    listed = _listed([(name, statuses.get(name, "not audited")) for name in corrected])
    yield Fact("corrects", listed or ("no erratum",))


def _proof(steps: Sequence[Result]) -> str:
    """It reads "proved" only if every step is."""
    statuses = Counter(wording.status(step) for step in steps if not step.trivial)
    rules = dict.fromkeys(rule for step in steps for rule in (step.method or "").split(", "))
    trusts = dict.fromkeys(name for step in steps for name in step.trusts)
    counted = "; ".join(f"{wording.plural(n, 'step')} {status}" for status, n in statuses.items())
    methods = f", by {', '.join(filter(None, rules))}" if any(rules) else ""
    return (counted or "trivial") + methods + (f"; trusts {', '.join(trusts)}" if trusts else "")


def _extent(check: Result) -> str:
    points = f" at {wording.plural(check.points, 'point')}" if check.points else ""
    return wording.status(check) + points


def _listed(items: Sequence[tuple[str, str]]) -> tuple[str, ...]:
    pieces = (piece for name, remark in items for piece in (", ", Literal(name), f" ({remark})"))
    return tuple(pieces)[1:]
