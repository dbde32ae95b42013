"""The default method: the weights of the model are chosen from the graph and held-out labels."""

from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any

import numpy as np
from scipy.sparse.csgraph import connected_components

from .discovery import discover, split_into
from .distances import spread
from .graphs import UNKNOWN, Floats, Integers, as_graph, as_labels, graph_of, numbered
from .inference import Problem, Weights
from .priors import Dropped, clean_priors

CANDIDATES = (0.6, 1.0), (1.0, 0.5), (1.0, 1.0), (0.6, 0.5), (0.35, 0.5)
"""Multiples of the critical alpha and of the fitted resolution."""
WALKS_ALONE = Weights(0.0, 0.0, 1.0)
"""For graphs whose groups are not blocks of equal density, such as overlapping ones."""
HANDICAP = 2
"""Held-out hits. Walks that lead by less are mostly lucky, and tend to merge communities."""
FOLDS = 3
WORK = 400_000_000
"""Message entries. A large graph gets fewer pilot runs, folds and candidates."""
COLLAPSED = 0.9


@dataclass(frozen=True)
class Detection:
    labels: Integers
    votes: dict[Weights, float]
    """The weights whose partitions voted, and the share of each."""
    dropped: tuple[Dropped, ...]


def detect(
    adjacency: Any,
    labels: Any,
    must_link: Any = (),
    cannot_link: Any = (),
    *,
    communities: int | None = None,
    seed: int = 0,
) -> Integers:
    """A label for every node. In `labels`, -1 means unknown, and the others are kept.

    There are as many `communities` as different labels. With fewer than two, the number is
    estimated. Communities without a labelled node get the smallest numbers that are free.
    """
    options: dict[str, Any] = {"communities": communities, "seed": seed}
    return detect_in_detail(adjacency, labels, must_link, cannot_link, **options).labels


def detect_in_detail(
    adjacency: Any,
    labels: Any,
    must_link: Any = (),
    cannot_link: Any = (),
    *,
    communities: int | None = None,
    seed: int = 0,
) -> Detection:
    """`detect`, with the weights that it chose and the constraints that it dropped."""
    graph = as_graph(adjacency)
    labels, must_link, cannot_link = numbered(adjacency, labels, must_link, cannot_link)
    given = as_labels(labels, graph.shape[0])
    priors = clean_priors(given, must_link, cannot_link, trust_labels=True)
    names, unknown = np.setdiff1d(given, UNKNOWN), given == UNKNOWN
    fewest, most = max(len(names), 1), len(names) + int(unknown.sum())
    if communities is not None and not (
        isinstance(communities, Integral) and fewest <= communities <= most
    ):
        raise ValueError(f"communities must be an integer from {fewest} to {most} for these labels")
    if not unknown.any():
        return Detection(given, {}, priors.dropped)
    known = np.where(unknown, UNKNOWN, np.searchsorted(names, given))
    problem = Problem.of(graph, replace(priors, labels=known))
    all_named = len(names) == (communities or max(len(names), 2))
    start = None if all_named else discover(problem, known, communities, seed)
    found, votes = _select(problem, start, np.random.default_rng(seed))
    if all_named:
        found = _within_components(problem, found)
    found = np.unique(found, return_inverse=True)[1]
    found = split_into(communities or 0, graph, found, unknown)
    names = np.concatenate([names, np.setdiff1d(np.arange(found.max() + 1), names)])
    return Detection(names[found], votes, priors.dropped)


def _select(
    problem: Problem, start: Integers | None, rng: np.random.Generator
) -> tuple[Integers, dict[Weights, float]]:
    """Let the candidates vote, each e times as much for each held-out label that it gets right."""
    known = problem.priors.labels
    count = int((known if start is None else start).max()) + 1
    runs = WORK // (problem.sweep_work(count) * problem.sweeps(count))
    alpha = problem.critical_alpha(count)
    pilot, resolution = _pilot(problem, count, start, steps=int(np.clip(runs // 4, 1, 4)))
    candidates = [Weights(a * alpha, r * resolution) for a, r in CANDIDATES[: max(runs // 2, 1)]]
    if start is None:  # walks cannot find a community that has no labelled node
        candidates.append(WALKS_ALONE)

    hits = np.array([-HANDICAP if weights.walks else 0 for weights in candidates])
    folds = _folds(known, rng) if start is None else []
    for held in folds[: max(runs // len(candidates) - 1, 1)]:
        rest = known.copy()
        rest[held] = UNKNOWN
        hits += [(problem.infer(rest, count, w)[held] == known[held]).sum() for w in candidates]

    def collapsed(labels: Integers) -> bool:
        free = labels[known == UNKNOWN]
        return bool(np.bincount(free).max() >= COLLAPSED * len(free))

    voters: dict[Weights, Integers] = {}
    shares: list[float] = []
    for at in np.argsort(-hits, kind="stable"):
        if shares and hits[at] < shares[0] - 4:
            break
        found = problem.infer(known, count, candidates[at], start)
        if collapsed(pilot) or not collapsed(found):
            voters[candidates[at]] = found
            shares.append(hits[at])
    if not voters:
        return pilot, {}
    odds = np.exp(np.array(shares) - shares[0])
    votes = dict(zip(voters, (odds / odds.sum()).tolist(), strict=True))
    return _majority(np.array(list(voters.values())), odds), votes


def _pilot(
    problem: Problem, communities: int, start: Integers | None, steps: int
) -> tuple[Integers, float]:
    """Alternate between a partition and its planted model; keep the one of most evidence."""
    alpha, resolution = problem.critical_alpha(communities), 1.0
    tried, fits = [], []
    for _ in range(steps):
        tried.append(resolution)
        found = problem.infer(problem.priors.labels, communities, Weights(alpha, resolution), start)
        fits.append((found, problem.fit(found)))
        resolution = fits[-1][1].resolution
        if np.isclose(resolution, tried, rtol=0.2).any():
            # A resolution that splits a large community confirms itself, so try a lower one.
            resolution = 0.4
            if resolution in tried:
                break
    found, fit = max(fits, key=lambda entry: entry[1].evidence)
    return found, fit.resolution


def _folds(known: Integers, rng: np.random.Generator) -> list[Integers]:
    """Labelled nodes to hold out, so that every label keeps a node in every fold."""
    shared = np.flatnonzero(np.bincount(known[known != UNKNOWN]) > 1)
    nodes = rng.permutation(np.flatnonzero(np.isin(known, shared)))
    nodes = nodes[np.argsort(known[nodes], kind="stable")]
    return [nodes[fold::FOLDS] for fold in range(min(FOLDS, len(nodes)))]


def _majority(partitions: Integers, odds: Floats) -> Integers:
    """Each node's label of most votes. A tie goes to the earlier partition."""
    support = np.array([odds @ (partitions == partition) for partition in partitions])
    return np.asarray(partitions[support.argmax(axis=0), np.arange(partitions.shape[1])])


def _within_components(problem: Problem, found: Integers) -> Integers:
    """Take back a label from a component that has other labels and nothing to say for this one.

    Only the null model can have put it there, to even out the sizes.
    """
    known, cannot = problem.priors.labels, problem.priors.cannot_link
    component = connected_components(problem.ties + graph_of(cannot, len(known)))[1]
    places = component.astype(np.int64) * (known.max() + 1) + found
    stray = ~np.isin(places, places[known != UNKNOWN]) & ~np.isin(component, component[cannot])
    nearest = spread(problem.ties, known)[0]
    return np.where(stray & (nearest != UNKNOWN), nearest, found)
