"""The least error in telling p(H, s) from p(H) p(s), and the information in a summary.

There are K equally likely graphs. The readout sorts them into C cells, of n_c graphs each.
"""

from typing import Any

import sympy as sp

from lemmata import claim, derive, erratum

from ..gaps import with_gap

C, K, G = sp.symbols("C K G", integer=True, positive=True)
c, g, k, l = sp.symbols("c g k l", integer=True)
n = sp.IndexedBase("n", integer=True, positive=True)
delta = sp.Symbol("delta", real=True)
HALF = sp.Rational(1, 2)
LEMMA, THEOREM_2 = "the notes on GGD, lemma from DGI", "the notes on GGD, Theorem 2"


def cell_error(size: Any, graphs: Any) -> Any:
    """Each of the cell's graphs meets its own summary: the classifier loses the smaller mass."""
    joint, product = 1 / graphs, 1 / graphs * (size / graphs)
    return size * sp.Min(joint, product, evaluate=False) / 2


def cell_bound(size: Any, graphs: Any) -> Any:
    """The notes' sum has a term p(s)^2 / 2 for every graph."""
    return size * (size / graphs) ** 2 / 2


def cell_information(size: Any, graphs: Any) -> Any:
    joint, product = 1 / graphs, 1 / graphs * (size / graphs)
    return size * joint * sp.log(joint / product)


def over_cells(share: Any, sizes: tuple[int, ...] | None = None) -> Any:
    if sizes is None:
        return sp.Sum(share(n[c], K), (c, 1, C))
    return sum(share(size, sp.Integer(sum(sizes))) for size in sizes)


CELLS = [sp.Eq(K, sp.Sum(n[c], (c, 1, C)))]
error = derive("ggd-error-bound/exact", over_cells(cell_error), assume=CELLS, source=LEMMA).step(
    sp.Sum(n[c] ** 2, (c, 1, C)) / (2 * K**2), "no cell holds more than K graphs"
)
bound = with_gap(
    claim(
        "ggd-error-bound",
        sp.Le(error.result, over_cells(cell_bound), evaluate=False),
        assume=CELLS,
        source=LEMMA,
    ),
    0,
    {n[c]: 1},
)

p, q = sp.IndexedBase("p", positive=True), sp.IndexedBase("q", positive=True)
marginals = sp.Sum(p[g] * q[l], (l, 1, C)) * sp.Sum(p[k] * q[c], (k, 1, G))
LEAD_IN = "the notes on GGD, before Lemma 2"
one_half = [
    claim(
        "ggd-error-half",
        sp.Sum(sp.Min(p[g] * q[c], marginals, evaluate=False), (g, 1, G), (c, 1, C)) / 2,
        HALF,
        assume=[sp.Eq(sp.Sum(p[g], (g, 1, G)), 1), sp.Eq(sp.Sum(q[c], (c, 1, C)), 1)],
        source="the notes on GGD, Lemma 2",
        note="H has any law p, and s any law q independent of it.",
    ),
    with_gap(
        erratum(
            "ggd-error-half-from-bound",
            cell_bound(K, K),
            HALF,
            source=LEAD_IN,
            note="The lemma's Er* is K/2 for a constant summary, and Lemma 2's is 1/2: the sum "
            "over graphs counts the one summary K times.",
        ),
        (K - 1) / 2,
    ),
    claim("ggd-error-half-from-bound/corrected", cell_error(K, K), HALF, source=LEAD_IN),
]

EVEN, UNEVEN = (3, 4), (1, 1, 5)
optimal_summary = [
    with_gap(
        claim(
            "ggd-optimal-summary/1",
            sp.Le(K * cell_error(1, K), error.result, evaluate=False),
            assume=CELLS,
            source=THEOREM_2,
            note="If an injective readout is available, it has the least error...",
        ),
        0,
        {n[c]: 1},
    ),
    with_gap(
        claim(
            "ggd-optimal-summary/2",
            sp.Ge(K * cell_information(1, K), over_cells(cell_information), evaluate=False),
            assume=CELLS,
            source=THEOREM_2,
            note="...and the most information.",
        ),
        0,
        {n[c]: 1},
    ),
    with_gap(
        claim(
            "ggd-optimal-summary/restricted",
            sp.Lt(over_cells(cell_error, EVEN), over_cells(cell_error, UNEVEN), evaluate=False),
            note="Of the readouts with cells (3, 4) and (1, 1, 5), the first has the smaller "
            "error.",
        ),
        sp.Rational(9 + 16 - 1 - 1 - 25, 2 * 49),
    ),
    with_gap(
        claim(
            "ggd-optimal-summary/unconditional",
            sp.Ge(
                over_cells(cell_information, EVEN),
                over_cells(cell_information, UNEVEN),
                evaluate=False,
            ),
            source=THEOREM_2,
            note="With only those two readouts, the one with the least error has less information.",
            expected="hypothesis",
        ),
        (5 * sp.log(5) - 4 * sp.log(4) - 3 * sp.log(3)) / 7,
    ),
]

AFTER = "the notes on GGD, after Theorem 2"
constant = claim(
    "ggd-mi-zero",
    sp.Sum(p[g] * sp.log(p[g] / (p[g] * sp.Sum(p[k], (k, 1, G)))), (g, 1, G)),
    0,
    assume=[sp.Eq(sp.Sum(p[g], (g, 1, G)), 1)],
    source=AFTER,
    note="With one summary, p(H, s) is p(H), for any law p.",
)

# Two graphs whose summaries are 1/2 + delta and 1/2 - delta.
shared = sp.Piecewise((2, sp.Eq(HALF + delta, HALF - delta)), (1, True))
information = 2 * cell_information(shared, sp.Integer(2)) / shared
nearly_constant = [
    claim(
        "ggd-dgi-has-no-mi",
        information,
        0,
        assume=[sp.Eq(delta, 0)],
        source=AFTER,
        note="Two graphs with the summaries 1/2 + delta and 1/2 - delta: delta must be exactly 0.",
    ),
    with_gap(
        claim(
            "ggd-dgi-has-no-mi/unconditional",
            information,
            0,
            assume=[delta >= 0, delta < sp.Rational(1, 10_000)],
            source=AFTER,
            note="However small the difference, it tells the graphs apart.",
            expected="hypothesis",
        ),
        sp.log(2),
        {delta: "1/10001"},
    ),
]
