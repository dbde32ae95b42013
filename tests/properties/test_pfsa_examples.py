"""The examples that the statements about automata are tried on are what they are said to be."""

from itertools import product

import sympy as sp
from lemmata.derivations.pfsa import composition, couples, dependence, genesess
from lemmata.derivations.pfsa import machines as exact

from lemmata import for_each

WORDS = [word for length in range(6) for word in product((0, 1), repeat=length)]


def state_after(graph, word):
    return graph[state_after(graph, word[:-1])][word[-1]] if word else 0


MEANINGS = {
    "LAST_SYMBOL": lambda word: sum(word[-1:]),
    "NO_TWO_ONES": lambda word: (len(word) - len(bytes(word).rstrip(b"\1"))) % 2,
    "PARITY": lambda word: sum(word) % 2,
    "LAST_TWO": lambda word: 2 * sum(word[-2:-1]) + sum(word[-1:]),
    "ALTERNATING": lambda word: len(word) % 2,
}


@for_each("pfsa-examples/graphs", list(MEANINGS))
def named_graphs(name):
    """After each word, a named graph is in the state that its name says."""
    return all(state_after(getattr(exact, name), word) == MEANINGS[name](word) for word in WORDS)


@for_each("pfsa-examples/census", [(1, 1), (2, 6), (3, 52)])
def census(size, classes):
    """The census has Liskovets's number of strongly connected binary automata of each size, with
    rows that differ; the pairs are all there, smallest first."""
    machines = [G for G in exact.census() if len(G) == size]
    assert len(machines) == classes
    assert all(len(set(G.rows)) == size and min(map(min, G.rows)) > 0 for G in machines)
    totals = [len(G) + len(H) for G, H in exact.census_pairs()]
    assert totals == sorted(totals) and len(totals) == 59**2
    assert set(composition.every_pair()) > set(exact.census_pairs())


@for_each("pfsa-examples/forbidding", [0, 1])
def forbidding(k):
    """One machine never emits 11, and the other no odd run of 1 between zeros."""
    for word, probability in exact.forbidding()[k].words(5).items():
        runs = bytes(word).split(b"\0")
        is_allowed = all(len(r) % 2 == 0 for r in runs[1:-1]) if k else max(map(len, runs)) < 2
        assert (probability > 0) == is_allowed and probability >= 0


@for_each(
    "pfsa-examples/laws",
    lambda: [
        *(G.rows for G in (*exact.census()[:8], *genesess.with_equal_rows())),
        *(laws for _, _, laws in dependence.cross_models()[:9]),
        *(pair.machine.rows for pair in (dependence.apart, *dependence.examples())),
        dependence.certain,
        dependence.outputs,
        composition.parity.rows,
    ],
)
def rows_are_laws(rows):
    """Every row of every example sums to 1, and has no negative entry."""
    for row in rows:
        half = [
            p.subs(dict.fromkeys(p.free_symbols, couples.HALF)) for p in map(sp.S, map(str, row))
        ]
        assert sum(half) == 1 and min(half) >= 0
