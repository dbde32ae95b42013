"""Lemma 6.1, steps 2 to 5: the sparse likelihood is a regularised modularity."""

from __future__ import annotations

from itertools import combinations

import sympy as sp

from lemmata import claim, derive, erratum, external
from lemmata.notation import big_o

from ..gaps import with_gap
from . import likelihood, sparse_limit
from .model import (
    BITS,
    P01,
    P11,
    PERSISTENCES,
    Q01,
    Q11,
    Chain,
    K,
    P,
    Q,
    T,
    at,
    bernoulli,
    i,
    j,
    k,
    mu1,
    n,
    notes,
    nu1,
    t,
    x,
)
from .sparse_limit import SPARSE, WEIGHTS, alpha, beta, epsilon, sparse

S, s_in, s_out, gamma = sp.symbols("S s_in s_out gamma", real=True)
RATES = {
    s_in: mu1 * (alpha * (1 - P11) + beta * P11),
    s_out: nu1 * (alpha * (1 - Q11) + beta * Q11),
}
TOTAL_RATE = s_in + (K - 1) * s_out
MATCHABLE = [T >= 2, K >= 2, sp.Ne(S, 0)]


def in_model(expression: sp.Expr) -> sp.Expr:
    """Written out in the chains' transition probabilities, for stationary chains."""
    for meanings in ({S: TOTAL_RATE}, RATES, WEIGHTS, sparse_limit.STATIONARY):
        expression = expression.xreplace(meanings)
    return expression


a = sp.IndexedBase("a", real=True)
step_penalty = -sparse_limit.leading_r00
penalty = sp.summation(step_penalty, (t, 2, T))
accumulates = (
    derive(
        "temporal-penalty-accumulates",
        sp.Sum(a[t] - step_penalty, (t, 2, T)),
        source=notes("Lemma 6.1, step 2"),
    )
    .step(sp.Sum(a[t], (t, 2, T)) - penalty, "sum the penalty over the steps")
    .conclude(sp.Sum(a[t], (t, 2, T)) - (T - 1) * x * (P01 - Q01))
)


def expected_weight(chain: Chain) -> sp.Expr:
    """From the definition of W, for a pair that starts from its stationary law."""
    density = sparse_limit.stationary_density(chain)
    weight = {0: alpha, 1: beta}
    one_step = sum(bernoulli(old, density) * chain.step(old, 1) * weight[old] for old in BITS)
    return sp.summation(one_step, (t, 2, T))


def leading_weight(rate: sp.Expr, product: sp.Expr) -> sp.Expr:
    return (T - 1) * product * rate


expected_weights = [
    claim(
        f"temporal-expected-weight/{number}",
        sparse(expected_weight(chain)),
        sparse(leading_weight(RATES[rate], x).xreplace(sparse_limit.STATIONARY))
        + big_o(epsilon**2),
        assume=[SPARSE, *PERSISTENCES],
        source=notes("Lemma 6.1, step 3"),
    )
    for number, (chain, rate) in enumerate([(P, s_in), (Q, s_out)], 1)
]

# Block k has the weights w_k1, ..., w_kN. The node whose degree is wanted lies in block 1.
N = sp.Symbol("N", integer=True, positive=True)
w, theta = sp.IndexedBase("w", positive=True), sp.IndexedBase("theta", positive=True)
theta_i, theta_j = sp.symbols("theta_u theta_v", positive=True)
block_weight = sp.Sum(w[k, j], (j, 1, N))
inside_degree = leading_weight(s_in, theta_i * block_weight.subs(k, 1))
across_degree = sp.Sum(leading_weight(s_out, theta_i * block_weight), (k, 2, K))
NORMALISED = [K >= 2, sp.Eq(block_weight, N), sp.Eq(n, K * N), sp.Eq(S, TOTAL_RATE)]
printed_degree = (T - 1) * theta_i * n * S / K
degree = (
    derive(
        "temporal-expected-degree",
        inside_degree + across_degree,
        assume=NORMALISED,
        source=notes("Lemma 6.1, step 4"),
        note="For K blocks of N nodes each, and with the node counted as its own neighbour.",
    )
    .step(
        lambda d: d.replace(lambda e: isinstance(e, sp.Sum) and e.variables == [j], lambda _: N),
        "the weights of a block sum to its size",
    )
    .step(
        lambda d: sp.factor(d.doit().subs({N: n / K, s_in: sp.solve(S - TOTAL_RATE, s_in)[0]})),
        "add up the blocks",
    )
    .conclude(printed_degree)
)
without_loop = inside_degree + across_degree - leading_weight(s_in, theta_i**2)
degree_without_loop = [
    claim(
        "temporal-expected-degree/unconditional",
        without_loop,
        printed_degree,
        assume=NORMALISED,
        source=notes("Lemma 6.1, step 4"),
        note="The model has no loops, so the term j = i does not belong in a degree.",
        expected="hypothesis",
    ),
    claim(
        "temporal-expected-degree/corrected",
        without_loop,
        (T - 1) * theta_i * (n * S / K - theta_i * s_in),
        assume=NORMALISED,
    ),
]

all_weights = sp.Sum(theta[i], (i, 1, n))
total = (
    derive(
        "temporal-expected-total",
        sp.Sum(degree.result.subs(theta_i, theta[i]), (i, 1, n)) / 2,
        assume=sp.Eq(all_weights, n),
        source=notes("Lemma 6.1, step 4"),
    )
    .step(
        degree.result.diff(theta_i) * n / 2, "a degree is linear in the weight, and these sum to n"
    )
    .conclude((T - 1) * n**2 / 2 * S / K)
)


def null_term(total_weight: sp.Expr) -> sp.Expr:
    return degree.result * degree.result.subs(theta_i, theta_j) / (2 * total_weight)


null = derive(
    "temporal-null-term",
    null_term(sp.UnevaluatedExpr(total.result)),
    assume=MATCHABLE,
    source=notes("Lemma 6.1, step 5"),
)
null.step(lambda term: sp.cancel(term.doit()), "cancel")
null.conclude((T - 1) * theta_i * theta_j * S / K)


def matching(null_model: sp.Expr, charge: sp.Expr) -> sp.Expr:
    """Modularity's penalty on a pair equals the likelihood's."""
    return sp.Eq(gamma * null_model, charge.subs(x, theta_i * theta_j))


printed_gamma = K * (P01 - Q01) / S
resolution = (
    derive(
        "temporal-gamma-corrected",
        gamma,
        assume=MATCHABLE,
        source=notes("Lemma 6.1, step 5"),
        title="The γ correction",
        corrects=["temporal-earlier-gamma", "temporal-printed-mbar"],
    )
    .solve(matching(null.result, penalty), gamma, "match the penalty summed over time")
    .conclude(printed_gamma)
)

earlier_gamma = K * (P01 - Q01) / ((T - 1) * S)
printed_total = n**2 * S / (2 * K)
ERRATA = notes("Lemma 6.1, remarks on the printed text")
lost_factors = [
    erratum(
        "temporal-earlier-gamma",
        resolution.result,
        earlier_gamma,
        assume=MATCHABLE,
        source=ERRATA,
        note="An earlier revision of the notes divided γ by T - 1, but the penalty is summed "
        "over time too.",
    ),
    derive("temporal-earlier-gamma/origin", gamma, assume=MATCHABLE)
    .solve(matching(null.result, step_penalty), gamma, "match one step's penalty by mistake")
    .conclude(earlier_gamma),
    erratum(
        "temporal-printed-mbar",
        total.result,
        printed_total,
        assume=MATCHABLE,
        source=ERRATA,
        note="The book's total weight lacks the factor T - 1, as the notes report.",
    ),
    claim(
        "temporal-printed-mbar/corrected", total.result, (T - 1) * printed_total, assume=MATCHABLE
    ),
    claim(
        "temporal-printed-mbar/consequence",
        null_term(sp.UnevaluatedExpr(printed_total)),
        (T - 1) * null.result,
        assume=MATCHABLE,
        note="With the printed total, the null term is T - 1 times too large.",
    ),
    external(
        "temporal-printed-two-gammas",
        "The notes report two inconsistent values in the book, and quote neither.",
        source=ERRATA,
    ),
]

CLOSING = notes("Lemma 6.1, closing check")
CANCELLING = at({P01: "1/100", Q01: "1/100", P11: "2/3", Q11: "1/3"})
signs = [
    claim(
        "temporal-s-nonzero",
        sp.And(in_model(S).subs(K, 2) > 0, in_model(S).subs(K, 4) < 0),
        assume=CANCELLING,
        source=CLOSING,
        note="S takes both signs, so the model does not keep it away from 0.",
    ),
    with_gap(
        claim(
            "temporal-weights-may-be-negative",
            WEIGHTS[alpha] < 0,
            assume=[
                *at({P11: "9/10", Q11: "3/10", P01: "1/240", Q01: "1/70"}),
                sparse_limit.STATIONARY[mu1] > sparse_limit.STATIONARY[nu1],
            ],
            source=CLOSING,
            note="Here edges are both denser and longer-lived inside blocks.",
        ),
        sp.log(sp.Rational(1, 24)),
    ),
    claim(
        "temporal-beta-sign",
        sp.sign(WEIGHTS[beta]),
        sp.sign(P11 - Q11),
        assume=PERSISTENCES,
        source=CLOSING,
    ),
]

# Four nodes, and the path 0-1-2-3 present in the second of three snapshots only.
PATH_EDGES = {(0, 1), (1, 2), (2, 3)}
PATH_DEGREES = [alpha * sum(node in edge for edge in PATH_EDGES) for node in range(4)]
CUT = [(u, v) for u, v in combinations(range(4), 2) if u < 2 <= v]
PATH_MODEL = at({P01: "1/50", Q01: "1/100", P11: "1/2", Q11: "1/2"})


def path_score(joined: bool) -> sp.Expr:
    states = {likelihood.path[s + 1]: state for s, state in enumerate((0, int(joined), 0))}
    return likelihood.in_model(likelihood.pair_term(3).xreplace(states)).subs(x, 1)


likelihood_of_merging = in_model(sum(path_score(pair in PATH_EDGES) for pair in CUT))
modularity_of_merging = in_model(
    sum(
        alpha * int((u, v) in PATH_EDGES)
        - resolution.result * PATH_DEGREES[u] * PATH_DEGREES[v] / sum(PATH_DEGREES)
        for u, v in CUT
    )
).subs(K, 2)
e_u, e_v, e_m = sp.symbols("e_u e_v e_m", real=True)
empirical_degrees = [
    claim(
        "temporal-empirical-degrees/likelihood",
        likelihood_of_merging,
        4 * sp.log(sp.Rational(51, 52)) + 6 * sp.log(sp.Rational(98, 99)) + sp.log(2),
        assume=PATH_MODEL,
        note="Across the cut, four pairs start apart, three stay so twice, and one meets.",
    ),
    claim(
        "temporal-empirical-degrees/modularity",
        modularity_of_merging,
        sp.log(2) - sp.Rational(1989, 1925),
        assume=PATH_MODEL,
    ),
    claim(
        "temporal-empirical-degrees",
        null_term(total.result * (1 + epsilon * e_m)) * (1 + epsilon * e_u) * (1 + epsilon * e_v),
        null.result * (1 + epsilon * (e_u + e_v - e_m)) + big_o(epsilon**2),
        assume=[SPARSE, *MATCHABLE],
        source=notes("Lemma 6.1, step 5, last line"),
        note="The condition: each observed degree, and the total, has a small relative error.",
    ),
    claim(
        "temporal-empirical-degrees/unconditional",
        sp.sign(likelihood_of_merging),
        sp.sign(modularity_of_merging),
        assume=PATH_MODEL,
        source=notes("Lemma 6.1, step 5, last line"),
        note="On a path of four nodes, the likelihood merges the halves; modularity splits them.",
        expected="hypothesis",
    ),
]
