"""A statistical claim as the runner sees it. NumPy and SciPy are loaded only when one runs."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from ...core import Header, Kind, Result, Settings, UsageError
from ...core.records import record
from ...kernel import conclude
from ...kernel.evidence import Oracle
from ..authored import conditions_as_latex, seed_for, words
from ..reach import fingerprint
from .outcome import FALSE_ALARM, POWER, Outcome, TooFew, Undecidable

if TYPE_CHECKING:
    from .simulation import Simulation

Simulate = Callable[..., Any]
_HOPELESS = 1000
_MOST_NUMBERS = 2_560_000


@record
class Plan:
    """How to sample, where the author has not said."""

    first: int = 10_000
    numbers: int = 1
    """In one draw."""
    calls: tuple[tuple[int, ...], ...] = ((),)
    """The arguments of the simulation, after the generator."""
    small: float = 0.05
    """The share of the claim's scale that counts as a small effect."""

    def looks(self, simulation: Simulation) -> list[int]:
        """The sizes at which the growing sample is tested."""
        most = min(simulation.affordable(self.calls), _MOST_NUMBERS / self.numbers)
        doublings = max(math.floor(math.log2(most / self.first)), 0)
        return [self.first * 2**k for k in sorted({*range(0, doublings, 3), doublings})]


@record
class StatisticalCheck:
    header: Header
    simulate: Simulate
    samples: int | None
    effect: float | None
    statement: str
    assume: Sequence[object]
    judge: Callable[[Simulation, float], Outcome]
    plan: Plan
    given: dict[str, Any]
    """The other options, by name; None or 0 for one that is not set."""
    false_alarm: float = FALSE_ALARM
    """Looser only to measure the calibration."""
    kind: Kind = "statistical"

    def __post_init__(self) -> None:
        id = self.header.id
        if not callable(self.simulate):
            raise UsageError(f"{id}: the simulation must be a function of a NumPy generator")
        if self.samples is not None and (not isinstance(self.samples, int) or self.samples < 2):
            raise UsageError(f"{id}: samples must be an integer of at least 2")
        if self.effect is not None and not self.effect > 0:
            raise UsageError(f"{id}: effect must be positive")

    def run(self, settings: Settings) -> list[Result]:
        import numpy as np

        from .simulation import Simulation

        rng = np.random.default_rng(seed_for(self.header, settings))
        try:
            simulation = Simulation(self.simulate, rng)
            result = self._conclude(self._outcome(simulation), simulation.samples)
        except Undecidable as why:
            result = Result(self.header, "open", reason=str(why))
        given = {"samples": self.samples, "effect": self.effect, **self.given}
        details = {"settings": {k: np.asarray(x, float).tolist() for k, x in given.items() if x}}
        details["settings"] |= {"samples": self.samples} if self.samples else {}
        code = {"fingerprint": fingerprint(self.simulate)} if result.verdict == "refuted" else {}
        return [
            replace(
                result,
                kind=self.kind,
                statement=self.statement,
                assumptions=conditions_as_latex(self.assume) + result.assumptions,
                inferred=result.assumptions,
                details=result.details | details | code,
            )
        ]

    def _outcome(self, simulation: Simulation) -> Outcome:
        """The looks share the level, so the test may stop at any of them."""
        *early, last = [self.samples] if self.samples else self.plan.looks(simulation)
        level = self.false_alarm / (len(early) + 1)
        for simulation.samples in early:
            with suppress(TooFew):
                outcome = self.judge(simulation, level)
                if outcome.rejection or outcome.smallest_effect <= (self.effect or 0):
                    return outcome
        simulation.samples = last
        return self.judge(simulation, level)

    def _conclude(self, outcome: Outcome, samples: int) -> Result:
        bound, caught = outcome.bound, outcome.smallest_effect
        exactness = "exact" if bound.exact else "asymptotic"
        method = f"{bound.name} ({exactness})"
        conditions = (f"the draws are independent and {bound.condition}", *outcome.conditions)
        fields: dict[str, Any] = {
            "points": outcome.draws,
            "assumptions": tuple(map(words, conditions)),
            "figures": outcome.figures,
            "details": {
                **outcome.details,
                "bound": exactness,
                "false alarm": self.false_alarm,
                "smallest effect": float(f"{caught:.3g}"),
                "power": POWER,
            },
        }
        if outcome.rejection:
            return conclude(self.header, Oracle("statistics", method, outcome.rejection), **fields)
        wanted = self.effect or self.given.get("tolerance", 0) + self.plan.small * outcome.scale
        if caught >= outcome.largest_possible_effect:
            reason = "too weak to catch any error at all: use more samples"
        elif caught > wanted:
            reason = f"too weak: it catches an error of {caught:.3g}, but not of {wanted:.3g}"
            if wanted > caught / _HOPELESS:
                reason += (
                    f"; try about {float(f'{samples * (caught / wanted) ** 2:.1e}'):,.0f} samples"
                )
            if self.effect is None:
                sharper = "rate" if "rate" in self.given else "variance" * (not bound.exact)
                reason += f"; a known {sharper}= may help" * bool(sharper)
                reason += "; effect= says what error has to be caught"
        else:
            return Result(self.header, "tested", method=method, trusts=("statistics",), **fields)
        return Result(self.header, "open", method=method, reason=reason, **fields)
