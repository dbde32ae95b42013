"""The certificate of a step: the premises to rewrite with, after which its sides agree."""

from __future__ import annotations

from collections.abc import Sequence

from ...core import Claim
from ..evidence import Certificate
from .algebra import Algebra
from .language import GiveUp
from .order import Move, Order
from .rewriting import Rewrite, rewriter


class FreeProof(Certificate):
    method = "free algebra"

    def __init__(self, algebra: Algebra, rewrites: Sequence[Rewrite]) -> None:
        self._algebra, self._rewrites = algebra, rewrites

    def proves(self, sequent: Claim) -> bool:
        """The sequent's statement and assumptions are equations in the algebra's language."""
        algebra = self._algebra
        if sequent.statement.op != "eq":
            return False
        try:
            residue = algebra.difference(*sequent.statement.args)
            for rewrite in self._rewrites:
                if rewrite.premise not in sequent.assumptions or rewrite.premise.op != "eq":
                    return False
                residue = rewriter(algebra, rewrite)(residue)
            return algebra.vanishes(residue)
        except GiveUp:
            return False


class FreeBound(Certificate):
    method = "free algebra"

    def __init__(self, algebra: Algebra, moves: Sequence[Move]) -> None:
        self._algebra, self._moves = algebra, moves
        kinds = dict.fromkeys(move.kind for move in moves if move.kind != "premise")
        self.method = ", ".join((self.method, *kinds))

    def proves(self, sequent: Claim) -> bool:
        if sequent.statement.op != "le":
            return False
        order = Order(self._algebra, sequent.assumptions, lambda _: self._moves)
        try:
            return (
                order.reasons(self._algebra.difference(*sequent.statement.args[::-1])) is not None
            )
        except GiveUp:
            return False
