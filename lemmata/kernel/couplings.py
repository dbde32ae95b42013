"""Ways to make variables depend on each other while each keeps its own law.

A tilt works for any laws. Each variable gets a score with mean 0 and size at most 1, and the
independent law is weighted by 1 + θ times the product of the scores. The weight averages to 1 over
any one variable, so every smaller group stays independent, with its laws unchanged.
"""

from __future__ import annotations

from fractions import Fraction
from typing import Literal

from ..core import INFINITY, Term, apply, num, sym
from ..core.entries import Law
from ..core.records import record
from . import build
from .averages import average

TILT = Fraction(9, 10)
"""Below 1, so that every joint value stays possible."""


@record
class Coupling:
    """The choices that the assumptions leave open."""

    weights: tuple[Fraction, ...] = (Fraction(1, 3), Fraction(2, 3))
    """An arbitrary law has this many values, which are variables of the point."""
    dependence: int = 0
    """Variables that may depend on each other move together (1), oppositely (-1), or do not."""
    style: Literal["shared", "extreme", "mirrored", "rotated", "tilted"] = "shared"
    """`extreme`: each determines the other. `mirrored`: up to a random sign. `rotated`: variables
    of one arbitrary law take its values in turn, which needs equal weights, and normal ones
    stand a third of a turn apart."""
    scores: tuple[int, ...] = ()
    """For each variable of a tilt, whether its score splits it at the middle (0) or higher (1)."""
    free_weights: bool = False
    """The weights are variables of the point too, and only their number counts."""


def share_of(law: Law, name: str, parameters: tuple[Term, ...], level: int) -> Term | None:
    """A function of the variable between 0 and 1, whose products with powers have exact means."""
    x = sym(name)

    def mean(term: Term) -> Term:
        return average(term, name, law, parameters)

    low, high = law.extent(*parameters) if law.extent else (None, INFINITY)
    if low is not None and high != INFINITY:
        return build.power(build.div(build.sub(x, low), build.sub(high, low)), num(1 + level))
    if law.part and law.has_all_moments:
        spread = apply("sqrt", mean(x**2) - mean(x) ** 2)
        return apply("indicator", apply("gt", x, mean(x) + spread if level else mean(x)))
    if low is not None and law.tilt:
        return 1 - apply("exp", build.div(build.sub(low, x), num(1 + 2 * level)))
    return None


def centred(share: Term, mean: Term) -> Term:
    """From a quantity between 0 and 1, one with mean 0 that lies between -1 and 1."""
    return (share - mean) / apply("max", mean, 1 - mean)
