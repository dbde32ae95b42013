"""VAMP for linear regression, against dense algebra, recursion (91) and state evolution."""

import math
import warnings
from functools import cache
from itertools import islice, product

import numpy as np
import sympy as sp
from hypothesis import strategies as st
from lemmata.derivations.vamp import denoisers as derived
from lemmata.numerics import vamp
from numpy.testing import assert_allclose

from lemmata import crosscheck, for_all, for_each, statistical
from lemmata.core import Plot, Series

seeds, sizes = st.integers(0, 2**32), st.integers(1, 12)
SIGNAL = vamp.BernoulliGaussian(0.2, 2.0)


def bernoulli_gaussian(part):
    return lambda r, gamma, rho, v: vamp.BernoulliGaussian(rho, v).denoise(r, gamma)[part]


def soft_threshold(part):
    return lambda r, gamma, h: vamp.SoftThreshold(h).denoise(r, gamma)[part]


MODERATE = [s < 1000 for s in (derived.gamma, derived.v)] + [derived.rho < 1]
MODERATE += [derived.r > -1000, derived.r < 1000]
soft = derived.soft.subs(derived.t, derived.h / sp.sqrt(derived.gamma))
denoisers = [
    crosscheck(id, formula, function, assume=assume, points=400, strict=True)
    for id, formula, function, assume in (
        ("vamp-denoiser/code", derived.posterior_mean.result, bernoulli_gaussian(0), MODERATE),
        ("vamp-denoiser/slope", derived.slope, bernoulli_gaussian(1), MODERATE),
        ("vamp-lipschitz-soft/code", soft, soft_threshold(0), []),
        ("vamp-lipschitz-soft/slope", soft.diff(derived.r), soft_threshold(1), []),
    )
]


def posterior(A, y, noise, r, gamma):
    covariance = np.linalg.inv(A.T @ A / noise + gamma * np.eye(A.shape[1]))
    return covariance @ (A.T @ y / noise + gamma * r), gamma * np.mean(np.diag(covariance))


@for_all("vamp-lmmse/code", sizes, sizes, sizes, seeds, examples=40)
def lmmse_is_the_dense_solve(rows, rank, columns, seed):
    """The LMMSE step in SVD form equals a dense solve, for any shape and rank."""
    rng = np.random.default_rng(seed)
    A = rng.standard_normal((rows, rank)) @ rng.standard_normal((rank, columns))
    y, r = rng.standard_normal(rows), rng.standard_normal(columns)
    noise, gamma = rng.uniform(0.1, 3, 2)
    estimate, alpha = vamp.LinearModel.from_matrix(A, y, noise).lmmse(r, gamma)
    dense, divergence = posterior(A, y, noise, r, gamma)
    assert_allclose([*estimate, alpha], [*dense, divergence], atol=1e-6)


@cache
def linear_stage(noise):
    """f_q as derived. Its disturbance is the pair (xi, s)."""
    f = derived.f_q.subs(derived.omega, 1 / noise)
    arguments = derived.q, (derived.xi, derived.s), derived.gamma
    return vamp.Stage(*(sp.lambdify(arguments, e, "math") for e in (f, f.diff(derived.q))))


def denoising_stage(denoiser):
    return vamp.Stage(
        lambda p, x, gamma: denoiser.denoise(p + x, gamma)[0] - x,
        lambda p, x, gamma: denoiser.denoise(p + x, gamma)[1],
    )


DENOISERS = [SIGNAL, vamp.Gaussian(0.4), vamp.SoftThreshold(1.2)]


@for_each("vamp-regression/recursion", list(product(DENOISERS, [60, 100])))
def vamp_is_an_instance_of_the_recursion(denoiser, rows):
    """On a shared V, VAMP's estimates are those of (91) with the derived f_q."""
    rng = np.random.default_rng(rows)
    V, x, noise = vamp.haar(100, seed=rng), SIGNAL.sample(100, seed=rng), 0.01
    s, xi = np.pad(rng.uniform(0.5, 2, rows), (0, 100 - rows)), rng.normal(0, 0.1, 100)
    A = (s[:, None] * V.T)[:rows]
    model = vamp.LinearModel.from_matrix(A, A @ x + xi[:rows], noise)
    found = [e for e, _ in islice(vamp.estimates(model, denoiser, power=0.4), 4)]

    stages, w_q = (denoising_stage(denoiser), linear_stage(noise)), np.array([xi, s])
    start, _, gamma = stages[1].apply(V.T @ -x, w_q, 1 / 0.4)  # VAMP enters half way
    t = vamp.iterate(V, stages, (x, w_q), start=start, gamma=gamma, iterations=4)
    errors = [stages[0].f(p, x, gamma) for p, gamma in zip(t.p, t.gamma1, strict=False)]
    assert_allclose(found - x, errors, atol=1e-8)


@for_each("vamp-regression/damping", [(0.0, 4), (0.3, 4), (None, 14)])
def damping_mixes_natural_parameters(damping, iterations):
    """Damped VAMP is expectation propagation with dense solves and mixed natural parameters."""
    rng = np.random.default_rng(0)
    A, x = rng.standard_normal((30, 40)), SIGNAL.sample(40, seed=rng)
    y, scales = A @ x + rng.standard_normal(30), rng.uniform(0.7, 1.4, 40)
    if damping is None:  # nearly equal columns, on which some steps make matters worse
        A = np.cumsum(A, axis=1)
    model = vamp.LinearModel.from_matrix(A / scales, y, 1.0)
    run = vamp.estimates(model, SIGNAL, power=0.5, damping=damping, scales=scales)
    pull, gamma, steps, last = np.zeros(40), 2.0, [1.0], math.inf
    for estimate, disagreement in islice(run, iterations):
        linear, alpha = posterior(A / scales, y, 1.0, pull / gamma, gamma)
        pull1, gamma1 = linear * gamma / alpha - pull, gamma / alpha - gamma
        mean, slope = SIGNAL.denoise(pull1 / gamma1 / scales, gamma1 * scales**2)
        assert_allclose(estimate, mean, atol=1e-8)
        mean, total = mean * scales, gamma1 / (slope.mean() if slope.mean() < 1 else 0.99)
        larger = max(math.hypot(*mean), math.hypot(*linear))
        assert_allclose(disagreement, math.dist(mean, linear) / larger, atol=1e-8)
        steps.append(np.clip(steps[-1] * (0.7 if disagreement > last else 1.1), 0.1, 1))
        kept, last = 1 - steps[-1] if damping is None else damping, disagreement
        pull = kept * pull + (1 - kept) * (total * mean - pull1)
        gamma = kept * gamma + (1 - kept) * (total - gamma1)
    assert damping is not None or set(np.sign(np.diff(steps))) >= {-1, 1}


@for_each("vamp-regression/solve", list(product([SIGNAL, vamp.SoftThreshold()], [1, 2, 5])))
def solve_returns_its_best_iteration(prior, iterations):
    """`solve` starts at the signal's power; cut short, it warns and keeps its best estimate."""
    rng = np.random.default_rng(0)
    A = rng.standard_normal((40, 50))
    y = A @ SIGNAL.sample(50, seed=rng)
    power = 0.4 if prior is SIGNAL else y @ y / np.sum(A**2)
    run = vamp.estimates(vamp.LinearModel.from_matrix(A, y, 0.1), prior, power=power, damping=None)
    best, _ = min(islice(run, iterations), key=lambda pair: pair[1])
    with warnings.catch_warnings(record=True, action="always") as caught:
        found = vamp.solve(A, y, prior=prior, noise_variance=0.1, max_iterations=iterations)
    assert_allclose(found.estimate, best, atol=1e-10)
    assert (found.status, found.iterations, len(caught)) == ("unsettled", iterations, 1)


@for_all("vamp-regression/ridge", sizes, sizes, st.booleans(), seeds, examples=25)
def gaussian_prior_gives_ridge_regression(rows, columns, uneven, seed):
    """With a Gaussian prior, `solve` ends at the exact posterior mean."""
    rng = np.random.default_rng(seed)
    A, y = rng.standard_normal((rows, columns)), rng.standard_normal(rows)
    A[:, 0] *= 10 if uneven else 1
    found = vamp.solve(A, y, prior=vamp.Gaussian(2), noise_variance=0.5, tolerance=1e-10)
    assert found.converged
    assert_allclose(found.estimate, posterior(A, y, 0.5, np.zeros(columns), 1 / 2)[0], atol=1e-6)


DESIGNS = {
    "wide": lambda G: G[:100],
    "tall": lambda G: G[:, :80],
    "with a mean": lambda G: G[:100] + 3,
    "correlated": lambda G: G[:100] + 0.9 * np.roll(G[:100], 1, axis=1),
    "uneven columns": lambda G: G[:100] * np.geomspace(0.1, 10, 160),
}


@for_each("vamp-regression/oracle", list(product(DESIGNS, [1e-4, 0])))
def solve_nears_the_oracle(design, noise):
    """At little noise, `solve` converges to within 3 dB of least squares on the true support."""
    rng = np.random.default_rng(0)
    A = DESIGNS[design](rng.standard_normal((160, 160)))
    x = SIGNAL.sample(A.shape[1], seed=rng)
    y = A @ x + rng.normal(0, math.sqrt(noise), len(A))
    found = vamp.solve(A, y, prior=SIGNAL, noise_variance=noise, tolerance=1e-9)
    oracle = np.sum((np.linalg.lstsq(A[:, x != 0], y)[0] - x[x != 0]) ** 2)
    assert found.converged and np.argmax(np.less(found.disagreements, 1e-9)) == found.iterations - 1
    assert np.sum((found.estimate - x) ** 2) <= 2 * oracle + 1e-9


@for_each("vamp-regression/evolution", list(product(DENOISERS, [0.05, 0.02])))
def prediction_is_the_general_state_evolution(denoiser, assumed):
    """The predicted error follows (96) with the derived f_q, also for a wrong noise level."""
    s, noise = np.array([2.0, 1.0, 0.5, 0.0]), 0.05
    atoms = np.array([np.repeat([-1, 1], 4) * math.sqrt(noise), np.tile(s, 2)])
    tau, gamma, expected = 0.4, 1 / 0.4, []
    for _ in range(3):
        _, tau, gamma = vamp.evolve_stage(linear_stage(assumed), atoms, tau, gamma)
        error, alpha = vamp.denoising_error(denoiser, SIGNAL, tau, gamma)
        expected.append(error)
        tau, gamma = (error - alpha**2 * tau) / (1 - alpha) ** 2, gamma / alpha - gamma
    options = {"signal": SIGNAL, "noise_variance": noise, "assumed_noise_variance": assumed}
    found = vamp.predict_mse(s[:3], 4, iterations=3, denoiser=denoiser, **options)
    assert_allclose(found, expected, rtol=1e-9)


@for_each("vamp-regression/denoising", list(product(DENOISERS, [(0.3, 2.0), (1e-4, 1e4)])))
def denoising_error_is_the_integral(denoiser, state):
    """The denoiser's error equals a fine sum over the joint density of the signal and r."""
    tau, gamma = state
    grid, step = np.linspace(-9, 9, 2001, retstep=True)
    weights = np.exp(-(grid**2) / 2) * step / math.sqrt(2 * math.pi)
    error = slope = 0
    for share, x, chances in ((0.8, np.zeros(1), np.ones(1)), (0.2, grid * 2**0.5, weights)):
        noise, mass = (grid, weights) if x.size == 1 else (grid[::40], 40 * weights[::40])
        estimate, derivative = denoiser.denoise(x[:, None] + math.sqrt(tau) * noise, gamma)
        error += share * chances @ (estimate - x[:, None]) ** 2 @ mass
        slope += share * chances @ derivative @ mass
    assert_allclose(vamp.denoising_error(denoiser, SIGNAL, tau, gamma), (error, slope), rtol=0.01)


@for_all("vamp-regression/matched", st.floats(0.01, 1), st.floats(-8, 1), examples=15)
def matched_denoiser_has_the_posterior_variance(rho, exponent):
    """With the true prior and noise, the mean derivative is the error over the noise variance."""
    prior, tau = vamp.BernoulliGaussian(rho), 10**exponent
    error, alpha = vamp.denoising_error(prior, prior, tau, 1 / tau)
    assert_allclose(alpha, error / tau, rtol=1e-8)
    assert_allclose(vamp.denoising_error(vamp.Gaussian(), prior, 1, 1), [(1 + rho) / 4, 1 / 2])


@for_all("vamp-regression/spectrum", st.integers(2, 30), sizes, st.floats(1, 1e6), examples=15)
def spectrum_is_geometric(rank, spare, condition):
    """The spectrum has the stated rank, condition number and power, and one ratio throughout."""
    s = vamp.geometric_spectrum(rank, rank + spare, condition)
    assert_allclose(s[:-1] / s[1:], np.full(rank - 1, condition ** (1 / (rank - 1))))
    assert_allclose(s @ s, rank + spare)


SIZE, STEPS, NOISE = 2000, 6, 4e-3
SPECTRUM = vamp.geometric_spectrum(1400, SIZE, 10)
PREDICTED = vamp.predict_mse(SPECTRUM, SIZE, signal=SIGNAL, noise_variance=NOISE, iterations=STEPS)


def simulated_error(rng, size=SIZE):
    x = SIGNAL.sample(size, seed=rng)
    spectrum = np.repeat(SPECTRUM, size // SIZE)
    model = vamp.LinearModel.sample(x, spectrum, NOISE, seed=rng)
    run = vamp.estimates(model, SIGNAL, power=SIGNAL.power)
    return np.array([np.mean((estimate - x) ** 2) for estimate, _ in islice(run, STEPS)])


def decibels(error):
    return 10 * np.log10(error / SIGNAL.power)


mean_error = statistical.mean(
    "vamp-regression/mse",
    lambda rng: decibels(simulated_error(rng)),
    decibels(PREDICTED),
    samples=150,
    tolerance=0.2,
    effect=2.5,
    statement=r"\frac{1}{N} \| \hat{x}_k - x^0 \|^2 \to \mathcal{E}_{1k} \quad \text{(in dB)}",
)


@cache
def large_run():
    return decibels(simulated_error(np.random.default_rng(0), 50 * SIZE))


def error_plot():
    steps = tuple(range(1, STEPS + 1))
    series = (
        Series("state evolution", steps, tuple(decibels(PREDICTED).tolist())),
        Series("simulated, N = 100,000", steps, tuple(large_run().tolist()), "points"),
    )
    return [Plot("VAMP's error over its state evolution", "iteration", "NMSE (dB)", series)]


@for_each("vamp-regression/large", range(STEPS), figures=error_plot)
def large_run_follows_state_evolution(k):
    """With 100,000 unknowns, each iteration's error is within 0.5 dB of state evolution."""
    assert abs(large_run()[k] - decibels(PREDICTED)[k]) < 0.5
