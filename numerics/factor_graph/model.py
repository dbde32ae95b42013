"""The four factors of FG-SSCD as one Potts model. The forms (8) to (11) are reconstructed."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from .graphs import Floats, Graph, Integers, edges_of
from .potts import Beliefs, NullModel, Pairs


@dataclass(frozen=True)
class Model:
    """The weights theta = (alpha, beta, gamma, lambda) multiply the statistics of a labelling."""

    graph: Graph
    pairs: Pairs
    factors: Floats
    """For each pair, what agreeing adds to: the edge weight, k_i k_j / 2m on an edge, S_M, S_C."""

    @cached_property
    def degrees(self) -> Floats:
        return np.asarray(self.graph.sum(axis=1))

    @cached_property
    def _near(self) -> Graph:
        closed = self.graph.sign() + sparse.eye_array(self.pairs.nodes)
        return sparse.csr_array(closed.multiply(self.degrees))

    def coupling(self, theta: Any, resolution: float = 1.0) -> Floats:
        alpha, beta, gamma = theta[:3]
        return np.asarray(self.factors @ [alpha, -alpha * resolution, beta, gamma])

    def null_model(self, weight: float) -> NullModel | None:
        """The part of modularity that the edge factors leave out, times `weight`."""
        if not weight or not self.graph.nnz:
            return None
        return NullModel(self.degrees, weight / self.degrees.sum(), self._near)

    def node_factor(self, guess: Integers, communities: int) -> Floats:
        """(11): the weight of each node's ties into each guessed community, for each member."""
        members = (guess[:, None] == np.arange(communities)).astype(float)
        return np.asarray(self.graph @ members / members.sum(axis=0).clip(1))

    def statistics(self, beliefs: Beliefs, node_factor: Floats) -> Floats:
        """The expectations of S_R, S_M, S_C and S_f."""
        weight, chance, must, cannot = beliefs.agreement @ self.factors
        broken = must - self.factors[:, 2].sum()
        return np.array([weight - chance, broken, cannot, (beliefs.nodes * node_factor).sum()])


def build_model(
    graph: Graph,
    must_link: Integers,
    cannot_link: Integers,
    *,
    distances: Floats | None = None,
    must_costs: Any = 1.0,
    cannot_costs: Any = 1.0,
) -> Model:
    """Merge all factors on each pair of nodes. With `distances`, (9) and (10) scale the costs.

    Nodes in different components count as the farthest apart.
    """
    nodes = graph.shape[0]
    edges, weights = edges_of(graph)
    degrees = graph.sum(axis=1)
    if distances is not None:
        farthest = distances[np.isfinite(distances)].max() or 1.0
        must_costs = must_costs * (1 - (distances[*must_link.T] / farthest).clip(max=1))
        cannot_costs = cannot_costs * (distances[*cannot_link.T] / farthest).clip(max=1)
    listed = np.sort(np.vstack([edges, must_link, cannot_link]), axis=1)
    codes, pair = np.unique(listed @ np.array([nodes, 1]), return_inverse=True)
    on_edges, on_must, on_cannot = np.split(pair, np.cumsum([len(edges), len(must_link)]))
    factors = np.zeros((len(codes), 4))
    factors[on_edges, 0] = weights
    factors[on_edges, 1] = degrees[edges].prod(axis=1) / degrees.sum()
    np.add.at(factors[:, 2], on_must, must_costs)
    np.subtract.at(factors[:, 3], on_cannot, cannot_costs)
    return Model(graph, Pairs(np.column_stack(np.divmod(codes, nodes)), nodes), factors)
