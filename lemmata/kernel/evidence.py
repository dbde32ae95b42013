"""The grounds on which a claim can be proved or refuted. `verdicts.conclude` weighs them."""

from __future__ import annotations

from abc import ABC, abstractmethod

from ..core import Claim, Counterexample, Result
from ..core.records import record


@record
class Witness:
    """A point at which the kernel found the assumptions met and the claim false."""

    example: Counterexample
    method: str
    is_enclosed: bool = True
    """False if a side has no enclosure, so that two numerical estimates had to agree."""


@record
class NormalForm:
    """The kernel's prover brought the claim to a form in which it plainly holds."""

    method: str
    provisos: tuple[str, ...] = ()
    """What its rules need and no assumption can state, in LaTeX."""
    consulted: tuple[str, ...] = ()
    """The outside solvers whose word it took for a sign."""


@record
class Series:
    """An asymptotic expansion. The kernel checks its constants, but not the expansion itself."""

    method: str
    example: Counterexample | None = None
    """Where the claim fails; None if the expansion proves it."""
    consulted: tuple[str, ...] = ()


@record
class Oracle:
    """The word of something outside the kernel: a library, a test, or a prover of our own."""

    name: str
    method: str
    example: Counterexample | None = None
    """Where the claim fails; None if the oracle says that it holds."""
    lemmas: tuple[Result, ...] = ()
    """The proofs that it builds on. What they trust and need is passed on."""
    consulted: tuple[str, ...] = ()


class Certificate(ABC):
    """An argument that anything may find, because a subclass in the kernel checks it."""

    method: str
    lemmas: tuple[Result, ...] = ()
    consulted: tuple[str, ...] = ()
    """The outside solvers whose word its check took for a sign."""

    @abstractmethod
    def proves(self, sequent: Claim) -> bool: ...


Evidence = Witness | NormalForm | Series | Oracle | Certificate
