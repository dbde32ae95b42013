"""GGD and DGI on Cora. LEMMATA_DATA names the folder that holds cora_planetoid.npz."""

import os
import sys
import time
from pathlib import Path

import numpy as np
from lemmata.numerics import ggd
from scipy import sparse

MODELS = [
    ("untrained encoder, with the global term", 5, {"epochs": 0}),
    ("GGD", 5, {}),
    ("DGI", 3, {"method": "dgi"}),
    ("DGI with a constant summary", 1, {"method": "dgi-constant"}),
]


def load_cora(path):
    with np.load(path) as stored:
        data = {key: stored[key].astype(int) for key in stored if key != "provenance"}
    words = np.ones(data["feat_indices"].size), data["feat_indices"], data["feat_indptr"]
    features = sparse.csr_array(words, shape=tuple(data["feat_shape"]))
    edges = np.ones(len(data["edges"])), data["edges"].T
    return sparse.coo_array(edges, shape=(features.shape[0],) * 2), features, data


def accuracy(embedding, data):
    labels = data["labels"]
    probes = [ggd.linear_probe(embedding, labels, data["idx_train"], seed=s) for s in range(5)]
    return 100 * np.mean((probes == labels)[:, data["idx_test"]])


def main():
    path = Path(os.environ.get("LEMMATA_DATA", ""), "cora_planetoid.npz")
    if not path.exists():
        sys.exit("set LEMMATA_DATA to the folder that holds cora_planetoid.npz")
    adjacency, features, data = load_cora(path)
    print("| Cora | seeds | test accuracy: mean (range) | a seed takes |\n|---|---|---|---|")
    for name, seeds, options in MODELS:
        start = time.perf_counter()
        embeddings = [ggd.embed(adjacency, features, seed=s, **options) for s in range(seeds)]
        seconds = (time.perf_counter() - start) / seeds
        scores = [accuracy(embedding, data) for embedding in embeddings]
        spread = f"{np.mean(scores):.1f}% ({min(scores):.1f} to {max(scores):.1f})"
        print(f"| {name} | {seeds} | {spread} | {seconds:.1f} s |", flush=True)


if __name__ == "__main__":
    main()
