"""A first partition, when some communities have no labelled node: split finely, then merge."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from .distances import spread
from .graphs import UNKNOWN, Graph, Integers, graph_of
from .inference import CONSTRAINT, Problem, Weights

MOST_PARTS = 200
MOST_COMMUNITIES = 500
"""Mergers take time cubic in the number of parts."""
SEEDING_ROUNDS = 20
SMOOTHING_ROUNDS = 100


def _seeded(problem: Problem, known: Integers, parts: int, rng: np.random.Generator) -> Integers:
    """Give each further label a random seed node, preferably far from the others, and spread."""
    seeds, degrees = known.copy(), np.diff(problem.ties.indptr) + 0.01
    fresh = np.arange(known.max() + 1, parts)
    for batch in np.array_split(fresh, min(len(fresh), SEEDING_ROUNDS)):
        odds = degrees * spread(problem.ties, seeds)[1].clip(max=10) ** 3
        seeds[rng.choice(len(seeds), len(batch), replace=False, p=odds / odds.sum())] = batch
    return spread(problem.ties, seeds)[0]


def _mergers(problem: Problem, labels: Integers, named: int, fewest: int) -> Iterator[Integers]:
    """Ever coarser partitions. The first `named` labels never merge with each other."""
    nodes, priors = len(labels), problem.priors
    advice = graph_of(priors.must_link, nodes) - graph_of(priors.cannot_link, nodes)
    members = sparse.csr_array((np.ones(nodes), (np.arange(nodes), labels)))
    between = (members.T @ (problem.model.graph + CONSTRAINT * advice) @ members).toarray()
    volumes = members.T @ (problem.model.degrees + 1)
    yield labels
    while len(volumes) > fewest:
        # The small constant lets the smallest of unconnected parts merge first.
        density = (between + 1e-6) / np.outer(volumes, volumes)
        density[np.tril_indices_from(density)] = density[:named, :named] = -np.inf
        stays, goes = np.unravel_index(density.argmax(), density.shape)
        between[stays] += between[goes]
        between[:, stays] += between[:, goes]
        volumes[stays] += volumes[goes]
        left = np.arange(len(volumes)) != goes
        between, volumes = between[np.ix_(left, left)], volumes[left]
        labels = np.where(labels == goes, stays, labels - (labels > goes))
        yield labels


def discover(problem: Problem, known: Integers, communities: int | None, seed: int) -> Integers:
    """A partition into at most `communities`, or else the one of most evidence among the splits."""
    if communities and communities > MOST_COMMUNITIES:
        raise ValueError(f"with more than {MOST_COMMUNITIES} communities, label a node of each")
    named = int(known.max()) + 1
    parts = max(2 * (communities or 0), min(round(2 * np.sqrt(len(known))), MOST_PARTS))
    parts = min(parts, named + int((known == UNKNOWN).sum()))
    start = _seeded(problem, known, parts, np.random.default_rng(seed))
    fine = problem.infer(known, parts, Weights(problem.critical_alpha(parts), 2.0), start)
    fine = np.unique(fine, return_inverse=True)[1]
    levels = _mergers(problem, fine, named, communities or 2)
    if communities:
        return min(levels, key=np.max)
    return max(levels, key=lambda labels: problem.fit(labels).evidence)


def split_into(
    communities: int, graph: Graph, labels: Integers, is_free: NDArray[np.bool_]
) -> Integers:
    """At least this many communities: inference may empty some, so the largest are halved."""
    labels = labels.copy()
    for fresh in range(labels.max() + 1, communities):
        # A community must keep a node, and its labelled nodes cannot leave.
        spare = np.minimum(np.bincount(labels, is_free), np.bincount(labels) - 1)
        members = np.flatnonzero(labels == spare.argmax())
        position, free = _slowest_mode(graph[members][:, members]), is_free[members]
        position *= -1 if position[~free].sum() > 0 else 1
        ranked = members[free][np.argsort(-position[free], kind="stable")]
        labels[ranked[: int(np.clip(np.sum(position[free] > 0), 1, spare.max()))]] = fresh
    return labels


def _slowest_mode(graph: Graph) -> NDArray[np.float64]:
    """What a lazy random walk forgets last. Its sign follows the weakest cut."""
    degrees = graph.sum(axis=1)
    degrees = degrees + (degrees == 0)
    position = np.linspace(-1, 1, len(degrees))
    for _ in range(SMOOTHING_ROUNDS):
        position = 2 * position + graph @ position / degrees
        position -= np.average(position, weights=degrees)
        position /= np.abs(position).max()
    return position
