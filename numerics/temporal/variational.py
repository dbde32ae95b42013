"""Variational EM for the dynamic block model of Matias and Miele, in which labels change."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.special import softmax, xlogy

from .arrays import Floats, Integers, Seed, check_choice, check_count, check_labels, check_laws
from .general import cluster
from .sampling import sample_independent, sample_labels
from .snapshots import Network, Snapshots, as_snapshots

EStep = Literal["exact", "published"]

# Estimates stay this far from 0 and 1, so that no label is ruled out for good.
FLOOR = 1e-12
# The share of each starting label, and of each starting move, that is spread over all blocks.
STARTING_DOUBT = 0.1


class DynamicSBM:
    """Each node's label is a Markov chain; given the labels, all edges are independent."""

    def __init__(self, initial: ArrayLike, transitions: ArrayLike, connectivity: ArrayLike) -> None:
        k = np.size(initial)
        self.initial = check_laws("initial", initial, (k,))
        self.transitions = check_laws("transitions", transitions, (k, k))
        self.connectivity = p = np.asarray(connectivity, dtype=float)
        if p.shape != (k, k) or not (np.allclose(p, p.T) and ((p > 0) & (p < 1)).all()):
            raise ValueError(f"connectivity must be symmetric, {k} by {k}, and inside (0, 1)")

    def sample(self, n: int, length: int, *, seed: Seed = 0) -> tuple[Snapshots, Integers]:
        """The snapshots, and one row of labels for each."""
        rng = np.random.default_rng(seed)
        history = sample_labels(self.initial, self.transitions, n, length, seed=rng)
        return sample_independent(self.connectivity, history, seed=rng), history


@dataclass(frozen=True, eq=False)
class Beliefs:
    """The variational law: one Markov chain of labels for each node."""

    start: Floats
    """Indexed by node and block."""
    moves: Floats
    """Indexed by step, node, old block and new block."""

    @cached_property
    def marginals(self) -> Floats:
        """Indexed by time, node and block."""
        laws = [self.start]
        for move in self.moves:
            laws.append(np.einsum("ik,ikl->il", laws[-1], move))
        return np.array(laws)

    @property
    def flows(self) -> Floats:
        """The joint law of the labels before and after each step."""
        return self.marginals[:-1, :, :, None] * self.moves


@dataclass(frozen=True, eq=False)
class VariationalFit:
    model: DynamicSBM
    beliefs: Beliefs
    bounds: tuple[float, ...]
    """The lower bound on the log-likelihood, at the start and after each round."""
    converged: bool

    @property
    def labels(self) -> Integers:
        """One row for each snapshot."""
        return np.asarray(self.beliefs.marginals.argmax(axis=2))


class VariationalProblem:
    """The bound, the E-steps and the M-step on one temporal network."""

    def __init__(self, snapshots: Network) -> None:
        network = as_snapshots(snapshots)
        self.n, self.length = network.n, len(network)
        pairs, offset = network.pairs, network.time * network.n
        ends = (offset + pairs.i[network.pair], offset + pairs.j[network.pair])
        size = self.n * self.length
        upper = sparse.csr_array((np.ones(len(offset)), ends), shape=(size, size))
        self._graph = upper + upper.T  # all the snapshots, along the diagonal

    def bound(self, model: DynamicSBM, beliefs: Beliefs) -> float:
        start, flows = beliefs.start, beliefs.flows
        labels = (xlogy(start, model.initial) - xlogy(start, start)).sum()
        moves = xlogy(flows.sum(axis=(0, 1)), model.transitions).sum()
        edges = (beliefs.marginals * self._evidence(model, beliefs)).sum() / 2
        return float(labels + moves - xlogy(flows, beliefs.moves).sum() + edges)

    def e_step(
        self,
        model: DynamicSBM,
        beliefs: Beliefs,
        rule: EStep = "exact",
        nodes: ArrayLike | None = None,
    ) -> Beliefs:
        """Update `nodes`, by default all, at once.

        For a single node, `exact` maximises the bound. `published` ignores later snapshots, and
        can lower it.
        """
        check_choice("the E-step", rule, "exact", "published")
        chosen = slice(None) if nodes is None else np.atleast_1d(nodes)
        evidence = self._evidence(model, beliefs)[:, chosen]
        start, moves = beliefs.start.copy(), beliefs.moves.copy()
        with np.errstate(divide="ignore"):
            log_initial, log_transitions = np.log(model.initial), np.log(model.transitions)
        future = np.zeros_like(evidence[0])
        for t in range(self.length - 1, 0, -1):
            weights = log_transitions + (evidence[t] + future)[:, None, :]
            total = np.logaddexp.reduce(weights, axis=2)
            moves[t - 1, chosen] = np.exp(weights - total[:, :, None])
            if rule == "exact":
                future = total
        start[chosen] = softmax(log_initial + evidence[0] + future, axis=1)
        return Beliefs(start, moves)

    def m_step(self, beliefs: Beliefs) -> DynamicSBM:
        neighbours, others = self._neighbours(beliefs)
        edges, pairs = (
            np.einsum("tik,til->kl", beliefs.marginals, partners, optimize=True)
            for partners in (neighbours, others)
        )
        connectivity = (edges + edges.T) / np.maximum(pairs + pairs.T, FLOOR)
        initial = beliefs.start.sum(axis=0) + FLOOR
        flows = beliefs.flows.sum(axis=(0, 1)) + FLOOR
        return DynamicSBM(
            initial / initial.sum(),
            flows / flows.sum(axis=1, keepdims=True),
            np.clip(connectivity, FLOOR, 1 - FLOOR),
        )

    def _neighbours(self, beliefs: Beliefs) -> tuple[Floats, Floats]:
        """For each time, node and block: the expected numbers of neighbours and of other nodes."""
        laws = beliefs.marginals
        if laws.shape[:2] != (self.length, self.n):
            raise ValueError(f"the beliefs must cover {self.length} snapshots of {self.n} nodes")
        neighbours = (self._graph @ laws.reshape(-1, laws.shape[2])).reshape(laws.shape)
        return neighbours, laws.sum(axis=1, keepdims=True) - laws

    def _evidence(self, model: DynamicSBM, beliefs: Beliefs) -> Floats:
        neighbours, others = self._neighbours(beliefs)
        p = model.connectivity
        return np.asarray(neighbours @ np.log(p) + (others - neighbours) @ np.log1p(-p))


def variational_em(
    snapshots: Network,
    k: int,
    *,
    e_step: EStep = "exact",
    start: ArrayLike | None = None,
    rounds: int = 200,
    tolerance: float = 1e-8,
    seed: Seed = 0,
) -> VariationalFit:
    """Fit the model and each node's path of labels, from `start` or from `cluster`'s labels.

    Under the exact E-step the bound never falls: when updating all nodes at once would lower it,
    they are updated in ever smaller groups, down to one at a time.
    """
    network = as_snapshots(snapshots)
    n, problem = network.n, VariationalProblem(network)
    check_count("k", k, 1, n)
    labels = cluster(network, k, seed=seed) if start is None else check_labels(start, n, k)
    blurred = (1 - STARTING_DOUBT) * np.eye(k) + STARTING_DOUBT / k
    moves = (1 - STARTING_DOUBT) * np.eye(k) + STARTING_DOUBT * blurred[labels][:, None, :]
    beliefs = Beliefs(blurred[labels], np.tile(moves, (len(network) - 1, 1, 1, 1)))
    model = problem.m_step(beliefs)
    bounds = [problem.bound(model, beliefs)]
    groups = 1
    for _ in range(check_count("rounds", rounds)):
        slack = tolerance * abs(bounds[-1])
        while True:
            trial = beliefs
            for group in range(groups):
                trial = problem.e_step(model, trial, e_step, np.arange(group, n, groups))
            if e_step != "exact" or groups == n or problem.bound(model, trial) >= bounds[-1]:
                break
            if problem.bound(model, trial) >= bounds[-1] - slack:  # at the top, but for rounding
                return VariationalFit(model, beliefs, tuple(bounds), converged=True)
            groups = min(2 * groups, n)
        beliefs, model = trial, problem.m_step(trial)
        bounds.append(problem.bound(model, beliefs))
        if abs(bounds[-1] - bounds[-2]) <= slack:
            return VariationalFit(model, beliefs, tuple(bounds), converged=True)
    return VariationalFit(model, beliefs, tuple(bounds), converged=False)
