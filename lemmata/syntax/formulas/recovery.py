"""Going on after an error: the tokens at fault become one `unread` node.

The node is as small as it can be while what is round it keeps its meaning. A name takes its scripts
and arguments with it, an operator the rest of its product, and an unknown sign between two operands
the whole of its bracket, since it may be a relation.
"""

from __future__ import annotations

from collections.abc import Iterator

from ...core import Term
from .cursor import group_end, outermost
from .errors import Unreadable
from .grammar import Grammar
from .nodes import Unread
from .spellings import RELATION_SIGNS
from .tokens import NAME, spelled, word_of

_ENDS_SUM = frozenset({*RELATION_SIGNS, ",", ";", r"\implies", r"\iff"})
_AFTER_OPERAND = _ENDS_SUM | {"+", "-", "/", r"\cdot", r"\times"}
_OPERATORS = (r"\sum", r"\prod", r"\int", r"\nabla", r"\partial", r"\frac", "|", r"\|")


def unread(p: Grammar, error: Unreadable) -> Term:
    """All the tokens as one node, which holds their names and the insides of their brackets."""
    return Term("unread", tuple(_parts(p)), Unread(spelled(p.tokens), error), p.span)


def _parts(p: Grammar) -> Iterator[Term]:
    k = 0
    while k < len(p.tokens):
        token = p.tokens[k]
        end = group_end(p.tokens, k) if token.step > 0 and p.is_within_limits else None
        if end:
            inside = p.over(p.tokens[k + 1 : end - 1])
            yield from (part.statement() for part in inside.split(",", ";") if part.tokens)
        elif token.kind == NAME:
            yield Term("sym", (), token.text, (token.start, token.end))
        k = end or k + 1


def unread_factor(p: Grammar, first: int, error: Unreadable) -> Term:
    """Take the factor that begins at `first` and could not be read."""
    end = _factor_end(p, first)
    if end is None:
        raise error
    p.move_to(end)
    return unread(p.part(first, end), error)


def _factor_end(p: Grammar, first: int) -> int | None:
    if first >= len(p.tokens) or p.open_bar or p.integrals:
        return None
    token = p.tokens[first]
    if token.text in _OPERATORS or word_of(token.text):
        stops = _ENDS_SUM if token.text in (r"\int", "|", r"\|") else _ENDS_SUM | {"+", "-"}
        later = (k for k, t in outermost(p.tokens[first:]) if t.text in stops)
        return first + next(later, len(p.tokens) - first)
    is_command = token.text[1:].isalpha() and token.text not in _ENDS_SUM and token.step == 0
    if not (token.kind == NAME or token.step > 0 or is_command):
        return None
    end = group_end(p.tokens, first)
    while end and end < len(p.tokens) and (text := p.tokens[end].text) in "_^'!({[":
        end = group_end(p.tokens, end + (text in "_^"))
    stands_alone = end in (None, len(p.tokens)) or p.tokens[end or 0].text in _AFTER_OPERAND
    return end if stands_alone or token.kind == NAME or token.step else None
