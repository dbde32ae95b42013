"""The default method against planted truths, and each of its rules against a worked case."""

from dataclasses import dataclass, field

import numpy as np
from lemmata.numerics import factor_graph as fg
from lemmata.numerics.factor_graph import chains, detection, discovery
from lemmata.numerics.factor_graph.inference import Problem, Weights
from lemmata.numerics.factor_graph.scores import PlantedFit, planted_fit
from lemmata.numerics.factor_graph.walks import walk_factor
from scipy import sparse
from scipy.linalg import block_diag

from lemmata import for_each

from . import factor_graph_reference as reference
from .factor_graph_reference import close, refuses, same_partition


def problem_of(adjacency, labels, must_link=(), cannot_link=()):
    return Problem.of(fg.as_graph(adjacency), fg.clean_priors(labels, must_link, cannot_link))


@for_each("fg-detect/planted", [(2, None), (1, None), (0, None), (1, 3)])
def recovery(named, communities):
    """Three clear communities are found with labels for all, for one or for none."""
    adjacency, truth = reference.planted((14, 12, 10), 0.8, 0.03, np.random.default_rng(named))
    labels = reference.first_of_each(truth, 2)
    labels = np.where((labels >= 0) & ((labels == 1) | (named == 2)) & (named > 0), labels, -1)
    found = fg.detect(adjacency, labels, communities=communities)
    assert same_partition(found, truth) and set(found) == {0, 1, 2}
    close(found[labels >= 0], labels[labels >= 0])


@for_each("fg-hard-soft/code", [np.arange(12) // 6])
def hard_and_soft(truth):
    """A label holds against a whole clique; a constraint decides a node that the graph does not."""
    adjacency = np.pad(truth[:, None] == truth, (0, 2))
    labels = np.array([3, 3, -1, -1, -1, 8, 8, -1, -1, -1, -1, -1, -1, -1])
    found = fg.detect_in_detail(adjacency, labels, [(12, 7), (0, 6)], [(13, 2)])
    close(found.labels, [3, 3, 3, 3, 3, 8, 8, 8, 8, 8, 8, 8, 8, 8])
    assert found.dropped == (("must-link", (0, 6), "conflict"),)
    close(sum(found.votes.values()), 1)
    assert all(refuses(fg.detect, adjacency, labels, communities=k) for k in (1, 13, 2.5))
    close(fg.detect([[0, 1], [1, 0]], [5, 2], communities=2), [5, 2])


@for_each("fg-detect/problem", range(2))
def one_run(seed):
    """A run has compressed weights, firm constraints, and starts half way to the nearest labels."""
    rng = np.random.default_rng(seed)
    adjacency = reference.random_graph(30, rng, 0.3)
    known, must, cannot = np.r_[0, 1, 2, np.full(27, -1)], [(3, 4), (5, 6)], [(3, 7), (8, 9)]
    problem = problem_of(1000 * adjacency, known, must, cannot)
    scaled = np.log(1 + adjacency / np.median(adjacency[adjacency > 0])) / np.log(2)
    close(problem.model.graph.toarray(), scaled)
    ends = (adjacency > 0).sum(axis=1).repeat((adjacency > 0).sum(axis=1))
    gain = np.expm1(problem.critical_alpha(3))
    close((ends - 1).mean() * (gain / (gain + 3)) ** 2, 1)

    model, start = problem.model, fg.nearest_label(problem.ties, known)
    on_edges = [scaled[i, j] > 0 for i, j in model.pairs.ends]
    chance = scaled.sum(axis=1)[model.pairs.ends].prod(axis=1) / scaled.sum()
    advice = [(tuple(p) in must) - (tuple(p) in cannot) for p in model.pairs.ends.tolist()]
    surplus = scaled[*model.pairs.ends.T] - 0.6 * chance * on_edges
    coupling = 0.9 * surplus + 7.8 * np.array(advice)
    leaning = (np.eye(3)[start] + 1 / 3)[model.pairs.senders] / 2
    messages = 1 + np.expm1(np.r_[coupling, coupling])[:, None] * leaning
    wanted = fg.propagate(
        model.pairs, coupling, fg.clamp(np.zeros((30, 3)), known), null=model.null_model(0.54),
        messages=messages, sweeps=40, tolerance=0.02,
    )  # fmt: skip
    bare = 0.9 * scaled[*model.pairs.ends.T] + 7.8 * np.array(advice)
    terms = model.pairs, bare, sparse.csr_array((30, 3)), model.null_model(0.54)
    mended = chains.mend(wanted.labels, problem.priors, *terms)
    close(problem.infer(known, 3, Weights(0.9, 0.6)), mended)

    # Without edge factors, a node that has no constraint follows the walks.
    walked = walk_factor(problem.ties, known, 3, 40).toarray().argmax(axis=1)
    close(problem.infer(known, 3, Weights(0, 0, 1))[10:], walked[10:])

    labels = np.r_[0, 1, 2, 0, 1, 2, 2, 0, np.arange(22) % 3]
    close(problem.fit(labels), np.subtract(planted_fit(model.graph, labels), (0, 12)))


@for_each("fg-detect/many-labels", [420])
def many_labels(count):
    """On a ring of many cliques, a run keeps few labels for each node and finds every clique."""
    truth = np.arange(4 * count) // 4
    adjacency = (truth[:, None] == truth) | np.eye(4 * count, k=1, dtype=bool)
    problem = problem_of(adjacency, np.where(np.arange(4 * count) % 4 == 1, truth, -1))
    rows = 2 * (7 * count - 1) + 4 * count
    assert [problem.sweep_work(k) for k in (3, 300, count)] == [3 * rows, 300 * rows, 8 * rows]
    assert [problem.sweeps(k) for k in (3, 300)] == [40, 60_000_000 // (300 * rows)]
    for weights in (Weights(3.0, 1.0), Weights(0, 0, 1)):
        close(problem.infer(problem.priors.labels, count, weights), truth)
    wrong_start = np.roll(truth, 40)
    close(problem.infer(problem.priors.labels, count, Weights(0, 0, 1), wrong_start), truth)


@for_each("fg-detect/walks", [(0, 1, None), (1, 4, None), (2, 4, 4), (3, 3, 2), (4, 5, 1)])
def walks(seed, steps, keep):
    """The node factor counts the visits of walks that end at labelled nodes, scaled by label."""
    rng = np.random.default_rng(seed)
    adjacency = reference.random_graph(11, rng) * rng.random((11, 11))
    adjacency = np.pad(adjacency + adjacency.T, (0, 1))
    known = np.r_[0, 0, 0, 1, 2, 2, np.full(6, -1)]
    visits = starts = (known[:, None] == np.arange(4)).astype(float)
    for _ in range(steps):
        earlier, visits = visits, starts.copy()
        for here, there in zip(*np.nonzero(adjacency * (known < 0)), strict=True):
            visits[there] += earlier[here] * adjacency[here, there] / adjacency[here].sum()
        visits[visits < np.sort(visits)[:, [-(keep or 4)]]] = 0
    visits[:, :3] *= np.array([3, 1, 2]) / visits[:, :3].sum(axis=0)
    wanted = [np.log(1 + 80 * row / (row.sum() or 1)) for row in visits]
    close(walk_factor(fg.as_graph(adjacency), known, 4, steps, keep).toarray(), wanted)


@for_each("fg-detect/chains", range(12))
def chain_moves(seed):
    """A chain with a broken constraint takes the one label that raises the whole score most."""
    rng = np.random.default_rng(seed)
    adjacency, field = reference.random_graph(9, rng), rng.integers(3, size=(9, 3)) * rng.random(3)
    known, labels = np.r_[1, np.full(8, -1)], np.r_[1, rng.integers(3, size=8)]
    must, cannot = [(0, 1), (2, 3), (3, 4), (5, 6)], [(1, 2), (4, 5), (6, 7)]
    problem = problem_of(adjacency, known, must, cannot)
    model, coupling = problem.model, rng.normal(size=len(problem.model.pairs.ends))
    chance = np.outer(model.degrees, model.degrees) / model.degrees.sum()

    def score(y):
        pairs = coupling @ np.equal(*y[model.pairs.ends.T])
        return pairs + field[np.arange(9), y].sum() - 0.8 * chance[y[:, None] == y].sum() / 2

    wanted, chain = labels, np.array([0, 0, 1, 1, 1, 2, 2, 3, 4])
    for _ in range(3):
        broken = [p for p in must + cannot if (wanted[p[0]] == wanted[p[1]]) == (p in cannot)]
        for at in sorted({chain[node] for pair in broken for node in pair}):
            moves = [np.where(chain == at, label, wanted) for label in (range(3) if at else [1])]
            wanted = max([wanted, *moves], key=score)
    terms = model.pairs, coupling, sparse.csr_array(field), model.null_model(0.8)
    close(chains.mend(labels, problem.priors, *terms), wanted)


@dataclass
class Scripted:
    """Stands in for a problem: its runs give the partitions of a script, and are recorded."""

    priors: object
    partition: object
    fits: list
    work: int = 1
    calls: list = field(default_factory=list)

    def sweep_work(self, count):
        return self.work

    def sweeps(self, count):
        return 10

    def critical_alpha(self, count):
        return 1.5 * count

    def infer(self, known, count, weights, start=None):
        self.calls.append((weights, int((known >= 0).sum())))
        return self.partition(weights)

    def fit(self, labels):
        return PlantedFit(*self.fits.pop(0))


KNOWN = np.r_[0, 0, 0, 1, 1, 1, 2, np.full(10, -1)]
RIGHT = np.r_[KNOWN[:7], np.arange(10) % 3]


@for_each(
    "fg-detect/pilot",
    [
        ([(2, 5), (3, 7), (5, 6), (8, 1)], [1, 2, 3, 5], 3),
        ([(1.1, 1), (0.7, 2), (0.45, 0)], [1, 0.4, 0.7], 0.7),
    ],
)
def pilot(fits, tried, best):
    """The pilot follows the fitted resolutions, also tries 0.4, and keeps the best evidence."""
    problem = Scripted(fg.clean_priors(KNOWN), lambda _: RIGHT, list(fits))
    assert detection._pilot(problem, 3, None, 4)[1] == best
    close([weights for weights, _ in problem.calls], [(4.5, resolution, 0) for resolution in tried])


@for_each("fg-detect/selection", [1, 10_000_000])
def selection(work):
    """A candidate's vote grows by e with each held-out hit; the poor and the collapsed get none."""
    wrong = {Weights(4.5, 0.5): 1, Weights(4.5, 1): 5, Weights(0.6 * 4.5, 0.5): 4}

    def partition(weights):
        labels = RIGHT.copy()
        labels[: wrong.get(weights, 0)] = 2
        labels[7:] = labels[7:] if weights.resolution else [0] * 9 + [1]
        return labels

    problem = Scripted(fg.clean_priors(KNOWN), partition, [(1, 0), (1, -1)], work)
    found, votes = detection._select(problem, None, np.random.default_rng(0))
    close(found, RIGHT)
    held_out = [count for _, count in problem.calls if count < 7]
    assert (Weights(0, 0, 1), 5) in problem.calls
    if work > 1:
        assert held_out == [5] * 3 and len(votes) == 2
        return
    assert held_out == [5] * 18
    close(list(votes), [(2.7, 1, 0), (1.575, 0.5, 0), (4.5, 0.5, 0), (2.7, 0.5, 0)])
    close(list(votes.values()), reference.normalised(np.exp([0, 0, -1, -4])))
    ballots = np.array([[0, 1, 2], [1, 2, 0], [1, 0, 1]])
    close(detection._majority(ballots, np.array([3.0, 2.0, 2.0])), [1, 1, 2])


@for_each("fg-detect/handicap", [0, 3])
def handicap(misses):
    """The walks' vote is that of a candidate with two hits fewer."""
    worse = np.where(np.arange(len(RIGHT)) < misses, 2, RIGHT)
    fits = [(1, 0), (1, -1)]
    problem = Scripted(fg.clean_priors(KNOWN), lambda w: RIGHT if w.walks else worse, fits)
    votes = detection._select(problem, None, np.random.default_rng(0))[1]
    close(votes[Weights(0, 0, 1)] / votes[Weights(4.5, 1)], np.exp(misses - 2))


@for_each("fg-detect/components", [((), [1, 1, 1, 0, 0, 1, 1]), ([(0, 2)], [1, 1, 0, 0, 0, 1, 1])])
def components(cannot_link, wanted):
    """A component keeps only its own labels, unless it has none or a cannot-link asks for more."""
    adjacency = block_diag(np.ones((3, 3)), np.ones((2, 2)), np.ones((2, 2)))
    problem = problem_of(adjacency, [1, -1, -1, 0, -1, -1, -1], (), cannot_link)
    close(detection._within_components(problem, np.array([1, 1, 0, 0, 1, 1, 1])), wanted)


@for_each("fg-detect/mergers", range(4))
def mergers(seed):
    """Each merger joins the two parts with the densest ties, and never two named parts."""
    rng = np.random.default_rng(seed)
    adjacency, labels = reference.random_graph(16, rng), np.arange(16) % 8
    problem = problem_of(adjacency, np.full(16, -1), [(2, 11)], [(4, 13)])
    ties = problem.model.graph.toarray()
    sizes = ties.sum(axis=1) + 1
    ties[[2, 11, 4, 13], [11, 2, 13, 4]] += 6, 6, -6, -6
    levels = list(discovery._mergers(problem, labels, 2, 3))
    assert len(levels) == 6
    for found in levels:
        assert same_partition(found, labels) and list(found[:2]) == [0, 1]
        parts = {label: labels == label for label in np.unique(labels)}
        options = [(a, b) for a in parts for b in parts if a < b and b > 1]
        scores = [
            parts[a] @ ties @ parts[b] / (sizes @ parts[a]) / (sizes @ parts[b]) for a, b in options
        ]
        stays, goes = options[np.argmax(scores)]
        labels = np.where(labels == goes, stays, labels)
