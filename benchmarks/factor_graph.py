"""Semi-supervised communities on karate, dolphins, email-Eu-core and DBLP.

LEMMATA_DATA names a folder whose `networks/` holds the last three. Name tables to run only those:
`examples`, `noise`, `email`, `cora`, `dblp`.
"""

import resource
import sys
from time import perf_counter, process_time

import networkx as nx
import numpy as np
from ggd import load_cora
from lemmata.numerics import factor_graph as fg
from lemmata.properties.factor_graph_data import (
    EXAMPLES,
    FOLDER,
    IS_PRESENT,
    dblp,
    example,
    greedy_modularity,
    network,
    only,
    trial,
)

TRIALS = 50


def harmonic_function(graph, labels):
    peer = nx.Graph(graph)
    nx.set_node_attributes(peer, {i: labels[i] for i in np.flatnonzero(labels >= 0)}, "label")
    return np.array(nx.node_classification.harmonic_function(peer))


METHODS = {
    "`detect`": fg.detect,
    "Algorithm 1": lambda *priors: fg.learn(*priors).labels,
    "null-model variant": lambda *priors: fg.null_model_variant(*priors).labels,
    "spin glass": fg.spin_glass,
    "greedy modularity": greedy_modularity,
    "one community": lambda graph, *_: np.zeros(graph.shape[0]),
}


def row(*cells):
    shown = (f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in cells)
    print("|", " | ".join(shown), "|", flush=True)


def heading(*cells):
    print()
    row(*cells)
    print("|---" * len(cells) + "|")


def f_measures(priors, truth):
    return [fg.f_measure(method(*priors), truth) for method in METHODS.values()]


def examples_table():
    heading("F on the paper's figure", *METHODS)
    for figure in EXAMPLES:
        row(figure, *f_measures(*example(figure)))


def noise_table():
    heading(f"mean F of {TRIALS} trials", *METHODS)
    scores = []
    for name in ("karate", "dolphins"):
        graph, truth = network(name)
        for percent in (0, 4, 10):
            rng = np.random.default_rng(percent)
            trials = [trial(graph, truth, percent / 100, rng) for _ in range(TRIALS)]
            scores.append([f_measures(priors, truth) for priors in trials])
            row(f"{name}, {percent}% of pairs flipped", *np.mean(scores[-1], axis=0))
    scores = np.array(scores)
    row("mean of the six", *scores.mean(axis=(0, 1)))
    gaps = (scores - scores[..., :1]).mean(axis=0)
    row("standard error of the gap to `detect`", *gaps.std(axis=0, ddof=1) / np.sqrt(TRIALS))


def on_a_tenth(method, graph, truth, seed):
    """F and accuracy on the other nodes that have a group, then CPU and elapsed seconds."""
    covered = np.random.default_rng(seed).permutation(np.flatnonzero(truth >= 0))
    labelled, scored = np.split(covered, [round(len(covered) / 10)])
    cpu, clock = process_time(), perf_counter()
    found = method(graph, only(truth, labelled))[scored]
    seconds = process_time() - cpu, perf_counter() - clock
    return fg.f_measure(found, truth[scored]), np.mean(found == truth[scored]), *seconds


def compare(title, graph, truth, seeds, baselines):
    heading(title, "F", "accuracy", "CPU s", "elapsed s")
    for name, method in {"`detect`": fg.detect, **baselines}.items():
        row(name, *np.mean([on_a_tenth(method, graph, truth, seed) for seed in seeds], axis=0))


def email_table():
    title = "email-Eu-core, 10% labelled, mean of ten draws"
    baselines = {"networkx's harmonic function": harmonic_function}
    compare(title, *network("email-eu-core"), range(10), baselines)


def cora_table():
    """On the standard split, whose 140 labelled nodes are few for so sparse a graph."""
    graph, _, data = load_cora(FOLDER.parent / "cora_planetoid.npz")
    graph, truth = fg.as_graph(graph), data["labels"]
    train, test = data["idx_train"], data["idx_test"]
    heading("Cora, standard split", "accuracy")
    for name, method in (("`detect`", fg.detect), ("harmonic function", harmonic_function)):
        row(name, np.mean(method(graph, only(truth, train))[test] == truth[test]))


def dblp_table():
    graph, communities = dblp()
    truth = np.full(graph.shape[0], -1)
    for label, nodes in enumerate(sorted(communities, key=len)):
        truth[nodes] = label  # each node ends in the largest of its communities
    compare("DBLP, 10% labelled", graph, truth, [0], {"nearest labelled node": fg.nearest_label})
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    print(f"\nPeak memory of the whole process on Linux: {peak / 1e9:.2f} GB")


TABLES = {
    "examples": examples_table,
    "noise": noise_table,
    "email": email_table,
    "cora": cora_table,
    "dblp": dblp_table,
}


def main():
    if not IS_PRESENT:
        sys.exit("set LEMMATA_DATA to the folder that holds networks/")
    if not set(sys.argv[1:]) <= set(TABLES):
        sys.exit(f"the tables are {', '.join(TABLES)}")
    for name in sys.argv[1:] or TABLES:
        TABLES[name]()


if __name__ == "__main__":
    main()
