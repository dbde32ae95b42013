"""The certificate of a step: the premises to rewrite with, after which its sides agree."""

from __future__ import annotations

from collections.abc import Sequence

from ...core import Claim
from ..evidence import Certificate
from .algebra import Algebra
from .language import GiveUp
from .moves import Move
from .order import Order
from .rewriting import Rewrite, rewriter
from .ring import Polynomial


class FreeProof(Certificate):
    method = "free algebra"

    def __init__(self, algebra: Algebra, rewrites: Sequence[Rewrite]) -> None:
        self._algebra, self._rewrites = algebra, rewrites

    def proves(self, sequent: Claim) -> bool:
        """The sequent's statement and assumptions are equations in the algebra's language."""
        if sequent.statement.op != "eq":
            return False
        try:
            return self._algebra.vanishes(_gap(self._algebra, sequent, self._rewrites))
        except GiveUp:
            return False


def _gap(algebra: Algebra, sequent: Claim, rewrites: Sequence[Rewrite]) -> Polynomial:
    """The right side less the left, after the rewrites."""
    gap = algebra.difference(*sequent.statement.args[::-1])
    for rewrite in rewrites:
        if rewrite.premise not in sequent.assumptions or rewrite.premise.op != "eq":
            raise GiveUp
        gap = rewriter(algebra, rewrite)(gap)
    return gap


class FreeBound(Certificate):
    method = "free algebra"

    def __init__(
        self, algebra: Algebra, moves: Sequence[Move], rewrites: Sequence[Rewrite]
    ) -> None:
        self._algebra, self._moves, self._rewrites = algebra, moves, rewrites
        kinds = dict.fromkeys(move.kind for move in moves if move.kind != "premise")
        self.method = ", ".join((self.method, *kinds))

    def proves(self, sequent: Claim) -> bool:
        if sequent.statement.op != "le":
            return False
        order = Order(self._algebra, sequent.assumptions, lambda _: self._moves)
        try:
            return order.reasons(_gap(self._algebra, sequent, self._rewrites)) is not None
        except GiveUp:
            return False
