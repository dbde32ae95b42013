"""A Markov block model with rates for each pair of blocks and gamma-distributed node weights."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import gammaln, softmax, xlogy

from .arrays import Floats, Integers, best_blocks
from .counts import Counts
from .scores import block_totals

# Each pair of blocks borrows this many events from the pooled inside or across rate.
BORROWED_EVENTS = 5
# The shape of the weights' gamma law when the degrees vary no more than chance explains.
HOMOGENEOUS_SHAPE = 1e6
# When moving all nodes at once overshoots, these shares of them are tried.
MOVED_SHARES = (1, 0.5, 0.2)
# Labellings are averaged only if the likeliest one is expected to have more errors than this.
DOUBTFUL_SHARE = 0.005
SAMPLING_ROUNDS = 60


@dataclass(frozen=True, eq=False)
class BlockFit:
    """The fit to one labelling. Edges start as Poisson events, and go on by coin flips."""

    counts: Counts
    labels: Integers
    k: int

    @cached_property
    def sizes(self) -> Floats:
        return np.bincount(self.labels, minlength=self.k).astype(float)

    @property
    def layers(self) -> tuple[Floats, ...]:
        """The four kinds of event."""
        return self.counts.first, self.counts.new, self.counts.vanished, self.counts.persistent

    @cached_property
    def events(self) -> Floats:
        """The events of each kind between each node and each block."""
        return self.counts.pairs.block_sums(self.layers, self.labels, self.k)

    @cached_property
    def totals(self) -> Floats:
        return np.stack([block_totals(layer, self.labels, self.k) for layer in self.events])

    @cached_property
    def rates(self) -> Floats:
        """For each kind of event and pair of blocks: its mean per pair, or its probability."""
        pairs = np.outer(self.sizes, self.sizes) - np.diag(self.sizes)
        steps = self.totals[2] + self.totals[3]
        rates = np.stack(list(map(_shrunk_rate, self.totals, (pairs, pairs, steps, steps))))
        rates[2:] /= rates[2:].sum(axis=0)
        return rates

    @cached_property
    def degrees(self) -> Floats:
        return np.asarray(self.events[:2].sum(axis=(0, 2)))

    @cached_property
    def mean_degrees(self) -> Floats:
        starts = self.rates[0] + self.rates[1]
        return np.asarray(starts @ self.sizes - np.diag(starts))

    @cached_property
    def shape(self) -> float:
        """The inverse variance of the node weights, by the method of moments."""
        mean = self.mean_degrees[self.labels]
        variance = float(np.mean(((self.degrees - mean) ** 2 - self.degrees) / mean**2))
        return 1 / max(variance, 1 / HOMOGENEOUS_SHAPE)

    @cached_property
    def node_terms(self) -> Floats:
        """For each node and block: the prior, and the node's weight integrated out."""
        exposure = np.outer(self.degrees + self.shape, np.log1p(self.mean_degrees / self.shape))
        return np.asarray(np.log((self.sizes + 1) / (len(self.labels) + self.k)) - exposure)

    @cached_property
    def log_likelihood(self) -> float:
        """Up to a constant that is the same for every labelling."""
        own = self.node_terms[np.arange(len(self.labels)), self.labels]
        weights = gammaln(self.degrees + self.shape) - gammaln(self.shape)
        # Each pair's exposure is in the terms of both its nodes, so one copy is given back.
        nodes = own + weights - self.degrees * np.log(self.shape)
        edges = (self.totals * np.log(self.rates)).sum() + self.mean_degrees @ self.sizes
        return float(nodes.sum() + edges / 2)

    @cached_property
    def scores(self) -> Floats:
        """Each node's log-probability of each block, given the others, up to a constant."""
        return np.asarray((self.events @ np.log(self.rates)).sum(axis=0) + self.node_terms)

    @property
    def blocks(self) -> int:
        return int(np.count_nonzero(self.sizes))

    def relabelled(self, labels: Integers) -> BlockFit:
        return BlockFit(self.counts, labels, self.k)

    def improved(self, rounds: int, rng: np.random.Generator) -> BlockFit:
        """Move nodes to their likeliest blocks for as long as that raises the likelihood."""
        fit = self
        for _ in range(rounds):
            wanted = best_blocks(fit.scores, fit.labels)
            if np.array_equal(wanted, fit.labels):
                break
            for share in MOVED_SHARES:
                labels = np.where(rng.random(len(wanted)) < share, wanted, fit.labels)
                trial = fit.relabelled(labels)
                if trial.blocks >= fit.blocks and trial.log_likelihood > fit.log_likelihood:
                    fit = trial
                    break
            else:
                break
        return fit

    def consensus(self, rng: np.random.Generator) -> Integers:
        """Each node's commonest block among labellings drawn by their likelihood.

        Where the signal is weak, the likeliest labelling fits the noise and is less accurate.
        """
        fit, votes = self, softmax(self.scores, axis=1)
        if 1 - votes.max(axis=1).mean() < DOUBTFUL_SHARE:
            return self.labels
        for weight in range(SAMPLING_ROUNDS):  # later draws have forgotten more of the start
            drawn = (fit.scores + rng.gumbel(size=votes.shape)).argmax(axis=1)
            fit = fit.relabelled(np.where(rng.random(len(drawn)) < 0.5, drawn, fit.labels))
            votes += weight * softmax(fit.scores, axis=1)
        agreed = self.relabelled(votes.argmax(axis=1))
        return agreed.labels if agreed.blocks >= self.blocks else self.labels

    def most_alike(self) -> tuple[int, int]:
        """The two blocks whose events are spread most alike over the kinds and the blocks."""

        def log_likelihood(events: Floats) -> Floats:
            total = events.sum(axis=-1)
            return np.asarray(xlogy(events, events).sum(axis=-1) - xlogy(total, total))

        rows = np.hstack(list(self.totals))
        a, b = np.triu_indices(self.k, 1)
        loss = log_likelihood(rows[a]) + log_likelihood(rows[b]) - log_likelihood(rows[a] + rows[b])
        return int(a[loss.argmin()]), int(b[loss.argmin()])

    def affinity(self) -> Floats:
        """For each pair that met, how much its events favour lying inside a block over across."""
        log_rates = np.log(self.rates)
        inside = np.einsum("ekk->ek", log_rates).mean(axis=1)
        across = log_rates[:, ~np.eye(self.k, dtype=bool)].mean(axis=1)
        return np.asarray((inside - across) @ np.stack(self.layers))

    def overdispersion(self) -> float:
        """How much pairs differ beyond their blocks and weights: a squared coefficient of
        variation of their rates, 0 under the model and large where there are friendships."""
        spells = self.counts.first + self.counts.new
        theta = (self.degrees + self.shape) / (self.mean_degrees[self.labels] + self.shape)
        squares = np.bincount(self.labels, theta**2, self.k)
        expected = squares @ (self.rates[0] + self.rates[1]) ** 2 @ squares / 2
        repeats = spells @ (spells - 1)
        return float((repeats - 3 * np.sqrt(repeats)) / expected - 1)  # less chance's share


def _shrunk_rate(events: Floats, exposure: Floats) -> Floats:
    inside = np.eye(len(events), dtype=bool)
    overall = (events.sum() + 1) / (exposure.sum() + 1)
    pooled = np.empty_like(events)
    for part in (inside, ~inside):
        pooled[part] = (events[part].sum() + 1) / (exposure[part].sum() + 1 / overall)
    return np.asarray((events + BORROWED_EVENTS) / (exposure + BORROWED_EVENTS / pooled))
