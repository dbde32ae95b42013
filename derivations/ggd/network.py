"""The encoder and both losses, written out entry by entry for a network of any given size."""

from __future__ import annotations

from typing import Any

import sympy as sp


def logistic(t: Any) -> Any:
    return 1 / (1 + sp.exp(-t))


def prelu(z: Any, slope: Any) -> Any:
    return sp.Piecewise((z, z > 0), (slope * z, True))


def log_likelihood(real: Any, corrupted: Any) -> Any:
    """What a real and a corrupted node with these logits add to DGI's objective."""
    return sp.log(logistic(real)) + sp.log(1 - logistic(corrupted))


def convolution(adjacency: Any) -> Any:
    looped = adjacency + sp.eye(adjacency.rows)
    degrees = [sum(looped.row(i)) for i in range(looped.rows)]
    return sp.Matrix(*looped.shape, lambda i, j: looped[i, j] / sp.sqrt(degrees[i] * degrees[j]))


def embedding(graph: Any, features: Any, weight: Any, bias: Any, slope: Any) -> Any:
    z = graph * features * weight + sp.ones(graph.rows, 1) * bias.T
    return z.applyfunc(lambda entry: prelu(entry, slope))


def summary(real: Any) -> Any:
    return (real.T * sp.ones(real.rows, 1) / real.rows).applyfunc(logistic)


def loss(real: Any, corrupted: Any, direction: Any, offset: Any) -> Any:
    """The cross-entropy, when a node with the embedding h has the logit h . direction + offset."""
    pairs = zip(real * direction, corrupted * direction, strict=True)
    return -sum(log_likelihood(t + offset, u + offset) for t, u in pairs) / (2 * real.rows)
