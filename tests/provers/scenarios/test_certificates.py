"""The kernel accepts the right multipliers, and no others."""

from dataclasses import replace

import pytest

from lemmata import claim
from lemmata.elaborate.scenarios import scenario_of
from lemmata.kernel import conclude
from lemmata.kernel.gram.certificate import GramCertificate, obligations
from lemmata.kernel.gram.ratios import Ratio
from lemmata.provers.scenarios.multipliers import find_multipliers
from lemmata.provers.scenarios.signs import SignSolver

RATE = r"f(x_2) - f(x^*) \le \frac{1}{%s} \|x_0 - x^*\|^2"
METHOD = [r"f \text{ is convex and } 1\text{-smooth}", r"x_{t+1} = x_t - \nabla f(x_t)"]


@pytest.fixture(scope="module")
def proof():
    made = claim("c", RATE % 10, assume=METHOD)
    scenario = scenario_of(made.posed)
    found = [find_multipliers(o) for o in obligations(scenario, "direct", None)]
    return made, GramCertificate(scenario, "direct", found, ("z3", SignSolver()))


def test_a_tight_rate_trusts_no_solver(proof):
    result = conclude(*proof)
    assert (result.verdict, result.trusts) == ("proved", ())


def test_no_multiplier_can_be_changed(proof):
    made, certificate = proof
    (found,) = certificate.multipliers
    for k in found:
        changed = {**found, k: found[k] + Ratio.of(1) / Ratio.of(10**9)}
        assert conclude(made, replace(certificate, multipliers=[changed])).verdict == "open"


def test_it_proves_no_sharper_rate(proof):
    _, certificate = proof
    sharper = claim("c", RATE % "10.000001", assume=METHOD)
    assert conclude(sharper, certificate).verdict == "open"
    moved = replace(certificate, scenario=scenario_of(sharper.posed))
    assert conclude(sharper, moved).verdict == "open"
