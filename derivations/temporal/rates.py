"""Algorithm 18: why empirical transition rates recover the blocks, and when they do not."""

from __future__ import annotations

from itertools import product

import sympy as sp

from lemmata import claim, derive, erratum
from lemmata.notation import distributed, expect, one_of

from ..gaps import with_gap
from . import divergence, sparse_limit
from .model import BITS, INSIDE, P01, P11, Q11, T, bernoulli, i, k, n, notes, t

CONDITIONS, STEP_1, STEP_2 = (
    notes(f"Algorithm 18, {p}") for p in ("conditions", "step 1", "step 2")
)
rate, p, q, start = sp.symbols("r p q m", real=True)
N = sp.Symbol("N", integer=True, positive=True)
HALF = sp.S.Half

# Two chains that start with an edge and never renew it: a path is just the edge's lifetime.
survival = sp.sqrt(P11 * Q11)
overlap = sp.Sum(divergence.lifetime_overlap, (k, 0, T - 2)) + survival ** (T - 1)
DYING = {P11: HALF, Q11: sp.Rational(1, 4)}
nonstatic = (
    derive(
        "temporal-nonstatic-insufficient",
        overlap.subs(DYING),
        assume=T >= 2,
        source=CONDITIONS,
        note="The Bhattacharyya coefficient of the two path laws. It stays above 0.94, so no "
        "test of a pair is consistent.",
    )
    .step(lambda total: total.doit(), "a geometric sum")
    .conclude(
        (lasting := sp.sqrt(sp.Rational(3, 8)) / (1 - survival.subs(DYING)))
        + (1 - lasting) * survival.subs(DYING) ** (T - 1)
    )
)

ERGODIC = [P01 <= 1, P11 < 1]
limit_density = sparse_limit.stationary_density(INSIDE)
memory = INSIDE.advance(start).diff(start)
density = limit_density + (start - limit_density) * memory ** (t - 1)
visits = [
    claim(
        "temporal-ergodic-suffices/density",
        INSIDE.advance(density),
        density.subs(t, t + 1),
        assume=[*ERGODIC, t >= 1],
        note="The probability of an edge at time t, from the start m.",
    ),
    claim(
        "temporal-ergodic-suffices/visits",
        sp.Sum(density, (t, 1, T)),
        T * limit_density + (start - limit_density) * (1 - memory**T) / (1 - memory),
        assume=ERGODIC,
        note="The last term is bounded, so the visits to each state grow in proportion to T.",
    ),
]

a, b, c, d = sp.symbols("a b c d", integer=True)
share = sp.Symbol("pi_1", positive=True)


def surprise(row: sp.Expr, column: sp.Expr, old: int, new: int) -> sp.Expr:
    """One step's contribution to n_ab - n_a P_ab. These are martingale differences."""
    return sp.KroneckerDelta(row, old) * (sp.KroneckerDelta(column, new) - INSIDE.step(row, column))


covariance = derive(
    "temporal-transition-clt",
    sum(
        bernoulli(old, share)
        * INSIDE.step(old, new)
        * surprise(a, b, old, new)
        * surprise(c, d, old, new)
        for old, new in product(BITS, BITS)
    )
    / bernoulli(a, share),
    assume=[share < 1, *(one_of(state, *BITS) for state in (a, b, c, d))],
    source=STEP_1,
    note="The martingale's covariance for each visit. Its normal limit is checked by simulation.",
).step(
    sp.KroneckerDelta(a, c)
    * (sp.KroneckerDelta(b, d) * INSIDE.step(a, b) - INSIDE.step(a, b) * INSIDE.step(a, d))
)

X = sp.Symbol("X")
mean_square = p * (1 - p) / N
hits = sp.Symbol("h", integer=True, nonnegative=True)
xi = sp.sqrt(N) * (rate - p)
scaled_error = (hits - N * p) / sp.sqrt(N)
consistency = [
    claim(
        "temporal-rate-consistency",
        expect((X / N - p) ** 2),
        mean_square,
        assume=distributed(X, "binomial", N, p),
        source=notes("Algorithm 18, (6.19)"),
        note="The steps out of a state's first N visits are independent, so the error tends to 0 "
        "in mean square.",
    ),
    claim(
        "temporal-xi-numerator",
        scaled_error,
        xi,
        assume=sp.Eq(rate, hits / N),
        source=STEP_1,
    ),
    with_gap(
        erratum(
            "temporal-xi-numerator/printed",
            scaled_error.subs(p, rate),
            xi,
            assume=[sp.Eq(rate, hits / N), hits <= N, p > 0, p < 1],
            source=STEP_1,
            note="With the estimate in it, the numerator is always 0.",
        ),
        -xi,
    ),
]


def links(estimate: sp.Expr, inside: sp.Expr, across: sp.Expr) -> sp.Expr:
    return sp.Abs(estimate - inside) <= sp.Abs(inside - across) / 2


half_gap = with_gap(
    claim(
        "temporal-half-gap",
        sp.Abs(rate - q) >= sp.Abs(p - q) / 2,
        assume=links(rate, p, q),
        source=STEP_2,
        note="For a false link. A missed link deviates by more than half the gap by definition.",
    ),
    0,
    {p: 1, q: 5, rate: 3},
)

# Inside, the chain is (1/2, 0); across, (0, 1/2); both start with an edge. An across pair whose
# edge persists k times has the empirical persistence k / (k + 1).
false_link = derive(
    "temporal-one-coordinate-repair/false-link",
    sp.Sum(
        sp.Piecewise((divergence.lifetime(HALF), links(k / (k + 1), 0, HALF)), (0, True)),
        (k, 0, T - 2),
    ),
    assume=T >= 2,
    note="The chance of a false link, for every T.",
).step(lambda total: total.function.subs(k, 0), "only an edge that vanishes at once is linked")
vanishing_error = sp.Eq(sp.Limit(false_link.result, T, sp.oo), 0, evaluate=False)

wrong = sp.IndexedBase("E", integer=True)
error, pairs = sp.Symbol("epsilon", positive=True), sp.binomial(n, 2)
success = (1 - error) ** pairs
unions = [
    with_gap(
        erratum(
            "temporal-one-coordinate-repair",
            vanishing_error,
            source=notes("Algorithm 18, conditions and closing check"),
            note="The birth rates differ and state 0 is well visited, yet the rarely visited state "
            "1 links across pairs half the time. Every tested state must be well visited.",
        ),
        HALF,
    ),
    with_gap(
        claim(
            "temporal-coordinate-union",
            1 - sp.Product(1 - wrong[i], (i, 1, 4)) <= sp.Sum(wrong[i], (i, 1, 4)),
            assume=one_of(wrong[i], *BITS),
            source=STEP_2,
            note="E_i says that test i errs. The bound helps only if every tested error vanishes.",
        ),
        -3,
        {wrong[i]: 1},
    ),
    with_gap(
        claim(
            "temporal-pair-union",
            1 - success <= pairs * error,
            assume=[error <= 1, n >= 2],
            source=notes("Algorithm 18, step 3"),
            note="Pairs are independent, and each errs with probability epsilon.",
        ),
        -sp.Rational(11, 64),
        {n: 3, error: "1/4"},
    ),
    with_gap(
        erratum(
            "temporal-pair-union/printed",
            success <= pairs * error,
            assume=[error <= 1, n >= 2],
            source=notes("Algorithm 18, step 3"),
            note="The book bounds the chance of success, as the notes report. "
            "The bound is on failure.",
        ),
        HALF,
        {n: 2, error: "1/4"},
    ),
]
