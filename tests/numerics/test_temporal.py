"""Reference values, awkward inputs and refusals. The mathematics is checked in the audit."""

import math
import os
from pathlib import Path

import numpy as np
import pytest
from lemmata.numerics import temporal
from lemmata.numerics.temporal import Chain, DynamicSBM, MarkovSBM, Oracle
from scipy import sparse

MODEL = MarkovSBM(Chain.stationary(0.2, 0.7), Chain.stationary(0.05, 0.3))
TRUTH = np.repeat([0, 1], [35, 25])
NETWORK = temporal.sample(MODEL, TRUTH, 6)
TRIANGLE = 1 - np.eye(3)
STEP = temporal.step_scores(TRIANGLE, TRIANGLE, MODEL)


def test_divergences_match_the_reference_values():
    inside, across = Chain(0.25, 0.075, 0.7), Chain(0.15, 0.105, 0.3)
    assert temporal.lifetime_hellinger(0.7, 0.3) == pytest.approx(0.1541043424)
    assert temporal.information_rate(inside, across) == pytest.approx(0.02986841405)
    found = [temporal.sparse_divergence(inside, across, length) for length in (1, 2, 10)]
    assert found == pytest.approx([0.01270166538, 0.04755281952, 0.290706813])


@pytest.mark.parametrize(("u", "exact", "script"), [(1.5, 7, 13), (2.5, 7, 14), (4, 5, 11)])
def test_thresholds_match_the_reference_values(u, exact, script):
    scale = math.log(500) / 500
    chains = Chain.stationary(u * scale, 0.7), Chain.stationary(1.5 * scale, 0.3)
    assert temporal.recovery_threshold(*chains, 500, 2) == exact
    assert temporal.recovery_threshold(*chains, 500, 2, rule="k-squared") == script


def test_equal_chains_are_never_told_apart_and_disjoint_ones_at_once():
    for rule in ("exact", "asymptotic", "k-squared"):
        assert temporal.recovery_threshold(MODEL.inside, MODEL.inside, 99, 2, rule=rule) == math.inf
    assert temporal.renyi_divergence(Chain(1, 1, 1), Chain(0, 0, 0), 3) == math.inf
    assert temporal.lifetime_hellinger(1, 0.5) == pytest.approx(1)


@pytest.mark.parametrize(
    "form",
    [
        np.asarray,
        np.triu,
        lambda graph: graph.astype(bool),
        lambda graph: graph.tolist(),
        sparse.csr_matrix,
        sparse.csc_array,
        sparse.coo_matrix,
        sparse.lil_array,
    ],
)
def test_every_form_of_input_gives_the_same_labels(form):
    labels = temporal.cluster([form(graph.toarray()) for graph in NETWORK], 2)
    assert np.array_equal(labels, temporal.cluster(NETWORK, 2))
    assert temporal.accuracy(TRUTH, labels) == 1


def test_a_stored_zero_is_not_an_edge():
    graph = sparse.csr_array(TRIANGLE)
    graph.data[:] = 0
    assert temporal.as_snapshots([graph])[0].nnz == 0


@pytest.mark.parametrize("k", [1, 2, 3, 6])
@pytest.mark.parametrize("graph", [1 - np.eye(6), np.eye(6, k=1), np.kron(np.eye(2), TRIANGLE)])
@pytest.mark.parametrize("length", [1, 3])
def test_degenerate_graphs_get_valid_labels(graph, k, length, recwarn):
    for labels in (
        temporal.cluster([graph] * length, k),
        temporal.variational_em([graph] * length, k).labels,
    ):
        assert labels.shape[-1] == 6
        assert set(labels.ravel()) <= set(range(k))
    assert not recwarn.list


def test_separate_cliques_are_found_whatever_their_sizes():
    truth = np.repeat(np.arange(4), [30, 12, 5, 4])
    assert temporal.accuracy(truth, temporal.cluster([truth[:, None] == truth] * 2, 4)) == 1


def test_spectral_clustering_marks_nodes_of_degree_zero():
    labels = temporal.spectral([np.pad(graph.toarray(), (0, 2)) for graph in NETWORK], 2)
    assert list(labels[-2:]) == [-1, -1]
    assert temporal.accuracy(TRUTH, labels[:-2]) == 1


def test_online_clustering_reports_whether_it_settled():
    assert temporal.online(temporal.sample(MODEL, TRUTH, 20), 2).converged
    noise = temporal.sample(MarkovSBM(MODEL.across, MODEL.across), TRUTH, 3)
    assert not temporal.online(noise, 2, start=np.arange(60) % 2).converged


def test_a_large_weighted_model_needs_no_dense_matrix():
    n = 50_000
    theta = np.random.default_rng(0).lognormal(0, 0.5, n)
    model = MarkovSBM(Chain.stationary(4e-5, 0.7), Chain.stationary(2e-5, 0.3), theta)
    truth = np.arange(n) % 2
    network = temporal.sample(model, truth, 3)
    right, wrong = (temporal.log_likelihood(network, z, model) for z in (truth, np.sort(truth)))
    assert wrong < right < 0


def test_the_oracle_step_tracks_changing_labels():
    model = MarkovSBM(Chain.stationary(0.05, 0.7), Chain.stationary(0.02, 0.3))
    history = temporal.sample_labels([0.5, 0.5], [[0.98, 0.02], [0.02, 0.98]], 300, 15)
    network = temporal.sample(model, history, 15)
    climbed = relaxed = history[0]
    for t in range(1, 15):
        scores = temporal.step_scores(network[t - 1], network[t], model)
        climbed = temporal.map_labels(scores, Oracle.uniform(climbed, 2, 0.1))
        relaxed = temporal.relax(scores, relaxed, 0.1).labels
    assert min(np.mean(found == history[-1]) for found in (climbed, relaxed)) > 0.9
    assert np.mean(history[0] == history[-1]) < 0.85


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: temporal.cluster([], 2), "no snapshots"),
        (lambda: temporal.cluster(TRIANGLE, 2), "sequence of square matrices"),
        (lambda: temporal.cluster(sparse.csr_array(TRIANGLE), 2), "for one graph"),
        (lambda: temporal.cluster([TRIANGLE, np.eye(4)], 2), "snapshot 1 has 4 nodes"),
        (lambda: temporal.cluster([-TRIANGLE], 2), "negative"),
        (lambda: temporal.cluster([TRIANGLE * np.nan], 2), "finite"),
        (lambda: temporal.cluster([TRIANGLE], 4), "from 1 to 3"),
        (lambda: temporal.cluster([TRIANGLE], 2.0), "integer"),
        (lambda: temporal.cluster([np.eye(3)], 2), "only 0 nodes ever have an edge"),
        (lambda: temporal.from_contacts([[0, 1]]), r"rows \(time, i, j\)"),
        (lambda: temporal.from_contacts([[0, 1.5, 2]]), "non-negative integers"),
        (lambda: temporal.from_contacts([[0, 1, 5]], 3), "at least 6"),
        (lambda: temporal.from_contacts([[0, 1, 2**40]]), "renumber"),
        (lambda: temporal.spectral(NETWORK, 2, -1, 1), "non-negative weights"),
        (lambda: temporal.online([TRIANGLE], 2), "number of snapshots"),
        (lambda: temporal.objective(NETWORK, [0, 1], MODEL), "each of 60 nodes"),
        (
            lambda: temporal.objective(NETWORK, TRUTH, MarkovSBM(Chain(1, 0, 0), MODEL.across)),
            "0 or 1",
        ),
        (lambda: Chain(0.5, 2, 0.5), "birth must be a probability"),
        (lambda: Chain.stationary(0.9, 0.1), "no birth rate"),
        (lambda: MarkovSBM(MODEL.inside, MODEL.across, [3, 3]), "raises the probability"),
        (
            lambda: temporal.rate_components(
                NETWORK, MarkovSBM(Chain(1, 0, 0.5), Chain(1, 0, 0.25))
            ),
            "no transition rate",
        ),
        (lambda: temporal.resolution(MarkovSBM(MODEL.inside, MODEL.inside), 2), "vanish"),
        (lambda: temporal.match_reward(2, 0), "strictly between"),
        (lambda: Oracle.confused([0], [[0.5, 0.6], [0.5, 0.5]]), "sum to 1"),
        (lambda: temporal.relax(STEP, [0, 1, 1], 0.1, degrees=[1, -1, 1]), "positive"),
        (lambda: temporal.variational_em(NETWORK, 2, e_step="fast"), "E-step must be one of"),
        (lambda: DynamicSBM([0.5, 0.5], np.eye(2), [[0.1, 0.2], [0.3, 0.1]]), "symmetric"),
    ],
)
def test_bad_input_is_refused_with_its_cause(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize(
    ("name", "target"),
    [
        ("highschool2011", 0.99),
        ("highschool2012", 0.96),
        ("highschool2013", 0.99),
        ("primaryschool", 0.99),
    ],
)
def test_school_classes_are_found(name, target):
    folder = Path(os.environ.get("LEMMATA_DATA", "")) / "schools"
    if not folder.is_dir():
        pytest.skip("set LEMMATA_DATA to a folder that holds the SocioPatterns school data")
    contacts = np.loadtxt(folder / f"{name}_contacts.csv.gz", int, delimiter=",", skiprows=1)
    classes = np.loadtxt(folder / f"{name}_classes.csv", str, delimiter=",", skiprows=1)[:, 1]
    labels = temporal.cluster(temporal.from_contacts(contacts), len(set(classes)))
    assert temporal.accuracy(classes, labels) >= target
