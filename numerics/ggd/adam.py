"""Kingma and Ba's optimiser, with its usual constants."""

from __future__ import annotations

import math
from collections.abc import Mapping

import numpy as np

from .encoder import Parameters

_MEAN_DECAY, _SQUARE_DECAY, _EPSILON = 0.9, 0.999, 1e-8


class Adam:
    """Changes `parameters` in place, each at its own rate."""

    def __init__(self, parameters: Parameters, rates: Mapping[str, float]) -> None:
        self._parameters, self._rates, self._steps = parameters, rates, 0
        # Discounted sums, not means: the factors 1 - decay join the bias correction.
        self._sums = {name: np.zeros_like(value) for name, value in parameters.items()}
        self._squares = {name: np.zeros_like(value) for name, value in parameters.items()}

    def step(self, gradients: Parameters) -> None:
        self._steps += 1
        to_mean = (1 - _MEAN_DECAY) / (1 - _MEAN_DECAY**self._steps)
        to_root = math.sqrt((1 - _SQUARE_DECAY) / (1 - _SQUARE_DECAY**self._steps))
        for name, gradient in gradients.items():
            total, squares = self._sums[name], self._squares[name]
            total *= _MEAN_DECAY
            total += gradient
            work = np.square(gradient, out=np.empty_like(total))
            squares *= _SQUARE_DECAY
            squares += work
            np.sqrt(squares, out=work)
            work += _EPSILON / to_root
            np.divide(total, work, out=work)
            work *= self._rates[name] * to_mean / to_root
            self._parameters[name] -= work
