"""What a result means for the gate. The exit code and every report follow these rules."""

from __future__ import annotations

from .result import Result

HOLDS = frozenset({"proved", "tested"})
MODELS = "exact models"
"""The method by which a scenario is refuted."""
UNENDING = (
    "It seems to fail, but no counterexample is known to meet the assumptions at every index."
)
DEPENDS = "The verdict depends on how it is read."


def is_finding(result: Result) -> bool:
    """Whether the result is not what its author expects, or is worse than in the baseline."""
    if "regression" in result.details:
        return True
    if result.details.get("known"):
        return False
    if result.header.expected == "holds":
        return result.verdict not in HOLDS or result.domain_gap is not None
    if result.header.expected == "refuted":
        return result.verdict != "refuted"
    return result.verdict in ("refuted", "suspect", "error")


def counts_as_checked(result: Result) -> bool:
    """Whether the result says anything about a claim. An audit without one is not green."""
    return result.verdict in ("proved", "tested", "refuted", "suspect") and not result.trivial


def loses_accuracy(result: Result) -> bool:
    """Whether it is a cross-check that passes with a warning. Its `reason` says where."""
    return result.verdict == "tested" and result.details.get("fault") == "lost accuracy"


def is_unloaded(result: Result) -> bool:
    """Whether the result stands for a whole file that was not loaded."""
    return result.header.id == result.header.file and not result.statement
