"""The steps from words to a chosen graph, each against a count over plain tuples."""

from itertools import product
from math import ceil, isclose, sqrt
from statistics import median, pstdev

import numpy as np
from hypothesis import strategies as st
from lemmata.numerics.pfsa import derivatives, network, selection, streams
from scipy.stats import norm

from lemmata import for_all, for_each

seeds = st.integers(0, 2**32)


class Counted:
    """Two short random streams, and what follows each word of the first in the second."""

    def __init__(self, seed, length=90):
        generator = np.random.default_rng(seed)
        self.a, self.b = generator.integers(2, size=length), generator.integers(3, size=length)
        self.empty = derivatives.Word(self.a, self.b, (2, 3), np.arange(length))

    def following(self, x):
        places = range(len(x), len(self.a))
        return [self.b[t] for t in places if tuple(self.a[t - len(x) : t]) == x]

    def law(self, x):
        after = self.following(x)
        return np.array([after.count(symbol) / max(len(after), 1) for symbol in range(3)])

    def gap(self, x, y):
        return max(abs(self.law(x) - self.law(y)))

    def word(self, x):
        return self.word(x[:-1]).extensions[x[-1]] if x else self.empty


WORDS = [x for length in range(4) for x in product((0, 1), repeat=length)]


@for_all("pfsa-genesess/distances", seeds, examples=3)
def distances(seed):
    """Words differ by the largest gap between their derivatives; the deep measure also looks one
    symbol further, and allows two standard errors."""
    data, others = Counted(seed, 30), WORDS[:7]
    states = list(map(data.word, others))

    def beyond_noise(x, y):
        return data.gap(x, y) - sqrt(sum(1 / max(len(data.following(w)), 1) for w in (x, y)))

    for x in WORDS[5:9]:
        deep = [max(beyond_noise(x + s, y + s) for s in WORDS[:3]) for y in others]
        assert np.allclose(derivatives._deep_distances(data.word(x), states), deep)
        plain = [data.gap(x, y) for y in others]
        assert np.allclose(derivatives._plain_distances(data.word(x), states), plain)


@for_all("pfsa-genesess/first-word", seeds, st.sampled_from([0, 0.0501, 0.1501]), examples=8)
def first_word(seed, slack):
    """The heap holds the frequent short words, and the search starts at the most frequent one
    whose derivative is near an extreme."""
    data = Counted(seed)
    frequent = [x for x in WORDS if len(data.following(x)) >= 11]
    heap = derivatives._heap(data.empty, 3, 11)
    assert heap == list(map(data.word, frequent))
    extremes = [
        pick(frequent, key=lambda x, k=k: data.law(x)[k]) for pick in (min, max) for k in range(3)
    ]
    near = [x for x in frequent if min(data.gap(x, y) for y in extremes) <= slack]
    assert derivatives._synchronising(heap, slack).count == max(
        len(data.following(x)) for x in near
    )


@for_all("pfsa-genesess/contexts", seeds, examples=3)
def graphs_of_the_last_symbols(seed):
    """The graph of each depth counts what follows each word of that length, after the burn-in."""
    data = Counted(seed, 32)
    fits = list(selection._last_symbols(data.a, data.b, (2, 3), 5))
    assert [len(fit.graph) for fit in fits] == [1, 2, 4, 8, 16, 32]
    for fit in fits:
        counts, state = np.zeros((len(fit.graph), 3)), fit.start
        for t, (symbol, output) in enumerate(zip(data.a, data.b, strict=True)):
            counts[state, output] += t >= 5
            state = fit.graph[state, symbol]
        assert np.array_equal(fit.counts, counts)
        assert np.array_equal(selection._count(fit.graph, data.a, data.b, 3, 5).counts, counts)


@for_each(
    "pfsa-genesess/merging",
    [
        ([[90, 10], [10, 90], [89, 11], [12, 88]], [[0, 1], [0, 1], [0, 1], [0, 1]]),
        ([[90, 10], [89, 11], [10, 90], [12, 88]], [[0, 1], [2, 3], [0, 1], [2, 3]]),
        ([[50, 50], [48, 52], [51, 49], [50, 50]], [[0, 0], [0, 0], [0, 0], [0, 0]]),
    ],
)
def merging(counts, successors):
    """Of the four states that remember two symbols, just those merge that predict alike now and
    after every word."""
    graph = np.array([[0, 1], [2, 3], [0, 1], [2, 3]])
    for start in range(4):
        merged = selection._merged(selection.Fit(graph, np.array(counts), start))
        assert len(merged.graph) == len(np.unique(successors))
        assert np.array_equal(merged.counts.sum(axis=0), np.sum(counts, axis=0))
        for x in WORDS:
            before, after = start, merged.start
            for symbol in x:
                before, after = graph[before, symbol], merged.graph[after, symbol]
            assert (
                abs(merged.counts[after, 0] / merged.counts[after].sum() * 100 - counts[before][0])
                < 3
            )


@for_each("pfsa-figure-6/alignment", range(5))
def alignment(delay):
    """After alignment, the symbol of the source just before a target's is `delay` steps older."""
    source, target = streams.aligned(np.arange(9), np.arange(9), delay)
    assert list(target[1:] - source[:-1]) == [delay] * (9 - delay)
    assert target[0] == max(delay - 1, 0)


@for_each("pfsa-granger/threshold", [(1, 0.25), (2, 0.1)])
def threshold(max_delay, false_alarm):
    """Each pair's threshold is the second largest standardised score among shifts that are far
    from 0, and are so many that each delay gets its share of the false alarms."""
    first, second = np.random.default_rng(1).integers(2, size=(2, 400))
    data, pairs = [first, second, np.roll(first, 1)], [(0, 1), (0, 2), (1, 2)]
    delays = max_delay + 1
    far = np.random.default_rng(0).integers(40, 360, size=ceil(2 * delays / false_alarm) - 1)
    shifts = [*range(delays), *far]
    roots = [network.shifted_coefficients(data[i], data[j], shifts) ** (1 / 3) for i, j in pairs]
    centres = [median(row) for row in roots]
    spreads = [
        max(median(abs(row - centre)) / norm.ppf(0.75), pstdev(row[delays:]) / 2)
        for row, centre in zip(roots, centres, strict=True)
    ]
    scores = (np.transpose(roots) - centres) / spreads
    cut = sorted(map(max, scores[delays:]))[-2]
    passed, found = network._screen(data, pairs, max_delay, false_alarm, np.random.default_rng(0))
    assert np.array_equal(passed.T, scores[:delays] > cut) and passed[1, 1]
    for value, centre, spread in zip(found, centres, spreads, strict=True):
        assert isclose(value, (centre + cut * spread) ** 3, rel_tol=1e-5)
