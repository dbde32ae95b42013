"""Unmarked steps that need a theory, or an assumption that only a scenario reads."""

from __future__ import annotations

from dataclasses import replace

from ..core import Claim, Result, Settings
from ..core.scenario import Scenario
from ..elaborate.documents.facts import is_aside
from ..elaborate.documents.steps import Step
from ..elaborate.scenarios import scenario_of
from ..provers.decide import decide


def under_classes(step: Step, result: Result, settings: Settings) -> Result:
    return _in_a_theory(step, _in_a_scenario(step, result, settings), settings)


def _in_a_theory(step: Step, result: Result, settings: Settings) -> Result:
    """An open step in the notation of entropies, Gaussians or the like may be proved there. Its
    letters are not known to mean what the theory takes them for, so it is never flagged."""
    claim = step.translated() if result.verdict == "open" else None
    proof = decide(claim, settings) if claim else result
    return proof if proof.verdict == "proved" else result


def _in_a_scenario(step: Step, result: Result, settings: Settings) -> Result:
    """Such a step may be proved for the class. It is never flagged on the word of its models."""
    asides = [fact for fact in step.facts if fact.is_assumed and is_aside(fact.text)]
    is_taken_on_trust = result.verdict == "given" and step.statement.role == "step"
    if not asides or not (is_taken_on_trust or result.verdict in ("open", "suspect")):
        return result
    claim = replace(step, header=replace(step.header, expected="holds")).claim(trusting=False)
    if isinstance(claim, Claim) and claim.posed and claim.posed.unread:
        from ..provers.scenarios.verdict import proved_at_a_glance

        scenario = scenario_of(claim.posed)
        if isinstance(scenario, Scenario) and (
            proof := proved_at_a_glance(claim, scenario, settings)
        ):
            return replace(proof, header=step.header)
    if result.verdict == "suspect" and (stated := [f for f in asides if f.origin != "prose"]):
        return step.result("open", f"It may rest on the assumption at {stated[0].place}.")
    return result
