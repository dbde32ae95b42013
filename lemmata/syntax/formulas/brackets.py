"""Brackets, bars, matrices and cases."""

from __future__ import annotations

from itertools import islice, pairwise

from ...core import TRUE, Term, apply, sym
from . import derivatives, lists, relations, sets
from .cursor import group_end, outermost
from .dots import UNKNOWN
from .grammar import Grammar
from .nodes import ranged
from .spellings import BRA_END, KET_START
from .tokens import TABLES, Token, tokenize, upright, word_of

_SINGLE, _DOUBLE = ("|", r"\lvert", r"\rvert"), (r"\|", r"\lVert", r"\rVert")
BARS = frozenset(_SINGLE + _DOUBLE)
_NORMS = {
    "1": "1", "2": "2", r"\infty": "inf", "F": "F", "Fro": "F", "fro": "F", "Frob": "F", "HS": "F",
    "op": "2", "inf": "inf", r"\ell_1": "1", r"\ell_2": "2", r"\ell_\infty": "inf",
}  # fmt: skip
_MATRICES = ("matrix", "pmatrix", "bmatrix", "Bmatrix", "smallmatrix", "array", "vmatrix")


def bracketed(p: Grammar) -> Term:
    opening = p.next
    start = opening.start
    if opening.text == r"\{" and p.peek(1).text in TABLES and _is_open(p):
        return _cases(p, p.group().group(), start)
    if not p.is_total and (repeated := derivatives.operator_power(p)):
        return repeated
    if (general := _general(p)) is not None:
        return general
    inside = p.group()
    if opening.text == "{" and inside.next.text in derivatives.D:
        halves = inside.split(r"\over")
        if len(halves) == 2 and derivatives.is_quotient(*halves):
            return derivatives.quotient(p, halves[0], halves[1], start)
    if opening.text == r"\langle":
        parts = inside.split(",") if inside.holds(",") else split_at_bar(inside)
        if len(parts) > 2:
            p.admit("tuple", "an inner product has two arguments", (start, p.end))
            return p.node(
                "tuple", [part.whole() for part in parts], start, (opening.text, r"\rangle")
            )
        if parts[1:] and p.next.text == "_":
            kind = p.script()
            if _NORMS.get("".join(word_of(text) or text for text in kind.texts)) not in ("F", "2"):
                weighted = kind.whole() * parts[1].whole()
                return p.node("inner", (parts[0].whole(), weighted), start, "weighted")
        return p.node("inner" if parts[1:] else "expect", [a.whole() for a in parts], start)
    if opening.text in (r"\lfloor", r"\lceil"):
        return p.node(opening.text[2:], (inside.whole(),), start)
    signs = {token.text for _, token in inside.outer}
    if not signs.isdisjoint(relations.CONDITION_SIGNS) and not (p.is_total and opening.text == "{"):
        condition = relations.event(inside)
        is_iverson = opening.text == "["
        return (
            p.node("indicator", (condition,), start) if is_iverson else condition.at((start, p.end))
        )
    if "," in signs and p.next.text in ("^", "'") and _is_row(p, inside):
        entries = inside.listed()
        return p.node("matrix", entries, start, (1, len(entries)))
    if opening.text == "[" and len(pair := inside.split(",")) == 2 and not p.is_total:
        return p.node("commutator", [side.whole() for side in pair], start)
    if not signs.isdisjoint(",;") and opening.text != "{" and p.wants("tuple"):
        return _list(p, inside, opening)
    body = inside.whole()
    if opening.text == r"\{" and (
        body.op == "sym" or (body.op == "num" and body.value.denominator > 1)
    ):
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


def _general(p: Grammar) -> Term | None:
    """A ket, a bra, a set given by a condition, or an interval whose brackets differ."""
    opening = p.next
    if opening.text == "{" or not (p.reading.general or opening.text in (r"\langle", KET_START)):
        return None
    inside = p.inside()
    ends = opening.text, p.peek(len(inside.tokens) + 1).text
    is_element = (
        opening.text == r"\langle" and len(inside.split("|")) == 3 and not inside.holds(",")
    )
    if KET_START in ends or BRA_END in ends or (is_element and _is_sandwich(inside)):
        p.admit("ket", "bras and kets are not supported")
        p.group(any_closing=True)
        if not is_element:
            kind = "ket" if KET_START in ends else "bra"
            return p.node(kind, (inside.whole(),), opening.start)
        bra, operator, ket = (part.whole() for part in inside.split("|"))
        factors = Term("bra", (bra,), None, bra.span), operator, Term("ket", (ket,), None, ket.span)
        return p.node("mul", factors, opening.start)
    if opening.text == r"\{" and (parts := lists.builder(inside)):
        p.group()
        return p.node("builder", parts, opening.start)
    if "".join(ends) in ("[)", "(]") and p.wants("tuple") and len(inside.split(",")) == 2:
        return p.node("interval", p.group(any_closing=True).listed(), opening.start, "".join(ends))
    return None


def _is_sandwich(inside: Grammar) -> bool:
    r"""`\langle a | H | b \rangle`, and not the average `\langle a + |b| \rangle`."""
    parts = inside.split("|")
    return all(part.tokens and part.texts[0] not in "^_+-" for part in parts) and not (
        parts[0].holds("+-")
    )


def _is_row(p: Grammar, inside: Grammar) -> bool:
    is_transposed = p.next.text == "'" or not {r"\top", "T", upright("T")}.isdisjoint(
        p.texts[p.position : p.position + 3]
    )
    has_dots = any(part.texts == [r"\dots"] for part in inside.split(",", ";"))
    return not has_dots and (is_transposed or not p.is_total)


def _list(p: Grammar, inside: Grammar, opening: Token) -> Term:
    ends = opening.text, p.tokens[p.position - 1].text
    members = [lists.item(part) for part in inside.split(",", ";") if part.tokens]
    term = p.node("tuple", members, opening.start, ends)
    if opening.text != r"\{":
        return term
    return p.either("tuple", lambda: sets.enumerated(p, members).at(term.span), lambda: term)


def _is_open(p: Grammar) -> bool:
    """Whether the brace that begins here has no visible partner, as before a list of cases."""
    closing = p.tokens[(group_end(p.tokens, p.position) or 0) - 1]
    return p.text[closing.start : closing.end].endswith(".") or p.peek(1).text == TABLES[0]


def _are_bounds(below: Grammar, above: Grammar) -> bool:
    """Whether `[...]_a^b` evaluates, rather than raises an entry or a positive part."""
    letters = set(below.texts) <= set("ijk,") or below.texts == ["+"]
    return below.holds("=") or not letters


def split_at_bar(inside: Grammar) -> list[Grammar]:
    """The two sides of a bar that has no partner, as in `P(A | B)` and `KL(p \\| q)`."""
    if inside.wants("given") and (found := lists.separating_bars(inside)):
        return [inside.part(0, found[0][0]), inside.part(found[0][1])]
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


def _later_bars(p: Grammar, kinds: tuple[str, ...]) -> list[int]:
    """The positions of the next few."""
    rest = (p.tokens[k] for k in range(p.position + 1, len(p.tokens)))
    return list(islice((k for k, token in outermost(rest) if token.text in kinds), 3))


def bar_opens(p: Grammar) -> bool:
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


def barred(p: Grammar) -> Term:
    opening = p.next
    if opening.text in (r"\rvert", r"\rVert"):
        raise p.unexpected()
    later = _later_bars(p, _SINGLE) if p.peek(1).text == opening.text == "|" else []
    doubled = len(later) >= 3 and later[2] == later[1] + 1
    p.move_to(p.position + 1 + doubled)
    outer = p.open_bar, p.integrals
    p.open_bar, p.integrals = "||" if doubled else opening.text, 0
    is_placeholder = p.next.text == r"\cdot" and p.peek(1).text in BARS and p.wants("glyph")
    body = p.over([p.take()]).whole() if is_placeholder else p.expression()
    p.open_bar, p.integrals = outer
    for _ in range(1 + doubled):
        p.expect(*(_SINGLE if opening.text in _SINGLE else _DOUBLE))
    if opening.text in _SINGLE and not doubled and p.next.text != "_":
        return p.node("bars", (body,), opening.start)
    below, above = p.scripts()
    label = "".join(word_of(text) or text for text in below.texts) if below else None
    if below and label not in _NORMS:
        kind = "support" if label == "0" else "norm"
        is_sign = label in ("*", r"\star", r"\max", "max") or below.holds(r"\to")
        if is_sign or word_of(below.next.text) or below.holds(","):
            p.admit(kind := "named_norm", "this norm is not supported", below.span)
        is_word = is_sign and not p.is_total
        which = Term("glyph", (), label, below.span) if is_word else below.whole()
        norm = p.node(kind, (body,) if label == "0" else (body, which), opening.start)
    else:
        norm = p.node("norm", (body,), opening.start, _NORMS.get(label or ""))
    return with_power(p, norm, below, above, opening.start)


def with_power(
    p: Grammar, term: Term, below: Grammar | None, above: Grammar | None, start: int
) -> Term:
    """Raise a term whose scripts are already taken, keeping the exponent out of its span."""
    if above is None:
        return term
    if below and below.span > above.span:
        return p.raised(term.at(None), above, start)
    caret = p.text.rfind("^", start, above.span[0])
    end = start + len(p.text[start:caret].rstrip()) if caret > start else above.span[0]
    return p.raised(term.at((start, end)), above, start)


def at_evaluation_bar(p: Grammar) -> bool:
    return p.next.text in _SINGLE and p.peek(1).text in ("_", "^") and not p.open_bar


def invisible(p: Grammar) -> Term:
    start = p.take().start
    outer, p.open_bar = p.open_bar, r"\left."
    body = p.expression()
    p.open_bar = outer
    return evaluated(p, body, [], start) if p.next.text in _SINGLE else body.at((start, p.end))


def evaluated(p: Grammar, body: Term, earlier: list[Term], start: int | None = None) -> Term:
    """`body |_{x = a}`, or `body |_a^b`. `earlier` are the terms of the same sum before it."""
    bar = p.take()
    start = start if start is not None else body.span[0] if body.span else bar.start
    below, above = p.scripts()
    if below is None:
        raise p.error("say where to evaluate, as in |_{x=0}", (bar.start, bar.end))
    term = p.either(
        "ranged",
        lambda: _between(p, body, below.part(0), above and above.part(0), start),
        lambda: _evaluated_as_written(body, below, above).at((start, p.end)),
    )
    names = {node.args[1].value for node in term.walk() if node.op == "subs"}
    if any(other.free & names for other in earlier):
        message = r"this bar may apply to one term or to the sum: begin with \left."
        raise p.error(message, (bar.start, bar.end))
    return term


def _evaluated_as_written(body: Term, below: Grammar, above: Grammar | None) -> Term:
    ends = [[end.part(0).statement()] if end else [] for end in (below, above)]
    return ranged("at", body, [], ends[0], ends[1])


def _between(p: Grammar, body: Term, below: Grammar, above: Grammar | None, start: int) -> Term:
    low = _at(p, body, below, None)
    if above is None:
        return low.at((start, p.end))
    return p.node("add", (_at(p, body, above, low.args[1]), -low), start)


def _at(p: Grammar, body: Term, place: Grammar, variable: Term | None) -> Term:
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


def environment(p: Grammar) -> Term:
    opening = p.next
    name, inside = opening.text[7:-1], p.group()
    if name in ("cases", "dcases"):
        return _cases(p, inside, opening.start)
    if name not in _MATRICES:
        raise p.error(f"cannot read the environment {name}", (opening.start, opening.end))
    rows = [row.split("&") for row in inside.split("\\\\") if row.tokens]
    texts = [cell.texts for row in rows for cell in row]
    is_sketch = [] in texts or any(r"\dots" in t or r"\vdots" in t or r"\ddots" in t for t in texts)
    if (is_sketch or len({len(row) for row in rows}) > 1) and p.wants("table"):
        table = _table(p, inside, opening.start, "pmatrix")
        return p.node("det", (table.at(None),), opening.start) if name == "vmatrix" else table
    if len({len(row) for row in rows}) != 1:
        raise p.error("the rows of a matrix must have one length", (opening.start, p.end))
    entries = [cell.whole() for row in rows for cell in row]
    matrix = p.node("matrix", entries, opening.start, (len(rows), len(rows[0])))
    return p.node("det", (matrix.at(None),), opening.start) if name == "vmatrix" else matrix


def _table(p: Grammar, inside: Grammar, start: int, name: str) -> Term:
    rows = [
        [_trimmed(cell) for cell in row.split("&")] for row in inside.split("\\\\") if row.tokens
    ]
    cells = [lists.item(cell) if cell.tokens else UNKNOWN for row in rows for cell in row]
    return p.node("table", cells, start, (name, *map(len, rows)))


def _cases(p: Grammar, inside: Grammar, start: int) -> Term:
    return p.either(
        "table",
        lambda: _conditions(p, inside.part(0), start),
        lambda: _table(p, inside, start, "cases"),
    )


def _conditions(p: Grammar, inside: Grammar, start: int) -> Term:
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


def _trimmed(cell: Grammar) -> Grammar:
    texts = cell.texts
    first = int(texts[:1] == [","])
    return cell.part(first, -1 if texts[first:] and texts[-1] in (",", ".", ";") else None)
