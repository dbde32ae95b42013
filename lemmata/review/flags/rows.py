"""A link that fails at a point with no small repair, where other rows show whose fault it is."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from ...core import Claim, Term
from ...core.outcome import HOLDS
from ...kernel.free.language import GiveUp
from ...provers.decide import decide
from ...syntax.formulas.trees import parse
from ..slips.edits import Edit, Path
from .flag import Flag
from .pairs import Pair
from .uses import Reading, letters_in

_RANGED = ("sum", "prod", "integral")


def odd_row(reading: Reading) -> Iterator[Flag]:
    """The rows above and below it are equal, and it brings in no letter of its own."""
    link = reading.statement
    below = link.chain[link.chain.index(link) + 1 :][:1]
    if not (reading.failure and reading.sides and below and link.sign == below[0].sign == "="):
        return
    around = replace(link.step, right=below[0].right)
    claim = around.claim()
    known = letters_in(reading.sides[0]) | letters_in(parse(below[0].right).tree)
    if not isinstance(claim, Claim) or claim.trivial or not letters_in(reading.sides[1]) <= known:
        return
    if decide(claim, reading.settings).verdict in HOLDS:
        reason = (
            f"The rows above and below this one are equal, and it differs from them at"
            f" {reading.failure}."
        )
        yield Flag(link, reading.sides[1], "odd row", reason, other=below[0])


def _operators(tree: Term, path: Path = ()) -> Iterator[tuple[Path, Term]]:
    if tree.op in _RANGED:
        yield path, tree
    for k, part in enumerate(tree.args):
        yield from _operators(part, (*path, k))


def _limit_edits(tree: Term, other: Term) -> Iterator[Edit]:
    """One limit of a sum, as the other side has it for the same index."""
    for path, own in _operators(tree):
        for _, theirs in _operators(other):
            is_alike = (own.op, own.args[1]) == (theirs.op, theirs.args[1])
            differing = [k for k in (2, 3) if own.args[k] != theirs.args[k]]
            if is_alike and len(differing) == 1 and own.args[differing[0]].span:
                (k,) = differing
                yield Edit("symbol", (*path, k), own.args[k], theirs.args[k])


def changed_limit(reading: Reading) -> Iterator[Flag]:
    link = reading.statement
    if not (reading.failure and link.sign == "=" and link.chain[1:] and reading.tree.has(*_RANGED)):
        return
    pair = Pair([link], [link])
    # The first row of a chain has no row above to vouch for it, so the simpler limit is believed.
    sides = (0, 1) if link.chain[0] is link else (1,)
    found = [(side, e) for side in sides for e in _limit_edits(pair.new[side], pair.new[1 - side])]
    with suppress(GiveUp):
        for side, edit in sorted(found, key=lambda entry: len(entry[1].new.free)):
            if pair.are_equal(edit.applied(pair.new[side]), pair.new[1 - side]):
                reason = f"It fails at {reading.failure}, but holds with like limits."
                yield pair.flag("changed limit", reason, side, edit)
                return


RULES = (changed_limit, odd_row)
