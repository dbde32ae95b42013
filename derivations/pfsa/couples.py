"""Two streams A and B that one hidden chain emits together, and Definition 22 on them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any

import sympy as sp

from .machines import Graph, Machine, Word, closed, projected

A, B = 0, 1
BITS = (0, 1)
SYMBOLS = list(product(BITS, BITS))
Law = tuple[Any, ...]


@dataclass(frozen=True, eq=False)
class Couple:
    """A machine whose symbol k is the pair SYMBOLS[k] of A's and B's symbols."""

    name: str
    machine: Machine

    def __repr__(self) -> str:
        return self.name

    def words(self, length: int) -> dict[tuple[Word, Word], Any]:
        """The joint law of the two streams' words."""
        return {
            (tuple(SYMBOLS[k][A] for k in word), tuple(SYMBOLS[k][B] for k in word)): probability
            for word, probability in self.machine.words(length).items()
        }

    @cached_property
    def three_steps(self) -> dict[tuple[Word, Word], Any]:
        return self.words(3)


def couple(name: str, states: Sequence[Hashable], step: Callable[..., tuple[Any, Any]]) -> Couple:
    """`step(state, a, b)` gives the probability of the next symbols a and b, and the next state."""
    moves = [[step(state, *symbols) for symbols in SYMBOLS] for state in states]
    graph = tuple(tuple(states.index(target) for _, target in row) for row in moves)
    return Couple(name, Machine(graph, tuple(tuple(sp.S(p) for p, _ in row) for row in moves)))


def chance(same: Any, one: int, other: int) -> Any:
    return same if one == other else 1 - same


HALF = sp.Rational(1, 2)


def figure_6(fidelity: Any) -> Couple:
    name = "B is a fair coin, and A a noisy copy of B's last symbol"
    return couple(name, BITS, lambda last, a, b: (HALF * chance(fidelity, a, last), b))


def same_coin() -> Couple:
    return couple("A and B are the same fair coin", [0], lambda _, a, b: (HALF * int(a == b), 0))


def exclusive_or() -> Couple:
    name = "A is a fair coin, and B the XOR of the last A and the last B"
    return couple(name, BITS, lambda due, a, b: (HALF * int(b == due), a ^ b))


def echo(flip: Any) -> Couple:
    name = "A flips now and then, and B repeats A's last symbol"
    return couple(name, BITS, lambda last, a, b: (chance(1 - flip, a, last) * int(b == last), a))


def independent(first: Machine, second: Machine) -> Couple:
    def step(state: tuple[int, int], a: int, b: int) -> tuple[Any, Any]:
        q, r = state
        return first.rows[q][a] * second.rows[r][b], (first.graph[q][a], second.graph[r][b])

    states = list(product(range(len(first)), range(len(second))))
    return couple("A and B run independently", states, step)


def driven(source: Machine, cross: Graph, outputs: Sequence[Law]) -> Couple:
    """A is the source's stream, and a crossed automaton that reads it emits B."""

    def step(state: tuple[int, int], a: int, b: int) -> tuple[Any, Any]:
        q, r = state
        return source.rows[q][a] * outputs[r][b], (source.graph[q][a], cross[r][a])

    states = list(product(range(len(source)), range(len(cross))))
    return couple("a crossed automaton emits B as it reads A", states, step)


def reduced(fraction: Any) -> Any:
    """In lowest terms. On a nested quotient, the field is far quicker than `cancel`."""
    symbols = sorted(sp.S(fraction).free_symbols, key=str)
    return sp.QQ.frac_field(*symbols).from_sympy(fraction).as_expr() if symbols else fraction


def entropy(law: Iterable[Any]) -> Any:
    """In bits."""
    return -sum(p * sp.log(p) for p in map(reduced, law) if p != 0) / sp.log(2)


def unexplained(parts: Iterable[tuple[Any, Law]]) -> Any:
    """The mean entropy of some laws, given with their weights. Equal laws are taken together."""
    weights: dict[Law, Any] = defaultdict(int)
    for weight, law in parts:
        weights[tuple(map(reduced, law))] += weight
    return sum(reduced(weight) * entropy(law) for law, weight in weights.items())


def marginal(joint: dict[Any, Any], key: Callable[..., Hashable]) -> dict[Any, Any]:
    masses: dict[Any, Any] = defaultdict(int)
    for outcome, probability in joint.items():
        masses[key(outcome)] += probability
    return masses


def cross_derivatives(pair: Couple, source: int, length: int) -> dict[Word, tuple[Any, Law]]:
    """For each word of the source: its probability, and the law of the target's next symbol."""
    joint = marginal(pair.words(length + 1), lambda w: (w[source][:-1], w[1 - source][-1]))
    masses = marginal(joint, lambda outcome: outcome[0])
    return {x: (m, tuple(joint[x, b] / m for b in BITS)) for x, m in masses.items() if m != 0}


def enumerated_coefficient(pair: Couple, source: int, length: int) -> Any:
    """Definition 22, with the mean taken over all words of one length."""
    before, after = (unexplained(cross_derivatives(pair, source, n).values()) for n in (0, length))
    return 1 - after / before


def observer(pair: Couple, source: int) -> tuple[Machine, list[Law]]:
    """The laws of the hidden state given the source's words, and the target's law under each.

    For the couples here they are finitely many, so they cover the words of every length.
    """
    machine = pair.machine
    beliefs, graph, rows, outputs = [machine.stationary], [], [], []
    for belief in beliefs:
        flows = [(SYMBOLS[k], to, belief[state] * p) for state, k, to, p in machine.edges]
        outputs.append(tuple(sum(f for s, _, f in flows if s[1 - source] == b) for b in BITS))
        rows.append(tuple(reduced(sum(f for s, _, f in flows if s[source] == a)) for a in BITS))
        targets = []
        for a, total in zip(BITS, rows[-1], strict=True):
            arriving = [(to, f) for s, to, f in flows if s[source] == a]
            masses = (sum(f for to, f in arriving if to == k) for k in range(len(machine)))
            updated = tuple(reduced(mass / total) for mass in masses)
            beliefs += [updated] if updated not in beliefs else []
            targets.append(beliefs.index(updated))
        graph.append(tuple(targets))
        if len(beliefs) > 16:
            raise ValueError(f"too many beliefs: {pair}")
    return Machine(tuple(graph), tuple(rows)), outputs


def coefficient(pair: Couple, source: int) -> Any:
    """Definition 22 in the limit of long words."""
    beliefs, outputs = observer(pair, source)
    return 1 - unexplained(zip(beliefs.stationary, outputs, strict=True)) / entropy(outputs[0])


def lemma_16(
    source: Machine,
    cross: Graph,
    outputs: Sequence[Law],
    target_law: Law,
    h: Callable[[Law], Any] = entropy,
) -> Any:
    (component,) = closed(source, cross)
    entropies = zip(projected(component, cross), map(h, outputs), strict=True)
    return 1 - sum(mass * bits for mass, bits in entropies) / h(target_law)


def symbol_law(pair: Couple, stream: int) -> Law:
    law = marginal(pair.words(1), lambda words: words[stream][0])
    return tuple(law[symbol] for symbol in BITS)


def is_independent(joint: dict[Any, Any], *parts: Callable[..., Hashable]) -> bool:
    """Whether the first two functions of the outcome are independent, given the third."""
    law = marginal(joint, lambda outcome: tuple(part(outcome) for part in parts))
    first, second = (marginal(law, lambda v, k=k: (v[k], *v[2:])) for k in (0, 1))
    given = marginal(law, lambda v: v[2:])
    return all(
        p * given[v[2:]] == first[v[0], *v[2:]] * second[v[1], *v[2:]] for v, p in law.items()
    )
