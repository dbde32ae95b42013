"""Lemmas 6 to 8: the Gram limits, the regression of V_k on its past, and what is Gaussian."""

from typing import Any

import sympy as sp

from lemmata import claim, derive, erratum
from lemmata.notation import distributed, expect, independent

from ..gaps import with_gap
from .expectations import linearity
from .fixtures import COSINE
from .stein import tau

N, d = sp.symbols("N d", integer=True, positive=True)
n = sp.Symbol("n", integer=True)
a, b, beta = sp.symbols("a b beta", real=True)
m, rho = sp.symbols("m rho", positive=True)
Q, U, W, Z, S = sp.symbols("Q U W Z S", real=True)


def eventually(expression: Any) -> Any:
    return sp.Limit(expression, N, sp.oo)


BASE, LEMMA_6 = "the notes on VAMP, base case", "the notes on VAMP, Lemma 6"
V, u = sp.MatrixSymbol("V", N, N), sp.MatrixSymbol("u", N, 1)
squared_norm, squares = (V * u).T * (V * u), sp.Sum(u[n - 1, 0] ** 2, (n, 1, N))
ORTHOGONAL = sp.Eq(V.T * V, sp.Identity(N))
# With f_p(p, w) = w and C_1 = 1, every v_k is w, so an entry of A^T v is the sum of its squares.
w = sp.IndexedBase("w", real=True)
entry = sp.Sum(w[n] ** 2, (n, 1, N))
DRAWN = [distributed(w[n], "normal", 0, tau), independent(w[n])]
scaling = [
    erratum(
        "vamp-init-norm",
        squared_norm,
        squares / N,
        assume=ORTHOGONAL,
        source=BASE,
        note="It is the squared norm of p_0 over N that tends to E[U_0^2], the mean square of u_0.",
    ),
    claim(
        "vamp-init-norm/corrected", squared_norm / N, squares / N, assume=ORTHOGONAL, source=BASE
    ),
    with_gap(
        erratum(
            "vamp-missing-1-over-n",
            expect(entry),
            tau,
            assume=DRAWN,
            source="the notes on VAMP, (115)",
            note="A^T v grows with N, so it needs the factor 1/N. Here every v_k is a Gaussian w.",
        ),
        (N - 1) * tau,
    ),
    claim(
        "vamp-missing-1-over-n/corrected",
        expect((entry / N - tau) ** 2),
        2 * tau**2 / N,
        assume=DRAWN,
        source="the notes on VAMP, (115)",
        note="With the factor, the entry tends to E[V_j V_k] in mean square.",
    ),
]

# A^T A and A^T v, with one column of each kind. Their cross terms are of the order sqrt(N).
gram = sp.Matrix([[N * tau, a * sp.sqrt(N)], [a * sp.sqrt(N), N * m]])
coefficient = sp.cancel(gram.solve(sp.Matrix([a * sp.sqrt(N), N * b]))[1])
extra_factor = [
    with_gap(
        erratum(
            "vamp-extra-1-over-n",
            eventually(coefficient / N),
            b / m,
            source="the notes on VAMP, (117)",
            note="The factor 1/N does not belong: the two inner products grow alike.",
        ),
        -b / m,
    ),
    claim(
        "vamp-extra-1-over-n/corrected",
        eventually(coefficient),
        b / m,
        source="the notes on VAMP, (117)",
    ),
]

# With u_0 = 1 and cosines on both sides, Q_0 has the variance E cos^2 P_0.
side = COSINE[0]
square = side.mean(side.f**2)
u_index = with_gap(
    erratum(
        "vamp-u-index",
        1,
        square.subs(tau, square.subs(tau, 1)),
        source="the notes on VAMP, (103)",
        note="E[U_0^2] against E[g_q(Q_0)^2], for u_0 = 1 and f = cos. g_q(Q_l) is U_(l+1), not "
        "U_l.",
    ),
    (1 - sp.exp(-1 - sp.exp(-2))) / 2,
)

X, Y = sp.symbols("V_0 V_1", real=True)
ANY_LAWS = [distributed(X, "R"), distributed(Y, "T")]


def moment_determinant(first: Any, second: Any) -> Any:
    pair = sp.Matrix([first, second])
    return sp.Determinant((pair * pair.T).applyfunc(expect))


slope = expect(X * Y) / expect(X**2)
residual = linearity(X, Y)(expect((Y - beta * X) ** 2)).subs(beta, slope)
invertible = [
    claim(
        "vamp-gram-invertible",
        sp.Gt(moment_determinant(X, Y), 0, evaluate=False),
        assume=[*ANY_LAWS, sp.Gt(expect(X**2), 0), sp.Gt(residual, 0)],
        source=LEMMA_6,
        note="For two iterations: V_0 is not 0, and V_1 is no multiple of it.",
    ),
    with_gap(
        claim(
            "vamp-gram-invertible/unconditional",
            sp.Gt(moment_determinant(W, W), 0, evaluate=False),
            assume=[distributed(W, "bernoulli", sp.Rational(1, 2))],
            source=LEMMA_6,
            note="f_p(p, w) = w meets the hypotheses and makes every V_k equal to W.",
            expected="hypothesis",
        ),
        0,
    ),
]
least_residual = (
    derive(
        "vamp-lemma7-symbol/regression",
        expect((Y - slope * X) ** 2),
        assume=ANY_LAWS,
        source="the notes on VAMP, (120)",
    )
    .step(residual, "expand the square")
    .conclude(expect(Y**2) - expect(X * Y) ** 2 / expect(X**2), "rho_1, with v_k for s_k")
)

# Q_1 from Q_0 = Q, when E V_0^2 = m, E V_0 V_1 = b and E V_1^2 = tau.
AFTER_8 = "the notes on VAMP, after Lemma 8"
following = b / m * Q + U
FRESH = [
    m * tau > b**2,
    distributed(Q, "normal", 0, m),
    distributed(U, "normal", 0, tau - b**2 / m),
    independent(Q, U),
]
COIN = distributed(W, "bernoulli", sp.Rational(1, 2))
centred = W - expect(W)
recursion = [
    claim("vamp-q-recursion", expect(following**2), tau, assume=FRESH, source=AFTER_8),
    claim("vamp-q-recursion/covariance", expect(following * Q), b, assume=FRESH, source=AFTER_8),
    with_gap(
        erratum(
            "vamp-all-gaussian",
            expect(centred**4),
            3 * expect(centred**2) ** 2,
            assume=[COIN],
            source=AFTER_8,
            note="A Gaussian W would have the kurtosis 3. W is arbitrary, such as a fair coin.",
        ),
        -sp.Rational(1, 8),
    ),
    claim(
        "vamp-all-gaussian/corrected",
        expect((following + a * Q) ** 4),
        3 * expect((following + a * Q) ** 2) ** 2,
        assume=FRESH,
        source=AFTER_8,
        note="Combinations of the Q's alone have the Gaussian kurtosis.",
    ),
]

# A Gaussian vector is a uniform direction times an independent length, whose square is S. So a
# coordinate of a uniform point on a sphere in d dimensions has the moments E Z^(2k) / E S^k.
sphere_kurtosis = derive(
    "vamp-always-gaussian/sphere",
    (expect(Z**4) / expect(S**2)) / (expect(Z**2) / expect(S)) ** 2,
    assume=[distributed(Z, "normal", 0, 1), distributed(S, "chi2", d)],
).step(3 * d / (d + 2), "the moments of the normal and chi-squared laws")
kurtosis = sphere_kurtosis.result

SUMMARY = "the notes on VAMP, closing summary"
only_in_the_limit = [
    claim(
        "vamp-always-gaussian",
        eventually(kurtosis.subs(d, N)),
        3,
        source=SUMMARY,
        note="The kurtosis of an entry of p_0 is Gaussian only as N grows.",
    ),
    with_gap(
        claim(
            "vamp-always-gaussian/unconditional",
            kurtosis.subs(d, N),
            3,
            source=SUMMARY,
            expected="hypothesis",
        ),
        -6 / (N + 2),
    ),
    with_gap(
        claim(
            "vamp-qran-exact",
            kurtosis.subs(d, N - 1),
            3,
            assume=[N >= 2],
            source="the notes on VAMP, proof of Lemma 8",
            note="The random part of q_0 is uniform on a sphere in N - 1 dimensions: compare "
            "kurtoses.",
            expected="hypothesis",
        ),
        -2,
        {N: 2},
    ),
    claim(
        "vamp-qran-exact/corrected",
        eventually(kurtosis.subs(d, N - 1)),
        3,
        source="the notes on VAMP, proof of Lemma 8",
    ),
]
