"""Whether the edge factors are modularity."""

from itertools import combinations
from typing import Any

import sympy as sp

from lemmata import claim, derive

from .model import GUESSED, PAPER, Labelling, Network


def modularity(network: Network, y: Labelling) -> Any:
    """Over the communities: the share of edges inside, less the squared share of degrees."""
    total = sp.S.Zero
    for label in set(y):
        inside = sum(w for (i, j), w in network.edges.items() if y[i] == y[j] == label)
        volume = sum(network.degree(i) for i in range(network.nodes) if y[i] == label)
        total += inside / network.m - (volume / (2 * network.m)) ** 2
    return total


BRIDGED = [(0, 1), (0, 2), (1, 2), (2, 3), (3, 4), (3, 5), (4, 5)]
TRIANGLES = Network(6, dict.fromkeys(BRIDGED, sp.S.One))
SPLIT, WHOLE = (0, 0, 0, 1, 1, 1), (0,) * 6
by_edges = TRIANGLES.edge_score(SPLIT) - TRIANGLES.edge_score(WHOLE)
by_modularity = modularity(TRIANGLES, SPLIT) - modularity(TRIANGLES, WHOLE)
same_ranking = claim(
    "fg-modularity",
    sp.sign(by_edges),
    sp.sign(by_modularity),
    source=PAPER + "section 3.2",
    note="Two triangles and a bridge: modularity prefers the triangles, and the edge factors one "
    f"community. The prose puts the factor on edges only. {GUESSED}",
    expected="hypothesis",
)
scores = [
    claim("fg-modularity/edges", by_edges, sp.Rational(9, 14) - 1, note="The bridge is lost."),
    claim("fg-modularity/value", by_modularity, 2 * (sp.Rational(3, 7) - sp.Rational(1, 4))),
]

PAIRS = list(combinations(range(4), 2))
COMPLETE = Network(4, {(i, j): sp.Symbol(f"a_{i}{j}", positive=True) for i, j in PAIRS})
own_terms = sum(COMPLETE.degree(i) ** 2 for i in range(4)) / (4 * COMPLETE.m)
corrected = [
    derive(
        f"fg-modularity/corrected{suffix}",
        sum(COMPLETE.surplus(i, j) for i, j in PAIRS if y[i] == y[j]),
        note="Summed over all pairs, the factor is mQ plus a term that no labelling changes. "
        f"Here four nodes with any weights have the labels {y}.",
    ).conclude(COMPLETE.m * modularity(COMPLETE, y) + own_terms)
    for suffix, y in (("", (0, 0, 1, 1)), ("-uneven", (0, 1, 0, 0)))
]
