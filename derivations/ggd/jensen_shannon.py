"""The optimal discriminator between two laws on n outcomes, and the value that it reaches."""

from typing import Any

import sympy as sp

from lemmata import claim, derive, erratum

from ..gaps import with_gap

n = sp.Symbol("n", integer=True, positive=True)
i = sp.Symbol("i", integer=True)
p, q = sp.IndexedBase("p", positive=True), sp.IndexedBase("q", positive=True)
a, b, x = sp.symbols("a b x", real=True)

PROOF = "the notes on GGD, detailed proof of Theorem 3"


def total(term: Any) -> Any:
    return sp.Sum(term, (i, 1, n))


def payoff(real: Any, corrupted: Any, belief: Any) -> Any:
    """One outcome's share of E_p log D + E_q log(1 - D)."""
    return real * sp.log(belief) + corrupted * sp.log(1 - belief)


def kullback_leibler(law: Any, reference: Any) -> Any:
    return total(law * sp.log(law / reference))


LAWS = [sp.Eq(total(p[i]), 1), sp.Eq(total(q[i]), 1)]
mixture = (p[i] + q[i]) / 2
divergence = (kullback_leibler(p[i], mixture) + kullback_leibler(q[i], mixture)) / 2

stationary = (
    derive("ggd-scalar-optimum/stationary", payoff(a, b, x), assume=[a > 0, b > 0], source=PROOF)
    .solve(lambda e: e.diff(x), x, "set the derivative to zero")
    .conclude(a / (a + b))
)
is_maximum = payoff(a, b, x) <= payoff(a, b, stationary.result)
scalar_optimum = [
    claim("ggd-scalar-optimum", is_maximum, assume=[a > 0, b > 0, x > 0, x < 1], source=PROOF),
    with_gap(
        claim(
            "ggd-scalar-optimum/unconditional",
            is_maximum,
            assume=[x > 0, x < 1],
            source=PROOF,
            note="For negative a and b the stationary point is the minimum.",
            expected="hypothesis",
        ),
        sp.log(4) - sp.log(3),
        {a: -1, b: -1, x: "1/4"},
    ),
]

complement = claim(
    "ggd-complement",
    1 - stationary.result,
    b / (a + b),
    assume=[a >= 0, b >= 0, a + b > 0],
    source=PROOF,
)

best = stationary.result.subs({a: p[i], b: q[i]})
optimum = total(payoff(p[i], q[i], best))

identity = (
    derive(
        "ggd-js-identity",
        optimum,
        assume=LAWS,
        source="the notes on GGD, last display, line 2",
        title="The JS reduction",
        corrects=["ggd-js-definition", "ggd-js-rewrite"],
    )
    .step(lambda e: e.replace(sp.log, lambda t: sp.log(sp.together(t))), "the complement")
    .step(
        lambda e: e.replace(sp.log, lambda t: sp.log(2 * t) - sp.log(2)),
        "compare each law with the mixture",
    )
    .conclude(2 * divergence - 2 * sp.log(2), "both laws sum to 1; JS is the standard one")
)


def log_ratios(scale: Any) -> Any:
    """E_p log(scale p / (p + q)) + E_q log(scale q / (p + q)). The notes have the scale 1/2."""
    return sum(total(law * sp.log(scale * law / (p[i] + q[i]))) for law in (p[i], q[i]))


HALF = sp.Rational(1, 2)
DEFINITION, REWRITE = "the notes on GGD, formula for JS", "the notes on GGD, last display, line 1"
misplaced_two = [
    with_gap(
        erratum(
            "ggd-js-definition",
            divergence,
            log_ratios(HALF) / 2,
            assume=LAWS,
            source=DEFINITION,
            note="The 2 divides the ratio, where it should divide the ratio's denominator.",
        ),
        2 * sp.log(2),
    ),
    claim(
        "ggd-js-definition/corrected", divergence, log_ratios(2) / 2, assume=LAWS, source=DEFINITION
    ),
    with_gap(
        erratum(
            "ggd-js-rewrite",
            optimum,
            log_ratios(HALF) - 2 * sp.log(2),
            assume=LAWS,
            source=REWRITE,
            note="The same misplaced 2 makes the right side too small by 4 log 2.",
        ),
        4 * sp.log(2),
    ),
    claim(
        "ggd-js-rewrite/corrected",
        optimum,
        log_ratios(2) - 2 * sp.log(2),
        assume=LAWS,
        source=REWRITE,
    ),
]
