"""Training in code, against the textbook forms of its parts."""

from functools import cache

import numpy as np
from hypothesis import strategies as st
from lemmata.numerics import ggd
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from lemmata import for_all, for_each

seeds = st.integers(0, 2**32)
METHODS = ["ggd", "dgi", "dgi-constant"]


def dense(matrix):
    return matrix.toarray() if sparse.issparse(matrix) else matrix


def adam_step(history, rate):
    """Kingma and Ba's step, from all the gradients so far."""
    ages = np.arange(len(history))[::-1]
    mean = np.average(history, axis=0, weights=0.9**ages)
    square = np.average(np.square(history), axis=0, weights=0.999**ages)
    return -rate * mean / (np.sqrt(square) + 1e-8)


@for_all("ggd-training/adam", seeds, examples=10)
def adam_is_the_textbook_one(seed):
    """Adam takes the textbook's steps, for gradients of any size."""
    history = np.random.default_rng(seed).standard_normal((6, 3)) * [1e-8, 1, 100]
    parameters, expected = {"x": np.zeros(3)}, 0
    optimiser = ggd.Adam(parameters, {"x": 0.3})
    for k, gradient in enumerate(history, 1):
        optimiser.step({"x": gradient})
        expected += adam_step(history[:k], 0.3)
        assert_allclose(parameters["x"], expected, atol=1e-12)


@for_all("ggd-training/features", st.sampled_from([1, 3, 20]), st.booleans(), seeds, examples=20)
def features_are_scaled_and_masked(filled, stored_sparse, seed):
    """Counts get unit row sums, other features rows of mean square 1; masks zero whole columns."""
    rng = np.random.default_rng(seed)
    store = sparse.csr_array if stored_sparse else np.asarray
    X = rng.uniform(0.1, 9, (8, 20)) * rng.permuted(np.tile(np.arange(20) < filled, (8, 1)), axis=1)
    evened = X / np.maximum(X.max(axis=0), 0.01) if 2 * X.sum(axis=0).max() > X.sum() else X
    counts = evened / evened.sum(axis=1, keepdims=True)
    standardised = (X - X.mean(axis=0)) / np.maximum(X.std(axis=0), 1e-9) / np.sqrt(20)
    signed = -X / np.sqrt(np.sum(X**2) / 8) if filled == 1 else -standardised
    assert_allclose(
        dense(ggd.normalize_features(store(X))), standardised if filled > 10 else counts
    )
    assert_allclose(dense(ggd.normalize_features(store(-X))), signed)
    assert_allclose(ggd.normalize_features(store(np.full((3, filled), -2))), 1 / filled)
    masked = dense(ggd.mask_columns(store(X + 1), 0.27, seed=rng))
    kept = masked.any(axis=0)
    assert kept.sum() == 15
    assert_array_equal(masked, (X + 1) * kept)


@for_each("ggd-training/large-column", [3, 30])
def a_large_column_does_not_drown_categories(categories):
    """A column with over half of the total is brought to the others' scale before rows sum to 1."""
    one_hot, income = np.eye(categories), np.linspace(1e4, 1e5, categories)[:, None]
    found = dense(ggd.normalize_features(np.hstack([one_hot, income])))
    assert_allclose(found, np.hstack([one_hot, income / 1e5]) / (1 + income / 1e5))


@for_each("ggd-training/start", METHODS)
def parameters_start_in_their_ranges(method):
    """The weights fill Xavier's range, the slope is 1/4, and the heads start as the authors'."""

    def fills(values, bound):
        assert_allclose([values.min(), values.max()], [-bound, bound], rtol=2e-3)

    start = ggd.initial_parameters(method, 60, 200)
    fills(start["weight"], np.sqrt(6 / 260))
    fills(ggd.xavier(4, 5000), np.sqrt(6 / 5004))
    assert start["weight"].shape == (60, 200) and start["slope"] == 0.25
    assert_array_equal(start["bias"], np.zeros(200))
    if method == "ggd":  # sums of 200 entries, each uniform within 1 / sqrt(200)
        assert_allclose([start["direction"].mean(), start["direction"].var()], [0, 1 / 3], atol=0.1)
        assert start["direction"].shape == (200,) and start["offset"] not in start["direction"]
    else:
        fills(start["bilinear"], np.sqrt(6 / (200 * 200 + 200)))
        assert start["offset"] == 0


@cache
def communities(seed, nodes=120):
    """Three planted groups, whose words and edges each tell them apart a little."""
    rng = np.random.default_rng(seed)
    labels = np.arange(nodes) % 3
    edges = np.triu(rng.random((nodes, nodes)) < np.where(labels[:, None] == labels, 0.15, 0.01), 1)
    words = rng.random((nodes, 60)) < np.where(labels[:, None] == np.arange(60) % 3, 0.15, 0.05)
    return edges, words, labels


@for_each("ggd-training/loop", METHODS)
def training_is_adam_on_the_whole_model(method):
    """Training equals textbook Adam, which for GGD runs on the whole projector."""
    edges, words, _ = communities(0)
    graph, X = ggd.normalize_adjacency(edges), ggd.normalize_features(words)
    rng, width = np.random.default_rng(5), 6
    model = ggd.initial_parameters(method, 60, width, seed=rng)
    rates = {"weight": 0.02, "bias": 0.01, "slope": 0.01}
    history, losses = {name: [] for name in model}, []
    for _ in range(4):
        order = rng.permutation(120)
        if method == "ggd":
            loss, gradients = ggd.ggd_loss(model, graph, ggd.mask_columns(X, 0.2, seed=rng), order)
        else:
            summary = None if method == "dgi" else np.full(width, 0.5)
            loss, gradients = ggd.dgi_loss(model, graph, X, order, summary)
        losses.append(loss)
        for name, gradient in gradients.items():
            # The logit sums the projector's columns, so each of them gets the sum's gradient.
            copies = width if method == "ggd" and name not in rates else 1
            history[name].append([gradient] * copies)
            model[name] = model[name] + adam_step(history[name], rates.get(name, 0.03)).sum(axis=0)
    options = {"method": method, "width": width, "epochs": 4, "seed": 5}
    found = ggd.train(edges, words, rates=ggd.Rates(0.02, 0.03, 0.01), **options)
    H = ggd.encode(model, graph, X)
    assert_allclose(found.losses, losses, rtol=1e-4)
    assert_allclose(
        found.embedding, ggd.global_embedding(graph, H) if method == "ggd" else H, atol=1e-3
    )


@for_each("ggd-training/defaults", [("ggd", (4e-3, 3e-4, 1e-3)), ("dgi", (1e-3, 1e-3, 1e-3))])
def defaults_are_the_documented_ones(method, rates):
    """By default, training has the documented width and rates."""
    graph = communities(0)[:2]
    stated = ggd.embed(*graph, method=method, epochs=1, width=512, rates=ggd.Rates(*rates), seed=0)
    assert_array_equal(ggd.embed(*graph, method=method, epochs=1), stated)


@for_each("ggd-training/patience", [1, 4])
def patience_keeps_the_best_weights(patience):
    """Training ends `patience` epochs after the lowest loss, with the weights that gave it."""
    edges, words, _ = communities(0)
    stopped = ggd.train(edges, words, width=8, patience=patience)
    best = int(np.argmin(stopped.losses))
    assert len(stopped.losses) == best + patience + 1
    assert_array_equal(stopped.embedding, ggd.embed(edges, words, width=8, epochs=best))


@for_each("ggd-training/probe", range(2))
def probe_is_softmax_regression(seed):
    """The probe predicts as textbook Adam does on the cross-entropy of a softmax."""
    rng = np.random.default_rng(seed)
    X, index = rng.standard_normal((300, 4)), rng.choice(3, 300, p=[0.2, 0.3, 0.5])
    ones = np.column_stack([X, np.ones(300)])
    weight, history = np.vstack([ggd.xavier(4, 3, seed=seed), np.zeros(3)]), []
    for _ in range(100):
        odds = np.exp(ones[:30] @ weight)
        history.append(ones[:30].T @ (odds / odds.sum(1)[:, None] - np.eye(3)[index[:30]]) / 30)
        weight = weight + adam_step(history, 0.01)
    found = ggd.linear_probe(X, 2 * index + 5, np.arange(30), seed=seed)
    assert_array_equal(found, 2 * np.argmax(ones @ weight, axis=1) + 5)


def error(seed, method, epochs):
    edges, words, labels = communities(seed)
    options = {"width": 32, "rates": ggd.Rates(5e-3, 5e-3, 5e-3), "seed": seed}
    embedding = ggd.embed(edges, words, method=method, epochs=epochs, **options)
    return np.mean((ggd.linear_probe(embedding, labels, np.arange(30)) != labels)[30:])


@for_each(
    "ggd-simplified-works",
    range(2),
    source="the notes on GGD, simplifying DGI",
    note="On small planted graphs. benchmarks/ggd.py makes the same comparison on Cora.",
)
def constant_summary_learns_as_well(seed):
    """With a constant summary, training halves the error and ends within 3 points of DGI."""
    constant = error(seed, "dgi-constant", 60)
    assert constant <= error(seed, "dgi-constant", 0) / 2
    assert constant <= error(seed, "dgi", 60) + 0.03
