"""The losses of GGD and DGI, with their gradients."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import expit

from .encoder import Parameters, preactivation
from .graphs import Array, Matrix, with_corruption

Order = NDArray[np.integer[Any]]


def cross_entropy(real: Array, corrupted: Array) -> tuple[float, Array]:
    """The mean loss of the two groups' logits, and its gradient in them, real ones first."""
    margins = np.concatenate([-real, corrupted])
    gradient = expit(margins) / margins.size
    gradient[: real.size] *= -1
    return float(np.logaddexp(0, margins).mean()), gradient


class _BothGroups:
    """The embedding H of the real nodes above that of the corrupted ones.

    H = Z + (slope - 1) min(Z, 0) is only ever multiplied by vectors, so it is never formed.
    """

    def __init__(self, parameters: Parameters, graph: Matrix, features: Matrix, order: Order):
        self.features = features
        self.operator = with_corruption(graph, order)
        self.bend = parameters["slope"] - 1
        self.z = preactivation(parameters, self.operator, features)
        self.negative = np.minimum(self.z, 0)

    def weighted_sum(self, rows: Array) -> Array:
        return rows @ self.z + self.bend * (rows @ self.negative)

    def classify(self, direction: Array, offset: Array) -> tuple[float, Array]:
        logits = self.z @ direction + self.bend * (self.negative @ direction) + offset
        return cross_entropy(*np.split(logits, 2))

    def backward(self, *terms: tuple[Array, Array]) -> Parameters:
        """The encoder's gradients, when that of H is the sum of the terms' outer products."""
        slope = sum(rows @ self.negative @ columns for rows, columns in terms)
        slopes = np.multiply(self.z < 0, self.bend, out=self.z)
        slopes += 1
        bias = sum((rows @ slopes) * columns for rows, columns in terms)
        shared: Any = None
        for rows, columns in terms:
            part = sparse.csr_array(self.operator.T @ sparse.diags_array(rows)) @ slopes
            part *= columns
            shared = part if shared is None else np.add(shared, part, out=shared)
        weight = self.features.T @ shared
        return {"weight": weight, "bias": np.asarray(bias), "slope": np.asarray(slope)}


def ggd_loss(
    parameters: Parameters, graph: Matrix, features: Matrix, order: Order
) -> tuple[float, Parameters]:
    """The logits are H `direction` + `offset`; the corrupted group has `features[order]`."""
    groups = _BothGroups(parameters, graph, features, order)
    loss, residual = groups.classify(parameters["direction"], parameters["offset"])
    head = {"direction": groups.weighted_sum(residual), "offset": np.asarray(residual.sum())}
    return loss, head | groups.backward((residual, parameters["direction"]))


def dgi_loss(
    parameters: Parameters,
    graph: Matrix,
    features: Matrix,
    order: Order,
    summary: Array | None = None,
) -> tuple[float, Parameters]:
    """The logits are H `bilinear` s + `offset`. A given `summary` replaces the readout s."""
    groups = _BothGroups(parameters, graph, features, order)
    mean = np.repeat([1 / len(order), 0], len(order)).astype(groups.z.dtype)
    s = expit(groups.weighted_sum(mean)) if summary is None else summary
    direction = parameters["bilinear"] @ s
    loss, residual = groups.classify(direction, parameters["offset"])
    pull = groups.weighted_sum(residual)
    terms = [(residual, direction)]
    if summary is None:
        terms.append((mean, (pull @ parameters["bilinear"]) * s * (1 - s)))
    head = {"bilinear": np.outer(pull, s), "offset": np.asarray(residual.sum())}
    return loss, head | groups.backward(*terms)
