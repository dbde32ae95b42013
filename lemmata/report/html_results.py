"""The markup of single results: as a card, and as a step of its chain."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from html import escape
from urllib.parse import quote

from ..core import Place, Result
from ..core.outcome import is_finding
from . import figures, wording
from .mathml import typeset
from .outline import Chain
from .record import Report
from .wording import Fact, Literal, Math, one_line

_ONLY_WORDS = re.compile(r"\\text\{([^{}\\$]*)\}")
_RELATION = re.compile(r"\s(?:[=<>]|\\(?:[lg]eq?(?:slant)?|approx|equiv|propto|lesssim|gtrsim))\s")
_COPIED = ("add", "LaTeX", "assume", "reproduce")


class Writer:
    """Knows every result of a report, so that a premise can link to the result that states it."""

    def __init__(self, report: Report) -> None:
        self.results = report.results
        self._stated: dict[Place, list[Result]] = {}
        for result in report.results:
            header = result.header
            self._stated.setdefault(Place(header.file, header.line, header.cell), []).append(result)

    def card(self, result: Result, facts: Iterable[Fact]) -> str:
        within = f'<p class="place">{prose(" › ".join(result.header.section))}</p>'
        return (
            f'<article class="card {_classes(result)}"><h3>{_badge(result)}'
            f"{link(result, result.header.id)}{_qualifier(result)}"
            f'<span class="place">{text(wording.location(result))}</span></h3>'
            f"{within if result.header.section else ''}"
            f"{_statement(wording.statement(result))}{self.facts(facts)}</article>\n"
        )

    def summary(self, title: str, facts: Iterable[Fact]) -> str:
        return f'<article class="card"><h3><b>{text(title)}</b></h3>{self.facts(facts)}</article>\n'

    def chain(self, chain: Chain) -> str:
        header = chain.steps[0].header
        shared = all(step.header.source == header.source for step in chain.steps)
        place = header.source if shared and header.source else header.file
        rows = "".join(self._steps(chain, ("note", "source") if shared else ("note",)))
        return (
            f'<article class="chain"><h3><b>{text(chain.name)}</b>'
            f'<span class="place">{text(place)}</span></h3><ol>{rows}</ol></article>\n'
        )

    def _steps(self, chain: Chain, hidden: tuple[str, ...]) -> Iterator[str]:
        previous = ""
        for position, step in enumerate(chain.steps, chain.start):
            header, whole = step.header, wording.statement(step)
            cell = "" if header.cell is None else f"cell {header.cell}, "
            place = link(step, f"{cell}line {header.line}" if header.line else "link")
            kind = "" if step.kind == "formula" else f'<span class="place">{step.kind}</span>'
            note = f'<p class="why">{text(header.note)}</p>' if header.note else ""
            rest = [*wording.context(step), *wording.extent(step)]
            more = self.facts(fact for fact in rest if fact.label not in hidden)
            gist = text(step.method or "details")
            drawn = "".join(map(figures.draw, step.figures))
            yield (
                f'<li class="result {_classes(step)}" data-k="{position}">'
                f'<div class="gutter">{_badge(step)}{kind}{place}</div><div class="body">{note}'
                f"{_continuation(whole, previous) or _statement(whole)}{_qualifier(step)}"
                f"{self.facts(wording.evidence(step, offers_source=True))}"
                + (f"<details><summary>{gist}</summary>{more}</details>" if more else "")
                + (f'<div class="figures">{drawn}</div>' if drawn else "")
                + "</div></li>"
            )
            previous = whole

    def facts(self, facts: Iterable[Fact]) -> str:
        rows = []
        for fact in facts:
            is_display = fact.label in ("fix", "holds if")
            value = "".join(_piece(piece, is_display) for piece in fact.pieces)
            if fact.premise and (stated := self._stated.get(fact.premise.place)):
                same = [r for r in stated if r.statement == fact.premise.statement]
                value += f" {link((same or stated)[0], 'go there')}"
            if fact.label in _COPIED:
                value += '<button class="copy">Copy</button>'
            opening = '<dd class="fix">' if fact.label == "fix" else "<dd>"
            rows.append(f"<dt>{text(fact.label)}</dt>{opening}{value}</dd>")
        return f"<dl>{''.join(rows)}</dl>" if rows else ""


def link(result: Result, label: str) -> str:
    return f'<a href="#result={quote(one_line(result.header.id), safe="/")}">{text(label)}</a>'


def text(words: str) -> str:
    return escape(one_line(words))


def prose(words: str) -> str:
    """Words with mathematics between dollar signs, as in a title."""
    pieces = enumerate(re.split(r"(?<!\\)\$", words))
    return "".join(typeset(one_line(piece)) if k % 2 else text(piece) for k, piece in pieces)


def _classes(result: Result) -> str:
    return f"{result.verdict}{' finding' if is_finding(result) else ''}"


def _badge(result: Result) -> str:
    return f'<span class="badge">{result.verdict}</span>'


def _qualifier(result: Result) -> str:
    _, _, remark = wording.status(result).partition(", ")
    return f'<em class="remark">{remark}</em>' if remark else ""


def _continuation(latex: Math, previous: str) -> str | None:
    """Only the sign and the right side, if the step goes on from the one before it."""
    for sign in _RELATION.finditer(latex):
        left, cut = latex[: sign.start()], sign.start() + 1
        ends = (found.end() for found in _RELATION.finditer(previous))
        if len(previous) - len(left) in ends and previous.endswith(left):
            if latex.changed and latex.changed[0] < cut:
                return None
            rest = latex.shifted(latex[cut:], -cut)
            return f'<div class="formula continued">{_piece(rest, True)}</div>'
    return None


def _statement(latex: Math) -> str:
    if words := _ONLY_WORDS.fullmatch(latex):  # a sentence must be able to wrap
        return f'<p class="sentence">{text(words[1])}</p>'
    return f'<div class="formula">{_piece(latex, True)}</div>' if latex else ""


def _piece(piece: str, display: bool) -> str:
    if isinstance(piece, Math):
        line = piece.on_one_line()
        return typeset(str(line), display, line.changed)
    return f"<code>{text(piece)}</code>" if isinstance(piece, Literal) else text(piece)
