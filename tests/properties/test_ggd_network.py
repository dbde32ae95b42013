"""The encoder, the losses and their gradients in code, against the symbolic network."""

from functools import cache

import numpy as np
import sympy as sp
from hypothesis import strategies as st
from lemmata.derivations.ggd import network, reduction, summary
from lemmata.numerics import ggd
from numpy.testing import assert_allclose
from scipy import sparse

from lemmata import crosscheck, for_all

seeds, sizes = st.integers(0, 2**32), st.integers(1, 12)
NODES, FEATURES, WIDTH = 3, 2, 2
ENCODER = {"weight": (FEATURES, WIDTH), "bias": (WIDTH,), "slope": ()}
HEADS = {"ggd": {"direction": (WIDTH,)}, "dgi": {"bilinear": (WIDTH, WIDTH)}}
HEADS["dgi-constant"] = HEADS["dgi"]
BLOCKS = [1, NODES * WIDTH, NODES * WIDTH, WIDTH]
CONSTANT = np.array([0.25, 0.5])


def symbols(name, *shape):
    return sp.Matrix(sp.symarray(name, shape or (1,)))


def compiled(arguments, results):
    """A function of arrays in the shapes of the symbolic matrices."""
    function = sp.lambdify([list(a) for a in arguments], results, "math", docstring_limit=0)
    return lambda *arrays: np.array(function(*map(np.ravel, arrays)), dtype=float)


def with_derivatives(results, arguments, constants=()):
    """One row for each result: its value, then its derivatives in the arguments' entries."""
    rows = [[result, *(result.diff(x) for m in arguments for x in m)] for result in results]
    return compiled([*constants, *arguments], rows)


@cache
def symbolic_layers():
    """The encoder, DGI's direction B s, and the loss. The chain rule joins them as matrices."""
    inputs = [symbols("G", NODES, NODES), symbols("X", NODES, FEATURES)]
    weight, bias, slope = own = [symbols(name, *shape) for name, shape in ENCODER.items()]
    H, K = symbols("H", NODES, WIDTH), symbols("K", NODES, WIDTH)
    B, w, c = symbols("B", WIDTH, WIDTH), symbols("w", WIDTH), symbols("c")
    directions = {
        "ggd": with_derivatives(w, [H, w]),
        "dgi": with_derivatives(B * network.summary(H), [H, B]),
        "dgi-constant": with_derivatives(B * sp.Matrix(CONSTANT), [H, B]),
    }
    encoder = with_derivatives(network.embedding(*inputs, weight, bias, slope[0]), own, inputs)
    return encoder, directions, with_derivatives([network.loss(H, K, w, c[0])], [H, K, w, c])


def loss_in_code(method, *arguments, summary):
    if method == "ggd":
        return ggd.ggd_loss(*arguments)
    return ggd.dgi_loss(*arguments, summary if method == "dgi-constant" else None)


@for_all("ggd-gradients", st.sampled_from(sorted(HEADS)), seeds, examples=30)
def gradients_are_the_symbolic_ones(method, seed):
    """The embedding, both losses and every gradient equal those of the symbolic network."""
    rng = np.random.default_rng(seed)
    shapes = ENCODER | HEADS[method] | {"offset": ()}
    parameters = {name: rng.uniform(-1, 1, shape) for name, shape in shapes.items()}
    graph, X = rng.random((NODES, NODES)), rng.uniform(-1, 1, (NODES, FEATURES))
    order, values = rng.permutation(NODES), list(parameters.values())

    encoder, directions, total = symbolic_layers()
    real, corrupted = (encoder(graph, rows, *values[:3]) for rows in (X, X[order]))
    direction = directions[method](real[:, 0], values[3])
    row = total(real[:, 0], corrupted[:, 0], direction[:, 0], values[4])[0]
    loss, in_real, in_corrupted, in_direction, in_offset = np.split(row, np.cumsum(BLOCKS))
    through_summary, in_head = np.split(in_direction @ direction[:, 1:], [NODES * WIDTH])
    in_encoder = (in_real + through_summary) @ real[:, 1:] + in_corrupted @ corrupted[:, 1:]

    graph = sparse.csr_array(graph)
    assert_allclose(ggd.encode(parameters, graph, X).ravel(), real[:, 0], atol=1e-12)
    found, gradients = loss_in_code(method, parameters, graph, X, order, summary=CONSTANT)
    flat = np.concatenate([np.ravel(gradients[name]) for name in shapes])
    assert_allclose([found, *flat], [*loss, *in_encoder, *in_head, *in_offset], atol=1e-9)


@for_all("ggd-gradients/storage", st.sampled_from(sorted(HEADS)), seeds, examples=10)
def storage_does_not_matter(method, seed):
    """Sparse and dense features, which take different products, give the same gradients."""
    rng = np.random.default_rng(seed)
    parameters = ggd.initial_parameters(method, 3, 8, seed=rng)
    graph, X = ggd.normalize_adjacency(rng.random((7, 7)) < 0.3), rng.standard_normal((7, 3))
    order, s = rng.permutation(7), rng.random(8)
    first, second = (
        loss_in_code(method, parameters, graph, stored, order, summary=s)[1]
        for stored in (X, sparse.csr_array(X))
    )
    for name in parameters:
        assert_allclose(first[name], second[name], atol=1e-12)


def pair(t, u):
    return ggd.cross_entropy(np.array([t]), np.array([u]))


t, u, pair_loss = reduction.t, reduction.u, reduction.pair_loss
REAL, CORRUPTED = [t > -500, t < 500], [u > -500, u < 500]
cross_entropy = [
    crosscheck(id, formula, function, assume=assume, points=300, strict=True)
    for id, formula, function, assume in (
        ("ggd-bce/code", pair_loss, lambda t, u: pair(t, u)[0], REAL + CORRUPTED),
        ("ggd-similarity/real", pair_loss.diff(t), lambda t: pair(t, 1.0)[1][0], REAL),
        ("ggd-similarity/corrupted", pair_loss.diff(u), lambda u: pair(1.0, u)[1][1], CORRUPTED),
    )
]


@cache
def symbolic_inputs():
    A, H = symbols("A", NODES, NODES), symbols("H", NODES, WIDTH)
    return compiled([A], network.convolution(A).tolist()), compiled([H], list(network.summary(H)))


@for_all("ggd-summary-constant/code", seeds, examples=15)
def graph_and_readout_are_the_symbolic_ones(seed):
    """The normalised adjacency, the readout and the global embedding follow their definitions."""
    rng = np.random.default_rng(seed)
    upper, H = np.triu(rng.integers(0, 3, (NODES, NODES)), 1), rng.standard_normal((NODES, WIDTH))
    convolution, readout = symbolic_inputs()
    graph = convolution(upper + upper.T)
    for given in (upper, upper + upper.T):
        assert_allclose(ggd.normalize_adjacency(given).toarray(), graph)
    assert_allclose(ggd.readout(H), readout(H))
    assert_allclose(ggd.global_embedding(graph, H), H + np.linalg.matrix_power(graph, 5) @ H)


@cache
def bounds():
    derived = [summary.relu_bound, summary.sigmoid_bound, summary.sigmoid_centre]
    return sp.lambdify(summary.m, derived, "math")


@for_all("ggd-value-relu/code", sizes, sizes, st.floats(0, 1), seeds, examples=40)
def summary_stays_within_its_bound(nodes, features, density, seed):
    """On random graphs with normalised features, the summary stays within the derived bounds."""
    rng = np.random.default_rng(seed)
    graph = ggd.normalize_adjacency(rng.random((nodes, nodes)) < density)
    counts = rng.integers(1, 9, (nodes, features))
    X = ggd.normalize_features(np.hstack([counts, 0 * counts]))
    parameters = ggd.initial_parameters("dgi", 2 * features, 4, seed=rng)
    m = np.abs(parameters["weight"]).max()
    parameters["weight"][:, 0] = m  # the unit that comes closest to the bound
    relu, sigmoid, centre = bounds()(m)
    for slope in (-1, 0, 0.25, 1):
        H = ggd.encode(parameters | {"slope": slope}, graph, X)
        assert np.abs(ggd.readout(H) - 0.5).max() <= relu
    assert np.abs(ggd.readout(1 / (1 + np.exp(-H))) - centre).max() <= sigmoid


@for_all("ggd-summary-constant/tight", st.floats(1e-4, 1e-3), examples=5)
def bounds_are_nearly_reached(m):
    """One node with a small weight reaches the ReLU bound, and nine tenths of the sigmoid one."""
    relu, sigmoid, centre = bounds()(m)
    assert_allclose(ggd.readout(np.array([[m]])) - 0.5, relu, rtol=1e-5)
    assert ggd.readout(np.array([[1 / (1 + np.exp(-m))]])) - centre > 0.9 * sigmoid
