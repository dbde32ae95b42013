"""False alarms of the statistical claims at the level 1e-2, and their power at 1e-9."""

import math
from dataclasses import replace
from functools import partial

from scipy import stats

from lemmata import statistical
from lemmata.core import Settings

LEVEL = 1e-2
CALIBRATION_RUNS, POWER_RUNS = 3000, 500


def draws(law, *parameters):
    return lambda rng, size: getattr(rng, law)(*parameters, size=size)


def mean_case(simulate, value, **options):
    return lambda error: statistical.mean("mean", simulate, value + error, **options)


def limit_case(bias, **options):
    def simulate(rng, n, size):
        return bias(n) + rng.exponential(0.1, size) - 0.1

    return partial(
        statistical.limit, "limit", simulate, sizes=[100, 1000, 10_000], samples=1000, **options
    )


def distribution_case(simulate, cdf):
    # Moving a share of the mass far to the right lowers the distribution function by that share.
    return lambda error: statistical.distribution(
        "law", simulate, lambda x: (1 - error) * cdf(x), samples=300
    )


def joint_case(error):
    # Moving a share of the draws far away changes each view's distribution function by that share.
    def simulate(rng, size):
        return rng.standard_normal((size, 2)) + 99 * (rng.random((size, 1)) < error)

    return statistical.distribution(
        "joint", simulate, stats.multivariate_normal([0, 0]), samples=1000
    )


CASES = {
    "mean, normal, 30 draws": mean_case(draws("normal"), 0, samples=30),
    "mean, normal, 10,000 draws": mean_case(draws("normal"), 0, samples=10_000),
    "mean, exponential, 30 draws": mean_case(draws("exponential"), 1, samples=30),
    "mean, lognormal(0, 2), 300 draws": mean_case(draws("lognormal", 0, 2), math.e**2, samples=300),
    "mean, Pareto(2.5), 300 draws": mean_case(draws("pareto", 2.5), 1 / 1.5, samples=300),
    "mean, Bernoulli(0.01), 500 draws": mean_case(draws("binomial", 1, 0.01), 0.01, samples=500),
    "mean with bounds, Bernoulli(0.5), 300 draws": mean_case(
        draws("binomial", 1, 0.5), 0.5, samples=300, bounds=(0, 1)
    ),
    "mean with bounds, Beta(0.1, 5), 1,000 draws": mean_case(
        draws("beta", 0.1, 5), 0.1 / 5.1, samples=1000, bounds=(0, 1)
    ),
    "mean with variance, lognormal(0, 1), 300 draws": mean_case(
        draws("lognormal"), math.exp(0.5), samples=300, variance=math.e * (math.e - 1)
    ),
    "distribution, exponential, 300 draws": distribution_case(
        draws("exponential"), stats.expon.cdf
    ),
    "distribution, Poisson(3), 300 draws": distribution_case(
        draws("poisson", 3), stats.poisson(3).cdf
    ),
    "joint law, normal pairs, 1,000 draws": joint_case,
    "limit, bias 20/N, rate 1": limit_case(lambda n: 20 / n, rate=1),
    "limit, bias 1/log N, no rate given": limit_case(lambda n: 1 / math.log(n)),
}


def refuted_share(check, runs):
    return sum(check.run(Settings(seed))[0].verdict == "refuted" for seed in range(runs)) / runs


def main():
    print(
        f"| claim | bound | false alarms at {LEVEL:g}, of {CALIBRATION_RUNS:,} runs "
        f"| smallest effect reported | caught, of {POWER_RUNS} runs |\n|---|---|---|---|---|"
    )
    for name, claim_with_error in CASES.items():
        true_claim = claim_with_error(0)
        alarms = refuted_share(replace(true_claim, false_alarm=LEVEL), CALIBRATION_RUNS)
        details = true_claim.run(Settings(seed=-1))[0].details
        effect = details["smallest effect"]
        power = refuted_share(claim_with_error(effect), POWER_RUNS)
        print(f"| {name} | {details['bound']} | {alarms:.2%} | {effect:g} | {power:.1%} |")


if __name__ == "__main__":
    main()
