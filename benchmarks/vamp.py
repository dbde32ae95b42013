"""VAMP against its state evolution, and `solve` beside scikit-learn's LassoCV."""

import resource
import sys
import time
import warnings
from itertools import islice

import numpy as np
from lemmata.numerics import vamp
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LassoCV

SIGNAL = vamp.BernoulliGaussian(0.1)
NOISE = 2e-5  # 40 dB


def decibels(ratio):
    return 10 * np.log10(ratio)


def gaps(size, condition, iterations, runs):
    """Each run's error relative to state evolution, in dB, and the seconds that a run takes."""
    spectrum = vamp.geometric_spectrum(size // 2, size, condition)
    predicted = vamp.predict_mse(
        spectrum, size, signal=SIGNAL, noise_variance=NOISE, iterations=iterations
    )

    def errors(seed):
        rng = np.random.default_rng(seed)
        x = SIGNAL.sample(size, seed=rng)
        model = vamp.LinearModel.sample(x, spectrum, NOISE, seed=rng)
        run = vamp.estimates(model, SIGNAL, power=SIGNAL.power)
        return [np.mean((estimate - x) ** 2) for estimate, _ in islice(run, iterations)]

    start = time.perf_counter()
    found = np.array([errors(seed) for seed in range(runs)])
    return decibels(found / predicted), (time.perf_counter() - start) / runs


def state_evolution_table():
    print("| exactly Haar V | condition | largest gap to state evolution | a run takes |")
    print("|---|---|---|---|")
    gap, seconds = gaps(10**6, 100, 10, runs=3)
    unit = 1 if sys.platform == "darwin" else 1024
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6
    cost = f"{seconds:.2f} s, {peak:.0f} MB"
    print(f"| N = 10^6, 10 iterations, worst of 3 | 100 | {np.abs(gap).max():.2f} dB | {cost} |")
    for condition in (1, 100, 1000):
        gap, seconds = gaps(1024, condition, 30, runs=200)
        worst = np.abs(np.median(gap, axis=0)).max()
        name = "N = 1024, 30 iterations, median of 200"
        print(f"| {name} | {condition} | {worst:.2f} dB | {seconds * 1000:.0f} ms |")


def design(rows, columns, condition, rng):
    if condition is None:
        return rng.standard_normal((rows, columns))
    spectrum = vamp.geometric_spectrum(rows, columns, condition)
    return vamp.haar(rows, seed=rng) * spectrum @ vamp.haar(columns, seed=rng)[:rows]


def compare(rows, columns, condition, rho, snr, seed):
    """The errors in dB of the oracle, VAMP and LassoCV, and the seconds of the last two."""
    rng = np.random.default_rng(seed)
    A, prior = design(rows, columns, condition, rng), vamp.BernoulliGaussian(rho)
    x = prior.sample(columns, seed=rng)
    noise = rho * np.sum(A**2) / rows / 10 ** (snr / 10)
    y = A @ x + rng.normal(0, np.sqrt(noise), rows)
    oracle, known = np.zeros(columns), A[:, x != 0]
    oracle[x != 0] = np.linalg.solve(known.T @ known + noise * np.eye(known.shape[1]), known.T @ y)
    start = time.perf_counter()
    ours = vamp.solve(A, y, prior=prior, noise_variance=noise).estimate
    middle = time.perf_counter()
    lasso = LassoCV(fit_intercept=False).fit(A, y).coef_
    seconds = middle - start, time.perf_counter() - middle
    errors = [np.sum((estimate - x) ** 2) / (x @ x) for estimate in (oracle, ours, lasso)]
    return *decibels(errors), *seconds


def lasso_table():
    print("| median of 3 problems | knows the support | `solve` | LassoCV | times | speed-up |")
    print("|---|---|---|---|---|---|")
    for problem in (
        (512, 1024, None, 0.1, 40),
        (512, 1024, 100, 0.1, 40),
        (256, 1024, None, 0.03, 30),
        (1000, 250, None, 0.2, 30),
        (512, 1024, None, 0.1, 15),
    ):
        rows, columns, condition, rho, snr = problem
        kind = f"condition {condition}" if condition else "Gaussian"
        *errors, ours, lasso = np.median([compare(*problem, seed) for seed in range(3)], axis=0)
        cells = [f"{rows} x {columns}, {kind}, rho {rho}, SNR {snr} dB"]
        cells += [f"{error:.1f} dB" for error in errors]
        cells += [f"{ours:.3f} s, {lasso:.2f} s", f"{lasso / ours:.1f}x"]
        print("|", " | ".join(cells), "|")


if __name__ == "__main__":
    warnings.simplefilter("ignore", ConvergenceWarning)
    state_evolution_table()
    print()
    lasso_table()
