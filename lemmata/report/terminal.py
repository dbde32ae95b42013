"""The terminal: a progress bar, then findings as a compiler prints them, then the counts."""

from __future__ import annotations

import math
import os
import shutil
from collections.abc import Callable, Iterable
from time import monotonic
from typing import TextIO

from ..core import Result
from ..core.outcome import is_finding, loses_accuracy
from . import wording
from .record import Report
from .wording import Fact, Math, one_line

_BOLD, _DIM, _RED, _GREEN, _YELLOW = "1", "2", "1;31", "1;32", "1;33"
_MOODS = {"bad": _RED, "good": _GREEN, "idle": _YELLOW}
_UNDERLINED = "1;4"
_HINTS_SHOWN = 5
_BAR_WIDTH = 20
_REDRAW_SECONDS = 0.1
_GUESS_SECONDS = 3


def wants_colour(stream: TextIO) -> bool:
    return stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def render(report: Report, colour: bool = False) -> str:
    blocks = [render_result(result, colour, brief=True) for result in report.findings]
    blocks += [_warning(result, colour) for result in report.warnings]
    if hints := _hints(report, colour):
        blocks.append(hints)
    conclusion = _paint(wording.conclusion(report), _MOODS[wording.mood(report)], colour)
    return "\n".join([*blocks, f"{conclusion}: {wording.counts(report)}\n"])


def render_result(result: Result, colour: bool = False, brief: bool = False) -> str:
    """One result in full, as `lemmata check` prints it. `brief` leaves out the method."""
    style = _RED if is_finding(result) else _YELLOW if result.verdict == "open" else _GREEN
    facts = wording.facts(result)
    if brief:
        facts = [*wording.evidence(result), *wording.context(result)]
        facts += [fact for fact in wording.extent(result) if fact.label == "reproduce"]
    return _block(result, _paint(wording.status(result), style, colour), facts, colour)


def _warning(result: Result, colour: bool) -> str:
    facts = [Fact("lint", (remark,)) for remark in result.details.get("lint", ())]
    if loses_accuracy(result):
        facts = [*wording.evidence(result)]
        facts += [fact for fact in wording.extent(result) if fact.label == "reproduce"]
    return _block(result, _paint("warning", _YELLOW, colour), facts, colour)


def _block(result: Result, status: str, facts: list[Fact], colour: bool) -> str:
    place = one_line(wording.location(result))
    heading = f"{_paint(place, _BOLD, colour)}: {status}" if place else status
    lines = [f"{heading} [{one_line(result.header.id)}]" if place else heading]
    if result.statement:
        # The bar keeps a statement that starts with `::` from being a command to a CI runner.
        lines += _marked("  | ", [wording.statement(result)], colour)
    return "\n".join([*lines, *_aligned(facts, colour)]) + "\n"


def _aligned(facts: list[Fact], colour: bool) -> Iterable[str]:
    width = max((len(fact.label) for fact in facts), default=0) + 1
    for fact in facts:
        label = fact.lead.ljust(width) if fact.label else fact.lead.rjust(width)
        lead = _paint(label, _GREEN if fact.label == "fix" else _DIM, colour)
        yield from _marked(f"    {lead} ", fact.pieces, colour)


def _marked(lead: str, pieces: Iterable[str], colour: bool) -> list[str]:
    """A line whose changed term is underlined or, without colour, has tildes below it."""
    line, below = lead, []
    for piece in pieces:
        shown = piece.on_one_line() if isinstance(piece, Math) else Math(one_line(piece))
        start, end = shown.changed or (0, 0)
        if end and not colour:
            below = [" " * (len(line) + start) + "~" * (end - start)]
        term = _paint(shown[start:end], _UNDERLINED, colour and end > 0)
        line += shown[:start] + term + shown[end:]
    return [line, *below]


def _hints(report: Report, colour: bool) -> str:
    """The comments that would make open steps checkable, each once, at its first step."""
    first: dict[str, Result] = {}
    for result in report.results:
        if not is_finding(result):
            for comment in result.details.get("paste", ()):
                first.setdefault(comment, result)
    if not first:
        return ""
    lines = [_paint("To check an open step, put its comment above the display:", _DIM, colour)]
    complete_first = sorted(first.items(), key=lambda hint: r":= \dots" in hint[0])
    for comment, result in complete_first[:_HINTS_SHOWN]:
        lines.append(f"    {one_line(wording.location(result))}: {one_line(comment)}")
    if len(first) > _HINTS_SHOWN:
        lines.append(f"    and {len(first) - _HINTS_SHOWN:,} more in the reports")
    return "\n".join(lines) + "\n"


def _paint(text: str, style: str, colour: bool) -> str:
    return f"\x1b[{style}m{text}\x1b[0m" if colour else text


class Progress:
    """A line that redraws itself on a terminal and writes nothing anywhere else."""

    def __init__(self, stream: TextIO, clock: Callable[[], float] = monotonic) -> None:
        self._stream, self._clock = stream, clock
        self._live = stream.isatty() and os.environ.get("TERM") != "dumb"
        self._shown = ""
        self._start = self._drawn = -math.inf

    def update(self, done: int, total: int, file: str = "") -> None:
        """There is no total while the files are being read."""
        now = self._clock()
        if not total or self._start == -math.inf:
            self._start = now
        if not self._live or (0 < done < total and now - self._drawn < _REDRAW_SECONDS):
            return
        line = f"reading {one_line(file)}"
        if total:
            bar = ("=" * (_BAR_WIDTH * done // total)).ljust(_BAR_WIDTH)
            left = _time_left(now - self._start, done, total)
            line = f"[{bar}] {done:,}/{total:,}{left}  {one_line(file)}"
            self._drawn = now
        self._draw(line[: shutil.get_terminal_size().columns - 1])

    def close(self) -> None:
        if self._shown:
            self._draw("")

    def _draw(self, line: str) -> None:
        # Overwriting with spaces needs no escape code, so the bar is plain under NO_COLOR too.
        self._stream.write(f"\r{line.ljust(len(self._shown))}" + ("" if line else "\r"))
        self._stream.flush()
        self._shown = line


def _time_left(elapsed: float, done: int, total: int) -> str:
    """Nothing until the audit has run long enough for a guess."""
    if elapsed < _GUESS_SECONDS or not 0 < done < total:
        return ""
    left = elapsed * (total - done) / done
    return f", about {round(left / 60)} min left" if left > 90 else f", about {left:.0f} s left"
