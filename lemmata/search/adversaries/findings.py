"""What an adversary reports to the search."""

from __future__ import annotations

from dataclasses import dataclass

from ...core import Result
from ...kernel.problem import Point
from ..probe import Probe


@dataclass(frozen=True, slots=True)
class Candidate:
    """A point that the search should judge."""

    probe: Probe
    point: Point


@dataclass(frozen=True, slots=True)
class Doubt:
    """A sign that the claim fails, short of a counterexample. It forbids `tested`."""

    reason: str


Finding = Candidate | Doubt | Result
