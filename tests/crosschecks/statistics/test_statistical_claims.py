import math
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from lemmata.core import Settings, UsageError
from lemmata.crosschecks import statistics as statistical


def run(check, seed=0):
    (result,) = check.run(Settings(seed=seed))
    return result


def refuted_share(check, runs, false_alarm=1e-9):
    check = replace(check, false_alarm=false_alarm)
    return np.mean([run(check, seed).verdict == "refuted" for seed in range(runs)])


def exponential(rng, size):
    return rng.exponential(size=size)


def coin(p):
    return lambda rng, size: rng.random(size) < p


def biased(bias):
    return lambda rng, n, size: 1 + bias(n) + 0.01 * rng.standard_normal(size)


def test_a_mean_reports_its_bound_and_its_smallest_effect():
    result = run(statistical.mean("m", exponential, 1, effect=0.2))
    assert (result.verdict, result.kind, result.trusts) == (
        "tested",
        "statistical",
        ("statistics",),
    )
    assert result.details["bound"] == "asymptotic"
    assert 0.06 < result.details["smallest effect"] < 0.2
    assert (
        run(statistical.mean("m", exponential, 1, variance=1, effect=0.2)).details["bound"]
        == "exact"
    )
    assert run(statistical.mean("m", coin(0.3), 0.3, bounds=(0, 1))).details["bound"] == "exact"


def test_the_wrong_entry_of_a_vector_is_named():
    check = statistical.mean("m", lambda rng: rng.normal([0, 1, 2]), [0, 2, 2], samples=500)
    assert run(check).counterexample.at["entry"] == "[1]"


def test_a_tolerance_admits_an_approximation():
    assert run(statistical.mean("m", exponential, 1.2)).verdict == "refuted"
    assert run(statistical.mean("m", exponential, 1.2, tolerance=0.2)).verdict == "tested"


@pytest.mark.parametrize(
    ("check", "reason"),
    [
        (statistical.mean("m", exponential, 1, effect=0.001, samples=1000), "too weak"),
        (statistical.mean("m", exponential, 1, samples=1000), "effect="),
        (
            statistical.mean("m", lambda rng, size: rng.lognormal(0, 3, size), -1, samples=9999),
            "too weak",
        ),
        (statistical.mean("m", coin(0.5), 0.5, bounds=(0, 1), samples=10), "any error"),
        (statistical.distribution("d", exponential, stats.expon(), samples=10), "any error"),
        (statistical.mean("m", exponential, 1, bounds=(0, 2)), "outside the bounds"),
        (statistical.mean("m", coin(1e-9), 1e-9), "rare values"),
        (statistical.mean("m", lambda rng: rng.random(3), 0.5, samples=50), "shape"),
        (statistical.mean("m", lambda rng: None, 0.5, samples=50), "None"),
        (statistical.distribution("d", exponential, stats.expon(scale=-1)), "NaN"),
        (statistical.limit("l", biased(math.sqrt), 1, sizes=[1, 10, 100]), "growing"),
    ],
)
def test_a_test_that_cannot_tell_is_open(check, reason):
    result = run(check)
    assert result.verdict == "open"
    assert reason in result.reason


@pytest.mark.parametrize(
    ("simulate", "right", "wrong"),
    [
        (exponential, stats.expon(), stats.expon(scale=1.2)),
        (lambda rng, size: rng.poisson(2, size) - 1, stats.poisson(2, -1), stats.poisson(2)),
        (coin(0.3), stats.bernoulli(0.3), stats.bernoulli(0.4)),
        (lambda rng: 1e-12 * rng.random(), lambda x: min(1e12 * x, 1), lambda x: min(2e12 * x, 1)),
    ],
)
def test_distributions(simulate, right, wrong):
    assert run(statistical.distribution("d", simulate, right, effect=0.05)).verdict == "tested"
    assert run(statistical.distribution("d", simulate, wrong)).verdict == "refuted"


@pytest.mark.parametrize(
    "bias",
    [
        lambda n: 5 / n,
        lambda n: -3 / n**0.25,
        lambda n: 1 / math.log(n),
        lambda n: 1 / (n + 500),
        lambda n: 10 / math.sqrt(n) - 316 / n,  # changes sign at the middle size
    ],
)
def test_finite_size_bias_does_not_refute_a_true_limit(bias):
    check = statistical.limit(
        "l", biased(bias), 1, sizes=[100, 1000, 10_000], samples=20_000, effect=10
    )
    assert run(check).verdict == "tested"


@pytest.mark.parametrize("offset", [0.05, -0.05])
def test_a_gap_that_levels_off_refutes_a_limit(offset):
    check = statistical.limit(
        "l", biased(lambda n: 5 / n), 1 + offset, sizes=[100, 1000, 10_000], rate=1
    )
    assert run(check).verdict == "refuted"


@pytest.mark.parametrize(
    "check",
    [
        statistical.mean(
            "m", lambda rng, size: rng.lognormal(0, 1.5, size), math.exp(1.125), samples=100
        ),
        statistical.mean("m", coin(0.02), 0.02, samples=300),
        statistical.mean("m", coin(0.5), 0.5, samples=100, bounds=(0, 1)),
        statistical.mean("m", exponential, 1, samples=100, variance=1),
        statistical.distribution("d", lambda rng, size: rng.random(size), lambda x: x, samples=100),
        statistical.distribution(
            "d", lambda rng, size: rng.random((size, 2)), stats.uniform([0, 0]), samples=100
        ),
    ],
)
def test_calibration_at_a_loose_level(check):
    assert refuted_share(check, 200, false_alarm=0.01) <= 0.02


def test_the_smallest_effect_is_caught():
    effect = run(statistical.mean("m", exponential, 1, samples=2000)).details["smallest effect"]
    assert refuted_share(statistical.mean("m", exponential, 1 + effect, samples=2000), 100) >= 0.95
    assert refuted_share(statistical.mean("m", exponential, 1 + effect / 3, samples=2000), 100) == 0


def test_wrong_calls_name_their_cause():
    with pytest.raises(UsageError, match="three or more"):
        statistical.limit("l", exponential, 1, sizes=[10, 100])
    with pytest.raises(UsageError, match="finite"):
        statistical.mean("m", exponential, math.nan)


def test_neither_rounding_nor_a_wrong_variance_refutes_a_mean():
    def residual(rng, size):
        x = rng.random(size)
        return (x + 0.1) - x - 0.1

    def wide(rng, size):
        return rng.exponential(100, size)

    assert run(statistical.mean("m", residual, 0)).verdict == "open"
    assert run(statistical.mean("m", residual, 0, tolerance=1e-15)).verdict == "tested"
    assert run(statistical.mean("m", wide, 100, variance=1)).verdict == "open"


def test_a_limit_that_every_size_excludes_does_not_pass():
    def walk(rng, n, size):
        return abs(2 * rng.binomial(n, 0.5, size) - n) / n**0.5

    def verdict(value):
        return run(statistical.limit("walk", walk, value, sizes=[25, 100, 400], rate=1)).verdict

    assert (verdict(0.5), verdict(math.sqrt(2 / math.pi))) == ("refuted", "tested")


def normal(rng, size):
    return rng.standard_normal(size)


@pytest.mark.parametrize(
    "simulate",
    [
        lambda rng, size: 1.02 * normal(rng, size),
        lambda rng, size: normal(rng, size).clip(-3.5, 3.5),
        lambda rng, size: np.where(rng.random(size) < 1e-4, 50, normal(rng, size)),
        lambda rng: 1.1 * rng.standard_normal(),
    ],
)
def test_a_law_has_power_by_default_and_sees_the_tails(simulate):
    assert run(statistical.distribution("d", simulate, stats.norm())).verdict == "refuted"


def test_sampling_stops_early_only_where_it_may():
    assert run(statistical.mean("m", exponential, 1.5)).points == 10_000
    assert run(statistical.mean("m", exponential, 1, effect=0.2)).points == 10_000
    assert run(statistical.mean("m", exponential, 1.01)).verdict == "refuted"
    assert run(statistical.mean("m", exponential, 1)).points > 1_000_000


def test_rounded_draws_keep_their_law():
    def single(rng, size):
        return rng.beta(0.3, 0.3, size).astype(np.float32)

    assert run(statistical.distribution("d", single, stats.beta(0.3, 0.3))).verdict == "tested"


def same_size(rng, size):
    """Uncorrelated and each normal, but not independent."""
    x = normal(rng, size)
    return np.column_stack([x, x * rng.choice([-1, 1], size)])


ROOT = np.array([[1.0, 0.0], [0.5, 1.0]])


@pytest.mark.parametrize(
    ("law", "right", "wrong"),
    [
        (
            stats.multivariate_normal([0, 0], ROOT @ ROOT.T),
            lambda rng, size: normal(rng, (size, 2)) @ ROOT.T,
            lambda rng, size: normal(rng, (size, 2)) @ ROOT,
        ),
        (stats.norm([0, 0]), lambda rng, size: normal(rng, (size, 2)), same_size),
        (
            stats.dirichlet([1, 1, 1]),
            lambda rng, size: np.diff(np.sort(rng.random((size, 2))), prepend=0, append=1),
            lambda rng, size: (u := rng.random((size, 3))) / u.sum(1, keepdims=True),
        ),
        (
            stats.multinomial(5, [0.2, 0.3, 0.5]),
            lambda rng, size: np.eye(3)[rng.choice(3, (size, 5), p=[0.2, 0.3, 0.5])].sum(1),
            lambda rng, size: rng.binomial(5, [0.2, 0.3, 0.5], (size, 3)),
        ),
    ],
)
def test_joint_laws(law, right, wrong):
    assert run(statistical.distribution("d", right, law, effect=0.05)).verdict == "tested"
    assert run(statistical.distribution("d", wrong, law)).verdict == "refuted"
