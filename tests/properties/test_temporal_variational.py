"""Variational EM against enumeration, the derived updates and a numerical optimum."""

from itertools import product

import numpy as np
from hypothesis import strategies as st
from lemmata.derivations.temporal import variational as derived
from lemmata.numerics import temporal
from lemmata.numerics.temporal import Beliefs, DynamicSBM, VariationalProblem
from scipy.optimize import minimize
from scipy.special import expit, logsumexp, softmax

from lemmata import for_all, for_each, statistical

from . import temporal_reference as reference
from .temporal_reference import close, seeds


def random_case(n, length, k, seed):
    rng = np.random.default_rng(seed)
    p, flat = rng.uniform(0.05, 0.95, (k, k)), np.ones(k)
    model = DynamicSBM(rng.dirichlet(flat), rng.dirichlet(flat, k), np.minimum(p, p.T))
    beliefs = Beliefs(rng.dirichlet(flat, n), rng.dirichlet(flat, (length - 1, n, k)))
    return reference.random_graphs(n, length, seed), model, beliefs


@for_all("temporal-marginal-recursion/code", st.integers(1, 3), seeds, examples=10)
def bound_by_enumeration(length, seed):
    """J is the enumerated expectation of log P(A, z) - log Q(z), and at most log P(A)."""
    graphs, model, beliefs = random_case(3, length, 2, seed)
    z = np.array(reference.labellings(3 * length, 2)).reshape(-1, length, 3)
    nodes, steps = np.arange(3), np.arange(length - 1)[:, None]
    log_q = np.log(beliefs.start[nodes, z[:, 0]]).sum(axis=1)
    log_q += np.log(beliefs.moves[steps, nodes, z[:, :-1], z[:, 1:]]).sum(axis=(1, 2))
    p = model.connectivity[z[..., :, None], z[..., None, :]]
    log_p = np.triu(np.log(np.where(graphs, p, 1 - p)), 1).sum(axis=(1, 2, 3))
    log_p += np.log(model.initial[z[:, 0]]).sum(axis=1)
    log_p += np.log(model.transitions[z[:, :-1], z[:, 1:]]).sum(axis=(1, 2))
    bound = VariationalProblem(graphs).bound(model, beliefs)
    close(bound, np.exp(log_q) @ (log_p - log_q))
    close(beliefs.marginals[..., 1], np.tensordot(np.exp(log_q), z, 1))
    assert bound <= logsumexp(log_p)


@for_all("temporal-vem-fixed-point/code", seeds, examples=10)
def e_steps(seed):
    """Both E-steps give a node the derived beliefs, and leave the other nodes alone."""
    graphs, model, beliefs = random_case(4, 3, 2, seed)
    logs = np.log(
        np.where(graphs[:, 0, 1:, None, None], model.connectivity, 1 - model.connectivity)
    )
    evidence = np.exp(np.einsum("tjkl,tjl->tk", logs, beliefs.marginals[:, 1:]))
    unknowns = (derived.tau, derived.u1, derived.u2, derived.v1, derived.v2)
    known = (derived.a, derived.stay1, derived.stay2, *(e for row in derived.evidence for e in row))
    values = (model.initial[0], *np.diag(model.transitions), *evidence.ravel())
    for rule, update in (("exact", derived.EXACT), ("published", derived.PUBLISHED)):
        found = VariationalProblem(graphs).e_step(model, beliefs, rule, [0])
        wanted = reference.as_function(tuple(update[s] for s in unknowns), *known)(*values)
        close([found.start[0, 0], *found.moves[:, 0, :, 0].ravel()], wanted)
        close(found.marginals[:, 1:], beliefs.marginals[:, 1:])


@for_all("temporal-vem-not-monotone/exact-step", st.integers(2, 3), seeds, examples=8)
def monotone(k, seed):
    """The exact E-step, node by node, never lowers J; nor does the whole algorithm."""
    graphs, model, beliefs = random_case(5, 4, k, seed)
    problem = VariationalProblem(graphs)
    bounds = [problem.bound(model, beliefs)]
    for node in range(5):
        beliefs = problem.e_step(model, beliefs, nodes=[node])
        bounds.append(problem.bound(model, beliefs))
    fit = temporal.variational_em(graphs, k, start=np.arange(5) % k, rounds=8)
    assert min(np.diff(bounds).min(), np.diff(fit.bounds).min(initial=0)) > -1e-9
    close(fit.bounds[-1], problem.bound(fit.model, fit.beliefs))


@for_each("temporal-mstep-pi/code", [0, 1])
def m_step(seed):
    """The M-step's initial law, transitions and connectivity are the numerical maximiser of J."""
    graphs, _, beliefs = random_case(5, 3, 2, seed)
    problem = VariationalProblem(graphs)

    def model(free):
        laws = softmax(np.stack([free[:3], np.zeros(3)], axis=1), axis=1)
        return DynamicSBM(laws[0], laws[1:], expit(free[[[3, 4], [4, 5]]]))

    best = model(minimize(lambda free: -problem.bound(model(free), beliefs), np.zeros(6)).x)
    for name, value in vars(problem.m_step(beliefs)).items():
        close(value, getattr(best, name), 1e-4)


SWITCHING = DynamicSBM([0.5, 0.5], [[0.95, 0.05], [0.05, 0.95]], [[0.2, 0.04], [0.04, 0.2]])


@for_each("temporal-mstep-p/recovery", ["exact", "published"])
def recovery(rule):
    """Variational EM converges on changing labels, and finds them and the parameters."""
    network, history = SWITCHING.sample(120, 8)
    fit = temporal.variational_em(network, 2, e_step=rule)
    assert fit.converged
    assert temporal.accuracy(history, fit.labels) >= 0.99
    close(fit.model.connectivity, SWITCHING.connectivity, 0.01)
    close(fit.model.transitions, SWITCHING.transitions, 0.03)


SKEWED = DynamicSBM([0.3, 0.7], [[0.9, 0.1], [0.4, 0.6]], [[0.7, 0.1], [0.1, 0.4]])


def label_paths(rng, size):
    history = temporal.sample_labels(SKEWED.initial, SKEWED.transitions, size, 3, seed=rng)
    return np.eye(8)[[4, 2, 1] @ history]


def edges_between_blocks(rng, size):
    network, history = SKEWED.sample(400, 2, seed=rng)
    i, j = np.triu_indices(400, 1)
    edges, kinds = reference.dense(network)[:, i, j], history[:, i] + history[:, j]
    return np.stack([edges[kinds == kind][-size:] for kind in range(3)], axis=1)


samplers = [
    statistical.mean(
        "temporal-marginal-recursion/sampler",
        label_paths,
        [
            SKEWED.initial[a] * SKEWED.transitions[a, b] * SKEWED.transitions[b, c]
            for a, b, c in product((0, 1), repeat=3)
        ],
        samples=20_000,
        bounds=(0, 1),
        effect=0.05,
        statement=r"\text{Each path of labels is sampled with its probability}",
    ),
    statistical.mean(
        "temporal-mstep-p/sampler",
        edges_between_blocks,
        [0.7, 0.1, 0.4],
        samples=8000,
        bounds=(0, 1),
        effect=0.07,
        statement=r"\mathbb{P}(A_{ij}^t = 1) = p_{z_{it} z_{jt}}",
    ),
]


@for_each("temporal-mstep-p/start", [2, 3])
def first_round(k):
    """It starts with a tenth of each label, and of each move, in doubt; a round is an E-step and
    an M-step; and it stops at the first round that gains less than the tolerance."""
    graphs, labels = reference.random_graphs(9, 3, k), np.arange(9) % k
    start = np.where(np.eye(k)[labels], 0.9, 0) + 0.1 / k
    moves = [[[0.9 * stay + 0.1 * law for stay in np.eye(k)] for law in start]] * 2
    problem, beliefs = VariationalProblem(graphs), Beliefs(start, np.array(moves))
    fit = temporal.variational_em(graphs, k, e_step="published", start=labels, tolerance=1e-3)
    for bound in fit.bounds[:2]:
        model = problem.m_step(beliefs)
        close(bound, problem.bound(model, beliefs))
        beliefs = problem.e_step(model, beliefs, "published")
    settled = np.abs(np.diff(fit.bounds)) <= 1e-3 * np.abs(fit.bounds[:-1])
    assert fit.converged and settled[-1] and not settled[:-1].any()


@for_each("temporal-mstep-p/certain-edges", [0, 1])
def certain_edges(state):
    """If every pair is joined, or none, the estimate stays just inside (0, 1)."""
    problem = VariationalProblem([state * (1 - np.eye(4))] * 2)
    model = problem.m_step(Beliefs(np.eye(2)[[0, 0, 1, 1]], np.tile(np.eye(2), (1, 4, 1, 1))))
    close(model.connectivity, np.full((2, 2), state))
    assert model.transitions.min() > 0
