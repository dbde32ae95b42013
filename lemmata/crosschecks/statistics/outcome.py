"""What a statistical test hands back, before it becomes a result."""

from __future__ import annotations

from dataclasses import field
from typing import Any

from ...core import Counterexample, Plot
from ...core.records import record

FALSE_ALARM = 1e-9
POWER = 0.99
"""An effect counts as caught if the test would reject it with this probability."""


class Undecidable(Exception):
    """The test does not apply to these draws. The message says what to change."""


class TooFew(Undecidable):
    """More draws may decide."""


@record
class Bound:
    """The inequality behind the false-alarm probability."""

    name: str
    exact: bool
    condition: str
    """Completes "the draws are independent and ..."."""


@record
class Outcome:
    bound: Bound
    draws: int
    smallest_effect: float
    scale: float
    """Of the claim. Without a stated effect, the smallest effect must be small beside it."""
    largest_possible_effect: float = float("inf")
    rejection: Counterexample | None = None
    conditions: tuple[str, ...] = ()
    details: dict[str, Any] = field(default_factory=dict)
    figures: tuple[Plot, ...] = ()
