"""report.html: one file, with its style and script inside, that asks the network for nothing."""

from __future__ import annotations

import base64
import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from importlib.resources import files
from itertools import groupby

from ..core import Result
from ..core.outcome import is_finding
from . import highlights, wording
from .html_results import Writer, prose
from .outline import Chain, Part, outline, worth_a_look
from .record import VERDICTS, Report
from .wording import Fact, one_line

# Results past this many are parsed by the browser only when scrolled to.
EAGER_RESULTS = 300
_RESULTS_PER_PAGE = 50
_MOST_CARDS = 100
_OPEN_STEPS_SHOWN = 10
_MOST_OUTLINE_ROWS = 60
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_MEANINGS = {
    "proved": "An exact argument covers every point and every size, given what the step rests on.",
    "tested": "A search found no counterexample. It may still be false.",
    "refuted": "A counterexample meets the assumptions.",
    "suspect": "An unmarked step that is very likely a slip. Its evidence stands beside it.",
    "open": "Not checked: nothing is known. The reason says what would help.",
    "given": "Not checked: it was taken for a definition or a premise.",
    "error": "The Python could not be loaded, or its process died.",
}


def render(report: Report) -> str:
    style, script = (
        files(__package__).joinpath(n).read_text("utf-8") for n in ("page.css", "page.js")
    )
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    parts, writer, headline = outline(report), Writer(report), wording.headline(report)
    subject = parts[0].title if len(parts) == 1 else wording.plural(len(parts), "source")
    meanings = (
        f'<dt><span class="badge {v}">{v}</span></dt><dd>{_MEANINGS[v]}</dd>'
        for v in VERDICTS
        if report.summary[v]
    )
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{_POLICY}; script-src 'sha256-{digest}'">
<link rel="icon" href="data:,">
<title>{headline} · lemmata</title>
<style>{style}</style>
</head>
<body>
<header>
<p class="brand">lemmata audit <span>seed {report.seed}</span></p>
<p class="subject">{prose(subject)}</p>
<h1 class="{wording.mood(report)}">{headline}</h1>
<p class="counts">{wording.counts(report)}</p>
{_shares(report.results)}
<dl id="meanings">{"".join(meanings)}</dl>
</header>
<nav aria-label="Filters">{"".join(_buttons(report))}
<input type="search" placeholder="Search the results" aria-label="Search the results">
</nav>
<main>
<div id="overview">{"".join(_overview(report, parts, writer))}</div>
<p id="matches" role="status" hidden></p>
<div id="results">{"".join(_part(part, 0, writer) for part in parts)}</div>
</main>
<script type="application/json" id="index">{_index(report)}</script>
<script>{script}</script>
</body>
</html>
"""


def _shares(results: Sequence[Result]) -> str:
    counts = Counter(result.verdict for result in results)
    bars = (f'<i class="{v}" style="flex-grow:{counts[v]}"></i>' for v in VERDICTS if counts[v])
    return f'<span class="shares" aria-hidden="true">{"".join(bars)}</span>'


def _buttons(report: Report) -> Iterator[str]:
    yield f'<button value="" aria-pressed="true">all <b>{len(report.results):,}</b></button>'
    for verdict, count in report.summary.items():
        if count:
            yield (
                f'<button value="{verdict}" class="{verdict}" aria-pressed="false">'
                f"{verdict} <b>{count:,}</b></button>"
            )


def _index(report: Report) -> str:
    """Each result's id, verdict and words, so that a search covers those not yet on the page."""

    def words(result: Result) -> str:
        header = result.header
        own = (wording.location(result), header.document or "", *header.section)
        said = (wording.status(result), wording.statement(result), result.kind)
        facts = (f"{fact.label} {fact.text}" for fact in wording.facts(result))
        return one_line(" ".join((header.id, *own, *said, *facts))).lower()

    rows = [(one_line(r.header.id), r.verdict, words(r)) for r in report.results]
    return json.dumps(rows, ensure_ascii=False, separators=(",", ":")).replace("<", r"\u003c")


def _overview(report: Report, parts: list[Part], writer: Writer) -> Iterator[str]:
    for title, results in (("Findings", report.findings), ("Warnings", report.warnings)):
        cards = [
            writer.card(r, [*wording.evidence(r, offers_source=True), *wording.context(r)])
            for r in results[:_MOST_CARDS]
        ]
        if more := len(results) - len(cards):
            cards.append(f"<p>The other {more:,} stand in their places below.</p>")
        yield _section(title, cards)
    for title, summaries in highlights.sections(report):
        yield _section(title, [writer.summary(s.title, s.facts) for s in summaries])
    is_short = sum(1 + len(part.parts) for part in parts) <= _MOST_OUTLINE_ROWS
    rows = [_outline_row(part, 0, is_short) for part in parts]
    yield _section("What was checked", [f'<div id="outline">{"".join(rows)}</div>'])
    cards = []
    for position, reasons in worth_a_look(report)[:_OPEN_STEPS_SHOWN]:
        step = report.results[position]
        cards.append(
            writer.card(step, [Fact("why", ("; ".join(reasons),)), *wording.evidence(step)])
        )
    yield _section("Open steps to read first", cards)


def _section(title: str, items: list[str]) -> str:
    return f"<section><h2>{title}</h2>{''.join(items)}</section>\n" if items else ""


def _coverage(part: Part) -> str:
    findings = sum(map(is_finding, part.results))
    flagged = f'<b class="bad">{wording.plural(findings, "finding")}</b> ' if findings else ""
    counted = f"{flagged}{part.checked:,} of {len(part.results):,} checked"
    return f'<span class="coverage">{counted}{_shares(part.results)}</span>'


def _outline_row(part: Part, depth: int, is_open: bool) -> str:
    row = f'<a href="#part={part.start}-{depth}">{prose(part.title)}</a>{_coverage(part)}'
    if not part.parts:
        return f'<div class="row">{row}</div>'
    inside = "".join(_outline_row(inner, depth + 1, bool(depth)) for inner in part.parts)
    summary = f'<summary class="row">{row}</summary>'
    return f"<details{' open' if is_open else ''}>{summary}{inside}</details>"


def _part(part: Part, depth: int, writer: Writer) -> str:
    body = []
    for is_part, items in groupby(part.content, lambda item: isinstance(item, Part)):
        if is_part:
            body += [_part(item, depth + 1, writer) for item in items if isinstance(item, Part)]
        else:
            body += _pages((item for item in items if isinstance(item, Chain)), writer)
    level = min(depth + 2, 6)
    return (
        f'<section id="part={part.start}-{depth}" {_range(part.start, len(part.results))}>'
        f'<h{level} class="heading"><span>{prose(part.title)}</span>{_coverage(part)}</h{level}>'
        f"{''.join(body)}</section>\n"
    )


def _pages(chains: Iterable[Chain], writer: Writer) -> Iterator[str]:
    """A browser keeps the content of `noscript` as text, or shows it if scripts are off."""
    for _, group in groupby(chains, lambda chain: chain.start // _RESULTS_PER_PAGE):
        page = list(group)
        markup, count = "".join(map(writer.chain, page)), sum(len(chain.steps) for chain in page)
        if page[0].start < EAGER_RESULTS:
            yield markup
        else:
            place = f'{_range(page[0].start, count)} style="min-height:{5 * count}em"'
            yield f'<div class="later" {place}><noscript>{markup}</noscript></div>\n'


def _range(start: int, count: int) -> str:
    return f'data-from="{start}" data-to="{start + count}"'
