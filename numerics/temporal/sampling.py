"""Exact samplers whose work follows the number of edges, not the number of pairs."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from itertools import groupby, product

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Floats, Integers, Seed, check_count, check_labels, check_laws
from .model import Chain, MarkovSBM
from .snapshots import Snapshots

Probability = Callable[[Chain, Floats], Floats]
"""The chance of an edge under a chain, increasing in the product of the two weights."""


def sample(model: MarkovSBM, labels: ArrayLike, length: int, *, seed: Seed = 0) -> Snapshots:
    """Draw `length` snapshots. `labels` is one labelling, or one row for each snapshot."""
    rng = np.random.default_rng(seed)
    history = _label_history(labels, check_count("length", length))
    n = history.shape[1]
    theta = model.weights(n)
    edges = _proposals(model, history[0], theta, model.first_density, 1, rng)
    for _, run in groupby(history[1:], key=np.ndarray.tobytes):
        blocks, *same = run
        for born in _proposals(model, blocks, theta, _birth, len(same) + 1, rng):
            present = edges[-1]
            inside = blocks[present // n] == blocks[present % n]
            persistence = np.where(inside, model.inside.persistence, model.across.persistence)
            kept = present[rng.random(len(present)) < persistence]
            edges.append(np.concatenate([kept, np.setdiff1d(born, present, assume_unique=True)]))
    time = np.repeat(np.arange(length), [len(keys) for keys in edges])
    return Snapshots(n, length, time, *np.divmod(np.concatenate(edges), n))


def sample_labels(
    initial: ArrayLike, transitions: ArrayLike, n: int, length: int, *, seed: Seed = 0
) -> Integers:
    """Independent Markov chains of labels: one row for each time, one column for each node."""
    rng = np.random.default_rng(seed)
    k = np.size(initial)
    moves = check_laws("transitions", transitions, (k, k))
    laws = np.tile(check_laws("initial", initial, (k,)), (check_count("n", n), 1))
    history = np.empty((check_count("length", length), n), dtype=np.int64)
    for row in history:
        row[:] = (rng.random((n, 1)) >= laws.cumsum(axis=1)[:, :-1]).sum(axis=1)
        laws = moves[row]
    return history


def sample_independent(connectivity: Floats, history: Integers, *, seed: Seed = 0) -> Snapshots:
    """Snapshots that are independent given each one's labels."""
    rng = np.random.default_rng(seed)
    records = []
    for t, labels in enumerate(history):
        for a, b in product(range(len(connectivity)), repeat=2):
            rows, columns = np.flatnonzero(labels == a), np.flatnonzero(labels == b)
            time, i, j = _bernoulli(rows, columns, 1, connectivity[a, b], rng)
            records.append(np.stack([time + t, i, j]))
    return Snapshots(history.shape[1], len(history), *np.hstack(records))


def _birth(chain: Chain, weight: Floats) -> Floats:
    return weight * chain.birth


def _label_history(labels: ArrayLike, length: int) -> Integers:
    array = np.asarray(labels)
    if array.shape[:-1] not in ((), (length,)) or array.ndim == 0 or not array.size:
        raise ValueError(f"labels must have shape (n,) or ({length}, n); got {array.shape}")
    checked = check_labels(array.ravel(), array.size).reshape(array.shape)
    return np.broadcast_to(checked, (length, array.shape[-1]))


def _proposals(
    model: MarkovSBM,
    labels: Integers,
    theta: Floats,
    probability: Probability,
    steps: int,
    rng: np.random.Generator,
) -> list[Integers]:
    """For each step, the pairs `i * n + j` whose independent coin came up."""
    draw = partial(_weighted_bernoulli, theta=theta, steps=steps, rng=rng)
    found = [
        records[:, labels[records[1]] != labels[records[2]]]
        for records in draw(np.arange(len(labels)), partial(probability, model.across))
    ]
    for block in np.unique(labels):
        found += draw(np.flatnonzero(labels == block), partial(probability, model.inside))
    time, i, j = np.hstack(found)
    ends = np.cumsum(np.bincount(time, minlength=steps))
    return np.split((i * len(labels) + j)[np.argsort(time, kind="stable")], ends[:-1])


def _weighted_bernoulli(
    nodes: Integers,
    probability: Callable[[Floats], Floats],
    theta: Floats,
    steps: int,
    rng: np.random.Generator,
) -> Iterator[Integers]:
    """Draw at a bound, then thin. Weights are grouped by octave, so a quarter or more is kept."""
    octave = np.floor(np.log2(theta[nodes]))
    for rows, columns in product([nodes[octave == o] for o in np.unique(octave)], repeat=2):
        bound = min(1.0, float(probability(theta[rows].max() * theta[columns].max())))
        records = _bernoulli(rows, columns, steps, bound, rng)
        wanted = probability(theta[records[1]] * theta[records[2]])
        yield records[:, rng.random(len(wanted)) * bound < wanted]


def _bernoulli(
    rows: Integers, columns: Integers, steps: int, p: float, rng: np.random.Generator
) -> Integers:
    """Rows time, i, j: each step of each pair with i < j is present with probability `p`."""
    slots = steps * len(rows) * len(columns)
    chosen = rng.choice(slots, rng.binomial(slots, p), replace=False, shuffle=False)
    time, row, column = np.unravel_index(chosen, (steps, len(rows), len(columns)))
    return np.stack([time, rows[row], columns[column]])[:, rows[row] < columns[column]]
