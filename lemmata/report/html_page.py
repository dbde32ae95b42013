"""report.html: one file, with its style and script inside, that asks the network for nothing."""

from __future__ import annotations

import base64
import hashlib
import re
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from importlib.resources import files
from itertools import groupby

from ..core import Result
from ..core.outcome import is_finding
from . import figures, highlights, wording
from .mathml import typeset
from .record import Report
from .wording import Fact, Literal, Math, one_line

# Results past this many, in a section, are parsed by the browser only when scrolled to.
EAGER_RESULTS = 600
_RESULTS_PER_PAGE = 100
_ONLY_WORDS = re.compile(r"\\text\{([^{}\\$]*)\}")
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_MEANINGS = {
    "proved": "An exact argument covers every point and every size",
    "tested": "No counterexample in the search reported",
    "refuted": "A counterexample meets the assumptions",
    "suspect": "An unmarked step that fails, and that one small edit repairs",
    "open": "Not decided",
    "given": "A definition or premise: used, not checked",
    "error": "The Python could not be loaded, or its process died",
}

Block = tuple[str, Sequence[Result]]


def render(report: Report) -> str:
    style, script = (
        files(__package__).joinpath(n).read_text("utf-8") for n in ("page.css", "page.js")
    )
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    mood = "bad" if report.findings else "good" if report.checked else "idle"
    conclusion = wording.conclusion(report)
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{_POLICY}; script-src 'sha256-{digest}'">
<link rel="icon" href="data:,">
<title>{conclusion} · lemmata</title>
<style>{style}</style>
</head>
<body>
<header>
<p class="brand">lemmata audit <span>seed {report.seed}</span></p>
<h1 class="{mood}">{conclusion}</h1>
<p class="counts">{wording.counts(report)}</p>
<div class="shares" aria-hidden="true">{"".join(_shares(report))}</div>
</header>
<nav aria-label="Filter by verdict">{"".join(_buttons(report))}
<input type="search" placeholder="Filter by id or file" aria-label="Filter by id or file">
</nav>
<main>
{"".join(_sections(report))}<p id="nothing" hidden>No result matches.</p>
</main>
<script>{script}</script>
</body>
</html>
"""


def _shares(report: Report) -> Iterator[str]:
    for verdict, count in report.summary.items():
        if count:
            yield f'<i class="{verdict}" style="flex-grow:{count}"></i>'


def _buttons(report: Report) -> Iterator[str]:
    yield f'<button value="" aria-pressed="true">all <b>{len(report.results):,}</b></button>'
    for verdict, count in report.summary.items():
        if count:
            yield (
                f'<button value="{verdict}" class="{verdict}" aria-pressed="false" '
                f'title="{_MEANINGS[verdict]}">{verdict} <b>{count:,}</b></button>'
            )


def _sections(report: Report) -> Iterator[str]:
    for title, results in (("Findings", report.findings), ("Warnings", report.warnings)):
        if results:
            blocks = [(_card(result), [result]) for result in results]
            yield _section(f"<h2>{title}</h2>", blocks, shown=0)
    for title, summaries in highlights.sections(report):
        cards = (
            f'<article class="summary"><h3><b>{_text(s.title)}</b></h3>{_facts(s.facts)}</article>'
            for s in summaries
        )
        yield f"<section><h2>{title}</h2>{''.join(cards)}</section>\n"
    shown = 0
    for file, group in groupby(report.chains, lambda chain: chain[1][0].header.file):
        chains: list[Block] = [(_chain(name, steps), steps) for name, steps in group]
        yield _section(f'<h2 class="file">{_text(file) or "Results"}</h2>', chains, shown)
        shown += sum(len(steps) for _, steps in chains)


def _section(heading: str, blocks: Iterable[Block], shown: int) -> str:
    parts = [heading]
    page: list[Block] = []
    waiting = 0
    for block in blocks:
        shown += len(block[1])
        if shown <= EAGER_RESULTS:
            parts.append(block[0])
            continue
        page.append(block)
        waiting += len(block[1])
        if waiting >= _RESULTS_PER_PAGE:
            parts.append(_deferred(page))
            page, waiting = [], 0
    if page:
        parts.append(_deferred(page))
    return f"<section>{''.join(parts)}</section>\n"


def _deferred(blocks: list[Block]) -> str:
    """A browser keeps the content of `noscript` as text, or shows it if scripts are off."""
    results = [result for _, steps in blocks for result in steps]
    verdicts = " ".join(sorted({result.verdict for result in results}))
    names = " ".join(dict.fromkeys(n for r in results for n in (r.header.id, r.header.file)))
    return (
        f'<div class="later" data-verdicts="{verdicts}" data-names="{_text(names)}" '
        f'style="min-height:{4 * len(results)}em">'
        f"<noscript>{''.join(markup for markup, _ in blocks)}</noscript></div>\n"
    )


def _opening(tag: str, result: Result) -> str:
    names = _text(f"{result.header.id} {result.header.file}")
    kind = f"result {result.verdict}{' finding' if is_finding(result) else ''}"
    return f'<{tag} class="{kind}" data-verdict="{result.verdict}" data-names="{names}">'


def _badge(result: Result) -> str:
    return f'<span class="badge">{result.verdict}</span>'


def _qualifier(result: Result) -> str:
    _, _, remark = wording.status(result).partition(", ")
    return f'<em class="remark">{remark}</em>' if remark else ""


def _card(result: Result) -> str:
    title = f"<b>{_text(result.header.id)}</b>{_qualifier(result)}"
    place = f'<span class="place">{_text(wording.location(result))}</span>'
    return (
        f"{_opening('article', result)}<h3>{_badge(result)}{title}{place}</h3>"
        f"{_statement(wording.statement(result))}{_facts(wording.facts(result))}</article>\n"
    )


def _chain(name: str, steps: Sequence[Result]) -> str:
    header = steps[0].header
    shared = header.source if all(s.header.source == header.source for s in steps) else None
    source = f'<span class="place">{_text(shared)}</span>' if shared else ""
    items = "".join(_step(step, hide_source=bool(shared)) for step in steps)
    return (
        f'<article class="chain"><h3><b>{_text(name)}</b>{source}</h3><ol>{items}</ol></article>\n'
    )


def _step(result: Result, hide_source: bool) -> str:
    header = result.header
    cell = "" if header.cell is None else f"cell {header.cell}, "
    place = f'<span class="place">{cell}line {header.line}</span>' if header.line else ""
    kind = "" if result.kind == "formula" else f'<span class="place">{result.kind}</span>'
    note = f'<p class="why">{_text(header.note)}</p>' if header.note else ""
    hidden = ("note", "source") if hide_source else ("note",)
    rest = [f for f in (*wording.context(result), *wording.extent(result)) if f.label not in hidden]
    gist = _text(result.method or "details")
    more = f"<details><summary>{gist}</summary>{_facts(rest)}</details>" if rest else ""
    drawn = "".join(map(figures.draw, result.figures))
    return (
        f'{_opening("li", result)}<div class="gutter">{_badge(result)}{kind}{place}</div>'
        f'<div class="body">{note}{_statement(wording.statement(result))}{_qualifier(result)}'
        f"{_facts(wording.evidence(result))}{more}"
        + (f'<div class="figures">{drawn}</div>' if drawn else "")
        + "</div></li>"
    )


def _statement(latex: str) -> str:
    if words := _ONLY_WORDS.fullmatch(latex):  # a sentence must be able to wrap
        return f'<p class="sentence">{_text(words[1])}</p>'
    return f'<div class="formula">{typeset(one_line(latex), True)}</div>' if latex else ""


def _facts(facts: Iterable[Fact]) -> str:
    rows = []
    for fact in facts:
        is_fix = fact.label == "fix"
        value = "".join(_piece(piece, is_fix) for piece in fact.pieces)
        opening = '<dd class="fix">' if is_fix else "<dd>"
        rows.append(f"<dt>{_text(fact.label)}</dt>{opening}{value}</dd>")
    return f"<dl>{''.join(rows)}</dl>" if rows else ""


def _piece(piece: str, display: bool) -> str:
    if isinstance(piece, Math):
        return typeset(one_line(piece), display)
    return f"<code>{_text(piece)}</code>" if isinstance(piece, Literal) else _text(piece)


def _text(text: str) -> str:
    return escape(one_line(text))
