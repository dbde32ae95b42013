"""What an adversary reports to the search."""

from __future__ import annotations

from ...core import Result
from ...core.records import record
from ...kernel.problem import Point
from ..probe import Probe


@record
class Candidate:
    """A point that the search should judge."""

    probe: Probe
    point: Point


@record
class Doubt:
    """A sign that the claim fails, short of a counterexample. It forbids `tested`."""

    reason: str


Finding = Candidate | Doubt | Result
