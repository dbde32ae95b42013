"""Statistical claims as checks. NumPy and SciPy are loaded only when one runs."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from ...core import Expected, Header, Kind, Result, Settings, UsageError
from ...elaborate.python.inputs import caller_header
from ...kernel import conclude
from ...kernel.evidence import Oracle
from ..authored import conditions_as_latex, seed_for, words
from .outcome import FALSE_ALARM, POWER, Outcome, Undecidable

if TYPE_CHECKING:
    from .simulation import Simulation

Simulate = Callable[..., Any]
Bounds = tuple[float, float]


@dataclass(frozen=True, slots=True)
class StatisticalCheck:
    header: Header
    simulate: Simulate
    samples: int
    effect: float | None
    statement: str
    assume: Sequence[object]
    judge: Callable[[Simulation, float], Outcome]
    false_alarm: float = FALSE_ALARM
    """Looser only to measure the calibration."""
    kind: Kind = "statistical"

    def __post_init__(self) -> None:
        id = self.header.id
        if not callable(self.simulate):
            raise UsageError(f"{id}: the simulation must be a function of a NumPy generator")
        if not isinstance(self.samples, int) or self.samples < 2:
            raise UsageError(f"{id}: samples must be an integer of at least 2")
        if self.effect is not None and not self.effect > 0:
            raise UsageError(f"{id}: effect must be positive")

    def run(self, settings: Settings) -> list[Result]:
        import numpy as np

        from .simulation import Simulation

        rng = np.random.default_rng(seed_for(self.header, settings))
        try:
            outcome = self.judge(Simulation(self.simulate, self.samples, rng), self.false_alarm)
            result = self._conclude(outcome)
        except Undecidable as why:
            result = Result(self.header, "open", reason=str(why))
        assumptions = conditions_as_latex(self.assume) + result.assumptions
        return [replace(result, kind=self.kind, statement=self.statement, assumptions=assumptions)]

    def _conclude(self, outcome: Outcome) -> Result:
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
        if self.effect is not None and caught > self.effect:
            needed = self.samples * (caught / self.effect) ** 2
            reason = (
                f"too weak: it catches an error of {caught:.3g}, but not of {self.effect:g}; "
                f"try about {float(f'{needed:.1e}'):,.0f} samples"
            )
        elif caught >= outcome.largest_possible_effect:
            reason = "too weak to catch any error at all: use more samples"
        else:
            return Result(self.header, "tested", method=method, trusts=("statistics",), **fields)
        return Result(self.header, "open", method=method, reason=reason, **fields)


def mean(
    id: str,
    simulate: Simulate,
    value: Any,
    *,
    effect: float | None = None,
    samples: int = 10_000,
    bounds: Bounds | None = None,
    variance: float | None = None,
    tolerance: float = 0.0,
    assume: Sequence[object] = (),
    expected: Expected = "holds",
    statement: str | None = None,
    source: str | None = None,
    note: str | None = None,
) -> StatisticalCheck:
    """The draws of `simulate(rng)` have the mean `value`, a number or an array, within `tolerance`.

    With a parameter `size`, `simulate` returns that many independent draws at once. `effect` is
    the smallest error that must be caught. Known `bounds` on a draw, or a bound on its
    `variance`, make the false-alarm probability exact.
    """
    header = caller_header(id, expected, source, note)
    _require_valid(id, value, bounds, variance, tolerance)

    def judge(simulation: Simulation, level: float) -> Outcome:
        from .hypotheses import judge_mean
        from .intervals import Tails

        return judge_mean(simulation, level, value, Tails(bounds, variance), tolerance)

    statement = statement or rf"\mathbb{{E}}[{_name(simulate)}] = {_as_latex(value)}"
    return StatisticalCheck(header, simulate, samples, effect, statement, assume, judge)


def distribution(
    id: str,
    simulate: Simulate,
    law: Any,
    *,
    effect: float | None = None,
    samples: int = 10_000,
    tolerance: float = 0.0,
    assume: Sequence[object] = (),
    expected: Expected = "holds",
    statement: str | None = None,
    source: str | None = None,
    note: str | None = None,
) -> StatisticalCheck:
    """The draws follow `law`: a SciPy distribution or a distribution function, discrete or not.

    `effect` and `tolerance` are largest differences between two distribution functions.
    """
    header = caller_header(id, expected, source, note)
    _require_valid(id, 0, None, None, tolerance)
    if not callable(getattr(law, "cdf", law)):
        raise UsageError(f"{id}: the law must be a SciPy distribution or a distribution function")

    def judge(simulation: Simulation, level: float) -> Outcome:
        from .hypotheses import judge_distribution

        return judge_distribution(simulation, level, law, tolerance)

    statement = statement or rf"{_name(simulate)} \sim {_law_as_latex(law)}"
    return StatisticalCheck(header, simulate, samples, effect, statement, assume, judge)


def limit(
    id: str,
    simulate: Simulate,
    value: Any,
    *,
    sizes: Sequence[int],
    rate: float = 0.2,
    effect: float | None = None,
    samples: int = 1000,
    bounds: Bounds | None = None,
    variance: float | None = None,
    assume: Sequence[object] = (),
    expected: Expected = "holds",
    statement: str | None = None,
    source: str | None = None,
    note: str | None = None,
) -> StatisticalCheck:
    """The mean of `simulate(rng, N)` tends to `value` as N grows, with a bias of O(N ** -rate).

    There are `samples` draws at each of the `sizes`. A larger `rate` makes a stronger test.
    """
    header = caller_header(id, expected, source, note)
    _require_valid(id, value, bounds, variance, 0)
    sizes = sorted(set(sizes))
    if len(sizes) < 3 or sizes[0] <= 0 or sizes[-1] < 2 * sizes[-2] or not rate > 0:
        raise UsageError(
            f"{id}: a limit needs a positive rate and three or more positive sizes, "
            "the largest at least twice the next"
        )

    def judge(simulation: Simulation, level: float) -> Outcome:
        from .hypotheses import judge_limit
        from .intervals import Tails

        return judge_limit(simulation, level, value, Tails(bounds, variance), sizes, rate)

    expectation = rf"\mathbb{{E}}[{_name(simulate)}_N]"
    statement = statement or rf"\lim_{{N \to \infty}} {expectation} = {_as_latex(value)}"
    return StatisticalCheck(header, simulate, samples, effect, statement, assume, judge)


def _require_valid(
    id: str, value: Any, bounds: Bounds | None, variance: float | None, tolerance: float
) -> None:
    import numpy as np

    try:
        claimed = np.asarray(value, dtype=float)
    except (TypeError, ValueError) as error:
        raise UsageError(f"{id}: the claimed value is not a number: {error}") from error
    if not claimed.size or not np.isfinite(claimed).all():
        raise UsageError(f"{id}: the claimed value must be finite")
    if bounds is not None and variance is not None:
        raise UsageError(f"{id}: give bounds or variance, not both")
    if bounds is not None and not -math.inf < bounds[0] < bounds[1] < math.inf:
        raise UsageError(f"{id}: bounds are two finite numbers, the lower first")
    if not (variance is None or 0 < variance < math.inf) or not tolerance >= 0:
        raise UsageError(f"{id}: variance must be positive, and tolerance not negative")


def _name(simulate: Simulate) -> str:
    name = getattr(simulate, "__name__", "")
    return words(name.strip("_")) if name.isidentifier() else "X"


def _as_latex(value: Any) -> str:
    import numpy as np

    numbers = ", ".join(f"{x:.6g}" for x in np.asarray(value, dtype=float).flat)
    return f"({numbers})" if np.ndim(value) else numbers


def _law_as_latex(law: Any) -> str:
    if not hasattr(law, "dist"):
        return words("the stated law")
    parameters = [f"{x:g}" for x in law.args] + [f"{k}={x:g}" for k, x in law.kwds.items()]
    return words(f"{law.dist.name}({', '.join(parameters)})")
