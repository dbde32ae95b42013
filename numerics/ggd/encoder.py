"""The one-layer graph convolution that DGI and GGD share, and DGI's readout."""

from __future__ import annotations

import numpy as np
from scipy.special import expit

from .graphs import Array, Matrix, Seed

Parameters = dict[str, Array]
"""`weight`, `bias` and `slope` are the encoder's. A loss names the others that it needs."""


def xavier(rows: int, columns: int, *, seed: Seed = 0) -> Array:
    bound = np.sqrt(6 / (rows + columns))
    return np.random.default_rng(seed).uniform(-bound, bound, (rows, columns))


def initial_encoder(features: int, width: int, *, seed: Seed = 0) -> Parameters:
    weight = xavier(features, width, seed=seed)
    return {"weight": weight, "bias": np.zeros(width), "slope": np.array(0.25)}


def preactivation(parameters: Parameters, graph: Matrix, features: Matrix) -> Array:
    weight = parameters["weight"]
    narrow = isinstance(features, np.ndarray) and 2 * features.shape[1] < weight.shape[1]
    z: Array = (graph @ features) @ weight if narrow else graph @ (features @ weight)
    z += parameters["bias"]
    return z


def encode(parameters: Parameters, graph: Matrix, features: Matrix) -> Array:
    """H = PReLU(graph X W + b)."""
    z = preactivation(parameters, graph, features)
    return np.where(z > 0, z, parameters["slope"] * z)


def readout(embedding: Array) -> Array:
    """DGI's summary: the logistic function of the mean row."""
    return np.asarray(expit(embedding.mean(axis=0)))
