"""Training GGD and DGI, and the embeddings that they give."""

from __future__ import annotations

import math
import numbers
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from .adam import Adam
from .encoder import Parameters, encode, initial_encoder
from .graphs import (
    Array,
    Seed,
    global_embedding,
    mask_columns,
    normalize_adjacency,
    normalize_features,
)
from .losses import dgi_loss, ggd_loss

Method = Literal["ggd", "dgi", "dgi-constant"]

_MASKED_SHARE = 0.2


@dataclass(frozen=True)
class Training:
    embedding: Array
    parameters: Parameters
    losses: tuple[float, ...]
    """The loss before each epoch's step."""


def initial_parameters(method: Method, features: int, width: int, *, seed: Seed = 0) -> Parameters:
    random = np.random.default_rng(seed)
    encoder = initial_encoder(features, width, seed=random)
    if method != "ggd":
        bound = math.sqrt(6 / (width * width + width))
        bilinear = random.uniform(-bound, bound, (width, width))
        return encoder | {"bilinear": bilinear, "offset": np.array(0.0)}
    # GGD sums the outputs of a linear projector, so only the sums of its rows matter.
    sums = random.uniform(-1, 1, (width + 1, width)).sum(axis=1) / math.sqrt(width)
    return encoder | {"direction": sums[:-1], "offset": np.array(sums[-1])}


def train(
    adjacency: Any,
    features: Any,
    *,
    method: Method = "ggd",
    width: int = 512,
    epochs: int = 300,
    rate: float = 1e-3,
    seed: Seed = 0,
) -> Training:
    """Full-batch training in float32. "dgi-constant" is DGI with its summary fixed at 1/2."""
    _check_options(method, width, epochs, rate)
    graph = normalize_adjacency(adjacency).astype(np.float32)
    inputs = normalize_features(features).astype(np.float32)
    nodes, columns = inputs.shape
    if nodes != graph.shape[0]:
        raise ValueError(f"features has {nodes} rows, but the graph has {graph.shape[0]} nodes")
    random = np.random.default_rng(seed)
    start = initial_parameters(method, columns, width, seed=random)
    parameters: Parameters = {name: value.astype(np.float32) for name, value in start.items()}
    rates = dict.fromkeys(parameters, rate)
    if method == "ggd":  # each of the projector's columns would take the same step
        rates |= {"direction": rate * width, "offset": rate * width}
    optimiser = Adam(parameters, rates)
    summary = np.full(width, 0.5, np.float32) if method == "dgi-constant" else None
    losses: list[float] = []
    for _ in range(epochs):
        order = random.permutation(nodes)
        if method == "ggd":
            masked = mask_columns(inputs, _MASKED_SHARE, seed=random)
            loss, gradients = ggd_loss(parameters, graph, masked, order)
        else:
            loss, gradients = dgi_loss(parameters, graph, inputs, order, summary)
        if not math.isfinite(loss):
            raise FloatingPointError(f"training diverged in epoch {len(losses)}: lower the rate")
        losses.append(loss)
        optimiser.step(gradients)
    local = encode(parameters, graph, inputs)
    embedding = global_embedding(graph, local) if method == "ggd" else local
    return Training(embedding, parameters, tuple(losses))


def embed(adjacency: Any, features: Any, **options: Any) -> Array:
    """Node embeddings, one row a node, learnt without labels. The options are those of `train`."""
    return train(adjacency, features, **options).embedding


def _check_options(method: str, width: int, epochs: int, rate: float) -> None:
    if method not in ("ggd", "dgi", "dgi-constant"):
        raise ValueError(f'method must be "ggd", "dgi" or "dgi-constant", not {method!r}')
    for name, value, least in (("width", width, 1), ("epochs", epochs, 0)):
        if not isinstance(value, numbers.Integral) or value < least:
            raise ValueError(f"{name} must be an integer of at least {least}, not {value!r}")
    if not 0 < rate < math.inf:
        raise ValueError(f"rate must be positive and finite, not {rate!r}")
