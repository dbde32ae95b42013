"""The paper's real graphs and worked examples. The graphs are read from LEMMATA_DATA."""

import gzip
import json
import os
from pathlib import Path

import numpy as np
from lemmata.numerics import factor_graph as fg
from scipy import sparse

FOLDER = Path(os.environ.get("LEMMATA_DATA", ""), "networks")
IS_PRESENT = "LEMMATA_DATA" in os.environ and FOLDER.is_dir()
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
        import networkx as nx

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
    import networkx as nx

    parts = nx.community.greedy_modularity_communities(nx.Graph(graph), cutoff=2, best_n=2)
    return np.isin(np.arange(graph.shape[0]), list(parts[0]))
