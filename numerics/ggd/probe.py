"""The linear probe by which embeddings are compared."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import softmax

from .adam import Adam
from .encoder import xavier
from .graphs import Seed, real_matrix


def linear_probe(
    embedding: Any,
    labels: ArrayLike,
    train: ArrayLike,
    *,
    steps: int = 100,
    rate: float = 0.01,
    seed: Seed = 0,
) -> NDArray[Any]:
    """Every node's label, by unpenalised softmax regression on the nodes that `train` selects."""
    points, known = real_matrix("embedding", embedding), np.asarray(labels)
    if known.shape != points.shape[:1]:
        raise ValueError(f"labels must have {points.shape[0]} entries, not the shape {known.shape}")
    if np.size(train) == 0 or known[np.asarray(train)].size == 0:
        raise ValueError("train selects no node")
    examples = points[np.asarray(train)]
    classes, index = np.unique(known[np.asarray(train)], return_inverse=True)
    targets = np.eye(classes.size)[index]
    model = {
        "weight": xavier(points.shape[1], classes.size, seed=seed),
        "bias": np.zeros(classes.size),
    }
    optimiser = Adam(model, dict.fromkeys(model, rate))
    for _ in range(steps):
        predicted = softmax(examples @ model["weight"] + model["bias"], axis=1)
        residual = (predicted - targets) / len(targets)
        optimiser.step({"weight": examples.T @ residual, "bias": residual.sum(axis=0)})
    return np.asarray(classes[np.argmax(points @ model["weight"] + model["bias"], axis=1)])
