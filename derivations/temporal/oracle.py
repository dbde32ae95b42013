"""Labels that change: the MAP objective, with the previous estimate as a noisy oracle."""

from __future__ import annotations

import sympy as sp

from lemmata import claim, derive, erratum
from lemmata.notation import one_of

from ..gaps import with_gap
from . import likelihood
from .likelihood import ell, in_model
from .model import (
    BINARY_STEP,
    LABELS,
    P11,
    Q11,
    TRANSITIONS,
    K,
    P,
    Q,
    after,
    before,
    bernoulli,
    i,
    k,
    n,
    notes,
    over_ordered_pairs,
    over_pairs,
    same_block,
    z,
)

rho, omega, slip = sp.symbols("rho omega c", positive=True)
reward = sp.Symbol("lambda", real=True)
s, B = sp.IndexedBase("s", integer=True), sp.IndexedBase("B", real=True)
DERIVATION, MANY = notes("noisy oracle, derivation"), notes("noisy oracle, many classes")
ORACLE = [K >= 2, rho < 1]

prior, evidence = sp.IndexedBase("p", positive=True), sp.IndexedBase("L", positive=True)
past = sp.Symbol("h", positive=True)
bayes = claim(
    "temporal-oracle-bayes",
    past * prior[i] * evidence[i] / sp.Sum(past * prior[k] * evidence[k], (k, 1, n)),
    evidence[i] / sp.Sum(prior[k] * evidence[k], (k, 1, n)) * prior[i],
    source=DERIVATION,
    note="Under the notes' modelling assumptions the joint law is h p_i L_i: the past, labelling i "
    "given the oracle, and the new snapshot. Whether real errors meet them is not checked.",
)

one_step = (
    derive(
        "temporal-oracle-one-step",
        sp.log(P.step(before, after) / Q.step(before, after)),
        assume=[*BINARY_STEP, *TRANSITIONS],
        source=DERIVATION,
    )
    .step(in_model(likelihood.e2.result), "E2")
    .conclude(
        in_model(
            ell[0, 1] * (after - before * after)
            + ell[1, 0] * (before - before * after)
            + ell[1, 1] * before * after
        )
        + likelihood.printed_r00
    )
)

each_error = derive("temporal-oracle-lambda-k/errors", slip, assume=ORACLE, source=MANY).solve(
    sp.Eq(1 - rho + sp.Sum(slip, (k, 2, K)).doit(), 1), slip, "the K answers' chances sum to 1"
)
right, wrong = (1 - rho) / K, each_error.result / K
answer = right + sp.Sum(wrong, (k, 2, K))
odds = sp.UnevaluatedExpr(right / answer) / sp.UnevaluatedExpr(wrong / answer)
lambda_k = (
    derive(
        "temporal-oracle-lambda-k",
        sp.log(odds),
        assume=ORACLE,
        source=MANY,
        name=r"\lambda_K",
        title="The λ_K reward",
        corrects="temporal-oracle-printed-lambda",
    )
    .step(
        lambda log_odds: sp.log(sp.factor(log_odds.args[0].doit())),
        "Bayes' rule with uniform labels: the oracle's label against any one other",
    )
    .conclude(sp.log((K - 1) * (1 - rho) / rho))
)

printed_lambda = sp.log((1 - rho) / rho)
many_classes = [
    with_gap(
        erratum(
            "temporal-oracle-printed-lambda",
            lambda_k.result,
            printed_lambda,
            assume=[K > 2, rho < 1],
            source=MANY,
            note="The book's reward is right only for K = 2, as the notes report. "
            "It lacks log(K - 1).",
        ),
        sp.log(2),
        {K: 3},
    ),
    claim(
        "temporal-oracle-printed-lambda/corrected",
        lambda_k.result,
        printed_lambda + sp.log(K - 1),
        assume=ORACLE,
    ),
]


def binary_posterior(label: sp.Expr, said: sp.Expr, first: sp.Expr) -> sp.Expr:
    """Bayes' rule for one node, when block 1 has the prior probability `first`."""

    def joint(block: sp.Expr) -> sp.Expr:
        channel = bernoulli(sp.KroneckerDelta(block, said), 1 - rho)
        return channel * bernoulli(sp.KroneckerDelta(block, 1), first)

    return joint(label) / (joint(1) + joint(2))


matches = sp.Sum(sp.KroneckerDelta(z[i], s[i]), (i, 1, n))
TWO_BLOCKS = [one_of(z[i], 1, 2), one_of(s[i], 1, 2), rho < 1]
log_prior = sp.Sum(sp.log(binary_posterior(z[i], s[i], sp.S.Half)), (i, 1, n))
biased_odds = sp.log(binary_posterior(1, 1, omega) / binary_posterior(2, 1, omega))
priors = [
    claim(
        "temporal-oracle-prior",
        log_prior,
        printed_lambda * matches + n * sp.log(rho),
        assume=TWO_BLOCKS,
        source=DERIVATION,
        note="The condition: labels are independent and uniform.",
    ),
    claim(
        "temporal-oracle-prior/unconditional",
        biased_odds,
        printed_lambda,
        assume=[rho < 1, omega < 1],
        source=DERIVATION,
        note="The listed assumptions allow block 1 any prior probability omega.",
        expected="hypothesis",
    ),
    claim(
        "temporal-oracle-prior/corrected",
        biased_odds,
        printed_lambda + sp.log(omega / (1 - omega)),
        assume=[rho < 1, omega < 1],
    ),
]

graph_term = over_ordered_pairs(lambda a, b: same_block(a, b) * B[a, b])
map_objective = graph_term + 2 * reward * matches
two_lambda = claim(
    "temporal-oracle-two-lambda",
    2 * (over_pairs(lambda a, b: same_block(a, b) * B[a, b]) + log_prior - n * sp.log(rho)),
    map_objective.subs(reward, printed_lambda),
    assume=TWO_BLOCKS,
    source=notes("noisy oracle, statement"),
    note="Twice the log-posterior, less its constant; B is a pair's one-step log-ratio.",
)

C = sp.IndexedBase("C", positive=True)
columns = sp.Sum(C[k, s[i]], (k, 1, 3))
confusion = claim(
    "temporal-oracle-confusion",
    sp.log(sp.Product(C[z[i], s[i]] / columns, (i, 1, n))),
    sp.Sum(sp.log(C[z[i], s[i]]), (i, 1, n)) - sp.Sum(sp.log(columns), (i, 1, n)),
    assume=[LABELS, one_of(s[i], 1, 2, 3)],
    source=MANY,
    note="Bayes' rule for three equally likely blocks. The last sum is free of the labels.",
)

quadratic = -over_ordered_pairs(lambda a, b: z[a] * B[a, b] * z[b]) + reward * sp.Sum(
    (z[i] - s[i]) ** 2, (i, 1, n)
)
relaxation = [
    claim(
        "temporal-oracle-binary-relaxation",
        map_objective,
        -quadratic / 2 + over_pairs(lambda a, b: B[a, b]) + 2 * reward * n,
        assume=[one_of(z[i], -1, 1), one_of(s[i], -1, 1)],
        source=notes("noisy oracle, (6.21)"),
        note="The quadratic form is exact. It can be relaxed on a sphere, whatever the signs.",
    ),
    with_gap(
        claim(
            "temporal-oracle-binary-relaxation/unconditional",
            in_model(ell[1, 0]) > 0,
            assume=[*TRANSITIONS, P11 > Q11],
            source=notes("noisy oracle, (6.21)"),
            note="A constraint weighted by degrees needs them positive. This is the degree of a "
            "node whose only edge has just vanished.",
            expected="hypothesis",
        ),
        -sp.log(2),
        {P.birth: "1/2", Q.birth: "1/2", P11: "3/4", Q11: "1/2"},
    ),
]
