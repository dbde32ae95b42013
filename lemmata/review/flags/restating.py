"""A formula that is given twice, or a theorem and the end of its proof, differing by one edit."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

from ...core import Term
from ...core.recall import asked
from ...elaborate.documents.statements import Outline, Statement
from ...kernel.free.language import GiveUp
from ...kernel.free.ring import minus
from ...syntax.documents.shapes import compact
from ...syntax.formulas.printer import print_tree
from .. import quiet
from .flag import Flag
from .pairs import Pair, Run, direction, text_of
from .uses import Reading, letters_in

_MAX_EARLIER = 3
_SMALLEST = 10
"""The nodes of a formula whose likeness to another is no accident."""
_STATED = ("step", "definition", "conclusion", "claimed")


@lru_cache(maxsize=2)
def _by_left_side(outline: Outline) -> dict[str, list[Run]]:
    found: dict[str, list[Run]] = {}
    for statement in outline.statements:
        if statement.chain[-1] is statement and statement.sign:
            found.setdefault(compact(statement.chain[0].left), []).append(statement.chain)
    return found


@asked
def _about_the_same(later: Statement) -> tuple[list[Run], bool]:
    """The last earlier chains with its left side, and whether it is its block's last such."""
    run = later.chain
    others = _by_left_side(later.outline).get(compact(run[0].left), [])
    is_last = not any(o[0].block is later.block and o[0].position > later.position for o in others)
    return [o for o in others if o[-1].position < run[0].position][-_MAX_EARLIER:], is_last


def _proves(later: Statement, earlier: Statement) -> bool:
    is_its_proof = any(block.proves is earlier.block for block in later.block.lineage)
    return is_its_proof and earlier.role == "conclusion" and not later.is_inline


def _is_variant(earlier: Run, later: Run) -> bool:
    """Whether the text sets the two apart, as cases or as alternatives."""
    first, second = earlier[0], later[0]
    is_restricted = (first.conditions, first.antecedents) != (second.conditions, second.antecedents)
    is_listed = first.display is second.display or first.is_inline or second.is_inline
    is_stated = first.role in _STATED and second.role in _STATED
    return is_restricted or is_listed or not is_stated or quiet.is_variant(second.before)


def _implies(pair: Pair, stronger: Term, weaker: Term, way: int) -> bool:
    gap = minus(pair.form(weaker), pair.form(stronger))
    return bool(way) and all(coefficient * way > 0 for coefficient in gap.values())


def _compared(pair: Pair, way: int, *, is_proof: bool) -> Flag | bool:
    """True if the two agree, and a flag if one edit of a number, sign or power makes them."""
    old, new = pair.old[1], pair.new[1]
    if old == new:
        return True
    wanted = print_tree(old)
    edited = ((edit, sides[1]) for _, edit, sides in pair.edited(1) if edit.kind != "symbol")
    # Outside a proof the two must also be written alike, or the later may be a result of its own.
    edit = next(
        (e for e, t in edited if (pair.are_equal(old, t) if is_proof else print_tree(t) == wanted)),
        None,
    )
    if edit is None:
        return False
    if pair.are_equal(old, new) or _implies(pair, *((new, old) if is_proof else (old, new)), way):
        return True
    said = "the theorem, which says" if is_proof else "the earlier"
    reason = (
        f"It differs in one place from {said} {text_of(pair.earlier)} ({pair.earlier[-1].place})."
    )
    flag = pair.flag("proof's last line" if is_proof else "restatement", reason, 1, edit)
    return replace(flag, is_warning=not (is_proof or _is_recalled(pair.earlier, pair.later)))


def _is_recalled(earlier: Run, later: Run) -> bool:
    """Unless the text says that it repeats a formula, the later may be that of another case."""
    return quiet.is_recalling(later[0].before) or not set(later[0].cited()).isdisjoint(earlier)


def restated(reading: Reading) -> Iterator[Flag]:
    later = reading.statement
    run, way = later.chain, direction(later.chain)
    if not reading.sides or run[-1] is not later or way is None:
        return
    others, is_last = _about_the_same(later)
    for earlier in reversed(others):
        is_proof = _proves(later, earlier[-1]) and is_last
        is_large = len(list(reading.sides[1].walk())) >= _SMALLEST
        if direction(earlier) != way or not (
            is_proof or (is_large and not _is_variant(earlier, run))
        ):
            continue
        pair = Pair(earlier, run)
        is_same_name = pair.old[0] == pair.new[0]
        if is_same_name and pair.is_plain and letters_in(pair.new[1]) <= letters_in(pair.old[1]):
            with suppress(GiveUp):
                found = _compared(pair, way, is_proof=is_proof)
                if found:
                    yield from [found] if isinstance(found, Flag) else []
                    return


RULES = (restated,)
