"""Clustering with no parameter known."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from heapq import nlargest

import numpy as np

from .arrays import Floats, Integers, Seed, check_count
from .blockfit import BlockFit
from .counts import Counts, transition_counts
from .embedding import extreme_eigenvectors, kmeans, unit_rows
from .snapshots import Network, Pairs

# Each start is screened with a few rounds of relabelling, and the best are run to the end.
SCREENING_ROUNDS = 2
FINALISTS = 2
FINAL_ROUNDS = 30
# A merge and split must raise the log-likelihood by this much to be worth another.
SMALLEST_GAIN = 1
# Above this, pairs differ so much that a few friendships would outvote a node's other contacts.
TOLERATED_OVERDISPERSION = 0.5
# Mixtures of the two signals, births and persistence. Both ends of each spectrum are used, so
# these cover every combination of signs.
MIXTURES = ((1, 0), (0, 1), (1, 1), (1, -1))


def cluster(snapshots: Network, k: int, *, seed: Seed = 0) -> Integers:
    """Labels from 0 to `k - 1`, whether edges are denser, sparser, longer-lived or shorter-lived
    inside blocks.

    Spectral splits of births and of persistence are refined under a degree-corrected Markov block
    model, and the likeliest wins. If some pairs meet far more often than that model allows, repeat
    meetings are discounted and the search is run again. Isolated nodes join the largest block.
    """
    rng = np.random.default_rng(seed)
    counts = transition_counts(snapshots)
    pairs = counts.pairs
    if check_count("k", k, 1, pairs.n) == 1:
        return np.zeros(pairs.n, dtype=np.int64)
    active = pairs.degrees(np.ones(len(pairs))) > 0
    if active.sum() < k:
        raise ValueError(f"only {active.sum()} nodes ever have an edge, fewer than k = {k}")
    counts = replace(counts, pairs=pairs.among(active)[0])
    fit = _search(counts, k, rng)
    if (spread := fit.overdispersion()) > TOLERATED_OVERDISPERSION:
        fit = _search(discounted(counts, spread), k, rng)
    labels = np.full(pairs.n, fit.sizes.argmax())
    labels[active] = fit.consensus(rng)
    return labels


def _search(counts: Counts, k: int, rng: np.random.Generator) -> BlockFit:
    def best_of(starts: Iterator[Integers]) -> BlockFit:
        screened = (BlockFit(counts, z, k).improved(SCREENING_ROUNDS, rng) for z in starts)
        finalists = nlargest(FINALISTS, screened, key=_merit)
        return max((fit.improved(FINAL_ROUNDS, rng) for fit in finalists), key=_merit)

    fit = best_of(_starts(counts, k, rng))
    for _ in range(k):
        trial = best_of(_merged_and_split(fit, rng))
        if _merit(trial) <= (fit.blocks, fit.log_likelihood + SMALLEST_GAIN):
            break
        fit = trial
    return fit


def _merged_and_split(fit: BlockFit, rng: np.random.Generator) -> Iterator[Integers]:
    """With unequal blocks, k-means often halves a large one and joins two small ones, and no move
    of single nodes undoes that. So merge two blocks, and try splitting each in turn."""
    kept, freed = fit.most_alike()
    merged = np.where(fit.labels == freed, kept, fit.labels)
    affinity, spells = fit.affinity(), fit.counts.first + fit.counts.new
    yield fit.labels
    for block in np.unique(merged):
        members = merged == block
        pairs, inside = fit.counts.pairs.among(members)
        if len(pairs):
            vector = normalised_spectrum(pairs, affinity[inside], spells[inside], 1, rng)[:, 1:]
            labels = merged.copy()
            labels[members] = np.where(kmeans(vector, 2, rng), freed, block)
            yield labels


def _merit(fit: BlockFit) -> tuple[int, float]:
    return fit.blocks, fit.log_likelihood


def discounted(counts: Counts, spread: float) -> Counts:
    """Let a pair's evidence grow with the logarithm of its number of spells."""
    spells = counts.first + counts.new
    weight = np.log1p(spread * spells) / np.log1p(spread) / spells
    steps = counts.vanished + counts.persistent
    step_weight = weight * spells / np.maximum(steps, spells)
    return replace(
        counts,
        first=weight * counts.first,
        new=weight * counts.new,
        vanished=step_weight * counts.vanished,
        persistent=step_weight * counts.persistent,
    )


def _starts(counts: Counts, k: int, rng: np.random.Generator) -> Iterator[Integers]:
    spells = counts.first + counts.new
    steps = counts.vanished + counts.persistent
    stay = counts.persistent.sum() / max(steps.sum(), 1)
    # Scaled so that its noise, summed over pairs, equals that of Poisson births.
    surplus = counts.persistent - stay * steps
    surplus = np.sign(surplus) * np.minimum(np.abs(surplus), np.quantile(np.abs(surplus), 0.9))
    size = np.sqrt(surplus @ surplus / spells.sum())
    for births, persistence in MIXTURES if size else MIXTURES[:1]:
        signal = births * spells + persistence * surplus / (size or 1)
        vectors = normalised_spectrum(counts.pairs, signal, spells, k - 1, rng)
        for end in (slice(k - 1), slice(k - 1, None)):
            yield kmeans(unit_rows(vectors[:, end]), k, rng, 3)


def normalised_spectrum(
    pairs: Pairs, signal: Floats, spells: Floats, count: int, rng: np.random.Generator
) -> Floats:
    """Eigenvectors of the signal, normalised by regularised degrees and less what they explain."""
    graph = pairs.matrix(signal)
    degrees = pairs.degrees(spells)[:, None]
    scale = (degrees + degrees.mean()) ** -0.5
    share = degrees / degrees.sum()

    def operator(block: Floats) -> Floats:
        scaled = scale * block
        product = graph @ (scaled - share.T @ scaled)
        return np.asarray(scale * (product - share * product.sum(axis=0)))

    _, vectors = extreme_eigenvectors(operator, pairs.n, count, rng)
    return np.asarray(scale * vectors)
