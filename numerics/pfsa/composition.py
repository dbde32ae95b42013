"""Synchronous and projective composition, and the coefficient of causal dependence of models.

Only closed components of a product are automata. Where there are several, `start`, a pair of
states, says which one is meant: the one that the pair leads to.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from .automata import (
    Automaton,
    CrossAutomaton,
    as_graph,
    closed_components,
    reachable,
    restricted,
)
from .streams import UNDEFINED, Floats, Integers, entropy, normalised

Graph = Automaton | CrossAutomaton | ArrayLike
Start = tuple[int, int] | None


@dataclass(frozen=True)
class Component:
    """A closed component of a product. Its state k is the pair of states `pairs[k]`."""

    automaton: Automaton
    pairs: Integers


def _graph_of(graph: Graph) -> Integers:
    return graph.transitions if isinstance(graph, Automaton | CrossAutomaton) else as_graph(graph)


def _components(automaton: Automaton, graph: Integers, start: Start) -> list[Component]:
    first, size = automaton.support, len(graph)
    if graph.shape[1] != first.shape[1]:
        raise ValueError(f"the alphabets differ: {first.shape[1]} and {graph.shape[1]} symbols")
    emitted, followed = first[:, None] != UNDEFINED, graph[None] != UNDEFINED
    product = np.where(emitted & followed, first[:, None] * size + graph[None], UNDEFINED)
    product = product.reshape(-1, graph.shape[1])
    stuck = np.any(emitted & ~followed, axis=2).ravel()
    closed = [states for states in closed_components(product) if not stuck[states].any()]
    if start is not None:
        if not (0 <= start[0] < len(first) and 0 <= start[1] < size):
            raise ValueError(f"start must be a pair of states, not {start}")
        reached = reachable(product, start[0] * size + start[1])
        closed = [states for states in closed if states[0] in reached]
    if not closed:
        raise ValueError("the automaton emits words that the graph cannot follow")
    return [
        Component(
            Automaton(restricted(product, states), automaton.emissions[states // size]),
            np.column_stack(np.divmod(states, size)),
        )
        for states in closed
    ]


def synchronous_components(automaton: Automaton, graph: Graph) -> list[Component]:
    """Every closed component of the product, ordered by their lowest pair."""
    return _components(automaton, _graph_of(graph), None)


def synchronous(automaton: Automaton, graph: Graph, start: Start = None) -> Component:
    """The same process, on states that also track `graph`. With itself it is the diagonal."""
    if start is None and graph is automaton:
        state = int(np.argmax(automaton.stationary))
        start = state, state
    found = _components(automaton, _graph_of(graph), start)
    if len(found) > 1:
        lowest = " or ".join(str(tuple(component.pairs[0].tolist())) for component in found)
        raise ValueError(f"the product has {len(found)} closed components: pass start={lowest}")
    return found[0]


def _flow(automaton: Automaton, graph: Graph, start: Start) -> Floats:
    """The stationary probability of each state of the graph together with the next symbol."""
    component = synchronous(automaton, graph, start)
    joint = component.automaton.stationary[:, None] * component.automaton.emissions
    flow = np.zeros(_graph_of(graph).shape)
    np.add.at(flow, component.pairs[:, 1], joint)
    return flow


def projected_distribution(automaton: Automaton, graph: Graph, start: Start = None) -> Floats:
    """The share of time that the automaton's stream keeps `graph` in each of its states."""
    return np.asarray(_flow(automaton, graph, start).sum(axis=1))


def projective(automaton: Automaton, graph: Graph, start: Start = None) -> Automaton:
    """The process forced onto `graph`. States that it never visits are dropped."""
    flow = _flow(automaton, graph, start)
    visited = np.flatnonzero(flow.sum(axis=1))
    return Automaton(restricted(_graph_of(graph), visited), normalised(flow[visited]))


def explained_share(occupancy: Floats, outputs: Floats, marginal: Floats) -> float:
    """The share of the target's entropy that is gone once the state is known."""
    if np.count_nonzero(marginal) < 2:
        raise ValueError("the target is constant, so its coefficient is 0/0")
    return float(1 - occupancy @ entropy(outputs) / entropy(marginal))


def model_coefficient(
    source: Automaton, cross: CrossAutomaton, target: Automaton | None = None, start: Start = None
) -> float:
    """The coefficient of causal dependence, from the two self-models and the cross model.

    The source's past must determine the cross model's state. Without `target`, the law of its
    symbols is the one that the other two models imply.
    """
    occupancy = projected_distribution(source, cross, start)
    marginal = occupancy @ cross.outputs if target is None else target.symbol_law
    if len(marginal) != cross.outputs.shape[1]:
        raise ValueError("the cross model's outputs and the target have different alphabets")
    return explained_share(occupancy, cross.outputs, marginal)
