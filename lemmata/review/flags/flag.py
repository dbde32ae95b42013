"""A slip that shows in the form of a statement, or beside another, with its evidence and fix."""

from __future__ import annotations

from collections.abc import Iterable

from ...core import Span, Term
from ...core.records import record
from ...elaborate.documents.statements import Statement
from ...syntax.formulas.printer import joined

Change = tuple[Span, str]
"""Characters of the statement's text, and what is to stand there."""


@record
class Flag:
    statement: Statement
    part: Term
    """The node at fault."""
    rule: str
    reason: str
    changes: tuple[Change, ...] = ()
    """Together they are the fix, if there is one."""
    other: Statement | None = None
    """The statement that it disagrees with."""
    is_warning: bool = False
    """It fails no gate, since the text may well mean what it says."""


def renaming(nodes: Iterable[Term], new: str) -> tuple[Change, ...]:
    return tuple([(node.span, new) for node in nodes if node.span])


def changed(text: str, changes: Iterable[Change]) -> str:
    for (start, end), new in sorted(changes, reverse=True):
        before, after = text[:start], text[end:]
        if before.rstrip().endswith(("^", "_")) and len(new) > 1:
            new = f"{{{new}}}"
        text = joined((before, new, after))
    return text
