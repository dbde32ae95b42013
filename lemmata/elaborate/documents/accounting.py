"""Accounts for every relation sign in what a directive asserts.

A sign is part of an asserted step, or it has a name: a definition, a condition, a hypothesis, a
binder, or a row that is skipped. Any other becomes a `SideRelation`, which has to hold too.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...core import Place, Result
from ...core.records import record
from ...syntax.documents import shapes
from ...syntax.documents.chains import Chain, Condition, split
from ...syntax.documents.layout import Layout, lay_out
from ...syntax.documents.marks import Relation
from ...syntax.documents.pieces import Display, Inline
from ...syntax.signs import Sign, kept_by_parser, signs_in, unread_signs
from . import learning
from .displays import DisplayReader
from .facts import Knowledge
from .roles import EQUALS, statements_of
from .statements import Role, Statement
from .steps import Erratum, Stated, Step

_CONSTANTS = frozenset({"e", "\\pi"})
_STATED: tuple[Role, ...] = ("step", "mention", "conclusion", "claimed")
_IN_DISPLAY = "It is printed in an asserted display, but is none of its steps"
_NOT_NEEDED = "It was read as a condition, but the display holds without it"
_BEFORE_DISPLAY = "It stands between a directive and its display"
_IN_BLANKET = "It is stated within a `claim-all`"
_ASSUME = "if it is a premise, put it in an `assume`"


@record
class SideRelation:
    step: Step
    why: str
    """Why it has to hold, and what to do if it was not meant to."""
    needed_by: tuple[Step, ...] = ()
    """For a condition: the steps without it. It is a true condition if one of them then fails."""
    may_be_open: bool = False


def display_relations(
    reader: DisplayReader, chains: list[Chain], items: Sequence[object]
) -> list[SideRelation]:
    """Those of an asserted display that its items leave out."""
    if any(isinstance(item, Result) and item.header.expected for item in items):
        return []  # it is a finding already
    steps = [step for item in items for step in _asserted_steps(item)]
    checked = {id(step.statement) for step in steps}
    conditions = list(dict.fromkeys(c for chain in chains for c in chain.conditions))
    signs = _dropped(reader.display)
    for statement in (s for chain in chains for s in reader.statements[id(chain)]):
        if id(statement) not in checked and not _is_named(statement):
            line = statement.place.line - reader.display.place.line
            found = (s for s in signs_in(statement.text) if not s.is_argument)
            signs += (s._replace(line=line, row=statement.rows.start) for s in found)
    skipped = {mark.row for mark in reader.local if mark.name == "skip"}
    relations = [
        SideRelation(_step(reader, chains, sign, conditions), f"{_IN_DISPLAY}: {_ASSUME}.")
        for sign in signs
        if skipped.isdisjoint((None, sign.row)) and not is_plain_sign(sign, reader.knowledge)
    ]
    for condition in (c for c in conditions if steps and not c.is_introduced):
        others = [other for other in conditions if other is not condition]
        without = tuple(
            replace(step, conditions=tuple(c for c in step.conditions if c != condition.text))
            for step in steps
        )
        for sign in signs_in(condition.text):
            if not sign.is_argument and not is_plain_sign(sign, reader.knowledge):
                step = _step(reader, chains, sign._replace(line=chains[0].line), others)
                relations.append(SideRelation(step, f"{_NOT_NEEDED}: {_ASSUME}.", without))
    return relations


def inline_relations(
    reader: DisplayReader, chains: list[Chain], is_claimed: bool
) -> Iterator[SideRelation]:
    """Those that a sentence states, before the display of a `claim` or within a `claim-all`."""
    move = "move the directive right above the display"
    why = f"{_BEFORE_DISPLAY}: {move}." if is_claimed else f"{_IN_BLANKET}: {_ASSUME}."
    for chain in chains:
        for k, statement in enumerate(reader.statements[id(chain)]):
            is_stated = statement.role in _STATED or not _is_named(statement, by_role=True)
            if is_stated and not is_plain(statement.left, statement.sign, statement.right):
                step = reader.step(chain, k, statement.antecedents)
                yield SideRelation(step, why, may_be_open=not is_claimed)
    for sign in _dropped(reader.display) if is_claimed else ():
        if not is_plain_sign(sign, reader.knowledge):
            yield SideRelation(_step(reader, chains, sign, []), why)


def is_plain(left: str, sign: str, right: str) -> bool:
    """Whether it only bounds, declares or names a symbol: `x > 0`, `n = 2`, `y := x^2`."""
    text = f"{left} {sign} {right}"
    if shapes.keys(re.sub(r"\\mathbb *\{?[NZQ]\}?$", "", text)) <= _CONSTANTS and sign not in (
        ":=",
        "=:",
    ):
        return False
    if sign in (*EQUALS, "\\triangleq", "\\coloneqq"):
        return _names(left, right) or _names(right, left)
    return shapes.is_condition(text) and left != right


def _names(name: str, value: str) -> bool:
    is_name = shapes.head(name) is not None and not learning.has_standard_meaning(name)
    return is_name and (shapes.identity(name) not in shapes.mentioned(value) or "_" in name)


def is_plain_sign(sign: Sign, knowledge: Knowledge | None = None) -> bool:
    """A brace's label is a statement about its content, unless it gives that a new name."""
    if not sign.is_label:
        return is_plain(sign.left, sign.text, sign.right)
    is_defined = knowledge and knowledge.get(("definition", shapes.identity(sign.right)))
    is_naming = sign.text in (*EQUALS, "\\triangleq", "\\coloneqq", "\\eqqcolon")
    return is_naming and _names(sign.right, sign.left) and not (is_defined and sign.text == "=")


def _is_named(statement: Statement, by_role: bool = False) -> bool:
    """Whether it is a hypothesis, an update, or the definition of something that is a name."""
    left, sign, right = statement.left, statement.sign, statement.right
    if statement.role in ("hypothesis", "update"):
        return True
    if sign in (":=", "=:"):
        name, value = (left, right) if sign == ":=" else (right, left)
        is_name = shapes.is_lone(name) and not learning.has_standard_meaning(name)
        is_new = bool(shapes.keys(name) - shapes.keys(value)) or name.startswith("\\dot")
        return is_name or is_new or _names(name, value) or _names(value, name)
    if by_role:
        return statement.role not in ("declaration", "value")
    return sign in EQUALS and is_plain(left, sign, right)


def _asserted_steps(item: object) -> Iterator[Step]:
    for part in item.steps if isinstance(item, Erratum) else (item,):
        if isinstance(part, Step) and part.header.expected:
            yield part
        elif isinstance(part, Stated) and part.result.header.expected:
            yield part.step


def _dropped(formula: Display | Inline) -> list[Sign]:
    environment = formula.environment if isinstance(formula, Display) else ""

    def read(text: str) -> str:
        chains = split(lay_out(text, environment))
        conditions = {id(c): c.text for chain in chains for c in chain.conditions}
        mathematics = (kept_by_parser(chain.text) for chain in chains)
        return " , ".join((*mathematics, *conditions.values()))

    return unread_signs(formula.text, read)


def _step(
    reader: DisplayReader, chains: list[Chain], sign: Sign, conditions: list[Condition]
) -> Step:
    """It has the display's conditions, and the assumptions of its own row."""
    chain = Chain([sign.left, sign.right], [Relation(sign.text, sign.line)], sign.line, conditions)
    outline = reader.statements[id(chains[0])][0].outline
    statements = statements_of(reader.display, [chain], Layout(), outline, [])
    local = tuple(replace(mark, row=None) for mark in reader.local if mark.row in (None, sign.row))
    step = replace(reader, statements={id(chain): statements[0]}, local=local).step(chain, 0)
    # What its own display declares may be the very relation.
    facts = (f for f in step.facts if f.origin != "display" or not _is_within(f.place, reader))
    names = (f for f in step.facts if f.slot[0] == "definition")
    return replace(step, facts=tuple(sorted({*facts, *names}, key=lambda fact: fact.order)))


def _is_within(place: Place, reader: DisplayReader) -> bool:
    start = reader.display.place
    return (place.file, place.cell) == (start.file, start.cell) and place.line >= start.line
