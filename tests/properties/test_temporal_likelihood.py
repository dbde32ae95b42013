"""The likelihood, the counts and the samplers against the model's definition."""

from itertools import product

import numpy as np
from hypothesis import strategies as st
from lemmata.derivations.temporal import likelihood as derived
from lemmata.derivations.temporal import model as symbols
from lemmata.numerics import temporal
from lemmata.numerics.temporal import Chain, MarkovSBM
from lemmata.numerics.temporal import likelihood as code
from scipy import sparse

from lemmata import crosscheck, for_all, statistical
from lemmata.notation import one_of

from . import temporal_reference as reference
from .temporal_reference import close, models, random_graphs, seeds

lengths = st.integers(1, 5)

e1 = crosscheck(
    "temporal-expansion-e1/code",
    derived.in_model(derived.e1.result).subs(symbols.x, 1),
    lambda A, mu1, nu1: code.initial_log_ratio(A, mu1, nu1),
    assume=[one_of(derived.A, 0, 1), symbols.mu1 < 1, symbols.nu1 < 1],
    strict=True,
)
e2 = crosscheck(
    "temporal-expansion-e2/code",
    derived.in_model(derived.e2.result).subs(symbols.x, 1),
    lambda A_old, A_new, P01, P11, Q01, Q11: code.transition_log_ratio(
        A_old, A_new, P01, P11, Q01, Q11
    ),
    assume=[*symbols.BINARY_STEP, symbols.P01 < 1, symbols.Q01 < 1, *symbols.PERSISTENCES],
    strict=True,
)


@for_all("temporal-mle-objective/code", models(4), lengths, seeds, examples=12)
def objective_against_brute_force(model, length, seed):
    """On sampled networks, for every partition of four nodes, the log-likelihood is the brute-force
    one and the objective is twice that, less a constant."""
    network = temporal.sample(model, [0, 0, 1, 2], length, seed=seed)
    inside, across = (
        reference.pair_log_probabilities(reference.dense(network), model, chain)
        for chain in (model.inside, model.across)
    )
    for labels in reference.labellings(4, 4):
        if all(list(labels).index(block) == block for block in labels):  # each partition once
            brute = np.where(labels[:, None] == labels, inside, across).sum() / 2
            close(temporal.log_likelihood(network, labels, model), brute)
            close(temporal.objective(network, labels, model), 2 * brute - across.sum())


@for_all("temporal-new-persistent-regroup/code", reference.chains, reference.chains, examples=10)
def regrouped_pair_term(inside, across):
    """For every path of four states, the notes' regrouped term is the code's pair score."""
    states = [derived.path[t] for t in (1, 2, 3, 4)]
    term = reference.as_function(
        derived.in_model(derived.pair_term(4)),
        symbols.x,
        *reference.CHAIN_SYMBOLS,
        *states,
    )
    model = MarkovSBM(inside, across, [0.5, 1.5])
    for path in product((0, 1), repeat=4):
        graphs = np.multiply.outer(path, [[0, 1], [1, 0]])
        wanted = 2 * term(0.75, *reference.parameters(model), *path)
        close(temporal.objective(graphs, [0, 0], model), wanted)


@for_all("temporal-mle-objective/scores", models(7), lengths, seeds, examples=20)
def sparse_scores(model, length, seed):
    """The sparse pair scores, and their sums by block, are those of the dense matrix."""
    graphs = random_graphs(7, length, seed, 0.2)
    labels = np.random.default_rng(seed).integers(3, size=7)
    scores = code.pair_log_ratios(temporal.transition_counts(graphs), model)
    wanted = reference.pair_log_ratios(graphs, model)
    close(scores.toarray(), wanted)
    close(scores.by_block(labels, 3), wanted @ np.eye(3)[labels])


@for_all("temporal-mle-objective/renaming", models(6), lengths, seeds, examples=10)
def renaming(model, length, seed):
    """Renaming nodes and blocks changes neither the likelihood nor the accuracy."""
    rng = np.random.default_rng(seed)
    graphs, labels = random_graphs(6, length, seed), rng.integers(3, size=6)
    order, names = rng.permutation(6), rng.permutation(5)
    renamed = MarkovSBM(model.inside, model.across, model.weights(6)[order], start=model.start)
    close(
        temporal.log_likelihood(graphs[:, order][:, :, order], names[labels[order]], renamed),
        temporal.log_likelihood(graphs, labels, model),
    )
    guess = rng.integers(3, size=6)
    matchings = [m for m in reference.labellings(3, 3) if len(set(m)) == 3]
    close(
        temporal.accuracy(labels, names[guess]),
        max(np.mean(matching[guess] == labels) for matching in matchings),
    )


@for_all("temporal-index-shift/code", st.integers(4, 7), lengths, seeds, examples=25)
def counts_and_estimates(n, length, seed):
    """The sparse transition counts, and the rates pooled from them, are the dense ones."""
    graphs = random_graphs(n, length, seed)
    counts, wanted = temporal.transition_counts(graphs), reference.count_matrices(graphs)
    met = graphs.any(axis=0)
    found = [[counts.absent, counts.new], [counts.vanished, counts.persistent]]
    close([[counts.pairs.matrix(c).toarray() for c in row] for row in found], wanted * met)
    close(counts.pairs.matrix(counts.first).toarray(), graphs[0])
    labels = np.arange(n) % 2
    for smoothing, options in ((0.5, {}), (2, {"smoothing": 2})):
        close(
            reference.parameters(temporal.estimate(graphs, labels, **options)),
            reference.parameters(MarkovSBM(*reference.pooled_chains(graphs, labels, smoothing))),
        )


@for_all("temporal-time-factorisation/snapshots", st.integers(2, 6), seeds, examples=10)
def snapshots_are_kept(length, seed):
    """Dense, sparse and triangular matrices, slices and contact tables give the same snapshots."""
    graphs = random_graphs(5, length, seed)
    graphs[:, 0, 4] = graphs[:, 4, 0] = 1
    for form in (np.triu, sparse.csr_array, sparse.coo_array, lambda g: 3 * g + np.eye(5)):
        close(reference.dense(temporal.as_snapshots(map(form, graphs))), graphs)
    close(reference.dense(temporal.as_snapshots(graphs)[1::2]), graphs[1::2])
    table = np.random.default_rng(seed).permutation(np.argwhere(graphs) * [20, 1, 1] + [130, 0, 0])
    close(reference.dense(temporal.from_contacts(table)), graphs)
    merged = [graphs[t : t + 2].any(axis=0) for t in range(0, length, 2)]
    close(reference.dense(temporal.from_contacts(table, window=40)), merged)


@for_all("temporal-stationary-exact/code", st.integers(1, 10), reference.probabilities, examples=20)
def stationary_chain(twentieths, persistence):
    """A stationary chain keeps its density."""
    chain = Chain.stationary(twentieths / 20, persistence)
    close(chain.initial @ chain.transitions, [1 - twentieths / 20, twentieths / 20])


PATHS = list(product((0, 1), repeat=3))
INSIDE, ACROSS = Chain(0.3, 0.4, 0.8), Chain(0.15, 0.2, 0.4)
GROUP = 70
WEIGHTS = np.array([0.7, 1.0, 1.5])


def sampled_paths(start):
    """Six groups of nodes, by block and weight. Pairs are independent, so one network suffices."""
    groups = [(0, 1), (1, 2), (3, 5), (0, 4), (2, 5)]
    blocks, theta = np.arange(6) // 3, np.tile(WEIGHTS, 2)
    model = MarkovSBM(INSIDE, ACROSS, np.repeat(theta, GROUP), start=start)

    def path_indicators(rng, size):
        graphs = reference.dense(temporal.sample(model, np.repeat(blocks, GROUP), 3, seed=rng))
        codes = np.tensordot([4, 2, 1], graphs, 1).reshape(6, GROUP, 6, GROUP)
        return np.hstack([np.eye(8)[codes[a, :, b].ravel()[:size]] for a, b in groups])

    law = [
        reference.path_probability(
            path, INSIDE if blocks[a] == blocks[b] else ACROSS, theta[a] * theta[b], start
        )
        for a, b in groups
        for path in PATHS
    ]
    return statistical.mean(
        f"temporal-time-factorisation/sampler-{start}",
        path_indicators,
        law,
        samples=GROUP**2,
        bounds=(0, 1),
        effect=0.1,
        statement=r"\text{Each path of each kind of pair is sampled with its probability}",
    )


samplers = [sampled_paths("scaled"), sampled_paths("stationary")]


@for_all("temporal-oracle-one-step/sampler", st.integers(1, 6), seeds, examples=10)
def changing_labels(length, seed):
    """A step follows the chain of the labels at its end."""
    history = np.random.default_rng(seed).integers(2, size=(length, 5)).repeat(2, axis=0)[1:]
    model = MarkovSBM(Chain(1, 1, 1), Chain(0, 0, 0))
    wanted = (history[:, :, None] == history[:, None, :]) & ~np.eye(5, dtype=bool)
    close(reference.dense(temporal.sample(model, history, len(history), seed=seed)), wanted)
