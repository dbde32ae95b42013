"""The parts of `cluster` against dense versions, and the whole against planted blocks."""

import numpy as np
from lemmata.numerics import temporal
from lemmata.numerics.temporal import general
from lemmata.numerics.temporal.blockfit import BlockFit
from lemmata.numerics.temporal.embedding import kmeans
from lemmata.numerics.temporal.general import discounted, normalised_spectrum
from scipy.special import gammaln

from lemmata import for_all, for_each

from . import temporal_reference as reference
from .temporal_reference import close, planted, seeds


def small_fit(seed):
    """The fit to the true blocks, with its four kinds of event and their rates as dense arrays."""
    network, labels, _ = planted([25, 15], 12, (0.2, 0.7), (0.1, 0.4), seed, spread=0.5)
    fit, graphs = BlockFit(temporal.transition_counts(network), labels, 2), reference.dense(network)
    (_, new), (vanished, persistent) = reference.count_matrices(graphs)
    events = np.array([graphs[0], new, vanished, persistent])
    return fit, events, fit.rates[:, labels][:, :, labels] * (1 - np.eye(40))


@for_all("temporal-mle-objective/block-fit", seeds, examples=5)
def block_likelihood(seed):
    """The likelihood that ranks labellings is that of Poisson starts, coin flips, block sizes and
    gamma weights, at rates near the observed ones."""
    fit, events, rates = small_fit(seed)
    members = np.eye(2)[fit.labels]
    exposures = np.array([1 - np.eye(40)] * 2 + [events[2:].sum(axis=0)] * 2)
    seen, fitted = (members.T @ counts @ members for counts in (events, rates * exposures))
    np.testing.assert_allclose(fitted, seen, rtol=0.01, atol=5)
    degrees, means, a = events[:2].sum(axis=(0, 2)), rates[:2].sum(axis=(0, 2)), fit.shape
    close(1 / a, max(np.mean((degrees / means - 1) ** 2 - degrees / means**2), 1e-6))
    weights = gammaln(a + degrees) - gammaln(a) + a * np.log(a) - (a + degrees) * np.log(a + means)
    sizes = members.sum(axis=0)
    nodes = weights.sum() + means.sum() / 2 + sizes @ np.log((sizes + 1) / 42)
    close(fit.log_likelihood, nodes + (events * np.log(rates + np.eye(40))).sum() / 2, 1e-8)


@for_all("temporal-mle-objective/repeat-meetings", seeds, examples=3)
def repeat_meetings(seed):
    """Overdispersion compares repeated spells with a Poisson law's; discounting leaves a pair the
    logarithm of its spells, at most as many steps, and its proportions."""
    fit, events, rates = small_fit(seed)
    spells, starts = events[:2].sum(axis=0), rates[:2].sum(axis=0)
    theta = (spells.sum(axis=1) + fit.shape) / (starts.sum(axis=1) + fit.shape)
    means = np.outer(theta, theta) * fit.rates[:2].sum(axis=0)[fit.labels][:, fit.labels]
    repeats = np.triu(spells * (spells - 1)).sum()
    close(fit.overdispersion(), (repeats - 3 * repeats**0.5) / ((means**2).sum() / 2) - 1)
    kept = np.array(BlockFit(discounted(fit.counts, 3), fit.labels, 2).layers)
    met = events[:, fit.counts.pairs.i, fit.counts.pairs.j]
    worth = np.log(1 + 3 * met[:2].sum(axis=0)) / np.log(4)
    close(kept[:2] * met[:2].sum(axis=0), worth * met[:2])
    close(kept[2:] * np.maximum(met[:2].sum(axis=0), met[2:].sum(axis=0)), worth * met[2:])


@for_all("temporal-mle-objective/starts", seeds, examples=3)
def spectral_starts(seed):
    """A start is an eigenvector of the signal, less its degree effects, scaled by regularised
    degrees. The signal that splits a block is the fitted log-ratio."""
    fit, events, _ = small_fit(seed)
    pairs, logs = fit.counts.pairs, np.log(fit.rates)
    signal = np.tensordot((logs[:, 0, 0] + logs[:, 1, 1]) / 2 - logs[:, 0, 1], events, 1)
    close(pairs.matrix(fit.affinity()).toarray(), signal)
    spells = events[:2].sum(axis=0)
    degrees = spells.sum(axis=1)
    root = np.diag((degrees + degrees.mean()) ** -0.5)
    centring = np.eye(40) - np.outer(degrees, np.ones(40)) / degrees.sum()
    vectors = np.linalg.eigh(root @ centring @ signal @ centring.T @ root)[1][:, [0, -1]]
    rng = np.random.default_rng(seed)
    found = normalised_spectrum(pairs, fit.affinity(), spells[pairs.i, pairs.j], 1, rng)
    close(np.abs(found), np.abs(root @ vectors), 1e-6)


@for_each("temporal-mle-objective/merging", range(4))
def halves_are_most_alike(halved):
    """If one block is cut in two at random, those are the two blocks to merge."""
    network, truth, _ = planted([40, 20, 10, 30], 8, (0.3, 0.7), (0.1, 0.4))
    labels = np.where((truth == halved) & (np.arange(100) % 2), 4, truth)
    return BlockFit(temporal.transition_counts(network), labels, 5).most_alike() == (halved, 4)


@for_each("temporal-mle-objective/consensus", range(2))
def weak_signal(seed):
    """Where the signal is weak, averaging over labellings finds 85% from a rough start, at which
    the ascent alone can stall."""
    network, truth, _ = planted([1000, 1000], 10, (0.0025, 0.6), (0.0025, 0.4), seed)
    rng = np.random.default_rng(seed)
    start = truth ^ (rng.random(2000) < 0.35)
    fit = BlockFit(temporal.transition_counts(network), start, 2).improved(30, rng)
    return temporal.accuracy(truth, fit.consensus(rng)) >= 0.85


SCENARIOS = {
    "very unequal": ([250, 120, 60, 30, 20], 8, (0.08, 0.5), (0.02, 0.5)),
    "denser": ([90, 60, 30], 3, (0.12, 0.5), (0.03, 0.5)),
    "sparser": ([60, 60, 60], 3, (0.02, 0.5), (0.12, 0.5)),
    "longer-lived": ([150, 50], 6, (0.05, 0.7), (0.05, 0.3)),
    "shorter-lived": ([50, 50, 50, 50], 10, (0.08, 0.3), (0.08, 0.7)),
    "with hubs": ([100, 100], 8, (0.05, 0.7), (0.05, 0.3), 0, 1),
}


@for_each("temporal-mle-objective/cluster", list(SCENARIOS))
def general_method(scenario):
    """With no parameter known, 97% of the planted labels are found, however the blocks differ."""
    network, truth, _ = planted(*SCENARIOS[scenario])
    return temporal.accuracy(truth, temporal.cluster(network, truth.max() + 1)) >= 0.97


@for_each("temporal-mle-objective/friendships", [0])
def friendships(seed):
    """Friends in other blocks who meet very often do not outvote the blocks, and isolated nodes
    join the largest block."""
    network, truth, _ = planted([80, 50], 60, (0.01, 0.5), (0.002, 0.5), seed)
    graphs = np.pad(reference.dense(network), ((0, 0), (10, 0), (10, 0)))
    friends = 10 + np.random.default_rng(seed).permutation(130).reshape(-1, 2)
    graphs[::2, friends[:, 0], friends[:, 1]] = 1
    labels = temporal.cluster(graphs, 2)
    assert temporal.accuracy(np.r_[np.zeros(10), truth], labels) >= 0.98


@for_all("temporal-mle-objective/shrinkage", seeds, examples=3)
def rates_and_scores(seed):
    """A rate is the posterior mean under a gamma prior worth five events at the pooled rate. A
    node's score for a block is its log-probability there, with its weight integrated out."""
    fit, events, _ = small_fit(seed)
    members = np.eye(2)[fit.labels]
    exposures = np.array([1 - np.eye(40)] * 2 + [events[2:].sum(axis=0)] * 2)
    means = np.zeros((4, 2, 2))
    for kind, a, b in np.ndindex(means.shape):
        seen, chances = (members.T @ counts[kind] @ members for counts in (events, exposures))
        alike = np.eye(2, dtype=bool) == (a == b)
        wait = (chances[alike].sum() + (chances.sum() + 1) / (seen.sum() + 1)) / (
            seen[alike].sum() + 1
        )
        means[kind, a, b] = (seen[a, b] + 5) / (chances[a, b] + 5 * wait)
    close(fit.rates, [*means[:2], *(means[2:] / (means[2] + means[3]))])
    sizes, starts, shape = members.sum(axis=0), fit.rates[0] + fit.rates[1], fit.shape
    for block in (0, 1):
        edges = np.einsum("eij,ej->i", events, np.log(fit.rates[:, block, fit.labels]))
        mean = starts[block] @ (sizes - np.eye(2)[block])
        weight = (events[:2].sum(axis=(0, 2)) + shape) * np.log(shape / (shape + mean))
        close(fit.scores[:, block], edges + weight + np.log((sizes[block] + 1) / 42), 1e-7)


@for_all("temporal-mle-objective/mixtures", seeds, examples=2)
def starts_cover_every_sign(seed):
    """The starts split births, the clipped surplus of persistence at the same noise, their sum and
    their difference, at both ends of each spectrum."""
    fit, events, _ = small_fit(seed)
    pairs = fit.counts.pairs
    first, new, vanished, stayed = events[:, pairs.i, pairs.j]
    surplus = stayed - (stayed + vanished) * stayed.sum() / (stayed + vanished).sum()
    cap = np.quantile(abs(surplus), 0.9)
    births, surplus = first + new, np.clip(surplus, -cap, cap)
    surplus *= np.sqrt(births.sum()) / np.linalg.norm(surplus)
    rng, wanted = np.random.default_rng(seed), []
    for signal in (births, surplus, births + surplus, births - surplus):
        for end in np.hsplit(normalised_spectrum(pairs, signal, births, 2, rng), 2):
            wanted.append(kmeans(end / np.linalg.norm(end, axis=1)[:, None], 3, rng, 3))
    close(list(general._starts(fit.counts, 3, np.random.default_rng(seed))), wanted)


@for_each("temporal-mle-objective/merge-and-split", range(2))
def merge_and_split(seed):
    """If a large block is halved and two small ones are joined, one merge and split undoes both."""
    network, truth, _ = planted([40, 15, 15], 8, (0.4, 0.7), (0.05, 0.4), seed)
    start = np.where(truth > 0, 2, np.arange(70) % 2)
    fit = BlockFit(temporal.transition_counts(network), start, 3)
    trials = list(general._merged_and_split(fit, np.random.default_rng(seed)))
    assert [temporal.accuracy(truth, labels) == 1 for labels in trials] == [False, False, True]
