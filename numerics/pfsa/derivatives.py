"""Steps 1 and 2 of GenESeSS: a graph whose states are words with different derivatives."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cached_property
from math import ceil, log

import numpy as np

from .automata import closed_components, restricted
from .streams import UNDEFINED, Floats, Integers, normalised, table_of

_MAX_STATES = 64
_MAX_EDGES = 1024
_MAX_TABLE = 4096


class Word:
    """A word of the source, known by the positions that follow its occurrences."""

    def __init__(self, source: Integers, target: Integers, shape: tuple[int, int], after: Integers):
        self._source, self._target, self._shape, self._after = source, target, shape, after
        self.count = len(after)

    @cached_property
    def derivative(self) -> Floats:
        """The law of the target's symbol that follows the word."""
        return normalised(np.bincount(self._target[self._after], minlength=self._shape[1]))

    @cached_property
    def extensions(self) -> list[Word]:
        """The word with each symbol appended."""
        after = self._after[self._after < len(self._source) - 1]
        symbols = self._source[after]
        return [
            Word(self._source, self._target, self._shape, after[symbols == symbol] + 1)
            for symbol in range(self._shape[0])
        ]

    @cached_property
    def table(self) -> Floats:
        """Counts of the target's symbols after the word with each symbol appended, and alone."""
        after = self._after[self._after < len(self._source) - 1]
        longer = table_of(self._source[after], self._target[after + 1], self._shape)
        return np.vstack([longer, self.derivative * self.count])


Measure = Callable[[Word, list[Word]], Floats]


def candidate_graphs(
    source: Integers, target: Integers, shape: tuple[int, int], epsilon: float
) -> Iterator[Integers]:
    """The graphs of several variants, since each one alone is fragile."""
    if shape[0] < 2 or shape[0] * shape[1] > _MAX_TABLE:
        return
    empty = Word(source, target, shape, np.arange(len(source)))
    for frequent in (2 / epsilon**2, 0.5 / epsilon**2):
        heap = _heap(empty, ceil(log(1 / epsilon) / log(shape[0])), frequent)
        for first in dict.fromkeys(_synchronising(heap, slack) for slack in (0.0, epsilon)):
            for distances in (_plain_distances, _deep_distances):
                graph = _grow(first, epsilon, frequent, distances)
                if graph is not None:
                    yield graph


def _heap(empty: Word, length: int, frequent: float) -> list[Word]:
    heap, level = [empty], [empty]
    for _ in range(length):
        level = [longer for word in level for longer in word.extensions if longer.count >= frequent]
        heap += level
    return heap


def _synchronising(heap: list[Word], slack: float) -> Word:
    """The most frequent word whose derivative is within `slack` of a vertex of the heap's hull.

    The vertices used are those that make some symbol most or least likely. For a binary target
    they are all that there are.
    """
    points = np.array([word.derivative for word in heap])
    vertices = points[np.union1d(points.argmax(axis=0), points.argmin(axis=0))]
    near = np.abs(points[:, None] - vertices).max(axis=2).min(axis=1) <= slack
    return max((heap[k] for k in np.flatnonzero(near)), key=lambda word: word.count)


def _grow(first: Word, epsilon: float, frequent: float, measure: Measure) -> Integers | None:
    """Breadth first from one word. None if the states do not stop coming."""
    states, rows = [first], []
    for state in states:
        row = []
        for word in state.extensions:
            if word.count == 0:
                row.append(UNDEFINED)
                continue
            distances = measure(word, states)
            if distances.min() <= epsilon or word.count < frequent:
                row.append(int(distances.argmin()))
            else:
                row.append(len(states))
                states.append(word)
        rows.append(row)
        if len(states) > min(_MAX_STATES, _MAX_EDGES / len(row)):
            return None
    graph = np.array(rows)
    closed = max(closed_components(graph), key=lambda part: sum(states[k].count for k in part))
    return restricted(graph, closed)


def _plain_distances(word: Word, states: list[Word]) -> Floats:
    """Between the derivatives, in the maximum norm."""
    gaps = np.array([state.derivative for state in states]) - word.derivative
    return np.asarray(np.abs(gaps).max(axis=1))


def _deep_distances(word: Word, states: list[Word]) -> Floats:
    """The same over the word and its extensions, less what sampling noise could explain."""
    theirs, own = np.array([state.table for state in states]), word.table
    gaps = np.abs(normalised(theirs) - normalised(own)).max(axis=2)
    sizes = np.maximum(theirs.sum(axis=2), 1), np.maximum(own.sum(axis=1), 1)
    noise = np.sqrt(1 / sizes[0] + 1 / sizes[1])  # twice the largest possible standard error
    return np.asarray((gaps - noise).max(axis=1))
