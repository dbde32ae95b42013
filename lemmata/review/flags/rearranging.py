"""A relation that is the one before it with terms moved or factors cleared, but for one edit."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from ...core import Term
from ...core.latex import SIGNS
from ...elaborate.documents.statements import Statement
from ...kernel.free.language import GiveUp
from ...kernel.free.ring import Polynomial, minus
from .. import quiet
from ..slips.edits import Edit
from .flag import Flag
from .pairs import Pair, Run, Sides, direction, text_of
from .swaps import names_in
from .uses import Reading, letters_in

_MAX_EARLIER = 3
_OF_ARRAYS = ("norm", "named_norm", "bars", "trace", "det", "inner", "matrix")
"""Taken as numbers, relations with these look alike by accident."""


def _sources(later: Statement) -> Iterator[Run]:
    """The row before it, the display that words lead on from, and the relations that it cites."""
    own = [s for s in later.display if s.position < later.position]
    is_led_to = any(map(str.isalpha, later.before)) or later.antecedents or later.reason
    ends = [s for s in later.previous_display() if s.chain[-1] is s and is_led_to]
    for other in dict.fromkeys([*own[-1:], *ends[-_MAX_EARLIER:], *later.cited()[:_MAX_EARLIER]]):
        chain = other.chain[: other.chain.index(other) + 1]
        yield from [[other], chain] if chain[1:] else [chain]


def _core(pair: Pair, sides: Sides) -> Polynomial | None:
    """The largest factor of the difference of the sides, which rearranging leaves alone."""
    algebra = pair.model.algebra
    difference = minus(*map(pair.form, sides))
    powers = algebra.split(difference)[1] if len(difference) > 1 else ()
    bodies = [algebra.atoms[atom].body for atom, exponent in powers if exponent > 0]
    core = max(filter(None, bodies), key=len, default={})
    return core if len({atom for powers, _ in core for atom, _ in powers}) > 1 else None


def _signs(sides: Sides) -> list[Sides]:
    """`|a| > b` may go on as `a > b` or as `-a > b`."""
    left, right = sides
    return [sides, *([(left.args[0], right), (-left.args[0], right)] if left.op == "bars" else ())]


def _is_likely(pair: Pair, edit: Edit) -> bool:
    """A letter may be an operator or a matrix, so it takes only a power that it had before."""
    if edit.kind == "power" and edit.new.op == "pow":
        return edit.new in Term("tuple", pair.old).walk()
    return edit.kind != "factor" or bool(edit.old.free)  # a number may stand for a name


def _compared(pair: Pair) -> Flag | bool:
    """True if the later relation is a rearrangement, and a flag if one edit makes it one."""
    inner = (side.args[0] if side.op == "bars" else side for side in (*pair.old, *pair.new))
    if any(side.has(*_OF_ARRAYS) for side in inner):
        return False
    cores = [core for sides in _signs(pair.old) if (core := _core(pair, sides))]
    if not cores or _core(pair, pair.new) in cores or pair.are_equal(*pair.new):
        return bool(cores)
    kept = [pair.form(side) for side in pair.old]
    left, right = map(pair.form, pair.new)
    is_new = not set(names_in(Term("tuple", pair.new))) <= set(names_in(Term("tuple", pair.old)))
    if is_new or left.items() & right.items():  # a new quantity, or two that the algebra confuses
        return False
    for side, edit, new in pair.edited(1, 0):
        if _is_likely(pair, edit) and _core(pair, new) in cores:
            # With a side in common, the two may as well be parallel statements.
            if any(pair.form(tree) in kept for tree in new if tree.free):
                return False
            reason = (
                f"It is no rearrangement of {text_of(pair.earlier)} ({pair.earlier[-1].place}),"
                " but one edit makes it one."
            )
            # A relation that is nearly the one before is too often another result.
            return replace(pair.flag("rearrangement", reason, side, edit), is_warning=True)
    return False


def rearranged(reading: Reading) -> Iterator[Flag]:
    statement = reading.statement
    if reading.tree.op != "or":
        yield from _rearranged(statement)
    for part in reading.tree.args if reading.tree.op == "or" else ():
        spans = [side.span for side in part.args if side.span]
        if part.op in SIGNS and len(spans) == 2:  # each alternative is a relation of its own
            left, right = (statement.text[start:end] for start, end in spans)
            later = replace(statement, left=left, sign=SIGNS[part.op], right=right)
            later.chain = [later]
            for flag in _rearranged(later):
                starts = [spans[0][0], spans[1][1] - len(later.text)]
                shifts = [starts[span[0] >= len(left)] for span, _ in flag.changes]
                moved = zip(flag.changes, shifts, strict=True)
                changes = tuple(((a + by, b + by), new) for ((a, b), new), by in moved)
                yield replace(flag, statement=statement, changes=changes)


def _rearranged(later: Statement) -> Iterator[Flag]:
    own, letters = direction([later]), letters_in(later.tree)
    is_supposed = later.role in ("assumption", "hypothesis")
    if later.chain[0] is not later or later.is_inline or is_supposed or own is None:
        return
    flags = []
    for run in _sources(later):
        theirs = direction(run)
        known = letters_in(Term("tuple", (run[0].tree, run[-1].tree)))
        if theirs is None or bool(theirs) != bool(own) or not letters <= known:
            continue
        pair = Pair(run, [later])
        is_whole = len(pair.letters - letters) <= quiet.is_rearranging(later.before)
        if pair.is_plain and is_whole and pair.new[0] not in pair.old:
            with suppress(GiveUp):
                if (found := _compared(pair)) is True:
                    return
                flags += [found] if isinstance(found, Flag) else []
    yield from flags[:1]


RULES = (rearranged,)
