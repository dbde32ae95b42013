"""Definitions 19 to 21 and Lemmas 14 and 15: composing an automaton G with a graph H.

Each statement is tried on the census of small graphs, smallest first, so that an erratum's
counterexample is a smallest one. Some are also proved for all probabilities on given graphs.
"""

from functools import partial
from itertools import product
from typing import Any

import sympy as sp
from flint import fmpq

from lemmata import claim, erratum

from ..gaps import with_gap
from . import enumeration
from . import machines as m
from .enumeration import TEXT, draw_product, holds
from .machines import Graph, Machine, closed, diagonal, projected, projection

WORD_LENGTH = 3
DOUBLINGS, CLOSE = 9, fmpq(1, 50)
p, q = sp.symbols("p q", positive=True)
PROBABILITIES = [p < 1, q < 1]


def is_a_machine(machine: Machine) -> bool:
    inside = [(state, w) for state, _, target, w in machine.edges if target != m.OUTSIDE]
    return all(sum(w for s, w in inside if s == state) == 1 for state in range(len(machine)))


def few_graphs() -> list[Graph]:
    return [m.LAST_SYMBOL, m.PARITY, m.NO_TWO_ONES, m.ALTERNATING, m.PERMUTATION, m.W]


def few_pairs() -> list[tuple[Machine, Graph]]:
    return list(product([m.binary(graph, m.ZEROS) for graph in few_graphs()], few_graphs()))


def forbidding_pairs() -> list[tuple[Machine, Graph]]:
    return list(product(m.forbidding(), [*(H.graph for H in m.census()), m.LAST_TWO]))


def every_pair() -> list[tuple[Machine, Graph]]:
    return m.census_pairs() + forbidding_pairs()


def any_component(G: Machine, H: Graph) -> bool:
    """Every strong component of the product is an automaton: its rows sum to 1."""
    return all(is_a_machine(component.machine) for component in m.components(G, H))


def closed_component(G: Machine, H: Graph) -> bool:
    """The product has a closed component, and each closed component is an automaton."""
    return bool(closed(G, H)) and all(is_a_machine(c.machine) for c in closed(G, H))


def isomorphic(G: Machine, H: Graph) -> bool:
    """Any two components of the product are isomorphic, even if only closed ones count."""
    first, *others = closed(G, H)
    return all(m.is_isomorphic(first.machine, other.machine) for other in others)


def with_reset_word() -> list[tuple[Machine, Graph]]:
    resets = {H.graph for H in m.census() if m.reset_word(H.graph) is not None}
    return [(G, H) for G, H in m.census_pairs() if G.graph in resets or H in resets]


def one_component(G: Machine, H: Graph) -> bool:
    """If G or H has a reset word, and G has no probability 0, just one component is closed."""
    return len(closed(G, H)) == 1


def same_process(G: Machine, H: Graph) -> bool:
    """Each closed component gives every word of length 3 the probability that G gives it."""
    own = G.words(WORD_LENGTH)
    return all(component.machine.words(WORD_LENGTH) == own for component in closed(G, H))


def same_graph(G: Machine, H: Machine) -> bool:
    """The closed components of G with H are those of H with G, with the coordinates swapped."""

    def edges(first: Machine, second: Machine, order: int) -> set[Any]:
        return {
            (c.pairs[state][::order], symbol, c.pairs[target][::order])
            for c in closed(first, second.graph)
            for state, symbol, target, _ in c.machine.edges
        }

    return edges(G, H, 1) == edges(H, G, -1)


def visited_rows(G: Machine, H: Graph) -> bool:
    """In the projection of G on H, the row of each state with positive mass sums to 1."""
    rows = (zip(projection(c, H).rows, projected(c, H), strict=True) for c in closed(G, H))
    return all(sum(row) == 1 for pairs in rows for row, mass in pairs if mass > 0)


def all_rows(G: Machine, H: Graph) -> bool:
    """The projection of G on H is an automaton: every row sums to 1."""
    return all(is_a_machine(projection(component, H)) for component in closed(G, H))


def diagonal_is_self(G: Machine) -> bool:
    """In the product of G with itself, the diagonal is a closed component, isomorphic to G."""
    found = [c.machine for c in closed(G, G.graph) if c.pairs == diagonal(G).pairs]
    return len(found) == 1 and m.is_isomorphic(found[0], G)


def each_is_self(G: Machine) -> bool:
    """Every closed component of G with itself is isomorphic to G."""
    return all(m.is_isomorphic(component.machine, G) for component in closed(G, G.graph))


def projects_to_self(G: Machine) -> bool:
    """Projecting G on its own graph, by the diagonal component, gives G."""
    return projection(diagonal(G), G.graph).rows == G.rows


def each_projects_to_self(G: Machine) -> bool:
    """Projecting G on its own graph, by any closed component, gives the process of G."""
    results = (projection(component, G.graph) for component in closed(G, G.graph))
    return all(result.words(2) == G.words(2) for result in results)


def idempotent(G: Machine, H: Graph) -> bool:
    """Projecting on H a second time, by the diagonal component, changes nothing."""
    return all(projects_to_self(projection(component, H)) for component in closed(G, H))


def always_idempotent(G: Machine, H: Graph) -> bool:
    """Projecting on H a second time, by any closed component, gives the same process."""
    return all(each_projects_to_self(projection(component, H)) for component in closed(G, H))


def near(one: Any, other: Any) -> bool:
    return all(abs(a - b) < CLOSE for a, b in zip(one, other, strict=True))


def mean_over_lengths(G: Machine, H: Graph) -> bool:
    """The mean over lengths below 512 of the words' mass is within 1/50 of the projected law."""
    means = ((m.time_average(G, H, c.pairs[0], DOUBLINGS), projected(c, H)) for c in closed(G, H))
    return all(near(*pair) for pair in means)


def any_start(G: Machine, H: Graph) -> bool:
    """The projected distribution is the same whichever states G and H start in."""
    return len({projected(component, H) for component in closed(G, H)}) == 1


def with_one_component() -> list[tuple[Machine, Graph]]:
    return [(G, H) for G, H in few_pairs() if one_component(G, H)]


def every_start(G: Machine, H: Graph) -> bool:
    """With one closed component, the mean over lengths from any start is near the projected law."""
    law = projected(closed(G, H)[0], H)
    return all(near(m.time_average(G, H, start, DOUBLINGS), law) for start in m.all_pairs(G, H))


def stationary(G: Machine, H: Graph) -> bool:
    """For each closed component, the projected law is the stationary law of the projection."""
    return all(projection(c, H).stationary == projected(c, H) for c in closed(G, H))


def both_machines() -> list[tuple[Machine, Machine]]:
    return list(product(m.census(), m.census()))


def one_forbidding() -> list[tuple[Machine, Machine]]:
    return list(product(m.forbidding(), m.census()))


CLOSED, DIAGONAL = r"\text{the component is closed}", r"\text{the component is the diagonal}"
POSITIVE = r"\text{no probability is } 0"
fails = partial(enumeration.fails, draw=draw_product)
lacks_hypothesis = partial(fails, expected="hypothesis")
ON_THE_CENSUS = [
    fails(
        "pfsa-any-component",
        "Definition 19",
        any_component,
        m.census_pairs,
        note="Only a closed component of the product is an automaton, not every strong one.",
    ),
    holds("pfsa-any-component/corrected", "Definition 19", closed_component, every_pair, CLOSED),
    fails(
        "pfsa-isomorphic",
        "Lemma 14(1)",
        isomorphic,
        m.census_pairs,
        note="The components of the product need not be isomorphic, even the closed ones.",
    ),
    holds("pfsa-isomorphic/corrected", "Lemma 14(1)", one_component, with_reset_word, POSITIVE),
    holds("pfsa-same-process", "Lemma 14(2)", same_process, every_pair, CLOSED),
    holds("pfsa-same-graph", "Figure 5", same_graph, both_machines, POSITIVE),
    lacks_hypothesis("pfsa-same-graph/unconditional", "Figure 5", same_graph, one_forbidding),
    holds("pfsa-zero-row", "Definition 20", visited_rows, forbidding_pairs, "d_r > 0"),
    lacks_hypothesis("pfsa-zero-row/unconditional", "Definition 20", all_rows, forbidding_pairs),
    holds("pfsa-sync-self", "(106)", diagonal_is_self, m.census, DIAGONAL),
    lacks_hypothesis("pfsa-sync-self/unconditional", "(106)", each_is_self, m.census),
    holds("pfsa-proj-self", "(107)", projects_to_self, m.census, DIAGONAL),
    lacks_hypothesis("pfsa-proj-self/unconditional", "(107)", each_projects_to_self, m.census),
    holds("pfsa-idempotent", "(108)", idempotent, m.census_pairs, DIAGONAL),
    lacks_hypothesis("pfsa-idempotent/unconditional", "(108)", always_idempotent, m.census_pairs),
    holds("pfsa-word-sum/corrected", "(109)", mean_over_lengths, few_pairs, CLOSED),
    fails(
        "pfsa-initial-state",
        "Lemma 15(1)",
        any_start,
        m.census_pairs,
        note="With several closed components, the projected distribution depends on the start.",
    ),
    holds("pfsa-initial-state/corrected", "Lemma 15(1)", every_start, with_one_component),
    holds("pfsa-stationary", "Lemma 15(2)", stationary, m.census_pairs, CLOSED),
]

parity = m.binary(m.PARITY, (p, q))
(with_last_symbol,) = closed(parity, m.LAST_SYMBOL)
masses = projected(with_last_symbol, m.LAST_SYMBOL)
forced = projection(with_last_symbol, m.LAST_SYMBOL)
ON_PARITY = "G is the parity automaton with any probabilities, and H remembers the last symbol."

FOR_ALL_PROBABILITIES = [
    claim(
        "pfsa-same-process/symbolic",
        with_last_symbol.machine.words(3)[0, 1, 1],
        parity.words(3)[0, 1, 1],
        assume=PROBABILITIES,
        source=TEXT + "Lemma 14(2)",
        note=f"The probability of the word 011. {ON_PARITY}",
    ),
    claim(
        "pfsa-stationary/symbolic",
        sum(mass * row[0] for mass, row in zip(masses, forced.chain, strict=True)),
        masses[0],
        assume=PROBABILITIES,
        source=TEXT + "Lemma 15(2)",
        note=f"One step of the projection's chain keeps the mass of state 0. {ON_PARITY}",
    ),
    with_gap(
        erratum(
            "pfsa-word-sum",
            sum(sum(parity.words(length).values()) for length in range(3)) <= 1,
            assume=PROBABILITIES,
            source=TEXT + "(109), (110) and (119)",
            note="If all words together had probability 1, those of length at most 2 would not "
            "exceed it. But each length has probability 1 by itself, so the sum diverges.",
        ),
        2,
    ),
    claim(
        "pfsa-word-sum/one-length",
        sum(parity.words(3).values()),
        1,
        assume=PROBABILITIES,
        source=TEXT + "(110)",
        note="The words of length 3 of the parity automaton.",
    ),
]
