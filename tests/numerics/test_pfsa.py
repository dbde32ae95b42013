import numpy as np
import pytest
from flint import fmpq
from lemmata.derivations.pfsa import machines as exact
from lemmata.numerics import pfsa

PARITY = pfsa.Automaton(exact.PARITY, [(1 / 4, 3 / 4), (2 / 3, 1 / 3)])
COIN = np.random.default_rng(0).integers(2, size=2000)


def test_the_census_has_its_known_counts():
    graphs = [machine.graph for machine in exact.census()]
    assert (len(graphs), sum(exact.reset_word(g) is not None for g in graphs)) == (59, 44)
    assert sum(len(exact.closed(G, H)) > 1 for G, H in exact.census_pairs()) == 29


def test_parity_projected_on_the_last_symbol():
    (component,) = exact.closed(exact.binary(exact.PARITY, exact.ZEROS), exact.LAST_SYMBOL)
    assert exact.projected(component, exact.LAST_SYMBOL) == (fmpq(7, 13), fmpq(6, 13))
    rows = pfsa.projective(PARITY, exact.LAST_SYMBOL).emissions
    assert rows[:, 0] == pytest.approx([17 / 28, 11 / 24])


def test_several_closed_components_need_a_start():
    with pytest.raises(ValueError, match=r"2 closed components: pass start=\(0, 0\) or \(0, 1\)"):
        pfsa.projected_distribution(PARITY, exact.W)
    assert 13 * pfsa.projected_distribution(PARITY, exact.W, (0, 1)) == pytest.approx([6, 4, 3])


def test_closed_components_leave_out_transient_states():
    found = pfsa.closed_components([[1, 3], [2, 1], [1, -1], [3, 3], [0, 4]])
    assert [states.tolist() for states in found] == [[1, 2], [3]]


def test_a_chain_that_barely_mixes_has_an_accurate_law():
    slow = pfsa.Automaton(exact.LAST_SYMBOL, [(1, 1e-18), (3e-18, 1)])
    assert slow.stationary == pytest.approx([0.75, 0.25])


@pytest.mark.parametrize(("symbols", "length"), [(2, 200), (26, 3000), (100, 3000)])
def test_a_copy_is_found_in_short_streams_and_large_alphabets(symbols, length):
    source = np.random.default_rng(0).integers(symbols, size=length)
    assert pfsa.causal_coefficient(source, np.roll(source, 1)) == pytest.approx(1)
    assert pfsa.causal_coefficient(np.roll(source, 1), source) == 0


def test_dependence_on_two_symbols_at_once_is_found():
    target = np.roll(COIN, 1) ^ np.roll(COIN, 2)
    assert pfsa.causal_coefficient(COIN.astype(bool), target.astype(float)) == pytest.approx(1)


@pytest.mark.parametrize("source", [np.zeros(2000, int), np.arange(2000)])
def test_a_source_that_never_varies_or_never_repeats_explains_nothing(source):
    assert pfsa.causal_coefficient(source, COIN) == 0


@pytest.mark.parametrize(
    ("stream", "states"), [([3] * 5, 1), ([0, 1] * 50, 2), ([0, 0, 1] * 900, 3)]
)
def test_a_periodic_stream_gives_its_cycle(stream, states):
    model = pfsa.genesess(stream)
    assert (len(model), model.entropy_rate) == (states, 0)


def test_independent_streams_with_long_memory_give_no_links():
    generator = np.random.default_rng(0)
    streams = np.cumsum(generator.random((5, 3000)) < 0.02, axis=1) % 2
    network = pfsa.causality_network(streams)
    assert network.links == network.indirect == network.simultaneous == ()


def test_constant_streams_give_an_empty_network():
    assert pfsa.causality_network(np.zeros((3, 100), int)).links == ()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: pfsa.causal_coefficient(COIN, 0 * COIN), "target is constant"),
        (lambda: pfsa.causal_coefficient(COIN, COIN[1:]), "differ in length"),
        (lambda: pfsa.causal_coefficient(COIN / 2, COIN), "source must hold integers"),
        (lambda: pfsa.causal_coefficient([0, 1], [0, np.nan]), "target must hold integers"),
        (lambda: pfsa.causal_coefficient([], []), "at least 2 symbols"),
        (lambda: pfsa.causal_coefficient(COIN, COIN, delay=-1), "delay must be"),
        (lambda: pfsa.causal_coefficient(np.arange(3000), np.arange(3000)), "the limit is 2048"),
        (lambda: pfsa.genesess(COIN - 1), "between 0 and"),
        (lambda: pfsa.genesess(COIN, epsilon=0), "epsilon"),
        (lambda: pfsa.causality_network([COIN]), "at least two streams"),
        (lambda: pfsa.causality_network([COIN, COIN], 500), "max_delay"),
        (lambda: pfsa.Automaton([[0, 1]], [[0.5, 0.5]]), "outside the states"),
        (lambda: pfsa.Automaton([[0, 0]], [[0.5, 0.6]]), "sum to 1"),
        (lambda: pfsa.Automaton([[0, -1]], [[0.5, 0.5]]), "no transition"),
        (lambda: pfsa.Automaton([[0], [1]], [[1], [1]]).stationary, "no unique stationary law"),
        (lambda: pfsa.projective(PARITY, [[0, 0, 0]]), "alphabets differ"),
        (lambda: pfsa.projective(PARITY, [[0, -1]]), "cannot follow"),
    ],
)
def test_bad_input_is_refused_with_its_cause(call, message):
    with pytest.raises(ValueError, match=message):
        call()
