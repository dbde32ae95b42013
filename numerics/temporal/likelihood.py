"""The likelihood of a labelling, and the objective that has the same maximiser."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Floats, check_labels
from .counts import Counts, pooled_model, transition_counts
from .model import Chain, MarkovSBM
from .scores import PairScores, factored_logs
from .snapshots import Network

Values = float | Floats


def edge_log_probability(edge: Values, p: Values) -> Floats:
    """The log-probability of the state `edge`, 0 or 1, when an edge has probability `p`."""
    return np.where(edge, np.log(p), np.log1p(-p))


def initial_log_ratio(edge: Values, mu: Values, nu: Values) -> Floats:
    """How much a pair's first state favours the density `mu` over the density `nu`."""
    return edge_log_probability(edge, mu) - edge_log_probability(edge, nu)


def transition_log_ratio(
    before: Values, after: Values, p01: Values, p11: Values, q01: Values, q11: Values
) -> Floats:
    """How much one step of a pair favours the chain P over the chain Q."""
    return initial_log_ratio(after, np.where(before, p11, p01), np.where(before, q11, q01))


def pair_log_ratios(counts: Counts, model: MarkovSBM, *, initial: bool = True) -> PairScores:
    """Each pair's log-likelihood ratio, inside against across; `initial=False` conditions on the
    first snapshot."""
    model.require_interior()
    inside, across = model.inside, model.across
    theta, product = _weights(counts, model)
    chains = (
        product * inside.birth,
        inside.persistence,
        product * across.birth,
        across.persistence,
    )
    idle = transition_log_ratio(0, 0, *chains)
    values = (
        counts.new * (transition_log_ratio(0, 1, *chains) - idle)
        + counts.vanished * (transition_log_ratio(1, 0, *chains) - idle)
        + counts.persistent * (transition_log_ratio(1, 1, *chains) - idle)
    )
    if initial:
        mu, nu = model.first_density(inside, product), model.first_density(across, product)
        values += counts.first * (initial_log_ratio(1, mu, nu) - initial_log_ratio(0, mu, nu))
    terms = _silence(model, inside, counts.steps, initial)
    terms += [(-weight, rate) for weight, rate in _silence(model, across, counts.steps, initial)]
    return PairScores(counts.pairs, values, *factored_logs(theta, terms))


def objective(snapshots: Network, labels: ArrayLike, model: MarkovSBM) -> float:
    """The log-likelihood ratios of the ordered pairs that share a block.

    It is twice the log-likelihood, less a constant that does not depend on the labels.
    """
    counts = transition_counts(snapshots)
    return pair_log_ratios(counts, model).within_blocks(check_labels(labels, counts.pairs.n))


def log_likelihood(snapshots: Network, labels: ArrayLike, model: MarkovSBM) -> float:
    counts = transition_counts(snapshots)
    blocks = check_labels(labels, counts.pairs.n)
    gain = pair_log_ratios(counts, model).within_blocks(blocks)
    return (gain + _all_across(counts, model).within_blocks(np.zeros_like(blocks))) / 2


def estimate(snapshots: Network, labels: ArrayLike, *, smoothing: float = 0.5) -> MarkovSBM:
    """The homogeneous model that fits given labels; with no smoothing, by maximum likelihood."""
    if not smoothing >= 0:
        raise ValueError(f"smoothing must not be negative; got {smoothing!r}")
    counts = transition_counts(snapshots)
    return pooled_model(counts, check_labels(labels, counts.pairs.n), smoothing)


def _all_across(counts: Counts, model: MarkovSBM) -> PairScores:
    """Each pair's log-likelihood if it lay across blocks."""
    chain = model.across
    theta, product = _weights(counts, model)
    density, birth = model.first_density(chain, product), product * chain.birth
    values = (
        counts.first * (np.log(density) - np.log1p(-density))
        + counts.new * np.log(birth)
        + counts.vanished * np.log1p(-chain.persistence)
        + counts.persistent * np.log(chain.persistence)
        + (counts.absent - counts.steps) * np.log1p(-birth)
    )
    terms = _silence(model, chain, counts.steps, initial=True)
    return PairScores(counts.pairs, values, *factored_logs(theta, terms))


def _weights(counts: Counts, model: MarkovSBM) -> tuple[Floats, Floats]:
    theta = model.weights(counts.pairs.n)
    if model.theta is None:
        return theta, np.ones(1)
    return theta, theta[counts.pairs.i] * theta[counts.pairs.j]


def _silence(
    model: MarkovSBM, chain: Chain, steps: int, initial: bool
) -> list[tuple[float, float]]:
    """The log-probability that a pair never meets, as terms for `factored_logs`."""
    terms = [(float(steps), -chain.birth)]
    if not initial:
        return terms
    if model.start == "scaled":
        return [*terms, (1, -chain.density)]
    return [*terms, (-1, chain.birth / (1 - chain.persistence))]
