"""What is inferred from sampled streams, against the exact models that generated them."""

from collections import Counter
from functools import cache
from itertools import product
from math import isclose, log2

import numpy as np
import sympy as sp
from flint import fmpq
from hypothesis import strategies as st
from lemmata.derivations.pfsa import couples
from lemmata.derivations.pfsa import machines as exact
from lemmata.numerics import pfsa
from lemmata.numerics.pfsa import derivatives, network, selection

from lemmata import for_all, for_each

LENGTH = 40_000
FIFTHS, TWENTIETHS = (
    [fmpq(k, n) for k in ks] for n, ks in ((5, (4, 4, 1, 1)), (20, (6, 3, 17, 12)))
)
PROCESSES = [
    exact.binary(exact.LAST_SYMBOL, exact.ZEROS),
    exact.binary(exact.PARITY, exact.ZEROS),
    *exact.forbidding(),
    exact.binary(exact.LAST_TWO, TWENTIETHS),
    exact.binary(exact.LAST_TWO, FIFTHS),
    exact.binary(((0, 1), (0, 2), (0, 3), (0, 3)), [fmpq(k, 10) for k in (5, 2, 2, 7)]),
]


def sampled(machine, length=LENGTH):
    rows = [[float(p) for p in row] for row in machine.rows]
    return pfsa.Automaton(machine.graph, rows).sample(length, seed=0)


def same_graph(found, expected):
    def bare(graph):
        return exact.Machine(tuple(map(tuple, graph)), ((),) * len(graph))

    return exact.is_isomorphic(bare(expected), bare(found.tolist()))


@for_each("pfsa-genesess/code", PROCESSES)
def genesess_recovers(G):
    """From 40,000 symbols, GenESeSS finds the graph, and each word's probability within 0.015."""
    model = pfsa.genesess(sampled(G))
    support = [
        [t if p else -1 for t, p in zip(*row, strict=True)]
        for row in zip(G.graph, G.rows, strict=True)
    ]
    assert same_graph(model.transitions, support)
    assert all(abs(model.word_probability(x) - float(p)) < 0.015 for x, p in G.words(4).items())


@for_each("pfsa-genesess/steps", [PROCESSES[0], PROCESSES[1], PROCESSES[5]])
def merging_derivatives_finds_the_graph(G):
    """The graph is among those that merging derivatives proposes, before any selection."""
    stream = sampled(G)
    assert any(
        same_graph(g, G.graph) for g in derivatives.candidate_graphs(stream, stream, (2, 2), 0.05)
    )


def streams_of(symbols, length):
    return st.lists(st.integers(0, symbols - 1), min_size=length, max_size=length).map(np.array)


@for_all("pfsa-genesess/derivatives", streams_of(2, 24), streams_of(3, 24), examples=15)
def derivatives_count_occurrences(a, b):
    """An empirical cross-derivative counts the target's symbols after overlapping occurrences."""

    def counts(x):
        after = [b[t] for t in range(len(x), len(a)) if tuple(a[t - len(x) : t]) == x]
        return [after.count(symbol) for symbol in range(3)]

    empty = derivatives.Word(a, b, (2, 3), np.arange(len(a)))
    for x in product(range(2), repeat=2):
        word = empty.extensions[x[0]].extensions[x[1]]
        assert word.count == sum(counts(x))
        assert np.allclose(word.derivative * word.count, counts(x))
        assert np.allclose(word.table, [counts((*x, 0)), counts((*x, 1)), counts(x)])


def surprise(symbols):
    return -sum(n * log2(n / len(symbols)) for n in Counter(symbols).values())


@for_each("pfsa-genesess/bic", [[[3, 5], [9, 2]], [[4, 1, 7]], [[0] * 7 + [9], [2] * 8, [0] * 8]])
def bic_is_a_code_length(table):
    """BIC is the negative log-likelihood plus half of log n for each probability that is sent."""
    price, expected = log2(np.sum(table)) / 2, 0
    for row in table:
        symbols = [symbol for symbol, n in enumerate(row) for _ in range(n)]
        named = len(set(symbols)) * (price + log2(len(row)))
        expected += surprise(symbols) + min((len(row) - 1) * price, named)
    assert isclose(selection.code_length(np.array(table)), expected)


def couple_streams(pair):
    return np.array(couples.SYMBOLS)[sampled(pair.machine)].T


def directions():
    examples = [couples.figure_6(sp.Rational(4, 5)), couples.echo(sp.Rational(1, 10))]
    return list(product([*examples, couples.same_coin(), couples.exclusive_or()], (0, 1)))


@for_each("pfsa-figure-6/code", directions)
def coefficient_from_samples(pair, source):
    """From 40,000 symbols the coefficient is within 0.02 of the exact one, and 0 where that is."""
    streams, expected = couple_streams(pair), float(couples.coefficient(pair, source))
    found = pfsa.causal_coefficient(5 * streams[source] - 2, streams[1 - source])
    assert abs(found - expected) < 0.02 if expected > 1e-12 else found == 0


def noisy_copy(source, delay, generator, symbols=2):
    """One symbol in five is drawn afresh."""
    noise = generator.integers(symbols, size=len(source))
    return np.where(generator.random(len(source)) < 0.2, noise, np.roll(source, delay))


@for_each(
    "pfsa-figure-6/delays", [(2, 0, 0), (2, 2, 1), (2, 3, 3), (2, 1, 2), (5, 1, 1), (3, 3, 2)]
)
def delays_and_alphabets(symbols, lag, delay):
    """A copy is seen from each delay up to its lag, with one state for each word in between."""
    generator = np.random.default_rng(0)
    source = generator.integers(symbols, size=LENGTH // 2)
    target = noisy_copy(source, lag, generator, symbols)
    row = [sp.Rational(1, 5 * symbols) + sp.Rational(4, 5) * int(k == 0) for k in range(symbols)]
    expected = 1 - float(couples.entropy(row)) / log2(symbols) if delay <= lag else 0
    assert abs(pfsa.causal_coefficient(source, target, delay=delay) - expected) < 0.03
    model = pfsa.cross_genesess(source, target, delay=delay)
    assert len(model) == symbols ** max(lag - delay + 1, 0)
    if delay <= lag:
        guesses = model.predict(source).argmax(axis=1)
        assert np.array_equal(guesses[10:], np.roll(source, lag - delay + 1)[10:])


@for_each("pfsa-gamma-formula/inferred", [exact.PARITY])
def cross_model_without_a_reset_word(graph):
    """A target that reads the hidden state of the source gives that graph as its cross model."""
    source, outputs = (
        exact.binary(graph, exact.ZEROS),
        [(fmpq(k, 10), fmpq(10 - k, 10)) for k in (1, 8)],
    )
    machine = couples.driven(source, graph, outputs).machine
    diagonal = exact.closed(machine, ((0,) * 4,))[0].machine
    a, b = np.array(couples.SYMBOLS)[sampled(diagonal)].T
    model = pfsa.cross_genesess(a, b)
    assert same_graph(model.transitions, graph)
    assert np.mean(model.predict(a).argmax(axis=1) == b) > 0.8


@cache
def planted():
    """Stream 0 has memory and drives 1 and 3; 1 drives 2; 5 copies 4 at once; 6 is constant."""
    generator = np.random.default_rng(0)
    first = sampled(exact.binary(exact.LAST_SYMBOL, [fmpq(3, 4), fmpq(1, 4)]), 6000)
    second, fifth = noisy_copy(first, 1, generator), generator.integers(3, size=6000)
    streams = [first, second, noisy_copy(second, 2, generator), noisy_copy(first, 3, generator)]
    streams += [fifth, noisy_copy(fifth, 0, generator, 3), 0 * fifth]
    return streams, pfsa.causality_network(streams, false_alarm=0.1)


@for_each("pfsa-granger/network", [{(0, 1, 1), (1, 2, 2), (0, 3, 3)}])
def network_finds_the_planted_links(links):
    """The links and delays are the planted ones; chains and echoes are listed as indirect."""
    streams, found = planted()
    assert {(link.source, link.target, link.delay) for link in found.links} == links
    assert {(0, 2), (1, 0)} <= {(link.source, link.target) for link in found.indirect}
    assert (4, 5) in {(link.source, link.target) for link in found.simultaneous}
    expected = 1 - float(couples.entropy((sp.Rational(1, 10), sp.Rational(9, 10))))
    assert all(abs(link.coefficient - expected) < 0.06 for link in found.links)
    # Between independent streams, 2 n ln 2 times the information is chi-squared; here of 8 degrees.
    assert 15 < 2 * len(streams[0]) * np.log(2) * found.thresholds[4, 0] < 80


@for_each("pfsa-granger/forecast", [(1, 0, 1), (2, 1, 2), (3, 0, 3)])
def forecast_gives_the_planted_law(target, source, delay):
    """The forecast gives the copied symbol its true chance of 0.9."""
    streams, found = planted()
    laws = pfsa.forecast(found, streams, target)
    chances = laws[np.arange(len(laws)), np.roll(streams[source], delay)]
    assert np.allclose(laws.sum(axis=1), 1)
    assert np.abs(chances[10:] - 0.9).mean() < 0.02


@for_each(
    "pfsa-granger/screen", [(2, 3, 1000, 2), (3, 2, 1000, 2), (2, 2, 2000, 4), (20, 2, 300, 1)]
)
def screened_statistic(symbols, outputs, length, depth):
    """The statistic that is calibrated on shifts is the plug-in coefficient of a short context."""
    generator = np.random.default_rng(0)
    a, b = generator.integers(symbols, size=length), generator.integers(outputs, size=length)
    padded, shifts = [0] * (depth - 1) + a.tolist(), [0, 2, length // 2]
    words = [tuple(padded[t : t + depth]) for t in range(length)]
    for shift, found in zip(shifts, network.shifted_coefficients(a, b, shifts), strict=True):
        later = np.roll(b, -shift).tolist()
        information = (
            surprise(words) + surprise(later) - surprise(list(zip(words, later, strict=True)))
        )
        assert isclose(found, information / surprise(later), abs_tol=1e-12)
