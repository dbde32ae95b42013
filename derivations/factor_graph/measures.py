"""The paper's printed F-measures, against every confusion table of two groups."""

from collections.abc import Callable, Sequence
from itertools import product
from typing import Any

import sympy as sp

from lemmata import claim, derive, erratum

from .model import PAPER

Count = Callable[[Any], Any]
KARATE, DOLPHINS = (18, 16), (42, 20)
LAST_DIGIT = sp.Rational(1, 10_000)


# Twice the number of pairs in a group of n. The factor cancels, and keeps integers integers.
def distinct(n: Any) -> Any:
    return n * (n - 1)


def with_self(n: Any) -> Any:
    return n * (n + 1)


def ordered(n: Any) -> Any:
    return n * n


def pair_counts(sizes: Sequence[Any], moved: Sequence[Any], count: Count) -> tuple[Any, Any, Any]:
    """The pairs together in both, in the prediction and in the truth, if `moved` change sides."""
    table = [(sizes[0] - moved[0], moved[0]), (moved[1], sizes[1] - moved[1])]
    both = sum(count(cell) for row in table for cell in row)
    predicted = sum(count(sum(column)) for column in zip(*table, strict=True))
    return both, predicted, sum(map(count, sizes))


both, predicted, same = sp.symbols("b p s", positive=True)
precision, recall = both / predicted, both / same
harmonic_mean = derive(
    "fg-f-measure", 2 * precision * recall / (precision + recall), source=PAPER + "(17) to (19)"
).conclude(2 * both / (predicted + same))


def f_measure(sizes: Sequence[int], moved: Sequence[int], count: Count) -> Any:
    counts = pair_counts(sizes, moved, count)
    return harmonic_mean.result.subs(dict(zip((both, predicted, same), counts, strict=True)))


def prints_as(value: Any, digits: int) -> Any:
    """Within a unit of the fourth decimal, which allows for rounding and for truncation."""
    gap = sp.Add(value, -digits * LAST_DIGIT, evaluate=False)
    return sp.Lt(sp.Abs(gap, evaluate=False), LAST_DIGIT, evaluate=False)


def closest(digits: int, groups: Sequence[Sequence[int]], errors: int | None = None) -> Any:
    """The F-measure nearest to a printed one, under any count and any choice of wrong nodes."""
    formula = sp.lambdify((both, predicted, same), harmonic_mean.result, "math")
    tables = [
        (sizes, moved, count)
        for sizes in groups
        for moved in product(*(range(size + 1) for size in sizes))
        for count in (distinct, with_self, ordered)
        if errors in (None, sum(moved))
    ]
    target = float(digits * LAST_DIGIT)
    return f_measure(*min(tables, key=lambda t: abs(formula(*pair_counts(*t)) - target)))


FIGURES_A, FIGURE_4B, FIGURE_5B = (PAPER + f for f in ("Figs. 4a, 5a", "Fig. 4b", "Fig. 5b"))
KARATE_DIGITS, DOLPHIN_DIGITS = 9462, 9723
one_wrong = {count: f_measure(KARATE, (1, 0), count) for count in (distinct, with_self, ordered)}
printed = [
    claim(
        "fg-f-karate",
        prints_as(one_wrong[with_self], KARATE_DIGITS),
        source=FIGURES_A,
        note="One node leaves the group of 18, and each node is also paired with itself.",
    ),
    claim(
        "fg-f-karate/unconditional",
        prints_as(one_wrong[distinct], KARATE_DIGITS),
        source=FIGURES_A,
        note="With the usual pairs of distinct nodes.",
        expected="hypothesis",
    ),
    claim("fg-f-karate/standard", prints_as(one_wrong[distinct], 9394)),
    claim("fg-f-karate/ordered", prints_as(one_wrong[ordered], 9430)),
    erratum(
        "fg-f-dolphins",
        prints_as(closest(DOLPHIN_DIGITS, [DOLPHINS], errors=2), DOLPHIN_DIGITS),
        source=FIGURE_4B,
        note="No two wrong nodes give the printed F = 0.9723, however pairs are counted. "
        "This is the nearest value.",
    ),
    claim(
        "fg-f-dolphins/corrected",
        prints_as(f_measure(DOLPHINS, (2, 0), with_self), 9451),
        note="Nodes 29 and 40 both leave the group of 42. With self-pairs, as for karate.",
    ),
    claim(
        "fg-f-dolphins/one-error",
        prints_as(closest(DOLPHIN_DIGITS, [DOLPHINS], errors=1), DOLPHIN_DIGITS),
        note="The printed value is that of one wrong node.",
    ),
    erratum(
        "fg-f-dolphins-noise",
        prints_as(closest(9432, [DOLPHINS, (41, 21)]), 9432),
        source=FIGURE_5B,
        note="No wrong nodes give the printed F = 0.9432, for groups of 42 and 20 or of 41 and 21, "
        "under any of three ways to count pairs. This is the nearest value.",
    ),
    claim(
        "fg-f-dolphins-noise/corrected",
        prints_as(f_measure(DOLPHINS, (3, 0), with_self), 9184),
        note="Nodes 40, 47 and 54 all leave the group of 42. With self-pairs, as for karate.",
    ),
]
