"""GenESeSS with unlimited data: every derivative is exact, and the first word synchronises."""

from flint import fmpq

from lemmata.core import Diagram

from . import machines as m
from .enumeration import diagram, fails, holds
from .machines import Machine, Word

EPSILON = fmpq(1, 20)
WHERE = "section 5.1, with the missing steps taken from Huang, Evans and Chattopadhyay"


def derivative(G: Machine, word: Word) -> tuple[fmpq, ...]:
    """The law of the symbol after a word, from the probabilities of words alone."""
    longer = G.words(len(word) + 1)
    masses = [longer[*word, symbol] for symbol in range(len(G.rows[0]))]
    return tuple(mass / sum(masses) for mass in masses)


def reconstruction(G: Machine) -> Machine:
    names, graph = [m.reset_word(G.graph) or ()], []
    rows = [derivative(G, names[0])]
    for name in names:
        targets = []
        for symbol in range(len(rows[0])):
            row = derivative(G, (*name, symbol))
            gaps = [max(abs(a - b) for a, b in zip(row, known, strict=True)) for known in rows]
            if min(gaps) > EPSILON:
                names.append((*name, symbol))
                rows.append(row)
                gaps.append(0)
            targets.append(gaps.index(min(gaps)))
        graph.append(tuple(targets))
    return Machine(tuple(graph), tuple(rows))


def recovers(G: Machine) -> bool:
    """Merging the words whose derivatives are within 1/20 recovers the automaton."""
    return m.is_isomorphic(reconstruction(G), G)


def separated() -> list[Machine]:
    return [G for G in m.census() if m.reset_word(G.graph) is not None]


def with_equal_rows() -> list[Machine]:
    """No smaller automaton generates it: the symbol before the last decides the next."""
    return [m.binary(m.LAST_TWO, [fmpq(k, 5) for k in (4, 4, 1, 1)])]


def draw(G: Machine) -> list[Diagram]:
    return [diagram("G", G), diagram("its reconstruction", reconstruction(G))]


SEPARATED = r"\text{G has a reset word, and its rows differ by more than } \varepsilon"
recovery = [
    holds("pfsa-genesess", WHERE, recovers, separated, SEPARATED),
    fails(
        "pfsa-genesess/unconditional", WHERE, recovers, with_equal_rows, draw, expected="hypothesis"
    ),
]
