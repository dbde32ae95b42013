"""What Theorem 3 needs: a discriminator that can reach the optimum."""

from typing import Any

import sympy as sp

from lemmata import claim, derive

from ..gaps import with_gap
from .jensen_shannon import (
    LAWS,
    PROOF,
    a,
    b,
    divergence,
    i,
    n,
    optimum,
    p,
    payoff,
    q,
    stationary,
    total,
)
from .network import logistic

T, D = sp.IndexedBase("t", real=True), sp.IndexedBase("D", positive=True)
epsilon, w, c, h, u, mu, nu = sp.symbols("epsilon w c h u mu nu", real=True)
v = sp.Symbol("v", positive=True)
CONCLUSION, FIRST_LINE = "the notes on GGD, Theorem 3, conclusion", f"{PROOF}, first line"

free = claim(
    "ggd-optimal-agg",
    sp.Le(total(payoff(p[i], q[i], D[i])), optimum, evaluate=False),
    assume=[*LAWS, D[i] < 1],
    source=PROOF,
    note="Over all functions D.",
)
one_law = claim(
    "ggd-distribution-labels/one-law",
    optimum.xreplace({q[i]: p[i]}),
    -2 * sp.log(2),
    assume=LAWS[:1],
    note="With one law in both places, as printed, the optimum is a constant.",
)

# Real nodes at h = -1 and 1, corrupted ones at 0. A free discriminator makes no error.
POINTS = {-1: (sp.Rational(1, 2), 0), 0: (0, 1), 1: (sp.Rational(1, 2), 0)}
affine = sp.Add(*(payoff(*masses, logistic(w * at + c)) for at, masses in POINTS.items()))
best_affine = affine.subs({w: 0, c: 0})


def on_points(expression: Any) -> Any:
    """A sum over outcomes at these points, where 0 log 0 is 0."""

    def factors(part: Any) -> set[Any]:
        return {p[i], q[i]}.intersection(sp.Mul.make_args(part))

    def at(term: Any, real: Any, corrupted: Any) -> Any:
        given = {p[i]: real, q[i]: corrupted}
        present = [part for part in sp.Add.make_args(term) if all(map(given.get, factors(part)))]
        return sp.Add(*present).xreplace(given)

    return expression.replace(sp.Sum, lambda f, _: sum(at(f, *pair) for pair in POINTS.values()))


SEPARATED = "Real nodes at -1 and 1, corrupted ones at 0, and the best affine logit."
restricted = [
    with_gap(
        claim("ggd-optimal-agg/affine", sp.Le(affine, best_affine, evaluate=False), note=SEPARATED),
        (sp.log(logistic(1)) + sp.log(logistic(3))) / 2 + sp.log(4 * logistic(-2)),
        {w: 1, c: 2},
    ),
    with_gap(
        claim(
            "ggd-optimal-agg/unconditional",
            best_affine,
            on_points(optimum),
            source=PROOF,
            note=SEPARATED,
            expected="hypothesis",
        ),
        -2 * sp.log(2),
    ),
    with_gap(
        claim(
            "ggd-theorem3/unconditional",
            sp.log(2) + best_affine / 2,
            on_points(divergence),
            source=CONCLUSION,
            note=SEPARATED,
            expected="hypothesis",
        ),
        -sp.log(2),
    ),
]

best_logit = (
    derive("ggd-optimal-agg/logit", logistic(u), assume=[a > 0, b > 0])
    .solve(lambda e: sp.Eq(e, stationary.result), u, "invert the sigmoid")
    .conclude(sp.log(a / b))
)
bell = sp.exp(-((h - mu) ** 2) / (2 * v))
gaussian_logit = derive(
    "ggd-optimal-agg/gaussian", best_logit.result.subs({a: bell, b: bell.subs(mu, nu)})
).step((mu - nu) * h / v + (nu**2 - mu**2) / (2 * v), "equal variances make the best logit affine")

loss = -total(payoff(p[i], q[i], logistic(T[i]))) / 2
theorem = [
    claim(
        "ggd-theorem3",
        sp.log(2) - loss.xreplace({T[i]: best_logit.result.subs({a: p[i], b: q[i]})}),
        divergence,
        assume=LAWS,
        source=CONCLUSION,
        note="With the sigmoid kept, at the best of all logits.",
    ),
    with_gap(
        claim(
            "ggd-theorem3/bound",
            sp.Le(sp.log(2) - loss, divergence, evaluate=False),
            assume=LAWS,
            source=CONCLUSION,
            note="At any other logits, training raises a lower bound.",
        ),
        0,
        {n: 1, T[i]: 0},
    ),
]

scaled = payoff(a, b, logistic(epsilon * u))
rescaled = [
    claim(
        "ggd-epsilon-dropped",
        scaled.subs(u, best_logit.result / epsilon),
        payoff(a, b, stationary.result),
        assume=[a > 0, b > 0, sp.Ne(epsilon, 0)],
        source=FIRST_LINE,
        note="The same optimum is reached, at a logit 1 / epsilon times as large.",
    ),
    with_gap(
        claim(
            "ggd-epsilon-dropped/unconditional",
            scaled.subs(epsilon, 0),
            payoff(a, b, stationary.result),
            assume=[a > 0, b > 0],
            source=FIRST_LINE,
            note="At epsilon = 0 the objective no longer depends on the encoder.",
            expected="hypothesis",
        ),
        sp.log(2) - 3 * sp.log(3) / 4,
        {a: "1/4", b: "3/4"},
    ),
]
