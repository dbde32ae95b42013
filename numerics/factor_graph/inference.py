"""One run of the model on a graph of any size, at given weights."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from .distances import spread
from .graphs import UNKNOWN, Graph, Integers, graph_of
from .model import Model, build_model
from .potts import arc_gains, clamp, propagate
from .priors import Priors
from .scores import PlantedFit, planted_fit
from .top_k import propagate_sparse

CONSTRAINT = 6.0
"""The cost in nats of breaking a constraint, beyond that of breaking two edges."""
MOST_DENSE_ENTRIES = 2_000_000
"""Arcs times labels. Beyond it, each node keeps only its best labels."""
MANY_ARCS = 500_000
"""Beyond it, a node keeps two labels instead of four."""
WORK_A_RUN = 60_000_000
"""Message entries. A large graph gets fewer sweeps, within the range below."""
SWEEPS = 8, 40


class Weights(NamedTuple):
    alpha: float
    resolution: float
    """The weight of the null model. At 0, only edges couple nodes."""


@dataclass(frozen=True)
class Problem:
    model: Model
    priors: Priors

    @classmethod
    def of(cls, graph: Graph, priors: Priors) -> "Problem":
        """Weights are compressed, so that neither their unit nor a few huge ones matter."""
        scaled = graph.copy()
        if graph.nnz:
            scaled.data = np.log2(1 + graph.data / np.median(graph.data))
        return cls(build_model(scaled, priors.must_link, priors.cannot_link), priors)

    @cached_property
    def ties(self) -> Graph:
        """Edges and must-links: the ways by which a label reaches a node."""
        return self.model.graph + graph_of(self.priors.must_link, self.model.pairs.nodes)

    def critical_alpha(self, communities: int) -> float:
        """Where messages start to order on a random graph with these degrees."""
        degrees = np.diff(self.model.graph.indptr).astype(float)
        branching = degrees @ degrees / max(degrees.sum(), 1) - 1
        return float(np.log1p(communities / (np.sqrt(max(branching, 2)) - 1)))

    @property
    def keep(self) -> int:
        return 2 if self.model.pairs.ends.size > MANY_ARCS else 4

    def is_dense(self, communities: int) -> bool:
        rows = max(self.model.pairs.ends.size, self.model.pairs.nodes)
        return communities <= 2 * self.keep or rows * communities <= MOST_DENSE_ENTRIES

    def sweep_work(self, communities: int) -> int:
        width = communities if self.is_dense(communities) else 2 * self.keep
        return (self.model.pairs.ends.size + self.model.pairs.nodes) * width

    def sweeps(self, communities: int) -> int:
        return int(np.clip(WORK_A_RUN // self.sweep_work(communities), *SWEEPS))

    def infer(
        self, known: Integers, communities: int, weights: Weights, start: Integers | None = None
    ) -> Integers:
        """Each node's likeliest label. Messages begin at `start`, or at the nearest labels."""
        model, (alpha, resolution) = self.model, weights
        start = spread(self.ties, known)[0] if start is None else start
        firmness = CONSTRAINT + 2 * alpha
        coupling = model.coupling((alpha, firmness, firmness), resolution)
        null, sweeps = model.null_model(alpha * resolution), self.sweeps(communities)
        if self.is_dense(communities):
            leaning = 1 + communities * (start[:, None] == np.arange(communities))
            leaning = leaning / leaning.sum(axis=1, keepdims=True)
            messages = 1 + arc_gains(coupling) * leaning[model.pairs.senders]
            field = clamp(np.zeros(leaning.shape), known)
            beliefs = propagate(
                model.pairs, coupling, field, null=null, messages=messages, sweeps=sweeps,
                tolerance=0.02,
            )  # fmt: skip
            found = np.where(np.ptp(beliefs.nodes, axis=1) > 1e-12, beliefs.labels, UNKNOWN)
        else:
            coupling = model.coupling((alpha, firmness, firmness), 0)
            found = propagate_sparse(
                model.pairs, coupling, known, communities, keep=self.keep, null=null,
                start=start, sweeps=sweeps,
            ).labels  # fmt: skip
        found = np.where(found == UNKNOWN, start, found)
        commonest = np.bincount(found[found != UNKNOWN], minlength=1).argmax()
        return np.where(found == UNKNOWN, commonest, found)

    def fit(self, labels: Integers) -> PlantedFit:
        """The planted model of a partition, with its broken constraints charged."""
        broken = np.not_equal(*labels[self.priors.must_link.T]).sum()
        broken += np.equal(*labels[self.priors.cannot_link.T]).sum()
        resolution, evidence = planted_fit(self.model.graph, labels)
        return PlantedFit(resolution, evidence - CONSTRAINT * broken)
