"""The three kinds of statistical claim."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from ...core import Expectation, UsageError
from ...elaborate.python.inputs import caller_header
from ..authored import words
from .check import Plan, Simulate, StatisticalCheck
from .outcome import Outcome

if TYPE_CHECKING:
    from .simulation import Simulation

Bounds = tuple[float, float]


_FIRST_LOOK_AT_A_LIMIT, _SMALL_FOR_A_LIMIT = 1000, 0.1
_NUMBERS_IN_A_JOINT_DRAW = 14
"""A test of a joint law sorts each draw about this many times."""


def mean(
    id: str,
    simulate: Simulate,
    value: Any,
    *,
    effect: float | None = None,
    samples: int | None = None,
    bounds: Bounds | None = None,
    variance: float | None = None,
    tolerance: float = 0.0,
    assume: Sequence[object] = (),
    expected: Expectation = "holds",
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
    numbers = _require_valid(id, value, bounds, variance, tolerance)

    def judge(simulation: Simulation, level: float) -> Outcome:
        from .hypotheses import judge_mean
        from .intervals import Tails

        return judge_mean(simulation, level, value, Tails(bounds, variance), tolerance)

    statement = statement or rf"\mathbb{{E}}[{_name(simulate)}] = {_as_latex(value)}"
    plan = Plan(numbers=numbers)
    given = {"bounds": bounds, "variance": variance, "tolerance": tolerance}
    return StatisticalCheck(
        header, simulate, samples, effect, statement, assume, judge, plan, given
    )


def distribution(
    id: str,
    simulate: Simulate,
    law: Any,
    *,
    effect: float | None = None,
    samples: int | None = None,
    tolerance: float = 0.0,
    assume: Sequence[object] = (),
    expected: Expectation = "holds",
    statement: str | None = None,
    source: str | None = None,
    note: str | None = None,
) -> StatisticalCheck:
    """The draws follow `law`: a SciPy distribution or a distribution function, discrete or not.

    A SciPy law may be one of vectors or matrices.
    `effect` and `tolerance` are largest differences between two distribution functions.
    """
    header = caller_header(id, expected, source, note)
    _require_valid(id, 0, None, None, tolerance)
    shape = _shape_of(law)
    if not (shape or callable(getattr(law, "cdf", law))):
        raise UsageError(f"{id}: the law must be a SciPy distribution or a distribution function")

    def judge(simulation: Simulation, level: float) -> Outcome:
        from .laws import judge_distribution, judge_joint_law

        if shape:
            return judge_joint_law(simulation, level, law, shape, tolerance)
        return judge_distribution(simulation, level, law, tolerance)

    statement = statement or rf"{_name(simulate)} \sim {_law_as_latex(law)}"
    plan = Plan(numbers=_NUMBERS_IN_A_JOINT_DRAW + math.prod(shape) if shape else 1)
    given = {"tolerance": tolerance}
    return StatisticalCheck(
        header, simulate, samples, effect, statement, assume, judge, plan, given
    )


def limit(
    id: str,
    simulate: Simulate,
    value: Any,
    *,
    sizes: Sequence[int],
    rate: float = 0.2,
    effect: float | None = None,
    samples: int | None = None,
    bounds: Bounds | None = None,
    variance: float | None = None,
    assume: Sequence[object] = (),
    expected: Expectation = "holds",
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
    plan = Plan(_FIRST_LOOK_AT_A_LIMIT, len(sizes), tuple((n,) for n in sizes), _SMALL_FOR_A_LIMIT)
    given = {"bounds": bounds, "variance": variance, "rate": rate, "sizes": sizes}
    return StatisticalCheck(
        header, simulate, samples, effect, statement, assume, judge, plan, given
    )


def _require_valid(
    id: str, value: Any, bounds: Bounds | None, variance: float | None, tolerance: float
) -> int:
    """Gives the number of entries in the value."""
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
    return claimed.size


def _shape_of(law: Any) -> tuple[int, ...]:
    """Of one draw."""
    import numpy as np

    if hasattr(law, "dist"):  # a SciPy law of one number, whose parameters may be arrays
        return np.broadcast_shapes(*map(np.shape, (*law.args, *law.kwds.values())))
    if hasattr(law, "rvs") and not hasattr(law, "ppf"):
        return tuple(np.shape(law.rvs(size=2, random_state=np.random.default_rng(0)))[1:])
    return ()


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
    parameters = [*map(_as_latex, law.args), *(f"{k}={_as_latex(x)}" for k, x in law.kwds.items())]
    return words(f"{law.dist.name}({', '.join(parameters)})")
