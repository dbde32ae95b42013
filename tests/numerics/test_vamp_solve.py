import numpy as np
import pytest
from lemmata.numerics import vamp
from numpy.testing import assert_allclose
from scipy import sparse

PRIOR = vamp.BernoulliGaussian(0.1)


@pytest.fixture
def problem():
    rng = np.random.default_rng(0)
    A, x = rng.standard_normal((100, 200)), PRIOR.sample(200, seed=rng)
    return A, A @ x + rng.normal(0, 0.01, 100), x


def solve(A, y, **options):
    return vamp.solve(A, y, **{"prior": PRIOR, "noise_variance": 1e-4} | options)


def test_state_evolution_has_the_reference_values():
    spectrum = vamp.geometric_spectrum(5000, 10_000, 100)
    options = {"signal": PRIOR, "noise_variance": 2e-5, "iterations": 10}
    for denoiser, ends in ((None, [-6.75, -40.66]), (vamp.SoftThreshold(), [-6.06, -23.45])):
        errors = vamp.predict_mse(spectrum, 10_000, denoiser=denoiser, **options)
        assert_allclose(10 * np.log10(errors[[0, -1]] / 0.1), ends, atol=0.01)


@pytest.mark.parametrize("prior", [PRIOR, vamp.SoftThreshold()])
@pytest.mark.parametrize("damping", [None, 0, 0.5])
def test_it_recovers_the_signal(problem, prior, damping):
    A, y, x = problem
    assert_allclose(solve(A, y, prior=prior, damping=damping).estimate, x, atol=0.02)


@pytest.mark.parametrize("store", [sparse.csr_array, sparse.coo_matrix, np.ndarray.tolist])
def test_storage_does_not_matter(problem, store):
    A, y, _ = problem
    assert_allclose(solve(store(A), list(y)).estimate, solve(A, y).estimate)


@pytest.mark.parametrize("unit", [1e-30, 1e30])
def test_units_do_not_matter(problem, unit):
    A, y, _ = problem
    prior = vamp.BernoulliGaussian(0.1, unit**2)
    found = solve(A, y * unit, prior=prior, noise_variance=1e-4 * unit**2)
    assert_allclose(found.estimate / unit, solve(A, y).estimate, atol=1e-9)


def test_repeated_rows_and_empty_columns(problem):
    A, y, x = problem
    found = solve(np.pad(np.vstack([A, A]), ((0, 0), (0, 2))), np.tile(y, 2))
    assert_allclose(found.estimate, [*x, 0, 0], atol=0.02)


def test_no_information_gives_the_prior_mean(problem):
    A, y, _ = problem
    assert not solve(0 * A, y).estimate.any()
    assert not solve(A, 0 * y).estimate.any()


def test_a_run_that_is_cut_short_says_so(problem):
    with pytest.warns(vamp.ConvergenceWarning, match="did not settle in 3 iterations"):
        found = solve(*problem[:2], max_iterations=3)
    assert (found.status, found.converged, found.iterations) == ("unsettled", False, 3)


def test_divergence_is_reported_with_a_finite_estimate(problem):
    class Explosive(vamp.SoftThreshold):
        def denoise(self, r, gamma):
            return r**3 * 1e6, np.full_like(r, 0.5)

    with pytest.warns(vamp.ConvergenceWarning, match="diverged"):
        found = solve(*problem[:2], prior=Explosive())
    assert found.status == "diverged" and np.isfinite(found.estimate).all()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"A": np.ones(3)}, "A must be a non-empty matrix"),
        ({"A": np.ones((3, 0))}, "A must be a non-empty matrix"),
        ({"A": np.eye(3) * 1j}, "A must hold real numbers"),
        ({"y": [1, 2]}, "y has 2 entries, but A has 3 rows"),
        ({"y": [1, 2, np.nan]}, "y holds NaN"),
        ({"noise_variance": -1}, "noise_variance"),
        ({"damping": 1}, "damping"),
        ({"tolerance": 0}, "tolerance"),
        ({"max_iterations": 2.5}, "max_iterations"),
        ({"prior": vamp.Gaussian}, "prior must be a denoiser"),
    ],
)
def test_bad_input_names_its_cause(change, message):
    with pytest.raises((ValueError, TypeError), match=message):
        solve(**{"A": np.eye(3), "y": np.ones(3)} | change)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: vamp.BernoulliGaussian(1.5), "at most 1"),
        (lambda: vamp.BernoulliGaussian(0), "rho"),
        (lambda: vamp.Gaussian(-1), "variance"),
        (lambda: vamp.LazyHaar(3) @ np.ones(4), "expected 3 entries"),
        (lambda: vamp.complement(np.ones((3, 2))), "linearly independent"),
        (lambda: vamp.conditioned_haar(np.eye(3, 1), 2 * np.eye(3, 1)), "no orthogonal matrix"),
        (lambda: vamp.conditioned_haar(1e-9 * np.eye(3, 1), np.eye(3, 1)), "no orthogonal matrix"),
    ],
)
def test_the_parts_refuse_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize("unit", [1e-9, 1, 1e9])
def test_the_prior_and_the_noise_are_learnt(problem, unit):
    A, y, x = problem
    found = vamp.solve(A, y * unit)
    assert found.converged
    assert_allclose(found.estimate / unit, x, atol=0.01)
    assert_allclose(found.prior.rho, np.mean(x != 0), rtol=0.1)
    assert_allclose(found.prior.variance / unit**2, np.mean(x[x != 0] ** 2), rtol=0.1)
    assert_allclose(found.noise_variance / unit**2, 1e-4, rtol=0.4)


@pytest.mark.parametrize(
    "stated",
    [
        {"prior": vamp.BernoulliGaussian(0.1, 0.01)},
        {"prior": vamp.BernoulliGaussian(0.1, 1000)},
        {"noise_variance": 1},
    ],
)
def test_values_that_the_data_contradict_are_learnt_anew(problem, stated):
    A, y, x = problem
    with pytest.warns(vamp.ConvergenceWarning, match="contradict.*learnt from the data"):
        assert_allclose(solve(A, y, **stated).estimate, x, atol=0.01)


def test_a_chosen_estimator_is_kept_but_not_called_converged(problem):
    A, y, _ = problem
    with pytest.warns(vamp.ConvergenceWarning, match="do not trust it"):
        found = solve(A, y, prior=vamp.Gaussian(1e-3))
    assert (found.status, found.converged) == ("contradicted", False)
    assert_allclose(
        found.estimate, np.linalg.solve(A.T @ A + 0.1 * np.eye(200), A.T @ y), atol=1e-5
    )


def test_damping_slows_the_run(problem):
    quick, slow = (solve(*problem[:2], damping=damping).iterations for damping in (0, 0.7))
    assert slow > 2 * quick
