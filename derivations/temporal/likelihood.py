"""Proposition 6.2: from the likelihood to an objective in new and persistent edges."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from itertools import product

import sympy as sp

from lemmata import claim, derive, erratum
from lemmata.notation import one_of

from .model import (
    BINARY_STEP,
    BITS,
    DENSITIES,
    P01,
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
    n,
    notes,
    over_all,
    over_ordered_pairs,
    over_pairs,
    same_block,
    t,
    x,
    z,
)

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


EXPANSIONS = "The E1 and E2 expansions"
A = sp.Symbol("A", integer=True)
first_ratio: sp.Expr = sum(sp.KroneckerDelta(A, a) * rho[a] for a in BITS)
step_ratio = sum(
    sp.KroneckerDelta(before, a) * sp.KroneckerDelta(after, b) * R[a, b] for a, b in STEPS
)
e1 = (
    derive(
        "temporal-expansion-e1",
        first_ratio,
        assume=one_of(A, *BITS),
        source=notes("Proposition 6.2, step 4 (E1)"),
        title=EXPANSIONS,
    )
    .step(interpolated, "on {0, 1} an indicator is a line")
    .conclude(A * (rho[1] - rho[0]) + rho[0])
)

interaction = ell[1, 1] - ell[0, 1] - ell[1, 0]
e2 = (
    derive(
        "temporal-expansion-e2",
        step_ratio,
        assume=BINARY_STEP,
        source=notes("Proposition 6.2, step 4 (E2)"),
        title=EXPANSIONS,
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
printed_pair_term = boundary + over_steps(printed_step + R[0, 0])
pair_ratio = (
    derive(
        "temporal-mle-objective",
        first_ratio.subs(A, path[1]) + over_steps(step_ratio),
        assume=[one_of(path[t], *BITS), T >= 2],
        source=notes("Proposition 6.2"),
        note="One pair's log-likelihood ratio. temporal-ordered-pairs-half sums it by block.",
    )
    .step(first_term + over_steps(e2.result), "E1 and E2")
    .step(first_term + ends * ell[1, 0] + over_steps(regrouped.result), "shift the index; regroup")
    .conclude(printed_pair_term)
)


@cache
def pair_term(length: int) -> sp.Expr:
    """The derived term, written out for this many snapshots."""
    written_out = pair_ratio.result.xreplace({T: sp.Integer(length)})
    return written_out.replace(
        sp.Sum, lambda term, _: sum(term.subs(t, s + 2) for s in range(length - 1))
    )


f, g = sp.IndexedBase("f", positive=True), sp.IndexedBase("g", positive=True)
time_factorisation = claim(
    "temporal-time-factorisation",
    sp.log(sp.Product(f[i] * sp.Product(g[i, t], (t, 2, T)), (i, 1, n))),
    sp.Sum(sp.log(f[i]), (i, 1, n)) + sp.Sum(sp.log(g[i, t]), (i, 1, n), (t, 2, T)),
    source=notes("Proposition 6.2, step 1"),
    note="Pair i starts with probability f_i, and makes its step t with probability g_it.",
)


def log_probability() -> sp.Expr:
    """The model's definition. What a pair did has probability f inside a block, and g across."""
    return over_pairs(lambda a, b: sp.log(choose(same_block(a, b), f[a, b], g[a, b])))


def gain(a: sp.Expr, b: sp.Expr) -> sp.Expr:
    return same_block(a, b) * sp.log(f[a, b] / g[a, b])


def half_split(a: sp.Expr, b: sp.Expr) -> sp.Expr:
    return (gain(a, b) + sp.log(g[a, b])) / 2


together = sp.Symbol("s", integer=True)


def split_for_one_pair(
    id: str, law: Callable[[Chain], sp.Expr], ratio: sp.Expr, assume: list[object], place: str
) -> object:
    return claim(
        id,
        sp.log(choose(together, law(P), law(Q))),
        together * in_model(ratio) + sp.log(law(Q)),
        assume=[one_of(together, *BITS), *assume],
        source=notes(f"Proposition 6.2, {place}"),
        note="For one pair; s says whether its nodes share a block.",
    )


BOTH_SPLITS = notes("Proposition 6.2, steps 2 and 3")
splits = [
    split_for_one_pair(
        "temporal-initial-split/1",
        lambda chain: chain.first(A),
        e1.result,
        [one_of(A, *BITS), *DENSITIES],
        "step 2",
    ),
    claim(
        "temporal-initial-split/2",
        log_probability(),
        over_ordered_pairs(half_split),
        source=BOTH_SPLITS,
    ),
    claim(
        "temporal-initial-split/unconditional",
        log_probability(),
        over_all(half_split),
        assume=[f[i, j] < 1, g[i, j] < 1],
        source=BOTH_SPLITS,
        note="The sum must leave out i = j, which would add a constant.",
        expected="hypothesis",
    ),
    split_for_one_pair(
        "temporal-transition-split",
        lambda chain: chain.step(before, after),
        e2.result,
        [*BINARY_STEP, *TRANSITIONS],
        "step 3",
    ),
]


def cross_part(labels: sp.IndexedBase) -> sp.Expr:
    return over_pairs(lambda a, b: (1 - same_block(a, b, labels)) * sp.log(g[a, b]))


def idle_total(labels: sp.IndexedBase) -> sp.Expr:
    return over_ordered_pairs(lambda a, b: same_block(a, b, labels) * (T - 1) * R[0, 0])


w = sp.IndexedBase("w", integer=True)
constant = over_pairs(lambda a, b: sp.log(g[a, b]))
summed_over_pairs = [
    claim(
        "temporal-ordered-pairs-half/symmetry",
        sp.Sum(f[i, j], (j, i + 1, n), (i, 1, n)),
        over_pairs(lambda a, b: f[sp.Min(a, b), sp.Max(a, b)]),
    ),
    claim(
        "temporal-ordered-pairs-half",
        over_ordered_pairs(gain),
        2 * (log_probability() - constant),
        source=notes("Proposition 6.2, step 6"),
        note="Without the half the value doubles, and the maximiser stays.",
    ),
    erratum(
        "temporal-cross-part-constant",
        cross_part(z),
        cross_part(w),
        source=notes("Proposition 6.2, idea of the proof"),
        note="Which pairs lie across blocks depends on the labels.",
    ),
    claim(
        "temporal-cross-part-constant/corrected",
        log_probability() - over_pairs(gain),
        constant,
        note="What is constant is the log-probability of all pairs under the across chain.",
    ),
    claim(
        "temporal-cross-part-constant/value",
        cross_part(z),
        constant - over_pairs(lambda a, b: same_block(a, b) * sp.log(g[a, b])),
    ),
    claim(
        "temporal-r00-term",
        in_model(R[0, 0]),
        printed_r00,
        assume=[x * P01 < 1, x * Q01 < 1],
        source=notes("Proposition 6.2, step 5"),
    ),
    claim(
        "temporal-r00-term/total",
        idle_total(z),
        (T - 1) * R[0, 0] * (over_all(same_block) - n),
        note="The last factor counts the ordered pairs that share a block.",
    ),
    claim(
        "temporal-r00-term/dropped",
        idle_total(z),
        idle_total(w),
        note="The notes warn against dropping the term: its total depends on the labelling.",
        expected="control",
    ),
]
