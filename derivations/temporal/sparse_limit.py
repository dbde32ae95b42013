"""Lemma 6.1, steps 1 to 3: each sparse approximation, with the order of its remainder."""

from __future__ import annotations

import sympy as sp

from lemmata import claim, derive, erratum
from lemmata.notation import big_o, little_o, tends

from ..gaps import with_gap
from . import likelihood
from .likelihood import R, ell, in_model
from .model import (
    ACROSS,
    BINARY_STEP,
    INSIDE,
    P01,
    P11,
    PERSISTENCES,
    Q01,
    Q11,
    Chain,
    P,
    T,
    after,
    at,
    before,
    mu1,
    notes,
    nu1,
    x,
)

epsilon, p, q, y = sp.symbols("epsilon p q y", positive=True)
alpha, beta, density = sp.symbols("alpha beta pi_1", real=True)
SPARSE = tends(epsilon, 0, "+")
WEIGHTS = {
    alpha: sp.log(P01 / Q01) + sp.log((1 - P11) / (1 - Q11)),
    beta: sp.log(P11 / Q11),
}
STEP_1, STEP_3 = notes("Lemma 6.1, step 1"), notes("Lemma 6.1, step 3")


def sparse(expression: sp.Expr) -> sp.Expr:
    """Both birth rates shrink with epsilon."""
    return expression.xreplace({P01: p * epsilon, Q01: q * epsilon})


def taylor_term(expression: sp.Expr, order: int) -> sp.Expr:
    """The terms of this degree in the birth rates."""
    coefficient = sparse(expression).diff(epsilon, order).subs(epsilon, 0) / sp.factorial(order)
    return sp.factor(coefficient.subs({p: P01, q: Q01}))


r00 = in_model(R[0, 0])
leading_r00 = taylor_term(r00, 1)
printed_ratio = sp.log((1 - x * Q01) / (1 - x * P01))
printed_term = x * (P01 - Q01)
squares = P01**2 + Q01**2


def printed_expansion(remainder: sp.Expr) -> sp.Expr:
    return sparse(printed_term + remainder)


def to_first_order(term: sp.Expr) -> sp.Expr:
    return sparse(term) + little_o(epsilon)


taylor = [
    claim(
        "temporal-taylor-first-order",
        sp.log(1 - y),
        -y + little_o(y),
        assume=tends(y, 0),
        source=notes("Lemma 6.1, tools"),
    ),
    erratum(
        "temporal-taylor-remainder",
        sparse(printed_ratio),
        printed_expansion(little_o(squares)),
        assume=SPARSE,
        source=STEP_1,
        note="The next term is of the order that the notes claim to beat.",
    ),
    claim(
        "temporal-taylor-remainder/corrected",
        sparse(printed_ratio),
        printed_expansion(big_o(x**2 * squares)),
        assume=SPARSE,
    ),
    derive("temporal-taylor-remainder/next-term", taylor_term(printed_ratio, 2)).conclude(
        x**2 * (P01**2 - Q01**2) / 2
    ),
    erratum(
        "temporal-taylor-sign-idea",
        sparse(likelihood.printed_r00),
        to_first_order(printed_term),
        assume=SPARSE,
        source=notes("Lemma 6.1, idea of the proof"),
        note="The sign is wrong here, and right in step 2.",
    ),
    claim(
        "temporal-taylor-sign-idea/corrected",
        sparse(likelihood.printed_r00),
        sparse(leading_r00) + big_o(epsilon**2),
        assume=SPARSE,
    ),
    claim(
        "temporal-taylor-sign-step2",
        sparse(likelihood.printed_r00),
        to_first_order(-printed_term),
        assume=SPARSE,
        source=notes("Lemma 6.1, step 2"),
    ),
]

largest = x * sp.Max(P01, Q01)
BOTH_BELOW_ONE = [x * P01 < 1, x * Q01 < 1]
approximation_ratio = printed_ratio / printed_term
sparsity = [
    with_gap(
        claim(
            "temporal-sparsity-hypothesis",
            sp.Abs(approximation_ratio - 1) <= largest / (1 - largest),
            assume=[*BOTH_BELOW_ONE, sp.Ne(P01, Q01)],
            source=STEP_1,
            note="The relative error vanishes with x max(P01, Q01), however the weights grow.",
        ),
        4 * sp.log(sp.Rational(3, 2)) - 2,
        {x: 2, P01: "1/4", Q01: "1/8"},
    ),
    with_gap(
        claim(
            "temporal-sparsity-hypothesis/unconditional",
            sp.Limit(sparse(approximation_ratio).subs(x, 1 / epsilon), epsilon, 0),
            1,
            assume=[p < 1, q < p],
            source=STEP_3,
            note="Small birth rates are not enough if the weights grow as fast, as step 3 says.",
            expected="hypothesis",
        ),
        sp.log((1 - q) / (1 - p)) / (p - q) - 1,
    ),
]

LIMITS = {
    (0, 1): sp.log(P01 / Q01),
    (1, 0): sp.log((1 - P11) / (1 - Q11)),
    (1, 1): WEIGHTS[beta],
}


def tends_to(id: str, expression: sp.Expr, limit: sp.Expr, source: str | None = None) -> object:
    """`limit` includes the first-order error, so the remainder is of second order."""
    return claim(
        id,
        sparse(in_model(expression)),
        sparse(limit) + big_o(epsilon**2),
        assume=[SPARSE, *PERSISTENCES],
        source=source,
    )


coefficients = [
    tends_to("temporal-ell01-limit", ell[0, 1], LIMITS[0, 1] + printed_term, STEP_1),
    tends_to("temporal-ell10-ell11-limit/1", ell[1, 0], LIMITS[1, 0] + printed_term, STEP_1),
    tends_to("temporal-ell10-ell11-limit/2", ell[1, 1], LIMITS[1, 1] + printed_term, STEP_1),
    tends_to(
        "temporal-interaction-coefficient/sparse-limit",
        likelihood.interaction,
        WEIGHTS[beta] - WEIGHTS[alpha] - printed_term,
    ),
]

rho0, rho1 = likelihood.rho
boundary_is_bounded = with_gap(
    claim(
        "temporal-boundary-negligible",
        likelihood.boundary.subs({likelihood.path[1]: before, likelihood.path[T]: after}) ** 2
        <= 2 * (rho0**2 + rho1**2 + ell[1, 0] ** 2),
        assume=BINARY_STEP,
        source=notes("Lemma 6.1, step 2"),
        note="In the first and last states. The bound is free of T; the rest sums T - 1 steps.",
    ),
    0,
    {before: 1, after: 0, rho0: 0, rho1: 3, ell[1, 0]: 3},
    {before: 0, after: 1, rho0: 3, rho1: 0, ell[1, 0]: -3},
)

stationary = (
    derive("temporal-stationary-exact", density, assume=[x * P01 <= 1, P11 < 1], source=STEP_3)
    .solve(sp.Eq(P.advance(density), density), density, "one step leaves the law unchanged")
    .conclude(x * P01 / (x * P01 + 1 - P11))
)


def stationary_density(chain: Chain) -> sp.Expr:
    rates = {P01: chain.birth, P11: chain.persistence}
    return stationary.result.subs(x, 1).xreplace(rates)


STATIONARY = {mu1: stationary_density(INSIDE), nu1: stationary_density(ACROSS)}
scaled_density = P.density.xreplace(STATIONARY)
scaling = sparse(stationary.result / scaled_density)
stationarity = [
    claim(
        "temporal-stationary-scaling",
        scaling,
        1 + (1 - x) * p * epsilon / (1 - P11) + big_o(epsilon**2),
        assume=[SPARSE, P11 < 1],
        source=STEP_3,
        note="The condition: the persistence stays fixed below 1.",
    ),
    with_gap(
        claim(
            "temporal-stationary-scaling/unconditional",
            sp.Limit(scaling.subs(P11, 1 - epsilon), epsilon, 0),
            1,
            source=STEP_3,
            note="It fails if edges die as rarely as they are born.",
            expected="hypothesis",
        ),
        (1 - x) * p / (x * p + 1),
    ),
    claim(
        "temporal-stationary-start",
        P.advance(scaled_density),
        scaled_density,
        assume=[*at({x: 1}), P01 < 1, P11 < 1],
        source=notes("Lemma 6.1, statement"),
    ),
    with_gap(
        claim(
            "temporal-stationary-start/unconditional",
            P.advance(scaled_density),
            scaled_density,
            assume=[x * P01 < 1, scaled_density < 1, P01 < 1, P11 < 1],
            source=notes("Lemma 6.1, statement"),
            note="Scaling a stationary start by the weights does not keep it stationary.",
            expected="control",
        ),
        (1 - x) * P01 * scaled_density,
    ),
]

births, survivals = (1 - stationary.result) * P.step(0, 1), stationary.result * P.step(1, 1)
balance = claim(
    "temporal-edge-type-rates/balance",
    births + survivals,
    stationary.result,
    assume=[x * P01 <= 1, P11 < 1],
    note="Exactly, not only to first order: every edge is new or has persisted.",
)
edge_type_rates = [
    claim(
        f"temporal-edge-type-rates/{number}",
        sparse(exact),
        sparse(scaled_density * share) + big_o(epsilon**2),
        assume=[SPARSE, P11 < 1],
        source=STEP_3,
    )
    for number, (exact, share) in enumerate([(births, 1 - P11), (survivals, P11)], 1)
]
