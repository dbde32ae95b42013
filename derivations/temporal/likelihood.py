"""Proposition 6.2: from the likelihood to an objective in new and persistent edges."""

from __future__ import annotations

from collections.abc import Callable
from itertools import product

import sympy as sp

from lemmata import claim, derive, erratum
from lemmata.notation import one_of

from .model import (
    ACROSS,
    BINARY_STEP,
    BITS,
    DENSITIES,
    INSIDE,
    LABELS,
    P01,
    PERSISTENCES,
    Q01,
    TRANSITIONS,
    Chain,
    P,
    Q,
    T,
    after,
    before,
    choose,
    i,
    j,
    mu1,
    n,
    notes,
    nu1,
    over_all,
    over_ordered_pairs,
    over_pairs,
    same_block,
    t,
    x,
    z,
)  # fmt: skip

STEPS = list(product(BITS, BITS))
rho = sp.symbols("rho0 rho1", real=True)
R = {(a, b): sp.Symbol(f"R{a}{b}", real=True) for a, b in STEPS}
ell = {step: R[step] - R[0, 0] for step in STEPS}
LOG_RATIOS = {rho[a]: sp.log(P.first(a) / Q.first(a)) for a in BITS} | {
    R[step]: sp.log(P.step(*step) / Q.step(*step)) for step in STEPS
}
"""What the log-ratios stand for in the model."""


def in_model(expression: sp.Expr) -> sp.Expr:
    return expression.xreplace(LOG_RATIOS)


def interpolated(expression: sp.Expr) -> sp.Expr:
    """Replace the indicator of each bit by the line that agrees with it at 0 and 1."""

    def line(*sides: sp.Expr) -> sp.Expr:
        value, bit = sorted(sides, key=lambda side: not side.is_number)
        return sp.interpolate([(b, int(b == value)) for b in BITS], bit)

    return expression.replace(sp.KroneckerDelta, line)


A = sp.Symbol("A", integer=True)
e1 = (
    derive(
        "temporal-expansion-e1",
        sum(sp.KroneckerDelta(A, a) * rho[a] for a in BITS),
        assume=one_of(A, *BITS),
        source=notes("Proposition 6.2, step 4 (E1)"),
    )
    .step(interpolated, "on {0, 1} an indicator is a line")
    .conclude(A * (rho[1] - rho[0]) + rho[0])
)

interaction = ell[1, 1] - ell[0, 1] - ell[1, 0]
e2 = (
    derive(
        "temporal-expansion-e2",
        sum(sp.KroneckerDelta(before, a) * sp.KroneckerDelta(after, b) * R[a, b] for a, b in STEPS),
        assume=BINARY_STEP,
        source=notes("Proposition 6.2, step 4 (E2)"),
    )
    .step(interpolated, "on {0, 1} an indicator is a line")
    .conclude(R[0, 0] + before * ell[1, 0] + after * ell[0, 1] + before * after * interaction)
)

interaction_coefficient = (
    derive(
        "temporal-interaction-coefficient",
        sp.Derivative(e2.result, before, after),
        source=notes("E2, closing check"),
    )
    .step(lambda mixed: mixed.doit(), "the coefficient of the product of the two states")
    .conclude(R[1, 1] - R[0, 1] - R[1, 0] + R[0, 0])
)

regrouped = (
    derive(
        "temporal-new-persistent-regroup",
        e2.result + (after - before) * ell[1, 0],
        source=notes("Proposition 6.2, step 5"),
        note="The added term is what the index shift moves to the boundary.",
    )
    .step(lambda e: sp.collect(sp.expand(e), [before * after, after]), "collect the monomials")
    .conclude(
        (ell[0, 1] + ell[1, 0]) * (after - before * after) + ell[1, 1] * before * after + R[0, 0]
    )
)

path = sp.IndexedBase("A", integer=True)
BINARY_PATH = one_of(path[t], *BITS)


def over_steps(term: sp.Expr) -> sp.Expr:
    return sp.Sum(term.subs({before: path[t - 1], after: path[t]}), (t, 2, T))


ends = path[1] - path[T]
index_shift = claim(
    "temporal-index-shift",
    over_steps(before),
    over_steps(after) + ends,
    source=notes("Proposition 6.2, step 5"),
)


first_term = e1.result.subs(A, path[1])
boundary = path[1] * (rho[1] - rho[0]) + rho[0] + ends * ell[1, 0]
printed_r00 = -sp.log(Q.step(0, 0) / P.step(0, 0))
printed_step = (ell[0, 1] + ell[1, 0]) * (after - before * after) + ell[1, 1] * before * after
printed_pair_term = in_model(boundary + over_steps(printed_step + printed_r00))
pair_ratio = (
    derive(
        "temporal-mle-objective",
        sp.log(P.first(path[1]) / Q.first(path[1]))
        + over_steps(sp.log(P.step(before, after) / Q.step(before, after))),
        assume=[BINARY_PATH, *DENSITIES, *TRANSITIONS],
        source=notes("Proposition 6.2"),
        note="One pair's log-likelihood ratio. temporal-ordered-pairs-half sums it by block.",
    )
    .step(in_model(first_term + over_steps(e2.result)), "E1 and E2")
    .step(
        in_model(first_term + ends * ell[1, 0] + over_steps(regrouped.result)),
        "shift the index, and regroup",
    )
    .conclude(printed_pair_term)
)

f, g = sp.IndexedBase("f", positive=True), sp.IndexedBase("g", positive=True)
time_factorisation = claim(
    "temporal-time-factorisation",
    sp.log(sp.Product(f[i] * sp.Product(g[i, t], (t, 2, T)), (i, 1, n))),
    sp.Sum(sp.log(f[i]), (i, 1, n)) + sp.Sum(sp.log(g[i, t]), (i, 1, n), (t, 2, T)),
    source=notes("Proposition 6.2, step 1"),
    note="Pair i starts with probability f_i, and makes its step t with probability g_it.",
)

theta = sp.IndexedBase("theta", positive=True)
old, new = sp.IndexedBase("A", integer=True), sp.IndexedBase("B", integer=True)
Law = Callable[[Chain, sp.Expr, sp.Expr], sp.Expr]


def edge(graph: sp.IndexedBase, a: sp.Expr, b: sp.Expr) -> sp.Expr:
    return (1 - sp.KroneckerDelta(a, b)) * graph[a, b]


def first_law(chain: Chain, a: sp.Expr, b: sp.Expr) -> sp.Expr:
    return chain.scaled(theta[a] * theta[b]).first(edge(old, a, b))


def step_law(chain: Chain, a: sp.Expr, b: sp.Expr) -> sp.Expr:
    return chain.scaled(theta[a] * theta[b]).step(edge(old, a, b), edge(new, a, b))


def log_probability(law: Law, labels: sp.IndexedBase = z) -> sp.Expr:
    """The model's definition: pairs are independent, and the labels choose each pair's chain."""
    return over_pairs(
        lambda a, b: sp.log(choose(same_block(a, b, labels), law(INSIDE, a, b), law(ACROSS, a, b)))
    )


def gain(law: Law, a: sp.Expr, b: sp.Expr, labels: sp.IndexedBase = z) -> sp.Expr:
    return same_block(a, b, labels) * sp.log(law(INSIDE, a, b) / law(ACROSS, a, b))


def split(id: str, law: Law, assume: list[object], place: str) -> list[object]:
    def term(a: sp.Expr, b: sp.Expr) -> sp.Expr:
        return (gain(law, a, b) + sp.log(law(ACROSS, a, b))) / 2

    whole, assume = log_probability(law), [LABELS, one_of(old[i, j], *BITS), *assume]
    return [
        claim(id, whole, over_ordered_pairs(term), assume=assume, source=notes(place)),
        erratum(
            f"{id}/unconditional",
            whole,
            over_all(term),
            assume=assume,
            source=notes(place),
            note="The notes' sum includes i = j, which adds a constant and breaks the equality.",
        ),
    ]


initial_split = split(
    "temporal-initial-split",
    first_law,
    [theta[i] ** 2 * mu1 < 1, theta[i] ** 2 * nu1 < 1],
    "Proposition 6.2, step 2",
)
transition_split = split(
    "temporal-transition-split",
    step_law,
    [one_of(new[i, j], *BITS), theta[i] ** 2 * P01 < 1, theta[i] ** 2 * Q01 < 1, *PERSISTENCES],
    "Proposition 6.2, step 3",
)


def path_law(chain: Chain, a: sp.Expr, b: sp.Expr) -> sp.Expr:
    """Any probabilities of a pair's whole path: f inside blocks, g across."""
    return (f if chain is INSIDE else g)[a, b]


def remainder(labels: sp.IndexedBase) -> sp.Expr:
    gains = over_pairs(lambda a, b: gain(path_law, a, b, labels))
    return log_probability(path_law, labels) - gains


def cross_part(labels: sp.IndexedBase) -> sp.Expr:
    return over_pairs(lambda a, b: (1 - same_block(a, b, labels)) * sp.log(g[a, b]))


def idle_total(labels: sp.IndexedBase) -> sp.Expr:
    return over_ordered_pairs(lambda a, b: same_block(a, b, labels) * (T - 1) * R[0, 0])


w = sp.IndexedBase("w", integer=True)
TWO_LABELLINGS = [LABELS, one_of(w[i], 1, 2, 3)]
constant = over_pairs(lambda a, b: sp.log(g[a, b]))
summed_over_pairs = [
    claim(
        "temporal-ordered-pairs-half/symmetry",
        sp.Sum(f[i, j], (j, i + 1, n), (i, 1, n)),
        over_pairs(lambda a, b: f[sp.Min(a, b), sp.Max(a, b)]),
    ),
    claim(
        "temporal-ordered-pairs-half",
        over_ordered_pairs(lambda a, b: gain(path_law, a, b)),
        2 * (log_probability(path_law) - constant),
        assume=LABELS,
        source=notes("Proposition 6.2, step 6"),
        note="Without the half the value doubles, and the maximiser stays.",
    ),
    erratum(
        "temporal-cross-part-constant",
        cross_part(z),
        cross_part(w),
        assume=TWO_LABELLINGS,
        source=notes("Proposition 6.2, idea of the proof"),
        note="Which pairs lie across blocks depends on the labels.",
    ),
    claim(
        "temporal-cross-part-constant/corrected",
        remainder(z),
        remainder(w),
        assume=TWO_LABELLINGS,
        note="What is constant is the log-probability of all pairs under the across chain.",
    ),
    claim(
        "temporal-cross-part-constant/value",
        cross_part(z),
        constant - over_pairs(lambda a, b: same_block(a, b) * sp.log(g[a, b])),
        assume=LABELS,
    ),
    claim(
        "temporal-r00-term",
        in_model(R[0, 0]),
        printed_r00,
        assume=[x * P01 < 1, x * Q01 < 1],
        source=notes("Proposition 6.2, step 5"),
    ),
    erratum(
        "temporal-r00-term/dropped",
        idle_total(z),
        idle_total(w),
        assume=TWO_LABELLINGS,
        note="The term could be dropped only if its total were the same for all labellings.",
    ),
]
