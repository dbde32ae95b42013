"""`detect` as a user calls it, also on the real graphs."""

import runpy
from pathlib import Path
from types import SimpleNamespace

import networkx as nx
import numpy as np
import pytest
from lemmata.numerics import factor_graph as fg
from lemmata.properties import factor_graph_data as data
from lemmata.properties import test_factor_graph_real as real
from lemmata.properties.factor_graph_reference import first_of_each, planted, same_partition
from scipy import sparse

BENCHMARKS = Path(__file__).parents[2] / "benchmarks"
needs_data = pytest.mark.skipif(
    not data.IS_PRESENT,
    reason="set LEMMATA_DATA to a folder whose networks/ holds dolphins, email-Eu-core and DBLP",
)
ON_DOLPHINS = [pytest.param(figure, marks=needs_data) for figure in ("4b", "5b")]
BARBELL, HALVES = nx.to_numpy_array(nx.barbell_graph(6, 0)), np.arange(12) // 6
FORMATS = [
    getattr(sparse, f"{layout}_{kind}")
    for layout in ("csr", "csc", "coo", "lil", "dok", "bsr", "dia")
    for kind in ("array", "matrix")
]


@pytest.mark.parametrize(
    "form", [*FORMATS, np.ndarray.tolist, np.triu, np.bool_, np.uint8, lambda a: a * 1e-200]
)
def test_any_form_of_a_graph_gives_the_same_labels(form):
    assert np.array_equal(fg.detect(form(BARBELL), first_of_each(HALVES)), HALVES)


def test_labels_keep_their_numbers_and_the_arguments_stay_as_they_were():
    truth = np.array([10**12, 7])[HALVES]
    graph, labels = sparse.csr_array(3 * BARBELL), first_of_each(truth)
    assert np.array_equal(fg.detect(graph, labels), truth)
    assert np.array_equal(labels, first_of_each(truth))
    assert np.array_equal(graph.toarray(), 3 * BARBELL)


@pytest.mark.parametrize(("cliques", "size"), [(2, 6), (4, 4), (6, 4), (8, 8)])
@pytest.mark.parametrize("label", [-1, 40])
def test_communities_are_found_with_one_label_or_none(cliques, size, label):
    graph, truth = nx.ring_of_cliques(cliques, size), np.arange(cliques * size) // size
    found = fg.detect(nx.to_numpy_array(graph), np.r_[label, np.full(len(truth) - 1, -1)])
    assert same_partition(found, truth)
    assert found.max() == max(label, cliques - 1)


@pytest.mark.parametrize("sizes", [(60, 60), (150, 20), (70, 40, 25, 25)])
@pytest.mark.parametrize("seed", range(2))
def test_planted_groups_are_found_from_two_labels_each(sizes, seed):
    graph, truth = planted(sizes, 0.3, 0.03, np.random.default_rng(seed))
    assert np.mean(fg.detect(graph, first_of_each(truth, 2)) == truth) >= 0.95


def test_constraints_alone_split_a_graph_that_has_no_groups():
    must = [(node, node + 2) for node in range(10)]
    found = fg.detect(np.ones((12, 12)), np.full(12, -1), must, [(0, 1)], communities=2)
    assert same_partition(found, np.arange(12) % 2)


def test_each_component_keeps_its_label_whatever_its_size():
    graph = nx.disjoint_union_all([nx.cycle_graph(60), nx.path_graph(4), nx.empty_graph(2)])
    labels = data.only(np.repeat([5, 2, 9], [60, 4, 2]), [0, 60, 64])
    found = fg.detect(nx.to_scipy_sparse_array(graph), labels)
    assert found[:65].tolist() == [5] * 60 + [2] * 4 + [9]
    assert found[65] in (2, 5, 9)


@pytest.mark.parametrize("seed", range(40))
def test_any_tiny_input_gets_labels_that_keep_the_given_ones(seed):
    rng = np.random.default_rng(seed)
    nodes = 1 + seed % 8
    graph = (rng.random((nodes, nodes)) < rng.choice([0, 0.2, 1])) * rng.lognormal(0, 9, nodes)
    labels = rng.choice([-1, -1, -1, 3, 8], nodes)
    must, cannot = (rng.integers(nodes, size=(rng.integers(3), 2)) for _ in range(2))
    found = fg.detect(graph, labels, must, cannot)
    assert found.min() >= 0
    assert np.array_equal(np.where(labels < 0, -1, found), labels)


def test_too_many_communities_without_labels_are_refused():
    with pytest.raises(ValueError, match="more than 500 communities"):
        fg.detect(sparse.eye_array(600, k=1), np.full(600, -1), communities=501)


def test_the_spin_glass_has_a_community_for_each_label():
    graph, truth = nx.to_numpy_array(nx.ring_of_cliques(3, 5)), np.arange(15) // 5
    assert same_partition(fg.spin_glass(graph, first_of_each(truth)), truth)


@pytest.mark.parametrize("figure", ["4a", "5a", *ON_DOLPHINS])
def test_the_worked_examples_are_solved(figure):
    priors, truth = data.example(figure)
    assert fg.f_measure(fg.detect(*priors), truth) >= 0.9


@pytest.mark.parametrize(
    ("name", "whole", "split"),
    [("karate", 54.67, 48.56), pytest.param("dolphins", 136.00, 130.63, marks=needs_data)],
)
def test_fg_modularity_the_edge_factors_prefer_one_community(name, whole, split):
    graph, truth = data.network(name)
    model = fg.build_model(graph, data.pairs(""), data.pairs(""))
    coupling, inside = model.coupling((1, 0, 0)), np.equal(*truth[model.pairs.ends.T])
    assert (round(coupling.sum(), 2), round(coupling[inside].sum(), 2)) == (whole, split)


def test_what_the_paper_says_of_karate_needs_no_data():
    real.sizes(*real.SIZES[0])
    real.priors("5a", 3, 5)
    real.robust("karate", 0.1)


@needs_data
def test_departments_are_found_better_than_by_the_harmonic_function(monkeypatch):
    monkeypatch.syspath_prepend(BENCHMARKS)
    bench = SimpleNamespace(**runpy.run_path(BENCHMARKS / "factor_graph.py"))
    ours, theirs = (
        bench.on_a_tenth(method, *data.network("email-eu-core"), seed=0)[:2]
        for method in (fg.detect, bench.harmonic_function)
    )
    assert np.greater(ours, theirs).all()
