"""Splits a display into chains of relations, and the conditions written beside them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise

from ...core.recall import stored
from ...core.records import record
from .layout import Layout, as_tokens, lay_out
from .marks import OPERATORS, Mark, Relation, announces, is_space, marked
from .shapes import is_comparison, is_condition, is_list_of_names, outside_brackets
from .stream import Token, joined

_ROLES: tuple[Mark, ...] = ("condition", "definition", "case", "reason")
_DOTS = re.compile(r"\\[lc]?dots|\.\.\.|…")
_LOGIC = ("\\lor", "\\land", "\\pmod")
_OR = re.compile(r"\\text\{\W*or\W*\}|\\lor|\\vee")
_REASON_OPENING = re.compile(r"\\because|\\text\{\W*(?:since|because|using)\W*\}")
_SECOND_CLAIM = re.compile(r"\\text\{\W*(?:resp|similarly|likewise).*=")
_REMARK = re.compile(r"[\d.*]+[a-z]?$|\\(text|because|eqref|ref|mbox)")


@record
class Condition:
    text: str
    defines: bool
    """It follows "where", so an equation is a definition and not a special case."""
    is_case: bool
    """It follows "if" or "when", so the relation holds only then."""
    is_introduced: bool = True
    """It follows "if", "for" or the like directly, and is not just the next thing in the row."""


@dataclass(slots=True)
class Chain:
    """With no relation, its one side is a formula that is not split."""

    sides: list[str]
    relations: list[Relation]
    line: int
    conditions: list[Condition] = field(default_factory=list)
    arrow: Relation | None = None
    """The `\\implies` or `\\iff` before it."""
    starts_row: bool = True

    @property
    def text(self) -> str:
        steps = (
            f" {r.sign} {side}" for r, side in zip(self.relations, self.sides[1:], strict=True)
        )
        return (self.sides[0] + "".join(steps)).strip()


@dataclass(slots=True)
class _Run:
    """What stands between two separators; later, a whole clause."""

    items: list[Token | Relation] = field(default_factory=list)
    after: set[str] = field(default_factory=set)
    role: Mark = "item"
    arrow: Relation | None = None
    whole: bool = False

    @property
    def relates(self) -> bool:
        return any(isinstance(item, Relation) for item in self.items)

    @property
    def is_unfinished(self) -> bool:
        return self.edge(-1) == "relation" or self.edge(-1) in OPERATORS

    def edge(self, position: int) -> str:
        item = self.items[position]
        return "relation" if isinstance(item, Relation) else item.text

    @property
    def text(self) -> str:
        spelled = (
            [item] if isinstance(item, Token) else as_tokens(f" {item.sign} ", Token("", 0))
            for item in self.items
        )
        return joined(token for tokens in spelled for token in tokens)


@stored
def chains_of(text: str, environment: str = "") -> tuple[list[Chain], Layout]:
    """With the layout's labels, remarks and rows, but not its tokens."""
    layout = lay_out(text, environment)
    return split(layout), replace(layout, tokens=[], outermost=[], closing={})


def split(layout: Layout) -> list[Chain]:
    chains: list[Chain] = []
    waiting: list[Condition] = []
    governed = 0
    """The chains from this one on share the next condition."""
    conditioned = False
    for clause in _with_announced(_clauses(list(_runs(layout)))):
        listed = bool(chains) and "row" not in clause.after and not clause.arrow
        listed &= conditioned or "words" not in clause.after  # "so x > 0" is a statement
        # In `... \implies x > 0, y > 0` both bounds are concluded.
        concludes = bool(chains) and not conditioned and "gap" not in clause.after
        listed &= not (concludes and _concludes_a_bound(chains))
        if clause.role != "item" or (listed and is_condition(clause.text)):
            roles = clause.role == "definition", clause.role == "case"
            condition = Condition(clause.text, *roles, "keyword" in clause.after)
            for conditions in [chain.conditions for chain in chains[governed:]] or [waiting]:
                conditions.append(condition)
            conditioned = bool(chains)
        else:
            if conditioned:
                governed, conditioned = len(chains), False
            chains.append(_chain(clause, waiting))
    if waiting and not chains:
        return [Chain([", ".join(c.text for c in waiting)], [], 0)]
    return chains


def _with_announced(clauses: list[_Run]) -> Iterator[_Run]:
    """After a phrase that supposes nothing, a relation is stated, unless it is a plain bound."""
    follows_phrase = False
    for clause in clauses:
        has_phrase = announces(clause.items[0])
        rest = replace(clause, items=clause.items[has_phrase:], role="item")
        is_announced = has_phrase or (follows_phrase and "words" not in clause.after)
        is_relation = rest.relates and rest.edge(0) != "relation" and not is_condition(rest.text)
        if clause.role == "condition" and is_announced and is_relation:
            yield from [replace(clause, items=clause.items[:1])] * has_phrase
            yield rest
        else:
            yield clause
        follows_phrase = has_phrase and not rest.items


def _concludes_a_bound(chains: list[Chain]) -> bool:
    opening = next((c for c in reversed(chains) if c.arrow or c.starts_row), chains[0])
    return opening.arrow is not None and is_condition(chains[-1].text)


def _chain(clause: _Run, conditions: list[Condition]) -> Chain:
    relations = [item for item in clause.items if isinstance(item, Relation)]
    cuts = [-1, *(k for k, item in enumerate(clause.items) if isinstance(item, Relation))]
    sides = [
        joined(token for token in clause.items[a + 1 : b] if isinstance(token, Token))
        for a, b in pairwise([*cuts, len(clause.items)])
    ]
    # A row that ends with the sign that the next one starts with has one relation, not two.
    for k in range(len(relations) - 1, 0, -1):
        if not sides[k] and relations[k - 1].sign == relations[k].sign:
            del sides[k], relations[k - 1]
    # `a = \dots = b` leaves out steps; a sign at the very end leads on to the next display.
    for k in range(len(relations), 0, -1):
        is_last = k == len(relations)
        if _DOTS.fullmatch(sides[k]) and not is_last and relations[k - 1].sign == relations[k].sign:
            relations[k] = replace(relations[k], note="steps are left out")
            del sides[k], relations[k - 1]
        elif is_last and k > 1 and (not sides[k] or _DOTS.fullmatch(sides[k])):
            del sides[k], relations[k - 1]
    line = (relations[0] if relations else clause.items[0]).line
    # A number tends to nothing, so the arrow of `x > 0 \to x^3 > 0` is an implication.
    is_logic = any(
        relation.sign in ("\\to", "\\rightarrow") and sides[k].strip().isdigit()
        for k, relation in enumerate(relations[1:-1], 1)
    )
    if clause.whole or is_logic or not all(sides[1:]):
        sides, relations = [clause.text], []
    return Chain(sides, relations, line, list(conditions), clause.arrow, "row" in clause.after)


def _clauses(runs: list[_Run]) -> list[_Run]:
    """Join the runs that are one formula: rows that continue it, and commas that are part of it."""
    clauses: list[_Run] = []
    main: _Run | None = None
    for run, following in zip(runs, [*runs[1:], None], strict=False):
        is_awaited = bool(clauses) and clauses[-1].is_unfinished and "words" not in run.after
        if run.role == "reason" and (run.edge(0) == "relation" or is_awaited):
            run.role, run.after = "item", run.after - {"words"}  # no formula is ever dropped
        if run.role in ("reason", "aside"):
            if main:
                _cite(main, run.text)
            continue
        starts_row = "row" in run.after
        last = main if (starts_row and run.role == "item") or not clauses else clauses[-1]
        if last and last.role == run.role and not run.arrow and _continues(last, run, following):
            _extend(last, run)
        else:
            clauses.append(run)
            if run.role == "item" and (starts_row or not main or not is_condition(run.text)):
                main = run
    return clauses


def _continues(last: _Run, run: _Run, following: _Run | None) -> bool:
    if _OR.fullmatch(last.edge(-1)) or _OR.fullmatch(run.edge(0)):
        return True
    if "words" in run.after:
        return False
    if run.edge(0) == "relation" or last.is_unfinished:
        return True
    heads = bool(following and following.edge(0) == "relation" and "row" not in following.after)
    relates = run.relates or heads
    if "row" in run.after:
        if run.edge(0) in OPERATORS and ("gap" in run.after or not last.relates):
            return True
        return not relates and not run.after & {"comma", "stop"}
    if not last.relates:
        return run.edge(0) in OPERATORS or "wide" not in run.after or not relates
    if relates or "comma" not in run.after:
        return not relates
    # The n of `i = 1, \dots, n` continues; the a of `x = 1, a, b > 0` does not.
    if any(
        "dots" in item.text for item in (*last.items[-4:], *run.items) if isinstance(item, Token)
    ):
        return True
    is_subject = following and following.relates and following.after == {"comma"}
    return "gap" not in run.after and not (is_subject and is_list_of_names(run.text))


def _extend(last: _Run, run: _Run) -> None:
    keeps_comma = "comma" in run.after and "row" not in run.after and run.edge(0) != "relation"
    if run.edge(0) in OPERATORS and last.edge(-1) == run.edge(0) and "row" in run.after:
        last.items.pop()  # the sign is repeated on both rows
    last.items += [
        *as_tokens(", " if keeps_comma else " ", Token("", run.items[0].line)),
        *run.items,
    ]
    last.whole |= run.whole


def _cite(clause: _Run, note: str) -> None:
    for k in range(len(clause.items) - 1, -1, -1):
        if isinstance(relation := clause.items[k], Relation):
            is_unfinished = relation.note and _REASON_OPENING.fullmatch(relation.note)
            whole = f"{relation.note} {note}" if is_unfinished else relation.note or note
            clause.items[k] = replace(relation, note=whole)
            return


def _runs(layout: Layout) -> Iterator[_Run]:
    run = _Run(after={"row"})
    has_statement = False
    for mark, item in marked(layout):
        if mark in ("item", "or"):
            if run.items or isinstance(item, Relation) or not is_space(item):
                run.items.append(item)
            run.whole |= mark == "or" or (isinstance(item, Token) and item.text in _LOGIC)
            continue
        stopped = _trim(run)
        if run.items:
            has_statement |= run.role == "item"
            yield _unwrapped(run)
            if not has_statement and _ends_preamble(run, mark):
                run = _Run(after={"words", "row"})
                continue
            run = _Run(role=run.role, after={"stop"} if stopped else set())
        if mark == "column":
            run.after.add("gap")
        elif mark == "gap":
            run.after |= {"gap", "wide"}
        elif mark in ("aside", "reason"):
            yield _Run([item], role="aside")
        else:
            run.after.add(mark if mark in ("row", "comma") else "words")
        if mark == "row" and "words" not in run.after:
            run.role = "item"
        elif mark == "arrow" and isinstance(item, Relation):
            run.arrow, run.role = item, "item"
        elif mark in _ROLES and (mark != "reason" or (has_statement and "row" not in run.after)):
            run.role = mark
            is_keyword = isinstance(item, Token) and item.text != "\\text{as}"  # or "because"
            run.after |= {"keyword"} if is_keyword and mark != "definition" else set()
    _trim(run)
    if run.items:
        yield _unwrapped(run)


def _ends_preamble(run: _Run, separator: str) -> bool:
    r"""Whether `\forall x > 0,` is complete, so that the statement comes next."""
    return separator in ("gap", "column") or (separator == "comma" and run.relates)


def _trim(run: _Run) -> bool:
    """Take closing space and punctuation away. Returns whether there was a full stop."""
    stopped = False
    while run.items and isinstance(last := run.items[-1], Token):
        before = [i.text for i in run.items[-3:-1] if isinstance(i, Token) and i.text.strip()]
        closes = last.text in (".", ":") and before[-1:] != ["\\right"] and before != [".", "."]
        if not closes and not is_space(last):
            break
        stopped |= closes
        run.items.pop()
    return stopped


def _unwrapped(run: _Run) -> _Run:
    r"""After a gap, `(x > 0)` is a condition, and `(3.1)` or `(\text{by parts})` a remark."""
    if run.after & {"gap", "comma"} and "row" not in run.after and not run.relates:
        if "wide" in run.after and re.fullmatch(r"\[[^][]*[=<>][^][]*\]", run.text):
            return replace(run, role="reason")
        inside = re.fullmatch(r"\((.*)\)", run.text)
        is_bound = inside and "gap" in run.after and is_comparison(inside[1])
        is_worded = inside and "wide" in run.after and re.match(r"\\?\w+ *\\text", inside[1])
        if inside and (is_bound or is_worded or is_condition(inside[1])):
            return _Run(run.items[1:-1], run.after | {"words"}, "condition")
        if inside and _SECOND_CLAIM.match(inside[1]):
            return _Run(run.items[1:-1], run.after | {"words"})
        if inside and "gap" in run.after and _REMARK.match(inside[1]):
            return replace(run, role="reason")
        is_whole = inside and outside_brackets(run.text) == "x"
        if inside and is_whole and "wide" in run.after and "=" in outside_brackets(inside[1]):
            return _Run(run.items[1:-1], run.after | {"words"}, "condition")
    return run
