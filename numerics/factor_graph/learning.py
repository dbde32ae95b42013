"""The paper's Algorithm 1, and the variant that restores the null model of modularity."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .distances import resistances, vote
from .graphs import UNKNOWN, Floats, Integers, as_graph, as_labels, numbered
from .model import Model, build_model
from .potts import Beliefs, clamp, propagate
from .priors import Dropped, clean_priors

LARGEST_WEIGHT = 20.0
"""The likelihood need not have a finite maximiser."""
SWEEPS_A_ROUND = 30


@dataclass(frozen=True)
class Fit:
    labels: Integers
    beliefs: Floats
    """One column for each label that the clean-up kept, in increasing order."""
    theta: Floats
    dropped: tuple[Dropped, ...]


@dataclass(frozen=True)
class _Task:
    model: Model
    names: Integers
    known: Integers
    first_factor: Floats
    dropped: tuple[Dropped, ...]

    def clamped(self, theta: Floats, factor: Floats, **options: Any) -> Beliefs:
        field = clamp(theta[3] * factor, self.known)
        return propagate(self.model.pairs, self.model.coupling(theta), field, **options)

    def fit(self, theta: Floats, beliefs: Beliefs) -> Fit:
        return Fit(self.names[beliefs.labels], beliefs.nodes, theta, self.dropped)


def _prepare(adjacency: Any, labels: Any, must_link: Any, cannot_link: Any, voters: int) -> _Task:
    graph = as_graph(adjacency)
    labels, must_link, cannot_link = numbered(adjacency, labels, must_link, cannot_link)
    priors = clean_priors(as_labels(labels, graph.shape[0]), must_link, cannot_link)
    names = np.setdiff1d(priors.labels, UNKNOWN)
    if not names.size:
        raise ValueError("no label is given, or none is free of conflict: use detect")
    known = np.where(priors.labels == UNKNOWN, UNKNOWN, np.searchsorted(names, priors.labels))
    distances = resistances(graph)
    model = build_model(graph, priors.must_link, priors.cannot_link, distances=distances)
    factor = model.node_factor(vote(distances, known, voters), len(names))
    return _Task(model, names, known, factor, priors.dropped)


def gradient(
    model: Model,
    theta: Floats,
    node_factor: Floats,
    labels: Integers,
    messages: tuple[Floats | None, Floats | None] = (None, None),
    **options: Any,
) -> tuple[Floats, tuple[Floats, Floats]]:
    """(15), clamped minus free, and the messages of both runs for a warm start."""
    coupling, field = model.coupling(theta), theta[3] * node_factor
    clamped = propagate(
        model.pairs, coupling, clamp(field, labels), messages=messages[0], **options
    )
    free = propagate(model.pairs, coupling, field, messages=messages[1], **options)
    slope = model.statistics(clamped, node_factor) - model.statistics(free, node_factor)
    return slope, (clamped.messages, free.messages)


def learn(
    adjacency: Any,
    labels: Any,
    must_link: Any = (),
    cannot_link: Any = (),
    *,
    rounds: int = 30,
    rate: float = 0.05,
    voters: int = 1,
) -> Fit:
    """Algorithm 1: gradient ascent on the weights, with the node factor refreshed each round."""
    task = _prepare(adjacency, labels, must_link, cannot_link, voters)
    theta: Floats = np.ones(4)
    factor, best = task.first_factor, None
    warm: tuple[Floats | None, Floats | None] = (None, None)
    for _ in range(rounds):
        slope, warm = gradient(task.model, theta, factor, task.known, warm, sweeps=SWEEPS_A_ROUND)
        theta = np.clip(theta + rate * slope, 0, LARGEST_WEIGHT)
        mode = task.clamped(theta, factor, maximise=True, messages=best, sweeps=SWEEPS_A_ROUND)
        factor, best = task.model.node_factor(mode.labels, len(task.names)), mode.messages
    return task.fit(theta, task.clamped(theta, factor, messages=warm[0]))


def null_model_variant(
    adjacency: Any,
    labels: Any,
    must_link: Any = (),
    cannot_link: Any = (),
    *,
    theta: Any = (1.0, 1.0, 1.0, 1.0),
    refreshes: int = 3,
    voters: int = 1,
) -> Fit:
    """Fixed weights, with the non-edges of modularity as a mean field against collapse."""
    task = _prepare(adjacency, labels, must_link, cannot_link, voters)
    theta = np.asarray(theta, float)
    null = task.model.null_model(theta[0])
    beliefs = task.clamped(theta, task.first_factor, null=null)
    for _ in range(refreshes):
        factor = task.model.node_factor(beliefs.labels, len(task.names))
        beliefs = task.clamped(theta, factor, null=null, messages=beliefs.messages)
    return task.fit(theta, beliefs)
