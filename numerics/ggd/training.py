"""Training GGD and DGI, and the embeddings that they give."""

from __future__ import annotations

import copy
import math
import numbers
from dataclasses import astuple, dataclass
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
class Rates:
    """Adam's rates. These defaults are the authors'."""

    weight: float = 1e-3
    head: float = 1e-3
    """Of GGD's projector or DGI's bilinear layer."""
    activation: float = 1e-3
    """Of the encoder's bias and slope."""

    def __post_init__(self) -> None:
        if not all(0 <= rate < math.inf for rate in astuple(self)):
            raise ValueError(f"rates must be finite and not negative: {self}")

    def by_name(self, method: Method, width: int) -> dict[str, float]:
        # Each of the projector's columns would take the same step, and GGD keeps only their sum.
        head = self.head * width if method == "ggd" else self.head
        encoder = {"weight": self.weight, "bias": self.activation, "slope": self.activation}
        return encoder | dict.fromkeys(("direction", "bilinear", "offset"), head)


# GGD's rates were chosen on Cora's validation nodes, to need a third of the authors' 500 epochs.
_SCHEDULES: dict[Method, tuple[int, Rates]] = {
    "ggd": (160, Rates(weight=4e-3, head=3e-4)),
    "dgi": (300, Rates()),
    "dgi-constant": (300, Rates()),
}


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
    epochs: int | None = None,
    rates: Rates | None = None,
    patience: int | None = None,
    seed: Seed = 0,
) -> Training:
    """Full-batch training in float32. "dgi-constant" is DGI with its summary fixed at 1/2.

    With `patience`, it ends after so many epochs without a lower loss and keeps the best weights.
    """
    _check_options(method, width, epochs, patience)
    usual_epochs, usual_rates = _SCHEDULES[method]
    graph = normalize_adjacency(adjacency).astype(np.float32)
    inputs = normalize_features(features).astype(np.float32)
    nodes, columns = inputs.shape
    if nodes != graph.shape[0]:
        raise ValueError(f"features has {nodes} rows, but the graph has {graph.shape[0]} nodes")
    random = np.random.default_rng(seed)
    start = initial_parameters(method, columns, width, seed=random)
    parameters: Parameters = {name: value.astype(np.float32) for name, value in start.items()}
    optimiser = Adam(parameters, (rates or usual_rates).by_name(method, width))
    summary = np.full(width, 0.5, np.float32) if method == "dgi-constant" else None
    kept = parameters
    losses: list[float] = []
    for epoch in range(usual_epochs if epochs is None else epochs):
        order = random.permutation(nodes)
        if method == "ggd":
            masked = mask_columns(inputs, _MASKED_SHARE, seed=random)
            loss, gradients = ggd_loss(parameters, graph, masked, order)
        else:
            loss, gradients = dgi_loss(parameters, graph, inputs, order, summary)
        if not math.isfinite(loss):
            raise FloatingPointError(f"training diverged in epoch {epoch}: lower the rates")
        losses.append(loss)
        if patience is not None:
            stale = epoch - int(np.argmin(losses))
            if stale == 0:
                kept = copy.deepcopy(parameters)
            elif stale >= patience:
                break
        optimiser.step(gradients)
    local = encode(kept, graph, inputs)
    embedding = global_embedding(graph, local) if method == "ggd" else local
    return Training(embedding, kept, tuple(losses))


def embed(adjacency: Any, features: Any, **options: Any) -> Array:
    """Node embeddings, one row a node, learnt without labels. The options are those of `train`."""
    return train(adjacency, features, **options).embedding


def _check_options(method: Method, width: int, epochs: int | None, patience: int | None) -> None:
    if method not in _SCHEDULES:
        raise ValueError(f"method must be one of {', '.join(_SCHEDULES)}, not {method!r}")
    for name, value, least in ("width", width, 1), ("epochs", epochs, 0), ("patience", patience, 1):
        optional = value is None and name != "width"
        if not (optional or (isinstance(value, numbers.Integral) and value >= least)):
            raise ValueError(f"{name} must be an integer of at least {least}, not {value!r}")
