r"""Cuts a formula as it is printed into lines `name = side = side`, with the state resolved.

In `m \leftarrow \beta m + g \\ \theta \leftarrow \theta - m`, the second m is the new one. Each
assigned name becomes a definition for the lines below it.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from string import ascii_lowercase

from ...core.records import record
from ...syntax.names import symbol_name
from .naming import bare

_WRAPPER = re.compile(
    r"\s*\\begin\{(align(?:ed|at)?\*?|gather(?:ed)?\*?|split|array|eqnarray\*?|equation\*?)\}"
    r"(?:\{[lcr| \d]*\})?(.*)\\end\{\1\}[\s.,]*",
    re.DOTALL,
)
_STRUCTURE = re.compile(
    r"(?P<opens>\\left\b\s*(?:\\[A-Za-z]+|\\?.)|\\begin\b|\\?\{|[(\[])"
    r"|(?P<closes>\\right\b\s*(?:\\[A-Za-z]+|\\?.)|\\end\b|\\?\}|[)\]])"
    r"|(?P<where>\\(?:text[a-z]*|mathrm|mbox)\s*\{\s*,?\s*(?:where|with)\s*\})"
    r"|(?P<proviso>\\(?:text[a-z]*|mathrm|mbox)\s*\{\s*,?\s*(?:for|if|when)\b|\\forall)"
    r"|(?P<ends>\\\\(?:\[[^\]]*\])?|[,;]|\n\s*\n)"
    r"|(?P<sign>(?<![<>!]):?=|\\(?:coloneqq|triangleq|equiv|leftarrow|gets)\b)"
    r"|(?P<tab>&)|\\[A-Za-z]+|\\.",
    re.DOTALL,
)
_GROUP = r"\{(?:[^{}]|\{[^{}]*\})*\}"
_ATOM = r"\\[A-Za-z]+|[A-Za-z0-9]"
_DRESSED = r"\\(?:(?:wide)?(?:hat|tilde)|bar|overline|vec|dot|math[a-z]+|boldsymbol|bm|text[a-z]*)"
_NAME = re.compile(
    rf"(?P<stem>(?:{_DRESSED}\s*(?:{_GROUP}|{_ATOM})|\\[A-Za-z]+|[A-Za-z])'*)"
    rf"(?:\s*_\s*(?P<below>{_GROUP}|{_ATOM}))?"
)
_SPACING = re.compile(r"^(?:\s|\\q?quad|\\[,;:! ])+|(?:\s|\\q?quad|\\[,;:! ]|(?<!\\right)\.)+$")
_INDEX_LETTERS = re.compile(r"[ijkln,]+")
_CONDITION = "\0"
"""Marks where a condition starts, in a side that is being put together."""
_REMARK = re.compile(r"\\text\s*\{\s*(?:is|are|denotes?)\b")
FRESH = r"\mathfrak"
"""The font of the names that stand for new values."""


@record
class Line:
    name: str | None
    sides: tuple[str, ...]
    """Those of a chain, which all claim to be the answer."""
    defines: str | None = None
    """The name by which the lines below refer to it."""


def lines_of(formula: str | Sequence[str], has_state: bool = True) -> list[Line]:
    """Without `has_state`, the lines stay as they are written."""
    texts = [formula] if isinstance(formula, str) else formula
    lines = [line for text in texts for line in _cut(text)]
    return _without_state(lines) if has_state else lines


def _cut(text: str) -> list[Line]:
    if wrapped := _WRAPPER.fullmatch(text):
        text = wrapped[2]
    rows: list[list[str]] = [[""]]
    breaks = [""]
    depth, start, is_proviso = 0, 0, False
    for found in _STRUCTURE.finditer(text):
        kind = found.lastgroup
        is_proviso |= kind == "proviso" and not depth
        depth += (kind in ("opens", "proviso") and found[0] != r"\forall") - (kind == "closes")
        if depth or kind not in ("where", "ends", "sign", "tab"):
            continue
        if is_proviso and found[0] in ("=", ","):
            continue
        rows[-1][-1] += text[start : found.start()]
        start = found.end()
        if kind == "sign":
            rows[-1].append("")
        elif kind != "tab":
            rows.append([""])
            breaks.append("where" if kind == "where" else found[0])
            is_proviso = False
    rows[-1][-1] += text[start:]
    return _joined([[_SPACING.sub("", cell) for cell in row] for row in rows], breaks)


def _joined(rows: list[list[str]], breaks: list[str]) -> list[Line]:
    """A row without a name goes on from the one above. What follows "where" comes first."""
    lines: list[list[str]] = []
    last: list[str] = []
    is_where = False
    for row, before in zip(rows, breaks, strict=True):
        is_where |= before == "where"
        if not any(row) or (is_where and len(row) == 1 and _REMARK.search(row[0])):
            continue
        if last and not row[0]:
            last += row[1:]
        elif last and (len(row) == 1 or row[0][0] in r"+-" or row[0].startswith(r"\times")):
            is_term = before not in (",", ";", "where") and re.match(r"[-+]|\\times|\\cdot", row[0])
            last[-1] += f"{'' if is_term else _CONDITION} {row[0]}"
            last += row[1:]
        else:
            lines.insert(0 if is_where else len(lines), last := row)
    return [Line(row[0], _sides(row[1:])) if row[1:] else Line(None, (row[0],)) for row in lines]


def _sides(sides: list[str]) -> tuple[str, ...]:
    """Sides that each have a condition of their own are the branches of one formula."""
    branches = [side.partition(_CONDITION)[::2] for side in sides]
    if len(sides) == 1 or not all(condition for _, condition in branches):
        return tuple(side.replace(_CONDITION, ",") for side in sides)
    rows = r" \\ ".join(f"{value} & {when.replace(_CONDITION, ',')}" for value, when in branches)
    return (rf"\begin{{cases}} {rows} \end{{cases}}",)


def _key(name: re.Match[str]) -> tuple[str, str]:
    stem, below = (re.sub(r"[\s{}()]|wide", "", part or "") for part in name.groups())
    return stem, below


def _step_letter(lines: list[Line]) -> str | None:
    """The t of a step that makes m_t from m_{t-1}, or m_{t+1} from m_t."""
    used = {_key(n) for line in lines for side in line.sides for n in _NAME.finditer(side)}
    for line in lines:
        if name := _NAME.fullmatch(line.name or ""):
            stem, below = _key(name)
            earlier = below.removesuffix("+1") if below.endswith("+1") else f"{below}-1"
            if re.fullmatch(r"[A-Za-z](\+1)?", below) and (stem, earlier) in used:
                return below[0]
    return None


def _without_state(lines: list[Line]) -> list[Line]:
    step = _step_letter(lines)
    moments: tuple[str, ...] = (step, f"{step}-1", f"{step}+1") if step else ()
    assigned = {_key(n) for line in lines if (n := _NAME.fullmatch(line.name or ""))}
    used = {_key(n) for line in lines for side in line.sides for n in _NAME.finditer(side)}
    current: dict[tuple[str, str], str] = {}

    def renamed(name: re.Match[str]) -> str:
        stem, below = _key(name)
        if (stem, below) in current:
            return current[stem, below]
        if (stem, "any") in current:
            return current[stem, "any"] + name[0][len(name["stem"]) :]
        if below not in moments:
            return name[0]
        has_later = below == f"{step}-1" and (stem, step) in used - assigned
        return name["stem"] + (r"_{\mathrm{prev}}" if has_later else " ")

    resolved = []
    for line, letter in zip(lines, ascii_lowercase, strict=False):
        sides = tuple(_NAME.sub(renamed, side) for side in line.sides)
        shown = defined = line.name
        if name := _NAME.fullmatch(line.name or ""):
            (stem, below), fresh = _key(name), f"{FRESH}{{{letter}}}"
            is_array = below not in moments and _INDEX_LETTERS.fullmatch(below)
            current[stem, "any" if is_array else below] = fresh
            defined = _NAME.sub(renamed, name[0])
            shown = name["stem"] if below in moments else shown
        resolved.append(replace(line, name=shown, sides=sides, defines=defined))
    return resolved + lines[len(resolved) :]


def answers_to(name: str, key: str) -> bool:
    r"""Whether a key such as `m_new`, `theta` or `\theta_t` asks for the line of this name."""

    def plain(text: str) -> str:
        return bare(re.sub(r"'|_(?:new|next|t|\{t(?:\+1)?\})$", "", text.partition("(")[0].strip()))

    return plain(name) in (plain(key), plain(symbol_name(key)))
