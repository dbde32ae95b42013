"""From DGI to group discrimination, with the sigmoid kept."""

from typing import Any

import sympy as sp

from lemmata import claim, derive, erratum, external

from ..gaps import with_gap
from .network import log_likelihood, logistic

n, N = sp.symbols("n N", integer=True, positive=True)
i, j = sp.symbols("i j", integer=True)
epsilon, t, u, y = sp.symbols("epsilon t u y", real=True)
h, s = sp.MatrixSymbol("h", n, 1), sp.MatrixSymbol("s", n, 1)
W = sp.MatrixSymbol("W", n, n)
ones = sp.OneMatrix(n, 1)
LINE_2, THEOREM_3 = "the notes on GGD, (2), line 2", "the notes on GGD, Theorem 3"

bilinear = external(
    "ggd-bilinear",
    "A definition, and a remark on the authors' code, which is not audited here. "
    "That layer also has a bias.",
    source="the notes on GGD, after (2)",
)
labels = external(
    "ggd-distribution-labels",
    "Notation: the two expectations are over P_pos and P_neg, not over one law.",
    source="the notes on GGD, Theorem 3, line 3",
)

weights = [
    claim(
        "ggd-summary-is-one/corrected",
        h.T * W * (epsilon * ones),
        h.T * (epsilon * W) * ones,
        source="the notes on GGD, before (2)",
        note="Putting epsilon = 1 only rescales W.",
    ),
    claim("ggd-dropped-weight", h.T * W * s, h.T * s, assume=[sp.Eq(W * s, s)], source=LINE_2),
    with_gap(
        erratum(
            "ggd-dropped-weight/unconditional",
            h.T * W * s,
            h.T * s,
            source=LINE_2,
            note="The discriminator's matrix W is dropped, which needs W s = s.",
        ),
        h.T * (W - sp.Identity(n)) * s,
    ),
    claim(
        "ggd-dot-is-sum",
        h.T * ones,
        sp.Sum(h[i - 1, 0], (i, 1, n)),
        source="the notes on GGD, (2), line 3",
    ),
]

score = sp.Sum(h[i - 1, 0] * W[i - 1, j - 1] * epsilon, (i, 1, n), (j, 1, n))
transformed = sp.Sum(W[i - 1, j - 1] * h[i - 1, 0], (i, 1, n))  # entry j of W^T h
linear = (
    derive("ggd-linear-reduction", h.T * W * (epsilon * ones), source=THEOREM_3)
    .step(score, "write out the product")
    .step(sp.Sum(epsilon * transformed, (j, 1, n)), "sum over i first")
    .conclude(epsilon * sp.Sum(transformed, (j, 1, n)))
)

dropped_sigmoid = with_gap(
    erratum(
        "ggd-dropped-sigmoid",
        sp.log(logistic(t)),
        sp.log(t),
        assume=[t > 0, t < 1],
        source=LINE_2,
        note="The discriminator loses its sigmoid. t is the score of h against s. "
        "Outside (0, 1) the printed objective is undefined.",
    ),
    -sp.log(t + t * sp.exp(-t)),
)
sigmoid_kept = derive("ggd-dropped-sigmoid/corrected", log_likelihood(t, u), source=LINE_2).step(
    -sp.log(1 + sp.exp(-t)) - sp.log(1 + sp.exp(u)), "each logarithm is a softplus"
)

T, U = sp.IndexedBase("t", real=True), sp.IndexedBase("u", real=True)
objective = sp.Sum(log_likelihood(T[i], U[i]), (i, 1, N)) / (2 * N)


def cross_entropy(predict: Any) -> Any:
    """(3), where the N real nodes have the label 1 and the N corrupted ones 0."""
    term = y * sp.log(predict(t)) + (1 - y) * sp.log(1 - predict(t))
    groups = (term.subs({y: label, t: logit}) for label, logit in ((1, T[i]), (0, U[i])))
    return -sum(sp.Sum(group, (i, 1, N)) for group in groups) / (2 * N)


bce = [
    claim(
        "ggd-bce",
        -objective,
        cross_entropy(logistic),
        source="the notes on GGD, (3)",
        note="The prediction is the sigmoid of agg(h), and the sign flips.",
    ),
    with_gap(
        claim(
            "ggd-bce/unconditional",
            -objective,
            cross_entropy(lambda logit: logit),
            assume=[T[i] > 0, U[i] < 1],
            source="the notes on GGD, (3)",
            note="With agg(h) itself as the prediction.",
            expected="hypothesis",
        ),
        sp.log(sp.cosh(sp.S.One / 4)),
        {N: 1, T[i]: "1/2", U[i]: "1/2"},
    ),
]

pair_loss = -sigmoid_kept.result / 2
SIMILARITY = "the notes on GGD, before Theorem 3"
similarity = [
    with_gap(
        claim("ggd-similarity/1", sp.Lt(pair_loss.diff(t), 0, evaluate=False), source=SIMILARITY),
        -logistic(-t) / 2,
    ),
    with_gap(
        claim("ggd-similarity/2", sp.Gt(pair_loss.diff(u), 0, evaluate=False), source=SIMILARITY),
        logistic(u) / 2,
    ),
]
