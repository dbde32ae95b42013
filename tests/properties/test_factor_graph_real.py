"""What the paper says of its real graphs. Without the data, these rows stay open."""

from importlib.util import find_spec
from itertools import product

import numpy as np
from lemmata.derivations.factor_graph.model import PAPER
from lemmata.numerics import factor_graph as fg

from lemmata import external, for_each

from . import factor_graph_data as data

NEEDS = (
    "It is checked if LEMMATA_DATA names the folder of the real graphs, and NetworkX is installed."
)


def sizes(name, nodes, edges, groups):
    """The numbers of nodes, edges and communities are those printed."""
    graph, truth = data.dblp() if name == "dblp" else data.network(name)
    found = len(truth) if name == "dblp" else np.bincount(truth).tolist()
    assert (graph.shape[0], graph.nnz // 2, found) == (nodes, edges, groups)


def priors(figure, crossing, constraints):
    """The five added edges are new, and the constraints agree with the known groups."""
    name, _, *listed = data.EXAMPLES[figure]
    (graph, truth), (added, must, cannot) = data.network(name), map(data.pairs, listed)
    assert graph[*added.T].tolist() == [0] * 5
    assert np.not_equal(*truth[added.T]).sum() == crossing
    assert len(must) + len(cannot) == constraints
    assert np.equal(*truth[must.T]).all() and np.not_equal(*truth[cannot.T]).all()


def misplaced(dolphin):
    """A dolphin that is said to be misplaced has neighbours only in its own group, and none of
    our three methods misplaces it."""
    (graph, *given), truth = data.example("5b")
    node, labelled = dolphin - 1, 44 - 1
    assert set(truth[graph.toarray()[node] > 0]) == {truth[node]} and graph[node, labelled]
    fits = (method(graph, *given).labels for method in (fg.learn, fg.null_model_variant))
    assert all(found[node] == found[labelled] for found in (*fits, fg.spin_glass(graph, *given)))


def partition(name):
    """Each node lies in exactly one of the communities."""
    graph, communities = data.dblp()
    held = np.bincount(np.concatenate(communities), minlength=graph.shape[0])
    assert (held == 1).all(), f"{np.sum(held > 1):,} are in several, {np.sum(held == 0):,} in none"


def robust(name, noise):
    """Under noise, the reconstructed model with priors and a null model beats greedy modularity."""
    (graph, truth), rng = data.network(name), np.random.default_rng(0)
    trials = [data.trial(graph, truth, noise, rng) for _ in range(12)]
    default, variant, greedy = (
        np.mean([fg.f_measure(method(*given), truth) for given in trials])
        for method in (
            fg.detect,
            lambda *given: fg.null_model_variant(*given).labels,
            data.greedy_modularity,
        )
    )
    assert min(default, variant) > greedy


def on_real_graphs(id, place, test, cases, **options):
    if data.IS_PRESENT and find_spec("networkx"):
        return for_each(id, cases, source=PAPER + place, **options)(test)
    return external(id, NEEDS, source=PAPER + place, note=" ".join(test.__doc__.split()))


SIZES = [
    ("karate", 34, 78, [18, 16]),
    ("dolphins", 62, 159, [42, 20]),
    ("dblp", 317_080, 1_049_866, 13_477),
]
rows = [
    on_real_graphs("fg-sizes", "section 4.1", sizes, SIZES),
    on_real_graphs("fg-priors", "section 4.3", priors, [("5a", 3, 5), ("5b", 2, 10)]),
    on_real_graphs("fg-errors-5b", "Fig. 5b", misplaced, [47, 54]),
    on_real_graphs("fg-dblp-partition", "section 4.1", partition, ["dblp"], expected="erratum"),
    on_real_graphs(
        "fg-robust", "Fig. 6", robust, list(product(["karate", "dolphins"], [0.04, 0.1]))
    ),
]
