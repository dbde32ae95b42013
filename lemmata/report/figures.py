"""Plots and small directed graphs as inline SVG. Colours come from the page's style sheet."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from html import escape

from ..core import Diagram, Plot, Series
from .wording import one_line

_WIDTH, _HEIGHT = 560, 320
_LEFT, _RIGHT, _TOP, _BOTTOM = 64, 540, 16, 272
_COLOURS = 6
_NODE_RADIUS = 22


def draw(figure: Plot | Diagram) -> str:
    title = escape(one_line(figure.title))
    if isinstance(figure, Plot):
        box, body, legend = f"0 0 {_WIDTH} {_HEIGHT}", "".join(_plot(figure)), _legend(figure)
    else:
        (box, body), legend = _diagram(figure), ""
    svg = f'<svg viewBox="{box}" role="img" aria-label="{title}">{body}</svg>'
    return f"<figure><figcaption>{title}</figcaption>{svg}{legend}</figure>"


def _text(x: float, y: float, text: str, anchor: str = "middle", extra: str = "") -> str:
    place = f'x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}"'
    return f"<text {place}{extra}>{escape(one_line(text))}</text>"


def _line(kind: str, x1: float, y1: float, x2: float, y2: float) -> str:
    return f'<path class="{kind}" d="M{x1:.1f} {y1:.1f}L{x2:.1f} {y2:.1f}"/>'


class _Axis:
    def __init__(self, values: Sequence[float], log: bool, start: float, end: float) -> None:
        self._log, self._start, self._end = log, start, end
        scaled = [self._scaled(v) for v in values if self.shows(v)] or [0.0]
        low, high = min(scaled), max(scaled)
        margin = max((high - low) / 25, abs(high) * 1e-9) if high - low > 1e-290 else abs(high) + 1
        self._low, self._high = low - margin, high + margin

    def shows(self, value: float) -> bool:
        return abs(value) < 1e300 and (value > 0 or not self._log)

    def _scaled(self, value: float) -> float:
        return math.log10(value) if self._log else value

    def position(self, value: float) -> float:
        share = (self._scaled(value) - self._low) / (self._high - self._low)
        return self._start + share * (self._end - self._start)

    def ticks(self) -> list[float]:
        if not self._log:
            return _round_numbers(self._low, self._high)
        low, high = max(self._low, -307), min(self._high, 307)
        if high - low < 1.5:
            return [tick for tick in _round_numbers(10**low, 10**high) if tick > 0]
        decades = range(math.ceil(low), math.floor(high) + 1, math.ceil((high - low) / 7))
        return [10.0**decade for decade in decades]


def _round_numbers(low: float, high: float) -> list[float]:
    rough = (high - low) / 7
    unit = 10.0 ** math.floor(math.log10(rough))
    step = next(unit * m for m in (1, 2, 5, 10, 20) if unit * m >= rough)
    return [k * step for k in range(math.ceil(low / step), math.floor(high / step) + 1)]


def _plot(plot: Plot) -> Iterator[str]:
    xs = [x for series in plot.series for x in series.x] + [x for _, x in plot.marks]
    across = _Axis(xs, plot.log_x, _LEFT, _RIGHT)
    up = _Axis([y for series in plot.series for y in series.y], plot.log_y, _BOTTOM, _TOP)
    for tick in across.ticks():
        x = across.position(tick)
        yield _line("rule", x, _TOP, x, _BOTTOM) + _text(x, _BOTTOM + 16, f"{tick:g}")
    for tick in up.ticks():
        y = up.position(tick)
        yield _line("rule", _LEFT, y, _RIGHT, y) + _text(_LEFT - 6, y + 4, f"{tick:g}", "end")
    yield f'<path class="axis" d="M{_LEFT} {_TOP}V{_BOTTOM}H{_RIGHT}"/>'
    yield _text((_LEFT + _RIGHT) / 2, _HEIGHT - 10, plot.x_label)
    yield _text(-(_TOP + _BOTTOM) / 2, 13, plot.y_label, extra=' transform="rotate(-90)"')
    for row, (label, value) in enumerate(plot.marks):
        if across.shows(value):
            x = across.position(value)
            anchor, shift = ("start", 5) if x < _WIDTH * 0.7 else ("end", -5)
            yield _line("mark", x, _TOP, x, _BOTTOM)
            yield _text(x + shift, _TOP + 12 + 14 * row, label, anchor)
    for number, series in enumerate(plot.series):
        yield _series(series, f"c{number % _COLOURS}", across, up)


def _series(series: Series, colour: str, across: _Axis, up: _Axis) -> str:
    """A value that the axes cannot show leaves a gap in the line."""
    path, joined = [], False
    for x, y in zip(series.x, series.y, strict=False):
        visible = across.shows(x) and up.shows(y)
        if visible:
            point = f"{across.position(x):.1f} {up.position(y):.1f}"
            path.append(f"L{point}" if joined else f"M{point}h0")
        joined = visible and series.style == "line"
    return f'<path class="series {series.style} {colour}" d="{"".join(path)}"/>'


def _legend(plot: Plot) -> str:
    entries = (
        f'<span><i class="{s.style} c{n % _COLOURS}"></i>{escape(one_line(s.label))}</span>'
        for n, s in enumerate(plot.series)
        if s.label
    )
    return f'<div class="legend">{"".join(entries)}</div>'


def _diagram(diagram: Diagram) -> tuple[str, str]:
    """Nodes on a circle; points of the plane are complex numbers."""
    labels: dict[tuple[str, str], list[str]] = defaultdict(list)
    for start, end, label in diagram.edges:
        labels[start, end].append(label)
    nodes = list(dict.fromkeys([*diagram.nodes, *(node for pair in labels for node in pair)]))
    radius = 0 if len(nodes) < 2 else max(95, 30 * len(nodes))
    outward = {node: -(1j ** (4 * k / len(nodes))) for k, node in enumerate(nodes)}
    parts = []
    for (start, end), texts in labels.items():
        a, b = outward[start] * radius, outward[end] * radius
        if start == end:
            controls = [a + outward[start] * (70 + turn) for turn in (48j, -48j)]
            away, label_at = outward[start], a + outward[start] * 66
        else:
            away = (b - a) / abs(b - a) * -1j
            controls = [a + (b - a) * share + away * 26 for share in (0.3, 0.7)]
            label_at = (a + b) / 2 + away * 28
        parts.append(_arrow(a, controls[0], controls[1], b))
        anchor = "start" if away.real > 0.4 else "end" if away.real < -0.4 else "middle"
        for row, text in enumerate(texts):
            drop = 14 * (row - (len(texts) - 1) * (1 - away.imag) / 2)
            parts.append(_text(label_at.real, label_at.imag + 4 + drop, text, anchor))
    for node in nodes:
        centre = outward[node] * radius
        parts.append(f'<circle cx="{centre.real:.1f}" cy="{centre.imag:.1f}" r="{_NODE_RADIUS}"/>')
        parts.append(_text(centre.real, centre.imag + 4, node))
    half_width, half_height = radius + 185, 75 if len(nodes) < 3 else radius + 100
    return f"{-half_width} {-half_height} {2 * half_width} {2 * half_height}", "".join(parts)


def _arrow(start: complex, leaving: complex, arriving: complex, end: complex) -> str:
    start += (leaving - start) / abs(leaving - start) * _NODE_RADIUS
    back = (arriving - end) / abs(arriving - end)
    tip = end + back * _NODE_RADIUS

    def points(*values: complex) -> str:
        return " ".join(f"{z.real:.1f} {z.imag:.1f}" for z in values)

    curve = f'<path class="axis" d="M{points(start)}C{points(leaving, arriving, tip)}"/>'
    head = points(tip, tip + back * (9 + 4j), tip + back * (9 - 4j))
    return f'{curve}<polygon points="{head}"/>'
