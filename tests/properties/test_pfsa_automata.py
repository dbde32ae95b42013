"""Automata and their compositions in floating point, against exact rationals."""

from collections import Counter
from functools import cache
from math import isclose, log2, sqrt

import numpy as np
from flint import fmpq
from hypothesis import assume
from hypothesis import strategies as st
from lemmata.derivations.pfsa import couples
from lemmata.derivations.pfsa import machines as exact
from lemmata.numerics import pfsa

from lemmata import for_all, for_each


def floats(rows):
    return [[float(p) for p in row] for row in rows]


@cache
def rounded(machine):
    return pfsa.Automaton(machine.graph, floats(machine.rows))


def close(computed, expected):
    pairs = zip(np.ravel(computed).tolist(), expected, strict=True)
    return all(isclose(a, float(b), rel_tol=1e-11, abs_tol=1e-14) for a, b in pairs)


def bits(law):
    return -sum(float(p) * log2(float(p)) for p in law if p)


@st.composite
def laws(draw, count, symbols):
    """Some probabilities are 0, and some are tiny."""
    weight = st.sampled_from([1, 2, 3, 7, 0, 10**6])
    rows = draw(
        st.lists(st.tuples(*[weight] * symbols).filter(any), min_size=count, max_size=count)
    )
    return tuple(tuple(fmpq(w, sum(row)) for w in row) for row in rows)


@st.composite
def graphs(draw, symbols):
    size = draw(st.integers(1, 5))
    return draw(st.tuples(*[st.tuples(*[st.integers(0, size - 1)] * symbols)] * size))


@st.composite
def machines_and_graphs(draw):
    symbols = draw(st.integers(2, 4))
    graph = draw(graphs(symbols))
    return exact.Machine(graph, draw(laws(len(graph), symbols))), draw(graphs(symbols))


def is_ergodic(G):
    return len(exact.closed(G, ((0,) * len(G.graph[0]),))) == 1


def same_components(G, H):
    found, expected = pfsa.synchronous_components(rounded(G), H), exact.closed(G, H)
    assert [c.pairs.tolist() for c in found] == [list(map(list, c.pairs)) for c in expected]
    for component, reference in zip(found, expected, strict=True):
        assert close(component.automaton.stationary, reference.machine.stationary)


def same_projections(G, H):
    components = exact.closed(G, H)
    for component in components:
        start = component.pairs[-1] if len(components) > 1 else None
        masses, rows = exact.projected(component, H), exact.projection(component, H).rows
        assert close(pfsa.projected_distribution(rounded(G), H, start), masses)
        visited = [state for state, mass in enumerate(masses) if mass]
        result = pfsa.projective(rounded(G), H, start)
        assert close(result.emissions, [p for state in visited for p in rows[state]])
        for number, state in enumerate(visited):
            for symbol in np.flatnonzero(floats(rows)[state]):
                assert visited[result.transitions[number, symbol]] == H[state][symbol]


@for_each("pfsa-same-process/code", exact.census_pairs)
def components_on_the_census(G, H):
    """The closed components of each pair of the census, and their stationary laws, are exact."""
    same_components(G, H)


def small_or_ambiguous():
    pairs = exact.census_pairs()
    return [(G, H) for G, H in pairs if len(G) + len(H) < 5 or len(exact.closed(G, H)) > 1]


@for_each("pfsa-stationary/code", small_or_ambiguous)
def projections_on_the_census(G, H):
    """So are the projections, of the smaller pairs and of all with several closed components."""
    same_projections(G, H)


@for_all("pfsa-zero-row/code", machines_and_graphs(), examples=60)
def compositions_beyond_the_census(pair):
    """So are both compositions with larger graphs and alphabets, and with probabilities of 0."""
    same_components(*pair)
    same_projections(*pair)


@for_each("pfsa-proj-self/code", exact.census)
def composition_with_itself(G):
    """With itself, an automaton is composed on the diagonal; a start pair picks any other."""
    automaton = rounded(G)
    assert pfsa.synchronous(automaton, automaton).pairs.tolist() == [[q, q] for q in range(len(G))]
    assert close(pfsa.projective(automaton, automaton).emissions, sum(G.rows, ()))
    same_projections(G, G.graph)


@for_all("pfsa-word-sum/code", machines_and_graphs(), examples=50)
def stationary_quantities(pair):
    """The chain, stationary law, word probabilities and entropy rate of an automaton are exact."""
    G = pair[0]
    assume(is_ergodic(G))
    automaton = rounded(G)
    assert close(automaton.chain, [p for row in G.chain for p in row])
    assert close(automaton.stationary, G.stationary)
    assert close(automaton.symbol_law, G.words(1).values())
    assert close([automaton.word_probability(word) for word in G.words(2)], G.words(2).values())
    rate = sum(float(mass) * bits(row) for mass, row in zip(G.stationary, G.rows, strict=True))
    assert isclose(automaton.entropy_rate, rate, abs_tol=1e-12)
    assert np.allclose(pfsa.entropy(floats(G.rows)), [bits(row) for row in G.rows], atol=1e-12)


TERNARY = exact.Machine(
    ((0, 1, 2), (2, 0, 0), (1, 1, 0)),
    tuple(tuple(fmpq(w, 10) for w in row) for row in ((1, 6, 3), (5, 0, 5), (0, 2, 8))),
)
OUTPUTS = tuple((fmpq(k, 10), fmpq(10 - k, 10)) for k in (1, 7, 10))


def frequencies_match(words, law):
    """Within six standard deviations of independent draws, and never an impossible word."""
    counts, total = Counter(words), len(words)
    expected = {word: float(p) * total for word, p in law.items()}
    return all(abs(counts[word] - mean) <= 6 * sqrt(mean) for word, mean in expected.items())


@for_each("pfsa-same-process/sampled", [TERNARY, exact.binary(exact.PERMUTATION, exact.ZEROS)])
def sampled_words(G):
    """A sampled stream shows each word as often as it should, from its first symbol on."""
    stream = rounded(G).sample(60_000, seed=0).tolist()
    assert len(stream) == 60_000
    assert frequencies_match([tuple(stream[t : t + 3]) for t in range(0, 60_000, 6)], G.words(3))
    generator = np.random.default_rng(0)
    firsts = [tuple(rounded(G).sample(1, seed=generator).tolist()) for _ in range(600)]
    assert frequencies_match(firsts, G.words(1))


@for_each("pfsa-gamma-formula/sampled", [0, 1, 2])
def crossed_automaton_follows_its_source(start):
    """A crossed automaton predicts from the state before each symbol, and samples by that law."""
    cross = pfsa.CrossAutomaton(exact.W, floats(OUTPUTS))
    source = np.random.default_rng(start).integers(2, size=6000)
    states = [start]
    for symbol in source[:-1]:
        states.append(exact.W[states[-1]][symbol])
    assert cross.predict(source, start=start).tolist() == [floats(OUTPUTS)[r] for r in states]
    target = cross.sample(source, start=start, seed=0).tolist()
    for state, law in enumerate(OUTPUTS):
        emitted = [b for r, b in zip(states, target, strict=True) if r == state]
        assert frequencies_match(emitted, dict(enumerate(law)))


def sources_and_memories():
    finite_memory = [(exact.LAST_SYMBOL, 1), (((0, 1), (0, 2), (0, 2)), 2)]
    return [(G, *memory) for G in exact.census()[::3] for memory in finite_memory]


@for_each("pfsa-gamma-formula/code", sources_and_memories)
def lemma_16_against_mutual_information(G, X, memory):
    """Lemma 16 equals I(next target symbol; source's word) / H(target symbol), enumerated."""
    outputs = OUTPUTS[: len(X)]
    pair = couples.driven(G, X, outputs)
    joint = couples.marginal(pair.words(memory + 1), lambda w: (w[0][:-1], w[1][-1]))
    word, symbol = (couples.marginal(joint, lambda v, k=k: v[k]).values() for k in (0, 1))
    expected = (bits(word) + bits(symbol) - bits(joint.values())) / bits(symbol)
    cross, target = (
        pfsa.CrossAutomaton(X, floats(outputs)),
        pfsa.Automaton([[0, 0]], floats([symbol])),
    )
    assert isclose(pfsa.model_coefficient(rounded(G), cross), expected, abs_tol=1e-12)
    assert isclose(pfsa.model_coefficient(rounded(G), cross, target), expected, abs_tol=1e-12)
