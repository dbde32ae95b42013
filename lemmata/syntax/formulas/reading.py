"""One way to read a formula: what is known of its letters, and the side taken in each doubt."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field

from ...core.caching import shared
from ...core.records import record


@record
class Letters:
    """What the parser must know of names. `f_` stands for f with any subscript."""

    functions: frozenset[str] = frozenset()
    """Declared or defined."""
    arbitrary: frozenset[str] = frozenset()
    """Declared only."""
    values: frozenset[str] = frozenset()
    """Written somewhere without a bracket after them."""
    assumed: frozenset[str] = frozenset()
    """Those of them that an assumption has."""
    primed: frozenset[str] = frozenset()
    """Written as only a function is: with a prime before a bracket, or as the name of a law."""
    dimensions: frozenset[str] = frozenset()
    has_distributions: bool = False
    outcomes: frozenset[str] = frozenset()
    r"""Summed over with no bounds, as the x of `\sum_x p(x)`."""
    iterates: frozenset[str] = frozenset()
    r"""Declared as in `x^k \in \mathbb{R}^n`, so that their superscripts are no powers."""
    applied: frozenset[str] = frozenset()
    """Written before what can only be arguments, as in `p(x)`; `V^` is for V with a superscript."""
    indexed_above: frozenset[str] = frozenset()
    """Written as in `x^{(t)}`, so that `x^{(t+1)}` is likely to be no power either."""
    primes_transpose: bool = False
    """Written as in `(X'X)^{-1}`, so that the prime of a capital or a bold letter is a mark."""

    def __or__(self, other: Letters) -> Letters:
        joined = Letters(
            self.functions | other.functions,
            self.arbitrary | other.arbitrary,
            self.values | other.values,
            self.assumed | other.assumed,
            self.primed | other.primed,
            self.dimensions | other.dimensions,
            self.has_distributions or other.has_distributions,
            self.outcomes | other.outcomes,
            self.iterates | other.iterates,
            self.applied | other.applied,
            self.indexed_above | other.indexed_above,
            self.primes_transpose or other.primes_transpose,
        )
        return shared(joined)


@dataclass(slots=True)
class Reading:
    letters: Letters
    flipped: frozenset[str] = frozenset()
    doubts: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """Each doubt met, in words, with the assumptions that would remove it."""
    fallbacks: set[str] = field(default_factory=set)
    """The doubts whose other side counts only if the shapes cannot agree without it."""
    consulted: bool = False
    """Whether other `letters` could have given another result."""
    in_assumption: bool = False
    work: Counter[str] = field(default_factory=Counter)
    """The factors parsed in each text. Looking ahead inside looking ahead would explode."""
    general: frozenset[str] = frozenset()
    """The kinds of `nodes.GENERAL` that the caller has a use for. The others are refused."""

    def other_way(self, doubt: str, *assume: str) -> bool:
        """Note a doubt, and say whether this reading takes its less likely side.

        Doubts in the same words are settled together: an author keeps to one habit.
        """
        self.consulted = True
        self.doubts.setdefault(doubt, assume)
        return doubt in self.flipped

    def as_fallback(self, doubt: str) -> bool:
        self.fallbacks.add(doubt)
        return self.other_way(doubt)
