"""The two uses of Stein's lemma: the variance update, and the orthogonality of V_i and P_j."""

import sympy as sp

from lemmata import claim, derive, erratum
from lemmata.notation import distributed, expect, independent

from ..gaps import with_gap
from .expectations import linearity, stein

P, W, Z = sp.symbols("P W Z", real=True)
C, alpha, c = sp.symbols("C alpha c", real=True)
tau, nu = sp.symbols("tau nu", positive=True)
f, g = sp.Function("f"), sp.Function("g")

STAGE = [distributed(P, "normal", 0, tau), distributed(W, "R"), independent(P, W)]
divergence = expect(f(P, W).diff(P))
ONSAGER = sp.Eq(alpha, divergence)
output = C * (f(P, W) - alpha * P)  # g_p of (102)

variance = (
    derive(
        "vamp-variance",
        expect(output**2),
        assume=[*STAGE, ONSAGER],
        source="the notes on VAMP, last chain, (c) to (f)",
        name=r"\tau_{2k}",
        title="The Stein variance update",
    )
    .step(linearity(P, W), "expand the square")
    .step(stein(P, tau), "Stein's lemma")
    .step(lambda e: e.subs(divergence, alpha), "the definition of alpha in (96)")
    .conclude(C**2 * (expect(f(P, W) ** 2) - alpha**2 * tau))
)

# Every Gaussian P_j that has the covariance c with P_i = P is of this form.
other = c / tau * P + Z
PAIR = [*STAGE[:2], distributed(Z, "normal", 0, nu), independent(P, W, Z)]

extra_pj = with_gap(
    erratum(
        "vamp-stein-extra-pj",
        expect(g(P, W) * other),
        expect(g(P, W).diff(P) * other) * expect(P * other),
        assume=PAIR,
        source="the notes on VAMP, Lemma 6, step (b)",
        note="P_j does not belong in the first factor.",
    ),
    c * expect(g(P, W).diff(P)) - c**2 * expect(g(P, W).diff(P, 2)),
)
two_variables = (
    derive(
        "vamp-stein-extra-pj/corrected",
        expect(g(P, W) * other),
        assume=PAIR,
        source="the notes on VAMP, Lemma 6, step (b)",
    )
    .step(linearity(P, W, Z), "regress P_j on P_i")
    .step(stein(Z, nu), "the residual is independent of g")
    .step(stein(P, tau), "Stein's lemma")
    .conclude(expect(g(P, W).diff(P)) * expect(P * other))
)

mean_slope = expect(output.diff(P))
STEP_C = "the notes on VAMP, Lemma 6, step (c)"
missing_factor = [
    claim(
        "vamp-stein-missing-c1",
        mean_slope,
        divergence - alpha,
        assume=[*STAGE, ONSAGER],
        source=STEP_C,
        note="The factor C is missing, but it multiplies 0.",
    ),
    with_gap(
        claim(
            "vamp-stein-missing-c1/unconditional",
            mean_slope,
            divergence - alpha,
            assume=STAGE,
            source=STEP_C,
            note="The notes leave out the factor C, which is harmless only by their "
            "definition of alpha.",
            expected="hypothesis",
        ),
        (C - 1) * (divergence - alpha),
    ),
    claim(
        "vamp-stein-missing-c1/corrected",
        mean_slope,
        C * (divergence - alpha),
        assume=STAGE,
        source=STEP_C,
    ),
]

orthogonality = (
    derive(
        "vamp-orthogonality",
        expect(output * other),
        assume=[*PAIR, ONSAGER],
        source="the notes on VAMP, Lemma 6, step (d), and (114)",
    )
    .step(linearity(P, W, Z), "regress P_j on P_i")
    .step(lambda e: stein(P, tau)(stein(Z, nu)(e)), "Stein's lemma, in each variable")
    .conclude(0, "the definition of alpha in (96)")
)
