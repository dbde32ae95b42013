"""Temporal community detection, beside scikit-learn's spectral clustering.

The school rows need LEMMATA_DATA: a folder whose `schools/` holds the SocioPatterns tables.
"""

import math
import os
import resource
import time
import warnings
from pathlib import Path

import numpy as np
from lemmata.numerics import temporal
from lemmata.numerics.temporal import Chain, DynamicSBM, MarkovSBM
from scipy import sparse
from sklearn.cluster import SpectralClustering

SEEDS = range(10)
SCHOOLS = ("highschool2011", "highschool2012", "highschool2013", "primaryschool")
# Above this size scikit-learn's default solver, which factorises the Laplacian, is too slow.
LARGEST_FOR_ARPACK = 5000


def scikit_learn(network, k):
    """Labels from the aggregated graph, and from the graph of pairs that ever met."""
    aggregated = sparse.csr_matrix(network.pairs.matrix(np.bincount(network.pair)))
    aggregated.indices = aggregated.indices.astype(np.int32)
    aggregated.indptr = aggregated.indptr.astype(np.int32)
    method = SpectralClustering(
        k,
        affinity="precomputed",
        assign_labels="discretize",
        eigen_solver="arpack" if network.n <= LARGEST_FOR_ARPACK else "lobpcg",
        eigen_tol="auto" if network.n <= LARGEST_FOR_ARPACK else 1e-3,
        random_state=0,
    )
    with warnings.catch_warnings(action="ignore"):  # it warns of graphs that are not connected
        return [method.fit_predict(graph) for graph in (aggregated, aggregated.sign())]


def measure(network, truth, method):
    """Our time includes reading the snapshots from a list of SciPy matrices."""
    k, matrices = truth.max() + 1, list(network)
    started = time.process_time()
    labels = method(matrices, k)
    seconds = time.process_time() - started
    rivals = [np.broadcast_to(found, truth.shape) for found in scikit_learn(network, k)]
    return [*(temporal.accuracy(truth, found) for found in (labels, *rivals)), seconds]


def row(name, cases, method=temporal.cluster):
    results = np.array([measure(network, truth, method) for network, truth in cases])
    ours, aggregated, ever_met, seconds = results.mean(axis=0)
    cells = f"{ours:.4f} | {results[:, 0].min():.4f} | {aggregated:.3f} | {ever_met:.3f}"
    print(f"| {name} | {len(results)} | {cells} | {seconds:.2f} |", flush=True)


def planted(sizes, length, inside, across, seeds=SEEDS):
    truth = np.repeat(np.arange(len(sizes)), sizes)
    model = MarkovSBM(Chain.stationary(*inside), Chain.stationary(*across))
    return ((temporal.sample(model, truth, length, seed=seed), truth) for seed in seeds)


def school(folder, name):
    contacts = np.loadtxt(folder / f"{name}_contacts.csv.gz", int, delimiter=",", skiprows=1)
    classes = np.loadtxt(folder / f"{name}_classes.csv", str, delimiter=",", skiprows=1)
    truth = np.unique(classes[:, 1], return_inverse=True)[1]
    return temporal.from_contacts(contacts, len(truth)), truth


def main():
    print("| data | runs | accuracy | worst run | aggregated | ever met | CPU seconds |")
    print("|---|---|---|---|---|---|---|")
    density = 1.5 * math.log(500) / 500
    row("equal densities, n = 500, T = 7", planted([250] * 2, 7, (density, 0.7), (density, 0.3)))
    row("the same, shorter-lived inside", planted([250] * 2, 7, (density, 0.3), (density, 0.7)))
    row("blocks of 400, 150 and 50, T = 12", planted([400, 150, 50], 12, (0.03, 0.7), (0.03, 0.3)))
    folder = Path(os.environ.get("LEMMATA_DATA", "")) / "schools"
    for name in SCHOOLS:
        if folder.is_dir():
            row(name, [school(folder, name)])
        else:
            print(f"| {name} | skipped: LEMMATA_DATA has no schools folder | | | | | |")
    switching = DynamicSBM([0.5, 0.5], [[0.95, 0.05], [0.05, 0.95]], [[0.12, 0.04], [0.04, 0.12]])
    row(
        "changing labels, n = 150, T = 10, variational EM",
        (switching.sample(150, 10, seed=seed) for seed in range(30)),
        lambda matrices, k: temporal.variational_em(matrices, k).labels,
    )
    row(
        "equal densities, n = 100,000, T = 20, 5 million records",
        planted([50_000] * 2, 20, (5e-5, 0.7), (5e-5, 0.3), [0]),
    )
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    print("\nAggregated and ever met are scikit-learn's accuracies on those two graphs.")
    print(f"Peak memory of the whole run, with sampling and scikit-learn: {peak:.2f} GB.")


if __name__ == "__main__":
    main()
