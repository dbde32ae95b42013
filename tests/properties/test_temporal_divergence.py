"""Divergences and thresholds against enumeration and the derived sparse limit."""

import math
from itertools import product

import numpy as np
from hypothesis import strategies as st
from lemmata.derivations.temporal import divergence as derived
from lemmata.derivations.temporal.model import P11, Q11, T
from lemmata.numerics import temporal
from lemmata.numerics.temporal import Chain, MarkovSBM

from lemmata import for_all, for_each
from lemmata.core import Plot, Series

from . import temporal_reference as reference
from .temporal_reference import chains, close

SYMBOLS = (derived.u, derived.p01, P11, derived.v, derived.q01, Q11, T)


@for_all("temporal-renyi-leading-term/enumeration", chains, chains, st.integers(1, 6), examples=30)
def exact_divergence(inside, across, length):
    """The divergence is that of the enumerated paths."""
    overlap = sum(
        np.sqrt(reference.path_probability(p, inside) * reference.path_probability(p, across))
        for p in product((0, 1), repeat=length)
    )
    close(temporal.renyi_divergence(inside, across, length), -2 * np.log(overlap))


@for_each("temporal-renyi-leading-term/long", [1, 7, 1000, 10**6])
def independent_snapshots(length):
    """Over independent snapshots the divergence adds up, far past the point of underflow."""
    found = temporal.renyi_divergence(Chain(0.9, 0.9, 0.9), Chain(0.1, 0.1, 0.1), length)
    close(found, -2 * length * math.log(0.6))


@for_all("temporal-renyi-leading-term/code", chains, chains, st.integers(1, 30), examples=30)
def sparse_limit(inside, across, length):
    """The Hellinger term, rate and I_T are as derived; the exact divergence tends to I_T."""
    values = (*reference.parameters(MarkovSBM(inside, across)), length)
    hellinger, rate, total = (
        reference.as_function(formula, *SYMBOLS)(*values)
        for formula in (derived.H2, derived.information, derived.I_T)
    )
    close(temporal.lifetime_hellinger(inside.persistence, across.persistence), hellinger)
    close(temporal.information_rate(inside, across), rate)
    close(temporal.sparse_divergence(inside, across, length), total)
    thin = [Chain(1e-10 * c.density, 1e-10 * c.birth, c.persistence) for c in (inside, across)]
    close(temporal.renyi_divergence(*thin, length) / 1e-10, total, 1e-6)


N = 500
SCALE = math.log(N) / N


def figure_chains(u):
    return Chain.stationary(u * SCALE, 0.7), Chain.stationary(1.5 * SCALE, 0.3)


@for_each("temporal-tstar-factor-k/corrected", list(product((1.5, 2.5, 4.0), (2, 3))))
def thresholds(u, k):
    """Each threshold is the first length at which its divergence reaches its level."""
    pair = figure_chains(u)
    for rule, divergence, level in (
        ("exact", temporal.renyi_divergence, k * SCALE),
        ("k-squared", temporal.sparse_divergence, k * k * SCALE),
    ):
        first = next(t for t in range(1, 99) if divergence(*pair, t) >= level)
        assert temporal.recovery_threshold(*pair, N, k, rule=rule) == first
    asymptotic = temporal.recovery_threshold(*pair, N, k, rule="asymptotic")
    close(asymptotic * temporal.information_rate(*pair), k * SCALE)


@for_each("temporal-tstar-factor-k/script", [1.5, 2.5, 4.0], expected="control")
def script_rule(u):
    """The rule of the authors' plotting script, with K squared, gives the threshold of (iii)."""
    script = temporal.recovery_threshold(*figure_chains(u), N, 2, rule="k-squared")
    exact = temporal.recovery_threshold(*figure_chains(u), N, 2)
    assert script == exact, f"{script} snapshots against {exact}"


def accuracies(length, seed=0):
    network, truth, model = reference.planted(
        [N // 2] * 2, length, (1.5 * SCALE, 0.7), (1.5 * SCALE, 0.3), seed
    )
    found = (temporal.signed_spectral(network, 2, model), temporal.cluster(network, 2))
    return [temporal.accuracy(truth, labels) for labels in found]


def accuracy_plot():
    lengths = (1, 2, 3, 5, 8)
    curves = zip(*map(accuracies, lengths), strict=True)
    names = ("parameters known", "parameters unknown")
    yield Plot(
        "Equal densities, 500 nodes: one network for each length",
        "snapshots T",
        "accuracy",
        tuple(Series(name, lengths, curve) for name, curve in zip(names, curves, strict=True)),
        marks=(("T*", temporal.recovery_threshold(*figure_chains(1.5), N, 2)),),
    )


@for_each("temporal-renyi-leading-term/recovery", [1], figures=accuracy_plot)
def accuracy_at_threshold(seed):
    """At the threshold T* for 500 nodes and equal densities, 99% of the labels are found."""
    assert min(accuracies(temporal.recovery_threshold(*figure_chains(1.5), N, 2), seed)) >= 0.99
