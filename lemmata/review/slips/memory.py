"""How often a document writes each name. A slip is written once."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

from ...core import Term
from ...elaborate.documents.statements import Outline, Statement
from ..algebra.setting import APPLIED, head_of, section_tree
from .edits import occurrences

_MAX_LENGTH = 4_000


class Memory:
    def __init__(self, outline: Outline) -> None:
        self.names: Counter[object] = Counter()
        for statement in outline.statements:
            for text in _own_sides(statement):
                nodes = set(occurrences(section_tree(statement, text)))
                self.names.update({name_form(node) for node in nodes})

    def is_stray(self, name: Term) -> bool:
        """Whether no other formula has this letter with such scripts and arguments."""
        return self.names[name_form(name)] < 2


def _own_sides(statement: Statement) -> Iterator[str]:
    sides = (
        (statement.left, statement.right) if statement.chain[0] is statement else (statement.right,)
    )
    return (text for text in sides if 2 < len(text) < _MAX_LENGTH)


def name_form(node: Term) -> object:
    if node.op not in ("sub", *APPLIED) or not head_of(node):
        return node.value if node.op == "sym" else None
    return node.op == "sub", len(node.args), name_form(node.args[0])


@lru_cache(maxsize=2)
def memory_of(outline: Outline) -> Memory:
    return Memory(outline)
