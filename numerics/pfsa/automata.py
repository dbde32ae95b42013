"""Probabilistic automata, and crossed automata, which read one stream to predict another."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from .streams import UNDEFINED, Floats, Integers, as_symbols, entropy, walk

Seed = int | np.random.Generator | None


def as_graph(transitions: ArrayLike) -> Integers:
    """A labelled graph: `transitions[state, symbol]` is the next state, or -1 if there is none."""
    graph = np.asarray(transitions)
    if graph.ndim != 2 or graph.size == 0 or graph.dtype.kind not in "iu":
        raise ValueError("transitions must be a table of integers, with a row for each state")
    if graph.min() < UNDEFINED or graph.max() >= len(graph):
        raise ValueError(f"a transition leads outside the states 0 to {len(graph) - 1}")
    return graph.astype(np.intp)


def _as_laws(rows: ArrayLike, states: int, name: str) -> Floats:
    laws = np.array(rows, dtype=np.float64)
    if laws.ndim != 2 or len(laws) != states or laws.size == 0:
        raise ValueError(f"{name} must have one row for each of the {states} states")
    if not (laws.min() >= 0 and np.abs(laws.sum(axis=1) - 1).max() < 1e-9):
        raise ValueError(f"each row of {name} must be non-negative and sum to 1")
    return laws


def reachable(graph: Integers, start: int) -> set[int]:
    return _search(graph.tolist(), start, {UNDEFINED})


def closed_components(transitions: ArrayLike) -> list[Integers]:
    """The strong components that no edge leaves, ordered by their lowest state."""
    graph = as_graph(transitions)
    backwards: list[list[int]] = [[] for _ in graph]
    for state, row in enumerate(graph.tolist()):
        for target in set(row) - {UNDEFINED}:
            backwards[target].append(state)
    # No start leads to an earlier one. So, taken from the last, a start that leads to no component
    # found so far lies in a closed component itself.
    starts, seen = [], set[int]()
    for state in range(len(graph)):
        if state not in seen:
            starts.append(state)
            seen |= _search(backwards, state, seen)
    found, drained = [], set[int]()
    for state in reversed(starts):
        if state not in drained:
            found.append(sorted(reachable(graph, state)))
            drained |= _search(backwards, state, drained)
    return [np.array(states) for states in sorted(found)]


def _search(neighbours: list[list[int]], start: int, barred: set[int]) -> set[int]:
    found, waiting = {start}, [start]
    while waiting:
        for state in neighbours[waiting.pop()]:
            if state not in found and state not in barred:
                found.add(state)
                waiting.append(state)
    return found


def restricted(graph: Integers, states: Integers) -> Integers:
    """The graph on these states, renumbered in their order. Edges that leave become undefined."""
    numbers = np.full(len(graph) + 1, UNDEFINED)
    numbers[states] = np.arange(len(states))
    return numbers[graph[states]]


class Automaton:
    """In state q it emits s with probability `emissions[q, s]` and moves to `transitions[q, s]`."""

    def __init__(self, transitions: ArrayLike, emissions: ArrayLike) -> None:
        self.transitions = as_graph(transitions)
        self.emissions = _as_laws(emissions, len(self.transitions), "emissions")
        if self.emissions.shape != self.transitions.shape:
            raise ValueError("transitions and emissions must have one column for each symbol")
        if np.any((self.transitions == UNDEFINED) & (self.emissions > 0)):
            raise ValueError("a symbol of positive probability has no transition")

    def __len__(self) -> int:
        return len(self.transitions)

    def __repr__(self) -> str:
        return f"Automaton({self.transitions.tolist()}, {self.emissions.tolist()})"

    @property
    def support(self) -> Integers:
        """The graph of the edges that have positive probability."""
        return np.where(self.emissions > 0, self.transitions, UNDEFINED)

    @property
    def chain(self) -> Floats:
        """The probability of going from each state to each state in one step."""
        chain = np.zeros((len(self), len(self)))
        np.add.at(chain, (np.arange(len(self))[:, None], self.transitions), self.emissions)
        return chain

    @cached_property
    def stationary(self) -> Floats:
        """The stationary law of the states."""
        components = closed_components(self.support)
        if len(components) > 1:
            raise ValueError(f"no unique stationary law: {len(components)} components are closed")
        law = np.zeros(len(self))
        law[components[0]] = _stationary(self.chain[np.ix_(components[0], components[0])])
        return law

    @property
    def symbol_law(self) -> Floats:
        """The stationary law of one symbol."""
        return self.stationary @ self.emissions

    @property
    def entropy_rate(self) -> float:
        """Bits per symbol."""
        return float(self.stationary @ entropy(self.emissions))

    def word_probability(self, word: Iterable[int]) -> float:
        """The stationary probability that the stream shows this word at a given place."""
        mass = self.stationary
        for symbol in word:
            if not 0 <= symbol < self.emissions.shape[1]:
                raise ValueError(f"the symbol {symbol} is not in the automaton's alphabet")
            moved = mass * self.emissions[:, symbol]
            mass = np.zeros(len(self))
            np.add.at(mass, self.transitions[:, symbol], moved)
        return float(mass.sum())

    def sample(self, length: int, *, seed: Seed = None) -> Integers:
        """A stream of the stationary process."""
        if length < 0:
            raise ValueError(f"length must not be negative, not {length}")
        generator = np.random.default_rng(seed)
        state = int(generator.choice(len(self), p=self.stationary))
        thresholds, table = _thresholds(self.emissions).tolist(), self.transitions.tolist()
        stream = []
        for draw in generator.random(length).tolist():
            symbol = bisect_right(thresholds[state], draw)
            stream.append(symbol)
            state = table[state][symbol]
        return np.array(stream, dtype=np.intp)


class CrossAutomaton:
    """Reads a source stream. In state r the target's next symbol has the law `outputs[r]`."""

    def __init__(self, transitions: ArrayLike, outputs: ArrayLike) -> None:
        self.transitions = as_graph(transitions)
        self.outputs = _as_laws(outputs, len(self.transitions), "outputs")
        if np.any(self.transitions == UNDEFINED):
            raise ValueError("a crossed automaton needs a transition for every symbol")

    def __len__(self) -> int:
        return len(self.transitions)

    def __repr__(self) -> str:
        return f"CrossAutomaton({self.transitions.tolist()}, {self.outputs.tolist()})"

    def predict(self, source: ArrayLike, *, start: int = 0) -> Floats:
        """Row t is the law of the target's symbol t, given the source's symbols before t."""
        if not 0 <= start < len(self):
            raise ValueError(f"start must be one of the states 0 to {len(self) - 1}")
        stream = as_symbols(source, "source", self.transitions.shape[1])
        return self.outputs[walk(self.transitions, stream, start)]

    def sample(self, source: ArrayLike, *, start: int = 0, seed: Seed = None) -> Integers:
        """A target stream that this source drives."""
        thresholds = _thresholds(self.predict(source, start=start))
        draws = np.random.default_rng(seed).random((len(thresholds), 1))
        return np.asarray(np.sum(thresholds <= draws, axis=1))


def _thresholds(laws: Floats) -> Floats:
    """Cumulative sums that end in exactly 1, so that no draw lands on an impossible symbol."""
    sums = np.cumsum(laws, axis=1)
    return np.asarray(sums / sums[:, -1:])


def _stationary(chain: Floats) -> Floats:
    """Eliminate the states of an irreducible chain one by one (Grassmann, Taksar and Heyman).

    Nothing is subtracted, so the law is accurate even when the chain barely mixes.
    """
    for k in range(len(chain) - 1, 0, -1):
        chain[:k, k] /= chain[k, :k].sum()
        chain[:k, :k] += chain[:k, k, None] * chain[k, :k]
    law = np.ones(len(chain))
    for k in range(1, len(chain)):
        law[k] = law[:k] @ chain[:k, k]
    return np.asarray(law / law.sum())
