"""The proposition that DGI's summary is a constant vector, and the bound that holds instead."""

from typing import Any

import sympy as sp

from lemmata import claim, erratum

from ..gaps import with_gap
from .network import logistic, prelu

N, D = sp.symbols("N D", integer=True, positive=True)
i, j, k, l = sp.symbols("i j k l", integer=True)
u, w, z, a, x = sp.symbols("u w z a x", real=True)
m = sp.Symbol("m", positive=True)
HALF = sp.Rational(1, 2)
PROPOSITION = "the notes on GGD, proposition and (1)"

# One node with the one feature 1, and two hidden units, whose Xavier bound is sqrt(2).
not_constant = with_gap(
    erratum(
        "ggd-summary-constant",
        logistic(prelu(u, 0)),
        logistic(prelu(w, 0)),
        assume=[u**2 <= 2, w**2 <= 2],
        source=PROPOSITION,
        note="The summary is only near a constant. "
        "Two entries of that of a one-node graph, for weights u and w in Xavier's "
        "range.",
    ),
    logistic(1) - HALF,
    {u: 1, w: -1},
)

# The links of the bound, for one hidden unit. B + B^T is any symmetric weighting with loops.
B, X = sp.IndexedBase("B", positive=True), sp.IndexedBase("X", positive=True)
W = sp.IndexedBase("W", real=True)


def degree(node: Any) -> Any:
    return sp.Sum(B[node, l] + B[l, node], (l, 1, N))


def at_most(size: Any, bound: Any) -> Any:
    return sp.Le(sp.Abs(size, evaluate=False), bound, evaluate=False)


edge = (B[i, j] + B[j, i]) / sp.sqrt(degree(i) * degree(j))
projected = sp.Sum(X[k] * W[k], (k, 1, D)) / sp.Sum(X[k], (k, 1, D))
links = [
    with_gap(
        claim(
            "ggd-summary-constant/features",
            at_most(projected, m),
            assume=[sp.Abs(W[k]) <= m],
            note="A normalised row of features averages the weights.",
        ),
        0,
        {W[k]: m},
    ),
    with_gap(
        claim(
            "ggd-summary-constant/graph",
            at_most(sp.Sum(edge, (i, 1, N), (j, 1, N)), N),
            note="The rows of the normalised adjacency sum to at most 1 on average.",
        ),
        0,
        {N: 1},
    ),
    with_gap(
        claim(
            "ggd-summary-constant/activation",
            at_most(prelu(z, a), sp.Abs(z)),
            assume=[a >= -1, a <= 1],
            note="ReLU and its leaky forms do not enlarge an entry.",
        ),
        0,
        {a: -1, z: -2},
        {a: 1, z: -2},
    ),
]

# By the links, the entries z_i of a column of Z have a mean size of at most m.
Z = sp.IndexedBase("z", real=True)
SMALL = [sp.Le(sp.Sum(sp.Abs(Z[i]), (i, 1, N)), m * N, evaluate=False)]


def entry(activation: Any) -> Any:
    return logistic(sp.Sum(activation, (i, 1, N)) / N)


relu_bound, sigmoid_bound, sigmoid_centre = m / 4, m / 16, logistic(logistic(0))
UNSCALED = [x > 0, w >= -m, w <= m]
NOT_NORMALISED = "One node whose feature x is not normalised."
values = [
    claim(
        "ggd-summary-constant/corrected",
        at_most(logistic(z) - HALF, relu_bound),
        assume=[z >= -m, z <= m],
        source=PROPOSITION,
        note="The mean z of a column of H is at most the largest weight m in size.",
    ),
    with_gap(
        claim(
            "ggd-value-relu",
            at_most(entry(prelu(Z[i], a)) - HALF, relu_bound),
            assume=[*SMALL, a >= -1, a <= 1],
            source=PROPOSITION,
        ),
        logistic(3) - sp.Rational(5, 4),
        {m: 3, N: 1, Z[i]: 3},
    ),
    with_gap(
        claim(
            "ggd-value-relu/unconditional",
            at_most(logistic(prelu(x * w, 0)) - HALF, relu_bound),
            assume=UNSCALED,
            source=PROPOSITION,
            note=NOT_NORMALISED,
            expected="hypothesis",
        ),
        logistic(3) - sp.Rational(7, 8),
        {x: 2, w: "3/2", m: "3/2"},
    ),
    with_gap(
        claim(
            "ggd-value-sigmoid",
            at_most(entry(logistic(Z[i])) - sigmoid_centre, sigmoid_bound),
            assume=SMALL,
            source=PROPOSITION,
        ),
        logistic(logistic(3)) - logistic(HALF) - sp.Rational(3, 16),
        {m: 3, N: 1, Z[i]: 3},
    ),
    claim(
        "ggd-value-sigmoid/digits",
        at_most(sigmoid_centre - sp.Rational("0.62"), sp.Rational("0.005")),
        source=PROPOSITION,
    ),
    with_gap(
        claim(
            "ggd-value-sigmoid/unconditional",
            at_most(logistic(logistic(x * w)) - sigmoid_centre, sigmoid_bound),
            assume=UNSCALED,
            source=PROPOSITION,
            note=NOT_NORMALISED,
            expected="hypothesis",
        ),
        logistic(logistic(3)) - logistic(HALF) - sp.Rational(3, 32),
        {x: 2, w: "3/2", m: "3/2"},
    ),
    with_gap(
        erratum(
            "ggd-summary-is-one",
            logistic(z),
            1,
            source="the notes on GGD, before (2)",
            note="The summary is said to be 1, which a sigmoid never reaches.",
        ),
        -logistic(-z),
    ),
]
