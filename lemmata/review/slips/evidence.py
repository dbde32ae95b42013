"""Whether there is enough evidence that an edit undoes a slip.

A step that we cannot follow mostly rests on a fact that we do not know, and now and then that fact
is one edit away from an identity, as p(z | x, y) = p(z | x) is. So a flag needs evidence that such
a coincidence is unlikely. The freer the edit and the smaller the step, the more it needs.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import takewhile

from ...core import FUNCTIONS, Term
from ...elaborate import conventions
from ...elaborate.documents.statements import Statement
from ...syntax.formulas.trees import parse
from .. import quiet
from ..algebra.premises import Fact, is_name
from ..algebra.setting import APPLIED, Setting, head_of, is_word
from . import memory
from .edits import Edit, size
from .repairs import Slip
from .rows import Rows
from .sketches import is_transpose

_LEAST_SIZE = {"sign": 10, "number": 10, "index": 16, "power": 16, "factor": 16, "symbol": 22}
"""The nodes of a step which one edit of each kind does not repair by chance."""
_AMPLE = 3
"""The names that must agree round a conflict, unless it is a firm one of signs."""
_NEAR, _BESIDE = 16, 5
"""How many statements back a display, and a remark in passing, are taken to be meant."""
_MAX_PREMISES = 4
_LONG = 30
"""The nodes of a row that is too long to be written again for one change. A sign is more often
the whole point, as in a symmetry, so it needs twice as many."""
_LASTING = ("definition", "update", "where")
_ELEMENTARY = ("exp", "log", "sqrt", "abs", "root")
_NAMES = ("sub", *APPLIED)
_HOLDERS = (*APPLIED, "given", "probability")


def shown(rows: Rows, slips: list[Slip], is_proved: Callable[[Slip], bool]) -> Iterator[Slip]:
    """`is_proved` says whether the edited step holds in general, and not only for numbers."""
    if any(_leaves_nothing(rows, slip) for slip in slips):
        slips = [slip for slip in slips if slip.is_confirmed]
    return (slip for slip in slips if _is_shown(rows, slip, is_proved))


def _is_shown(rows: Rows, slip: Slip, is_proved: Callable[[Slip], bool]) -> bool:
    edit = slip.edit
    around = [old for old, _ in edit.ancestors(rows.sides[slip.side])]
    if _is_label(edit, around):
        return False
    if slip.evidence == "carried":
        is_doubtful = _may_turn_sign(rows, edit) or (_is_invented(slip) and edit.old.op != "norm")
        return not is_doubtful and _is_carried(rows, slip, around)
    return (
        _is_derivation(rows.setting, slip, around)
        and (_has_firm_premises(rows.setting.statement, slip.facts) or slip.is_confirmed)
        and (not _may_be_chance(rows, slip, around) or _has_witness(rows, slip, around))
        and (not _may_turn_sign(rows, edit) or is_proved(slip))
        and (not _is_invented(slip) or (_is_often_lost(slip) and is_proved(slip)))
    )


def _may_be_chance(rows: Rows, slip: Slip, around: list[Term]) -> bool:
    """A sum in the letters of the other side is an expansion, however small."""
    left, right = rows.sides
    is_expansion = not slip.facts and left.free == right.free and "add" in (left.op, right.op)
    return (_is_small(rows, slip.edit) and not is_expansion) or _is_free(rows, slip, around)


def _has_witness(rows: Rows, slip: Slip, around: list[Term]) -> bool:
    """A sign may go and come back for one reason, so there the row beyond is not enough."""
    return (slip.is_confirmed and slip.edit.kind != "sign") or _is_carried(rows, slip, around)


def _is_small(rows: Rows, edit: Edit) -> bool:
    return sum(map(size, rows.sides)) < _LEAST_SIZE[edit.kind]


def _is_carried(rows: Rows, slip: Slip, around: list[Term]) -> bool:
    """Whether the edit restores a part that the step carries along, and nothing makes up for."""
    edit = slip.edit
    if rows.is_flanked(slip.side, edit):
        return edit.kind != "symbol" or not (
            edit.old.value in conventions.ITERATION
            or _is_argument(edit, around)
            or _is_variant(edit)
        )
    return not _is_small(rows, edit) and (
        _is_miscopied(rows, slip) or _ends_conflict(rows, slip, around)
    )


def _is_miscopied(rows: Rows, slip: Slip) -> bool:
    """A part with another sign, or a name that is written only here for one that is in use."""
    pair, statement = rows.miscopied(slip.side, slip.edit), rows.setting.statement
    if pair is None or slip.edit.kind == "sign":
        return pair is not None
    is_first_row = slip.side == 0 and statement.chain[0] is statement
    if is_first_row or _is_variant(slip.edit) or _is_explained(statement, pair[0]):
        return False
    return [memory.is_stray(statement.outline, name) for name in pair] == [True, False]


def _ends_conflict(rows: Rows, slip: Slip, around: list[Term]) -> bool:
    edit, conflicts = slip.edit, rows.resolved(slip.side, slip.edit)
    is_ample = any(conflict.support >= _AMPLE for conflict in conflicts)
    is_firm = any(c.is_firm and (c.kind == "sign" or c.support >= _AMPLE) for c in conflicts)
    if edit.kind == "symbol":  # a letter that gives way to another everywhere is substituted
        is_mixed = all({edit.old.value, edit.new.value} <= side.free for side in rows.sides)
        witnesses = is_firm + slip.is_confirmed + is_mixed
        return is_ample and witnesses >= 2 and not _is_argument(edit, around)
    is_witnessed = edit.kind == "sign" or (edit.kind == "index" and not rows.match.lost)
    return is_firm or (is_ample and is_witnessed and slip.is_confirmed)


def _has_firm_premises(statement: Statement, facts: tuple[Fact, ...]) -> bool:
    """An equation from another example or case may not hold here, whatever its letters."""

    def is_firm(link: Statement) -> bool:
        is_passing = link.is_inline and link.role not in ("assumption", "hypothesis")
        reach = _BESIDE if is_passing else _NEAR
        is_near = link.position < statement.position <= link.position + reach
        return link.role in _LASTING or link.chain is statement.chain or is_near

    firm = (fact.is_cited or all(map(is_firm, fact.links)) for fact in facts)
    return len(set(facts)) <= _MAX_PREMISES and all(firm)


def _is_derivation(setting: Setting, slip: Slip, around: list[Term]) -> bool:
    """An equation that stands alone is often a constraint, unless it expands a sum or cites."""
    statement, sides = setting.statement, (setting.left, setting.right)
    if statement.chain[1:] or (slip.facts and statement.cites):
        return True
    has_lone_side = any(is_name(side) or side.op == "num" for side in sides)
    is_in_name = slip.edit.kind == "symbol" or any(node.op in _NAMES for node in around[1:])
    is_expansion = any(side.has("add") for side in sides) and slip.edit.kind != "index"
    return is_expansion and not (statement.reason or has_lone_side or is_in_name)


def _is_free(rows: Rows, slip: Slip, around: list[Term]) -> bool:
    """Whether the edit could make a fact that is unknown to us look like an identity."""
    edit = slip.edit
    if edit.kind == "symbol":  # the paper may have said that the one is the other
        return bool(slip.facts) or _is_variant(edit) or _is_open_to_any(rows, edit, around)
    if edit.kind == "index" and len(set(_names_in(rows.sides[0]))) == 1:
        return True  # a recurrence, or a quantity that is conserved
    first = rows.sides[0]
    if slip.facts and first.op == "mul" and first.args[0].value in conventions.OPERATOR:
        return True  # we read the variation of a defined quantity as a multiple of it
    if edit.old.op == "num" and around[1:] and around[1].op in _NAMES:
        return True  # p(0) and p(1) are two quantities
    is_range = edit.kind == "index" and around[1].op in ("sum", "prod")
    is_in_function = any(n.op in FUNCTIONS and n.op not in _ELEMENTARY for n in around[1:])
    return is_in_function or (is_range and bool(slip.facts))  # it may be even, odd or periodic


def _is_open_to_any(rows: Rows, edit: Edit, around: list[Term]) -> bool:
    """Whether the letter stands where independence or symmetry may put another.

    So it does in a density, as the index of terms that have one law, and in a name that the step
    does not otherwise have.
    """
    holder = around[1].op if around[1:] else ""
    if holder in _HOLDERS or (holder == "sub" and edit.old.value in conventions.ITERATION):
        return True
    named = takewhile(lambda pair: head_of(pair[1]) == edit.new.value, edit.ancestors(around[-1]))
    names = [new for _, new in named if new.op in _NAMES]
    is_new = bool(names) and not any(names[0] in side.walk() for side in rows.sides)
    return is_new or _is_argument(edit, around)


def _names_in(tree: Term) -> Iterator[Term]:
    if tree.op in ("sym", *_NAMES):
        yield tree
    else:
        yield from (name for part in tree.args for name in _names_in(part))


def _is_variant(edit: Edit) -> bool:
    """Two letters that differ in an accent, as an event and its complement do."""
    return conventions.undecorated(edit.old.value) == conventions.undecorated(edit.new.value)


def _is_argument(edit: Edit, around: list[Term]) -> bool:
    """A variable of a density or an entropy, which independence may drop or exchange."""
    holder = next((node for node in around[1:] if node.op != "sub"), None)
    is_held = holder is not None and holder.op in _HOLDERS
    is_head = holder is not None and head_of(holder) == edit.old.value
    return is_held and not is_head and edit.old.value not in conventions.GREEK


def _is_label(edit: Edit, around: list[Term]) -> bool:
    return bool(around[1:]) and around[1].op == "sub" and edit.path[-1] > 0 and is_word(around[1])


def _is_explained(statement: Statement, name: Term) -> bool:
    """Whether the words round a display have a name with the same letter."""
    sentences = filter(None, (statement.spot.sentence, statement.spot.sequel))
    texts = (text for sentence in sentences for text in sentence.formulas.values())
    said = (head_of(other) for text in texts for other in _names_in(parse(text).tree))
    return not statement.is_inline and head_of(name) in said


def _leaves_nothing(rows: Rows, slip: Slip) -> bool:
    """Nobody writes a step that changes nothing, so there the difference is meant."""
    a, b = rows.edited(slip.side, slip.edit)
    is_same = Counter(a.args) == Counter(b.args) if a.op == b.op == "add" else a == b
    return is_same and size(a) < _LONG * (2 if slip.edit.kind == "sign" else 1)


def _is_invented(slip: Slip) -> bool:
    """A power or a factor that no other row shows there. Among so many places, one may well fit."""
    edit = slip.edit
    is_added = edit.kind in ("power", "factor") and size(edit.new) > size(edit.old)
    return is_added and not (slip.twin or slip.is_confirmed)


def _is_often_lost(slip: Slip) -> bool:
    """A factor of 2, or a square in a step that needs no premise."""
    new = slip.edit.new
    return new.op != "pow" or (new.args[1].op == "num" and not slip.facts)


def _may_turn_sign(rows: Rows, edit: Edit) -> bool:
    """Whether the step has a transpose or drops bars, and so may turn the sign that is edited.

    For positive numbers neither changes anything, but a matrix may be skew and a number negative.
    """
    if edit.kind != "sign":
        return False
    bars = [{node for node in side.walk() if node.op == "bars"} for side in rows.sides]
    is_unbarred = len(bars[0]) != len(bars[1]) and any(
        edit.old.free <= node.free or not edit.path for node in bars[0] ^ bars[1]
    )
    is_transposed = any(is_transpose(node) for side in rows.sides for node in side.walk())
    return is_unbarred or (is_transposed and quiet.knows_skew(rows.setting.statement.outline))
