import os
import runpy
from pathlib import Path

import numpy as np
import pytest
from lemmata.numerics import ggd
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

LABELS = np.arange(150) % 3
RNG = np.random.default_rng(0)
EDGES = np.triu(RNG.random((150, 150)) < np.where(LABELS[:, None] == LABELS, 0.15, 0.01), 1)
WORDS = RNG.random((150, 90)) < np.where(LABELS[:, None] == np.arange(90) % 3, 0.1, 0.04)
MEASURED = RNG.standard_normal((3, 20))[LABELS] * 0.4 + RNG.standard_normal((150, 20))


def embed(adjacency=EDGES, features=WORDS, **options):
    return ggd.embed(adjacency, features, **{"width": 16, "epochs": 5} | options)


@pytest.mark.parametrize(
    "features", [WORDS, MEASURED, (MEASURED + 100) * np.geomspace(1, 1e6, 20), np.eye(150)]
)
def test_any_kind_of_features_separates_the_groups(features):
    embedding = ggd.embed(EDGES, features, width=64)
    assert np.mean(ggd.linear_probe(embedding, LABELS, np.arange(30)) == LABELS) > 0.9


@pytest.mark.parametrize("store", [sparse.csr_array, sparse.coo_matrix, np.ndarray.tolist])
@pytest.mark.parametrize("features", [WORDS, MEASURED])
def test_storage_does_not_matter(store, features):
    expected = embed(EDGES, features)
    assert_allclose(embed(store(EDGES | EDGES.T), store(features)), expected, atol=1e-5)


def test_the_seed_decides_and_the_input_is_untouched():
    adjacency, features = sparse.csr_array(EDGES * 1.0), sparse.csr_array(WORDS * 1.0)
    assert_array_equal(embed(adjacency, features, seed=3), embed(seed=3))
    assert not np.allclose(embed(seed=3), embed(seed=4))
    assert_array_equal(adjacency.toarray(), EDGES)
    assert_array_equal(features.toarray(), WORDS)


@pytest.mark.parametrize("method", ["ggd", "dgi"])
@pytest.mark.parametrize(
    ("adjacency", "features"),
    [([[0]], [[1]]), (np.zeros((3, 3)), np.eye(3, 2)), (np.ones((3, 3)), np.zeros((3, 4)))],
)
def test_degenerate_graphs_give_finite_embeddings(method, adjacency, features):
    embedding = embed(adjacency, features, method=method)
    assert embedding.shape == (len(features), 16) and np.isfinite(embedding).all()


def test_constant_features_keep_the_degrees():
    assert np.ptp(embed(features=np.ones((150, 1))), axis=0).all()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"adjacency": EDGES[:3]}, "must be square"),
        ({"adjacency": -1.0 * EDGES}, "negative weights"),
        ({"adjacency": "graph"}, "real numbers"),
        ({"features": WORDS[:3]}, "3 rows, but the graph has 150 nodes"),
        ({"features": np.ones(150)}, "non-empty matrix"),
        ({"features": MEASURED * np.nan}, "NaN"),
        ({"method": "gcn"}, "method must be one of"),
        ({"width": 0}, "width"),
        ({"epochs": -1}, "epochs"),
        ({"patience": 0}, "patience"),
    ],
)
def test_bad_input_names_its_cause(change, message):
    with pytest.raises(ValueError, match=message):
        embed(**change)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ggd.Rates(weight=-1), "rates"),
        (lambda: ggd.linear_probe(MEASURED, LABELS[:5], [0]), "150 entries"),
        (lambda: ggd.linear_probe(MEASURED, LABELS, LABELS > 5), "selects no node"),
        (lambda: ggd.jensen_shannon([1, 1], [0.5, 0.5]), "sum to 1"),
    ],
)
def test_the_parts_refuse_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_ggd_learns_cora():
    path = Path(os.environ.get("LEMMATA_DATA", ""), "cora_planetoid.npz")
    if not path.exists():
        pytest.skip("set LEMMATA_DATA to the folder that holds cora_planetoid.npz")
    benchmark = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "ggd.py"))
    adjacency, features, data = benchmark["load_cora"](path)
    # Propagating the features, with no training at all, reaches 79.
    assert benchmark["accuracy"](ggd.embed(adjacency, features), data) > 82
