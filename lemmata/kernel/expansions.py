"""What the theories write their classical expansions with."""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction

from flint import fmpq

from ..core import Term, apply


def bernoulli(n: int) -> Fraction:
    number = fmpq.bernoulli(n)
    return Fraction(int(number.p), int(number.q))


def with_remainder(terms: Iterable[Term]) -> Term:
    """The sum of all but the last, which gives the order of the remainder."""
    *kept, last = terms
    return apply("add", *kept, apply("big_o", last))
