"""The forms in which users hold graphs and streams."""

import networkx as nx
import numpy as np
import pytest
from lemmata.numerics import factor_graph as fg
from lemmata.numerics import ggd, pfsa, temporal
from lemmata.properties.factor_graph_reference import same_partition
from numpy.testing import assert_array_equal

BARBELL, HALVES = nx.barbell_graph(6, 0), np.arange(12) // 6
SHUFFLED = nx.Graph(np.random.default_rng(0).permutation(list(BARBELL.edges)).tolist())


def test_numbered_nodes_keep_their_numbers_in_whatever_order_they_were_added():
    assert list(SHUFFLED) != list(BARBELL)
    assert_array_equal(fg.detect(SHUFFLED, np.r_[0, np.full(10, -1), 1]), HALVES)
    assert_array_equal(
        ggd.embed(SHUFFLED, np.eye(12), width=4, epochs=2),
        ggd.embed(nx.to_numpy_array(BARBELL), np.eye(12), width=4, epochs=2),
    )


@pytest.mark.parametrize(
    "method", [fg.detect, lambda *given: fg.learn(*given).labels, fg.spin_glass]
)
def test_labels_and_constraints_may_name_the_nodes(method):
    named = nx.relabel_nodes(BARBELL, dict(enumerate("lkjihgfedcba")))
    assert same_partition(method(named, {"l": 3, "a": 5}, [("k", "j")], [("k", "b")]), HALVES)
    with pytest.raises(ValueError, match="'z' is not a node"):
        method(named, {"z": 0}, [], [])


def test_a_snapshot_may_lack_some_nodes():
    snapshots = temporal.as_snapshots([nx.Graph([("b", "a")]), nx.Graph([("c", "a")])])
    assert [np.argwhere(np.triu(s.toarray())).tolist() for s in snapshots] == [[[0, 1]], [[1, 2]]]


def test_weights_that_join_every_pair_are_refused():
    weights = np.random.default_rng(0).random((4, 12, 12)) + (HALVES[:, None] == HALVES)
    with pytest.raises(ValueError, match="choose a threshold"):
        temporal.cluster(weights, 2)
    assert same_partition(temporal.cluster(weights > 0.95, 2), HALVES)


@pytest.mark.parametrize("labels", [{}, {0: 7}, {0: 0, 11: 1}])
@pytest.mark.parametrize("communities", [3, 4, 7, 12])
@pytest.mark.parametrize("graph", [BARBELL, nx.complete_graph(12), nx.empty_graph(12)])
def test_as_many_communities_are_found_as_were_asked_for(graph, communities, labels):
    found = fg.detect(graph, labels, communities=communities)
    assert len(set(found)) == communities
    assert all(found[node] == label for node, label in labels.items())


def test_the_seed_decides_where_a_ring_is_cut():
    def cut(seed):
        return tuple(fg.detect(nx.cycle_graph(40), {}, communities=2, seed=seed))

    assert cut(1) == cut(1)
    assert len(set(map(cut, range(4)))) > 1


@pytest.mark.parametrize("spell", ["".join, list, np.array, lambda s: np.array(s, dtype=object)])
def test_symbols_may_be_strings(spell):
    source = np.random.default_rng(0).integers(2, size=2000)
    first, second = (spell(["HT"[k] for k in stream]) for stream in (source, np.roll(source, 1)))
    assert pfsa.causal_coefficient(first, second) == pytest.approx(1, abs=0.01)
    assert_array_equal(pfsa.genesess(first).emissions, pfsa.genesess(source).emissions)
    copier = pfsa.cross_genesess(first, second)
    assert_array_equal(copier.predict(first), copier.predict(source))
    with pytest.raises(ValueError, match="has 1 of 2 symbols"):
        copier.predict("TTT")
