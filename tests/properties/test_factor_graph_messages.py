"""Dense and sparse belief propagation against enumeration and the message equations."""

import numpy as np
import sympy as sp
from lemmata.derivations.factor_graph import inference as derived
from lemmata.numerics import factor_graph as fg
from lemmata.numerics.factor_graph.potts import NullModel
from lemmata.numerics.factor_graph.top_k import BLOCK
from scipy import sparse

from lemmata import for_each

from . import factor_graph_reference as reference
from .factor_graph_reference import close, normalised

NO_PAIRS = np.zeros((0, 2), int)


def tree_model(seed):
    rng = np.random.default_rng(seed)
    nodes, labels = 5, 2 + seed % 3
    known = np.where(np.arange(nodes) == seed % 6, rng.integers(labels), -1)
    ends, coupling = reference.random_tree(nodes, rng), rng.normal(0, 2, nodes - 1)
    return ends, coupling, rng.normal(size=(nodes, labels)), known


@for_each("fg-messages/sum-product", range(9))
def sum_product_on_trees(seed):
    """On a tree, the beliefs and the agreements are the enumerated probabilities."""
    ends, coupling, field, known = tree_model(seed)
    ys, law = reference.potts_law(ends, coupling, field, known)
    for options, error in (({}, 3e-4), ({"tolerance": 1e-11}, 1e-9)):
        found = fg.propagate(fg.Pairs(ends, 5), coupling, fg.clamp(field, known), **options)
        assert found.converged
        close(found.nodes, reference.marginals(ys, law), error)
        close(found.agreement, law @ (ys[:, ends[:, 0]] == ys[:, ends[:, 1]]), error)


@for_each("fg-map/max-product", range(9))
def max_product_on_trees(seed):
    """On a tree, max-product gives the enumerated max-marginals, and so the mode."""
    ends, coupling, field, known = tree_model(seed)
    ys, law = reference.potts_law(ends, coupling, field, known)
    pairs, field = fg.Pairs(ends, 5), fg.clamp(field, known)
    found = fg.propagate(pairs, coupling, field, maximise=True, tolerance=1e-11)
    close(found.nodes, reference.marginals(ys, law, np.max))
    close(found.labels, ys[law.argmax()])


@for_each("fg-messages/damping", [-1.5, 0.7, 29.5, 30.0, 5000.0, -5000.0])
def one_sweep(coupling):
    """A sweep moves a message half way, in logarithms, to the derived one; |J| stops at 30."""
    prior = np.array([[0.2, 0.3, 0.5], [0.6, 0.3, 0.1]])
    pairs = fg.Pairs(np.array([[0, 1]]), 2)
    start = np.ones((2, 3))
    found = fg.propagate(pairs, np.array([coupling]), np.log(prior) + 900, messages=start, sweeps=1)
    assert (start == 1).all()
    message = sp.lambdify((derived.J, derived.q), derived.message.result, "math")
    close(found.messages**2 / message(np.clip(coupling, -30, 30), prior), np.ones((2, 3)))
    assert not found.converged


def loopy_model(seed, nodes=8):
    rng = np.random.default_rng(seed)
    adjacency = reference.random_graph(nodes, rng)
    adjacency[*reference.random_tree(nodes, rng).T] = 1
    adjacency = np.maximum(adjacency, adjacency.T)
    model = fg.build_model(fg.as_graph(adjacency), NO_PAIRS, NO_PAIRS)
    return adjacency, model, rng.uniform(0.1, 0.9, len(model.pairs.ends)), rng


@for_each("fg-modularity/null-model", range(3))
def mean_field(seed):
    """The beliefs solve the message equations, with the non-edges of modularity as a field."""
    adjacency, model, coupling, rng = loopy_model(seed)
    field, degrees = rng.normal(size=(8, 3)), adjacency.sum(axis=1)
    options = {"null": model.null_model(0.7), "tolerance": 1e-9, "sweeps": 1000}
    found = fg.propagate(model.pairs, coupling, field, **options)
    assert found.converged
    far = np.outer(degrees, degrees) / degrees.sum() * (adjacency + np.eye(8) == 0)
    wanted = np.exp(field - 0.7 * far @ found.nodes)
    there, back = np.split(found.messages, 2)
    for (i, j), strength, to_j, to_i in zip(model.pairs.ends, coupling, there, back, strict=True):
        wanted[j] *= to_j
        wanted[i] *= to_i
        close(to_j, 1 + np.expm1(strength) * normalised(found.nodes[i] / to_i), 1e-7)
    close(found.nodes, normalised(wanted), 1e-7)
    assert model.null_model(0) is None


@for_each("fg-modularity/balance", [(0.0, 3.0), (40.0, 0.0), (400.0, 0.0)])
def newton_steps(target, variance):
    """The field moves by Newton steps of at most one nat, up to 20, until one is below 0.05."""
    null, wanted = NullModel(np.array([1.0, 3.0]), 0.1, None), np.array([target - 10, 2.0])
    volumes = np.zeros(2)
    for _ in range(20):
        step = (wanted - volumes) / (1 + 0.2 * variance)
        volumes = volumes + step * min(1, 5 / max(*abs(step), 1e-9))
        if max(abs(step)) < 0.25:
            break
    close(null.balance(np.zeros(2), lambda _: (wanted, np.full(2, variance))), volumes)


@for_each("fg-top-k/dense", range(4))
def sparse_equals_dense(seed):
    """With every label kept, sparse beliefs are the dense ones, on graphs with cycles."""
    _, model, coupling, rng = loopy_model(seed)
    coupling, known = coupling - 0.4, np.array([-1, 2, -1, 0, -1, -1, 3, -1])
    field = seed % 2 * rng.integers(-1, 3, (8, 4)).astype(float)
    dense = fg.propagate(model.pairs, coupling, fg.clamp(field, known), tolerance=1e-11)
    options = {"field": sparse.csr_array(field)} if field.any() else {}
    found = fg.propagate_sparse(model.pairs, coupling, known, 4, sweeps=20, **options)
    close(found.dense(), dense.nodes, 1e-8)


@for_each("fg-top-k/stop", [(0.09, 9), (0.11, 1)])
def sparse_stops(tolerance, reached):
    """On a path of ten nodes, a sweep labels a tenth more: enough to go on, or not."""
    pairs, known = fg.Pairs(np.arange(9)[:, None] + [0, 1], 10), np.r_[1, np.full(9, -1)]
    found = fg.propagate_sparse(pairs, np.ones(9), known, 3, tolerance=tolerance)
    close(found.labels, np.where(np.arange(10) <= reached, 1, -1))


def truncated(ends, coupling, known, start, labels, keep, sweeps):
    """Top-k propagation on full tables, in which a label that is not kept has the score 0."""
    fixed = np.where(np.eye(labels)[known], 200.0, 0)
    kept = np.where(known >= 0, known, start)[:, None] == np.arange(labels)
    scores = np.where(known[:, None] >= 0, fixed, np.log(1 + labels) * kept)
    arcs = {
        (i, j): J for pair, J in zip(ends, coupling, strict=True) for i, j in (pair, pair[::-1])
    }
    said = dict.fromkeys(arcs, 0)
    for _ in range(sweeps):
        earlier, said, totals = said, {}, np.zeros(scores.shape)
        for (i, j), J in arcs.items():
            ratios = np.exp(scores[i] - earlier[j, i] * kept[i])
            gain = np.expm1(J) / ratios.sum()
            said[i, j] = np.log((1 + gain * ratios) / (1 + gain))
            totals[j] += said[i, j]
        ranks = np.argsort(np.argsort(np.where(totals, -totals, np.inf), axis=1), axis=1)
        kept = np.where(known[:, None] >= 0, fixed > 0, (ranks < keep) & (totals != 0))
        scores = np.where(known[:, None] >= 0, fixed, totals * kept)
    return scores


@for_each("fg-top-k/truncated", [(0, 1, 1), (1, 2, 2), (2, 2, 4), (3, 1, 3), (4, 4, 10)])
def sparse_keeps_the_best(seed, keep, sweeps):
    """With few labels kept, each sweep drops exactly the worst ones to the background."""
    _, model, coupling, rng = loopy_model(seed, 10)
    known, start = np.array([-1, 2, -1, 0, -1, 5, 3, -1, 1, -1]), rng.integers(-1, 7, 10)
    options = {"keep": keep, "sweeps": sweeps} if keep < 4 else {}
    found = fg.propagate_sparse(model.pairs, coupling, known, 7, start=start, **options)
    scores = truncated(model.pairs.ends, coupling, known, start, 7, keep, sweeps)
    close(found.dense(), normalised(np.exp(scores)), 1e-13)
    close(found.labels, np.where(scores.max(axis=1) > 0, scores.argmax(axis=1), -1))


@for_each("fg-top-k/blocks", [BLOCK // 2 + 3])
def many_arcs(count):
    """Arcs past the first block are sent too, and a node that hears nothing stays unknown."""
    known = np.r_[np.arange(count) % 50, np.full(count + 1, -1)]
    ends, coupling = np.arange(2 * count).reshape(2, -1).T, np.linspace(0.5, 2, count)
    found = fg.propagate_sparse(fg.Pairs(ends, len(known)), coupling, known, 50, sweeps=1)
    close(found.labels, np.r_[known[:count], known[:count], -1])
    close(found.scores[count:-1, 0], coupling)


@for_each("fg-top-k/null-model", range(3))
def sparse_mean_field(seed):
    """A label that reaches a node has the field of its total degree; the others, the average."""
    adjacency, model, coupling, _ = loopy_model(seed)
    known, degrees = np.array([-1, 2, -1, 0, -1, -1, 1, -1]), adjacency.sum(axis=1)
    null, coupling = model.null_model(0.1), coupling + 0.5
    found = fg.propagate_sparse(model.pairs, coupling, known, 3, null=null, sweeps=40).dense()
    # A label spreads from its node along paths that pass no other labelled node.
    walks = np.linalg.matrix_power(np.eye(8) + adjacency * (known < 0)[:, None], 8)
    reaches, volumes = walks @ (known[:, None] == np.arange(3)) > 0, degrees @ found
    volumes = np.where(reaches, volumes, volumes.mean())
    field = fg.clamp(-0.1 * degrees[:, None] * volumes / degrees.sum(), known)
    close(found, fg.propagate(model.pairs, coupling, field, tolerance=1e-9).nodes, 1e-6)
