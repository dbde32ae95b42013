"""Draws from the author's simulation."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from inspect import signature
from typing import Any

import numpy as np

from ..metering import steps_of
from .intervals import Array
from .outcome import Undecidable

_STEPS = 24_000_000
"""The default work for one claim: about a second."""
_STEPS_IN_A_CALL = 12
_STEPS_IN_A_BATCH = 500_000
"""That is at most 100 MB."""
_PROBE = 256


class Simulation:
    """It keeps its draws, so that a larger sample extends the one before."""

    def __init__(self, function: Callable[..., Any], rng: np.random.Generator) -> None:
        self._function, self.rng = function, rng
        self.samples = 0
        """How many draws `draw` gives."""
        self._drawn: dict[tuple[int, ...], Array] = {}
        self._costs: dict[tuple[int, ...], float] = {}

    def _takes_size(self, args: tuple[int, ...]) -> bool:
        return "size" in list(signature(self._function).parameters)[1 + len(args) :]

    def affordable(self, calls: Sequence[tuple[int, ...]]) -> float:
        """How many draws with each of these arguments the default work pays for."""
        return _STEPS / sum(map(self._cost, calls))

    def _cost(self, args: tuple[int, ...]) -> float:
        if args not in self._costs:
            count, rng = _PROBE if self._takes_size(args) else 1, np.random.default_rng(0)
            self._raw(rng, args, min(count, 2))  # a first call may import or compile
            steps = steps_of(lambda: self._raw(rng, args, count))
            self._costs[args] = (steps + _STEPS_IN_A_CALL) / count
        return self._costs[args]

    def _raw(self, rng: np.random.Generator, args: tuple[int, ...], count: int) -> Any:
        if self._takes_size(args):
            return self._function(rng, *args, size=count)
        draws = (self._function(rng, *args) for _ in range(count))
        return [x if isinstance(x, float | int) else np.array(x) for x in draws]

    def draw(self, *args: int, shape: tuple[int, ...] = ()) -> Array:
        """One row for each sample.

        An array from one call counts as many draws only if the function takes `size`: the
        entries of one run, such as the degrees of one network, are rarely independent.
        """
        batches = [self._drawn[args]] if args in self._drawn else []
        while missing := self.samples - sum(map(len, batches)):
            if batches:
                missing = min(missing, max(int(_STEPS_IN_A_BATCH / self._cost(args)), _PROBE))
            batches.append(_checked(self._raw(self.rng, args, missing), (missing, *shape)))
        self._drawn[args] = np.concatenate(batches)
        return self._drawn[args]


def _checked(raw: Any, shape: tuple[int, ...]) -> Array:
    try:
        draws = np.asarray(raw)
        if np.iscomplexobj(draws):
            raise Undecidable("the draws are complex: test the two parts as a vector")
        draws = draws.astype(float)
    except (TypeError, ValueError) as error:
        raise Undecidable(f"the draws are not numbers of one shape: {error}") from error
    if draws.shape != shape:
        raise Undecidable(
            f"the draws have the shape {draws.shape}, not {shape}: return "
            "one draw a call, or take a parameter `size` and return that many"
        )
    if not np.isfinite(draws).all():
        raise Undecidable("the simulation returned None, NaN or infinity")
    return draws
