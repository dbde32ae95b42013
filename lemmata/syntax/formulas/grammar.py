"""The rules that the parts of the grammar call on one another. `parser.py` supplies them."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Self, TypeVar

from ...core import Term
from .cursor import Cursor
from .errors import Unreadable

T = TypeVar("T")
State = tuple[int, int, tuple[str, ...], str, int]


class Grammar(Cursor, ABC):
    open_bar = ""
    """The bar that the next such bar would close."""
    integrals = 0
    """How many integrals are waiting for their differential."""
    differential: Term | None = None
    """The variable of a differential that was found in a numerator."""
    is_exponent = False
    last_operator: Term | None = None
    """The latest sum or limit, whose body no bracket ends."""

    def state(self) -> State:
        return self.position, self.depth, self.bound, self.open_bar, self.integrals

    def restore(self, state: State) -> None:
        position, self.depth, self.bound, self.open_bar, self.integrals = state
        self.move_to(position)

    def either(self, kind: str, special: Callable[[], T], general: Callable[[], T]) -> T:
        """What the special rule reads; failing that, a node of a general kind, if it is wanted."""
        if kind not in self.reading.general:
            return special()
        state = self.state()
        try:
            return special()
        except Unreadable:
            self.restore(state)
            if not self.is_within_limits:
                raise
        return general()

    @abstractmethod
    def statement(self) -> Term:
        """All the tokens, as a condition or an expression."""

    @abstractmethod
    def whole(self) -> Term:
        """All the tokens, as an expression."""

    @abstractmethod
    def listed(self) -> list[Term]:
        """All the tokens, as expressions with commas or semicolons between them."""

    @abstractmethod
    def expression(self) -> Term:
        """A sum of products."""

    @abstractmethod
    def product(self, first: Term | None = None, until: Callable[[], bool] | None = None) -> Term:
        """Factors with or without signs between them, of which `first` is already taken."""

    @abstractmethod
    def run(self, first: Term | None = None, *, until_operator: bool = False) -> Term:
        """Factors with no sign between them."""

    @abstractmethod
    def signed_factor(self) -> Term: ...

    @abstractmethod
    def factor(self) -> Term:
        """A primary with the scripts, primes and factorial signs after it."""

    @abstractmethod
    def primary(self) -> Term: ...

    @abstractmethod
    def postfixed(self, term: Term, start: int) -> Term: ...

    @abstractmethod
    def raised(self, base: Term, above: Self, start: int) -> Term: ...

    @abstractmethod
    def starts_factor(self) -> bool: ...

    @abstractmethod
    def at_operator(self) -> bool:
        """Whether a function, sum or derivative begins here, to end a bracketless argument."""
