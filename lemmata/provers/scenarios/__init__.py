"""The verdict on a claim about classes of functions, methods or conditioning."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from ...core import Claim, Result, Settings
from ...core.outcome import DEPENDS, HOLDS, UNENDING
from ...core.scenario import OutOfScope, Scenario, entries
from ...elaborate.scenarios import may_concern, scenario_of


def with_scenario(
    claim: Claim, settings: Settings, usual: Callable[[], Result], is_repair: bool
) -> Result:
    """`usual` decides the claim as the usual reader has it, without what that cannot read."""
    posed = claim.posed
    assert posed
    is_current = posed.read_as == (claim.statement, claim.assumptions)
    is_wanted = (
        posed.is_sole
        or posed.unread
        or (not is_repair and may_concern(posed.text, *posed.assumptions))
    )
    scenario = scenario_of(posed) if is_current and is_wanted else OutOfScope("it was edited")
    first = None
    if isinstance(scenario, Scenario) and (
        posed.is_sole or posed.unread or _needs_models(scenario)
    ):
        from .verdict import decide

        first = decide(claim, scenario, settings)
        if first.verdict != "open" or posed.is_sole:
            return first
    if posed.is_sole:
        return Result(
            claim.header, "open", statement=posed.shown, reason=f"It cannot be read: {scenario}."
        )
    result = usual()
    if posed.unread and result.verdict not in HOLDS:
        reason = f"It cannot be checked under ${posed.unread[0]}$: {scenario}."
        return first or Result(claim.header, "open", statement=posed.shown, reason=reason)
    if (
        first
        and result.verdict == "refuted"
        and isinstance(scenario, Scenario)
        and scenario.inferred
    ):
        return first  # the usual reader takes nothing from the customs of these theories
    if result.verdict == "tested" and isinstance(scenario, Scenario) and _bounds_steps(scenario):
        from .verdict import decide

        # Random sequences rarely meet such a bound with equality, step after step.
        other = first or decide(claim, scenario, settings)
        is_decided = other.verdict in ("proved", "refuted")
        return other if is_decided or _is_uniform(scenario) else result
    if (
        result.verdict == "open"
        and isinstance(scenario, Scenario)
        and not first
        and _may_help(scenario, result, claim)
    ):
        from .verdict import decide

        other = decide(claim, scenario, settings)
        return replace(other, trivial=claim.trivial) if other.verdict != "open" else result
    return result


def _needs_models(scenario: Scenario) -> bool:
    """Whether it has functions of vectors, or updates by chance, of which anything is assumed."""
    if scenario.has_operator:
        return True
    rules = [rule.term for rule in scenario.rules]
    called = {n.value[0] for t in (scenario.goal, *rules) for n in t.walk() if n.op == "call"}
    is_described = any(t.kind != "differentiable" for t in scenario.traits) or any(
        t.has("call") for t in rules
    )
    return (is_described and not called.isdisjoint(scenario.ranks)) or any(
        lag is not None for lag in scenario.lags.values()
    )


def _is_uniform(scenario: Scenario) -> bool:
    """Whether it bounds every entry by one number, which the first entries say little about."""
    sides = [side.free & scenario.integers for side in scenario.goal.args]
    return any(sides) and not all(sides)


def _bounds_steps(scenario: Scenario) -> bool:
    """Whether an inequality ties two entries of one sequence together, at every index."""
    bounds = (r.term for r in scenario.rules if r.letters and r.term.op in ("le", "lt"))
    names = ([e.args[0] for e in set(entries(bound)) if e.args] for bound in bounds)
    return any(len(set(found)) < len(found) for found in names)


def _may_help(scenario: Scenario, usual: Result, claim: Claim) -> bool:
    """Not if the usual verdict is open because the claim has several readings."""
    if claim.ambiguity or usual.details.get("assume") or (usual.reason or "").startswith(DEPENDS):
        return False
    if usual.reason == UNENDING and not scenario.is_particular:
        return False  # plain sequences are followed further by the usual search
    is_recursive = any(len(set(entries(r.term))) > 2 and r.letters for r in scenario.rules)
    return scenario.is_particular or is_recursive or bool(scenario.sources and scenario.rules)
