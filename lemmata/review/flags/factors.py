"""A letter that one row of a chain loses as a factor, while the rows beside it keep it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

from ...core import Term, num, rewrite
from ...kernel.free.language import GiveUp
from ...kernel.free.ring import Polynomial, as_number
from ...syntax.formulas.printer import print_tree
from ..algebra.setting import Setting
from ..slips.edits import occurrences, size
from ..slips.rows import rows_beside
from .flag import Flag
from .pairs import Pair
from .swaps import factor_edits
from .uses import Reading, letters_in

_SMALLEST = 6
"""The nodes of a part whose return in the next row is no accident."""
_BRACKET = re.compile(r"\s*(?:\\left|\\[bB]igg?l?)?[(\[]")
_ROUNDING = Fraction(1, 100)


def carried_factor(reading: Reading) -> Iterator[Flag]:
    """The rows above and below have a part, and this row has it with a factor less."""
    link = reading.statement
    if link.chain[-1] is link or not reading.sides:
        return
    setting = Setting(link)
    below, row = rows_beside(setting)[1], setting.right
    shared = set(occurrences(setting.left)).intersection(occurrences(below or row))
    lost = {part for part in shared - set(occurrences(row)) if size(part) >= _SMALLEST}
    others = {*occurrences(setting.left), *occurrences(below or row)}
    for edit in factor_edits(row, Term("tuple", tuple(lost))) if lost else ():
        for old, new in edit.ancestors(row)[1:]:
            if new in lost and old not in others and edit.new.free != edit.old.free:
                reason = (
                    f"This row has {print_tree(old)} where the rows above and below it have"
                    f" {print_tree(new)}."
                )
                yield Pair([link], [link]).flag("carried factor", reason, 1, edit)
                return


def _is_rounded(exact: Polynomial, rounded: Polynomial) -> bool:
    ratios = (Fraction(rounded[term]) / value for term, value in exact.items())
    return exact.keys() == rounded.keys() and all(abs(r - 1) <= _ROUNDING for r in ratios)


def _with_decimals(tree: Term) -> Term:
    """Roots of numbers as decimals, which the algebra would keep as they are."""

    def rounded(node: Term) -> Term:
        is_root = node.op == "sqrt" and node.args[0].op == "num" and node.args[0].value < 10**12
        return num(Fraction(float(node.args[0].value) ** 0.5)) if is_root else node

    return rewrite(tree, rounded)


def lost_factor(reading: Reading) -> Iterator[Flag]:
    """A link that holds, exactly or but for rounding, once a letter is put back as a factor."""
    link = reading.statement
    if not reading.sides or link.sign not in ("=", r"\approx") or not link.chain[1:]:
        return
    left, right = map(letters_in, reading.sides)
    if len(left - right) != 1 or not right or not right <= left or link.chain[0] is link:
        return
    ends = (use.holder.span[1] for use in reading.uses if use.name not in right and use.holder.span)
    if any(_BRACKET.match(link.text, end) for end in ends):  # the letter may be a map
        return
    pair = Pair([link], [link])
    is_rounded = any(n.op == "num" and n.value.denominator > 1 for n in pair.new[1].walk())
    if not pair.is_plain or (link.sign != "=" and not is_rounded):
        return
    with suppress(GiveUp):
        # The letter may be the identity, or the right side a unit vector, which is 1 here.
        if pair.are_equal(*pair.new) or as_number(pair.form(pair.new[1])) is not None:
            return
        exact = pair.form(_with_decimals(pair.new[0]) if is_rounded else pair.new[0])
        for edit in factor_edits(pair.new[1], pair.new[0]):
            new = edit.applied(pair.new[1])
            if letters_in(new) == left and (
                _is_rounded(exact, pair.form(_with_decimals(new)))
                if is_rounded
                else pair.are_equal(pair.new[0], new)
            ):
                (letter,) = left - right
                reason = (
                    f"The right side has lost the factor {letter}, and agrees with it put back."
                )
                if not _has_a_value(pair.setting, letter):
                    yield pair.flag("lost factor", reason, 1, edit)
                return


def _has_a_value(setting: Setting, letter: str) -> bool:
    """Whether the text gives the letter a value, which may be 1."""
    sides = ((s.left, s.right) for s in setting.scope if s.chain is not setting.statement.chain)
    return any(
        len(a) < 40 and letter in letters_in(setting.tree(a)) and not setting.tree(b).free
        for a, b in sides
    )


RULES = (carried_factor, lost_factor)
