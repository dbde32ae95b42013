"""Brackets, bars, matrices and cases."""

from __future__ import annotations

from itertools import islice, pairwise
from typing import TYPE_CHECKING

from ...core import TRUE, Term, apply, sym
from . import derivatives, relations
from .cursor import group_end, outermost
from .dots import DOTS
from .tokens import TABLES, tokenize, upright, word_of

if TYPE_CHECKING:
    from .parser import Parser

_SINGLE, _DOUBLE = ("|", r"\lvert", r"\rvert"), (r"\|", r"\lVert", r"\rVert")
BARS = frozenset(_SINGLE + _DOUBLE)
_NORMS = {
    "1": "1", "2": "2", r"\infty": "inf", "F": "F", "Fro": "F", "fro": "F", "Frob": "F", "HS": "F",
    "op": "2", r"\ell_1": "1", r"\ell_2": "2", r"\ell_\infty": "inf",
}  # fmt: skip
_MATRICES = ("matrix", "pmatrix", "bmatrix", "Bmatrix", "smallmatrix", "array", "vmatrix")


def bracketed(p: Parser) -> Term:
    opening = p.next
    start = opening.start
    if opening.text == r"\{" and p.peek(1).text in TABLES and _is_open(p):
        return _cases(p, p.group().group(), start)
    inside = p.group()
    if opening.text == "{" and inside.next.text in derivatives.D:
        halves = inside.split(r"\over")
        if len(halves) == 2 and derivatives.is_quotient(*halves):
            return derivatives.quotient(p, halves[0], halves[1], start)
    if opening.text == r"\langle":
        parts = inside.split(",") if inside.holds(",") else split_at_bar(inside)
        if len(parts) > 2:
            raise p.error("an inner product has two arguments", (start, p.end))
        if parts[1:] and p.next.text == "_":
            kind = p.script()
            if _NORMS.get("".join(word_of(text) or text for text in kind.texts)) not in ("F", "2"):
                weighted = kind.whole() * parts[1].whole()
                return p.node("inner", (parts[0].whole(), weighted), start, "weighted")
        return p.node("inner" if parts[1:] else "expect", [a.whole() for a in parts], start)
    if opening.text in (r"\lfloor", r"\lceil"):
        return p.node(opening.text[2:], (inside.whole(),), start)
    signs = {token.text for _, token in inside.outer}
    if not signs.isdisjoint(relations.CONDITION_SIGNS):
        condition = relations.event(inside)
        is_iverson = opening.text == "["
        return (
            p.node("indicator", (condition,), start) if is_iverson else condition.at((start, p.end))
        )
    if "," in signs and p.next.text in ("^", "'"):
        entries = inside.listed()
        if not any(entry is DOTS for entry in entries):
            return p.node("matrix", entries, start, (1, len(entries)))
    if opening.text == "[" and len(pair := inside.split(",")) == 2:
        return p.node("commutator", [side.whole() for side in pair], start)
    body = inside.whole()
    if opening.text == r"\{" and body.op == "sym":
        doubt = r"\{x\} may be the fractional part of x: write x - \lfloor x \rfloor"
        if p.reading.other_way(doubt):
            return p.node("add", (body, -apply("floor", body.at(None))), start)
    if opening.text == "[" and p.next.text in ("_", "^"):
        back = p.position
        below, above = p.scripts()
        if below and above and _are_bounds(below, above):
            return _between(p, body, below, above, start)
        p.move_to(back)
    return body.at((start, p.end))


def _is_open(p: Parser) -> bool:
    """Whether the brace that begins here has no visible partner, as before a list of cases."""
    closing = p.tokens[(group_end(p.tokens, p.position) or 0) - 1]
    return p.text[closing.start : closing.end].endswith(".") or p.peek(1).text == TABLES[0]


def _are_bounds(below: Parser, above: Parser) -> bool:
    """Whether `[...]_a^b` evaluates, rather than raises an entry or a positive part."""
    letters = set(below.texts) <= set("ijk,") or below.texts == ["+"]
    return below.holds("=") or not letters


def split_at_bar(inside: Parser) -> list[Parser]:
    """The two sides of a bar that has no partner, as in `P(A | B)` and `KL(p \\| q)`."""
    bars = [k for k, token in inside.outer if token.text in BARS or token.text == r"\left."]
    if len(bars) == 2 and bars[1] == bars[0] + 1:
        return [inside.part(0, bars[0]), inside.part(bars[1] + 1)]
    if len(bars) % 2 == 0:
        return [inside]
    spelled = [k for k in bars if inside.text.startswith(r"\mid", inside.tokens[k].start)]
    if len(bars) > 1 and len(spelled) != 1:
        raise inside.error(r"write the bar that separates as \mid", inside.span)
    cut = (spelled or bars)[0]
    return [inside.part(0, cut), inside.part(cut + 1)]


def _later_bars(p: Parser, kinds: tuple[str, ...]) -> list[int]:
    """The positions of the next few."""
    rest = (p.tokens[k] for k in range(p.position + 1, len(p.tokens)))
    return list(islice((k for k, token in outermost(rest) if token.text in kinds), 3))


def bar_opens(p: Parser) -> bool:
    """Whether the bar after a factor begins another factor."""
    text = p.next.text
    if text in (r"\lvert", r"\lVert"):
        return True
    closes = text == p.open_bar or (text == "|" and p.open_bar == "||" and p.peek(1).text == "|")
    if closes or text in (r"\rvert", r"\rVert") or p.peek(1).text in ("_", "^", ""):
        return False
    if p.peek(1).text in ("+", "-") and _later_bars(p, (text,)):
        raise p.error(r"these bars can be paired in two ways: write \left| and \right|")
    return bool(_later_bars(p, _SINGLE if text == "|" else _DOUBLE))


def barred(p: Parser) -> Term:
    opening = p.next
    if opening.text in (r"\rvert", r"\rVert"):
        raise p.unexpected()
    later = _later_bars(p, _SINGLE) if p.peek(1).text == opening.text == "|" else []
    doubled = len(later) >= 3 and later[2] == later[1] + 1
    p.move_to(p.position + 1 + doubled)
    outer = p.open_bar, p.integrals
    p.open_bar, p.integrals = "||" if doubled else opening.text, 0
    body = p.expression()
    p.open_bar, p.integrals = outer
    for _ in range(1 + doubled):
        p.expect(*(_SINGLE if opening.text in _SINGLE else _DOUBLE))
    if opening.text in _SINGLE and not doubled and p.next.text != "_":
        return p.node("bars", (body,), opening.start)
    below, above = p.scripts()
    label = "".join(word_of(text) or text for text in below.texts) if below else None
    if below and label not in _NORMS:
        if label == "*" or word_of(below.next.text):
            raise p.error("this norm is not supported", below.span)
        parts = (body,) if label == "0" else (body, below.whole())
        norm = p.node("support" if label == "0" else "norm", parts, opening.start)
    else:
        norm = p.node("norm", (body,), opening.start, _NORMS.get(label or ""))
    return with_power(p, norm, below, above, opening.start)


def with_power(
    p: Parser, term: Term, below: Parser | None, above: Parser | None, start: int
) -> Term:
    """Raise a term whose scripts are already taken, keeping the exponent out of its span."""
    if above is None:
        return term
    if below and below.span > above.span:
        return p.raised(term.at(None), above, start)
    caret = p.text.rfind("^", start, above.span[0])
    end = start + len(p.text[start:caret].rstrip()) if caret > start else above.span[0]
    return p.raised(term.at((start, end)), above, start)


def at_evaluation_bar(p: Parser) -> bool:
    return p.next.text in _SINGLE and p.peek(1).text in ("_", "^") and not p.open_bar


def invisible(p: Parser) -> Term:
    start = p.take().start
    outer, p.open_bar = p.open_bar, r"\left."
    body = p.expression()
    p.open_bar = outer
    return evaluated(p, body, [], start) if p.next.text in _SINGLE else body.at((start, p.end))


def evaluated(p: Parser, body: Term, earlier: list[Term], start: int | None = None) -> Term:
    """`body |_{x = a}`, or `body |_a^b`. `earlier` are the terms of the same sum before it."""
    bar = p.take()
    start = start if start is not None else body.span[0] if body.span else bar.start
    below, above = p.scripts()
    if below is None:
        raise p.error("say where to evaluate, as in |_{x=0}", (bar.start, bar.end))
    term = _between(p, body, below, above, start)
    names = {node.args[1].value for node in term.walk() if node.op == "subs"}
    if any(other.free & names for other in earlier):
        message = r"this bar may apply to one term or to the sum: begin with \left."
        raise p.error(message, (bar.start, bar.end))
    return term


def _between(p: Parser, body: Term, below: Parser, above: Parser | None, start: int) -> Term:
    low = _at(p, body, below, None)
    if above is None:
        return low.at((start, p.end))
    return p.node("add", (_at(p, body, above, low.args[1]), -low), start)


def _at(p: Parser, body: Term, place: Parser, variable: Term | None) -> Term:
    points = []
    for setting in place.split(","):
        *name, value = (side.whole() for side in setting.split("="))
        candidates = body.free - value.free - {"e", r"\pi"}
        if len(candidates) > 1 and not (
            name or variable
        ):  # the variable of the integral that this evaluates
            pairs = pairwise(token.text for token in tokenize(p.text))
            candidates &= {second for first, second in pairs if first in ("d", upright("d"))}
        if not candidates:
            candidates = body.free & set("xyztu") - value.free
        if len(name) > 1 or not (name or variable or len(candidates) == 1):
            raise p.error("name the variable, as in |_{x=a}^{b}", place.span)
        points.append((name[0] if name else variable or sym(min(candidates)), value))
    for k, (variable, value) in enumerate(points):
        if any(value.free & later.free for later, _ in points[k + 1 :]):
            raise p.error("substitute one symbol at a time", place.span)
        body = apply("subs", body, variable, value)
    return body


def environment(p: Parser) -> Term:
    opening = p.next
    name, inside = opening.text[7:-1], p.group()
    if name in ("cases", "dcases"):
        return _cases(p, inside, opening.start)
    if name not in _MATRICES:
        raise p.error(f"cannot read the environment {name}", (opening.start, opening.end))
    rows = [row.split("&") for row in inside.split("\\\\") if row.tokens]
    if len({len(row) for row in rows}) != 1:
        raise p.error("the rows of a matrix must have one length", (opening.start, p.end))
    entries = [cell.whole() for row in rows for cell in row]
    matrix = p.node("matrix", entries, opening.start, (len(rows), len(rows[0])))
    return p.node("det", (matrix.at(None),), opening.start) if name == "vmatrix" else matrix


def _cases(p: Parser, inside: Parser, start: int) -> Term:
    parts: list[Term] = []
    for row in inside.split("\\\\"):
        if not row.tokens:
            continue
        cells = [_trimmed(cell) for cell in row.split("&", "if", "for", "when")]
        value, *rest = [cell for cell in cells if cell.tokens] or [row]
        if len(rest) != 1:
            raise p.error("each case needs a value, &, and a condition", row.span)
        otherwise = rest[0].texts in (["otherwise"], ["else"], ["ow"], [r"\mathrm{elsewhere}"])
        if not (otherwise or rest[0].holds(relations.CONDITION_SIGNS)) and "(" not in rest[0].texts:
            raise p.error("this is not a condition", rest[0].span)
        parts += [TRUE if otherwise else relations.event(rest[0]), value.whole()]
    if not parts:
        raise p.error("there are no cases", (start, p.end))
    return p.node("cases", parts, start)


def _trimmed(cell: Parser) -> Parser:
    texts = cell.texts
    first = int(texts[:1] == [","])
    return cell.part(first, -1 if texts[first:] and texts[-1] in (",", ".", ";") else None)
