"""Draws from the author's simulation."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from inspect import signature
from typing import Any

import numpy as np

from .intervals import Array
from .outcome import Undecidable


@dataclass(frozen=True, slots=True)
class Simulation:
    function: Callable[..., Any]
    samples: int
    rng: np.random.Generator

    def draw(self, *args: int, shape: tuple[int, ...] = ()) -> Array:
        """One row for each sample.

        An array from one call counts as many draws only if the function takes `size`: the
        entries of one run, such as the degrees of one network, are rarely independent.
        """
        if "size" in list(signature(self.function).parameters)[1 + len(args) :]:
            raw = self.function(self.rng, *args, size=self.samples)
        else:
            raw = [np.array(self.function(self.rng, *args)) for _ in range(self.samples)]
        try:
            draws = np.asarray(raw)
            if np.iscomplexobj(draws):
                raise Undecidable("the draws are complex: test the two parts as a vector")
            draws = draws.astype(float)
        except (TypeError, ValueError) as error:
            raise Undecidable(f"the draws are not numbers of one shape: {error}") from error
        if draws.shape != (self.samples, *shape):
            raise Undecidable(
                f"the draws have the shape {draws.shape}, not {(self.samples, *shape)}: return "
                "one draw a call, or take a parameter `size` and return that many"
            )
        if not np.isfinite(draws).all():
            raise Undecidable("the simulation returned None, NaN or infinity")
        return draws
