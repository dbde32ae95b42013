"""A glance at the models, then a proof for the whole class, then the full search."""

from __future__ import annotations

from dataclasses import replace

from ...core import Claim, Counterexample, Result, Settings
from ...core.outcome import MODELS
from ...core.scenario import OutOfScope, Scenario
from ...kernel import conclude
from ...kernel.evidence import Oracle
from ...kernel.gram.certificate import STRATEGIES, GramCertificate, first_values, obligations
from ...search.scenarios.hunt import Hunt
from ...search.scenarios.tails import stronger_scenarios
from .multipliers import find_multipliers
from .signs import SignSolver
from .witness import find_witness


def decide(claim: Claim, scenario: Scenario, settings: Settings) -> Result:
    return _described(
        scenario, _verdict(claim, scenario, Hunt(scenario, settings.seed), settings.seed)
    )


def proved_at_a_glance(claim: Claim, scenario: Scenario, settings: Settings) -> Result | None:
    """Without the full search."""
    hunt = Hunt(scenario, settings.seed)
    if scenario.is_special_case or hunt.glance() or hunt.is_unconfirmed or not hunt.models:
        return None
    proof = prove(claim, scenario)
    return _described(scenario, proof) if proof else None


def _described(scenario: Scenario, result: Result) -> Result:
    inferred = (*scenario.inferred, *result.assumptions)
    shown = (*scenario.posed.assumptions, *inferred)
    return replace(result, statement=scenario.posed.shown, assumptions=shown, inferred=inferred)


def _verdict(claim: Claim, scenario: Scenario, hunt: Hunt, seed: int) -> Result:
    example = hunt.glance()
    proof = None if example else prove(claim, scenario)
    if not example and not (proof and hunt.models):
        example = hunt.finish()
    if not (example or proof) and hunt.has_fleeting_failure:
        examples = (Hunt(stronger, seed).finish() for stronger in stronger_scenarios(scenario))
        example = next(filter(None, examples), None)
    if example:
        return _refuted(claim, hunt, example)
    if not proof and (example := find_witness(scenario)):
        return conclude(claim, Oracle("interpolation", MODELS, example), points=hunt.models)
    if proof and hunt.models and not hunt.is_unconfirmed and not scenario.is_special_case:
        return replace(proof, points=hunt.models)
    if reason := hunt.doubt():
        return Result(claim.header, "open", reason=reason, points=hunt.models)
    return Result(claim.header, "tested", method="models of its assumptions", points=hunt.models)


def _refuted(claim: Claim, hunt: Hunt, example: Counterexample) -> Result:
    if hunt.scenario.doubt:
        return Result(claim.header, "open", reason=hunt.scenario.doubt)
    return conclude(claim, Oracle("models", MODELS, example), points=hunt.models)


def prove(claim: Claim, scenario: Scenario) -> Result | None:
    solver = SignSolver()
    is_recursive = any(rule.letters for rule in scenario.definitions)
    for strategy in STRATEGIES:
        if strategy == "deep" and not is_recursive:
            continue
        try:
            found = []
            for obligation in obligations(scenario, strategy, solver):
                if (multipliers := find_multipliers(obligation)) is None:
                    raise OutOfScope("no multipliers were found")
                found.append(multipliers)
        except OutOfScope:
            continue
        method = "interpolation inequalities" if scenario.traits else "sums of squares"
        method = f"induction, {method}" if strategy == "induction" else method
        certificate = GramCertificate(scenario, strategy, found, ("z3", solver), method)
        provisos = [rf"{letter} \ge {first}" for letter, first in first_values(scenario).items()]
        if scenario.goal.has("expect", "inf", "argmin"):
            provisos.append(r"\text{its expectations and optima exist}")
        proof = conclude(claim, certificate, assumptions=provisos)
        return proof if proof.verdict == "proved" else None
    return None
