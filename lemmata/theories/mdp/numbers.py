"""What is computed from the numbers of one chain or MDP."""

from __future__ import annotations

from math import gcd

from flint import fmpq, fmpq_mat

from ...kernel.numbers import Undefined, Unknown, Value, is_zero


def best_values(shape: tuple[int, int], discount: Value, *numbers: Value) -> list[Value]:
    """By policy iteration, which is exact, and ends because no policy comes twice."""
    pairs, states = shape
    if any(type(x) is not fmpq for x in (discount, *numbers)):
        raise Unknown
    actions = pairs // states
    rewards, steps = fmpq_mat(pairs, 1, numbers[:pairs]), fmpq_mat(pairs, states, numbers[pairs:])
    rows = steps.tolist()
    if not 0 <= discount < 1 or any(min(row) < 0 or sum(row) > 1 for row in rows):
        raise Undefined
    unit = fmpq_mat(states, states, [int(i == j) for i in range(states) for j in range(states)])
    chosen = [s * actions for s in range(states)]
    while True:
        chain = fmpq_mat([rows[k] for k in chosen])
        values = (unit - discount * chain).solve(fmpq_mat([[numbers[k]] for k in chosen]))
        worth = (rewards + discount * steps * values).entries()
        options = (range(s * actions, (s + 1) * actions) for s in range(states))
        better = [max(own, key=worth.__getitem__) for own in options]
        if all(worth[new] == worth[old] for new, old in zip(better, chosen, strict=True)):
            return list(values.entries())
        chosen = better


def _reached(size: int, entries: tuple[Value, ...], start: int) -> list[set[int]]:
    """The states that can be reached in 1, 2, ... steps, up to three times their number."""
    edges = [{j for j in range(size) if not is_zero(entries[i * size + j])} for i in range(size)]
    found = [edges[start]]
    for _ in range(3 * size):
        found.append({j for i in found[-1] for j in edges[i]})
    return found


def is_irreducible(size: int, *entries: Value) -> Value:
    return fmpq(all(len(set().union(*_reached(size, entries, k))) == size for k in range(size)))


def is_aperiodic(size: int, *entries: Value) -> Value:
    def period(k: int) -> int:
        return gcd(*(n for n, states in enumerate(_reached(size, entries, k), 1) if k in states))

    return fmpq(all(period(k) <= 1 for k in range(size)))
