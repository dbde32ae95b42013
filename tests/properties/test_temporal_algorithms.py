"""Algorithms 15 to 17 against dense versions of their steps, and against planted blocks."""

import numpy as np
from hypothesis import strategies as st
from lemmata.derivations.temporal.model import notes
from lemmata.numerics import temporal
from lemmata.numerics.temporal import MarkovSBM
from lemmata.numerics.temporal.embedding import extreme_eigenvectors, kmeans

from lemmata import for_all, for_each

from . import temporal_reference as reference
from .temporal_reference import close, models, planted, seeds


@for_all("temporal-very-sparse-recovery/steps", st.none() | models(7), seeds, examples=15)
def online_steps(model, seed):
    """Each step of Algorithms 15 and 16 moves every node to its likeliest block."""
    graphs, start = reference.random_graphs(7, 5, seed), np.arange(7) % 3
    result = temporal.online(graphs, 3, model, start=start)
    close(result.history[0], start)
    for t in range(1, 5):
        seen, before, after = graphs[: t + 1], result.history[t - 1], result.history[t]
        used = model or MarkovSBM(*reference.pooled_chains(seen, before, 0.5))
        scores = reference.pair_log_ratios(seen, used) @ np.eye(3)[before]
        close(scores[np.arange(7), after], scores.max(axis=1))
        close(result.moved[t - 1], np.mean(before != after))
    close(result.labels, after)
    assert result.converged == (np.array_equal(before, after) and len(set(after)) == 3)


def very_sparse_accuracy(seed, wrong_share):
    network, truth, _ = planted([200, 200], 70, (0.005, 0.6), (0.005, 0.3), seed)
    start = truth ^ (np.random.default_rng(seed).random(400) < wrong_share)
    return temporal.accuracy(truth, temporal.online(network, 2, start=start).labels)


@for_each("temporal-very-sparse-recovery", range(3), source=notes("Proposition 6.1, item 3"))
def from_a_good_start(seed):
    """At mean degree 2, 400 nodes and 70 snapshots, Algorithm 16 finds 99% of the labels from a
    start that is 80% right."""
    return very_sparse_accuracy(seed, 0.2) >= 0.99


@for_each("temporal-very-sparse-recovery/unconditional", range(30), expected="hypothesis")
def from_a_random_start(seed):
    """In the same setting, Algorithm 16 finds 75% of the labels from a random start."""
    accuracy = very_sparse_accuracy(seed, 0.5)
    assert accuracy >= 0.75, f"the accuracy is {accuracy}"


@for_each("temporal-weights-may-be-negative/eigenvectors", [60, 260])
def eigenvectors(n):
    """Both ends of a spectrum with repeated eigenvalues are found."""
    rng = np.random.default_rng(n)
    values = np.r_[-3, -2, np.linspace(-1, 1, n - 4), 2, 2]
    basis = np.linalg.qr(rng.standard_normal((n, n)))[0]
    matrix = basis * values @ basis.T
    found, vectors = extreme_eigenvectors(lambda block: matrix @ block, n, 2, rng)
    close(found, [-3, -2, 2, 2], 1e-6)
    close(matrix @ vectors, vectors * found, 1e-4)
    close(vectors.T @ vectors, np.eye(4))


@for_each("temporal-weights-may-be-negative/k-means", range(3))
def k_means(seed):
    """k-means finds clouds of very unequal sizes, and always ends at a fixed point."""
    rng = np.random.default_rng(seed)
    truth = np.repeat(np.arange(6), [200, 60, 20, 5, 5, 5])
    noise = rng.standard_normal((len(truth), 6))
    assert temporal.accuracy(truth, kmeans(np.eye(6)[truth] + noise / 50, 6, rng)) == 1
    points = noise[:60, :2]
    labels = kmeans(points, 3, rng)
    centres = np.array([points[labels == block].mean(axis=0) for block in range(3)])
    close(np.linalg.norm(points[:, None] - centres, axis=2).argmin(axis=1), labels)


@for_each("temporal-weights-may-be-negative/code", [0])
def spectral_methods(seed):
    """When only persistence differs, Algorithm 17 needs persistent edges to weigh more; the
    signed variant also finds blocks whose edges are shorter-lived."""
    network, truth, _ = planted([120, 100, 80], 30, (0.04, 0.8), (0.04, 0.2), seed, spread=0.8)
    assert temporal.accuracy(truth, temporal.spectral(network, 3, 0, 1)) >= 0.98
    assert temporal.accuracy(truth, temporal.spectral(network, 3)) < 0.6
    network, truth, model = planted([120, 100, 80], 6, (0.04, 0.2), (0.04, 0.8), seed)
    assert temporal.accuracy(truth, temporal.signed_spectral(network, 3, model)) >= 0.98
    network, truth, model = planted([100, 100], 2, (0.15, 0.5), (0.02, 0.5), seed)
    assert temporal.accuracy(truth, temporal.online(network, 2, model).history[0]) >= 0.98


@for_each("temporal-weights-may-be-negative/restarts", [400])
def restarts(n):
    """Where the spectrum has no gap, restarts reach the stated residual, and then stop."""
    values, products = np.linspace(-1, 1, n)[:, None], []

    def operator(block):
        products.append(block.shape[1])
        return values * block

    found, vectors = extreme_eigenvectors(operator, n, 2, np.random.default_rng(0), 500)
    close(found[2:], values[-2:, 0])
    assert 1e-9 < np.linalg.norm(values * vectors - vectors * found, axis=0)[2:].max() < 1e-6
    assert len(products) < 1000


def dense_spectral(matrix, count, k, seed, unit):
    vectors = np.linalg.eigh(matrix)[1][:, -count:]
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True) if unit else 1
    return kmeans(vectors / lengths, k, np.random.default_rng(seed))


@for_each("temporal-weights-may-be-negative/dense", range(3))
def spectral_by_dense_algebra(seed):
    """On graphs with no blocks, where every detail shows, each spectral method splits the stated
    matrix: normalised weights, the regularised first snapshot, or the centred log-ratios."""
    graphs = reference.random_graphs(40, 3, seed, 0.25)
    (_, new), (_, persistent) = reference.count_matrices(graphs)

    def normalised(graph, extra):
        degrees = graph.sum(axis=1) + extra
        return dense_spectral(graph / np.sqrt(np.outer(degrees, degrees)), 3, 3, seed, True)

    close(temporal.spectral(graphs, 3, seed=seed), normalised(new + persistent, 0))
    close(
        temporal.online(graphs, 3, seed=seed).history[0],
        normalised(graphs[0], graphs[0].sum() / 40),
    )
    model = MarkovSBM(temporal.Chain(0.3, 0.3, 0.6), temporal.Chain(0.2, 0.2, 0.2))
    ratios, centring = reference.pair_log_ratios(graphs, model), np.eye(40) - 1 / 40
    labels = dense_spectral(centring @ ratios @ centring, 2, 3, seed, False)
    for _ in range(10):
        labels = (ratios @ np.eye(3)[labels]).argmax(axis=1)
    close(temporal.signed_spectral(graphs, 3, model, seed=seed), labels)
