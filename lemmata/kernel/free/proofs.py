"""The certificate of a step: the premises to rewrite with, after which its sides agree."""

from __future__ import annotations

from collections.abc import Sequence

from ...core import Claim
from ..evidence import Certificate
from .algebra import Algebra
from .language import GiveUp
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
