"""Automata with exact probabilities, straight from the definitions.

The probabilities are either rationals or SymPy expressions.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import permutations, product
from typing import Any

import sympy as sp
from flint import fmpq, fmpq_mat

Graph = tuple[tuple[int, ...], ...]
Rows = tuple[tuple[Any, ...], ...]
Pair = tuple[int, int]
Word = tuple[int, ...]

OUTSIDE = -1
"""Where an edge leads that leaves a component."""


@dataclass(frozen=True, eq=False)
class Machine:
    """In state q it emits s with probability rows[q][s], and moves to graph[q][s]."""

    graph: Graph
    rows: Rows

    def __repr__(self) -> str:
        edges = ",".join(str(row).replace(" ", "") for row in self.graph)
        return f"{edges} with P(0) = {', '.join(str(row[0]) for row in self.rows)}"

    def __len__(self) -> int:
        return len(self.graph)

    @cached_property
    def edges(self) -> list[tuple[int, int, int, Any]]:
        """(state, symbol, next state, probability), for each positive probability."""
        return [
            (state, symbol, self.graph[state][symbol], probability)
            for state, row in enumerate(self.rows)
            for symbol, probability in enumerate(row)
            if probability != 0
        ]

    @cached_property
    def chain(self) -> list[list[Any]]:
        chain: list[list[Any]] = [[0] * len(self) for _ in self.graph]
        for state, _, target, probability in self.edges:
            chain[state][target] += probability
        return chain

    @cached_property
    def stationary(self) -> tuple[Any, ...]:
        """Balance at every state but the last, and total mass 1."""
        size = len(self)
        system = [[self.chain[i][j] - int(i == j) for i in range(size)] for j in range(size - 1)]
        system.append([1] * size)
        right = [[0]] * (size - 1) + [[1]]
        if any(isinstance(p, sp.Expr) for row in self.rows for p in row):
            exact = sp.Matrix(system).to_DM().to_field()
            return tuple(exact.lu_solve(sp.Matrix(right).to_DM(exact.domain)).to_Matrix())
        return tuple(fmpq_mat(system).solve(fmpq_mat(right)).entries())

    def words(self, length: int) -> dict[Word, Any]:
        """The stationary probability of every word of this length."""
        masses: dict[Word, Sequence[Any]] = {(): self.stationary}
        for _ in range(length):
            longer: dict[Word, Sequence[Any]] = {}
            for word, mass in masses.items():
                moved: list[list[Any]] = [[0] * len(self) for _ in self.rows[0]]
                for state, symbol, target, probability in self.edges:
                    moved[symbol][target] += mass[state] * probability
                longer |= {(*word, symbol): after for symbol, after in enumerate(moved)}
            masses = longer
        return {word: sum(mass) for word, mass in masses.items()}


def binary(graph: Graph, zeros: Sequence[Any]) -> Machine:
    """`zeros` has the probability of the symbol 0 in each state."""
    return Machine(graph, tuple((p, 1 - p) for p in zeros[: len(graph)]))


def strong_components(successors: Sequence[set[int]]) -> list[list[int]]:
    """By Warshall's transitive closure, with sets of states as bits."""
    states = range(len(successors))
    reach = [sum(1 << k for k in {state, *successors[state]}) for state in states]
    for middle in states:
        reach = [r | reach[middle] if r >> middle & 1 else r for r in reach]
    groups: dict[int, list[int]] = {}
    for state in states:
        groups.setdefault(reach[state], []).append(state)
    return list(groups.values())


@dataclass(frozen=True, eq=False)
class Component:
    """A strong component of a product. Its state k is the pair of states pairs[k]."""

    pairs: tuple[Pair, ...]
    machine: Machine

    @property
    def is_closed(self) -> bool:
        return all(target != OUTSIDE for _, _, target, _ in self.machine.edges)


def restriction(first: Machine, second: Graph, pairs: Sequence[Pair]) -> Machine:
    """Equation (96) on some pairs: both follow each symbol, and the first one emits."""
    number = {pair: k for k, pair in enumerate(pairs)}
    graph = tuple(
        tuple(number.get(to, OUTSIDE) for to in zip(first.graph[q], second[r], strict=True))
        for q, r in pairs
    )
    return Machine(graph, tuple(first.rows[q] for q, _ in pairs))


def all_pairs(first: Machine, second: Graph) -> list[Pair]:
    return list(product(range(len(first)), range(len(second))))


@cache
def components(first: Machine, second: Graph) -> list[Component]:
    """Definition 19: the strong components of the product that have an edge."""
    pairs = all_pairs(first, second)
    successors: list[set[int]] = [set() for _ in pairs]
    for state, _, target, _ in restriction(first, second, pairs).edges:
        successors[state].add(target)
    parts = [s for s in strong_components(successors) if not successors[s[0]].isdisjoint(s)]
    chosen = (tuple(pairs[state] for state in part) for part in parts)
    return [Component(part, restriction(first, second, part)) for part in chosen]


def closed(first: Machine, second: Graph) -> list[Component]:
    return [component for component in components(first, second) if component.is_closed]


def diagonal(machine: Machine) -> Component:
    """In the product of a machine with its own graph, the pairs of equal states."""
    pairs = tuple((state, state) for state in range(len(machine)))
    return Component(pairs, restriction(machine, machine.graph, pairs))


def projected(component: Component, second: Graph) -> tuple[Any, ...]:
    """The stationary mass of each state of the second graph."""
    masses: list[Any] = [0] * len(second)
    for (_, r), mass in zip(component.pairs, component.machine.stationary, strict=True):
        masses[r] += mass
    return tuple(masses)


def projection(component: Component, second: Graph) -> Machine:
    """Definition 20. A state without mass gets a row of zeros."""
    machine = component.machine
    flows: list[list[Any]] = [[0] * len(row) for row in second]
    for state, symbol, _, probability in machine.edges:
        flows[component.pairs[state][1]][symbol] += machine.stationary[state] * probability
    rows = zip(flows, projected(component, second), strict=True)
    return Machine(second, tuple(tuple(f / d if d != 0 else 0 for f in row) for row, d in rows))


def time_average(first: Machine, second: Graph, start: Pair, doublings: int) -> list[Any]:
    """Definition 21 as a mean over the lengths below 2^doublings: where words lead the graph."""
    pairs = all_pairs(first, second)
    power = fmpq_mat(restriction(first, second, pairs).chain)
    mean = fmpq_mat([[int(pair == start) for pair in pairs]])
    for _ in range(doublings):
        mean, power = (mean + mean * power) / 2, power * power
    shares = list(zip(pairs, mean.entries(), strict=True))
    return [sum(share for (_, r), share in shares if r == state) for state in range(len(second))]


def visiting_order(graph: Graph, start: int) -> list[int]:
    order = [start]
    for state in order:
        order += [t for t in dict.fromkeys(graph[state]) if t not in order and t != OUTSIDE]
    return order


def is_isomorphic(one: Machine, other: Machine) -> bool:
    """For strongly connected machines. The image of one state settles all the others."""

    def form(machine: Machine, start: int) -> list[Any]:
        order = visiting_order(machine.graph, start)
        number = {state: k for k, state in enumerate(order)}
        return [([number.get(t) for t in machine.graph[q]], machine.rows[q]) for q in order]

    return any(form(one, 0) == form(other, start) for start in range(len(other)))


def reset_word(graph: Graph) -> Word | None:
    """A shortest word that sends all states to one."""
    sets = {frozenset(range(len(graph))): tuple[int, ...]()}
    waiting = list(sets)
    for states in waiting:
        if len(states) == 1:
            return sets[states]
        for symbol in range(len(graph[0])):
            image = frozenset(graph[state][symbol] for state in states)
            if image not in sets:
                sets[image] = (*sets[states], symbol)
                waiting.append(image)
    return None


def _strongly_connected(size: int) -> Iterator[Graph]:
    """One of each class of binary graphs under renaming of the states."""
    rows = list(product(range(size), repeat=2))
    for graph in product(rows, repeat=size):
        renamed = (
            tuple(tuple(order.index(t) for t in graph[state]) for state in order)
            for order in permutations(range(size))
        )
        if len(strong_components([set(row) for row in graph])) == 1 and graph == min(renamed):
            yield graph


ZEROS = (fmpq(1, 4), fmpq(2, 3), fmpq(1, 2))
LAST_SYMBOL: Graph = ((0, 1), (0, 1))
PARITY: Graph = ((0, 1), (1, 0))
NO_TWO_ONES: Graph = ((0, 1), (0, 0))
LAST_TWO: Graph = ((0, 1), (2, 3), (0, 1), (2, 3))
PERMUTATION: Graph = ((1, 0), (0, 2), (2, 1))
ALTERNATING: Graph = ((1, 1), (0, 0))
W: Graph = ((0, 1), (1, 2), (0, 1))


@cache
def census() -> list[Machine]:
    """Every strongly connected binary graph of at most three states, smallest first."""
    return [binary(graph, ZEROS) for size in (1, 2, 3) for graph in _strongly_connected(size)]


@cache
def census_pairs() -> list[tuple[Machine, Graph]]:
    pairs = product(census(), [machine.graph for machine in census()])
    return sorted(pairs, key=lambda pair: len(pair[0]) + len(pair[1]))


@cache
def forbidding() -> list[Machine]:
    """Machines that never emit some words: no 11, and only even runs of 1."""
    return [binary(NO_TWO_ONES, (fmpq(1, 2), fmpq(last))) for last in (1, 0)]
