"""Theorem 4 and its lemmas: runs of (91) with an exactly Haar V, against the derived limits.

One draw is one run's averages over the coordinates. Their means differ from the limits by
O(1/N), which the tolerance allows for.
"""

from functools import cache

import numpy as np
import sympy as sp
from lemmata.derivations.vamp import fixtures
from lemmata.numerics import vamp
from numpy.testing import assert_allclose

from lemmata import for_each, statistical

N = 2000
RUNS = {"samples": 100, "tolerance": 10 / N}
LAST = fixtures.ITERATIONS - 1
P_SIDE, Q_SIDE = fixtures.limits(fixtures.MIXED)
BETA, RHO = fixtures.regression(P_SIDE.gram, LAST)
PAIRS = np.triu_indices(fixtures.ITERATIONS)


@cache
def stage(side):
    """The fixture is the input of both the algorithm and the derivation."""
    x, w, gamma, alpha = fixtures.x, fixtures.w, fixtures.gamma, fixtures.alpha
    return vamp.Stage(
        sp.lambdify((x, w, gamma), side.f, [np]),
        sp.lambdify((x, w, gamma), side.f.diff(x), [np]),
        sp.lambdify(alpha, side.scale, "math"),
        sp.lambdify((gamma, alpha), side.precision, "math"),
    )


MIXED = (
    vamp.Stage(
        lambda x, w, gamma: (np.sin(x + w) + gamma * np.cos(2 * x)) / 2,
        lambda x, w, gamma: np.cos(x + w) / 2 - gamma * np.sin(2 * x),
        lambda alpha: 1 / (1 - alpha),
        lambda gamma, alpha: gamma + alpha,
    ),
    vamp.Stage(
        lambda x, w, gamma: w * np.sin(x) + np.cos(2 * gamma * x) / 2,
        lambda x, w, gamma: w * np.cos(x) - gamma * np.sin(2 * gamma * x),
        lambda alpha: 1 + alpha,
        lambda gamma, alpha: gamma / (1 + alpha),
    ),
)
"""The derived fixture, written again in NumPy, so that the runs owe nothing to SymPy."""


COSINE = vamp.Stage(
    lambda x, w, gamma: np.cos(x) + 0 * w,
    lambda x, w, gamma: -np.sin(x),
    lambda alpha: 1,
    lambda gamma, alpha: gamma,
)


@for_each(
    "vamp-v-limit/quadrature",
    lambda: zip(fixtures.MIXED + fixtures.COSINE, (*MIXED, COSINE, COSINE), strict=True),
)
def moments_by_quadrature(side, code):
    """The closed forms of a stage's moments equal Gauss-Hermite sums over the NumPy stage."""
    nodes, weights = np.polynomial.hermite_e.hermegauss(60)
    x, w, gamma = 0.7**0.5 * nodes, np.array([[0], [1]]), 1.3

    def mean(values):
        return np.mean(values @ weights) / weights.sum()

    alpha, f = mean(code.derivative(x, w, gamma)), code.f(x, w, gamma)
    scale = code.scale(alpha)
    expected = [alpha, scale, code.precision(gamma, alpha), scale * mean(f), scale * mean(w * f)]
    assert_allclose(side.moments(0.7, gamma), expected, atol=1e-12)


def coins(size):
    return np.arange(size) % 2


def run(rng, size=N, iterations=fixtures.ITERATIONS, stages=None):
    return vamp.iterate(
        vamp.LazyHaar(size, seed=rng),
        stages or MIXED,
        (coins(size), coins(size)),
        start=np.ones(size),
        gamma=1.0,
        iterations=iterations,
    )


def signature(rows, w):
    """The joint characteristic function at a few points, alone and against W."""
    waves = np.vstack([rows, rows.sum(axis=0) / 2, 2 * rows[-1]])
    both = np.vstack([np.cos(waves), np.sin(waves)])
    return np.concatenate([both.mean(axis=1), both @ (w - 0.5) / w.size])


def gaussian_signature(covariance):
    """The same for centred Gaussians that are independent of W."""
    variances = np.append(np.diag(covariance), [np.sum(covariance) / 4, 4 * covariance[-1][-1]])
    return np.concatenate([np.exp(-variances / 2), np.zeros(3 * variances.size)])


def joint_law(rows):
    # The first product is left out: that of p_0 is exact, and that of q_0 is in the signature.
    return np.concatenate([(rows @ rows.T / N)[PAIRS][1:], signature(rows, coins(N))])


def gaussian_law(covariance):
    return np.concatenate([np.array(covariance)[PAIRS][1:], gaussian_signature(covariance)])


p_iterates = statistical.mean(
    "vamp-thm4-p",
    lambda rng: joint_law(run(rng).p),
    gaussian_law(P_SIDE.covariance),
    effect=0.15,
    statement=r"(w^p, p_0, p_1, p_2) \to (W^p, P), \quad P \sim \mathcal{N}(0, Q^p), \ P \perp W^p",
    source="the notes on VAMP, (97)",
    note="Variances, covariances, and the characteristic function alone and against W.",
    **RUNS,
)
q_iterates = statistical.mean(
    "vamp-thm4-q",
    lambda rng: joint_law(run(rng).q),
    gaussian_law(Q_SIDE.covariance),
    effect=0.15,
    statement=r"(w^q, q_0, q_1, q_2) \to (W^q, Q), \quad Q \sim \mathcal{N}(0, Q^v), \ Q \perp W^q",
    source="the notes on VAMP, (99)",
    note="Variances, covariances, and the characteristic function alone and against W.",
    **RUNS,
)
p_as_n_grows = statistical.limit(
    "vamp-thm4-p/limit",
    lambda rng, size: np.mean(np.cos(run(rng, size, 2).p[1])),
    np.exp(-P_SIDE.covariance[1][1] / 2),
    sizes=[200, 800, 3200],
    rate=1,
    samples=100,
    effect=0.2,
    statement=r"\lim_{N \to \infty} \langle \cos p_1 \rangle = e^{-\tau_{11} / 2}",
    source="the notes on VAMP, (97)",
)
q_as_n_grows = statistical.limit(
    "vamp-thm4-q/limit",
    lambda rng, size: np.mean(np.cos(run(rng, size, 1).q[0])),
    np.exp(-Q_SIDE.covariance[0][0] / 2),
    sizes=[200, 800, 3200],
    rate=1,
    samples=100,
    effect=0.2,
    statement=r"\lim_{N \to \infty} \langle \cos q_0 \rangle = e^{-\tau_{20} / 2}",
    source="the notes on VAMP, (99)",
)


def scalars(rng):
    t = run(rng)
    return np.concatenate([t.alpha1, t.alpha2, t.gamma1[1:-1], t.gamma2])


scalar_limits = statistical.mean(
    "vamp-thm4-scalars",
    scalars,
    P_SIDE.alpha + Q_SIDE.alpha + P_SIDE.gamma[1:] + Q_SIDE.gamma,
    effect=0.15,
    statement=r"(\alpha_{ik}, \gamma_{ik}) \to (\bar\alpha_{ik}, \bar\gamma_{ik})",
    source="the notes on VAMP, (98) and (100)",
    **RUNS,
)


def outputs(rows):
    return np.concatenate([rows.mean(axis=1), rows @ coins(N) / N, (rows**2).mean(axis=1)])


def output_limits(side, count):
    return np.concatenate([side.mean[:count], side.mean_with_w[:count], np.diag(side.gram)[:count]])


v_limit = statistical.mean(
    "vamp-v-limit",
    lambda rng: outputs(run(rng, iterations=2).v),
    output_limits(P_SIDE, 2),
    effect=0.15,
    statement=r"(w^p, v_l) \to (W^p, g_p(P_l, W^p, \bar\gamma_{1l}, \bar\alpha_{1l}))",
    source="the notes on VAMP, (101)",
    **RUNS,
)
u_limit = statistical.mean(
    "vamp-u-index/corrected",
    lambda rng: outputs(run(rng, iterations=2).u[1:]),
    output_limits(Q_SIDE, 2),
    effect=0.15,
    statement=r"(w^q, u_{l+1}) \to (W^q, g_q(Q_l, W^q, \bar\gamma_{2l}, \bar\alpha_{2l}))",
    source="the notes on VAMP, (103)",
    **RUNS,
)


def gram_matrix(rng):
    t = run(rng, iterations=2)
    columns = np.column_stack([t.constraint(1)[0], t.v[1]])
    return (columns.T @ columns / N)[np.triu_indices(4)][1:]


block_diagonal = np.zeros((4, 4))
block_diagonal[:2, :2] = np.array(P_SIDE.covariance)[:2, :2]
block_diagonal[2:, 2:] = np.array(P_SIDE.gram)[:2, :2]
gram_limit = statistical.mean(
    "vamp-gram-limit",
    gram_matrix,
    block_diagonal[np.triu_indices(4)][1:],
    effect=0.15,
    statement=r"\frac{1}{N} [A_k \ v_k]^\top [A_k \ v_k] \to \operatorname{diag}(Q^p_k, Q^v_k)",
    source="the notes on VAMP, Lemma 6, (114) and (115)",
    note="The notes first call the limit for V_(k-1) Q^v_k, and then Q^v_(k-1).",
    **RUNS,
)


def parts(t):
    return vamp.split(*t.constraint(LAST), t.v[LAST], t.q[LAST])


def remainder(rng):
    t = run(rng)
    return np.mean((parts(t)[0] - BETA @ t.q[:LAST]) ** 2)


lemma_6 = statistical.mean(
    "vamp-lemma6",
    remainder,
    0,
    effect=0.02,
    statement=r"\frac{1}{N} \Big\| q_k^{det} - \sum_l \beta_{kl} q_l \Big\|^2 \to 0",
    assume=[r"Q^p \succ 0", r"Q^v \succ 0"],
    source="the notes on VAMP, (112), (113), (118) and (119)",
    **RUNS,
)


def outside_the_past(rng):
    t = run(rng)
    return np.mean(parts(t)[1] ** 2)


lemma_7 = statistical.mean(
    "vamp-lemma7-symbol/corrected",
    outside_the_past,
    RHO,
    effect=0.12,
    statement=r"\frac{1}{N} \| U_{A^\perp}^\top v_k \|^2 \to "
    r"\mathbb{E}[V_k^2] - (b_k^v)^\top (Q^v_{k-1})^{-1} b_k^v",
    source="the notes on VAMP, (120)",
    **RUNS,
)


def fresh_part(rng):
    t = run(rng)
    return signature(np.vstack([t.q[:LAST], parts(t)[1] / np.sqrt(RHO)]), coins(N))


with_fresh = np.eye(LAST + 1)
with_fresh[:LAST, :LAST] = np.array(Q_SIDE.covariance)[:LAST, :LAST]
lemma_8 = statistical.mean(
    "vamp-lemma8",
    fresh_part,
    gaussian_signature(with_fresh),
    effect=0.1,
    statement=r"q_k^{ran} \to U \sim \mathcal{N}(0, \rho_k), \quad U \perp (W^q, Q_0, Q_1)",
    assume=[r"\rho_k > 0"],
    source="the notes on VAMP, (121)",
    **RUNS,
)


def first_rotation(rng):
    """p_0 for a start that is far from Gaussian: one entry in a hundred is 10."""
    return vamp.LazyHaar(N, seed=rng) @ (10.0 * (np.arange(N) % 100 == 0))


def alone(rng):
    return signature(first_rotation(rng)[None], coins(N))[:6]


def against_w(rng):
    return signature(first_rotation(rng)[None], coins(N))


def against_its_own_sign(rng):
    p = first_rotation(rng)
    return signature(p[None], p > 0)


BASE, JOINT = "the notes on VAMP, base case", r"(w^p, p_0) \to (W^p, P_0), \quad P_0 \perp W^p"
STANDARD = gaussian_signature([[1.0]])
base_case = [
    statistical.mean(
        "vamp-init-gauss",
        alone,
        STANDARD[:6],
        effect=0.1,
        statement=r"p_0 \to P_0 \sim \mathcal{N}(0, \mathbb{E}[U_0^2])",
        source=BASE,
        **RUNS,
    ),
    statistical.mean(
        "vamp-init-joint",
        against_w,
        STANDARD,
        effect=0.1,
        statement=JOINT,
        source=BASE,
        note="V is independent of w.",
        **RUNS,
    ),
    statistical.mean(
        "vamp-init-joint/unconditional",
        against_its_own_sign,
        STANDARD,
        expected="hypothesis",
        statement=JOINT,
        source=BASE,
        note="w marks the positive entries of p_0, so both marginal limits are the same as before.",
        **RUNS,
    ),
]


def mean_of_q0(f, derivative):
    """As u_0 = 1, this is also the mean of p_0 v_0."""
    plain = vamp.Stage(
        lambda x, w, gamma: f(x), lambda x, w, gamma: derivative(x), lambda alpha: 1, max
    )
    return lambda rng: run(rng, iterations=1, stages=(plain, plain)).q[0].mean()


CENTRED, CONDITIONS = (
    r"\langle q_0 \rangle \to 0",
    "the notes on VAMP, Theorem 4, conditions 2 and 3",
)
controls = [
    statistical.mean(
        "vamp-lipschitz-role",
        mean_of_q0(np.tanh, lambda x: 1 - np.tanh(x) ** 2),
        0,
        effect=0.05,
        statement=CENTRED,
        source=CONDITIONS,
        note="For f = tanh, which is Lipschitz, as is its derivative.",
        **RUNS,
    ),
    statistical.mean(
        "vamp-lipschitz-role/unconditional",
        mean_of_q0(np.sign, np.zeros_like),
        0,
        expected="control",
        statement=CENTRED,
        source=CONDITIONS,
        note="Here f = sign jumps, so its derivative misses the Onsager term.",
        **RUNS,
    ),
    statistical.mean(
        "vamp-orthogonality/no-onsager",
        mean_of_q0(np.tanh, np.zeros_like),
        0,
        expected="control",
        statement=r"\langle p_0 v_0 \rangle \to 0",
        note="With f = tanh, and without the Onsager term.",
        **RUNS,
    ),
]


@for_each("vamp-thm4-scalars/code", ["COSINE", "MIXED"])
def state_evolution_has_the_closed_form(name):
    """State evolution by quadrature gives the limits derived from characteristic functions."""
    sides = getattr(fixtures, name)
    first, second = fixtures.limits(sides)
    stages, atoms = tuple(map(stage, sides)), (coins(2), coins(2))
    found = vamp.state_evolution(stages, atoms, tau=1, gamma=1, iterations=fixtures.ITERATIONS)
    for side, computed in (
        (first, (found.tau1[:-1], found.alpha1, found.gamma1[:-1])),
        (second, (found.tau2, found.alpha2, found.gamma2)),
    ):
        assert_allclose(computed, (np.diag(side.covariance), side.alpha, side.gamma), atol=1e-12)
    assert_allclose(found.tau1[-1], second.gram[-1][-1])
