"""Automata and coefficients of causal dependence from data."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from .automata import Automaton, CrossAutomaton, closed_components, restricted
from .composition import explained_share
from .selection import Fit, best_fit
from .streams import UNDEFINED, Integers, aligned, as_symbols, normalised, renumbered

EPSILON = 0.05


def genesess(stream: ArrayLike, *, epsilon: float = EPSILON) -> Automaton:
    """The automaton that generates a stream of the symbols 0, 1, ...

    Words whose next-symbol laws are within `epsilon` count as one state.
    """
    symbols = as_symbols(stream, "stream")
    fit = best_fit(symbols, symbols, epsilon)
    counts = _filled(fit)
    graph = np.where(counts > 0, fit.graph, UNDEFINED)
    states = max(closed_components(graph), key=lambda part: fit.counts[part].sum())
    return Automaton(restricted(graph, states), normalised(counts[states]))


def cross_genesess(
    source: ArrayLike, target: ArrayLike, *, delay: int = 1, epsilon: float = EPSILON
) -> CrossAutomaton:
    """The crossed automaton that predicts `target` from `source`, `delay` steps ahead.

    Both hold the symbols 0, 1, ... The model starts in its state 0.
    """
    streams = aligned(as_symbols(source, "source"), as_symbols(target, "target"), delay)
    return cross_model(best_fit(*streams, epsilon))


def _filled(fit: Fit) -> Integers:
    """A state from which the stream was never seen to go on predicts the overall frequencies."""
    return np.where(fit.counts.any(axis=1, keepdims=True), fit.counts, fit.counts.sum(axis=0))


def cross_model(fit: Fit) -> CrossAutomaton:
    counts = _filled(fit)
    states = np.roll(np.arange(len(counts)), -fit.start)
    return CrossAutomaton(restricted(fit.graph, states), normalised(counts[states]))


def coefficient_of(fit: Fit) -> float:
    """The data's own visits stand in for the projected distribution: they pick its component."""
    counts, marginal = fit.counts, fit.counts.sum(axis=0)
    if np.count_nonzero(counts.any(axis=1)) == 1 or np.count_nonzero(marginal) == 1:
        return 0.0
    share = explained_share(
        normalised(counts.sum(axis=1)), normalised(counts), normalised(marginal)
    )
    return min(max(share, 0.0), 1.0)


def causal_coefficient(
    source: ArrayLike, target: ArrayLike, *, delay: int = 1, epsilon: float = EPSILON
) -> float:
    """The share of the entropy of a symbol of `target` that the past of `source` explains.

    The past ends `delay` steps before the symbol; with 0 it includes the same instant. The symbols
    may be any integers. It is 0 when no model beats independence by BIC.
    """
    symbols = renumbered(target, "target")
    streams = aligned(renumbered(source, "source"), symbols, delay)
    if not symbols.any():
        raise ValueError("target is constant, so it has no entropy to explain")
    return coefficient_of(best_fit(*streams, epsilon))
