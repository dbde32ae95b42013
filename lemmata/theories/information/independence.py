"""Conditional independences, and the directed graphs whose laws meet them all."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import combinations, islice, permutations

Names = frozenset[str]
Independence = tuple[Names, Names, Names]
"""The first are independent of the second given the third."""
Graph = dict[str, Names]
"""The parents of each variable, parents first."""

_MAX_ORDERS = 24


def of_chain(links: Sequence[Names]) -> list[Independence]:
    return [
        (links[k], frozenset().union(*links[: k - 1]) - links[k - 1], links[k - 1])
        for k in range(2, len(links))
    ]


def of_factors(given: Names, factors: Iterable[tuple[Names, Names]]) -> list[Independence] | None:
    """What a product of conditionals says; None if they form no joint law."""
    known, waiting, found = given, list(factors), []
    while ready := [f for f in waiting if f[1] <= known and known.isdisjoint(f[0])]:
        drawn, parents = ready[0]
        waiting.remove(ready[0])
        found += [(drawn, known - parents, parents)] if known - parents else []
        known |= drawn
    return None if waiting else found


def graph_of(given: set[str], factors: Sequence[tuple[set[str], set[str]]]) -> Graph:
    """That of a product of conditionals, with no independence among the given variables."""
    graph: Graph = {}
    waiting = [(given, set[str]()), *factors]
    while ready := [factor for factor in waiting if factor[1] <= set(graph)]:
        waiting.remove(ready[0])
        drawn, parents = sorted(ready[0][0]), frozenset(ready[0][1])
        graph |= {name: parents | set(drawn[:k]) for k, name in enumerate(drawn)}
    return graph


def separates(graph: Graph, independence: Independence) -> bool:
    """Whether every law of the graph has it: the test in the moral graph of the ancestors."""
    first, second, given = independence
    ancestors = set(first | second | given)
    for name in reversed(graph):
        ancestors |= graph[name] if name in ancestors else set()
    families = [(graph[name] | {name}) - given for name in ancestors]
    reached = set(first - given)
    while more := [family for family in families if family & reached and family - reached]:
        reached.update(*more)
    return reached.isdisjoint(second)


def densest_graphs(variables: Sequence[str], independences: Sequence[Independence]) -> list[Graph]:
    """Up to two that meet the independences, and as few others as can be."""
    found: dict[frozenset[Names], Graph] = {}
    for order in islice(permutations(variables), _MAX_ORDERS):
        graph: Graph = dict.fromkeys(order, frozenset())
        for parent, child in sorted(combinations(order, 2), key=lambda e: -order.index(e[0])):
            wider = graph | {child: graph[child] | {parent}}
            graph = wider if all(separates(wider, i) for i in independences) else graph
        edges = frozenset(frozenset((a, b)) for a in graph for b in graph[a])
        found.setdefault(edges, graph)
    maximal = [edges for edges in found if not any(edges < other for other in found)]
    return [found[edges] for edges in sorted(maximal, key=len, reverse=True)[:2]]
