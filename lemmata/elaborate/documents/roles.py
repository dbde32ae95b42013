"""Turns the chains of one formula into statements, and tells what part each plays."""

from __future__ import annotations

import re

from ...syntax.documents import shapes
from ...syntax.documents.chains import Chain
from ...syntax.documents.layout import Layout
from ...syntax.documents.marks import Relation
from ...syntax.documents.pieces import Display, Inline, references_in
from ...syntax.documents.stream import names
from . import cues
from .constructions import force_of
from .statements import Outline, Role, Statement

DECLARING = names(
    r"\sim \in \notin \subset \subseteq \supset \supseteq \leftarrow \gets \mapsto ∈ ∼"
)
EQUALS = ("=", ":=", "=:", "\\equiv")
_TAG = re.compile(r"[^\s\\]{1,40}|\\[a-z]+")


def statements_of(
    piece: Display | Inline,
    chains: list[Chain],
    layout: Layout,
    outline: Outline,
    continued: list[Statement],
) -> list[list[Statement]]:
    """Those of each chain. The first chain goes on from `continued`, if that has any."""
    display: list[Statement] = []
    found: list[list[Statement]] = []
    rows = sorted({relation.row for chain in chains for relation in chain.relations})
    ends = dict(zip(rows, [*rows[1:], layout.row + 1], strict=False))
    labels, remarks = _by_row(layout.labels), _by_row(layout.remarks)
    shared = [layout.label] if layout.label and len(layout.labels) == 1 else []
    shared += [piece.label] if isinstance(piece, Display) and piece.label else []
    cited = _cited_by_sentence(piece)
    for position, chain in enumerate(chains):
        linked = continued if not position else []
        found.append([])
        for k, relation in enumerate(chain.relations or [Relation("", chain.line)]):
            first = 0 if relation.row in rows[:1] else relation.row
            own = range(first, ends.get(relation.row, layout.row + 1))
            said = [text for row in own for text in remarks.get(row, ())]
            tags = [text.strip("$") for text in said if _TAG.fullmatch(text)]
            note = relation.note or (chain.arrow.note if chain.arrow else None)
            reason = " ".join(filter(None, (note, *(t for t in said if not t[:1].isdigit()))))
            named = (*(label for row in own for label in labels.get(row, ())), *shared, *tags)
            statement = Statement(
                chain.sides[k],
                relation.sign,
                chain.sides[k + 1] if chain.relations else "",
                piece.place.below(relation.line),
                "step",
                outline.current,
                outline,
                piece.spot,
                isinstance(piece, Inline),
                rows=own,
                labels=tuple(dict.fromkeys(named)),
                cites=tuple(dict.fromkeys((*references_in(reason), *cited))),
                reason=reason or None,
                conditions=tuple(condition.text for condition in chain.conditions),
                spellings=piece.spellings,
                chain=linked,
                display=display,
            )
            statement.role = _role(statement, is_first=not linked)
            for group in (linked, display, found[-1]):
                group.append(statement)
    return found


def _by_row(entries: list[tuple[int, str]]) -> dict[int, list[str]]:
    rows: dict[int, list[str]] = {}
    for row, text in entries:
        rows.setdefault(row, []).append(text)
    return rows


def _cited_by_sentence(piece: Display | Inline) -> list[str]:
    sentence, sequel = piece.spot.sentence, piece.spot.sequel
    after = sequel.cites if sequel and cues.justifies(sequel.text) else []
    formulas = list(sentence.formulas.values())[:20]  # Markdown writes $\eqref{a}$
    return [*sentence.cites, *references_in(" ".join(formulas)), *after]


def _role(statement: Statement, is_first: bool) -> Role:
    """A plain `=` that turns out to define a name gets its role when that is learnt."""
    lead, kind = statement.before, statement.block.kind
    is_named = is_first and statement.sign in EQUALS and shapes.is_lone(statement.left)
    if statement.sign in (":=", "=:"):
        return "where" if statement.is_inline and cues.explains_display(lead) else "definition"
    if statement.sign in ("\\leftarrow", "\\gets"):
        return "update"
    is_asked = statement.reason == "?" or (statement.sign == "\\equiv" and "modulo" in lead)
    if (is_asked or cues.claims(lead) or force_of(statement.spot) == "withheld") and is_first:
        return "claimed"
    if statement.is_inline and cues.exemplifies(statement.spot.sentence.text):
        return "example"
    if cues.is_case(lead) and kind not in ("theorem", "assumption"):
        return "case"
    if statement.sign in DECLARING:
        return "declaration"
    if is_named and statement.is_inline and cues.explains_display(lead) and cues.names(lead):
        return "where"
    is_supposed = cues.supposes(lead) or cues.fixes(lead) or cues.names(lead)
    if kind == "theorem":
        is_concluded = cues.concludes(lead) or not (statement.is_inline or is_supposed)
        return "conclusion" if is_concluded else "hypothesis"
    if is_named and _recurs(statement.left, statement.right):
        return "update"
    if kind == "assumption":
        return "assumption"
    if is_named and shapes.is_number(statement.right) and not cues.fixes(lead):
        return "value" if statement.is_inline else "step"
    if is_named and (cues.names(lead) or kind == "definition"):
        return "definition"
    if statement.is_inline and cues.restricts(lead) and not re.search("(?i)since|because", lead):
        return "case"
    if (is_first or statement.is_inline) and (cues.supposes(lead) or cues.fixes(lead)):
        return "assumption"
    return "mention" if statement.is_inline and is_first else "step"


def _recurs(left: str, right: str) -> bool:
    """`x_{t+1} = ...`, or `x_t = ... x_{t-1} ...`."""
    is_stepped = re.search(r"[_^(][{(]*[a-z](?:\+1)", shapes.compact(left))
    is_indexed = re.search(r"[_^(]", left) and re.search(r"[a-z]-1[})]", shapes.compact(right))
    return bool(is_stepped or (is_indexed and shapes.main_key(left) <= shapes.keys(right)))
