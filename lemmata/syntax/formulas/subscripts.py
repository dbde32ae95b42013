"""A subscript: a label that is part of a name, or a list of indices."""

from __future__ import annotations

import re
from collections.abc import Sequence
from fractions import Fraction

from ...core import Term, sym
from . import lists, numerals
from .cursor import group_end
from .grammar import Grammar
from .survey import ITERATE
from .tokens import DIGIT, NAME, WORD, Token, word_of

_LABEL_SIGNS = frozenset({"*", "+", "-", r"\infty", r"\perp", r"\|", r"\pm", r"\top"})
_DOTS = (r"\cdot", ".")
_ALL = (":", "*", r"\cdot", r"\bullet")
_LINKS = ("|", r"\to")


def with_label(name: str, label: str) -> str:
    """The name of a symbol whose subscript is part of its name."""
    if name.endswith(ITERATE):
        return f"{name.removesuffix(ITERATE)}^{{({label})}}"
    stem, marks = re.fullmatch(r"(.*?)((?:\^\{.*\})?'*)", name).groups()  # type: ignore[union-attr]
    return f"{stem}_{{{label}}}{marks}"


def _label(tokens: Sequence[Token]) -> str:
    label = ""
    for token in tokens:
        text = word_of(token.text) or token.text
        label += " " * bool(text[0].isalpha() and re.search(r"\\[A-Za-z]+$", label)) + text
    return label


def subscripted(p: Grammar, base: Term, below: Grammar, start: int) -> Term:
    """A subscript that is plainly a label joins the name. Any other is left to `Naming`."""
    return p.either(
        "scripted",
        lambda: _indexed(p, base, below.part(0), start),
        lambda: p.node("scripted", (base, _script(below.part(0))), start, "_"),
    )


def _script(below: Grammar) -> Term:
    if below.next.text == "(" and group_end(below.tokens, 0) == len(below.tokens):
        return Term(
            "tuple", tuple(map(lists.index, below.group().split(","))), ("(", ")"), below.span
        )
    return below.whole()


def _indexed(p: Grammar, base: Term, below: Grammar, start: int) -> Term:
    if base.op != "sym" and below.texts in (["+"], ["-"]):
        return p.node("marked", (base,), start, below.next.text)
    pieces = below.split(",")
    if line := _line(p, base, below, start):
        return line
    if base.op == "sym" and below.holds(_LINKS):
        return _linked(p, base, below, start)
    if base.op == "sym" and _has_dots(below):
        return _averaged(p, base, below, start)
    labels = [piece for piece in pieces if _is_label(piece.tokens)]
    if labels and base.op != "sym":
        raise p.error("cannot read this subscript", below.span)
    if labels:
        label = ",".join(_label(piece.tokens) for piece in labels)
        if (base.value, label) == (r"\gamma", "E") and word_of(below.next.text):
            return p.node("const", (), start, "euler")
        base = p.node("sym", (), start, with_label(base.value, label))
        pieces = [piece for piece in pieces if piece not in labels]
        if not pieces:
            return base
    if below.next.text == "(" and group_end(below.tokens, 0) == len(below.tokens):
        raise p.error("order statistics are not supported", below.span)
    label = ",".join(_label(piece.tokens) for piece in pieces)
    together = _run_together(pieces[0]) if len(pieces) == 1 else None
    parts = together or [lists.index(piece) for piece in pieces]
    return p.node("sub", (base, *parts), start, (label, together is not None))


def _line(p: Grammar, base: Term, below: Grammar, start: int) -> Term | None:
    r"""Among matrices, `W_{i,:}`, `W_{i \cdot}` and `W_{i*}` are one row."""
    texts = below.texts
    if len(texts) < 2 or (texts[0] in _ALL) == (texts[-1] in _ALL):
        return None
    p.reading.consulted = True
    is_row = texts[-1] in _ALL
    skipped = 1 + (texts[-2 if is_row else 1] == ",")
    if not (p.reading.letters.dimensions or (skipped > 1 and ":" in texts)):
        return None
    if len(texts) - skipped != 1 and skipped == 1:
        return None
    position = lists.index(below.part(0, -skipped) if is_row else below.part(skipped))
    everything = Term("slice", (Term("unknown"),) * 2)
    parts = (position, everything) if is_row else (everything, position)
    return p.node("sub", (base, *parts), start, (_label(below.tokens), False))


def _has_dots(below: Grammar) -> bool:
    texts = [text for text in below.texts if text != ","]
    plain = all(t.kind == NAME or t.text in (*_DOTS, ",") for t in below.tokens)
    return plain and bool(texts) and (texts[0] in _DOTS or texts[-1] in _DOTS)


def _averaged(p: Grammar, base: Term, below: Grammar, start: int) -> Term:
    r"""The dot of `\bar{y}_{i \cdot}` is part of the name."""
    if p.reading.letters.dimensions:
        raise p.error("rows and columns of a matrix are not supported: write entries", below.span)
    tokens = [token for token in below.tokens if token.text != ","]
    label = "".join(r"\ast" if token.kind == NAME else r"\cdot" for token in tokens)
    own = p.node("sym", (), start, with_label(base.value, label))
    indices = [token for token in tokens if token.kind == NAME]
    p.reading.consulted = True
    return subscripted(p, own, p.over(indices), start) if indices else own


def _linked(p: Grammar, base: Term, below: Grammar, start: int) -> Term:
    r"""`P_{k|k-1}` and `m_{i \to j}` have two indices, and are not `P_{k,k-1}` or `m_{ij}`."""
    parts = below.split(*_LINKS)
    if len(parts) != 2:
        raise p.error("cannot read this subscript", below.span)
    if any(token.kind == NAME and token.text not in tuple("ijklmntNT") for token in below.tokens):
        return p.node("sym", (), start, with_label(base.value, _label(below.tokens)))
    link = "|" if below.holds("|") else r"\to"
    indices = [lists.index(part) for part in parts]
    own = sym(f"{base.value}^{{{link}}}")
    return p.node("sub", (own, *indices), start, (_label(below.tokens), False))


def _is_label(tokens: Sequence[Token]) -> bool:
    if any(token.text in ("(", "+", "-", "_", ":") for token in tokens[1:]):
        return False
    worded = any(t.kind == WORD or word_of(t.text) for t in tokens)
    is_starred = {token.text for token in tokens} == {"*"}
    return worded or is_starred or (len(tokens) == 1 and tokens[0].text in _LABEL_SIGNS)


def _run_together(piece: Grammar) -> list[Term] | None:
    """The letters and numbers of a subscript that has nothing else, such as `ij`, `i1` or `kk'`."""
    if not piece.tokens or any(t.kind not in (NAME, DIGIT) and t.text != "'" for t in piece.tokens):
        return None
    parts = []
    while piece.next.text:
        start = piece.next.start
        if piece.next.kind == DIGIT:
            digits = numerals.digits(piece)
            if len(digits) > 18:
                raise piece.error("this subscript is too long", piece.span)
            parts.append(piece.node("num", (), start, Fraction(digits)))
        elif piece.next.kind == NAME:
            name = piece.take().text
            while piece.accept("'"):
                name += "'"
            parts.append(piece.node("sym", (), start, name))
        else:
            raise piece.unexpected()
    return parts
