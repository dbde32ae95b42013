"""How often a document writes each name. A slip is written once."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from itertools import accumulate

from ...core import Term
from ...core.recall import asked, kept
from ...elaborate.documents.statements import Block, Outline, Statement
from ..algebra.setting import APPLIED, head_of, section_tree, sections_of, statements_in
from .edits import occurrences

_MAX_LENGTH = 4_000


def is_stray(outline: Outline, name: Term) -> bool:
    """Whether no other formula has this letter with such scripts and arguments."""
    return _is_rare(outline, name_form(name))


@asked
def _is_rare(outline: Outline, form: object) -> bool:
    counts = accumulate(_names(outline, section)[form] for section in sections_of(outline))
    return all(count < 2 for count in counts)


@kept(lambda outline, section: (outline.title, section and section.titles), size=4096)
def _names(outline: Outline, section: Block | None) -> Counter[object]:
    names: Counter[object] = Counter()
    for statement in statements_in(outline, section):
        for text in _own_sides(statement):
            names.update(
                {name_form(node) for node in set(occurrences(section_tree(statement, text)))}
            )
    return names


def _own_sides(statement: Statement) -> Iterator[str]:
    sides = (
        (statement.left, statement.right) if statement.chain[0] is statement else (statement.right,)
    )
    return (text for text in sides if 2 < len(text) < _MAX_LENGTH)


def name_form(node: Term) -> object:
    if node.op not in ("sub", *APPLIED) or not head_of(node):
        return node.value if node.op == "sym" else None
    return node.op == "sub", len(node.args), name_form(node.args[0])
