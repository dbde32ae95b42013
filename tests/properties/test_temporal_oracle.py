"""The MAP step against the enumerated posterior, and the relaxation against its certificate."""

import numpy as np
from hypothesis import strategies as st
from lemmata.derivations.temporal import oracle as derived
from lemmata.numerics import temporal
from lemmata.numerics.temporal import Chain, MarkovSBM, Oracle

from lemmata import crosscheck, for_all, for_each

from . import temporal_reference as reference
from .temporal_reference import close, models, probabilities, random_graphs, seeds

lambda_k = crosscheck(
    "temporal-oracle-lambda-k/code",
    derived.lambda_k.result,
    lambda K, rho: temporal.match_reward(K, rho),
    assume=derived.ORACLE,
    strict=True,
)


def step_ratios(graphs, model):
    return reference.pair_log_ratios(graphs, model) - reference.pair_log_ratios(graphs[:1], model)


def compare_posteriors(model, graphs, oracle, joint, said):
    """`joint[b, a]` is the chance that a node lies in block b and that the oracle says a."""
    scores, ratios = temporal.step_scores(*graphs, model), step_ratios(graphs, model)
    every = reference.labellings(len(said), len(joint))
    posterior = np.array(
        [np.exp(ratios[z[:, None] == z].sum() / 2) * joint[z, said].prod() for z in every]
    )
    found = np.exp([temporal.map_objective(scores, oracle, z) / 2 for z in every])
    close(np.log(found / found.sum()), np.log(posterior / posterior.sum()))


@for_all(
    "temporal-oracle-lambda-k/posterior",
    models(3),
    st.integers(2, 4),
    probabilities,
    seeds,
    examples=15,
)
def uniform_errors(model, k, error_rate, seed):
    """With the match reward, the objective gives the enumerated posterior of every labelling."""
    said = np.random.default_rng(seed).integers(k, size=3)
    joint = np.where(np.eye(k), 1 - error_rate, error_rate / (k - 1))
    oracle = Oracle.uniform(said, k, error_rate)
    compare_posteriors(model, random_graphs(3, 2, seed), oracle, joint, said)


@for_all("temporal-oracle-confusion/code", models(3), seeds, examples=10)
def any_confusion(model, seed):
    """With any confusion matrix and prior, the objective gives the enumerated posterior."""
    rng = np.random.default_rng(seed)
    said, (prior, *confusion) = rng.integers(3, size=3), rng.dirichlet(np.ones(3), 4)
    oracle = Oracle.confused(said, confusion, prior)
    compare_posteriors(model, random_graphs(3, 2, seed), oracle, prior[:, None] * confusion, said)


@for_all("temporal-oracle-two-lambda/ascent", models(9), st.integers(2, 4), seeds, examples=25)
def ascent(model, k, seed):
    """The ascent ends no lower than the oracle's labels, where no single move is a gain."""
    graphs, said = random_graphs(9, 2, seed), np.random.default_rng(seed).integers(k, size=9)
    scores, oracle = temporal.step_scores(*graphs, model), Oracle.uniform(said, k, 0.4)
    labels = temporal.map_labels(scores, oracle)
    gains = step_ratios(graphs, model) @ np.eye(k)[labels] + oracle.log_weights
    close(gains[np.arange(9), labels], gains.max(axis=1), 1e-8)
    start, end = (temporal.map_objective(scores, oracle, z) for z in (said, labels))
    assert end >= start - 1e-9


def certify(model, graphs, said, error_rate, degrees):
    found = temporal.relax(temporal.step_scores(*graphs, model), said, error_rate, degrees=degrees)
    reward, n = np.log((1 - error_rate) / error_rate), len(said)
    D = np.eye(n) if degrees is None else np.diag(degrees)
    quadratic = reward * np.eye(n) - step_ratios(graphs, model)
    close((quadratic - found.multiplier * D) @ found.y, reward * (2 * said - 1), 1e-6)
    close(found.y @ D @ found.y, np.trace(D), 1e-6)
    lowest = np.linalg.eigvalsh(quadratic / np.sqrt(np.outer(np.diag(D), np.diag(D))))[0]
    close(found.lowest_eigenvalue, lowest, 1e-8)
    assert found.multiplier <= lowest + 1e-8
    assert np.array_equal(found.labels, found.y > 0)


@for_all(
    "temporal-oracle-binary-relaxation/code",
    models(8),
    probabilities,
    st.booleans(),
    seeds,
    examples=20,
)
def relaxation(model, error_rate, weighted, seed):
    """The relaxed solution is stationary and feasible, with its multiplier below the spectrum."""
    rng = np.random.default_rng(seed)
    degrees = rng.uniform(0.5, 3, 8) if weighted else None
    certify(model, random_graphs(8, 2, seed), rng.integers(2, size=8), error_rate, degrees)


@for_each("temporal-oracle-binary-relaxation/hard-case", [0.1, 0.4, 0.5])
def hard_case(error_rate):
    """The certificate holds when the oracle is orthogonal to the lowest eigenvector."""
    model = MarkovSBM(Chain(0.5, 0.3, 0.9), Chain(0.5, 0.1, 0.2))
    certify(model, np.tile(1 - np.eye(6), (2, 1, 1)), np.arange(6) % 2, error_rate, None)


@for_each("temporal-oracle-one-step/order-of-moves", range(3))
def moves_one_at_a_time(seed):
    """Each sweep visits the nodes that would gain at its start, and moves each to its best block
    given all the moves before it."""
    model = temporal.MarkovSBM(temporal.Chain(0.3, 0.3, 0.6), temporal.Chain(0.1, 0.1, 0.3))
    graphs, rng = random_graphs(30, 2, seed, 0.2), np.random.default_rng(seed)
    oracle = Oracle(rng.standard_normal((30, 3)))
    ratios, labels = step_ratios(graphs, model), oracle.log_weights.argmax(axis=1)

    def best():
        return (ratios @ np.eye(3)[labels] + oracle.log_weights).argmax(axis=1)

    while (restless := np.flatnonzero(best() != labels)).size:
        for node in restless:
            labels[node] = best()[node]
    close(temporal.map_labels(temporal.step_scores(*graphs, model), oracle), labels)
