"""Inputs, the clean-up of priors, noise and scores against their definitions."""

from itertools import combinations, combinations_with_replacement

import numpy as np
from lemmata.derivations.factor_graph import measures
from lemmata.derivations.factor_graph.modularity import modularity
from lemmata.numerics import factor_graph as fg
from lemmata.numerics.factor_graph.scores import planted_fit
from scipy import sparse

from lemmata import for_each

from . import factor_graph_reference as reference
from .factor_graph_reference import close, refuses


@for_each("fg-f-measure/code", range(8))
def pair_scores(seed):
    """Precision, recall and F are those of the listed pairs, and of the derived tables."""
    rng = np.random.default_rng(seed)
    found, truth = rng.integers(-1, 1 + seed, 12), 5 * rng.integers(3, size=12)
    for options, pairs in (
        ({}, combinations),
        ({"self_pairs": True}, combinations_with_replacement),
    ):
        predicted, same = (
            {(i, j) for i, j in pairs(range(12), 2) if y[i] == y[j]} for y in (found, truth)
        )
        p, r = len(predicted & same) / len(predicted), len(predicted & same) / len(same)
        close(fg.pair_scores(found, truth, **options), (p, r, 2 * p * r / (p + r)))
    moved = (seed, seed % 3)
    truth, found = np.repeat([0, 1], measures.DOLPHINS), np.repeat([0, 1], measures.DOLPHINS)
    found[: moved[0]], found[42 : 42 + moved[1]] = 1, 0
    for options, count in (({}, measures.distinct), ({"self_pairs": True}, measures.with_self)):
        wanted = measures.f_measure(measures.DOLPHINS, moved, count)
        close(fg.f_measure(found, truth, **options), float(wanted))
    close(fg.pair_scores([0, 1], [0, 0]), (1, 0, 0))


@for_each("fg-modularity/code", range(3))
def scores_of_a_partition(seed):
    """Modularity is the derived one, and the planted model's evidence is its likelihood ratio."""
    rng = np.random.default_rng(seed)
    adjacency, truth = reference.planted((5, 4, 3), 0.9, 0.1, rng)
    weighted = reference.random_graph(6, rng, 0.7)
    labels = np.array([-3, 5, 5, -3, 0, 5])
    close(fg.modularity(weighted, labels), float(modularity(reference.network(weighted), labels)))

    degrees, together = adjacency.sum(axis=1), truth[:, None] == truth
    chance = np.outer(degrees, degrees) / degrees.sum()
    seen = np.array([adjacency[part].sum() / 2 + 0.5 for part in (together, ~together)])
    rates = seen / [chance[part].sum() / 2 + 0.5 for part in (together, ~together)]
    saved = seen @ np.log(rates) * (1 - 1 / seen.sum())
    wanted = np.subtract(*rates) / np.subtract(*np.log(rates))
    cost = -np.log(together.mean(axis=1)).sum() - np.log(3 * 2 * 1)
    close(planted_fit(fg.as_graph(adjacency), truth), (wanted, saved - cost))
    close(planted_fit(fg.as_graph(~together), truth), (1, -cost))


def closure(nodes, pairs):
    linked = np.eye(nodes)
    for i, j in pairs:
        linked[i, j] = linked[j, i] = 1
    return np.linalg.matrix_power(linked, nodes) > 0


@for_each("fg-clean-up/code", [(seed, trust) for seed in range(30) for trust in (False, True)])
def clean_up(seed, trust):
    """Exactly the implied constraints, and the priors of a contradictory class, are dropped."""
    rng = np.random.default_rng(seed)
    labels = rng.integers(-3, 3, 8).clip(-1)
    must, cannot = ({tuple(sorted(p)) for p in rng.integers(8, size=(3, 2)).tolist()} for _ in "mc")
    known = np.flatnonzero(labels >= 0).tolist()
    equal = [(i, j) for i, j in combinations(known, 2) if labels[i] == labels[j]]
    joined = closure(8, must if trust else [*must, *equal])
    held = [set(labels[row]) - {-1} for row in joined]
    broken = {
        (i, j) for i, j in cannot if joined[i, j] or (held[i] == held[j] and len(held[i]) == 1)
    }
    bad = [len(held[i]) > 1 or any(joined[i, list(p)].any() for p in broken) for i in range(8)]
    lost = [] if trust else [i for i in known if bad[i]]
    wanted = {("label", (i,), "conflict") for i in lost}
    wanted |= {("must-link", p, "conflict") for p in must if bad[p[0]]}
    wanted |= {("cannot-link", p, "conflict") for p in broken}
    options = {"trust_labels": True} if trust else {}
    found = fg.clean_priors(labels, [p[::-1] for p in must], cannot, **options)
    for kind, pairs, kept in (
        ("must-link", must, found.must_link),
        ("cannot-link", cannot, found.cannot_link),
    ):
        left = {p for p in pairs if (kind, p, "conflict") not in wanted}
        implied = {p for p in left if p[0] == p[1] or set(p) <= set(known) - set(lost)}
        wanted |= {(kind, p, "implied") for p in implied}
        assert sorted(map(tuple, kept.tolist())) == sorted(left - implied)
    assert sorted(found.dropped) == sorted(wanted)
    close(found.labels, [-1 if i in lost else labels[i] for i in range(8)])


@for_each("fg-noise/code", [0, 0.1, 0.47, 1])
def noise(share):
    """Noise flips the stated share of pairs, or as many pairs as that share of the edges."""
    adjacency = reference.random_graph(9, np.random.default_rng(1))
    for options, total in (({}, 36), ({"of": "edges"}, np.count_nonzero(adjacency) / 2)):
        noisy = fg.add_noise(adjacency, share, **options).toarray()
        flipped = noisy != adjacency
        assert flipped.sum() == 2 * round(share * total) and not flipped.diagonal().any()
        close(noisy.T, np.where(flipped, adjacency == 0, adjacency))


EDGE = [[0, 1], [1, 0]]
LARGE = sparse.eye_array(7000, k=1)
BAD_CALLS = [
    (fg.as_graph, [[0, 1]]), (fg.as_graph, [0]), (fg.as_graph, np.zeros((0, 0))),
    (fg.as_graph, [[0, -0.5], [1, 0]]), (fg.as_graph, [[0, np.nan], [1, 0]]), (fg.as_graph, [[1j]]),
    (fg.detect, EDGE, [0]), (fg.detect, EDGE, [0, -2]), (fg.detect, EDGE, [0, 0.5]),
    (fg.detect, EDGE, [0, np.inf]), (fg.detect, EDGE, ["a", "b"]),
    (fg.detect, EDGE, [0, 1], [0, 1]),
    (fg.detect, EDGE, [0, 1], [(0, 2)]), (fg.detect, EDGE, [0, 1], [], [(-1, 0)]),
    (fg.add_noise, EDGE, -0.1), (fg.add_noise, EDGE, 1.1), (fg.pair_scores, [0], [0, 1]),
    (fg.modularity, [[0]], [0]), (fg.resistances, LARGE), (fg.spin_glass, LARGE, [0] * 7000),
    (fg.add_noise, LARGE, 0.9),
]  # fmt: skip


@for_each("fg-detect/refusals", BAD_CALLS)
def bad_input(call):
    """Input that is no graph, no labelling or no list of pairs, or is too large, is refused."""
    return refuses(*call)


@for_each("fg-detect/formats", [np.array, sparse.coo_matrix, sparse.lil_array])
def formats(kind):
    """Self-loops are dropped, and a link counts both ways, with its larger weight."""
    found = fg.as_graph(kind([[5, 2, 0], [1, 0, 0], [0, 0.5, 1]]))
    close(found.toarray(), [[0, 2, 0], [2, 0, 0.5], [0, 0.5, 0]])
