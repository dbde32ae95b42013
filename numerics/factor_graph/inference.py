"""One run of the model on a graph of any size, at given weights."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from .chains import mend
from .distances import spread
from .graphs import UNKNOWN, Graph, Integers, graph_of
from .model import Model, build_model
from .potts import arc_gains, clamp, propagate
from .priors import Priors
from .scores import PlantedFit, planted_fit
from .top_k import propagate_sparse
from .walks import walk_factor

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
    walks: float = 0.0
    """The weight lambda of the node factor that random walks from the labelled nodes give."""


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
        model, (alpha, resolution, walks) = self.model, weights
        start = spread(self.ties, known)[0] if start is None else start
        firmness = CONSTRAINT + 2 * alpha
        theta = alpha, firmness, firmness
        coupling, bare = model.coupling(theta, resolution), model.coupling(theta, 0)
        null, sweeps = model.null_model(alpha * resolution), self.sweeps(communities)
        dense, factor = self.is_dense(communities), sparse.csr_array((len(known), communities))
        if walks:
            keep = None if dense else 2 * self.keep
            factor = walks * walk_factor(self.ties, known, communities, sweeps, keep)
        if dense:
            leaning = 1 + communities * (start[:, None] == np.arange(communities))
            leaning = leaning / leaning.sum(axis=1, keepdims=True)
            messages = 1 + arc_gains(coupling) * leaning[model.pairs.senders]
            field = clamp(factor.toarray(), known)
            beliefs = propagate(
                model.pairs, coupling, field, null=null, messages=messages, sweeps=sweeps,
                tolerance=0.02,
            )  # fmt: skip
            found = np.where(np.ptp(beliefs.nodes, axis=1) > 1e-12, beliefs.labels, UNKNOWN)
        else:
            found = propagate_sparse(
                model.pairs, bare, known, communities, keep=self.keep, field=factor, null=null,
                start=start, sweeps=sweeps, tolerance=1e-3,
            ).labels  # fmt: skip
        found = np.where(found == UNKNOWN, start, found)
        commonest = np.bincount(found[found != UNKNOWN], minlength=1).argmax()
        found = np.where(found == UNKNOWN, commonest, found)
        return mend(found, replace(self.priors, labels=known), model.pairs, bare, factor, null)

    def fit(self, labels: Integers) -> PlantedFit:
        """The planted model of a partition, with its broken constraints charged."""
        resolution, evidence = planted_fit(self.model.graph, labels)
        return PlantedFit(resolution, evidence - CONSTRAINT * len(self.priors.broken(labels)))
