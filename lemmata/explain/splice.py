"""An edit of the tree, as an edit of the author's own LaTeX."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ..core import Claim, Term
from ..core.latex import SIGNS, to_latex
from .edits import Edit, replaced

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
