"""Semi-supervised communities on karate, dolphins, email-Eu-core and DBLP.

LEMMATA_DATA names a folder whose `networks/` holds the last three. Name tables to run only those:
`examples`, `noise`, `email`, `dblp`.
"""

import gzip
import json
import os
import resource
import sys
from pathlib import Path
from time import perf_counter, process_time

import networkx as nx
import numpy as np
from lemmata.numerics import factor_graph as fg
from scipy import sparse

FOLDER = Path(os.environ.get("LEMMATA_DATA", ""), "networks")
TRIALS = 50
# The graph, its labelled nodes, added edges, must-links and cannot-links, numbered from 1.
EXAMPLES = {
    "4a": ("karate", [7, 13, 15, 27, 28], "", "", ""),
    "4b": ("dolphins", [14, 22, 31, 37, 50], "", "", ""),
    "5a": (
        "karate", [4, 5, 16, 24, 26], "13-14 17-31 20-25 22-34 10-26",
        "5-17 4-22 16-29", "14-33 7-25",
    ),
    "5b": (
        "dolphins", [7, 17, 44, 46, 60], "3-24 9-37 14-46 28-52 47-62",
        "34-45 24-40 20-26 3-38 48-51 8-58 9-29", "15-55 2-25 7-50",
    ),
}  # fmt: skip


def from_edges(edges, nodes):
    return fg.as_graph(sparse.coo_array((np.ones(len(edges)), edges.T), shape=(nodes, nodes)))


def network(name):
    """The graph and its known groups. Karate is unweighted, and split 16 to 18 as in the paper."""
    if name == "karate":
        graph = fg.as_graph(nx.to_numpy_array(nx.karate_club_graph(), weight=None))
        return graph, np.isin(np.arange(1, 35), np.r_[1:9, 11:15, 17, 18, 20, 22]).astype(int)
    rows = [line.split() for line in (FOLDER / f"{name}.txt").read_text().splitlines()]
    nodes, edges = (
        np.array([row[1:3] for row in rows if row[0] == kind], int) - 1 for kind in ("node", "edge")
    )
    return from_edges(edges, len(nodes)), nodes[nodes[:, 0].argsort(), 1]


def dblp():
    """The graph, and the nodes of each of its overlapping communities."""
    ids, edges = np.unique(np.loadtxt(FOLDER / "com-dblp.edges.tsv.gz", int), return_inverse=True)
    listed = json.loads(gzip.decompress((FOLDER / "com-dblp.communities.json.gz").read_bytes()))
    communities = [np.searchsorted(ids, np.array(nodes, int)) for nodes in listed["communities"]]
    return from_edges(edges, len(ids)), communities


def only(truth, nodes):
    labels = np.full(len(truth), -1)
    labels[nodes] = truth[nodes]
    return labels


def pairs(text):
    return np.array([pair.split("-") for pair in text.split()], int).reshape(-1, 2) - 1


def example(figure):
    """The arguments of `detect`, and the truth."""
    name, labelled, added, must, cannot = EXAMPLES[figure]
    graph, truth = network(name)
    graph = graph + from_edges(pairs(added), len(truth))
    return (graph, only(truth, np.array(labelled) - 1), pairs(must), pairs(cannot)), truth


def trial(graph, truth, noise, rng):
    """A fifth of the nodes labelled, from both groups, and as many correct constraints."""
    count, labelled = round(0.2 * len(truth)), []
    while len(set(truth[labelled])) < 2:
        labelled = rng.choice(len(truth), count, replace=False)
    ends = rng.choice(np.column_stack(np.triu_indices(len(truth), 1)), count, replace=False)
    same = np.equal(*truth[ends.T])
    return fg.add_noise(graph, noise, seed=rng), only(truth, labelled), ends[same], ends[~same]


def greedy_modularity(graph, *_):
    parts = nx.community.greedy_modularity_communities(nx.Graph(graph), cutoff=2, best_n=2)
    return np.isin(np.arange(graph.shape[0]), list(parts[0]))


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
    "dblp": dblp_table,
}


def main():
    if not FOLDER.is_dir():
        sys.exit("set LEMMATA_DATA to the folder that holds networks/")
    if not set(sys.argv[1:]) <= set(TABLES):
        sys.exit(f"the tables are {', '.join(TABLES)}")
    for name in sys.argv[1:] or TABLES:
        TABLES[name]()


if __name__ == "__main__":
    main()
