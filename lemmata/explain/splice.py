"""An edit of the tree, as an edit of the author's own LaTeX."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ..core import Claim, Term, sym
from ..core.latex import SIGNS, to_latex
from ..core.tree import Span
from .edits import Edit, replaced

_HOLE = "\0"
_BARE_ARGUMENT = re.compile(r"(\\[dt]?frac\s*(\w|\{[^{}]*\})?|\\sqrt)\s*$")


def quotations(claim: Claim) -> dict[int, str]:
    """The author's text for each node, by `id`. A minus sign is printed with its sum instead."""
    text = claim.text or ""
    spans = ((node, text[slice(*node.span)]) for node in claim.statement.walk() if node.span)
    return {id(node): own for node, own in spans if node.op != "neg" or not own.startswith("-")}


def spliced(claim: Claim, edit: Edit) -> Iterator[str]:
    """Texts that may express the edit, closest to the original first.

    Some lack a bracket; the caller reads each back to see which are right.
    """
    text, site = claim.text or "", edit.site
    quoted = quotations(claim)
    if site is None:
        left, right = (side.span for side in claim.statement.args)
        if left and right:
            yield f"{text[: left[1]].rstrip()} {SIGNS[edit.new.op]} {text[right[0] :].lstrip()}"
    elif site.node.span:
        start, end = site.node.span
        before, new, after = text[:start], to_latex(edit.new, quoted), text[end:]
        lead = before.rstrip()
        if lead.endswith("+") and new.startswith("-"):
            yield f"{lead[:-1]}- {new[1:].lstrip()}{after}"
        if site.parent.op == "add" and site.path[-1] > 0 and text[start:end].startswith("-"):
            yield f"{before}{'- ' + new[1:] if new.startswith('-') else '+ ' + new}{after}"
        if lead.endswith(("^", "_")) and len(new) > 1:
            new = f"{{{new}}}"
        elif text[start:end].startswith(("(", r"\left(")) and edit.new.op == "add":
            new = _bracketed(new, text[start:end].startswith("("))
        yield _joined(before, new, after)
        if _BARE_ARGUMENT.search(before):  # elsewhere, braces would group without showing it
            yield _joined(before, f"{{{new}}}", after)
        yield _joined(before, _bracketed(new, r"\frac" not in new), after)
        for depth in range(len(site.ancestors) - 1, 0, -1):
            if span := site.ancestors[depth].span:
                whole = _at(replaced(claim.statement, site, edit.new), site.path[:depth])
                yield _joined(text[: span[0]], to_latex(whole, quoted), text[span[1] :])
                break
    yield to_latex(edit.applied(claim.statement))


def changed_spans(claim: Claim, edit: Edit, fixed: str) -> tuple[Span, Span]:
    """Where the edit lies in the statement as shown, and in the fixed one.

    Both cover the whole edited term, and any sign or bracket beside it that changed with it.
    """
    shown = claim.text or to_latex(claim.statement)
    texts = [shown, fixed, _with_a_hole(claim, edit)]
    start = _shared_length(texts)
    tail = _shared_length([text[start:][::-1] for text in texts])
    return _trimmed(shown, start, len(shown) - tail), _trimmed(fixed, start, len(fixed) - tail)


def _shared_length(texts: list[str]) -> int:
    differing = (k for k, column in enumerate(zip(*texts, strict=False)) if len(set(column)) > 1)
    return next(differing, min(map(len, texts)))


def _with_a_hole(claim: Claim, edit: Edit) -> str:
    """The statement as shown, with a character that no formula has for the edited part."""
    text, site, (left, right) = claim.text, edit.site, claim.statement.args
    if text is None:
        if site is None:
            return to_latex(left) + _HOLE + to_latex(right)
        return to_latex(replaced(claim.statement, site, sym(_HOLE)))
    between = left.span and right.span and (left.span[1], right.span[0])
    start, end = (site.node.span if site else between) or (0, len(text))
    return text[:start] + _HOLE + text[end:]


def _trimmed(text: str, start: int, end: int) -> Span:
    part = text[start:end]
    start += len(part) - len(part.lstrip())
    return start, start + len(part.strip())


def _at(term: Term, path: tuple[int, ...]) -> Term:
    for position in path:
        term = term.args[position]
    return term


def _bracketed(text: str, is_low: bool) -> str:
    return f"({text})" if is_low else rf"\left({text}\right)"


def _joined(before: str, middle: str, after: str) -> str:
    """A space keeps a command from running into a letter, and a digit into a digit."""
    first = " " if before[-1:].isalnum() and middle[:1].isalnum() else ""
    second = " " if middle[-1:].isalnum() and after[:1].isalnum() else ""
    return f"{before}{first}{middle}{second}{after}"
